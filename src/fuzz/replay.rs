//! A report's examples, run again from their stored bits.

use super::{Plan, Watcher, plan::Run, workers::Task};
use crate::{
    Result,
    report::{Finding, Report, Status},
};

impl Plan<'_> {
    /// Runs the example of each finding of the plan's ops again: on the plan's backends, or on
    /// the finding's own if the plan names none. The new report has what still fails.
    pub fn replay(&self, old: &Report, watcher: Watcher) -> Result<Report> {
        let named = &self.settings.backends;
        let own_backend = |finding: &Finding| {
            let info = old.backends.iter().find(|info| info.name == finding.backend);
            info.map_or(&*finding.backend, |info| info.plain_name()).to_owned()
        };
        let is_chosen =
            |finding: &&Finding| self.settings.ops.is_empty() || self.ops().contains(&finding.op);
        let findings: Vec<_> = old.findings.iter().filter(is_chosen).collect();
        let mut backends = named.clone();
        for backend in findings.iter().map(|finding| own_backend(finding)) {
            if named.is_empty() && !backends.contains(&backend) {
                backends.push(backend);
            }
        }
        let mut run = Run { report: Report::new(old.seed), watcher };
        for backend in &backends {
            let due = findings
                .iter()
                .filter(|finding| !named.is_empty() || own_backend(finding) == *backend);
            let (due, tasks): (Vec<&Finding>, Vec<_>) = due
                .filter_map(|finding| Some((*finding, Task::Replay(finding.case.clone()?))))
                .unzip();
            for (number, done) in self.perform(backend, tasks, &mut run)? {
                if done.answer.is_some_and(|answer| answer.status == Status::Passed) {
                    run.report
                        .notes
                        .push(format!("{backend} passes the example of {}", due[number].id));
                }
                run.report.absorb(done.report);
            }
        }
        self.gather_answers(named, &mut run)?;
        run.report.apply_known(&self.known, self.settings.dtype_set());
        // A few stored cases cannot show that another known finding is gone.
        run.report.stale.clear();
        Ok(run.report)
    }
}
