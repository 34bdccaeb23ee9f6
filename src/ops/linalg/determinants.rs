//! Determinants, judged by how far the backward error can move the singular values.

use num_complex::Complex64;

use super::{
    inputs::Needs,
    stack::{self, Member, Stack, near},
};
use crate::{
    array::{Call, Matrix},
    ops::{Op, Scope, numerics::equal},
    verdict::{Accept, Expected},
};

pub fn ops() -> Vec<Op> {
    vec![
        Needs::Square.op("det").reference(det).gradient(|call, _| stack::gradient(call, &slopes)),
        Needs::Square.op("slogdet").reference(slogdet),
    ]
}

/// A determinant as `sign · exp(log)`, which cannot overflow.
struct Determinant {
    sign: Complex64,
    log: f64,
    /// The error of adding up the pivots' logarithms, as NumPy does for `det` too.
    log_error: f64,
}

impl Determinant {
    fn of(stack: &Stack, member: &Member) -> Self {
        let Some((_, pivots)) = member.unit.solve(Matrix::ones(stack.rows, 0)) else {
            return Self { sign: Complex64::ZERO, log: f64::NEG_INFINITY, log_error: 0.0 };
        };
        let logs = pivots.iter().map(|pivot| pivot.norm().ln() + member.scale.ln());
        let magnitudes: f64 = logs.clone().map(|log| log.abs() + 1.0).sum();
        Self {
            sign: pivots.iter().map(|pivot| pivot / pivot.norm()).product(),
            log: logs.sum(),
            log_error: 2.0 * (stack.rows + 2) as f64 * stack.format.unit * magnitudes,
        }
    }

    fn value(&self) -> Complex64 {
        self.sign * self.log.exp()
    }
}

/// The determinant and its bound; `None` if a product of some pivots may overflow, or a pivot
/// may be subnormal.
fn estimate(stack: &Stack, member: &Member) -> Option<(Complex64, f64)> {
    // The products of the singular values, and of the largest that they can become.
    let (mut product, mut moved, mut reach) = (1.0, 1.0, 1.0);
    for value in member.unit.singular_values() {
        let largest = (value + member.error) * member.scale;
        (product, moved) = (product * (value * member.scale), moved * largest);
        reach *= largest.max(1.0);
    }
    let determinant = Determinant::of(stack, member);
    let flushed = 4.0 * stack.rows as f64 * stack.format.tiny * reach;
    let bound = moved - product + moved * determinant.log_error + flushed;
    let judged = stack.has_room(reach) && stack.is_clear_of_underflow(member);
    judged.then(|| (determinant.value(), bound))
}

fn det(call: &Call, _: &Scope) -> Option<Expected> {
    let stack = Stack::square(call)?;
    Some(stack.lenient(stack.result(stack.dtype, &[], &|member| {
        estimate(&stack, member).map(|(value, bound)| vec![Accept::within(value, bound)])
    })))
}

/// The gradient is the determinant times the transposed inverse.
fn slopes(stack: &Stack, member: &Member) -> Option<Vec<Accept>> {
    let ((value, bound), inverse) = (estimate(stack, member)?, member.inverse()?);
    let cofactors = inverse.unit.transpose().map(|cell| cell * value);
    let bound = 2.0 * (bound + value.norm() * inverse.relative) * inverse.norm;
    let reach = value.norm() * inverse.norm / member.scale;
    stack.has_room(reach).then(|| near(&cofactors, member.scale.recip(), bound, stack.format.tiny))
}

fn slogdet(call: &Call, _: &Scope) -> Option<Expected> {
    let stack = Stack::square(call)?;
    let both = stack.each(2, &|member| {
        if !stack.has_room(member.scale) {
            return None;
        }
        if member.has_zero_line {
            // A note lets the logarithm differ from minus infinity.
            return stack
                .is_clear_of_underflow(member)
                .then(|| vec![equal(0.0), Accept::Unspecified]);
        }
        let change = member.inverse()?.relative * (stack.rows as f64).sqrt();
        let Determinant { sign, log, log_error } = Determinant::of(&stack, member);
        let sign = match stack.dtype.is_complex() {
            true => Accept::within(sign, change + stack.rounding()),
            false => equal(sign.re),
        };
        Some(vec![sign, Accept::within(log, change + log_error)])
    });
    let field = |first: usize, dtype| {
        let each = both.iter().skip(first).step_by(2).cloned().collect();
        Expected::from(stack.array(dtype, stack.shape.clone(), each))
    };
    let fields = [("sign", field(0, stack.dtype)), ("logabsdet", field(1, stack.dtype.real()))];
    Some(stack.lenient(Expected::record(fields)))
}
