struct Student;

#[derive(tuplewire::Codec)]
struct Person {
    age: u32,
    student: Student,
}

fn main() {}
