use tuplewire::{Codec, from_slice, to_vec};

use crate::assert_travels;

/// Every name that generated code might lean on means something else here.
#[allow(dead_code, non_camel_case_types, non_upper_case_globals, unused_macros)]
mod shadowed {
    macro_rules! shadow {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    shadow!(Result Ok Err Option Some None Vec String Box Default Sized Copy Send ToString ToOwned Codec Decode);
    shadow!(bool str u32 usize input out value __input __out __value __done __describer __field0 __default __field);
    macro_rules! vec {
        () => {};
    }
    macro_rules! assert {
        () => {};
    }
    mod core {}
    mod std {}
    mod diagnostic {}
    type __ERASED_OPS = u8;
    trait Everywhere {
        const EMPTY: u8 = 0;
        fn allocated(&self) {}
        fn get(&self) {}
        fn make() {}
        fn shape(&self) {}
    }
    impl<T> Everywhere for T {}

    #[derive(::tuplewire::Codec, Debug, PartialEq)]
    pub enum Choice<T, const N: ::std::primitive::usize> {
        Unit,
        Some(T, #[codec(default)] u8, #[codec(skip)] u8),
    }

    #[derive(::tuplewire::Codec, Debug, PartialEq)]
    pub struct Record(pub __ERASED_OPS, #[codec(with = PointCodec)] pub Point);

    #[derive(Debug, PartialEq)]
    pub struct Point(pub u8, pub u8);

    struct PointCodec;

    #[::tuplewire::codec(carries(0), omits(1))]
    impl ::tuplewire::CodecFor<Point> for PointCodec {
        fn encode(point: &Point, writer: &mut ::tuplewire::Writer) -> ::tuplewire::Result<()> {
            writer.put(&point.0)
        }

        fn decode(reader: &mut ::tuplewire::Reader) -> ::tuplewire::Result<Point> {
            reader.get().map(|first| Point(first, 0))
        }
    }
}

#[test]
fn the_names_around_a_type_do_not_matter() {
    assert_travels(&[shadowed::Choice::<u8, 1>::Unit, shadowed::Choice::Some(1, 2, 0)]);
    assert_travels(&shadowed::Record(1, shadowed::Point(2, 0)));
}

#[test]
fn a_macro_may_supply_any_part_of_a_type() {
    macro_rules! record {
        ($(#[$attribute:meta])* $name:ident<$lifetime:lifetime> { $($(#[$on_field:meta])* $field:ident: $ty:ty),* }) => {
            $(#[$attribute])*
            struct $name<$lifetime> { $($(#[$on_field])* $field: $ty),* }
        };
    }
    macro_rules! choice {
        ($name:literal, $krate:literal, $function:literal, $path:path, $($variant:ident($ty:ty)),*) => {
            #[derive(Codec, Debug, PartialEq)]
            #[codec(name = $name, crate = $krate)]
            enum Choice<T> {
                $($variant($ty, #[codec(skip, default = $function)] u8, #[codec(skip, default = $path)] u8)),*
            }
        };
    }
    fn five() -> u8 {
        5
    }
    record!(#[derive(Codec, Debug, PartialEq)] Record<'a> { text: &'a str, #[codec(fixed)] number: u16 });
    choice!("Chosen", "tuplewire", "five", five, One(T), Many(Vec<T>));
    assert_eq!(from_slice::<Record>(&[1, b'a', 2, 0]).unwrap(), Record { text: "a", number: 2 });
    assert_travels(&[Choice::One(1u8, 5, 5), Choice::Many(vec![2], 5, 5)]);
}

#[test]
fn odd_shapes_travel() {
    #[derive(Codec, Debug, PartialEq)]
    enum Never {}
    #[derive(Codec, Debug, PartialEq)]
    #[codec()]
    #[non_exhaustive]
    #[repr(u8)]
    #[allow(non_camel_case_types)]
    enum r#enum {
        Braces {} = 7,
        Parentheses(),
        Skipped(#[codec(skip)] u8),
        #[cfg(any())]
        Absent(Missing),
        Impossible(Never, u8),
        #[non_exhaustive]
        r#match {
            r#type: u8,
            #[cfg(any())]
            absent: Missing,
            größe: u8,
        },
    }
    #[derive(Codec, Debug, PartialEq)]
    enum Single {
        Only(String),
    }
    impl Drop for Single {
        fn drop(&mut self) {}
    }
    let values =
        [r#enum::Braces {}, r#enum::Parentheses(), r#enum::Skipped(0), r#enum::r#match { r#type: 8, größe: 9 }];
    assert_eq!(to_vec(&values).unwrap(), [0, 1, 2, 4, 8, 9]);
    assert_travels(&values);
    assert_travels(&Single::Only("a".into()));
    assert!(from_slice::<r#enum>(&[3, 0, 0]).unwrap_err().to_string().contains("::Impossible.0"));
}

#[test]
fn the_crate_may_have_any_path_and_a_field_any_visibility() {
    mod outer {
        pub(super) use ::tuplewire as renamed;

        pub(super) mod inner {
            #[derive(super::renamed::Codec, Debug, Default, PartialEq)]
            #[codec(crate = super::renamed)]
            pub struct Restricted(pub(super) u8, pub(in super::super) u8, Private);

            #[derive(super::renamed::Codec, Debug, Default, PartialEq)]
            struct Private;
        }
    }
    assert_travels(&outer::inner::Restricted::default());
}
