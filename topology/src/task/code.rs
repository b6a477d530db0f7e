//! The user's functions that make a topology's tasks.

use super::inputs::AnyBolt;
use super::router::MakeGrouping;
use super::{Spout, Task};
use crate::Result;

#[derive(Default)]
pub(crate) struct Code {
    /// For each declared component.
    pub factories: Vec<Factory>,
    /// For each custom grouping.
    pub groupings: Vec<MakeGrouping>,
}

type Open<T> = Box<dyn Fn(&Task) -> Result<Box<T>> + Send + Sync>;

pub(crate) enum Factory {
    Spout(Open<dyn Spout>),
    Bolt(Open<dyn AnyBolt>),
}
