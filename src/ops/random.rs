//! Random sampling, which is not in the standard. Samples are held to a shape, a dtype and a range.

use super::{Op, cases};
use crate::{
    DTypeSet,
    verdict::{Accept, ExpectedArray, ulp},
};

/// A normal sample lies farther from its mean than this many deviations once in 10^23 times.
const DEVIATIONS: f64 = 10.0;

pub(super) fn ops() -> Vec<Op> {
    vec![
        sampler(
            ["random.normal", "loc", "scale"],
            |_, spread| spread,
            |loc, scale| (loc, DEVIATIONS * scale),
        ),
        sampler(
            ["random.uniform", "low", "high"],
            |low, spread| low + spread,
            |low, high| ((low + high) / 2.0, (high - low) / 2.0),
        ),
    ]
}

/// A distribution of two parameters. `second` makes the second one from the first and a spread,
/// and `range` gives the centre and the radius of the samples.
fn sampler(
    [name, a, b]: [&str; 3],
    second: fn(f64, f64) -> f64,
    range: fn(f64, f64) -> (f64, f64),
) -> Op {
    Op::new(name)
        .nonstandard()
        .slow_to_compile()
        .other(a)
        .other(b)
        .keyword("size", "None")
        .keyword("dtype", "None")
        .dtypes(DTypeSet::FLOAT)
        .generator(move |source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let first = source.choose(&[0.0, 1.0, -3.0, 0.25, 1000.0, -1e6])?;
            let spread = source.choose(&[1.0, 0.5, 7.0, 1.0 / 1024.0, 1e6])?;
            let size = cases::shape(source, scope, 0..=4)?;
            Ok(op
                .call()
                .arg(first)
                .arg(second(first, spread))
                .kwarg("size", size)
                .kwarg("dtype", dtype))
        })
        .reference(move |call, scope| {
            let number = |at: usize| Some(call.args.get(at)?.as_scalar()?.to_f64());
            let (center, radius) = range(number(0)?, number(1)?);
            let (shape, dtype) =
                (call.given("size")?.as_shape()?, call.dtype_or(scope.defaults.real));
            let accept = Accept::within(center, radius + 2.0 * ulp(dtype, center.abs() + radius));
            Some(ExpectedArray::from_fn(dtype, shape, move |_| accept.clone()).into())
        })
        .bench(|_, op, shape, dtype| {
            Ok(vec![op.call().arg(0.0).arg(1.0).kwarg("size", shape.clone()).kwarg("dtype", dtype)])
        })
}
