//! The simulations that run as tests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::cluster::{Hang, Summary, simulate};
use super::scenario::{Hold, MILLISECOND, Node, SECOND, Scenario, Work, bolt, spout};

fn run(scenario: &Scenario) -> Result<Summary, Hang> {
    simulate(scenario, &mut fastrand::Rng::with_seed(0)).inspect(|summary| println!("{summary:?}"))
}

#[test]
fn random_topologies_end_through_kills_pauses_and_drains() {
    let seeds = std::env::var("SIMULATED_SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
    let mut restarts = 0;
    let mut timeouts = 0;
    let mut commits = 0;
    for seed in 0..seeds {
        let random = &mut fastrand::Rng::with_seed(seed);
        let scenario = Scenario::random(random);
        let outcome = catch_unwind(AssertUnwindSafe(|| simulate(&scenario, random)));
        let Ok(Ok(summary)) = outcome else { panic!("seed {seed} gives {outcome:?} for {scenario:?}") };
        restarts += u64::from(summary.restarts);
        timeouts += summary.timeouts;
        commits += summary.commits;
    }
    println!("{seeds} seeds had {restarts} restarts, {timeouts} timeouts and {commits} checkpoints");
    assert!(commits > seeds, "there were hardly any epochs");
    assert!(restarts > seeds / 4 && timeouts > seeds / 4, "the faults have missed");
}

fn relays_before_a_slow_bolt(spouts: usize, relays: usize, tuples: u64) -> Scenario {
    Scenario::of([spout(spouts, tuples), bolt(relays, 0, Duration::ZERO), bolt(1, 1, SECOND)])
}

#[test]
fn credit_alone_livelocks_behind_a_slow_bolt() {
    let scenario = Scenario { has_window_and_expiry: false, ..relays_before_a_slow_bolt(1, 8, 100) };
    assert_eq!(run(&scenario).unwrap_err(), Hang::Livelock);
}

#[test]
fn a_slow_bolt_is_kept_busy_and_nothing_times_out() {
    for (spouts, relays, tuples) in [(1, 8, 100), (1, 64, 500), (4, 8, 100), (8, 3, 40)] {
        let summary = run(&relays_before_a_slow_bolt(spouts, relays, tuples)).unwrap();
        assert!(summary.timeouts == 0 && summary.elapsed < (spouts as u32 * tuples as u32 + 1) * SECOND);
    }
}

#[test]
fn a_bolt_that_turns_slow_skips_what_has_timed_out_and_recovers() {
    let turns_slow = Work::By(|number| if number < 5000 { Duration::from_micros(10) } else { SECOND });
    let slow = Node { work: turns_slow, ..bolt(1, 1, Duration::ZERO) };
    let summary = run(&Scenario::of([spout(1, 5400), bolt(8, 0, Duration::ZERO), slow])).unwrap();
    assert!(summary.timeouts > 0 && summary.elapsed < 410 * SECOND);
}

#[test]
fn many_quick_tuples_do_not_hide_the_slow_ones() {
    let mixed =
        Node { work: Work::By(|number| if number % 10 == 0 { SECOND } else { MILLISECOND }), ..bolt(1, 1, SECOND) };
    let summary = run(&Scenario::of([spout(1, 5000), bolt(8, 0, Duration::ZERO), mixed])).unwrap();
    assert!(summary.timeouts == 0 && summary.elapsed < 510 * SECOND);
}

#[test]
fn tasks_that_are_slow_side_by_side_are_all_used() {
    for work in [1, 8, 15] {
        let summary =
            run(&Scenario::of([spout(1, 5000), bolt(1, 0, Duration::ZERO), bolt(50, 1, work * SECOND)])).unwrap();
        assert!(summary.timeouts == 0 && summary.elapsed < 120 * work * SECOND);
    }
}

#[test]
fn a_bolt_that_waits_for_more_input_gets_it() {
    for hold in [Hold::InBatches(2000), Hold::EveryTick(20 * SECOND)] {
        let summary =
            run(&Scenario::of([spout(1, 6000), Node { hold: Some(hold), ..bolt(1, 0, MILLISECOND) }])).unwrap();
        assert!(summary.timeouts == 0 && summary.executed == 6000 && summary.elapsed < 21 * SECOND);
    }
}

#[test]
fn a_slow_thread_behind_a_bolt_that_holds_without_limit_is_found_out() {
    let nodes = [spout(1, 300), Node { hold: Some(Hold::OneByOne(SECOND)), ..bolt(1, 0, Duration::ZERO) }];
    assert_eq!(
        run(&Scenario { has_window_and_expiry: false, ..Scenario::of(nodes.clone()) }).unwrap_err(),
        Hang::Livelock
    );
    assert!(run(&Scenario::of(nodes)).unwrap().elapsed < 650 * SECOND);
}

#[test]
fn a_batch_that_never_fills_is_a_deadlock_without_timeouts() {
    let scenario = Scenario::of([spout(1, 5), Node { hold: Some(Hold::InBatches(6)), ..bolt(1, 0, MILLISECOND) }]);
    let config = scenario.config.clone().message_timeout(None);
    assert_eq!(run(&Scenario { config, ..scenario }).unwrap_err(), Hang::Deadlock);
}
