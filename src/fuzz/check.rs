//! The fuzzer as one call in a Rust test.

use std::path::PathBuf;

use super::{
    Settings,
    campaign::{Batch, Campaign, batches},
    examine::{Local, Subject},
    select_ops,
    settings::{DEFAULT_CASES, DEFAULT_SHRINK},
};
use crate::{
    DTypeSet, Result,
    ops::{self, Op},
    report::{BackendInfo, Detail, Report},
    runtime::{CallOps, Native, Runtime},
};

/// Fuzzes a backend in this process. A panic is a finding; an abort or a hang is not survived.
///
/// ```
/// use xpcheck::{backends::Ndarray, fuzz::Check};
///
/// Check::new(Ndarray).ops(["add", "flip"]).cases(100).assert();
/// ```
#[must_use = "a check does nothing until `assert` or `run`"]
pub struct Check {
    backend: Box<dyn Runtime>,
    peer: Option<Box<dyn Runtime>>,
    patterns: Vec<String>,
    own_ops: Vec<Op>,
    dtypes: DTypeSet,
    cases: u64,
    seed: u64,
    known: Option<PathBuf>,
}

impl Check {
    /// Checks a Rust backend against the reference: all ops, 1,000 cases each, seed 0.
    pub fn new(backend: impl CallOps) -> Self {
        Self::of_runtime(Box::new(Native::new(backend)))
    }

    /// Like [`Check::new`], for a backend from the registry.
    pub fn of_runtime(backend: Box<dyn Runtime>) -> Self {
        Self {
            backend,
            peer: None,
            patterns: Vec::new(),
            own_ops: Vec::new(),
            dtypes: DTypeSet::ALL,
            cases: DEFAULT_CASES,
            seed: 0,
            known: None,
        }
    }

    /// Checks the backend against another. A finding is then a case on which the two differ by
    /// more than the standard allows, and names the one that is wrong. A shared fault is none.
    pub fn against(self, other: impl CallOps) -> Self {
        self.against_runtime(Box::new(Native::new(other)))
    }

    /// Like [`Check::against`], for a backend from the registry.
    pub fn against_runtime(self, other: Box<dyn Runtime>) -> Self {
        Self { peer: Some(other), ..self }
    }

    /// Checks only these ops. See [`select_ops`] for the patterns.
    pub fn ops(self, patterns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { patterns: patterns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Adds an op of your own to those that [`Check::ops`] chooses from.
    pub fn with_op(mut self, op: Op) -> Self {
        self.own_ops.push(op);
        self
    }

    /// Draws inputs of these dtypes only.
    pub fn dtypes(self, dtypes: impl Into<DTypeSet>) -> Self {
        Self { dtypes: dtypes.into(), ..self }
    }

    /// Sets the number of cases per op.
    pub fn cases(self, cases: u64) -> Self {
        Self { cases, ..self }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Accepts the known findings of a TOML file, such as `xpcheck.toml`.
    pub fn known(self, path: impl Into<PathBuf>) -> Self {
        Self { known: Some(path.into()), ..self }
    }

    /// Runs the check. Panics with the findings if any is new, and also if nothing was checked.
    #[track_caller]
    pub fn assert(&self) {
        match self.run() {
            Ok(report) => assert!(report.exit_status() == 0, "\n{}", report.to_text(Detail::Full)),
            Err(error) => panic!("{error}"),
        }
    }

    /// Runs the check.
    pub fn run(&self) -> Result<Report> {
        let known =
            Settings { known: self.known.clone(), ..Settings::default() }.known_findings()?;
        let mut all = ops::all();
        all.retain(|op| self.own_ops.iter().all(|own| own.name != op.name));
        all.extend(self.own_ops.iter().cloned());
        let mut ops = select_ops(&all, &self.patterns)?;
        let (mut subjects, mut dtypes) = (vec![local(&*self.backend, None)], self.dtypes);
        if let Some(peer) = self.peer.as_deref() {
            subjects = vec![local(&*self.backend, Some(peer)), local(peer, Some(&*self.backend))];
            dtypes =
                dtypes.intersection(peer.info().dtypes).intersection(self.backend.info().dtypes);
            ops.retain(|op| peer.supports(op) && self.backend.supports(op));
        }
        let mut report = Report::new(self.seed);
        for subject in &subjects {
            for op in &ops {
                for (number, cases) in batches(self.cases) {
                    let batch = Batch {
                        op: op.name.clone(),
                        seed: self.seed,
                        number,
                        cases,
                        dtypes,
                        shrink: DEFAULT_SHRINK,
                        deadline: None,
                        explained: report.explained(&subject.profile().info.name, &op.name),
                    };
                    report.absorb(Campaign::new(subject, op, &|| false).fuzz(&batch));
                }
            }
        }
        for finding in &mut report.findings {
            let other = subjects.iter().find(|other| other.profile().info.name != finding.backend);
            let op = ops.iter().find(|op| op.name == finding.op);
            if let (Some(other), Some(op), Some(case)) = (other, op, &finding.case) {
                finding.answers.push(Campaign::new(other, op, &|| false).replay(case).1);
            }
        }
        report.apply_known(&known, dtypes);
        Ok(report)
    }
}

fn local<'r>(runtime: &'r dyn Runtime, peer: Option<&'r dyn Runtime>) -> Local<'r> {
    let mut subject = Local::new(runtime, BackendInfo::new(runtime.info(), None));
    subject.peer = peer;
    subject
}
