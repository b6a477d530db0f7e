//! Compares a driver's answers with Rust's.

use serde_json::Value as Json;
use tuplewire::{ErrorKind, Limits};
use tuplewire_core::internal::{Datum, Header, Schema};

use crate::cases::{Case, Topic};
use crate::history::Release;
use crate::oracle::{Oracle, Outcome};
use crate::render::{Renderer, Style};

/// What follows a built-in type in a path names a field that Java's classes do not have.
const INSIDE_BUILT_INS: &str = ". :: [ ] V4 V6 offset_secs secs nanos _since_epoch offset date time year month day hour minute \
    second mantissa scale bytes octets ip port text message";

pub fn judge(case: &Case, releases: &[Release], style: Style, answer: &Json) -> Result<(), String> {
    match (case.topic, answer) {
        (Topic::WrittenStream, _) => written_stream(case, releases, style, answer),
        (Topic::Stream, Json::Array(answers)) if answers.len() == case.outcomes.len() => {
            case.outcomes.iter().zip(answers).try_for_each(|(outcome, answer)| one(outcome, style, answer))
        }
        (Topic::Stream, _) => Err(format!("Rust has {} records and faults", case.outcomes.len())),
        _ => one(&case.outcomes[0], style, answer),
    }
}

fn one(outcome: &Outcome, style: Style, answer: &Json) -> Result<(), String> {
    let field = |name: &str| answer[name].as_str().unwrap_or_default();
    let asks_for_exact_times = style == Style::Java { exact_times: false } && field("text").contains("--exact-times");
    match outcome {
        // Java has stopped at an earlier field.
        Outcome::Refusal { .. } if asks_for_exact_times => Ok(()),
        // A lock file does not say whether the time crate has this feature, so they take the years that it allows.
        Outcome::Refusal { text, .. } if text.contains("`large-dates`") => Ok(()),
        // Plain values need no type of the reader's, so what the lock file lacks stays in the writer's version.
        Outcome::Refusal { kind: ErrorKind::UnknownType, text, .. }
            if style == Style::PythonPlain && text.contains("`.register::<") && !text.contains("(ID ") =>
        {
            Ok(())
        }
        Outcome::Refusal { kind, steps, offset, text } => {
            let is_of_a_block = *kind == ErrorKind::Damaged || text.contains("the stream is torn");
            let is_same = format!("{kind:?}").to_uppercase() == field("kind").replace('_', "")
                && is_same_path(steps, field("steps"), style)
                && (!is_of_a_block || answer["offset"].as_u64() == offset.map(|offset| offset as u64));
            if is_same { Ok(()) } else { Err(format!("Rust refuses it as {kind:?} at {steps:?}: {text}")) }
        }
        Outcome::Value { message, schema } => {
            let (expected, is_beyond_java) = rendered(message, schema, style);
            if is_beyond_java {
                return if asks_for_exact_times { Ok(()) } else { Err("java.time lacks this value".to_owned()) };
            }
            if answer.get("bytes").is_none() || !is_same_value(&expected, &answer["value"]) {
                return Err(format!("Rust reads {expected}"));
            }
            let mut written =
                answer["bytes"].as_array().into_iter().flatten().filter_map(|it| hex::decode(it.as_str()?).ok());
            match written.any(|bytes| is_same_message(message, &bytes, schema, style)) {
                true => Ok(()),
                false => Err(format!("Rust writes {}", hex::encode(message))),
            }
        }
    }
}

/// The stream must say all that a reader needs, so the next release reads it too, and must get what it does of Rust's.
fn written_stream(case: &Case, releases: &[Release], style: Style, answer: &Json) -> Result<(), String> {
    let stream = hex::decode(answer.as_str().ok_or("expected a stream")?).map_err(|why| why.to_string())?;
    let writer = &releases[case.release];
    let is_sent = |outcome: &Outcome| matches!(outcome, Outcome::Value { message, schema } if !rendered(message, schema, style).1);
    let sent: Vec<_> =
        writer.messages.iter().zip(&case.outcomes).filter(|(_, it)| is_sent(it)).map(|(it, _)| it).collect();
    for reader in [writer, &releases[(case.release + releases.len() - 1) % releases.len()]] {
        let oracle = Oracle::new(reader, Limits::new(), None);
        let mut own = tuplewire::stream::StreamWriter::new(Vec::new(), &oracle.registry);
        for message in &sent {
            let (header, body) = Header::split(&message.bytes).unwrap();
            own.describe(header, &message.texts[0]).and_then(|()| own.write_body(header, body)).unwrap();
        }
        let expected = oracle.read(&own.finish().unwrap());
        let found = oracle.read(&stream);
        let is_same = |pair: (&Outcome, &Outcome)| match pair {
            (Outcome::Value { message: a, schema }, Outcome::Value { message: b, .. }) => {
                // Where a set has become a list, Python's order shows.
                is_same_message(a, b, schema, style)
                    || (reader.name != writer.name && is_python(style) && a.len() == b.len())
            }
            (Outcome::Refusal { kind, .. }, Outcome::Refusal { kind: other, .. }) => kind == other,
            _ => false,
        };
        if expected.len() != found.len() || !expected.iter().zip(&found).all(is_same) {
            return Err(format!("{} reads it otherwise than Rust's stream", reader.name));
        }
    }
    Ok(())
}

fn is_python(style: Style) -> bool {
    !matches!(style, Style::Java { .. })
}

fn datum(message: &[u8], schema: &Schema) -> Option<Datum> {
    Datum::decode(schema, message, Header::LENGTH, Limits::new(), None).ok()
}

/// The value, and whether Java must refuse it.
fn rendered(message: &[u8], schema: &Schema, style: Style) -> (Json, bool) {
    let mut renderer = Renderer::new(schema, style);
    let value = renderer.value(&datum(message, schema).unwrap(), &schema.root);
    (value, renderer.is_beyond_java && !is_python(style))
}

/// Python's `set` has no order, so there the items of a set may come in another.
fn is_same_message(expected: &[u8], found: &[u8], schema: &Schema, style: Style) -> bool {
    let sorted = |message| {
        let mut datum = datum(message, schema)?;
        datum.normalize(schema, &schema.root, &mut |_, _| {});
        Some((&message[..Header::LENGTH], message.len(), datum))
    };
    let may_differ = is_python(style) && schema.to_string().contains("Set<");
    expected == found || (may_differ && found.len() >= Header::LENGTH && sorted(expected) == sorted(found))
}

/// A set is `{"set": ..}`, unless the language has it as a list in its order.
fn is_same_value(expected: &Json, found: &Json) -> bool {
    let in_order = |a: &[Json], b: &[Json]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_value(a, b));
    match (expected.get("set").unwrap_or(expected), found, found.get("set")) {
        (Json::Array(a), _, Some(Json::Array(b))) => {
            expected.is_object() && a.len() == b.len() && a.iter().all(|a| b.iter().any(|b| is_same_value(a, b)))
        }
        (Json::Array(a), Json::Array(b), _) => in_order(a, b),
        (Json::Object(a), Json::Object(b), _) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same_value(a, b)))
        }
        (a, b, _) => a == b,
    }
}

fn is_same_path(expected: &str, found: &str, style: Style) -> bool {
    // Rust's own `Number` has no variants to name.
    let [expected, found] = [expected, found].map(|path| {
        ["::Unsigned.0", "::Negative.0", "::Float.0"].iter().find_map(|step| path.strip_suffix(step)).unwrap_or(path)
    });
    let is_inside = |rest: &str| {
        let words = INSIDE_BUILT_INS.split_whitespace();
        words.fold(rest.to_owned(), |rest, word| rest.replace(word, "")).chars().all(|c| c.is_ascii_digit())
    };
    expected == found || (!is_python(style) && expected.strip_prefix(found).is_some_and(is_inside))
}
