//! Strategies for `axis` arguments.

use std::ops::RangeBounds;

use super::shapes::Limits;
use crate::{
    Result,
    array::MAX_DIMS,
    engine::{Generate, Source, impl_strategy},
    error::require,
};

/// The longest permutation.
const MAX_PERMUTED: usize = 1 << 20;

/// One axis of an array with `ndim` axes, negative ones too. It shrinks toward 0.
pub fn axes(ndim: usize) -> Axes {
    Axes(ndim)
}

/// The strategy of [`axes`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Axes(usize);

impl Generate for Axes {
    type Value = i64;

    fn generate(&self, source: &mut dyn Source) -> Result<i64> {
        require!(
            (1..=MAX_DIMS).contains(&self.0),
            "ndim={} has no axis to name; use 1 to {MAX_DIMS}",
            self.0
        );
        source.integer(-(self.0 as i64)..self.0 as i64)
    }
}

/// Tuples of axes, negative ones too, with each axis at most once. They shrink toward few, low axes.
pub fn valid_tuple_axes(ndim: usize) -> TupleAxes {
    TupleAxes { ndim, sizes: Limits::default() }
}

/// The strategy of [`valid_tuple_axes`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct TupleAxes {
    ndim: usize,
    sizes: Limits,
}

impl TupleAxes {
    /// The number of axes in a tuple; by default any.
    pub fn sizes(self, range: impl RangeBounds<usize>) -> Self {
        Self { sizes: Limits::new(range), ..self }
    }
}

impl Generate for TupleAxes {
    type Value = Vec<i64>;

    fn generate(&self, source: &mut dyn Source) -> Result<Vec<i64>> {
        let ndim = self.ndim;
        require!(
            ndim <= MAX_PERMUTED,
            "ndim={ndim} is past the limit of {MAX_PERMUTED}; use fewer axes"
        );
        let (min, max) = self.sizes.resolve("sizes", 0, |min| min.max(ndim))?;
        require!(
            max <= ndim,
            "{max} distinct axes were asked of ndim={ndim}; ask for at most that many"
        );
        source.span(|source| {
            let mut unused: Vec<_> = (0..ndim as i64).collect();
            (0..source.integer(min..=max)?)
                .map(|_| {
                    let left = unused.len() as i64;
                    let nth = source.span(|source| source.integer(-left..left))?;
                    Ok(unused.remove(nth.rem_euclid(left) as usize)
                        - if nth < 0 { ndim as i64 } else { 0 })
                })
                .collect()
        })
    }
}

/// Orders of the numbers below `len`. They shrink toward the identity.
pub fn permutations(len: usize) -> Permutations {
    Permutations(len)
}

/// The strategy of [`permutations`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Permutations(usize);

impl Generate for Permutations {
    type Value = Vec<usize>;

    fn generate(&self, source: &mut dyn Source) -> Result<Vec<usize>> {
        require!(
            self.0 <= MAX_PERMUTED,
            "{} items are past the limit of {MAX_PERMUTED}; permute fewer",
            self.0
        );
        source.span(|source| {
            let mut order: Vec<_> = (0..self.0).collect();
            for next in 1..self.0 {
                order.swap(next - 1, next - 1 + source.integer(0..=self.0 - next)?);
            }
            Ok(order)
        })
    }
}

impl_strategy!(Axes, TupleAxes, Permutations);
