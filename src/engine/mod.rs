//! Sources of choices, the shrinker, and the drivers that run generators.
//!
//! A generator is a fallible function of a [`Source`]. The same function runs on a seeded RNG, on
//! edited choices while shrinking, on a fuzzer's bytes, and under Hypothesis.

#[cfg(feature = "arbitrary")]
mod bytes;
mod composite;
mod domain;
mod find;
mod foreign;
mod generate;
mod recording;
mod shrink;
mod source;
mod tree;
mod unique;
mod window;

pub use composite::{Composite, Draw, composite};
pub use domain::{Bounds, Domain};
pub use find::find;
pub(crate) use foreign::foreign_values;
pub use foreign::{Foreign, foreign};
pub use generate::Generate;
pub use shrink::{Shrinker, shrink};
pub use source::{Fresh, Integer, Rng, Source};
pub use tree::Tree;
pub(crate) use tree::impl_strategy;
pub(crate) use unique::Seen;
