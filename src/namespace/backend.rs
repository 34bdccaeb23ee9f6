//! What strategies need from an array library.

use crate::{
    Result,
    array::{DTypeSet, Data, HostArray, Layout, Shape, View},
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

    /// [`Backend::asarray`] from the parts of a [`HostArray`]. Overriding it spares tiny arrays a move.
    #[inline]
    fn asarray_of(&self, shape: &Shape, data: Data) -> Result<Self::Array> {
        self.asarray(HostArray::new(shape.clone(), data))
    }

    /// The values of an array, in row-major order.
    fn to_host(&self, array: &Self::Array) -> Result<HostArray>;

    /// A view of an array, made by the library's own indexing; `None` if it has no such view.
    fn view(&self, _base: Self::Array, _view: &View) -> Result<Option<Self::Array>> {
        Ok(None)
    }

    /// An array with these values, in their layout if the library has it and else contiguous.
    fn build(&self, values: HostArray) -> Result<Self::Array> {
        if !matches!(values.layout(), Layout::Contiguous)
            && let Some(view) = laid_out(self, &values)?
        {
            return Ok(view);
        }
        self.asarray(values)
    }
}

/// The backend's view with the values' layout, if it has one and that holds the right values.
fn laid_out<B: Backend>(backend: &B, values: &HostArray) -> Result<Option<B::Array>> {
    let Some((base, view)) = values.base_and_view() else { return Ok(None) };
    let Some(array) = backend.view(backend.asarray(base)?, &view)? else { return Ok(None) };
    Ok((backend.to_host(&array)? == *values).then_some(array))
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
