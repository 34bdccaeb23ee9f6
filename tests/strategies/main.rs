//! The strategies, the shrinker and the drivers, through the public interface.

mod arrays;
#[cfg(feature = "arbitrary")]
mod bytes;
mod contract;
mod discovery;
mod elements;
mod errors;
mod indices;
mod shapes;
mod shrinking;
mod support;
