use std::collections::HashSet;

use tuplewire::Codec;

struct Student;

#[derive(Codec)]
struct Person {
    age: u32,
    student: Student,
}

#[derive(Codec)]
enum Group<'a> {
    Class(u8, Vec<Option<Student>>),
    Marks { marks: &'a [u32] },
    Scores(HashSet<f32>),
}

#[derive(Codec)]
struct Chosen {
    #[codec(fixed)]
    gaps: Vec<Option<u32>>,
    #[codec(with = Student)]
    number: u8,
    #[codec(serde)]
    student: Student,
}

#[derive(Codec)]
#[codec(serde)]
struct Whole;

// Using the types adds no error.
fn main() {
    let body = tuplewire::to_vec(&Person { age: 1, student: Student }).unwrap();
    let _: (Person, Group, Chosen, Whole) = tuplewire::from_slice(&body).unwrap();
}
