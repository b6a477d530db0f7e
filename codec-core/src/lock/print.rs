//! Writes a lock file. One fact a line, in a fixed order, so that diffs are small and merge well.

use std::fmt;

use super::members::{write_field, write_variant};
use super::{FIRST_FIELD, FIRST_WORD, Format, Lock, Version};
use crate::schema::{Body, Field, OpaqueKind, Shape};

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.messages.is_empty() {
            writeln!(
                f,
                "# Every released version of each type. Commit it, and let `TUPLEWIRE_LOCK=update` change it."
            )?;
        }
        let format = self.format;
        writeln!(f, "{FIRST_WORD} {}", if format == Format::One { 1 } else { 2 })?;
        for (header, schema) in &self.messages {
            writeln!(f, "message {:010x} id {:08x} {}", header.fingerprint, header.id, schema.root)?;
        }
        for line in &self.skipped {
            writeln!(f, "{line}")?;
        }
        for shape in self.compositions.iter().filter(|shape| format == Format::Two || !matches!(shape, Shape::Named(_)))
        {
            writeln!(f, "\ncomposition {shape}")?;
        }
        if format == Format::Two {
            for shape in &self.earlier_compositions {
                writeln!(f, "\nearlier composition {shape}")?;
            }
            for (old, new) in &self.replaced {
                writeln!(f, "\nreplaced {old} | by {new}")?;
            }
            for (name, shapes) in &self.transparent {
                writeln!(f, "\ntransparent {name}")?;
                for shape in &shapes.current {
                    writeln!(f, "  current {shape}")?;
                }
                for shape in &shapes.earlier {
                    writeln!(f, "  earlier {shape}")?;
                }
                if !shapes.written.iter().eq([FIRST_FIELD]) {
                    for field in &shapes.written {
                        writeln!(f, "  writes {field}")?;
                    }
                }
                for field in &shapes.skipped {
                    writeln!(f, "  skips {field}")?;
                }
            }
        }
        for (name, versions) in &self.types {
            let is_user_type = versions.all().any(|version| version.definition.is_user_type);
            writeln!(f, "\n{} {name}", if is_user_type { "type" } else { "part" })?;
            if let Some(version) = &versions.current {
                write_version(f, "current", version, format)?;
            }
            for version in &versions.earlier {
                write_version(f, "earlier", version, format)?;
            }
        }
        Ok(())
    }
}

/// The lines of a version, without those that say when it was in use.
pub(super) fn facts(version: &Version) -> String {
    let timeless = Version { releases: Vec::new(), merged: false, ..version.clone() };
    fmt::from_fn(|f| write_version(f, "", &timeless, Format::Two)).to_string()
}

fn write_version(f: &mut fmt::Formatter<'_>, status: &str, version: &Version, format: Format) -> fmt::Result {
    write!(f, "  {status} {:010x} id {:08x} ", version.header.fingerprint, version.header.id)?;
    let definition = &version.definition;
    match definition.body() {
        Body::Struct(fields) => {
            writeln!(f, "struct")?;
            write_fields(f, "    ", fields, format)?;
        }
        Body::Enum(variants) => {
            writeln!(f, "enum")?;
            for variant in variants {
                f.write_str("    ")?;
                write_variant(f, variant, format)?;
                write_fields(f, "      ", &variant.fields, format)?;
            }
        }
        Body::Opaque(opaque) => {
            match opaque.kind {
                OpaqueKind::Fallback => writeln!(f, "fallback")?,
                OpaqueKind::HandWritten { version } if opaque.carries.is_some() => {
                    writeln!(f, "hand-written {version}")?
                }
                OpaqueKind::HandWritten { version } => writeln!(f, "unguarded {version}")?,
            }
            writeln!(f, "    codec {}", opaque.codec)?;
            if opaque.subject != definition.name {
                writeln!(f, "    for {}", opaque.subject)?;
            }
            write_fields(f, "    ", opaque.carries.as_deref().unwrap_or(&[]), format)?;
            for field in &opaque.omits {
                writeln!(f, "    omits {field}")?;
            }
        }
    }
    for alias in &definition.aliases {
        writeln!(f, "    alias {alias}")?;
    }
    if format == Format::Two {
        for (rust_name, names) in &definition.markers {
            writeln!(f, "    marker {rust_name} {}", names.join(" "))?;
        }
        for release in &version.releases {
            writeln!(f, "    release {release}")?;
        }
        if let Some(name) = &version.renamed {
            writeln!(f, "    renamed {name}")?;
        }
        if let Some(losses) = &version.migrated {
            writeln!(f, "    migrated")?;
            for path in losses.iter() {
                writeln!(f, "    loses {path}")?;
            }
        }
        if version.merged {
            writeln!(f, "    merged")?;
        }
        if version.is_from_format_1 {
            writeln!(f, "    format 1")?;
        }
        for line in &version.skipped {
            writeln!(f, "    {line}")?;
        }
    }
    for (name, fingerprint) in &version.uses {
        writeln!(f, "    uses {fingerprint:010x} {name}")?;
    }
    for line in &version.serde_layout {
        writeln!(f, "    serde {line}")?;
    }
    version.samples.iter().try_for_each(|sample| {
        let digests: String = sample.digests.iter().map(|digest| format!(" {digest:08x}")).collect();
        writeln!(f, "    sample {}{digests}", hex::encode(&sample.bytes))
    })
}

fn write_fields(f: &mut fmt::Formatter<'_>, indent: &str, fields: &[Field], format: Format) -> fmt::Result {
    fields.iter().try_for_each(|field| f.write_str(indent).and_then(|()| write_field(f, field, format)))
}
