//! The user's own values for a type, with that type erased.

use std::any::{Any, type_name};
use std::fmt::Debug;
use std::rc::Rc;

use proptest::strategy::{BoxedStrategy, Strategy};

use crate::cases::Failure;
use crate::compare::changed;

pub struct Given {
    pub rust_name: &'static str,
    pub samples: Vec<Rc<dyn Any>>,
    pub strategy: Option<BoxedStrategy<Rc<dyn Any>>>,
    pub comparer: Option<Comparer>,
}

#[derive(Clone, Copy)]
pub struct Comparer {
    pub equal: fn(&dyn Any, &dyn Any) -> bool,
    pub show: fn(&dyn Any) -> String,
}

impl Given {
    pub fn new<T>() -> Self {
        Self { rust_name: type_name::<T>(), samples: Vec::new(), strategy: None, comparer: None }
    }

    pub fn add<T: 'static>(&mut self, samples: impl IntoIterator<Item = T>) {
        self.samples.extend(samples.into_iter().map(|sample| Rc::new(sample) as Rc<dyn Any>));
    }

    pub fn add_comparable<T: PartialEq + Debug + 'static>(&mut self, samples: impl IntoIterator<Item = T>) {
        self.add(samples);
        self.comparer = Some(Comparer {
            equal: |a, b| a.downcast_ref::<T>() == b.downcast_ref::<T>(),
            show: |value| value.downcast_ref::<T>().map(|value| format!("{value:?}")).unwrap_or_default(),
        });
    }

    pub fn show(&self, value: &dyn Any) -> String {
        self.comparer.map_or_else(|| "a sample".to_owned(), |comparer| (comparer.show)(value))
    }

    /// Fails with `Unfit` if the values cannot be compared.
    pub fn compare(&self, sent: &dyn Any, arrived: &dyn Any) -> Result<(), Failure> {
        let Comparer { equal, show } = self.comparer.ok_or(Failure::Unfit)?;
        // A NaN is unequal to itself, and then the text decides.
        let is_same = equal(sent, arrived) || (!equal(sent, sent) && show(sent) == show(arrived));
        if is_same { Ok(()) } else { Err(changed("", &show(sent), &show(arrived))) }
    }

    /// The samples, and the values that the strategy gives in every run.
    pub fn values(&self) -> Vec<Rc<dyn Any>> {
        let mut values = self.samples.clone();
        if let Some(strategy) = &self.strategy {
            let _ = crate::cases::run(strategy, |value| {
                values.push(value);
                Ok(())
            });
        }
        values
    }

    pub fn set_strategy<T: PartialEq + Debug + 'static>(&mut self, strategy: impl Strategy<Value = T> + 'static) {
        self.add_comparable::<T>([]);
        self.strategy = Some(strategy.prop_map(|value| Rc::new(value) as Rc<dyn Any>).boxed());
    }
}
