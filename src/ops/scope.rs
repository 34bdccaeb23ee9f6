//! What a backend can take, and what a run asks for.

use std::{fmt, str::FromStr};

use crate::{DType, DTypeSet, Error, array::Kind};

/// A version of the standard, by its year: `Version(2025)` is `2025.12`.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
pub struct Version(pub u16);

impl Version {
    /// The first version.
    pub const FIRST: Self = Self(2021);
    /// The newest version that the catalogue knows.
    pub const LATEST: Self = Self(2025);
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.12", self.0)
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (first, latest) = (Self::FIRST, Self::LATEST);
        (first.0..=latest.0).map(Self).find(|known| known.to_string() == text).ok_or_else(|| {
            Error::invalid(format_args!(
                "{text:?} is not a version of the standard; use one from {first} to {latest}"
            ))
        })
    }
}

/// The dtypes that a backend picks when a call names none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs)]
pub struct DefaultDtypes {
    pub real: DType,
    pub complex: DType,
    pub integer: DType,
    pub index: DType,
}

impl DefaultDtypes {
    /// The default dtype of a kind. That of unsigned integers is as wide as that of signed ones.
    pub fn of(self, kind: Kind) -> DType {
        match kind {
            Kind::Bool => DType::Bool,
            Kind::Signed => self.integer,
            Kind::Unsigned if self.integer == DType::Int32 => DType::UInt32,
            Kind::Unsigned => DType::UInt64,
            Kind::Float => self.real,
            Kind::Complex => self.complex,
        }
    }
}

impl Default for DefaultDtypes {
    fn default() -> Self {
        let (real, complex) = (DType::Float64, DType::Complex128);
        Self { real, complex, integer: DType::Int64, index: DType::Int64 }
    }
}

/// What a backend can take, and what a run asks for. Generators stay inside it.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scope {
    /// The dtypes that the backend has and that the run asks for.
    pub dtypes: DTypeSet,
    /// The version of the standard that the backend is held to.
    pub api_version: Version,
    /// The backend's default dtypes.
    pub defaults: DefaultDtypes,
    /// The most elements in one array.
    pub max_size: usize,
    /// For a backend that compiles anew for each shape: the seed of a small pool of structures.
    /// Cases then repeat their dtypes, shapes and keywords, with fresh values.
    pub shape_pool: Option<u64>,
    /// Keywords that the backend rejects, and that cases therefore leave out.
    pub left_out: Vec<String>,
    /// Whether the backend's arithmetic takes subnormal numbers for zero.
    pub flushes_subnormals: bool,
    /// Whether the backend can index with masks.
    pub boolean_indexing: bool,
    /// Whether the backend has ops whose result's shape depends on the values.
    pub data_dependent_shapes: bool,
}

impl Scope {
    /// Whether the backend is held to the version of this year or a later one.
    pub fn since(&self, year: u16) -> bool {
        self.api_version >= Version(year)
    }

    /// Those of the dtypes that cases may use. Complex numbers came with version 2022.12.
    pub fn usable(&self, dtypes: DTypeSet) -> DTypeSet {
        let too_new = if self.since(2022) { DTypeSet::EMPTY } else { DTypeSet::COMPLEX };
        self.dtypes.intersection(dtypes).without(too_new)
    }

    /// Whether cases may use a keyword.
    pub fn allows(&self, keyword: &str) -> bool {
        !self.left_out.iter().any(|name| name == keyword)
    }
}

impl Default for Scope {
    fn default() -> Self {
        Self {
            dtypes: DTypeSet::ALL,
            api_version: Version::LATEST,
            defaults: DefaultDtypes::default(),
            max_size: 1 << 17,
            shape_pool: None,
            left_out: Vec::new(),
            flushes_subnormals: false,
            boolean_indexing: true,
            data_dependent_shapes: true,
        }
    }
}
