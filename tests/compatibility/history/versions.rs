//! The three releases that the stored files went through.

pub mod first {
    use tuplewire::Codec;

    #[derive(Codec, Debug)]
    pub struct Order {
        pub id: Id,
        pub price: Option<u32>,
        pub state: State,
        pub coupon: Option<String>,
    }

    #[derive(Codec, Debug)]
    #[codec(transparent)]
    pub struct Id(pub u32);

    #[derive(Codec, Debug)]
    pub enum State {
        Open = 1,
        Done = 5,
    }
}

pub mod second {
    use tuplewire::Codec;

    #[derive(Codec, Debug)]
    pub struct Order {
        pub id: Id,
        #[codec(alias = "price")]
        pub net: Option<u32>,
        pub state: State,
        #[codec(default = three)]
        pub retries: u8,
    }

    #[derive(Codec, Debug)]
    #[codec(transparent)]
    pub struct Id(pub u64);

    #[derive(Codec, Debug)]
    pub enum State {
        Open = 1,
        #[codec(alias = "Done")]
        Shipped = 5,
    }

    pub fn three() -> u8 {
        3
    }
}

pub mod third {
    use std::marker::PhantomData;

    use tuplewire::Codec;

    use super::second::three;
    pub use super::second::{Id, State};

    #[derive(Codec, Debug)]
    #[codec(alias = "Order")]
    pub struct Purchase {
        pub state: State,
        pub id: Id,
        pub price: Option<u32>,
        pub net: Option<u32>,
        #[codec(default = three)]
        pub retries: u8,
        pub buyer: Option<Key<Account>>,
    }

    #[derive(Codec, Debug)]
    pub struct Key<T>(#[codec(skip)] PhantomData<T>, pub u8);

    #[derive(Codec, Debug)]
    #[codec(name = "User")]
    pub struct Account {}
}
