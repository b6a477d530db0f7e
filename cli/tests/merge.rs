//! The lock file through merges and reverts, in real git repositories and with the commands of the manual.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tuplewire::check::{Check, Report};
use tuplewire::{DecodeOwned, Registry, RegistryBuilder};

/// Modules that each hold one version of some types.
macro_rules! versions {
    ($($module:ident { $($item:item)* })*) => {$(
        #[allow(dead_code)]
        mod $module {
            $(#[derive(tuplewire::Codec, Debug)] $item)*
        }
    )*};
}

versions! {
    base { pub struct Order { pub id: u8 } }
    noted { pub struct Order { pub id: u8, pub note: Option<u8> } }
    tagged { pub struct Order { pub id: u8, pub tag: Option<u8> } }
    both { pub struct Order { id: u8, note: Option<u8>, tag: Option<u8> } }
    refund { pub struct Refund { id: u8 } }
}

fn of<T: DecodeOwned + Send + 'static>() -> RegistryBuilder {
    Registry::builder().register::<T>()
}

/// The block of shell commands in the manual that has this text.
fn manual(text: &str) -> &'static str {
    let blocks = include_str!("../../docs/check.md").split("```sh\n").skip(1);
    blocks.map(|rest| rest.split("```").next().unwrap()).find(|block| block.contains(text)).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

struct Repository(tempfile::TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        repository.sh("git init -q -b main && git config user.name a && git config user.email a@example.com");
        repository.sh("git remote add origin . && git commit --allow-empty -m start");
        repository
    }

    fn with_driver() -> Self {
        let repository = Self::new();
        repository.sh(manual(".gitattributes"));
        repository.sh("git add .gitattributes && git commit -m driver");
        repository
    }

    /// The exit status and all output. Nothing of the user's git settings gets in.
    fn try_sh(&self, script: &str) -> (i32, String) {
        let directory = Path::new(env!("CARGO_BIN_EXE_tuplewire")).parent().unwrap().to_owned();
        let path = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths([directory].into_iter().chain(std::env::split_paths(&path))).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-ec", &format!("exec 2>&1\n{script}")]).current_dir(&self.0).env_clear().env("PATH", path);
        shell.env("HOME", self.0.path()).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
        let output = shell.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let (status, output) = self.try_sh(script);
        assert_eq!(status, 0, "{script}\n{output}");
        output
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("codec.lock")
    }

    fn lock(&self) -> String {
        std::fs::read_to_string(self.path()).unwrap()
    }

    fn check(&self, builder: RegistryBuilder, mode: &str) -> Report {
        Check::new(&builder.build().unwrap()).lock_mode(mode.parse().unwrap()).run(self.path())
    }

    /// Updates the lock file and commits it. The result has that file as its history.
    #[track_caller]
    fn commit(&self, builder: impl Fn() -> RegistryBuilder, mode: &str) -> Registry {
        for mode in [mode, ""] {
            let report = self.check(builder(), mode);
            assert!(report.is_ok(), "{report}");
        }
        self.sh("git add codec.lock && git commit --allow-empty -m types");
        builder().history(&self.lock()).build().unwrap()
    }

    /// Commits `base`, then `main` on that branch, and `topic` on a branch that stays checked out.
    fn fork(&self, [base, main, topic]: [fn() -> RegistryBuilder; 3]) -> [Registry; 3] {
        let base = self.commit(base, "update");
        let main = self.commit(main, "update");
        self.sh("git switch -c topic main~");
        [base, main, self.commit(topic, "update")]
    }

    fn ci(&self) -> (i32, String) {
        self.try_sh(manual("tuplewire diff"))
    }

    /// Merges `main` without a conflict, and commits `merged` without a finding.
    #[track_caller]
    fn merge_main(&self, merged: fn() -> RegistryBuilder) -> Registry {
        self.sh("git merge main");
        assert_has(&self.check(merged(), "").to_string(), &["is out of date"]);
        let registry = self.commit(merged, "update");
        let (status, output) = self.ci();
        assert!(status == 0 && !output.contains("lossy"), "{output}");
        registry
    }
}

#[track_caller]
fn read<T: DecodeOwned + Debug + 'static>(registry: &Registry, message: tuplewire::Result<Vec<u8>>) -> String {
    format!("{:?}", registry.decode::<T>(&message.unwrap()).unwrap())
}

#[track_caller]
fn assert_reads_both(merged: &Registry, main: &Registry, topic: &Registry) {
    let read = |message| read::<both::Order>(merged, message);
    assert_eq!(read(main.encode(&noted::Order { id: 1, note: Some(2) })), "Order { id: 1, note: Some(2), tag: None }");
    assert_eq!(read(topic.encode(&tagged::Order { id: 3, tag: Some(4) })), "Order { id: 3, note: None, tag: Some(4) }");
}

const DIFFERENT_FIELDS: [fn() -> RegistryBuilder; 3] = [of::<base::Order>, of::<noted::Order>, of::<tagged::Order>];

#[test]
fn two_branches_add_different_fields() {
    let repository = Repository::with_driver();
    let [_, main, topic] = repository.fork(DIFFERENT_FIELDS);
    assert_reads_both(&repository.merge_main(of::<both::Order>), &main, &topic);
}

#[test]
fn a_rebase_keeps_both_branches_too() {
    let repository = Repository::with_driver();
    let [_, main, topic] = repository.fork(DIFFERENT_FIELDS);
    assert_has(&repository.sh("git rebase main"), &["Both sides have changed `Order`"]);
    assert_reads_both(&repository.commit(of::<both::Order>, "update"), &main, &topic);
}

#[test]
fn two_branches_each_start_the_file() {
    let repository = Repository::with_driver();
    let main = repository.commit(of::<noted::Order>, "update");
    repository.sh("git switch -c topic main~");
    let topic = repository.commit(of::<tagged::Order>, "update");
    assert_reads_both(&repository.merge_main(of::<both::Order>), &main, &topic);
}

#[test]
fn two_branches_add_the_same_field() {
    versions! { wide { pub struct Order { pub id: u8, pub note: Option<u32> } } }
    let repository = Repository::with_driver();
    let [_, main, _] = repository.fork([of::<base::Order>, of::<noted::Order>, of::<wide::Order>]);
    let merged = repository.merge_main(of::<wide::Order>);
    let message = main.encode(&noted::Order { id: 1, note: Some(2) });
    assert_eq!(read::<wide::Order>(&merged, message), "Order { id: 1, note: Some(2) }");
}

#[test]
fn one_branch_renames_a_field() {
    versions! {
        renamed { pub struct Order { #[codec(alias = "id")] pub number: u8 } }
        merged { pub struct Order { number: u8, tag: Option<u8> } }
    }
    let repository = Repository::with_driver();
    let [base, main, topic] = repository.fork([of::<base::Order>, of::<renamed::Order>, of::<tagged::Order>]);
    let merged = repository.merge_main(of::<merged::Order>);
    let read = |message| read::<merged::Order>(&merged, message);
    assert_eq!(read(base.encode(&base::Order { id: 1 })), "Order { number: 1, tag: None }");
    assert_eq!(read(main.encode(&renamed::Order { number: 2 })), "Order { number: 2, tag: None }");
    assert_eq!(read(topic.encode(&tagged::Order { id: 3, tag: Some(4) })), "Order { number: 3, tag: Some(4) }");
}

#[test]
fn one_branch_changes_a_type_and_the_other_what_it_holds() {
    versions! {
        v1 { pub struct Cart { order: crate::base::Order } }
        inner { pub struct Cart { pub order: crate::noted::Order } }
        outer { pub struct Cart { pub order: crate::base::Order, pub user: Option<u8> } }
        merged { pub struct Cart { order: crate::noted::Order, user: Option<u8> } }
    }
    let repository = Repository::with_driver();
    let [_, main, topic] = repository.fork([of::<v1::Cart>, of::<inner::Cart>, of::<outer::Cart>]);
    let merged = repository.merge_main(of::<merged::Cart>);
    let read = |message| read::<merged::Cart>(&merged, message);
    let message = main.encode(&inner::Cart { order: noted::Order { id: 1, note: Some(2) } });
    assert_eq!(read(message), "Cart { order: Order { id: 1, note: Some(2) }, user: None }");
    let message = topic.encode(&outer::Cart { order: base::Order { id: 3 }, user: Some(4) });
    assert_eq!(read(message), "Cart { order: Order { id: 3, note: None }, user: Some(4) }");
}

#[test]
fn two_branches_change_a_composition_and_its_parts() {
    type Merged = (both::Order, u64);
    let repository = Repository::with_driver();
    let [_, main, topic] =
        repository.fork([of::<(base::Order, u32)>, of::<(noted::Order, u32)>, of::<(tagged::Order, u64)>]);
    let merged = repository.merge_main(of::<Merged>);
    let message = main.encode(&(noted::Order { id: 1, note: Some(2) }, 3u32));
    assert_eq!(read::<Merged>(&merged, message), "(Order { id: 1, note: Some(2), tag: None }, 3)");
    let message = topic.encode(&(tagged::Order { id: 4, tag: Some(5) }, 6u64));
    assert_eq!(read::<Merged>(&merged, message), "(Order { id: 4, note: None, tag: Some(5) }, 6)");
}

#[test]
fn a_conflict_without_the_driver_is_resolved_as_the_error_says() {
    let repository = Repository::new();
    let [_, main, topic] = repository.fork(DIFFERENT_FIELDS);
    assert_eq!(repository.try_sh("git merge main").0, 1);
    assert_has(&repository.check(of::<both::Order>(), "update").to_string(), &["`tuplewire merge --help`"]);
    let commands = manual(":3:");
    assert_has(&repository.sh("tuplewire merge --help"), &commands.lines().collect::<Vec<_>>());
    repository.sh(commands);
    assert_reads_both(&repository.commit(of::<both::Order>, "update"), &main, &topic);
}

#[test]
fn ci_fails_if_a_merge_takes_one_side() {
    let repository = Repository::new();
    let [_, main, topic] = repository.fork(DIFFERENT_FIELDS);
    repository.sh("git merge -s ours main");
    repository.commit(of::<both::Order>, "update");
    let (status, output) = repository.ci();
    assert!(status == 1 && !output.contains("breaking"), "{output}");
    repository.sh(manual("tuplewire merge codec.lock main.lock"));
    assert_reads_both(&repository.commit(of::<both::Order>, "update"), &main, &topic);
    assert_eq!(repository.ci().0, 0);
}

/// The lock file has the reverted version. Its field's loss is a finding, and its messages read once that is accepted.
#[track_caller]
fn assert_revert_is_judged(repository: &Repository, reverted: &Registry, source: fn() -> RegistryBuilder) {
    assert_has(&repository.check(source(), "update").to_string(), &["Order.note", "lossy"]);
    let registry = repository.commit(source, "allow:Order");
    let message = || reverted.encode(&noted::Order { id: 1, note: Some(2) });
    assert_eq!(read::<base::Order>(&registry, message()), "Order { id: 1 }");
    assert_eq!(repository.ci().0, 0);

    versions! { again { pub struct Order { id: u8, #[codec(alias = "note")] note: Option<u32> } } }
    let again = repository.commit(|| of::<again::Order>().register::<refund::Refund>(), "update");
    assert_eq!(read::<again::Order>(&again, message()), "Order { id: 1, note: Some(2) }");
}

#[test]
fn a_revert_of_the_last_change_passes_the_driver_by_and_ci_catches_it() {
    let repository = Repository::with_driver();
    repository.commit(of::<base::Order>, "update");
    let before = repository.lock();
    let reverted = repository.commit(of::<noted::Order>, "update");
    repository.sh("git switch -c topic && git revert HEAD");
    assert_eq!(repository.lock(), before);
    assert!(repository.check(of::<base::Order>(), "").is_ok());

    let header = reverted.encode(&noted::Order { id: 1, note: None }).unwrap();
    let version = format!("version {} of `Order`", hex::encode(&header[5..10]));
    let (status, output) = repository.ci();
    assert_eq!(status, 1);
    assert_has(&output, &[&version, "`tuplewire merge codec.lock main.lock`"]);
    repository.sh("tuplewire merge codec.lock main.lock");
    assert_revert_is_judged(&repository, &reverted, of::<base::Order>);
}

#[test]
fn a_revert_of_an_earlier_change_goes_through_the_driver() {
    let repository = Repository::with_driver();
    repository.commit(of::<base::Order>, "update");
    let reverted = repository.commit(of::<noted::Order>, "update");
    repository.commit(|| of::<noted::Order>().register::<refund::Refund>(), "update");
    let before = repository.lock();
    repository.sh("git switch -c topic");
    // The lock file is all that these commits have, so git finds nothing to commit.
    assert_has(&repository.sh("git revert --no-commit HEAD~"), &["already had every version"]);
    assert_eq!(repository.lock(), before);
    assert_revert_is_judged(&repository, &reverted, || of::<base::Order>().register::<refund::Refund>());
}

#[test]
fn a_driver_that_fails_stops_the_merge_and_leaves_our_file() {
    let repository = Repository::with_driver();
    repository.fork(DIFFERENT_FIELDS);
    let ours = repository.lock();
    repository.sh("git switch main && echo 'field x' >> codec.lock && git commit -am damage && git switch topic");
    let (status, output) = repository.try_sh("git merge main");
    assert_eq!((status, repository.lock()), (1, ours));
    assert_has(&output, &["their side", "expected `name: type`", "Nothing was merged", "CONFLICT"]);
}

#[test]
fn any_number_of_files_are_united_or_none() {
    let repository = Repository::new();
    let [_, main, topic] = repository.fork(DIFFERENT_FIELDS);
    repository
        .sh("git show main:codec.lock > a && git show topic:codec.lock > b && git show main~:codec.lock > codec.lock");
    let before = repository.lock();
    for misuse in ["codec.lock", "codec.lock a absent", "codec.lock a .git/HEAD", "--base absent codec.lock a"] {
        assert_eq!((repository.try_sh(&format!("tuplewire merge {misuse}")).0, &repository.lock()), (2, &before));
    }
    let report = repository.sh("chmod 640 codec.lock && ln -s codec.lock link && tuplewire merge --json link a b");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!((report["added"].as_array().unwrap().len(), &report["changed_on_both_sides"]), (2, &json!(["Order"])));
    assert!(repository.sh("ls -l codec.lock").starts_with("-rw-r-----"));
    assert_reads_both(&repository.commit(of::<both::Order>, "update"), &main, &topic);
}

#[test]
fn a_file_of_format_1_that_gains_nothing_stays_as_it_is() {
    let repository = Repository::new();
    let text = include_str!("../../tests/compatibility/history/format1.lock");
    std::fs::write(repository.path(), text).unwrap();
    repository.sh("cp codec.lock copy && tuplewire merge codec.lock copy");
    assert_eq!(repository.lock(), text);
}

#[test]
fn diff_names_each_kind_of_record_that_has_gone() {
    versions! {
        narrow { #[codec(transparent)] pub struct Id(u32); }
        wide { #[codec(transparent)] pub struct Id(u64); }
    }
    let repository = Repository::new();
    repository.commit(of::<(base::Order, narrow::Id)>, "update");
    repository.commit(of::<(noted::Order, wide::Id)>, "update");
    repository.sh("mv codec.lock old");
    repository.commit(of::<(noted::Order, wide::Id)>, "update");
    let (status, output) = repository.try_sh("tuplewire diff old codec.lock");
    assert!(status == 1 && !output.contains("No changes"), "{output}");
    assert_has(&output, &["of `Order`", "composition `(Order, u32)`", "shape `u32` of the transparent type `Id`"]);

    let (status, output) = repository.try_sh("tuplewire diff --json old codec.lock");
    let document: serde_json::Value = serde_json::from_str(&output).unwrap();
    let gone = document["gone"].as_array().unwrap().iter();
    let gone: Vec<_> = gone.map(|it| [&it["kind"], &it["type"]].map(|text| text.as_str().unwrap())).collect();
    assert_eq!((status, gone), (1, vec![["version", "Order"], ["composition", "(Order, u32)"], ["transparent", "Id"]]));
    assert_has(document["gone"][0]["fix"].as_str().unwrap(), &["tuplewire merge codec.lock old"]);
    assert_eq!(repository.sh("tuplewire merge codec.lock old > log && tuplewire diff old codec.lock"), "No changes.\n");
}

#[test]
fn a_migration_survives_a_merge_and_diff_reports_what_it_loses() {
    versions! {
        former { #[codec(name = "Order")] pub struct OldOrder { pub id: u8 } }
        text { pub struct Order { pub id: String } }
    }
    let migrating =
        || of::<text::Order>().migration(|old: former::OldOrder| Ok(text::Order { id: old.id.to_string() }));
    let repository = Repository::with_driver();
    let noted = repository.commit(of::<noted::Order>, "update");
    repository.commit(|| of::<noted::Order>().register::<refund::Refund>(), "update");
    repository.sh("git switch -c topic main~");
    repository.commit(migrating, "allow:Order");
    assert_has(&repository.lock(), &["    migrated\n    loses Order.note\n"]);
    let (status, output) = repository.ci();
    assert_eq!(status, 1, "`Refund` is not on this branch");
    assert_has(&output, &["Order: migrated", "Order.note: its migration loses this"]);

    repository.sh("git merge main");
    let merged = repository.commit(|| migrating().register::<refund::Refund>(), "");
    assert_eq!(read::<text::Order>(&merged, noted.encode(&noted::Order { id: 7, note: None })), "Order { id: \"7\" }");
    let (status, output) = repository.ci();
    assert_eq!(status, 0, "{output}");
    assert_has(&output, &["Order: migrated", "Order.note: its migration loses this"]);
}
