//! Each fast path gives what the plain one gives: the same bytes, the same value, and the same error.
//!
//! A `Cell` travels as its content, and has no fast path. So a twin type with a `Cell` around every number is plain.

use fastrand::Rng;
use tuplewire::{Codec, CodecFor, Limits, Reader, Registry, Result, Writer};

macro_rules! twins {
    ($($module:ident: $leaf:ty, { $($unit:tt)* };)*) => {$(
        #[allow(dead_code)]
        mod $module {
            type Leaf<T> = $leaf;

            #[derive(tuplewire::Codec, Default)]
            pub struct Scene {
                origin: Corner,
                pair: (Leaf<f64>, Leaf<bool>),
                faces: Vec<Face>,
                kinds: Vec<Kind>,
                edges: Vec<Edge>,
                flags: Vec<Leaf<bool>>,
                shorts: Vec<Leaf<u16>>,
                samples: Vec<Leaf<i16>>,
                ids: Vec<Leaf<u32>>,
                deltas: Vec<Leaf<i32>>,
                hashes: Vec<Leaf<u64>>,
                times: Vec<Leaf<i64>>,
                weights: Vec<Leaf<f32>>,
                tint: [i8; 5],
                name: String,
            }

            #[derive(tuplewire::Codec)]
            struct Face { corners: [Corner; 3], kind: Kind, colour: [u8; 3] }

            #[derive(tuplewire::Codec, Default)]
            struct Edge { ends: [(Leaf<f32>, Leaf<f32>); 2], length: Leaf<f32> }

            #[derive(tuplewire::Codec, Default)]
            struct Corner { x: Leaf<f32>, is_sharp: Leaf<bool>, level: Leaf<i8> }

            #[derive(tuplewire::Codec)]
            enum Kind { Flat $($unit)*, Round, Open }
        }
    )*};
}

twins! {
    fast: T, {};
    plain: std::cell::Cell<T>, { (#[codec(skip)] ()) };
}

fn list<T>(random: &mut Rng, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let longest = random.choice([0, 7, 40, 300, 1100]).unwrap();
    (0..random.usize(..=longest)).map(|_| make(random)).collect()
}

/// Numbers up to some width, now and then with a wider one among them.
fn numbers(random: &mut Rng, bits: u32) -> Vec<u64> {
    let (widest, is_uniform) = (random.u32(1..=bits), random.bool());
    list(random, |random| {
        let width = if random.u16(..400) == 0 {
            bits
        } else if is_uniform {
            widest
        } else {
            random.u32(1..=widest)
        };
        random.u64(..) >> (64 - width)
    })
}

/// A valid body of a `Scene`, written by postcard.
fn body(random: &mut Rng) -> Vec<u8> {
    let corner = |random: &mut Rng| (random.f32(), random.bool(), random.i8(..));
    let face = |random: &mut Rng| ([(); 3].map(|()| corner(random)), random.u8(..3), [random.u8(..); 3]);
    let flat = (corner(random), (random.f64(), random.bool()), list(random, face), list(random, |it| it.u8(..3)));
    let flags = (list(random, |random| [(); 5].map(|()| random.f32())), list(random, Rng::bool));
    let integers = [16, 16, 32, 32, 64, 64].map(|bits| numbers(random, bits));
    postcard::to_stdvec(&(flat, flags, integers, list(random, Rng::f32), [random.i8(..); 5], "name")).unwrap()
}

fn damaged(body: &[u8], random: &mut Rng) -> Vec<u8> {
    let (mut body, at) = (body.to_vec(), random.usize(..body.len()));
    match random.u8(..5) {
        0 => body.truncate(at),
        1 => body[at] = random.u8(..),
        2 => body[at] ^= 0x80,
        3 => drop(body.splice(at..at, vec![0xff; random.usize(1..11)])),
        // Padding is valid in a varint, and so in the index of a variant.
        _ => drop(body.splice(at..=at, [body[at] | 0x80, 0])),
    }
    body
}

fn recode<T: tuplewire::DecodeOwned>(body: &[u8], limits: Limits) -> Result<Vec<u8>, String> {
    let value: T = tuplewire::from_slice_with_limits(body, limits).map_err(|error| error.to_string())?;
    Ok(tuplewire::to_vec(&value).unwrap())
}

#[test]
fn decoding_agrees_on_valid_and_damaged_input_under_any_limits() {
    let (mut reused, mut refused) = (fast::Scene::default(), 0);
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let valid = body(random);
        assert_eq!(recode::<fast::Scene>(&valid, Limits::new()).unwrap(), valid, "seed {seed}");
        let tight = [Limits::new().max_depth(random.usize(..4)), Limits::new().max_allocation(random.usize(..30_000))];
        let damaged = Vec::from_iter((0..12).map(|_| (damaged(&valid, random), Limits::new())));
        for (body, limits) in damaged.into_iter().chain(tight.map(|limits| (valid.clone(), limits))) {
            let expected = recode::<plain::Scene>(&body, limits);
            assert_eq!(recode::<fast::Scene>(&body, limits), expected, "seed {seed}");

            let outcome = tuplewire::from_slice_into_with_limits(&body, &mut reused, limits);
            let left = tuplewire::to_vec(&reused).unwrap();
            assert_eq!(outcome.map(|()| left).map_err(|error| error.to_string()), expected, "seed {seed}");
            refused += usize::from(expected.is_err());
        }
    }
    assert!((500..2000).contains(&refused), "{refused}");
}

#[test]
fn encoding_agrees_under_any_limits() {
    fn encode<T: tuplewire::DecodeOwned>(body: &[u8], limits: Limits) -> Result<Vec<u8>, String> {
        let mut buffer = vec![7];
        let outcome =
            tuplewire::encode_into_with_limits(&tuplewire::from_slice::<T>(body).unwrap(), &mut buffer, limits);
        assert!(outcome.is_ok() || buffer == [7]);
        outcome.map(|()| buffer).map_err(|error| error.to_string())
    }
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let body = body(random);
        let all = [
            Limits::new().max_size(body.len()),
            Limits::new().max_size(body.len() - 1),
            Limits::new().max_depth(random.usize(..4)),
            Limits::new().max_allocation(random.usize(..30_000)),
        ];
        for limits in all {
            assert_eq!(encode::<fast::Scene>(&body, limits), encode::<plain::Scene>(&body, limits), "seed {seed}");
        }
    }
}

#[derive(Codec, Clone, Copy, Debug, PartialEq)]
struct Pixel(u8, bool);

#[test]
fn a_flat_list_far_over_the_size_limit_is_refused_before_it_is_written() {
    let (pixels, mut buffer) = (vec![Pixel(1, true); 1 << 20], Vec::new());
    let error = tuplewire::encode_into_with_limits(&pixels, &mut buffer, Limits::new().max_size(1000)).unwrap_err();
    assert_eq!(error.kind(), tuplewire::ErrorKind::Limit);
    assert!(buffer.capacity() < 1 << 18, "{}", buffer.capacity());
}

#[test]
fn an_override_reaches_a_flat_type_wherever_it_is() {
    struct Packing;
    #[tuplewire::codec(carries(0, 1))]
    impl CodecFor<Pixel> for Packing {
        fn encode(pixel: &Pixel, out: &mut Writer) -> Result<()> {
            out.put(&(pixel.0 << 1 | u8::from(pixel.1)))
        }

        fn decode(input: &mut Reader) -> Result<Pixel> {
            input.get::<u8>().map(|byte| Pixel(byte >> 1, byte & 1 == 1))
        }
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Row([Pixel; 1], (Pixel, u8));

    let registry = Registry::builder().register::<Vec<Row>>().register_with::<Pixel, Packing>().build().unwrap();
    let rows = vec![Row([Pixel(2, true)], (Pixel(3, false), 9))];
    let message = registry.encode(&rows).unwrap();
    assert_eq!(message[10..], [1, 1, 1, 5, 1, 1, 6, 9]);
    assert_eq!(registry.decode::<Vec<Row>>(&message).unwrap(), rows);
    let mut reused = vec![Row([Pixel(0, false)], (Pixel(0, false), 0))];
    registry.decode_into(&message, &mut reused).unwrap();
    assert_eq!(reused, rows);
}

#[test]
fn a_list_that_is_cut_short_names_the_item_and_an_array_of_bytes_names_itself() {
    let error = tuplewire::from_slice::<Vec<f32>>(&[2, 0, 0, 0, 0, 0]).unwrap_err();
    assert_eq!((error.path(), error.offset()), ("Vec<f32>[1]".to_owned(), Some(5)));
    assert_eq!(tuplewire::from_slice::<[u8; 3]>(&[0, 0]).unwrap_err().path(), "[u8; 3]");
}

#[test]
fn no_value_is_made_up_from_a_bad_byte() {
    #[derive(Codec, Debug)]
    struct Lease(u8, bool);
    impl Drop for Lease {
        fn drop(&mut self) {
            panic!("{self:?} was never sent");
        }
    }
    assert!(tuplewire::from_slice::<Lease>(&[7, 2]).is_err());
    assert!(tuplewire::from_slice::<Vec<Lease>>(&[1, 7, 2]).is_err());

    let mut pixels = Vec::<Pixel>::new();
    assert!(tuplewire::from_slice_into(&[1, 7, 2], &mut pixels).is_err());
    assert_eq!(pixels, []);
}

#[test]
fn a_count_whose_cost_overflows_passes_no_limit() {
    let limits = Limits::new().max_allocation(usize::MAX);
    let error = tuplewire::encode_into_with_limits(&[(); 1 << 56][..], &mut Vec::new(), limits).unwrap_err();
    assert_eq!(error.kind(), tuplewire::ErrorKind::Limit);
}
