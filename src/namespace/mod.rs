//! Backends, and the strategies bound to one.

mod arrays;
mod backend;
mod bound;

pub use arrays::{Arrays, Buildable, Built};
pub use backend::{Backend, Host, Options};
pub use bound::{Namespace, strategies_namespace};
