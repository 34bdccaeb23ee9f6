//! The array's attributes, and its conversions to Python values.

use std::ops::RangeInclusive;

use num_complex::Complex64;

use super::{
    Op, cases,
    manipulation::slices,
    rearranging::{flushed, or_flushed, smallest_normal},
};
use crate::{
    DTypeSet, HostArray, Scalar, Shape,
    array::{Call, Value},
    strategies::Elements,
    verdict::{Accept, Expected},
};

/// Each element of an iteration is an array of its own in the backend.
const LONGEST_ITERATION: usize = 24;

pub(super) fn ops() -> Vec<Op> {
    let not_complex = DTypeSet::ALL.without(DTypeSet::COMPLEX);
    vec![
        attribute("T", 2..=2).rearranges(transposed).bench_on(|call, x| {
            let rows = x.shape().first().copied().unwrap_or(1);
            let columns = x.size() / rows.max(1);
            vec![call.arg(x.reshape([rows, columns]))]
        }),
        attribute("mT", 2..=5).rearranges(transposed).bench_plain(),
        attribute("dtype", 0..=2).bench_plain().copies(|call| Some(call.array(0)?.dtype().into())),
        attribute("ndim", 0..=6).bench_plain().copies(|call| Some(call.array(0)?.ndim().into())),
        attribute("shape", 0..=6)
            .bench_plain()
            .copies(|call| Some(call.array(0)?.shape().clone().into())),
        attribute("size", 0..=6).bench_plain().copies(|call| Some(call.array(0)?.size().into())),
        attribute("to_device", 0..=4).bench_plain().copies(|call| call.args.first().cloned()),
        iteration(),
        conversion("__bool__", DTypeSet::ALL, |value, normal| {
            Some(
                Accept::exactly(value.to_bool())
                    .or(Accept::exactly(flushed(value, normal).to_bool())),
            )
        }),
        conversion("__complex__", DTypeSet::ALL, |value, normal| match value {
            Scalar::Float(value) if value.is_nan() => {
                Some(Accept::exactly(Complex64::new(value, value)))
            }
            _ => Some(or_flushed(value.to_complex().into(), normal)),
        })
        .since(2022),
        conversion("__float__", not_complex, |value, normal| {
            Some(or_flushed(value.to_f64().into(), normal))
        }),
        conversion("__index__", DTypeSet::INTEGER, |value, _| Some(Accept::Exactly(value))),
        conversion("__int__", not_complex, |value, _| {
            (value.to_f64().abs() <= LARGEST_INT)
                .then(|| Accept::Exactly(Scalar::Int(value.to_int())))
        }),
    ]
}

/// A Python integer past this may not fit a [`Scalar`].
const LARGEST_INT: f64 = 1e38;

fn attribute(name: &str, ndims: RangeInclusive<usize>) -> Op {
    Op::new(name).array("self").generator(move |source, op, scope| {
        Ok(op.call().arg(cases::any_array(source, scope, op.dtypes, ndims.clone())?))
    })
}

fn transposed(call: &Call) -> Option<Value> {
    let x = call.array(0).filter(|x| x.ndim() == 2 || (x.ndim() > 2 && call.op == "mT"))?;
    let mut order: Vec<_> = (0..x.ndim()).collect();
    order.swap(x.ndim() - 2, x.ndim() - 1);
    Some(x.permute_dims(&order).into())
}

fn iteration() -> Op {
    Op::new("__iter__")
        .since(2024)
        .array("self")
        .bench_on(|call, x| {
            let last = x.shape().last().copied().unwrap_or(1).min(x.size());
            vec![call.arg(x.strided([last].into(), 0, &[1]))]
        })
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let shape = cases::shape_within(source, scope, 1..=1, LONGEST_ITERATION)?;
            Ok(op.call().arg(cases::array(source, scope, dtype, shape)?))
        })
        .copies(|call| Some(slices(call.array(0).filter(|x| x.ndim() == 1)?, 0)))
}

/// A conversion of a 0-d array. The rule gets the element and the dtype's smallest normal number.
fn conversion(name: &str, dtypes: DTypeSet, rule: fn(Scalar, f64) -> Option<Accept>) -> Op {
    Op::new(name)
        .array("self")
        .dtypes(dtypes)
        .bench(|source, op, _, dtype| {
            Ok(vec![op.call().arg(cases::ordinary(source, dtype, Shape::default())?)])
        })
        .generator(|source, op, scope| {
            // Conversions across kinds came in 2022.
            let dtypes = match &op.name[..] {
                _ if scope.since(2022) => op.dtypes,
                "__bool__" => DTypeSet::BOOL,
                "__float__" => cases::FLOATS,
                _ => DTypeSet::INTEGER,
            };
            let dtype = cases::dtype(source, scope, dtypes)?;
            let x = cases::of_values(source, |source| {
                Ok(match dtype.float_info() {
                    Some(info) if op.name == "__int__" => {
                        let limit = dtype.round(info.max.min(LARGEST_INT / 2.0));
                        Elements::of(dtype)
                            .min_value(-limit)
                            .max_value(limit)
                            .finite()
                            .array(source, Shape::default())?
                    }
                    Some(_) if source.chance(0.2)? => {
                        let special =
                            source.choose(&[f64::NAN, f64::INFINITY, -0.0, -f64::INFINITY])?;
                        let imaginary = dtype.is_complex() && source.chance(0.5)?;
                        let parts =
                            if imaginary { Complex64::new(0.0, special) } else { special.into() };
                        HostArray::full(dtype, [], parts.into())
                    }
                    _ => cases::with_zeros(source, scope, dtype, Shape::default())?,
                })
            })?;
            Ok(op.call().arg(x))
        })
        .reference(move |call, _| {
            let x = call.array(0).filter(|x| x.ndim() == 0 && dtypes.contains(x.dtype()))?;
            let expected = Expected::Scalar(rule(x.get(0), smallest_normal(x.dtype()))?);
            Some(if x.get(0).is_nan() { expected.because("nan-input") } else { expected })
        })
}
