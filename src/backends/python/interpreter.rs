//! Starting Python, keeping it quiet, and carrying errors across.

use std::{
    env,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use pyo3::{
    exceptions::{PyRuntimeError, PyValueError},
    intern,
    prelude::*,
    sync::PyOnceLock,
    types::PyType,
};

use crate::{Error, Result};

/// Runs a function in this process's interpreter. A Rust program gets one on first use, with the
/// packages of its virtual environment.
pub fn attach<T>(function: impl FnOnce(Python<'_>) -> Result<T>) -> Result<T> {
    static STARTED: OnceLock<Result<()>> = OnceLock::new();
    let start = || {
        if Python::try_attach(|_| ()).is_some() {
            return Ok(());
        }
        Python::initialize();
        environment().map_or(Ok(()), |root| Python::attach(|py| activate(py, &root)))
    };
    STARTED.get_or_init(start).clone()?;
    Python::attach(function)
}

/// The activated environment, or else the nearest `.venv` from the working directory upward.
fn environment() -> Option<PathBuf> {
    let nearest = || {
        let here = env::current_dir().ok()?;
        here.ancestors().map(|folder| folder.join(".venv")).find(|folder| folder.is_dir())
    };
    let variable = |name| env::var_os(name).filter(|root| !root.is_empty()).map(PathBuf::from);
    variable("VIRTUAL_ENV").or_else(nearest).or_else(|| variable("CONDA_PREFIX"))
}

/// An embedded interpreter does not look at `VIRTUAL_ENV` by itself.
fn activate(py: Python<'_>, root: &Path) -> Result<()> {
    let bases = pyo3::types::IntoPyDict::into_py_dict([("platbase", root.as_os_str())], py)?;
    let packages = py.import("sysconfig")?.call_method1("get_path", ("platlib", "venv", bases))?;
    if !packages.extract::<PathBuf>()?.is_dir() {
        return Err(Error::backend(format_args!(
            "{packages} does not exist, so the environment {} is not for the Python that this \
             program was built with; set PYO3_PYTHON to its interpreter and build again",
            root.display()
        )));
    }
    py.import("sys")?.getattr("path")?.call_method1("insert", (0, &packages))?;
    py.import("site")?.call_method1("addsitedir", (packages,))?;
    Ok(())
}

/// Runs a function with Python's warnings off, and then puts the filters back.
pub fn quietly<T>(py: Python<'_>, function: impl FnOnce() -> T) -> PyResult<T> {
    static CATCH: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let action = pyo3::types::IntoPyDict::into_py_dict([("action", "ignore")], py)?;
    let context = CATCH.import(py, "warnings", "catch_warnings")?.call((), Some(&action))?;
    context.call_method0(intern!(py, "__enter__"))?;
    let result = function();
    context.call_method1(intern!(py, "__exit__"), (py.None(), py.None(), py.None()))?;
    Ok(result)
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::foreign(error)
    }
}

impl From<Error> for PyErr {
    /// A Python exception comes back as itself, and a wrong argument is a `ValueError`.
    fn from(error: Error) -> Self {
        match error.downcast_ref::<PyErr>() {
            Some(original) => Python::attach(|py| original.clone_ref(py)),
            None if error.is_invalid() => PyValueError::new_err(error.to_string()),
            None => PyRuntimeError::new_err(error.to_string()),
        }
    }
}
