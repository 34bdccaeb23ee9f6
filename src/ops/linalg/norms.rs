//! Vector and matrix norms. Scaling avoids overflow and underflow in them, so a norm that is a
//! normal number is judged whatever the size of the entries' powers.

use super::{
    inputs::Needs,
    singular::polar_factor,
    stack::{self, Stack},
};
use crate::{
    HostArray, Result, Scalar, Shape,
    array::{Call, Value},
    engine::Source,
    ops::{
        Op, Scope, cases,
        linear_algebra::stack_bench,
        numerics::{Format, Lanes, NAN, Terms, equal, is_differentiable, number},
        statistical::{reduction, reduction_bench},
    },
    verdict::{Accept, Expected, ExpectedArray},
};

const INFINITY: f64 = f64::INFINITY;

pub fn ops() -> Vec<Op> {
    let vector = Op::new("linalg.vector_norm")
        .array("x")
        .keyword("axis", "None")
        .keyword("keepdims", "False")
        .keyword("ord", "2")
        .dtypes(cases::FLOATING)
        .generator(|source, op, scope| {
            let call = reduction(source, op, scope, op.dtypes, Terms::components(), 0.03)?;
            let orders = [2.0, 1.0, INFINITY, -INFINITY, 0.0, -1.0, -2.0, 3.0, 0.5, 1.5, -0.5, 7.0];
            cases::keyword(source, scope, call, "ord", |source| order(source, &orders))
        })
        .reference(|call, _| {
            let x = call.array(0)?;
            let (lanes, shape) = Lanes::of_reduction(x, call)?;
            vector_norms(x, &lanes, shape, number(call, "ord").unwrap_or(2.0))
        })
        .gradient(|call, _| {
            let x = call.array(0)?;
            slopes(x, &Lanes::of_reduction(x, call)?.0, number(call, "ord").unwrap_or(2.0))
        })
        .bench(reduction_bench);
    let matrix = Needs::Nothing
        .op("matrix_norm")
        .keyword("keepdims", "False")
        .keyword("ord", "'fro'")
        .generator(|source, op, scope| {
            let call = Needs::Nothing.call(source, op, scope)?;
            let call = cases::keyword(source, scope, call, "keepdims", |it| it.chance(0.8))?;
            cases::keyword(source, scope, call, "ord", |source| match source.chance(0.2)? {
                true => Ok(source.choose(&["fro", "nuc", "nuc"])?.into()),
                false => order(source, &[1.0, 2.0, INFINITY, -1.0, -2.0, -INFINITY]),
            })
        })
        .reference(matrix_norm)
        .gradient(|call, _| {
            let x = call.array(0)?;
            match call.given("ord").map_or(Some("fro"), Value::as_str)? {
                "fro" => slopes(x, &Lanes::new(x.shape(), &[-2, -1])?, 2.0),
                _ => stack::gradient(call, &polar_factor),
            }
        })
        .bench(stack_bench);
    vec![matrix, vector]
}

/// One of the orders, as a Python integer or float.
fn order(source: &mut dyn Source, orders: &[f64]) -> Result<Value> {
    let order = source.choose(orders)?;
    let as_integer = order.fract() == 0.0 && !source.chance(0.25)?;
    Ok(if as_integer { Value::int(order as i64) } else { order.into() })
}

/// The `order`-norm of finite magnitudes, and its relative error.
fn norm(sizes: &[f64], order: f64, format: Format) -> (f64, f64) {
    let pivot = sizes.iter().copied().reduce(if order > 0.0 { f64::max } else { f64::min });
    let pivot = pivot.unwrap_or(0.0);
    if pivot == 0.0 || order.is_infinite() {
        return (pivot, 4.0 * format.unit);
    }
    let power = |size: &f64| match (size / pivot, order) {
        (ratio, 1.0) => ratio,
        (ratio, 2.0) => ratio * ratio,
        (ratio, _) => ratio.powf(order),
    };
    let value = pivot * sizes.iter().map(power).sum::<f64>().powf(order.recip());
    // Other orders go through `pow`, and through a rounded reciprocal of the order.
    let pow = if order == 1.0 || order == 2.0 { 0.0 } else { 32.0 + 2.0 * value.ln().abs() };
    let roundings = (sizes.len() as f64 + 8.0 + pow) * order.abs().recip().max(1.0);
    (value, (roundings * format.unit).exp_m1())
}

/// The acceptable norms of a vector, and the cause of a miss.
fn vector_norm(lane: &[Scalar], order: f64, format: Format) -> (Accept, &'static str) {
    let parts = lane.iter().map(|value| value.to_complex());
    let sizes: Vec<_> =
        parts.clone().map(|it| if it.im == 0.0 { it.re.abs() } else { it.norm() }).collect();
    let subnormal = |part: f64| part != 0.0 && part.abs() < format.tiny;
    let flushes = parts.clone().any(|it| subnormal(it.re) || subnormal(it.im));
    if order == 0.0 {
        let count = parts.filter(|value| *value != 0.0.into()).count() as f64;
        let exact = !flushes && format.adds_exactly(1.0, count);
        return (if exact { equal(count) } else { Accept::Unspecified }, "count");
    }
    if !parts.clone().all(|value| value.is_finite()) {
        let clean = !parts.clone().any(|value| value.re.is_infinite() || value.im.is_infinite());
        return match parts.clone().any(|value| value.is_nan()) {
            // As in `hypot`, an infinity may outweigh a NaN; for negative orders, so may a zero.
            true if clean && order > 0.0 => (NAN, "nan-input"),
            false if order > 0.0 => (equal(INFINITY), "infinite-input"),
            _ => (Accept::Unspecified, ""),
        };
    }
    let (value, relative) = norm(&sizes, order, format);
    let overflows = (value * (1.0 + relative)).is_nan() || value * (1.0 + relative) > format.max;
    let is_subnormal = value > 0.0 && value < 2.0 * format.tiny;
    if overflows || is_subnormal || (flushes && order < 1.0) || sizes.contains(&INFINITY) {
        return (Accept::Unspecified, "");
    }
    // The plain formula sums these powers, and may square the entries for their magnitudes.
    let plain = [value * value, if order.is_finite() { value.powf(order) } else { value }];
    let cause = match plain {
        _ if value == 0.0 => "",
        _ if plain.iter().any(|&sum| sum * (1.0 + relative) > format.max) => "overflow",
        _ if plain.iter().any(|&sum| sum * format.eps < format.tiny) => "underflow",
        _ => "",
    };
    let flushed = if flushes { 2.0 * sizes.len() as f64 * format.tiny } else { 0.0 };
    (Accept::within(value, relative * value + flushed), cause)
}

fn vector_norms(x: &HostArray, lanes: &Lanes, shape: Shape, order: f64) -> Option<Expected> {
    // An empty vector has no largest or smallest entry, and a negative power of its sum is 1/0.
    if lanes.length() == 0 && !(0.0..INFINITY).contains(&order) {
        return None;
    }
    let (format, mut causes) = (Format::of(x.dtype())?, Vec::new());
    let each = lanes.reduce(x, |lane| {
        let (accept, cause) = vector_norm(lane, order, format);
        causes.push(cause);
        accept
    });
    Some(ExpectedArray::each(x.dtype().real(), shape, each).causes(move |at, _| causes[at]).into())
}

/// The slope by `v` is `sign(v) · (|v| / norm)^(order - 1)`, where `v` is not zero.
fn slopes(x: &HostArray, lanes: &Lanes, order: f64) -> Option<Expected> {
    let format = Format::of(x.dtype())?;
    let smooth = is_differentiable(x) && (1.0..=3.0).contains(&order) && x.size() > 0;
    smooth.then(|| {
        lanes.gradient(x, &|lane| {
            let sizes: Vec<_> = lane.iter().map(|value| value.abs()).collect();
            let (norm, relative) = norm(&sizes, order, format);
            let slope = |&value: &f64| match (value.abs() / norm).powf(order - 1.0) {
                _ if value == 0.0 => Accept::Unspecified,
                size => Accept::within(size.copysign(value), 8.0 * relative * size + format.tiny),
            };
            Some(lane.iter().map(slope).collect())
        })
    })
}

fn matrix_norm(call: &Call, _: &Scope) -> Option<Expected> {
    let (x, ord) = (call.array(0)?, call.given("ord"));
    let lanes = Lanes::new(x.shape(), &[-2, -1])?;
    let shape = if call.flag("keepdims", false) { lanes.collapsed() } else { lanes.kept() };
    if ord.is_none_or(|ord| ord.as_str() == Some("fro")) {
        return vector_norms(x, &lanes, shape, 2.0);
    }
    let (stack, order) = (Stack::of(call).filter(|_| lanes.length() > 0)?, number(call, "ord"));
    let extreme = if order > Some(0.0) { f64::max } else { f64::min };
    let each = stack.each(1, &|member| {
        let (unit, count) = (&member.unit, stack.rows.max(stack.cols) as f64);
        let (value, bound) = match order.map(f64::abs) {
            None => (unit.singular_values().iter().sum(), count * member.error),
            Some(2.0) => (unit.singular_values().into_iter().reduce(extreme)?, member.error),
            Some(order) => {
                let lines = if order == 1.0 { unit.transpose() } else { unit.clone() };
                let sums =
                    (0..lines.rows).map(|row| lines.row(row).iter().map(|it| it.norm()).sum());
                let value: f64 = sums.reduce(extreme)?;
                (
                    value,
                    stack.rounding() * value
                        + 4.0 * count * stack.format.tiny / member.scale
                        + 1e-300,
                )
            }
        };
        let finite = stack.is_finite(member) && (value + bound) * member.scale < stack.format.max;
        finite.then(|| vec![Accept::within(value * member.scale, bound * member.scale)])
    });
    Some(stack.lenient(stack.array(stack.dtype.real(), shape, each)))
}
