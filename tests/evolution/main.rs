//! One version reads what another wrote.

mod mutations;
mod typed;
