//! Where generators get their choices.

use std::ops::{Bound, RangeBounds};

use rand::{RngExt, SeedableRng};

use super::Domain;
use crate::{
    Result,
    array::{Data, Shape},
    error::require,
};

/// The random number generator behind fresh choices.
pub type Rng = rand_xoshiro::Xoroshiro128PlusPlus;

/// A supply of choices.
///
/// Each request says which answers are valid, and brings a sampler that says which are
/// interesting. Only a random source calls the sampler, so what it returns must be valid.
pub trait Source {
    /// An integer from `min` to `max`, which shrinks toward zero.
    fn pick(
        &mut self,
        min: i128,
        max: i128,
        sample: &mut dyn FnMut(&mut Rng) -> i128,
    ) -> Result<i128>;

    /// The contents of an array as one choice. They are cropped when their shape shrinks.
    fn block(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        unique: bool,
        sample: &mut dyn FnMut(&mut Rng) -> Data,
    ) -> Result<Data>;

    /// A block of independent values, whose sampler can make any number of them.
    #[inline]
    fn elements(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        sample: &mut dyn FnMut(&mut Rng, usize) -> Data,
    ) -> Result<Data> {
        self.block(shape, domain, false, &mut |rng| sample(rng, shape.size()))
    }

    /// Starts a group of choices. Use `span` rather than this.
    fn open(&mut self) {}

    /// Ends the innermost group of choices.
    fn close(&mut self) {}

    /// The steps, true for `simplify`, taken so far on a foreign strategy's value with this seed.
    fn trail(&self, _seed: u64) -> &[bool] {
        &[]
    }

    /// The source behind this one, if this one repeats its integers from example to example.
    fn unrepeated(&mut self) -> Option<&mut dyn Source> {
        None
    }

    /// This source, for those that offer more than choices, such as Hypothesis's `draw`.
    fn as_any(&mut self) -> Option<&mut dyn std::any::Any> {
        None
    }
}

/// A primitive integer type.
pub trait Integer: Copy + std::fmt::Debug {
    /// The least and greatest value.
    const LIMITS: (i128, i128);
    /// Converts without loss.
    fn widen(self) -> i128;
    /// Converts a value within the limits.
    fn narrow(wide: i128) -> Self;

    /// The first and last value of a range, or an error if it is empty.
    #[inline]
    fn ends(range: &impl RangeBounds<Self>) -> Result<(i128, i128)> {
        let end = |bound: Bound<&Self>, inward: i128, limit| match bound {
            Bound::Included(value) => value.widen(),
            Bound::Excluded(value) => value.widen().saturating_add(inward),
            Bound::Unbounded => limit,
        };
        let min = end(range.start_bound(), 1, Self::LIMITS.0);
        let max = end(range.end_bound(), -1, Self::LIMITS.1);
        require!(min <= max, "the range {min}..={max} is empty; start it at or below its end");
        Ok((min, max))
    }
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Integer for $type {
            const LIMITS: (i128, i128) = (Self::MIN as i128, Self::MAX as i128);

            #[inline]
            fn widen(self) -> i128 {
                self as i128
            }

            #[inline]
            fn narrow(wide: i128) -> Self {
                wide as Self
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 usize);

impl dyn Source + '_ {
    /// An integer of a range, each as likely as the next. It shrinks toward zero.
    pub fn integer<T: Integer>(&mut self, range: impl RangeBounds<T>) -> Result<T> {
        let (min, max) = T::ends(&range)?;
        self.uniform(min, max).map(T::narrow)
    }

    fn uniform(&mut self, min: i128, max: i128) -> Result<i128> {
        self.pick(min, max, &mut |rng| match u64::try_from(max.abs_diff(min)) {
            Ok(width) => min + i128::from(rng.random_range(0..=width)),
            Err(_) => rng.random_range(min..=max),
        })
    }

    /// An integer of a range, sampled by your own distribution and clamped to the range.
    pub fn integer_with<T: Integer>(
        &mut self,
        range: impl RangeBounds<T>,
        mut sample: impl FnMut(&mut Rng) -> T,
    ) -> Result<T> {
        let (min, max) = T::ends(&range)?;
        self.pick(min, max, &mut |rng| sample(rng).widen().clamp(min, max)).map(T::narrow)
    }

    /// True with the given probability. It shrinks to false.
    pub fn chance(&mut self, probability: f64) -> Result<bool> {
        let (min, max) = ((probability >= 1.0).into(), (probability > 0.0).into());
        Ok(self.pick(min, max, &mut |rng| (rng.random::<f64>() < probability).into())? == 1)
    }

    /// One of the options. It shrinks toward the first.
    pub fn choose<T: Clone>(&mut self, options: &[T]) -> Result<T> {
        require!(!options.is_empty(), "there is nothing to choose from; give at least one option");
        Ok(options[self.integer(0..options.len())?].clone())
    }

    /// The position of a weight, as likely as its share and never that of a zero.
    /// It shrinks toward the first.
    pub fn weighted(&mut self, weights: &[u32]) -> Result<usize> {
        let positive = || weights.iter().enumerate().filter(|&(_, &weight)| weight > 0);
        let count = positive().count();
        require!(count > 0, "the weights {weights:?} are all zero; make one positive");
        let nth = self.integer_with(0..count, |rng| {
            let mut left = rng.random_range(0..weights.iter().sum::<u32>());
            positive()
                .take_while(|&(_, &weight)| {
                    left.checked_sub(weight).map(|rest| left = rest).is_some()
                })
                .count()
        })?;
        Ok(positive().nth(nth).map_or(0, |(position, _)| position))
    }

    /// Groups the choices made inside. The shrinker deletes a group as a whole, and a change in
    /// the number of choices inside it does not shift those that follow.
    #[inline]
    pub fn span<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.open();
        let result = inside(self);
        self.close();
        result
    }
}

/// Random choices from a seed. It records nothing, so a passing example costs only its values.
#[derive(Debug, Clone)]
pub struct Fresh(Rng);

impl Fresh {
    /// The source that always gives the same choices for this seed.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(Rng::seed_from_u64(seed))
    }
}

impl Source for Fresh {
    fn pick(
        &mut self,
        min: i128,
        max: i128,
        sample: &mut dyn FnMut(&mut Rng) -> i128,
    ) -> Result<i128> {
        Ok(if min == max { min } else { sample(&mut self.0) })
    }

    fn block(
        &mut self,
        shape: &Shape,
        _: &Domain,
        _: bool,
        sample: &mut dyn FnMut(&mut Rng) -> Data,
    ) -> Result<Data> {
        shape.checked_size()?;
        Ok(sample(&mut self.0))
    }

    #[inline(always)]
    fn elements(
        &mut self,
        shape: &Shape,
        _: &Domain,
        sample: &mut dyn FnMut(&mut Rng, usize) -> Data,
    ) -> Result<Data> {
        Ok(sample(&mut self.0, shape.checked_size()?))
    }
}
