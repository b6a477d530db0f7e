//! `tuplewire encode`.

mod catalog;
mod lines;
mod output;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use tuplewire_core::internal::{Header, Schema};
use tuplewire_core::{Error, ErrorKind, Registry};
use tuplewire_json::internal::{Document, Opened, Schemas, longest_text, read_body};

use self::catalog::Catalog;
use self::lines::{Fault, Lines};
use self::output::{Destination, Format, Output};
use crate::input::Inputs;
use crate::limits::naming_flags;
use crate::{Result, Verdict};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files, with one JSON value on each line [default: standard input]
    files: Vec<PathBuf>,
    /// The type of every line, such as `Person` or `Vec<Person>`. Without it, each line is as `cat` prints it
    #[arg(long = "type", value_name = "TYPE")]
    type_name: Option<String>,
    /// A lock file with the schemas; may be repeated [default: codec.lock, without `--schemas-from`]
    #[arg(long, value_name = "FILE")]
    lock: Vec<PathBuf>,
    /// A stream file whose records have the schemas; may be repeated
    #[arg(long, value_name = "FILE")]
    schemas_from: Vec<PathBuf>,
    #[command(flatten)]
    output: output::Arguments,
    #[command(flatten)]
    limits: crate::limits::Arguments,
}

impl Arguments {
    fn locks(&self) -> Vec<PathBuf> {
        let default = PathBuf::from("codec.lock");
        if self.lock.is_empty() && self.schemas_from.is_empty() && default.exists() {
            vec![default]
        } else {
            self.lock.clone()
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let registry = arguments.limits.registry()?;
    let inputs = Inputs::new(&arguments.files, arguments.output.path.is_none() && io::stdout().is_terminal())?;
    let destination = Destination::open(&arguments.output, arguments.files.iter().chain(&arguments.locks()))?;
    let mut output = Output::new(&arguments.output, destination.writer(), &registry);
    match Encoder::new(arguments, &registry).and_then(|encoder| encoder.encode_all(&inputs, &mut output)) {
        Ok(Verdict::Fine) => {
            output.finish()?;
            destination.commit(&registry).map(|()| Verdict::Fine)
        }
        failed => {
            output.abandon();
            failed
        }
    }
}

struct Encoder {
    catalog: Catalog,
    /// What `--type` has named.
    named: Option<(Header, Arc<Schema>)>,
    format: Format,
}

impl Encoder {
    fn new(arguments: &Arguments, registry: &Registry) -> Result<Self> {
        let catalog = Catalog::read(registry, &arguments.locks(), &arguments.schemas_from)?;
        let named = arguments.type_name.as_deref().map(|name| catalog.by_name(name.trim())).transpose();
        let named = named.map_err(|why| format!("`--type`: {why}"))?;
        Ok(Self { catalog, named, format: arguments.output.format })
    }

    fn encode_all(&self, inputs: &Inputs, output: &mut Output<'_>) -> Result<Verdict> {
        let limits = self.catalog.registry.limits();
        let mut body = Vec::new();
        let mut values = 0u64;
        for input in inputs.iter() {
            let input = input?;
            let name = input.name.clone();
            let unreadable = |why| format!("cannot read {name}: {why}");
            let mut lines = Lines::new(input, longest_text(limits.size(), limits)).map_err(unreadable)?;
            loop {
                let encoded = match lines.next() {
                    Ok(None) => break,
                    Ok(Some(_)) if self.format == Format::Message && values > 0 => {
                        Err("a message holds one value; use `--format stream` or `--format hex` for more".to_owned())
                    }
                    Ok(Some(line)) => self.encode(line, &mut body).map_err(|why| naming_flags(why).to_string()),
                    Err(Fault::Text(why)) => Err(why),
                    Err(Fault::Io(why)) => return Err(unreadable(why).into()),
                };
                match encoded {
                    Ok(header) => output.write(header, &body, &self.catalog)?,
                    Err(why) => {
                        inputs.report(format_args!("{name}, line {}: {why}", lines.number()));
                        return Ok(Verdict::Finding);
                    }
                }
                values += 1;
            }
        }
        if self.format == Format::Message && values == 0 {
            inputs.report("a message holds one value, and the input has none");
            return Ok(Verdict::Finding);
        }
        Ok(Verdict::Fine)
    }

    fn encode(&self, line: &str, body: &mut Vec<u8>) -> tuplewire_core::Result<Header> {
        let limits = self.catalog.registry.limits();
        let document = Document::parse(line, limits).map_err(|why| match why.kind() {
            ErrorKind::Truncated => why.noting("each value must be on one line, as `jq -c` prints it"),
            _ => why,
        })?;
        let root = document.root();
        let has_envelope = Opened::is_like(document.root());
        let noting = |note: &'static str, applies: bool| move |why: Error| if applies { why.noting(note) } else { why };
        let Opened { header, schema, value } = match self.named.clone() {
            Some((header, schema)) => Opened { header, schema, value: root },
            None => Opened::read(root, &self.catalog)
                .map_err(noting("for bare values, name their type with `--type`", !Opened::names_type(root)))?,
        };
        body.clear();
        read_body(&schema, value, &self.catalog, limits, body).map_err(noting(
            "for lines as `cat` prints them, leave out `--type`",
            has_envelope && self.named.is_some(),
        ))?;
        Ok(header)
    }
}
