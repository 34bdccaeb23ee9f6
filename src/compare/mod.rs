//! A user's own function on several backends, or against a trusted function, on the same bits.
//!
//! No tolerance is needed. Where two answers differ, the trusted side is run again in higher
//! precision and on slightly moved inputs, and only what that cannot explain is a mismatch.

mod allowance;
mod doubts;
mod mismatch;
mod probes;
mod sides;
mod typed;

pub use allowance::expected;
pub use mismatch::{Difference, Mismatch};
pub use sides::{Comparison, Side, Sides, Tolerance};
pub use typed::{Compare, Inputs};
