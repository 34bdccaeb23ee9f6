//! Utility functions.

use super::{
    Op, ParamKind, Scope, cases,
    manipulation::concatenate,
    rearranging::{flushed, is_tiny, smallest_normal, whole_gradient},
    runs::Runs,
};
use crate::{
    DType, DTypeSet, HostArray, Result, Scalar, Shape,
    array::{Call, Kind, Value},
    engine::Source,
    verdict::{Accept, Expected, ExpectedArray, ulp},
};

pub(super) fn ops() -> Vec<Op> {
    vec![truth("all", |count, len| count == len), truth("any", |count, _| count > 0), diff()]
}

/// A reduction that looks only at which elements are zero.
pub(super) fn counting(name: &str) -> Op {
    Op::new(name)
        .array("x")
        .keyword("axis", "None")
        .keyword("keepdims", "False")
        .generator(|source, op, scope| {
            let dtype = cases::truth_dtype(source, scope)?;
            // Only a lane past 2^16 overflows a narrow counter.
            let shape = source.span(|source| match source.chance(0.025)? {
                true => Ok([source.integer_with(0..=scope.max_size, |_| 70_001)?].into()),
                false => cases::shape_with_lanes(source, scope, 0..=4),
            })?;
            let ndim = shape.len();
            let call = op.call().arg(cases::with_zeros(source, scope, dtype, shape)?);
            let call = cases::axes_keyword(source, scope, call, ndim)?;
            cases::flag(source, scope, call, "keepdims")
        })
        .bench_per_axis()
}

/// The result's shape, the length of a lane, and each lane's number of elements that are not
/// zero: as they are, and with subnormals flushed.
pub(super) fn count_truths(call: &Call) -> Option<(Shape, usize, Vec<[usize; 2]>)> {
    let (runs, shape) = Runs::reduced(call)?;
    let normal = smallest_normal(runs.values.dtype());
    let count = |lane| {
        let truths = runs.range(lane).map(|at| runs.values.get(at)).filter(|it| it.to_bool());
        truths.fold([0, 0], |[all, normals], value| {
            [all + 1, normals + usize::from(flushed(value, normal).to_bool())]
        })
    };
    Some((shape, runs.len, (0..runs.count).map(count).collect()))
}

fn truth(name: &str, holds: fn(usize, usize) -> bool) -> Op {
    counting(name).reference(move |call, _| {
        let (shape, len, counts) = count_truths(call)?;
        let accept = move |lane: usize| {
            let [exact, flushed] = counts[lane].map(|count| Accept::exactly(holds(count, len)));
            exact.or(flushed)
        };
        Some(ExpectedArray::from_fn(DType::Bool, shape, accept).into())
    })
}

fn diff() -> Op {
    Op::new("diff")
        .since(2024)
        .array("x")
        .keyword("axis", "-1")
        .keyword("n", "1")
        .optional("prepend", ParamKind::Array, "None")
        .optional("append", ParamKind::Array, "None")
        .dtypes(cases::NUMBERS)
        .generator(diff_case)
        .reference(differences)
        .gradient(diff_gradient)
        .bench_per_axis()
}

fn diff_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let shape = cases::shape_within(source, scope, 1..=4, scope.max_size / 2)?;
    let mut call = cases::axis_keyword(source, scope, op.call(), &shape)?;
    let axis = call.int_or("axis", -1).and_then(|axis| shape.axis(axis)).unwrap_or(0);
    // The size along the axis is the length less `n`, so `n` is at most the length.
    let shape = shape.with_side(axis, shape[axis].max(1));
    let (mut len, longest) = (shape[axis], cases::room_along(scope, &shape, axis).min(3));
    call = call.arg(cases::array(source, scope, dtype, shape.clone())?);
    for name in ["prepend", "append"] {
        let extra = cases::optional(source, scope, (name, 0.25), |source| {
            let side = source.integer(0..=longest)?;
            len += side;
            cases::array(source, scope, dtype, shape.with_side(axis, side))
        })?;
        call = call.kwarg_if(name, extra);
    }
    cases::keyword(source, scope, call, "n", |source| {
        Ok(source.weighted(&[3, 3, 6, 3, 2])?.min(len))
    })
}

/// The lanes of `prepend`, `x` and `append` joined, the axis, and `n`.
fn joined_lanes(call: &Call) -> Option<(Runs, usize, usize)> {
    let x = call.array(0)?;
    let axis = x.shape().axis(call.int_or("axis", -1)?)?;
    let parts = [call.given("prepend"), call.args.first(), call.given("append")];
    let parts: Vec<_> = parts.into_iter().flatten().map(Value::as_array).collect::<Option<_>>()?;
    let joined =
        concatenate(&parts, axis).filter(|_| parts.iter().all(|it| it.dtype() == x.dtype()))?;
    let n = usize::try_from(call.int_or("n", 1)?).ok().filter(|&n| n <= joined.shape()[axis])?;
    Some((Runs::along(&joined, axis)?, axis, n))
}

fn differences(call: &Call, _: &Scope) -> Option<Expected> {
    let (runs, axis, n) = joined_lanes(call)?;
    let x = call.array(0).filter(|x| x.dtype() != DType::Bool)?;
    let (dtype, len) = (x.dtype(), runs.len - n);
    let inner: usize = x.shape()[axis + 1..].iter().product();
    let accept = move |at: usize| {
        let start = (at / (inner * len) * inner + at % inner) * runs.len + at / inner % len;
        let window = (start..start + n + 1).map(|at| runs.values.get(at));
        match dtype.kind() {
            Kind::Float => real_difference(dtype, window.map(Scalar::to_f64)),
            Kind::Complex => Accept::parts(
                real_difference(dtype, window.clone().map(|value| value.to_complex().re)),
                real_difference(dtype, window.map(|value| value.to_complex().im)),
            ),
            _ => integer_difference(dtype, window.map(Scalar::to_int)),
        }
    };
    let cause = if n == 0 { "n-is-zero" } else { "" };
    Some(ExpectedArray::from_fn(dtype, x.shape().with_side(axis, len), accept).cause(cause).into())
}

/// Subtracts each item from the next, again and again, until one is left.
fn difference<T: Copy>(window: impl Iterator<Item = T>, subtract: impl Fn(T, T) -> T) -> T {
    let mut items: smallvec::SmallVec<[T; 8]> = window.collect();
    for left in (1..items.len()).rev() {
        (0..left).for_each(|at| items[at] = subtract(items[at + 1], items[at]));
    }
    items[0]
}

fn integer_difference(dtype: DType, window: impl Iterator<Item = i128>) -> Accept {
    let (min, max) = dtype.integer_range().unwrap_or_default();
    let exact =
        difference(window.map(Some), |a, b| Some(a? - b?).filter(|it| (min..=max).contains(it)));
    exact.map_or(Accept::Unspecified, |value| Accept::Exactly(Scalar::Int(value)))
}

/// Each subtraction is correctly rounded. The slack covers flushed subnormals, and the steps
/// that a backend keeps in a wider type when the dtype has 16 bits.
fn real_difference(dtype: DType, window: impl ExactSizeIterator<Item = f64>) -> Accept {
    let normal = smallest_normal(dtype);
    let widened = window.len() > 2 && DTypeSet::HALF.contains(dtype);
    let flush = |value| if is_tiny(value, normal) { normal } else { 0.0 };
    let (value, slack) = difference(window.map(|value| (value, flush(value))), |a, b| {
        let (value, inherited) = (dtype.round(a.0 - b.0), a.1 + b.1);
        let rounding =
            if widened || inherited > 0.0 { ulp(dtype, value.abs() + inherited) } else { 0.0 };
        (value, inherited + rounding + flush(value))
    });
    match value {
        _ if slack == 0.0 => Accept::exactly(value),
        _ if (value.abs() + slack) < dtype.float_info().map_or(0.0, |info| info.max) => {
            Accept::within(value, slack)
        }
        _ => Accept::Unspecified,
    }
}

/// The sum of first differences is the last value less the first; each further one spreads that.
fn diff_gradient(call: &Call, _: &Scope) -> Option<Expected> {
    let (runs, axis, n) = joined_lanes(call)?;
    let x = call.array(0).filter(|x| x.dtype().kind() == Kind::Float && n > 0)?;
    let mut weights = vec![1.0; runs.len - n];
    for _ in 0..n {
        let padded = [&[0.0], &weights[..], &[0.0]].concat();
        weights = padded.windows(2).map(|pair| pair[0] - pair[1]).collect();
    }
    let side = |name| call.given(name).and_then(Value::as_array).map_or(0, |it| it.shape()[axis]);
    let inner: usize = x.shape()[axis + 1..].iter().product();
    let gradient = |part: &HostArray, start: usize| {
        let along = (0..part.size()).map(|at| weights[start + at / inner % part.shape()[axis]]);
        whole_gradient(part, along.collect())
    };
    let extras = call.kwargs.iter().filter_map(|(name, value)| {
        Some(gradient(
            value.as_array()?,
            if name == "append" { runs.len - side("append") } else { 0 },
        ))
    });
    Some(Expected::Tuple([gradient(x, side("prepend"))].into_iter().chain(extras).collect()))
}
