//! Tasks spread over workers, with the results put back in order.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{Receiver, Sender, channel},
    },
    thread,
    time::Duration,
};

use super::{
    Executor, Host,
    cluster::delegate,
    protocol::{Done, Setup, Task},
    station::Station,
};
use crate::{Error, Result, error::panic_text};

const POLL: Duration = Duration::from_millis(50);

/// Gives out tasks and takes in their results.
pub(in crate::fuzz) trait Schedule {
    /// The next task, or `None` at the end.
    fn next_task(&mut self) -> Option<Task>;

    /// Takes the result of the task of this number. Results come in the order of their tasks.
    fn take(&mut self, number: usize, done: Done);

    /// Is called many times a second. Returns whether to stop.
    fn poll(&mut self) -> bool;
}

/// Where tasks are performed.
pub(in crate::fuzz) struct Pool<'a> {
    pub host: &'a Host,
    pub executor: Option<&'a dyn Executor>,
    /// How many jobs are under way at once.
    pub slots: usize,
    /// How many tasks make one job.
    pub job_tasks: usize,
}

/// The number of a job's first task, and its tasks.
type Job = (usize, Vec<Task>);
/// The slot, the number of the job's first task, and the results.
type Finished = (usize, usize, Result<Vec<Option<Done>>>);

impl Pool<'_> {
    /// Performs a schedule's tasks on one backend. No worker outlives the call.
    pub fn run(&self, setup: &Setup, schedule: &mut dyn Schedule) -> Result<()> {
        let stop = AtomicBool::new(false);
        let (finished, results) = channel();
        thread::scope(|scope| {
            let (mut slots, mut idle): (Vec<Sender<Job>>, Vec<usize>) = Default::default();
            let (mut given, mut taken, mut early) = (0, 0, BTreeMap::new());
            let mut failure = None;
            loop {
                stop.fetch_or(schedule.poll(), Relaxed);
                while !stop.load(Relaxed) && (!idle.is_empty() || slots.len() < self.slots) {
                    let tasks: Vec<_> =
                        std::iter::from_fn(|| schedule.next_task()).take(self.job_tasks).collect();
                    if tasks.is_empty() {
                        break;
                    }
                    let slot = idle.pop().unwrap_or_else(|| {
                        let (slot, (sender, jobs)) = (slots.len(), channel());
                        let (finished, stop) = (finished.clone(), &stop);
                        scope.spawn(move || self.work(setup, slot, jobs, &finished, stop));
                        slots.push(sender);
                        slot
                    });
                    let first = given;
                    given += tasks.len();
                    let _ = slots[slot].send((first, tasks));
                }
                if idle.len() == slots.len() {
                    return failure.map_or(Ok(()), Err);
                }
                let Ok((slot, first, result)) = results.recv_timeout(POLL) else { continue };
                idle.push(slot);
                match result {
                    Ok(results) => early.extend((first..).zip(results)),
                    Err(error) => {
                        failure.get_or_insert(error);
                        stop.store(true, Relaxed);
                    }
                }
                while let Some(done) = early.remove(&taken) {
                    done.into_iter().for_each(|done| schedule.take(taken, done));
                    taken += 1;
                }
            }
        })
    }

    fn work(
        &self,
        setup: &Setup,
        slot: usize,
        jobs: Receiver<Job>,
        finished: &Sender<Finished>,
        stop: &AtomicBool,
    ) {
        let interrupted = || stop.load(Relaxed);
        let mut station = Station::new(self.host, setup, &interrupted);
        for (first, tasks) in jobs {
            let perform = || match self.executor {
                Some(executor) => delegate(executor, self.host, setup, tasks, &interrupted),
                None => tasks.iter().map(|task| station.perform(task)).collect(),
            };
            // The run waits for an answer to each job, so a panic must give one too.
            let results = catch_unwind(AssertUnwindSafe(perform))
                .unwrap_or_else(|panic| Err(Error::backend(panic_text(&*panic))));
            let _ = finished.send((slot, first, results));
        }
    }
}
