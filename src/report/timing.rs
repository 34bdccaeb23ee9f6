//! Timings, and their comparison with earlier ones.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use super::{Report, printable};
use crate::{DType, Result, Shape, error::require};

/// What is timed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    /// The op.
    #[default]
    Forward,
    /// The op and the gradient of the sum of its result.
    Backward,
}

/// How a backend runs a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Execution {
    /// As a user calls it.
    Eager,
    /// Through the library's compiler.
    Compiled,
}

/// What the reference says of a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Checked {
    /// Something was judged, and all of it is acceptable.
    Correct,
    /// Something is not acceptable.
    Wrong,
    /// The reference judged no element.
    Unchecked,
}

/// A call that is timed on each backend.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workload {
    /// The name of the op.
    pub op: String,
    /// Forward or backward.
    pub mode: Pass,
    /// The dtype of the main input, or of the result if there is none.
    pub dtype: DType,
    /// The shapes of the arrays among the arguments.
    pub shapes: Vec<Vec<usize>>,
    /// The other arguments, such as `axis=0`.
    #[serde(default)]
    pub arguments: String,
}

/// The time that one call takes on one backend.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// The name of the backend.
    pub backend: String,
    /// The call.
    #[serde(flatten)]
    pub workload: Workload,
    /// Eager or compiled.
    pub execution: Execution,
    /// The median of the runs.
    pub median_seconds: f64,
    /// The fastest run.
    pub min_seconds: f64,
    /// A quarter of the runs were no slower than this.
    pub lower_quartile_seconds: f64,
    /// A quarter of the runs were no faster than this.
    pub upper_quartile_seconds: f64,
    /// How much longer than the median the first call took, where that call compiles.
    pub compile_seconds: Option<f64>,
    /// The number of runs.
    pub runs: usize,
    /// The calls that one run averages over.
    pub calls_per_run: usize,
    /// The median over that of the baseline backend's eager call.
    pub ratio: Option<f64>,
    /// What the reference says of the eager call's result.
    pub check: Checked,
    /// What is wrong with the result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

/// A call that a backend could not make.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Untimed {
    /// The name of the backend.
    pub backend: String,
    /// The name of the op.
    pub op: String,
    /// Why not.
    pub reason: String,
}

/// Where and how timings were taken.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// The model of the processor, if the system tells it.
    pub cpu: Option<String>,
    /// The cores that the process may use.
    pub cores: usize,
    /// The operating system and the architecture.
    pub system: String,
    /// The threads that each library was allowed, if that was set.
    pub threads: Option<usize>,
    /// Whether xpcheck, and with it each Rust backend, was built without debug assertions.
    pub release_build: bool,
}

/// A timing that is slower than an earlier one.
#[derive(Debug, Clone, Copy)]
pub struct Slowdown<'a> {
    /// The earlier timing.
    pub before: &'a Timing,
    /// The later timing.
    pub after: &'a Timing,
}

/// A duration with three significant digits.
pub(super) fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (unit, name) = units.into_iter().find(|&(unit, _)| seconds >= unit).unwrap_or((1e-9, "ns"));
    let value = seconds / unit;
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {name}")
}

impl Workload {
    /// All but the op's name.
    pub(super) fn variant(&self) -> String {
        let shapes = self.shapes.iter().map(|shape| Shape::from(&shape[..]).to_string());
        let backward = if self.mode == Pass::Backward { "backward" } else { "" };
        let parts = [self.dtype.to_string()].into_iter().chain(shapes);
        let parts = parts.chain([self.arguments.clone(), backward.into()]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.op, self.variant())
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cpu = self.cpu.as_deref().unwrap_or("unknown processor");
        write!(f, "{cpu}, {} cores, {}", self.cores, self.system)?;
        if let Some(threads) = self.threads {
            write!(f, "; threads per op: {threads}")?;
        }
        if !self.release_build {
            f.write_str("; a debug build, which slows the Rust backends")?;
        }
        Ok(())
    }
}

impl fmt::Display for Slowdown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, after) = (self.before.median_seconds, self.after.median_seconds);
        write!(
            f,
            "{} on {}: {} before, {} now ({:.2}x)",
            self.after.workload,
            self.after.series(),
            duration(before),
            duration(after),
            after / before
        )
    }
}

impl Timing {
    /// The backend and its way of running, as in `jax compiled`.
    pub(super) fn series(&self) -> String {
        let execution = if self.execution == Execution::Eager { "eager" } else { "compiled" };
        format!("{} {execution}", self.backend)
    }

    /// Half the distance between the quartiles, in percent of the median.
    pub(super) fn spread(&self) -> f64 {
        50.0 * (self.upper_quartile_seconds - self.lower_quartile_seconds) / self.median_seconds
    }

    /// What a reader must know beside the figures.
    pub(super) fn remark(&self) -> String {
        let compile = self.compile_seconds.map(|it| format!("{} to compile", duration(it)));
        let check = match self.check {
            Checked::Correct => None,
            Checked::Wrong => Some(format!("WRONG: {}", self.problem.as_deref().unwrap_or(""))),
            Checked::Unchecked => Some("result unchecked".into()),
        };
        compile.into_iter().chain(check).collect::<Vec<_>>().join("; ")
    }

    /// Whether both time the same call on the same backend in the same way.
    pub(super) fn measures_the_same(&self, other: &Self) -> bool {
        (&self.backend, &self.workload, self.execution)
            == (&other.backend, &other.workload, other.execution)
    }
}

impl Report {
    /// The usual `tolerance` of [`Report::slowdowns`].
    pub const SLOWDOWN_TOLERANCE: f64 = 0.25;

    /// The timings whose fastest run is slower than the earlier report's upper quartile by more
    /// than `tolerance`, a fraction. It is an error if the reports have no timing in common.
    pub fn slowdowns<'a>(&'a self, earlier: &'a Self, tolerance: f64) -> Result<Vec<Slowdown<'a>>> {
        require!(tolerance >= 0.0, "the tolerance is {tolerance}; use a fraction such as 0.1");
        let paired = self.timings.iter().filter_map(|after| {
            let before = earlier.timings.iter().find(|before| before.measures_the_same(after))?;
            Some(Slowdown { before, after })
        });
        let mut pairs: Vec<_> = paired.collect();
        require!(
            !pairs.is_empty(),
            "the earlier report has none of this run's timings; use the same backends, ops, \
             dtypes, sizes and mode"
        );
        pairs.retain(|it| {
            it.after.min_seconds > it.before.upper_quartile_seconds * (1.0 + tolerance)
        });
        Ok(pairs)
    }

    /// The timings as a table.
    pub fn timings_text(&self) -> String {
        let mut text = String::new();
        let width = self.timings.iter().map(|it| it.series().chars().count()).max().unwrap_or(0);
        for group in self.timings.chunk_by(|a, b| a.workload == b.workload) {
            _ = writeln!(text, "{}", group[0].workload);
            for timing in group {
                let line = format!(
                    "  {:width$}  {:>8} ±{:3.0}%  {:>8}  {}",
                    timing.series(),
                    duration(timing.median_seconds),
                    timing.spread(),
                    timing.ratio.map(|ratio| format!("{ratio:.2}x")).unwrap_or_default(),
                    timing.remark(),
                );
                _ = writeln!(text, "{}", line.trim_end());
            }
        }
        for backend in &self.backends {
            let mut reasons = std::collections::BTreeMap::<_, Vec<_>>::new();
            for untimed in self.untimed.iter().filter(|untimed| untimed.backend == backend.name) {
                reasons.entry(&untimed.reason).or_default().push(&*untimed.op);
            }
            for (reason, ops) in reasons {
                let (ops, reason) =
                    (super::text::clipped(&ops.join(", "), 60), super::text::clipped(reason, 100));
                _ = writeln!(text, "not timed on {}: {ops}: {reason}", backend.name);
            }
        }
        let versions = self.backends.iter().map(|it| format!("{} {}", it.name, it.version));
        _ = writeln!(text, "{}", versions.collect::<Vec<_>>().join(", "));
        self.machines.iter().for_each(|machine| _ = writeln!(text, "{machine}"));
        printable(&text)
    }
}
