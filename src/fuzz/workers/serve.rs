//! The inside of a worker process.

use std::{
    io::{self, BufRead, BufReader, Write},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{Sender, channel},
    },
    thread,
    time::Duration,
};

use filedescriptor::{FileDescriptor, Pipe, StdioDescriptor};

use super::{
    Host, load_plugins,
    process::kill_group,
    protocol::{GREETING, Message, Reply, Request, find_op, send},
};
use crate::{
    Error, Result,
    fuzz::examine::{Explanation, Local, Subject},
    report::BackendInfo,
    runtime::Options,
};

/// How often memory is looked at, and how many looks there are to one pulse.
const TICK: Duration = Duration::from_millis(20);
const TICKS_PER_PULSE: u64 = 4;

/// What the worker's three threads share.
struct Shared {
    output: Mutex<FileDescriptor>,
    steps: AtomicU64,
    interrupted: AtomicBool,
    /// The size at which the request at hand has run away.
    ceiling_mib: AtomicU64,
}

impl Shared {
    fn send(&self, message: &Message) {
        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        if send(&mut *output, message).is_err() {
            quit();
        }
    }
}

/// Makes this process a worker of the run that started it. Returns only if that fails.
pub fn serve(host: &Host) -> Result<()> {
    // The backend gets an empty input, and its printing goes to the log.
    let empty = Pipe::new().map_err(Error::foreign)?.read;
    let input =
        FileDescriptor::redirect_stdio(&empty, StdioDescriptor::Stdin).map_err(Error::foreign)?;
    let mut output = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)
        .map_err(Error::foreign)?;
    writeln!(output, "\n{GREETING}").map_err(Error::foreign)?;
    // A backtrace for each of a thousand panics would take longer than the cases.
    std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));

    let shared = Arc::new(Shared {
        output: Mutex::new(output),
        steps: AtomicU64::new(0),
        interrupted: AtomicBool::new(false),
        ceiling_mib: AtomicU64::new(u64::MAX),
    });
    let (sender, requests) = channel();
    let (for_listener, for_watchdog) = (shared.clone(), shared.clone());
    thread::spawn(move || listen(input, &sender, &for_listener));
    thread::spawn(move || watch(&for_watchdog));

    let Ok(Request::Load(setup)) = requests.recv() else { quit() };
    let reply = |reply: Result<Reply>, grown_mib| {
        let reply = Box::new(reply.unwrap_or_else(|error| Reply::Failed(error.to_string())));
        shared.send(&Message::Reply { reply, grown_mib });
    };
    let options = Options { device: setup.device.clone(), threads: Some(1), own_process: true };
    let loaded = load_plugins(&setup.plugins)
        .and_then(|()| (host.registry)().load(&setup.backend, &options));
    let Ok(runtime) = loaded.map_err(|error| reply(Err(error), 0)) else { quit() };
    let info = BackendInfo {
        name: setup.backend,
        ..BackendInfo::new(runtime.info(), setup.device.as_deref())
    };
    let mut subject = Local::new(&*runtime, info);
    subject.steps = Some(&shared.steps);
    reply(Ok(Reply::Loaded(subject.profile().clone())), 0);

    let loaded_mib = resident_mib();
    for request in requests {
        shared.ceiling_mib.store(resident_mib().saturating_add(setup.memory_mib), Relaxed);
        let answer = answer(request, &subject, &|| shared.interrupted.load(Relaxed));
        reply(answer, resident_mib().saturating_sub(loaded_mib));
    }
    quit()
}

fn answer(request: Request, subject: &Local, interrupted: &dyn Fn() -> bool) -> Result<Reply> {
    Ok(match request {
        Request::Perform(task) => Reply::Performed(task.perform(subject, interrupted)?),
        Request::Modes(op) => Reply::Modes(subject.modes(&find_op(&op)?)?),
        Request::Examine(case) => {
            let op = find_op(&case.call.op)?;
            let examination = subject.examine(&op, &case)?;
            let explanation: Explanation = (examination.explain)(&case)?;
            Reply::Examined(examination.observation, explanation)
        }
        Request::ExplainFatal { case, hang_seconds } => {
            let explanation = subject.explain_fatal(&find_op(&case.call.op)?, &case, hang_seconds);
            Reply::Examined(Default::default(), explanation)
        }
        Request::Load(_) | Request::Interrupt => {
            Reply::Failed("the worker is loaded already".into())
        }
    })
}

/// Reads requests. The input ends when the run does, however it ends, and the worker with it.
fn listen(input: FileDescriptor, requests: &Sender<Request>, shared: &Shared) {
    for line in BufReader::new(input).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(Request::Interrupt) => shared.interrupted.store(true, Relaxed),
            Ok(request) => drop(requests.send(request)),
            Err(error) => {
                eprintln!("unreadable request: {error}");
                break;
            }
        }
    }
    quit();
}

fn watch(shared: &Shared) {
    for tick in 0_u64.. {
        thread::sleep(TICK);
        if resident_mib() > shared.ceiling_mib.load(Relaxed) {
            shared.send(&Message::Runaway);
            quit();
        }
        if tick.is_multiple_of(TICKS_PER_PULSE) {
            shared.send(&Message::Pulse { steps: shared.steps.load(Relaxed) });
        }
    }
}

fn resident_mib() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| (stats.physical_mem >> 20) as u64)
}

/// Ends this process and those that the backend started, without waiting for the backend.
fn quit() -> ! {
    kill_group(std::process::id());
    std::process::exit(0)
}
