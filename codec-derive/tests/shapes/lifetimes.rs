use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;

use tuplewire::{Codec, ErrorKind, Limits, from_slice, from_slice_with_limits, to_vec};

use crate::assert_travels;

#[derive(Codec, Clone, Debug, PartialEq)]
struct Label<'a>(Cow<'a, str>);

#[derive(Codec, Debug, PartialEq)]
struct Shelf<'a> {
    labels: Vec<Label<'a>>,
}

#[derive(Codec, Debug, PartialEq)]
struct View<'a>(&'a str);

fn label() -> Label<'static> {
    Label("text".into())
}

#[test]
fn a_type_that_holds_only_cows_outlives_its_input() {
    #[derive(Codec, Debug, PartialEq)]
    struct Tagged<'a, T>(std::borrow::Cow<'a, [u8]>, T, PhantomData<&'a ()>, #[codec(skip)] &'a str);
    #[derive(Codec, Debug, PartialEq)]
    struct Tree<'a>(Option<Cow<'a, str>>, Vec<Tree<'a>>, Option<Box<Self>>);
    type Owned = Label<'static>;
    #[derive(Codec, Debug, PartialEq)]
    struct Holder<T> {
        one: Label<'static>,
        many: Vec<Option<Label<'static>>>,
        aliased: Owned,
        generic: Tagged<'static, T>,
        tree: Tree<'static>,
    }
    assert_travels(&label());
    assert_travels(&Holder {
        one: label(),
        many: vec![None, Some(label())],
        aliased: label(),
        generic: Tagged(vec![1].into(), 7u8, PhantomData, ""),
        tree: Tree(None, vec![Tree(Some("leaf".into()), Vec::new(), None)], None),
    });
}

#[test]
fn a_static_field_may_hold_its_cows_at_any_depth() {
    #[derive(Codec, Debug, PartialEq)]
    enum Store {
        One(Shelf<'static>, u64),
        Many { shelves: BTreeMap<u8, Shelf<'static>> },
    }
    assert_travels(&Store::One(Shelf { labels: vec![label()] }, u64::MAX));
    assert_travels(&Store::Many { shelves: [(1, Shelf { labels: vec![label()] })].into() });
}

#[test]
fn a_deep_static_field_with_a_parameter_takes_a_stated_bound() {
    #[derive(Codec, Debug, PartialEq)]
    struct Labelled<'a, T>(Label<'a>, T);
    #[derive(Codec, Debug, PartialEq)]
    #[codec(bound = "T: tuplewire::DecodeOwned")]
    struct Holder<T>(Labelled<'static, T>);
    assert_travels(&Holder(Labelled(label(), 1u8)));
}

#[test]
fn static_fields_share_the_limits_of_their_message() {
    #[derive(Codec, Debug)]
    struct Two(Shelf<'static>, Shelf<'static>);
    let body = to_vec(&Two(Shelf { labels: vec![label()] }, Shelf { labels: vec![label()] })).unwrap();
    let read = |labels| from_slice_with_limits::<Two>(&body, Limits::new().max_allocation(labels * size_of::<Label>()));
    assert_eq!(read(2).unwrap().1.labels, [label()]);
    assert_eq!(read(1).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_reference_deep_in_a_static_field_is_an_error_with_its_path() {
    #[derive(Codec, Debug)]
    struct Page<'a> {
        title: View<'a>,
    }
    #[derive(Codec, Debug)]
    struct Book {
        page: Page<'static>,
    }
    let error = from_slice::<Book>(&to_vec("title").unwrap()).unwrap_err().to_string();
    assert!(error.contains(".page.title.0") && error.contains("use an owned type"), "{error}");
}

#[test]
fn references_borrow_however_they_are_spelled() {
    macro_rules! text {
        ($lifetime:lifetime) => { &$lifetime str };
    }
    type Text<'a> = &'a str;
    #[derive(Codec, Debug, PartialEq)]
    struct Mixed<'a, 'b>(&'a str, Cow<'b, str>);
    #[derive(Codec, Debug, PartialEq)]
    struct Spellings<'a, 'b, 'c>(Text<'a>, View<'b>, Mixed<'c, 'static>);
    #[derive(Codec, Debug, PartialEq)]
    struct ByMacro<'a>(text!('a));
    let value = Spellings("a", View("b"), Mixed("c", "d".into()));
    let body = to_vec(&value).unwrap();
    assert_eq!(from_slice::<Spellings>(&body).unwrap(), value);
    assert!(body.as_ptr_range().contains(&from_slice::<ByMacro>(&body[..2]).unwrap().0.as_ptr()));
}

#[test]
fn a_reference_may_name_a_parameter_that_it_does_not_hold() {
    trait Spoken {
        type Text: ?Sized;
    }
    impl<T> Spoken for T {
        type Text = str;
    }
    type Text<T> = <T as Spoken>::Text;
    #[derive(Codec)]
    struct Word<'a, T>(&'a Text<T>, T);
    assert_eq!(from_slice::<Word<u8>>(&[1, b'a', 2]).unwrap().0, "a");
}

#[test]
fn a_field_with_a_chosen_codec_may_name_a_lifetime_that_it_does_not_hold() {
    #[derive(Codec)]
    struct Pair<'a>(&'a str, #[codec(serde)] <&'a u8 as std::ops::Not>::Output);
    assert_eq!(from_slice::<Pair>(&[1, b'a', 1, 2]).unwrap().1, 2);
}

#[test]
fn types_that_hold_each_other_borrow() {
    #[derive(Codec, Debug, PartialEq)]
    struct Even<'a>(Option<Box<Odd<'a>>>);
    #[derive(Codec, Debug, PartialEq)]
    struct Odd<'a>(&'a str, Even<'a>);
    #[derive(Codec, Debug, PartialEq)]
    struct Swapping<'a, 'b>(&'a str, Option<Box<Swapping<'b, 'a>>>);
    let even = Even(Some(Box::new(Odd("odd", Even(None)))));
    assert_eq!(from_slice::<Even>(&to_vec(&even).unwrap()).unwrap(), even);
    let swapping = Swapping("a", Some(Box::new(Swapping("b", None))));
    assert_eq!(from_slice::<Swapping>(&to_vec(&swapping).unwrap()).unwrap(), swapping);
}

#[test]
fn a_static_reference_is_taken_where_it_is_never_read() {
    #[derive(Codec, Debug, PartialEq)]
    struct Id<T>(u8, PhantomData<T>);
    #[derive(Codec, Debug, PartialEq)]
    struct Unread(#[codec(skip)] &'static str, PhantomData<&'static str>, Id<&'static str>, Id<View<'static>>);
    assert_travels(&Unread("", PhantomData, Id(1, PhantomData), Id(2, PhantomData)));
}

#[test]
fn a_lifetime_may_have_any_name() {
    #[derive(Codec, Debug, PartialEq)]
    struct Named<'de, '__de: 'de, '__de_>(&'de str, &'__de str, &'__de_ [u8]);
    let value = Named("a", "b", b"c");
    assert_eq!(from_slice::<Named>(&to_vec(&value).unwrap()).unwrap(), value);
}
