use tuplewire::{CodecFor, Reader, Result, Writer};

#[derive(Default)]
struct Person {
    age: u32,
    nicknames: Vec<String>,
    email: String,
}

struct PersonCodec;

#[tuplewire::codec(carries(age), omits(nicknames))]
impl CodecFor<Person> for PersonCodec {
    fn encode(person: &Person, out: &mut Writer) -> Result<()> {
        out.put(&person.age)
    }

    fn decode(input: &mut Reader) -> Result<Person> {
        Ok(Person { age: input.get()?, ..Default::default() })
    }
}

fn main() {}
