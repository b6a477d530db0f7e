//! Runs the example.

use std::process::Command;

#[test]
fn all_calls_come_back_and_the_one_that_never_does_is_parked() {
    let output = Command::new(env!("CARGO_BIN_EXE_async_calls")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let expected = "999 names\nparked user 13, because task 0 of `look up` failed: no answer in 500ms\n";
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}
