//! What answers are acceptable, and the comparison of a result with them.

mod accept;
mod expected;
mod judge;
mod mismatch;

pub use accept::{Accept, MAX_ULPS, ulp};
pub use expected::{Expected, ExpectedArray};
pub use judge::{Judgement, judge};
pub(crate) use mismatch::describe;
pub use mismatch::{Check, FindingKind, Mismatch};
