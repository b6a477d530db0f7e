//! Fields and types that travel as a stand-in.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::fmt::{self, Debug, Display};
use std::net::Ipv4Addr;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;

use tuplewire::via::{Adapter, As, Bits, Same, Text, With};
use tuplewire::{
    Codec, CodecFor, DecodeOwned, Error, ErrorKind, Limits, Reader, Registry, Result, Value, Writer, from_slice, to_vec,
};
use tuplewire_tests::assert_mentions;

/// It has no codec.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Ticket(u32);

impl Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "T-{}", self.0)
    }
}

impl FromStr for Ticket {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_prefix("T-").and_then(|number| number.parse().ok()).map(Self).ok_or("no ticket")
    }
}

#[derive(Codec, Clone, Copy, Debug, PartialEq)]
#[codec(into = u8, try_from = u8)]
struct Percent(u8);

impl From<Percent> for u8 {
    fn from(percent: Percent) -> u8 {
        percent.0
    }
}

impl TryFrom<u8> for Percent {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        if number <= 100 { Ok(Self(number)) } else { Err(format!("{number} is over 100")) }
    }
}

fn schema<T: DecodeOwned + 'static>() -> String {
    let types = Registry::builder().register_unsendable::<T>().strict().build().unwrap().types();
    types.iter().map(|info| format!("{info:#} {}", info.fingerprint())).collect()
}

/// A field with the adapter has the schema and the bytes of a field of the twin type, and arrives equal.
macro_rules! assert_twin {
    ($($adapter:ty, $subject:ty = $value:expr, $twin:ty = $plain:expr;)*) => {$({
        #[derive(Codec, Debug)]
        #[codec(name = "Holder")]
        struct Adapted(#[codec(via = $adapter)] $subject);
        #[derive(Codec)]
        struct Holder($twin);
        assert_eq!(schema::<Adapted>(), schema::<Holder>());
        let body = to_vec(&Adapted($value)).unwrap();
        assert_eq!(body, to_vec(&Holder($plain)).unwrap(), stringify!($adapter));
        assert_eq!(format!("{:?}", from_slice::<Adapted>(&body).unwrap()), format!("{:?}", Adapted($value)));
    })*};
}

#[test]
fn an_adapter_works_through_every_container() {
    let (t, s) = (|| Ticket(7), || "T-7".to_owned());
    assert_twin! {
        Text, Ticket = t(), String = s();
        Option<Text>, Option<Ticket> = Some(t()), Option<String> = Some(s());
        Vec<Option<Text>>, Vec<Option<Ticket>> = vec![None, Some(t())], Vec<Option<String>> = vec![None, Some(s())];
        VecDeque<Text>, VecDeque<Ticket> = [t()].into(), Vec<String> = vec![s()];
        LinkedList<Text>, LinkedList<Ticket> = [t()].into(), Vec<String> = vec![s()];
        BinaryHeap<Text>, BinaryHeap<Ticket> = [t()].into(), Vec<String> = vec![s()];
        Box<[Text]>, Box<[Ticket]> = [t()].into(), Vec<String> = vec![s()];
        Arc<[Text]>, Arc<[Ticket]> = [t()].into(), Vec<String> = vec![s()];
        [Text; 2], [Ticket; 2] = [t(), t()], [String; 2] = [s(), s()];
        HashSet<Text>, HashSet<Ticket> = [t()].into(), HashSet<String> = [s()].into();
        BTreeSet<Text>, BTreeSet<Ticket> = [t()].into(), HashSet<String> = [s()].into();
        HashMap<Text, _>, HashMap<Ticket, Vec<u8>> = [(t(), vec![1])].into(), HashMap<String, Vec<u8>> = [(s(), vec![1])].into();
        BTreeMap<u8, Text>, BTreeMap<u8, Ticket> = [(1, t())].into(), HashMap<u8, String> = [(1, s())].into();
        (Same, Text), (Percent, Ticket) = (Percent(5), t()), (u8, String) = (5, s());
        Box<Option<Text>>, Box<Option<Ticket>> = Some(t()).into(), Option<String> = Some(s());
        Rc<Text>, Rc<Ticket> = t().into(), String = s();
        Result<Text, _>, Result<Ticket, u8> = Ok(t()), Result<String, u8> = Ok(s());
        As<u32>, Ipv4Addr = Ipv4Addr::new(0, 0, 1, 0), u32 = 256;
        Text, String = "x".repeat(300), String = "x".repeat(300);
    }
}

#[test]
fn a_refusal_has_the_path_the_offset_and_the_reason() {
    #[derive(Codec, Debug)]
    struct Desk {
        #[codec(via = Vec<Option<Text>>)]
        tickets: Vec<Option<Ticket>>,
        load: Vec<Percent>,
    }
    let refusal =
        |tickets: &[Option<&str>], load: &[u8]| from_slice::<Desk>(&to_vec(&(tickets, load)).unwrap()).unwrap_err();
    let error = refusal(&[None, Some("7")], &[]);
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Invalid, Some(3)));
    assert_mentions(error, ["Desk.tickets[1]", "`Ticket`", "no ticket"]);
    assert_mentions(refusal(&[], &[100, 101]), ["Desk.load[1], at byte 3", "101 is over 100"]);

    let mut desk = Desk { tickets: Vec::new(), load: vec![Percent(1)] };
    assert!(tuplewire::from_slice_into(&[0, 1, 101], &mut desk).is_err());
    assert_eq!(desk.load, [Percent(1)]);
}

#[test]
fn a_value_without_a_stand_in_is_an_error_at_the_sender() {
    struct Broken;
    impl Display for Broken {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            Err(fmt::Error)
        }
    }
    impl FromStr for Broken {
        type Err = u8;
        fn from_str(_: &str) -> Result<Self, u8> {
            Ok(Self)
        }
    }
    #[derive(Codec)]
    enum Odd {
        Narrow(#[codec(via = As<u8>)] u32),
        Mute(#[codec(via = Text)] Broken),
    }
    assert_mentions(to_vec(&Odd::Narrow(256)).unwrap_err(), ["Odd::Narrow.0", "`u32` does not convert to `u8`"]);
    assert_mentions(to_vec(&Odd::Mute(Broken)).unwrap_err(), ["Odd::Mute.0", "`Display` fails"]);
}

#[test]
fn two_keys_that_convert_to_one_are_refused() {
    #[derive(Codec, Debug)]
    struct Queue(#[codec(via = BTreeMap<Text, _>)] BTreeMap<Ticket, u8>);
    let body = to_vec(&BTreeMap::from([("T-1", 1u8), ("T-01", 2)])).unwrap();
    assert_mentions(from_slice::<Queue>(&body).unwrap_err(), ["the same key occurs twice"]);
}

#[test]
fn the_limits_count_what_the_reader_builds_on_both_sides() {
    #[derive(Clone, Debug)]
    struct Large([u8; 1000]);
    struct First;
    impl Adapter<Large> for First {
        type StandIn = u8;

        fn to_stand_in(large: &Large) -> Result<u8> {
            Ok(large.0[0])
        }

        fn from_stand_in(byte: u8) -> Result<Large> {
            if byte == 0 { Err(Error::custom("empty")) } else { Ok(Large([byte; 1000])) }
        }
    }
    #[derive(Codec, Debug)]
    struct Store(#[codec(via = Vec<First>)] Vec<Large>);
    let store = Store(vec![Large([1; 1000]); 10]);
    let body = to_vec(&store).unwrap();
    for (bytes, fits) in [(10_000, true), (9_999, false)] {
        let limits = Limits::new().max_allocation(bytes);
        assert_eq!(tuplewire::from_slice_with_limits::<Store>(&body, limits).is_ok(), fits);
        assert_eq!(tuplewire::encode_into_with_limits(&store, &mut Vec::new(), limits).is_ok(), fits);
    }
    assert_mentions(from_slice::<Store>(&[1, 0]).unwrap_err(), ["Store.0[0], at byte 1: empty"]);

    #[derive(Codec)]
    struct Long(#[codec(via = Text)] String);
    let outcome =
        tuplewire::encode_into_with_limits(&Long("x".repeat(1 << 20)), &mut Vec::new(), Limits::new().max_size(9));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_hand_written_codec_reaches_into_a_container() {
    struct Number;
    impl CodecFor<Ticket> for Number {
        fn encode(ticket: &Ticket, out: &mut Writer) -> Result<()> {
            out.put(&ticket.0)
        }

        fn decode(input: &mut Reader) -> Result<Ticket> {
            input.get().map(Ticket)
        }
    }
    #[derive(Codec, Debug, PartialEq)]
    struct Seat(#[codec(via = Option<With<Number>>)] Option<Ticket>);
    let body = to_vec(&Seat(Some(Ticket(9)))).unwrap();
    assert_eq!((&*body, from_slice(&body).unwrap()), (&[1, 1, 1, 9][..], Seat(Some(Ticket(9)))));
}

#[test]
fn bit_flags_take_one_line_and_keep_unnamed_bits() {
    bitflags::bitflags! {
        #[derive(Codec, Clone, Copy, Debug, PartialEq)]
        #[codec(via = Bits)]
        struct Access: u16 {
            const READ = 1;
        }
    }
    let access = Access::READ | Access::from_bits_retain(64);
    assert_eq!((to_vec(&access).unwrap(), from_slice(&[65]).unwrap()), (vec![65], access));
}

#[test]
fn generic_and_empty_types_convert() {
    #[derive(Codec, Debug, PartialEq)]
    struct Tagged<T: Display + FromStr<Err: Display>>(#[codec(via = Vec<Text>)] Vec<T>);
    assert_eq!(from_slice::<Tagged<u8>>(&to_vec(&["7"][..]).unwrap()).unwrap(), Tagged(vec![7]));

    #[derive(Codec, Clone, Debug, PartialEq)]
    #[codec(into = "Vec<T>", try_from = "Vec<T>")]
    struct NonEmpty<T: Clone>(T, Vec<T>);
    impl<T: Clone> From<NonEmpty<T>> for Vec<T> {
        fn from(items: NonEmpty<T>) -> Self {
            [vec![items.0], items.1].concat()
        }
    }
    impl<T: Clone> TryFrom<Vec<T>> for NonEmpty<T> {
        type Error = &'static str;
        fn try_from(items: Vec<T>) -> Result<Self, Self::Error> {
            items.split_first().map(|(first, rest)| Self(first.clone(), rest.to_vec())).ok_or("no items")
        }
    }
    assert_eq!(from_slice::<NonEmpty<u8>>(&[2, 5, 6]).unwrap(), NonEmpty(5, vec![6]));
    assert!(from_slice::<NonEmpty<u8>>(&[0]).is_err());

    #[derive(Codec, Clone, Debug, PartialEq)]
    #[codec(into = (), from = ())]
    struct Tick;
    impl From<Tick> for () {
        fn from(_: Tick) {}
    }
    impl From<()> for Tick {
        fn from((): ()) -> Self {
            Self
        }
    }
    assert_eq!(from_slice::<Vec<Tick>>(&[3]).unwrap(), [Tick, Tick, Tick]);
}

#[test]
fn the_messages_of_a_named_stand_in_are_validated_when_their_type_is_not_asked_for() {
    #[derive(Codec)]
    struct Ends(u8, u8);
    #[derive(Codec, Clone, Debug, PartialEq)]
    #[codec(into = Ends, try_from = Ends)]
    struct OrderedEnds(u8, u8);
    impl From<OrderedEnds> for Ends {
        fn from(ends: OrderedEnds) -> Self {
            Self(ends.0, ends.1)
        }
    }
    impl TryFrom<Ends> for OrderedEnds {
        type Error = &'static str;
        fn try_from(Ends(low, high): Ends) -> Result<Self, Self::Error> {
            (low <= high).then_some(Self(low, high)).ok_or("out of order")
        }
    }
    let registry = Registry::builder().register::<OrderedEnds>().build().unwrap();
    let message = registry.encode_any(&Value::new(OrderedEnds(1, 2))).unwrap();
    assert_eq!(registry.decode_any(&message).unwrap().downcast_ref(), Some(&OrderedEnds(1, 2)));
    assert_mentions(registry.decode_any(&registry.encode(&Ends(2, 1)).unwrap()).unwrap_err(), ["out of order"]);
}
