//! Any Python array library as a backend.

mod adapter;
mod convert;
mod device;
mod interpreter;
mod library;
#[cfg(feature = "check")]
mod normalise;
#[cfg(feature = "check")]
mod plugins;
#[cfg(feature = "check")]
mod reproducer;
mod routes;
#[cfg(feature = "check")]
mod runtime;
mod transfer;
mod views;

use std::{fmt, sync::Arc};

use pyo3::{
    Bound, Py, PyAny, Python as Attached,
    prelude::*,
    types::{PyDict, PyTuple},
};

pub use self::{
    adapter::{Adapter, Route, Views},
    convert::{is_array, plain_value},
    interpreter::{attach, quietly},
};
use self::{library::Library, routes::Stored};
#[cfg(feature = "check")]
pub use self::{
    normalise::BoundOp,
    plugins::{Implementations, load_plugins, note_plugin, plugins},
    runtime::PythonRuntime,
};
use crate::{
    Backend, Error, Result,
    array::{DType, DTypeSet, HostArray, Scalar, View},
    namespace::Options,
};

/// A Python array library. It needs no NumPy, and makes no call per element.
///
/// ```no_run
/// use xpcheck::{Backend, HostArray, backends::Python};
///
/// let numpy = Python::load("numpy")?;
/// let x = numpy.asarray(HostArray::new([2], vec![4.0, 9.0]))?;
/// let roots = numpy.apply("sqrt", &[&x])?;
/// assert_eq!(numpy.to_host(&roots)?, HostArray::new([2], vec![2.0, 3.0]));
/// # Ok::<(), xpcheck::Error>(())
/// ```
#[derive(Clone)]
pub struct Python(Arc<Loaded>);

struct Loaded {
    library: Library,
    api_version: Option<String>,
    device: Option<Py<PyAny>>,
    asarray: Py<PyAny>,
    from_dlpack: Option<Py<PyAny>>,
    export: Option<Py<PyAny>>,
    /// By `DType as usize`.
    named: Vec<Option<Stored>>,
    exact: DTypeSet,
}

/// An array of a [`Python`] backend. Clones share the Python object.
pub struct PyArray(pub Py<PyAny>);

impl Python {
    /// Imports a registered backend, such as `numpy` or `torch`, or any module.
    ///
    /// In a Rust program this starts Python, with the packages of `$VIRTUAL_ENV`, or else of the
    /// nearest `.venv` from the working directory upward, or else of `$CONDA_PREFIX`.
    pub fn load(name: &str) -> Result<Self> {
        Self::load_on(name, &Options::default())
    }

    /// [`Python::load`], on a device or with other options.
    pub fn load_on(name: &str, options: &Options) -> Result<Self> {
        attach(|py| {
            let mut library = Library::import(py, name, options)?;
            let device = options.device.as_ref().map(|name| library.select_device(py, name));
            Self::probed(py, library, device.transpose()?)
        })
    }

    /// Takes a module, or any object that has the standard's functions as attributes.
    /// The device is one of the library's, or its name.
    pub fn from_module(xp: &Bound<'_, PyAny>, device: Option<&Bound<'_, PyAny>>) -> Result<Self> {
        let mut library = Library::of(xp)?;
        let device = device.map(|device| match device.extract::<String>() {
            Ok(name) => library.select_device(xp.py(), &name),
            Err(_) => Ok(device.clone()),
        });
        let device = device.transpose()?;
        Self::probed(xp.py(), library, device)
    }

    fn probed(
        py: Attached<'_>,
        library: Library,
        device: Option<Bound<'_, PyAny>>,
    ) -> Result<Self> {
        let (adapter, xp) = (&library.adapter, library.xp.bind(py));
        let device = device.filter(|device| !device.is_none());
        let named = |dtype| -> PyResult<_> {
            let object = library.evaluate(py, &dtype_source(adapter, dtype)).ok();
            let Some(object) = object.filter(|object| !object.is_none()) else { return Ok(None) };
            let keywords = PyDict::new(py);
            keywords.set_item("dtype", &object)?;
            if let Some(device) = &device {
                keywords.set_item(library.keyword("asarray", "device"), device)?;
            }
            let (object, keywords) = (object.unbind(), keywords.unbind());
            Ok(Some(Stored { object, keywords, route: None, takes_empty: false }))
        };
        let mut backend = Self(Arc::new(Loaded {
            api_version: xp.getattr("__array_api_version__").and_then(|it| it.extract()).ok(),
            asarray: required(py, &library, "asarray")?.unbind(),
            from_dlpack: library
                .hook(py, "from_dlpack", "x", &adapter.from_dlpack)?
                .or_else(|| Some(library.function(py, "from_dlpack")?.unbind())),
            export: library.hook(py, "export", "x", &adapter.export)?,
            named: quietly(py, || DTypeSet::ALL.iter().map(named).collect::<PyResult<_>>())??,
            exact: DTypeSet::EMPTY,
            device: device.map(Bound::unbind),
            library,
        }));
        let probe = |dtype| Some((dtype, backend.probe(py, dtype)?));
        let found: Vec<_> = quietly(py, || DTypeSet::ALL.iter().filter_map(probe).collect())?;
        let loaded = Arc::get_mut(&mut backend.0).expect("not cloned yet");
        for (dtype, (route, takes_empty)) in found {
            let stored = loaded.named[dtype as usize].as_mut().expect("a probed dtype has a name");
            (stored.route, stored.takes_empty) = (Some(route), takes_empty);
            loaded.exact = loaded.exact.union(dtype.into());
        }
        Ok(backend)
    }

    /// The module with the array functions.
    pub fn module<'py>(&self, py: Attached<'py>) -> &Bound<'py, PyAny> {
        self.library().xp.bind(py)
    }

    /// The module's `__array_api_version__`.
    pub fn api_version(&self) -> Option<&str> {
        self.0.api_version.as_deref()
    }

    /// The module's object for a dtype, even if it does not store that dtype exactly.
    pub fn dtype_object<'py>(&self, py: Attached<'py>, dtype: DType) -> Option<Bound<'py, PyAny>> {
        Some(self.0.named[dtype as usize].as_ref()?.object.bind(py).clone())
    }

    /// The dtype that one of the module's objects stands for.
    pub fn dtype_of(&self, object: &Bound<'_, PyAny>) -> Option<DType> {
        let named = DTypeSet::ALL.iter().zip(&self.0.named);
        let mut named = named.filter_map(|(dtype, it)| Some((dtype, &it.as_ref()?.object)));
        let same = named.clone().find(|(_, known)| object.is(known));
        // NumPy takes `None` for float64 when it compares dtypes.
        let equal =
            || named.find(|(_, known)| !object.is_none() && object.eq(known).unwrap_or(false));
        same.or_else(equal).map(|(dtype, _)| dtype)
    }

    /// Whether a subnormal number of a dtype turns into zero on its way in or out.
    pub fn flushes_subnormals(&self, dtype: DType) -> bool {
        let route = self.stored(dtype).ok().and_then(|stored| stored.route);
        let Some((info, route)) = dtype.float_info().zip(route) else { return false };
        let tiny = HostArray::full(dtype, [2, 3], Scalar::Float(info.smallest_subnormal));
        !Attached::attach(|py| self.survives(py, route, &tiny))
    }

    /// Calls one of the module's functions, such as `linalg.solve`, on arrays.
    pub fn apply(&self, function: &str, arrays: &[&PyArray]) -> Result<PyArray> {
        Attached::attach(|py| {
            let arguments = PyTuple::new(py, arrays.iter().map(|array| &array.0))?;
            Ok(PyArray(self.required(py, function)?.call1(arguments)?.unbind()))
        })
    }

    /// A 2×2 array, which shows the type of the library's arrays and what they can do.
    pub fn sample<'py>(&self, py: Attached<'py>) -> Result<Bound<'py, PyAny>> {
        let dtype = self.dtypes().iter().min_by_key(|&dtype| dtype != DType::Float32);
        let dtype = dtype.ok_or_else(|| {
            Error::backend(format_args!(
                "no array of any dtype survives a trip through the `asarray` of {}; name a module \
                 that follows the Array API standard, or register an adapter",
                self.name()
            ))
        })?;
        self.contiguous(py, HostArray::full(dtype, [2, 2], 0.into()))
    }

    fn library(&self) -> &Library {
        &self.0.library
    }

    fn required<'py>(&self, py: Attached<'py>, function: &str) -> Result<Bound<'py, PyAny>> {
        required(py, self.library(), function)
    }

    fn stored(&self, dtype: DType) -> Result<&Stored> {
        self.0.named[dtype as usize].as_ref().ok_or_else(|| self.lacks(dtype))
    }

    fn lacks(&self, dtype: DType) -> Error {
        let (name, dtypes) = (self.name(), self.dtypes());
        Error::invalid(format_args!("{name} does not store {dtype} exactly; use one of {dtypes}"))
    }
}

fn required<'py>(
    py: Attached<'py>,
    library: &Library,
    function: &str,
) -> Result<Bound<'py, PyAny>> {
    library.function(py, function).ok_or_else(|| {
        Error::invalid(format_args!(
            "the array module {} lacks the required function `{function}`",
            library.name
        ))
    })
}

/// Adds the libraries that have an adapter, and makes any other name a module to import.
#[cfg(feature = "check")]
pub(super) fn register(registry: &mut crate::runtime::Registry) {
    let load =
        |name: &str, options: &Options| Ok(Box::new(PythonRuntime::load(name, options)?) as _);
    for adapter in Adapter::all() {
        let name = adapter.name.clone();
        registry.register(&adapter.name, &adapter.install, move |options| load(&name, options));
    }
    registry.set_fallback(load);
}

/// The expression for a dtype.
fn dtype_source(adapter: &Adapter, dtype: DType) -> String {
    adapter.dtypes.get(dtype.name()).cloned().unwrap_or_else(|| format!("xp.{dtype}"))
}

impl Backend for Python {
    type Array = PyArray;

    fn name(&self) -> &str {
        &self.library().name
    }

    fn dtypes(&self) -> DTypeSet {
        self.0.exact
    }

    fn asarray(&self, values: HostArray) -> Result<PyArray> {
        Attached::attach(|py| Ok(PyArray(self.contiguous(py, values)?.unbind())))
    }

    fn to_host(&self, array: &PyArray) -> Result<HostArray> {
        Attached::attach(|py| self.read(array.0.bind(py)))
    }

    fn view(&self, base: PyArray, view: &View) -> Result<Option<PyArray>> {
        let offered = self.offers(matches!(view, View::Rechunk(_)));
        let view = |py: Attached<'_>| Some(self.view_of(base.0.bind(py), view).ok()?.unbind());
        Ok(offered.then(|| Attached::attach(view)).flatten().map(PyArray))
    }

    fn build(&self, values: HostArray) -> Result<PyArray> {
        Attached::attach(|py| Ok(PyArray(self.array(py, values)?.unbind())))
    }
}

impl fmt::Debug for Python {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Python({:?})", self.name())
    }
}

impl Clone for PyArray {
    fn clone(&self) -> Self {
        Attached::attach(|py| Self(self.0.clone_ref(py)))
    }
}

impl fmt::Debug for PyArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Attached::attach(|py| fmt::Debug::fmt(self.0.bind(py), f))
    }
}
