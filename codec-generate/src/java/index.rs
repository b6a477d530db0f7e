//! `CodecLock`, which has the lock file and every codec, and the records for tuples.

use tuplewire_core::internal::{Field, Shape};

use super::codec::overrides;
use super::package::{INDEX, Package, components};
use super::source::{Source, block, call, class, code, escaped, indented, literal};
use super::values::Methods;
use crate::names::{Alphabet, Scope, class_name, constant_name};

/// A string constant has less than 64 KiB, and a character takes up to six bytes there.
const CHARACTERS_PER_CONSTANT: usize = 8000;

pub(super) fn files(package: &Package<'_>) -> Vec<(String, String)> {
    let tuples = package.tuples.iter().map(|(length, name)| (name.clone(), tuple(package, *length, name)));
    tuples.chain([(INDEX.to_owned(), index(package))]).collect()
}

fn tuple(package: &Package<'_>, length: usize, name: &str) -> String {
    let fields: Vec<_> = (0..length).map(|index| Field::new(&index.to_string(), Shape::Unknown)).collect();
    let types: Vec<_> = (0..length).map(|index| format!("T{index}")).collect();
    let items: Vec<_> = types.iter().zip(components(&fields)).map(|(class, name)| format!("{class} {name}")).collect();
    let head = call(&format!("public record {name}<{}>", types.join(", ")), &items);
    Source::new(package, &[]).finish(&format!("/** A Rust tuple of {length}. */\n{head} {{}}"))
}

fn index(package: &Package<'_>) -> String {
    let mut methods = Methods::new(Source::new(package, &[]));
    let mut scope = Scope::new(["SCHEMAS"].into_iter().chain(package.all.iter().map(String::as_str)));
    let mut bindings: Vec<_> = package.declared().map(|it| format!("new {}()", package.codec(&it.name))).collect();
    let mut constants = Vec::new();
    let mut factories = Vec::new();
    let mut factory_names = Scope::new([]);
    for (label, shape) in &package.selection.compositions {
        let name = class_name(label, Alphabet::Ascii, false);
        let class = methods.source.boxed(shape);
        let key = if matches!(shape, Shape::Named(name) if package.native(name).is_none()) {
            format!("{class}.class")
        } else {
            let factory = factory_names.claim(format!("bindingOf{name}"));
            factories.push(binding(&mut methods, &factory, shape));
            bindings.push(format!("{factory}()"));
            format!("{factory}()")
        };
        let codec = methods.source.library("tuplewire.Codec");
        let constant = scope.claim(constant_name(&name));
        let declaration = format!("public static final {codec}<{class}> {constant} =\n    SCHEMAS.codec({key});");
        constants.push(format!("/** Encodes and decodes {}. */\n{declaration}", code(label)));
    }
    let source = &methods.source;
    let [schemas, string] = ["tuplewire.Schemas", "java.lang.String"].map(|it| source.library(it));
    let arguments = [vec!["text()".to_owned()], bindings].concat();
    let all = call(&format!("public static final {schemas} SCHEMAS = {schemas}.generated"), &arguments);
    let text =
        format!("return {string}.join(\"\",\n{});", indented([constants_of(&package.selection.lock_text)]).trim_end());
    let members = [
        vec![format!("/** All the types of this package, and their earlier versions. */\n{all};")],
        constants,
        vec![format!("private {INDEX}() {{}}")],
        factories,
        methods.members.clone(),
        vec![block(&format!("private static {string} text()"), [text])],
    ];
    source.finish(&class(
        &format!("/** The lock file that this package was made from. */\npublic final class {INDEX}"),
        &members.concat(),
    ))
}

/// The method that makes the binding of a type that has no class.
fn binding(methods: &mut Methods<'_>, factory: &str, shape: &Shape) -> String {
    let read = methods.read(shape);
    let write = methods.write(shape, "value");
    let boxed = methods.source.boxed(shape);
    let binding = format!("{}<{boxed}>", methods.source.library("tuplewire.generated.Binding"));
    let members = overrides(&methods.source, &boxed, &read, &write);
    let instance = class(&format!("return new {binding}({}, null)", literal(&shape.to_string())), &members);
    block(&format!("private static {binding} {factory}()"), [instance + ";"])
}

/// Text blocks that add up to `text`, apart from spaces at the ends of its lines.
fn constants_of(text: &str) -> String {
    let mut blocks = vec![String::new()];
    for line in text.lines() {
        let characters: Vec<_> = line.trim_end().chars().collect();
        let mut pieces = characters.chunks(CHARACTERS_PER_CONSTANT).map(|it| escaped(&String::from_iter(it)));
        let open = blocks.last_mut().expect("there is a block");
        open.extend(pieces.next());
        for piece in pieces {
            // A backslash at the end of a line joins it with the next.
            blocks.last_mut().expect("there is a block").push_str("\\\n");
            blocks.push(piece);
        }
        let open = blocks.last_mut().expect("there is a block");
        open.push('\n');
        if open.len() > CHARACTERS_PER_CONSTANT {
            blocks.push(String::new());
        }
    }
    blocks.iter().map(|block| format!("\"\"\"\n{block}\"\"\"")).collect::<Vec<_>>().join(",\n")
}
