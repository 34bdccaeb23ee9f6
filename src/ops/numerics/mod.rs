//! What the statistical, linear algebra and Fourier chapters share: error bounds, and the
//! sizes and values on which accumulation goes wrong.

mod contraction;
mod format;
mod lanes;
mod product;
mod sizes;
mod sum;
mod terms;

pub(super) use contraction::Contraction;
pub(super) use format::Format;
pub(super) use lanes::Lanes;
pub(super) use product::Product;
pub(super) use sizes::{long_side, reduced_shape, reduction_keywords, stack_shape};
pub(super) use sum::{Accumulator, Sum};
pub(super) use terms::Terms;

use crate::{
    DType, DTypeSet, HostArray, Scalar, Shape,
    array::Call,
    verdict::{Accept, Expected, ExpectedArray},
};

/// The value of a numeric keyword.
pub(super) fn number(call: &Call, name: &str) -> Option<f64> {
    Some(call.given(name)?.as_scalar()?.to_f64())
}

/// NaN, which spreads from the input.
pub(super) const NAN: Accept = Accept::Equal(Scalar::Float(f64::NAN));

/// A real value, with either sign if it is zero.
pub(super) fn equal(value: f64) -> Accept {
    Accept::Equal(value.into())
}

/// Tells faults in special values from those in ordinary arithmetic.
fn cause_of_miss(wanted: &Accept, got: Scalar) -> &'static str {
    match wanted {
        Accept::Equal(value) | Accept::Exactly(value) if value.is_nan() => "nan-input",
        Accept::Equal(value) if value.to_f64().is_infinite() => "infinite-input",
        Accept::Parts(_) => "non-finite-part",
        _ if !got.to_complex().is_finite() => "non-finite-result",
        _ => "",
    }
}

/// An array with these acceptable elements, whose misses are told apart by their special values.
pub(super) fn elements(
    dtypes: impl Into<DTypeSet>,
    shape: impl Into<Shape>,
    each: Vec<Accept>,
) -> ExpectedArray {
    lazy_elements(dtypes.into(), shape.into(), move |position| each[position].clone())
}

/// As [`elements`], with each verdict worked out when it is needed.
pub(super) fn lazy_elements(
    dtypes: DTypeSet,
    shape: Shape,
    rule: impl Fn(usize) -> Accept + 'static,
) -> ExpectedArray {
    let rule = std::rc::Rc::new(rule);
    let wanted = rule.clone();
    ExpectedArray::from_fn(dtypes, shape, move |position| rule(position))
        .causes(move |position, got| cause_of_miss(&wanted(position), got))
}

/// Whether gradients by this array are judged: real, in single or double precision, and far
/// from the ends of the range, where the steps of a backward pass may overflow or underflow.
pub(super) fn is_differentiable(x: &HostArray) -> bool {
    let moderate = |value: f64| value == 0.0 || (1e-9..1e9).contains(&value.abs());
    matches!(x.dtype(), DType::Float32 | DType::Float64)
        && x.iter().all(|value| moderate(value.to_f64()))
}

/// The gradient by one array.
pub(super) fn gradient_by(x: &HostArray, each: Vec<Accept>) -> Expected {
    ExpectedArray::each(x.dtype(), x.shape().clone(), each).into()
}

/// The gradient of an op that only rearranges its one array.
pub(super) fn gradient_of_ones(call: &Call, _: &super::Scope) -> Option<Expected> {
    let x = call.array(0).filter(|x| DTypeSet::FLOAT.contains(x.dtype()))?;
    Some(Expected::Tuple(vec![gradient_by(x, vec![equal(1.0); x.size()])]))
}
