//! The acceptable gradients of an elementwise call.
//!
//! A library differentiates by a formula such as `1 - tanh(x)**2`, evaluated in working
//! precision. So gradients are judged at moderate arguments, with an error measured against 1
//! and against what a change in the last places of the arguments would do.

use super::{
    calls::Form,
    function::{Function, Slopes},
    operands::{MAX_ARITY, Operands, arguments},
};
use crate::{
    DTypeSet,
    array::Call,
    verdict::{Accept, Expected, ExpectedArray},
};

/// The rounding errors that a formula for a derivative may gather.
const ROUNDINGS: f64 = 64.0;

/// The relative step that measures how fast a derivative changes.
const STEP: f64 = 1.0 / (1u64 << 20) as f64;

pub fn expected(function: &Function, form: Form, call: &Call) -> Option<Expected> {
    let (slopes, arguments) = (function.slopes.as_ref()?, arguments(function, form, call)?);
    let (operands, arrays) = (Operands::new(function, &arguments)?, call.arrays());
    let dtypes: DTypeSet =
        arrays.iter().map(|array| array.dtype()).chain([operands.dtype]).collect();
    if !dtypes.without(DTypeSet::FLOAT).is_empty() {
        return None;
    }
    let eps = dtypes.iter().next()?.float_info()?.eps;
    let points =
        (0..operands.shape.size()).map(|at| operands.at(at).map(|element| element.to_f64()));
    let open_ends = function.arity == MAX_ARITY;
    let terms: Vec<_> =
        points.map(|point| terms(slopes, point, function.arity, open_ends)).collect();

    if terms.iter().flatten().all(|(_, scale)| scale.is_nan()) {
        return None;
    }

    let gradients = arrays.iter().map(|&array| {
        let is_it = |given: &crate::HostArray| std::ptr::eq(given, array);
        let place = arguments.iter().position(|argument| argument.as_array().is_some_and(is_it))?;
        let mut sums = vec![(0.0, 0.0, 0.0); array.size()];
        for (at, terms) in array.shape().broadcast_offsets(&operands.shape).zip(&terms) {
            let ((slope, scale), (sum, scales, count)) = (terms[place], sums[at]);
            sums[at] = (sum + slope, scales + scale, count + 1.0);
        }
        let accept = move |at: usize| match sums[at] {
            (sum, scale, count) if scale.is_finite() => {
                Accept::within(sum, (ROUNDINGS + count) * eps * scale)
            }
            _ => Accept::Unspecified,
        };
        Some(ExpectedArray::from_fn(array.dtype(), array.shape().clone(), accept).into())
    });
    Some(Expected::Tuple(gradients.collect::<Option<_>>()?))
}

/// Each partial derivative at a point, and the size that its error is measured against.
/// The size is NaN where the derivative is not judged.
fn terms(
    slopes: &Slopes,
    point: [f64; MAX_ARITY],
    arity: usize,
    open_ends: bool,
) -> [(f64, f64); MAX_ARITY] {
    let moderate = |x: f64| x == 0.0 || (1e-3..=30.0).contains(&x.abs());
    let judged = |x: f64| moderate(x) || (open_ends && x.abs() > 1.0);
    if !(moderate(point[0]) && point.into_iter().all(judged)) {
        return [(0.0, f64::NAN); MAX_ARITY];
    }
    let here = slopes(point);
    let mut scales =
        here.map(|slope| if slope.abs() < 1e15 { 1.0 + slope.abs() } else { f64::NAN });
    for (moved, step) in (0..arity).flat_map(|place| [(place, STEP), (place, -STEP)]) {
        let mut nearby = point;
        nearby[moved] *= 1.0 + step;
        for ((scale, here), there) in scales.iter_mut().zip(here).zip(slopes(nearby)) {
            *scale += 0.5 * (there - here).abs() / STEP;
        }
    }
    std::array::from_fn(|place| (here[place], scales[place]))
}
