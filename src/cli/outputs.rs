//! Where a report goes.

use std::path::{Path, PathBuf};

use crate::{
    Result,
    error::require,
    fuzz::Settings,
    report::{Detail, Report, write_atomically},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Outputs {
    /// Write the report as JSON
    #[arg(long = "json", value_name = "FILE")]
    json_file: Option<PathBuf>,
    /// Write the report as JUnit XML
    #[arg(long = "junit", value_name = "FILE")]
    junit_file: Option<PathBuf>,
    /// Write the report as one offline page
    #[arg(long = "html", value_name = "FILE")]
    html_file: Option<PathBuf>,
    /// Print every finding with its reproducer, or every gap in coverage, and not only a screenful
    #[arg(long)]
    details: bool,
}

type Render = fn(&Report) -> String;

impl Outputs {
    /// Takes the settings' files wherever no flag names one.
    pub fn or(self, settings: &Settings) -> Self {
        Self {
            json_file: self.json_file.or(settings.json.clone()),
            junit_file: self.junit_file.or(settings.junit.clone()),
            html_file: self.html_file.or(settings.html.clone()),
            ..self
        }
    }

    fn files(&self) -> impl Iterator<Item = (&Path, Render)> {
        let files: [(_, Render); _] = [
            (&self.json_file, Report::to_json),
            (&self.junit_file, Report::to_junit),
            (&self.html_file, Report::to_html),
        ];
        files.into_iter().filter_map(|(path, render)| Some((path.as_deref()?, render)))
    }

    /// Fails now for a file that could not be written after a long run.
    pub fn check(&self) -> Result<()> {
        self.files().try_for_each(|(path, _)| check_target(path))
    }

    /// Writes the files, and prints the summary.
    pub fn deliver(&self, report: &Report) -> Result<()> {
        let written: Vec<_> =
            self.files().map(|(path, render)| write_atomically(path, &render(report))).collect();
        super::print(&report.to_text(if self.details { Detail::Full } else { Detail::Summary }));
        written.into_iter().collect()
    }
}

pub(super) fn check_target(path: &Path) -> Result<()> {
    let (file, folder) = (path.display(), path.parent().unwrap_or(path));
    require!(!path.is_dir(), "cannot write {file}: it is a folder; name a file");
    require!(
        folder.as_os_str().is_empty() || folder.is_dir(),
        "cannot write {file}: there is no folder {}; make it first",
        folder.display()
    );
    Ok(())
}
