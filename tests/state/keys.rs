//! Which keys a task may have, and which state a start needs claimed.

use std::hash::Hash;

use tuplewire::Codec;
use tuplewire::topology::{BoltBuilder, Config, ErrorKind, KeyedState, Next, Report, Result, Task, Topology, Tuple};
use tuplewire_tests::{assert_mentions, bolt, sorted, spout};

use crate::{Item, NEVER, config, entries, numbers, plain, store};

/// Counts twenty tuples by `key`, and gives the count after each.
fn count<K: Item + Hash + Eq>(
    config: Config,
    tasks: usize,
    subscribe: fn(BoltBuilder<'_>) -> BoltBuilder<'_>,
    key: fn(&Tuple) -> Result<K, tuplewire::topology::Error>,
) -> Result<Vec<u64>> {
    let mut topology = Topology::builder("keys");
    let clicks = |mut rest: std::ops::Range<u64>| {
        spout(move |out| {
            let Some(number) = rest.next() else { return Ok(Next::Done) };
            out.emit((number, format!("page {number}"), -(number as f64)))?;
            Ok(Next::More)
        })
    };
    topology.spout("clicks", 1, move |_| clicks(0..20)).emits(["user", "page", "score"]);
    let open = move |task: &Task| {
        let mut totals: KeyedState<K, u64> = task.keyed_state("totals")?;
        bolt(move |input, out| {
            Ok(out.emit((*totals.entry(key(input)?)?.and_modify(|it| *it += 1).or_insert(1),)).map(drop)?)
        })
    };
    subscribe(topology.bolt("count", tasks, open)).emits(["total"]);
    topology.collect("count");
    Ok(topology.build()?.run_local(config)?.rows::<(u64,)>("count")?.into_iter().map(|(total,)| total).collect())
}

#[test]
fn a_key_that_the_grouping_sends_elsewhere_is_an_error_even_without_checkpoints() {
    let by_page = count::<String>(plain(), 2, |it| it.fields("clicks", ["user"]), |input| input.get("page"));
    assert_mentions(by_page.unwrap_err(), ["`totals` of `count` belongs to task", "`fields (user)`", "`String`"]);
    let signed = |input: &Tuple| input.get::<u64>("user").map(u64::cast_signed);
    let by_signed = count::<i64>(plain(), 2, |it| it.fields("clicks", ["user"]), signed);
    assert_mentions(by_signed.unwrap_err(), ["belongs to task", "of the same type"]);
}

#[test]
fn a_grouping_that_places_no_keys_is_refused_at_the_start() {
    let user = |input: &Tuple| input.get::<u64>("user");
    let shuffled = count(plain(), 2, |it| it.shuffle("clicks"), user);
    assert_mentions(shuffled.unwrap_err(), ["needs a `fields` or `global` grouping", "`shuffle`"]);
    let partial = count(plain(), 2, |it| it.partial_key("clicks", ["user"]), user);
    assert_mentions(partial.unwrap_err(), ["needs a `fields` or `global` grouping"]);
    let too_short = count(plain(), 1, |it| it.fields("clicks", ["user", "page"]), user);
    assert_mentions(too_short.unwrap_err(), ["has keys of `u64`", "a tuple of 2 values"]);
}

#[test]
fn keys_follow_their_tuples_when_the_grouping_and_the_tasks_change() {
    type Key = (ordered_float::OrderedFloat<f64>, String);
    let (directory, key) =
        (tempfile::tempdir().unwrap(), |input: &Tuple| Ok((input.get("score")?, input.get("page")?)));
    let by_both: fn(BoltBuilder<'_>) -> BoltBuilder<'_> = |it| it.fields("clicks", ["score", "page"]);
    let runs =
        [(3, by_both), (5, by_both), (2, |it| it.global("clicks")), (1, |it| it.shuffle("clicks")), (4, by_both)];
    for (run, (tasks, subscribe)) in (1..).zip(runs) {
        assert_eq!(count::<Key>(config(&directory, NEVER), tasks, subscribe, key).unwrap(), [run; 20]);
    }
}

#[test]
fn the_methods_of_a_map_all_reach_the_checkpoint() {
    type Step = fn(&mut KeyedState<String, u64>);
    let steps: [(Step, &[u64]); 9] = [
        (|state| (1..=9).for_each(|it| _ = state.insert(it.to_string(), it).unwrap()), &[1, 2, 3, 4, 5, 6, 7, 8, 9]),
        (|state| *state.get_mut("1").unwrap().unwrap() = 10, &[2, 3, 4, 5, 6, 7, 8, 9, 10]),
        (|state| assert_eq!(state.remove("2").unwrap(), Some(2)), &[3, 4, 5, 6, 7, 8, 9, 10]),
        (|state| _ = state.remove("3").and_then(|_| state.insert("3".into(), 30)), &[4, 5, 6, 7, 8, 9, 10, 30]),
        (|state| state.values_mut().for_each(|it| *it += 1), &[5, 6, 7, 8, 9, 10, 11, 31]),
        (|state| state.retain(|_, it| *it > 9), &[10, 11, 31]),
        (|state| assert_eq!((state.drain().count(), state.contains_key("1").unwrap()), (3, false)), &[]),
        (|state| assert_eq!(*state.entry("a".into()).unwrap().or_insert_with(|| 1), 1), &[1]),
        (|state| state.clear(), &[]),
    ];
    let directory = tempfile::tempdir().unwrap();
    for (step, expected) in steps {
        let mut topology = Topology::builder("steps");
        topology.spout("changes", 1, |_| spout(|out| Ok(out.emit(()).map(|_| Next::Done)?))).emits([""; 0]);
        let open = move |task: &Task| {
            let mut state = task.keyed_state("entries")?;
            bolt(move |_, _| {
                step(&mut state);
                Ok(())
            })
        };
        topology.bolt("store", 1, open).global("changes");
        topology.build().unwrap().run_local(config(&directory, NEVER)).unwrap();
        let found = entries::<String, u64>(store::<String, u64>(config(&directory, NEVER), 1, Vec::new()));
        assert_eq!(sorted(found.into_iter().map(|(_, value)| value)), expected);
    }
}

fn opening(config: Config, open: impl Fn(&Task) -> Result<()> + Send + Sync + 'static) -> Result<Report> {
    let mut topology = Topology::builder("opening");
    topology.spout("changes", 1, |_| spout(|out| Ok(out.emit((1u8,)).map(|_| Next::Done)?))).emits(["key"]);
    topology.bolt("store", 2, move |task| open(task).and_then(|()| bolt(|_, _| Ok(())))).fields("changes", ["key"]);
    Ok(topology.build()?.run_local(config)?)
}

#[test]
fn state_that_could_not_be_saved_is_refused_when_it_is_asked_for() {
    #[derive(Codec)]
    struct Unknown(u8);

    let refusal = |open: fn(&Task) -> Result<()>| opening(plain(), open).unwrap_err();
    let unknown = refusal(|task| Ok(task.keyed_state::<u8, Unknown>("a").map(drop)?));
    assert_mentions(unknown, ["the state `a` could not be saved", "`Unknown` is not registered"]);
    let twice = refusal(|task| Ok(task.keyed_state::<u8, u8>("a").and(task.keyed_state::<u8, u8>("a")).map(drop)?));
    assert_mentions(twice, ["asked for it before"]);
    assert_mentions(refusal(|task| Ok(task.positions::<u8>("a").map(drop)?)), ["positions are for spouts"]);
    let elsewhere = refusal(|task| {
        Ok(std::thread::scope(|it| it.spawn(|| task.keyed_state::<u8, u8>("a").map(drop)).join().unwrap())?)
    });
    assert_mentions(elsewhere, ["in the closure that opens the task"]);
    let outside = refusal(|task| Ok(task.keyed_state::<u8, u8>("a").map(|mut state| _ = state.values_mut())?));
    assert_mentions(outside, ["a field of the bolt"]);
}

#[test]
fn state_that_nobody_claims_stops_the_start_unless_its_loss_is_allowed() {
    let directory = tempfile::tempdir().unwrap();
    store(config(&directory, NEVER), 2, vec![(1u8, Some(2u8))]).unwrap();
    let renamed = |task: &Task| Ok(task.keyed_state::<u8, u8>("renamed").map(drop)?);
    let error = opening(config(&directory, NEVER).restarts(9), renamed).unwrap_err();
    assert_mentions(&error, ["no task claims: the keyed state `entries` of `store`", "allow_state_loss"]);
    assert_eq!(error.downcast::<tuplewire::topology::Error>().unwrap().kind(), ErrorKind::Config);

    let in_one =
        |task: &Task| Ok((task.index() == 0).then(|| task.keyed_state::<u8, u8>("entries")).transpose().map(drop)?);
    assert_mentions(opening(config(&directory, NEVER), in_one).unwrap_err(), ["only some tasks of `store`"]);

    let kept = || entries::<u8, u8>(store::<u8, u8>(config(&directory, NEVER), 2, Vec::new()));
    assert_eq!(kept(), [(1, 2)]);
    opening(config(&directory, NEVER).allow_state_loss(true), renamed).unwrap();
    assert_eq!(kept(), []);
}

#[test]
fn each_saved_partition_needs_exactly_one_task_before_anything_is_emitted() {
    let directory = tempfile::tempdir().unwrap();
    let mut topology = Topology::builder("partitions");
    topology.spout("numbers", 2, |task| numbers(task, 10)).emits(["number"]);
    topology.build().unwrap().run_local(config(&directory, NEVER)).unwrap();
    let claiming = |partitions: fn(usize) -> std::ops::Range<u8>| {
        let mut topology = Topology::builder("partitions");
        topology.spout("numbers", 2, move |task| {
            let mut positions = task.positions::<u64>("next")?;
            partitions(task.index()).try_for_each(|partition| positions.claim(partition.to_string()).map(drop))?;
            spout(|_| Err("it has started".into()))
        });
        topology.build().unwrap().run_local(config(&directory, NEVER).workers(2)).unwrap_err()
    };
    assert_mentions(claiming(|task| [0..2, 2..4][task].clone()), ["the position of \"4\" in `next` of `numbers`"]);
    assert_mentions(
        claiming(|task| [0..3, 2..5][task].clone()),
        ["0 and 1 of `numbers` both claim the partition \"2\""],
    );
    assert_mentions(claiming(|task| [0..3, 3..5][task].clone()), ["it has started"]);
}
