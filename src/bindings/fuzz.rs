//! The command line and the fuzzer, for Python.

use std::{ffi::OsString, path::PathBuf, time::Duration};

use pyo3::prelude::*;

use crate::{
    Error, Result, cli,
    fuzz::{self, Executor, Host, Pending, Plan, Settings},
    report::{Detail, Report},
};

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(run_fuzz, module)?)?;
    module.add_function(wrap_pyfunction!(planned_ops, module)?)?;
    module.add_function(wrap_pyfunction!(run_job, module)?)?;
    module.add_class::<ReportData>()
}

/// This interpreter. Its workers can import whatever it can.
fn host(py: Python<'_>) -> PyResult<Host> {
    let sys = py.import("sys")?;
    let folders = sys.getattr("path")?.extract::<Vec<PathBuf>>()?;
    let path = std::env::join_paths(folders).map_err(Error::foreign)?;
    Ok(Host {
        arguments: vec!["-m".into(), "xpcheck".into()],
        environment: vec![("PYTHONPATH".into(), path)],
        connect,
        ..Host::new(sys.getattr("executable")?.extract()?)
    })
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    let host = host(py)?;
    // The command line handles Ctrl-C itself. Python would raise it again on the way out.
    let signal = py.import("signal")?;
    signal.call_method1("signal", (signal.getattr("SIGINT")?, signal.getattr("SIG_DFL")?))?;
    Ok(py.detach(|| cli::run(&host, arguments)))
}

/// Settings from JSON, over those of a file.
fn settings(json: &str, file: Option<PathBuf>) -> Result<Settings> {
    let mut settings = Settings::default();
    let fields: serde_json::Map<_, _> = serde_json::from_str(json).map_err(Error::invalid)?;
    // One by one, so that a mistake is told by its argument's name.
    for (name, value) in fields {
        let one = serde_json::from_value::<Settings>(serde_json::json!({ &name: value }))
            .map_err(|error| Error::invalid(format_args!("{name}={value}: {error}")))?;
        crate::error::require!(
            one.time.is_none() || settings.cases.is_none(),
            "time and cases exclude each other; give one"
        );
        settings = settings.or(one);
    }
    settings.plugins.extend(crate::backends::python::plugins()?);
    Ok(settings.or(file.as_deref().map(Settings::read).transpose()?.unwrap_or_default()))
}

/// Fuzzes in worker processes, or on an executor from `xpcheck._cluster`.
#[pyfunction]
fn run_fuzz(
    py: Python<'_>,
    json: &str,
    file: Option<PathBuf>,
    executor: Option<Py<PyAny>>,
) -> PyResult<ReportData> {
    let (host, settings) = (host(py)?, settings(json, file)?);
    let mut interruption = None;
    let report = py.detach(|| {
        let mut plan = Plan::new(&host, settings)?;
        if let Some(executor) = executor {
            plan.executor = Some(Box::new(PythonExecutor(executor)));
        }
        plan.fuzz(&mut |_| {
            interruption = interruption.take().or(Python::attach(|py| py.check_signals().err()));
            interruption.is_some()
        })
    });
    interruption.map_or_else(|| Ok(ReportData(report?)), Err)
}

/// The names of the ops that `run_fuzz` would check.
#[pyfunction]
fn planned_ops(py: Python<'_>, json: &str, file: Option<PathBuf>) -> PyResult<Vec<String>> {
    let settings = Settings { scheduler: None, ..settings(json, file)? };
    Ok(Plan::new(&host(py)?, settings)?.ops().to_vec())
}

/// Performs one job of a run, on a cluster's worker.
#[pyfunction]
fn run_job(py: Python<'_>, job: &str) -> PyResult<String> {
    let host = host(py)?;
    Ok(py.detach(|| fuzz::run_job(&host, job)))
}

/// The data behind `xpcheck.Report`.
#[pyclass(frozen, module = "xpcheck._native")]
pub(super) struct ReportData(pub Report);

#[pymethods]
impl ReportData {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        Ok(Self(Report::from_json(json)?))
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn to_junit(&self) -> String {
        self.0.to_junit()
    }

    fn to_html(&self) -> String {
        self.0.to_html()
    }

    fn to_text(&self, details: bool) -> String {
        self.0.to_text(if details { Detail::Full } else { Detail::Summary })
    }

    fn finding_text(&self, place: usize) -> Option<String> {
        self.0.findings.get(place).map(|finding| crate::report::printable(&finding.to_string()))
    }

    fn exit_status(&self) -> u8 {
        self.0.exit_status()
    }
}

fn connect(address: &str) -> Result<Box<dyn Executor>> {
    let executor = Python::attach(|py| {
        py.import("xpcheck._cluster")?.call_method1("Cluster", (address,)).map(Bound::unbind)
    });
    let executor = executor.map_err(|error| {
        Error::backend(format_args!("cannot use the Dask scheduler {address}: {error}"))
    })?;
    Ok(Box::new(PythonExecutor(executor)))
}

/// An `xpcheck._cluster.Jobs`.
struct PythonExecutor(Py<PyAny>);

impl Executor for PythonExecutor {
    fn submit(&self, job: &str) -> Result<Box<dyn Pending>> {
        Ok(Box::new(PythonJob(Python::attach(|py| self.0.call_method1(py, "submit", (job,)))?)))
    }
}

impl Drop for PythonExecutor {
    fn drop(&mut self) {
        let _ = Python::attach(|py| self.0.call_method0(py, "close").is_ok());
    }
}

/// An `xpcheck._cluster.Job`.
struct PythonJob(Py<PyAny>);

impl Pending for PythonJob {
    fn wait(&mut self, timeout: Duration) -> Result<Option<String>> {
        let wait =
            |py: Python<'_>| self.0.call_method1(py, "wait", (timeout.as_secs_f64(),))?.extract(py);
        Ok(Python::attach::<_, PyResult<_>>(wait)?)
    }
}

impl Drop for PythonJob {
    fn drop(&mut self) {
        let _ = Python::attach(|py| self.0.call_method0(py, "cancel").is_ok());
    }
}
