//! `xpcheck.compare`.

use pyo3::{
    exceptions::PyException,
    prelude::*,
    types::{PyDict, PyList, PyTuple},
};

use super::{
    search::{ended, forgiving, step},
    strategies::{Made, draw_from, record_arrays},
};
use crate::{
    Backend, Error, Result,
    array::{Call, Value},
    backends::{self, python::quietly},
    compare::{Side, Sides, Tolerance},
    engine::Source,
    error::require,
};

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(compare, module)?)
}

/// Gives the counts of examples and of judged and unjudged elements, and the mismatch as text.
#[pyfunction]
fn compare<'py>(
    function: &Bound<'py, PyAny>,
    make: &Bound<'py, PyAny>,
    libraries: Vec<Bound<'py, PyAny>>,
    reference: Option<&Bound<'py, PyAny>>,
    tolerance: Option<(f64, f64)>,
    max_examples: usize,
    seed: u64,
) -> PyResult<(usize, usize, usize, Option<String>)> {
    let py = make.py();
    let run = || {
        let loaded: Vec<_> = libraries.iter().map(load).collect::<Result<_>>()?;
        require!(
            !loaded.is_empty(),
            "there is no backend to run the function on; name at least one"
        );
        let sides = Sides {
            sides: loaded.iter().map(|backend| side(backend.name(), backend, function)).collect(),
            reference: reference.map(|reference| side("the reference", &loaded[0], reference)),
            tolerance: tolerance.map(|(relative, absolute)| Tolerance { relative, absolute }),
        };
        let generate = |source: &mut dyn Source| {
            let (values, made) = record_arrays(|| step(py, || draw_from(source, make)));
            let args = values?
                .try_iter()?
                .map(|value| plain(&value?, &made, &loaded[0]))
                .collect::<Result<_>>()?;
            Ok(Call { args, ..Call::new("") })
        };
        quietly(py, || {
            sides.run(&generate, &|source| forgiving(py, generate(source)), max_examples, seed)
        })?
    };
    let done = run().map_err(ended)?;
    Ok((
        done.examples,
        done.judged,
        done.unjudged,
        done.mismatch.map(|mismatch| mismatch.to_string()),
    ))
}

fn load(library: &Bound<'_, PyAny>) -> Result<backends::Python> {
    match library.extract::<&str>() {
        Ok(name) => backends::Python::load(name),
        Err(_) => backends::Python::from_module(library, None),
    }
}

fn side<'a>(name: &str, backend: &'a backends::Python, function: &'a Bound<'_, PyAny>) -> Side<'a> {
    let py = function.py();
    Side::new(name, move |call| {
        let call = call.try_map(|array| match array.dtype() {
            dtype if backend.dtypes().contains(dtype) => backend.array(py, array.clone()),
            dtype => Err(Error::rejected(format_args!("{} has no dtype {dtype}", backend.name()))),
        })?;
        let values = call.args.iter().map(|value| backend.object(py, value));
        let arguments: Vec<_> =
            std::iter::once(Ok(backend.module(py).clone())).chain(values).collect::<Result<_>>()?;
        match step(py, || backend.value(&function.call1(PyTuple::new(py, arguments)?)?)) {
            Err(error)
                if error
                    .downcast_ref::<PyErr>()
                    .is_some_and(|it| it.is_instance_of::<PyException>(py)) =>
            {
                Ok(Err(error.to_string()))
            }
            answer => answer.map(Ok),
        }
    })
}

/// A drawn value as plain data, from which each backend gets its own copy.
fn plain(object: &Bound<'_, PyAny>, made: &[Made], fallback: &backends::Python) -> Result<Value> {
    let items =
        || object.try_iter()?.map(|item| plain(&item?, made, fallback)).collect::<Result<Vec<_>>>();
    if let Some((_, backend, values)) = made.iter().find(|(array, ..)| object.is(array)) {
        // The values as they were drawn carry the layout, unless a `map` has written to the array.
        let now = backend.read(object)?;
        return Ok(Value::Array(if now == *values { values.clone() } else { now }));
    }
    if object.is_instance_of::<PyTuple>() {
        return items().map(Value::Tuple);
    }
    if object.is_instance_of::<PyList>() {
        return items().map(Value::List);
    }
    if let Ok(record) = object.cast::<PyDict>() {
        let field = |(key, field): (Bound<'_, PyAny>, _)| {
            Ok((key.extract()?, plain(&field, made, fallback)?))
        };
        return record.iter().map(field).collect::<Result<_>>().map(Value::Record);
    }
    if object.is_instance_of::<pyo3::types::PySlice>() {
        let part = |name| object.getattr(name)?.extract();
        return Ok(Value::Slice(crate::array::Slice {
            start: part("start")?,
            stop: part("stop")?,
            step: part("step")?,
        }));
    }
    if object.is(object.py().Ellipsis()) {
        return Ok(Value::Ellipsis);
    }
    let value = made.last().map_or(fallback, |(_, backend, _)| backend).value(object)?;
    require!(
        !matches!(value, Value::Str(_)) || object.is_instance_of::<pyo3::types::PyString>(),
        "{object:?} cannot be copied to each backend; draw arrays, numbers, strings, dtypes, indices and containers of them"
    );
    Ok(value)
}
