//! Arrays with one value everywhere, or with none yet.

use super::{demoted, finish, holds, inferred, result_dtype};
use crate::{
    HostArray, Result, Scalar,
    array::{Call, Value},
    engine::Source,
    ops::{Op, Scope, cases, rearranging::copied},
    verdict::{Expected, ExpectedArray, Judgement},
};

#[derive(Clone, Copy, PartialEq)]
enum Fill {
    Nothing,
    Constant(i128),
    Argument,
}

pub(super) fn ops() -> Vec<Op> {
    let fills = [
        ("empty", Fill::Nothing),
        ("zeros", Fill::Constant(0)),
        ("ones", Fill::Constant(1)),
        ("full", Fill::Argument),
    ];
    let pair = |(name, fill)| {
        [
            filling(Op::new(name).other("shape"), fill),
            filling(Op::new(format!("{name}_like")).array("x"), fill),
        ]
    };
    fills.into_iter().flat_map(pair).collect()
}

fn is_like(op: &Op) -> bool {
    op.name.ends_with("_like")
}

fn filling(op: Op, fill: Fill) -> Op {
    if fill == Fill::Argument { op.other("fill_value") } else { op }
        .dtype_and_device()
        .generator(move |source, op, scope| case(source, op, scope, fill))
        .reference(move |call, scope| filled(call, scope, fill))
        .bench(move |source, op, shape, dtype| {
            let call = match is_like(op) {
                true => op.call().arg(cases::ordinary(source, dtype, shape.clone())?),
                false => op.call().arg(shape.clone()).kwarg("dtype", dtype),
            };
            Ok(vec![if fill == Fill::Argument {
                call.arg(Scalar::Int(3).cast(dtype))
            } else {
                call
            }])
        })
}

fn case(source: &mut dyn Source, op: &Op, scope: &Scope, fill: Fill) -> Result<Call> {
    let (mut call, dtype, named) = if is_like(op) {
        let x = cases::any_array(source, scope, op.dtypes, 0..=4)?;
        let named = cases::optional(source, scope, ("dtype", 0.5), |it| {
            cases::dtype(it, scope, op.dtypes)
        })?;
        let dtype = named.unwrap_or(x.dtype());
        (op.call().arg(x), dtype, named.is_some())
    } else {
        let (dtype, named) = result_dtype(source, op, scope)?;
        let shape = match cases::shape(source, scope, 0..=4)? {
            shape if shape.len() == 1 && source.chance(0.5)? => shape[0].into(),
            shape => Value::from(shape),
        };
        (cases::positional_or_named(source, scope, op.call(), "shape", shape)?, dtype, named)
    };
    if fill == Fill::Argument {
        let mut value = cases::scalar(source, dtype)?;
        // `full_like` leaves a value of another kind than the result's unspecified.
        if named && !is_like(op) && source.chance(0.3)? {
            value = demoted(value);
        }
        call = cases::positional_or_named(source, scope, call, "fill_value", value)?;
    }
    finish(source, scope, call, named.then_some(dtype))
}

fn filled(call: &Call, scope: &Scope, fill: Fill) -> Option<Expected> {
    let argument = call.at(1, "fill_value").and_then(Value::as_scalar);
    let (shape, dtype) = match call.at(0, "shape")? {
        Value::Array(x) => (x.shape().clone(), x.dtype()),
        shape => {
            (shape.as_shape()?, argument.map_or(scope.defaults.real, |it| inferred(scope, it)))
        }
    };
    let dtype = call.dtype_or(dtype);
    let value = match fill {
        Fill::Nothing => {
            // The dtype and the shape are all that there is to be right.
            let form = Expected::from(ExpectedArray::unspecified(dtype, shape));
            return Some(form.then(|_| Judgement::passed(1)));
        }
        Fill::Constant(value) => Scalar::Int(value),
        Fill::Argument => argument.filter(|&value| holds(dtype, value))?,
    };
    Some(copied(call, HostArray::full(dtype, shape, value).into(), ""))
}
