//! Property-based testing for Array API arrays.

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
