//! Names for the causes of wrong results, so that one fault of an op does not hide another.
//!
//! Each names a class of inputs that libraries treat in code of its own, and that every run
//! reaches many times: a finding's id then does not depend on the seed.

use num_complex::Complex64;

use super::function::{Context, Rule, Second};
use crate::{DTypeSet, Scalar, array::Value, verdict::FindingKind};

const NAN_INPUT: &str = "nan-input";
const INFINITE_INPUT: &str = "infinite-input";
const BRANCH_CUT: &str = "branch-cut";

/// The causes under which the standard names the result, even if only approximately.
pub const LISTED: &[&str] = &[NAN_INPUT, INFINITE_INPUT, BRANCH_CUT];

/// The cause of a wrong dtype.
pub fn of_dtype(arguments: &[&Value]) -> &'static str {
    let arrays: Vec<_> = arguments.iter().filter_map(|argument| argument.as_array()).collect();
    if arrays.iter().any(|array| array.dtype() != arrays[0].dtype()) {
        let lone = arrays.iter().filter(|array| array.ndim() == 0).count();
        if lone == 1 { "0-d-operand" } else { "mixed-dtypes" }
    } else if arguments.iter().any(|argument| argument.as_scalar().is_some()) {
        "python-scalar"
    } else {
        ""
    }
}

/// The cause of a wrong element.
pub fn of_element(
    operands: &[Scalar],
    got: Scalar,
    rule: &Rule,
    second: Second,
    context: &Context,
) -> &'static str {
    let dtype = context.dtype;
    if !dtype.is_floating() {
        let wide = second == Second::Shift && operands[1].to_int() >= dtype.bits().into();
        return if wide { "shift-past-width" } else { "" };
    }
    let any = |test: fn(Complex64) -> bool| operands.iter().any(|it| test(it.to_complex()));
    if rule(operands, context).miss(got) == Some(FindingKind::ZeroSign) {
        ""
    } else if any(Complex64::is_nan) {
        NAN_INPUT
    } else if matches!(got, Scalar::Bool(_)) {
        ""
    } else if any(Complex64::is_infinite) {
        INFINITE_INPUT
    } else if dtype.is_complex() && crosses_cut(operands, got, rule, context) {
        BRANCH_CUT
    } else if !dtype.is_complex() && any(|operand| operand.re == 0.0) && operands.len() < 3 {
        "zero-input"
    } else if !got.to_complex().is_finite() {
        "non-finite-result"
    } else if DTypeSet::HALF.contains(dtype) {
        "half-precision"
    } else {
        ""
    }
}

/// Whether the value would be right if a zero part of the first operand had the other sign.
fn crosses_cut(operands: &[Scalar], got: Scalar, rule: &Rule, context: &Context) -> bool {
    let z = operands[0].to_complex();
    [(z.im, z.conj()), (z.re, -z.conj())].into_iter().any(|(part, mirrored)| {
        part == 0.0 && {
            let mut operands = operands.to_vec();
            operands[0] = mirrored.into();
            let accept = rule(&operands, context);
            !accept.is_unspecified() && accept.miss(got).is_none()
        }
    })
}
