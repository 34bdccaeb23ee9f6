//! Sorting functions.
//!
//! Most calls have one right answer. NaNs, signed zeros, subnormals and `stable=False` allow
//! many, so there the result is checked lane by lane for the properties that all of them share.

use super::{
    Op, Scope, cases,
    order::{Keys, stable_order},
    rearranging::{index_array, smallest_normal, whole_gradient},
    runs::Runs,
};
use crate::{
    HostArray, Scalar, Shape,
    array::{Call, Kind},
    verdict::{Check, Expected, ExpectedArray, FindingKind, Judgement, Mismatch},
};

pub(super) fn ops() -> Vec<Op> {
    let sort =
        sorting("sort").reference(|call, _| Some(Sort::new(call)?.values())).gradient(|call, _| {
            let x = call.array(0).filter(|x| x.dtype().kind() == Kind::Float)?;
            Some(Expected::Tuple(vec![whole_gradient(x, vec![1.0; x.size()])]))
        });
    vec![sorting("argsort").reference(|call, scope| Some(Sort::new(call)?.indices(scope))), sort]
}

fn sorting(name: &str) -> Op {
    Op::new(name)
        .array("x")
        .keyword("axis", "-1")
        .keyword("descending", "False")
        .keyword("stable", "True")
        .dtypes(cases::REALS)
        .generator(|source, op, scope| {
            let dtype = cases::usual_dtype(source, scope, op.dtypes, 0.3)?;
            let shape = cases::shape_with_lanes(source, scope, 1..=4)?;
            let call = cases::axis_keyword(source, scope, op.call(), &shape)?;
            let call = call.arg(cases::tied(source, scope, dtype, shape)?);
            let call = cases::keyword(source, scope, call, "descending", |it| it.chance(0.75))?;
            cases::flag(source, scope, call, "stable")
        })
        .bench_per_axis()
}

/// One call of `sort` or `argsort`.
struct Sort {
    runs: Runs,
    keys: Keys,
    shape: Shape,
    axis: usize,
    descending: bool,
    /// The `stable` keyword, if the call has it.
    stable: Option<bool>,
}

/// A rule that a lane of the result breaks.
struct Breach {
    kind: FindingKind,
    cause: &'static str,
    wanted: &'static str,
    /// Python that asserts the rule on `x` and `r`, a lane of the input and of the result.
    assertion: String,
}

impl Sort {
    fn new(call: &Call) -> Option<Self> {
        let x = call.array(0)?;
        let axis = x.shape().axis(call.int_or("axis", -1)?)?;
        let (runs, shape) = (Runs::along(x, axis)?, x.shape().clone());
        let stable = call.given("stable").map(|_| call.flag("stable", true));
        let descending = call.flag("descending", false);
        Some(Self { keys: Keys::of(&runs.values)?, runs, shape, axis, descending, stable })
    }

    fn is_plain(&self) -> bool {
        !self.keys.has_nan && self.keys.orders.len() == 1
    }

    /// The one stable order of each lane in turn, as positions within the lane.
    fn orders(&self) -> impl Iterator<Item = Vec<usize>> {
        let keys = |lane| &self.keys.orders[0][self.runs.range(lane)];
        (0..self.runs.count).map(move |lane| stable_order(keys(lane), self.descending))
    }

    fn values(self) -> Expected {
        let x = &self.runs.values;
        if !self.is_plain() {
            let form = ExpectedArray::unspecified(x.dtype(), self.shape.clone());
            return self.lane_by_lane(form, Self::check_values);
        }
        let len = self.runs.len;
        let picks = self
            .orders()
            .zip(0..)
            .flat_map(|(order, lane)| order.into_iter().map(move |at| lane * len + at));
        HostArray::new(self.shape.clone(), x.data().take(&self.runs.restore(picks))).into()
    }

    fn indices(self, scope: &Scope) -> Expected {
        if self.stable == Some(false) || !self.is_plain() {
            let form = ExpectedArray::unspecified(scope.defaults.index, self.shape.clone());
            return self.lane_by_lane(form, Self::check_indices);
        }
        let wanted = self.runs.restore(self.orders().flatten());
        let right = index_array(scope, self.shape.clone(), wanted.iter().copied());
        let inner: usize = self.shape[self.axis + 1..].iter().product();
        let cause = move |at: usize, got: Scalar| {
            let lane = at / (inner * self.runs.len) * inner + at % inner;
            let keys = &self.keys.orders[0][self.runs.range(lane)];
            let key = usize::try_from(got.to_int()).ok().and_then(|entry| keys.get(entry));
            if key == keys.get(wanted[at]) { self.tie_cause() } else { "" }
        };
        ExpectedArray::exact(right).of_counts().causes(cause).into()
    }

    /// An unstable default is another fault than an unstable `stable=True`.
    fn tie_cause(&self) -> &'static str {
        match (self.stable, self.descending) {
            (None, false) => "ties-by-default",
            (None, true) => "descending-ties-by-default",
            (_, false) => "ties",
            (_, true) => "descending-ties",
        }
    }

    fn lane_by_lane(
        self,
        form: ExpectedArray,
        check: fn(&Self, usize, &HostArray) -> Option<Breach>,
    ) -> Expected {
        Expected::from(form).then(move |got| {
            let Some(Runs { values: results, .. }) =
                got.as_array().and_then(|got| Runs::along(got, self.axis))
            else {
                return Judgement::default();
            };
            let mut judgement = Judgement::passed(results.size());
            for lane in (0..self.runs.count).filter(|_| self.runs.len > 0) {
                let Some(breach) = check(&self, lane, &results) else { continue };
                if !judgement.has(breach.kind, breach.cause) {
                    let formula = self.lane_source(lane) + &breach.assertion;
                    let shown = results.data().take(&self.runs.range(lane).collect::<Vec<_>>());
                    let shown = format!(
                        "{} along axis {}",
                        HostArray::new([self.runs.len], shown),
                        self.axis
                    );
                    judgement.push(Mismatch::new(
                        breach.kind,
                        breach.cause,
                        shown,
                        breach.wanted,
                        Check::Formula(formula),
                    ));
                }
            }
            judgement
        })
    }

    /// Python that binds `x` and `r` to one lane of the input and of the result.
    fn lane_source(&self, mut lane: usize) -> String {
        let mut steps = Vec::new();
        for side in self.runs.lanes.kept().iter().rev() {
            steps.insert(0, format!("[{}]", lane % side));
            lane /= side;
        }
        steps.insert(self.axis, "[i]".into());
        let (steps, len) = (steps.concat(), self.runs.len);
        format!("x, r = ([a{steps} for i in range({len})] for a in (args[0], result))\n")
    }

    /// Python for the value that `v` has in the order with the most ties.
    fn coarse_source(&self) -> String {
        match self.keys.coarsest {
            0 => "v".into(),
            _ => {
                format!("(0.0 if abs(v) < {:?} else v)", smallest_normal(self.runs.values.dtype()))
            }
        }
    }

    fn reverse_source(&self) -> &'static str {
        if self.descending { ", reverse=True" } else { "" }
    }

    fn nan_cause(&self, lane: usize) -> &'static str {
        if self.runs.range(lane).any(|at| self.keys.is_nan(at)) { "nan-input" } else { "" }
    }

    /// The numbers are in order, wherever the NaNs went, and no zero changed its sign.
    fn check_values(&self, lane: usize, results: &HostArray) -> Option<Breach> {
        let normal = smallest_normal(self.runs.values.dtype());
        let numbers = |array: &HostArray| -> Vec<f64> {
            self.runs.range(lane).map(|at| array.get(at).to_f64()).filter(|v| !v.is_nan()).collect()
        };
        let (mut wanted, got) = (numbers(&self.runs.values), numbers(results));
        wanted
            .sort_unstable_by(|a, b| if self.descending { b.total_cmp(a) } else { a.total_cmp(b) });
        let same = |(a, b): (&f64, &f64)| a == b || (a.abs() < normal && b.abs() < normal);
        if wanted.len() != got.len() || !wanted.iter().zip(&got).all(same) {
            let (value, reverse) = (self.coarse_source(), self.reverse_source());
            return Some(Breach {
                kind: FindingKind::Value,
                cause: self.nan_cause(lane),
                wanted: "the input's numbers in order, and its NaNs anywhere",
                assertion: format!(
                    "x, r = ([{value} for v in a if v == v] for a in (x, r))\nassert r == sorted(x{reverse}), r"
                ),
            });
        }
        let negatives = |values: &[f64]| values.iter().filter(|v| v.is_sign_negative()).count();
        (self.keys.coarsest == 0 && negatives(&wanted) != negatives(&got)).then(|| Breach {
            kind: FindingKind::ZeroSign,
            cause: "",
            wanted: "as many zeros of each sign as the input has",
            assertion: "x, r = (sorted(math.copysign(1, v) for v in a if v == 0) for a in (x, r))\nassert r == x, r".into(),
        })
    }

    /// The indices are a permutation that puts the numbers in order, and keeps ties if it must.
    fn check_indices(&self, lane: usize, results: &HostArray) -> Option<Breach> {
        let range = self.runs.range(lane);
        let breach = |cause, wanted, assertion| {
            Some(Breach { kind: FindingKind::Value, cause, wanted, assertion })
        };
        let mut seen = vec![false; range.len()];
        let mut got = Vec::with_capacity(range.len());
        for at in range.clone() {
            let entry = usize::try_from(results.get(at).to_int()).unwrap_or(usize::MAX);
            if seen.get_mut(entry).is_none_or(|seen| std::mem::replace(seen, true)) {
                let assertion = "assert sorted(r) == list(range(len(x))), r".into();
                return breach(self.nan_cause(lane), "each index once", assertion);
            }
            got.push(entry);
        }
        let is_number = |entry: &usize| !self.keys.is_nan(range.start + entry);
        got.retain(is_number);
        let turn = if self.descending { -1 } else { 0 };
        let coarse = &self.keys.orders[self.keys.coarsest][range.clone()];
        let reverse = self.reverse_source();
        if !got.is_sorted_by_key(|&entry| coarse[entry] ^ turn) {
            let value = self.coarse_source();
            let assertion = format!(
                "r = [{value} for v in (x[i] for i in r) if v == v]\nassert r == sorted(r{reverse}), r"
            );
            return breach(
                self.nan_cause(lane),
                "indices that put the numbers in order",
                assertion,
            );
        }
        let is_stable = |keys: &Vec<i64>| {
            got.is_sorted_by_key(|&entry| (keys[range.start + entry] ^ turn, entry))
        };
        if self.stable == Some(false) || self.keys.orders.iter().any(is_stable) {
            return None;
        }
        let assertion = format!(
            "r = [i for i in r if x[i] == x[i]]\n\
             orders = (lambda v: {}, lambda v: v, lambda v: (v, math.copysign(1, v)))\n\
             assert any(r == sorted(sorted(r), key=lambda i: order(x[i]){reverse}) for order in orders), r",
            self.coarse_source()
        );
        breach(self.tie_cause(), "indices that keep equal values in their order", assertion)
    }
}
