//! ndarray's arrays at one element type, and optionally one rank.

use std::marker::PhantomData;

use ndarray::{Array, ArrayD, Axis, Dimension, Ix2, IxDyn};

use super::Ndarray;
use crate::{
    Error, Result,
    array::{DTypeSet, Data, Element, HostArray, Shape, View},
    namespace::{Arrays, Backend, Built, Namespace},
    strategies::{Given, Matrices},
};

/// The backend whose arrays are `ndarray::Array<T, D>`.
#[derive(Debug)]
pub struct Typed<T, D = IxDyn>(PhantomData<fn() -> (T, D)>);

impl<T, D> Default for Typed<T, D> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T, D> Clone for Typed<T, D> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T: Element, D: Dimension + 'static> Backend for Typed<T, D> {
    type Array = Array<T, D>;

    fn name(&self) -> &str {
        "ndarray"
    }

    fn dtypes(&self) -> DTypeSet {
        T::DTYPE.into()
    }

    fn asarray(&self, values: HostArray) -> Result<Array<T, D>> {
        let (shape, data) = values.into_parts();
        self.asarray_of(&shape, data)
    }

    #[inline(always)]
    fn asarray_of(&self, shape: &Shape, data: Data) -> Result<Array<T, D>> {
        if let Some(rank) = D::NDIM.filter(|&rank| rank != shape.len()) {
            return Err(Error::invalid(format_args!(
                "shape {shape} does not have the {rank} axes of the array type; draw shapes of that rank"
            )));
        }
        let dtype = data.dtype();
        let values = T::vec_of(data)
            .ok_or_else(|| Error::invalid(format_args!("{dtype} is not {}", T::DTYPE)))?;
        // ndarray checks a shape of fixed rank several times faster.
        match shape[..] {
            [_] => Array::from_vec(values).into_dimensionality(),
            [rows, columns] => {
                Array::from_shape_vec((rows, columns), values).and_then(Array::into_dimensionality)
            }
            _ => Array::from_shape_vec(&shape[..], values).and_then(Array::into_dimensionality),
        }
        .map_err(Error::backend)
    }

    fn to_host(&self, array: &Array<T, D>) -> Result<HostArray> {
        let values =
            array.as_slice().map_or_else(|| array.iter().copied().collect(), <[T]>::to_vec);
        Ok(HostArray::new(array.shape(), values))
    }

    fn view(&self, base: Array<T, D>, view: &View) -> Result<Option<Array<T, D>>> {
        view_of(base.into_dyn(), view)
            .map(|array| array.into_dimensionality().map_err(Error::backend))
            .transpose()
    }
}

/// An owned array has any strides but zero.
fn view_of<T>(mut base: ArrayD<T>, view: &View) -> Option<ArrayD<T>> {
    match view {
        View::PermuteDims(axes) => Some(base.permuted_axes(&axes[..])),
        View::Slice { axis, slice } => {
            let (start, step) =
                (slice.start.unwrap_or(0) as isize, slice.step.unwrap_or(1) as isize);
            base.slice_axis_inplace(Axis(*axis), ndarray::Slice::new(start, None, step));
            Some(base)
        }
        View::BroadcastTo(_) | View::Rechunk(_) => None,
    }
}

impl Namespace<Ndarray> {
    /// Like [`Namespace::arrays`], but the values are `ndarray::ArrayD<T>`.
    pub fn arrays_of<T: Element>(&self, shape: impl Into<Given<Shape>>) -> Arrays<Typed<T>> {
        self.arrays(T::DTYPE, shape).on(Typed::default())
    }

    /// Like [`Namespace::matrices`], but the values are `ndarray::Array2<T>`.
    pub fn matrices_of<T: Element>(
        &self,
        shape: impl Into<Given<Shape>>,
    ) -> Built<Typed<T, Ix2>, Matrices> {
        self.matrices(T::DTYPE, shape).on(Typed::default())
    }
}

impl<T: Element> Arrays<Typed<T>> {
    /// Gives the arrays a fixed rank: `.dimensionality::<Ix2>()` makes them `Array2<T>`.
    pub fn dimensionality<D: Dimension + 'static>(self) -> Arrays<Typed<T, D>> {
        self.on(Typed::default())
    }
}
