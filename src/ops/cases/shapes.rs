//! Shapes from empty to past 2^16 elements, most of them small.

use std::ops::RangeInclusive;

use rand::{RngExt, seq::SliceRandom};

use crate::{
    Result, Shape,
    engine::{Rng, Source},
    ops::Scope,
    strategies::edge_side,
};

/// The length of one axis: mostly small, and else near a vector width or a block size.
pub fn side(source: &mut dyn Source, scope: &Scope, sides: RangeInclusive<usize>) -> Result<usize> {
    let (min, max) = sides.into_inner();
    edge_side(source, min..=max.min(scope.max_size).max(min))
}

/// A shape with a number of axes in a range. It has about 750 elements on average.
pub fn shape(
    source: &mut dyn Source,
    scope: &Scope,
    ndims: RangeInclusive<usize>,
) -> Result<Shape> {
    let (min, max) = (*ndims.start(), *ndims.end());
    shape_with(source, scope, ndims, |rng| sample_shape(rng, min, max, scope.shape_pool.is_some()))
}

/// A shape from your own distribution, cut to the scope's size. It shrinks as [`shape`] does.
pub fn shape_with(
    source: &mut dyn Source,
    scope: &Scope,
    ndims: RangeInclusive<usize>,
    sample: impl Fn(&mut Rng) -> Vec<usize>,
) -> Result<Shape> {
    source.span(|source| {
        // The sides are sampled together, and drawn one by one so that each shrinks by itself.
        let mut plan = Vec::new();
        let ndim = source.integer_with(ndims, |rng| {
            plan = sample(rng);
            plan.len()
        })?;
        let (mut shape, mut room) = (Shape::default(), scope.max_size.max(1));
        for axis in 0..ndim {
            let planned = plan.get(axis).copied().unwrap_or(1);
            let side = source.span(|source| source.integer_with(0..=room, |_| planned))?;
            room /= side.max(1);
            shape.push(side);
        }
        Ok(shape)
    })
}

fn sample_shape(rng: &mut Rng, min: usize, max: usize, pooled: bool) -> Vec<usize> {
    // In a thousand cases, how many have at least 2^16, 2^12, 2^8 and 2^3 elements. A pool has
    // few shapes, so it needs a greater share of large ones.
    let shares = if pooled { [20, 200, 320, 600] } else { [7, 30, 115, 420] };
    let class = rng.random_range(0..1000);
    let powers = match shares.iter().position(|&share| class < share) {
        Some(0) => Some(16..=16),
        Some(1) => Some(12..=12 + u32::from(rng.random_bool(0.25))),
        Some(2) => Some(8..=11),
        Some(_) => Some(3..=7),
        None => None,
    };
    let least = if powers.is_some() { min.max(1).min(max) } else { min };
    let ndim = match rng.random_range(0..8) {
        0..3 => rng.random_range(least..=max),
        usual => (1 + usual % 2).clamp(least, max),
    };
    let mut small =
        || [0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7][rng.random_range(0..20)];
    let mut sides: Vec<usize> =
        (0..ndim).map(|axis| small().min(if axis < 3 { 7 } else { 2 })).collect();
    match powers {
        Some(powers) if ndim > 0 => {
            let power = rng.random_range(powers);
            let size = near_power(rng, power);
            sides.iter_mut().for_each(|side| *side = (*side).clamp(1, 3));
            if ndim > 1 && rng.random_bool(0.4) {
                sides[1] = near_power(rng, power / 2);
            } else if rng.random_bool(0.4) {
                sides.fill(1);
            }
            // A long axis of the drawn length, or a total of about that length.
            let others: usize = sides[1..].iter().product();
            sides[0] = if power < 8 && others <= 4 { size } else { size.div_ceil(others) };
            sides.shuffle(rng);
        }
        _ if ndim > 1 && rng.random_bool(0.15) => {
            let side = sides[0].min(if ndim > 3 { 2 } else { 4 });
            sides.fill(side);
        }
        _ => {}
    }
    sides
}

/// A length at, just past or just short of a power of two, or anywhere up to the next one.
fn near_power(rng: &mut Rng, power: u32) -> usize {
    let base = 1usize << power;
    match rng.random_range(0..8) {
        0 | 1 => base,
        2 | 3 => base + 1,
        4 => (base - 1).max(1),
        _ => base + rng.random_range(0..base.min(1 << 12)),
    }
}

/// A shape that broadcasts to the given one: half the time that shape itself, to which it shrinks.
pub fn broadcastable(source: &mut dyn Source, _scope: &Scope, shape: &Shape) -> Result<Shape> {
    source.span(|source| {
        if !source.chance(0.5)? {
            return Ok(shape.clone());
        }
        let dropped = source.integer(0..=shape.len())?;
        let side = |&side: &usize| Ok(if source.chance(0.4)? { 1 } else { side });
        shape[dropped..].iter().map(side).collect()
    })
}
