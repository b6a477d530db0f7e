//! The file that declares one type.

use tuplewire_core::internal::{Body, Definition, Field, Opaque, OpaqueKind, Variant};

use super::package::{INDEX, Package, components, is_plain_enum};
use super::source::{Source, block, call, class, code};

pub(super) fn file(package: &Package<'_>, definition: &Definition) -> (String, String) {
    let name = package.class(&definition.name);
    let nested = match definition.body() {
        Body::Enum(variants) if !is_plain_enum(variants) => package.variants(definition, variants),
        _ => Vec::new(),
    };
    let declaration = Declaration { source: Source::new(package, &nested), definition, name };
    let text = match definition.body() {
        Body::Struct(fields) => declaration.record(fields),
        Body::Enum(variants) if is_plain_enum(variants) => declaration.plain_enum(variants),
        Body::Enum(variants) => declaration.sealed_interface(variants, &nested),
        Body::Opaque(opaque) => declaration.opaque(opaque),
    };
    (name.to_owned(), declaration.source.finish(&text))
}

struct Declaration<'p> {
    source: Source<'p>,
    definition: &'p Definition,
    name: &'p str,
}

impl Declaration<'_> {
    fn record(&self, fields: &[Field]) -> String {
        let head = self.record_head(&format!("public record {}", self.name), &self.summary(), fields);
        class(&format!("{head} implements {}", self.message()), &self.members("public ", "public "))
    }

    fn plain_enum(&self, variants: &[Variant]) -> String {
        let names = self.source.package.variants(self.definition, variants);
        let constants: Vec<_> =
            variants.iter().zip(names).map(|(it, name)| format!("/** {}. */\n{name}", code(&it.name))).collect();
        let members = [vec![format!("{};", constants.join(",\n"))], self.members("public ", "public ")].concat();
        class(&format!("/** {} */\npublic enum {} implements {}", self.summary(), self.name, self.message()), &members)
    }

    fn sealed_interface(&self, variants: &[Variant], names: &[String]) -> String {
        let records = variants.iter().zip(names).map(|(variant, name)| {
            let summary = format!("The variant {}.", code(&variant.name));
            format!(
                "{} implements {} {{}}",
                self.record_head(&format!("record {name}"), &summary, &variant.fields),
                self.name
            )
        });
        let members: Vec<_> = records.chain(self.members("", "default ")).collect();
        class(
            &format!("/** {} */\npublic sealed interface {} extends {}", self.summary(), self.name, self.message()),
            &members,
        )
    }

    fn opaque(&self, opaque: &Opaque) -> String {
        let mut parameters = vec![format!("{} payload", self.source.library("tuplewire.core.Bytes"))];
        let mut tags = vec!["@param payload what the codec wrote".to_owned()];
        if let OpaqueKind::HandWritten { version } = opaque.kind {
            parameters.insert(0, "long version".to_owned());
            tags.insert(0, format!("@param version the version of the codec, from 1 to {version}"));
        }
        let summary =
            format!("The bytes that {} makes of the Rust type {}.", code(&opaque.codec), code(&opaque.subject));
        let head = call(&format!("public record {}", self.name), &parameters);
        class(
            &format!("{}\n{head} implements {}", javadoc(&summary, &tags), self.message()),
            &self.members("public ", "public "),
        )
    }

    fn record_head(&self, start: &str, summary: &str, fields: &[Field]) -> String {
        let named = || fields.iter().zip(components(fields));
        let tags: Vec<_> = named().map(|(field, name)| format!("@param {name} {}", code(&field.to_string()))).collect();
        let parameters: Vec<_> =
            named().map(|(field, name)| format!("{} {name}", self.source.type_of(&field.shape))).collect();
        format!("{}\n{}", javadoc(summary, &tags), call(start, &parameters))
    }

    fn summary(&self) -> String {
        format!("The Rust type {}.", code(&self.definition.name))
    }

    fn message(&self) -> &'static str {
        self.source.library("tuplewire.Message")
    }

    /// `access` is empty in an interface.
    fn members(&self, access: &str, method: &str) -> Vec<String> {
        let name = self.name;
        let codec = self.source.library("tuplewire.Codec");
        let constant = if access.is_empty() { "" } else { "public static final " };
        vec![
            format!(
                "/** Encodes and decodes this type. */\n{constant}{codec}<{name}> CODEC = {INDEX}.SCHEMAS.codec({name}.class);"
            ),
            block(
                &format!(
                    "/** Decodes a message of this type, in any version that is known. */\n{access}static {name} decode(byte[] message)"
                ),
                ["return CODEC.decode(message);"],
            ),
            block(
                &format!("@{}\n{method}{codec}<{name}> codec()", self.source.library("java.lang.Override")),
                ["return CODEC;"],
            ),
        ]
    }
}

fn javadoc(summary: &str, tags: &[String]) -> String {
    match tags {
        [] => format!("/** {summary} */"),
        _ => format!("/**\n * {summary}\n *\n * {}\n */", tags.join("\n * ")),
    }
}
