//! The `bench` and `coverage` commands.

use std::{io::Write, path::PathBuf};

use super::{Common, outputs::Outputs, print, progress::stepwise};
use crate::{
    Result, backends,
    bench::{self, Subjects},
    error::require,
    fuzz::load_plugins,
    report::{Report, printable},
    runtime::Options,
};

#[derive(clap::Args)]
struct Selection {
    /// Registered names or importable modules (default: ndarray)
    #[arg(value_name = "BACKEND")]
    backends: Vec<String>,
    /// The ops, such as add,linalg.*,!linalg.eig (default: all)
    #[arg(long, value_delimiter = ',')]
    ops: Vec<String>,
    /// The device for all arrays
    #[arg(long)]
    device: Option<String>,
}

impl Selection {
    fn load(self, common: &Common, threads: Option<usize>) -> Result<Subjects> {
        let settings = common.settings()?;
        load_plugins(&settings.plugins)?;
        let names = if self.backends.is_empty() { settings.backends } else { self.backends };
        let options =
            Options { device: self.device.or(settings.device), threads, own_process: true };
        Subjects::load(&backends::registry(), &names, &self.ops, options)
    }
}

#[derive(clap::Args)]
pub(super) struct Benchmark {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    settings: bench::Bench,
    /// The threads that a library may use for one op (default: its own choice)
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Exit with 1 if anything is slower than in this report, beyond the noise
    #[arg(long, value_name = "REPORT.json")]
    compare: Option<PathBuf>,
    /// The fraction by which the fastest run may exceed the earlier upper quartile
    #[arg(long, value_name = "FRACTION", default_value_t = Report::SLOWDOWN_TOLERANCE, requires = "compare")]
    tolerance: f64,
    #[command(flatten)]
    outputs: Outputs,
}

impl Benchmark {
    pub fn run(self, common: &Common) -> Result<u8> {
        self.outputs.check()?;
        let earlier = self.compare.as_deref().map(Report::read).transpose()?;
        // What is wrong with the comparison should not come to light only after the run.
        earlier
            .iter()
            .try_for_each(|earlier| earlier.slowdowns(earlier, self.tolerance).map(drop))?;
        let subjects = self.selection.load(common, self.threads)?;
        let (report, signalled) =
            stepwise(common.verbose, |step| self.settings.run(&subjects, step))?;
        self.outputs.deliver(&report)?;
        if let Some(status) = signalled {
            return Ok(status);
        }
        require!(
            !report.timings.is_empty(),
            "nothing was timed, for the reasons above; choose other ops or backends"
        );
        let Some(earlier) = earlier else { return Ok(0) };
        if earlier.machines != report.machines {
            let _ = writeln!(
                std::io::stderr(),
                "warning: the earlier report is from another machine or set-up"
            );
        }
        let slowdowns = report.slowdowns(&earlier, self.tolerance)?;
        slowdowns.iter().for_each(|slowdown| print(&printable(&format!("slower: {slowdown}\n"))));
        if slowdowns.is_empty() {
            print("Nothing is slower than in the earlier report, beyond the noise.\n");
        }
        Ok((!slowdowns.is_empty()).into())
    }
}

#[derive(clap::Args)]
pub(super) struct Coverage {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    outputs: Outputs,
}

impl Coverage {
    pub fn run(self, common: &Common) -> Result<u8> {
        self.outputs.check()?;
        let subjects = self.selection.load(common, None)?;
        let (report, signalled) =
            stepwise(common.verbose, |step| bench::coverage(&subjects, step))?;
        self.outputs.deliver(&report)?;
        Ok(signalled.unwrap_or(0))
    }
}
