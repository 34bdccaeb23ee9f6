//! The strategies that depend on a backend: dtypes and arrays.

use std::sync::OnceLock;

use pyo3::{IntoPyObjectExt, prelude::*, types::PyTuple};
use scoped_tls_hkt::scoped_thread_local;

use super::{
    InvalidArgument, Maker,
    elements::{Limits, Origin, Values},
    plain::Span,
    raise,
};
use crate::{
    Backend, Result,
    array::{DType, DTypeSet, HostArray, Shape},
    backends,
    engine::Generate,
    error::require,
    namespace::Options,
    strategies::{self, Contents, DTypes, MatrixConstraints},
};

/// An array that a strategy made, the backend that made it, and the values and layout behind it.
pub(in crate::bindings) type Made = (Py<PyAny>, backends::Python, HostArray);

scoped_thread_local!(static mut MADE: Vec<Made>);

/// Runs a function, and tells which arrays the strategies made meanwhile.
pub(in crate::bindings) fn record_arrays<T>(run: impl FnOnce() -> T) -> (T, Vec<Made>) {
    let mut made = Vec::new();
    (MADE.set(&mut made, run), made)
}

fn build<'py>(
    py: Python<'py>,
    backend: &backends::Python,
    values: HostArray,
) -> Result<Bound<'py, PyAny>> {
    let kept = MADE.is_set().then(|| values.clone());
    let array = backend.array(py, values)?;
    if let Some(values) = kept {
        MADE.with(|made| made.push((array.clone().unbind(), backend.clone(), values)));
    }
    Ok(array)
}

/// One array library, as its strategies see it.
#[pyclass(frozen, module = "xpcheck._native")]
pub(super) struct Arrays {
    backend: backends::Python,
    allow_subnormal: Option<bool>,
    /// By dtype, whether the library keeps subnormals. Probed on first use.
    keeps_subnormals: [OnceLock<bool>; DTypeSet::ALL.len()],
    /// The dtypes of the library that the version of the standard knows.
    dtypes: DTypeSet,
}

#[pymethods]
impl Arrays {
    #[new]
    fn new(
        xp: &Bound<'_, PyAny>,
        device: Option<&Bound<'_, PyAny>>,
        allow_subnormal: Option<bool>,
    ) -> PyResult<Self> {
        let backend = match xp.extract::<&str>() {
            Ok(name) => {
                let options =
                    Options { device: device.map(ToString::to_string), ..Options::default() };
                backends::Python::load_on(name, &options)
            }
            Err(_) => backends::Python::from_module(xp, device),
        };
        let backend = backend.map_err(raise)?;
        Ok(Self {
            dtypes: backend.dtypes(),
            backend,
            allow_subnormal,
            keeps_subnormals: Default::default(),
        })
    }

    #[getter]
    fn module<'py>(&self, py: Python<'py>) -> &Bound<'py, PyAny> {
        self.backend.module(py)
    }

    #[getter]
    fn name(&self) -> &str {
        self.backend.name()
    }

    #[getter]
    fn api_version(&self) -> Option<&str> {
        self.backend.api_version()
    }

    /// The strategy for a group of dtypes, or for promotable pairs, and the names of those missing.
    fn dtypes(
        &self,
        group: &str,
        sizes: Option<Vec<u32>>,
        complex: bool,
    ) -> PyResult<(Maker, String)> {
        let set = match group {
            "boolean" => DTypeSet::BOOL,
            "numeric" => DTypeSet::NUMERIC,
            "real" => DTypeSet::REAL,
            "integer" => DTypeSet::SIGNED,
            "unsigned_integer" => DTypeSet::UNSIGNED,
            "floating" => DTypeSet::FLOAT,
            "complex" => DTypeSet::COMPLEX,
            _ => DTypeSet::STANDARD,
        };
        let set = if complex { set } else { set.without(DTypeSet::COMPLEX) };
        let dtypes = strategies::dtypes(set).among(self.dtypes);
        let dtypes: DTypes = sizes.map_or(dtypes, |sizes| dtypes.sizes(sizes));
        let backend = self.backend.clone();
        let maker = if group == "promotable" {
            Maker::of(dtypes.promotable(), move |py, (a, b)| {
                (backend.dtype_object(py, a), backend.dtype_object(py, b)).into_bound_py_any(py)
            })
        } else {
            Maker::of(dtypes, move |py, dtype| {
                backend.dtype_object(py, dtype).into_bound_py_any(py)
            })
        };
        Ok((maker?, dtypes.missing().to_string()))
    }

    fn values(&self, dtype: &Bound<'_, PyAny>, limits: Limits<'_>) -> PyResult<Values> {
        let dtype = self.dtype(dtype)?;
        let keeps = || {
            *self.keeps_subnormals[dtype as usize]
                .get_or_init(|| !self.backend.flushes_subnormals(dtype))
        };
        Values::new(dtype, &limits, self.allow_subnormal.unwrap_or_else(keeps)).map_err(raise)
    }

    /// `each` says that every element of a strategy that is not filled in bulk is its own draw.
    #[pyo3(signature = (dtype, shape, elements, fill, *, each, unique, sorted, layout))]
    #[allow(clippy::too_many_arguments)]
    fn arrays(
        &self,
        dtype: &Bound<'_, PyAny>,
        shape: Vec<usize>,
        elements: &Bound<'_, PyAny>,
        fill: Option<&Bound<'_, PyAny>>,
        each: bool,
        unique: bool,
        sorted: bool,
        layout: bool,
    ) -> PyResult<Maker> {
        let (dtype, shape, backend) =
            (self.dtype(dtype)?, Shape::from(shape), self.backend.clone());
        shape.checked_size().map_err(raise)?;
        let (elements, fill) =
            (Origin::new(elements, each), fill.map(|fill| Origin::new(fill, true)));
        Ok(Maker::new(move |py, source| {
            let (elements, fill) = (elements.supply(), fill.as_ref().map(Origin::supply));
            let contents = Contents { elements, fill, unique, sorted, layouts: layout };
            build(py, &backend, contents.generate(source, dtype, shape.clone())?)
        }))
    }

    fn integer_array_indices(
        &self,
        shape: Vec<usize>,
        result_shape: Vec<usize>,
        dtype: &Bound<'_, PyAny>,
    ) -> PyResult<Maker> {
        let (dtype, backend) = (self.dtype(dtype)?, self.backend.clone());
        Ok(Maker::new(move |py, source| {
            let indices = strategies::integer_array_indices(&shape[..])
                .result_shape(&result_shape[..])
                .dtype(dtype);
            let arrays =
                indices.generate(source)?.into_iter().map(|values| build(py, &backend, values));
            Ok(PyTuple::new(py, arrays.collect::<Result<Vec<_>>>()?)?.into_any())
        }))
    }

    fn matrices(
        &self,
        dtype: &Bound<'_, PyAny>,
        shape: Vec<usize>,
        constraints: MatrixConstraints,
    ) -> PyResult<Maker> {
        let (dtype, backend) = (self.dtype(dtype)?, self.backend.clone());
        Ok(Maker::new(move |py, source| {
            build(
                py,
                &backend,
                strategies::matrices(dtype, &shape[..])
                    .constraints(constraints)
                    .generate(source)?,
            )
        }))
    }

    fn boolean_masks(&self, shape: Vec<usize>, dims: Span) -> Maker {
        let (masks, backend) =
            (strategies::boolean_masks(shape).dims(dims.range()), self.backend.clone());
        Maker::new(move |py, source| build(py, &backend, masks.generate(source)?))
    }
}

impl Arrays {
    /// The dtype that a name or one of the library's objects stands for.
    fn dtype(&self, given: &Bound<'_, PyAny>) -> PyResult<DType> {
        let (name, dtypes) = (self.backend.name(), self.dtypes);
        let dtype = match given.extract::<&str>() {
            Ok(name) => name.parse().map_err(raise)?,
            Err(_) => self.backend.dtype_of(given).ok_or_else(|| {
                InvalidArgument::new_err(format!(
                    "dtype={given:?} is not a dtype of {name}; use one of {dtypes}"
                ))
            })?,
        };
        let present = || {
            require!(
                dtypes.contains(dtype),
                "{name} does not have {dtype}, or does not store it exactly; use one of {dtypes}"
            );
            Ok(dtype)
        };
        present().map_err(raise)
    }
}
