//! Functions that reorder or repeat the entries along axes.

use rand::RngExt;

use crate::{
    DType, DTypeSet, HostArray, Result, Shape,
    array::{Call, Value},
    engine::Source,
    ops::{
        Op, ParamKind, Scope,
        arguments::{stretched, within_limits},
        cases,
    },
};

pub(super) fn ops() -> Vec<Op> {
    vec![flip(), repeat(), roll(), tile()]
}

fn flip() -> Op {
    Op::new("flip")
        .array("x")
        .keyword("axis", "None")
        .generator(|source, op, scope| {
            let x = cases::any_array(source, scope, op.dtypes, 0..=4)?;
            let ndim = x.ndim();
            cases::axes_keyword(source, scope, op.call().arg(x), ndim)
        })
        .rearranges(|call| {
            let mut x = call.array(0)?.clone();
            for axis in call.axes_or_all(x.ndim())? {
                x = x.take(axis, &(0..x.shape()[axis]).rev().collect::<Vec<_>>());
            }
            Some(x.into())
        })
        .bench_per_axis()
}

fn roll() -> Op {
    Op::new("roll")
        .array("x")
        .other("shift")
        .keyword("axis", "None")
        .generator(roll_case)
        .rearranges(|call| {
            let (x, shifts) = (call.array(0)?, call.at(1, "shift")?.as_ints()?);
            let Some(axes) = call.given("axis") else {
                let flat = rolled(&x.clone().reshape([x.size()]), 0, *shifts.first()?);
                return Some(flat.reshape(x.shape().clone()).into());
            };
            let steps = axes.as_axes(x.ndim())?.into_iter().zip(shifts.into_iter().cycle());
            Some(steps.fold(x.clone(), |x, (axis, shift)| rolled(&x, axis, shift)).into())
        })
        .bench_on(|call, x| {
            let (ndim, call) = (x.ndim(), call.arg(x).arg(3i64));
            (0..ndim).map(|axis| call.clone().kwarg("axis", axis)).collect()
        })
}

fn roll_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    /// Mostly within two turns; now and then past 32 bits.
    fn shift(source: &mut dyn Source, side: usize) -> Result<i64> {
        let (turns, far) = (2 * side as i64 + 2, 1i64 << 40);
        source.integer_with(-far..=far, |rng| match rng.random_range(0..20) {
            0 => rng.random_range(-far..=far),
            1..=6 => rng.random_range(-2..=2),
            _ => rng.random_range(-turns..=turns),
        })
    }
    let x = cases::any_array(source, scope, op.dtypes, 0..=4)?;
    let (axis, shifts) = if x.ndim() > 0 && scope.allows("axis") && source.chance(0.7)? {
        let axes = cases::some_axes(source, x.ndim(), 1)?;
        let axis = cases::spelled(source, &axes, x.ndim())?;
        let shifts = if axis.as_items().is_some() && source.chance(0.7)? {
            let each = axes.iter().map(|&axis| shift(source, x.shape()[axis]));
            Value::ints(each.collect::<Result<Vec<_>>>()?)
        } else {
            shift(source, x.shape()[axes[0]])?.into()
        };
        (Some(axis), shifts)
    } else {
        (
            cases::optional(source, scope, ("axis", 0.2), |_| Ok(Value::None))?,
            shift(source, x.size())?.into(),
        )
    };
    let call = cases::positional_or_named(source, scope, op.call().arg(x), "shift", shifts)?;
    Ok(call.kwarg_if("axis", axis))
}

fn rolled(x: &HostArray, axis: usize, shift: i64) -> HostArray {
    let mut entries: Vec<_> = (0..x.shape()[axis]).collect();
    entries.rotate_right(shift.checked_rem_euclid(x.shape()[axis] as i64).unwrap_or(0) as usize);
    x.take(axis, &entries)
}

fn repeat() -> Op {
    Op::new("repeat")
        .since(2023)
        .array("x")
        .param("repeats", ParamKind::ArrayLike)
        .keyword("axis", "None")
        .generator(repeat_case)
        .rearranges(repeated)
        .bench_on(|call, x| {
            let (ndim, call) = (x.ndim(), call.arg(x).arg(2i64));
            (0..ndim).map(|axis| call.clone().kwarg("axis", axis)).collect()
        })
}

fn repeat_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let per_element = scope.data_dependent_shapes && source.chance(0.5)?;
    let count_dtype =
        per_element.then(|| cases::index_dtype(source, scope, DTypeSet::INTEGER)).transpose()?;
    let shape = match count_dtype {
        Some(narrow) if narrow.bits() == 8 => {
            cases::shape_to_index(
                source,
                &Scope { max_size: scope.max_size / 4, ..scope.clone() },
                narrow,
            )?
            .0
        }
        _ => cases::shape_within(source, scope, 0..=4, scope.max_size / 4)?,
    };
    let axis = match shape.len() {
        0 => None,
        _ => {
            cases::optional(source, scope, ("axis", 0.6), |source| cases::axis_of(source, &shape))?
        }
    };
    let len = axis.map_or(shape.size(), |axis| shape[axis]);
    // Large counts overflow a running total that is kept in a narrow dtype.
    let most = if shape.size() <= 16 && source.chance(0.2)? { 127 } else { 3 };
    let repeats: Value = if let Some(count_dtype) = count_dtype {
        let counts = Shape::from([if source.chance(0.2)? { 1 } else { len }]);
        let counts = cases::integers_within(source, count_dtype, counts, 0..=most)?;
        cases::laid_out(source, scope, counts)?.into()
    } else {
        Value::int(source.integer(0..=most)?)
    };
    let number = axis.map(|axis| cases::signed(source, axis, shape.len())).transpose()?;
    let x = cases::array(source, scope, dtype, shape)?;
    Ok(op.call().arg(x).arg(repeats).kwarg_if("axis", number))
}

fn repeated(call: &Call) -> Option<Value> {
    let x = call.array(0)?;
    let (x, axis) = match call.given("axis") {
        Some(axis) => (x.clone(), x.shape().axis(axis.as_int()?)?),
        None => (x.clone().reshape([x.size()]), 0),
    };
    let counts = call.args.get(1)?.to_array(DType::Int64)?;
    let counts = stretched(&counts, &[x.shape()[axis]].into())?;
    let counts = counts.as_slice::<i64>()?.iter().map(|&count| usize::try_from(count).ok());
    let counts: Vec<_> = counts.collect::<Option<_>>()?;
    let total = counts.iter().try_fold(0usize, |total, &count| total.checked_add(count))?;
    within_limits(x.shape().with_side(axis, total)).and(within_limits([total].into()))?;
    let entries =
        counts.into_iter().enumerate().flat_map(|(at, count)| std::iter::repeat_n(at, count));
    Some(x.take(axis, &entries.collect::<Vec<_>>()).into())
}

fn tile() -> Op {
    Op::new("tile")
        .since(2023)
        .array("x")
        .other("repetitions")
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let shape = cases::shape_within(source, scope, 0..=4, scope.max_size / 8)?;
            let mut room = (scope.max_size / shape.size().max(1)).min(200);
            let mut repetitions = Vec::new();
            for _ in 0..source.weighted(&[1, 6, 6, 4, 2, 1])? {
                let count =
                    source.span(|source| cases::side(source, scope, 0..=room.clamp(1, 20)))?;
                room /= count.max(1);
                repetitions.push(count);
            }
            let x = cases::array(source, scope, dtype, shape)?;
            Ok(op.call().arg(x).arg(Value::ints(repetitions)))
        })
        .rearranges(|call| {
            let (x, counts) = (call.array(0)?, call.args.get(1)?.as_shape()?);
            let ndim = x.ndim().max(counts.len());
            let padded = |sides: &[usize]| [&vec![1; ndim - sides.len()][..], sides].concat();
            let (sides, counts) = (padded(x.shape()), padded(&counts));
            within_limits(
                sides
                    .iter()
                    .zip(&counts)
                    .map(|(side, count)| side.saturating_mul(*count).max(1))
                    .collect(),
            )?;
            let mut tiled = x.clone().reshape(&sides[..]);
            for (axis, (side, count)) in sides.into_iter().zip(counts).enumerate() {
                if count != 1 {
                    tiled = tiled.take(axis, &(0..side).collect::<Vec<_>>().repeat(count));
                }
            }
            Some(tiled.into())
        })
        .bench_on(|call, x| vec![call.arg(x).arg(Value::ints([2, 2]))])
}
