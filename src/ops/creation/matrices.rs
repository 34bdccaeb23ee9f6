//! Identity matrices, triangles and grids.

use super::{finish, result_dtype};
use crate::{
    HostArray, Result, Shape,
    array::{Call, Data, Value},
    engine::Source,
    ops::{Op, Scope, arguments::within_limits, cases},
};

pub(super) fn ops() -> Vec<Op> {
    vec![
        eye(),
        meshgrid(),
        triangle("tril").rearranges(|call| zeroed(call, |diagonal, k| diagonal > k)),
        triangle("triu").rearranges(|call| zeroed(call, |diagonal, k| diagonal < k)),
    ]
}

/// Adds `k`: mostly a diagonal of the matrix, and else one outside it.
fn diagonal(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    [rows, columns]: [usize; 2],
) -> Result<Call> {
    let k = cases::optional(source, scope, ("k", 0.7), |source| match source.chance(0.6)? {
        true => source.integer(-(rows as i64) - 2..=columns as i64 + 2),
        false => source.integer(-2..=2),
    })?;
    Ok(call.kwarg_if("k", k))
}

fn eye() -> Op {
    Op::new("eye")
        .other("n_rows")
        .keyword("n_cols", "None")
        .keyword("k", "0")
        .dtype_and_device()
        .generator(|source, op, scope| {
            let (dtype, named) = result_dtype(source, op, scope)?;
            let mut shape = cases::shape(source, scope, 2..=2)?;
            let call = if source.chance(0.6)? {
                op.call().arg(shape[0]).arg(shape[1])
            } else {
                shape = [shape.size().isqrt(); 2].into();
                op.call().arg(shape[0])
            };
            let call = diagonal(source, scope, call, [shape[0], shape[1]])?;
            finish(source, scope, call, named.then_some(dtype))
        })
        .reference(|call, scope| {
            let rows = call.args.first()?.as_int()?;
            let columns = call.at(1, "n_cols").map_or(Some(rows), Value::as_int)?;
            let (shape, k) = (<Value>::ints([rows, columns]).as_shape()?, call.int_or("k", 0)?);
            let dtype = call.dtype_or(scope.defaults.real);
            let mut data = Data::full(dtype, shape.size(), false.into());
            for row in (0..rows).filter(|row| (0..columns).contains(&row.saturating_add(k))) {
                data.set((row * columns + row + k) as usize, true.into());
            }
            Some(HostArray::new(shape, data).into())
        })
        .bench(|_, op, shape, dtype| {
            Ok(vec![op.call().arg(shape.size().isqrt()).kwarg("dtype", dtype)])
        })
}

fn triangle(name: &str) -> Op {
    Op::new(name)
        .array("x")
        .keyword("k", "0")
        .generator(|source, op, scope| {
            let x = cases::any_array(source, scope, op.dtypes, 2..=4)?;
            let sides = x.shape().last_chunk().copied().unwrap_or_default();
            diagonal(source, scope, op.call().arg(x), sides)
        })
        .bench_plain()
}

/// The input with zeros on each diagonal that passes a test against `k`.
fn zeroed(call: &Call, is_zeroed: fn(i64, i64) -> bool) -> Option<Value> {
    let (x, k) = (call.array(0)?, call.int_or("k", 0)?);
    let &[rows, columns] = x.shape().last_chunk()?;
    let mut data = x.data().clone();
    for at in 0..x.size() {
        if is_zeroed((at % columns) as i64 - (at / columns % rows) as i64, k) {
            data.set(at, false.into());
        }
    }
    Some(HostArray::new(x.shape().clone(), data).into())
}

fn meshgrid() -> Op {
    Op::new("meshgrid")
        .array("*arrays")
        .keyword("indexing", "'xy'")
        .dtypes(cases::NUMBERS)
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let mut call = op.call();
            for &side in cases::shape_within(source, scope, 0..=4, scope.max_size / 4)?.iter() {
                call = call.arg(cases::array(source, scope, dtype, [side])?);
            }
            cases::keyword(source, scope, call, "indexing", |source| {
                source.choose(&["ij", "ij", "xy"])
            })
        })
        .copies(|call| {
            let vectors = call.arrays();
            let mut places: Vec<_> = (0..vectors.len()).collect();
            if places.len() > 1 && call.given("indexing").and_then(Value::as_str) != Some("ij") {
                places.swap(0, 1);
            }
            let shape: Shape =
                within_limits(places.iter().map(|&at| vectors[at].size()).collect())?;
            let grid = |(vector, &place): (&&HostArray, &usize)| {
                let strides: Vec<_> =
                    (0..shape.len()).map(|axis| isize::from(axis == place)).collect();
                let alike = vector.ndim() == 1 && vector.dtype() == vectors[0].dtype();
                alike.then(|| vector.strided(shape.clone(), 0, &strides).into())
            };
            vectors.iter().zip(&places).map(grid).collect::<Option<_>>().map(Value::Tuple)
        })
        .bench(|source, op, shape, dtype| {
            let vector = cases::ordinary(source, dtype, [shape.size().isqrt()])?;
            Ok(vec![op.call().arg(vector.clone()).arg(vector)])
        })
}
