//! Strategies for values that depend on each other.

use std::{fmt, ops::RangeBounds, sync::Arc};

use super::{Generate, Integer, Source, impl_strategy};
use crate::{Error, Result};

/// A strategy from a function that draws values one after another, later ones depending on
/// earlier ones. They shrink together: when a size goes down, the arrays that have it are cropped
/// and keep their guilty elements. The function must give the same value for the same draws.
///
/// ```
/// use xpcheck::{Generate, backends::Ndarray, composite, strategies_namespace};
///
/// let xps = strategies_namespace(Ndarray);
/// let pairs = composite(move |draw| {
///     let n = draw.integer(1..=6)?;
///     let matrices = xps.arrays_of::<i32>([n, n]).elements(-100..=100);
///     Ok((draw.from(&matrices)?, draw.from(&matrices)?))
/// });
/// let (a, b) = pairs.example(0)?;
/// assert_eq!(a.shape(), b.shape());
/// # Ok::<(), xpcheck::Error>(())
/// ```
pub fn composite<T, F: Fn(&mut Draw<'_>) -> Result<T>>(function: F) -> Composite<F> {
    Composite(Arc::new(function))
}

/// The strategy of [`composite`].
#[must_use = "strategies do nothing unless used"]
pub struct Composite<F>(Arc<F>);

/// What a [`composite`] function draws from.
pub struct Draw<'a>(&'a mut dyn Source);

impl Draw<'_> {
    /// A value of a strategy.
    pub fn from<G: Generate + ?Sized>(&mut self, strategy: &G) -> Result<G::Value> {
        self.0.span(|source| strategy.generate(source))
    }

    /// An integer of a range. It shrinks toward zero.
    pub fn integer<T: Integer>(&mut self, range: impl RangeBounds<T>) -> Result<T> {
        self.0.span(|source| source.integer(range))
    }

    /// True or false. It shrinks to false.
    pub fn boolean(&mut self) -> Result<bool> {
        self.0.span(|source| source.chance(0.5))
    }

    /// One of the options. It shrinks toward the first.
    pub fn choose<T: Clone>(&mut self, options: &[T]) -> Result<T> {
        self.0.span(|source| source.choose(options))
    }

    /// Discards this example unless the condition holds.
    pub fn assume(&self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(Error::rejected("an assumption did not hold")) }
    }
}

impl<T, F: Fn(&mut Draw<'_>) -> Result<T>> Generate for Composite<F> {
    type Value = T;

    fn generate(&self, source: &mut dyn Source) -> Result<T> {
        (self.0)(&mut Draw(source))
    }
}

impl_strategy!([T: fmt::Debug, F: Fn(&mut Draw<'_>) -> Result<T>] Composite<F>);

impl<F> Clone for Composite<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F> fmt::Debug for Composite<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("composite(..)")
    }
}
