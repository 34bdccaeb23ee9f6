//! Which functions and dtypes a backend has.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::{Report, printable};
use crate::{DType, DTypeSet};

/// What one backend offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// The name of the backend.
    pub backend: String,
    /// The standard's dtypes that it lacks, or narrows.
    pub missing_dtypes: Vec<DType>,
    /// The standard's functions.
    pub functions: Vec<FunctionCoverage>,
    /// NumPy's public functions that it has, such as `linalg.lstsq`.
    pub numpy_present: Vec<String>,
    /// NumPy's public functions that it lacks.
    pub numpy_missing: Vec<String>,
}

/// How one function of the standard fares on a few small calls for each dtype.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionCoverage {
    /// The name of the op.
    pub op: String,
    /// Whether the backend has it.
    pub exists: bool,
    /// The dtypes for which a call gave an acceptable result.
    pub works: Vec<DType>,
    /// The dtypes for which calls returned, but nothing acceptable.
    pub wrong: Vec<DType>,
    /// The dtypes for which no call returned.
    pub fails: Vec<DType>,
}

impl FunctionCoverage {
    /// Whether it works for some dtype, and for each that was tried.
    pub fn works_fully(&self) -> bool {
        !self.works.is_empty() && self.wrong.is_empty() && self.fails.is_empty()
    }

    /// The dtypes for which it does not work.
    pub(super) fn gaps(&self) -> String {
        let gaps = [("wrong for", &self.wrong), ("no result for", &self.fails)];
        let gaps = gaps.into_iter().filter(|(_, dtypes)| !dtypes.is_empty());
        let gaps = gaps.map(|(what, dtypes)| {
            format!("{what} {}", dtypes.iter().copied().collect::<DTypeSet>())
        });
        gaps.collect::<Vec<_>>().join("; ")
    }
}

impl Coverage {
    /// NumPy's modules, each with the number of its functions that are present, and of all.
    pub fn numpy_modules(&self) -> [(&'static str, usize, usize); 4] {
        ["main", "linalg", "fft", "random"].map(|module| {
            let inside = |name: &&String| name.split_once('.').map_or("main", |it| it.0) == module;
            let present = self.numpy_present.iter().filter(inside).count();
            (module, present, present + self.numpy_missing.iter().filter(inside).count())
        })
    }

    /// The number of functions that exist, and of those that work for each dtype tried.
    pub fn counts(&self) -> (usize, usize) {
        let count =
            |test: fn(&&FunctionCoverage) -> bool| self.functions.iter().filter(test).count();
        (count(|it| it.exists), count(|it| it.works_fully()))
    }
}

impl Report {
    /// The totals of each backend, and with `details` each gap.
    pub fn coverage_text(&self, details: bool) -> String {
        let mut text = String::new();
        for coverage in &self.coverage {
            let backend = self.backends.iter().find(|backend| backend.name == coverage.backend);
            _ = writeln!(text, "{} {}", coverage.backend, backend.map_or("", |it| &it.version));
            let ((exist, work), all) = (coverage.counts(), coverage.functions.len());
            _ = writeln!(
                text,
                "  standard  {exist} of {all} exist; {work} work for each of the backend's dtypes"
            );
            let missing: DTypeSet = coverage.missing_dtypes.iter().copied().collect();
            let lacks = if missing.is_empty() { String::new() } else { format!("; no {missing}") };
            let standard = DTypeSet::STANDARD.len();
            _ = writeln!(text, "  dtypes    {} of {standard}{lacks}", standard - missing.len());
            let modules =
                coverage.numpy_modules().map(|(name, has, all)| format!("{name} {has} of {all}"));
            _ = writeln!(text, "  NumPy     {}", modules.join(", "));
            if details {
                let (present, absent): (Vec<_>, Vec<_>) =
                    coverage.functions.iter().partition(|it| it.exists);
                for function in present.into_iter().filter(|it| !it.gaps().is_empty()) {
                    _ = writeln!(text, "  {}: {}", function.op, function.gaps());
                }
                let absent: Vec<_> = absent.into_iter().map(|it| it.op.clone()).collect();
                for (whose, names) in
                    [("the standard", &absent), ("NumPy", &coverage.numpy_missing)]
                {
                    if !names.is_empty() {
                        _ = writeln!(text, "  missing from {whose}: {}", names.join(", "));
                    }
                }
            }
        }
        printable(&text)
    }
}
