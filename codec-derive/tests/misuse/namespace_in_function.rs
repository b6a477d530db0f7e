fn main() {
    tuplewire::namespace!("local");
}
