//! Functions that join arrays, and that split them.

use super::axes::expanded;
use crate::{
    HostArray, Result, Shape,
    array::{Call, Data, Value},
    engine::Source,
    ops::{Op, Scope, arguments::position_in, cases},
};

/// Each slice is an array of its own in the backend, and costs as much as a whole case.
const MOST_SLICES: usize = 40;

pub(super) fn ops() -> Vec<Op> {
    vec![concat(), stack(), unstack()]
}

/// Arrays joined along an axis, in their promoted dtype, if their other sides agree.
pub(in crate::ops) fn concatenate(arrays: &[&HostArray], axis: usize) -> Option<HostArray> {
    let first = arrays.first().filter(|first| axis < first.ndim())?;
    let dtype = arrays.iter().try_fold(first.dtype(), |all, one| all.promote(one.dtype()))?;
    let mut shape = first.shape().with_side(axis, 0);
    let fits =
        |part: &&HostArray| part.ndim() == shape.len() && part.shape().with_side(axis, 0) == shape;
    if !arrays.iter().all(fits) {
        return None;
    }
    shape[axis] = arrays.iter().map(|part| part.shape()[axis]).sum();
    let parts: Vec<_> = arrays.iter().map(|part| part.data().cast(dtype)).collect();
    let rows: usize = shape[..axis].iter().product();
    let mut bytes = Vec::with_capacity(shape.size() * dtype.itemsize());
    for row in 0..rows {
        for part in parts.iter().map(Data::as_bytes) {
            let len = part.len() / rows;
            bytes.extend_from_slice(&part[row * len..][..len]);
        }
    }
    Some(HostArray::new(shape, Data::from_bytes(dtype, &bytes).ok()?))
}

/// A tuple or a list of arrays whose dtypes promote, in the shapes that a function draws.
fn sequence(
    source: &mut dyn Source,
    scope: &Scope,
    op: &Op,
    shape: &mut dyn FnMut(&mut dyn Source) -> Result<Shape>,
) -> Result<Value> {
    let mut promoted = cases::dtype(source, scope, op.dtypes)?;
    let mixed = source.chance(0.4)?;
    let mut arrays = Vec::new();
    for _ in 0..source.integer(1..=4)? {
        arrays.push(source.span(|source| {
            let mut dtype = promoted;
            if mixed && !arrays.is_empty() {
                dtype = cases::promotable(source, scope, promoted, op.dtypes)?;
                promoted = promoted.promote(dtype).unwrap_or(promoted);
            }
            let shape = shape(source)?;
            cases::array(source, scope, dtype, shape).map(Value::from)
        })?);
    }
    Ok(if source.chance(0.5)? { Value::Tuple(arrays) } else { Value::List(arrays) })
}

fn bench_pairs(call: Call, x: HostArray) -> Vec<Call> {
    let (ndim, call) = (x.ndim(), call.arg(Value::List(vec![x.clone().into(), x.into()])));
    (0..ndim).map(|axis| call.clone().kwarg("axis", axis)).collect()
}

fn concat() -> Op {
    Op::new("concat")
        .alias("concatenate")
        .other("arrays")
        .keyword("axis", "0")
        .out()
        .generator(|source, op, scope| {
            if scope.allows("axis") && source.chance(0.15)? {
                let mut any =
                    |source: &mut dyn Source| cases::shape_within(source, scope, 0..=3, 5000);
                let arrays = sequence(source, scope, op, &mut any)?;
                return Ok(op.call().arg(arrays).kwarg("axis", Value::None));
            }
            let shape = cases::shape_within(source, scope, 1..=4, scope.max_size / 2)?;
            let chosen =
                cases::optional(source, scope, ("axis", 0.7), |it| it.integer(0..shape.len()))?;
            let (axis, mut first) = (chosen.unwrap_or(0), true);
            let longest = cases::room_along(scope, &shape, axis).min(shape[axis].max(4));
            let arrays =
                sequence(source, scope, op, &mut |source| match std::mem::take(&mut first) {
                    true => Ok(shape.clone()),
                    false => Ok(shape.with_side(axis, cases::side(source, scope, 0..=longest)?)),
                })?;
            let number = chosen.map(|axis| cases::signed(source, axis, shape.len())).transpose()?;
            Ok(op.call().arg(arrays).kwarg_if("axis", number))
        })
        .rearranges(|call| {
            let arrays = call.args.first()?.arrays();
            if call.keyword("axis") == Some(&Value::None) {
                let flat: Vec<_> = arrays.iter().map(|&x| x.clone().reshape([x.size()])).collect();
                return Some(concatenate(&flat.iter().collect::<Vec<_>>(), 0)?.into());
            }
            let axis = arrays.first()?.shape().axis(call.int_or("axis", 0)?)?;
            Some(concatenate(&arrays, axis)?.into())
        })
        .bench_on(bench_pairs)
}

fn stack() -> Op {
    Op::new("stack")
        .other("arrays")
        .keyword("axis", "0")
        .out()
        .generator(|source, op, scope| {
            let shape = cases::shape_within(source, scope, 0..=4, scope.max_size / 4)?;
            let arrays = sequence(source, scope, op, &mut |_| Ok(shape.clone()))?;
            let axis = cases::optional(source, scope, ("axis", 0.7), |source| {
                let place = source.integer(0..=shape.len())?;
                cases::signed(source, place, shape.len() + 1)
            })?;
            Ok(op.call().arg(arrays).kwarg_if("axis", axis))
        })
        .rearranges(|call| {
            let arrays = call.args.first()?.arrays();
            let shape = arrays.first()?.shape();
            let axis = position_in(call.int_or("axis", 0)?.into(), shape.len() + 1)?;
            let slice = |x: &&HostArray| {
                (x.shape() == shape).then(|| (*x).clone().reshape(expanded(shape, &[axis])))
            };
            let slices: Vec<_> = arrays.iter().map(slice).collect::<Option<_>>()?;
            Some(concatenate(&slices.iter().collect::<Vec<_>>(), axis)?.into())
        })
        .bench_on(bench_pairs)
}

fn unstack() -> Op {
    Op::new("unstack")
        .since(2023)
        .array("x")
        .keyword("axis", "0")
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let mut shape = cases::shape(source, scope, 1..=4)?;
            let chosen =
                cases::optional(source, scope, ("axis", 0.7), |it| it.integer(0..shape.len()))?;
            let side = &mut shape[chosen.unwrap_or(0)];
            *side = MOST_SLICES.min(*side);
            let number = chosen.map(|axis| cases::signed(source, axis, shape.len())).transpose()?;
            Ok(op.call().arg(cases::array(source, scope, dtype, shape)?).kwarg_if("axis", number))
        })
        .copies(|call| {
            let x = call.array(0)?;
            Some(slices(x, x.shape().axis(call.int_or("axis", 0)?)?))
        })
        .bench_plain()
}

/// The tuple of an array's entries along an axis.
pub(in crate::ops) fn slices(x: &HostArray, axis: usize) -> Value {
    let shape: Shape = (0..x.ndim()).filter(|&it| it != axis).map(|it| x.shape()[it]).collect();
    let slice = |entry| x.take(axis, &[entry]).reshape(shape.clone()).into();
    Value::Tuple((0..x.shape()[axis]).map(slice).collect())
}
