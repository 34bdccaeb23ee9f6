//! Plain data: dtypes, shapes, indices, layouts, arrays in host memory, and calls.

mod call;
mod data;
mod dtype;
mod host;
mod index;
mod layout;
mod matrix;
mod scalar;
mod shape;

pub use call::{Call, Value};
pub use data::{Data, Element};
pub(crate) use data::{each_data, each_dtype};
pub use dtype::{DType, DTypeSet, FloatInfo, Kind};
pub use host::HostArray;
pub use index::{Index, IndexItem, Slice, Stride};
pub use layout::{Layout, View};
pub(crate) use matrix::{Matrix, binade};
pub use scalar::Scalar;
pub use shape::{MAX_DIMS, MAX_ELEMENTS, Offsets, Shape};
