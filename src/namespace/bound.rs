//! The strategies of one backend.

use std::ops::RangeBounds;

use super::{Arrays, Backend, Built};
use crate::{
    array::{DType, DTypeSet, Shape},
    strategies::{
        self, ArrayShapes, Axes, BooleanMasks, BroadcastableShapes, DTypes, Elements, Given,
        Indices, IntegerArrayIndices, Matrices, MutuallyBroadcastableShapes, Permutations,
        PromotableDTypes, ReshapeTargets, SignatureShapes, Slices, TupleAxes,
    },
};

/// The strategies for a backend's arrays.
///
/// ```
/// use proptest::prelude::*;
/// use xpcheck::{backends::Ndarray, strategies_namespace};
///
/// let xps = strategies_namespace(Ndarray);
/// proptest!(|(x in xps.arrays_of::<i32>(xps.array_shapes()).elements(-9..=9))| {
///     prop_assert_eq!(x.t().sum(), x.sum());
/// });
/// ```
pub fn strategies_namespace<B: Backend>(backend: B) -> Namespace<B> {
    Namespace { backend }
}

/// What [`strategies_namespace`] returns. It is as cheap to clone as its backend.
#[derive(Debug, Clone)]
pub struct Namespace<B> {
    backend: B,
}

macro_rules! dtype_groups {
    ($($(#[$doc:meta])* $name:ident: $group:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> DTypes {
            self.dtypes(DTypeSet::$group)
        }
    )*};
}

macro_rules! plain {
    ($($name:ident($($argument:ident: $type:ty),*) -> $strategy:ty;)*) => {$(
        #[doc = concat!("See [`strategies::", stringify!($name), "`].")]
        pub fn $name(&self, $($argument: $type),*) -> $strategy {
            strategies::$name($($argument),*)
        }
    )*};
}

impl<B: Backend> Namespace<B> {
    /// The backend that makes the arrays.
    pub fn backend(&self) -> &B {
        &self.backend
    }

    /// Those dtypes of a set that the backend has. [`DTypes::missing`] names the others.
    pub fn dtypes(&self, group: DTypeSet) -> DTypes {
        strategies::dtypes(group).among(self.backend.dtypes())
    }

    dtype_groups! {
        /// The standard's 13 dtypes.
        scalar_dtypes: STANDARD;
        /// `bool`.
        boolean_dtypes: BOOL;
        /// Integers, floats and complex dtypes.
        numeric_dtypes: NUMERIC;
        /// Integers and floats.
        real_dtypes: REAL;
        /// Signed integers.
        integer_dtypes: SIGNED;
        /// Unsigned integers.
        unsigned_integer_dtypes: UNSIGNED;
        /// `float32` and `float64`; with `.sizes([16])`, `float16` and `bfloat16`.
        floating_dtypes: FLOAT;
        /// `complex64` and `complex128`.
        complex_dtypes: COMPLEX;
    }

    /// Pairs of the standard's dtypes that promote with each other.
    pub fn promotable_dtypes(&self) -> PromotableDTypes {
        self.scalar_dtypes().promotable()
    }

    /// Single values of a dtype.
    pub fn from_dtype(&self, dtype: DType) -> Elements {
        Elements::of(dtype)
    }

    /// Dense, contiguous arrays. The dtype and the shape are each a value or a strategy.
    /// They shrink toward a small shape and zeros.
    pub fn arrays(
        &self,
        dtype: impl Into<Given<DType>>,
        shape: impl Into<Given<Shape>>,
    ) -> Arrays<B> {
        Arrays::new(self.backend.clone(), dtype.into(), shape.into())
    }

    /// The backend's arrays from any strategy of [`HostArray`](crate::HostArray)s.
    pub fn build<G>(&self, plain: G) -> Built<B, G> {
        Built { backend: self.backend.clone(), plain }
    }

    /// See [`strategies::integer_array_indices`].
    pub fn integer_array_indices(&self, shape: impl Into<Shape>) -> Built<B, IntegerArrayIndices> {
        self.build(strategies::integer_array_indices(shape))
    }

    /// See [`strategies::matrices`]. The dtype and the shape are each a value or a strategy.
    pub fn matrices(
        &self,
        dtype: impl Into<Given<DType>>,
        shape: impl Into<Given<Shape>>,
    ) -> Built<B, Matrices> {
        self.build(strategies::matrices(dtype, shape))
    }

    /// See [`strategies::boolean_masks`].
    pub fn boolean_masks(&self, shape: impl Into<Shape>) -> Built<B, BooleanMasks> {
        self.build(strategies::boolean_masks(shape))
    }

    plain! {
        array_shapes() -> ArrayShapes;
        broadcastable_shapes(shape: impl Into<Shape>) -> BroadcastableShapes;
        mutually_broadcastable_shapes(count: usize) -> MutuallyBroadcastableShapes;
        signature_shapes(signature: &str) -> SignatureShapes;
        reshape_targets(shape: impl Into<Shape>) -> ReshapeTargets;
        axes(ndim: usize) -> Axes;
        valid_tuple_axes(ndim: usize) -> TupleAxes;
        permutations(len: usize) -> Permutations;
        slices(side: usize) -> Slices;
        indices(shape: impl Into<Shape>) -> Indices;
    }
}

/// Gives a bound strategy the builder methods of the plain one inside it.
macro_rules! forward {
    ($($plain:ident { $($name:ident($($argument:ident: $type:ty),*);)* })*) => {$(
        impl<B> Built<B, $plain> {$(
            #[doc = concat!("See [`", stringify!($plain), "::", stringify!($name), "`].")]
            pub fn $name(self, $($argument: $type),*) -> Self {
                self.with(|plain| plain.$name($($argument),*))
            }
        )*}
    )*};
}

forward! {
    IntegerArrayIndices {
        result_shape(shape: impl Into<Given<Shape>>);
        dtype(dtype: impl Into<Given<DType>>);
    }
    Matrices {
        symmetric();
        hermitian();
        lower_triangular();
        upper_triangular();
        positive_definite();
        invertible();
        max_condition(limit: f64);
    }
    BooleanMasks {
        dims(range: impl RangeBounds<usize>);
    }
}
