//! How far rounding, and overflow that is inherent in a function, can move each element.

use std::{cell::OnceCell, rc::Rc};

use num_complex::Complex64;

use super::{
    doubts::Probed,
    probes::{Change, Precision, leaves, variant},
};
use crate::{
    DType, HostArray, Result, Scalar,
    array::{Call, FloatInfo, Value, binade},
    verdict::{Accept, Expected, ExpectedArray, MAX_ULPS, ulp},
};

/// Runs the trusted function.
pub(super) type Trusted<'a> = Rc<dyn Fn(&Call) -> Result<Value> + 'a>;

/// The acceptable answers to one call, given what a trusted function answered.
pub(super) struct Allowance<'a> {
    pub call: Call,
    trusted: Trusted<'a>,
    /// The arrays of the trusted answer.
    pub answer: Vec<HostArray>,
    /// The coarsest floating-point dtype in play, whose rounding counts.
    pub working: DType,
    /// Measured only once a plain comparison has failed.
    probed: OnceCell<Probed>,
    rescaled: OnceCell<Vec<Option<Self>>>,
}

/// The distance between two values; infinite if only one is finite, or they are unequal infinities.
pub(super) fn distance(a: Scalar, b: Scalar) -> f64 {
    if let (Scalar::Int(a), Scalar::Int(b)) = (a, b) {
        return a.abs_diff(b) as f64;
    }
    if Accept::Equal(a).miss(b).is_none() {
        return 0.0;
    }
    Some((a.to_complex() - b.to_complex()).norm())
        .filter(|gap| gap.is_finite())
        .unwrap_or(f64::INFINITY)
}

pub(super) fn size(value: Scalar) -> f64 {
    let Complex64 { re, im } = value.to_complex();
    re.abs().max(im.abs())
}

pub(super) fn is_finite(value: Scalar) -> bool {
    value.to_complex().is_finite()
}

impl<'a> Allowance<'a> {
    /// `judged` are the dtypes of the answer that is to be judged, which may be coarser.
    pub fn new(call: &Call, trusted: Trusted<'a>, answer: &Value, judged: &[DType]) -> Self {
        let answer = leaves(answer);
        let dtypes = call
            .arrays()
            .into_iter()
            .chain(&answer)
            .map(HostArray::dtype)
            .chain(judged.iter().copied());
        let precision = |dtype: &DType| dtype.float_info().map(|info| info.precision);
        let working = dtypes.filter(|dtype| dtype.is_floating()).min_by_key(precision);
        let working = working.map_or(DType::Float64, DType::real);
        Self {
            call: call.clone(),
            trusted,
            answer,
            working,
            probed: OnceCell::new(),
            rescaled: OnceCell::new(),
        }
    }

    pub fn info(&self) -> FloatInfo {
        self.working.float_info().expect("the dtype is floating")
    }

    /// The gap between neighbouring floats at a value, in the working precision.
    pub fn ulp(&self, value: Scalar) -> f64 {
        ulp(self.working, size(value))
    }

    /// The answers that need no explanation.
    pub fn near(&self, leaf: usize, position: usize) -> Accept {
        let value = self.answer[leaf].get(position);
        if self.answer[leaf].dtype().is_floating() && is_finite(value) {
            return Accept::within(value.to_complex(), MAX_ULPS * self.ulp(value));
        }
        Accept::Equal(value)
    }

    /// The element in double precision, if the inputs have less and the trusted side can do that.
    pub fn truth(&self, leaf: usize, position: usize) -> Option<Scalar> {
        Some(self.probed().truth.as_ref()?[leaf].get(position))
    }

    /// The answers that rounding or inherent overflow can explain.
    pub fn explained(&self, leaf: usize, position: usize) -> Accept {
        let (probed, info) = (self.probed(), self.info());
        let (value, doubt) = (self.answer[leaf].get(position), probed.doubts[leaf][position]);
        let spread = doubt.spread();
        if !(spread + doubt.noise).is_finite() {
            return Accept::Unspecified;
        }
        if !self.answer[leaf].dtype().is_floating() {
            let reach = spread.max(doubt.noise);
            return if reach == 0.0 { Accept::Equal(value) } else { Accept::Unspecified };
        }
        let overflowed =
            || Accept::one_of([f64::NAN, f64::INFINITY, -f64::INFINITY].map(Scalar::Float));
        let is_complex = self.answer[leaf].dtype().is_complex();
        let plain = match value {
            // Libraries differ in which part of a complex number they spoil.
            _ if !is_finite(value) && is_complex => Accept::Unspecified,
            _ if !is_finite(value)
                && self.truth(leaf, position).is_none_or(is_finite)
                && probed.is_huge =>
            {
                Accept::Unspecified
            }
            _ if !is_finite(value) && probed.is_huge => overflowed(),
            _ if value.is_nan() => Accept::Equal(value),
            // Another rounding may stop just short of an overflow.
            _ if !is_finite(value) => Accept::Equal(value)
                .or(Accept::within((0.75 * info.max).copysign(value.to_f64()), 0.25 * info.max)),
            // The terms' magnitudes add up to an overflow, so some order of summation meets one.
            _ if (spread / info.eps).max(size(value)) * 4.0 > info.max => Accept::Unspecified,
            _ if doubt.is_saturated(value) => Accept::Unspecified,
            _ => {
                // Errors add up like a random walk, unless the terms all pull one way.
                let aligned = (doubt.coherent / doubt.jitter).powi(2).min(probed.terms);
                // Nothing finer shows the error of double precision, so there any order counts.
                let unseen = if self.working == DType::Float64 { probed.most_terms } else { 0.0 };
                let growth = MAX_ULPS + 2.0 * probed.terms.sqrt() + 4.0 * aligned + unseen;
                let bound = growth * (spread + doubt.noise + self.ulp(value))
                    + probed.terms * info.smallest_normal;
                Accept::within(value.to_complex(), bound)
            }
        };
        doubt.past_the_edge.into_iter().flatten().fold(plain, |accept, edge| match edge {
            _ if is_finite(edge) => accept.or(Accept::Equal(edge)),
            _ if is_complex => Accept::Unspecified,
            _ => accept.or(overflowed()),
        })
    }

    /// Whether a value is within the error of adding all the inputs in the worst order.
    pub fn is_within_worst_case(&self, leaf: usize, position: usize, other: Scalar) -> bool {
        let (value, doubt) =
            (self.answer[leaf].get(position), self.probed().doubts[leaf][position]);
        distance(value, other) <= self.probed().most_terms * (doubt.spread() + self.ulp(value))
    }

    /// Whether one ULP of the inputs decides an element.
    pub fn is_saturated(&self, leaf: usize, position: usize) -> bool {
        self.probed().doubts[leaf][position].is_saturated(self.answer[leaf].get(position))
    }

    /// Where the squares of some inputs overflow or underflow: the same for inputs scaled to
    /// bring those back into the range.
    pub fn rescaled(&self) -> &[Option<Self>] {
        self.rescaled.get_or_init(|| {
            let (info, inputs) = (self.info(), self.call.arrays());
            let floats = inputs.iter().filter(|array| array.dtype().is_floating());
            let sizes = || floats.clone().flat_map(|array| array.iter()).map(size);
            let (huge, tiny) =
                ((info.max * info.eps).sqrt(), info.smallest_normal.sqrt() / info.eps);
            let factors = [
                sizes().any(|size| size > huge && size.is_finite()).then_some(info.eps / huge),
                sizes().any(|size| size < tiny && size > 0.0).then_some(tiny.recip() / info.eps),
            ];
            let scaled = |factor| {
                let call = variant(&self.call, Change::Scale(binade(factor)), Precision::Own);
                let answer = (self.trusted)(&call).ok()?;
                Some(Self::new(&call, self.trusted.clone(), &answer, &[self.working]))
                    .filter(|scaled| self.has_form_of(&scaled.answer))
            };
            factors.into_iter().flatten().map(scaled).collect()
        })
    }

    fn has_form_of(&self, answer: &[HostArray]) -> bool {
        answer.iter().map(HostArray::shape).eq(self.answer.iter().map(HostArray::shape))
    }

    /// The trusted answer to a variant of the call, if it has the same form.
    pub fn run(&self, change: Change, precision: Precision) -> Option<Vec<HostArray>> {
        let answer = leaves(&(self.trusted)(&variant(&self.call, change, precision)).ok()?);
        self.has_form_of(&answer).then_some(answer)
    }

    fn probed(&self) -> &Probed {
        self.probed.get_or_init(|| Probed::of(self))
    }
}

/// What is acceptable for a call whose only reference is a trusted function.
/// `None` if that function fails on the call.
pub fn expected(
    call: &Call,
    trusted: impl Fn(&Call) -> Result<Value> + 'static,
) -> Option<Expected> {
    fn build(value: &Value, allowance: &Rc<Allowance<'static>>, next: &mut usize) -> Expected {
        let (leaf, mut inner) = (*next, |value| build(value, allowance, next));
        match value {
            Value::Tuple(items) | Value::List(items) => {
                Expected::Tuple(items.iter().map(inner).collect())
            }
            Value::Record(fields) => {
                Expected::record(fields.iter().map(|(name, field)| (&name[..], inner(field))))
            }
            Value::Scalar(_) => {
                *next += 1;
                Expected::Scalar(allowance.explained(leaf, 0))
            }
            Value::Array(array) => {
                *next += 1;
                let (near, explained) = (allowance.clone(), allowance.clone());
                ExpectedArray::from_fn(array.dtype(), array.shape().clone(), move |at| {
                    near.near(leaf, at)
                })
                .confirm(move |at| explained.explained(leaf, at))
                .into()
            }
            other => Expected::Is(other.clone()),
        }
    }
    let answer = trusted(call).ok()?;
    Some(build(&answer, &Rc::new(Allowance::new(call, Rc::new(trusted), &answer, &[])), &mut 0))
}
