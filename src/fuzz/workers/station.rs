//! A place for one worker, which is replaced when it dies or has grown.

use std::time::Duration;

use super::{
    Host,
    isolated::Isolated,
    process::{Loss, Worker, unexpected},
    protocol::{Done, Reply, Request, Setup, Task},
};
use crate::{Result, fuzz::examine::Profile};

/// A worker that has grown by this much is replaced. Compiling backends keep all that they compile.
const RECYCLE_MIB: u64 = 700;

pub(super) struct Station<'a> {
    host: &'a Host,
    pub setup: &'a Setup,
    interrupted: &'a dyn Fn() -> bool,
    worker: Option<(Worker, Profile)>,
}

impl<'a> Station<'a> {
    pub fn new(host: &'a Host, setup: &'a Setup, interrupted: &'a dyn Fn() -> bool) -> Self {
        Self { host, setup, interrupted, worker: None }
    }

    /// Performs a task, whatever the backend does. The error is that of a backend that does not
    /// load. An interrupted task may have no result.
    pub fn perform(&mut self, task: &Task) -> Result<Option<Done>> {
        self.log(format_args!("{}: starts", task.name()));
        let done = self.attempt(task);
        if (self.interrupted)() { Ok(done.ok().flatten()) } else { done }
    }

    fn attempt(&mut self, task: &Task) -> Result<Option<Done>> {
        let loss = match self.ask(&Request::Perform(task.clone()), self.setup.timeout)? {
            Ok(Reply::Performed(done)) => return Ok(Some(done)),
            Ok(reply) => return Err(unexpected(reply)),
            Err(Loss::Interrupted) => return Ok(None),
            Err(loss) => loss,
        };
        self.log(format_args!("{}: {loss}; trying again call by call", task.name()));
        let (interrupted, backend) = (self.interrupted, &self.setup.backend);
        let subject = Isolated::new(self)?;
        let mut done = task.perform(&subject, interrupted)?;
        if !subject.has_lost_a_worker() {
            let note = format!(
                "{backend}: a worker was lost on {} ({loss}); a second try went well",
                task.name()
            );
            done.report.notes.push(note);
        }
        Ok(Some(done))
    }

    /// The worker, started if need be, and what it has loaded.
    pub fn worker(&mut self) -> Result<&mut (Worker, Profile)> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => {
                self.log(format_args!("starting a worker"));
                Worker::start(self.host, self.setup, self.interrupted)?
            }
        };
        Ok(self.worker.insert(worker))
    }

    pub fn ask(&mut self, request: &Request, timeout: Duration) -> Result<Result<Reply, Loss>> {
        let interrupted = self.interrupted;
        let (worker, _) = self.worker()?;
        let reply = worker.ask(request, timeout, interrupted);
        if reply.is_err() || worker.grown_mib > RECYCLE_MIB {
            self.worker = None;
        }
        Ok(reply)
    }

    fn log(&self, step: std::fmt::Arguments) {
        if self.setup.verbose {
            eprintln!("{}: {step}", self.setup.backend);
        }
    }
}
