//! The array libraries that xpcheck knows.

mod ndarray;

pub use self::ndarray::{AnyArray, Ndarray, Typed};

#[cfg(feature = "python")]
pub mod python;
#[cfg(feature = "python")]
pub use python::Python;

/// The backends of this build, by name.
#[cfg(feature = "check")]
pub fn registry() -> crate::runtime::Registry {
    let mut registry = crate::runtime::Registry::default();
    #[cfg(feature = "python")]
    python::register(&mut registry);
    registry
}
