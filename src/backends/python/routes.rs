//! How arrays get into a library and out of it, and the probe that picks a route for each dtype.

use num_complex::Complex64;
use pyo3::{
    exceptions::PyAttributeError,
    intern,
    prelude::*,
    types::{PyBool, PyComplex, PyDict, PyFloat, PyInt, PyList, PyTuple},
};

use super::{
    adapter::Route,
    transfer::{buffer, dlpack},
};
use crate::{
    Error, Result,
    array::{DType, Data, HostArray, Kind, Scalar, Shape},
};

/// A dtype that the library has a name for.
pub(super) struct Stored {
    pub object: Py<PyAny>,
    /// `dtype` and `device`, for `asarray`.
    pub keywords: Py<PyDict>,
    /// The first route that is exact. `None` if all of them narrow or fail.
    pub route: Option<Route>,
    /// Whether the route also serves for empty arrays.
    pub takes_empty: bool,
}

impl super::Python {
    /// The first route on which extreme values of a dtype survive, and whether it takes empty arrays.
    pub(super) fn probe(&self, py: Python<'_>, dtype: DType) -> Option<(Route, bool)> {
        let extremes = HostArray::from_scalars(dtype, [2, 3], extremes(dtype));
        let lone = HostArray::full(dtype, [], extremes.get(1));
        let empty = HostArray::full(dtype, [0, 2], false.into());
        let routes = match &self.library().adapter.routes[..] {
            [] => &[Route::Buffer, Route::DLPack, Route::List],
            listed => listed,
        };
        let exact = |route, array| self.survives(py, route, array);
        let route = *routes.iter().find(|&&it| exact(it, &extremes) && exact(it, &lone))?;
        Some((route, exact(route, &empty)))
    }

    /// Whether an array comes back from the library as it went in.
    pub(super) fn survives(&self, py: Python<'_>, route: Route, values: &HostArray) -> bool {
        let round_trip = || -> Result<bool> {
            let array = self.send(py, route, values.clone())?;
            Ok(self.dtype_of(&array.getattr("dtype")?) == Some(values.dtype())
                && self.read(&array)? == *values)
        };
        round_trip().unwrap_or(false)
    }

    /// A fresh, contiguous array, out of the library's `asarray`.
    pub fn contiguous<'py>(&self, py: Python<'py>, values: HostArray) -> Result<Bound<'py, PyAny>> {
        let stored = self.stored(values.dtype())?;
        let route = stored.route.ok_or_else(|| self.lacks(values.dtype()))?;
        if values.size() == 0 && !stored.takes_empty {
            let (shape, keywords) = (tuple(py, values.shape())?, stored.keywords.bind(py));
            return Ok(self.required(py, "zeros")?.call((shape,), Some(keywords))?);
        }
        self.send(py, route, values)
    }

    fn send<'py>(
        &self,
        py: Python<'py>,
        route: Route,
        values: HostArray,
    ) -> Result<Bound<'py, PyAny>> {
        let keywords = self.stored(values.dtype())?.keywords.bind(py);
        let asarray = |source| self.0.asarray.bind(py).call((source,), Some(keywords));
        Ok(match route {
            Route::Buffer => asarray(buffer::offer(py, values)?)?,
            Route::DLPack => {
                let import = self.0.from_dlpack.as_ref();
                let import = import.ok_or_else(|| PyAttributeError::new_err("from_dlpack"))?;
                asarray(import.bind(py).call1((dlpack::offer(py, values)?,))?)?
            }
            Route::List if values.ndim() == 0 => asarray(values.get(0).into_pyobject(py)?)?,
            Route::List => {
                let flat = asarray(PyList::new(py, values.iter())?.into_any())?;
                match values.ndim() {
                    1 => flat,
                    _ => self.required(py, "reshape")?.call1((flat, tuple(py, values.shape())?))?,
                }
            }
        })
    }

    /// The values of an array of this library.
    pub fn read(&self, array: &Bound<'_, PyAny>) -> Result<HostArray> {
        let py = array.py();
        let exported = &self.exported(array)?;
        // NumPy, which many libraries export to, has no protocol for `bfloat16`.
        let direct = || (!exported.is(array)).then(|| read_whole(array))?;
        let values = match read_whole(exported).or_else(direct) {
            Some(values) => values,
            None => self.read_elements(array, exported)?,
        };
        if self.library().adapter.lazy
            && let Some(declared) = self.dtype_of(&array.getattr(intern!(py, "dtype"))?)
            && declared != values.dtype()
        {
            return Ok(values.cast(declared));
        }
        Ok(values)
    }

    /// An array in the form that its values are read from.
    pub(super) fn exported<'py>(&self, array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        match &self.0.export {
            Some(export) => export.bind(array.py()).call1((array,)),
            None => Ok(array.clone()),
        }
    }

    /// The last resort, for a library that has neither a buffer nor DLPack.
    fn read_elements(
        &self,
        array: &Bound<'_, PyAny>,
        exported: &Bound<'_, PyAny>,
    ) -> Result<HostArray> {
        let py = array.py();
        let declared = array.getattr("dtype")?;
        let dtype = self.dtype_of(&declared).ok_or_else(|| {
            Error::backend(format_args!("{declared} is not a dtype of {}", self.library().name))
        })?;
        let shape = match exported.getattr_opt("shape")? {
            Some(shape) => {
                shape.try_iter()?.map(|side| side?.extract()).collect::<PyResult<_>>()?
            }
            None => Shape::default(),
        };
        let convert = match dtype.kind() {
            Kind::Bool => py.get_type::<PyBool>(),
            Kind::Signed | Kind::Unsigned => py.get_type::<PyInt>(),
            Kind::Float => py.get_type::<PyFloat>(),
            Kind::Complex => py.get_type::<PyComplex>(),
        };
        let size = shape.checked_size()?;
        let element = |flat: &Bound<'_, PyAny>, at| convert.call1((flat.get_item(at)?,))?.extract();
        let scalars: PyResult<Vec<Scalar>> = match shape.len() {
            0 => Ok(vec![convert.call1((exported,))?.extract()?]),
            _ if size == 0 => Ok(Vec::new()),
            1 => (0..size).map(|at| element(exported, at)).collect(),
            _ => {
                let flat = self.required(py, "reshape")?.call1((exported, (size,)))?;
                (0..size).map(|at| element(&flat, at)).collect()
            }
        };
        Ok(HostArray::new(shape, Data::from_scalars(dtype, scalars?)))
    }
}

/// Which protocol works depends on the dtype, the layout and the device of each array.
fn read_whole(array: &Bound<'_, PyAny>) -> Option<HostArray> {
    let by_buffer = buffer::is_exported_by(array).then(|| buffer::read(array).ok()).flatten();
    by_buffer.or_else(|| dlpack::read(&dlpack::capsule(array).ok()?).ok())
}

/// Sides or axes as a Python tuple.
pub(super) fn tuple<'py>(py: Python<'py>, items: &[usize]) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, items)
}

/// Six values that a narrower dtype, or a detour through `float64`, would change.
fn extremes(dtype: DType) -> Vec<Scalar> {
    let Some(info) = dtype.float_info() else {
        let (least, greatest) = dtype.integer_range().expect("bool or an integer");
        return [least, greatest, 0, 1, greatest - 1, least + 1].map(Scalar::Int).into();
    };
    let parts = [-0.0, 1.0 + info.eps, info.max, -info.smallest_normal, f64::NAN, f64::INFINITY];
    let pairs = parts.into_iter().zip(parts.into_iter().cycle().skip(1));
    pairs.map(|(re, im)| Scalar::Complex(Complex64::new(re, im))).collect()
}
