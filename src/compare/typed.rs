//! `compare` for Rust functions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Comparison, Side, Sides, Tolerance};
use crate::{
    Backend, Error, Generate, HostArray, Result,
    array::{Call, Value},
    engine::Source,
};

/// What a strategy for [`Compare`] may give: a [`HostArray`], or a tuple or vector of them.
pub trait Inputs {
    /// The arrays in order.
    fn into_arrays(self) -> Vec<HostArray>;
}

impl Inputs for HostArray {
    fn into_arrays(self) -> Vec<HostArray> {
        vec![self]
    }
}

impl Inputs for Vec<HostArray> {
    fn into_arrays(self) -> Vec<HostArray> {
        self
    }
}

impl Inputs for (HostArray, HostArray) {
    fn into_arrays(self) -> Vec<HostArray> {
        vec![self.0, self.1]
    }
}

impl Inputs for (HostArray, HostArray, HostArray) {
    fn into_arrays(self) -> Vec<HostArray> {
        vec![self.0, self.1, self.2]
    }
}

/// Runs functions on several backends, or against a trusted one, on the same bits.
///
/// A side that also takes `float64` gets a tighter allowance, since its rounding can be measured.
///
/// ```
/// use ndarray::arr0;
/// use xpcheck::{DType, backends::Typed, compare::Compare, namespace::Host, strategies_namespace};
///
/// let vectors = strategies_namespace(Host).arrays(DType::Float32, 20);
/// let comparison = Compare::new(vectors)
///     .reference(Typed::<f32>::default(), |x| arr0(x[0].sum()).into_dyn())
///     .side("backwards", Typed::<f32>::default(), |x| {
///         arr0(x[0].as_slice().unwrap().iter().rev().sum()).into_dyn()
///     })
///     .assert();
/// assert!(comparison.judged > 200);
/// ```
#[must_use = "nothing is compared until `run` or `assert`"]
pub struct Compare<'a, G> {
    strategy: G,
    sides: Sides<'a>,
    max_examples: usize,
    seed: u64,
}

fn side<'a, B: Backend>(
    name: &str,
    backend: B,
    function: impl Fn(&[B::Array]) -> B::Array + 'a,
) -> Side<'a> {
    Side::new(name, move |call| {
        let build = |array: &HostArray| match array.dtype() {
            dtype if backend.dtypes().contains(dtype) => backend.build(array.clone()),
            dtype => Err(Error::rejected(format_args!("{} has no dtype {dtype}", backend.name()))),
        };
        let arrays: Vec<_> = call.arrays().into_iter().map(build).collect::<Result<_>>()?;
        match catch_unwind(AssertUnwindSafe(|| function(&arrays))) {
            Ok(result) => Ok(Ok(Value::Array(backend.to_host(&result)?))),
            Err(panic) => Ok(Err(format!("a panic: {}", crate::error::panic_text(&*panic)))),
        }
    })
}

impl<'a, G: Generate<Value: Inputs>> Compare<'a, G> {
    /// Draws the inputs from a strategy of the [`Host`](crate::namespace::Host) namespace.
    pub fn new(strategy: G) -> Self {
        Self { strategy, sides: Sides::default(), max_examples: 256, seed: 0 }
    }

    /// Adds a function to test, which gets the inputs as this backend's arrays.
    pub fn side<B: Backend>(
        mut self,
        name: &str,
        backend: B,
        function: impl Fn(&[B::Array]) -> B::Array + 'a,
    ) -> Self {
        self.sides.sides.push(side(name, backend, function));
        self
    }

    /// Sets the function that the others are held against.
    pub fn reference<B: Backend>(
        mut self,
        backend: B,
        function: impl Fn(&[B::Array]) -> B::Array + 'a,
    ) -> Self {
        self.sides.reference = Some(side("the reference", backend, function));
        self
    }

    /// Replaces the measured allowance by `absolute + relative * |trusted|`.
    pub fn tolerance(mut self, relative: f64, absolute: f64) -> Self {
        self.sides.tolerance = Some(Tolerance { relative, absolute });
        self
    }

    /// The number of examples; by default 256.
    pub fn max_examples(self, max_examples: usize) -> Self {
        Self { max_examples, ..self }
    }

    /// The seed; by default 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Compares. It is an error if nothing could be checked.
    pub fn run(&self) -> Result<Comparison> {
        let generate = |source: &mut dyn Source| {
            Ok(self
                .strategy
                .generate(source)?
                .into_arrays()
                .into_iter()
                .fold(Call::new(""), Call::arg))
        };
        self.sides.run(&generate, &generate, self.max_examples, self.seed)
    }

    /// Compares, and panics on a mismatch or an error.
    #[track_caller]
    pub fn assert(&self) -> Comparison {
        match self.run() {
            Ok(Comparison { mismatch: Some(mismatch), .. }) => panic!("{mismatch}"),
            Ok(comparison) => comparison,
            Err(error) => panic!("{error}"),
        }
    }
}
