//! The runs of elements that an op along some axes takes together.

use crate::{HostArray, Shape, array::Call};

/// An array whose chosen axes are moved last, so that each lane is one run of elements.
pub(super) struct Lanes {
    /// The lanes, one after the other.
    pub values: HostArray,
    /// The number of elements in a lane.
    pub len: usize,
    /// The number of lanes.
    pub count: usize,
    /// The axis of the original array that each axis of `values` came from.
    order: Vec<usize>,
}

impl Lanes {
    /// The lanes of an array along distinct axes.
    pub fn new(array: &HostArray, axes: &[usize]) -> Self {
        let mut order: Vec<_> = (0..array.ndim()).filter(|axis| !axes.contains(axis)).collect();
        let size = |axes: &[usize]| axes.iter().map(|&axis| array.shape()[axis]).product();
        let (count, len) = (size(&order), size(axes));
        order.extend(axes);
        let values = if order.is_sorted() { array.clone() } else { array.permute_dims(&order) };
        Self { values, len, count, order }
    }

    /// The lanes of a reduction with `axis` and `keepdims`, and the shape of its result.
    pub fn reduced(call: &Call) -> Option<(Self, Shape)> {
        let x = call.array(0)?;
        let (axes, keepdims) = (call.axes_or_all(x.ndim())?, call.flag("keepdims", false));
        let sides = x.shape().iter().enumerate().filter_map(|(axis, &side)| {
            if axes.contains(&axis) { keepdims.then_some(1) } else { Some(side) }
        });
        Some((Self::new(x, &axes), sides.collect()))
    }

    /// The positions of one lane in `values`.
    pub fn range(&self, lane: usize) -> std::ops::Range<usize> {
        lane * self.len..(lane + 1) * self.len
    }

    /// Moves the axes of an array that is arranged like `values` back to their places.
    pub fn restore(&self, array: HostArray) -> HostArray {
        if self.order.is_sorted() {
            return array;
        }
        let mut inverse: Vec<_> = (0..self.order.len()).collect();
        inverse.sort_by_key(|&place| self.order[place]);
        array.permute_dims(&inverse)
    }
}
