//! Adding up the work of several batches, shards or environments.

use super::{BackendInfo, Finding, OpResult, Report, Timing};

impl OpResult {
    /// Adds other work on the same op and backend.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.status = self.status.max(other.status);
        self.cases += other.cases;
        self.judged += other.judged;
        self.unjudged += other.unjudged;
        self.skipped += other.skipped;
        self.out_cases += other.out_cases;
        self.gradient_cases += other.gradient_cases;
        self.max_ulps = self.max_ulps.into_iter().chain(other.max_ulps).reduce(f64::max);
        self.ulp_histogram.resize(self.ulp_histogram.len().max(other.ulp_histogram.len()), 0);
        self.ulp_histogram.iter_mut().zip(other.ulp_histogram).for_each(|(sum, add)| *sum += add);
        // `max` makes the outcome independent of the order of the parts.
        self.reason = self.reason.take().max(other.reason);
        self.error = self.error.take().max(other.error);
    }
}

impl Finding {
    /// Adds other sightings of the same fault. The example stays, if there is one.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        if self.case.is_none() && other.case.is_some() {
            std::mem::swap(self, &mut other);
        }
        self.known &= other.known;
        self.hits += other.hits;
        for (dtype, hits) in other.hits_by_dtype {
            *self.hits_by_dtype.entry(dtype).or_default() += hits;
        }
        self.dtypes.extend(other.dtypes);
        self.dtypes.sort();
        self.dtypes.dedup();
    }
}

impl BackendInfo {
    /// The name that loads the backend, without what a merge added to it.
    pub fn plain_name(&self) -> &str {
        self.name.split('@').next().unwrap_or_default()
    }

    fn full_name(&self) -> String {
        let device = self.device.as_ref().map(|device| format!("/{device}")).unwrap_or_default();
        format!("{}@{}{device}", self.plain_name(), self.version)
    }
}

impl Report {
    /// Merges reports of shards, seeds or environments.
    ///
    /// A backend that comes in several versions or on several devices stays apart, under names
    /// such as `numpy@2.4.6`. Work that two reports share counts once.
    pub fn merge(mut reports: Vec<Self>) -> Self {
        let all: Vec<_> = reports.iter().flat_map(|report| report.backends.clone()).collect();
        for report in &mut reports {
            for backend in report.backends.clone() {
                let mut namesakes = all.iter().filter(|b| b.plain_name() == backend.plain_name());
                if namesakes.any(|other| other.full_name() != backend.full_name()) {
                    report.rename_backend(&backend.name, &backend.full_name());
                }
            }
        }
        let mut merged = Self::new(reports.first().map_or(0, |report| report.seed));
        let mut counted: Vec<(u64, OpResult)> = Vec::new();
        for mut report in reports {
            for row in std::mem::take(&mut report.ops) {
                let work = (report.seed, row.clone());
                if counted.contains(&work) {
                    report.findings.retain(|f| f.backend != row.backend || f.op != row.op);
                } else {
                    counted.push(work);
                    report.ops.push(row);
                }
            }
            merged.absorb(report);
        }
        merged.stale.retain(|id| merged.findings.iter().all(|finding| finding.id != *id));
        merged.sort();
        merged
    }

    /// Adds further work. Where both have a finding, this report's example stays.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.interrupted |= other.interrupted;
        self.stale.extend(other.stale);
        self.notes.extend(other.notes);
        add_new(&mut self.backends, other.backends, |a, b| a.name == b.name);
        add_new(&mut self.timings, other.timings, Timing::measures_the_same);
        add_new(&mut self.untimed, other.untimed, PartialEq::eq);
        add_new(&mut self.machines, other.machines, PartialEq::eq);
        add_new(&mut self.coverage, other.coverage, |a, b| a.backend == b.backend);
        for row in other.ops {
            match self.ops.iter_mut().find(|own| own.op == row.op && own.backend == row.backend) {
                Some(own) => own.absorb(row),
                None => self.ops.push(row),
            }
        }
        for found in other.findings {
            let same = |own: &&mut Finding| own.id == found.id && own.backend == found.backend;
            match self.findings.iter_mut().find(same) {
                Some(own) => own.absorb(found),
                None => self.findings.push(found),
            }
        }
    }

    /// The ids of an op's findings that have their example.
    pub(crate) fn explained(&self, backend: &str, op: &str) -> Vec<String> {
        let own = self.findings.iter().filter(|found| found.op == op && found.backend == backend);
        own.filter(|found| found.case.is_some()).map(|found| found.id.clone()).collect()
    }

    fn rename_backend(&mut self, old: &str, new: &str) {
        let rename = |name: &mut String| {
            if name == old {
                *name = new.into();
            }
        };
        self.backends.iter_mut().for_each(|backend| rename(&mut backend.name));
        self.ops.iter_mut().for_each(|row| rename(&mut row.backend));
        self.timings.iter_mut().for_each(|timing| rename(&mut timing.backend));
        self.untimed.iter_mut().for_each(|untimed| rename(&mut untimed.backend));
        self.coverage.iter_mut().for_each(|coverage| rename(&mut coverage.backend));
        for finding in &mut self.findings {
            rename(&mut finding.backend);
            finding.answers.iter_mut().for_each(|answer| rename(&mut answer.backend));
        }
    }
}

/// Appends each item that is the same as none so far.
fn add_new<T>(own: &mut Vec<T>, others: Vec<T>, same: fn(&T, &T) -> bool) {
    for other in others {
        if !own.iter().any(|item| same(item, &other)) {
            own.push(other);
        }
    }
}
