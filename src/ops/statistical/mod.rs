//! Statistical functions.

mod accumulate;
mod extremes;
mod moments;

pub(super) use accumulate::{accumulated_in, dtype_keyword};

use super::{
    Op, Scope, cases,
    numerics::{Terms, reduced_shape, reduction_keywords},
};
use crate::{DType, DTypeSet, Result, Shape, array::Call, engine::Source};

pub fn ops() -> Vec<Op> {
    [accumulate::ops(), extremes::ops(), moments::ops()].concat()
}

/// A call that reduces one array, with `axis` and `keepdims`.
pub(super) fn reduction(
    source: &mut dyn Source,
    op: &Op,
    scope: &Scope,
    dtypes: DTypeSet,
    mut terms: Terms,
    long: f64,
) -> Result<Call> {
    let dtype = cases::dtype(source, scope, dtypes)?;
    let shape = reduced_shape(source, scope, 0..=4, long)?;
    let ndim = shape.len();
    let call = op.call().arg(terms.array(source, scope, dtype, shape)?);
    reduction_keywords(source, scope, call, ndim)
}

/// Calls to time: over the whole array, then along each axis.
pub(super) fn reduction_bench(
    source: &mut dyn Source,
    op: &Op,
    shape: &Shape,
    dtype: DType,
) -> Result<Vec<Call>> {
    let whole = op.call().arg(cases::ordinary(source, dtype, shape.clone())?);
    let along = (0..shape.len()).filter(|&axis| shape.len() > 1 && shape[axis] > 1);
    let along: Vec<_> = along.map(|axis| whole.clone().kwarg("axis", axis)).collect();
    Ok([vec![whole], along].concat())
}
