//! The runtime of any Rust backend.

use std::{
    hint::black_box,
    panic::{AssertUnwindSafe, catch_unwind},
};

use super::{Fault, Info, Mode, Outcome, Prepared, Returned, Runtime};
use crate::{
    Backend, Error, Result,
    array::{Call, Value},
    ops::{DefaultDtypes, Op},
};

/// Why a Rust backend gave no result. Any error converts to [`Refusal::Failed`] with `?`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    /// The library has nothing for this op, dtype or argument. Not a fault.
    Unsupported(String),
    /// The library returned an error.
    Failed(String),
}

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Failed(error.to_string())
    }
}

/// A Rust backend whose ops can be checked and timed.
pub trait CallOps: Backend {
    /// Whether the library has the op of this name in the standard.
    fn supports(&self, op: &str) -> bool;

    /// Makes the call. An in-place op returns the new value of its first argument.
    fn call(&self, call: &Call<Self::Array>) -> Result<Value<Self::Array>, Refusal>;

    /// The version of the library.
    fn version(&self) -> String {
        "unknown".into()
    }

    /// The dtypes that the library picks when none is asked for.
    fn defaults(&self) -> DefaultDtypes {
        DefaultDtypes::default()
    }

    /// Waits for work that is still under way.
    fn wait(&self, _result: &Value<Self::Array>) -> Result<()> {
        Ok(())
    }

    /// A Rust program that shows the fault. By default, the call in a comment.
    fn reproducer(&self, call: &Call, _fault: Fault<'_>) -> String {
        format!("// {call:?}\n")
    }
}

/// The [`Runtime`] of a [`CallOps`] backend.
#[derive(Debug, Clone)]
pub struct Native<B> {
    backend: B,
    info: Info,
}

impl<B: CallOps> Native<B> {
    /// Wraps a backend.
    pub fn new(backend: B) -> Self {
        let info = Info {
            name: backend.name().into(),
            version: backend.version(),
            dtypes: backend.dtypes(),
            devices: vec!["cpu".into()],
            api_version: None,
            defaults: backend.defaults(),
            notes: Vec::new(),
            compiles_per_shape: false,
            has_gradients: false,
            boolean_indexing: true,
            data_dependent_shapes: true,
        };
        Self { backend, info }
    }

    fn returned(&self, op: &Op, call: &Call) -> Result<Returned, Refusal> {
        let arguments = call
            .try_map(|array| self.backend.build(array.clone()))
            .map_err(|error| Refusal::Unsupported(error.to_string()))?;
        let value =
            self.backend.call(&arguments)?.try_map(&mut |array| self.backend.to_host(array))?;
        let mut changed = Vec::new();
        let inputs = call.arrays().into_iter().zip(arguments.arrays()).enumerate();
        for (place, (before, input)) in inputs.skip(op.in_place.into()) {
            let after = self.backend.to_host(input)?;
            if after != *before {
                changed.push((place, after));
            }
        }
        Ok(Returned { value, changed, out: None })
    }
}

impl<B: CallOps> Runtime for Native<B> {
    fn info(&self) -> &Info {
        &self.info
    }

    fn supports(&self, op: &Op) -> bool {
        self.backend.supports(&op.name)
    }

    fn run(&self, op: &Op, call: &Call, mode: Mode) -> Outcome {
        if mode != Mode::Plain {
            return Outcome::Unsupported(format!("{} has no `out` or gradients", self.info.name));
        }
        match catch_unwind(AssertUnwindSafe(|| self.returned(op, call))) {
            Ok(Ok(returned)) => Outcome::Returned(returned),
            Ok(Err(Refusal::Unsupported(reason))) => Outcome::Unsupported(reason),
            Ok(Err(Refusal::Failed(message))) => Outcome::Raised(message),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                Outcome::Panicked(text.or(panic.downcast_ref().copied()).unwrap_or("panic").into())
            }
        }
    }

    fn reproducer(&self, _op: &Op, call: &Call, _mode: Mode, fault: Fault<'_>) -> String {
        self.backend.reproducer(call, fault)
    }

    fn prepare<'a>(&'a self, _op: &Op, call: &Call, mode: Mode) -> Result<Prepared<'a>> {
        if mode != Mode::Plain {
            return Err(Error::backend(format_args!("{} has no gradients", self.info.name)));
        }
        let arguments = call.try_map(|array| self.backend.build(array.clone()))?;
        Ok(Box::new(move || match self.backend.call(black_box(&arguments)) {
            Ok(result) => self.backend.wait(&black_box(result)),
            Err(Refusal::Unsupported(text) | Refusal::Failed(text)) => Err(Error::backend(text)),
        }))
    }

    fn has_function(&self, name: &str) -> bool {
        self.backend.supports(name)
    }
}
