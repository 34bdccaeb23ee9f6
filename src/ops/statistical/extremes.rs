//! Maxima and minima.

use std::cmp::Ordering;

use super::{reduction, reduction_bench};
use crate::{
    DTypeSet, Scalar,
    array::Call,
    ops::{
        Op, cases,
        numerics::{Format, Lanes, NAN, Terms, elements, equal, is_differentiable},
    },
    verdict::{Accept, Expected},
};

pub fn ops() -> Vec<Op> {
    vec![extreme("max", Ordering::Greater), extreme("min", Ordering::Less)]
}

fn extreme(name: &str, wins: Ordering) -> Op {
    Op::new(name)
        .array("x")
        .keyword("axis", "None")
        .keyword("keepdims", "False")
        .out()
        .dtypes(cases::REALS)
        .generator(|source, op, scope| {
            // Only floats have NaN, whose handling changes with the length.
            let floats = scope.usable(DTypeSet::FLOAT);
            let narrowed = !floats.is_empty() && source.chance(0.6)?;
            let dtypes = if narrowed { floats } else { op.dtypes };
            reduction(source, op, scope, dtypes, Terms::candidates(), 0.25)
        })
        .reference(move |call, _| reference(call, wins))
        .gradient(move |call, _| gradient(call, wins))
        .bench(reduction_bench)
}

fn reference(call: &Call, wins: Ordering) -> Option<Expected> {
    let x = call.array(0)?;
    let (lanes, shape) = Lanes::of_reduction(x, call).filter(|(lanes, _)| lanes.length() > 0)?;
    let each = lanes.reduce(x, |lane| match Format::of(x.dtype()) {
        Some(format) => extreme_float(lane, wins, format.tiny),
        None => {
            let values = lane.iter().map(|value| value.to_int());
            let best = if wins.is_gt() { values.max() } else { values.min() };
            Accept::Exactly(Scalar::Int(best.unwrap_or_default()))
        }
    });
    Some(elements(x.dtype(), shape, each).into())
}

fn extreme_float(lane: &[Scalar], wins: Ordering, tiny: f64) -> Accept {
    let values = lane.iter().map(|value| value.to_f64());
    if values.clone().any(f64::is_nan) {
        return NAN;
    }
    let best = best(values.clone(), wins);
    if best.abs() >= tiny {
        equal(best)
    } else if values.clone().any(|value| value != 0.0 && value.abs() < tiny) {
        // Where subnormals are flushed they all tie with zero.
        Accept::within(0.0, tiny)
    } else {
        let zeros = values.filter(|&value| value == 0.0).map(Accept::exactly);
        zeros.reduce(Accept::or).unwrap_or(Accept::Unspecified)
    }
}

fn best(values: impl Iterator<Item = f64>, wins: Ordering) -> f64 {
    values.reduce(if wins.is_gt() { f64::max } else { f64::min }).unwrap_or(f64::NAN)
}

/// The winner has slope 1. How a tie shares it is a library's own choice.
fn gradient(call: &Call, wins: Ordering) -> Option<Expected> {
    let x = call.array(0).filter(|x| is_differentiable(x))?;
    let (lanes, _) = Lanes::of_reduction(x, call).filter(|(lanes, _)| lanes.length() > 0)?;
    Some(lanes.gradient(x, &|lane| {
        let best = best(lane.iter().copied(), wins);
        let tied = lane.iter().filter(|&&value| value == best).count() > 1;
        let winner = if tied { Accept::Unspecified } else { equal(1.0) };
        Some(lane.iter().map(|&it| if it == best { winner.clone() } else { equal(0.0) }).collect())
    }))
}
