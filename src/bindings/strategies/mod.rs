//! Our strategies as Python callables.
//!
//! Each takes one argument: Hypothesis's `data` under its runner, and `None` under our engine,
//! whose source is then lent through a thread-local.

mod arrays;
mod elements;
mod hypothesis;
mod plain;

use pyo3::{import_exception, prelude::*};
use scoped_tls_hkt::scoped_thread_local;

pub(super) use self::arrays::{Made, record_arrays};
use self::hypothesis::Hypothesis;
use crate::{
    Error, Result,
    engine::{Generate, Source},
};

import_exception!(hypothesis.errors, InvalidArgument);
import_exception!(hypothesis.errors, UnsatisfiedAssumption);

scoped_thread_local!(static mut LENT: for<'a> &'a mut (dyn Source + 'a));

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Maker>()?;
    module.add_class::<arrays::Arrays>()?;
    module.add_class::<elements::Values>()?;
    module.add_function(wrap_pyfunction!(span, module)?)?;
    plain::register(module)
}

/// An error as the exception that a Hypothesis user expects.
pub(super) fn raise(error: Error) -> PyErr {
    match error {
        _ if error.is_invalid() => InvalidArgument::new_err(error.to_string()),
        _ if error.is_rejection() => UnsatisfiedAssumption::new_err(error.to_string()),
        _ => error.into(),
    }
}

/// Runs a generator on the source that `data` stands for.
fn with_source<T>(
    data: &Bound<'_, PyAny>,
    run: impl FnOnce(&mut dyn Source) -> Result<T>,
) -> PyResult<T> {
    if !data.is_none() {
        return run(&mut Hypothesis::new(data)).map_err(raise);
    }
    if !LENT.is_set() {
        return Err(InvalidArgument::new_err(
            "`draw` was called after its example was made; draw inside the composite function",
        ));
    }
    LENT.with(run).map_err(raise)
}

/// Calls a Python strategy on a source.
pub(super) fn draw_from<'py>(
    source: &mut dyn Source,
    make: &Bound<'py, PyAny>,
) -> Result<Bound<'py, PyAny>> {
    let py = make.py();
    Ok(match Hypothesis::of(source) {
        Some(hypothesis) => make.call1((hypothesis.data(py),)),
        None => LENT.set(source, || make.call1((py.None(),))),
    }?)
}

/// Calls a strategy under our engine, as one group of choices.
#[pyfunction]
fn span<'py>(make: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    with_source(&make.py().None().into_bound(make.py()), |source| {
        source.span(|source| draw_from(source, make))
    })
}

type Make =
    dyn for<'py> Fn(Python<'py>, &mut dyn Source) -> Result<Bound<'py, PyAny>> + Send + Sync;

/// One strategy with its arguments checked.
#[pyclass(frozen, module = "xpcheck._native")]
pub(super) struct Maker(Box<Make>);

impl Maker {
    fn new(
        make: impl for<'py> Fn(Python<'py>, &mut dyn Source) -> Result<Bound<'py, PyAny>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self(Box::new(make))
    }

    /// Wraps a cheap generator. One example shows at once whether its constraints can be met.
    fn of<G: Generate + Send + Sync + 'static>(
        generator: G,
        convert: impl for<'py> Fn(Python<'py>, G::Value) -> PyResult<Bound<'py, PyAny>>
        + Send
        + Sync
        + 'static,
    ) -> PyResult<Self> {
        generator.example(0).map_err(raise)?;
        Ok(Self::new(move |py, source| Ok(convert(py, generator.generate(source)?)?)))
    }
}

#[pymethods]
impl Maker {
    fn __call__<'py>(&self, data: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        with_source(data, |source| (self.0)(data.py(), source))
    }
}
