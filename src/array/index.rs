//! What goes between the square brackets.

use super::HostArray;

/// A Python slice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "check", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs)]
pub struct Slice {
    pub start: Option<i64>,
    pub stop: Option<i64>,
    pub step: Option<i64>,
}

/// The positions that a slice selects on one axis: `len` of them, `step` apart, from `start`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Stride {
    pub start: usize,
    pub step: isize,
    pub len: usize,
}

impl Slice {
    /// The positions selected on an axis of the given length, by Python's rules.
    /// Panics if the step is zero.
    pub fn resolve(self, side: usize) -> Stride {
        let (side, step) = (side as i64, self.step.unwrap_or(1));
        let (first, last) = if step > 0 { (0, side) } else { (side - 1, -1) };
        let place = |at: i64| {
            if at < 0 { at.saturating_add(side) } else { at }
                .clamp(first.min(last), first.max(last))
        };
        let (start, stop) = (self.start.map_or(first, place), self.stop.map_or(last, place));
        let len = (((stop - start) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs());
        Stride {
            start: if len == 0 { 0 } else { start as usize },
            step: step as isize,
            len: len as usize,
        }
    }
}

/// One entry of an index.
#[derive(Debug, Clone, PartialEq)]
pub enum IndexItem {
    /// One position, counted from the end if negative.
    Int(i64),
    /// A range of positions.
    Slice(Slice),
    /// Every axis that no other entry names.
    Ellipsis,
    /// A new axis of length one.
    NewAxis,
    /// An integer array or a boolean mask.
    Array(HostArray),
}

/// A whole index. It derefs to its entries.
#[derive(Debug, Clone, PartialEq)]
pub struct Index {
    /// The entries, from the first axis on.
    pub items: Vec<IndexItem>,
    /// Whether the only entry stands alone, `x[0]`, and not in a tuple, `x[(0,)]`.
    pub bare: bool,
}

impl std::ops::Deref for Index {
    type Target = [IndexItem];

    fn deref(&self) -> &[IndexItem] {
        &self.items
    }
}
