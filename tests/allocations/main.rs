//! What a counting allocator can show.

mod schemas;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, LinkedList};
use std::rc::Rc;

use tuplewire::topology::{Config, Next, Topology};
use tuplewire::{Codec, DecodeOwned, ErrorKind, Limits, Registry};
use tuplewire_tests::{bolt, spout};

struct Counting;

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
    static BYTES: Cell<usize> = const { Cell::new(0) };
    static FREED: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        BYTES.set(BYTES.get() + layout.size());
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        FREED.set(FREED.get() + layout.size());
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn bytes_allocated(work: impl FnOnce()) -> usize {
    let before = BYTES.get();
    work();
    BYTES.get() - before
}

#[derive(Codec)]
struct Node(Vec<Node>);

#[derive(Codec)]
struct BySerde(#[codec(serde)] HashMap<u64, Vec<u64>>);

#[test]
fn a_claim_of_countless_items_earns_no_memory() {
    fn refusal_cost<T: DecodeOwned>(body: &[u8]) -> usize {
        bytes_allocated(|| assert!(tuplewire::from_slice::<T>(body).is_err()))
    }
    let claim = [&[0x80; 8][..], &[2, 0, 0, 0]].concat();
    let costs = [
        refusal_cost::<Vec<u64>>,
        refusal_cost::<String>,
        refusal_cost::<HashMap<u8, u8>>,
        refusal_cost::<BTreeMap<String, u8>>,
    ];
    assert!(costs.iter().all(|cost| cost(&claim) < 4096));
    assert!(refusal_cost::<Vec<()>>(&[0xff, 0xff, 0xff, 0xff, 0x0f]) < 4096);
    assert!(refusal_cost::<BySerde>(&[&[12], &claim[..]].concat()) < 1 << 17);
    let each_level_claims_the_rest: Vec<u8> = (0..100_000u32)
        .rev()
        .flat_map(|left| [left as u8 | 0x80, (left >> 7) as u8 | 0x80, (left >> 14) as u8])
        .collect();
    assert!(refusal_cost::<Node>(&each_level_claims_the_rest) < 2 * each_level_claims_the_rest.len());
}

#[test]
fn a_decoded_value_holds_no_more_memory_than_the_allocation_limit() {
    const LIMIT: usize = 1 << 20;

    fn assert_bounded<T: DecodeOwned + FromIterator<Item>, Item>(item: impl Fn(u32) -> Item) {
        let limits = Limits::new().max_allocation(LIMIT);
        let mut count = 1000;
        loop {
            let body = tuplewire::to_vec(&(0..count).map(&item).collect::<T>()).unwrap();
            let before = BYTES.get().wrapping_sub(FREED.get());
            let outcome = tuplewire::from_slice_with_limits::<T>(&body, limits);
            let held = BYTES.get().wrapping_sub(FREED.get()).wrapping_sub(before);
            let name = std::any::type_name::<T>();
            assert!(held <= LIMIT + LIMIT / 4, "{count} items of {name} hold {held} bytes");
            match outcome {
                Ok(_) => count += count / 8,
                Err(error) => return assert_eq!(error.kind(), ErrorKind::Limit),
            }
        }
    }

    assert_bounded::<Vec<_>, _>(|number| (number, [0u8; 20]));
    assert_bounded::<LinkedList<_>, _>(|number| number);
    assert_bounded::<Vec<_>, _>(Rc::new);
    assert_bounded::<Vec<Rc<str>>, _>(|_| "".into());
    assert_bounded::<BTreeMap<_, _>, _>(|number| (number, [0u8; 28]));
    assert_bounded::<HashMap<_, _>, _>(|number| (number, [0u8; 28]));
}

#[test]
fn a_lock_file_of_many_compositions_takes_memory_in_proportion() {
    #[derive(Codec)]
    struct Piece(u8);
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("lock");
    let writer = Registry::builder().register::<Piece>().build().unwrap();
    tuplewire::check::Check::new(&writer).lock_mode(tuplewire::check::LockMode::Update).assert(&path);
    let mut text = std::fs::read_to_string(path).unwrap();
    text.extend((0..1000).map(|length| format!("composition (Piece, Piece, [Piece; {length}])\n")));
    let unknown = Registry::builder().build().unwrap().encode(&(1u8, 2u8)).unwrap();
    let cost = bytes_allocated(|| {
        let registry = Registry::builder().register::<Piece>().history(&text).build().unwrap();
        assert_eq!(registry.decode_any(&unknown).unwrap_err().kind(), ErrorKind::UnknownType);
    });
    assert!(cost < 200 * text.len(), "{cost} bytes for {}", text.len());
}

#[derive(Codec, PartialEq)]
enum Entry {
    Line { text: String, note: Option<Box<(String, Vec<u32>)>>, flags: Vec<bool> },
}

fn entries(count: usize) -> Vec<Entry> {
    let note = || Some(Box::new(("note".to_owned(), vec![70_000; 9])));
    (0..count).map(|_| Entry::Line { text: "x".repeat(30), note: note(), flags: vec![true; 5] }).collect()
}

#[test]
fn a_long_list_whose_count_is_plausible_is_allocated_once() {
    let body = tuplewire::to_vec(&vec![(7u32, Some(0.5f64)); 100_000]).unwrap();
    let before = CALLS.get();
    tuplewire::from_slice::<Vec<(u32, Option<f64>)>>(&body).unwrap();
    assert_eq!(CALLS.get() - before, 1);
}

#[test]
fn decoding_into_a_value_that_has_room_allocates_nothing() {
    let (body, mut value) = (tuplewire::to_vec(&entries(2)).unwrap(), entries(3));
    assert_eq!(bytes_allocated(|| tuplewire::from_slice_into(&body, &mut value).unwrap()), 0);
    assert!(value == entries(2));

    let mut topology = Topology::builder("reuse");
    topology.spout_of("source", [(entries(2),), (entries(1),)]).emits(["entries"]);
    let reader = topology.bolt("reader", 1, |_| {
        let mut value = entries(3);
        bolt(move |input, out| {
            let bytes = bytes_allocated(|| input.get_into("entries", &mut value).unwrap());
            Ok(out.emit((value.len(), bytes, input.get_into("entries", &mut 0u8).is_err())).map(drop)?)
        })
    });
    reader.shuffle("source").emits(["length", "bytes", "is_refused"]);
    topology.collect("reader");
    let report = topology.build().unwrap().run_local(Config::default()).unwrap();
    assert_eq!(report.rows::<(usize, usize, bool)>("reader").unwrap(), [(2, 0, true), (1, 0, true)]);
}

#[test]
fn appending_to_a_bytes_mut_allocates_nothing_once_warm_and_keeps_no_large_buffer_idle() {
    let registry = Registry::builder().build().unwrap();
    let mut buffer = bytes::BytesMut::new();
    let mut append = |text: &str| {
        buffer.clear();
        tuplewire::encode_into_bytes(text, &mut buffer).unwrap();
        registry.encode_into_bytes(text, &mut buffer).unwrap();
    };
    for text in [100, 4 << 20].map(|length| "x".repeat(length)) {
        append(&text);
        assert_eq!(bytes_allocated(|| append(&text)), 0);
    }
    let before = FREED.get();
    append("small");
    assert!(FREED.get() - before >= 4 << 20);
}

#[test]
fn a_hostile_schema_is_refused_under_a_cap_on_memory() {
    let version = |name: &str, lines: &str| format!("type {name}\ncurrent 0000000000 id 00000000 struct\n{lines}\n");
    let chain: String = (0..5000)
        .map(|at| version(&format!("T{at}"), &format!("field a: T{0}\nuses 0000000000 T{0}", (at + 1) % 5000)))
        .collect();
    let hostile = [
        version("A", &format!("field a: {}u8{}", "Vec<".repeat(100_000), ">".repeat(100_000))),
        version(&"A".repeat(1 << 20), ""),
        version("A", "field a: [[u8; 18446744073709551615]; 99999999999999999999]"),
        version("A", "field a: A\nuses 0000000000 A"),
        chain,
    ];
    for text in hostile.map(|text| format!("tuplewire-lock 1\n{text}")) {
        let cost = bytes_allocated(|| {
            assert!(Registry::builder().history(&text).build().is_err_and(|error| error.to_string().len() < 2000))
        });
        assert!(cost < 32 << 20, "{cost} bytes for {}", &text[..60]);
    }
}

/// It is not zero, because a batch's buffer or a queue grows now and then. Other threads see only whole batches, and
/// allocate for the counters by the clock, so they are left out.
#[test]
fn warm_tasks_allocate_less_than_once_in_two_thousand_tuples_of_borrowed_text_and_numbers() {
    const WARM: u64 = 200_000;
    const MEASURED: u64 = 200_000;

    /// With the last tuple, gives the allocations of this thread since the warm-up.
    fn calls_since_warm(number: u64, when_warm: &mut u64) -> Option<u64> {
        if number == WARM {
            *when_warm = CALLS.get();
        }
        (number == WARM + MEASURED).then(|| CALLS.get() - *when_warm)
    }

    for workers in [1, 2] {
        let mut topology = Topology::builder("steady");
        let source = topology.spout("source", 1, |_| {
            let mut number = 0;
            let mut when_warm = 0;
            spout(move |out| {
                number += 1;
                out.emit(("some text", number, 0.5))?;
                let Some(calls) = calls_since_warm(number, &mut when_warm) else { return Ok(Next::More) };
                out.emit_on("calls", (calls,))?;
                Ok(Next::Done)
            })
        });
        source.emits(["text", "number", "ratio"]).emits_on("calls", ["calls"]);
        let receiver = topology.bolt("receiver", 1, |_| {
            let mut when_warm = 0;
            bolt(move |input, out| {
                let (_, number, _) = input.row::<(&str, u64, f64)>()?;
                if let Some(calls) = calls_since_warm(number, &mut when_warm) {
                    out.emit_on("calls", (calls,))?;
                }
                Ok(())
            })
        });
        receiver.fields("source", ["text"]).emits_on("calls", ["calls"]);
        topology.collect(("source", "calls")).collect(("receiver", "calls"));
        let report = topology.build().unwrap().run_local(Config::default().workers(workers)).unwrap();
        let calls = ["source", "receiver"].map(|name| report.rows::<(u64,)>((name, "calls")).unwrap()[0].0);
        println!("the source and the receiver allocated {calls:?} times on {workers} workers");
        assert!(calls.iter().sum::<u64>() < MEASURED / 2000, "{calls:?} on {workers} workers");
    }
}
