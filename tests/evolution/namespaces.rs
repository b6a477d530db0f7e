//! Types whose messages were stored before they had a namespace.

use tuplewire::{Registry, RegistryBuilder};
use tuplewire_tests::assert_mentions;

use crate::project::{Project, check, check_of, encode, goes_to, of};

versions! {
    old_orders { pub struct Created { pub id: u64 } }
    old_users { pub struct Created { pub id: u64, pub name: Option<String> } }
    unaliased { #[codec(namespace = "orders")] pub struct Created { pub id: u64 } }
    orders { #[codec(namespace = "orders", alias = "Created")] pub struct Created { pub id: u64 } }
    users { #[codec(namespace = "users", alias = "Created")] pub struct Created { pub id: u64, pub name: Option<String> } }
    flat {
        #[codec(transparent)] pub struct Id(pub u32);
        pub struct Item(pub Id);
        pub struct Page<T>(pub Vec<T>);
    }
}

mod shop {
    tuplewire::namespace!("shop");

    #[derive(tuplewire::Codec, Debug)]
    #[codec(transparent)]
    pub struct Id(u32);

    #[derive(tuplewire::Codec, Debug)]
    #[codec(alias = "Item")]
    pub struct Item(Id);

    #[derive(tuplewire::Codec, Debug)]
    #[codec(alias = "Page")]
    pub struct Page<T>(Vec<T>);
}

fn both() -> RegistryBuilder {
    of::<orders::Created>().register::<users::Created>()
}

fn old_user() -> old_users::Created {
    old_users::Created { id: 2, name: Some("xi".into()) }
}

#[test]
fn the_check_names_the_alias_that_a_namespace_needs() {
    let (project, message) = Project::storing(&old_orders::Created { id: 1 });
    let refusal = project.refusal(check_of::<unaliased::Created>(), "Created");
    assert_mentions(refusal, ["if it is now `orders.Created`, give that type `#[codec(alias = \"Created\")]`"]);
    project.release::<orders::Created>("update");
    assert_eq!(project.read::<orders::Created>(&message).unwrap(), "Created { id: 1 }");
}

#[test]
fn generic_and_transparent_types_follow() {
    let (project, message) = Project::storing(&flat::Page(vec![flat::Item(flat::Id(4))]));
    project.release::<shop::Page<shop::Item>>("update");
    assert_mentions(project.lock(), ["type shop.Page<shop.Item>", "transparent shop.Id"]);
    assert_eq!(project.read::<shop::Page<shop::Item>>(&message).unwrap(), "Page([Item(Id(4))])");
}

#[track_caller]
fn assert_is_a_users(registry: &Registry, message: &[u8]) {
    assert!(goes_to::<users::Created>(registry, message));
    assert!(registry.decode::<orders::Created>(message).is_err());
}

#[test]
fn each_lock_file_keeps_its_own_heir() {
    let ((of_orders, order), (of_users, user)) =
        (Project::storing(&old_orders::Created { id: 1 }), Project::storing(&old_user()));
    of_orders.release::<orders::Created>("update");
    of_users.release::<users::Created>("update");
    let registry = both().history(&of_orders.lock()).history(&of_users.lock()).build().unwrap();
    assert_is_a_users(&registry, &user);
    assert!(goes_to::<orders::Created>(&registry, &order) && registry.decode::<users::Created>(&order).is_err());
}

#[test]
fn only_one_of_two_namespaces_gets_the_stored_messages() {
    let (project, message) = Project::storing(&old_user());
    let refusal = project.refusal(check(both()), "Created");
    assert_mentions(
        refusal,
        ["`orders.Created` and `users.Created` each have this name as an alias", "for one update"],
    );
    project.release::<users::Created>("update");
    let registry = project.release_all(both, "update");
    assert_is_a_users(&registry, &message);

    let old_reader = project.registry::<old_users::Created>();
    assert!(old_reader.decode::<old_users::Created>(&encode(&users::Created { id: 1, name: None })).is_ok());
    assert!(old_reader.decode::<old_users::Created>(&encode(&orders::Created { id: 1 })).is_err());
}

#[test]
fn a_list_goes_to_the_heir_of_its_items() {
    let ((of_orders, _), (of_users, message)) =
        (Project::storing(&vec![old_orders::Created { id: 1 }]), Project::storing(&vec![old_user()]));
    of_orders.release::<Vec<orders::Created>>("update");
    of_users.release::<Vec<users::Created>>("update");
    let lists = of::<Vec<orders::Created>>().register::<Vec<users::Created>>();
    let registry = lists.history(&of_orders.lock()).history(&of_users.lock()).build().unwrap();
    assert!(goes_to::<Vec<users::Created>>(&registry, &message));
    assert!(registry.decode::<Vec<orders::Created>>(&message).is_err());
}
