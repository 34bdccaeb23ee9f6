//! A Python module together with its adapter.

use std::{ffi::CString, sync::Arc};

use pyo3::{exceptions::PyImportError, prelude::*, types::PyDict};

use super::adapter::{Adapter, definition};
use crate::{Error, Result, namespace::Options};

/// A module, and the scope in which its adapter's code runs.
pub(super) struct Library {
    pub name: String,
    /// The name under which `xp` is imported.
    #[cfg_attr(not(feature = "check"), expect(dead_code))]
    pub module: String,
    pub xp: Py<PyAny>,
    pub adapter: Arc<Adapter>,
    /// The statements that make the scope, which are also the start of a reproducer.
    pub preamble: String,
    scope: Py<PyDict>,
}

impl Library {
    /// Imports a registered backend, or any module.
    pub fn import(py: Python<'_>, name: &str, options: &Options) -> Result<Self> {
        if let (Some(count), true) = (options.threads, options.own_process) {
            // BLAS and OpenMP read these when they are loaded.
            let environment = py.import("os")?.getattr("environ")?;
            for library in ["OMP", "OPENBLAS", "MKL"] {
                environment.set_item(format!("{library}_NUM_THREADS"), count.to_string())?;
            }
        }
        let adapter = Adapter::all().into_iter().find(|adapter| adapter.name == name);
        let mut module = adapter.as_ref().map_or(name, |adapter| &adapter.module).to_owned();
        let failure = |error| load_error(py, name, adapter.as_deref(), &error);
        let mut xp = py.import(&module).map_err(failure)?;
        if let Some(compat) = adapter.as_ref().and_then(|adapter| adapter.compat.as_ref())
            && !py
                .import("importlib.util")?
                .call_method1("find_spec", (package(compat),))?
                .is_none()
        {
            (xp, module) = (py.import(compat).map_err(failure)?, compat.clone());
        }
        let mut library = Self::wrap(xp.as_any(), name, module, adapter)?;
        if options.own_process {
            let adapter = library.adapter.clone();
            library.execute(py, &adapter.settings)?;
            let hook = library.hook(py, "threads", "count", &adapter.threads)?;
            if let Some((hook, count)) = hook.zip(options.threads) {
                hook.call1(py, (count,))?;
            }
        }
        Ok(library)
    }

    /// Takes a module, or any object with the standard's functions as attributes.
    pub fn of(xp: &Bound<'_, PyAny>) -> Result<Self> {
        let name = match xp.getattr_opt("__name__")? {
            Some(name) => name.to_string(),
            None => xp.get_type().name()?.to_string(),
        };
        Self::wrap(xp, &name, name.clone(), None)
    }

    fn wrap(
        xp: &Bound<'_, PyAny>,
        name: &str,
        module: String,
        adapter: Option<Arc<Adapter>>,
    ) -> Result<Self> {
        let adapter = adapter.or_else(|| Adapter::for_module(&module)).unwrap_or_else(|| {
            let home = || xp.call_method1("asarray", ([0],))?.get_type().module();
            home()
                .ok()
                .and_then(|it| Adapter::for_arrays(&it.to_string()))
                .unwrap_or_default()
                .into()
        });
        let scope = PyDict::new(xp.py());
        scope.set_item("xp", xp)?;
        let mut library = Self {
            name: name.into(),
            preamble: import_statement(xp.py(), &module)?,
            module,
            xp: xp.clone().unbind(),
            adapter: adapter.clone(),
            scope: scope.unbind(),
        };
        library.execute(xp.py(), &adapter.setup)?;
        Ok(library)
    }

    /// Runs statements in the scope.
    pub fn run(&self, py: Python<'_>, statements: &str) -> Result<()> {
        py.run(&source(statements)?, Some(self.scope.bind(py)), None).map_err(|error| {
            let name = &self.name;
            Error::backend(format_args!("the adapter of {name} fails in {statements:?}: {error}"))
        })
    }

    /// Runs statements in the scope, and adds them to the preamble.
    pub fn execute(&mut self, py: Python<'_>, statements: &str) -> Result<()> {
        self.run(py, statements)?;
        if !statements.is_empty() {
            self.preamble += &format!("{}\n", statements.trim_end());
        }
        Ok(())
    }

    /// The value of an expression in the scope.
    pub fn evaluate<'py>(&self, py: Python<'py>, expression: &str) -> PyResult<Bound<'py, PyAny>> {
        py.eval(&source(expression)?, Some(self.scope.bind(py)), None)
    }

    /// Defines one of the adapter's hooks in the scope, if it has that hook.
    pub fn hook(
        &self,
        py: Python<'_>,
        name: &str,
        parameters: &str,
        hook: &Option<String>,
    ) -> Result<Option<Py<PyAny>>> {
        let Some(hook) = hook else { return Ok(None) };
        self.run(py, &definition(name, parameters, hook))?;
        Ok(Some(self.evaluate(py, name)?.unbind()))
    }

    /// One of the standard's functions, if the library has it.
    pub fn function<'py>(&self, py: Python<'py>, name: &str) -> Option<Bound<'py, PyAny>> {
        let function = match self.adapter.functions.get(name) {
            Some(expression) => self.evaluate(py, expression),
            None => name.split('.').try_fold(self.xp.bind(py).clone(), |at, part| at.getattr(part)),
        };
        function.ok().filter(|function| function.is_callable())
    }

    /// The first of several names that the library has a function for, with that function.
    pub fn function_for<'py, 'a>(
        &self,
        py: Python<'py>,
        mut names: impl Iterator<Item = &'a str>,
    ) -> Option<(&'a str, Bound<'py, PyAny>)> {
        names.find_map(|name| Some((name, self.function(py, name)?)))
    }

    /// The library's name for a keyword of one of the standard's functions.
    pub fn keyword<'a>(&'a self, function: &str, name: &'a str) -> &'a str {
        let is_meant = |key: &str| key == name || key.rsplit_once('.') == Some((function, name));
        self.adapter.keywords.iter().find(|(key, _)| is_meant(key)).map_or(name, |(_, own)| own)
    }
}

/// What only running ops needs.
#[cfg(feature = "check")]
impl Library {
    /// Gives a value a name in the scope.
    pub fn define(&self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        self.scope.bind(value.py()).set_item(name, value)
    }

    /// The expression for one of the standard's functions.
    pub fn function_source(&self, name: &str) -> String {
        self.adapter.functions.get(name).cloned().unwrap_or_else(|| format!("xp.{name}"))
    }

    /// Whether the adapter is written for this very module, and not just for its arrays.
    pub fn has_own_adapter(&self) -> bool {
        self.adapter.covers(&self.module)
    }

    /// Whether the library goes by a backend's name.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || (self.has_own_adapter() && self.adapter.name == name)
    }
}

/// The top-level package of a module.
pub(super) fn package(module: &str) -> &str {
    module.split('.').next().unwrap_or(module)
}

/// Whether a text can stand in Python source as a name.
pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn source(code: &str) -> Result<CString> {
    CString::new(code).map_err(Error::invalid)
}

/// A file may be importable under a name that is no identifier.
fn import_statement(py: Python<'_>, module: &str) -> PyResult<String> {
    let text = module.into_pyobject(py)?;
    Ok(if module.split('.').all(is_identifier) {
        format!("import {module} as xp\n")
    } else {
        format!("import importlib\nxp = importlib.import_module({})\n", text.repr()?)
    })
}

fn load_error(py: Python<'_>, name: &str, adapter: Option<&Adapter>, error: &PyErr) -> Error {
    let remedy = match adapter {
        _ if !error.is_instance_of::<PyImportError>(py) => String::new(),
        Some(adapter) if !adapter.install.is_empty() => format!("; run `{}`", adapter.install),
        _ => "; name a module on Python's path, or one that `xpcheck backends` lists".into(),
    };
    Error::backend(format_args!("backend {name:?} does not load: {error}{remedy}"))
}
