//! Strategies for single shapes.

use std::ops::{Bound, RangeBounds, RangeInclusive};

use rand::{Rng as _, RngExt};

use super::profiles::below;
use crate::{
    Result,
    array::{MAX_DIMS, Shape},
    engine::{Generate, Integer, Rng, Source, impl_strategy},
    error::require,
};

/// A range of ranks or sides as a user gave it. An open end takes a default.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Limits(Option<(Bound<usize>, Bound<usize>)>);

impl Limits {
    pub fn new(range: impl RangeBounds<usize>) -> Self {
        Self(Some((range.start_bound().cloned(), range.end_bound().cloned())))
    }

    pub fn has_end(&self) -> bool {
        self.0.is_some_and(|(_, end)| end != Bound::Unbounded)
    }

    /// The least and greatest value. `what` names the range in an error.
    pub fn resolve(
        &self,
        what: &str,
        least: usize,
        greatest: impl FnOnce(usize) -> usize,
    ) -> Result<(usize, usize)> {
        let Some(range) = self.0 else { return Ok((least, greatest(least))) };
        let (min, max) = usize::ends(&range)
            .map_err(|error| crate::Error::invalid(format_args!("{what}: {error}")))?;
        Ok((min as usize, if self.has_end() { max as usize } else { greatest(min as usize) }))
    }

    /// The same for a number of axes.
    pub fn ranks(&self, greatest: impl FnOnce(usize) -> usize) -> Result<(usize, usize)> {
        let (min, max) = self.resolve("dims", 0, |min| greatest(min).min(MAX_DIMS).max(min))?;
        require!(max <= MAX_DIMS, "dims: {max} axes are past the limit of {MAX_DIMS}; use fewer");
        Ok((min, max))
    }
}

/// Vector widths, unrolling factors, block sizes and the ends of narrow index types.
const WIDTHS: [usize; 14] = [4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 32768, 65536];
const PRIMES: [usize; 12] = [3, 5, 7, 11, 13, 19, 37, 67, 101, 331, 1009, 4099];

/// A side at or next to a width, or a prime, if the range has room for one.
fn boundary(rng: &mut Rng, min: usize, max: usize) -> Option<usize> {
    let (sides, nudge): (&[usize], _) =
        if rng.random_ratio(1, 4) { (&PRIMES, 1) } else { (&WIDTHS, rng.random_range(0..5)) };
    let fitting = &sides
        [sides.partition_point(|&side| side < min)..sides.partition_point(|&side| side <= max)];
    // The lower of two draws, since long sides cost time.
    let mut nth = || rng.random_range(0..fitting.len().max(1));
    Some(fitting.get(nth().min(nth()))? + nudge - 1)
}

/// A side that is seldom zero, since an empty array shows no values.
#[inline]
fn even_side(rng: &mut Rng, min: usize, max: usize) -> usize {
    let (bits, least) = (rng.next_u64(), min.max(1));
    if min == 0 && (max == 0 || bits % 16 == 0) {
        0
    } else {
        least + below(bits, (max - least) as u64) as usize
    }
}

/// A side for a test of speed-tuned code: mostly small, else around a vector width or block size,
/// or a prime, and now and then anything in the range.
pub fn edge_side(source: &mut dyn Source, range: RangeInclusive<usize>) -> Result<usize> {
    let (min, max) = (*range.start(), *range.end());
    source.integer_with(range, |rng| {
        let rare = match rng.random_range(0..64) {
            0 => Some(rng.random_range(min..=max)),
            1..=16 => boundary(rng, min, max),
            _ => None,
        };
        rare.unwrap_or_else(|| even_side(rng, min, max.min(min.saturating_add(6))))
    })
}

/// A side of a range that a user chose, and so wants covered.
#[inline]
pub(super) fn side(source: &mut dyn Source, min: usize, max: usize) -> Result<usize> {
    if max <= 8 {
        let mut sample = |rng: &mut Rng| even_side(rng, min, max) as i128;
        return source.pick(min as i128, max as i128, &mut sample).map(|side| side as usize);
    }
    source.integer_with(min..=max, |rng| match rng.random_range(0..16) {
        0 => max,
        1..=3 => even_side(rng, min, max.min(min.saturating_add(3))),
        4..=6 => boundary(rng, min, max).unwrap_or(min),
        _ => even_side(rng, min, max),
    })
}

/// Shapes. They shrink toward few, short axes. By default they have 0 to 4 axes of 0 to 6 elements.
///
/// ```
/// use xpcheck::{Generate, strategies::array_shapes};
///
/// let shape = array_shapes().dims(2..=3).sides(1..=100).max_size(500).example(0)?;
/// assert!(shape.len() >= 2 && shape.size() <= 500);
/// # Ok::<(), xpcheck::Error>(())
/// ```
pub fn array_shapes() -> ArrayShapes {
    ArrayShapes { dims: Limits::default(), sides: Limits::default(), max_size: usize::MAX }
}

/// The strategy of [`array_shapes`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct ArrayShapes {
    dims: Limits,
    sides: Limits,
    max_size: usize,
}

impl ArrayShapes {
    /// The number of axes.
    pub fn dims(self, range: impl RangeBounds<usize>) -> Self {
        Self { dims: Limits::new(range), ..self }
    }

    /// The length of each axis.
    pub fn sides(self, range: impl RangeBounds<usize>) -> Self {
        Self { sides: Limits::new(range), ..self }
    }

    /// A cap on the number of elements.
    pub fn max_size(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// The least and the greatest number of axes, and length of an axis.
    #[inline]
    fn limits(&self) -> Result<[(usize, usize); 2]> {
        let (min_dims, max_dims) = self.dims.ranks(|min| min + 4)?;
        let (min_side, max_side) = self.sides.resolve("sides", 0, |min| min.saturating_add(6))?;
        let least = |ndim: usize| min_side.saturating_pow(ndim as u32);
        let min_dims = min_dims.max(usize::from(self.max_size == 0 && max_dims > 0));
        require!(
            least(min_dims) <= self.max_size,
            "{min_dims} axes of at least {min_side} hold {} elements, more than max_size={}; raise it",
            least(min_dims),
            self.max_size
        );
        let max_dims = (min_dims..=max_dims)
            .rfind(|&ndim| self.max_size == usize::MAX || least(ndim) <= self.max_size)
            .unwrap_or(min_dims);
        Ok([(min_dims, max_dims), (min_side, max_side)])
    }
}

impl Generate for ArrayShapes {
    type Value = Shape;

    #[inline]
    fn cannot_fail(&self) -> bool {
        self.limits().is_ok()
    }

    #[inline]
    fn generate(&self, source: &mut dyn Source) -> Result<Shape> {
        let [(min_dims, max_dims), (min_side, max_side)] = self.limits()?;
        let least = |ndim: usize| min_side.saturating_pow(ndim as u32);
        source.span(|source| {
            let ndim = source.integer(min_dims..=max_dims)?;
            let (mut shape, mut room) = (Shape::from(&[0; MAX_DIMS][..ndim]), self.max_size);
            for (slot, later) in shape.iter_mut().zip((0..ndim).rev()) {
                let longest = if self.max_size == usize::MAX {
                    max_side
                } else {
                    max_side.min(room / least(later).max(1))
                };
                let side = source.span(|source| side(source, min_side, longest))?;
                if self.max_size < usize::MAX {
                    room /= side.max(1);
                }
                *slot = side;
            }
            Ok(shape)
        })
    }
}

/// Shapes with as many elements as the given one. They shrink toward one axis.
pub fn reshape_targets(shape: impl Into<Shape>) -> ReshapeTargets {
    ReshapeTargets { shape: shape.into(), dims: Limits::default() }
}

/// The strategy of [`reshape_targets`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct ReshapeTargets {
    shape: Shape,
    dims: Limits,
}

impl ReshapeTargets {
    /// The number of axes; by default up to two more than the shape has.
    pub fn dims(self, range: impl RangeBounds<usize>) -> Self {
        Self { dims: Limits::new(range), ..self }
    }
}

impl Generate for ReshapeTargets {
    type Value = Shape;

    fn generate(&self, source: &mut dyn Source) -> Result<Shape> {
        let mut left = self.shape.checked_size()?;
        let (min_dims, max_dims) = self.dims.ranks(|min| min.max(self.shape.len()) + 2)?;
        require!(
            max_dims > 0 || left == 1,
            "shape {} does not fit into no axes; allow at least one",
            self.shape
        );
        source.span(|source| {
            let ndim = source.integer(min_dims.max(usize::from(left != 1))..=max_dims)?;
            let mut shape = Shape::default();
            for _ in 1..ndim {
                let low = (1..=left.isqrt()).filter(|&divisor| left.is_multiple_of(divisor));
                let mut divisors: Vec<_> =
                    low.flat_map(|divisor| [divisor, left / divisor]).collect();
                divisors.sort_unstable();
                let side = source.span(|source| {
                    if left == 0 { source.integer(0..=3) } else { source.choose(&divisors) }
                })?;
                left /= side.max(1);
                shape.push(side);
            }
            if ndim > 0 {
                shape.push(if shape.contains(&0) { source.integer(0..=3)? } else { left });
            }
            Ok(shape)
        })
    }
}

impl_strategy!(ArrayShapes, ReshapeTargets);
