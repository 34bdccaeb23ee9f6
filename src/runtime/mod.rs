//! Running the catalogue's ops on a backend, whatever its language.

mod native;
mod outcome;
mod registry;

pub use native::{CallOps, Native, Refusal};
pub use outcome::{Fault, Mode, Out, OutFacts, Outcome, Returned};
pub use registry::{Entry, Registry};

pub use crate::namespace::Options;
use crate::{
    Result,
    array::{Call, DTypeSet},
    ops::{DefaultDtypes, Op, Scope, Version},
};

/// What is known of a loaded backend.
#[derive(Debug, Clone)]
pub struct Info {
    /// The name on the command line and in reports.
    pub name: String,
    /// The version of the library.
    pub version: String,
    /// The dtypes that it stores exactly.
    pub dtypes: DTypeSet,
    /// The devices that it offers.
    pub devices: Vec<String>,
    /// The version of the standard that it claims to follow.
    pub api_version: Option<Version>,
    /// The dtypes that it picks when none is asked for.
    pub defaults: DefaultDtypes,
    /// What a reader of its results should know, such as a compatibility layer in use.
    pub notes: Vec<String>,
    /// Whether each new shape costs a compilation, so that cases should reuse shapes.
    pub compiles_per_shape: bool,
    /// Whether [`Mode::Gradient`] works on it.
    pub has_gradients: bool,
    /// Whether its arithmetic takes subnormal numbers for zero.
    pub flushes_subnormals: bool,
    /// Whether it can index with masks.
    pub boolean_indexing: bool,
    /// Whether it has ops whose result's shape depends on the values.
    pub data_dependent_shapes: bool,
}

impl Info {
    /// All that the backend can take. One that claims no version is held to the latest.
    pub fn scope(&self) -> Scope {
        Scope {
            dtypes: self.dtypes,
            api_version: self.api_version.unwrap_or(Version::LATEST),
            defaults: self.defaults,
            flushes_subnormals: self.flushes_subnormals,
            boolean_indexing: self.boolean_indexing,
            data_dependent_shapes: self.data_dependent_shapes,
            ..Scope::default()
        }
    }
}

/// A call whose inputs are on the device. Each run makes the call once and waits for the result.
pub type Prepared<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

/// A backend that runs ops. Arguments and results are plain data.
///
/// A Rust library implements [`CallOps`] and gets this through [`Native`].
pub trait Runtime {
    /// What is known of the backend.
    fn info(&self) -> &Info;

    /// Whether the backend has the op, under its name or an alias.
    fn supports(&self, op: &Op) -> bool;

    /// The modes besides [`Mode::Plain`] that the backend offers for an op.
    fn modes(&self, _op: &Op) -> Vec<Mode> {
        Vec::new()
    }

    /// Makes the call on fresh copies of its arrays.
    fn run(&self, op: &Op, call: &Call, mode: Mode) -> Outcome;

    /// A program in the backend's language that fails as long as the call shows the fault.
    fn reproducer(&self, op: &Op, call: &Call, mode: Mode, fault: Fault<'_>) -> String;

    /// Puts the inputs on the device, for timing. The mode is plain or gradient.
    fn prepare<'a>(&'a self, op: &Op, call: &Call, mode: Mode) -> Result<Prepared<'a>>;

    /// Like [`Runtime::prepare`], through the library's compiler; `None` if it has none.
    /// The first run compiles.
    fn prepare_compiled<'a>(
        &'a self,
        _op: &Op,
        _call: &Call,
        _mode: Mode,
    ) -> Result<Option<Prepared<'a>>> {
        Ok(None)
    }

    /// Whether the backend has a function of NumPy's, such as `linalg.lstsq`.
    fn has_function(&self, name: &str) -> bool;
}
