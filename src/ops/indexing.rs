//! Indexing functions, and indexing with square brackets.

use super::{
    Op, ParamKind, Scope,
    arguments::{common_shape, position_in, stretched},
    cases,
    rearranging::{Compute, copied, index_array},
};
use crate::{
    DType, DTypeSet, HostArray, Layout, Result, Shape,
    array::{Call, Slice, Value},
    engine::{Generate, Source},
    strategies::indices,
    verdict::Expected,
};

pub(super) fn ops() -> Vec<Op> {
    vec![take(), take_along_axis(), getitem(), setitem(), copyto()]
}

/// The positions that an integer array names on an axis, if all are within it.
pub(super) fn positions_on(indices: &HostArray, side: usize) -> Option<Vec<usize>> {
    let valid = indices.iter().map(|index| position_in(index.to_int(), side));
    valid.collect::<Option<_>>().filter(|_| indices.dtype().is_integer())
}

/// The reference of an op that takes integer arrays. The standard makes dtypes other than the
/// default one `optional` in some: then they may be refused, but never give a wrong element.
fn gathered(call: &Call, scope: &Scope, compute: Compute, optional: bool) -> Option<Expected> {
    let keys = call.args.get(1)?.arrays();
    let is_unusual =
        |key: &&HostArray| key.dtype().is_integer() && key.dtype() != scope.defaults.index;
    let cause = match keys.first() {
        None => "",
        Some(key) if key.dtype() == DType::Bool => "mask",
        _ if keys.iter().any(is_unusual) => "index-dtype",
        _ => "integer-array",
    };
    let expected = copied(call, compute(call)?, cause);
    Some(if optional && cause == "index-dtype" { expected.or_raises() } else { expected })
}

/// A bench call's indices along the first axis: each entry once, out of order.
fn scattered(side: usize) -> HostArray {
    let (even, odd): (Vec<_>, Vec<_>) = (0..side).rev().partition(|entry| entry % 2 == 0);
    index_array(&Scope::default(), [side], even.into_iter().chain(odd))
}

fn take() -> Op {
    fn taken(call: &Call) -> Option<Value> {
        let (x, indices) = (call.array(0)?, call.array(1).filter(|it| it.ndim() == 1)?);
        let axis = call.given("axis").map_or((x.ndim() == 1).then_some(0), Value::as_int)?;
        let axis = x.shape().axis(axis)?;
        Some(x.take(axis, &positions_on(indices, x.shape()[axis])?).into())
    }
    Op::new("take")
        .since(2022)
        .array("x")
        .array("indices")
        .keyword("axis", "None")
        .out()
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let index = cases::index_dtype(source, scope, DTypeSet::INTEGER)?;
            let (mut shape, mut axis) = cases::shape_to_index(source, scope, index)?;
            if !scope.allows("axis") {
                (shape, axis) = ([shape[axis]].into(), 0);
            }
            let most =
                if shape[axis] == 0 { 0 } else { cases::room_along(scope, &shape, axis).min(5000) };
            let picks = (index, [cases::side(source, scope, 0..=most)?].into());
            let indices = cases::positions(source, scope, picks, shape[axis], scope.since(2024))?;
            let named = shape.len() > 1 || (scope.allows("axis") && source.chance(0.6)?);
            let number = named.then(|| cases::signed(source, axis, shape.len())).transpose()?;
            let x = cases::array(source, scope, dtype, shape)?;
            Ok(op.call().arg(x).arg(indices).kwarg_if("axis", number))
        })
        .rearranges(taken)
        .reference(|call, scope| gathered(call, scope, taken, false))
        .bench_on(|call, x| {
            let along = |axis| {
                call.clone().arg(x.clone()).arg(scattered(x.shape()[axis])).kwarg("axis", axis)
            };
            (0..x.ndim()).map(along).collect()
        })
}

fn take_along_axis() -> Op {
    Op::new("take_along_axis")
        .since(2024)
        .array("x")
        .array("indices")
        .keyword("axis", "-1")
        .generator(take_along_axis_case)
        .rearranges(taken_along_axis)
        .reference(|call, scope| gathered(call, scope, taken_along_axis, true))
        .bench_on(|call, x| {
            let indices = scattered(x.shape().last().copied().unwrap_or(1));
            let indices = stretched(&indices, x.shape()).unwrap_or(indices);
            vec![call.arg(x).arg(indices)]
        })
}

fn take_along_axis_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let index = if source.chance(0.5)? {
        cases::index_dtype(source, scope, DTypeSet::INTEGER)?
    } else {
        scope.defaults.index
    };
    let (mut shape, mut axis) = cases::shape_to_index(source, scope, index)?;
    let last = shape.len() - 1;
    let number =
        cases::optional(source, scope, ("axis", 0.7), |it| cases::signed(it, axis, last + 1))?;
    if number.is_none() {
        shape.swap(std::mem::replace(&mut axis, last), last);
    }
    let most = if shape[axis] == 0 {
        0
    } else {
        cases::room_along(scope, &shape, axis).min(shape[axis].clamp(8, 5000))
    };
    let mut picks = shape.with_side(axis, cases::side(source, scope, 0..=most)?);
    for other in (0..=last).filter(|&other| other != axis) {
        match source.weighted(&[8, 1, 1])? {
            1 => picks[other] = 1,
            2 => shape[other] = 1,
            _ => {}
        }
    }
    let indices = cases::positions(source, scope, (index, picks), shape[axis], true)?;
    let x = cases::array(source, scope, dtype, shape)?;
    Ok(op.call().arg(x).arg(indices).kwarg_if("axis", number))
}

fn taken_along_axis(call: &Call) -> Option<Value> {
    let x = call.array(0)?;
    let indices = call.array(1).filter(|indices| indices.ndim() == x.ndim())?;
    let axis = x.shape().axis(call.int_or("axis", -1)?)?;
    let shape = common_shape([&x.shape().with_side(axis, 1), indices.shape()])?;
    let entries = positions_on(indices, x.shape()[axis])?;
    let mut strides = x.shape().strides();
    let step = std::mem::take(&mut strides[axis]) as usize;
    (0..x.ndim()).filter(|&other| x.shape()[other] == 1).for_each(|other| strides[other] = 0);
    let starts = shape.offsets(0, &strides).zip(indices.shape().broadcast_offsets(&shape));
    let picks: Vec<_> = starts.map(|(start, at)| start + entries[at] * step).collect();
    Some(HostArray::new(shape, x.data().take(&picks)).into())
}

/// The shape of `x[key]`, and the row-major positions in `x` of its elements.
fn selection(shape: &Shape, key: &Value) -> Option<(Shape, Vec<usize>)> {
    let items = if let Value::Tuple(items) = key { &items[..] } else { std::slice::from_ref(key) };
    match items {
        [Value::Array(mask)] if mask.dtype() == DType::Bool => masked(shape, mask),
        _ if key.arrays().is_empty() => sliced(shape, items),
        _ => zipped(shape, items),
    }
}

/// Integers, slices, an ellipsis and new axes.
fn sliced(shape: &Shape, items: &[Value]) -> Option<(Shape, Vec<usize>)> {
    let named = items.iter().filter(|item| !matches!(item, Value::None | Value::Ellipsis)).count();
    let mut skipped = shape.len().checked_sub(named)?;
    let mut axes = shape.iter().copied().zip(shape.strides());
    let (mut start, mut kept) = (0, Vec::new());
    for item in items {
        match item {
            Value::None => kept.push((1, 0)),
            Value::Ellipsis => kept.extend(axes.by_ref().take(std::mem::take(&mut skipped))),
            Value::Slice(slice) if slice.step != Some(0) => {
                let (side, stride) = axes.next()?;
                let run = slice.resolve(side);
                start += run.start * stride as usize;
                kept.push((run.len, if run.len > 1 { run.step * stride } else { 0 }));
            }
            _ => {
                let (side, stride) = axes.next()?;
                start += position_in(item.as_int()?.into(), side)? * stride as usize;
            }
        }
    }
    let (sides, strides): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
    let selected = Shape::from(sides);
    // Without an ellipsis, the standard wants every axis named.
    (skipped == 0).then(|| (selected.clone(), selected.offsets(start, &strides).collect()))
}

/// A mask over the first axes.
fn masked(shape: &Shape, mask: &HostArray) -> Option<(Shape, Vec<usize>)> {
    let rest = shape.strip_prefix(&mask.shape()[..])?;
    let inner: usize = rest.iter().product();
    let rows: Vec<_> =
        mask.as_slice::<bool>()?.iter().zip(0..).filter(|it| *it.0).map(|it| it.1).collect();
    let picks = rows.iter().flat_map(|row: &usize| row * inner..(row + 1) * inner);
    Some(([&[rows.len()], rest].concat().into(), picks.collect()))
}

/// One integer or integer array for each axis, broadcast together.
fn zipped(shape: &Shape, items: &[Value]) -> Option<(Shape, Vec<usize>)> {
    let coordinates =
        |item: &Value| item.as_array().cloned().or_else(|| item.to_array(DType::Int64));
    let arrays: Vec<_> = items.iter().map(coordinates).collect::<Option<_>>()?;
    let selected =
        common_shape(arrays.iter().map(HostArray::shape)).filter(|_| items.len() == shape.len())?;
    let mut picks = vec![0; selected.size()];
    for (array, &side) in arrays.iter().zip(shape.iter()) {
        let entries = positions_on(array, side)?;
        let offsets = array.shape().broadcast_offsets(&selected);
        picks.iter_mut().zip(offsets).for_each(|(pick, at)| *pick = *pick * side + entries[at]);
    }
    Some((selected, picks))
}

/// An array and a key for it that has no integer arrays.
fn array_and_key(
    source: &mut dyn Source,
    op: &Op,
    scope: &Scope,
    new_axes: bool,
) -> Result<(HostArray, Value)> {
    let x = cases::any_array(source, scope, op.dtypes, 0..=4)?;
    let key = if scope.boolean_indexing && source.chance(0.25)? {
        let covered = x.ndim() - source.integer(0..=x.ndim())?.min(source.integer(0..=x.ndim())?);
        cases::with_zeros(source, scope, DType::Bool, x.shape()[..covered].into())?.into()
    } else {
        indices(x.shape().clone()).allow_newaxis(new_axes).generate(source)?.into()
    };
    Ok((x, key))
}

fn integer_array_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    // Some libraries take uint8 for a mask, and the standard warns of it.
    let unusual = DTypeSet::INTEGER.without(DType::UInt8.into());
    let index = if source.chance(0.5)? {
        cases::index_dtype(source, scope, unusual)?
    } else {
        scope.defaults.index
    };
    let (shape, long) = cases::shape_to_index(source, scope, index)?;
    let mut target = cases::shape_within(source, scope, 0..=3, 5000)?;
    let empty = shape.size() == 0;
    if empty {
        target = [0].into();
    }
    let mut items = Vec::new();
    for (axis, &side) in shape.iter().enumerate() {
        items.push(if axis != long && side > 0 && source.chance(0.25)? {
            source.integer(-(side as i64)..side as i64)?.into()
        } else {
            let whole = empty || !source.chance(0.4)?;
            let sides =
                if whole { target.clone() } else { cases::broadcastable(source, scope, &target)? };
            cases::positions(source, scope, (index, sides), side, true)?.into()
        });
    }
    let key = if items.len() == 1 && !source.chance(0.3)? {
        items.remove(0)
    } else {
        Value::Tuple(items)
    };
    Ok(op.call().arg(cases::array(source, scope, dtype, shape)?).arg(key))
}

fn every_other_row() -> Value {
    Value::Tuple(vec![Value::Slice(Slice { step: Some(2), ..Slice::default() }), Value::Ellipsis])
}

fn getitem() -> Op {
    fn item(call: &Call) -> Option<Value> {
        let x = call.array(0)?;
        let (shape, picks) = selection(x.shape(), call.args.get(1)?)?;
        Some(HostArray::new(shape, x.data().take(&picks)).into())
    }
    Op::new("__getitem__")
        .array("self")
        .other("key")
        .generator(|source, op, scope| {
            if scope.since(2024) && source.chance(0.3)? {
                return integer_array_case(source, op, scope);
            }
            let (x, key) = array_and_key(source, op, scope, true)?;
            Ok(op.call().arg(x).arg(key))
        })
        .rearranges(item)
        .reference(|call, scope| gathered(call, scope, item, true))
        .bench(|source, op, shape, dtype| {
            let call = op.call().arg(cases::ordinary(source, dtype, shape.clone())?);
            let mask = cases::ordinary(source, DType::Bool, shape.clone())?;
            Ok(vec![call.clone().arg(every_other_row()), call.arg(mask)])
        })
}

/// The array in a layout that can be written to.
fn writable(x: HostArray) -> HostArray {
    let shape = x.shape().clone();
    if matches!(x.layout(), Layout::Broadcast { .. }) { x.reshape(shape) } else { x }
}

/// A Python scalar, or an array that promotes to a dtype and broadcasts to a shape.
fn assigned(source: &mut dyn Source, scope: &Scope, dtype: DType, shape: &Shape) -> Result<Value> {
    if source.chance(0.3)? {
        return Ok(cases::scalar(source, dtype)?.into());
    }
    let dtype = if scope.since(2025) && source.chance(0.4)? {
        cases::narrower(source, scope, dtype)?
    } else {
        dtype
    };
    let shape = if source.chance(0.4)? {
        cases::broadcastable(source, scope, shape)?
    } else {
        shape.clone()
    };
    Ok(cases::array(source, scope, dtype, shape)?.into())
}

/// The value of an assignment in the target's dtype and the selection's shape.
fn assignable(target: &Value, value: &Value, shape: &Shape) -> Option<HostArray> {
    let dtype = target.as_array()?.dtype();
    stretched(
        &value.to_array(dtype).filter(|_| cases::promoted(&[target, value]) == Some(dtype))?,
        shape,
    )
}

fn setitem() -> Op {
    fn after(call: &Call) -> Option<Value> {
        let (x, key) = (call.array(0)?, call.args.get(1)?);
        let specified = key.arrays().iter().all(|key| key.dtype() == DType::Bool);
        let (shape, picks) = selection(x.shape(), key).filter(|_| specified)?;
        let values = assignable(&call.args[0], call.args.get(2)?, &shape)?;
        let mut data = x.data().clone();
        picks.into_iter().zip(values.iter()).for_each(|(at, value)| data.set(at, value));
        Some(HostArray::new(x.shape().clone(), data).into())
    }
    Op::new("__setitem__")
        .array("self")
        .other("key")
        .param("value", ParamKind::ArrayLike)
        .in_place()
        .generator(|source, op, scope| {
            let (x, key) = array_and_key(source, op, scope, false)?;
            let selected = selection(x.shape(), &key).unwrap_or_default().0;
            let value = assigned(source, scope, x.dtype(), &selected)?;
            Ok(op.call().arg(writable(x)).arg(key).arg(value))
        })
        .reference(|call, scope| gathered(call, scope, after, false))
        .bench_on(|call, x| {
            let row = x.take(0, &[0]);
            vec![call.arg(x).arg(every_other_row()).arg(row)]
        })
}

fn copyto() -> Op {
    Op::new("copyto")
        .nonstandard()
        .array("dst")
        .param("src", ParamKind::ArrayLike)
        .in_place()
        .generator(|source, op, scope| {
            let dst = writable(cases::any_array(source, scope, op.dtypes, 0..=4)?);
            let src = assigned(source, scope, dst.dtype(), dst.shape())?;
            Ok(op.call().arg(dst).arg(src))
        })
        .copies(|call| {
            Some(assignable(call.args.first()?, call.args.get(1)?, call.array(0)?.shape())?.into())
        })
        .bench_on(|call, x| vec![call.arg(x.clone()).arg(x)])
}
