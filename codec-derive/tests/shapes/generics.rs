use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::marker::PhantomData;

use tuplewire::{Codec, ErrorKind, from_slice, to_vec};

use crate::assert_travels;

#[derive(Debug, Default, PartialEq)]
struct NoCodec;

trait Family {
    type Member;
}

impl Family for NoCodec {
    type Member = u16;
}

#[test]
fn a_parameter_that_is_never_written_needs_no_codec() {
    #[derive(Codec, Debug, PartialEq)]
    struct Unwritten<A, B: ?Sized, C: Family, D>(
        #[codec(skip)] A,
        PhantomData<B>,
        C::Member,
        Vec<<C as Family>::Member>,
        #[codec(skip)] Option<Box<D>>,
    );
    #[derive(Codec)]
    struct Hashed<S: BuildHasher + Default>(HashMap<u8, u8, S>);
    let value = Unwritten::<NoCodec, str, NoCodec, NoCodec>(NoCodec, PhantomData, 1, vec![2], None);
    assert_eq!(to_vec(&value).unwrap(), [1, 1, 2]);
    assert_eq!(from_slice::<Unwritten<NoCodec, str, NoCodec, NoCodec>>(&[1, 1, 2]).unwrap().3, [2]);
    assert_eq!(from_slice::<Hashed<RandomState>>(&[1, 2, 3]).unwrap().0[&2], 3);
}

#[test]
fn parameters_may_have_defaults_and_any_bounds() {
    #[derive(Codec, Debug, PartialEq)]
    struct Grid<T = u8, const N: usize = 2, const ON: bool = true, const C: char = 'x'>([T; N]);
    #[derive(Codec, Debug, PartialEq)]
    struct Unit<const N: i8>;
    #[derive(Codec, Debug, PartialEq)]
    struct Ranked<T>(T, #[codec(skip)] PhantomData<for<'x> fn(&'x T) -> &'x T>)
    where
        for<'x> &'x T: IntoIterator;
    assert_travels::<Grid>(&Grid([1, 2]));
    assert_travels(&Unit::<-1>);
    assert_travels(&Ranked(vec![1u8], PhantomData));
}

#[test]
fn generic_types_may_hold_themselves_and_each_other() {
    #[derive(Codec, Debug, PartialEq)]
    enum Expression<T> {
        Leaf(T),
        Not(Box<Self>),
        Call(Box<Call<T>>),
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Call<T>(Vec<Expression<T>>);
    assert_travels(&Expression::Not(Box::new(Expression::Call(Box::new(Call(vec![Expression::Leaf(1u8)]))))));
}

#[test]
fn self_may_stand_in_fields_and_bounds() {
    #[derive(Codec, Debug, PartialEq)]
    struct Node {
        next: Option<Box<<Self as Family>::Member>>,
        #[codec(default = Self::zeros)]
        bytes: [u8; Self::WIDTH],
    }
    impl Node {
        const WIDTH: usize = 2;

        fn zeros() -> [u8; 2] {
            [0; 2]
        }
    }
    impl Family for Node {
        type Member = Self;
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Bound<T>(T)
    where
        Self: Family<Member = T>;
    impl Family for Bound<u8> {
        type Member = u8;
    }
    assert_travels(&Node { next: Some(Box::new(Node { next: None, bytes: [1, 2] })), bytes: [3, 4] });
    assert_travels(&Bound(1));
}

#[test]
fn a_cow_of_a_parameter_decodes_as_its_owned_type() {
    #[derive(Codec, Debug, PartialEq)]
    struct Any<'a, T: ?Sized + ToOwned<Owned: std::fmt::Debug>>(Cow<'a, T>);
    #[derive(Codec, Debug, PartialEq)]
    struct Cloned<'a, T: Clone>(Cow<'a, T>, Cow<'a, [T]>);
    assert_travels(&Any::<str>("text".into()));
    assert_travels(&Any::<[u32]>(vec![1].into()));
    assert_travels(&Cloned(Cow::Owned(1u8), vec![2].into()));
}

#[test]
fn a_parameter_may_be_unsized() {
    #[derive(Codec)]
    struct Packet<T: ?Sized> {
        kind: u8,
        tail: T,
    }
    #[derive(Codec)]
    struct Boxed<T: ?Sized>(Box<T>);
    let packet = Packet { kind: 1, tail: vec![2u8, 3] };
    assert_eq!(from_slice::<Packet<Vec<u8>>>(&to_vec(&packet).unwrap()).unwrap().tail, [2, 3]);
    assert_eq!(*from_slice::<Boxed<String>>(&to_vec(&Boxed::<str>("a".into())).unwrap()).unwrap().0, "a");
}

#[test]
fn a_type_macro_may_hide_a_parameter_or_have_its_name() {
    macro_rules! T {
        () => {
            u8
        };
    }
    macro_rules! list {
        ($item:ty) => { Vec<$item> };
    }
    #[derive(Codec)]
    struct Namesake<T>(T!(), PhantomData<T>);
    #[derive(Codec)]
    struct Hidden<T>(T, list!(T));
    assert_eq!(from_slice::<Namesake<NoCodec>>(&[1]).unwrap().0, 1);
    assert_eq!(from_slice::<Hidden<u8>>(&[1, 1, 2]).unwrap().1, [2]);
}

#[test]
fn a_type_may_have_no_values_because_it_holds_itself() {
    #[derive(Codec, Debug, PartialEq)]
    struct Endless(Box<Self>, [(); Self::count()]);
    impl Endless {
        const fn count() -> usize {
            0
        }
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Chain<T>(T, Box<Chain<T>>);
    assert_travels(&None::<(Endless, Chain<u8>)>);
    assert_eq!(from_slice::<Endless>(&[]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_type_that_only_names_itself_may_take_no_bytes() {
    #[derive(Codec, Debug, PartialEq)]
    struct Marked(PhantomData<Box<Self>>, [Vec<Marked>; 0], Box<()>);
    assert_travels(&vec![Marked(PhantomData, [], Box::new(()))]);
}

#[test]
fn a_bound_may_be_empty() {
    type Marker<T> = PhantomData<T>;
    #[derive(Codec, Debug, PartialEq)]
    #[codec(bound = "")]
    struct Marked<T>(u8, #[codec(default)] Marker<T>);
    assert_travels(&Marked::<NoCodec>(1, PhantomData));
}

#[test]
fn a_skipped_field_may_have_any_type() {
    fn length<'a>() -> Box<dyn Fn(&str) -> usize + 'a> {
        Box::new(str::len)
    }
    #[derive(Codec)]
    struct Context<'a, 'b: 'a, T: 'b> {
        number: u8,
        #[codec(skip)]
        item: Option<&'a &'b T>,
        #[codec(skip)]
        log: Option<&'a mut dyn std::io::Write>,
        #[codec(skip, default = length)]
        measure: Box<dyn Fn(&str) -> usize + 'a>,
        #[codec(skip)]
        nothing: [NoCodec; 0],
    }
    let Context::<NoCodec> { number, item, log, measure, nothing } = from_slice(&[7]).unwrap();
    assert_eq!((number, item, log.is_none(), measure("ab"), nothing), (7, None, true, 2, []));
}
