//! From a group of failing cases to a finding with one small example.

use std::{cmp::Reverse, rc::Rc};

use super::{Campaign, Group, TEXT_WIDTH};
use crate::{
    DTypeSet, Result, engine,
    fuzz::{
        diagnosis::{Cause, Diagnosis},
        examine::Explanation,
    },
    report::{Answer, Case, Finding, Status, clipped},
};

/// Shrinking has a budget in cheap calls and not in seconds, so that it ends alike everywhere.
/// Only a call that hangs or runs away pays for its seconds, each as for one more death.
const COMPILE_COST: u64 = 90;
const DEATH_COST: u64 = 15;
const ELEMENTS_PER_COST: usize = 5000;

/// A case up to this size shrinks well on any backend.
const HANDY: usize = 300;

/// Orders the cases of a cause by how poor an example each makes. A bug report is best in the
/// standard's own dtypes, with an error that nobody takes for rounding.
pub(super) fn demerit(diagnosis: &Diagnosis, cause: &Cause) -> impl Ord + use<> {
    let (case, severity) = (&diagnosis.case, diagnosis.severity_of(cause));
    let has_halves = !case.dtypes().intersection(DTypeSet::HALF).is_empty();
    (has_halves, case.size().max(HANDY), Reverse(severity), case.size())
}

impl<'a> Campaign<'a> {
    pub(super) fn finding(&self, cause: &Cause, group: &Group) -> Finding {
        Finding {
            id: cause.id(&self.row.backend, &self.row.op),
            backend: self.row.backend.clone(),
            op: self.row.op.clone(),
            kind: cause.kind,
            dtypes: group.hits_by_dtype.keys().copied().collect(),
            known: false,
            hits: group.hits,
            hits_by_dtype: group.hits_by_dtype.clone(),
            message: String::new(),
            input: String::new(),
            expected: String::new(),
            answers: Vec::new(),
            reproducer: String::new(),
            case: None,
        }
    }

    /// Makes the group's smallest case smaller, as long as it shows the same cause as plainly.
    pub(super) fn shrink(
        &mut self,
        cause: &Cause,
        group: &mut Group<'a>,
        budget: u64,
    ) -> Result<()> {
        let Some(recipe) = group.recipe.take().filter(|_| budget > 0) else { return Ok(()) };
        let (op, mut left, mut failure) = (self.op, budget, None);
        let severity = group.smallest.severity_of(cause);
        let generate = |source: &mut dyn engine::Source| recipe.generate(op, source);
        engine::shrink(recipe.seed, &generate, budget as usize, |case: &Case| {
            let compiling = if self.compiles(case) { COMPILE_COST } else { 0 };
            let cost = 1 + (case.size() / ELEMENTS_PER_COST) as u64 + compiling;
            // Compiling leaves a fifth of the budget for values, which need none.
            let reserve = if compiling > 0 { budget / 5 } else { 0 };
            if cost + reserve > left || failure.is_some() || (self.interrupted)() {
                return false;
            }
            let Ok(diagnosis) = self.diagnose(case.clone()).map_err(|error| failure = Some(error))
            else {
                return false;
            };
            let seen = diagnosis.observation();
            left = left.saturating_sub(cost + DEATH_COST * (u64::from(seen.fatal) + seen.stalled));
            let shows = diagnosis.severity_of(cause) >= severity;
            if shows {
                group.simplified.get_or_insert_with(|| diagnosis.clone());
                group.smallest = diagnosis;
            }
            shows
        })?;
        failure.map_or(Ok(()), Err)
    }
}

/// Gives a finding its example. The smallest may lie so near a limit of time or memory that it
/// does not fail again.
pub(super) fn illustrate(finding: &mut Finding, cause: &Cause, group: &Group) -> Result<()> {
    let mut examples = vec![&group.smallest];
    examples.extend(group.simplified.iter().chain([&group.first]));
    // Showing a hang takes the whole timeout.
    examples.dedup_by(|a, b| Rc::ptr_eq(a, b));
    for example in examples {
        if !show(finding, cause, example)?.elusive {
            return Ok(());
        }
    }
    finding.message += "; only after earlier calls, not when this one is made alone";
    Ok(())
}

fn show(finding: &mut Finding, cause: &Cause, example: &Diagnosis) -> Result<Explanation> {
    let place = example.symptom_of(cause).expect("a group holds only cases of its cause");
    finding.message = clipped(&example.observation().symptoms[place].message, TEXT_WIDTH);
    finding.input = clipped(&example.case.to_string(), TEXT_WIDTH);
    finding.case = Some(example.case.clone());
    // The above stays if this needs a worker and the run is interrupted.
    let mut explanation = (example.examination.explain)(&example.case)?;
    finding.expected = clipped(&explanation.expected, TEXT_WIDTH);
    let (backend, answer) = (finding.backend.clone(), clipped(&explanation.answer, TEXT_WIDTH));
    finding.answers = vec![Answer { backend, answer, status: Status::Failed }];
    finding.reproducer = explanation.reproducers.swap_remove(place);
    Ok(explanation)
}
