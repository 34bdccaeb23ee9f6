//! The one place where `ArrayLike`, `Array` and `OutArray` arguments become a backend's.

use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    prelude::*,
    types::{PyDict, PyTuple},
};

use crate::{
    Backend, Result,
    ops::{Op, Param, ParamKind},
};

/// An op on one backend. Its implementation sees only that backend's arrays, and never `out`.
#[pyclass(frozen, module = "xpcheck")]
pub struct BoundOp {
    backend: super::Python,
    op: Op,
    implementation: Py<PyAny>,
    /// An array of the backend.
    sample: Py<PyAny>,
}

#[pymethods]
impl BoundOp {
    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = args.py();
        let (mut positional, keywords) = (Vec::new(), PyDict::new(py));
        let mut outs = Vec::new();
        let mut out_param = None;
        let mut take = |param: Option<&'_ Param>, value: Bound<'py, PyAny>| match param {
            Some(param) if self.kind(param) == ParamKind::OutArray => {
                out_param = Some(param.clone());
                outs.extend(items(&value));
                Ok(None)
            }
            Some(param) => self.argument(param, value).map(Some),
            None => Ok(Some(value)),
        };
        // Several results may be given one `out` each, in the last positions.
        let last = self.op.params.last().filter(|param| param.kind == ParamKind::OutArray);
        for (position, value) in args.iter().enumerate() {
            positional.extend(take(self.op.params.get(position).or(last), value)?);
        }
        for (key, value) in kwargs.into_iter().flatten() {
            let name: String = key.extract()?;
            let position = self.op.params.iter().position(|param| param.name == name);
            if position.is_some_and(|position| position < args.len()) {
                let op = &self.op.name;
                return Err(PyTypeError::new_err(format!("{op}: `{name}` is given twice")));
            }
            if let Some(value) = take(position.map(|at| &self.op.params[at]), value)? {
                keywords.set_item(key, value)?;
            }
        }
        let out_param = out_param.filter(|_| outs.iter().any(|out| !out.is_none()));
        if let Some(param) = &out_param {
            outs.iter().try_for_each(|out| self.check_out(param, out))?;
        }
        let result =
            self.implementation.bind(py).call(PyTuple::new(py, positional)?, Some(&keywords))?;
        out_param.map_or(Ok(result.clone()), |param| self.write(&param, outs, &result))
    }

    fn __repr__(&self) -> String {
        format!("<{} on {}>", self.op, self.backend.name())
    }
}

impl BoundOp {
    /// Binds a function that takes an op's arguments but `out`.
    pub fn new(backend: super::Python, op: Op, implementation: Bound<'_, PyAny>) -> Result<Self> {
        let sample = backend.sample(implementation.py())?.unbind();
        Ok(Self { backend, op, implementation: implementation.unbind(), sample })
    }

    /// The target of an in-place op is an input as well.
    fn kind(&self, param: &Param) -> ParamKind {
        match param.kind {
            ParamKind::OutArray if self.op.in_place => ParamKind::Array,
            kind => kind,
        }
    }

    fn argument<'py>(
        &self,
        param: &Param,
        value: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let left_out = value.is_none() && param.default.is_some();
        match self.kind(param) {
            ParamKind::Other => Ok(value),
            _ if left_out || self.is_own_array(&value) => Ok(value),
            ParamKind::ArrayLike => self.backend.convert(&value).map_err(|cause| {
                let error =
                    self.wrong_kind(param, "an array, a scalar or nested sequences", &value);
                error.set_cause(value.py(), Some(cause));
                error
            }),
            _ => Err(self.wrong_kind(param, "an array", &value)),
        }
    }

    /// A library may have several array types, such as JAX's tracers, which share a namespace.
    fn is_own_array(&self, value: &Bound<'_, PyAny>) -> bool {
        let sample = self.sample.bind(value.py());
        let namespace =
            |array: &Bound<'_, PyAny>| array.call_method0("__array_namespace__").map(Bound::unbind);
        value.is_instance(&sample.get_type()).unwrap_or(false)
            || matches!((namespace(value), namespace(sample)), (Ok(a), Ok(b)) if a.is(&b))
    }

    fn check_out(&self, param: &Param, out: &Bound<'_, PyAny>) -> PyResult<()> {
        if !out.is_instance(&self.sample.bind(out.py()).get_type())? {
            return Err(self.wrong_kind(param, "an array, or a tuple of arrays,", out));
        }
        if self.backend.library().adapter.immutable {
            let cause = format!(
                "cannot be written, as arrays of {} never change; leave it out",
                self.backend.name()
            );
            return Err(PyTypeError::new_err(self.about(param, &cause)));
        }
        Ok(())
    }

    /// Copies the results to the arrays given, and returns those.
    fn write<'py>(
        &self,
        param: &Param,
        mut outs: Vec<Bound<'py, PyAny>>,
        result: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = result.py();
        let results = items(result);
        let misfit = |cause: String| Err(PyValueError::new_err(self.about(param, &cause)));
        if results.len() != outs.len() {
            return misfit(format!("has {} arrays for {} results", outs.len(), results.len()));
        }
        for (out, result) in outs.iter().zip(&results) {
            let shapes = [out, result].map(|array| array.getattr("shape")?.extract::<Vec<usize>>());
            let [has, needs] = shapes.map(|shape| shape.map(crate::Shape::from));
            let (has, needs) = (has?, needs?);
            if has != needs {
                return misfit(format!("has shape {has}, and the result {needs}; make them equal"));
            }
            let dtype =
                |array: &Bound<'_, PyAny>| self.backend.dtype_of(&array.getattr("dtype").ok()?);
            if let Some((has, needs)) = dtype(out).zip(dtype(result))
                && has.promote(needs) != Some(has)
            {
                return misfit(format!(
                    "has dtype {has}, which cannot hold the result; use {needs}"
                ));
            }
        }
        outs.iter()
            .zip(results)
            .try_for_each(|(out, result)| out.set_item(py.Ellipsis(), result))?;
        Ok(if result.is_instance_of::<PyTuple>() {
            PyTuple::new(py, outs)?.into_any()
        } else {
            outs.remove(0)
        })
    }

    fn wrong_kind(&self, param: &Param, wanted: &str, value: &Bound<'_, PyAny>) -> PyErr {
        let got =
            value.get_type().fully_qualified_name().map_or("?".into(), |name| name.to_string());
        let cause = format!("must be {wanted} for {}, not {got}", self.backend.name());
        PyTypeError::new_err(self.about(param, &cause))
    }

    fn about(&self, param: &Param, cause: &str) -> String {
        format!("{}: `{}` {cause}", self.op.name, param.name)
    }
}

/// The items of a tuple, or else the one object.
fn items<'py>(object: &Bound<'py, PyAny>) -> Vec<Bound<'py, PyAny>> {
    object.cast::<PyTuple>().map_or_else(|_| vec![object.clone()], |all| all.iter().collect())
}
