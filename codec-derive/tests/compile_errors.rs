//! Each misuse is a compile error at the right place.

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the expected text is that of Rust 1.95")]
fn misuse_does_not_compile() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/misuse/*.rs");
    // With a case that passes, trybuild builds the others and does not only check them.
    cases.pass("tests/programs/instances_mended.rs");
}
