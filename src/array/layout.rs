//! How an array lies in a backend's memory.

use super::{HostArray, Shape, Slice};

/// How a backend should lay an array out. It never changes the array's values.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "check", serde(rename_all = "lowercase"))]
#[allow(missing_docs)]
pub enum Layout {
    /// Row-major, without gaps.
    #[default]
    Contiguous,
    /// The axes are stored in this order, the slowest first.
    Transposed { order: Vec<usize> },
    /// Every `step`-th element along an axis of a larger array.
    Stepped { axis: usize, step: usize },
    /// Stored backwards along an axis.
    Reversed { axis: usize },
    /// A larger array without its first `by` elements along an axis.
    Offset { axis: usize, by: usize },
    /// Stride zero along an axis, on which the values repeat.
    Broadcast { axis: usize },
    /// Cut into chunks of at most these sides, on backends that have chunks.
    Chunked { sides: Vec<usize> },
}

/// The one call of a backend that turns a contiguous base array into a [`Layout`].
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum View {
    /// `permute_dims(base, axes)`.
    PermuteDims(Vec<usize>),
    /// `base[:, ..., slice, ...]`, with the slice on this axis. Only `start` and `step` are set.
    Slice { axis: usize, slice: Slice },
    /// `broadcast_to(base, shape)`.
    BroadcastTo(Shape),
    /// `base.rechunk(sides)`.
    Rechunk(Vec<usize>),
}

impl Layout {
    /// Whether an array of this shape can be laid out so.
    pub fn fits(&self, shape: &[usize]) -> bool {
        match self {
            Self::Contiguous => true,
            Self::Transposed { order } => {
                order.len() == shape.len() && (0..shape.len()).all(|axis| order.contains(&axis))
            }
            Self::Stepped { axis, step } => *axis < shape.len() && (1..=16).contains(step),
            Self::Offset { axis, by } => *axis < shape.len() && *by <= 16,
            Self::Reversed { axis } | Self::Broadcast { axis } => *axis < shape.len(),
            Self::Chunked { sides } => sides.len() == shape.len() && !sides.contains(&0),
        }
    }
}

impl HostArray {
    /// A contiguous array, and the view of it that has this array's values and layout.
    /// `None` if this array is contiguous itself.
    pub fn base_and_view(&self) -> Option<(HostArray, View)> {
        let sliced =
            |axis, start, step| View::Slice { axis, slice: Slice { start, stop: None, step } };
        let side = |axis: usize| self.shape()[axis];
        Some(match *self.layout() {
            Layout::Contiguous => return None,
            Layout::Transposed { ref order } => {
                let mut inverse = vec![0; order.len()];
                order.iter().enumerate().for_each(|(place, &axis)| inverse[axis] = place);
                (self.permute_dims(order), View::PermuteDims(inverse))
            }
            Layout::Stepped { axis, step } => {
                let base = self.padded(axis, side(axis) * step, 0, step);
                (base, sliced(axis, None, Some(step as i64)))
            }
            Layout::Offset { axis, by } => {
                (self.padded(axis, side(axis) + by, by, 1), sliced(axis, Some(by as i64), None))
            }
            Layout::Reversed { axis } => {
                let backwards: Vec<_> = (0..side(axis)).rev().collect();
                (self.take(axis, &backwards), sliced(axis, None, Some(-1)))
            }
            Layout::Broadcast { axis } => (
                self.take(axis, &[0][..side(axis).min(1)]),
                View::BroadcastTo(self.shape().clone()),
            ),
            Layout::Chunked { ref sides } => {
                (self.clone().reshape(self.shape().clone()), View::Rechunk(sides.clone()))
            }
        })
    }

    /// Spreads the values along a longer axis. The gaps hold 7, which shows if it is read.
    fn padded(&self, axis: usize, side: usize, start: usize, step: usize) -> Self {
        let shape = self.shape().with_side(axis, side);
        let mut strides = shape.strides();
        let first = start * strides[axis] as usize;
        strides[axis] *= step as isize;
        let mut base = Self::full(self.dtype(), shape, 7.into());
        base.scatter(self.shape().offsets(first, &strides), self.data());
        base
    }
}
