//! Fitting a recorded block to the smaller shape that a replay asks for.

use crate::array::{HostArray, Scalar, Shape};

/// Which elements of a block survive when an axis gets shorter.
/// One window serves a whole replay, so operands that share the axis stay aligned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Window {
    /// All but a range of entries, which starts here or as near as it can.
    Without(usize),
    /// The elements other than the simplest, packed at the front in row-major order.
    Packed,
    /// The front, with elements other than the simplest moved in from beyond the new end.
    Folded,
}

impl Window {
    pub(super) const FRONT: Self = Self::Without(usize::MAX);
    pub(super) const BACK: Self = Self::Without(0);

    /// The array in another shape. Room that it cannot fill holds `blank`.
    pub(super) fn fit(self, old: &HostArray, shape: &Shape, blank: Scalar) -> HostArray {
        let filled = || old.iter().enumerate().filter(|&(_, value)| value != blank);
        let blanks = || HostArray::full(old.dtype(), shape.clone(), blank).into_parts().1;
        if old.size() == shape.size() {
            return old.clone().reshape(shape.clone());
        }
        if old.size() == 0 || shape.size() == 0 {
            return HostArray::new(shape.clone(), blanks());
        }
        let ndim = old.ndim().max(shape.len());
        let (from, to) = (with_rank(old.shape(), shape, ndim), with_rank(shape, old.shape(), ndim));
        let data = match self {
            Self::Without(start) => {
                let mut array = old.clone().reshape(from.clone());
                for axis in (0..ndim).filter(|&axis| from[axis] != to[axis]) {
                    let removed = from[axis].saturating_sub(to[axis]);
                    let entry =
                        |at: usize| if at < start { at } else { at + removed }.min(from[axis] - 1);
                    array = array.take(axis, &(0..to[axis]).map(entry).collect::<Vec<_>>());
                }
                array.into_parts().1
            }
            Self::Packed => {
                let mut data = blanks();
                (0..data.len()).zip(filled()).for_each(|(at, (_, value))| data.set(at, value));
                data
            }
            Self::Folded => {
                let (mut data, strides) = (blanks(), to.strides());
                for (mut position, value) in filled() {
                    let mut at = 0;
                    for axis in (0..ndim).rev() {
                        at += (position % from[axis]).min(to[axis] - 1) * strides[axis] as usize;
                        position /= from[axis];
                    }
                    data.set(at, value);
                }
                data
            }
        };
        HostArray::new(shape.clone(), data)
    }
}

/// A shape with ones put in where `other` seems to have the axes that it lacks.
fn with_rank(shape: &Shape, other: &Shape, ndim: usize) -> Shape {
    let mut missing = ndim - shape.len();
    let mut sides = shape.iter().copied().peekable();
    (0..ndim)
        .map(|axis| {
            if missing > 0 && sides.peek() != other.get(axis) {
                missing -= 1;
                return 1;
            }
            sides.next().unwrap_or(1)
        })
        .collect()
}
