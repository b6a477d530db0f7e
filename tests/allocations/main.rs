//! What a counting allocator can show.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tuplewire::topology::{Config, Next, Topology};
use tuplewire::{Codec, DecodeOwned, Registry};
use tuplewire_tests::{bolt, spout};

struct Counting;

static CALLS: AtomicU64 = AtomicU64::new(0);

/// `CALLS` counts for all threads, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

thread_local! {
    static BYTES: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.fetch_add(1, Relaxed);
        BYTES.set(BYTES.get() + layout.size());
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn bytes_allocated(work: impl FnOnce()) -> usize {
    let (_turn, before) = (TURN.lock(), BYTES.get());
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

/// What is left are the counters, four times a second, and a queue that grows now and then.
#[test]
fn a_tuple_of_borrowed_text_and_numbers_allocates_nothing_on_its_way() {
    const TUPLES: u64 = 400_000;
    let _turn = TURN.lock();
    for workers in [1, 2] {
        let mut topology = Topology::builder("steady");
        let source = |mut number: u64| {
            spout(move |out| {
                number += 1;
                Ok(out
                    .emit(("some text", number, 0.5))
                    .map(|_| if number == TUPLES { Next::Done } else { Next::More })?)
            })
        };
        let observer = |mut warm: u64| {
            bolt(move |input, out| {
                match input.row::<(&str, u64, f64)>()?.1 {
                    number if number == TUPLES / 2 => warm = CALLS.load(Relaxed),
                    TUPLES => drop(out.emit((CALLS.load(Relaxed) - warm,))?),
                    _ => {}
                }
                Ok(())
            })
        };
        topology.spout("source", 1, move |_| source(0)).emits(["text", "number", "ratio"]);
        topology.bolt("observer", 1, move |_| observer(0)).fields("source", ["text"]).emits(["calls"]);
        topology.collect("observer");
        let report = topology.build().unwrap().run_local(Config::default().workers(workers)).unwrap();
        let (calls,) = report.rows::<(u64,)>("observer").unwrap()[0];
        println!("{calls} allocations for {} tuples on {workers} workers", TUPLES / 2);
        assert!(calls < TUPLES / 2 / 20, "{calls} on {workers} workers");
    }
}
