//! The `fuzz`, `replay` and `report` commands.

use std::{num::NonZeroUsize, path::PathBuf};

use super::{
    Common,
    outputs::{Outputs, check_target},
    progress::watched,
};
use crate::{
    Result,
    error::require,
    fuzz::{Host, Plan, Seconds, Seed, Settings},
    report::Report,
};

#[derive(clap::Args)]
pub(super) struct Fuzz {
    #[command(flatten)]
    settings: Settings,
    /// Accept this run's findings as known, and drop known ones that no longer occur
    #[arg(long)]
    update_known: bool,
    #[command(flatten)]
    outputs: Outputs,
}

impl Fuzz {
    pub fn run(self, host: &Host, common: &Common) -> Result<u8> {
        let mut settings = self.settings.or(common.settings()?);
        let outputs = self.outputs.or(&settings);
        outputs.check()?;
        let known_file = settings.known.clone().unwrap_or(common.settings_file().into());
        if self.update_known && !known_file.exists() {
            check_target(&known_file)?;
            (settings.known, settings.known_finding) = (None, Vec::new());
        }
        let announce_seed = settings.seed == Some(Seed::Random);
        let mut plan = Plan::new(host, settings)?;
        plan.verbose = common.verbose;
        if announce_seed {
            eprintln!("seed {}", plan.seed());
        }
        let (mut report, signalled) = watched(common.verbose, |watcher| plan.fuzz(watcher))?;
        let should_update = self.update_known && !report.interrupted && !report.checked_nothing();
        let updated = if should_update { report.update_known(&known_file) } else { Ok(()) };
        outputs.deliver(&report).and(updated)?;
        Ok(signalled.unwrap_or(report.exit_status()))
    }
}

#[derive(clap::Args)]
pub(super) struct Replay {
    /// A report that --json wrote
    #[arg(value_name = "REPORT.json")]
    report: PathBuf,
    /// Run every example on these backends, and not on its own
    #[arg(long, value_delimiter = ',')]
    backend: Vec<String>,
    /// Run only the examples of these ops
    #[arg(long, value_delimiter = ',')]
    ops: Vec<String>,
    /// Worker processes (default: one per core)
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The time after which one call counts as a hang (default: 30)
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    /// The device for all arrays
    #[arg(long)]
    device: Option<String>,
    /// The list of known findings (default: the settings file)
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Replay {
    pub fn run(self, host: &Host, common: &Common) -> Result<u8> {
        let Self { report, backend: backends, ops, jobs, timeout, device, known, outputs } = self;
        let old = Report::read(&report)?;
        let has_examples = old.findings.iter().any(|finding| finding.case.is_some());
        require!(
            has_examples,
            "{} has no finding with a stored case, so there is nothing to replay",
            report.display()
        );
        outputs.check()?;
        // The report says what to run, whatever the settings file says to fuzz.
        let file =
            Settings { backends: Vec::new(), ops: Vec::new(), shard: None, ..common.settings()? };
        let settings =
            Settings { backends, ops, jobs, timeout, device, known, ..Settings::default() };
        let mut plan = Plan::new(host, settings.or(file))?;
        plan.verbose = common.verbose;
        let (report, signalled) = watched(common.verbose, |watcher| plan.replay(&old, watcher))?;
        outputs.deliver(&report)?;
        Ok(signalled.unwrap_or(report.exit_status()))
    }
}

#[derive(clap::Args)]
pub(super) struct Merge {
    /// Reports that --json wrote
    #[arg(value_name = "REPORT.json", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Merge {
    pub fn run(self) -> Result<u8> {
        let reports = self.reports.iter().map(|path| Report::read(path)).collect::<Result<_>>()?;
        let report = Report::merge(reports);
        self.outputs.check()?;
        self.outputs.deliver(&report)?;
        Ok(report.exit_status())
    }
}
