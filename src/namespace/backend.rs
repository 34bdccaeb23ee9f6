//! What strategies need from an array library.

use crate::{
    Result,
    array::{DTypeSet, HostArray, View},
};

/// How to load a backend.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The device for all arrays, or `None` for the library's default.
    pub device: Option<String>,
    /// The threads that the library may use for one op, or `None` for its default.
    pub threads: Option<usize>,
    /// Whether this process is xpcheck's own, so that the library's global settings may change.
    pub own_process: bool,
}

/// An array library. A value of it is cheap to clone, and nothing about it is global.
pub trait Backend: Clone + 'static {
    /// The library's array, of any dtype.
    type Array: std::fmt::Debug;

    /// The name in messages and reports.
    fn name(&self) -> &str;

    /// The dtypes that the library stores exactly.
    fn dtypes(&self) -> DTypeSet;

    /// A fresh, contiguous array with these values.
    fn asarray(&self, values: HostArray) -> Result<Self::Array>;

    /// The values of an array, in row-major order.
    fn to_host(&self, array: &Self::Array) -> Result<HostArray>;

    /// A view of an array, made by the library's own indexing; `None` if it has no such view.
    fn view(&self, _base: Self::Array, _view: &View) -> Result<Option<Self::Array>> {
        Ok(None)
    }

    /// An array with these values, in their layout if the library has it and else contiguous.
    fn build(&self, values: HostArray) -> Result<Self::Array> {
        if let Some((base, view)) = values.base_and_view()
            && let Some(array) = self.view(self.asarray(base)?, &view)?
            && self.to_host(&array)? == values
        {
            return Ok(array);
        }
        self.asarray(values)
    }
}

/// No library at all: arrays stay [`HostArray`]s, which any backend can build later.
#[derive(Debug, Clone, Copy, Default)]
pub struct Host;

impl Backend for Host {
    type Array = HostArray;

    fn name(&self) -> &str {
        "host"
    }

    fn dtypes(&self) -> DTypeSet {
        DTypeSet::ALL
    }

    fn asarray(&self, values: HostArray) -> Result<HostArray> {
        Ok(values)
    }

    fn to_host(&self, array: &HostArray) -> Result<HostArray> {
        Ok(array.clone())
    }

    fn build(&self, values: HostArray) -> Result<HostArray> {
        Ok(values)
    }
}
