//! Benchmarks and coverage, for Python.

use pyo3::prelude::*;

use super::fuzz::ReportData;
use crate::{
    Error, Result, backends,
    bench::{self, Bench, Progress, Subjects},
    report::Report,
    runtime::Options,
};

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(run_bench, module)?)?;
    module.add_function(wrap_pyfunction!(run_coverage, module)?)?;
    module.add_function(wrap_pyfunction!(slowdowns, module)?)
}

/// The backends, ops, device and threads.
type Selection = (Vec<String>, Vec<String>, Option<String>, Option<usize>);

/// Does work on a selection in this process, until Ctrl-C.
fn measure(
    py: Python<'_>,
    (names, ops, device, threads): Selection,
    work: impl FnOnce(&Subjects, &mut Progress<'_>) -> Result<Report>,
) -> PyResult<ReportData> {
    let options = Options { device, threads, own_process: false };
    let subjects = Subjects::load(&backends::registry(), &names, &ops, options)?;
    let mut signals = Ok(());
    let report = work(&subjects, &mut |_| {
        signals = py.check_signals();
        signals.is_ok()
    });
    signals.and(Ok(ReportData(report?)))
}

#[pyfunction]
fn run_bench(py: Python<'_>, selection: Selection, json: &str) -> PyResult<ReportData> {
    let settings: Bench = serde_json::from_str(json).map_err(Error::invalid)?;
    measure(py, selection, |subjects, progress| settings.run(subjects, progress))
}

#[pyfunction]
fn run_coverage(py: Python<'_>, selection: Selection) -> PyResult<ReportData> {
    measure(py, selection, bench::coverage)
}

/// One line for each timing that is slower than in the earlier report.
#[pyfunction]
fn slowdowns(
    later: &ReportData,
    earlier: &ReportData,
    tolerance: Option<f64>,
) -> PyResult<Vec<String>> {
    let found = later.0.slowdowns(&earlier.0, tolerance.unwrap_or(Report::SLOWDOWN_TOLERANCE))?;
    Ok(found.iter().map(ToString::to_string).collect())
}
