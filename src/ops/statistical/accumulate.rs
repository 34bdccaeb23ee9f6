//! Sums and products, whole and cumulative.

use super::{reduction, reduction_bench};
use crate::{
    DType, DTypeSet, HostArray, Result, Shape,
    array::{Call, Kind, Value},
    engine::{Generate, Source},
    ops::{
        Op, Scope, cases,
        numerics::{
            Accumulator, Format, Lanes, Product, Sum, Terms, elements, equal, gradient_of_ones,
            is_differentiable, reduced_shape,
        },
    },
    strategies::axes,
    verdict::{Accept, Expected},
};

pub fn ops() -> Vec<Op> {
    vec![
        whole("sum", Terms::summands).reference(total::<Sum>).gradient(|call, scope| {
            differentiable(call)?;
            gradient_of_ones(call, scope)
        }),
        whole("prod", Terms::factors).reference(total::<Product>).gradient(|call, _| {
            let (x, format) = differentiable(call)?;
            let (lanes, _) = Lanes::of_reduction(x, call)?;
            Some(lanes.gradient(x, &|lane| product_slopes(lane, format, false)))
        }),
        cumulative("cumulative_sum", Terms::summands)
            .alias("cumsum")
            .since(2023)
            .reference(running::<Sum>)
            .gradient(|call, _| {
                let (x, _) = differentiable(call)?;
                let uses = |lane: &[f64]| (1..=lane.len()).rev().map(|n| equal(n as f64)).collect();
                Some(
                    Lanes::new(x.shape(), &[running_axis(call)?])?
                        .gradient(x, &|it| Some(uses(it))),
                )
            }),
        cumulative("cumulative_prod", Terms::factors)
            .alias("cumprod")
            .since(2024)
            .reference(running::<Product>)
            .gradient(|call, _| {
                let (x, format) = differentiable(call)?;
                let lanes = Lanes::new(x.shape(), &[running_axis(call)?])?;
                Some(lanes.gradient(x, &|lane| product_slopes(lane, format, true)))
            }),
    ]
}

fn accumulation(name: &str, last_keyword: &str) -> Op {
    let op = Op::new(name).array("x").keyword("axis", "None").keyword("dtype", "None");
    op.keyword(last_keyword, "False").out().dtypes(cases::NUMBERS)
}

fn whole(name: &str, terms: fn() -> Terms) -> Op {
    accumulation(name, "keepdims").bench(reduction_bench).generator(move |source, op, scope| {
        let call = reduction(source, op, scope, op.dtypes, terms(), 0.06)?;
        dtype_keyword(source, scope, call)
    })
}

fn cumulative(name: &str, terms: fn() -> Terms) -> Op {
    accumulation(name, "include_initial")
        .generator(move |source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let max_dims = if scope.allows("axis") { 4 } else { 1 };
            let shape = reduced_shape(source, scope, 1..=max_dims, 0.02)?;
            let ndim = shape.len();
            let call = op.call().arg(terms().array(source, scope, dtype, shape)?);
            let call = match ndim {
                1 => cases::keyword(source, scope, call, "axis", |it| axes(1).generate(it))?,
                _ => call.kwarg("axis", axes(ndim).generate(source)?),
            };
            let call = dtype_keyword(source, scope, call)?;
            cases::keyword(source, scope, call, "include_initial", |source| source.chance(0.8))
        })
        .bench(|source, op, shape, dtype| {
            let mut calls = reduction_bench(source, op, shape, dtype)?;
            calls.retain(|call| shape.len() == 1 || call.keyword("axis").is_some());
            Ok(calls)
        })
}

/// Sometimes adds a `dtype` that the call's array can be cast to.
pub fn dtype_keyword(source: &mut dyn Source, scope: &Scope, call: Call) -> Result<Call> {
    let targets = match call.array(0).map(|x| x.dtype().kind()) {
        Some(Kind::Complex) => DTypeSet::COMPLEX,
        Some(Kind::Float) => cases::FLOATING,
        _ => DTypeSet::NUMERIC,
    };
    if !source.chance(0.6)? {
        return Ok(call);
    }
    cases::keyword(source, scope, call, "dtype", |source| {
        Ok(if source.chance(0.1)? {
            Value::None
        } else {
            cases::dtype(source, scope, targets)?.into()
        })
    })
}

/// `x` cast to the dtype in which a call accumulates it, and the acceptable dtypes of the result.
/// `None` if the cast is out of range.
pub fn accumulated_in(x: &HostArray, call: &Call, scope: &Scope) -> Option<(HostArray, DTypeSet)> {
    let (own, default) = (x.dtype(), scope.defaults.of(x.dtype().kind()));
    let widened = if own.bits() < default.bits() { default } else { own };
    let (dtype, other) = match call.given("dtype") {
        Some(dtype) => (dtype.as_dtype()?, dtype.as_dtype()?),
        None if own.is_integer() => (widened, widened),
        None if scope.since(2023) => (own, own),
        // Versions before 2023.12 widened floats too, and few libraries did.
        None => (own, widened),
    };
    let cast = x.cast(dtype);
    let faithful = dtype == own || !dtype.is_integer() || x.iter().eq(cast.iter());
    faithful.then(|| (cast, DTypeSet::of(&[dtype, other])))
}

fn total<A: Accumulator>(call: &Call, scope: &Scope) -> Option<Expected> {
    let x = call.array(0)?;
    let (lanes, shape) = Lanes::of_reduction(x, call)?;
    let (terms, dtypes) = accumulated_in(x, call, scope)?;
    let start = A::new(terms.dtype(), x.dtype());
    Some(elements(dtypes, shape, lanes.reduce(&terms, |lane| start.over(lane))).into())
}

fn running_axis(call: &Call) -> Option<i64> {
    match call.given("axis") {
        Some(axis) => axis.as_int(),
        None => (call.array(0)?.ndim() == 1).then_some(0),
    }
}

fn running<A: Accumulator>(call: &Call, scope: &Scope) -> Option<Expected> {
    let (x, axis, initial) =
        (call.array(0)?, running_axis(call)?, call.flag("include_initial", false));
    let (terms, dtypes) = accumulated_in(x, call, scope)?;
    let mut shape: Shape = x.shape().clone();
    shape[x.shape().axis(axis)?] += usize::from(initial);
    let mut positions = Lanes::new(&shape, &[axis])?.positions();
    let mut each = vec![Accept::Unspecified; shape.size()];
    let mut record = |so_far: &A| positions.next().map(|position| each[position] = so_far.accept());
    Lanes::new(x.shape(), &[axis])?.for_each(&terms, &mut |lane| {
        let mut so_far = A::new(terms.dtype(), x.dtype());
        if initial {
            record(&so_far);
        }
        for &term in lane {
            so_far.push(term);
            record(&so_far);
        }
    });
    Some(elements(dtypes, shape, each).into())
}

/// The call's array, if gradients by it are judged and it is accumulated in its own dtype.
fn differentiable(call: &Call) -> Option<(&HostArray, Format)> {
    let x = call.array(0).filter(|x| is_differentiable(x))?;
    let dtype: DType = call.given("dtype").map_or(Some(x.dtype()), Value::as_dtype)?;
    (dtype == x.dtype()).then_some((x, Format::of(dtype)?))
}

/// The slopes of a product, or of the sum of the cumulative products, by each factor.
fn product_slopes(lane: &[f64], format: Format, cumulative: bool) -> Option<Vec<Accept>> {
    let sizes = lane.iter().filter(|&&factor| factor != 0.0).map(|factor| factor.abs());
    let reach: f64 = sizes.map(|size| size.max(size.recip())).product();
    if reach > format.max.sqrt() {
        return None;
    }
    // What multiplies each factor from the right, and the same in magnitudes.
    let (mut after, carry) = (vec![(1.0, 1.0); lane.len()], f64::from(u8::from(cumulative)));
    for at in (1..lane.len()).rev() {
        let (value, size) = after[at];
        after[at - 1] = (carry + lane[at] * value, carry + lane[at].abs() * size);
    }
    let (mut before, relative) = (1.0, 4.0 * (lane.len() + 2) as f64 * format.unit);
    let slopes = lane.iter().zip(after).map(|(factor, (value, size))| {
        let slope = Accept::within(before * value, relative * f64::abs(before) * size);
        before *= factor;
        slope
    });
    Some(slopes.collect())
}
