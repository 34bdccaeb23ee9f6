//! The wheel's native module, `xpcheck._native`.

mod bench;
mod compare;
mod extend;
mod fuzz;
mod own_cases;
mod search;
mod strategies;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    bench::register(module)?;
    extend::register(module)?;
    fuzz::register(module)?;
    compare::register(module)?;
    search::register(module)?;
    strategies::register(module)?;
    Ok(())
}
