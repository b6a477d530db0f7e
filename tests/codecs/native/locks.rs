//! A lock is read or is an error. It never hangs the sender.

use std::sync::{Arc, Barrier, Mutex, RwLock};
use std::thread;

use tuplewire::{Codec, ErrorKind, to_vec};
use tuplewire_tests::assert_mentions;

#[derive(Codec, Default)]
struct Shared {
    count: Mutex<u8>,
    names: RwLock<Vec<String>>,
}

#[test]
fn a_poisoned_lock_is_refused_until_it_is_cleared() {
    let shared = Shared::default();
    let poison = || {
        let _guards = (shared.count.lock(), shared.names.write());
        panic!("on purpose");
    };
    std::panic::catch_unwind(poison).unwrap_err();
    assert_mentions(to_vec(&shared).unwrap_err(), ["Shared.count", "`Mutex` is poisoned", "clear_poison"]);
    shared.count.clear_poison();
    assert_mentions(to_vec(&shared).unwrap_err(), ["Shared.names", "`RwLock` is poisoned"]);
    shared.names.clear_poison();
    assert_eq!(to_vec(&shared).unwrap(), [0, 0]);
}

#[test]
fn a_lock_that_the_sender_holds_is_refused_until_its_guard_is_dropped() {
    // Each waits for the whole timeout, so they do it side by side.
    thread::scope(|scope| {
        scope.spawn(|| {
            let shared = Shared::default();
            let guard = shared.count.lock();
            assert_mentions(to_vec(&shared).unwrap_err(), ["Shared.count", "drop its guard"]);
            drop(guard);
            assert_eq!(to_vec(&shared).unwrap(), [0, 0]);
        });
        scope.spawn(|| {
            let shared = Shared::default();
            let guard = shared.names.write();
            assert_mentions(to_vec(&shared).unwrap_err(), ["Shared.names", "drop its guard"]);
            drop(guard);
            let _reading = shared.names.read();
            assert_eq!(to_vec(&shared).unwrap(), [0, 0]);
        });
    });
}

#[test]
fn a_value_that_holds_itself_is_refused() {
    #[derive(Codec, Default)]
    struct Locked(Option<Arc<Mutex<Locked>>>);
    #[derive(Codec, Default)]
    struct Read(Option<Arc<RwLock<Read>>>);

    let locked = Arc::<Mutex<Locked>>::default();
    locked.lock().unwrap().0 = Some(locked.clone());
    assert_mentions(to_vec(&locked).unwrap_err(), ["no value that holds itself"]);
    let read = Arc::<RwLock<Read>>::default();
    read.write().unwrap().0 = Some(read.clone());
    assert_eq!(to_vec(&read).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn the_sender_waits_for_other_threads_and_sees_whole_updates() {
    let (pair, start) = (Mutex::new((0u32, 0u32)), Barrier::new(2));
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            start.wait();
            for _ in 0..2000 {
                let mut guard = pair.lock().unwrap();
                guard.0 += 1;
                thread::yield_now();
                guard.1 += 1;
            }
        });
        start.wait();
        while !writer.is_finished() {
            let (first, second) = super::sent(&pair).unwrap().into_inner().unwrap();
            assert_eq!(first, second);
        }
    });
    assert_eq!(*super::sent(&pair).unwrap().get_mut().unwrap(), (2000, 2000));
}
