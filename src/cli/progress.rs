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
    Error, Result,
    fuzz::{Progress, Watcher},
    report::Report,
};

const BAR_STEPS: u64 = 1000;
const LINE_PERIOD: Duration = Duration::from_secs(10);

/// Does work with a bar on a terminal, or a line now and then in a pipe. Ctrl-C and SIGTERM
/// interrupt it; the second value is then the exit status that shells expect.
pub(super) fn watched(
    verbose: bool,
    work: impl FnOnce(Watcher) -> Result<Report>,
) -> Result<(Report, Option<u8>)> {
    let signal = Arc::new(AtomicUsize::new(0));
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, signal.clone(), number as usize)
            .map_err(Error::foreign)?;
    }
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
    let report = report?;
    let status = report.interrupted.then(|| 128 + signal.load(Relaxed) as u8);
    Ok((report, status))
}
