//! The standard's ops as a user of ndarray would write them.

/// A slice with one value for each element type `T` in some groups.
///
/// `kernel` passes a closure on. For `f32` and `f64` it stays inlined, as in a user's program. For
/// the rest it becomes a function pointer, so that all ops share one copy of ndarray's loops.
macro_rules! each_type {
    ([$($group:ident)*], $value:expr) => { &[$(each_type!($group, $value)),*] };
    (float, $value:expr) => { each_type!(inlined: f32, f64 => $value) };
    (half, $value:expr) => { each_type!(shared: half::f16, half::bf16 => $value) };
    (complex, $value:expr) => { each_type!(shared: Complex32, Complex64 => $value) };
    (signed, $value:expr) => { each_type!(shared: i8, i16, i32, i64 => $value) };
    (unsigned, $value:expr) => { each_type!(shared: u8, u16, u32, u64 => $value) };
    (boolean, $value:expr) => { each_type!(shared: bool => $value) };
    (wide_integer, $value:expr) => { each_type!(shared: i64, u64 => $value) };
    (wide_complex, $value:expr) => { each_type!(shared: Complex64 => $value) };
    ($kernel:ident: $($type:ty),* => $value:expr) => {
        &[$({
            #[allow(unused_imports)]
            use $kernel as kernel;
            type T = $type;
            $value
        }),*]
    };
}

mod elementwise;
mod whole;

use std::{borrow::Cow, sync::LazyLock};

use ndarray::{ArrayD, CowArray, IxDyn, Zip};
use num_complex::{Complex32, Complex64};

use super::{AnyArray, Ndarray};
use crate::{
    Backend, DType, DTypeSet, HostArray,
    array::{Call, Element, Kind, Value, View},
    backends::recipes::{
        self, Arguments, Cookbook, Operand, Recipe, Syntax, element_type, elements, only_if,
    },
    runtime::{CallOps, Fault, Mode, Prepared, Refusal},
};

type Given<'a> = Arguments<'a, AnyArray>;
type Answer = Result<Value<AnyArray>, Refusal>;
/// Recipes by op, then by group of element types.
type Table = &'static [&'static [&'static [Recipe<AnyArray>]]];

static COOKBOOK: LazyLock<Cookbook<AnyArray>> = LazyLock::new(|| {
    use {elementwise::*, whole::*};
    let tables = [UNARY, BINARY, LANES, NUMERIC, ORDER, MANIPULATION];
    let recipes = tables.into_iter().flatten().copied().flatten().copied().flatten();
    Cookbook::new(recipes, |dtype| match dtype.kind() {
        Kind::Signed => DType::Int64,
        Kind::Bool | Kind::Unsigned => DType::UInt64,
        Kind::Float if dtype.bits() == 16 => DType::Float32,
        Kind::Float => dtype,
        Kind::Complex => DType::Complex128,
    })
});

const SYNTAX: Syntax = Syntax {
    dependency: r#"ndarray = "0.17""#,
    imports: "use ndarray::{Slice, Zip, concatenate, prelude::*, stack};",
    array: array_source,
    merge: "x.view().permuted_axes(order); let x = x.to_shape(merged)?",
    reshape: "result.to_shape(result_shape)?",
    shape: "result.shape()",
    values: "result.iter().map(|&v| v as f64).collect::<Vec<_>>()",
    element: |index, _| format!("result[IxDyn(&{index:?})]"),
    gradient: None,
};

fn array_source(array: &HostArray) -> String {
    let contiguous = |array: &HostArray| {
        let (element, shape) = (element_type(array.dtype()), &array.shape()[..]);
        format!("ArrayD::<{element}>::from_shape_vec(vec!{shape:?}, {})?", elements(array))
    };
    match array.base_and_view() {
        Some((base, View::PermuteDims(axes))) => {
            format!("{}.permuted_axes(vec!{axes:?})", contiguous(&base))
        }
        Some((base, View::Slice { axis, slice })) => {
            let (start, step) = (slice.start.unwrap_or(0), slice.step.unwrap_or(1));
            let slice = format!("Slice::new({start}, None, {step})");
            format!("{}.slice_axis_move(Axis({axis}), {slice})", contiguous(&base))
        }
        // An owned array cannot be broadcast, and has no chunks.
        _ => contiguous(array),
    }
}

const fn recipe<T: Element>(
    op: &'static str,
    names: &'static [&'static str],
    code: &'static str,
    run: fn(&Given<'_>) -> Answer,
) -> Recipe<AnyArray> {
    Recipe { op, dtypes: DTypeSet::of(&[T::DTYPE]), names, code, run }
}

// Inlining is for timings, and would only make a debug build slower to compile.
#[cfg(debug_assertions)]
use shared as inlined;

#[cfg(not(debug_assertions))]
fn inlined<F>(kernel: F) -> F {
    kernel
}

fn shared<T, U>(kernel: fn(T) -> U) -> fn(T) -> U {
    kernel
}

fn array<T: Element>(array: &AnyArray) -> &ArrayD<T> {
    array.as_array().expect("operands are cast to the recipe's dtype")
}

fn views<'a, T: Element>(arrays: &'a [Cow<'_, AnyArray>]) -> Vec<&'a ArrayD<T>> {
    arrays.iter().map(|any| array(any)).collect()
}

/// An operand, after the [`recipes::Merge`] of its axes if there is one.
fn merged<'a, T: Element>(arguments: &'a Given<'_>, name: &str) -> CowArray<'a, T, IxDyn> {
    let x = array::<T>(arguments.array(name));
    let Some(merge) = &arguments.merge else { return x.into() };
    let permuted = x.view().permuted_axes(&merge.order[..]);
    match permuted.clone().into_shape_with_order(&merge.shape[..]) {
        Ok(view) => view.into(),
        Err(_) => permuted.to_shape(&merge.shape[..]).expect("the size stays").into_owned().into(),
    }
}

/// What a recipe's expression may give.
trait IntoValue {
    fn into_value(self) -> Value<AnyArray>;
}

impl<T> IntoValue for ArrayD<T>
where
    AnyArray: From<Self>,
{
    fn into_value(self) -> Value<AnyArray> {
        Value::Array(self.into())
    }
}

impl<A: IntoValue> IntoValue for Vec<A> {
    fn into_value(self) -> Value<AnyArray> {
        Value::Tuple(self.into_iter().map(IntoValue::into_value).collect())
    }
}

fn answer(result: impl IntoValue) -> Answer {
    Ok(result.into_value())
}

impl Operand for AnyArray {
    fn element_dtype(&self) -> DType {
        self.dtype()
    }

    fn sides(&self) -> &[usize] {
        self.shape()
    }

    fn values(&self) -> Option<HostArray> {
        Ndarray.to_host(self).ok()
    }
}

impl CallOps for Ndarray {
    fn supports(&self, op: &str) -> bool {
        COOKBOOK.has(op)
    }

    fn call(&self, call: &Call<AnyArray>) -> Answer {
        COOKBOOK.plan(call)?.run(self)
    }

    fn version(&self) -> String {
        "0.17".into()
    }

    fn prepare(&self, call: Call<AnyArray>) -> Result<Prepared<'_>, Refusal> {
        COOKBOOK.plan(&call)?.prepare(self)
    }

    fn reproducer(&self, call: &Call, mode: Mode, fault: Fault<'_>) -> String {
        recipes::program(self, &COOKBOOK, &SYNTAX, call, mode, fault)
    }
}
