//! One call of a backend, held against the reference.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use super::wording::{gist, rejected_keyword};
use crate::{
    Result,
    ops::{Op, Scope},
    report::{BackendInfo, Case},
    runtime::{Fault, Mode, Outcome, Returned, Runtime},
    verdict::{Expected, FindingKind, Judgement, describe, judge},
};

/// What the fuzzer must know of a backend before it draws a case.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Profile {
    pub info: BackendInfo,
    pub scope: Scope,
    pub compiles_per_shape: bool,
}

/// A backend under test, in this process or in another.
pub(super) trait Subject {
    fn profile(&self) -> &Profile;

    /// The modes besides the plain one; `None` if the backend lacks the op.
    fn modes(&self, op: &Op) -> Result<Option<Vec<Mode>>>;

    fn examine<'a>(&'a self, op: &'a Op, case: &Case) -> Result<Examination<'a>>;
}

/// One thing that is wrong with a call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Symptom {
    pub kind: FindingKind,
    pub cause: String,
    pub message: String,
    pub severity: u8,
}

impl Symptom {
    pub fn new(kind: FindingKind, cause: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), message: message.into(), severity: 0 }
    }
}

/// What a call showed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Observation {
    /// Why the backend could not take the call.
    pub skipped: Option<String>,
    pub returned: bool,
    /// Whether the call cost a worker process.
    pub fatal: bool,
    /// The whole seconds spent waiting for a call that hung or ran away.
    pub stalled: u64,
    pub judged: u64,
    pub unjudged: u64,
    pub worst_ulps: Option<f64>,
    pub rejected_keyword: Option<String>,
    pub symptoms: Vec<Symptom>,
}

/// A call in words.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Explanation {
    pub answer: String,
    pub expected: String,
    /// One for each symptom.
    pub reproducers: Vec<String>,
    /// Whether a crash or a hang stayed away when the call was made alone.
    pub elusive: bool,
}

type Explain<'a> = Box<dyn Fn(&Case) -> Result<Explanation> + 'a>;

/// What a call showed. Words are costly, so they come on request.
pub(super) struct Examination<'a> {
    pub observation: Observation,
    pub explain: Explain<'a>,
}

/// A backend in this process.
pub(super) struct Local<'r> {
    runtime: &'r dyn Runtime,
    profile: Profile,
    /// A backend whose answers are never wrong when this one gives the same.
    pub peer: Option<&'r dyn Runtime>,
    /// Goes up before and after each call, so that it is odd while the backend works.
    pub steps: Option<&'r AtomicU64>,
}

impl<'r> Local<'r> {
    pub fn new(runtime: &'r dyn Runtime, info: BackendInfo) -> Self {
        let (scope, compiles_per_shape) =
            (runtime.info().scope(), runtime.info().compiles_per_shape);
        Self {
            runtime,
            profile: Profile { info, scope, compiles_per_shape },
            peer: None,
            steps: None,
        }
    }

    fn expected(&self, op: &Op, case: &Case) -> Option<Expected> {
        match case.mode {
            Mode::Gradient => op.expected_gradient(&case.call, &self.profile.scope),
            Mode::Out(_) if !op.takes_out(&case.call) => None,
            Mode::Plain | Mode::Out(_) => Some(op.expected(&case.call, &self.profile.scope)),
        }
    }

    fn run(&self, op: &Op, case: &Case, expected: &Expected) -> Outcome {
        let own = self.profile.scope.dtypes;
        let results = expected.arrays().into_iter().map(|array| array.dtypes);
        let lacking = results.filter(|dtypes| dtypes.intersection(own).is_empty());
        let lacking = lacking.fold(case.dtypes().without(own), |all, dtypes| all.union(dtypes));
        if !lacking.is_empty() {
            return Outcome::Unsupported(format!("the backend lacks {lacking}"));
        }
        let step = || self.steps.map(|steps| steps.fetch_add(1, Relaxed));
        step();
        let outcome = self.runtime.run(op, &case.call, case.mode);
        step();
        outcome
    }

    /// Explains a call that ends the process, without making it.
    #[cfg(feature = "cli")]
    pub fn explain_fatal(&self, op: &Op, case: &Case, hang_seconds: Option<f64>) -> Explanation {
        let fault = hang_seconds.map_or(Fault::Fails, Fault::Hangs);
        Explanation {
            expected: self.expected(op, case).unwrap_or(Expected::Unspecified).to_string(),
            reproducers: vec![self.runtime.reproducer(op, &case.call, case.mode, fault)],
            ..Explanation::default()
        }
    }
}

impl Subject for Local<'_> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn modes(&self, op: &Op) -> Result<Option<Vec<Mode>>> {
        Ok(self.runtime.supports(op).then(|| self.runtime.modes(op)))
    }

    fn examine<'a>(&'a self, op: &'a Op, case: &Case) -> Result<Examination<'a>> {
        let (outcome, expected) = match self.expected(op, case) {
            Some(expected) => (self.run(op, case, &expected), expected),
            None => (
                Outcome::Unsupported("this call has no gradient or no out".into()),
                Expected::Unspecified,
            ),
        };
        let judgement = match &outcome {
            Outcome::Returned(returned) => judge(&expected, &returned.value),
            _ => Judgement::default(),
        };
        let symptoms = faults(case, &outcome, &expected, &judgement).into_iter().map(|it| it.0);
        let mut observation = Observation {
            returned: matches!(outcome, Outcome::Returned(_)),
            judged: judgement.judged,
            unjudged: judgement.unjudged,
            worst_ulps: judgement.worst_ulps.filter(|ulps| ulps.is_finite()),
            symptoms: symptoms.collect(),
            ..Observation::default()
        };
        match &outcome {
            Outcome::Unsupported(reason) => observation.skipped = Some(reason.clone()),
            Outcome::Raised(text) => {
                observation.rejected_keyword = rejected_keyword(text, &case.call).map(Into::into);
            }
            _ => {}
        }
        if let Some(peer) = self.peer.filter(|_| !observation.symptoms.is_empty())
            && alike(&outcome, &peer.run(op, &case.call, case.mode))
        {
            observation.symptoms.clear();
        }
        let explain = move |case: &Case| {
            let faults = faults(case, &outcome, &expected, &judgement).into_iter();
            let reproducer = |(_, fault)| self.runtime.reproducer(op, &case.call, case.mode, fault);
            Ok(Explanation {
                answer: in_words(&outcome),
                expected: expected.to_string(),
                reproducers: faults.map(reproducer).collect(),
                elusive: false,
            })
        };
        Ok(Examination { observation, explain: Box::new(explain) })
    }
}

fn alike(own: &Outcome, other: &Outcome) -> bool {
    use Outcome::{Panicked, Raised};
    own == other || matches!((own, other), (Raised(_) | Panicked(_), Raised(_) | Panicked(_)))
}

fn in_words(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Returned(returned) => describe(&returned.value),
        Outcome::Raised(text) => format!("raises {text}"),
        Outcome::Panicked(text) => format!("panics: {text}"),
        Outcome::Unsupported(reason) => format!("unsupported: {reason}"),
    }
}

/// Everything that is wrong with an outcome, and what a reproducer of it must show.
fn faults<'j>(
    case: &Case,
    outcome: &Outcome,
    expected: &Expected,
    judgement: &'j Judgement,
) -> Vec<(Symptom, Fault<'j>)> {
    let fails = |kind, cause| vec![(Symptom::new(kind, cause, in_words(outcome)), Fault::Fails)];
    match outcome {
        Outcome::Returned(returned) => {
            let wrong = judgement.mismatches.iter().map(|mismatch| {
                let symptom = Symptom::new(mismatch.kind, &*mismatch.cause, mismatch.to_string());
                (Symptom { severity: mismatch.severity, ..symptom }, Fault::Wrong(mismatch))
            });
            wrong.chain(side_effects(returned)).collect()
        }
        Outcome::Unsupported(_) => Vec::new(),
        _ if expected.allows_raising() => Vec::new(),
        Outcome::Panicked(text) => fails(FindingKind::Crash, gist(text)),
        Outcome::Raised(text) => {
            let keyword = rejected_keyword(text, &case.call);
            fails(
                FindingKind::Raises,
                keyword.map_or_else(|| gist(text), |name| format!("keyword-{name}")),
            )
        }
    }
}

fn side_effects<'j>(returned: &Returned) -> Vec<(Symptom, Fault<'j>)> {
    let mut effects = Vec::new();
    if let Some((place, after)) = returned.changed.first() {
        let message = format!("input array {} is changed to {after:?}", place + 1);
        effects.push((Symptom::new(FindingKind::Mutation, "", message), Fault::Changes(*place)));
    }
    if returned.out.is_some_and(|out| !out.is_result) {
        let message = "the result is not the array given as out";
        effects
            .push((Symptom::new(FindingKind::Out, "not-returned", message), Fault::OutIsNotResult));
    }
    if returned.out.is_some_and(|out| !out.neighbours_intact) {
        let message = "the elements between those of out are overwritten";
        effects.push((Symptom::new(FindingKind::Out, "spills", message), Fault::OutSpills));
    }
    effects
}
