//! Running every side on one example, and the search for a mismatch.

use std::{cell::Cell, mem::discriminant, rc::Rc};

use super::{
    Difference, Mismatch,
    allowance::{Allowance, distance},
    probes::leaves,
};
use crate::{
    Error, HostArray, Result, Scalar,
    array::{Call, Value},
    engine::{Source, find},
    error::require,
    verdict::Accept,
};

type Function<'a> = dyn Fn(&Call) -> Result<Result<Value, String>> + 'a;

/// One implementation on one backend.
pub struct Side<'a> {
    name: String,
    function: Box<Function<'a>>,
}

impl<'a> Side<'a> {
    /// The function gives its answer, or the text of what it raised.
    /// A [rejection](Error::rejected) discards the example, and any other error ends the run.
    pub fn new(
        name: impl Into<String>,
        function: impl Fn(&Call) -> Result<Result<Value, String>> + 'a,
    ) -> Self {
        Self { name: name.into(), function: Box::new(function) }
    }
}

/// A hand-set tolerance: `|answer - trusted| <= absolute + relative * |trusted|`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
}

/// What is compared.
#[derive(Default)]
pub struct Sides<'a> {
    /// The implementations under test.
    pub sides: Vec<Side<'a>>,
    /// The trusted one. Without it, each side is held against the first, both ways.
    pub reference: Option<Side<'a>>,
    /// Replaces the measured allowance for rounding.
    pub tolerance: Option<Tolerance>,
}

/// How a comparison ended.
#[derive(Debug, Clone, Default)]
pub struct Comparison {
    /// The examples that every side ran.
    pub examples: usize,
    /// The elements of results that were judged.
    pub judged: usize,
    /// The elements that differed, but where overflow or a discontinuity allows any answer.
    pub unjudged: usize,
    /// The disagreement, if there is one.
    pub mismatch: Option<Mismatch>,
}

type Generator<'a> = &'a dyn Fn(&mut dyn Source) -> Result<Call>;

impl Sides<'_> {
    /// Looks for a mismatch and shrinks it. `replay` is the generator for edited choices.
    pub fn run(
        &self,
        generate: Generator<'_>,
        replay: Generator<'_>,
        max_examples: usize,
        seed: u64,
    ) -> Result<Comparison> {
        let count = self.sides.len() + usize::from(self.reference.is_some());
        require!(
            count >= 2,
            "{count} side has nothing to be compared with; add a backend or a reference"
        );
        if let Some(Tolerance { relative, absolute }) = self.tolerance {
            let is_valid = |part: f64| part.is_finite() && part >= 0.0;
            require!(
                is_valid(relative) && is_valid(absolute),
                "the tolerances {relative} and {absolute} must be finite and not negative"
            );
        }
        let mut tally = Comparison::default();
        let mut fails = |call: Call| {
            let mismatch = self.examine(&call, &mut tally)?;
            // Shrinking must not slip from one kind of difference to another.
            let kind = |mismatch: &Mismatch| discriminant(&mismatch.difference);
            let same = mismatch
                .filter(|new| tally.mismatch.as_ref().is_none_or(|old| kind(old) == kind(new)));
            Ok(same.map(|mismatch| tally.mismatch = Some(mismatch)).is_some())
        };
        if let Some(mut shrinker) = find(generate, &mut fails, max_examples, seed)? {
            shrinker.minimise(replay, &mut fails)?;
        }
        require!(
            tally.judged > 0 || tally.mismatch.is_some(),
            "nothing was checked, since no result of {} examples held a number to judge; return arrays from the function",
            tally.examples
        );
        Ok(tally)
    }

    fn examine(&self, call: &Call, tally: &mut Comparison) -> Result<Option<Mismatch>> {
        let all: Vec<_> = self.reference.iter().chain(&self.sides).collect();
        let answers: Vec<_> =
            all.iter().map(|side| (side.function)(call)).collect::<Result<_>>()?;
        if let Err(raised) = &answers[0]
            && (self.reference.is_some() || answers.iter().all(Result::is_err))
        {
            return Err(Error::rejected(format_args!("{} raised {raised}", all[0].name)));
        }
        tally.examples += 1;
        for other in 1..all.len() {
            let difference = match (&answers[0], &answers[other]) {
                (Ok(first), Ok(second)) => {
                    self.difference(call, [(all[0], first), (all[other], second)], tally)?
                }
                (Err(_), Err(_)) => None,
                _ => Some(Difference::Raises),
            };
            if let Some(difference) = difference {
                return Ok(Some(Mismatch {
                    inputs: call.args.clone(),
                    answers: all.iter().map(|side| side.name.clone()).zip(answers).collect(),
                    between: [all[0].name.clone(), all[other].name.clone()],
                    difference,
                }));
            }
        }
        Ok(None)
    }

    fn difference(
        &self,
        call: &Call,
        pair: [(&Side<'_>, &Value); 2],
        tally: &mut Comparison,
    ) -> Result<Option<Difference>> {
        let arrays = pair.map(|(_, answer)| leaves(answer));
        let both = || arrays[0].iter().zip(&arrays[1]);
        if !same_form(pair[0].1, pair[1].1) || both().any(|(a, b)| a.shape() != b.shape()) {
            return Ok(Some(Difference::Shape));
        }
        // A reference may well compute in a wider dtype.
        let dtypes = pair.map(|(_, answer)| {
            answer.arrays().into_iter().map(HostArray::dtype).collect::<Vec<_>>()
        });
        if self.reference.is_none() && dtypes[0].len() == dtypes[1].len() && dtypes[0] != dtypes[1]
        {
            return Ok(Some(Difference::DType));
        }
        // An interrupt during a probe must still end the run.
        let fatal = Cell::new(None);
        let allowances = [0, 1].map(|side| {
            let (function, fatal) = (&pair[side].0.function, &fatal);
            let trusted = move |call: &Call| {
                let answer = function(call).inspect_err(|error| {
                    if !error.is_rejection() {
                        fatal.set(Some(error.clone()));
                    }
                });
                answer?.map_err(Error::backend)
            };
            Allowance::new(call, Rc::new(trusted), pair[side].1, &dtypes[1 - side])
        });
        let judges = &allowances[..if self.reference.is_some() { 1 } else { 2 }];
        let mut found = None;
        'search: for (leaf, (first, second)) in both().enumerate() {
            if first == second {
                tally.judged += first.size();
                continue;
            }
            for position in 0..first.size() {
                let values = [first.get(position), second.get(position)];
                match self.verdict(judges, leaf, position, values) {
                    Some(true) => tally.judged += 1,
                    None => tally.unjudged += 1,
                    Some(false) => {
                        let mut place = if arrays[0].len() > 1 {
                            format!("array {} of the result", leaf + 1)
                        } else {
                            "the result".into()
                        };
                        if first.ndim() > 0 {
                            place += &format!(" at {:?}", first.shape().unravel(position));
                        }
                        let truths: Vec<_> =
                            judges.iter().filter_map(|judge| judge.truth(leaf, position)).collect();
                        let nearer =
                            self.nearer(&truths, values).map(|side| pair[side].0.name.clone());
                        let ulps = distance(values[0], values[1]) / judges[0].ulp(values[0]);
                        found = Some(Difference::Element {
                            place,
                            values,
                            ulps,
                            truth: truths.first().copied(),
                            nearer,
                        });
                        break 'search;
                    }
                }
            }
        }
        fatal.take().map_or(Ok(found), Err)
    }

    /// Whether two values of an element agree; `None` if any answer would.
    fn verdict(
        &self,
        judges: &[Allowance<'_>],
        leaf: usize,
        position: usize,
        values: [Scalar; 2],
    ) -> Option<bool> {
        if let Some(Tolerance { relative, absolute }) = self.tolerance {
            let gap = distance(values[0], values[1]);
            return Some(
                gap == 0.0
                    || (gap.is_finite()
                        && gap <= absolute + relative * values[0].to_complex().norm()),
            );
        }
        let agree = agreement(&judges.iter().collect::<Vec<_>>(), leaf, position, values);
        let (Some(false), [first, second]) = (agree, judges) else { return agree };
        // Backends differ in how much room they have for squares, and neither is the measure.
        let mut rescaled = first.rescaled().iter().zip(second.rescaled());
        let is_about_range = rescaled.any(|pair| {
            let (Some(first), Some(second)) = pair else { return false };
            let values = [first, second].map(|judge| judge.answer[leaf].get(position));
            agreement(&[first, second], leaf, position, values) != Some(false)
        });
        if is_about_range { None } else { agree }
    }

    /// The side that every value in double precision is nearer to, or else the reference.
    fn nearer(&self, truths: &[Scalar], values: [Scalar; 2]) -> Option<usize> {
        let wins = |side: usize| {
            truths
                .iter()
                .all(|&truth| distance(values[side], truth) < distance(values[1 - side], truth))
        };
        if truths.is_empty() {
            self.reference.as_ref().map(|_| 0)
        } else {
            (0..2).find(|&side| wins(side))
        }
    }
}

/// Whether rounding explains two values of an element to each judge; `None` if it explains any.
fn agreement(
    judges: &[&Allowance<'_>],
    leaf: usize,
    position: usize,
    values: [Scalar; 2],
) -> Option<bool> {
    if judges[0].near(leaf, position).miss(values[1]).is_none() {
        return Some(true);
    }
    let accepts: Vec<_> = judges.iter().map(|judge| judge.explained(leaf, position)).collect();
    let takes =
        |side: usize| accepts.get(side).is_some_and(|it| it.miss(values[1 - side]).is_none());
    // A side that knows of its own error may have summed in a worse order than the other.
    let bears = |side: usize| {
        takes(1 - side) && judges[side].is_within_worst_case(leaf, position, values[1 - side])
    };
    let agree = (0..judges.len()).all(|side| takes(side) || bears(side));
    let is_open = accepts.iter().all(Accept::is_unspecified)
        || !agree && judges.iter().any(|judge| judge.is_saturated(leaf, position));
    (!is_open).then_some(agree)
}

/// Whether two results are alike apart from their numbers. Any sequence is as good as another.
fn same_form(a: &Value, b: &Value) -> bool {
    fn items(value: &Value) -> Option<Vec<&Value>> {
        match value {
            Value::Record(fields) => Some(fields.iter().map(|(_, field)| field).collect()),
            _ => Some(value.as_items()?.iter().collect()),
        }
    }
    match (a, b, items(a), items(b)) {
        (Value::Array(_) | Value::Scalar(_), Value::Array(_) | Value::Scalar(_), ..) => true,
        (.., Some(a), Some(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_form(a, b))
        }
        _ => a == b,
    }
}
