//! Arrays and Python scalars to call ops with.

use std::ops::RangeInclusive;

use num_complex::Complex64;
use rand::RngExt;

use crate::{
    DType, DTypeSet, HostArray, Layout, Result, Scalar, Shape,
    array::{Data, Kind, Value},
    engine::{Domain, Generate, Rng, Source},
    ops::Scope,
    strategies::layouts,
};

/// An array of any values of a dtype, in any layout.
pub fn array(
    source: &mut dyn Source,
    scope: &Scope,
    dtype: DType,
    shape: impl Into<Shape>,
) -> Result<HostArray> {
    let (shape, domain) = (shape.into(), Domain::of(dtype));
    let data = source.block(&shape, &domain, false, &mut |rng| domain.sample(rng, shape.size()))?;
    laid_out(source, scope, HostArray::new(shape, data))
}

/// An [`array`] of one of the dtypes, with a number of axes in a range.
pub fn any_array(
    source: &mut dyn Source,
    scope: &Scope,
    dtypes: DTypeSet,
    ndims: RangeInclusive<usize>,
) -> Result<HostArray> {
    let dtype = super::dtype(source, scope, dtypes)?;
    let shape = super::shape(source, scope, ndims)?;
    array(source, scope, dtype, shape)
}

/// The array in any layout. A broadcast layout repeats values along its axis.
pub fn laid_out(source: &mut dyn Source, _scope: &Scope, array: HostArray) -> Result<HostArray> {
    // Vectorised code runs only when every operand is contiguous, so that stays common.
    let layout = source.span(|source| match source.chance(0.6)? {
        true => layouts(array.shape().clone()).generate(source),
        false => Ok(Layout::Contiguous),
    })?;
    array.with_layout(layout)
}

/// A contiguous array of the same shape whose elements are equal or adjacent to those of the
/// given one, their negatives, or small multiples or fractions of them.
pub fn related(source: &mut dyn Source, array: &HostArray, dtype: DType) -> Result<HostArray> {
    let data = source.block(array.shape(), &Domain::of(dtype), false, &mut |rng| {
        let usual = rng.random_bool(0.5).then(|| rng.random_range(0..RELATIONS));
        let relatives = array.iter().map(|value| {
            let relation = usual.unwrap_or_else(|| rng.random_range(0..RELATIONS));
            relative(rng, value, dtype, relation)
        });
        Data::from_scalars(dtype, relatives)
    })?;
    Ok(HostArray::new(array.shape().clone(), data))
}

const RELATIONS: u32 = 6;

fn relative(rng: &mut Rng, value: Scalar, dtype: DType, relation: u32) -> Scalar {
    let (step, factor) = (if rng.random() { 1 } else { -1 }, rng.random_range(2..=9));
    if let Some((min, max)) = dtype.integer_range() {
        let (value, step, factor) =
            (value.to_int().clamp(min, max), i128::from(step), i128::from(factor));
        let related = [value, value + step, -value, step - value, value * factor, value / factor];
        return Scalar::Int(related[relation as usize].clamp(min, max));
    }
    let adjacent = |part: f64| match dtype.round(part) {
        part if part.is_finite() => dtype.at_ordinal(dtype.ordinal(part) + step),
        part => part,
    };
    let (value, factor) = (value.to_complex(), f64::from(factor * step as i32));
    Scalar::Complex(match relation {
        0 => value,
        1 if dtype.is_complex() && rng.random() => Complex64::new(value.re, adjacent(value.im)),
        1 => Complex64::new(adjacent(value.re), value.im),
        2 => -value,
        3 => -Complex64::new(adjacent(value.re), value.im),
        4 => value * factor,
        _ => value / factor,
    })
}

/// A Python scalar of a dtype's own kind, which that dtype holds exactly.
pub fn scalar(source: &mut dyn Source, dtype: DType) -> Result<Scalar> {
    let domain = Domain::of(dtype);
    Ok(source.block(&Shape::default(), &domain, false, &mut |rng| domain.sample(rng, 1))?.get(0))
}

/// A contiguous array of values for a benchmark: neither tiny, nor huge, nor zero.
pub fn ordinary(
    source: &mut dyn Source,
    dtype: DType,
    shape: impl Into<Shape>,
) -> Result<HostArray> {
    let interval = if dtype.is_floating() { (0.5, 1.5) } else { (1.0, 8.0) };
    uniform(source, dtype, shape, interval)
}

/// A contiguous array spread evenly over an interval; of booleans, over both values.
pub fn uniform(
    source: &mut dyn Source,
    dtype: DType,
    shape: impl Into<Shape>,
    (low, high): (f64, f64),
) -> Result<HostArray> {
    let shape = shape.into();
    let data = source.block(&shape, &Domain::of(dtype), false, &mut |rng| {
        let mut unit = || rng.random::<f64>();
        let values = (0..shape.size()).map(|_| match dtype.kind() {
            Kind::Bool => Scalar::Bool(unit() < 0.5),
            Kind::Complex => Scalar::Complex(
                Complex64::new(unit(), unit()) * (high - low) + Complex64::new(low, low),
            ),
            _ => Scalar::Float(low + (high - low) * unit()),
        });
        Data::from_scalars(dtype, values)
    })?;
    Ok(HostArray::new(shape, data))
}

/// The dtype that arrays and Python scalars promote to, if the standard names one.
pub fn promoted(operands: &[&Value]) -> Option<DType> {
    let mut dtypes = operands.iter().filter_map(|operand| operand.as_array()).map(HostArray::dtype);
    let first = dtypes.next()?;
    let mut dtype = dtypes.try_fold(first, DType::promote)?;
    for scalar in operands.iter().filter_map(|operand| operand.as_scalar()) {
        match (scalar, dtype.kind()) {
            (Scalar::Bool(_), Kind::Bool) => {}
            (Scalar::Int(_) | Scalar::Float(_), Kind::Float | Kind::Complex) => {}
            (Scalar::Int(_), Kind::Signed | Kind::Unsigned) if scalar.cast(dtype) == scalar => {}
            (Scalar::Complex(_), Kind::Float | Kind::Complex) => dtype = dtype.complex(),
            _ => return None,
        }
    }
    Some(dtype)
}
