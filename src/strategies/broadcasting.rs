//! Strategies for shapes that broadcast with each other.

use std::ops::RangeBounds;

use super::shapes::{Limits, side};
use crate::{
    Result,
    array::Shape,
    engine::{Generate, Source, impl_strategy},
    error::require,
};

/// The most shapes that broadcast together.
const MAX_SHAPES: usize = 1_000;

/// The shapes of several operands, and that of their result.
#[derive(Debug, Clone, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct BroadcastShapes {
    pub input_shapes: Vec<Shape>,
    pub result_shape: Shape,
}

/// `count` shapes that broadcast with each other. They shrink toward few axes of length one.
pub fn mutually_broadcastable_shapes(count: usize) -> MutuallyBroadcastableShapes {
    MutuallyBroadcastableShapes {
        count,
        base: Shape::default(),
        dims: Limits::default(),
        sides: Limits::default(),
        one_way: false,
    }
}

/// The strategy of [`mutually_broadcastable_shapes`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct MutuallyBroadcastableShapes {
    count: usize,
    base: Shape,
    pub(super) dims: Limits,
    pub(super) sides: Limits,
    one_way: bool,
}

impl MutuallyBroadcastableShapes {
    /// A further shape that all must broadcast with, and that the result includes.
    pub fn base_shape(self, shape: impl Into<Shape>) -> Self {
        Self { base: shape.into(), ..self }
    }

    /// The number of axes of each shape; by default up to two more than the base has.
    pub fn dims(self, range: impl RangeBounds<usize>) -> Self {
        Self { dims: Limits::new(range), ..self }
    }

    /// The length of each axis; by default from 1 to two more than the base's longest.
    pub fn sides(self, range: impl RangeBounds<usize>) -> Self {
        Self { sides: Limits::new(range), ..self }
    }

    pub(super) fn side_range(&self) -> Result<(usize, usize)> {
        // An empty base must not make the default range useless.
        let least = usize::from(!self.one_way || !self.base.contains(&0));
        self.sides.resolve("sides", least, |min| {
            self.base.iter().fold(min, |a, &b| a.max(b)).saturating_add(2)
        })
    }

    /// The base's side on an axis counted from the end, unless any side would do there.
    fn fixed_side(&self, back: usize) -> Option<usize> {
        self.base.iter().rev().nth(back).copied().filter(|&side| side != 1 || self.one_way)
    }

    fn rank_range(&self, allowed: impl Fn(usize) -> bool) -> Result<(usize, usize)> {
        let (min, max) = self.dims.ranks(|min| min.max(self.base.len()) + 2)?;
        let fits = |&back: &usize| {
            self.fixed_side(back).map_or(!self.one_way, |side| allowed(side) || allowed(1))
        };
        let reachable = (0..max).take_while(fits).count();
        let needed = if self.dims.has_end() && !self.one_way { max } else { min };
        require!(
            reachable >= needed,
            "no shape of {needed} axes with the allowed sides broadcasts {} {}; allow fewer axes or other sides",
            if self.one_way { "to" } else { "with" },
            self.base
        );
        Ok((min, reachable))
    }
}

impl Generate for MutuallyBroadcastableShapes {
    type Value = BroadcastShapes;

    fn generate(&self, source: &mut dyn Source) -> Result<BroadcastShapes> {
        require!(
            (1..=MAX_SHAPES).contains(&self.count),
            "{} shapes were asked for; ask for 1 to {MAX_SHAPES}",
            self.count
        );
        let (min_side, max_side) = self.side_range()?;
        let allowed = |side| (min_side..=max_side).contains(&side);
        let (min_dims, max_dims) = self.rank_range(allowed)?;
        source.span(|source| {
            // One rank and how far each shape falls short of it, so that an axis can go from all at once.
            let ndim = source.integer(min_dims..=max_dims)?;
            let mut ranks = vec![ndim; self.count];
            for rank in ranks.iter_mut().filter(|_| self.count > 1) {
                *rank = source.integer_with(min_dims..=ndim, |rng| {
                    rand::RngExt::random_range(rng, min_dims..=2 * ndim - min_dims)
                })?;
            }
            let mut inputs = vec![Shape::default(); self.count];
            for back in 0..ndim {
                source.span(|source| {
                    let common = self
                        .fixed_side(back)
                        .map_or_else(|| side(source, min_side, max_side), Ok)?;
                    let share =
                        if allowed(1) { 0.7 * f64::from(u8::from(allowed(common))) } else { 1.0 };
                    for (shape, &rank) in inputs.iter_mut().zip(&ranks) {
                        let side = if source.chance(share)? { common } else { 1 };
                        if back < rank {
                            shape.push(side);
                        }
                    }
                    Ok(())
                })?;
            }
            inputs.iter_mut().for_each(|shape| shape.reverse());
            let result =
                inputs.iter().try_fold(self.base.clone(), |result, shape| result.broadcast(shape));
            Ok(BroadcastShapes {
                result_shape: result.expect("the sides agree"),
                input_shapes: inputs,
            })
        })
    }
}

/// Shapes that broadcast with the given one. They shrink toward few axes of length one.
pub fn broadcastable_shapes(shape: impl Into<Shape>) -> BroadcastableShapes {
    BroadcastableShapes(mutually_broadcastable_shapes(1).base_shape(shape))
}

/// The strategy of [`broadcastable_shapes`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct BroadcastableShapes(MutuallyBroadcastableShapes);

impl BroadcastableShapes {
    /// The number of axes; by default up to two more than the given shape has.
    pub fn dims(self, range: impl RangeBounds<usize>) -> Self {
        Self(self.0.dims(range))
    }

    /// The length of each axis; by default from 1 to two more than the given shape's longest.
    pub fn sides(self, range: impl RangeBounds<usize>) -> Self {
        Self(self.0.sides(range))
    }

    /// Only shapes that broadcast *to* the given one, as the right side of `x += y` must.
    pub fn one_way(self, one_way: bool) -> Self {
        Self(MutuallyBroadcastableShapes { one_way, ..self.0 })
    }
}

impl Generate for BroadcastableShapes {
    type Value = Shape;

    fn generate(&self, source: &mut dyn Source) -> Result<Shape> {
        Ok(self.0.generate(source)?.input_shapes.swap_remove(0))
    }
}

impl_strategy!(MutuallyBroadcastableShapes, BroadcastableShapes);
