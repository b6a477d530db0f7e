//! The account of one read.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

use tuplewire_core::internal::{Budget, EMPTY_ITEM_COST, ensure_stack};
use tuplewire_core::{Error, Result};

use super::buffering::{BufferUse, Buffering};
use super::growth::Growth;
use crate::failure::Failure;

/// No real payload has more items than this for each byte. Any further ones take no bytes at all.
const ITEMS_PER_BYTE: usize = 8;

// `Deserialize` and `de::Error` take no argument that could carry it.
thread_local! {
    static METER: RefCell<Option<Meter>> = const { RefCell::new(None) };
}

/// What the payload is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Postcard,
    Cbor,
    /// CBOR that is read as serde's buffer expects it: `IpAddr` and its like are text, and null is also a unit.
    HumanReadableCbor,
}

pub struct Meter {
    pub budget: Budget,
    pub buffering: Buffering,
    pub growth: Growth,
    /// Whether some value was larger than its parts.
    pub has_unread_room: bool,
    pub dialect: Dialect,
    /// The size of the largest value that was asked for.
    pub largest: usize,
    free_items: usize,
    /// The first limit that was passed. It is kept here because a `Deserialize` may swallow errors.
    refusal: Option<Error>,
}

/// What unwinds out of serde's own loops.
struct Stop;

impl Meter {
    #[inline]
    pub fn new(budget: Budget, bytes: usize, dialect: Dialect) -> Self {
        Self {
            budget,
            buffering: Buffering::default(),
            growth: Growth::new(budget, bytes),
            has_unread_room: false,
            dialect,
            largest: 0,
            free_items: bytes.saturating_mul(ITEMS_PER_BYTE),
            refusal: None,
        }
    }

    /// Is the thread's meter while `read` runs. Fails if that passed a limit.
    #[inline]
    pub fn run(self, read: impl FnOnce()) -> Result<Self> {
        let outer = METER.replace(Some(self));
        let outcome = panic::catch_unwind(AssertUnwindSafe(read));
        let mut meter = METER.replace(outer).expect("it was set above");
        match outcome {
            Err(panic) if !panic.is::<Stop>() => panic::resume_unwind(panic),
            _ => meter.refusal.take().map_or(Ok(meter), Err),
        }
    }

    /// Notes a value that has `room` more bytes than the parts that were read.
    #[inline]
    pub fn note_room(&mut self, room: usize) -> Result<()> {
        self.has_unread_room |= room > 0;
        // Unread room that is smaller than a pointer cannot own heap memory.
        if room >= size_of::<usize>() { self.growth.check() } else { Ok(()) }
    }

    /// Pays for a field, an item, a key or a value.
    #[inline]
    pub fn charge_item(&mut self, size: usize) -> Result<()> {
        if self.free_items == 0 {
            return self.budget.charge(1, size.max(EMPTY_ITEM_COST));
        }
        self.free_items -= 1;
        self.budget.charge(1, size)
    }
}

/// Pays `cost` from the thread's meter. After one refusal, all fails.
#[inline]
pub fn spend(cost: impl FnOnce(&mut Meter) -> Result<()>) -> Result<(), Failure> {
    let paid = METER.with_borrow_mut(|meter| {
        let Some(meter) = meter else { return true };
        if meter.refusal.is_none()
            && let Err(refusal) = cost(meter)
        {
            meter.refusal = Some(refusal);
        }
        meter.refusal.is_none()
    });
    if paid { Ok(()) } else { Err(Failure::invalid("over a limit")) }
}

#[inline]
pub fn dialect() -> Dialect {
    METER.with_borrow(|meter| meter.as_ref().map_or(Dialect::Postcard, |meter| meter.dialect))
}

/// Pays for an error, which may be a variant that serde has tried in vain.
///
/// Serde answers any error by trying the next variant, so only unwinding can stop it. That runs no panic hook.
pub fn pay_for_attempt() {
    let mut is_retrying = false;
    let paid = spend(|meter| {
        is_retrying = meter.buffering.usage != BufferUse::None;
        if is_retrying {
            meter.buffering.charge_attempt()?;
            meter.growth.check()?;
            ensure_stack(meter.largest)?;
        }
        Ok(())
    });
    if paid.is_err() && is_retrying && cfg!(panic = "unwind") {
        panic::resume_unwind(Box::new(Stop));
    }
}
