//! The catalogue as a whole, the elementwise reference, and the comparison of results.
#![cfg(feature = "check")]

mod cases;
mod completeness;
mod elementwise;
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

fn expected(op: &str, args: impl IntoIterator<Item = Value>) -> Expected {
    let call = args.into_iter().fold(Call::new(op), Call::arg);
    ops::find(op).unwrap().expected(&call, &Scope::default())
}

/// The kind and the cause of each mismatch.
fn misses(expected: &Expected, got: &Value) -> Vec<(FindingKind, String)> {
    judge(expected, got).mismatches.into_iter().map(|miss| (miss.kind, miss.cause)).collect()
}
