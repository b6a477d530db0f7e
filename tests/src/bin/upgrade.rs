//! Several builds of one job, for a rolling upgrade. Its arguments are the build, and a file whose arrival ends the input.
//!
//! It uses nothing of the tests' library, which emits `Value`s and so could send any type.

use std::path::PathBuf;

use tuplewire::topology::*;
use tuplewire::{Codec, DecodeOwned, Registry, Settings};

const USERS: [&str; 5] = ["aardvark", "butterfly", "crocodile", "dromedary", "elephant"];

trait Click: Codec + DecodeOwned + Send + 'static {
    fn of(user: &str) -> Self;
    fn user(self) -> String;
}

macro_rules! clicks {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Codec)]
        struct $name {
            user: String,
            $($field: $type),*
        }

        impl Click for $name {
            fn of(user: &str) -> Self {
                Self { user: user.to_owned(), $($field: Default::default()),* }
            }

            fn user(self) -> String {
                self.user
            }
        }
    )*};
}

clicks! {
    First { page: u32 }
    Grown { page: u32, referrer: Option<String> }
    Broken { page: String }
}

#[derive(Codec, PartialEq, Eq, Hash)]
struct Site(u8);

#[derive(Codec, PartialEq, Eq, Hash)]
struct GrownSite(u8, #[codec(default)] u8);

/// No tuple holds these, so they may differ at will.
#[derive(Codec)]
struct Cache(u8);

#[derive(Codec)]
struct OtherCache(String);

fn spout<C: Click, S: Codec + 'static>(task: &Task, end: PathBuf, site: S) -> Result<impl Spout + use<C, S>> {
    struct Clicks<C, S>(Position<usize>, PathBuf, fn(&str) -> C, S);

    impl<C: Click, S: Codec> Spout for Clicks<C, S> {
        fn next(&mut self, out: &mut SpoutCollector) -> Result<Next> {
            let Self(rounds, end, click, site) = self;
            if end.exists() {
                out.emit_on("rounds", (rounds.get().unwrap_or(0),))?;
                return Ok(Next::Done);
            }
            USERS.iter().try_for_each(|user| out.emit((click(user), &*site)).map(drop))?;
            rounds.set(rounds.get().unwrap_or(0) + 1);
            Ok(Next::Idle)
        }
    }

    Ok(Clicks(task.positions("rounds")?.claim(task.index().to_string())?, end, C::of, site))
}

/// Says when tuples flow.
struct Users<C>(Option<std::marker::PhantomData<C>>);

impl<C: Click> Bolt for Users<C> {
    fn execute(&mut self, input: &Tuple, out: &mut Collector) -> Result<()> {
        if self.0.replace(Default::default()).is_none() {
            println!("flowing");
        }
        Ok(out.emit((input.get::<C>("click")?.user(),)).map(drop)?)
    }
}

struct Count(KeyedState<String, usize>);

impl Bolt for Count {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        *self.0.entry(input.get("user")?)?.or_default() += 1;
        Ok(())
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        match out.is_draining() {
            true => Ok(()),
            false => Ok(self.0.iter().try_for_each(|total| out.emit(total).map(drop))?),
        }
    }
}

struct Ignore;

impl Bolt for Ignore {
    fn execute(&mut self, _: &Tuple, _: &mut Collector) -> Result<()> {
        Ok(())
    }
}

fn run<C: Click, S: Codec + DecodeOwned + Send + 'static, Unused: Codec + DecodeOwned + Send + 'static>(
    config: Config,
    end: PathBuf,
    site: fn() -> S,
    state: Option<&'static str>,
) -> Result<()> {
    let mut topology = Topology::builder("upgrade");
    let clicks = topology.spout("clicks", 3, move |task| spout::<C, S>(task, end.clone(), site()));
    clicks.emits(["click", "site"]).emits_on("rounds", ["rounds"]);
    topology.bolt("users", 3, |_| Ok(Users::<C>(None))).shuffle("clicks").emits(["user"]);
    topology
        .bolt("count", 3, move |task| Ok(Count(task.keyed_state(state.ok_or("it cannot open")?)?)))
        .fields("users", ["user"])
        .emits(["user", "total"]);
    topology.bolt("sites", 3, |_| Ok(Ignore)).fields("clicks", ["site"]);
    topology.collect("count").collect(("clicks", "rounds"));
    let registry =
        Registry::builder().register_as::<C>("Click").register_as::<S>("Site").register_as::<Unused>("Cache");
    let report = topology.build()?.run(config.registry(registry.build()?))?;

    println!("drained {}", report.was_drained());
    println!("emitted {}", report.components()["clicks"].emitted);
    println!("dropped {}", report.dropped_fields().values().sum::<u64>());
    println!("rounds {}", report.rows::<(usize,)>(("clicks", "rounds"))?.iter().map(|(rounds,)| rounds).sum::<usize>());
    report.rows::<(&str, usize)>("count")?.iter().for_each(|(user, total)| println!("{user} {total}"));
    Ok(())
}

fn main() -> Result<()> {
    let (settings, arguments) = Settings::from_process()?;
    let (config, end) = (Config::default().settings(settings)?, PathBuf::from(&arguments[1]));
    match &*arguments[0] {
        "first" => run::<First, _, Cache>(config, end, || Site(0), Some("totals")),
        "grown" => run::<Grown, _, OtherCache>(config, end, || Site(0), Some("totals")),
        "broken" => run::<Broken, _, Cache>(config, end, || Site(0), Some("totals")),
        "other-key" => run::<First, _, Cache>(config, end, || GrownSite(0, 0), Some("totals")),
        "unopenable" => run::<First, _, Cache>(config, end, || Site(0), None),
        "other-state" => run::<First, _, Cache>(config, end, || Site(0), Some("sums")),
        other => Err(format!("there is no build {other}").into()),
    }
}
