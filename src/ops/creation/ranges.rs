//! Evenly spaced values.

use num_complex::Complex64;
use rand::RngExt;

use super::{demoted, finish, holds, inferred, often_widest_integer, result_dtype};
use crate::{
    DType, DTypeSet, HostArray, Result, Scalar, Shape,
    array::{Call, Value},
    engine::{Generate, Source},
    ops::{
        Op, Scope,
        arguments::within_limits,
        cases,
        rearranging::{flushed, smallest_normal},
    },
    strategies::Elements,
    verdict::{Accept, Expected, ExpectedArray, MAX_ULPS, ulp},
};

pub(super) fn ops() -> Vec<Op> {
    vec![arange(), linspace()]
}

/// The greatest number up to which a floating-point dtype has every integer.
fn whole_limit(dtype: DType) -> f64 {
    dtype.float_info().map_or(f64::INFINITY, |info| 2.0 / info.eps)
}

/// A number of values, which the dtype can count to.
fn length(source: &mut dyn Source, scope: &Scope, dtype: DType) -> Result<usize> {
    let most = dtype.integer_range().map_or(whole_limit(dtype), |(min, max)| (max - min) as f64);
    Ok(cases::shape_within(source, scope, 1..=1, most as usize)?[0])
}

fn arange() -> Op {
    Op::new("arange")
        .other("start")
        .keyword("stop", "None")
        .keyword("step", "1")
        .dtype_and_device()
        .dtypes(cases::REALS)
        .generator(arange_case)
        .reference(|call, scope| {
            let first = call.args.first()?.as_scalar()?;
            let step = call.at(2, "step").map_or(Some(Scalar::Int(1)), Value::as_scalar)?;
            let [start, stop] = match call.at(1, "stop") {
                Some(stop) => [first, stop.as_scalar()?],
                None => [Scalar::Int(0), first],
            };
            let widest =
                [start, stop, step].map(|number| inferred(scope, number)).into_iter().max()?;
            match (call.dtype_or(widest), [start, stop, step]) {
                (dtype, _) if !cases::REALS.contains(dtype) || !step.to_bool() => None,
                (dtype, numbers) if dtype.is_floating() => {
                    real_range(dtype, numbers.map(Scalar::to_f64))
                }
                (dtype, numbers) => integer_range(dtype, numbers.map(Scalar::to_int))
                    .filter(|_| widest.is_integer()),
            }
        })
        .bench(|_, op, shape, dtype| {
            let fits = holds(dtype, Scalar::Int(shape.size() as i128))
                && shape.size() as f64 <= whole_limit(dtype);
            Ok(fits
                .then(|| op.call().arg(shape.size()).kwarg("dtype", dtype))
                .into_iter()
                .collect())
        })
}

fn arange_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let (dtype, named) = often_widest_integer(source, op, scope)?;
    let len = length(source, scope, dtype)?;
    let numbers = match dtype.integer_range() {
        Some(limits) => integer_bounds(source, limits, len as i128)?.map(Scalar::Int),
        None => {
            let numbers = real_bounds(source, dtype, len as f64)?.map(Scalar::Float);
            if named && source.chance(0.3)? { numbers.map(demoted) } else { numbers }
        }
    };
    let ([start, stop, step], mut call) = (numbers, op.call());
    let spelled = step.to_f64() != 1.0 || source.chance(0.3)?;
    if start.to_bool() || spelled || source.chance(0.3)? {
        call = cases::positional_or_named(source, scope, call.arg(start), "stop", stop)?;
        if spelled {
            call = match scope.allows("step") {
                true => cases::positional_or_named(source, scope, call, "step", step)?,
                false => op.call().arg(start).arg(stop).arg(step),
            };
        }
    } else {
        call = call.arg(stop);
    }
    finish(source, scope, call, named.then_some(dtype))
}

/// A start, a stop and a step within a dtype's limits, for at most about `len` values.
fn integer_bounds(
    source: &mut dyn Source,
    (min, max): (i128, i128),
    len: i128,
) -> Result<[i128; 3]> {
    let start = source.integer_with(min..=max, |rng| match rng.random_range(0..10) {
        0..3 => 0,
        3..6 => rng.random_range(-20..=20),
        6 => min + rng.random_range(0..3),
        7 => max - rng.random_range(0..3),
        _ => rng.random_range(min..=max),
    })?;
    let backwards = source.chance(if start == max { 0.9 } else { 0.3 })?;
    let room = if backwards { start - min } else { max - start };
    let longest = (room / len.max(1)).clamp(1, max);
    let size = source.integer_with(1..=longest, |rng| match rng.random_range(0..8) {
        0..3 => 1,
        3 | 4 => rng.random_range(2..=9),
        5 => longest,
        _ => rng.random_range(1..=longest),
    })?;
    // A stop just beside a multiple of the step shows a length that was worked out in floats.
    let beside = source.integer_with(-size..=size, |rng| match rng.random_range(0..4) {
        0 => rng.random_range(-size..=size),
        _ => rng.random_range(-1..=1),
    })?;
    let step = if backwards { -size } else { size };
    Ok([start, (start + len * step + beside).clamp(min, max), step])
}

fn real_bounds(source: &mut dyn Source, dtype: DType, len: f64) -> Result<[f64; 3]> {
    let scales: &[f64] = match DTypeSet::HALF.contains(dtype) {
        true => &[1.0, 0.5, 0.1, 0.125],
        false => &[1.0, 1.0, 0.5, 0.1, 0.125, 1e-3, 1e-9, 1e6, 1e20],
    };
    let scale = source.choose(scales)?;
    let start = source.integer_with(-1000..=1000, |rng| match rng.random_range(0..4) {
        0 => 0,
        1 => rng.random_range(-1000..=1000),
        _ => rng.random_range(-10..=10),
    })?;
    let step = source.choose(&[1.0, 1.0, -1.0, 2.0, 3.0, -7.0])?;
    let beside = source.choose(&[0.0, 0.0, 0.5, -0.5, 0.25, -2.0])?;
    let start = f64::from(start);
    Ok([start, start + (len + beside) * step, step].map(|number| number * scale))
}

fn integer_range(dtype: DType, [start, stop, step]: [i128; 3]) -> Option<Expected> {
    let distance = stop.checked_sub(start)?;
    let len = if distance.signum() == step.signum() {
        distance.unsigned_abs().div_ceil(step.unsigned_abs())
    } else {
        0
    };
    let shape = within_limits([usize::try_from(len).ok()?].into())?;
    let values = (0..len as i128).map(|at| Scalar::Int(start + at * step));
    let cause = match [start, stop, distance].iter().any(|it| it.unsigned_abs() >> 53 > 0) {
        true => "past-2^53",
        false => "",
    };
    let fits = [start, stop].iter().all(|&end| holds(dtype, Scalar::Int(end)));
    fits.then(|| {
        ExpectedArray::exact(HostArray::from_scalars(dtype, shape, values)).cause(cause).into()
    })
}

fn real_range(dtype: DType, [start, stop, step]: [f64; 3]) -> Option<Expected> {
    let (info, reach) = (dtype.float_info()?, start.abs().max(stop.abs()));
    // With eighths that the dtype holds, no way of working out the range rounds at all.
    let exact = [start, stop, step].iter().all(|it| (it * 8.0).fract() == 0.0);
    let grain = if [start, stop, step].iter().all(|it| it.fract() == 0.0) { 1.0 } else { 0.125 };
    let exact = exact && 2.0 * reach + step.abs() <= grain * whole_limit(dtype);
    let ratio =
        Some((stop - start) / step).filter(|ratio| ratio.is_finite() && 2.0 * reach < info.max)?;
    let doubt = if exact {
        0.0
    } else {
        4.0 * DType::Float32.float_info()?.eps.min(info.eps) * reach / step.abs()
    };
    let [fewest, likely, most] =
        [ratio - doubt, ratio, ratio + doubt].map(|it| it.ceil().max(0.0) as usize);
    within_limits([most].into()).filter(|_| most - fewest < 64)?;
    let accept = move |at: usize| match start + at as f64 * step {
        value if exact => Accept::Equal(value.into()),
        // The step may be rounded at the size of `start`, or be added up one by one.
        value => {
            let size = value.abs().max(start.abs()).max(step.abs());
            Accept::within(value, (2.0 * at as f64 + 2.0) * ulp(dtype, size))
        }
    };
    let lengths = [likely].into_iter().chain((fewest..=most).filter(|&len| len != likely));
    Some(Expected::OneOf(
        lengths.map(|len| ExpectedArray::from_fn(dtype, [len], accept).into()).collect(),
    ))
}

fn linspace() -> Op {
    Op::new("linspace")
        .other("start")
        .other("stop")
        .other("num")
        .dtype_and_device()
        .keyword("endpoint", "True")
        .dtypes(cases::FLOATING)
        .generator(linspace_case)
        .reference(evenly_spaced)
        .bench(|_, op, shape, dtype| {
            let call = op.call().arg(0.5).arg(1.5).arg(shape.size()).kwarg("dtype", dtype);
            Ok((shape.size() as f64 <= whole_limit(dtype)).then_some(call).into_iter().collect())
        })
}

fn linspace_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let (dtype, named) = result_dtype(source, op, scope)?;
    // The standard leaves ends past the greatest safe integer to the library.
    let limit = whole_limit(dtype) - 1.0;
    let (simplify, mut call) = (source.chance(0.3)?, op.call());
    for _ in 0..2 {
        let end: Scalar =
            Elements::of(dtype).min_value(-limit).max_value(limit).finite().generate(source)?;
        call = call.arg(if simplify { demoted(end) } else { end });
    }
    let num = length(source, scope, dtype)?;
    let call = cases::positional_or_named(source, scope, call, "num", num)?;
    let call = cases::keyword(source, scope, call, "endpoint", |source| source.chance(0.25))?;
    finish(source, scope, call, named.then_some(dtype))
}

fn evenly_spaced(call: &Call, scope: &Scope) -> Option<Expected> {
    let ends = [call.args.first()?.as_scalar()?, call.args.get(1)?.as_scalar()?];
    let shape: Shape = call.at(2, "num")?.as_shape().filter(|shape| shape.len() == 1)?;
    let dtype = call
        .dtype_or(inferred(scope, ends[0]).max(inferred(scope, ends[1])).max(scope.defaults.real));
    let [start, stop] = ends.map(Scalar::to_complex);
    let reach = start.norm().max(stop.norm());
    let takes = |end: &Scalar| dtype.is_complex() || !matches!(end, Scalar::Complex(_));
    if !dtype.is_floating()
        || !ends.iter().all(takes)
        || !(start - stop).is_finite()
        || reach > 2.0 * whole_limit(dtype)
    {
        return None;
    }
    let (num, endpoint, normal) = (shape[0], call.flag("endpoint", true), smallest_normal(dtype));
    let intervals = num - usize::from(endpoint && num > 1);
    // A step that is flushed to zero costs at most the smallest normal number each time.
    let bound = MAX_ULPS * ulp(dtype, reach)
        + if reach * ulp(dtype, 1.0) < normal * num as f64 {
            2.0 * normal * num as f64
        } else {
            0.0
        };
    let end = move |end: Scalar, value: Complex64| {
        let exact = holds(dtype, end) && flushed(end, normal) == end;
        if exact { Accept::Equal(end.cast(dtype)) } else { Accept::within(value, bound) }
    };
    let accept = move |at: usize| match at {
        0 => end(ends[0], start),
        _ if at == intervals => end(ends[1], stop),
        _ => Accept::within(start + (stop - start) * (at as f64 / intervals as f64), bound),
    };
    let cause = move |at, _| if at == 0 || at == intervals { "end" } else { "" };
    Some(ExpectedArray::from_fn(dtype, shape, accept).causes(cause).into())
}
