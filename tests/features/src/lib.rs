//! `serde_json` with `arbitrary_precision` and `preserve_order`, and time with `large-dates`.
#![cfg(test)]

use std::collections::HashSet;

use serde_json::{Number, Value, json};
use tuplewire::{from_slice, to_vec};

fn number(text: &str) -> Number {
    text.parse().unwrap()
}

/// The bodies of the variants of `json.Number`, which a build without the feature writes too.
fn unsigned(value: u64) -> Vec<u8> {
    to_vec(&(0u8, value)).unwrap()
}

fn negative(value: i64) -> Vec<u8> {
    to_vec(&(1u8, value)).unwrap()
}

fn float(value: f64) -> Vec<u8> {
    to_vec(&(2u8, value)).unwrap()
}

#[test]
fn a_number_is_sent_however_it_is_spelled() {
    let cases = [
        ("1.50", float(1.5)),
        ("0.10", float(0.1)),
        ("1.0", float(1.0)),
        ("100.00", float(100.0)),
        ("1e2", float(100.0)),
        ("-12.5E+3", float(-12_500.0)),
        ("0.0000001", float(1e-7)),
        ("-0", float(-0.0)),
        ("-0.00", float(-0.0)),
        ("0e99999999999999999999999", float(0.0)),
        ("100000000000000000000000", float(1e23)),
        ("5.0e-324", float(5e-324)),
        ("18446744073709551615", unsigned(u64::MAX)),
        ("-9223372036854775808", negative(i64::MIN)),
        // No `f64` has these, and an integer does.
        ("9007199254740993.0", unsigned(9_007_199_254_740_993)),
        ("1.8446744073709551615e19", unsigned(u64::MAX)),
        ("-90071992547409930e0", negative(-90_071_992_547_409_930)),
        ("-9223372036854775808.000", negative(i64::MIN)),
    ];
    for (text, body) in cases {
        assert_eq!(to_vec(&number(text)).unwrap_or_else(|error| panic!("{text}: {error}")), body, "{text}");
        assert_eq!(from_slice::<Number>(&body).unwrap().as_f64(), number(text).as_f64());
    }
}

#[test]
fn any_float_is_sent_with_zeros_added_and_its_point_moved() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let value = f64::from_bits(random.u64(..));
        let Some(shortest) = Number::from_f64(value) else { continue };
        let shortest = shortest.to_string();
        let (digits, exponent) = shortest.split_once('e').unwrap_or((&shortest, "0"));
        let (whole, fraction) =
            digits.trim_start_matches('-').split_once('.').unwrap_or((digits.trim_start_matches('-'), ""));
        let sign = if value < 0.0 { "-" } else { "" };
        let zeros = "0".repeat(random.usize(..30));
        let exponent = exponent.parse::<i32>().unwrap() + (zeros.len() + whole.len()) as i32;
        let text = format!("{sign}0.{zeros}{whole}{fraction}{zeros}E{exponent}");
        assert_eq!(to_vec(&number(&text)).unwrap(), float(value), "{text}");
    }
}

#[test]
fn a_number_that_would_change_is_refused_and_arrives_as_a_string() {
    let numbers = [
        "18446744073709551617",
        "-9223372036854775809",
        "0.1000000000000000000001",
        "9007199254740993.5",
        "1e400",
        "1e-400",
        "1e99999999999999999999999",
        "1.5e-9223372036854775808",
    ];
    for text in numbers {
        let error = to_vec(&json!([number(text)])).unwrap_err().to_string();
        assert!(error.contains("[0]") && error.contains("send it as text"), "{text}: {error}");
        let as_text = Value::from(text);
        assert_eq!(from_slice::<Value>(&to_vec(&as_text).unwrap()).unwrap(), as_text);
    }
}

#[test]
fn a_set_with_two_spellings_of_one_number_is_an_error_and_not_a_smaller_set() {
    let set = HashSet::from([number("1.5"), number("1.50")]);
    let error = from_slice::<HashSet<Number>>(&to_vec(&set).unwrap()).unwrap_err();
    assert!(error.to_string().contains("twice"), "{error}");
}

#[test]
fn an_object_keeps_its_order() {
    let text = r#"{"z":1,"a":{"m":2.5,"b":-3}}"#;
    let body = to_vec(&text.parse::<Value>().unwrap()).unwrap();
    assert_eq!(from_slice::<Value>(&body).unwrap().to_string(), text);
}

#[test]
fn large_dates_arrive() {
    for date in [time::Date::MIN, time::Date::MAX] {
        assert_eq!(from_slice::<time::Date>(&to_vec(&date).unwrap()).unwrap(), date);
    }
    assert_eq!(from_slice::<time::Date>(&to_vec(&(10_000, 1u8, 1u8)).unwrap()).unwrap().year(), 10_000);
}
