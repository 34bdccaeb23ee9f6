//! What a run and its workers say to each other, as one line of JSON per message.

use std::{io::Write, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    fuzz::{
        campaign::{Batch, Campaign},
        examine::{Explanation, Observation, Profile, Subject},
    },
    ops::{self, Op},
    report::{Answer, Case, Report},
    runtime::Mode,
};

/// A worker's first line. Whatever its interpreter printed while starting comes before it.
pub(super) const GREETING: &str = "xpcheck worker";

/// What a worker loads, and the limits that it is held to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub backend: String,
    pub device: Option<String>,
    pub plugins: Vec<String>,
    pub timeout: Duration,
    pub memory_mib: u64,
    pub verbose: bool,
}

/// A piece of work whose result does not depend on who performs it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::fuzz) enum Task {
    Describe,
    Fuzz(Batch),
    Replay(Case),
}

/// The result of a task.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Done {
    pub report: Report,
    /// Set by [`Task::Replay`].
    pub answer: Option<Answer>,
}

impl Task {
    pub fn name(&self) -> String {
        match self {
            Self::Describe => "loading".into(),
            Self::Fuzz(batch) => format!("{}, batch {}", batch.op, batch.number),
            Self::Replay(case) => format!("a stored case of {}", case.call.op),
        }
    }

    pub(super) fn perform(
        &self,
        subject: &dyn Subject,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<Done> {
        Ok(match self {
            Self::Describe => {
                let backends = vec![subject.profile().info.clone()];
                Done { report: Report { backends, ..Report::new(0) }, answer: None }
            }
            Self::Fuzz(batch) => {
                let report = Campaign::new(subject, &find_op(&batch.op)?, interrupted).fuzz(batch);
                Done { report, answer: None }
            }
            Self::Replay(case) => {
                let (report, answer) =
                    Campaign::new(subject, &find_op(&case.call.op)?, interrupted).replay(case);
                Done { report, answer: Some(answer) }
            }
        })
    }
}

pub(super) fn find_op(name: &str) -> Result<Op> {
    ops::find(name).cloned().ok_or_else(|| {
        Error::invalid(format_args!(
            "workers know no op {name:?}; register it in a module, and name that module as a plugin"
        ))
    })
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Request {
    Load(Setup),
    Perform(Task),
    Modes(String),
    Examine(Case),
    ExplainFatal {
        case: Case,
        hang_seconds: Option<f64>,
    },
    /// Ends the task at hand early. It has no reply of its own.
    Interrupt,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Loaded(Profile),
    Performed(Done),
    Modes(Option<Vec<Mode>>),
    Examined(Observation, Explanation),
    Failed(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Message {
    /// The reply, and by how much the worker has grown since it loaded the backend.
    Reply { reply: Box<Reply>, grown_mib: u64 },
    /// A sign of life. The count of steps is odd during a call of the backend.
    Pulse { steps: u64 },
    /// The last words of a worker that has passed its memory limit.
    Runaway,
}

pub(super) fn send(channel: &mut dyn Write, message: &impl Serialize) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    channel.write_all(&line)
}
