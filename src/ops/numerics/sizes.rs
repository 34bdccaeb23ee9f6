//! Shapes and axes that take an accumulation past the lengths at which its code changes.

use rand::{RngExt, seq::IndexedRandom};

use crate::{
    Result, Shape,
    array::{Call, Value},
    engine::{Generate, Rng, Source},
    ops::{Scope, cases},
    strategies::{axes, valid_tuple_axes},
};

/// A length just around or well past a block size, and at most `most`.
pub fn long_side(rng: &mut Rng, most: usize) -> usize {
    const BLOCKS: [usize; 16] =
        [16, 32, 64, 64, 128, 128, 256, 256, 512, 1024, 2048, 4096, 4096, 4096, 8192, 1 << 16];
    let fitting = BLOCKS.partition_point(|&block| block < most).max(1);
    let block = *BLOCKS[..fitting].choose(rng).expect("the first block size is kept");
    let side = match rng.random_range(0..8) {
        0 => block - 1,
        1 => block,
        2 => block + 1,
        _ => block + rng.random_range(1..=block.min(1024)),
    };
    side.min(most)
}

/// The shape of an array to reduce. With probability `long` one axis is long.
pub fn reduced_shape(
    source: &mut dyn Source,
    scope: &Scope,
    dims: std::ops::RangeInclusive<usize>,
    long: f64,
) -> Result<Shape> {
    source.span(|source| match source.chance(long)? {
        true => long_shape(source, scope, *dims.end() > 1),
        false => cases::shape(source, scope, dims),
    })
}

fn long_shape(source: &mut dyn Source, scope: &Scope, two_axes: bool) -> Result<Shape> {
    let side = source.integer_with(0..=scope.max_size, |rng| {
        // A pool has few shapes, so more of them must be the longest.
        let draws = if scope.shape_pool.is_some() { 3 } else { 1 };
        (0..draws).map(|_| long_side(rng, scope.max_size)).max().unwrap_or(0)
    })?;
    if !two_axes || !source.chance(0.35)? {
        return Ok([side].into());
    }
    let other = source.integer(1..=(scope.max_size / side.max(1)).clamp(1, 3))?;
    Ok(if source.chance(0.5)? { [side, other] } else { [other, side] }.into())
}

/// The leading axes of a stack, with at most `most` entries in all.
pub fn stack_shape(source: &mut dyn Source, most: usize) -> Result<Shape> {
    source.span(|source| {
        let mut shape = Shape::default();
        for _ in 0..source.weighted(&[10, 7, 2, 1])? {
            let room = (most / shape.size().max(1)).clamp(1, 40);
            shape.push(source.integer_with(0..=room, |rng| match rng.random_range(0..32) {
                0 => 0,
                1 => rng.random_range(1..=room),
                _ => rng.random_range(1..=room.min(4)),
            })?);
        }
        Ok(shape)
    })
}

/// Adds `axis` and `keepdims` to a call that reduces an array of `ndim` axes.
pub fn reduction_keywords(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    ndim: usize,
) -> Result<Call> {
    let call = cases::keyword(source, scope, call, "axis", |source| {
        Ok(match source.weighted(&[10, 8, 1])? {
            0 if ndim > 0 => Value::int(axes(ndim).generate(source)?),
            1 => Value::ints(valid_tuple_axes(ndim).generate(source)?),
            _ => Value::None,
        })
    })?;
    cases::keyword(source, scope, call, "keepdims", |source| source.chance(0.8))
}
