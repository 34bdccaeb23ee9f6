//! Strategies for indices, all within what the standard specifies.

use std::ops::RangeBounds;

use super::{Elements, Given, array_shapes, broadcastable_shapes, shapes::Limits};
use crate::{
    Result,
    array::{DType, HostArray, Index, IndexItem, MAX_DIMS, Scalar, Shape, Slice},
    engine::{Generate, Source, impl_strategy},
    error::require,
};

/// Slices of an axis of length `side`, with bounds inside it. They shrink toward `[:]`.
pub fn slices(side: usize) -> Slices {
    Slices(side)
}

/// The strategy of [`slices`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Slices(usize);

fn signed(side: usize) -> Result<i64> {
    require!(
        side <= i64::MAX as usize / 2,
        "an axis of {side} elements cannot be indexed; use a shorter one"
    );
    Ok(side as i64)
}

impl Generate for Slices {
    type Value = Slice;

    fn generate(&self, source: &mut dyn Source) -> Result<Slice> {
        let side = signed(self.0)?;
        source.span(|source| {
            // One choice says which parts are left out, which count from the end, and the direction.
            let form = source.integer(0..64u8)?;
            let [has_start, has_stop, has_step, start_wraps, stop_wraps, backwards] =
                [0, 1, 2, 3, 4, 5].map(|bit| form >> bit & 1 == 1);
            let backwards = backwards && has_step;
            let last = (side - 1).max(0);
            let start = if has_start { Some(source.integer(0..=last)?) } else { None };
            let (from, sign) =
                (start.unwrap_or(if backwards { last } else { 0 }), if backwards { -1 } else { 1 });
            let room = if backwards { from } else { side - from };
            let stop = if has_stop {
                Some(from + sign * source.integer(-from.min(last - from).min(1)..=room)?)
            } else {
                None
            };
            let longest = side.max(2);
            let size = |rng: &mut _| {
                let reach = [2, 3, longest][rand::RngExt::random_range(rng, 0..3)];
                rand::RngExt::random_range(rng, 1..=reach)
            };
            let step =
                if has_step { Some(sign * source.integer_with(1..=longest, size)?) } else { None };
            let spell = |at: Option<i64>, wraps| {
                at.map(|at| if wraps && at < side { at - side } else { at })
            };
            Ok(Slice { start: spell(start, start_wraps), stop: spell(stop, stop_wraps), step })
        })
    }
}

/// Indices of integers, slices, at most one ellipsis, and new axes if allowed.
/// Each names every axis or holds an ellipsis. They shrink toward zeros and whole slices.
pub fn indices(shape: impl Into<Shape>) -> Indices {
    Indices { shape: shape.into(), dims: Limits::default(), newaxis: false, ellipsis: true }
}

/// The strategy of [`indices`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Indices {
    shape: Shape,
    dims: Limits,
    newaxis: bool,
    ellipsis: bool,
}

impl Indices {
    /// The number of axes that the result of indexing has.
    pub fn dims(self, range: impl RangeBounds<usize>) -> Self {
        Self { dims: Limits::new(range), ..self }
    }

    /// Whether new axes appear; by default they do not.
    pub fn allow_newaxis(self, newaxis: bool) -> Self {
        Self { newaxis, ..self }
    }

    /// Whether an ellipsis appears; by default it does.
    pub fn allow_ellipsis(self, ellipsis: bool) -> Self {
        Self { ellipsis, ..self }
    }

    /// How many axes get a slice, and how many are new.
    fn counts(&self, source: &mut dyn Source) -> Result<(usize, usize)> {
        let (shape, ndim) = (&self.shape, self.shape.len());
        require!(ndim <= MAX_DIMS, "shape {shape} is past the limit of {MAX_DIMS} axes; use fewer");
        let (min, max) =
            self.dims.ranks(|min| if self.newaxis { min.max(ndim) + 2 } else { ndim })?;
        require!(
            self.newaxis || max <= ndim,
            "indexing {shape} cannot give {max} axes; ask for fewer or allow new axes"
        );
        let empty = shape.iter().filter(|&&side| side == 0).count();
        require!(
            empty <= max,
            "no integer indexes an empty axis of {shape}; allow a result of {empty} axes"
        );
        let sliced =
            source.integer(if self.newaxis { empty } else { empty.max(min) }..=max.min(ndim))?;
        let new = if self.newaxis {
            source.integer(min.saturating_sub(sliced)..=(max - sliced).min(min + 3))?
        } else {
            0
        };
        Ok((sliced, new))
    }
}

impl Generate for Indices {
    type Value = Index;

    fn generate(&self, source: &mut dyn Source) -> Result<Index> {
        source.span(|source| {
            let (sliced, new) = self.counts(source)?;
            let mut open = self.shape.iter().filter(|&&side| side > 0).count();
            let mut spare = sliced - (self.shape.len() - open);
            let mut items = Vec::with_capacity(self.shape.len() + new + 1);
            for &side in self.shape.iter() {
                items.push(source.span(|source| {
                    let is_slice = side == 0 || source.chance(spare as f64 / open as f64)?;
                    if side > 0 {
                        (open, spare) = (open - 1, spare - usize::from(is_slice));
                    }
                    if is_slice {
                        return slices(side).generate(source).map(IndexItem::Slice);
                    }
                    source.integer(-signed(side)?..side as i64).map(IndexItem::Int)
                })?);
            }
            if self.ellipsis && source.chance(0.3)? {
                let start = source.integer(0..=items.len())?;
                let run = items[start..]
                    .iter()
                    .take_while(|item| matches!(item, IndexItem::Slice(_)))
                    .count();
                items.splice(start..start + run - source.integer(0..=run)?, [IndexItem::Ellipsis]);
            }
            for _ in 0..new {
                items.insert(
                    source.span(|source| source.integer(0..=items.len()))?,
                    IndexItem::NewAxis,
                );
            }
            Ok(Index { bare: items.len() == 1 && !source.chance(0.5)?, items })
        })
    }
}

/// One integer array for each axis of a shape, negative positions included. They broadcast together.
pub fn integer_array_indices(shape: impl Into<Shape>) -> IntegerArrayIndices {
    let result_shape = array_shapes().dims(1..=3).sides(1..=4).into();
    IntegerArrayIndices { shape: shape.into(), result_shape, dtype: DType::Int64.into() }
}

/// The strategy of [`integer_array_indices`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct IntegerArrayIndices {
    shape: Shape,
    result_shape: Given<Shape>,
    dtype: Given<DType>,
}

impl IntegerArrayIndices {
    /// The shape that indexing gives.
    pub fn result_shape(self, shape: impl Into<Given<Shape>>) -> Self {
        Self { result_shape: shape.into(), ..self }
    }

    /// The dtype of the arrays, by default `int64`. A narrow one reaches only the positions it holds.
    pub fn dtype(self, dtype: impl Into<Given<DType>>) -> Self {
        Self { dtype: dtype.into(), ..self }
    }
}

impl Generate for IntegerArrayIndices {
    type Value = Vec<HostArray>;

    fn generate(&self, source: &mut dyn Source) -> Result<Vec<HostArray>> {
        require!(
            !self.shape.is_empty() && !self.shape.contains(&0),
            "shape {} has no position along an axis to index; use one with axes, none of them empty",
            self.shape
        );
        let (dtype, result) = (self.dtype.draw(source)?, self.result_shape.draw(source)?);
        require!(dtype.is_integer(), "{dtype} cannot index; use an integer dtype");
        let whole = source.integer(0..self.shape.len())?;
        let array = |(axis, &side): (usize, &usize)| {
            let shape = if axis == whole {
                result.clone()
            } else {
                broadcastable_shapes(result.clone()).one_way(true).generate(source)?
            };
            let positions =
                Elements::of(dtype).within(Scalar::Int(-(side as i128))..Scalar::Int(side as i128));
            positions.array(source, shape)
        };
        self.shape.iter().enumerate().map(array).collect()
    }
}

/// Boolean arrays that cover the first axes of a shape, or all of them.
pub fn boolean_masks(shape: impl Into<Shape>) -> BooleanMasks {
    BooleanMasks { shape: shape.into(), dims: Limits::default() }
}

/// The strategy of [`boolean_masks`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct BooleanMasks {
    shape: Shape,
    dims: Limits,
}

impl BooleanMasks {
    /// The number of axes that a mask covers; by default any.
    pub fn dims(self, range: impl RangeBounds<usize>) -> Self {
        Self { dims: Limits::new(range), ..self }
    }
}

impl Generate for BooleanMasks {
    type Value = HostArray;

    fn generate(&self, source: &mut dyn Source) -> Result<HostArray> {
        let (min, max) = self.dims.ranks(|_| self.shape.len())?;
        require!(
            max <= self.shape.len(),
            "a mask of {max} axes does not fit shape {}; use fewer",
            self.shape
        );
        let ndim =
            source.integer_with(min..=max, |rng| rand::RngExt::random_range(rng, min..=2 * max))?;
        Elements::of(DType::Bool).array(source, &self.shape[..ndim])
    }
}

impl_strategy!(Slices, Indices, IntegerArrayIndices, BooleanMasks);
