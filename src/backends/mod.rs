//! The array libraries that xpcheck knows.

#[cfg(feature = "candle")]
mod candle;
mod ndarray;
#[cfg(feature = "check")]
mod recipes;

#[cfg(feature = "candle")]
pub use self::candle::{Candle, CandleArray};
pub use self::ndarray::{AnyArray, Ndarray, Typed};

#[cfg(feature = "python")]
pub mod python;
#[cfg(feature = "python")]
pub use python::Python;

/// The backends of this build, by name.
#[cfg(feature = "check")]
pub fn registry() -> crate::runtime::Registry {
    let mut registry = crate::runtime::Registry::default();
    registry.register("ndarray", "built in", |options| on_cpu(Ndarray, options));
    let candle = "build xpcheck with `--features cli,candle`";
    #[cfg(feature = "candle")]
    registry.register("candle", candle, |options| on_cpu(Candle, options));
    #[cfg(not(feature = "candle"))]
    registry.register("candle", candle, move |_| {
        Err(crate::Error::backend(format_args!("candle is not in this build; {candle}")))
    });
    #[cfg(feature = "python")]
    python::register(&mut registry);
    registry
}

#[cfg(feature = "check")]
fn on_cpu(
    backend: impl crate::runtime::CallOps,
    options: &crate::runtime::Options,
) -> crate::Result<Box<dyn crate::runtime::Runtime>> {
    let (name, device) = (backend.name(), options.device.as_deref().unwrap_or("cpu"));
    crate::error::require!(device == "cpu", "{name} has no device {device:?}; use \"cpu\"");
    Ok(Box::new(crate::runtime::Native::new(backend)))
}
