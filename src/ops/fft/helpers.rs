//! Sample frequencies, and the shifts that put the zero frequency in the middle.

use crate::{
    DTypeSet, Result,
    array::{Call, Value},
    engine::{Generate, Source},
    ops::{
        Op, Scope, cases,
        linear_algebra::side,
        numerics::{Format, elements, gradient_of_ones, number},
    },
    strategies::{axes, valid_tuple_axes},
    verdict::{Accept, Expected, MAX_ULPS},
};

pub fn ops() -> Vec<Op> {
    vec![
        frequencies("fft.fftfreq", false),
        frequencies("fft.rfftfreq", true),
        shift("fft.fftshift", false),
        shift("fft.ifftshift", true),
    ]
}

fn frequencies(name: &str, half: bool) -> Op {
    Op::new(name)
        .other("n")
        .keyword("d", "1.0")
        .keyword("dtype", "None")
        .keyword("device", "None")
        .dtypes(DTypeSet::FLOAT)
        .generator(frequencies_case)
        .reference(move |call, scope| {
            let n = call.args.first()?.as_int().filter(|&n| n > 0)?;
            let dtype = call.given("dtype").map_or(Some(scope.defaults.real), Value::as_dtype)?;
            let (span, eps) = (number(call, "d").unwrap_or(1.0) * n as f64, Format::of(dtype)?.eps);
            let each = (0..if half { n / 2 + 1 } else { n }).map(|step| {
                let frequency = if half || 2 * step < n { step } else { step - n } as f64 / span;
                Accept::within(frequency, MAX_ULPS * eps * frequency.abs())
            });
            let each: Vec<_> = each.collect();
            Some(elements(dtype, [each.len()], each).into())
        })
        .bench(|_, op, shape, dtype| {
            let call = op.call().arg(shape.size().max(1));
            Ok(vec![if dtype == crate::DType::Float64 { call } else { call.kwarg("dtype", dtype) }])
        })
}

fn frequencies_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let call = op.call().arg(side(source, scope.max_size.min(5000), 0.08)?.max(1));
    let mut call = cases::keyword(source, scope, call, "d", |source| {
        source.choose(&[0.5, 1.0, 2.0, 0.1, 3.0, 1.0 / 44100.0, -0.25, 1e-12, 1e12])
    })?;
    if scope.since(2024) {
        call =
            cases::keyword(source, scope, call, "dtype", |it| cases::dtype(it, scope, op.dtypes))?;
    }
    match source.chance(0.2)? {
        true => cases::keyword(source, scope, call, "device", |_| Ok(Value::None)),
        false => Ok(call),
    }
}

fn shift(name: &str, inverse: bool) -> Op {
    Op::new(name)
        .array("x")
        .keyword("axes", "None")
        .dtypes(cases::FLOATING)
        .generator(|source, op, scope| {
            let x = cases::any_array(source, scope, op.dtypes, 1..=4)?;
            let ndim = x.ndim();
            cases::keyword(source, scope, op.call().arg(x), "axes", |source| {
                Ok(match source.weighted(&[4, 5, 1])? {
                    0 => Value::int(axes(ndim).generate(source)?),
                    1 => Value::ints(valid_tuple_axes(ndim).sizes(1..=ndim).generate(source)?),
                    _ => Value::None,
                })
            })
        })
        .reference(move |call, _| {
            let mut x = call.array(0)?.clone();
            let every = || Some((0..x.ndim() as i64).collect());
            for axis in call.given("axes").map_or_else(every, Value::as_ints)? {
                let axis = x.shape().axis(axis)?;
                let side = x.shape()[axis];
                let first = if inverse { side / 2 } else { side.div_ceil(2) };
                x = x.take(axis, &(first..side).chain(0..first).collect::<Vec<_>>());
            }
            Some(Expected::exactly(x))
        })
        .gradient(gradient_of_ones)
        .bench(|source, op, shape, dtype| {
            Ok(vec![op.call().arg(cases::ordinary(source, dtype, shape.clone())?)])
        })
}
