//! The ways to make a call, and what can come of one.

use serde::{Deserialize, Serialize};

use crate::{
    array::{HostArray, Value},
    verdict::Mismatch,
};

/// How a call is made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// As written.
    #[default]
    Plain,
    /// With `out`, which gets the dtype and shape of the plain call's result.
    /// The value is what `out` holds afterwards.
    Out(Out),
    /// The value is a tuple: the gradient of `sum(result)` by each real floating-point array
    /// among the arguments.
    Gradient,
}

/// How `out` is passed. An op with several results gets a tuple, or several positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Out {
    /// A fresh array, by keyword.
    Keyword,
    /// A fresh array, after the positional arguments.
    Positional,
    /// Every second element of a larger array, by keyword.
    Strided,
    /// The first input that has the result's dtype and shape, by keyword.
    Aliased,
}

/// What came of a call.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It gave a result.
    Returned(Returned),
    /// It raised an exception or returned an error, with this text.
    Raised(String),
    /// It panicked, with this text.
    Panicked(String),
    /// The backend lacks the op, or lacks it for these dtypes or in this mode. Not a fault.
    Unsupported(String),
}

/// The result of a call, and its effects.
#[derive(Debug, Clone, PartialEq)]
pub struct Returned {
    /// The result. For `__setitem__` and `copyto` it is the first argument afterwards.
    pub value: Value,
    /// The inputs that the call changed, by their place in `Call::arrays`, with their new values.
    /// The first argument of an in-place op and an aliased `out` are never listed.
    pub changed: Vec<(usize, HostArray)>,
    /// Set in [`Mode::Out`].
    pub out: Option<OutFacts>,
}

/// How a backend treated `out`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OutFacts {
    /// Whether the call returned the very array that it was given.
    pub is_result: bool,
    /// Whether the elements between those of a strided `out` kept their values.
    pub neighbours_intact: bool,
}

/// What a reproducer shows.
#[derive(Debug, Clone, Copy)]
pub enum Fault<'a> {
    /// The call raises, panics or crashes.
    Fails,
    /// The call has not returned after this many seconds.
    Hangs(f64),
    /// The value is wrong.
    Wrong(&'a Mismatch),
    /// The call changes the input at this place in `Call::arrays`.
    Changes(usize),
    /// The result is not the array given as `out`.
    OutIsNotResult,
    /// The call writes between the elements of a strided `out`.
    OutSpills,
}
