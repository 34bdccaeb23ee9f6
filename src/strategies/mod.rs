//! Strategies for plain data. They need no backend; [`crate::namespace`] binds them to one.

mod axes;
mod broadcasting;
mod contents;
mod dtypes;
mod elements;
mod given;
mod indices;
mod landmarks;
mod layouts;
mod matrices;
mod profiles;
mod shapes;
mod signatures;

pub use axes::{Axes, Permutations, TupleAxes, axes, permutations, valid_tuple_axes};
pub use broadcasting::{
    BroadcastShapes, BroadcastableShapes, MutuallyBroadcastableShapes, broadcastable_shapes,
    mutually_broadcastable_shapes,
};
pub use contents::{Contents, Supply};
pub use dtypes::{DTypes, PromotableDTypes, dtypes, promotable_dtypes};
pub use elements::Elements;
pub use given::Given;
pub use indices::{
    BooleanMasks, Indices, IntegerArrayIndices, Slices, boolean_masks, indices,
    integer_array_indices, slices,
};
pub use layouts::{Layouts, layouts};
pub use matrices::{Matrices, MatrixConstraints, matrices};
pub use profiles::Profile;
pub use shapes::{ArrayShapes, ReshapeTargets, array_shapes, edge_side, reshape_targets};
pub use signatures::{SignatureShapes, signature_shapes};
