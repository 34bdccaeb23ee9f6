//! Registering backends and ops from Python.

use std::sync::{Arc, OnceLock};

use pyo3::{prelude::*, types::PyDict};

use super::own_cases::OwnCases;
use crate::{
    Backend, DType, DTypeSet, Error, Result,
    array::{Call, Value},
    backends::{
        self,
        python::{self, Adapter, BoundOp, Implementations, quietly},
    },
    compare,
    error::require,
    ops::{self, Op, ParamKind},
};

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(register_backend, module)?)?;
    module.add_function(wrap_pyfunction!(register_op, module)?)?;
    module.add_function(wrap_pyfunction!(bind_op, module)?)?;
    module.add_function(wrap_pyfunction!(load_plugin, module)?)
}

#[pyfunction]
fn register_backend(fields: &str, plugin: Option<&str>) -> Result<()> {
    let fields: serde_json::Value = serde_json::from_str(fields).map_err(Error::invalid)?;
    let name = fields["name"].to_string();
    // Unlike JSON's errors, TOML's name the field.
    let adapter = toml::Value::try_from(fields).map_err(Error::invalid)?.try_into::<Adapter>();
    adapter.map_err(|error| Error::invalid(format_args!("backend {name}: {error}")))?.register();
    plugin.inspect(|plugin| python::note_plugin(plugin));
    Ok(())
}

/// The arguments of `xpcheck.register_op`, with the signature taken apart.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Declaration<'py> {
    name: String,
    plugin: Option<String>,
    /// The name, the annotation and the default's `repr` of each parameter after `xp`.
    params: Vec<(String, String, Option<String>)>,
    general: Option<Py<PyAny>>,
    backends: Bound<'py, PyDict>,
    reference: Py<PyAny>,
    reference_backend: String,
    dtypes: Vec<String>,
    shapes: Option<String>,
    bounds: Option<(f64, f64)>,
    choices: Bound<'py, PyDict>,
}

#[pyfunction]
fn register_op(declared: Declaration<'_>) -> Result<()> {
    let dtypes = declared.dtypes.iter().map(|name| name.parse::<DType>());
    let mut op = Op::new(declared.name).nonstandard().dtypes(dtypes.collect::<Result<DTypeSet>>()?);
    require!(!op.dtypes.is_empty(), "op {}: `dtypes` is empty; name at least one", op.name);
    for (name, annotation, default) in &declared.params {
        let kind = match &**annotation {
            "ArrayLike" => ParamKind::ArrayLike,
            "Array" => ParamKind::Array,
            "OutArray" => ParamKind::OutArray,
            _ => ParamKind::Other,
        };
        op = match default {
            Some(default) => op.optional(name, kind, default),
            None => op.param(name, kind),
        };
    }
    let choices = declared.choices.iter().map(|(name, options)| {
        let options = options.try_iter()?.map(|option| python::plain_value(&option?));
        Ok((name.extract()?, options.collect::<PyResult<_>>()?))
    });
    let choices = choices.collect::<Result<_>>()?;
    let cases = Arc::new(OwnCases::new(&op, declared.shapes, declared.bounds, choices)?);
    let timed = cases.clone();
    let trusted = Trusted {
        op: op.clone(),
        function: declared.reference,
        backend_name: declared.reference_backend,
        backend: OnceLock::new(),
    };
    let trusted = Arc::new(trusted);
    let loaded = trusted.clone();
    let op = op
        .generator(move |source, op, scope| {
            // A reference that cannot run must stop the run, and not leave every case unjudged.
            let dtypes = scope.dtypes.intersection(loaded.backend()?.dtypes());
            cases.generate(source, op, &ops::Scope { dtypes, ..scope.clone() })
        })
        .bench(move |source, op, shape, dtype| timed.to_time(source, op, shape, dtype))
        .reference(move |call, _| {
            let trusted = trusted.clone();
            compare::expected(call, move |call| trusted.run(call))
        });
    let special = declared.backends.iter().map(|(name, it)| Ok((name.extract()?, it.unbind())));
    let implementations = Implementations {
        op: op.name.clone(),
        plugin: declared.plugin.clone(),
        general: declared.general,
        special: special.collect::<PyResult<_>>()?,
    };
    ops::register(op)?;
    implementations.register();
    declared.plugin.inspect(|plugin| python::note_plugin(plugin));
    Ok(())
}

/// The function that a user's op is judged against, and the backend that it runs on.
struct Trusted {
    op: Op,
    function: Py<PyAny>,
    backend_name: String,
    backend: OnceLock<Result<backends::Python>>,
}

impl Trusted {
    fn backend(&self) -> Result<backends::Python> {
        // Loading runs Python code, which must not happen under the lock.
        if self.backend.get().is_none() {
            let _ = self.backend.set(backends::Python::load(&self.backend_name));
        }
        self.backend.get().expect("set above").clone()
    }

    fn run(&self, call: &Call) -> Result<Value> {
        let backend = self.backend()?;
        Python::attach(|py| {
            let call = call.try_map(|array| backend.contiguous(py, array.clone()))?;
            let function = backend.with_namespace(self.function.bind(py))?;
            let function =
                Bound::new(py, BoundOp::new(backend.clone(), self.op.clone(), function)?)?;
            let (args, keywords) = backend.arguments(py, &call)?;
            quietly(py, || backend.value(&function.call(args, Some(&keywords))?))?
        })
    }
}

/// `backend` is a name or a module.
#[pyfunction]
fn bind_op(name: &str, backend: &Bound<'_, PyAny>) -> Result<BoundOp> {
    let op = ops::find(name).ok_or_else(|| {
        Error::invalid(format_args!(
            "there is no op {name:?}; use the standard's name, or register it"
        ))
    })?;
    let library = match backend.extract::<String>() {
        Ok(name) => backends::Python::load(&name),
        Err(_) => backends::Python::from_module(backend, None),
    };
    library?.bind_op(backend.py(), op)
}

#[pyfunction]
fn load_plugin(plugin: String) -> Result<()> {
    python::load_plugins(&[plugin])
}
