//! A foreign type that its crate renames.

use tuplewire_tests::assert_mentions;

use crate::project::{Project, check_of, encode};

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Point(u8);

#[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Coord(u8);

versions! {
    first { pub struct Route { #[codec(serde)] pub start: super::Point } }
    renamed { pub struct Route { #[codec(serde)] pub start: super::Coord } }
    pinned { pub struct Route { #[codec(serde, name = "Point")] pub start: super::Coord } }
}

#[test]
fn the_check_names_the_pin_that_keeps_the_messages() {
    let (project, message) = (Project::new(), encode(&first::Route { start: Point(3) }));
    project.pass(|| check_of::<first::Route>().samples([Point(3)]), "update");
    let refusal = project.refusal(check_of::<renamed::Route>().samples([Coord(3)]), "Route.start");
    assert_mentions(refusal, ["put `name = \"Point\"` beside the field's codec"]);
    project.pass(|| check_of::<pinned::Route>().samples([Coord(3)]), "update");
    assert_eq!(project.read::<pinned::Route>(&message).unwrap(), "Route { start: Coord(3) }");
}
