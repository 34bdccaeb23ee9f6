//! An array's lanes, copied so that each is one run of elements.

use super::numerics::Lanes;
use crate::{HostArray, Shape, array::Call};

/// The elements of an array, lane after lane.
pub(super) struct Runs {
    /// The lanes that they are.
    pub lanes: Lanes,
    /// The elements, on one axis.
    pub values: HostArray,
    /// The number of elements in a lane.
    pub len: usize,
    /// The number of lanes.
    pub count: usize,
}

impl Runs {
    fn new(x: &HostArray, lanes: Lanes) -> Self {
        let values =
            HostArray::new([x.size()], x.data().take(&lanes.positions().collect::<Vec<_>>()));
        Self { values, len: lanes.length(), count: lanes.kept().size(), lanes }
    }

    /// The runs along one axis, if the array has it.
    pub fn along(x: &HostArray, axis: usize) -> Option<Self> {
        Some(Self::new(x, Lanes::new(x.shape(), &[axis as i64])?))
    }

    /// The runs of a reduction with `axis` and `keepdims`, and the shape of its result.
    pub fn reduced(call: &Call) -> Option<(Self, Shape)> {
        let x = call.array(0)?;
        Lanes::of_reduction(x, call).map(|(lanes, shape)| (Self::new(x, lanes), shape))
    }

    /// The positions of one lane in `values`.
    pub fn range(&self, lane: usize) -> std::ops::Range<usize> {
        lane * self.len..(lane + 1) * self.len
    }

    /// Moves numbers that are arranged like `values` to the row-major positions of those.
    pub fn restore(&self, numbers: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut restored = vec![0; self.values.size()];
        self.lanes.positions().zip(numbers).for_each(|(at, number)| restored[at] = number);
        restored
    }
}
