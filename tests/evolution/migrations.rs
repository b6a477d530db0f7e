//! Migrations, newtypes and stand-ins across releases.

use std::collections::BTreeMap;

use tuplewire::check::FindingKind;
use tuplewire::via::Text;
use tuplewire::{Codec, CodecFor, Error, Limits, Reader, Registry, RegistryBuilder, Result, Value, Writer};
use tuplewire_tests::assert_mentions;

use crate::project::{Message, Project, check, check_of, encode, of};

/// Declares types that all have one name on the wire.
macro_rules! named {
    ($name:literal: $($item:item)*) => {$(
        #[derive(Codec, Clone, Debug, PartialEq)]
        #[codec(name = $name)]
        $item
    )*};
}

named! { "Order":
    struct First { euros: u32, buyer: String }
    struct Second { buyer: String, euros: u32, note: Option<String> }
    struct Third { cents: u64, buyer: String, note: Option<String> }
    struct Fourth { cents: u64, #[codec(alias = "buyer")] customer: String, note: Option<String> }
    struct Fifth { cents: u64, given: String, family: String, note: Option<String> }
}

#[derive(Codec, Debug, PartialEq)]
struct OrderV2 {
    buyer: String,
    euros: u32,
    note: Option<String>,
}

/// It has no alias: the lock file knows what `customer` was called.
#[derive(Codec)]
struct OrderV4 {
    cents: u64,
    customer: String,
    note: Option<String>,
}

fn to_cents(old: OrderV2) -> Result<Third> {
    Ok(Third { cents: u64::from(old.euros) * 100, buyer: old.buyer, note: old.note })
}

fn fifth(builder: RegistryBuilder) -> RegistryBuilder {
    builder
        .migration(|old: OrderV4| {
            let (given, family) = old.customer.split_once(' ').unwrap_or((&old.customer, ""));
            Ok(Fifth { cents: old.cents, given: given.into(), family: family.into(), note: old.note })
        })
        .migration(|old: OrderV2| {
            Ok(OrderV4 { cents: u64::from(old.euros) * 100, customer: old.buyer, note: old.note })
        })
}

#[track_caller]
fn assert_reads<T: Message + PartialEq>(registry: &Registry, message: &[u8], expected: &T) {
    assert_eq!(&registry.decode::<T>(message).unwrap(), expected);
    assert_eq!(registry.decode_any(message).unwrap().downcast_ref(), Some(expected));
}

fn first(euros: u32) -> First {
    First { euros, buyer: "a b".into() }
}

fn third(cents: u64) -> Third {
    Third { cents, buyer: "a b".into(), note: None }
}

#[test]
fn the_last_of_five_releases_reads_the_messages_of_all() {
    let (project, oldest) = Project::storing(&first(3));
    project.release::<Second>("update");
    assert_mentions(project.refusal(check_of::<Third>(), "Order.cents"), [".migration(..)"]);
    project.release_all(|| of::<Third>().migration(to_cents), "update");
    let fourth = |old: OrderV2| Ok(Fourth { cents: u64::from(old.euros) * 100, customer: old.buyer, note: old.note });
    project.release_all(|| of::<Fourth>().migration(fourth), "update");
    let registry = project.release_all(|| fifth(Registry::builder().strict()), "update");

    let expected = Fifth { cents: 300, given: "a".into(), family: "b".into(), note: None };
    let messages = [
        oldest,
        encode(&Second { buyer: "a b".into(), euros: 3, note: None }),
        encode(&third(300)),
        encode(&Fourth { cents: 300, customer: "a b".into(), note: None }),
        encode(&expected),
    ];
    for message in &messages {
        assert_reads(&registry, message, &expected);
        for end in 10..message.len() {
            assert!(registry.decode::<Fifth>(&message[..end]).is_err());
        }
    }
    assert_eq!(registry.dropped_fields(), BTreeMap::new());
    assert_eq!(registry.types().len(), 1);

    // The lock file remembers which versions need one.
    assert_eq!(project.lock().matches("migrated").count(), 4);
    project.refusal(check_of::<Fifth>(), "Order.given");
}

#[test]
fn a_migration_runs_at_any_depth_among_reordered_fields_and_inside_a_value() {
    named! { "Day":
        struct Before { a: String, orders: BTreeMap<u8, Vec<Option<Box<First>>>>, z: String }
        struct After { z: String, orders: BTreeMap<u8, Vec<Option<Third>>>, a: String }
    }
    #[derive(Codec, Debug)]
    #[codec(name = "Day")]
    struct View<'a> {
        z: &'a str,
        orders: BTreeMap<u8, Vec<Option<Third>>>,
        a: &'a str,
    }
    let orders = BTreeMap::from([(1, Vec::from_iter((0..200).map(|euros| Some(Box::new(first(euros))))))]);
    let (project, message) = Project::storing(&Before { a: "a".into(), orders, z: "z".into() });
    let registry = project.release_all(|| of::<After>().migration(to_cents), "update");
    let orders = BTreeMap::from([(1, Vec::from_iter((0..200).map(|euros| Some(third(euros * 100)))))]);
    assert_reads(&registry, &message, &After { z: "z".into(), orders: orders.clone(), a: "a".into() });
    let view: View = registry.decode(&message).unwrap();
    assert_eq!((view.a, view.z, view.orders), ("a", "z", orders));
    assert_eq!(registry.decode::<(u8, Third)>(&encode(&(7u8, first(1)))).unwrap(), (7, third(100)));

    let writer = of::<First>().register::<Vec<Value>>().build().unwrap();
    let values: Vec<Value> = registry.decode(&writer.encode(&vec![Value::new(first(2))]).unwrap()).unwrap();
    assert_eq!(values[0].downcast_ref(), Some(&third(200)));
}

#[test]
fn a_recursive_type_migrates_whether_its_former_type_holds_itself_or_the_new_one() {
    named! { "Node":
        struct Before { kilos: u8, children: Vec<Before> }
        struct After { grams: u32, children: Vec<After> }
    }
    #[derive(Codec)]
    struct Mixed {
        kilos: u8,
        children: Vec<After>,
    }
    fn whole(old: Before) -> Result<After> {
        Ok(After {
            grams: u32::from(old.kilos) * 1000,
            children: old.children.into_iter().map(whole).collect::<Result<_>>()?,
        })
    }
    let tree =
        (0..50).fold(Before { kilos: 1, children: vec![] }, |child, kilos| Before { kilos, children: vec![child] });
    let builders: [fn() -> RegistryBuilder; 2] = [
        || Registry::builder().migration(whole),
        || {
            Registry::builder()
                .migration(|old: Mixed| Ok(After { grams: u32::from(old.kilos) * 1000, children: old.children }))
        },
    ];
    for builder in builders {
        let (project, message) = Project::storing(&tree);
        assert_reads(&project.release_all(builder, "update"), &message, &whole(tree.clone()).unwrap());
        let shallow = builder().history(&project.lock()).limits(Limits::new().max_depth(20)).build().unwrap();
        assert_eq!(shallow.decode::<After>(&message).unwrap_err().kind(), tuplewire::ErrorKind::Limit);
    }
}

#[test]
fn a_former_type_may_hold_former_versions_of_other_types() {
    named! { "Item": struct OldItem { sku: u8 } struct NewItem { code: String } }
    named! { "Cart": struct Before { item: OldItem } struct After { item: NewItem } }
    #[derive(Codec)]
    struct ItemV1 {
        sku: u8,
    }
    #[derive(Codec)]
    struct CartV1 {
        item: ItemV1,
    }
    let migrate = |old: CartV1| Ok(After { item: NewItem { code: old.item.sku.to_string() } });
    let (project, message) = Project::storing(&Before { item: OldItem { sku: 4 } });
    // An `Item` that was stored by itself has no migration.
    let registry = project.release_all(|| Registry::builder().migration(migrate), "allow:Item");
    assert_reads(&registry, &message, &After { item: NewItem { code: "4".into() } });
}

#[test]
fn a_held_former_type_has_the_aliases_of_the_type_that_it_was() {
    #[derive(Codec, Debug)]
    struct Item(u8);
    #[derive(Codec, Debug, PartialEq)]
    #[codec(namespace = "shop", alias = "Item")]
    struct Article(u16);
    #[derive(Codec)]
    #[codec(namespace = "shop")]
    struct ArticleV1(u8);
    #[derive(Codec, Debug)]
    struct Cart(Item);
    #[derive(Codec, Debug, PartialEq)]
    #[codec(namespace = "shop", alias = "Cart")]
    struct Basket(Vec<Article>);
    #[derive(Codec)]
    struct BasketV1(ArticleV1);
    let (project, message) = Project::storing(&Cart(Item(4)));
    let migrate = |old: BasketV1| Ok(Basket(vec![Article(old.0.0.into())]));
    let registry = project.release_all(|| Registry::builder().migration(migrate), "update");
    assert_reads(&registry, &message, &Basket(vec![Article(4)]));
}

#[test]
fn a_migration_wins_over_a_reading_that_loses_data() {
    named! { "Order": struct Lenient { #[codec(default)] cents: u64, buyer: String } }
    let (project, message) = Project::storing(&first(3));
    let migrate = |old: OrderV2| Ok(Lenient { cents: u64::from(old.euros) * 100, buyer: old.buyer });
    let registry = project.release_all(|| Registry::builder().migration(migrate), "update");
    assert_reads(&registry, &message, &Lenient { cents: 300, buyer: "a b".into() });
    let report = project.run(check_of::<Lenient>(), "update");
    assert!(
        report.findings().iter().any(|it| it.kind() == FindingKind::Lossy && it.path() == "Order.euros"),
        "{report}"
    );
}

#[test]
fn a_migration_wins_though_it_shares_a_loss_with_the_rules() {
    named! { "Order":
        struct WithLegacy { euros: u32, buyer: String, legacy: u8 }
        struct Lenient { cents: Option<u64>, buyer: String }
    }
    let (project, message) = Project::storing(&WithLegacy { euros: 3, buyer: "a b".into(), legacy: 1 });
    project.release::<First>("allow:Order");
    let migrate = |old: OrderV2| Ok(Lenient { cents: Some(u64::from(old.euros) * 100), buyer: old.buyer });
    let registry = project.release_all(|| Registry::builder().migration(migrate), "update");
    assert_reads(&registry, &message, &Lenient { cents: Some(300), buyer: "a b".into() });
}

#[test]
fn a_type_moves_from_the_fallback_or_a_hand_written_codec_to_the_derive() {
    #[derive(Codec, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    #[codec(name = "Spot", serde)]
    struct BySerde(u8, String);
    #[derive(Codec, serde::Serialize, serde::Deserialize)]
    #[codec(serde)]
    struct SpotV1(u8, String);
    #[derive(Codec, serde::Serialize, serde::Deserialize)]
    #[codec(serde)]
    struct Miscopied(u8, Vec<u8>);
    named! { "Spot": struct Derived { level: u8, label: String } }
    let expected = Derived { level: 1, label: "x".into() };

    let project = Project::new();
    project.pass(|| check_of::<BySerde>().samples([BySerde(9, "sample".into())]), "update");
    let wrong = Registry::builder().migration(|old: Miscopied| Ok(Derived { level: old.0, label: String::new() }));
    assert_mentions(project.run(check(wrong), "update"), ["the migration from `Miscopied` fails", "another value"]);
    let migrate = |old: SpotV1| Ok(Derived { level: old.0, label: old.1 });
    let registry = project.release_all(|| Registry::builder().strict().migration(migrate), "update");
    assert_reads(&registry, &encode(&BySerde(1, "x".into())), &expected);

    #[derive(Codec, Debug)]
    #[codec(name = "Spot", with = SpotCodec)]
    struct ByHand(u8);
    struct SpotCodec;
    #[tuplewire::codec(carries(0))]
    impl CodecFor<ByHand> for SpotCodec {
        fn encode(spot: &ByHand, out: &mut Writer) -> Result<()> {
            out.put(&!spot.0)
        }

        fn decode(input: &mut Reader) -> Result<ByHand> {
            Ok(ByHand(!input.get::<u8>()?))
        }
    }
    let (project, message) = Project::storing(&ByHand(1));
    let migrate = |old: ByHand| Ok(Derived { level: old.0, label: "x".into() });
    assert_reads(&project.release_all(|| Registry::builder().migration(migrate), "update"), &message, &expected);
}

#[test]
fn the_check_runs_each_migration_and_a_refusal_has_the_path() {
    let (project, _) = Project::storing(&vec![first(3)]);
    let overflows = || of::<Vec<Third>>().migration(|old: OrderV2| Ok(third(old.euros.strict_mul(100).into())));
    assert_mentions(
        project.run(check(overflows()), "update"),
        ["Order: the migration from `OrderV2` fails", "it panics"],
    );
    assert!(!project.lock().contains("cents"));
    let sample = || OrderV2 { buyer: String::new(), euros: 3, note: None };
    let never = || of::<Vec<Third>>().migration(|_: OrderV2| Err::<Third, _>(Error::custom("never")));
    assert_mentions(project.run(check(never()), ""), ["is not checked", "Check::samples::<OrderV2>"]);
    assert_mentions(project.run(check(never()).samples([sample()]), ""), ["fails", "never"]);
    project.pass(|| check(overflows()).samples([sample()]), "update");

    let careful = |old: OrderV2| old.euros.checked_mul(100).map(|it| third(it.into())).ok_or(Error::custom("too dear"));
    let registry = project.release_all(|| of::<Vec<Third>>().migration(careful), "update");
    let error = registry.decode::<Vec<Third>>(&encode(&vec![first(1), first(u32::MAX)])).unwrap_err();
    assert_mentions(error, ["Vec<Third>[1], at byte 16: too dear", "`OrderV2`"]);
}

#[test]
fn a_migration_that_can_never_run_is_reported() {
    let (project, _) = Project::storing(&first(3));
    let same_names =
        |old: OrderV2| Ok(Second { euros: old.euros.saturating_mul(100), buyer: old.buyer, note: old.note });
    assert_mentions(
        project.refusal(check(Registry::builder().migration(same_names)), "Order"),
        ["never runs", "new name"],
    );

    // The same mistake inside a chain, where the next former type takes the stored version.
    #[derive(Codec)]
    struct OrderV1 {
        euros: u32,
        buyer: String,
        note: Option<String>,
    }
    let doubled = |old: OrderV1| Ok(OrderV2 { euros: old.euros.saturating_mul(2), buyer: old.buyer, note: old.note });
    let chain = Registry::builder().migration(doubled).migration(to_cents);
    let (project, _) = Project::storing(&Second { buyer: "xi".into(), euros: 3, note: None });
    assert_mentions(project.refusal(check(chain), "Order"), ["`OrderV1` never runs", "new name"]);

    let report = Project::new().run(check(Registry::builder().migration(to_cents)), "update");
    assert!(report.is_ok() && report.warnings().any(|warning| warning.contains("`OrderV2`")), "{report}");
}

#[test]
fn migrations_that_do_not_form_chains_are_refused() {
    let refusal = |builder: RegistryBuilder| builder.build().unwrap_err();
    assert_mentions(refusal(Registry::builder().migration(to_cents).migration(to_cents)), ["two migrations"]);
    assert_mentions(refusal(Registry::builder().migration(|old: First| Ok(old))), ["circle"]);
    assert_mentions(refusal(Registry::builder().migration(|old: First| Ok(old.euros))), ["`u32`", "no name"]);
}

#[test]
fn linked_leaves_former_types_out() {
    #[derive(Codec)]
    struct Gone(u8);
    #[derive(Codec)]
    struct Kept(u8);
    let clashes = |builder: RegistryBuilder| builder.linked().build().unwrap_err().to_string();
    assert!(clashes(Registry::builder()).contains("migrations::Second"));
    let migrate = |old: (Second, Gone)| Ok(Kept(old.1.0));
    assert!(!clashes(Registry::builder().migration(migrate)).contains("migrations::Second"));
}

#[test]
fn a_newtype_can_be_put_on_or_taken_off_and_not_exchanged() {
    #[derive(Codec, Clone, Debug, PartialEq)]
    struct Id(u64);
    #[derive(Codec, Clone, Debug, PartialEq)]
    struct Other(u64);
    #[derive(Codec, Clone, Debug, PartialEq)]
    struct Endless(Option<Box<Endless>>);
    named! { "Row":
        struct Plain { id: u64, more: Vec<u32> }
        struct Wrapped { id: Id, more: Vec<Option<Id>> }
        struct Exchanged { id: Other, more: Vec<Option<Id>> }
        struct Unwrapped { id: u64, more: Vec<Option<Id>> }
        struct Looping { id: Endless, more: Vec<u32> }
    }
    let (project, message) = Project::storing(&Plain { id: 7, more: vec![8] });
    project.refusal(check_of::<Looping>(), "Row.id");
    let wrapped = Wrapped { id: Id(7), more: vec![Some(Id(8))] };
    assert_reads(&project.release_all(of::<Wrapped>, "update"), &message, &wrapped);
    assert_reads(&project.registry::<Plain>(), &encode(&wrapped), &Plain { id: 7, more: vec![8] });
    project.refusal(check(of::<Exchanged>().register::<Id>()), "Row.id");
    assert_reads(
        &project.release_all(of::<Unwrapped>, "update"),
        &encode(&wrapped),
        &Unwrapped { id: 7, more: wrapped.more.clone() },
    );
}

#[test]
fn a_migration_from_a_number_comes_before_the_rule_for_newtypes() {
    #[derive(Codec, Clone, Debug, PartialEq)]
    struct Cents(u64);
    named! { "Bill": struct Before { sum: u32 } struct After { sum: Cents } }
    let (project, message) = Project::storing(&Before { sum: 2 });
    let registry =
        project.release_all(|| of::<After>().migration(|euros: u32| Ok(Cents(u64::from(euros) * 100))), "update");
    assert_reads(&registry, &message, &After { sum: Cents(200) });
}

#[test]
fn a_migration_from_a_number_never_gets_the_content_of_a_newtype() {
    #[derive(Codec, Clone, Debug, PartialEq)]
    struct Cents(u64);
    #[derive(Codec, Clone, Debug, PartialEq)]
    struct Metres(u64);
    named! { "Bill":
        struct Required { sum: Cents }
        struct Optional { sum: Option<Cents> }
        struct Unrelated { sum: Metres }
    }
    let from_euros = |euros: u64| Ok(Cents(euros.saturating_mul(100)));
    let (project, message) = Project::storing(&Required { sum: Cents(200) });
    let registry = project.release_all(|| of::<Optional>().migration(from_euros), "update");
    assert_reads(&registry, &message, &Optional { sum: Some(Cents(200)) });
    let from_optional_euros = move |euros: Option<u64>| from_euros(euros.unwrap_or(0));
    project.refusal(check(of::<Required>().migration(from_optional_euros)), "Bill.sum");

    let (project, _) = Project::storing(&Unrelated { sum: Metres(2) });
    project.refusal(check(of::<Required>().register::<Metres>().migration(from_euros)), "Bill.sum");
}

#[test]
fn a_newtype_that_holds_itself_keeps_every_level_when_it_becomes_optional() {
    #[derive(Codec, Clone, Debug, PartialEq)]
    struct List(Option<Box<List>>);
    named! { "Row": struct Required { list: List } struct Optional { list: Option<List> } }
    let list = List(Some(Box::new(List(None))));
    let (required, optional) = (Required { list: list.clone() }, Optional { list: Some(list) });
    let (project, message) = Project::storing(&required);
    assert_reads(&project.release_all(of::<Optional>, "update"), &message, &optional);
    assert_reads(&project.registry::<Required>(), &encode(&optional), &required);
}

#[test]
fn a_migration_from_an_option_of_its_own_type_does_not_lead_back_to_itself() {
    named! { "Address": struct Long { street: String, floor: u8 } struct Short { street: String } }
    named! { "Person":
        struct Optional { home: Option<Long> }
        struct Required { home: Short }
        struct Unrelated { home: u8 }
    }
    let short = |street: &str| Short { street: street.into() };
    let builder = || of::<Required>().migration(move |old: Option<Short>| Ok(old.unwrap_or(short("unknown"))));
    let (project, message) = Project::storing(&Optional { home: None });
    let registry = project.release_all(builder, "allow:Address");
    assert_reads(&registry, &message, &Required { home: short("unknown") });
    let message = encode(&Optional { home: Some(Long { street: "a".into(), floor: 1 }) });
    assert_reads(&registry, &message, &Required { home: short("a") });

    Project::storing(&Unrelated { home: 1 }).0.refusal(check(builder()), "Person.home");
}

#[test]
fn a_stand_in_evolves_as_its_schema() {
    named! { "Link":
        struct Plain { to: String }
        struct Parsed { #[codec(via = Text)] to: url::Url }
        struct Optional { #[codec(via = Option<Text>)] to: Option<url::Url>, #[codec(via = Option<Text>)] from: Option<url::Url> }
    }
    let (project, message) = Project::storing(&Plain { to: "https://example.org/".into() });
    project.release::<Parsed>("");
    let expected = Optional { to: "https://example.org/".parse().ok(), from: None };
    assert_reads(&project.release_all(of::<Optional>, "update"), &message, &expected);
}

#[test]
fn a_field_that_is_dropped_elsewhere_lets_no_set_merge_its_items() {
    use std::collections::BTreeSet;

    named! { "Post":
        struct Stored { numbers: BTreeSet<String>, legacy: u8 }
        struct Today { #[codec(via = BTreeSet<Text>)] numbers: BTreeSet<u32> }
    }
    let writer = Registry::builder().register::<Stored>().build().unwrap();
    let reader = Registry::builder().register::<Today>().build().unwrap();
    reader.learn(&writer.schema_text::<Stored>().unwrap()).unwrap();
    let read = |numbers: [&str; 2]| {
        reader.decode::<Today>(&writer.encode(&Stored { numbers: numbers.map(String::from).into(), legacy: 0 })?)
    };
    assert_eq!(read(["1", "2"]).unwrap().numbers, [1, 2].into());
    assert_mentions(read(["1", "01"]).unwrap_err(), ["Today.numbers[1]", "occurs twice"]);
}
