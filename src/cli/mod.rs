//! The command line, which the binary and the wheel share.

mod backends;
mod bench;
mod fuzz;
mod outputs;
mod progress;

use std::{
    ffi::OsString,
    io::Write,
    path::{Path, PathBuf},
};

use clap::{Args, Parser, Subcommand};

use crate::{
    Result,
    fuzz::{Host, SETTINGS_FILE, Settings, serve},
    report::printable,
};

const EXIT_STATUSES: &str = "Exit status: 0 nothing new; 1 new findings; 2 wrong usage, a backend \
    that does not load, or a run that checked nothing; 130 or 143 stopped by a signal.";

/// Fuzzes array libraries against the Array API standard.
#[derive(Parser)]
#[command(name = "xpcheck", bin_name = "xpcheck", version, no_binary_name = true, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

/// The flags of every command.
#[derive(Args)]
#[command(next_help_heading = "General")]
struct Common {
    /// Log each step, and all that backends print, to standard error
    #[arg(long, short, global = true)]
    verbose: bool,
    /// Read settings from this file (default: xpcheck.toml, if there is one)
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    /// Import a Python module or file that registers ops or backends
    #[arg(long, value_name = "MODULE", global = true)]
    plugin: Vec<String>,
}

impl Common {
    fn settings_file(&self) -> &Path {
        self.config.as_deref().unwrap_or(Path::new(SETTINGS_FILE))
    }

    /// The settings file's settings, with the plugins of the command line.
    fn settings(&self) -> Result<Settings> {
        let path = self.settings_file();
        let file = if self.config.is_some() || path.exists() {
            Settings::read(path)?
        } else {
            Settings::default()
        };
        Ok(Settings { plugins: self.plugin.clone(), ..Settings::default() }.or(file))
    }
}

#[derive(Subcommand)]
enum Command {
    /// Check backends against the reference, and shrink what fails
    #[command(after_help = EXIT_STATUSES)]
    Fuzz(Box<fuzz::Fuzz>),
    /// Run a report's examples again from their stored values
    Replay(fuzz::Replay),
    /// Merge reports, and print or convert them
    Report(fuzz::Merge),
    /// Check and time ops on backends
    Bench(Box<bench::Benchmark>),
    /// Find which functions and dtypes each backend has
    Coverage(bench::Coverage),
    /// List the backends, with their versions, dtypes and devices
    Backends(backends::Backends),
    /// Serve the run that started this process
    #[command(hide = true)]
    Worker,
}

/// Runs the command line on the arguments after the program's name. Returns the exit status.
pub fn run(host: &Host, arguments: Vec<OsString>) -> u8 {
    let Cli { command, common } = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let status = match command {
        Command::Fuzz(command) => command.run(host, &common),
        Command::Replay(command) => command.run(host, &common),
        Command::Report(command) => command.run(),
        Command::Bench(command) => command.run(&common),
        Command::Coverage(command) => command.run(&common),
        Command::Backends(command) => command.run(host, &common),
        Command::Worker => serve(host).map(|()| 0),
    };
    status.unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {}", printable(&error.to_string()));
        2
    })
}

/// Prints to standard output. A reader that has left, such as `head`, is no error.
fn print(text: &str) {
    let mut output = std::io::stdout().lock();
    let _ = output.write_all(text.as_bytes()).and_then(|()| output.flush());
}
