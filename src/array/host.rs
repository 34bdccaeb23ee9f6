//! An array in our own memory, which belongs to no backend.

use std::fmt;

use super::{DType, Data, Element, Layout, Offsets, Scalar, Shape, each_data};
use crate::{Result, error::require};

/// Values in row-major order, their shape, and the layout that a backend should give them.
///
/// Equality is that of [`Scalar`] on each element, and ignores the layout.
#[derive(Clone)]
pub struct HostArray {
    shape: Shape,
    data: Data,
    layout: Layout,
}

impl HostArray {
    /// A contiguous array. Panics unless the data has exactly the shape's size.
    #[inline]
    #[track_caller]
    pub fn new(shape: impl Into<Shape>, data: impl Into<Data>) -> Self {
        let (shape, data) = (shape.into(), data.into());
        assert!(shape.size() == data.len(), "{} elements do not fill shape {shape}", data.len());
        Self { shape, data, layout: Layout::Contiguous }
    }

    /// An array of the given values, cast to a dtype. Panics unless they fill the shape.
    #[track_caller]
    pub fn from_scalars(
        dtype: DType,
        shape: impl Into<Shape>,
        values: impl IntoIterator<Item = Scalar>,
    ) -> Self {
        Self::new(shape, Data::from_scalars(dtype, values))
    }

    /// An array with one value, cast to a dtype, everywhere.
    pub fn full(dtype: DType, shape: impl Into<Shape>, value: Scalar) -> Self {
        let shape = shape.into();
        let data = Data::full(dtype, shape.size(), value);
        Self::new(shape, data)
    }

    /// Sets the layout. [`Layout::Broadcast`] repeats the first entry along its axis.
    pub fn with_layout(mut self, layout: Layout) -> Result<Self> {
        require!(layout.fits(&self.shape), "{layout:?} does not fit shape {}", self.shape);
        if let Layout::Broadcast { axis } = layout {
            self = self.take(axis, &vec![0; self.shape[axis]]);
        }
        Ok(Self { layout, ..self })
    }

    /// The dtype of the elements.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.data.dtype()
    }

    /// The lengths of the axes.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.data.len()
    }

    /// The layout that a backend should give the array.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The elements in row-major order, whatever the layout.
    #[inline]
    pub fn data(&self) -> &Data {
        &self.data
    }

    /// The shape and the elements, without a copy.
    #[inline]
    pub fn into_parts(self) -> (Shape, Data) {
        (self.shape, self.data)
    }

    /// The elements, if they have type `T`.
    pub fn as_slice<T: Element>(&self) -> Option<&[T]> {
        T::slice_of(&self.data)
    }

    /// The element at a row-major position.
    #[inline]
    pub fn get(&self, position: usize) -> Scalar {
        self.data.get(position)
    }

    /// The elements in row-major order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Scalar> + DoubleEndedIterator + Clone {
        self.data.iter()
    }

    /// A contiguous copy, cast as by [`Scalar::cast`].
    pub fn cast(&self, dtype: DType) -> Self {
        Self::new(self.shape.clone(), self.data.cast(dtype))
    }

    /// The same elements, contiguous, in another shape. Panics if the sizes differ.
    #[track_caller]
    pub fn reshape(self, shape: impl Into<Shape>) -> Self {
        Self::new(shape, self.data)
    }

    /// A contiguous array of the elements at `start + index · strides`.
    pub fn strided(&self, shape: Shape, start: usize, strides: &[isize]) -> Self {
        let offsets = shape.offsets(start, strides);
        self.gather(shape, offsets)
    }

    /// A contiguous copy whose axis `i` is this array's axis `axes[i]`.
    pub fn permute_dims(&self, axes: &[usize]) -> Self {
        let strides = self.shape.strides();
        let strides: Vec<_> = axes.iter().map(|&axis| strides[axis]).collect();
        self.strided(axes.iter().map(|&axis| self.shape[axis]).collect(), 0, &strides)
    }

    /// A contiguous copy in a shape that this array broadcasts to.
    pub fn broadcast_to(&self, shape: &Shape) -> Self {
        self.gather(shape.clone(), self.shape.broadcast_offsets(shape))
    }

    /// A contiguous copy of the given entries along an axis.
    pub fn take(&self, axis: usize, entries: &[usize]) -> Self {
        let shape = self.shape.with_side(axis, entries.len());
        if shape.size() == 0 {
            return Self::full(self.dtype(), shape, false.into());
        }
        let inner: usize = self.shape[axis + 1..].iter().product();
        let data: Data = each_data!(&self.data, values => {
            let mut taken = Vec::with_capacity(shape.size());
            for slab in values.chunks_exact(self.shape[axis] * inner) {
                if inner == 1 {
                    taken.extend(entries.iter().map(|&entry| slab[entry]));
                } else {
                    for &entry in entries {
                        taken.extend_from_slice(&slab[entry * inner..][..inner]);
                    }
                }
            }
            taken.into()
        });
        Self::new(shape, data)
    }

    fn gather(&self, shape: Shape, offsets: Offsets) -> Self {
        let data: Data = each_data!(&self.data, values => offsets.map(|at| values[at]).collect::<Vec<_>>().into());
        Self::new(shape, data)
    }

    /// Writes values of this array's dtype to the given row-major positions.
    pub(super) fn scatter(&mut self, offsets: Offsets, values: &Data) {
        fn write<T: Element>(target: &mut [T], offsets: Offsets, values: &Data) {
            let values = T::slice_of(values).expect("the dtypes are equal");
            offsets.zip(values).for_each(|(at, &value)| target[at] = value);
        }
        each_data!(&mut self.data, target => write(target, offsets, values));
    }

    fn write_nested(&self, f: &mut fmt::Formatter<'_>, axis: usize, row: usize) -> fmt::Result {
        let Some(&side) = self.shape.get(axis) else {
            return match &self.data {
                // The shortest text that reads back as this float32, not as its f64.
                Data::Float32(values) => write!(f, "{:?}", values[row]),
                Data::Complex64(values) if !values[row].im.is_nan() => {
                    write!(f, "{:?}{:+?}j", values[row].re, values[row].im)
                }
                data => write!(f, "{}", data.get(row)),
            };
        };
        let edge = match self.ndim() - axis {
            _ if self.size() <= 64 => side,
            1 | 2 => 3,
            3 | 4 => 1,
            _ => return write!(f, "[{}, ...]", Row(self, axis + 1, row * side)),
        };
        f.write_str("[")?;
        for entry in (0..side.min(edge)).chain(side.saturating_sub(edge).max(edge)..side) {
            let gap = match entry {
                0 => "",
                _ if entry > edge && entry == side - edge => ", ..., ",
                _ => ", ",
            };
            write!(f, "{gap}{}", Row(self, axis + 1, row * side + entry))?;
        }
        f.write_str("]")
    }
}

/// The part of an array from an axis on, at a row-major position among such parts.
struct Row<'a>(&'a HostArray, usize, usize);

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write_nested(f, self.1, self.2)
    }
}

impl PartialEq for HostArray {
    fn eq(&self, other: &Self) -> bool {
        self.shape == other.shape && self.data == other.data
    }
}

impl fmt::Display for HostArray {
    /// Writes nested lists, with the middle of a large array left out.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.size() == 0 { f.write_str("[]") } else { self.write_nested(f, 0, 0) }
    }
}

impl fmt::Debug for HostArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "array({self}, dtype={}, shape={}", self.dtype(), self.shape)?;
        if self.layout != Layout::Contiguous {
            write!(f, ", layout={:?}", self.layout)?;
        }
        f.write_str(")")
    }
}
