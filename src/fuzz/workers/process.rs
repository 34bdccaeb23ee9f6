//! A worker process, seen from outside.

use std::{
    collections::VecDeque,
    fmt,
    io::{BufRead, BufReader, Read},
    process::{Child, ChildStdin, Command, ExitStatus, Stdio},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{Receiver, RecvTimeoutError, channel},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Host,
    protocol::{GREETING, Message, Reply, Request, Setup, send},
};
use crate::{Error, Result, fuzz::examine::Profile, report::printable};

const POLL: Duration = Duration::from_millis(40);
/// How long an interrupted worker has to hand in its work.
const GRACE: Duration = Duration::from_millis(1500);
/// The least time that a worker gets for anything but a call of the backend, such as an import.
const PATIENCE: Duration = Duration::from_secs(180);
/// The least time without a pulse after which a worker counts as frozen.
const SILENCE: Duration = Duration::from_secs(10);
const LOG_BYTES: usize = 2000;

/// Why a worker gave no reply.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Loss {
    /// It ended, by this signal or with this status.
    Died(String),
    Hung,
    Runaway,
    Interrupted,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Died(how) => write!(f, "the process ends with {how}"),
            Self::Hung => f.write_str("the call does not return"),
            Self::Runaway => f.write_str("the memory in use grows past the limit"),
            Self::Interrupted => f.write_str("the run was interrupted"),
        }
    }
}

/// A running worker. Dropping it ends it, and every process that it started.
pub(super) struct Worker {
    child: Child,
    input: ChildStdin,
    messages: Receiver<Message>,
    /// The end of what it has printed.
    log: Arc<Mutex<VecDeque<u8>>>,
    /// By how much it has grown since it loaded the backend.
    pub grown_mib: u64,
}

impl Worker {
    /// Starts a worker and waits until it has loaded the backend.
    pub fn start(
        host: &Host,
        setup: &Setup,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<(Self, Profile)> {
        let mut worker = Self::spawn(host, setup.verbose).map_err(|error| {
            Error::backend(format_args!(
                "cannot start {} as a worker: {error}",
                host.program.display()
            ))
        })?;
        match worker.ask(&Request::Load(setup.clone()), setup.timeout, interrupted) {
            Ok(Reply::Loaded(profile)) => Ok((worker, profile)),
            Ok(reply) => Err(unexpected(reply)),
            Err(loss) => {
                let text =
                    format!("{} does not load: {loss}\n{}", setup.backend, worker.last_words());
                Err(Error::backend(text.trim_end()))
            }
        }
    }

    fn spawn(host: &Host, verbose: bool) -> std::io::Result<Self> {
        let mut command = Command::new(&host.program);
        command.args(&host.arguments).arg("worker").envs(host.environment.iter().cloned());
        // Workers fill the cores already, and a sum must not depend on how many there are.
        for name in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"] {
            command.env(name, std::env::var_os(name).unwrap_or("1".into()));
        }
        command.env("PYTHONHASHSEED", "0");
        // In a group of its own, it misses the terminal's Ctrl-C, and its children can be found.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(input), Some(output), Some(mut printed)) = pipes else {
            unreachable!("all are piped")
        };

        let (sender, messages) = channel();
        thread::spawn(move || {
            let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            let lines = lines.skip_while(|line| line != GREETING.as_bytes()).skip(1);
            lines
                .map_while(|line| serde_json::from_slice(&line).ok())
                .try_for_each(|it| sender.send(it).ok())
        });
        let log = Arc::new(Mutex::new(VecDeque::new()));
        let tail = log.clone();
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = printed.read(&mut buffer) {
                if verbose {
                    eprint!("{}", printable(&String::from_utf8_lossy(&buffer[..count])));
                }
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.extend(&buffer[..count]);
                let excess = tail.len().saturating_sub(LOG_BYTES);
                tail.drain(..excess);
            }
        });
        Ok(Self { child, input, messages, log, grown_mib: 0 })
    }

    /// Sends a request and waits for the reply. No call of the backend may outlast `timeout`.
    pub fn ask(
        &mut self,
        request: &Request,
        timeout: Duration,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Reply, Loss> {
        // A worker that cannot be written to has died, which shows below.
        let _ = send(&mut self.input, request);
        let (mut steps, mut stepped, mut heard, mut give_up) = (0, Instant::now(), None, None);
        loop {
            match self.messages.recv_timeout(POLL) {
                Ok(Message::Reply { reply, grown_mib }) => {
                    self.grown_mib = grown_mib;
                    return Ok(*reply);
                }
                Ok(Message::Runaway) => return Err(Loss::Runaway),
                Ok(Message::Pulse { steps: now }) => {
                    heard = Some(Instant::now());
                    if now != steps {
                        (steps, stepped) = (now, Instant::now());
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return Err(self.death()),
                // A child of the backend's may hold the pipe open after the worker has died.
                Err(RecvTimeoutError::Timeout) if matches!(self.child.try_wait(), Ok(Some(_))) => {
                    kill_group(self.child.id());
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let limit = if steps % 2 == 1 { timeout } else { timeout.max(PATIENCE) };
            if stepped.elapsed() > limit
                || heard.is_some_and(|at| at.elapsed() > timeout.max(SILENCE))
            {
                return Err(Loss::Hung);
            }
            if interrupted() {
                let give_up = give_up.get_or_insert_with(|| {
                    let _ = send(&mut self.input, &Request::Interrupt);
                    Instant::now() + GRACE
                });
                if Instant::now() > *give_up || matches!(request, Request::Load(_)) {
                    return Err(Loss::Interrupted);
                }
            }
        }
    }

    fn death(&mut self) -> Loss {
        // The pipe closes a moment before the status is there, and the log may lag too.
        let until = Instant::now() + GRACE;
        while Instant::now() < until {
            thread::sleep(Duration::from_millis(5));
            if let Ok(Some(status)) = self.child.try_wait() {
                return Loss::Died(ending(status));
            }
        }
        Loss::Died("a closed pipe".into())
    }

    fn last_words(&self) -> String {
        let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(log.make_contiguous()).into_owned()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        kill_group(self.child.id());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The error for a reply that is not the one asked for.
pub(super) fn unexpected(reply: Reply) -> Error {
    match reply {
        Reply::Failed(message) => Error::backend(message),
        reply => Error::backend(format_args!("a worker replied out of turn: {reply:?}")),
    }
}

fn ending(status: ExitStatus) -> String {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return signal_hook::low_level::signal_name(signal)
            .map_or(format!("signal {signal}"), Into::into);
    }
    format!("status {}", status.code().unwrap_or_default())
}

/// Kills the process group that a worker leads.
#[cfg_attr(not(unix), allow(unused_variables))]
pub(super) fn kill_group(worker: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(worker as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}
