//! Our engine, driven from Python: `given` and `find`.

use std::{fs, path::{Path, PathBuf}};

use pyo3::{exceptions::PyException, import_exception, prelude::*};
use rand::{Rng as _, SeedableRng};

use super::strategies::{draw_from, is_rejection, raise};
use crate::{
    Error, Result,
    engine::{Fresh, Rng, Shrinker, Source},
 report::write_atomically,
};

import_exception!(hypothesis.errors, Unsatisfiable);

/// Discarded examples for each one wanted, before the search gives up.
const REJECTIONS_PER_EXAMPLE: usize = 10;
const LEAST_REJECTIONS: usize = 1_000;

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(search, module)?)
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
    let generate = |source: &mut dyn Source| draw_from(source, make);
    let fails = |value: Bound<'py, PyAny>| Ok(fails.call1((value,))?.is_truthy()?);
    let stored = store.as_deref().filter(|path| path.exists());
    let Some(shrinker) = smallest_failure(make.py(), &generate, &fails, max_examples, seed, stored)? else {
        // A failure that stays behind only costs the next run one example.
        drop(stored.map(fs::remove_file));
        return Ok(None);
    };
    let save = |path: &Path| {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::invalid)?;
        write_atomically(path, &shrinker.save())
    };
    let unsaved = store.and_then(|path| save(&path).err()).map(|error| error.to_string());
    Ok(Some((shrinker.best(&generate).map_err(raise)?, unsaved)))
}

/// Looks for a failing example and shrinks it. Ctrl-C ends it between any two examples.
pub(super) fn smallest_failure<T>(
    py: Python<'_>,
    generate: &dyn Fn(&mut dyn Source) -> Result<T>,
    fails: &dyn Fn(T) -> Result<bool>,
    max_examples: usize,
    seed: u64,
    stored: Option<&Path>,
) -> PyResult<Option<Shrinker>> {
    // `None` if the example is discarded.
    let verdict = |value: Result<T>| match py.check_signals().map_err(Error::from).and(value).and_then(fails) {
        Err(error) if is_rejection(py, &error) => Ok(None),
        verdict => verdict.map(Some).map_err(raise),
    };
    // Edited choices may break a user's generator in ways that fresh ones never would.
    let replay = |source: &mut dyn Source| {
        py.check_signals()?;
        generate(source).map_err(|error| match error.downcast_ref::<PyErr>() {
            Some(raised) if raised.is_instance_of::<PyException>(py) => Error::rejected(raised),
            _ => error,
        })
    };
    let mut found = None;
    if let Some(path) = stored {
        let load = || Shrinker::load(&fs::read_to_string(path).map_err(Error::invalid)?, &replay);
        match load() {
            Ok(shrinker) if verdict(shrinker.best(generate))? == Some(true) => found = Some(shrinker),
            Err(error) if error.is_invalid() => {
                let path = path.display();
                let message = format!("the saved failure {path} cannot be read: {error}; delete it");
                return Err(raise(Error::invalid(message)));
            }
            Err(error) if !error.is_rejection() => return Err(error.into()),
            _ => {}
        }
    }
    let (mut seeds, mut passed, mut discarded) = (Rng::seed_from_u64(seed), 0, 0);
    let patience = max_examples.saturating_mul(REJECTIONS_PER_EXAMPLE).max(LEAST_REJECTIONS);
    while found.is_none() && passed < max_examples && discarded < patience {
        let seed = seeds.next_u64();
        match verdict(generate(&mut Fresh::new(seed)))? {
            Some(true) => found = Some(Shrinker::new(seed, generate).map_err(raise)?),
            Some(false) => passed += 1,
            None => discarded += 1,
        }
    }
    let Some(shrinker) = &mut found else {
        if passed == 0 {
            return Err(Unsatisfiable::new_err(format!(
                "all {discarded} examples were discarded, so nothing was checked; loosen the filters and assumptions"
            )));
        }
        return Ok(None);
    };
    while let Some(value) = shrinker.propose(&replay)? {
        if verdict(Ok(value))? == Some(true) {
            shrinker.accept();
        }
    }
    Ok(found)
}
