//! Backends, and the strategies bound to one.

mod backend;

pub use backend::{Backend, Options};
