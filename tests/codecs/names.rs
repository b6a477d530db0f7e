//! Namespaces, and the names that fields pin.

use tuplewire::{Codec, DecodeOwned, Registry, RegistryBuilder};
use tuplewire_tests::assert_mentions;

mod orders {
    use tuplewire::Codec;

    #[derive(Codec)]
    pub struct Created(pub String);

    // Its place among the module's items makes no difference.
    tuplewire::namespace!("orders");

    #[derive(Codec)]
    #[codec(name = "Created")]
    pub struct CreatedView<'a>(pub &'a str);

    #[derive(Codec)]
    pub struct Page<T>(T);

    #[derive(Codec)]
    #[codec(name = "com.shop.Invoice")]
    pub struct Invoice;

    #[derive(Codec)]
    #[codec(namespace = "billing")]
    pub struct Paid;

    #[derive(Codec)]
    #[codec(namespace = "")]
    pub struct Unspaced;

    pub mod inner {
        #[derive(tuplewire::Codec)]
        pub struct Line;
    }

    pub mod returns {
        tuplewire::namespace!("orders.returns", crate = tuplewire);

        #[derive(tuplewire::Codec)]
        pub struct Refund;
    }
}

/// Its path starts as that of `orders` does.
mod orders_before {
    #[derive(tuplewire::Codec)]
    pub struct Archived;
}

mod users {
    tuplewire::namespace!("users");

    #[derive(tuplewire::Codec)]
    pub struct Created(pub String);
}

fn names(builder: RegistryBuilder) -> Vec<String> {
    builder.build().unwrap().types().iter().map(|info| info.name().to_owned()).collect()
}

fn of<T: DecodeOwned + Send + 'static>() -> RegistryBuilder {
    Registry::builder().register::<T>()
}

#[test]
fn the_innermost_namespace_decides() {
    assert_eq!(names(of::<orders::Page<users::Created>>()), ["orders.Page<users.Created>", "users.Created"]);
    assert_eq!(names(of::<orders::inner::Line>()), ["orders.Line"]);
    assert_eq!(names(of::<orders::returns::Refund>()), ["orders.returns.Refund"]);
    assert_eq!(names(of::<orders::Invoice>()), ["com.shop.Invoice"]);
    assert_eq!(names(of::<orders::Paid>()), ["billing.Paid"]);
    assert_eq!(names(of::<orders::Unspaced>()), ["Unspaced"]);
    assert_eq!(names(of::<orders_before::Archived>()), ["Archived"]);
    assert_eq!(names(Registry::builder().register_as::<orders::Created>("Chosen")), ["Chosen"]);
}

#[test]
fn two_namespaces_keep_one_name_apart() {
    let registry = of::<orders::Created>().register::<users::Created>().build().unwrap();
    let message = registry.encode(&orders::Created("a".into())).unwrap();
    assert!(registry.decode_any(&message).unwrap().is::<orders::Created>());
    assert_eq!(registry.decode::<orders::CreatedView>(&message).unwrap().0, "a");
    assert_mentions(
        registry.decode::<users::Created>(&message).err().unwrap(),
        ["`orders.Created`, not `users.Created`"],
    );
}

#[test]
fn a_clash_offers_a_namespace() {
    #[derive(Codec)]
    struct Archived;
    let error = of::<Archived>().register::<orders_before::Archived>().build().unwrap_err();
    assert_mentions(error, ["two types are named `Archived`", "`tuplewire::namespace!(\"..\")`"]);
}

#[test]
fn a_config_file_names_a_type_with_or_without_its_namespace() {
    let named = |name| Registry::builder().register_named(name, None);
    assert_eq!(names(named("users.Created")), ["users.Created"]);
    assert_eq!(names(named("codecs::names::users::Created")), ["users.Created"]);
    assert_eq!(names(named("Refund")), ["orders.returns.Refund"]);
    assert_mentions(named("Created").build().unwrap_err(), ["ambiguous", "`codecs.names.users.Created`"]);
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Point(u8);

/// What a dependency has renamed `Point` to.
#[derive(serde::Serialize, serde::Deserialize)]
struct Coord(u8);

struct Plain;

impl tuplewire::CodecFor<Point> for Plain {
    fn encode(point: &Point, out: &mut tuplewire::Writer) -> tuplewire::Result<()> {
        out.put(&point.0)
    }

    fn decode(input: &mut tuplewire::Reader) -> tuplewire::Result<Point> {
        input.get().map(Point)
    }
}

impl tuplewire::CodecFor<Coord> for Plain {
    fn encode(coord: &Coord, out: &mut tuplewire::Writer) -> tuplewire::Result<()> {
        out.put(&coord.0)
    }

    fn decode(input: &mut tuplewire::Reader) -> tuplewire::Result<Coord> {
        input.get().map(Coord)
    }
}

#[test]
fn a_pinned_name_outlasts_a_rename() {
    #[derive(Codec)]
    #[codec(transparent)]
    struct Wrapped(#[codec(serde, name = "Point")] Coord);
    #[derive(Codec)]
    struct Route(#[codec(with = Plain)] Point, #[codec(serde)] Vec<(u8, Point)>, #[codec(serde)] Point);
    #[derive(Codec)]
    #[codec(name = "Route")]
    struct Pinned(
        #[codec(with = Plain, name = "Point")] Coord,
        #[codec(serde, name = "Vec<(u8, Point)>")] Vec<(u8, Coord)>,
        Wrapped,
    );
    let message = of::<Route>().build().unwrap().encode(&Route(Point(1), vec![(2, Point(3))], Point(4))).unwrap();
    let Pinned(first, list, last) = of::<Pinned>().build().unwrap().decode(&message).unwrap();
    assert_eq!((first.0, list[0].1.0, last.0.0), (1, 3, 4));
}

#[test]
fn a_pin_is_for_its_own_field() {
    #[derive(Codec)]
    struct Three<T>(
        #[codec(with = Plain, name = "A")] Point,
        #[codec(with = Plain, name = "B")] Point,
        #[codec(with = Plain)] Point,
        T,
    );
    let schema = format!("{:#}", of::<Three<u8>>().build().unwrap().types()[0]);
    assert_mentions(schema, ["0: Plain<A>, 1: Plain<B>, 2: Plain<Point>"]);
}

#[test]
fn two_types_cannot_pin_one_name() {
    #[derive(Codec)]
    struct Both(#[codec(with = Plain)] Point, #[codec(with = Plain, name = "Point")] Coord);
    assert_mentions(of::<Both>().build().unwrap_err(), ["two types are named `Plain<Point>`", "`name = \"..\"`"]);
}
