//! Calls that are ready to be timed.

use pyo3::{
    prelude::*,
    types::{PyDict, PyList, PyMemoryView, PyTuple},
};

use super::PythonRuntime;
use crate::{
    Error, Result,
    array::Call,
    backends::python::{is_array, transfer::dlpack},
    ops::Op,
    runtime::{Mode, Prepared},
};

/// How to be sure that an array is computed.
enum Wait {
    /// The library is synchronous.
    Never,
    Hook(Py<PyAny>),
    /// Nothing is known of the library, and the standard has no way to wait but to read.
    Touch,
}

impl PythonRuntime {
    pub(super) fn prepared<'a>(
        &'a self,
        py: Python<'_>,
        op: &Op,
        call: &Call,
        mode: Mode,
        compile: Option<Py<PyAny>>,
    ) -> Result<Prepared<'a>> {
        let library = self.backend.library();
        let lacking = || Error::backend(format_args!("{} cannot make this call", library.name));
        let spelling = self.spelling(py, op).ok_or_else(lacking)?;
        let plan = self.plan(py, &spelling, op, call, mode).ok_or_else(lacking)?;
        let inputs = self.inputs(py, &plan)?;
        let (function, (args, keywords)) = if mode == Mode::Gradient || compile.is_some() {
            let closure = self.closure(py, &spelling, op, &plan, mode)?;
            let function =
                compile.map_or(Ok(closure.clone()), |it| it.bind(py).call1((closure,)))?;
            (function, (PyTuple::new(py, &inputs)?, None))
        } else {
            (spelling.function(py, &plan.call).clone(), self.arguments(py, &plan, &inputs)?)
        };
        let wait = match library.hook(py, "wait", "x", &library.adapter.wait)? {
            Some(_) if library.adapter.wait.as_deref() == Some("") => Wait::Never,
            Some(hook) => Wait::Hook(hook),
            None => Wait::Touch,
        };
        inputs.iter().try_for_each(|input| self.wait(&wait, input))?;
        let target = inputs.first().filter(|_| spelling.gives_first).cloned().map(Bound::unbind);
        let (function, args) = (function.unbind(), args.unbind());
        let keywords: Option<Py<PyDict>> = keywords.map(Bound::unbind);
        Ok(Box::new(move || {
            Python::attach(|py| {
                let keywords = keywords.as_ref().map(|keywords| keywords.bind(py));
                let result = function.bind(py).call(args.bind(py), keywords)?;
                let target = target.as_ref().filter(|_| result.is_none());
                self.wait(&wait, target.map_or(&result, |target| target.bind(py)))
            })
        }))
    }

    fn wait(&self, wait: &Wait, result: &Bound<'_, PyAny>) -> Result<()> {
        let py = result.py();
        match wait {
            Wait::Never => {}
            _ if result.is_instance_of::<PyTuple>() || result.is_instance_of::<PyList>() => {
                result.try_iter()?.try_for_each(|item| self.wait(wait, &item?))?;
            }
            _ if !result.get_type().is(self.sample.bind(py).get_type())
                && (!is_array(result)? || result.get_type().module()? == "numpy") => {}
            Wait::Hook(hook) => drop(hook.bind(py).call1((result,))?),
            Wait::Touch => {
                let exported = self.backend.exported(result)?;
                if PyMemoryView::from(&exported).is_err() && dlpack::capsule(&exported).is_err() {
                    self.backend.read(result)?;
                }
            }
        }
        Ok(())
    }
}
