//! What a person sees during a run, and how they stop it.

use std::{
    io::{IsTerminal, Write},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{
    Error, Result, bench,
    fuzz::{Progress, Watcher},
    report::{Report, printable},
};

const BAR_STEPS: u64 = 1000;
const LINE_PERIOD: Duration = Duration::from_secs(10);

/// Does work with a bar on a terminal, or a line now and then in a pipe. Ctrl-C and SIGTERM
/// interrupt it; the second value is then the exit status that shells expect.
pub(super) fn watched(
    verbose: bool,
    work: impl FnOnce(Watcher) -> Result<Report>,
) -> Result<(Report, Option<u8>)> {
    let signal = catch_signals()?;
    let bar = (std::io::stderr().is_terminal() && !verbose).then(|| {
        let style =
            ProgressStyle::with_template("{prefix} {bar:24} {percent:>3}% {elapsed} {wide_msg}");
        ProgressBar::new(BAR_STEPS).with_style(style.expect("the template is valid"))
    });
    let mut last_line: Option<(Instant, String)> = None;
    let report = work(&mut |Progress { backend, part, cases, findings }| {
        let counts = format!("{cases} cases, {findings} findings");
        if let Some(bar) = &bar {
            bar.set_prefix(backend.to_owned());
            bar.set_position((part * BAR_STEPS as f64) as u64);
            bar.set_message(counts);
        } else if cases > 0
            && last_line
                .as_ref()
                .is_none_or(|(at, name)| at.elapsed() > LINE_PERIOD || name != backend)
        {
            let _ = writeln!(std::io::stderr(), "{backend}: {:.0}%, {counts}", 100.0 * part);
            last_line = Some((Instant::now(), backend.into()));
        }
        signal.load(Relaxed) != 0
    });
    bar.inspect(ProgressBar::finish_and_clear);
    Ok(with_status(report?, &signal))
}

/// Like [`watched`], for work in this process that names each step. Nothing ticks in the
/// background, which would disturb timings.
pub(super) fn stepwise(
    verbose: bool,
    work: impl FnOnce(&mut bench::Progress<'_>) -> Result<Report>,
) -> Result<(Report, Option<u8>)> {
    let signal = catch_signals()?;
    let spinner = (std::io::stderr().is_terminal() && !verbose).then(ProgressBar::new_spinner);
    let mut last_line = Instant::now();
    let report = work(&mut |step| {
        if let Some(spinner) = &spinner {
            spinner.set_message(printable(step));
        } else if verbose || last_line.elapsed() > LINE_PERIOD {
            let _ = writeln!(std::io::stderr(), "{}", printable(step));
            last_line = Instant::now();
        }
        signal.load(Relaxed) == 0
    });
    spinner.inspect(ProgressBar::finish_and_clear);
    Ok(with_status(report?, &signal))
}

/// Holds the number of the signal that came, or zero.
fn catch_signals() -> Result<Arc<AtomicUsize>> {
    let signal = Arc::new(AtomicUsize::new(0));
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, signal.clone(), number as usize)
            .map_err(Error::foreign)?;
    }
    Ok(signal)
}

fn with_status(report: Report, signal: &AtomicUsize) -> (Report, Option<u8>) {
    let status = report.interrupted.then(|| 128 + signal.load(Relaxed) as u8);
    (report, status)
}
