//! The array libraries that xpcheck knows.

/// The backends of this build, by name.
#[cfg(feature = "check")]
pub fn registry() -> crate::runtime::Registry {
    crate::runtime::Registry::default()
}
