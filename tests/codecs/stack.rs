//! No input overflows a stack of 2 MiB, the size of a spawned thread's.

use std::collections::{BTreeMap, HashMap, LinkedList};
use std::rc::Rc;
use std::sync::Arc;

use tuplewire::{Codec, CodecFor, DecodeOwned, ErrorKind, Limits, Reader, Result, Writer};
use tuplewire_tests::assert_mentions;

fn on_a_thread<T: Send>(size: usize, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| std::thread::Builder::new().stack_size(size).spawn_scoped(scope, work).unwrap().join())
        .unwrap()
}

fn decode<T: DecodeOwned>(body: &[u8], limits: Limits) -> Result<()> {
    on_a_thread(2 << 20, || tuplewire::from_slice_with_limits::<T>(body, limits).map(drop))
}

#[derive(Codec)]
struct Trie {
    children: [Option<Box<Trie>>; 256],
}

#[test]
fn a_trie_of_any_depth_is_a_value_or_a_limit_error_and_a_larger_stack_reads_it() {
    let body = |depth: usize| [vec![1; depth], vec![0; 256 + 255 * depth]].concat();
    decode::<Trie>(&body(10), Limits::new()).unwrap();
    for depth in [40, 80, 127] {
        if let Err(error) = decode::<Trie>(&body(depth), Limits::new()) {
            assert_eq!(error.kind(), ErrorKind::Limit);
            assert_mentions(error, ["Trie.children[0]", "stack_size"]);
        }
    }
    assert!(decode::<Trie>(&[1; 80], Limits::new()).is_err());
    on_a_thread(64 << 20, || tuplewire::from_slice::<Trie>(&body(127)).map(drop)).unwrap();
}

#[test]
fn a_large_array_behind_a_pointer_is_never_on_the_stack() {
    let body = vec![1; 4 << 20];
    decode::<Box<[u8; 4 << 20]>>(&body, Limits::new()).unwrap();
    decode::<Arc<[u32; 4 << 20]>>(&body, Limits::new()).unwrap();
    decode::<Rc<[[bool; 1024]; 4096]>>(&body, Limits::new()).unwrap();
    assert_eq!(decode::<Box<[u8; 4 << 20]>>(&body[1..], Limits::new()).unwrap_err().kind(), ErrorKind::Truncated);
}

#[test]
fn a_large_value_is_refused_wherever_it_is_held_and_a_vec_in_its_place_is_read() {
    #[derive(Codec)]
    struct Page([u8; 1 << 20]);
    let body = vec![1; 2 + (1 << 20)];
    let decoders = [
        decode::<(u8, u8, Box<Page>)>,
        decode::<(u8, u8, Arc<Page>)>,
        decode::<(u8, Vec<Page>)>,
        decode::<(u8, LinkedList<Page>)>,
        decode::<BTreeMap<u8, Page>>,
        decode::<HashMap<u8, Page>>,
    ];
    for decode in decoders {
        let error = decode(&body, Limits::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert_mentions(error, ["keep its large arrays in a `Vec`"]);
    }
    decode::<Vec<Vec<u8>>>(&tuplewire::to_vec(&vec![body]).unwrap(), Limits::new()).unwrap();
}

/// The value is far larger than the reserve, so a level that took more than its estimate would overflow some stack.
#[test]
fn a_nested_value_is_read_or_refused_on_a_stack_of_any_size() {
    const SIZE: usize = 200_000;
    #[derive(Codec)]
    enum Inner {
        Flags([[bool; SIZE]; 1]),
    }
    #[derive(Codec)]
    struct Middle(Option<(Result<Inner, u8>, u8)>);
    #[derive(Codec)]
    struct Outer(Middle);
    #[derive(Codec)]
    struct Bytes([u8; SIZE]);

    fn stack_needed<T: DecodeOwned>(start: &[u8], zeros: usize) -> usize {
        let body = [start, &vec![0; zeros]].concat();
        let is_enough = |size: &usize| match on_a_thread(*size, || tuplewire::from_slice::<T>(&body).map(drop)) {
            Ok(()) => true,
            Err(error) if error.kind() == ErrorKind::Limit => false,
            Err(error) => panic!("{error}"),
        };
        (1..200).map(|copies| copies * SIZE).find(is_enough).unwrap()
    }

    assert!(stack_needed::<Box<Bytes>>(&[], SIZE) < 30 * SIZE);
    stack_needed::<Vec<Outer>>(&[1, 1], SIZE + 3);
    stack_needed::<Box<Outer>>(&[1], SIZE + 3);
    stack_needed::<Arc<Outer>>(&[1], SIZE + 3);
    stack_needed::<LinkedList<Bytes>>(&[1], SIZE);
    stack_needed::<BTreeMap<u8, Bytes>>(&[1], SIZE + 1);
    stack_needed::<HashMap<u8, Outer>>(&[1, 0, 1], SIZE + 3);
}

#[test]
fn without_a_depth_limit_the_stack_is_the_limit_in_both_directions() {
    #[derive(Codec)]
    struct Chain(Option<Box<Chain>>);
    #[derive(Codec)]
    #[codec(with = Framing)]
    struct Framed;
    struct Framing;
    impl CodecFor<Framed> for Framing {
        fn encode(value: &Framed, out: &mut Writer) -> Result<()> {
            out.put(value)
        }
        fn decode(input: &mut Reader) -> Result<Framed> {
            input.get()
        }
    }
    let limits = Limits::new().max_depth(usize::MAX);
    assert_eq!(decode::<Chain>(&vec![1; 1 << 20], limits).unwrap_err().kind(), ErrorKind::Limit);

    // It is leaked, since dropping it would recurse too.
    let chain: &Chain = Box::leak(Box::new((0..1 << 20).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))))));
    let long = on_a_thread(2 << 20, || tuplewire::encode_into_with_limits(chain, &mut Vec::new(), limits));
    let endless = on_a_thread(2 << 20, || tuplewire::encode_into_with_limits(&Framed, &mut Vec::new(), limits));
    assert_eq!([long, endless].map(|outcome| outcome.unwrap_err().kind()), [ErrorKind::Limit; 2]);
}
