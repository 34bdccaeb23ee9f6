//! Our engine, driven from Python: `given` and `find`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pyo3::{exceptions::PyException, import_exception, prelude::*};

use super::strategies::{UnsatisfiedAssumption, draw_from, raise};
use crate::{
    Error, Result,
    engine::{Shrinker, Source, find},
    report::write_atomically,
};

import_exception!(hypothesis.errors, Unsatisfiable);

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(search, module)?)
}

/// Runs one step of a search. Ctrl-C ends the search here, and a failed `assume` is a rejection.
pub(super) fn step<T>(py: Python<'_>, run: impl FnOnce() -> Result<T>) -> Result<T> {
    py.check_signals()?;
    run().map_err(|error| match error.downcast_ref::<PyErr>() {
        Some(raised) if raised.is_instance_of::<UnsatisfiedAssumption>(py) => {
            Error::rejected(raised.value(py))
        }
        _ => error,
    })
}

/// Edited choices may break a user's generator in ways that fresh ones never would.
pub(super) fn forgiving<T>(py: Python<'_>, result: Result<T>) -> Result<T> {
    result.map_err(|error| match error.downcast_ref::<PyErr>() {
        Some(raised) if raised.is_instance_of::<PyException>(py) => Error::rejected(raised),
        _ => error,
    })
}

/// The exception for an error that ends a whole search.
pub(super) fn ended(error: Error) -> PyErr {
    if error.is_rejection() { Unsatisfiable::new_err(error.to_string()) } else { raise(error) }
}

/// The smallest value of a strategy for which `fails` is true, and why it was not saved if so.
/// The file `store` holds the last failure, which is tried first.
#[pyfunction]
fn search<'py>(
    make: &Bound<'py, PyAny>,
    fails: &Bound<'py, PyAny>,
    max_examples: usize,
    seed: u64,
    store: Option<PathBuf>,
) -> PyResult<Option<(Bound<'py, PyAny>, Option<String>)>> {
    let py = make.py();
    let generate = |source: &mut dyn Source| step(py, || draw_from(source, make));
    let replay = |source: &mut dyn Source| forgiving(py, generate(source));
    let mut fails = |value| step(py, || Ok(fails.call1((value,))?.is_truthy()?));
    let stored = store.as_deref().filter(|path| path.exists());
    let mut run = || {
        let again = stored.map(|path| retry(path, &replay, &mut fails)).transpose()?.flatten();
        let found =
            if again.is_some() { again } else { find(&generate, &mut fails, max_examples, seed)? };
        let Some(mut shrinker) = found else {
            // A failure that stays behind only costs the next run one example.
            drop(stored.map(fs::remove_file));
            return Ok(None);
        };
        shrinker.minimise(&replay, &mut fails)?;
        let unsaved = store.as_deref().and_then(|path| save(path, &shrinker).err());
        Ok(Some((shrinker.best(&generate)?, unsaved.map(|error| error.to_string()))))
    };
    run().map_err(ended)
}

/// A shrinker for the saved failure, if that still fails.
fn retry<T>(
    path: &Path,
    generate: &dyn Fn(&mut dyn Source) -> Result<T>,
    fails: &mut dyn FnMut(T) -> Result<bool>,
) -> Result<Option<Shrinker>> {
    let loaded = fs::read_to_string(path)
        .map_err(Error::invalid)
        .and_then(|text| Shrinker::load(&text, generate));
    match loaded.and_then(|shrinker| Ok(fails(shrinker.best(generate)?)?.then_some(shrinker))) {
        Err(error) if error.is_rejection() => Ok(None),
        Err(error) if error.is_invalid() => Err(Error::invalid(format_args!(
            "the saved failure {} cannot be read: {error}; delete it",
            path.display()
        ))),
        result => result,
    }
}

fn save(path: &Path, shrinker: &Shrinker) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::invalid)?;
    write_atomically(path, &shrinker.save())
}
