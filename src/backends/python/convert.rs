//! Scalars, arguments and results, between Rust and Python.

use num_complex::Complex64;
use pyo3::{
    IntoPyObjectExt,
    exceptions::PyTypeError,
    intern,
    prelude::*,
    types::{
        PyBool, PyComplex, PyDict, PyFloat, PyInt, PyList, PySlice, PyString, PyTuple, PyType,
    },
};

use crate::{
    Result,
    array::{Call, Scalar, Slice, Value},
};

impl<'py> IntoPyObject<'py> for Scalar {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Bool(value) => value.into_bound_py_any(py),
            Self::Int(value) => match i64::try_from(value) {
                Ok(narrow) => narrow.into_bound_py_any(py),
                Err(_) => value.into_bound_py_any(py),
            },
            Self::Float(value) => value.into_bound_py_any(py),
            Self::Complex(value) => Ok(PyComplex::from_doubles(py, value.re, value.im).into_any()),
        }
    }
}

impl FromPyObject<'_, '_> for Scalar {
    type Error = PyErr;

    /// Takes `bool`, `int`, `float`, `complex` and their subclasses.
    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(value) = object.cast::<PyFloat>() {
            Ok(Self::Float(value.value()))
        } else if let Ok(value) = object.cast::<PyBool>() {
            Ok(Self::Bool(value.is_true()))
        } else if object.is_instance_of::<PyInt>() {
            object.extract::<i64>().map(i128::from).or_else(|_| object.extract()).map(Self::Int)
        } else if let Ok(value) = object.cast::<PyComplex>() {
            Ok(Self::Complex(Complex64::new(value.real(), value.imag())))
        } else {
            Err(PyTypeError::new_err(format!("{object:?} is no bool, int, float or complex")))
        }
    }
}

impl<'py> IntoPyObject<'py> for Slice {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        py.get_type::<PySlice>().call1((self.start, self.stop, self.step))
    }
}

/// Whether an object is an array of any library. NumPy's scalars count as 0-d arrays.
pub fn is_array(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    let py = object.py();
    // Asking the type first spares the cost of a property.
    let has = |name| Ok::<_, PyErr>(object.get_type().hasattr(name)? || object.hasattr(name)?);
    Ok(!object.is_instance_of::<PyType>()
        && has(intern!(py, "dtype"))?
        && has(intern!(py, "shape"))?)
}

/// An argument that belongs to no library: `None`, a scalar, a string, or a sequence of such.
pub fn plain_value(object: &Bound<'_, PyAny>) -> PyResult<Value> {
    let items = || object.try_iter()?.map(|item| plain_value(&item?)).collect::<PyResult<_>>();
    Ok(match object {
        _ if object.is_none() => Value::None,
        _ if object.is_instance_of::<PyString>() => Value::Str(object.extract()?),
        _ if object.is_instance_of::<PyTuple>() => Value::Tuple(items()?),
        _ if object.is_instance_of::<PyList>() => Value::List(items()?),
        _ => Value::Scalar(object.extract()?),
    })
}

impl super::Python {
    /// An argument as a Python object.
    pub fn object<'py>(
        &self,
        py: Python<'py>,
        value: &Value<Bound<'py, PyAny>>,
    ) -> Result<Bound<'py, PyAny>> {
        let objects = |items: &[Value<_>]| -> Result<Vec<_>> {
            items.iter().map(|item| self.object(py, item)).collect()
        };
        Ok(match value {
            Value::None => py.None().into_bound(py),
            Value::Scalar(scalar) => scalar.into_pyobject(py)?,
            Value::Str(text) => PyString::new(py, text).into_any(),
            Value::DType(dtype) => self.stored(*dtype)?.object.bind(py).clone(),
            Value::Slice(slice) => slice.into_pyobject(py)?,
            Value::Ellipsis => py.Ellipsis().into_bound(py),
            Value::Array(array) => array.clone(),
            Value::Tuple(items) => PyTuple::new(py, objects(items)?)?.into_any(),
            Value::List(items) => PyList::new(py, objects(items)?)?.into_any(),
            Value::Record(fields) => {
                let record = PyDict::new(py);
                for (name, field) in fields {
                    record.set_item(name, self.object(py, field)?)?;
                }
                record.into_any()
            }
        })
    }

    /// The positional and the keyword arguments of a call, under the library's own keywords.
    pub fn arguments<'py>(
        &self,
        py: Python<'py>,
        call: &Call<Bound<'py, PyAny>>,
    ) -> Result<(Bound<'py, PyTuple>, Bound<'py, PyDict>)> {
        let args = call.args.iter().map(|value| self.object(py, value));
        let keywords = PyDict::new(py);
        for (name, value) in &call.kwargs {
            keywords.set_item(self.library().keyword(&call.op, name), self.object(py, value)?)?;
        }
        Ok((PyTuple::new(py, args.collect::<Result<Vec<_>>>()?)?, keywords))
    }

    /// An array of the library from a scalar or nested sequences, by its `asarray`.
    pub fn convert<'py>(&self, values: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let keywords = PyDict::new(values.py());
        if let Some(device) = &self.0.device {
            keywords.set_item(self.library().keyword("asarray", "device"), device)?;
        }
        let array = self.0.asarray.bind(values.py()).call((values,), Some(&keywords))?;
        // NumPy makes an array of anything, be it of strings or of objects.
        let dtype = array.getattr("dtype")?;
        self.dtype_of(&dtype)
            .ok_or_else(|| PyTypeError::new_err(format!("{dtype} is not numeric")))?;
        Ok(array)
    }

    /// A function of `xp` and other arguments, as a function of the others.
    pub fn with_namespace<'py>(&self, function: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        function.py().import("functools")?.call_method1("partial", (function, &self.library().xp))
    }

    /// A result as plain data. An object of no known kind becomes its `repr`.
    pub fn value(&self, object: &Bound<'_, PyAny>) -> Result<Value> {
        let values =
            || -> Result<Vec<_>> { object.try_iter()?.map(|it| self.value(&it?)).collect() };
        Ok(if object.is_none() {
            Value::None
        } else if is_array(object)? {
            match self.read(object) {
                Ok(array) => Value::Array(array),
                Err(error) => {
                    let dtype = object.getattr("dtype")?;
                    if self.dtype_of(&dtype).is_some() {
                        return Err(error);
                    }
                    Value::Str(format!("an array of dtype {dtype}"))
                }
            }
        } else if object.is_instance_of::<PyTuple>() {
            // Named tuples and PyTorch's structs both list their fields here.
            match object.getattr_opt(intern!(object.py(), "__match_args__"))? {
                Some(names) => Value::Record(
                    names.extract::<Vec<String>>()?.into_iter().zip(values()?).collect(),
                ),
                None => Value::Tuple(values()?),
            }
        } else if object.is_instance_of::<PyList>() {
            Value::List(values()?)
        } else if let Ok(record) = object.cast::<PyDict>() {
            let field =
                |(key, field): (Bound<'_, PyAny>, _)| Ok((key.to_string(), self.value(&field)?));
            Value::Record(record.iter().map(field).collect::<Result<_>>()?)
        } else if let Ok(scalar) = object.extract() {
            Value::Scalar(scalar)
        } else if let Some(dtype) = self.dtype_of(object) {
            Value::DType(dtype)
        } else if object.is_instance_of::<PyString>() {
            Value::Str(object.to_string())
        } else {
            Value::Str(object.repr()?.to_string())
        })
    }
}
