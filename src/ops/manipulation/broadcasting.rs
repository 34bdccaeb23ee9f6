//! Explicit broadcasting.

use crate::{
    Shape,
    array::Value,
    ops::{
        Op,
        arguments::{common_shape, stretched},
        cases,
    },
};

pub(super) fn ops() -> Vec<Op> {
    vec![broadcast_arrays(), broadcast_shapes(), broadcast_to()]
}

fn broadcast_arrays() -> Op {
    Op::new("broadcast_arrays")
        .array("*arrays")
        .generator(|source, op, scope| {
            let target = cases::shape_within(source, scope, 0..=5, scope.max_size / 4)?;
            let mut call = op.call();
            for _ in 0..source.integer(1..=4)? {
                call = call.arg(source.span(|source| {
                    let dtype = cases::dtype(source, scope, op.dtypes)?;
                    let shape = cases::broadcastable(source, scope, &target)?;
                    cases::array(source, scope, dtype, shape)
                })?);
            }
            Ok(call)
        })
        .copies(|call| {
            let arrays = call.arrays();
            let shape = common_shape(arrays.iter().map(|array| array.shape()))?;
            Some(Value::Tuple(
                arrays.iter().map(|array| array.broadcast_to(&shape).into()).collect(),
            ))
        })
        .bench_on(|call, x| {
            let row = x.take(0, &[0]);
            vec![call.arg(x).arg(row)]
        })
}

fn broadcast_shapes() -> Op {
    Op::new("broadcast_shapes")
        .since(2025)
        .other("*shapes")
        .generator(|source, op, scope| {
            let target = cases::shape(source, scope, 0..=6)?;
            let mut call = op.call();
            for _ in 0..source.weighted(&[1, 4, 12, 8, 4])? {
                call =
                    call.arg(source.span(|source| cases::broadcastable(source, scope, &target))?);
            }
            Ok(call)
        })
        .copies(|call| {
            let shapes: Vec<Shape> =
                call.args.iter().map(Value::as_shape).collect::<Option<_>>()?;
            Some(common_shape(&shapes)?.into())
        })
}

fn broadcast_to() -> Op {
    Op::new("broadcast_to")
        .array("x")
        .other("shape")
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let target = cases::shape(source, scope, 0..=5)?;
            let shape = cases::broadcastable(source, scope, &target)?;
            let call = op.call().arg(cases::array(source, scope, dtype, shape)?);
            cases::positional_or_named(source, scope, call, "shape", target)
        })
        .rearranges(|call| {
            Some(stretched(call.array(0)?, &call.at(1, "shape")?.as_shape()?)?.into())
        })
        .bench_on(|call, x| vec![call.arg(x.take(0, &[0])).arg(x.shape().clone())])
}
