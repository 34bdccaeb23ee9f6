//! Functions that add, drop, reorder or regroup axes.

use crate::{
    Result, Shape,
    array::{Call, Value},
    engine::{Generate, Source},
    ops::{Op, Scope, cases, rearranging::copied},
    strategies::{permutations, reshape_targets},
};

pub(super) fn ops() -> Vec<Op> {
    vec![expand_dims(), moveaxis(), permute_dims(), reshape(), squeeze()]
}

/// A shape with axes of length one at the given places of the result.
pub(super) fn expanded(shape: &Shape, places: &[usize]) -> Shape {
    let mut sides = shape.iter().copied();
    let ndim = shape.len() + places.len();
    (0..ndim)
        .filter_map(|axis| if places.contains(&axis) { Some(1) } else { sides.next() })
        .collect()
}

/// Distinct places for new axes, in a result with `ndim + count` axes.
fn new_places(source: &mut dyn Source, ndim: usize, count: usize) -> Result<Vec<usize>> {
    let mut places = permutations(ndim + count).generate(source)?;
    places.truncate(count);
    Ok(places)
}

fn expand_dims() -> Op {
    Op::new("expand_dims")
        .array("x")
        .other("axis")
        .generator(|source, op, scope| {
            let x = cases::any_array(source, scope, op.dtypes, 0..=4)?;
            let axis = if scope.since(2025) && source.chance(0.5)? {
                let count = source.weighted(&[1, 4, 8, 6])?;
                let places = new_places(source, x.ndim(), count)?;
                cases::spelled(source, &places, x.ndim() + count)?
            } else {
                let place = source.integer(0..=x.ndim())?;
                cases::signed(source, place, x.ndim() + 1)?.into()
            };
            // Libraries of the earlier versions take `axis` by name only.
            match scope.since(2025) || !scope.allows("axis") {
                true => cases::positional_or_named(source, scope, op.call().arg(x), "axis", axis),
                false => Ok(op.call().arg(x).kwarg("axis", axis)),
            }
        })
        .rearranges(|call| {
            let (x, axis) = (call.array(0)?, call.at(1, "axis")?);
            let places = axis.as_axes(x.ndim() + axis.as_ints()?.len())?;
            Some(x.clone().reshape(expanded(x.shape(), &places)).into())
        })
        .bench_on(|call, x| vec![call.arg(x).kwarg("axis", 0usize)])
}

fn squeeze() -> Op {
    Op::new("squeeze")
        .array("x")
        .other("axis")
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let kept = cases::shape(source, scope, 0..=3)?;
            let count = source.weighted(&[1, 10, 6, 3])?;
            let places = new_places(source, kept.len(), count)?;
            let x = cases::array(source, scope, dtype, expanded(&kept, &places))?;
            let axis = cases::spelled(source, &places, x.ndim())?;
            cases::positional_or_named(source, scope, op.call().arg(x), "axis", axis)
        })
        .rearranges(|call| {
            let x = call.array(0)?;
            let axes = call.at(1, "axis")?.as_axes(x.ndim())?;
            let kept = (0..x.ndim()).filter(|axis| !axes.contains(axis));
            let shape: Shape = kept.map(|axis| x.shape()[axis]).collect();
            axes.iter().all(|&axis| x.shape()[axis] == 1).then(|| x.clone().reshape(shape).into())
        })
        .bench_on(|call, x| {
            let shape = expanded(x.shape(), &[0]);
            vec![call.arg(x.reshape(shape)).kwarg("axis", 0usize)]
        })
}

fn moveaxis() -> Op {
    Op::new("moveaxis")
        .since(2023)
        .array("x")
        .other("source")
        .other("destination")
        .generator(|source, op, scope| {
            let x = cases::any_array(source, scope, op.dtypes, 1..=5)?;
            let ndim = x.ndim();
            let from = cases::some_axes(source, ndim, 0)?;
            let to = new_places(source, ndim - from.len(), from.len())?;
            let mut axes =
                [cases::spelled(source, &from, ndim)?, cases::spelled(source, &to, ndim)?];
            // The standard pairs an integer with an integer, and a tuple with a tuple.
            if axes.iter().any(|axes| axes.as_int().is_none()) {
                axes = axes.map(|axes| Value::ints(axes.as_ints().unwrap_or_default()));
            }
            Ok(axes.into_iter().fold(op.call().arg(x), Call::arg))
        })
        .rearranges(|call| {
            let x = call.array(0)?;
            let from = call.args.get(1)?.as_axes(x.ndim())?;
            let to = call.args.get(2)?.as_axes(x.ndim()).filter(|to| to.len() == from.len())?;
            let mut others = (0..x.ndim()).filter(|axis| !from.contains(axis));
            let order =
                (0..x.ndim()).filter_map(|place| match to.iter().position(|&it| it == place) {
                    Some(moved) => Some(from[moved]),
                    None => others.next(),
                });
            Some(x.permute_dims(&order.collect::<Vec<_>>()).into())
        })
        .bench_on(|call, x| vec![call.arg(x).arg(0i64).arg(-1i64)])
}

fn permute_dims() -> Op {
    Op::new("permute_dims")
        .array("x")
        .other("axes")
        .generator(|source, op, scope| {
            let x = cases::any_array(source, scope, op.dtypes, 0..=5)?;
            let order = permutations(x.ndim()).generate(source)?;
            let axes = if scope.since(2025) && source.chance(0.4)? {
                Value::ints(cases::spelled(source, &order, x.ndim())?.as_ints().unwrap_or_default())
            } else {
                Value::ints(order)
            };
            cases::positional_or_named(source, scope, op.call().arg(x), "axes", axes)
        })
        .rearranges(|call| {
            let x = call.array(0)?;
            let order = call.at(1, "axes")?.as_axes(x.ndim())?;
            (order.len() == x.ndim()).then(|| x.permute_dims(&order).into())
        })
        .bench_on(|call, x| {
            let backwards = Value::ints((0..x.ndim()).rev());
            vec![call.arg(x).arg(backwards)]
        })
}

fn reshape() -> Op {
    Op::new("reshape")
        .array("x")
        .other("shape")
        .keyword("copy", "None")
        .generator(reshape_case)
        .rearranges(reshaped)
        .reference(|call, _| {
            let expected = copied(call, reshaped(call)?, "");
            // Which reshapes need a copy is the library's own business.
            Some(if call.flag("copy", true) { expected } else { expected.or_raises() })
        })
        .bench_on(|call, x| vec![call.arg(x).arg(Value::ints([-1]))])
}

fn reshape_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let x = cases::any_array(source, scope, op.dtypes, 0..=4)?;
    let target = reshape_targets(x.shape().clone()).generate(source)?;
    let mut sides: Vec<_> = target.iter().map(|&side| side as i64).collect();
    if !target.is_empty() && source.chance(0.4)? {
        let inferred = source.integer(0..target.len())?;
        if target.with_side(inferred, 1).size() > 0 {
            sides[inferred] = -1;
        }
    }
    let call =
        cases::positional_or_named(source, scope, op.call().arg(x), "shape", Value::ints(sides))?;
    let copies = [true.into(), Value::None, false.into()];
    let copy = cases::optional(source, scope, ("copy", 0.25), |source| source.choose(&copies))?;
    Ok(call.kwarg_if("copy", copy))
}

fn reshaped(call: &Call) -> Option<Value> {
    let (x, sides) = (call.array(0)?, call.at(1, "shape")?.as_ints()?);
    let known: Value = Value::ints(sides.iter().map(|&side| if side == -1 { 1 } else { side }));
    let mut shape = known.as_shape()?;
    if let Some(inferred) = sides.iter().position(|&side| side == -1) {
        shape[inferred] = x.size().checked_div(shape.size())?;
    }
    (shape.size() == x.size()).then(|| x.clone().reshape(shape).into())
}
