//! What a Python library says of itself.

use pyo3::prelude::*;

use crate::{
    Backend, DType, DTypeSet,
    backends::{self, python::library::package},
    ops::DefaultDtypes,
    runtime::Info,
};

pub fn gather(py: Python<'_>, backend: &backends::Python) -> Info {
    let (library, adapter) = (backend.library(), &backend.library().adapter);
    let inspect =
        |source: String| library.evaluate(py, &format!("xp.__array_namespace_info__().{source}"));
    let can = |ability: &str| {
        inspect(format!("capabilities()['{ability}']"))
            .and_then(|it| it.is_truthy())
            .unwrap_or(true)
    };
    // Without the inspection functions, a Python scalar shows the default.
    let default = |kind: &str, scalar: &str, otherwise: DType| {
        let made = || {
            library
                .evaluate(py, &format!("({})({scalar}).dtype", library.function_source("asarray")))
        };
        let dtype = inspect(format!("default_dtypes()['{kind}']")).or_else(|_| made());
        let dtype = dtype.ok().and_then(|dtype| backend.dtype_of(&dtype));
        dtype.filter(|dtype| dtype.is_floating() == otherwise.is_floating()).unwrap_or(otherwise)
    };
    let real = default("real floating", "0.0", DType::Float64);
    let defaults = DefaultDtypes {
        real,
        complex: default("complex floating", "0j", real.complex()).complex(),
        integer: default("integral", "0", DType::Int64),
        index: default("indexing", "0", DType::Int64),
    };

    let through_compat = adapter.compat.as_ref() == Some(&library.module);
    let mut notes = Vec::new();
    match &adapter.compat {
        Some(compat) if through_compat => {
            notes.push(format!("through {compat} {}", version(py, compat)))
        }
        Some(compat) if adapter.module == library.module => {
            notes.push(format!("the plain module, without {}", package(compat)));
        }
        _ => {}
    }
    let named = DTypeSet::ALL.filter(|dtype| backend.dtype_object(py, dtype).is_some());
    if named != backend.dtypes() {
        notes.push(format!("does not store exactly: {}", named.without(backend.dtypes())));
    }
    let tiny = format!("({})(1e-40, dtype=xp.float32)", library.function_source("asarray"));
    let vanishes = library.evaluate(py, &format!("{tiny} * 1.5 == 0"));
    Info {
        name: library.name.clone(),
        version: match adapter.version.as_ref().map(|source| library.evaluate(py, source)) {
            Some(Ok(version)) => version.to_string(),
            _ => version(py, if through_compat { &adapter.module } else { &library.module }),
        },
        dtypes: backend.dtypes(),
        devices: library.device_names(py),
        api_version: backend.api_version().and_then(|version| version.parse().ok()),
        defaults,
        notes,
        compiles_per_shape: adapter.release.is_some(),
        has_gradients: adapter.gradient.is_some(),
        flushes_subnormals: vanishes.and_then(|it| it.is_truthy()).unwrap_or(false),
        boolean_indexing: can("boolean indexing"),
        data_dependent_shapes: can("data-dependent shapes"),
    }
}

/// The version of an imported module, or else of its package.
fn version(py: Python<'_>, module: &str) -> String {
    let of = |name| py.import("sys")?.getattr("modules")?.get_item(name)?.getattr("__version__");
    of(package(module)).or_else(|_| of(module)).map_or("unknown".into(), |it| it.to_string())
}
