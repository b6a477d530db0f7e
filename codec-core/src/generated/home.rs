//! Lets a macro's output say where it is.

/// The [`Home`](super::Home) of the code that uses the macro.
#[doc(hidden)]
#[macro_export]
macro_rules! __home {
    () => {
        $crate::generated::Home {
            module: ::core::module_path!(),
            version: ::core::option_env!("CARGO_PKG_VERSION"),
            is_program: ::core::option_env!("CARGO_BIN_NAME").is_some()
                || ::core::option_env!("CARGO_TARGET_TMPDIR").is_some(),
        }
    };
}
pub use __home as home;
