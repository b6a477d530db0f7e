//! The check tells a conversion that refuses a value from one that loses it.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use tuplewire::check::{Check, FindingKind, LockMode, Report};
use tuplewire::via::{As, Text};
use tuplewire::{Codec, CodecFor, DecodeOwned, Reader, Registry, Writer};
use tuplewire_tests::assert_mentions;

fn run<T: DecodeOwned + Send + 'static>(prepare: impl FnOnce(Check) -> Check) -> Report {
    let check = Check::new(&Registry::builder().register::<T>().build().unwrap());
    prepare(check).lock_mode(LockMode::Update).run(tempfile::tempdir().unwrap().path().join("codec.lock"))
}

#[track_caller]
fn assert_passes(report: Report) {
    assert!(report.is_ok() && report.warnings().len() == 0 && report.checked().len() > 0, "{report}");
}

#[track_caller]
fn finding(report: Report, kind: FindingKind, path: &str) -> String {
    let found = report.findings().iter().find(|finding| finding.kind() == kind && finding.path() == path);
    found.unwrap_or_else(|| panic!("no {kind:?} at {path}: {report}")).to_string()
}

/// Declares a type without a codec that has a text.
macro_rules! textual {
    ($name:ident($inner:ty), $format:literal, $parse:expr) => {
        #[derive(Clone, Debug, PartialEq)]
        struct $name($inner);
        impl Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, $format, self.0)
            }
        }
        impl FromStr for $name {
            type Err = &'static str;
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let parse: fn(&str) -> Option<$inner> = $parse;
                parse(text).map(Self).ok_or("refused")
            }
        }
    };
}

/// Declares the two conversions of a type.
macro_rules! converts {
    ($name:ty => $stand_in:ty, $into:expr, $from:expr) => {
        impl From<$name> for $stand_in {
            fn from(value: $name) -> Self {
                let into: fn($name) -> Self = $into;
                into(value)
            }
        }
        impl TryFrom<$stand_in> for $name {
            type Error = &'static str;
            fn try_from(stand_in: $stand_in) -> Result<Self, Self::Error> {
                let from: fn($stand_in) -> Option<Self> = $from;
                from(stand_in).ok_or("refused")
            }
        }
    };
}

textual!(Ticket(u32), "T-{}", |text| text.strip_prefix("T-")?.parse().ok());

#[test]
fn refusals_and_other_spellings_are_no_faults() {
    textual!(Host(String), "{}", |text| Some(text.to_ascii_lowercase()));
    #[derive(Codec, Clone)]
    #[codec(into = u8, try_from = u8)]
    struct Percent(u8);
    converts!(Percent => u8, |it| it.0, |number| (number <= 100).then_some(Percent(number)));
    #[derive(Codec, Clone)]
    #[codec(into = String, try_from = String)]
    struct Mail(String);
    converts!(Mail => String, |it| it.0, |text| Some(Mail(text.trim().to_lowercase())));
    #[derive(Codec)]
    struct Route {
        #[codec(via = BTreeMap<Text, Vec<Text>>)]
        hops: BTreeMap<IpAddr, Vec<SocketAddr>>,
        #[codec(via = (Text, Text, Text, As<u8>))]
        rest: (url::Url, Host, f64, u32),
        loads: [Percent; 30],
        owner: Mail,
    }
    assert_passes(run::<Route>(|check| check));
}

#[test]
fn a_conversion_that_took_no_value_is_unchecked_until_it_or_its_holder_has_samples() {
    #[derive(Codec, Debug, PartialEq)]
    struct Desk {
        #[codec(via = Vec<Text>)]
        tickets: Vec<Ticket>,
    }
    let unchecked = |report| finding(report, FindingKind::Unchecked, "Desk.tickets");
    assert_mentions(unchecked(run::<Desk>(|check| check)), ["`Ticket`", "Check::samples", "excuse(\"Ticket\")"]);
    unchecked(run::<Desk>(|check| check.samples([Desk { tickets: Vec::new() }])));
    assert_passes(run::<Desk>(|check| check.samples([Desk { tickets: vec![Ticket(1)] }])));
    assert_passes(run::<Desk>(|check| check.samples([Ticket(1)])));
    assert_passes(run::<Desk>(|check| check.excuse("Ticket")));
}

#[test]
fn text_that_rounds_is_found_without_samples() {
    textual!(Price(f64), "{:.2}", |text| text.parse().ok());
    #[derive(Codec)]
    struct Offer {
        #[codec(via = Text)]
        price: Price,
    }
    assert_mentions(finding(run::<Offer>(|check| check), FindingKind::RoundTrip, "Offer.price"), ["arrives as"]);
}

#[test]
fn a_loss_in_a_sample_names_the_field() {
    textual!(Code(u32), "C{}", |text| Some(text.strip_prefix('C')?.parse::<u32>().ok()? % 100));
    #[derive(Codec, Debug, PartialEq)]
    struct Item(#[codec(via = Option<Text>)] Option<Code>);
    #[derive(Codec, Debug, PartialEq)]
    struct Cart(Vec<Item>);
    let report = run::<Cart>(|check| check.samples([Cart(vec![Item(None), Item(Some(Code(123)))])]));
    assert_mentions(
        finding(report, FindingKind::RoundTrip, "Cart.0[1].0"),
        ["Some(Code(123)) arrives as Some(Code(23))"],
    );
    finding(run::<Cart>(|check| check.samples([Code(123)])), FindingKind::RoundTrip, "Item.0");
}

#[test]
fn a_forgotten_field_a_cut_number_and_merged_variants_are_found_without_samples() {
    #[derive(Codec, Clone)]
    #[codec(into = u64, try_from = u64)]
    struct Money {
        cents: u64,
        currency: String,
    }
    converts!(Money => u64, |it| it.cents, |cents| Some(Money { cents, currency: String::new() }));
    finding(run::<Vec<Money>>(|check| check), FindingKind::RoundTrip, "Money.currency");

    #[derive(Codec, Clone, Debug, PartialEq)]
    #[codec(into = u8, try_from = u8)]
    struct Level(u32);
    converts!(Level => u8, |it| it.0 as u8, |level| Some(Level(level.into())));
    assert_mentions(finding(run::<Vec<Level>>(|check| check), FindingKind::RoundTrip, "Level.0"), ["Check::samples"]);
    assert_passes(run::<Vec<Level>>(|check| check.samples([Level(9)])));

    #[derive(Codec, Clone)]
    #[codec(into = bool, try_from = bool)]
    enum Light {
        Off,
        Dim,
        Full,
    }
    converts!(Light => bool, |it| !matches!(it, Light::Off), |is_on| Some(if is_on { Light::Full } else { Light::Off }));
    finding(run::<Vec<Light>>(|check| check), FindingKind::RoundTrip, "Light");
}

#[test]
fn a_forgotten_field_is_found_beside_one_that_travels_as_its_twin() {
    #[derive(Codec, Clone)]
    #[codec(into = url::Url, try_from = url::Url)]
    struct Link {
        to: url::Url,
        title: compact_str::CompactString,
    }
    converts!(Link => url::Url, |it| it.to, |to| Some(Link { to, title: "".into() }));
    finding(run::<Vec<Link>>(|check| check), FindingKind::RoundTrip, "Link.title");
}

#[test]
fn values_are_generated_for_a_conversion_that_holds_a_hand_written_type() {
    #[derive(Codec, Clone)]
    #[codec(with = CurrencyCodec)]
    struct Currency(u8);
    struct CurrencyCodec;
    #[tuplewire::codec(carries(0))]
    impl CodecFor<Currency> for CurrencyCodec {
        fn encode(currency: &Currency, out: &mut Writer) -> tuplewire::Result<()> {
            out.put(&currency.0)
        }

        fn decode(input: &mut Reader) -> tuplewire::Result<Currency> {
            input.get().map(Currency)
        }
    }
    #[derive(Codec, Clone)]
    #[codec(into = (u64, Currency), try_from = (u64, Currency))]
    struct Sound(u64, Currency);
    converts!(Sound => (u64, Currency), |it| (it.0, it.1), |(cents, currency)| Some(Sound(cents, currency)));
    #[derive(Codec, Clone)]
    #[codec(into = u64, try_from = u64)]
    struct Lossy(u64, Currency);
    converts!(Lossy => u64, |it| it.0, |cents| Some(Lossy(cents, Currency(0))));

    finding(run::<Vec<Lossy>>(|check| check), FindingKind::RoundTrip, "Lossy.1");
    assert_passes(run::<Vec<Sound>>(|check| check));
}

#[test]
fn a_field_is_tried_on_the_values_of_its_own_codec() {
    #[derive(Codec, Clone)]
    struct Span(u8, u8);
    converts!(Span => u8, |it| it.0, |start| Some(Span(start, 0)));
    #[derive(Codec)]
    struct Mark(#[codec(via = As<u8>)] Span);
    finding(run::<Mark>(|check| check), FindingKind::RoundTrip, "Mark.0.1");
}

#[test]
fn a_reader_that_drops_a_part_of_the_stand_in_is_found() {
    #[derive(Clone)]
    struct Point(u8, u8);
    converts!(Point => (u8, u8), |it| (it.0, it.1), |(x, _)| Some(Point(x, 0)));
    #[derive(Codec)]
    struct Pin(#[codec(via = As<(u8, u8)>)] Point);
    assert_mentions(finding(run::<Pin>(|check| check), FindingKind::RoundTrip, "Pin.0"), ["comes back as"]);
}

#[test]
fn the_samples_of_an_outer_type_serve_its_fallback_fields() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Foreign(u8);
    #[derive(Codec, Debug, PartialEq)]
    struct Outer(#[codec(serde)] Foreign);
    finding(run::<Outer>(|check| check), FindingKind::Unchecked, "Foreign");
    assert_passes(run::<Outer>(|check| check.samples([Outer(Foreign(3))])));
}
