//! A backend in a worker, called one case at a time, so that a lost worker is a finding.

use std::{
    cell::{Cell, RefCell},
    time::{Duration, Instant},
};

use super::{
    process::{Loss, unexpected},
    protocol::{Reply, Request},
    station::Station,
};
use crate::{
    Error, Result,
    fuzz::examine::{Examination, Explanation, Observation, Profile, Subject, Symptom},
    ops::Op,
    report::Case,
    runtime::Mode,
    verdict::FindingKind,
};

/// Once a call has hung, others get this many times the slowest call so far, within these limits.
/// The example that is reported gets the whole timeout again.
const SLOWDOWN: u32 = 10;
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(200);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Isolated<'s, 'a> {
    station: RefCell<&'s mut Station<'a>>,
    profile: Profile,
    timeout: Duration,
    slowest: Cell<Duration>,
    has_hung: Cell<bool>,
    has_lost: Cell<bool>,
}

impl<'s, 'a> Isolated<'s, 'a> {
    pub fn new(station: &'s mut Station<'a>) -> Result<Self> {
        Ok(Self {
            profile: station.worker()?.1.clone(),
            timeout: station.setup.timeout,
            station: RefCell::new(station),
            slowest: Cell::default(),
            has_hung: Cell::default(),
            has_lost: Cell::default(),
        })
    }

    pub fn has_lost_a_worker(&self) -> bool {
        self.has_lost.get()
    }

    /// A request that makes no call of the backend, and so has no excuse to fail.
    fn ask(&self, request: &Request) -> Result<Reply> {
        self.station
            .borrow_mut()
            .ask(request, self.timeout)?
            .map_err(|loss| Error::backend(format_args!("outside any call of the backend, {loss}")))
    }

    fn call(&self, case: &Case, timeout: Duration) -> Result<Result<Reply, Loss>> {
        let mut station = self.station.borrow_mut();
        station.worker()?;
        let start = Instant::now();
        let reply = station.ask(&Request::Examine(case.clone()), timeout)?;
        match &reply {
            Ok(_) => self.slowest.set(self.slowest.get().max(start.elapsed())),
            Err(loss) => {
                self.has_lost.set(true);
                self.has_hung.set(self.has_hung.get() || *loss == Loss::Hung);
            }
        }
        Ok(reply)
    }

    fn fatal(&self, loss: Loss, waited: Duration) -> Examination<'_> {
        let (seconds, memory_mib) =
            (self.timeout.as_secs_f64(), self.station.borrow().setup.memory_mib);
        let symptom = match &loss {
            Loss::Died(how) => {
                Symptom::new(FindingKind::Crash, how.replace(' ', "-"), loss.to_string())
            }
            Loss::Hung => Symptom::new(FindingKind::Hang, "", format!("{loss} within {seconds} s")),
            Loss::Runaway => {
                Symptom::new(FindingKind::Crash, "memory", format!("{loss} of {memory_mib} MiB"))
            }
            Loss::Interrupted => {
                let observation =
                    Observation { skipped: Some(loss.to_string()), ..Observation::default() };
                return Examination {
                    observation,
                    explain: Box::new(|_| Ok(Explanation::default())),
                };
            }
        };
        // A crash comes at once, and the time to restart after the one before is not its own.
        let stalled = if matches!(loss, Loss::Died(_)) { 0 } else { waited.as_secs() };
        let answer = symptom.message.clone();
        let explain = move |case: &Case| {
            let hang_seconds = (loss == Loss::Hung).then_some(seconds);
            match self.ask(&Request::ExplainFatal { case: case.clone(), hang_seconds })? {
                Reply::Examined(_, explanation) => {
                    let elusive = self.call(case, self.timeout)?.is_ok();
                    Ok(Explanation { answer: answer.clone(), elusive, ..explanation })
                }
                reply => Err(unexpected(reply)),
            }
        };
        let observation =
            Observation { fatal: true, stalled, symptoms: vec![symptom], ..Observation::default() };
        Examination { observation, explain: Box::new(explain) }
    }
}

impl Subject for Isolated<'_, '_> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn modes(&self, op: &Op) -> Result<Option<Vec<Mode>>> {
        match self.ask(&Request::Modes(op.name.clone()))? {
            Reply::Modes(modes) => Ok(modes),
            reply => Err(unexpected(reply)),
        }
    }

    fn examine<'a>(&'a self, _op: &'a Op, case: &Case) -> Result<Examination<'a>> {
        let short = (self.slowest.get() * SLOWDOWN).clamp(SHORTEST_TIMEOUT, LONGEST_TIMEOUT);
        let timeout = if self.has_hung.get() { short.min(self.timeout) } else { self.timeout };
        let start = Instant::now();
        match self.call(case, timeout)? {
            Ok(Reply::Examined(observation, explanation)) => {
                Ok(Examination { observation, explain: Box::new(move |_| Ok(explanation.clone())) })
            }
            Ok(reply) => Err(unexpected(reply)),
            Err(loss) => Ok(self.fatal(loss, start.elapsed())),
        }
    }
}
