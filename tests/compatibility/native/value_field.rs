//! A `Value` as a field, which the first release lacked.

use tuplewire::{Registry, Value};

#[test]
fn a_value_holds_a_whole_message() {
    let registry = Registry::builder().build().unwrap();
    let message = "a140281478b058f85cc4 0c a142cff6a457ece2198c ac02".replace(' ', "");
    assert_eq!(hex::encode(registry.encode(&(Value::new(300u32),)).unwrap()), message);
    let (value,): (Value,) = registry.decode(&hex::decode(message).unwrap()).unwrap();
    assert_eq!(value.downcast_ref(), Some(&300u32));
}
