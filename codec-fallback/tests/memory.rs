//! The most memory that the fallback holds at once.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use tuplewire::{Codec, ErrorKind, Limits, Result, from_slice, from_slice_with_limits, to_vec};

struct Counting;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(HELD.get()));
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The outcome, and the most bytes that `work` held.
fn with_peak<T>(work: impl FnOnce() -> T) -> (T, usize) {
    // The limit on skipped fields goes by the size of the process, which another test would change.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    HELD.set(0);
    PEAK.set(0);
    (work(), PEAK.get() as usize)
}

#[derive(Codec, Debug, PartialEq)]
struct Compact<T>(#[codec(serde)] T);

#[derive(Codec)]
struct Described<T>(#[codec(serde(self_describing))] T);

const MIB: usize = 1 << 20;

#[test]
fn seventeen_mebibytes_are_sent() {
    let bytes = Compact(vec![7u8; 17 * MIB]);
    let (body, peak) = with_peak(|| to_vec(&bytes).unwrap());
    assert!(body.ends_with(&bytes.0));
    assert!(peak < 6 * body.len(), "{peak} bytes");
}

fn read_capped<'de, D: Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
    Ok(u8::deserialize(input)?.min(100))
}

#[test]
fn the_proof_holds_no_tree_even_to_name_a_difference() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Image {
        rows: Vec<Vec<u8>>,
        #[serde(deserialize_with = "read_capped")]
        quality: u8,
        #[serde(skip)]
        views: u8,
    }

    #[derive(Codec)]
    struct Upload(#[codec(serde)] Image);

    let send = |quality, views| {
        let upload = Upload(Image { rows: vec![vec![7; 1024]; 128], quality, views });
        let (outcome, peak) = with_peak(|| to_vec(&upload));
        assert!(peak < 2 * MIB, "{peak} bytes for 128 KiB");
        outcome.map(|body| from_slice::<Upload>(&body).unwrap().0.rows.len()).map_err(|error| error.path())
    };
    assert_eq!(send(100, 0), Ok(128));
    assert_eq!(send(100, 1), Ok(128));
    assert_eq!(send(101, 0), Err("Upload.0.quality".to_owned()));
}

type Block = [[u8; 32]; 32];

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Big(Option<Block>);

#[derive(Serialize, Deserialize)]
struct Buffered {
    id: u8,
    #[serde(skip)]
    _buffer: Box<[Block; 8]>,
}

const LIMIT: usize = 32 * MIB;

fn postcard_list(item: &[u8], count: usize) -> Vec<u8> {
    to_vec(&[to_vec(&(count as u64)).unwrap(), item.repeat(count)].concat()).unwrap()
}

fn cbor_list(item: &[u8], count: usize) -> Vec<u8> {
    to_vec(&[&[0x9a][..], &(count as u32).to_be_bytes(), &item.repeat(count)].concat()).unwrap()
}

/// Gives the message.
#[track_caller]
fn assert_stops_near_the_limit<T: tuplewire::DecodeOwned>(body: &[u8], most: usize) -> String {
    let limits = Limits::new().max_allocation(LIMIT);
    let (error, peak) = with_peak(|| from_slice_with_limits::<T>(body, limits).err());
    assert!(peak < most, "{} MiB", peak / MIB);
    let error = error.expect("it was decoded");
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    error.to_string()
}

#[test]
fn the_empty_places_of_small_collections_and_the_contents_of_boxes_count() {
    #[track_caller]
    fn check<T: Serialize + DeserializeOwned + 'static>(postcard: &[u8], cbor: &[u8]) {
        assert_stops_near_the_limit::<Compact<Vec<T>>>(&postcard_list(postcard, 50_000), LIMIT * 5 / 4);
        assert_stops_near_the_limit::<Described<Vec<T>>>(&cbor_list(cbor, 50_000), LIMIT * 5 / 4);
    }
    check::<BTreeMap<u8, Big>>(&[1, 0, 0], &[0xa1, 0, 0xf6]);
    check::<HashMap<u8, Big>>(&[1, 0, 0], &[0xa1, 0, 0xf6]);
    check::<BTreeSet<Big>>(&[1, 0], &[0x81, 0xf6]);
    check::<Vec<Big>>(&[1, 0], &[0x9f, 0xf6, 0xff]);
    check::<Box<Big>>(&[0], &[0xf6]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_defaults_of_skipped_fields_count() {
    // They are measured as the process grows, so what the allocator had free comes on top.
    let most = 8 * LIMIT;
    let message = assert_stops_near_the_limit::<Compact<Vec<Buffered>>>(&postcard_list(&[0], 100_000), most);
    assert!(message.contains("send fewer items, or raise `Limits::max_allocation`"), "{message}");
    assert_stops_near_the_limit::<Described<Vec<Buffered>>>(&cbor_list(b"\xa1\x62id\x00", 100_000), most);

    let read = |count, limit| {
        let limits = Limits::new().max_allocation(limit);
        let body = postcard_list(&[0], count);
        with_peak(|| from_slice_with_limits::<Compact<Vec<Buffered>>>(&body, limits).unwrap().0.len()).0
    };
    assert_eq!(read(1000, LIMIT), 1000);
    assert_eq!(read(10_000, 8 * LIMIT), 10_000);
}
