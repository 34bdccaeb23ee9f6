//! The standard's ops by candle's own methods, and their gradients.

use std::sync::LazyLock;

use candle_core::{Tensor, Var};

use super::{Candle, CandleArray, DTYPES};
use crate::{
    Backend, DType, DTypeSet, HostArray,
    array::{Call, Kind, Value, View},
    backends::recipes::{
        self, Arguments, Cookbook, Operand, Recipe, Syntax, element_type, elements, only_if,
    },
    runtime::{CallOps, Fault, Mode, Prepared, Refusal},
};

const FLOATS: DTypeSet = DTypeSet::FLOAT.union(DTypeSet::HALF);
const REALS: DTypeSet = DTYPES.without(DTypeSet::BOOL);
const MATMUL: DTypeSet = DTypeSet::FLOAT.union(DTypeSet::of(&[DType::Float16]));

macro_rules! read {
    ($arguments:ident, $name:expr, array) => {
        &merged($arguments, $name)?
    };
    ($arguments:ident, $name:expr, arrays) => {
        $arguments.arrays($name).iter().map(|array| array.tensor.clone()).collect::<Vec<_>>()
    };
    ($arguments:ident, $name:expr, $getter:ident) => {
        $arguments.$getter($name)
    };
}

macro_rules! recipes {
    ($($op:literal $dtypes:ident |$($name:ident: $kind:ident),*| $(if ($guard:expr))? => $body:expr;)*) => {
        &[$(Recipe {
            op: $op,
            dtypes: $dtypes,
            names: &[$(stringify!($name)),*],
            code: stringify!($body),
            run: |arguments| {
                $(let $name = read!(arguments, stringify!($name), $kind);)*
                $(only_if($guard, stringify!($guard))?;)?
                let run = || -> candle_core::Result<_> { Ok($body) };
                run().map(IntoValue::into_value).map_err(refusal)
            },
        }),*]
    };
}

static RECIPES: &[Recipe<CandleArray>] = recipes! {
    "abs" REALS |x: array| => x.abs()?;
    "ceil" REALS |x: array| => x.ceil()?;
    "cos" FLOATS |x: array| => x.cos()?;
    "exp" FLOATS |x: array| => x.exp()?;
    "floor" REALS |x: array| => x.floor()?;
    "log" FLOATS |x: array| => x.log()?;
    "negative" FLOATS |x: array| => x.neg()?;
    "reciprocal" FLOATS |x: array| => x.recip()?;
    "round" REALS |x: array| => x.round()?;
    "sign" REALS |x: array| => x.sign()?;
    "sin" FLOATS |x: array| => x.sin()?;
    "sqrt" FLOATS |x: array| => x.sqrt()?;
    "square" FLOATS |x: array| => x.sqr()?;
    "tanh" FLOATS |x: array| => x.tanh()?;

    "add" REALS |x1: array, x2: array| => x1.broadcast_add(x2)?;
    "divide" FLOATS |x1: array, x2: array| => x1.broadcast_div(x2)?;
    "equal" DTYPES |x1: array, x2: array| => x1.broadcast_eq(x2)?;
    "greater" REALS |x1: array, x2: array| => x1.broadcast_gt(x2)?;
    "greater_equal" REALS |x1: array, x2: array| => x1.broadcast_ge(x2)?;
    "less" REALS |x1: array, x2: array| => x1.broadcast_lt(x2)?;
    "less_equal" REALS |x1: array, x2: array| => x1.broadcast_le(x2)?;
    "maximum" REALS |x1: array, x2: array| => x1.broadcast_maximum(x2)?;
    "minimum" REALS |x1: array, x2: array| => x1.broadcast_minimum(x2)?;
    "multiply" REALS |x1: array, x2: array| => x1.broadcast_mul(x2)?;
    "not_equal" DTYPES |x1: array, x2: array| => x1.broadcast_ne(x2)?;
    "pow" FLOATS |x1: array, x2: array| => x1.broadcast_pow(x2)?;
    "subtract" REALS |x1: array, x2: array| => x1.broadcast_sub(x2)?;
    "clip" REALS |x: array, min: array, max: array, shape: sizes|
        => x.broadcast_as(shape)?.clamp(&min.broadcast_as(shape)?, &max.broadcast_as(shape)?)?;
    "where" DTYPES |condition: array, x1: array, x2: array, shape: sizes|
        => condition.broadcast_as(shape)?.where_cond(&x1.broadcast_as(shape)?, &x2.broadcast_as(shape)?)?;

    "argmax" REALS |x: array, axis: size| => x.argmax(axis)?;
    "argmin" REALS |x: array, axis: size| => x.argmin(axis)?;
    "max" REALS |x: array, axis: size| => x.max(axis)?;
    "mean" FLOATS |x: array, axis: size| => x.mean(axis)?;
    "min" REALS |x: array, axis: size| => x.min(axis)?;
    "sum" REALS |x: array, axis: size| => x.sum(axis)?;
    "var" FLOATS |x: array, axis: size, correction: float| if (correction == 1.0 && x.dims()[axis] > 0) => x.var(axis)?;
    // `cumsum` multiplies by a square matrix with the axis's length as its side.
    "cumulative_sum" MATMUL |x: array, axis: size| if (x.dims()[axis] <= 1024) => x.contiguous()?.cumsum(axis)?;
    "matmul" MATMUL |x1: array, x2: array| => {
        let a = if x1.rank() == 1 { x1.unsqueeze(0)? } else { x1.clone() };
        let b = if x2.rank() == 1 { x2.unsqueeze(1)? } else { x2.clone() };
        a.broadcast_matmul(&b)?
    };
    "argsort" REALS |x: array, axis: size, descending: flag| => {
        let last = x.rank() - 1;
        x.transpose(axis, last)?.contiguous()?.arg_sort_last_dim(!descending)?.transpose(axis, last)?
    };
    "sort" REALS |x: array, axis: size, descending: flag| => {
        let last = x.rank() - 1;
        x.transpose(axis, last)?.contiguous()?.sort_last_dim(!descending)?.0.transpose(axis, last)?
    };

    "broadcast_arrays" DTYPES |arrays: arrays, shape: sizes|
        => arrays.iter().map(|x| x.broadcast_as(shape)).collect::<Result<Vec<_>, _>>()?;
    "broadcast_to" DTYPES |x: array, shape: sizes| => x.broadcast_as(shape)?;
    "concat" DTYPES |arrays: arrays, axis: size, flat: flag| if (!flat) => Tensor::cat(&arrays, axis)?;
    "expand_dims" DTYPES |x: array, axes: sizes| => axes.iter().try_fold(x.clone(), |x, &axis| x.unsqueeze(axis))?;
    "flip" DTYPES |x: array, axes: sizes| => x.contiguous()?.flip(axes)?;
    "matrix_transpose" DTYPES |x: array| => x.t()?;
    "moveaxis" DTYPES |x: array, axes: sizes| => x.permute(axes)?;
    "permute_dims" DTYPES |x: array, axes: sizes| => x.permute(axes)?;
    "reshape" DTYPES |x: array, shape: sizes| => x.reshape(shape)?;
    "roll" DTYPES |x: array, axes: sizes, shift: sizes|
        => axes.iter().zip(shift).try_fold(x.clone(), |x, (&axis, &by)| x.roll(by as i32, axis))?;
    "squeeze" DTYPES |x: array, axes: sizes| => axes.iter().rev().try_fold(x.clone(), |x, &axis| x.squeeze(axis))?;
    "stack" DTYPES |arrays: arrays, axis: size| => Tensor::stack(&arrays, axis)?;
    "take" DTYPES |x: array, axis: size, indices: sizes|
        => x.contiguous()?.index_select(&Tensor::from_iter(indices.iter().map(|&i| i as i64), x.device())?, axis)?;
    "tile" DTYPES |x: array, repetitions: sizes| => x.repeat(repetitions)?;
    "unstack" DTYPES |x: array, axis: size|
        => (0..x.dim(axis)?).map(|i| x.get_on_dim(axis, i)).collect::<Result<Vec<_>, _>>()?;
};

static COOKBOOK: LazyLock<Cookbook<CandleArray>> =
    LazyLock::new(|| Cookbook::new(RECIPES, |dtype| dtype));

const SYNTAX: Syntax = Syntax {
    dependency: r#"candle-core = "0.11""#,
    imports: "use candle_core::{DType, Device, Tensor, Var};",
    array: tensor_source,
    merge: "x.permute(order)?.reshape(merged)?",
    reshape: "result.reshape(result_shape)?",
    shape: "result.dims()",
    values: "result.flatten_all()?.to_dtype(DType::F64)?.to_vec1::<f64>()?",
    element: |index, dtype| {
        let steps: String = index.iter().map(|at| format!(".get({at})?")).collect();
        let (wide, element) = if dtype.is_floating() { ("F64", "f64") } else { ("I64", "i64") };
        format!("result{steps}.to_dtype(DType::{wide})?.to_scalar::<{element}>()?")
    },
    gradient: Some(recipes::GradientSyntax {
        track: "Var::from_tensor(&{})?.into_inner()",
        by: "result.sum_all()?.backward()?.get({}).cloned().unwrap_or(({}).zeros_like()?)",
    }),
};

fn tensor_source(array: &HostArray) -> String {
    let contiguous = |array: &HostArray| {
        let array = if array.dtype() == DType::Bool { &array.cast(DType::UInt8) } else { array };
        let (element, shape) = (element_type(array.dtype()), &array.shape()[..]);
        let values = elements(array);
        format!("Tensor::from_vec::<Vec<usize>, {element}>({values}, vec!{shape:?}, &Device::Cpu)?")
    };
    match array.base_and_view() {
        Some((base, View::PermuteDims(axes))) if !axes.is_empty() => {
            format!("{}.permute(vec!{axes:?})?", contiguous(&base))
        }
        Some((base, View::Slice { axis, slice })) if slice.step.is_none() && base.size() > 0 => {
            let kept = slice.resolve(base.shape()[axis]);
            format!("{}.narrow({axis}, {}, {})?", contiguous(&base), kept.start, kept.len)
        }
        Some((base, View::BroadcastTo(shape))) => {
            format!("{}.broadcast_as(vec!{:?})?", contiguous(&base), &shape[..])
        }
        _ => contiguous(array),
    }
}

/// An operand, after the [`recipes::Merge`] of its axes if there is one.
fn merged(arguments: &Arguments<'_, CandleArray>, name: &str) -> Result<Tensor, Refusal> {
    let x = &arguments.array(name).tensor;
    let Some(merge) = &arguments.merge else { return Ok(x.clone()) };
    Ok(x.permute(&merge.order[..])?.reshape(&merge.shape[..])?)
}

/// Tells candle's words for "I do not offer this" from its failures.
fn refusal(error: candle_core::Error) -> Refusal {
    use candle_core::Error::*;
    match error {
        WithBacktrace { inner, .. } => refusal(*inner),
        UnsupportedDTypeForOp(..)
        | RequiresContiguous { .. }
        | MatMulUnexpectedStriding(_)
        | EmptyTensor { .. }
        | BackwardNotSupported { .. } => Refusal::Unsupported(error.to_string()),
        _ => error.into(),
    }
}

/// What a recipe's expression may give.
trait IntoValue {
    fn into_value(self) -> Value<CandleArray>;
}

impl IntoValue for Tensor {
    fn into_value(self) -> Value<CandleArray> {
        Value::Array(self.into())
    }
}

impl IntoValue for Vec<Tensor> {
    fn into_value(self) -> Value<CandleArray> {
        Value::Tuple(self.into_iter().map(IntoValue::into_value).collect())
    }
}

impl Operand for CandleArray {
    fn element_dtype(&self) -> DType {
        self.standard_dtype().expect("recipes see and make only the standard's dtypes")
    }

    fn sides(&self) -> &[usize] {
        self.dims()
    }

    fn values(&self) -> Option<HostArray> {
        Candle.to_host(self).ok()
    }
}

impl CallOps for Candle {
    const HAS_GRADIENTS: bool = true;

    fn supports(&self, op: &str) -> bool {
        COOKBOOK.has(op)
    }

    fn call(&self, call: &Call<CandleArray>) -> Result<Value<CandleArray>, Refusal> {
        COOKBOOK.plan(call)?.run(self)
    }

    fn gradient(&self, call: &Call<CandleArray>) -> Result<Value<CandleArray>, Refusal> {
        let is_float = |array: &CandleArray| array.element_dtype().kind() == Kind::Float;
        let call = call.try_map(|array| match is_float(array) {
            true => Var::from_tensor(array).map(|leaf| leaf.into_inner().into()),
            false => Ok(array.clone()),
        })?;
        let plan = COOKBOOK.plan(&call)?;
        let leaves: Vec<_> = call.arrays().into_iter().filter(|array| is_float(array)).collect();
        // Promotion makes new tensors, which are not part of the graph.
        only_if(
            leaves.iter().all(|leaf| leaf.element_dtype() == plan.dtype),
            "the dtypes are equal",
        )?;
        let Value::Array(result) = (plan.recipe.run)(&plan.arguments(self)?)? else {
            return Err(Refusal::Unsupported("the op has several results".into()));
        };
        let gradients = result.sum_all()?.backward().map_err(refusal)?;
        let by =
            |leaf: &CandleArray| gradients.get(leaf).cloned().map_or_else(|| leaf.zeros_like(), Ok);
        Ok(leaves.into_iter().map(by).collect::<Result<Vec<_>, _>>()?.into_value())
    }

    fn version(&self) -> String {
        "0.11".into()
    }

    fn prepare(&self, call: Call<CandleArray>) -> Result<Prepared<'_>, Refusal> {
        COOKBOOK.plan(&call)?.prepare(self)
    }

    fn reproducer(&self, call: &Call, mode: Mode, fault: Fault<'_>) -> String {
        recipes::program(self, &COOKBOOK, &SYNTAX, call, mode, fault)
    }
}
