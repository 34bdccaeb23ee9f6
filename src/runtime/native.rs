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

impl Refusal {
    /// The reason, as an error.
    pub fn into_error(self) -> Error {
        let (Self::Unsupported(text) | Self::Failed(text)) = self;
        Error::backend(text)
    }
}

/// A Rust backend whose ops can be checked and timed.
pub trait CallOps: Backend {
    /// Whether [`CallOps::gradient`] is implemented.
    const HAS_GRADIENTS: bool = false;

    /// Whether the library has the op of this name in the standard.
    fn supports(&self, op: &str) -> bool;

    /// Makes the call. An in-place op returns the new value of its first argument.
    fn call(&self, call: &Call<Self::Array>) -> Result<Value<Self::Array>, Refusal>;

    /// A tuple: the gradient of `sum(result)` by each real floating-point array of the call.
    fn gradient(&self, _call: &Call<Self::Array>) -> Result<Value<Self::Array>, Refusal> {
        Err(Refusal::Unsupported(format!("{} has no gradients", self.name())))
    }

    /// The call as it is timed. Override this to leave the adapter's own work out.
    fn prepare(&self, call: Call<Self::Array>) -> Result<Prepared<'_>, Refusal> {
        Ok(repeatable(self, call, Self::call))
    }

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
    fn reproducer(&self, call: &Call, _mode: Mode, _fault: Fault<'_>) -> String {
        format!("// {call:?}\n")
    }
}

type Method<B> =
    fn(&B, &Call<<B as Backend>::Array>) -> Result<Value<<B as Backend>::Array>, Refusal>;

fn repeatable<B: CallOps>(backend: &B, call: Call<B::Array>, method: Method<B>) -> Prepared<'_> {
    Box::new(move || {
        backend.wait(&black_box(method(backend, black_box(&call)).map_err(Refusal::into_error)?))
    })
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
            has_gradients: B::HAS_GRADIENTS,
            flushes_subnormals: false,
            boolean_indexing: true,
            data_dependent_shapes: true,
        };
        Self { backend, info }
    }

    fn returned(&self, op: &Op, call: &Call, method: Method<B>) -> Result<Returned, Refusal> {
        let arguments = call
            .try_map(|array| self.backend.build(array.clone()))
            .map_err(|error| Refusal::Unsupported(error.to_string()))?;
        let value =
            method(&self.backend, &arguments)?.try_map(&mut |array| self.backend.to_host(array))?;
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

    fn modes(&self, op: &Op) -> Vec<Mode> {
        if B::HAS_GRADIENTS && op.has_gradient() { vec![Mode::Gradient] } else { Vec::new() }
    }

    fn run(&self, op: &Op, call: &Call, mode: Mode) -> Outcome {
        let method = match mode {
            Mode::Plain => B::call,
            Mode::Gradient => B::gradient,
            Mode::Out(_) => {
                return Outcome::Unsupported(format!("{} has no `out`", self.info.name));
            }
        };
        match catch_unwind(AssertUnwindSafe(|| self.returned(op, call, method))) {
            Ok(Ok(returned)) => Outcome::Returned(returned),
            Ok(Err(Refusal::Unsupported(reason))) => Outcome::Unsupported(reason),
            Ok(Err(Refusal::Failed(message))) => Outcome::Raised(message),
            Err(panic) => Outcome::Panicked(crate::error::panic_text(&*panic).into()),
        }
    }

    fn reproducer(&self, _op: &Op, call: &Call, mode: Mode, fault: Fault<'_>) -> String {
        self.backend.reproducer(call, mode, fault)
    }

    fn prepare<'a>(&'a self, _op: &Op, call: &Call, mode: Mode) -> Result<Prepared<'a>> {
        let arguments = call.try_map(|array| self.backend.build(array.clone()))?;
        match mode {
            Mode::Gradient => Ok(repeatable(&self.backend, arguments, B::gradient)),
            _ => self.backend.prepare(arguments).map_err(Refusal::into_error),
        }
    }

    fn has_function(&self, name: &str) -> bool {
        self.backend.supports(name)
    }
}
