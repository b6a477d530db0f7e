struct Student;

fn main() {
    let _ = tuplewire::to_vec(&Student);
}
