//! Is an op there, and how fast is it? Both answers come from the catalogue.
//!
//! ```
//! use xpcheck::{backends::registry, bench::{Bench, Subjects}};
//!
//! let subjects = Subjects::load(&registry(), &["ndarray".into()], &["sum".into()], Default::default())?;
//! let settings = Bench { shapes: vec![[28, 28].into()], runs: 3, ..Bench::default() };
//! let report = settings.run(&subjects, &mut |_| true)?;
//! assert!(report.timings[0].median_seconds > 0.0);
//! # Ok::<(), xpcheck::Error>(())
//! ```

mod coverage;
mod settings;
mod stopwatch;
mod subjects;
mod workloads;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use coverage::coverage;
pub use settings::{Bench, Sizes};
use stopwatch::Stopwatch;
pub use subjects::Subjects;

use crate::{
    Error, Result,
    array::Call,
    error::require,
    ops::{Op, Scope},
    report::{Checked, Execution, Machine, Pass, Report, Timing, Untimed, Workload},
    runtime::{Mode, Outcome, Runtime},
    verdict::{Expected, judge},
};

/// Is told what is about to be done, and returns whether to go on.
pub type Progress<'a> = dyn FnMut(&str) -> bool + 'a;

/// One backend's way of running the call at hand.
struct Entrant<'a> {
    backend: &'a dyn Runtime,
    execution: Execution,
    stopwatch: Stopwatch<'a>,
    verdict: (Checked, Option<String>),
}

impl Bench {
    /// Checks and times each op on each backend, in this process and one call at a time.
    pub fn run(&self, subjects: &Subjects, progress: &mut Progress<'_>) -> Result<Report> {
        require!(self.runs > 0, "runs is 0; ask for at least one run");
        self.shapes.iter().try_for_each(|shape| shape.checked_size().map(drop))?;
        let mut report = subjects.new_report(self.seed)?;
        let backends: Vec<_> = subjects.backends.iter().map(|backend| &**backend).collect();
        let names: Vec<_> = backends.iter().map(|backend| &*backend.info().name).collect();
        let baseline = self.baseline.as_deref().unwrap_or(names[0]);
        require!(
            names.contains(&baseline),
            "the baseline {baseline:?} is not benchmarked; use one of {}",
            names.join(", ")
        );
        report.machines.push(machine(subjects.options.threads));
        for op in &subjects.ops {
            let (able, unable): (Vec<&dyn Runtime>, Vec<_>) =
                backends.iter().partition(|it| self.obstacle(**it, op).is_none());
            for backend in unable {
                note(&mut report, backend, op, self.obstacle(backend, op).unwrap_or_default());
            }
            let mut done = Vec::new();
            for (shape, dtype) in if able.is_empty() { Vec::new() } else { self.sizes_of(op)? } {
                for (workload, call) in self.workloads(op, &shape, dtype)? {
                    // Some ops make the same call at several sizes.
                    if done.contains(&workload) {
                        continue;
                    }
                    report.interrupted = !progress(&workload.to_string());
                    if report.interrupted {
                        return Ok(report);
                    }
                    self.time(&able, op, &workload, &call, baseline, &mut report);
                    done.push(workload);
                }
            }
            if done.is_empty() {
                let reason = "the op has no benchmark for these shapes and dtypes";
                able.iter().for_each(|backend| note(&mut report, *backend, op, reason));
            }
        }
        Ok(report)
    }

    fn call_mode(&self) -> Mode {
        if self.mode == Pass::Backward { Mode::Gradient } else { Mode::Plain }
    }

    fn obstacle(&self, backend: &dyn Runtime, op: &Op) -> Option<&'static str> {
        match self.mode {
            _ if !backend.supports(op) => Some("the backend lacks the op"),
            Pass::Backward if !backend.info().has_gradients => Some("the backend has no gradients"),
            Pass::Backward if !op.has_gradient() => Some("the op has no gradient"),
            _ => None,
        }
    }

    fn time(
        &self,
        backends: &[&dyn Runtime],
        op: &Op,
        workload: &Workload,
        call: &Call,
        baseline: &str,
        report: &mut Report,
    ) {
        let mut entrants = Vec::new();
        // The reference is slow on large arrays, so backends with equal scopes share its answer.
        let mut answers: Vec<(Scope, Expected)> = Vec::new();
        for &backend in backends {
            let scope = Scope { defaults: backend.info().defaults, ..Scope::default() };
            let known =
                answers.iter().position(|(known, _)| *known == scope).unwrap_or_else(|| {
                    let expected = match self.mode {
                        Pass::Forward => op.expected(call, &scope),
                        Pass::Backward => {
                            op.expected_gradient(call, &scope).unwrap_or(Expected::Unspecified)
                        }
                    };
                    answers.push((scope, expected));
                    answers.len() - 1
                });
            let enter =
                || self.enter(backend, op, workload, call, &answers[known].1, &mut entrants);
            let entered = catch_unwind(AssertUnwindSafe(enter));
            if let Err(error) = entered.unwrap_or_else(|_| Err(Error::backend("the call panics"))) {
                note(report, backend, op, error);
            }
        }
        drop(answers);

        // Backends take turns, each round from another start, so that drift hits them alike.
        for round in 0..=self.runs {
            let turn = |entrant: &mut Entrant<'_>| {
                let stopwatch = &mut entrant.stopwatch;
                let ran = if round == 0 { stopwatch.warm_up(self.warmup) } else { stopwatch.run() };
                ran.inspect_err(|error| note(report, entrant.backend, op, error)).is_ok()
            };
            entrants.retain_mut(turn);
            let shift = entrants.len().min(1);
            entrants.rotate_left(shift);
        }
        let place = |it: &Entrant<'_>| {
            backends.iter().position(|backend| backend.info().name == it.backend.info().name)
        };
        entrants.sort_by_key(|it| (place(it), it.execution == Execution::Compiled));
        let base = entrants.iter().find(|it| it.backend.info().name == baseline);
        let base = base.map(|it| it.stopwatch.quantile(0.5));
        report.timings.extend(entrants.into_iter().map(|it| it.timing(workload, base)));
    }

    /// Makes the first call, checks the result, and enters the backend eager and compiled.
    fn enter<'a>(
        &self,
        backend: &'a dyn Runtime,
        op: &Op,
        workload: &Workload,
        call: &Call,
        expected: &Expected,
        entrants: &mut Vec<Entrant<'a>>,
    ) -> Result<()> {
        let mut dtypes =
            call.arrays().into_iter().map(|array| array.dtype()).chain([workload.dtype]);
        if let Some(dtype) = dtypes.find(|&dtype| !backend.info().dtypes.contains(dtype)) {
            return Err(Error::backend(format_args!("the backend lacks {dtype}")));
        }
        let mode = self.call_mode();
        // The first call comes before the check, which would otherwise hide its compilation.
        let stopwatch = Stopwatch::start(backend.prepare(op, call, mode)?)?;
        let verdict = check(backend.run(op, call, mode), expected).map_err(Error::backend)?;
        entrants.push(Entrant {
            backend,
            execution: Execution::Eager,
            stopwatch,
            verdict: verdict.clone(),
        });
        let compiled = || match self.eager_only {
            true => Ok(None),
            false => backend.prepare_compiled(op, call, mode)?.map(Stopwatch::start).transpose(),
        };
        let compiled =
            compiled().map_err(|error| Error::backend(format_args!("compiled: {error}")))?;
        entrants.extend(compiled.map(|stopwatch| Entrant {
            backend,
            execution: Execution::Compiled,
            stopwatch,
            verdict,
        }));
        Ok(())
    }
}

fn machine(threads: Option<usize>) -> Machine {
    let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processors.lines().find(|line| line.starts_with("model name"));
    Machine {
        cpu: model.and_then(|line| line.split_once(": ")).map(|(_, name)| name.into()),
        cores: std::thread::available_parallelism().map_or(1, usize::from),
        system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        threads,
        release_build: !cfg!(debug_assertions),
    }
}

impl Entrant<'_> {
    fn timing(self, workload: &Workload, baseline_seconds: Option<f64>) -> Timing {
        let (stopwatch, median) = (&self.stopwatch, self.stopwatch.quantile(0.5));
        let compiles =
            self.execution == Execution::Compiled || self.backend.info().compiles_per_shape;
        Timing {
            backend: self.backend.info().name.clone(),
            workload: workload.clone(),
            execution: self.execution,
            median_seconds: median,
            min_seconds: stopwatch.quantile(0.0),
            lower_quartile_seconds: stopwatch.quantile(0.25),
            upper_quartile_seconds: stopwatch.quantile(0.75),
            compile_seconds: compiles.then(|| (stopwatch.first_call - median).max(0.0)),
            runs: stopwatch.runs(),
            calls_per_run: stopwatch.calls_per_run,
            ratio: baseline_seconds.map(|baseline| median / baseline),
            check: self.verdict.0,
            problem: self.verdict.1,
        }
    }
}

/// What the reference says of a result, and what is wrong with it; or why there is no result.
fn check(outcome: Outcome, expected: &Expected) -> Result<(Checked, Option<String>), String> {
    let judgement = match outcome {
        Outcome::Returned(returned) => judge(expected, &returned.value),
        Outcome::Raised(text) | Outcome::Panicked(text) | Outcome::Unsupported(text) => {
            return Err(text);
        }
    };
    Ok(match judgement.mismatches.first() {
        Some(mismatch) => (Checked::Wrong, Some(mismatch.to_string())),
        None if judgement.judged == 0 => (Checked::Unchecked, None),
        None => (Checked::Correct, None),
    })
}

/// Records why a call was not timed, once per backend, op and reason.
fn note(report: &mut Report, backend: &dyn Runtime, op: &Op, reason: impl ToString) {
    let backend = backend.info().name.clone();
    let untimed = Untimed { backend, op: op.name.clone(), reason: reason.to_string() };
    if !report.untimed.contains(&untimed) {
        report.untimed.push(untimed);
    }
}
