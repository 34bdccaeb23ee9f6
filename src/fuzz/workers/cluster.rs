//! Tasks on other machines. A job is text, and so is its result.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::{
    Host, load_plugins,
    protocol::{Done, Setup, Task},
    station::Station,
};
use crate::{Error, Result};

const ATTEMPTS: usize = 3;
const POLL: Duration = Duration::from_millis(100);

/// Something that calls [`run_job`] elsewhere, such as a `concurrent.futures.Executor`.
pub trait Executor: Sync {
    /// Starts a job.
    fn submit(&self, job: &str) -> Result<Box<dyn Pending>>;
}

/// A job under way. Dropping it gives the job up.
pub trait Pending {
    /// The job's result, or `None` if there is none after this long.
    fn wait(&mut self, timeout: Duration) -> Result<Option<String>>;
}

#[derive(Serialize, Deserialize)]
struct Job {
    setup: Setup,
    tasks: Vec<Task>,
}

type JobResult = Result<Vec<Option<Done>>, String>;

/// Performs a job that an [`Executor`] was given, in a worker process that ends with it.
pub fn run_job(host: &Host, job: &str) -> String {
    let perform = || {
        let (version, job) = job.split_once(' ').unwrap_or_default();
        let own = env!("CARGO_PKG_VERSION");
        crate::error::require!(
            version == own,
            "a cluster worker has xpcheck {own}; install {version} there"
        );
        let Job { setup, tasks } = serde_json::from_str(job).map_err(Error::foreign)?;
        load_plugins(&setup.plugins)?;
        let mut station = Station::new(host, &setup, &|| false);
        let is_late = |task: &Task| matches!(task, Task::Fuzz(batch) if batch.deadline.is_some_and(|end| end < SystemTime::now()));
        tasks
            .iter()
            .map(|task| if is_late(task) { Ok(None) } else { station.perform(task) })
            .collect()
    };
    let result: JobResult = perform().map_err(|error: Error| error.to_string());
    serde_json::to_string(&result).expect("a result holds only plain data")
}

/// Has an executor perform tasks. A job that is lost is submitted again; in the end it runs here.
pub(super) fn delegate(
    executor: &dyn Executor,
    host: &Host,
    setup: &Setup,
    tasks: Vec<Task>,
    interrupted: &dyn Fn() -> bool,
) -> Result<Vec<Option<Done>>> {
    let count = tasks.len();
    let job = Job { setup: setup.clone(), tasks };
    let text = format!(
        "{} {}",
        env!("CARGO_PKG_VERSION"),
        serde_json::to_string(&job).map_err(Error::foreign)?
    );
    let attempt = || {
        let mut pending = executor.submit(&text)?;
        while !interrupted() {
            if let Some(result) = pending.wait(POLL)? {
                return serde_json::from_str::<JobResult>(&result).map_err(Error::foreign);
            }
        }
        Ok(Ok(vec![None; count]))
    };
    let mut cause = String::new();
    for _ in 0..ATTEMPTS {
        match attempt() {
            Ok(result) => return result.map_err(Error::backend),
            Err(error) => cause = error.to_string(),
        }
    }
    // One at a time: as many jobs are under way as a cluster has room for, not this machine.
    static HERE: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = HERE.lock();
    let mut station = Station::new(host, setup, interrupted);
    let mut results =
        job.tasks.iter().map(|task| station.perform(task)).collect::<Result<Vec<_>>>()?;
    for done in results.iter_mut().flatten() {
        done.report
            .notes
            .push(format!("the executor failed, so some work ran on this machine: {cause}"));
    }
    Ok(results)
}
