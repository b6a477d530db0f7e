//! The line of a field or a variant: its declaration, then marks, each after a `|`.

use std::fmt;

use super::Format;
use super::parse::{first_word, member_name, quote};
use crate::schema::{DefaultValue, Field, Member, Variant};

pub(super) fn field(text: &str, format: Format) -> Result<Field, String> {
    let (declaration, marks) = split(text);
    let (name, shape) = declaration.split_once(':').ok_or("expected `name: type`")?;
    let mut field = Field::new(&member_name(name.trim())?, shape.parse()?);
    for mark in marks {
        match (first_word(mark), format) {
            (("default", ""), _) => field.defaulted = true,
            (("default", value), Format::Two) => {
                field.defaulted = true;
                field.default = Some(default_value(value)?);
            }
            (("by", function), Format::Two) => field.default_function = Some(member_name(function)?),
            (("at", position), Format::Two) => field.position = Some(position.parse().map_err(|_| unknown(mark))?),
            (("is", name), Format::Two) => field.identities.push(identity(name)?),
            (("alias", name), _) => field.aliases.push(member_name(name)?),
            _ => return Err(unknown(mark)),
        }
    }
    if format == Format::Two {
        field.position = field.position.or(field.name.parse().ok());
        default_to_own_name(&mut field);
    }
    Ok(field)
}

pub(super) fn variant(text: &str, format: Format) -> Result<Variant, String> {
    let (name, marks) = split(text);
    let mut variant = Variant::new(&member_name(name)?, &[], false, Vec::new());
    for mark in marks {
        match (first_word(mark), format) {
            (("other", ""), _) => variant.other = true,
            (("discriminant", number), Format::Two)
                if number.parse::<i128>().is_ok() || number.parse::<u128>().is_ok() =>
            {
                variant.discriminant = Some(number.to_owned());
            }
            (("is", name), Format::Two) => variant.identities.push(identity(name)?),
            (("alias", name), _) => variant.aliases.push(member_name(name)?),
            _ => return Err(unknown(mark)),
        }
    }
    if format == Format::Two {
        default_to_own_name(&mut variant);
    }
    Ok(variant)
}

fn split(text: &str) -> (&str, impl Iterator<Item = &str>) {
    let mut parts = text.split('|').map(str::trim);
    (parts.next().unwrap_or(text), parts)
}

fn default_to_own_name(member: &mut impl Member) {
    if member.identities().is_empty() {
        member.set_identities(vec![member.name().to_owned()]);
    }
}

fn default_value(text: &str) -> Result<DefaultValue, String> {
    match text.strip_prefix('=') {
        Some(digits) => {
            hex::decode(digits.trim()).map(DefaultValue::Body).map_err(|why| format!("the default is not hex: {why}"))
        }
        None if text == "varies" => Ok(DefaultValue::Varies),
        None => Err(format!("expected `= HEX` or `varies` after `default`, not {}", quote(text))),
    }
}

fn identity(text: &str) -> Result<String, String> {
    let name = text.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(text, |(name, _)| name);
    member_name(name).map(|_| text.to_owned())
}

fn unknown(mark: &str) -> String {
    format!("the mark {} does not belong here", quote(mark))
}

pub(super) fn write_field(f: &mut fmt::Formatter<'_>, field: &Field, format: Format) -> fmt::Result {
    write!(f, "field {field}")?;
    match field.default.as_ref().filter(|_| format == Format::Two) {
        Some(DefaultValue::Body(body)) => f.write_str(format!(" | default = {}", hex::encode(body)).trim_end())?,
        Some(DefaultValue::Varies | DefaultValue::Refused(_)) => {
            f.write_str(" | default varies")?;
            if let Some(function) = &field.default_function {
                write!(f, " | by {function}")?;
            }
        }
        None if field.defaulted => f.write_str(" | default")?,
        None => {}
    }
    if let Some(position) = field.position.filter(|it| format == Format::Two && it.to_string() != field.name) {
        write!(f, " | at {position}")?;
    }
    write_names(f, field, format)
}

pub(super) fn write_variant(f: &mut fmt::Formatter<'_>, variant: &Variant, format: Format) -> fmt::Result {
    write!(f, "variant {}", variant.name)?;
    if variant.other {
        f.write_str(" | other")?;
    }
    if let Some(number) = variant.discriminant.as_ref().filter(|_| format == Format::Two) {
        write!(f, " | discriminant {number}")?;
    }
    write_names(f, variant, format)
}

fn write_names(f: &mut fmt::Formatter<'_>, member: &impl Member, format: Format) -> fmt::Result {
    for alias in member.aliases() {
        write!(f, " | alias {alias}")?;
    }
    if format == Format::Two && member.identities() != [member.name()] {
        for identity in member.identities() {
            write!(f, " | is {identity}")?;
        }
    }
    writeln!(f)
}
