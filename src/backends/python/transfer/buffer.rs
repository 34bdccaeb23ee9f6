//! Python's buffer protocol, in both directions.

use std::{
    ffi::{CStr, c_int, c_long},
    ptr::null_mut,
    sync::atomic::{AtomicPtr, Ordering},
};

use pyo3::{exceptions::PyBufferError, ffi, prelude::*, types::PyMemoryView};
use smallvec::SmallVec;

use super::{gather, items};
use crate::{
    Error, Result,
    array::{DType, DTypeSet, Data, HostArray, Kind, each_data},
};

/// Elements that Python may read and write. Rust only keeps them alive.
#[pyclass(frozen, module = "xpcheck")]
struct Buffer {
    data: Data,
    first: AtomicPtr<u8>,
    /// The sides, then the strides in bytes.
    axes: SmallVec<[isize; 8]>,
}

#[pymethods]
impl Buffer {
    unsafe fn __getbuffer__(
        this: Bound<'_, Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        let Self { data, first, axes } = this.get();
        let dtype = data.dtype();
        let format = format(dtype).filter(|_| flags & ffi::PyBUF_FULL_RO == ffi::PyBUF_FULL_RO);
        let format = format.ok_or_else(|| PyBufferError::new_err("use the memoryview"))?;
        let (shape, strides) = axes.split_at(axes.len() / 2);
        let pointer =
            |axes: &[isize]| if axes.is_empty() { null_mut() } else { axes.as_ptr() as _ };
        let mut filled = ffi::Py_buffer::new();
        filled.buf = first.load(Ordering::Relaxed).cast();
        filled.len = (data.len() * dtype.itemsize()) as isize;
        filled.itemsize = dtype.itemsize() as isize;
        filled.readonly = 0;
        filled.ndim = shape.len() as c_int;
        filled.format = format.as_ptr().cast_mut();
        (filled.shape, filled.strides) = (pointer(shape), pointer(strides));
        filled.obj = this.into_ptr();
        // SAFETY: Python passes a view to fill. Its pointers lead into the frozen `obj`.
        unsafe { view.write(filled) };
        Ok(())
    }
}

/// The `struct` format of a dtype, in the letter that NumPy itself uses.
fn format(dtype: DType) -> Option<&'static CStr> {
    let long = size_of::<c_long>() == 8;
    Some(match dtype {
        DType::Bool => c"?",
        DType::Int8 => c"b",
        DType::Int16 => c"h",
        DType::Int32 => c"i",
        DType::Int64 if long => c"l",
        DType::Int64 => c"q",
        DType::UInt8 => c"B",
        DType::UInt16 => c"H",
        DType::UInt32 => c"I",
        DType::UInt64 if long => c"L",
        DType::UInt64 => c"Q",
        DType::Float16 => c"e",
        DType::Float32 => c"f",
        DType::Float64 => c"d",
        DType::Complex64 => c"Zf",
        DType::Complex128 => c"Zd",
        DType::BFloat16 => return None,
    })
}

fn parse_format(format: &[u8], itemsize: usize) -> Option<DType> {
    let own_order = if cfg!(target_endian = "little") { b'<' } else { b'>' };
    let letters = match format {
        [order, rest @ ..] if [b'@', b'=', own_order].contains(order) => rest,
        letters => letters,
    };
    let kind = match letters {
        b"?" => Kind::Bool,
        b"b" | b"h" | b"i" | b"l" | b"q" | b"n" => Kind::Signed,
        b"B" | b"H" | b"I" | b"L" | b"Q" | b"N" => Kind::Unsigned,
        b"e" | b"f" | b"d" => Kind::Float,
        b"Zf" | b"Zd" | b"F" | b"D" => Kind::Complex,
        _ => return None,
    };
    // `float16` comes before `bfloat16`, which has no letter.
    DTypeSet::ALL.iter().find(|dtype| dtype.kind() == kind && dtype.itemsize() == itemsize)
}

/// A writable `memoryview` that owns the array's elements. Nothing is copied.
pub fn offer(py: Python<'_>, array: HostArray) -> PyResult<Bound<'_, PyAny>> {
    let (shape, mut data) = array.into_parts();
    let mut axes: SmallVec<[isize; 8]> =
        shape.iter().chain(&*shape).map(|&side| side as isize).collect();
    let mut stride = data.dtype().itemsize() as isize;
    for entry in axes[shape.len()..].iter_mut().rev() {
        (*entry, stride) = (stride, stride * (*entry).max(1));
    }
    let first = AtomicPtr::new(each_data!(&mut data, values => values.as_mut_ptr().cast()));
    Ok(PyMemoryView::from(Bound::new(py, Buffer { data, first, axes })?.as_any())?.into_any())
}

/// Whether the object's type has the buffer protocol.
pub fn is_exported_by(object: &Bound<'_, PyAny>) -> bool {
    // SAFETY: the object is alive, and this thread is attached.
    unsafe { ffi::PyObject_CheckBuffer(object.as_ptr()) == 1 }
}

/// Copies an object's buffer. PyO3's own readers refuse 0-d arrays.
pub fn read(object: &Bound<'_, PyAny>) -> Result<HostArray> {
    let mut view = ffi::Py_buffer::new();
    // SAFETY: the object is alive, and the view stays in place until it is released.
    if unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut view, ffi::PyBUF_RECORDS_RO) } != 0 {
        return Err(PyErr::fetch(object.py()).into());
    }
    // SAFETY: until its release the exporter keeps valid the view's format, its `ndim` sides and
    // strides, and the elements that they address.
    unsafe {
        let format = if view.format.is_null() { c"B" } else { CStr::from_ptr(view.format) };
        let axes = |pointer: *mut isize| items(pointer, view.ndim as usize);
        let shape = axes(view.shape).iter().map(|&side| side as usize).collect();
        let strides = (!view.strides.is_null()).then(|| axes(view.strides).to_vec());
        let array = match parse_format(format.to_bytes(), view.itemsize as usize) {
            Some(dtype) => gather(view.buf.cast(), dtype, shape, strides),
            None => Err(Error::backend(format_args!("buffer format {format:?} is no known dtype"))),
        };
        ffi::PyBuffer_Release(&mut view);
        array
    }
}
