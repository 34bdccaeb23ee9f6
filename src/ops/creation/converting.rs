//! Arrays from Python values and from other arrays.

use super::{demoted, finish, holds, inferred, often_widest_integer};
use crate::{
    HostArray, Result, Scalar, Shape,
    array::{Call, Value},
    engine::Source,
    ops::{Op, ParamKind, Scope, cases, rearranging::copied},
    verdict::Expected,
};

/// Each element of a list is a Python object, and costs as much as a hundred in an array.
const LONGEST_LIST: usize = 300;

pub(super) fn ops() -> Vec<Op> {
    vec![asarray(), from_dlpack()]
}

fn asarray() -> Op {
    Op::new("asarray")
        .param("obj", ParamKind::ArrayLike)
        .dtype_and_device()
        .keyword("copy", "None")
        .generator(|source, op, scope| match source.chance(0.3)? {
            true => from_array(source, op, scope),
            false => from_python(source, op, scope),
        })
        .reference(converted)
        .bench_on(|call, x| vec![call.arg(x).kwarg("copy", true)])
}

fn copy_keyword(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    may_share: bool,
) -> Result<Call> {
    let options = [true.into(), Value::None, false.into()];
    let options = &options[..2 + usize::from(may_share)];
    let copy = cases::optional(source, scope, ("copy", 0.25), |source| source.choose(options))?;
    Ok(call.kwarg_if("copy", copy))
}

fn from_array(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let target = cases::dtype(source, scope, op.dtypes)?;
    let named =
        cases::optional(source, scope, ("dtype", 0.6), |it| cases::narrower(it, scope, target))?;
    let (dtype, shape) = (named.unwrap_or(target), cases::shape(source, scope, 0..=4)?);
    let call = op.call().arg(cases::array(source, scope, dtype, shape)?);
    let call = finish(source, scope, call, named.map(|_| target))?;
    copy_keyword(source, scope, call, dtype == target)
}

fn from_python(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let (dtype, mut named) = often_widest_integer(source, op, scope)?;
    let mut shape = cases::shape_within(source, scope, 0..=3, LONGEST_LIST)?;
    // No rule infers a dtype from no values.
    named |= shape.size() == 0 && scope.allows("dtype");
    if !named {
        shape = shape.iter().map(|&side| side.clamp(1, LONGEST_LIST)).collect();
    }
    let values = cases::array(source, scope, dtype, shape)?;
    let (mixed, tuples) = (source.chance(0.3)?, source.chance(0.2)?);
    let mut items = values.iter().map(|value| match demoted(value) {
        _ if !mixed => value,
        Scalar::Int(bit @ (0 | 1)) if !named => Scalar::Bool(bit == 1),
        simpler => simpler,
    });
    let call = op.call().arg(nested(values.shape(), &mut items, tuples));
    let call = finish(source, scope, call, named.then_some(dtype))?;
    copy_keyword(source, scope, call, false)
}

fn nested(sides: &[usize], items: &mut dyn Iterator<Item = Scalar>, tuples: bool) -> Value {
    let Some((&side, rest)) = sides.split_first() else {
        return items.next().map_or(Value::None, Value::Scalar);
    };
    let rows = (0..side).map(|_| nested(rest, items, tuples)).collect();
    if tuples { Value::Tuple(rows) } else { Value::List(rows) }
}

/// The shape of nested sequences that are not ragged. Their scalars are appended to `scalars`.
fn flattened(value: &Value, scalars: &mut Vec<Scalar>) -> Option<Vec<usize>> {
    let Some(rows) = value.as_items() else {
        scalars.push(value.as_scalar()?);
        return Some(Vec::new());
    };
    let mut shapes: Vec<_> =
        rows.iter().map(|row| flattened(row, scalars)).collect::<Option<_>>()?;
    shapes.dedup();
    (shapes.len() < 2).then(|| [vec![rows.len()], shapes.concat()].concat())
}

fn converted(call: &Call, scope: &Scope) -> Option<Expected> {
    if let Some(x) = call.array(0) {
        let dtype = call.dtype_or(x.dtype());
        let result = (x.dtype().promote(dtype)? == dtype).then(|| x.cast(dtype))?;
        let expected = copied(call, result.into(), "");
        // Only an array that has the buffer protocol is sure to be taken without a copy.
        return Some(if call.flag("copy", true) { expected } else { expected.or_raises() });
    }
    let mut scalars = Vec::new();
    let shape = Shape::from(flattened(call.args.first()?, &mut scalars)?);
    let named = call.given("dtype").and_then(Value::as_dtype);
    let dtype = named.or_else(|| scalars.iter().map(|&it| inferred(scope, it)).max())?;
    let fits = |&scalar: &Scalar| {
        holds(dtype, scalar) || (named.is_none() && matches!(scalar, Scalar::Bool(_)))
    };
    let specified = scalars.iter().all(fits) && call.flag("copy", true);
    specified.then(|| {
        copied(call, HostArray::from_scalars(dtype, shape, scalars).into(), "python-values")
    })
}

fn from_dlpack() -> Op {
    Op::new("from_dlpack")
        .array("x")
        .keyword("device", "None")
        .keyword("copy", "None")
        .generator(|source, op, scope| {
            let call = op.call().arg(cases::any_array(source, scope, op.dtypes, 0..=4)?);
            if !scope.since(2023) {
                return Ok(call);
            }
            let device = cases::optional(source, scope, ("device", 0.1), |_| Ok(Value::None))?;
            copy_keyword(source, scope, call.kwarg_if("device", device), true)
        })
        .reference(|call, _| {
            let x = call.array(0)?;
            // A library may refuse to export any array.
            Some(copied(call, x.cast(x.dtype()).into(), "").or_raises())
        })
        .bench_plain()
}
