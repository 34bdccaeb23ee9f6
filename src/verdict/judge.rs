//! The comparison of a result with what is acceptable.

use super::{
    Accept, Check, Expected, ExpectedArray, FindingKind, Mismatch,
    expected::{Elements, join},
    mismatch::describe,
};
use crate::{HostArray, array::Value};

/// The outcome of a comparison.
#[derive(Debug, Clone, Default)]
pub struct Judgement {
    /// The elements that were held to a rule.
    pub judged: u64,
    /// The elements for which anything was acceptable.
    pub unjudged: u64,
    /// The largest error among elements judged against a bound, in units of the last place.
    pub worst_ulps: Option<f64>,
    /// The first of the most severe mismatches of each distinct kind and cause.
    pub mismatches: Vec<Mismatch>,
}

impl Judgement {
    /// A clean judgement of this many elements.
    pub fn passed(elements: usize) -> Self {
        Self { judged: elements as u64, ..Self::default() }
    }

    /// Whether nothing is wrong.
    pub fn is_ok(&self) -> bool {
        self.mismatches.is_empty()
    }

    /// Whether there is a mismatch of this kind and cause.
    pub fn has(&self, kind: FindingKind, cause: &str) -> bool {
        self.place_of(kind, cause).is_some()
    }

    /// Adds a mismatch, unless there is one of its kind and cause that is as severe.
    pub fn push(&mut self, mismatch: Mismatch) {
        match self.place_of(mismatch.kind, &mismatch.cause) {
            None => self.mismatches.push(mismatch),
            Some(at) if self.mismatches[at].severity < mismatch.severity => {
                self.mismatches[at] = mismatch;
            }
            Some(_) => {}
        }
    }

    fn place_of(&self, kind: FindingKind, cause: &str) -> Option<usize> {
        self.mismatches.iter().position(|seen| seen.kind == kind && seen.cause == cause)
    }

    /// Adds the counts and the mismatches of another judgement.
    pub fn merge(&mut self, other: Self) {
        self.judged += other.judged;
        self.unjudged += other.unjudged;
        self.note_error(other.worst_ulps);
        other.mismatches.into_iter().for_each(|mismatch| self.push(mismatch));
    }

    #[inline]
    fn note_error(&mut self, ulps: Option<f64>) {
        if ulps > self.worst_ulps {
            self.worst_ulps = ulps;
        }
    }

    fn merge_at(&mut self, step: Value, mut part: Self) {
        part.mismatches.iter_mut().for_each(|mismatch| mismatch.path.insert(0, step.clone()));
        self.merge(part);
    }

    fn has_kind(&self, kind: FindingKind) -> bool {
        self.mismatches.iter().any(|mismatch| mismatch.kind == kind)
    }
}

impl From<Mismatch> for Judgement {
    fn from(mismatch: Mismatch) -> Self {
        Self { judged: 1, mismatches: vec![mismatch], ..Self::default() }
    }
}

/// Compares a result with what is acceptable.
///
/// ```
/// use xpcheck::{HostArray, verdict::{Expected, judge}};
///
/// let expected = Expected::exactly(HostArray::new([2], vec![1.0, 0.0]));
/// let judgement = judge(&expected, &HostArray::new([2], vec![1.0, -0.0]).into());
/// assert_eq!(judgement.mismatches[0].to_string(), "result[1] is -0.0, wanted 0.0");
/// ```
pub fn judge(expected: &Expected, got: &Value) -> Judgement {
    let wrong = |kind, cause, check| Mismatch::new(kind, cause, describe(got), expected, check);
    let malformed = |check| wrong(FindingKind::Shape, "structure", check).into();
    match (expected, got) {
        (Expected::Unspecified, _) => Judgement { unjudged: elements(got), ..Judgement::default() },
        (Expected::MayRaise(inner), _) => judge(inner, got),
        (Expected::Array(expected), Value::Array(got)) => judge_array(expected, got),
        (Expected::Array(_), _) => malformed(Check::IsArray),
        (Expected::Scalar(accept), _) => {
            let lone = got.as_array().filter(|array| array.ndim() == 0).map(|array| array.get(0));
            let check = || Check::Scalar(accept.clone());
            match got.as_scalar().or(lone).map(|scalar| accept.miss(scalar)) {
                None => malformed(check()),
                Some(Some(kind)) => wrong(kind, "", check()).into(),
                Some(None) if accept.is_unspecified() => judge(&Expected::Unspecified, got),
                Some(None) => Judgement::passed(1),
            }
        }
        (Expected::Is(wanted), _) if wanted == got => Judgement::passed(1),
        (Expected::Is(wanted), _) => {
            wrong(FindingKind::Value, "", Check::Is(wanted.clone())).into()
        }
        (Expected::Tuple(wanted), _) => {
            let items: Vec<_> = match got {
                Value::Tuple(items) | Value::List(items) => items.iter().collect(),
                Value::Record(fields) => fields.iter().map(|(_, field)| field).collect(),
                _ => return malformed(Check::Length(wanted.len())),
            };
            if items.len() != wanted.len() {
                return malformed(Check::Length(wanted.len()));
            }
            let mut judgement = Judgement::default();
            for (position, (wanted, item)) in wanted.iter().zip(items).enumerate() {
                judgement.merge_at(Value::int(position), judge(wanted, item));
            }
            judgement
        }
        (Expected::Record(wanted), _) => {
            let fields = if let Value::Record(fields) = got { &fields[..] } else { &[] };
            let mut judgement = Judgement::default();
            for (name, wanted) in wanted {
                match fields.iter().find(|(key, _)| key == name) {
                    Some((_, field)) => judgement.merge_at(name[..].into(), judge(wanted, field)),
                    None => judgement.merge(malformed(Check::HasField(name.clone()))),
                }
            }
            judgement
        }
        (Expected::OneOf(options), _) => options
            .iter()
            .map(|option| judge(option, got))
            .min_by_key(|it| {
                (it.has_kind(FindingKind::Shape), it.has_kind(FindingKind::DType), !it.is_ok())
            })
            .unwrap_or_default(),
        (Expected::Caused(inner, cause), _) => {
            let mut judgement = judge(inner, got);
            judgement.mismatches.iter_mut().for_each(|mismatch| mismatch.cause = cause.to_string());
            judgement
        }
        (Expected::Custom(form, check), _) => {
            let mut judgement = judge(form, got);
            if !judgement.has_kind(FindingKind::Shape) {
                let whole = check(got);
                judgement.unjudged =
                    judgement.unjudged.saturating_sub(whole.judged + whole.unjudged);
                judgement.merge(whole);
            }
            judgement
        }
    }
}

fn elements(value: &Value) -> u64 {
    let arrays = value.arrays();
    if arrays.is_empty() { 1 } else { arrays.iter().map(|array| array.size() as u64).sum() }
}

fn judge_array(expected: &ExpectedArray, got: &HostArray) -> Judgement {
    let mut judgement = Judgement::default();
    let (dtype, dtypes, shape) = (got.dtype(), expected.dtypes, &expected.shape);
    let mut comparable = dtypes.contains(dtype);
    if !comparable {
        let (cause, wanted) = (expected.dtype_cause, join(dtypes.iter(), " or "));
        judgement.push(Mismatch::new(
            FindingKind::DType,
            cause,
            dtype,
            wanted,
            Check::DType(dtypes),
        ));
        // Values that wrapped or rounded in the wrong dtype would only repeat this finding.
        comparable = dtype.is_integer()
            && (expected.counts || dtypes.iter().all(|it| it.promote(dtype) == Some(dtype)));
    }
    if got.shape() != shape {
        let check = Check::Shape(shape.clone());
        judgement.push(Mismatch::new(
            FindingKind::Shape,
            expected.cause,
            got.shape(),
            shape,
            check,
        ));
        comparable = false;
    }
    match &expected.elements {
        Elements::Exact(data) if comparable => {
            if data.dtype() == dtype && data.as_bytes() == got.data().as_bytes() {
                judgement.judged += got.size() as u64;
            } else {
                judge_elements(expected, &|at| Accept::Exactly(data.get(at)), got, &mut judgement);
            }
        }
        Elements::Each(rule) if comparable => {
            judge_elements(expected, &**rule, got, &mut judgement)
        }
        _ => judgement.unjudged += got.size() as u64,
    }
    judgement
}

fn judge_elements(
    expected: &ExpectedArray,
    screen: &dyn Fn(usize) -> Accept,
    array: &HostArray,
    judgement: &mut Judgement,
) {
    let dtype = array.dtype();
    for (position, got) in array.iter().enumerate() {
        let mut accept = screen(position);
        if let Some(kind) = accept.miss(got) {
            let cause = expected.causes.as_ref().map_or(expected.cause, |of| of(position, got));
            let named = |kind| match kind {
                FindingKind::Accuracy if expected.rule_causes.contains(&cause) => {
                    FindingKind::Value
                }
                kind => kind,
            };
            // Confirming is slow, and only one mismatch of each kind and cause is kept.
            let kept = judgement.place_of(named(kind), cause).map(|at| &judgement.mismatches[at]);
            if kept.is_none_or(|kept| kept.severity < accept.severity(got)) {
                accept = expected.accept(position);
                if let Some(kind) = accept.miss(got) {
                    let check = Check::Element(array.shape().unravel(position), accept.clone());
                    let mismatch = Mismatch::new(named(kind), cause, got, &accept, check);
                    judgement.push(Mismatch { severity: accept.severity(got), ..mismatch });
                }
            }
        }
        if accept.is_unspecified() {
            judgement.unjudged += 1;
        } else {
            judgement.judged += 1;
            judgement.note_error(accept.ulp_error(got, dtype));
        }
    }
}
