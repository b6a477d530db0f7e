//! Decoding into an existing value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use fastrand::Rng;
use tuplewire::{Codec, CodecFor, Reader, Registry, Result, Writer};

#[derive(Codec, Clone, Debug, PartialEq)]
struct Post {
    title: String,
    #[codec(skip)]
    cache: Vec<u8>,
    tags: Vec<String>,
    parts: Vec<Part>,
    reply: Option<Box<Post>>,
    pair: (Cow<'static, str>, [Option<String>; 2]),
    votes: BTreeMap<u8, u32>,
    #[codec(fixed)]
    stamps: Vec<u64>,
    #[codec(serde)]
    foreign: String,
}

#[derive(Codec, Clone, Debug, PartialEq)]
enum Part {
    Break,
    Text(String),
    Image {
        data: Vec<u8>,
        #[codec(skip)]
        shown: u8,
    },
}

fn text(random: &mut Rng) -> String {
    let longest = random.choice([3, 20, 90]).unwrap();
    (0..random.usize(..longest)).map(|_| random.choice(['a', 'b', 'é']).unwrap()).collect()
}

/// Skipped fields are not at their defaults, as they are after decoding.
fn post(random: &mut Rng) -> Post {
    let part = |random: &mut Rng| match random.u8(..3) {
        0 => Part::Break,
        1 => Part::Text(text(random)),
        _ => Part::Image { data: text(random).into_bytes(), shown: 1 },
    };
    Post {
        title: text(random),
        cache: vec![1],
        tags: (0..random.u8(..4)).map(|_| text(random)).collect(),
        parts: (0..random.u8(..4)).map(|_| part(random)).collect(),
        reply: random.bool().then(|| Box::new(post(random))),
        pair: (
            if random.bool() { "lent".into() } else { text(random).into() },
            [random.bool().then(|| text(random)), None],
        ),
        votes: (0..random.u8(..3)).map(|_| (random.u8(..), random.u32(..))).collect(),
        stamps: vec![random.u64(..); random.usize(..3)],
        foreign: text(random),
    }
}

#[test]
fn the_value_or_the_error_is_that_of_a_fresh_decode_whatever_was_there() {
    for seed in 0..500 {
        let random = &mut Rng::with_seed(seed);
        let mut body = tuplewire::to_vec(&post(random)).unwrap();
        if seed % 2 == 1 {
            let at = random.usize(..body.len());
            body[at] = random.u8(..);
        }
        let mut value = post(random);
        let outcome = tuplewire::from_slice_into(&body, &mut value);
        tuplewire::to_vec(&value).unwrap();
        let fresh = tuplewire::from_slice::<Post>(&body);
        assert_eq!(format!("{:?}", outcome.map(|()| value)), format!("{fresh:?}"), "seed {seed}");
    }
}

#[test]
fn a_view_borrows_from_the_new_input() {
    #[derive(Codec, Debug, PartialEq)]
    struct View<'a>(Vec<&'a str>);
    let body = tuplewire::to_vec(&View(vec!["new"])).unwrap();
    let mut view = View(vec!["old", "older"]);
    tuplewire::from_slice_into(&body, &mut view).unwrap();
    assert_eq!(view, View(vec!["new"]));
    assert!(body.as_ptr_range().contains(&view.0[0].as_ptr()));
}

#[test]
fn a_registry_applies_its_overrides_and_its_history() {
    #[derive(Codec, Debug, PartialEq)]
    struct Name(String);
    struct Reversing;
    #[tuplewire::codec(carries(0))]
    impl CodecFor<Name> for Reversing {
        fn encode(name: &Name, out: &mut Writer) -> Result<()> {
            out.put(&String::from_iter(name.0.chars().rev()))
        }

        fn decode(input: &mut Reader) -> Result<Name> {
            Ok(Name(input.get::<&str>()?.chars().rev().collect()))
        }
    }
    let registry = Registry::builder().register_with::<Name, Reversing>().build().unwrap();
    let mut name = Name("old".to_owned());
    registry.decode_into(&registry.encode(&Name("new".to_owned())).unwrap(), &mut name).unwrap();
    assert_eq!(name.0, "new");

    #[derive(Codec, Debug, PartialEq)]
    struct Person {
        age: u64,
        name: String,
        #[codec(default)]
        tags: Vec<String>,
    }
    let history = include_str!("../../examples/evolution/codec.lock");
    let registry = Registry::builder().register::<Person>().history(history).build().unwrap();
    let mut person = Person { age: 1, name: "before".to_owned(), tags: vec!["stale".to_owned()] };
    registry.decode_into(b"\xa1\xdc\x01\xd1\xbf\xa6\x73\xd0\xb9\x0b\x02xi\x07", &mut person).unwrap();
    assert_eq!(person, Person { age: 7, name: "xi".to_owned(), tags: Vec::new() });
}

#[test]
fn a_value_gives_back_memory_that_its_content_no_longer_needs() {
    type Lists = (String, Vec<u8>, Vec<u32>, Vec<bool>, Vec<(f32, bool)>, Vec<String>);
    let of = |count| -> Lists {
        (
            "x".repeat(count),
            vec![1; count],
            vec![1; count],
            vec![true; count],
            vec![(1.0, true); count],
            vec![String::new(); count],
        )
    };
    for (count, is_kept) in [(50_000, true), (3, false), (0, false)] {
        let mut value = of(100_000);
        tuplewire::from_slice_into(&tuplewire::to_vec(&of(count)).unwrap(), &mut value).unwrap();
        let (a, b, c, d, e, f) = &value;
        let capacities = [a.capacity(), b.capacity(), c.capacity(), d.capacity(), e.capacity(), f.capacity()];
        assert_eq!(capacities.map(|capacity| capacity > 1000), [is_kept; 6], "{count}");
    }
}

#[test]
fn a_value_with_a_destructor_is_dropped_and_not_overwritten() {
    thread_local!(static REMOVED: std::cell::Cell<String> = Default::default());
    #[derive(Codec)]
    struct Temporary<T: ToString>(T);
    impl<T: ToString> Drop for Temporary<T> {
        fn drop(&mut self) {
            REMOVED.set(self.0.to_string());
        }
    }
    let mut file = Temporary("old".to_owned());
    tuplewire::from_slice_into(&tuplewire::to_vec("new").unwrap(), &mut file).unwrap();
    assert_eq!((&*REMOVED.take(), &*file.0), ("old", "new"));
}
