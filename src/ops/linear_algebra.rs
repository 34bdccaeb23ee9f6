//! Linear algebra functions of the main namespace, and the `@` operator.

use rand::RngExt;

use super::{
    Op, Scope, cases,
    numerics::{Contraction, Lanes, Terms, gradient_of_ones, long_side, stack_shape},
};
use crate::{
    DType, DTypeSet, HostArray, Result, Shape,
    array::{Call, Value},
    engine::{Generate, Source},
    strategies::permutations,
    verdict::Expected,
};

/// The most multiplications in one case.
const MAX_WORK: usize = 1 << 19;

pub fn ops() -> Vec<Op> {
    let operators = [
        matmul("__matmul__", Form::Plain),
        matmul("__rmatmul__", Form::Reflected),
        matmul("__imatmul__", Form::InPlace).in_place(),
    ];
    [functions(""), operators.into()].concat()
}

/// The functions that the `linalg` extension repeats, with a prefix before their names.
pub fn functions(prefix: &str) -> Vec<Op> {
    let name = |name: &str| format!("{prefix}{name}");
    let (matmul, vecdot) = (matmul(&name("matmul"), Form::Plain), vecdot(&name("vecdot")));
    // NumPy's aliases in `linalg` take no `out`.
    let [matmul, vecdot] = [matmul, vecdot].map(|op| if prefix.is_empty() { op.out() } else { op });
    vec![matmul, matrix_transpose(&name("matrix_transpose")), tensordot(&name("tensordot")), vecdot]
}

/// An op of two arrays whose reference and gradient follow from its [`Contraction`].
pub fn contracting(name: &str, plan: fn(&Call) -> Option<Contraction<'_>>) -> Op {
    Op::new(name)
        .array("x1")
        .array("x2")
        .dtypes(cases::NUMBERS)
        .reference(move |call, _| plan(call)?.expected())
        .gradient(move |call, _| plan(call)?.gradient())
}

pub fn operands(call: &Call) -> Option<[&HostArray; 2]> {
    Some([call.array(0)?, call.array(1)?])
}

/// Two dtypes that promote. Most are equal and floating-point, as the tuned kernels take them.
pub fn operand_dtypes(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<[DType; 2]> {
    let floating = scope.usable(op.dtypes.intersection(cases::FLOATING));
    let dtypes = if !floating.is_empty() && source.chance(0.25)? { floating } else { op.dtypes };
    let first = cases::dtype(source, scope, dtypes)?;
    Ok([first, cases::promotable(source, scope, first, op.dtypes)?])
}

/// A call with two arrays whose products are summed `length` at a time.
pub fn product_call(
    source: &mut dyn Source,
    op: &Op,
    scope: &Scope,
    dtypes: [DType; 2],
    shapes: [Shape; 2],
    length: usize,
) -> Result<Call> {
    let (mut call, mut terms) = (op.call(), Terms::of_products(length));
    for (dtype, shape) in dtypes.into_iter().zip(shapes) {
        call = call.arg(terms.array(source, scope, dtype, shape)?);
    }
    Ok(call)
}

/// Calls to time: ordinary arrays of each pair of shapes.
pub fn product_bench(
    source: &mut dyn Source,
    op: &Op,
    dtype: DType,
    variants: Vec<[Shape; 2]>,
) -> Result<Vec<Call>> {
    let mut array = |shape| cases::ordinary(source, dtype, shape);
    variants.into_iter().map(|[a, b]| Ok(op.call().arg(array(a)?).arg(array(b)?))).collect()
}

/// A side that is mostly short, and with probability `long` past a block size.
pub fn side(source: &mut dyn Source, most: usize, long: f64) -> Result<usize> {
    source.integer_with(0..=most, |rng| match rng.random_range(0..32) {
        _ if rng.random_bool(long) => long_side(rng, most),
        0 => 0,
        1..=5 => rng.random_range(5..=9),
        _ => rng.random_range(1..=4),
    })
}

/// Two stacks that broadcast together: one may lack leading axes, and either may have sides of 1.
pub fn broadcast_stacks(source: &mut dyn Source, most: usize) -> Result<[Shape; 2]> {
    let whole = stack_shape(source, most)?;
    let mut stacks = [whole.clone(), whole.clone()];
    if !whole.is_empty() && source.chance(0.5)? {
        let [first, second] = &mut stacks;
        for (first, second) in first.iter_mut().zip(second.iter_mut()) {
            match source.weighted(&[2, 1, 1])? {
                0 => {}
                1 => *first = 1,
                _ => *second = 1,
            }
        }
        let shorter = &mut stacks[source.integer(0..=1usize)?];
        *shorter = shorter[source.integer(0..=whole.len())?..].into();
    }
    Ok(stacks)
}

pub fn joined(front: &[usize], back: &[usize]) -> Shape {
    front.iter().chain(back).copied().collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Plain,
    /// The operator's own array, which comes first in the call, is the right operand.
    Reflected,
    /// The result has the left operand's shape and dtype.
    InPlace,
}

fn matmul(name: &str, form: Form) -> Op {
    let op = match form {
        Form::Reflected => contracting(name, |call| {
            let mut plan = matrix_product(call.array(1)?, call.array(0)?)?;
            plan.swap_operands();
            Some(plan)
        }),
        _ => contracting(name, |call| matrix_product(call.array(0)?, call.array(1)?)),
    };
    op.generator(move |source, op, scope| matmul_case(source, op, scope, form)).bench(
        move |source, op, shape, dtype| {
            let Some((&side, front)) = shape.split_last() else { return Ok(Vec::new()) };
            let stack = &front[..front.len().saturating_sub(1)];
            let mut rights = vec![joined(stack, &[side, side]), [side, side].into()];
            rights.dedup();
            rights.retain(|right| right.size() <= 4 * shape.size().max(1 << 20));
            let pair = |right| match form {
                Form::Reflected => [right, shape.clone()],
                _ => [shape.clone(), right],
            };
            product_bench(source, op, dtype, rights.into_iter().map(pair).collect())
        },
    )
}

fn matmul_case(source: &mut dyn Source, op: &Op, scope: &Scope, form: Form) -> Result<Call> {
    let mut dtypes = operand_dtypes(source, op, scope)?;
    let longest = if form == Form::InPlace { 140.min(scope.max_size.isqrt()) } else { 5000 };
    // Blocked and threaded kernels take over only when every side is long.
    let (long_inner, long_outer) = if source.chance(0.05)? { (1.0, 1.0) } else { (0.12, 0.04) };
    let most = if long_outer == 1.0 { 80 } else { longest }.min(scope.max_size);
    let inner = side(source, most, long_inner)?;
    let room = |taken: usize| (MAX_WORK / taken.max(1)).min(scope.max_size / inner.max(1)).min(300);
    let rows = side(source, room(inner * most.min(80)).max(1), long_outer)?;
    let cols = match form {
        Form::InPlace => inner,
        _ => side(source, room(inner.max(16) * rows).max(1), long_outer)?,
    };
    let entries = (rows.max(1) * cols.max(1) * inner.max(1)).max(1);
    let [mut left, right] = broadcast_stacks(source, scope.max_size.min(4096) / entries)?;
    if form == Form::InPlace {
        left = left.broadcast(&right).unwrap_or(left);
        dtypes[0] = dtypes[0]
            .promote(dtypes[1])
            .filter(|&it| scope.dtypes.contains(it))
            .unwrap_or(dtypes[1]);
    }
    let mut shapes = [joined(&left, &[rows, inner]), joined(&right, &[inner, cols])];
    if form != Form::InPlace {
        for shape in &mut shapes {
            if source.chance(0.15)? {
                *shape = [inner].into();
            }
        }
    }
    let mut call = product_call(source, op, scope, dtypes, shapes, inner)?;
    if form == Form::Reflected {
        call.args.reverse();
    }
    Ok(call)
}

fn matrix_product<'a>(a: &'a HostArray, b: &'a HostArray) -> Option<Contraction<'a>> {
    let rows = Lanes::new(a.shape(), &[-1])?;
    let cols = Lanes::new(b.shape(), &[if b.ndim() == 1 { -1 } else { -2 }])?;
    let mut grids = [rows.kept(), cols.kept()];
    if a.ndim() > 1 && b.ndim() > 1 {
        let (stack, last) = grids[1].split_at(b.ndim() - 2);
        grids = [joined(&grids[0], &[1]), joined(stack, &[1, last[0]])];
    }
    Contraction::new([a, b], [rows, cols], grids)
}

fn tensordot(name: &str) -> Op {
    let op = contracting(name, |call| {
        let axes = match call.given("axes") {
            Some(Value::Tuple(both)) => [both.first()?.as_ints()?, both.get(1)?.as_ints()?],
            count => {
                let count = count.map_or(Some(2), Value::as_int)?;
                [(-count..0).collect(), (0..count).collect()]
            }
        };
        tensor_product(operands(call)?, axes)
    });
    op.keyword("axes", "2").generator(tensordot_case).bench(|source, op, shape, dtype| {
        let last_two = shape.len().checked_sub(2).map(|front| joined(&shape[front..], &[8]));
        product_bench(
            source,
            op,
            dtype,
            last_two.map(|it| [shape.clone(), it]).into_iter().collect(),
        )
    })
}

pub fn tensor_product(arrays: [&HostArray; 2], axes: [Vec<i64>; 2]) -> Option<Contraction<'_>> {
    let lanes =
        [Lanes::new(arrays[0].shape(), &axes[0])?, Lanes::new(arrays[1].shape(), &axes[1])?];
    let right = lanes[1].kept();
    let grids = [joined(&lanes[0].kept(), &vec![1; right.len()]), right];
    Contraction::new(arrays, lanes, grids)
}

fn tensordot_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtypes = operand_dtypes(source, op, scope)?;
    let count = if scope.allows("axes") { source.choose(&[1, 1, 2, 2, 0, 3])? } else { 2 };
    // With all sides equal, contracting the wrong axes raises no error.
    let cube = if source.chance(0.3)? { Some(source.integer(2..=3usize)?) } else { None };
    let sides = |source: &mut dyn Source, count: usize, mut room: usize, long: f64| {
        let mut sides = Vec::new();
        for _ in 0..count {
            sides.push(cube.map_or_else(|| side(source, room.max(1), long), Ok)?.min(room.max(1)));
            room /= sides[sides.len() - 1].max(1);
        }
        Ok::<_, crate::Error>(sides)
    };
    let shared = sides(source, count, scope.max_size.min(600), 0.06)?;
    let length = Shape::from(&shared[..]).size();
    let free = |source: &mut dyn Source| {
        let count = source.integer(0..=2usize)?;
        sides(source, count, (scope.max_size / length.max(1)).min(16), 0.0)
    };
    let mut shapes = [joined(&free(source)?, &shared), joined(&shared, &free(source)?)];
    let mut axes = Value::int(count);
    if scope.allows("axes") && source.chance(0.6)? {
        let mut both = Vec::new();
        for (shape, leading) in shapes.iter_mut().zip([false, true]) {
            let (ndim, order) = (shape.len(), permutations(shape.len()).generate(source)?);
            *shape = order.iter().map(|&axis| shape[axis]).collect();
            let mut places = Vec::new();
            for axis in if leading { 0..count } else { ndim - count..ndim } {
                let place = order.iter().position(|&it| it == axis).unwrap_or_default() as i64;
                let negative = scope.since(2023) && source.chance(0.4)?;
                places.push(Value::int(if negative { place - ndim as i64 } else { place }));
            }
            both.push(if source.chance(0.3)? { Value::List(places) } else { Value::Tuple(places) });
        }
        axes = Value::Tuple(both);
    }
    let call = product_call(source, op, scope, dtypes, shapes, length)?;
    let default = axes == Value::int(2) && !(scope.allows("axes") && source.chance(0.3)?);
    Ok(if default { call } else { call.kwarg("axes", axes) })
}

/// The `axis` of a call that counts it from the back.
pub fn trailing_axis(call: &Call) -> Option<i64> {
    call.given("axis").map_or(Some(-1), Value::as_int).filter(|&axis| axis < 0)
}

/// A call with two arrays that broadcast, except on one axis of the given length.
pub fn vectors_case(
    source: &mut dyn Source,
    op: &Op,
    scope: &Scope,
    length: usize,
) -> Result<Call> {
    let dtypes = operand_dtypes(source, op, scope)?;
    let stacks = broadcast_stacks(source, scope.max_size.min(8192) / length.max(1))?;
    let deepest = if scope.allows("axis") { stacks[0].len().min(stacks[1].len()) } else { 0 };
    let behind = source.integer(0..=deepest)?;
    let shapes = stacks.map(|stack| {
        let (front, back) = stack.split_at(stack.len() - behind);
        joined(&joined(front, &[length]), back)
    });
    let call = product_call(source, op, scope, dtypes, shapes, length)?;
    match behind {
        0 => cases::keyword(source, scope, call, "axis", |_| Ok(-1i64)),
        _ => Ok(call.kwarg("axis", -1 - behind as i64)),
    }
}

fn vecdot(name: &str) -> Op {
    let op = contracting(name, |call| {
        let (arrays, axis) = (operands(call)?, trailing_axis(call)?);
        let [a, b] = arrays.map(|x| Lanes::new(x.shape(), &[axis]));
        let lanes = [a?, b?];
        let grids = [lanes[0].kept(), lanes[1].kept()];
        Some(Contraction { conjugate: true, ..Contraction::new(arrays, lanes, grids)? })
    });
    op.keyword("axis", "-1")
        .dtypes(cases::FLOATING)
        .generator(|source, op, scope| {
            let length = side(source, scope.max_size, 0.12)?;
            vectors_case(source, op, scope, length)
        })
        .bench(|source, op, shape, dtype| {
            let Some(&side) = shape.last() else { return Ok(Vec::new()) };
            let mut variants = vec![[shape.clone(), shape.clone()], [shape.clone(), [side].into()]];
            variants.dedup();
            product_bench(source, op, dtype, variants)
        })
}

/// One call to time, on an ordinary array of at least two axes.
pub fn stack_bench(
    source: &mut dyn Source,
    op: &Op,
    shape: &Shape,
    dtype: DType,
) -> Result<Vec<Call>> {
    if shape.len() < 2 {
        return Ok(Vec::new());
    }
    Ok(vec![op.call().arg(cases::ordinary(source, dtype, shape.clone())?)])
}

fn matrix_transpose(name: &str) -> Op {
    Op::new(name)
        .array("x")
        .generator(|source, op, scope| {
            Ok(op.call().arg(cases::any_array(source, scope, DTypeSet::ALL, 2..=4)?))
        })
        .reference(|call, _| {
            let x = call.array(0).filter(|x| x.ndim() >= 2)?;
            let mut order: Vec<_> = (0..x.ndim()).collect();
            order.swap(x.ndim() - 2, x.ndim() - 1);
            Some(Expected::exactly(x.permute_dims(&order)))
        })
        .gradient(gradient_of_ones)
        .bench(stack_bench)
}
