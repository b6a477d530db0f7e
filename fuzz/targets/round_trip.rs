//! Any value, out and back.
#![no_main]

use tuplewire_fuzz::Any;

libfuzzer_sys::fuzz_target!(|value: Any| {
    let expected = postcard::to_stdvec(&value).unwrap();
    match tuplewire::to_vec(&value) {
        Ok(body) => {
            assert_eq!(body, expected);
            assert_eq!(postcard::to_stdvec(&tuplewire::from_slice::<Any>(&body).unwrap()).unwrap(), expected);
        }
        Err(error) => assert_eq!(error.kind(), tuplewire::ErrorKind::Limit),
    }
});
