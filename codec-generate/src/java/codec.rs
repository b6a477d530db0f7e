//! The file with the codec of one type.

use tuplewire_core::internal::{Body, Definition, Field, Opaque, OpaqueKind, Variant};
use tuplewire_json::internal::{Builtin, is_a_level, recognize};

use super::builtins::check;
use super::package::{Package, is_plain_enum};
use super::source::{Source, block, class, code, literal};
use super::values::{Fields, Methods};

/// The statements of `read` and of `write`.
type RawRegistry = (Vec<String>, Vec<String>);

pub(super) fn file(package: &Package<'_>, definition: &Definition) -> (String, String) {
    let name = package.class(&definition.name);
    let codec = package.codec(&definition.name);
    let is_a_level = is_a_level(definition, recognize(package.schema(), definition));
    let mut writer = Writer { methods: Methods::new(Source::new(package, &[])), definition, name, is_a_level };
    let (read, write) = match definition.body() {
        Body::Struct(fields) => writer.record(fields),
        Body::Enum(variants) => writer.variants(variants),
        Body::Opaque(opaque) => writer.opaque(opaque),
    };
    let mut methods = writer.methods;
    let helpers = std::mem::take(&mut methods.members);
    let constructor = block(&format!("{codec}()"), [format!("super({}, {name}.class);", literal(&definition.name))]);
    methods.members.push(constructor);
    methods.members.extend(overrides(&methods.source, name, "read(in)", "write(out, value);"));
    methods.add_pair("", "", name, &read, &write);
    methods.members.extend(helpers);
    let binding = methods.source.library("tuplewire.generated.Binding");
    let head = format!(
        "/** Reads and writes the body of {}. */\nfinal class {codec} extends {binding}<{name}>",
        code(&definition.name)
    );
    (codec.to_owned(), methods.source.finish(&class(&head, &methods.members)))
}

/// The two methods of a `Binding`.
pub(super) fn overrides(source: &Source<'_>, class: &str, read: &str, write: &str) -> [String; 2] {
    let [annotation, input, output] =
        ["java.lang.Override", "tuplewire.generated.Input", "tuplewire.generated.Output"].map(|it| source.library(it));
    [
        block(&format!("@{annotation}\npublic {class} decode({input} in)"), [format!("return {read};")]),
        block(&format!("@{annotation}\npublic void encode({output} out, {class} value)"), [write]),
    ]
}

struct Writer<'p> {
    methods: Methods<'p>,
    definition: &'p Definition,
    name: &'p str,
    is_a_level: bool,
}

impl Writer<'_> {
    /// The statement, if the depth limit counts this type.
    fn level(&self, statement: &str) -> Vec<String> {
        Vec::from_iter(self.is_a_level.then(|| statement.to_owned()))
    }

    fn fields<'a>(&self, fields: &'a [Field], prefix: &'a str) -> Fields<'a> {
        Fields { fields, prefix, check: check(self.methods.source.package.schema(), self.definition, prefix) }
    }

    fn record(&mut self, fields: &[Field]) -> RawRegistry {
        let fields = self.fields(fields, "");
        let read = self.methods.read_fields(&fields, self.name, &self.level("in.leave();"));
        let write = self.methods.write_fields(&fields);
        (
            [self.level("in.enter();"), read].concat(),
            [self.level("out.enter();"), write, self.level("out.leave();")].concat(),
        )
    }

    fn variants(&mut self, variants: &[Variant]) -> RawRegistry {
        let names = self.methods.source.package.variants(self.definition, variants);
        let (values, write) = if is_plain_enum(variants) {
            (names.iter().map(|it| format!("{}.{it}", self.name)).collect(), "out.variant(value.ordinal());".to_owned())
        } else {
            self.records(variants, &names)
        };
        let write = [self.level("out.enter();"), vec![write], self.level("out.leave();")].concat();
        if variants.is_empty() {
            return ([self.level("in.enter();"), vec!["throw in.noVariant();".to_owned()]].concat(), write);
        }
        let label = |index| if index + 1 < variants.len() { format!("case {index}") } else { "default".to_owned() };
        let cases = values.iter().enumerate().map(|(index, value)| format!("{} -> {value};", label(index)));
        let switch = block(&format!("{} value = switch (in.variant({}))", self.name, variants.len()), cases) + ";";
        (
            [self.level("in.enter();"), vec![switch], self.level("in.leave();"), vec!["return value;".to_owned()]]
                .concat(),
            write,
        )
    }

    /// Adds the methods of each variant. Returns the expression that reads each, and the statement that writes any.
    fn records(&mut self, variants: &[Variant], names: &[String]) -> (Vec<String>, String) {
        let any = self.methods.claim("Variant".to_owned());
        let mut values = Vec::new();
        let mut cases = Vec::new();
        for (index, (variant, name)) in variants.iter().zip(names).enumerate() {
            let class = format!("{}.{name}", self.name);
            let method = self.methods.claim(name.clone());
            let prefix = format!("::{}", variant.name);
            let fields = self.fields(&variant.fields, &prefix);
            let read = self.methods.read_fields(&fields, &class, &[]);
            let write = [vec![format!("out.variant({index});")], self.methods.write_fields(&fields)].concat();
            self.methods.add_pair("private ", &method, &class, &read, &write);
            values.push(format!("read{method}(in)"));
            let statement = format!("write{method}(out, ({class}) value);");
            cases.push(match index + 1 < variants.len() {
                true => block(&format!("if (value instanceof {class})"), [&statement, "return;"]),
                false => statement,
            });
        }
        if let Some(Builtin::JsonNumber) = recognize(self.methods.source.package.schema(), self.definition) {
            values[1] = self.json_integer(&values[1], &names[0], &names[1]);
        }
        let output = self.methods.source.library("tuplewire.generated.Output");
        self.methods
            .members
            .insert(0, block(&format!("private static void write{any}({output} out, {} value)", self.name), cases));
        (values, format!("write{any}(out, value);"))
    }

    /// As in Rust, a `Negative` that is not below zero reads as the `Unsigned` that it equals. Returns the expression.
    fn json_integer(&mut self, read_negative: &str, unsigned: &str, negative: &str) -> String {
        let name = self.name;
        let method = self.methods.claim("Integer".to_owned());
        let [input, u64] =
            ["tuplewire.generated.Input", "tuplewire.core.U64"].map(|it| self.methods.source.library(it));
        let statements = [
            format!("{name}.{negative} number = {read_negative};"),
            format!("return number.value() < 0 ? number : new {name}.{unsigned}({u64}.of(number.value()));"),
        ];
        self.methods.members.push(block(&format!("private static {name} read{method}({input} in)"), statements));
        format!("read{method}(in)")
    }

    fn opaque(&self, opaque: &Opaque) -> RawRegistry {
        let mut arguments = "in.payload()".to_owned();
        let mut write = vec!["out.payload(value.payload());".to_owned()];
        if let OpaqueKind::HandWritten { version } = opaque.kind {
            let codec = literal(&opaque.codec);
            arguments = format!("in.version({version}L, {codec}), {arguments}");
            write.insert(0, format!("out.version(value.version(), {version}L, {codec});"));
        }
        (vec![format!("return new {}({arguments});", self.name)], write)
    }
}
