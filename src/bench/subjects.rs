//! The backends and ops that are measured.

use crate::{
    Result,
    error::require,
    fuzz::select_ops,
    ops::{self, Op},
    report::{BackendInfo, Report},
    runtime::{Options, Registry, Runtime},
};

/// Loaded backends, and the ops to measure on them.
pub struct Subjects {
    /// The backends, in the order of the report.
    pub backends: Vec<Box<dyn Runtime>>,
    /// The ops.
    pub ops: Vec<Op>,
    /// How the backends were loaded, for the report.
    pub options: Options,
}

impl Subjects {
    /// Loads backends by name, `ndarray` if there is none, and picks ops as `--ops` does.
    pub fn load(
        registry: &Registry,
        backends: &[String],
        ops: &[String],
        options: Options,
    ) -> Result<Self> {
        require!(options.threads != Some(0), "threads is 0; allow at least one");
        let ops = select_ops(&ops::all(), ops)?;
        let default = ["ndarray".into()];
        let names = if backends.is_empty() { &default } else { backends };
        let backends =
            names.iter().map(|name| registry.load(name, &options)).collect::<Result<_>>()?;
        Ok(Self { backends, ops, options })
    }

    pub(super) fn new_report(&self, seed: u64) -> Result<Report> {
        require!(!self.backends.is_empty(), "no backend is given; name at least one");
        let mut report = Report::new(seed);
        for info in self.backends.iter().map(|backend| backend.info()) {
            let is_new = report.backends.iter().all(|known| known.name != info.name);
            require!(is_new, "the backend {:?} is given twice; name each once", info.name);
            report.backends.push(BackendInfo::new(info, self.options.device.as_deref()));
        }
        Ok(report)
    }
}
