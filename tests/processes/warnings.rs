//! Nothing that costs tuples or time is silent.

use std::fs::File;

use rustix::process::Signal;
use tuplewire_tests::assert_mentions;

use crate::program::{mishap, signal, start_with};

fn warnings_of(arguments: &str) -> String {
    let mut program = mishap(arguments);
    program.succeeds();
    program.stderr()
}

#[test]
fn a_tick_that_is_slower_than_the_timeout_is_warned_of_before_any_timeout() {
    let warnings =
        mishap("window --tuplewire-tick-secs 600 --tuplewire-message-timeout-secs 300").warns("holds tracked");
    assert_mentions(warnings, ["`window`", "`tick_every` of 600s", "`message_timeout` of 300s"]);
}

#[test]
fn timeouts_are_counted_and_name_the_bolt_that_has_no_tick() {
    let warnings = warnings_of("window --tuplewire-message-timeout-secs 2");
    assert_mentions(
        warnings,
        ["`source` had 100 tuples", "`message_timeout` of 2s", "task 0 of `window` held", "give it `tick_every`"],
    );
}

#[test]
fn a_window_that_max_pending_cuts_is_warned_of_and_one_that_fits_is_not() {
    let warnings = mishap("window --tuplewire-tick-secs 20 --tuplewire-max-pending 60").warns("holds all its");
    assert_mentions(warnings, ["`window` holds all its 60 open tuples (`max_pending`)", "every 20s (`tick_every`)"]);
    assert_eq!(warnings_of("window --tuplewire-tick-secs 0.5"), "");
}

#[test]
fn a_drain_that_waits_for_held_inputs_names_their_holder() {
    let program = mishap("window --tuplewire-message-timeouts false --tuplewire-debug true");
    program.warns("emit (number: 99) from `source` to [task 0 of `window`]");
    signal(program.id(), Signal::TERM);
    let warnings = program.warns("the drain is waiting");
    assert_mentions(
        warnings,
        ["waited for task 0 of `window`, which has no `tick_every`, to release its 100 open tuples"],
    );
}

#[test]
fn a_bolt_that_never_returns_is_named_and_a_drain_can_have_a_deadline() {
    let mut program = mishap("stuck --tuplewire-message-timeout-secs 1 --tuplewire-drain-timeout-secs 3");
    program.warns("a task is stalled: task 0 of `stuck` has been in `execute`");
    signal(program.id(), Signal::TERM);
    let parts = [
        "the drain is waiting (`drain_timeout` can limit that): task 0 of `stuck`",
        "`drain_timeout` of 3s: task 0 of `stuck`",
    ];
    assert_mentions(program.fails(), parts);
}

#[test]
fn a_thousand_failures_give_a_few_lines_with_the_count_and_the_values() {
    let warnings = warnings_of("failing --tuplewire-show-values true");
    assert_mentions(
        &warnings,
        ["`wrong` failed 1000 tuples", "holds `u64`", "the input was (number: ", "gave up 2 tuples"],
    );
    assert!(warnings.lines().count() < 10, "{warnings}");
}

#[test]
fn a_dropped_untracked_input_is_counted_as_failed() {
    let mut program = mishap("dropping");
    assert_eq!(program.succeeds(), "drained false, failed 2\n");
    assert_mentions(program.stderr(), ["`dropping` lost 2 tuples", "dropped without `ack`"]);
}

#[test]
fn keys_that_cannot_meet_are_warned_of_with_both_types() {
    let warnings = warnings_of("keys");
    assert_mentions(
        &warnings,
        ["`with signed` takes `long` by a key of (u64) and `signed` by a key of (i64)", "(Option<u64>)"],
    );
    assert_eq!(warnings.lines().count(), 2, "{warnings}");
}

#[test]
fn a_run_goes_on_when_its_warnings_cannot_be_written() {
    let (reader, closed_pipe) = std::io::pipe().unwrap();
    drop(reader);
    for stderr in [closed_pipe.into(), std::process::Stdio::from(File::create("/dev/full").unwrap())] {
        let arguments = ["dropping", "--tuplewire-debug=true"];
        let mut program = start_with(env!("CARGO_BIN_EXE_mishap"), |command| command.args(arguments).stderr(stderr));
        assert_eq!(program.succeeds(), "drained false, failed 2\n");
    }
}

#[test]
fn a_bolt_that_holds_inputs_and_has_event_timers_is_warned_of() {
    assert_mentions(warnings_of("held-for-timer"), ["`waiting` holds inputs and has event timers", "keyed state"]);
}
