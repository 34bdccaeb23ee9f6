//! Property-based testing and differential fuzzing for Array API arrays.
//!
//! [`strategies_namespace`] gives proptest strategies for a backend's arrays, and [`composite`]
//! makes strategies for values that depend on each other. With the `check` feature, `fuzz::Check`
//! holds a backend's ops against a reference, and `compare::Compare` does so for your own function.

mod error;

pub mod array;

pub mod engine;

pub mod strategies;

pub mod namespace;

pub mod backends;

#[cfg(feature = "check")]
pub mod verdict;

#[cfg(feature = "check")]
pub mod ops;

#[cfg(feature = "check")]
pub mod runtime;

#[cfg(feature = "check")]
pub mod report;

#[cfg(feature = "check")]
pub mod compare;

#[cfg(feature = "check")]
pub mod fuzz;

#[cfg(feature = "check")]
pub mod bench;

#[cfg(feature = "cli")]
pub mod cli;

#[cfg(feature = "bindings")]
mod bindings;

pub use array::{DType, DTypeSet, HostArray, Layout, Scalar, Shape};
pub use engine::{Generate, composite, foreign};
pub use error::{Error, Result};
pub use namespace::{Backend, strategies_namespace};

/// Runs the manual's Rust snippets with the doc tests.
#[cfg(all(doctest, feature = "check"))]
#[doc = concat!(
    include_str!("../README.md"),
    include_str!("../docs/architecture.md"),
    include_str!("../docs/backends.md"),
    include_str!("../docs/compare.md"),
    include_str!("../docs/fuzzing.md"),
    include_str!("../docs/strategies.md"),
)]
struct Manual;
