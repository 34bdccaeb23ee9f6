//! Contents on which searching, counting and indexing go wrong: ties, needles and positions.

use rand::{RngExt, seq::SliceRandom};

use super::laid_out;
use crate::{
    DType, DTypeSet, HostArray, Result, Scalar, Shape,
    array::Data,
    engine::{Domain, Fresh, Rng, Source},
    ops::Scope,
    strategies::Elements,
};

/// An array of a domain's values, from a sampler that is given their number.
pub fn sampled(
    source: &mut dyn Source,
    domain: &Domain,
    shape: Shape,
    sample: &dyn Fn(&mut Rng, usize) -> Data,
) -> Result<HostArray> {
    let len = shape.size();
    let data = source.block(&shape, domain, false, &mut |rng| sample(rng, len))?;
    Ok(HostArray::new(shape, data))
}

/// Values that are often tied, adjacent, or all alike but for a few.
pub fn tied_values(rng: &mut Rng, domain: &Domain, len: usize) -> Data {
    let count = match rng.random_range(0..8) {
        0..=2 => return domain.sample(rng, len),
        3 => 2 + len / 4,
        _ => rng.random_range(2..=5),
    };
    let mut palette = domain.sample(rng, count);
    if rng.random_bool(0.3) {
        // Neighbours become false ties in a backend that compares in a narrower type.
        for at in 1..count {
            palette.set(at, domain.conform(neighbour(domain.dtype(), palette.get(at - 1))));
        }
    }
    let picks = if rng.random_bool(0.3) {
        needles(rng, len, count)
    } else {
        (0..len).map(|_| rng.random_range(0..count)).collect()
    };
    palette.take(&picks)
}

/// An array of [`tied_values`], in any layout.
pub fn tied(
    source: &mut dyn Source,
    scope: &Scope,
    dtype: DType,
    shape: Shape,
) -> Result<HostArray> {
    let domain = Domain::of(dtype);
    let array = sampled(source, &domain, shape, &|rng, len| tied_values(rng, &domain, len))?;
    laid_out(source, scope, array)
}

/// An array, in any layout, of which nearly no, some or nearly all elements are zero.
pub fn with_zeros(
    source: &mut dyn Source,
    scope: &Scope,
    dtype: DType,
    shape: Shape,
) -> Result<HostArray> {
    let domain = Domain::of(dtype);
    let array = sampled(source, &domain, shape, &|rng, len| {
        // Position 0 of the palette is a zero, and no other is.
        let mut palette = domain.sample(rng, 8);
        (1..8)
            .filter(|&at| !palette.get(at).to_bool())
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|at| palette.set(at, 1.into()));
        palette.set(0, if rng.random_bool(0.2) { -0.0 } else { 0.0 }.into());
        let picks: Vec<usize> = match rng.random_range(0..5) {
            0 => return domain.sample(rng, len),
            1 => needles(rng, len, 8),
            2 => needles(rng, len, 2)
                .iter()
                .zip(0..)
                .map(|(&hole, at)| (1 - hole) * (1 + at % 7))
                .collect(),
            _ => (0..len).map(|_| rng.random_range(0..14usize).saturating_sub(6)).collect(),
        };
        palette.take(&picks)
    })?;
    laid_out(source, scope, array)
}

/// Zeros, but for up to three numbers below `count`, which favour the two ends.
fn needles(rng: &mut Rng, len: usize, count: usize) -> Vec<usize> {
    let mut picks = vec![0; len];
    for _ in 0..[0, 1, 1, 1, 2, 3][rng.random_range(0..6)].min(len) {
        picks[edge_position(rng, len)] = rng.random_range(1..count);
    }
    picks
}

fn edge_position(rng: &mut Rng, len: usize) -> usize {
    match rng.random_range(0..6) {
        0 => 0,
        1 => len - 1,
        2 => len - 1 - rng.random_range(0..len.min(8)),
        _ => rng.random_range(0..len),
    }
}

/// The next value of a dtype toward zero, or 1 after 0.
pub fn neighbour(dtype: DType, value: Scalar) -> Scalar {
    let step = |part: f64| match dtype.ordinal(part) {
        -1 | 0 => 1.0,
        ordinal => dtype.at_ordinal(ordinal - ordinal.signum()),
    };
    match value {
        Scalar::Bool(value) => Scalar::Bool(!value),
        Scalar::Int(value) => Scalar::Int(if value > 0 { value - 1 } else { value + 1 }),
        Scalar::Float(value) => step(value).into(),
        Scalar::Complex(value) => num_complex::c64(value.re, step(value.im)).into(),
    }
}

/// An integer dtype for positions or counts: the default one, int8, or any of a set.
pub fn index_dtype(source: &mut dyn Source, scope: &Scope, set: DTypeSet) -> Result<DType> {
    let others = set.intersection(scope.dtypes);
    let narrowest = others.contains(DType::Int8);
    match source.weighted(&[3, 2 * u32::from(narrowest), 4 * u32::from(!others.is_empty())])? {
        0 => Ok(scope.defaults.index),
        1 => Ok(DType::Int8),
        _ => source.choose(&others.iter().collect::<Vec<_>>()),
    }
}

/// A shape and an axis of it to index. The axis is often longer than a narrow dtype can count.
pub fn shape_to_index(
    source: &mut dyn Source,
    scope: &Scope,
    index: DType,
) -> Result<(Shape, usize)> {
    let (probability, sides) = match index.bits() {
        8 => (0.6, 126..=640),
        16 => (0.12, 32_766..=66_000),
        _ => (0.0, 1..=1),
    };
    if *sides.end() <= scope.max_size && source.chance(probability)? {
        let mut shape = super::shape_within(source, scope, 1..=3, (2000 / sides.end()).max(1))?;
        let axis = source.integer(0..shape.len())?;
        shape[axis] =
            source.integer_with(1..=*sides.end(), |rng| rng.random_range(sides.clone()))?;
        return Ok((shape, axis));
    }
    let shape = super::shape(source, scope, 1..=4)?;
    let axis = super::axis_of(source, &shape)?;
    Ok((shape, axis))
}

/// Valid positions on an axis that is not empty, from either end if `negative`, in any layout.
pub fn positions(
    source: &mut dyn Source,
    scope: &Scope,
    (dtype, shape): (DType, Shape),
    side: usize,
    negative: bool,
) -> Result<HostArray> {
    let (least, greatest) = dtype.integer_range().unwrap_or_default();
    let min = if negative { least.max(-(side as i128)) } else { 0 };
    let max = greatest.min(side.max(1) as i128 - 1);
    let array = integers_within(source, dtype, shape, min..=max)?;
    laid_out(source, scope, array)
}

/// Integers of a range that the dtype holds, with its ends and -1 more often than the rest.
pub fn integers_within(
    source: &mut dyn Source,
    dtype: DType,
    shape: Shape,
    range: std::ops::RangeInclusive<i128>,
) -> Result<HostArray> {
    let (min, max) = range.into_inner();
    let domain =
        Elements::of(dtype).min_value(Scalar::Int(min)).max_value(Scalar::Int(max)).domain()?;
    sampled(source, &domain, shape, &|rng, len| {
        let values = (0..len).map(|_| match rng.random_range(0..10) {
            0 => (-1).clamp(min, max),
            _ => min + edge_position(rng, (max - min + 1) as usize) as i128,
        });
        Data::from_scalars(dtype, values.map(Scalar::Int))
    })
}

/// A dtype of the scope that promotes to the given one: half of the time that one itself.
pub fn narrower(source: &mut dyn Source, scope: &Scope, dtype: DType) -> Result<DType> {
    let options = scope.dtypes.intersection(DTypeSet::STANDARD);
    let options = options.filter(|other| other != dtype && other.promote(dtype) == Some(dtype));
    if options.is_empty() || !source.chance(0.5)? {
        return Ok(dtype);
    }
    source.choose(&options.iter().collect::<Vec<_>>())
}

/// A dtype whose elements are tested for truth: `bool` more often than any other.
pub fn truth_dtype(source: &mut dyn Source, scope: &Scope) -> Result<DType> {
    let only_bool = scope.dtypes.contains(DType::Bool) && !source.chance(0.75)?;
    super::dtype(source, scope, if only_bool { DTypeSet::BOOL } else { DTypeSet::ALL })
}

/// Draws an array of a dtype and a shape.
pub type Contents = fn(&mut dyn Source, &Scope, DType, Shape) -> Result<HostArray>;

/// An array for an op whose result's shape depends on the values. A backend that compiles would
/// do so for each case, so there the values belong to the structure, and only their order is fresh.
pub fn deciding_shape(
    source: &mut dyn Source,
    scope: &Scope,
    dtype: DType,
    shape: Shape,
    contents: Contents,
) -> Result<HostArray> {
    if scope.shape_pool.is_none() {
        return contents(source, scope, dtype, shape);
    }
    let values =
        contents(&mut Fresh::new(source.integer(0..1 << 16)?), scope, dtype, shape.clone())?;
    sampled(source, &Domain::of(dtype), shape, &|rng, len| {
        let mut order: Vec<_> = (0..len).collect();
        order.shuffle(rng);
        values.data().take(&order)
    })
}

/// One of the dtypes that the scope has; with the given probability, a default one of them.
pub fn usual_dtype(
    source: &mut dyn Source,
    scope: &Scope,
    dtypes: DTypeSet,
    probability: f64,
) -> Result<DType> {
    let defaults = DTypeSet::of(&[scope.defaults.integer, scope.defaults.real]);
    let defaults: Vec<_> = scope.usable(defaults.intersection(dtypes)).iter().collect();
    if !defaults.is_empty() && source.chance(probability)? {
        return source.choose(&defaults);
    }
    super::dtype(source, scope, dtypes)
}
