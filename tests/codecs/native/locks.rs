//! A lock is read or is an error. It never hangs the sender.

use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use tuplewire::{Codec, to_vec};
use tuplewire_tests::assert_mentions;

#[derive(Codec, Default)]
struct Shared {
    count: Mutex<u8>,
    names: Vec<String>,
}

#[test]
fn a_poisoned_lock_is_refused_until_it_is_cleared() {
    let shared = Shared::default();
    let poison = || {
        let _guard = shared.count.lock();
        panic!("on purpose");
    };
    std::panic::catch_unwind(poison).unwrap_err();
    assert_mentions(to_vec(&shared).unwrap_err(), ["Shared.count", "`Mutex` is poisoned", "clear_poison"]);
    shared.count.clear_poison();
    assert_eq!(to_vec(&shared).unwrap(), [0, 0]);
}

#[test]
fn a_lock_that_the_sender_holds_is_refused_until_its_guard_is_dropped() {
    let shared = Shared::default();
    let guard = shared.count.lock();
    assert_mentions(to_vec(&shared).unwrap_err(), ["Shared.count", "drop its guard"]);
    drop(guard);
    assert_eq!(to_vec(&shared).unwrap(), [0, 0]);
}

#[test]
fn a_value_that_holds_itself_is_refused() {
    #[derive(Codec, Default)]
    struct Locked(Option<Arc<Mutex<Locked>>>);

    let locked = Arc::<Mutex<Locked>>::default();
    locked.lock().unwrap().0 = Some(locked.clone());
    assert_mentions(to_vec(&locked).unwrap_err(), ["no value that holds itself"]);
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
