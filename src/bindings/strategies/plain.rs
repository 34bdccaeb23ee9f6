//! The strategies that need no backend.

use std::ops::Bound::{self as End, Included, Unbounded};

use pyo3::{IntoPyObjectExt, prelude::*, types::PyTuple};

use super::{Maker, raise};
use crate::{
    array::{IndexItem, Shape},
    engine::Integer,
    strategies::{self, BroadcastShapes},
};

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    macro_rules! add {
        ($($function:ident)*) => { $(module.add_function(wrap_pyfunction!($function, module)?)?;)* };
    }
    add!(integers array_shapes reshape_targets broadcastable_shapes mutually_broadcastable_shapes);
    add!(signature_shapes axes valid_tuple_axes permutations slices indices);
    Ok(())
}

/// A least value, and a greatest one unless that takes its default.
#[derive(FromPyObject)]
pub(super) struct Span(usize, Option<usize>);

impl Span {
    pub fn range(&self) -> (End<usize>, End<usize>) {
        (Included(self.0), self.1.map_or(Unbounded, Included))
    }
}

fn tuple<'py, T: IntoPyObject<'py> + Copy>(
    py: Python<'py>,
    items: &[T],
) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyTuple::new(py, items.iter().copied())?.into_any())
}

fn shape(py: Python<'_>, shape: Shape) -> PyResult<Bound<'_, PyAny>> {
    tuple(py, &shape)
}

fn shapes(py: Python<'_>, shapes: BroadcastShapes) -> PyResult<Bound<'_, PyAny>> {
    let inputs: PyResult<Vec<_>> =
        shapes.input_shapes.into_iter().map(|input| shape(py, input)).collect();
    (PyTuple::new(py, inputs?)?, shape(py, shapes.result_shape)?).into_bound_py_any(py)
}

#[pyfunction]
fn integers(min: i128, max: i128) -> PyResult<Maker> {
    i128::ends(&(min..=max)).map_err(raise)?;
    Ok(Maker::new(move |py, source| Ok(source.integer(min..=max)?.into_bound_py_any(py)?)))
}

#[pyfunction]
fn array_shapes(dims: Span, sides: Span, max_size: Option<usize>) -> PyResult<Maker> {
    let shapes = strategies::array_shapes().dims(dims.range()).sides(sides.range());
    Maker::of(shapes.max_size(max_size.unwrap_or(usize::MAX)), shape)
}

#[pyfunction]
fn reshape_targets(base: Vec<usize>, dims: Span) -> PyResult<Maker> {
    Maker::of(strategies::reshape_targets(base).dims(dims.range()), shape)
}

#[pyfunction]
fn broadcastable_shapes(
    base: Vec<usize>,
    dims: Span,
    sides: Span,
    one_way: bool,
) -> PyResult<Maker> {
    Maker::of(
        strategies::broadcastable_shapes(base)
            .dims(dims.range())
            .sides(sides.range())
            .one_way(one_way),
        shape,
    )
}

#[pyfunction]
fn mutually_broadcastable_shapes(
    count: usize,
    base: Vec<usize>,
    dims: Span,
    sides: Span,
) -> PyResult<Maker> {
    let strategy = strategies::mutually_broadcastable_shapes(count).base_shape(base);
    Maker::of(strategy.dims(dims.range()).sides(sides.range()), shapes)
}

#[pyfunction]
fn signature_shapes(signature: &str, dims: Span, sides: Span) -> PyResult<Maker> {
    Maker::of(
        strategies::signature_shapes(signature).dims(dims.range()).sides(sides.range()),
        shapes,
    )
}

#[pyfunction]
fn axes(ndim: usize) -> PyResult<Maker> {
    Maker::of(strategies::axes(ndim), |py, axis| axis.into_bound_py_any(py))
}

#[pyfunction]
fn valid_tuple_axes(ndim: usize, sizes: Span) -> PyResult<Maker> {
    Maker::of(strategies::valid_tuple_axes(ndim).sizes(sizes.range()), |py, axes| tuple(py, &axes))
}

#[pyfunction]
fn permutations(len: usize) -> PyResult<Maker> {
    Maker::of(strategies::permutations(len), |py, order| tuple(py, &order))
}

#[pyfunction]
fn slices(side: usize) -> PyResult<Maker> {
    Maker::of(strategies::slices(side), |py, slice| slice.into_bound_py_any(py))
}

#[pyfunction]
fn indices(
    base: Vec<usize>,
    dims: Span,
    allow_newaxis: bool,
    allow_ellipsis: bool,
) -> PyResult<Maker> {
    let indices = strategies::indices(base).dims(dims.range());
    Maker::of(indices.allow_newaxis(allow_newaxis).allow_ellipsis(allow_ellipsis), |py, index| {
        let item = |item: &IndexItem| match item {
            IndexItem::Int(position) => position.into_bound_py_any(py),
            IndexItem::Slice(slice) => slice.into_bound_py_any(py),
            IndexItem::Ellipsis => py.Ellipsis().into_bound_py_any(py),
            IndexItem::NewAxis => py.None().into_bound_py_any(py),
            IndexItem::Array(_) => unreachable!("basic indices hold no arrays"),
        };
        let mut items: Vec<_> = index.iter().map(item).collect::<PyResult<_>>()?;
        Ok(if index.bare { items.remove(0) } else { PyTuple::new(py, items)?.into_any() })
    })
}
