use tuplewire::{Codec, Registry};
use tuplewire_core::internal::{Body, RawRegistry};

use crate::assert_travels;

#[test]
fn an_alias_may_be_the_name_of_its_own_type_variant_or_field() {
    #[derive(Codec, Debug, PartialEq)]
    #[codec(alias = "Price")]
    enum Price {
        #[codec(alias = "Net", alias = "Plain")]
        Net {
            #[codec(alias = "cents")]
            cents: u32,
            #[codec(alias = "type")]
            r#type: u8,
        },
        Gross(#[codec(alias = "0")] u32),
    }
    let registry = Registry::builder().register::<Price>().build().unwrap();
    let definition = RawRegistry(&registry).definition("Price").unwrap();
    assert_eq!(definition.aliases, ["Price"]);
    let body = definition.body();
    let Body::Enum(variants) = body else { panic!("{body:?}") };
    assert_eq!(variants[0].aliases, ["Net", "Plain"]);
    let of_fields: Vec<_> = body.fields().map(|(_, field)| field.aliases.clone()).collect();
    assert_eq!(of_fields, [["cents"], ["type"], ["0"]]);
    assert_travels(&Price::Net { cents: 1, r#type: 2 });
}

#[test]
fn an_alias_may_be_the_chosen_name_of_its_own_type() {
    #[derive(Codec, Debug, PartialEq)]
    #[codec(name = "shop.Basket", alias = "shop.Basket")]
    struct Basket<T> {
        #[codec(alias = "items")]
        items: Vec<T>,
    }
    assert_travels(&Basket { items: vec![1u8] });
}
