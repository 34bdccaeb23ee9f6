//! A whole run: every op on every backend, in workers.

use std::{
    num::NonZero,
    time::{Duration, Instant, SystemTime},
};

use super::{
    Executor, Host, Seed, Settings,
    campaign::{BATCH_CASES, Batch, batches},
    load_plugins, select_ops,
    settings::{DEFAULT_CASES, DEFAULT_SHRINK},
    workers::{Done, Pool, Schedule, Setup, Task},
};
use crate::{
    Error, Result,
    error::require,
    ops,
    report::{BackendInfo, KnownFinding, Report, Status},
};

const DEFAULT_BACKEND: &str = "ndarray";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_MEMORY_MIB: u64 = 1024;
/// The jobs that an executor has at once, unless `jobs` says otherwise. Each job loads the
/// backend anew, so it holds several tasks where there are enough.
const EXECUTOR_SLOTS: usize = 64;
const MOST_JOB_TASKS: usize = 8;
/// A run against the clock starts with small batches, so that each op soon has its turn.
const OPENING_BATCHES: [u64; 3] = [20, 80, 300];

/// How far a run has come on one backend.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    /// The backend at work.
    pub backend: &'a str,
    /// The part of its work that is done, from 0 to 1.
    pub part: f64,
    /// Its cases so far.
    pub cases: u64,
    /// Its findings so far, known or not.
    pub findings: usize,
}

/// Hears of progress many times a second, on the calling thread. Returns whether to interrupt.
pub type Watcher<'a> = &'a mut dyn FnMut(Progress) -> bool;

/// A run whose settings have been checked.
pub struct Plan<'a> {
    host: &'a Host,
    pub(super) settings: Settings,
    ops: Vec<String>,
    pub(super) known: Vec<KnownFinding>,
    seed: u64,
    /// Performs the work in place of this machine's own workers.
    pub executor: Option<Box<dyn Executor>>,
    /// Whether each step, and all that backends print, goes to standard error.
    pub verbose: bool,
}

impl<'a> Plan<'a> {
    /// Loads the plugins, reads the known findings, chooses the ops and connects to the scheduler.
    pub fn new(host: &'a Host, mut settings: Settings) -> Result<Self> {
        require!(
            settings.cases.is_none() || settings.time.is_none(),
            "time and cases exclude each other; give one"
        );
        let known = settings.known_findings()?;
        load_plugins(&settings.plugins)?;
        let ops =
            select_ops(&ops::all(), &settings.ops).map_err(|error| match &settings.ops_place {
                Some(place) => Error::invalid(format_args!("{place}: {error}")),
                None => error,
            })?;
        let in_shard =
            |(place, _): &(usize, _)| settings.shard.is_none_or(|shard| shard.holds(*place));
        let ops = ops.into_iter().enumerate().filter(in_shard).map(|(_, op)| op.name).collect();
        let mut named = std::collections::HashSet::new();
        settings.backends.retain(|name| named.insert(name.clone()));
        let executor = settings.scheduler.as_deref().map(host.connect).transpose()?;
        let seed = settings.seed.map_or(0, Seed::resolve);
        Ok(Self { host, settings, ops, known, seed, executor, verbose: false })
    }

    /// The names of the ops that the run checks.
    pub fn ops(&self) -> &[String] {
        &self.ops
    }

    /// The seed of the run.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Fuzzes. The error is that of a backend that does not load.
    pub fn fuzz(&self, watcher: Watcher) -> Result<Report> {
        let default = [DEFAULT_BACKEND.into()];
        let backends =
            if self.settings.backends.is_empty() { &default } else { &self.settings.backends[..] };
        let mut run = Run { report: Report::new(self.seed), watcher };
        // A misspelt name should not come to light only after the backends before it.
        for backend in &backends[1..] {
            self.perform(backend, vec![Task::Describe], &mut run)?;
        }
        for backend in backends {
            let share = self.settings.time.map(|time| time.0 / backends.len() as u32);
            let mut schedule = Rounds::new(self, backend, share, &mut run);
            self.pool(self.ops.len()).run(&self.setup(backend), &mut schedule)?;
            schedule.finish();
        }
        self.gather_answers(backends, &mut run)?;
        run.report.apply_known(&self.known, self.settings.dtype_set());
        Ok(run.report)
    }

    /// Loads a backend in a worker, and says what it is.
    pub fn describe(&self, backend: &str) -> Result<BackendInfo> {
        let mut run = Run { report: Report::new(0), watcher: &mut |_| false };
        let info = self
            .perform(backend, vec![Task::Describe], &mut run)?
            .pop()
            .and_then(|(_, mut done)| done.report.backends.pop());
        info.ok_or_else(|| Error::backend(format_args!("{backend} gave no description")))
    }

    /// Gives each finding's example to the other backends.
    pub(super) fn gather_answers(&self, backends: &[String], run: &mut Run) -> Result<()> {
        for backend in backends {
            let findings = run.report.findings.iter().enumerate();
            let foreign = findings.filter(|(_, finding)| finding.backend != *backend);
            let (places, tasks): (Vec<_>, Vec<_>) = foreign
                .filter_map(|(place, finding)| Some((place, Task::Replay(finding.case.clone()?))))
                .unzip();
            for (number, done) in self.perform(backend, tasks, run)? {
                run.report.findings[places[number]].answers.extend(done.answer);
            }
        }
        Ok(())
    }

    /// The results of tasks, each with the number of its task.
    pub(super) fn perform(
        &self,
        backend: &str,
        tasks: Vec<Task>,
        run: &mut Run,
    ) -> Result<Vec<(usize, Done)>> {
        let total = tasks.len();
        let mut schedule =
            List { backend, run, total, tasks: tasks.into_iter(), results: Vec::new() };
        self.pool(total).run(&self.setup(backend), &mut schedule)?;
        Ok(schedule.results)
    }

    fn pool(&self, tasks: usize) -> Pool<'_> {
        let (host, executor, jobs) = (self.host, self.executor.as_deref(), self.settings.jobs);
        let (slots, job_tasks) = match executor {
            Some(_) => {
                (jobs.map_or(EXECUTOR_SLOTS, NonZero::get), (tasks / 32).clamp(1, MOST_JOB_TASKS))
            }
            None => (jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get), 1),
        };
        Pool { host, executor, slots, job_tasks }
    }

    fn setup(&self, backend: &str) -> Setup {
        Setup {
            backend: backend.into(),
            device: self.settings.device.clone(),
            plugins: self.settings.plugins.clone(),
            timeout: self.settings.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0),
            memory_mib: self.settings.memory.map_or(DEFAULT_MEMORY_MIB, NonZero::get),
            verbose: self.verbose,
        }
    }
}

/// The report so far, and who watches it grow.
pub(super) struct Run<'w> {
    pub report: Report,
    pub watcher: Watcher<'w>,
}

impl Run<'_> {
    fn poll(&mut self, backend: &str, part: f64) -> bool {
        let cases =
            self.report.ops.iter().filter(|row| row.backend == backend).map(|row| row.cases).sum();
        let findings = self.report.findings.iter().filter(|found| found.backend == backend).count();
        self.report.interrupted |= (self.watcher)(Progress { backend, part, cases, findings });
        self.report.interrupted
    }
}

/// A fixed list of tasks.
struct List<'a, 'w> {
    backend: &'a str,
    run: &'a mut Run<'w>,
    total: usize,
    tasks: std::vec::IntoIter<Task>,
    results: Vec<(usize, Done)>,
}

impl Schedule for List<'_, '_> {
    fn next_task(&mut self) -> Option<Task> {
        self.tasks.next()
    }

    fn take(&mut self, number: usize, done: Done) {
        self.results.push((number, done));
    }

    fn poll(&mut self) -> bool {
        self.run.poll(self.backend, self.results.len() as f64 / self.total.max(1) as f64)
    }
}

/// The batches of one backend: one for each op in turn, until the cases or the time are spent.
struct Rounds<'a, 'w> {
    plan: &'a Plan<'a>,
    backend: &'a str,
    run: &'a mut Run<'w>,
    /// The number and the size of each round's batches.
    rounds: Box<dyn Iterator<Item = (u64, u64)>>,
    round: (u64, u64),
    /// The ops that the round has yet to give out, the next one last.
    waiting: Vec<&'a String>,
    clock: Option<(Instant, Duration)>,
    deadline: Option<SystemTime>,
    total: f64,
    taken: usize,
}

impl<'a, 'w> Rounds<'a, 'w> {
    fn new(plan: &'a Plan, backend: &'a str, time: Option<Duration>, run: &'a mut Run<'w>) -> Self {
        let cases = plan.settings.cases.map_or(DEFAULT_CASES, NonZero::get);
        Self {
            plan,
            backend,
            run,
            rounds: match time {
                Some(_) => Box::new(
                    (0..).zip(OPENING_BATCHES.into_iter().chain(std::iter::repeat(BATCH_CASES))),
                ),
                None => Box::new(batches(cases)),
            },
            round: (0, 0),
            waiting: Vec::new(),
            clock: time.map(|time| (Instant::now(), time)),
            deadline: time.map(|time| SystemTime::now() + time),
            total: cases.div_ceil(BATCH_CASES) as f64 * plan.ops.len() as f64,
            taken: 0,
        }
    }

    /// Whether more batches of an op could show anything.
    fn is_worth_more(&self, op: &str) -> bool {
        let row =
            self.run.report.ops.iter().find(|row| row.op == op && row.backend == self.backend);
        row.is_none_or(|row| row.cases > 0 || row.status != Status::Unsupported)
    }

    fn finish(self) {
        let report = &mut self.run.report;
        // A batch that the end of the run cut off before its first case says nothing of its op.
        report.ops.retain(|row| {
            row.status != Status::Unsupported || row.reason.is_some() || row.error.is_some()
        });
        let missed = self.plan.ops.len()
            - report.ops.iter().filter(|row| row.backend == self.backend).count();
        if missed > 0 {
            report.notes.push(format!(
                "{}: the run ended before {missed} of the ops had a turn",
                self.backend
            ));
        }
    }
}

impl Schedule for Rounds<'_, '_> {
    fn next_task(&mut self) -> Option<Task> {
        if self.clock.is_some_and(|(start, time)| start.elapsed() >= time) {
            return None;
        }
        if self.waiting.is_empty() {
            self.round = self.rounds.next()?;
            // Which ops have results yet depends on timing, which only the clock may depend on.
            let is_due = |op: &&String| self.clock.is_none() || self.is_worth_more(op);
            self.waiting = self.plan.ops.iter().rev().filter(is_due).collect();
        }
        let op = self.waiting.pop()?;
        Some(Task::Fuzz(Batch {
            op: op.clone(),
            seed: self.plan.seed,
            number: self.round.0,
            cases: self.round.1,
            dtypes: self.plan.settings.dtype_set(),
            shrink: self.plan.settings.shrink.unwrap_or(DEFAULT_SHRINK),
            deadline: self.deadline,
            explained: self.run.report.explained(self.backend, op),
        }))
    }

    fn take(&mut self, _number: usize, done: Done) {
        if self.plan.verbose {
            for row in &done.report.ops {
                let (cases, judged, found) = (row.cases, row.judged, done.report.findings.len());
                eprintln!(
                    "{}: {}: {cases} cases, {judged} elements judged, {found} findings",
                    row.backend, row.op
                );
            }
        }
        self.taken += 1;
        self.run.report.absorb(done.report);
    }

    fn poll(&mut self) -> bool {
        let part = match self.clock {
            Some((start, time)) => start.elapsed().div_duration_f64(time),
            None => self.taken as f64 / self.total,
        };
        self.run.poll(self.backend, part.min(1.0))
    }
}
