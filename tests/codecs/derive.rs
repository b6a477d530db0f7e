use std::borrow::Cow;
use std::marker::PhantomData;

use tuplewire::{Codec, Registry, from_slice, to_vec};

use crate::assert_round_trip;

#[test]
fn a_view_borrows_from_the_message_of_its_owned_type() {
    #[derive(Codec)]
    struct Page {
        title: String,
        bytes: Vec<u8>,
        tags: std::collections::VecDeque<Box<str>>,
    }
    #[derive(Codec, Debug, PartialEq)]
    #[codec(name = "Page")]
    struct View<'a, 'b> {
        title: &'a str,
        bytes: &'b [u8],
        tags: Vec<Cow<'a, str>>,
    }
    let registry = Registry::builder().register::<Page>().build().unwrap();
    let message = registry.encode(&Page { title: "t".into(), bytes: vec![1], tags: ["a".into()].into() }).unwrap();
    let view: View = registry.decode(&message).unwrap();
    assert!(message.as_ptr_range().contains(&view.title.as_ptr()));
    assert_eq!(registry.encode(&view).unwrap(), message);
}

#[test]
fn skip_fixed_and_transparent_shape_the_bytes() {
    #[derive(Codec, Debug, PartialEq)]
    #[codec(transparent)]
    struct Id(u8, #[codec(skip)] PhantomData<fn()>);
    #[derive(Codec, Debug, PartialEq)]
    struct Shaped {
        id: Id,
        #[codec(skip, default = "String::new")]
        cache: String,
        #[codec(fixed)]
        one: i16,
        #[codec(fixed)]
        many: Vec<u32>,
    }
    let shaped = |cache: &str| Shaped { id: Id(9, PhantomData), cache: cache.into(), one: -2, many: vec![1] };
    let body = to_vec(&shaped("lost")).unwrap();
    assert_eq!((&body[..], from_slice(&body).unwrap()), (&[9, 0xfe, 0xff, 1, 1, 0, 0, 0][..], shaped("")));
    let registry = Registry::builder().build().unwrap();
    assert_eq!(registry.encode(&Id(9, PhantomData)).unwrap(), registry.encode(&9u8).unwrap());
}

#[test]
fn generics_bounds_and_awkward_names_compile_and_travel() {
    trait Kind {
        type Item;
    }
    #[derive(Debug, PartialEq)]
    struct NoCodec;
    impl Kind for NoCodec {
        type Item = u16;
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Generic<K: Kind, const N: usize, T = u8>(K::Item, [T; N], PhantomData<K>);
    #[derive(Codec, Debug, PartialEq)]
    #[codec(bound = "T: tuplewire::DecodeOwned", crate = ::tuplewire)]
    struct Bounded<T>(Vec<T>);
    #[derive(Codec, Debug, PartialEq)]
    enum Never {}
    #[derive(Codec, Debug, PartialEq)]
    enum Result {
        Ok { r#type: u8, __out: Option<Never> },
        Err(Box<Self>),
    }
    assert_round_trip(&Generic::<NoCodec, 2>(300, [1, 2], PhantomData));
    assert_round_trip(&Bounded(vec![Result::Err(Box::new(Result::Ok { r#type: 1, __out: None }))]));
    let registry = Registry::builder().register::<Generic<NoCodec, 2>>().build().unwrap();
    assert_eq!(registry.types()[0].name(), "Generic<NoCodec, 2, u8>");
}
