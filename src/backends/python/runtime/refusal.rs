//! Tells an exception that is a fault from one that says "this library lacks that".

use pyo3::{
    exceptions::{PyNotImplementedError, PyTypeError},
    prelude::*,
};

use crate::{
    DType, DTypeSet, Error,
    array::{Call, Value},
    backends::python::Adapter,
    runtime::{Mode, Out, Outcome},
};

const MAX_MESSAGE: usize = 500;

const LACKING: [&str; 6] = [
    "not implemented",
    "unimplemented",
    "not supported",
    "unsupported",
    "not support",
    "no support",
];

pub fn classify(
    py: Python<'_>,
    adapter: &Adapter,
    call: &Call,
    mode: Mode,
    error: &Error,
) -> Outcome {
    let whole = error.to_string();
    let exception = error.downcast_ref::<PyErr>();
    let is_stub = exception.is_some_and(|it| it.is_instance_of::<PyNotImplementedError>(py));
    let is_mistyped = exception.is_some_and(|it| it.is_instance_of::<PyTypeError>(py));
    let message = exception.map_or(whole.clone(), |it| it.value(py).to_string()).to_lowercase();
    let says_lacking = is_stub || LACKING.iter().any(|phrase| message.contains(phrase));
    // `out` and gradients are not in the standard, so a library is free to refuse them.
    let lacks_mode = match mode {
        Mode::Plain => false,
        Mode::Out(Out::Aliased) => true,
        Mode::Out(_) => says_lacking || is_mistyped,
        Mode::Gradient => says_lacking || message.contains("notimplementedtype"),
    };
    // So are the 16-bit floats, in whatever words.
    let lacks_dtype = dtypes(call)
        .iter()
        .any(|dtype| names(&message, dtype) && (says_lacking || DTypeSet::HALF.contains(dtype)));
    let lacks = lacks_mode
        || lacks_dtype
        || (is_stub && (message.is_empty() || message.starts_with(&format!("{}() not", call.op))))
        || adapter.unsupported.iter().any(|part| whole.contains(part));
    let text = whole.chars().take(MAX_MESSAGE).collect();
    if lacks { Outcome::Unsupported(text) } else { Outcome::Raised(text) }
}

fn dtypes(call: &Call) -> DTypeSet {
    let asked = call.values().filter_map(Value::as_dtype);
    call.arrays().into_iter().map(|array| array.dtype()).chain(asked).collect()
}

/// Whether a message in lower case has the dtype's name as a word.
fn names(message: &str, dtype: DType) -> bool {
    let short: &[_] = match dtype {
        DType::Float16 => &["half", "f16", "complexhalf"],
        DType::BFloat16 => &["bf16"],
        _ => &[],
    };
    let mut words = message.split(|letter: char| !letter.is_alphanumeric());
    words.any(|word| word == dtype.name() || short.contains(&word))
}
