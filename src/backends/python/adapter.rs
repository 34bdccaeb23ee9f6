//! How a library differs from the standard. The built-in adapters are in `adapters.toml`.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, RwLock},
};

use serde::Deserialize;

/// A way to hand a whole array to a library.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// `asarray(memoryview)`.
    Buffer,
    /// `asarray(from_dlpack(tensor))`.
    DLPack,
    /// `reshape(asarray(list), shape)`.
    List,
}

/// The layouts that a library has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Views {
    /// Whatever its indexing gives.
    #[default]
    Strided,
    /// Chunks, through `rechunk`.
    Chunks,
    /// None: indexing copies.
    None,
}

/// How a library differs from the standard. Every field but `name` and `module` is optional.
///
/// Code is Python source, so that a reproducer can repeat it without xpcheck. It sees the module
/// as `xp`, and whatever `setup` defines. A hook is an expression, or a function's body on
/// several lines.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Adapter {
    /// The backend's name.
    pub name: String,
    /// The module with the array functions.
    pub module: String,
    /// A module that is used instead if it is installed.
    pub compat: Option<String>,
    /// The module that defines the array's type. A namespace of such arrays gets this adapter.
    pub arrays: Option<String>,
    /// The command that installs the library.
    pub install: String,
    /// An expression for the version, if that is not `__version__`.
    pub version: Option<String>,
    /// Statements that run after the import.
    pub setup: String,
    /// Statements that change global settings, and so run only in xpcheck's own processes.
    pub settings: String,
    /// Statements that seed the random functions. They too run only in xpcheck's own processes.
    pub seed: String,
    /// Expressions for the dtypes that are not `xp.NAME`.
    pub dtypes: BTreeMap<String, String>,
    /// Expressions for the functions that are not `xp.NAME`. `None` hides a function of that name.
    pub functions: BTreeMap<String, String>,
    /// The library's names for the standard's keywords, by `keyword` or `function.keyword`.
    pub keywords: BTreeMap<String, String>,
    /// The routes to probe, the fastest first. By default all.
    pub routes: Vec<Route>,
    /// Per dtype whose lists `asarray` mangles: an exact array of `{values}`, for reproducers.
    pub literals: BTreeMap<String, String>,
    /// The layouts that the library has.
    pub views: Views,
    /// Whether no call can change an array.
    pub immutable: bool,
    /// Whether `dtype` is worked out apart from the values, and may disagree with them.
    pub lazy: bool,
    /// Whether functions may take `out`.
    pub out: bool,
    /// Parts of the error messages by which the library says that it lacks something.
    pub unsupported: Vec<String>,
    /// Hook: the array for the DLPack producer `x`.
    pub from_dlpack: Option<String>,
    /// Hook: the array `x` as an object with a buffer or `__dlpack__`, in host memory.
    pub export: Option<String>,
    /// Hook, where reading is slow: a value that changes whenever the input `x` does.
    pub stamp: Option<String>,
    /// Hook: waits until the array `x` is computed. Empty if the library is synchronous.
    pub wait: Option<String>,
    /// Hook: the gradients of `sum(f(*xs))` by each of `xs`.
    pub gradient: Option<String>,
    /// Hook: the function `f`, compiled.
    pub compile: Option<String>,
    /// For a library that compiles for each shape: statements that free the compiled code.
    pub release: Option<String>,
    /// An expression for the names of the devices.
    pub devices: Option<String>,
    /// Hook: the device called `name`.
    pub device: Option<String>,
    /// Hook: limits the library to `count` threads.
    pub threads: Option<String>,
}

static ADAPTERS: LazyLock<RwLock<Vec<Arc<Adapter>>>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        backend: Vec<Adapter>,
    }
    let file: File = toml::from_str(include_str!("adapters.toml")).expect("a valid adapters.toml");
    RwLock::new(file.backend.into_iter().map(Arc::new).collect())
});

impl Adapter {
    /// Makes the adapter known by its name in this process, in place of any of that name.
    pub fn register(self) {
        let mut adapters = ADAPTERS.write().expect("no panic under the lock");
        adapters.retain(|adapter| adapter.name != self.name);
        adapters.push(Arc::new(self));
    }

    /// The built-in and the registered adapters.
    pub fn all() -> Vec<Arc<Self>> {
        ADAPTERS.read().expect("no panic under the lock").clone()
    }

    /// The adapter that is written for a module.
    pub(super) fn for_module(module: &str) -> Option<Arc<Self>> {
        Self::all().into_iter().find(|adapter| adapter.covers(module))
    }

    pub(super) fn covers(&self, module: &str) -> bool {
        self.module == module || self.compat.as_deref() == Some(module)
    }

    /// The adapter for another namespace around a library's arrays, whose type is defined in
    /// `module`. It knows how to handle the arrays, and nothing of the namespace's functions.
    pub(super) fn for_arrays(module: &str) -> Option<Self> {
        let depth = |adapter: &Arc<Self>| {
            let package = adapter.arrays.as_deref()?;
            let rest = module.strip_prefix(package)?;
            (rest.is_empty() || rest.starts_with('.')).then_some(package.len())
        };
        let adapter = Self::all().into_iter().filter(|it| depth(it).is_some()).max_by_key(depth)?;
        let (functions, keywords, dtypes, seed) = Default::default();
        Some(Self { functions, keywords, dtypes, seed, ..(*adapter).clone() })
    }
}

/// A hook as a Python function.
pub(super) fn definition(name: &str, parameters: &str, hook: &str) -> String {
    let body = match hook.trim_end() {
        "" => "pass".into(),
        lines if lines.contains('\n') => lines.replace('\n', "\n    "),
        expression => format!("return {expression}"),
    };
    format!("def {name}({parameters}):\n    {body}\n")
}
