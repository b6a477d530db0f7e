//! Each fix that a finding about a change offers, done as it says.

use serde::{Deserialize, Serialize};
use tuplewire::check::Check;
use tuplewire::{Codec, CodecFor, Reader, Result, Writer};
use tuplewire_tests::assert_mentions;

use crate::project::{Project, check_of, encode, of};

/// `$wrong` gives a finding that mentions the fix. `$right` follows it, passes, and reads the stored message.
macro_rules! fix {
    ($value:expr, $wrong:ty, $fix:expr, $right:ty, $read:expr) => {{
        let (project, message) = Project::storing(&$value);
        let report = project.run(check_of::<$wrong>(), "update");
        assert_mentions(report, [$fix]);
        project.release::<$right>("update");
        assert_eq!(project.read::<$right>(&message).unwrap(), $read);
    }};
}

#[test]
fn the_fixes_for_fields_work() {
    versions! {
        old { pub struct S { pub a: u8 } }
        added { pub struct S { a: u8, b: u8 } }
        defaulted { pub struct S { a: u8, #[codec(default)] b: u8 } }
        renamed { pub struct S { b: u8 } }
        aliased { pub struct S { #[codec(alias = "a")] b: u8 } }
        retyped { pub struct S { a: String } }
        beside { pub struct S { a: u8, text: Option<String> } }
    }
    let old = || old::S { a: 1 };
    fix!(old(), added::S, "give it `#[codec(default)]`", defaulted::S, "S { a: 1, b: 0 }");
    fix!(old(), renamed::S, "give the new field `#[codec(alias = \"a\")]`", aliased::S, "S { b: 1 }");
    fix!(old(), retyped::S, "add a field of another name", beside::S, "S { a: 1, text: None }");
}

#[test]
fn a_field_takes_the_place_of_another_in_two_updates() {
    versions! {
        old { pub struct S { pub a: u8, pub b: u8 } }
        at_once { pub struct S { #[codec(alias = "a")] pub b: u8 } }
        removed { pub struct S { a: u8 } }
    }
    let (project, message) = Project::storing(&old::S { a: 1, b: 2 });
    assert_mentions(
        project.run(check_of::<at_once::S>(), "update"),
        ["remove `b` in one update, and rename in the next"],
    );
    project.release::<removed::S>("allow:S");
    project.release::<at_once::S>("update");
    assert_eq!(project.read::<at_once::S>(&message).unwrap(), "S { b: 1 }");
}

#[test]
fn the_fixes_for_variants_and_types_work() {
    versions! {
        old { pub struct S { pub e: E } pub enum E { A, B } }
        renamed { pub struct S { e: E } pub enum E { A, C } }
        aliased { pub struct S { e: E } pub enum E { A, #[codec(alias = "B")] C } }
        other { pub struct S { e: E } pub enum E { A, #[codec(other)] Unknown } }
        new_name { pub struct S { e: F } pub enum F { A, B } }
        type_alias { pub struct S { e: F } #[codec(alias = "E")] pub enum F { A, B } }
    }
    let old = || old::S { e: old::E::B };
    fix!(old(), renamed::S, "give its new name `#[codec(alias = \"B\")]`", aliased::S, "S { e: C }");
    fix!(old(), new_name::S, "give `F` `#[codec(alias = \"E\")]`", type_alias::S, "S { e: B }");

    let (project, message) = Project::storing(&old());
    assert_mentions(project.refusal(check_of::<renamed::S>(), "E::B"), ["add a `#[codec(other)]` variant"]);
    project.release::<other::S>("allow:E");
    assert_eq!(project.read::<other::S>(&message).unwrap(), "S { e: Unknown }");
}

#[test]
fn the_fixes_for_a_reused_id_work() {
    versions! {
        old { #[codec(id = 5)] pub struct Old { pub a: u8 } }
        new { #[codec(id = 5)] pub struct New { a: u8 } }
        aliased { #[codec(id = 5, alias = "Old")] pub struct New { a: u8 } }
        another { #[codec(id = 6)] pub struct New { a: u8 } }
    }
    fix!(old::Old { a: 1 }, new::New, "`#[codec(alias = \"Old\")]` if it is that type", aliased::New, "New { a: 1 }");
    Project::storing(&old::Old { a: 1 }).0.release::<another::New>("allow:Old");
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Url {
    text: String,
}

struct UrlCodec;

#[tuplewire::codec(carries(text))]
impl CodecFor<Url> for UrlCodec {
    fn encode(url: &Url, out: &mut Writer) -> Result<()> {
        out.put(&url.text)
    }

    fn decode(input: &mut Reader) -> Result<Url> {
        Ok(Url { text: input.get()? })
    }
}

#[test]
fn a_field_leaves_the_fallback_by_a_field_of_another_name() {
    versions! {
        old { pub struct Page { #[codec(serde)] pub(super) url: super::Url } }
        moved { pub struct Page { #[codec(with = super::UrlCodec)] url: super::Url } }
        beside {
            pub struct Page {
                #[codec(serde)] url: super::Url,
                #[codec(with = super::UrlCodec, default)] link: super::Url,
            }
        }
    }
    let url = || Url { text: "a".to_owned() };
    let project = Project::new();
    project.pass(|| check_of::<old::Page>().samples([url()]), "update");
    let finding = project.refusal(check_of::<moved::Page>(), "Page.url");
    assert_mentions(finding, ["restore the codec, and use the new one on a field of another name"]);
    project.pass(|| check_of::<beside::Page>().samples([url()]), "update");
    assert_mentions(
        project.read::<beside::Page>(&encode(&old::Page { url: url() })).unwrap(),
        ["url: Url { text: \"a\""],
    );
}

#[test]
fn a_renamed_codec_keeps_its_old_name() {
    macro_rules! visit {
        ($type:ident, $codec:ident $(, $name:meta)?) => {
            #[derive(Codec, Debug)]
            #[codec(name = "Visit", with = $codec)]
            struct $type(u8);
            struct $codec;
            #[tuplewire::codec(carries(0) $(, $name)?)]
            impl CodecFor<$type> for $codec {
                fn encode(visit: &$type, out: &mut Writer) -> Result<()> {
                    out.put(&visit.0)
                }
                fn decode(input: &mut Reader) -> Result<$type> {
                    input.get().map($type)
                }
            }
        };
    }
    visit!(Old, First);
    visit!(Renamed, Second);
    visit!(Named, Third, name = "First");
    fix!(Old(1), Renamed, "give it `name = \"First\"`", Named, "Named(1)");
}

#[test]
fn the_samples_of_a_renamed_type_still_guard_its_codec() {
    macro_rules! visit {
        ($type:ident, $codec:ident, $offset:literal $(, $alias:meta)?) => {
            #[derive(Codec, Debug)]
            #[codec(with = $codec $(, $alias)?)]
            struct $type(u8);
            struct $codec;
            #[tuplewire::codec(carries(0), name = "VisitCodec")]
            impl CodecFor<$type> for $codec {
                fn encode(visit: &$type, out: &mut Writer) -> Result<()> {
                    out.put(&visit.0.wrapping_add($offset))
                }
                fn decode(input: &mut Reader) -> Result<$type> {
                    Ok($type(input.get::<u8>()?.wrapping_sub($offset)))
                }
            }
        };
    }
    visit!(Visit, First, 0);
    visit!(Call, Second, 1, alias = "Visit");
    visit!(Stay, Third, 0, alias = "Visit");
    let (project, _) = Project::storing(&Visit(1));
    assert_mentions(project.refusal(check_of::<Call>(), "Call.0"), ["now decode to another value"]);
    project.release::<Stay>("update");
}

#[test]
fn two_fallback_fields_whose_types_share_a_name_are_told_apart_by_naming_one() {
    macro_rules! point {
        ($module:ident, $number:ty) => {
            mod $module {
                #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
                pub struct Point(pub $number);
            }
        };
    }
    point!(geo, f64);
    point!(ui, u16);
    #[derive(Codec, Debug, PartialEq)]
    struct Pin {
        #[codec(serde)]
        place: geo::Point,
        #[codec(serde)]
        pixel: ui::Point,
    }
    assert_mentions(of::<Pin>().build().unwrap_err(), ["`Serde<Point>`", "`register_with_as::<T, Serde>(name)`"]);
    let registry = of::<Pin>().register_with_as::<ui::Point, tuplewire::Serde>("ui.Point").build().unwrap();
    let pin = Pin { place: geo::Point(0.5), pixel: ui::Point(3) };
    assert_eq!(registry.decode::<Pin>(&registry.encode(&pin).unwrap()).unwrap(), pin);
    Project::new().pass(|| Check::new(&registry).samples([geo::Point(1.5)]).samples([ui::Point(2)]), "update");
}
