//! From symptoms to causes: which of a case's failures are one fault, and which are several.
//!
//! A failing case is run again with one circumstance taken away. What fails all the same is
//! not blamed on that circumstance.

use super::examine::{Examination, Observation, Subject, Symptom};
use crate::{
    DTypeSet, HostArray, Layout, Result, Scalar,
    array::Value,
    ops::Op,
    report::Case,
    runtime::{Mode, Out},
    verdict::FindingKind as Kind,
};

const LAYOUT: &str = "layout";

/// Tells one fault of an op from the others. It depends on neither the seed nor the shrinker.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cause {
    pub kind: Kind,
    family: &'static str,
    detail: String,
}

impl Cause {
    fn new(kind: Kind, parts: &[&str]) -> Self {
        let parts = parts.iter().filter(|part| !part.is_empty());
        Self { kind, family: "", detail: parts.map(|part| format!(":{part}")).collect() }
    }

    fn of_family(kind: Kind, family: &'static str, cause: &str) -> Self {
        // A cause such as `complex-branch-cut` need not say its family twice.
        let rest =
            cause.strip_prefix(family).filter(|rest| rest.is_empty() || rest.starts_with('-'));
        Self {
            family,
            ..Self::new(kind, &[rest.map_or(cause, |rest| rest.trim_start_matches('-'))])
        }
    }

    /// Whether this is a wrong number that the input's values may be to blame for.
    pub fn blames_values(&self) -> bool {
        matches!(self.kind, Kind::Value | Kind::Accuracy)
            && *self != Self::new(self.kind, &[LAYOUT])
    }

    /// Whether this is a wrong value that no class of input explains.
    pub fn is_plain_wrong_value(&self) -> bool {
        self.kind == Kind::Value && self.detail.is_empty()
    }

    pub fn id(&self, backend: &str, op: &str) -> String {
        let colon = if self.family.is_empty() { "" } else { ":" };
        format!("{backend}:{op}:{}{colon}{}{}", self.kind, self.family, self.detail)
    }

    /// Whether the two differ in no more than their family of dtypes.
    pub fn is_akin(&self, other: &Self) -> bool {
        self.kind == other.kind && self.detail == other.detail
    }
}

/// An examined case, and the cause of each symptom that is its own.
pub(super) struct Diagnosis<'a> {
    pub case: Case,
    pub examination: Examination<'a>,
    /// Distinct causes, each with the place of its symptom.
    pub causes: Vec<(Cause, usize)>,
}

impl Diagnosis<'_> {
    pub fn observation(&self) -> &Observation {
        &self.examination.observation
    }

    pub fn symptom_of(&self, cause: &Cause) -> Option<usize> {
        self.causes.iter().find(|(own, _)| own == cause).map(|(_, place)| *place)
    }

    /// How plainly the case shows a cause, if it does.
    pub fn severity_of(&self, cause: &Cause) -> Option<u8> {
        self.symptom_of(cause).map(|place| self.observation().symptoms[place].severity)
    }
}

pub(super) fn diagnose<'a>(
    subject: &'a dyn Subject,
    op: &'a Op,
    case: Case,
) -> Result<Diagnosis<'a>> {
    let examination = subject.examine(op, &case)?;
    let symptoms = &examination.observation.symptoms;
    let observe = |case: Case| Ok(subject.examine(op, &case)?.observation);
    let found = match case.mode {
        _ if symptoms.is_empty() => Vec::new(),
        Mode::Plain => plain_causes(op, &case, symptoms, &observe)?,
        Mode::Gradient | Mode::Out(_) => mode_causes(op, &case, symptoms, &observe)?,
    };
    let mut causes: Vec<(Cause, usize)> = Vec::new();
    for (place, cause) in found.into_iter().enumerate() {
        let is_new = |cause: &Cause| causes.iter().all(|(seen, _)| seen != cause);
        if let Some(cause) = cause.filter(is_new) {
            causes.push((cause, place));
        }
    }
    Ok(Diagnosis { case, examination, causes })
}

type Observe<'a> = &'a dyn Fn(Case) -> Result<Observation>;

fn is_about_elements(symptom: &Symptom) -> bool {
    matches!(symptom.kind, Kind::Value | Kind::Accuracy | Kind::ZeroSign)
}

fn shows(observation: &Observation, symptom: &Symptom) -> bool {
    observation.symptoms.iter().any(|seen| seen.kind == symptom.kind && seen.cause == symptom.cause)
}

/// Integers, reals and complex numbers have kernels of their own, and so faults of their own,
/// except in ops that take any dtype.
fn family(op: &Op, case: &Case) -> &'static str {
    let dtypes = case.dtypes();
    let is_complex = |value: &Value| matches!(value, Value::Scalar(Scalar::Complex(_)));
    if dtypes.is_empty() || DTypeSet::STANDARD.without(op.dtypes).is_empty() {
        ""
    } else if dtypes.iter().any(|dtype| dtype.is_complex()) || case.call.values().any(is_complex) {
        "complex"
    } else if dtypes.iter().any(|dtype| dtype.is_floating()) {
        "real"
    } else {
        "integer"
    }
}

fn plain_causes(
    op: &Op,
    case: &Case,
    symptoms: &[Symptom],
    observe: Observe,
) -> Result<Vec<Option<Cause>>> {
    let has_layout = case.call.arrays().iter().any(|array| *array.layout() != Layout::Contiguous);
    let mut contiguous = None;
    if has_layout && symptoms.iter().any(is_about_elements) {
        let copy =
            |array: &HostArray| Result::<_>::Ok(array.clone().reshape(array.shape().clone()));
        let seen = observe(Case { call: case.call.try_map(copy)?, mode: Mode::Plain })?;
        contiguous = seen.returned.then_some(seen);
    }
    let gravest = symptoms.iter().filter(|it| is_about_elements(it)).map(|it| it.kind).min();
    let cause = |symptom: &Symptom| match &contiguous {
        // Elements from the wrong place are wrong in every way at once, for one reason.
        Some(seen) if is_about_elements(symptom) && !shows(seen, symptom) => {
            let alone = !seen.symptoms.iter().any(is_about_elements);
            (alone && Some(symptom.kind) == gravest).then(|| Cause::new(symptom.kind, &[LAYOUT]))
        }
        // A wrong dtype with a named cause lies in promotion, which all families share.
        _ if is_about_elements(symptom)
            || symptom.kind == Kind::DType && symptom.cause.is_empty() =>
        {
            Some(Cause::of_family(symptom.kind, family(op, case), &symptom.cause))
        }
        _ => Some(Cause::new(symptom.kind, &[&symptom.cause])),
    };
    Ok(symptoms.iter().map(cause).collect())
}

fn mode_causes(
    op: &Op,
    case: &Case,
    symptoms: &[Symptom],
    observe: Observe,
) -> Result<Vec<Option<Cause>>> {
    let in_mode = |mode| observe(Case { call: case.call.clone(), mode });
    let plain = in_mode(Mode::Plain)?;
    if !plain.returned {
        return Ok(Vec::new());
    }
    let way = match case.mode {
        Mode::Out(Out::Positional) => "positional",
        Mode::Out(Out::Strided) => "strided",
        Mode::Out(Out::Aliased) => "aliased",
        _ => "",
    };
    let by_keyword =
        if way.is_empty() { Vec::new() } else { in_mode(Mode::Out(Out::Keyword))?.symptoms };
    let plain_is_wrong =
        plain.symptoms.iter().any(|it| is_about_elements(it) || it.kind == Kind::DType);
    let is_gradient = case.mode == Mode::Gradient;
    let cause = |symptom: &Symptom| {
        let repeats_plain = shows(&plain, symptom) || plain_is_wrong && is_about_elements(symptom);
        match symptom.kind {
            Kind::Mutation if repeats_plain => None,
            kind @ (Kind::Crash | Kind::Hang | Kind::Mutation) => Some(Cause::new(
                kind,
                &[if is_gradient { "gradient" } else { "out" }, &symptom.cause],
            )),
            _ if is_gradient && is_about_elements(symptom) => {
                Some(Cause::of_family(Kind::Gradient, family(op, case), &symptom.cause))
            }
            kind if is_gradient => Some(Cause::new(Kind::Gradient, &[kind.name(), &symptom.cause])),
            _ if repeats_plain => None,
            _ => {
                let shared = by_keyword.iter().any(|seen| out_fault(seen) == out_fault(symptom));
                let [what, detail] = out_fault(symptom);
                Some(Cause::new(Kind::Out, &[if shared { "" } else { way }, what, detail]))
            }
        }
    };
    Ok(symptoms.iter().map(cause).collect())
}

fn out_fault(symptom: &Symptom) -> [&str; 2] {
    match symptom.kind {
        Kind::Out => [&symptom.cause, ""],
        Kind::Raises => ["raises", &symptom.cause],
        _ => ["values", ""],
    }
}
