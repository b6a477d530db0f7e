//! Each misuse is a compile error at the right place.

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the expected text is that of Rust 1.95")]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
