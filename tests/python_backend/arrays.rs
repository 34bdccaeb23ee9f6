//! Arrays on their way in and out.

use pyo3::prelude::*;
use xpcheck::{
    Backend, DType, DTypeSet, HostArray, Layout, Scalar, Shape,
    backends::{Python as Library, python::attach},
    namespace::Options,
};

use crate::{define_module, turn};

fn counting(dtype: DType, shape: impl Into<Shape>) -> HostArray {
    let shape = shape.into();
    let values = (0..shape.size() as i128).map(Scalar::Int);
    HostArray::from_scalars(dtype, shape, values)
}

fn evaluate(expression: &str, array: &xpcheck::backends::python::PyArray) -> String {
    let function = std::ffi::CString::new(format!("lambda x: {expression}")).unwrap();
    attach(|py| Ok(py.eval(&function, None, None)?.call1((&array.0,))?.to_string())).unwrap()
}

#[test]
fn every_dtype_shape_and_layout_survives() {
    let _turn = turn();
    let layouts = [
        Layout::Transposed { order: vec![1, 0] },
        Layout::Stepped { axis: 1, step: 2 },
        Layout::Reversed { axis: 0 },
        Layout::Offset { axis: 1, by: 1 },
        Layout::Broadcast { axis: 0 },
        Layout::Chunked { sides: vec![1, 2] },
    ];
    for name in ["numpy", "array_api_strict", "jax", "dask"] {
        let library = Library::load(name).unwrap();
        for dtype in library.dtypes().iter() {
            let plain = [&[][..], &[0], &[3, 0, 2], &[70]].map(|shape| counting(dtype, shape));
            let views = layouts.clone().map(|it| counting(dtype, [2, 3]).with_layout(it).unwrap());
            for values in plain.into_iter().chain(views) {
                let array = library.build(values.clone()).unwrap();
                assert_eq!(library.to_host(&array).unwrap(), values, "{name}");
            }
        }
    }
}

#[test]
fn arrays_are_writable_and_laid_out_as_asked() {
    let _turn = turn();
    let (numpy, dask) = (Library::load("numpy").unwrap(), Library::load("dask").unwrap());
    let values = counting(DType::Int64, [2, 3]);
    let plain = numpy.asarray(values.clone()).unwrap();
    assert_eq!(
        evaluate("(x.flags.writeable, x.strides, x.dtype.type.__name__)", &plain),
        "(True, (24, 8), 'int64')"
    );
    let reversed = values.with_layout(Layout::Reversed { axis: 1 }).unwrap();
    assert_eq!(evaluate("x.strides", &numpy.build(reversed).unwrap()), "(24, -8)");
    let chunked = |shape, sides| {
        let values = counting(DType::Int8, shape).with_layout(Layout::Chunked { sides }).unwrap();
        evaluate("x.numblocks", &dask.build(values).unwrap())
    };
    assert_eq!(chunked([2, 3], vec![1, 2]), "(2, 2)");
    assert_eq!(chunked([100, 100], vec![1, 1]), "(4, 4)");
}

#[test]
fn a_dtype_that_narrows_is_missing() {
    let _turn = turn();
    assert_eq!(
        Library::load("numpy").unwrap().dtypes(),
        DTypeSet::ALL.without(DType::BFloat16.into())
    );
    // Outside xpcheck's own processes JAX keeps its 32-bit mode.
    let wide = DTypeSet::of(&[DType::Int64, DType::UInt64, DType::Float64, DType::Complex128]);
    let jax = Library::load("jax").unwrap();
    assert_eq!(jax.dtypes(), DTypeSet::ALL.without(wide));
    let error = jax.asarray(counting(DType::Float64, [1])).unwrap_err().to_string();
    assert!(error.starts_with("jax does not store float64 exactly; use one of bool"), "{error}");
}

#[test]
fn flushing_subnormals_is_noticed() {
    let _turn = turn();
    let source = "def asarray(x, dtype=None):
        x = numpy.array(x, dtype)
        return where(abs(x) < finfo(x.dtype).smallest_normal, x * 0, x) if x.dtype == 'f4' else x";
    define_module("flushing", source);
    let library = Library::load("flushing").unwrap();
    assert!(library.flushes_subnormals(DType::Float32));
    assert!(!library.flushes_subnormals(DType::Float64));
}

#[test]
fn arrays_go_to_the_named_device() {
    let _turn = turn();
    let on = |device: &str| {
        let options = Options { device: Some(device.into()), ..Options::default() };
        Library::load_on("array_api_strict", &options)
    };
    let (strict, values) = (on("device1").unwrap(), counting(DType::Float32, [2, 2]));
    let array = strict.asarray(values.clone()).unwrap();
    assert_eq!(evaluate("x.device", &array), "array_api_strict.Device('device1')");
    assert_eq!(strict.to_host(&array).unwrap(), values);
    let error = on("cuda").unwrap_err().to_string();
    assert!(
        error.contains("has no device \"cuda\" here; use one of CPU_DEVICE, device1"),
        "{error}"
    );
}

#[test]
fn a_backend_that_does_not_load_says_why() {
    let _turn = turn();
    let error = |name| Library::load(name).unwrap_err().to_string();
    assert!(error("no_such_module").contains("No module named 'no_such_module'; name a module"));
    assert!(error("json").contains("json lacks the required function `asarray`"));
}
