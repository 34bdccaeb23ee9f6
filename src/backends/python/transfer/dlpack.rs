//! DLPack on the CPU, in both directions. The structs mirror `dlpack.h`.

use std::{
    ffi::{CStr, c_void},
    ptr::NonNull,
};

use pyo3::{
    exceptions::PyTypeError,
    ffi, intern,
    prelude::*,
    types::{IntoPyDict, PyCapsule, PyDict},
};

use super::{gather, items};
use crate::{
    Error, Result,
    array::{DType, DTypeSet, HostArray, Kind, Shape},
};

const CPU: i32 = 1;
const LEGACY: &CStr = c"dltensor";
const VERSIONED: &CStr = c"dltensor_versioned";

#[repr(C)]
struct Tensor {
    data: *mut u8,
    device: [i32; 2],
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct Legacy {
    tensor: Tensor,
    context: *mut c_void,
    deleter: unsafe extern "C" fn(*mut Self),
}

#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: unsafe extern "C" fn(*mut Self),
    flags: u64,
    tensor: Tensor,
}

/// TensorFlow aborts on memory with a smaller alignment, and JAX copies it.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A header at offset zero, and the memory that it points to.
#[repr(C)]
struct Owned<H> {
    header: H,
    memory: (Vec<Line>, Vec<i64>),
}

fn code(dtype: DType) -> u8 {
    match dtype.kind() {
        Kind::Signed => 0,
        Kind::Unsigned => 1,
        Kind::Float if dtype == DType::BFloat16 => 4,
        Kind::Float => 2,
        Kind::Complex => 5,
        Kind::Bool => 6,
    }
}

/// An array that gives a fresh copy of itself to each consumer.
#[pyclass(frozen, module = "xpcheck")]
struct Producer(HostArray);

#[pymethods]
impl Producer {
    #[pyo3(signature = (*, max_version = None, **_others))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        max_version: Option<(u32, u32)>,
        _others: Option<Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let context = std::ptr::null_mut();
        // NumPy takes a legacy tensor to be read-only.
        if max_version >= Some((1, 0)) {
            let (version, deleter) = ([1, 0], delete);
            self.capsule(py, VERSIONED, |tensor| Versioned {
                version,
                context,
                deleter,
                flags: 0,
                tensor,
            })
        } else {
            self.capsule(py, LEGACY, |tensor| Legacy { tensor, context, deleter: delete })
        }
    }

    fn __dlpack_device__(&self) -> (i32, i32) {
        (CPU, 0)
    }
}

impl Producer {
    fn capsule<'py, H>(
        &self,
        py: Python<'py>,
        name: &'static CStr,
        header: impl FnOnce(Tensor) -> H,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        let (dtype, shape, bytes) = (self.0.dtype(), self.0.shape(), self.0.data().as_bytes());
        let mut lines = vec![Line([0; 64]); bytes.len() / 64 + 1];
        for (line, chunk) in lines.iter_mut().zip(bytes.chunks(64)) {
            line.0[..chunk.len()].copy_from_slice(chunk);
        }
        let strides = shape.strides().into_iter().map(|stride| stride as i64);
        let axes: Vec<_> = shape.iter().map(|&side| side as i64).chain(strides).collect();
        let header = header(Tensor {
            data: lines.as_mut_ptr().cast(),
            device: [CPU, 0],
            ndim: shape.len() as i32,
            code: code(dtype),
            bits: dtype.bits() as u8,
            lanes: 1,
            shape: axes.as_ptr(),
            strides: axes[shape.len()..].as_ptr(),
            byte_offset: 0,
        });
        let owned = NonNull::from(Box::leak(Box::new(Owned { header, memory: (lines, axes) })));
        // SAFETY: the box lives until the consumer, or else the capsule, deletes it.
        unsafe {
            PyCapsule::new_with_pointer_and_destructor(
                py,
                owned.cast(),
                name,
                Some(delete_unclaimed::<H>),
            )
        }
    }
}

/// Needs no interpreter, since consumers call it from their own threads.
unsafe extern "C" fn delete<H>(header: *mut H) {
    // SAFETY: the header starts a leaked `Owned<H>`, and DLPack calls the deleter once.
    drop(unsafe { Box::from_raw(header.cast::<Owned<H>>()) });
}

/// A consumer that takes over the tensor renames the capsule.
unsafe extern "C" fn delete_unclaimed<H>(capsule: *mut ffi::PyObject) {
    for name in [LEGACY, VERSIONED] {
        // SAFETY: Python passes the dying capsule. Under its first name it still owns an `H`.
        unsafe {
            if ffi::PyCapsule_IsValid(capsule, name.as_ptr()) == 1 {
                delete(ffi::PyCapsule_GetPointer(capsule, name.as_ptr()).cast::<H>());
            }
        }
    }
}

/// An object that `from_dlpack` takes.
pub fn offer(py: Python<'_>, array: HostArray) -> PyResult<Bound<'_, PyAny>> {
    Ok(Bound::new(py, Producer(array))?.into_any())
}

/// The capsule of an object that has `__dlpack__`.
pub fn capsule<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyCapsule>> {
    let py = object.py();
    let export = object.getattr(intern!(py, "__dlpack__"))?;
    let newest = [(intern!(py, "max_version"), (1, 0))].into_py_dict(py)?;
    // The standard prescribes this second try, for producers from before 2023.12.
    let capsule = match export.call((), Some(&newest)) {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => export.call0()?,
        other => other?,
    };
    Ok(capsule.cast_into()?)
}

/// Copies the tensor of a capsule, which keeps its ownership.
pub fn read(capsule: &Bound<'_, PyCapsule>) -> Result<HostArray> {
    // SAFETY: the name tells the struct, which lives as long as the capsule. Every version
    // starts with its number, and the other fields are read only if we know it.
    let tensor = unsafe {
        if capsule.is_valid_checked(Some(LEGACY)) {
            capsule.pointer_checked(Some(LEGACY))?.cast::<Tensor>().as_ref()
        } else {
            let header = capsule.pointer_checked(Some(VERSIONED))?.cast::<Versioned>().as_ptr();
            match (*header).version {
                [0 | 1, _] => &(*header).tensor,
                [major, _] => return Err(Error::backend(format_args!("unknown DLPack {major}"))),
            }
        }
    };
    let wanted = (tensor.code, u32::from(tensor.bits), tensor.lanes, tensor.device[0]);
    let dtype = DTypeSet::ALL.iter().find(|&dtype| (code(dtype), dtype.bits(), 1, CPU) == wanted);
    let dtype = dtype.ok_or_else(|| {
        Error::backend(format_args!("DLPack type and device {wanted:?} are no known CPU dtype"))
    })?;
    // SAFETY: the producer vouches for `ndim` sides and strides, and for what they address.
    unsafe {
        let axes = |pointer| items::<i64>(pointer, tensor.ndim as usize).iter();
        let shape: Shape = axes(tensor.shape).map(|&side| side as usize).collect();
        let in_bytes = |&stride: &i64| (stride as isize).wrapping_mul(dtype.itemsize() as isize);
        let strides =
            (!tensor.strides.is_null()).then(|| axes(tensor.strides).map(in_bytes).collect());
        gather(tensor.data.wrapping_add(tensor.byte_offset as usize), dtype, shape, strides)
    }
}
