//! Reading settings. `tests/codecs/settings.rs` has the registries that they make.

mod storm;
mod yaml;

use std::fmt::Display;
use std::str::FromStr;

use tuplewire_config::Settings;

#[track_caller]
fn get<T: FromStr<Err: Display>>(yaml: &str, key: &str) -> Option<T> {
    Settings::from_yaml(yaml).unwrap().get(key).unwrap()
}

/// Returns the error, which must have the `advice`.
#[track_caller]
fn refusal(yaml: &str, advice: &str) -> String {
    let error = Settings::from_yaml(yaml).expect_err(yaml).to_string();
    assert!(error.contains(advice), "{advice:?} is not in {error:?}, for {yaml:?}");
    error
}
