//! Moving whole arrays in and out of Python, without NumPy. All unsafe code of the crate is here.
#![allow(unsafe_code)]

pub(super) mod buffer;
pub(super) mod dlpack;

use crate::{
    Result,
    array::{DType, Data, HostArray, Shape},
};

/// Copies an array out of foreign memory. Strides are in bytes; `None` means row-major.
///
/// # Safety
/// Each element that the shape and strides address from `first` must be readable.
unsafe fn gather(
    first: *const u8,
    dtype: DType,
    shape: Shape,
    strides: Option<Vec<isize>>,
) -> Result<HostArray> {
    let (size, width) = (shape.checked_size()?, dtype.itemsize());
    let row_major = |strides: &Vec<isize>| {
        let mut axes = shape.iter().zip(strides).zip(shape.strides());
        axes.all(|((&side, &stride), plain)| side == 1 || stride == plain * width as isize)
    };
    // SAFETY: it is called only on runs of whole elements, for which the caller vouches.
    let bytes = |offset, len| unsafe { std::slice::from_raw_parts(first.offset(offset), len) };
    let data = match strides.filter(|strides| !row_major(strides)) {
        _ if size == 0 => Data::from_bytes(dtype, &[]),
        None => Data::from_bytes(dtype, bytes(0, size * width)),
        Some(strides) => {
            let mut packed = Vec::with_capacity(size * width);
            for offset in shape.offsets(0, &strides) {
                packed.extend_from_slice(bytes(offset as isize, width));
            }
            Data::from_bytes(dtype, &packed)
        }
    };
    Ok(HostArray::new(shape, data?))
}

/// The items of a C array, which may be null if it is empty.
///
/// # Safety
/// A pointer that is not null must lead to `len` items that outlive the slice.
unsafe fn items<'a, T>(pointer: *const T, len: usize) -> &'a [T] {
    // SAFETY: the caller vouches for it.
    if pointer.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(pointer, len) } }
}
