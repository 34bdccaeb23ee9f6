//! Searching functions.

use rand::RngExt;

use super::{
    Op, ParamKind, Scope,
    arguments::common_shape,
    cases,
    manipulation::concatenate,
    order::{Keys, stable_order},
    rearranging::{flushed, index_array, smallest_normal},
    runs::Runs,
    utility::{count_truths, counting},
};
use crate::{
    DType, DTypeSet, HostArray, Layout, Result, Scalar, Shape,
    array::{Call, Data, Value},
    engine::{Domain, Source},
    strategies::Elements,
    verdict::{Accept, Expected, ExpectedArray},
};

pub(super) fn ops() -> Vec<Op> {
    vec![
        arg_extreme("argmax", true),
        arg_extreme("argmin", false),
        count_nonzero(),
        nonzero(),
        searchsorted(),
        where_(),
    ]
}

fn position(at: usize) -> Accept {
    Accept::Exactly(Scalar::Int(at as i128))
}

fn arg_extreme(name: &str, greatest: bool) -> Op {
    Op::new(name)
        .array("x")
        .keyword("axis", "None")
        .keyword("keepdims", "False")
        .out()
        .dtypes(cases::REALS)
        .generator(|source, op, scope| {
            if scope.max_size >= 64 && source.chance(0.25)? {
                return Ok(op.call().arg(tied_out_of_order(source, op, scope)?));
            }
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let mut shape = cases::shape_with_lanes(source, scope, 0..=4)?;
            let mut call = op.call();
            if scope.allows("axis") && source.chance(0.05)? {
                call = call.kwarg("axis", Value::None);
            } else if !shape.is_empty() {
                call = cases::axis_keyword(source, scope, call, &shape)?;
            }
            // Nothing has no extreme, so the searched axes are not empty.
            for axis in call.axes_or_all(shape.len()).unwrap_or_default() {
                shape[axis] = shape[axis].max(1);
            }
            if shape.size() > scope.max_size {
                shape.iter_mut().for_each(|side| *side = 2.min(*side));
            }
            let call = call.arg(cases::tied(source, scope, dtype, shape)?);
            cases::flag(source, scope, call, "keepdims")
        })
        .reference(move |call, scope| {
            let (runs, shape) = Runs::reduced(call).filter(|(runs, _)| runs.len > 0)?;
            let keys = Keys::of(&runs.values)?;
            let turn = if greatest { -1 } else { 0 };
            let first_extreme = move |lane| {
                if runs.range(lane).any(|at| keys.is_nan(at)) {
                    return Accept::Unspecified;
                }
                let firsts = keys.orders.iter().filter_map(|order| {
                    let lane = &order[runs.range(lane)];
                    (0..lane.len()).min_by_key(|&at| lane[at] ^ turn).map(position)
                });
                firsts.reduce(Accept::or).unwrap_or(Accept::Unspecified)
            };
            Some(
                ExpectedArray::from_fn(scope.defaults.index, shape, first_extreme)
                    .of_counts()
                    .into(),
            )
        })
        .bench_per_axis()
}

/// A matrix whose extremes are tied, stored so that the first of them in memory, or in the first
/// chunk, need not be the first in row-major order.
fn tied_out_of_order(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<HostArray> {
    let dtype = cases::usual_dtype(source, scope, op.dtypes, 0.6)?;
    let shape = Shape::from([source.integer(2..=8)?, source.integer(2..=8)?]);
    let layout = match source.chance(0.6)? {
        true => Layout::Chunked {
            sides: vec![source.integer(2..=shape[0])?, source.integer(1..=shape[1] / 2)?],
        },
        false => Layout::Transposed { order: vec![1, 0] },
    };
    cases::uniform(source, DType::UInt8, shape, (0.0, 6.0))?.cast(dtype).with_layout(layout)
}

fn count_nonzero() -> Op {
    counting("count_nonzero").since(2024).reference(|call, scope| {
        let (shape, _, counts) = count_truths(call)?;
        let accept = move |lane: usize| position(counts[lane][0]).or(position(counts[lane][1]));
        Some(ExpectedArray::from_fn(scope.defaults.index, shape, accept).of_counts().into())
    })
}

fn nonzero() -> Op {
    Op::new("nonzero")
        .slow_to_compile()
        .array("x")
        .generator(|source, op, scope| {
            let dtype = cases::truth_dtype(source, scope)?;
            let shape = cases::shape(source, scope, 1..=4)?;
            Ok(op.call().arg(cases::deciding_shape(
                source,
                scope,
                dtype,
                shape,
                cases::with_zeros,
            )?))
        })
        .reference(|call, scope| {
            let x = call.array(0).filter(|x| x.ndim() > 0)?;
            let found = |normal| -> Vec<usize> {
                (0..x.size()).filter(|&at| flushed(x.get(at), normal).to_bool()).collect()
            };
            let coordinates = |found: &Vec<usize>| {
                let along = x.shape().iter().zip(x.shape().strides()).map(|(side, stride)| {
                    let entries = found.iter().map(|at| at / stride as usize % side);
                    ExpectedArray::exact(index_array(scope, [found.len()], entries))
                        .of_counts()
                        .into()
                });
                Expected::Tuple(along.collect())
            };
            let mut options = vec![found(0.0)];
            options.extend(x.dtype().float_info().map(|info| found(info.smallest_normal)));
            options.dedup();
            Some(Expected::OneOf(options.iter().map(coordinates).collect()))
        })
        .bench_plain()
}

fn searchsorted() -> Op {
    Op::new("searchsorted")
        .since(2023)
        .array("x1")
        .param("x2", ParamKind::ArrayLike)
        .keyword("side", "'left'")
        .optional("sorter", ParamKind::Array, "None")
        .dtypes(cases::REALS)
        .generator(searchsorted_case)
        .reference(insertion_points)
        .bench_on(|call, x| {
            let flat = x.clone().reshape([x.size()]);
            vec![call.arg(flat.take(0, &ascending(&flat))).arg(x)]
        })
}

/// Positions that are in ascending order however a library orders zeros.
fn ascending(x: &HostArray) -> Vec<usize> {
    let finest = Keys::new(x, 0.0).and_then(|mut keys| keys.orders.pop());
    stable_order(&finest.unwrap_or_default(), false)
}

fn searchsorted_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let domain = match dtype.is_floating() {
        true => Elements::of(dtype).allow_nan(false).domain()?,
        false => Domain::of(dtype),
    };
    let shape = cases::shape_with_lanes(source, scope, 1..=1)?;
    let values =
        cases::sampled(source, &domain, shape, &|rng, len| cases::tied_values(rng, &domain, len))?;
    let scalar = scope.since(2025) && source.chance(0.15)?;
    let (other, shape) = match scalar {
        true => (dtype, Shape::default()),
        false if source.chance(0.25)? => (
            cases::promotable(source, scope, dtype, op.dtypes)?,
            cases::shape_within(source, scope, 0..=3, 300)?,
        ),
        false => (dtype, cases::shape_within(source, scope, 0..=3, 5000)?),
    };
    let probes = probes(source, &values, other, shape)?;
    let x2: Value =
        if scalar { probes.get(0).into() } else { cases::laid_out(source, scope, probes)?.into() };
    let order = ascending(&values);
    let sorter = cases::optional(source, scope, ("sorter", 0.3), |source| {
        let holds =
            |dtype: DType| dtype.integer_range().is_some_and(|it| it.1 >= order.len() as i128);
        let dtype = cases::index_dtype(source, scope, DTypeSet::INTEGER.filter(holds))?;
        Ok(index_array(scope, [order.len()], order.iter().copied()).cast(dtype))
    })?;
    let x1 = match sorter {
        // A broadcast layout would change the values that the sorter was made for.
        Some(_) => values,
        None => cases::laid_out(source, scope, values.take(0, &order))?,
    };
    let call = op.call().arg(x1).arg(x2);
    let call =
        cases::keyword(source, scope, call, "side", |it| it.choose(&["left", "right", "right"]))?;
    Ok(call.kwarg_if("sorter", sorter))
}

/// Values to look for: mostly those of another array, and their neighbours.
pub(super) fn probes(
    source: &mut dyn Source,
    among: &HostArray,
    dtype: DType,
    shape: Shape,
) -> Result<HostArray> {
    let domain = Domain::of(dtype);
    cases::sampled(source, &domain, shape, &|rng, len| {
        let unrelated = domain.sample(rng, len);
        let values = unrelated.iter().map(|value| match rng.random_range(0..4) {
            kind @ 1.. if among.size() > 0 => {
                let hit = domain.conform(among.get(rng.random_range(0..among.size())));
                if kind == 1 { domain.conform(cases::neighbour(dtype, hit)) } else { hit }
            }
            _ => value,
        });
        Data::from_scalars(dtype, values)
    })
}

fn insertion_points(call: &Call, scope: &Scope) -> Option<Expected> {
    let (x1, x2) = (call.array(0).filter(|x1| x1.ndim() == 1)?, call.args.get(1)?);
    let normal = call.arrays().iter().map(|x| smallest_normal(x.dtype())).fold(0.0, f64::max);
    let x2 = x2.to_array(cases::promoted(&[&call.args[0], x2])?)?;
    let (len, shape) = (x1.size(), x2.shape().clone());
    let sorted = match call.given("sorter") {
        Some(sorter) => x1.take(0, &super::indexing::positions_on(sorter.as_array()?, len)?),
        None => x1.clone(),
    };
    // One set of keys for both, so that each lawful order covers the two alike.
    let len = sorted.size();
    let keys = Keys::new(&concatenate(&[&sorted, &x2.reshape([shape.size()])], 0)?, normal)?;
    if (0..len).any(|at| keys.is_nan(at)) || !keys.orders[0][..len].is_sorted() {
        return None;
    }
    let right = call.given("side").and_then(Value::as_str) == Some("right");
    let accept = move |at: usize| {
        let points = keys.orders.iter().map(|order| {
            let probe = order[len + at];
            position(order[..len].partition_point(|&key| key < probe || (right && key == probe)))
        });
        points.reduce(Accept::or).filter(|_| !keys.is_nan(len + at)).unwrap_or(Accept::Unspecified)
    };
    Some(ExpectedArray::from_fn(scope.defaults.index, shape, accept).of_counts().into())
}

fn where_() -> Op {
    Op::new("where")
        .array("condition")
        .param("x1", ParamKind::ArrayLike)
        .param("x2", ParamKind::ArrayLike)
        .generator(where_case)
        .rearranges(chosen)
        .bench(|source, op, shape, dtype| {
            let mut array = |dtype| cases::ordinary(source, dtype, shape.clone());
            let (condition, x1, x2) = (array(DType::Bool)?, array(dtype)?, array(dtype)?);
            let (row, call) = (x2.take(0, &[0]), op.call().arg(condition).arg(x1));
            Ok(vec![call.clone().arg(x2), call.arg(row)])
        })
}

fn where_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let target = cases::shape(source, scope, 0..=4)?;
    let shape = |source: &mut dyn Source| match source.chance(0.35)? {
        true => cases::broadcastable(source, scope, &target),
        false => Ok(target.clone()),
    };
    let sides = shape(source)?;
    let condition = cases::with_zeros(source, scope, DType::Bool, sides)?;
    let sides = shape(source)?;
    let first = cases::array(source, scope, dtype, sides)?.into();
    let second: Value = if scope.since(2024) && source.chance(0.25)? {
        cases::scalar(source, dtype)?.into()
    } else {
        let other = if source.chance(0.4)? {
            cases::promotable(source, scope, dtype, op.dtypes)?
        } else {
            dtype
        };
        let sides = shape(source)?;
        cases::array(source, scope, other, sides)?.into()
    };
    let (x1, x2) = if source.chance(0.5)? { (second, first) } else { (first, second) };
    Ok(op.call().arg(condition).arg(x1).arg(x2))
}

fn chosen(call: &Call) -> Option<Value> {
    let (condition, x1, x2) = (call.array(0)?, call.args.get(1)?, call.args.get(2)?);
    let dtype = cases::promoted(&[x1, x2])?;
    let (x1, x2) = (x1.to_array(dtype)?, x2.to_array(dtype)?);
    let shape = common_shape([condition.shape(), x1.shape(), x2.shape()])?;
    let [ask, yes, no] = [condition, &x1, &x2].map(|x| x.shape().broadcast_offsets(&shape));
    let (truths, split) = (condition.as_slice::<bool>()?, x1.size());
    let picks =
        ask.zip(yes.zip(no)).map(|(ask, (yes, no))| if truths[ask] { yes } else { split + no });
    let picks: Vec<_> = picks.collect();
    let both = [x1, x2].map(|x| {
        let size = x.size();
        x.reshape([size])
    });
    Some(HostArray::new(shape, concatenate(&[&both[0], &both[1]], 0)?.data().take(&picks)).into())
}
