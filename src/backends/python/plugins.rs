//! Users' own ops, and the modules that register ops and backends.

use std::{
    cell::Cell,
    path::Path,
    sync::{Arc, Mutex},
};

use pyo3::prelude::*;

use super::{BoundOp, attach};
use crate::{Backend, Error, Result, error::require, ops::Op};

/// The Python functions behind a user's op. Each takes `xp`, then the arguments but `out`.
pub struct Implementations {
    /// The op's name.
    pub op: String,
    /// The plugin that registers the op, as [`load_plugins`] takes it.
    pub plugin: Option<String>,
    /// For every backend without one of its own.
    pub general: Option<Py<PyAny>>,
    /// By the backend's name.
    pub special: Vec<(String, Py<PyAny>)>,
}

static IMPLEMENTATIONS: Mutex<Vec<Arc<Implementations>>> = Mutex::new(Vec::new());
static PLUGINS: Mutex<Vec<String>> = Mutex::new(Vec::new());

thread_local! {
    static IS_LOADING: Cell<bool> = const { Cell::new(false) };
}

impl Implementations {
    /// Makes them known in this process, in place of any for an op of the same name.
    pub fn register(self) {
        IMPLEMENTATIONS.lock().expect("no panic under the lock").push(Arc::new(self));
    }

    pub(super) fn of(op: &str) -> Option<Arc<Self>> {
        let all = IMPLEMENTATIONS.lock().expect("no panic under the lock");
        all.iter().rev().find(|it| it.op == op).cloned()
    }
}

impl super::Python {
    /// An op as a Python function that takes `ArrayLike`, `Array` and `OutArray` arguments.
    pub fn bind_op(&self, py: Python<'_>, op: &Op) -> Result<BoundOp> {
        let library = self.library();
        let implementation = match Implementations::of(&op.name) {
            Some(all) => {
                let special = all.special.iter().find(|(name, _)| library.is_named(name));
                let function = special.map(|(_, function)| function).or(all.general.as_ref());
                function.map(|function| self.with_namespace(function.bind(py))).transpose()?
            }
            None => library.function_for(py, op.names()).map(|(_, function)| function),
        };
        let implementation = implementation.ok_or_else(|| {
            Error::invalid(format_args!("{} has no function for the op {}", self.name(), op.name))
        })?;
        BoundOp::new(self.clone(), op.clone(), implementation)
    }
}

/// Records that a module or file has registered something, which other processes will need too.
pub fn note_plugin(plugin: &str) {
    let mut plugins = PLUGINS.lock().expect("no panic under the lock");
    if !plugins.iter().any(|known| known == plugin) {
        plugins.push(plugin.into());
    }
}

/// The modules and files that have registered something in this process.
pub fn plugins() -> Result<Vec<String>> {
    // Each worker would start a run, and that run more workers.
    require!(
        !IS_LOADING.get(),
        "a plugin starts a run while it is imported; put that under `if __name__ == \"__main__\":`"
    );
    Ok(PLUGINS.lock().expect("no panic under the lock").clone())
}

/// Imports modules by name, and files whose names end in `.py`, unless they are imported already.
pub fn load_plugins(plugins: &[String]) -> Result<()> {
    for plugin in plugins {
        let was_loading = IS_LOADING.replace(true);
        let loaded = attach(|py| match plugin.ends_with(".py") {
            true => load_file(py, &std::fs::canonicalize(plugin).map_err(Error::invalid)?),
            false => Ok(py.import(plugin).map(drop)?),
        });
        IS_LOADING.set(was_loading);
        loaded.map_err(|error| {
            Error::invalid(format_args!("plugin {plugin:?} does not load: {error}"))
        })?;
    }
    Ok(())
}

fn load_file(py: Python<'_>, file: &Path) -> Result<()> {
    let text = file.to_string_lossy();
    if PLUGINS.lock().expect("no panic under the lock").iter().any(|known| *known == text) {
        return Ok(());
    }
    let (sys, util) = (py.import("sys")?, py.import("importlib.util")?);
    // As for a script, the files beside it can be imported.
    sys.getattr("path")?.call_method1("append", (file.parent().map(Path::as_os_str),))?;
    let name = file.file_stem().unwrap_or_default();
    let spec = util.call_method1("spec_from_file_location", (name, file.as_os_str()))?;
    let module = util.call_method1("module_from_spec", (&spec,))?;
    sys.getattr("modules")?.call_method1("setdefault", (name, &module))?;
    spec.getattr("loader")?.call_method1("exec_module", (module,))?;
    note_plugin(&text);
    Ok(())
}
