//! Writes a lock file. One fact a line, in a fixed order, so that diffs are small and merge well.

use std::fmt;

use super::{FIRST_WORD, FORMAT_VERSION, Lock, Version};
use crate::schema::{Body, Field, Way};

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Every released version of each type. Commit it, and let `TUPLEWIRE_LOCK=update` change it.")?;
        writeln!(f, "{FIRST_WORD} {FORMAT_VERSION}")?;
        for shape in &self.compositions {
            writeln!(f, "\ncomposition {shape}")?;
        }
        for (name, versions) in &self.types {
            let standalone = versions.all().any(|version| version.definition.standalone);
            writeln!(f, "\n{} {name}", if standalone { "type" } else { "part" })?;
            versions.current.iter().try_for_each(|version| write_version(f, "current", version))?;
            versions.earlier.iter().try_for_each(|version| write_version(f, "earlier", version))?;
        }
        Ok(())
    }
}

fn write_version(f: &mut fmt::Formatter<'_>, status: &str, version: &Version) -> fmt::Result {
    write!(f, "  {status} {:010x} id {:08x} ", version.header.fingerprint, version.header.id)?;
    let definition = &version.definition;
    match definition.body() {
        Body::Struct(fields) => {
            writeln!(f, "struct")?;
            write_fields(f, "    field", fields)?;
        }
        Body::Enum(variants) => {
            writeln!(f, "enum")?;
            for variant in variants {
                write!(f, "    variant {}", variant.name)?;
                write_marks(f, variant.other.then_some("other"), &variant.aliases)?;
                write_fields(f, "      field", &variant.fields)?;
            }
        }
        Body::Opaque(opaque) => {
            match opaque.way {
                Way::Fallback => writeln!(f, "fallback")?,
                Way::HandWritten { version } if opaque.carries.is_some() => writeln!(f, "hand-written {version}")?,
                Way::HandWritten { version } => writeln!(f, "unguarded {version}")?,
            }
            writeln!(f, "    codec {}", opaque.codec)?;
            if opaque.subject != definition.name {
                writeln!(f, "    for {}", opaque.subject)?;
            }
            write_fields(f, "    field", opaque.carries.as_deref().unwrap_or(&[]))?;
            opaque.omits.iter().try_for_each(|field| writeln!(f, "    omits {field}"))?;
        }
    }
    definition.aliases.iter().try_for_each(|alias| writeln!(f, "    alias {alias}"))?;
    version.uses.iter().try_for_each(|(name, fingerprint)| writeln!(f, "    uses {fingerprint:010x} {name}"))?;
    version.serde_layout.iter().try_for_each(|line| writeln!(f, "    serde {line}"))?;
    version.samples.iter().try_for_each(|sample| {
        let digests: String = sample.digests.iter().map(|digest| format!(" {digest:08x}")).collect();
        writeln!(f, "    sample {}{digests}", hex::encode(&sample.bytes))
    })
}

fn write_fields(f: &mut fmt::Formatter<'_>, keyword: &str, fields: &[Field]) -> fmt::Result {
    fields.iter().try_for_each(|field| {
        write!(f, "{keyword} {field}")?;
        write_marks(f, field.defaulted.then_some("default"), &field.aliases)
    })
}

fn write_marks(f: &mut fmt::Formatter<'_>, flag: Option<&str>, aliases: &[String]) -> fmt::Result {
    flag.iter().try_for_each(|flag| write!(f, " | {flag}"))?;
    aliases.iter().try_for_each(|alias| write!(f, " | alias {alias}"))?;
    writeln!(f)
}
