//! Axes, and the arguments that may be left out or given by name.

use std::ops::RangeInclusive;

use rand::RngExt;

use crate::{
    Result, Shape,
    array::{Call, Value},
    engine::{Generate, Source},
    ops::{Scope, numerics::long_side},
    strategies::permutations,
};

/// A value for a keyword, with the given probability and never if the scope leaves it out.
pub fn optional<T>(
    source: &mut dyn Source,
    scope: &Scope,
    (name, probability): (&str, f64),
    draw: impl FnOnce(&mut dyn Source) -> Result<T>,
) -> Result<Option<T>> {
    source.span(|source| {
        let present = scope.allows(name) && source.chance(probability)?;
        present.then(|| draw(source)).transpose()
    })
}

/// Adds a boolean keyword, half of the time.
pub fn flag(source: &mut dyn Source, scope: &Scope, call: Call, name: &str) -> Result<Call> {
    super::keyword(source, scope, call, name, |source| source.chance(0.5))
}

/// Adds an argument that the standard takes by position or by name.
pub fn positional_or_named(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    name: &str,
    value: impl Into<Value>,
) -> Result<Call> {
    let named = !call.kwargs.is_empty() || (scope.allows(name) && source.chance(0.12)?);
    Ok(if named { call.kwarg(name, value) } else { call.arg(value) })
}

/// The number of an axis, counted from either end.
pub fn signed(source: &mut dyn Source, axis: usize, ndim: usize) -> Result<i64> {
    Ok(axis as i64 - if source.chance(0.4)? { ndim as i64 } else { 0 })
}

/// The numbers of some axes as a tuple, or now and then as an integer if there is just one.
pub fn spelled(source: &mut dyn Source, axes: &[usize], ndim: usize) -> Result<Value> {
    let numbers: Vec<_> =
        axes.iter().map(|&axis| signed(source, axis, ndim)).collect::<Result<_>>()?;
    Ok(match numbers[..] {
        [only] if !source.chance(0.3)? => only.into(),
        _ => Value::ints(numbers),
    })
}

/// Distinct axes in any order: at least `fewest`, and seldom none.
pub fn some_axes(source: &mut dyn Source, ndim: usize, fewest: usize) -> Result<Vec<usize>> {
    let none = ndim == 0 || (fewest == 0 && source.chance(0.05)?);
    let count = if none { 0 } else { source.integer(1..=ndim)? };
    let mut axes = permutations(ndim).generate(source)?;
    axes.truncate(count);
    Ok(axes)
}

/// An axis of a shape that has one: more often than not the longest.
pub fn axis_of(source: &mut dyn Source, shape: &Shape) -> Result<usize> {
    let longest = (0..shape.len()).max_by_key(|&axis| shape[axis]).unwrap_or(0);
    source.integer_with(0..shape.len(), |rng| {
        if rng.random_bool(0.5) { longest } else { rng.random_range(0..shape.len()) }
    })
}

/// Adds `axis` as one integer, half of the time.
pub fn axis_keyword(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    shape: &Shape,
) -> Result<Call> {
    super::keyword(source, scope, call, "axis", |source| {
        let axis = axis_of(source, shape)?;
        signed(source, axis, shape.len())
    })
}

/// Adds `axis` as an integer, a tuple or `None`, most of the time.
pub fn axes_keyword(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    ndim: usize,
) -> Result<Call> {
    let axes = optional(source, scope, ("axis", 0.7), |source| {
        if source.chance(0.1)? {
            return Ok(Value::None);
        }
        let axes = some_axes(source, ndim, 0)?;
        spelled(source, &axes, ndim)
    })?;
    Ok(call.kwarg_if("axis", axes))
}

/// A shape of at most `size` elements, for an op whose result or cost is a multiple of that.
pub fn shape_within(
    source: &mut dyn Source,
    scope: &Scope,
    ndims: RangeInclusive<usize>,
    size: usize,
) -> Result<Shape> {
    super::shape(source, &Scope { max_size: size.clamp(1, scope.max_size), ..scope.clone() }, ndims)
}

/// The longest side that an axis of a shape can have within the scope's size.
pub fn room_along(scope: &Scope, shape: &Shape, axis: usize) -> usize {
    let others = shape.iter().enumerate().filter(|&(other, _)| other != axis);
    (scope.max_size / others.map(|(_, &side)| side.max(1)).product::<usize>()).max(1)
}

/// A shape of which one axis is often past the lengths at which sorts and searches change method.
pub fn shape_with_lanes(
    source: &mut dyn Source,
    scope: &Scope,
    ndims: RangeInclusive<usize>,
) -> Result<Shape> {
    if !source.chance(0.25)? {
        return super::shape(source, scope, ndims);
    }
    let mut shape = shape_within(source, scope, 1..=*ndims.end().min(&3), 3)?;
    let axis = shape.len() - 1 - source.weighted(&[3, 1, 1][..shape.len()])?;
    shape[axis] =
        source.integer_with(0..=room_along(scope, &shape, axis), |rng| long_side(rng, 256))?;
    Ok(shape)
}
