//! One entry of the catalogue.

use std::{fmt, sync::Arc};

use super::{Scope, Version, cases::Pooled};
use crate::{
    DType, DTypeSet, Error, Result, Shape, array::Call, engine::Source, verdict::Expected,
};

type Generator = dyn Fn(&mut dyn Source, &Op, &Scope) -> Result<Call> + Send + Sync;
type Reference = dyn Fn(&Call, &Scope) -> Option<Expected> + Send + Sync;
type Bench = dyn Fn(&mut dyn Source, &Op, &Shape, DType) -> Result<Vec<Call>> + Send + Sync;

/// What a parameter takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    /// An array, a scalar or nested sequences.
    ArrayLike,
    /// An array exactly.
    Array,
    /// An array exactly, or a tuple of them, that receives the result.
    OutArray,
    /// Anything that is not an array, or a sequence of arrays.
    Other,
}

/// A parameter of an op.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Param {
    /// The name in the standard.
    pub name: String,
    /// What it takes.
    pub kind: ParamKind,
    /// The default as Python source, if the parameter is optional.
    pub default: Option<String>,
}

/// Everything about one op. Fuzzing, benchmarks, coverage and the docs all read it.
#[derive(Clone)]
pub struct Op {
    /// The name in the standard, such as `add`, `__add__` or `linalg.solve`.
    pub name: String,
    /// Other names that libraries give it.
    pub aliases: Vec<String>,
    /// The chapter that lists it.
    pub chapter: String,
    /// The version of the standard that added it; `None` if it is not in the standard.
    pub since: Option<Version>,
    /// The parameters in order.
    pub params: Vec<Param>,
    /// The dtypes of its main input, or of its result if it takes no array.
    pub dtypes: DTypeSet,
    /// Whether it writes to its first argument, which is then its result.
    pub in_place: bool,
    generator: Option<Arc<Generator>>,
    reference: Option<Arc<Reference>>,
    gradient: Option<Arc<Reference>>,
    bench: Option<Arc<Bench>>,
    out_suits: fn(&Call) -> bool,
    slow_to_compile: bool,
}

impl Op {
    /// An op that has been in the standard from the start and takes every dtype.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            aliases: Vec::new(),
            chapter: String::new(),
            since: Some(Version::FIRST),
            params: Vec::new(),
            dtypes: DTypeSet::ALL,
            in_place: false,
            generator: None,
            reference: None,
            gradient: None,
            bench: None,
            out_suits: |_| true,
            slow_to_compile: false,
        }
    }

    /// Adds another name.
    pub fn alias(mut self, name: &str) -> Self {
        self.aliases.push(name.into());
        self
    }

    /// Sets the year of the version that added it.
    pub fn since(self, year: u16) -> Self {
        Self { since: Some(Version(year)), ..self }
    }

    /// Marks it as not in the standard.
    pub fn nonstandard(self) -> Self {
        Self { since: None, ..self }
    }

    /// Appends a required parameter.
    pub fn param(mut self, name: &str, kind: ParamKind) -> Self {
        self.params.push(Param { name: name.into(), kind, default: None });
        self
    }

    /// Appends a required parameter that takes an array.
    pub fn array(self, name: &str) -> Self {
        self.param(name, ParamKind::Array)
    }

    /// Appends a required parameter that takes no array.
    pub fn other(self, name: &str) -> Self {
        self.param(name, ParamKind::Other)
    }

    /// Appends an optional parameter, with its default as Python source.
    pub fn keyword(self, name: &str, default: &str) -> Self {
        self.optional(name, ParamKind::Other, default)
    }

    /// Appends NumPy's `out`, which is checked on the backends that offer it.
    pub fn out(self) -> Self {
        self.optional("out", ParamKind::OutArray, "None")
    }

    /// Appends `out`, which is checked only on the calls that pass a test.
    pub fn out_when(self, out_suits: fn(&Call) -> bool) -> Self {
        Self { out_suits, ..self.out() }
    }

    /// Appends an optional parameter of any kind.
    pub fn optional(mut self, name: &str, kind: ParamKind, default: &str) -> Self {
        self.params.push(Param { name: name.into(), kind, default: Some(default.into()) });
        self
    }

    /// Sets the dtypes.
    pub fn dtypes(self, dtypes: DTypeSet) -> Self {
        Self { dtypes, ..self }
    }

    /// Marks it as writing to its first argument.
    pub fn in_place(self) -> Self {
        Self { in_place: true, ..self }
    }

    /// Marks it as many kernels on a backend that compiles, where it then gets fewer structures.
    pub fn slow_to_compile(self) -> Self {
        Self { slow_to_compile: true, ..self }
    }

    /// Sets the generator of valid calls. It starts from [`Op::call`].
    pub fn generator(
        self,
        generator: impl Fn(&mut dyn Source, &Op, &Scope) -> Result<Call> + Send + Sync + 'static,
    ) -> Self {
        Self { generator: Some(Arc::new(generator)), ..self }
    }

    /// Sets the reference. It returns `None` for a call on which the standard is silent.
    pub fn reference(
        self,
        reference: impl Fn(&Call, &Scope) -> Option<Expected> + Send + Sync + 'static,
    ) -> Self {
        Self { reference: Some(Arc::new(reference)), ..self }
    }

    /// Sets the reference for the gradient of `sum(result)`: a tuple with one array for each
    /// real floating-point array in [`Call::arrays`]. It returns `None` where there is none.
    pub fn gradient(
        self,
        gradient: impl Fn(&Call, &Scope) -> Option<Expected> + Send + Sync + 'static,
    ) -> Self {
        Self { gradient: Some(Arc::new(gradient)), ..self }
    }

    /// Sets the maker of calls to time: ordinary values in the op's domain, one call per variant.
    pub fn bench(
        self,
        bench: impl Fn(&mut dyn Source, &Op, &Shape, DType) -> Result<Vec<Call>> + Send + Sync + 'static,
    ) -> Self {
        Self { bench: Some(Arc::new(bench)), ..self }
    }

    /// A call of this op, without arguments so far.
    pub fn call(&self) -> Call {
        Call::new(&*self.name)
    }

    /// Its name, and then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    /// Whether it goes by this name.
    pub fn is_named(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    /// Whether `out` may be added to this call. See [`Op::out_when`].
    pub fn takes_out(&self, call: &Call) -> bool {
        (self.out_suits)(call)
    }

    /// Whether it has a reference for its gradient.
    pub fn has_gradient(&self) -> bool {
        self.gradient.is_some()
    }

    /// Whether it has calls to time.
    pub fn has_bench(&self) -> bool {
        self.bench.is_some()
    }

    /// Whether the scope's version has the op, and the scope has a dtype for it.
    pub fn fits(&self, scope: &Scope) -> bool {
        self.since <= Some(scope.api_version) && !scope.usable(self.dtypes).is_empty()
    }

    /// Draws a valid call. The error is a rejection if the scope leaves none of the kind drawn.
    pub fn generate(&self, source: &mut dyn Source, scope: &Scope) -> Result<Call> {
        let generator = self.generator.as_ref().ok_or_else(|| {
            Error::invalid(format_args!("op {:?} has no generator; give it one", self.name))
        })?;
        match scope.shape_pool {
            Some(pool) => {
                generator(&mut Pooled::new(source, pool, self.slow_to_compile)?, self, scope)
            }
            None => generator(source, self, scope),
        }
    }

    /// The acceptable results of a call.
    pub fn expected(&self, call: &Call, scope: &Scope) -> Expected {
        self.reference.as_ref().and_then(|it| it(call, scope)).unwrap_or(Expected::Unspecified)
    }

    /// The acceptable gradients of a call, if it has any. See [`Op::gradient`].
    pub fn expected_gradient(&self, call: &Call, scope: &Scope) -> Option<Expected> {
        self.gradient.as_ref()?(call, scope)
    }

    /// The calls to time at a shape and a dtype; none if the op has no benchmark for them.
    pub fn bench_calls(
        &self,
        source: &mut dyn Source,
        shape: &Shape,
        dtype: DType,
    ) -> Result<Vec<Call>> {
        match &self.bench {
            Some(bench) if self.dtypes.contains(dtype) => bench(source, self, shape, dtype),
            _ => Ok(Vec::new()),
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Op({self})")
    }
}

impl fmt::Display for Op {
    /// Writes the signature.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params = self.params.iter().map(|param| match &param.default {
            Some(default) => format!("{}={default}", param.name),
            None => param.name.clone(),
        });
        write!(f, "{}({})", self.name, params.collect::<Vec<_>>().join(", "))
    }
}
