//! The standard library's times and paths, and UUIDs.

use std::path::{Path, PathBuf};

use uuid::Uuid;

use super::calendar::{BILLION, Instant, parse_duration, print_duration};
use super::form::{Form, TextForm, WRONG_FORM, always, quoted};
use crate::strings::print_string;

pub(super) const FORMS: &[&dyn TextForm] = &[
    &Form::<(u64, u32)> {
        definition: "struct std.Duration { secs: u64, nanos: u32 }",
        example: "PT1M30.5S",
        is_valid: |&(_, nanos)| nanos < BILLION,
        print: |&(secs, nanos), out| print_duration(i128::from(secs) * i128::from(BILLION) + i128::from(nanos), out),
        parse: |text| {
            let nanos = u128::try_from(parse_duration(text)?).map_err(|_| "it is negative")?;
            Ok(((nanos / u128::from(BILLION)) as u64, (nanos % u128::from(BILLION)) as u32))
        },
        canonical: None,
    },
    &Form::<(u64, u32)> {
        definition: "struct std.SystemTime { secs_since_epoch: u64, nanos_since_epoch: u32 }",
        example: "2024-02-29T12:30:00Z",
        is_valid: |&(secs, nanos)| i64::try_from(secs).is_ok() && nanos < BILLION,
        print: |&(secs, nanos), out| Instant { secs: secs as i64, nanos, offset: 0 }.print(out),
        parse: |text| {
            let Instant { secs, nanos, .. } = Instant::parse(text)?.without_leap()?;
            Ok((secs.try_into().map_err(|_| "it is before 1970")?, nanos))
        },
        canonical: None,
    },
    &Form::<String> {
        definition: "struct std.Path { text: String }",
        example: "logs/today.txt",
        is_valid: always,
        print: |text, out| {
            print_string(text, out);
            Some(())
        },
        parse: |text| Ok(text.to_owned()),
        canonical: Some(|text| Path::new(&text).components().collect::<PathBuf>().to_string_lossy().into_owned()),
    },
    &Form::<[u8; 16]> {
        definition: "struct uuid.Uuid { bytes: [u8; 16] }",
        example: "67e55044-10b1-426f-9247-bb680e5fe0c8",
        is_valid: always,
        print: |bytes, out| quoted(Uuid::from_bytes(*bytes).hyphenated(), out),
        parse: |text| Uuid::try_parse(text).map(Uuid::into_bytes).map_err(|_| WRONG_FORM),
        canonical: None,
    },
];
