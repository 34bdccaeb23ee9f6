//! Means, variances and standard deviations.

use super::{reduction, reduction_bench};
use crate::{
    array::{Call, Value},
    ops::{
        Op, Scope, cases,
        numerics::{
            Accumulator, Format, Lanes, NAN, Sum, Terms, elements, is_differentiable, number,
        },
    },
    verdict::{Accept, Expected, ExpectedArray},
};

pub fn ops() -> Vec<Op> {
    let mean = Op::new("mean")
        .array("x")
        .keyword("axis", "None")
        .keyword("keepdims", "False")
        .out()
        .dtypes(cases::FLOATING)
        .generator(|source, op, scope| {
            let dtypes = if scope.since(2024) { op.dtypes } else { cases::FLOATS };
            reduction(source, op, scope, dtypes, Terms::summands(), 0.06)
        })
        .reference(mean)
        .gradient(mean_gradient)
        .bench(reduction_bench);
    vec![mean, spread("std", true), spread("var", false)]
}

fn mean(call: &Call, _: &Scope) -> Option<Expected> {
    let x = call.array(0)?;
    let (lanes, shape) = Lanes::of_reduction(x, call)?;
    let each = lanes.reduce(x, |lane| {
        let mut sum = Sum::new(x.dtype(), x.dtype());
        lane.iter().for_each(|&term| sum.push(term));
        sum.mean()
    });
    Some(match lanes.length() {
        0 => ExpectedArray::each(x.dtype(), shape, each).cause("empty").into(),
        _ => elements(x.dtype(), shape, each).into(),
    })
}

fn mean_gradient(call: &Call, _: &Scope) -> Option<Expected> {
    let x = call.array(0).filter(|x| is_differentiable(x))?;
    let (lanes, _) = Lanes::of_reduction(x, call)?;
    let share = (lanes.length() as f64).recip();
    let slope = Accept::within(share, 4.0 * Format::of(x.dtype())?.unit * share);
    Some(lanes.gradient(x, &|lane| Some(vec![slope.clone(); lane.len()])))
}

/// The variance, or with `root` the standard deviation.
fn spread(name: &str, root: bool) -> Op {
    Op::new(name)
        .array("x")
        .keyword("axis", "None")
        .keyword("correction", "0.0")
        .keyword("keepdims", "False")
        .out()
        .dtypes(cases::FLOATS)
        .generator(|source, op, scope| {
            let call = reduction(source, op, scope, op.dtypes, Terms::samples(), 0.03)?;
            cases::keyword(source, scope, call, "correction", |source| {
                let correction = source.choose(&[1.0, 1.0, 1.0, 0.0, 0.5, 1.5, 2.0, 3.0, 7.0])?;
                let whole = correction == f64::trunc(correction) && source.chance(0.5)?;
                Ok(if whole { Value::int(correction as i64) } else { correction.into() })
            })
        })
        .reference(move |call, _| reference(call, root))
        .gradient(move |call, _| gradient(call, root))
        .bench(reduction_bench)
}

fn divisor(call: &Call, lanes: &Lanes) -> f64 {
    lanes.length() as f64 - number(call, "correction").unwrap_or(0.0)
}

fn reference(call: &Call, root: bool) -> Option<Expected> {
    let x = call.array(0)?;
    let ((lanes, shape), format) = (Lanes::of_reduction(x, call)?, Format::of(x.dtype())?);
    let divisor = divisor(call, &lanes);
    if divisor <= 0.0 {
        let nans = ExpectedArray::from_fn(x.dtype(), shape, |_| NAN);
        return Some(nans.cause("no-degrees-of-freedom").into());
    }
    let each = lanes.reduce(x, |lane| {
        let lane: Vec<_> = lane.iter().map(|value| value.to_f64()).collect();
        if lane.iter().any(|value| value.is_nan()) {
            return NAN;
        }
        match Variance::of(&lane, divisor, format) {
            None => Accept::Unspecified,
            Some(variance) if root => Accept::within(variance.value.sqrt(), variance.root_bound()),
            Some(variance) => Accept::within(variance.value, variance.bound),
        }
    });
    Some(elements(x.dtype(), shape, each).into())
}

fn gradient(call: &Call, root: bool) -> Option<Expected> {
    let x = call.array(0).filter(|x| is_differentiable(x))?;
    let ((lanes, _), format) = (Lanes::of_reduction(x, call)?, Format::of(x.dtype())?);
    let divisor = Some(divisor(call, &lanes)).filter(|&divisor| divisor > 0.0)?;
    Some(lanes.gradient(x, &|lane| {
        let variance = Variance::of(lane, divisor, format)?;
        let (factor, relative) = match root {
            true => (variance.value.sqrt().recip(), variance.bound / variance.value),
            false => (2.0, 0.0),
        };
        let largest = lane.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let rounding = 4.0 * (lane.len() + 4) as f64 * format.unit * largest;
        let slopes = lane.iter().map(|value| {
            let deviation = value - variance.mean;
            let bound = 2.0 * rounding + relative * deviation.abs();
            Accept::within(deviation * factor / divisor, bound * factor / divisor)
        });
        (relative < 0.25).then(|| slopes.collect())
    }))
}

struct Variance {
    mean: f64,
    value: f64,
    /// Covers two passes and Welford's and Chan's updates, but not the difference of two sums of
    /// squares, whose error grows with the square of the condition number.
    bound: f64,
}

impl Variance {
    /// `None` if a sum or a square may overflow.
    fn of(lane: &[f64], divisor: f64, format: Format) -> Option<Self> {
        let (count, first) = (lane.len() as f64, *lane.first()?);
        let shift = lane.iter().map(|value| value - first).sum::<f64>() / count;
        let squares: f64 = lane.iter().map(|value| (value - first - shift).powi(2)).sum();
        let mean = first + shift;
        let (spread, offset) = (squares.sqrt(), count.sqrt() * mean.abs());
        let relative = (count + 4.0) * format.unit;
        let drift = relative * (spread + offset);
        let error = drift * (4.0 * spread + drift);
        let flushed = 4.0 * (count + 1.0) * format.tiny * (1.0 + spread);
        let reach = (squares + error) * count / divisor.min(1.0);
        (reach.max(count.sqrt() * (spread + offset)) < format.max / 4.0 && !reach.is_nan()).then(
            || {
                let bound = (error + flushed) / divisor + format.tiny;
                Self { mean, value: squares / divisor, bound }
            },
        )
    }

    fn root_bound(&self) -> f64 {
        (self.bound / self.value.sqrt()).min(self.bound.sqrt())
    }
}
