//! `tuplewire inspect`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use tuplewire_core::internal::{Datum, Entry, Header, History, Lock, Note, RawRegistry, Schema, Shape};
use tuplewire_core::{Limits, Registry};

use crate::json::{self, Json};
use crate::{Result, Verdict};

const BYTES_PER_LINE: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// A lock file with the message's schema; may be repeated
    #[arg(long, value_name = "FILE", default_value = "codec.lock")]
    lock: Vec<PathBuf>,
    /// The message's bytes [default: standard input]
    file: Option<PathBuf>,
    /// The message as hex digits, or `-` to read those from standard input
    #[arg(long, conflicts_with = "file")]
    hex: Option<String>,
    /// Show what each byte means
    #[arg(long)]
    explain: bool,
    /// Also try this composition, such as `Vec<Person>`, which a lock file lists only if it is registered
    #[arg(long = "type", value_name = "TYPE")]
    composition: Option<String>,
    /// The largest body to read
    #[arg(long, value_name = "BYTES", default_value_t = Limits::new().size())]
    max_size: usize,
}

#[derive(Default, Serialize)]
struct Document<'a> {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    type_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Json<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bytes: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub fn run(arguments: &Arguments, as_json: bool, out: &mut impl Write) -> Result<Verdict> {
    let locks = arguments.lock.iter().map(|path| Lock::read(path)).collect::<std::result::Result<_, _>>()?;
    let message = read_message(arguments)?;
    let composition: Option<Shape> =
        arguments.composition.as_deref().map(str::parse).transpose().map_err(|why| format!("`--type`: {why}"))?;
    let header = Header::split(&message).map(|(header, _)| header).map_err(|error| error.to_string());
    let built_in = Registry::builder().build()?;
    let built_in = RawRegistry(&built_in).entries();
    let history = History::new(locks);
    let find = |header| find_schema(header, &history, &built_in, composition.as_ref());
    let schema = header.clone().and_then(|header| find(header).ok_or_else(|| not_found(header, &history)));
    let limits = Limits::new().max_size(arguments.max_size);
    let decode = |notes| {
        Datum::inspect(schema.as_ref()?, &message, Header::LENGTH, limits, notes, &find)
            .map_err(|error| error.to_string())
    };
    let datum = decode(None);
    let mut notes = Vec::new();
    if let (Ok(header), true) = (&header, arguments.explain || datum.is_err()) {
        let name = schema.as_ref().map_or("an unknown type".to_owned(), |schema| schema.root.to_string());
        notes.push(Note {
            range: 0..Header::LENGTH,
            path: String::new(),
            meaning: format!("header of {name} ({header})"),
        });
        let _ = decode(Some(&mut notes));
    }
    let error = datum.as_ref().err();
    if as_json || !(arguments.explain || error.is_some()) {
        let stretch = |Note { range, path, meaning }: &Note| serde_json::json!({ "offset": range.start, "hex": hex::encode(&message[range.clone()]), "path": path, "meaning": meaning });
        let document = Document {
            type_name: schema.as_ref().ok().map(|schema| schema.root.to_string()),
            id: header.as_ref().ok().map(|header| format!("{:08x}", header.id)),
            fingerprint: header.as_ref().ok().map(|header| format!("{:010x}", header.fingerprint)),
            value: datum.as_ref().ok().zip(schema.as_ref().ok()).map(|(datum, schema)| Json {
                datum,
                schema,
                shape: &schema.root,
                find: &find,
            }),
            bytes: notes.iter().map(stretch).collect(),
            error: error.cloned(),
        };
        json::print(out, &document)?;
    } else {
        explain(&message, notes, out)?;
    }
    out.flush()?;
    error.inspect(|error| eprintln!("tuplewire: {error}"));
    Ok(if error.is_some() { Verdict::Finding } else { Verdict::Fine })
}

fn read_message(arguments: &Arguments) -> Result<Vec<u8>> {
    // Read one byte beyond the limit, so that the decoder refuses a message that is too large.
    let most = (arguments.max_size as u64).saturating_add(Header::LENGTH as u64 + 1);
    let mut message = Vec::new();
    match (arguments.hex.as_deref(), arguments.file.as_ref().filter(|path| *path != "-")) {
        (Some(value), _) => return Ok(crate::hex::read(value, most)?),
        (None, None) => io::stdin().take(most).read_to_end(&mut message)?,
        (None, Some(path)) => {
            let read = File::open(path).and_then(|file| file.take(most).read_to_end(&mut message));
            read.map_err(|why| format!("cannot read {}: {why}", path.display()))?
        }
    };
    Ok(message)
}

/// Looks among the built-in types, the lock's versions and compositions, and the versions of `composition`.
fn find_schema(
    header: Header,
    history: &History,
    entries: &[&Entry],
    composition: Option<&Shape>,
) -> Option<Arc<Schema>> {
    let as_built_in =
        || entries.iter().find(|entry| entry.header == header).map(|entry| Arc::new(entry.schema.clone()));
    let define =
        |name: &str| entries.iter().find(|entry| entry.name == name).map(|entry| Arc::new(entry.schema.clone()));
    let as_composition = || history.schema_as(composition?, header, define);
    history.schema(header).or_else(as_built_in).or_else(as_composition)
}

fn not_found(header: Header, history: &History) -> String {
    match history.name_with_id(header.id) {
        Some(name) => format!("the lock file lacks this version of `{name}` ({header}); use the writer's lock file"),
        None => format!(
            "the lock file lacks this type ({header}); use the writer's lock file, or name a composition with `--type`"
        ),
    }
}

fn explain(message: &[u8], mut notes: Vec<Note>, out: &mut impl Write) -> io::Result<()> {
    let faint = Style::new().dimmed();
    let cyan = AnsiColor::Cyan.on_default();
    let read = notes.last().map_or(0, |note| note.range.end);
    let shown = message.len().min(read + 4 * BYTES_PER_LINE);
    notes.push(Note {
        range: read..shown,
        path: String::new(),
        meaning: format!("{} bytes that were not read", message.len() - read),
    });
    for Note { range, path, meaning } in notes {
        for (line, bytes) in message[range.clone()].chunks(BYTES_PER_LINE).enumerate() {
            let digits: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            write!(out, "{faint}{:>6}{faint:#}  ", range.start + line * BYTES_PER_LINE)?;
            let gap = if path.is_empty() { "" } else { ": " };
            match line {
                0 => writeln!(
                    out,
                    "{:<width$} {cyan}{path}{cyan:#}{gap}{meaning}",
                    digits.join(" "),
                    width = 3 * BYTES_PER_LINE
                )?,
                _ => writeln!(out, "{}", digits.join(" "))?,
            }
        }
    }
    Ok(())
}
