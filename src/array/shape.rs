//! Shapes, broadcasting, and walking over strided positions.

use std::{fmt, ops};

use smallvec::SmallVec;

use crate::{Error, Result};

/// The most axes that a strategy gives an array.
pub const MAX_DIMS: usize = 32;

/// The most elements that a strategy gives an array. Past it, it refuses before allocating.
pub const MAX_ELEMENTS: usize = 1 << 28;

/// The lengths of an array's axes. It derefs to `[usize]`.
#[derive(Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape(SmallVec<[usize; 4]>);

impl Clone for Shape {
    /// One copy of the sides; the derived form pushes them one by one.
    #[inline]
    fn clone(&self) -> Self {
        self[..].into()
    }
}

impl Shape {
    /// The number of elements, saturating at `usize::MAX`.
    #[inline]
    pub fn size(&self) -> usize {
        self.iter().fold(1, |size: usize, &side| size.saturating_mul(side))
    }

    /// The number of elements, or an error if the shape is past the limits.
    #[inline]
    pub fn checked_size(&self) -> Result<usize> {
        let size = self.size();
        let extent = || self.iter().fold(1, |size: usize, &side| size.saturating_mul(side.max(1)));
        if size <= MAX_ELEMENTS
            && self.len() <= MAX_DIMS
            && (size > 0 || extent() <= isize::MAX as usize)
        {
            return Ok(size);
        }
        Err(Error::invalid(format_args!(
            "shape {self} is past the limit of {MAX_ELEMENTS} elements and {MAX_DIMS} axes; \
             use fewer or shorter axes"
        )))
    }

    /// Appends an axis.
    #[inline]
    pub fn push(&mut self, side: usize) {
        self.0.push(side);
    }

    /// This shape with one axis at another length.
    pub fn with_side(&self, axis: usize, side: usize) -> Self {
        let mut shape = self.clone();
        shape[axis] = side;
        shape
    }

    /// The axis that a possibly negative number names, if there is one.
    pub fn axis(&self, axis: i64) -> Option<usize> {
        let ndim = self.len() as i64;
        (-ndim..ndim).contains(&axis).then(|| axis.rem_euclid(ndim) as usize)
    }

    /// The shape that both broadcast to, if there is one.
    pub fn broadcast(&self, other: &[usize]) -> Option<Self> {
        let side = |shape: &[usize], back: usize| shape.iter().rev().nth(back).map_or(1, |&n| n);
        (0..self.len().max(other.len()))
            .rev()
            .map(|back| match (side(self, back), side(other, back)) {
                (1, n) | (n, 1) => Some(n),
                (n, m) => (n == m).then_some(n),
            })
            .collect()
    }

    /// The index, one entry per axis, of the element at a row-major position.
    pub fn unravel(&self, mut position: usize) -> Vec<usize> {
        let mut index = vec![0; self.len()];
        for (entry, side) in index.iter_mut().zip(self.iter()).rev() {
            (position, *entry) = (position / side, position % side);
        }
        index
    }

    /// The row-major strides, in elements.
    pub fn strides(&self) -> Vec<isize> {
        let mut strides = vec![1isize; self.len()];
        for axis in (1..self.len()).rev() {
            strides[axis - 1] = strides[axis].saturating_mul(self[axis] as isize);
        }
        strides
    }

    /// The position `start + index · strides` of each index of this shape, in row-major order.
    pub fn offsets(&self, start: usize, strides: &[isize]) -> Offsets {
        let axes = self.iter().zip(strides).map(|(&side, &stride)| (0, side, stride)).collect();
        Offsets { axes, next: start as isize, left: self.size() }
    }

    /// For each element of `target`, its position in an array of this shape broadcast to it.
    pub fn broadcast_offsets(&self, target: &Self) -> Offsets {
        let mut strides = vec![0; target.len() - self.len()];
        let own = self.iter().zip(self.strides());
        strides.extend(own.map(|(&side, stride)| if side == 1 { 0 } else { stride }));
        target.offsets(0, &strides)
    }
}

/// The iterator of [`Shape::offsets`].
#[derive(Debug, Clone)]
pub struct Offsets {
    /// The index, length and stride of each axis.
    axes: Vec<(usize, usize, isize)>,
    next: isize,
    left: usize,
}

impl Iterator for Offsets {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.left = self.left.checked_sub(1)?;
        let current = self.next;
        for (index, side, stride) in self.axes.iter_mut().rev() {
            *index += 1;
            self.next += *stride;
            if index < side {
                break;
            }
            self.next -= *stride * *side as isize;
            *index = 0;
        }
        Some(current as usize)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Offsets {}

impl ops::Deref for Shape {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        &self.0
    }
}

impl ops::DerefMut for Shape {
    fn deref_mut(&mut self) -> &mut [usize] {
        &mut self.0
    }
}

impl FromIterator<usize> for Shape {
    fn from_iter<I: IntoIterator<Item = usize>>(sides: I) -> Self {
        Self(sides.into_iter().collect())
    }
}

impl From<&[usize]> for Shape {
    #[inline]
    fn from(sides: &[usize]) -> Self {
        Self(SmallVec::from_slice(sides))
    }
}

impl<const N: usize> From<[usize; N]> for Shape {
    fn from(sides: [usize; N]) -> Self {
        sides[..].into()
    }
}

impl From<Vec<usize>> for Shape {
    fn from(sides: Vec<usize>) -> Self {
        sides[..].into()
    }
}

impl fmt::Display for Shape {
    /// Writes a Python tuple.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides: Vec<_> = self.iter().map(usize::to_string).collect();
        write!(f, "({}{})", sides.join(", "), if self.len() == 1 { "," } else { "" })
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", &self[..])
    }
}
