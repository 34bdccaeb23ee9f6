//! What a run found, and its forms: JSON, JUnit XML, HTML and text.
//!
//! The JSON is a promise. Within one [`FORMAT`], keys are only ever added.

mod case;
mod coverage;
mod files;
#[cfg(feature = "html")]
mod html;
mod junit;
mod known;
mod merge;
mod text;
mod timing;

use std::collections::BTreeMap;

pub use case::Case;
pub use coverage::{Coverage, FunctionCoverage};
pub use files::write_atomically;
pub use known::KnownFinding;
use serde::{Deserialize, Serialize};
pub(crate) use text::clipped;
pub use text::{Detail, printable};
pub use timing::{Checked, Execution, Machine, Pass, Slowdown, Timing, Untimed, Workload};

use crate::{array::DType, runtime::Info, verdict::FindingKind};

/// The version of the JSON format that this build writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// The result of a run, or of several runs merged.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of the JSON format.
    pub format: u32,
    /// The version of xpcheck that wrote the report.
    #[serde(default)]
    pub xpcheck: String,
    /// The seed of the run. A merged report has that of its first part.
    #[serde(default)]
    pub seed: u64,
    /// Whether a signal stopped the run, so that this is only the work up to then.
    #[serde(default)]
    pub interrupted: bool,
    /// The backends that ran.
    pub backends: Vec<BackendInfo>,
    /// One row per backend and op.
    #[serde(default)]
    pub ops: Vec<OpResult>,
    /// The findings: new before known, then the gravest first.
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// The ids of known findings that did not occur although their op was checked.
    #[serde(default)]
    pub stale: Vec<String>,
    /// What happened to the run itself and changed no result, such as a lost worker.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The timings of a benchmark.
    #[serde(default)]
    pub timings: Vec<Timing>,
    /// What a benchmark could not time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub untimed: Vec<Untimed>,
    /// Where the timings were taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<Machine>,
    /// The functions and dtypes of each backend.
    #[serde(default)]
    pub coverage: Vec<Coverage>,
}

/// A backend as it was loaded.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BackendInfo {
    /// The name that rows and findings refer to.
    pub name: String,
    /// The version of the library.
    pub version: String,
    /// The device that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// The version of the standard that the library claims to follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    /// The dtypes that it stores exactly.
    #[serde(default)]
    pub dtypes: Vec<DType>,
    /// The devices that it offers.
    #[serde(default)]
    pub devices: Vec<String>,
    /// What a reader should know, such as a compatibility layer in use.
    #[serde(default)]
    pub notes: Vec<String>,
}

impl BackendInfo {
    /// Describes a backend that was loaded for a device.
    pub fn new(info: &Info, device: Option<&str>) -> Self {
        Self {
            name: info.name.clone(),
            version: info.version.clone(),
            device: device.map(Into::into),
            api_version: info.api_version.map(|version| version.to_string()),
            dtypes: info.dtypes.iter().collect(),
            devices: info.devices.clone(),
            notes: info.notes.clone(),
        }
    }
}

/// How an op fared on a backend.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing was judged, for the reason that the row gives.
    #[default]
    Unsupported,
    /// Something was judged, and all of it was acceptable.
    Passed,
    /// The op has a finding, new or known.
    Failed,
}

/// The upper ends of the bins of [`OpResult::ulp_histogram`]. One more bin takes the rest.
pub const ULP_BINS: [f64; 8] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 256.0, 65536.0];

/// The work done on one op of one backend.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct OpResult {
    /// The name of the backend.
    pub backend: String,
    /// The name of the op.
    pub op: String,
    /// How the op fared.
    pub status: Status,
    /// The cases that the backend took.
    pub cases: u64,
    /// The result elements that were compared with an acceptable answer.
    pub judged: u64,
    /// The result elements for which any value is acceptable.
    pub unjudged: u64,
    /// The cases that the backend could not take, such as those of a dtype that its op lacks.
    #[serde(default)]
    pub skipped: u64,
    /// The further calls with `out`.
    #[serde(default)]
    pub out_cases: u64,
    /// The further calls for a gradient.
    #[serde(default)]
    pub gradient_cases: u64,
    /// The largest finite error of an element, in units in the last place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_ulps: Option<f64>,
    /// The number of cases whose largest error lies in each of [`ULP_BINS`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ulp_histogram: Vec<u64>,
    /// Why the op is unsupported, or why it got fewer cases than were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What kept xpcheck itself from checking the op properly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl OpResult {
    /// A row without any work.
    pub fn new(backend: &str, op: &str) -> Self {
        Self { backend: backend.into(), op: op.into(), ..Self::default() }
    }

    /// Counts a case by its largest error.
    pub fn record_ulps(&mut self, ulps: f64) {
        self.ulp_histogram.resize(ULP_BINS.len() + 1, 0);
        self.ulp_histogram
            [ULP_BINS.iter().position(|&end| ulps <= end).unwrap_or(ULP_BINS.len())] += 1;
        if ulps.is_finite() {
            self.max_ulps = Some(self.max_ulps.map_or(ulps, |max| max.max(ulps)));
        }
    }
}

/// One fault of one op on one backend, with its smallest example.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The backend, the op and the cause, joined by colons. It does not depend on the seed.
    pub id: String,
    /// The name of the backend.
    pub backend: String,
    /// The name of the op.
    pub op: String,
    /// What kind of fault it is.
    pub kind: FindingKind,
    /// Every input or requested dtype of the cases that showed it.
    pub dtypes: Vec<DType>,
    /// Whether the list of known findings accepts it.
    pub known: bool,
    /// The number of cases that showed it.
    #[serde(default)]
    pub hits: u64,
    /// How many of those had each dtype.
    #[serde(default)]
    pub hits_by_dtype: BTreeMap<DType, u64>,
    /// What is wrong in the example, in one line.
    #[serde(default)]
    pub message: String,
    /// The example's call, for reading. Large arrays are cut short.
    #[serde(default)]
    pub input: String,
    /// The acceptable answer, for reading.
    #[serde(default)]
    pub expected: String,
    /// What each backend of the run answers to the example, this finding's own first.
    #[serde(default)]
    pub answers: Vec<Answer>,
    /// A program that needs only the backend, and fails while the fault is there.
    pub reproducer: String,
    /// The example, bit for bit.
    #[serde(default)]
    pub case: Option<Case>,
}

/// What one backend answers to a finding's example.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// The name of the backend.
    pub backend: String,
    /// The result, or what happened in its place.
    pub answer: String,
    /// Whether the answer is acceptable.
    pub status: Status,
}

impl Report {
    /// A report without any work.
    pub fn new(seed: u64) -> Self {
        Self {
            format: FORMAT,
            xpcheck: env!("CARGO_PKG_VERSION").into(),
            seed,
            interrupted: false,
            backends: Vec::new(),
            ops: Vec::new(),
            findings: Vec::new(),
            stale: Vec::new(),
            notes: Vec::new(),
            timings: Vec::new(),
            untimed: Vec::new(),
            machines: Vec::new(),
            coverage: Vec::new(),
        }
    }

    /// The findings that no list of known findings accepts.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.known)
    }

    /// The findings of one row.
    pub fn findings_of<'a>(&'a self, row: &'a OpResult) -> impl Iterator<Item = &'a Finding> {
        self.findings.iter().filter(|found| found.backend == row.backend && found.op == row.op)
    }

    /// Whether no op was judged, timed or looked up on any backend.
    pub fn checked_nothing(&self) -> bool {
        self.ops.iter().all(|row| row.status == Status::Unsupported)
            && self.timings.is_empty()
            && self.coverage.is_empty()
    }

    /// 1 with new findings; else 2 if nothing was checked or an op could not be; else 0.
    pub fn exit_status(&self) -> u8 {
        if self.new_findings().next().is_some() {
            1
        } else if self.checked_nothing() || self.ops.iter().any(|row| row.error.is_some()) {
            2
        } else {
            0
        }
    }

    /// Puts rows and findings in an order that does not depend on how the work was spread.
    pub fn sort(&mut self) {
        let place = |name: &str| self.backends.iter().position(|backend| backend.name == name);
        self.ops.sort_by_cached_key(|row| (place(&row.backend), row.op.clone()));
        self.findings.sort_by_cached_key(|finding| {
            (finding.known, finding.kind, place(&finding.backend), finding.id.clone())
        });
        for list in [&mut self.stale, &mut self.notes] {
            list.sort();
            list.dedup();
        }
    }
}
