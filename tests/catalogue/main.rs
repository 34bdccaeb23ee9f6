//! The catalogue as a whole, the elementwise reference, and the comparison of results.
#![cfg(feature = "check")]

mod cases;
mod completeness;
mod elementwise;
mod numeric;
mod ordering;
mod rearranging;
mod structural_cases;
mod true_values;
mod verdicts;

use xpcheck::{
    DType, HostArray, Scalar,
    array::{Call, Value},
    ops::{self, Scope},
    verdict::{Expected, FindingKind, judge},
};

/// An array of one element.
fn lone(dtype: DType, value: impl Into<Scalar>) -> Value {
    HostArray::full(dtype, [1], value.into()).into()
}

/// An `int64` array.
fn ints(shape: &[usize], values: &[i64]) -> Value {
    HostArray::new(shape, values.to_vec()).into()
}

/// A `float64` array with one axis.
fn reals(values: &[f64]) -> Value {
    HostArray::new([values.len()], values.to_vec()).into()
}

fn call(op: &str, args: impl IntoIterator<Item = Value>) -> Call {
    args.into_iter().fold(Call::new(op), Call::arg)
}

fn verdict(call: &Call) -> Expected {
    ops::find(&call.op).unwrap().expected(call, &Scope::default())
}

fn expected(op: &str, args: impl IntoIterator<Item = Value>) -> Expected {
    verdict(&call(op, args))
}

/// The kind and the cause of each mismatch.
fn misses(expected: &Expected, got: &Value) -> Vec<(FindingKind, String)> {
    judge(expected, got).mismatches.into_iter().map(|miss| (miss.kind, miss.cause)).collect()
}
