//! Sends one person from a spout to a bolt in another process, by each way that a type can travel.

use std::collections::LinkedList;
use std::fmt::Debug;

use clap::{Parser, ValueEnum};
use tuplewire::topology::{Bolt, Collector, Config, Result, Topology, Tuple};
use tuplewire::{Codec, CodecFor, DecodeOwned, Reader, Registry, RegistryBuilder, Writer};

#[derive(Parser)]
struct Arguments {
    #[arg(default_value = "derived")]
    way: Way,
    #[arg(long, default_value_t = 2)]
    workers: usize,
}

#[derive(Clone, ValueEnum)]
enum Way {
    /// Every field, by the derive
    Derived,
    /// The type is not registered, so the emit fails
    Unregistered,
    /// The student goes through serde, with a warning
    Fallback,
    /// As `fallback`, in strict mode, which refuses to start
    Strict,
    /// A codec that carries only the age and the student
    HandWritten,
}

#[derive(Codec, Debug, Default, serde::Serialize, serde::Deserialize)]
struct Student {
    name: String,
}

#[derive(Codec, Debug, Default)]
struct Person {
    age: u32,
    student: Student,
    array_list: Vec<String>,
    linked_list: LinkedList<String>,
}

mod by_serde {
    use super::{Codec, LinkedList, Student};

    #[derive(Codec, Debug)]
    pub struct Person {
        pub age: u32,
        #[codec(serde)]
        pub student: Student,
        pub array_list: Vec<String>,
        pub linked_list: LinkedList<String>,
    }
}

struct PersonCodec;

// Add a field to `Person`, and this fails to compile until one of the two lists has it.
#[tuplewire::codec(carries(age, student), omits(array_list, linked_list))]
impl CodecFor<Person> for PersonCodec {
    fn encode(person: &Person, out: &mut Writer) -> tuplewire::Result<()> {
        out.put(&person.age)?;
        out.put(&person.student)
    }

    fn decode(input: &mut Reader) -> tuplewire::Result<Person> {
        Ok(Person { age: input.get()?, student: input.get()?, ..Person::default() })
    }
}

struct Show<P>(std::marker::PhantomData<P>);

impl<P: DecodeOwned + Debug> Bolt for Show<P> {
    fn execute(&mut self, input: &Tuple, _: &mut Collector) -> Result<()> {
        println!("{:?}", input.get::<P>("person")?);
        Ok(())
    }
}

fn send<P: DecodeOwned + Debug + Send + Sync + 'static>(
    person: P,
    registry: RegistryBuilder,
    workers: usize,
) -> Result<()> {
    let mut topology = Topology::builder("person");
    topology.spout_of("people", [(person,)]).emits(["person"]);
    topology.bolt("show", 1, |_| Ok(Show::<P>(Default::default()))).shuffle("people");
    topology.build()?.run(Config::default().workers(workers).registry(registry.build()?))?;
    Ok(())
}

fn main() -> Result<()> {
    let Arguments { way, workers } = Arguments::parse();
    let age = 100;
    let student = Student { name: "xiaoxi".to_owned() };
    let array_list = vec!["ArrayList中的xiaoxi".to_owned()];
    let linked_list = ["linkedList中的xiaoxi".to_owned()].into();
    let registry = match way {
        Way::Derived => Registry::builder().register::<Person>(),
        Way::Unregistered => Registry::builder(),
        Way::Fallback => Registry::builder().register::<by_serde::Person>(),
        Way::Strict => Registry::builder().register::<by_serde::Person>().strict(),
        Way::HandWritten => Registry::builder().register_with::<Person, PersonCodec>(),
    };
    match way {
        Way::Fallback | Way::Strict => {
            send(by_serde::Person { age, student, array_list, linked_list }, registry, workers)
        }
        _ => send(Person { age, student, array_list, linked_list }, registry, workers),
    }
}
