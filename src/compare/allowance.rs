//! How far rounding, and overflow that is inherent in a function, can move each element.

use std::{cell::OnceCell, rc::Rc};

use num_complex::Complex64;

use super::probes::{Change, Precision, leaves, variant};
use crate::{
    DType, HostArray, Result, Scalar,
    array::{Call, FloatInfo, Value},
    verdict::{Accept, Expected, ExpectedArray, MAX_ULPS, ulp},
};

/// Runs the trusted function.
pub(super) type Trusted<'a> = Rc<dyn Fn(&Call) -> Result<Value> + 'a>;

/// How many random variants of the inputs each probe tries.
const JITTERS: u64 = 8;
const STRAYS: u64 = 4;

/// The acceptable answers to one call, given what a trusted function answered.
pub(super) struct Allowance<'a> {
    call: Call,
    trusted: Trusted<'a>,
    /// The arrays of the trusted answer.
    pub answer: Vec<HostArray>,
    /// The coarsest floating-point dtype in play, whose rounding counts.
    working: DType,
    /// Measured only once a plain comparison has failed.
    probed: OnceCell<Probed>,
}

struct Probed {
    /// The answer in double precision, where the inputs have less.
    truth: Option<Vec<HostArray>>,
    /// For each array of the answer, for each element.
    doubts: Vec<Vec<Doubt>>,
    /// About how many terms one element can sum.
    terms: f64,
    /// Whether products or sums of the inputs can overflow.
    is_huge: bool,
}

/// What the probes showed about one element.
#[derive(Debug, Clone, Copy, Default)]
struct Doubt {
    /// How far it moved when the inputs moved by an ULP, all together and at random.
    coherent: f64,
    jitter: f64,
    /// The trusted side's own rounding error, here and nearby.
    noise: f64,
    /// What it became on scaled inputs, if that may have been an overflow or underflow.
    past_the_edge: [Option<Scalar>; 2],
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

fn size(value: Scalar) -> f64 {
    let Complex64 { re, im } = value.to_complex();
    re.abs().max(im.abs())
}

fn is_finite(value: Scalar) -> bool {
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
        Self { call: call.clone(), trusted, answer, working, probed: OnceCell::new() }
    }

    fn info(&self) -> FloatInfo {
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
        let spread = doubt.coherent.max(doubt.jitter);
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
            _ => {
                // Errors add up like a random walk, unless the terms all pull one way.
                let aligned = (doubt.coherent / doubt.jitter).powi(2).min(probed.terms);
                let growth = MAX_ULPS + 2.0 * probed.terms.sqrt() + 4.0 * aligned;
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

    /// The trusted answer to a variant of the call, if it has the same form.
    fn run(&self, change: Change, precision: Precision) -> Option<Vec<HostArray>> {
        let answer = leaves(&(self.trusted)(&variant(&self.call, change, precision)).ok()?);
        answer
            .iter()
            .map(HostArray::shape)
            .eq(self.answer.iter().map(HostArray::shape))
            .then_some(answer)
    }

    fn probed(&self) -> &Probed {
        self.probed.get_or_init(|| self.probe())
    }

    fn probe(&self) -> Probed {
        let (inputs, info) = (self.call.arrays(), self.info());
        let floats = || inputs.iter().filter(|array| array.dtype().is_floating());
        let largest = |arrays: &mut dyn Iterator<Item = &HostArray>| {
            arrays.map(HostArray::size).max().unwrap_or(1)
        };
        let reduced = largest(&mut inputs.iter().copied())
            / self.answer.iter().map(HostArray::size).min().unwrap_or(1).max(1);
        let terms = inputs
            .iter()
            .flat_map(|array| array.shape().iter())
            .fold(reduced, |a, &b| a.max(b))
            .max(1) as f64;
        let magnitude = inputs
            .iter()
            .flat_map(|array| array.iter())
            .filter(|&value| is_finite(value))
            .map(size)
            .fold(0.0, f64::max);

        let can_widen = floats().any(|array| array.dtype().real() != DType::Float64);
        let truth = can_widen.then(|| self.run(Change::None, Precision::Double)).flatten();
        let best = if truth.is_some() { Precision::Double } else { Precision::Own };
        let mut doubts: Vec<_> =
            self.answer.iter().map(|array| vec![Doubt::default(); array.size()]).collect();
        let mut note = |a: Option<&[HostArray]>,
                        b: Option<&[HostArray]>,
                        update: &dyn Fn(&mut Doubt, Scalar, Scalar)| {
            for ((doubts, a), b) in doubts.iter_mut().zip(a.unwrap_or(&[])).zip(b.unwrap_or(&[])) {
                doubts
                    .iter_mut()
                    .zip(a.iter().zip(b.iter()))
                    .for_each(|(doubt, (a, b))| update(doubt, a, b));
            }
        };
        let centre = truth.as_deref().or(Some(&self.answer));
        let widen = |field: &mut f64, by: f64| *field = field.max(by);
        // An overflow that the rounded truth shares is no error.
        let error = |rough: Scalar, fine: Scalar| match fine {
            Scalar::Bool(_) | Scalar::Int(_) => distance(rough, fine),
            _ => distance(rough, fine).min(if is_finite(rough) {
                f64::INFINITY
            } else {
                distance(rough, fine.cast(self.rounded(fine)))
            }),
        };

        note(Some(&self.answer), centre, &|doubt, own, truth| {
            widen(&mut doubt.noise, error(own, truth))
        });
        if floats().next().is_none() {
            // Integers cannot move, but a float computed from them is rounded at their size.
            note(Some(&self.answer), centre, &|doubt, own, _| {
                if matches!(own, Scalar::Float(_) | Scalar::Complex(_)) {
                    widen(&mut doubt.noise, magnitude * info.eps);
                }
            });
            return Probed { truth, doubts, terms, is_huge: false };
        }
        for change in [Change::Up, Change::Outward] {
            note(self.run(change, best).as_deref(), centre, &|doubt, a, b| {
                widen(&mut doubt.coherent, distance(a, b))
            });
        }
        for change in (0..JITTERS).map(Change::Jitter).chain([Change::Flush]) {
            note(self.run(change, best).as_deref(), centre, &|doubt, a, b| {
                widen(&mut doubt.jitter, distance(a, b))
            });
        }
        // Cancellation inside the function shows only as its own error, which at one point may be
        // small by luck. In double precision, the error of a run in single stands in for it.
        let (rough, share) = if truth.is_some() {
            (Precision::Own, 1.0)
        } else {
            (Precision::Single, info.eps / f64::from(f32::EPSILON))
        };
        for change in (0..STRAYS)
            .map(Change::Stray)
            .filter(|_| share <= 1.0 && (truth.is_some() || !can_widen))
        {
            note(
                self.run(change, rough).as_deref(),
                self.run(change, best).as_deref(),
                &|doubt, rough, fine| {
                    let error = share * distance(rough, fine);
                    if error.is_finite() && !matches!(rough, Scalar::Bool(_) | Scalar::Int(_)) {
                        widen(&mut doubt.noise, error);
                    }
                },
            );
        }
        // If the trusted side itself overflows or underflows on slightly larger or smaller inputs,
        // then another order of the same steps may do so on these.
        let headroom = (4.0 * terms).log2().ceil().exp2();
        for (edge, factor) in
            [headroom, info.eps.sqrt().log2().floor().exp2() / headroom].into_iter().enumerate()
        {
            let scaled = self.run(Change::Scale(factor), Precision::Own);
            if truth.is_some() {
                note(
                    scaled.as_deref(),
                    self.run(Change::Scale(factor), best).as_deref(),
                    &|doubt, rough, fine| {
                        if error(rough, fine)
                            > (4.0 * info.eps.sqrt() * size(fine).min(info.max))
                                .max(terms * info.smallest_normal)
                        {
                            doubt.noise = f64::INFINITY;
                        }
                    },
                );
            } else if magnitude * headroom > info.max.sqrt()
                || magnitude * factor < info.smallest_normal.sqrt()
            {
                note(scaled.as_deref(), centre, &|doubt, scaled, _| {
                    doubt.past_the_edge[edge] = Some(scaled)
                });
            }
        }
        Probed { truth, doubts, terms, is_huge: magnitude * headroom > info.max.sqrt() }
    }

    /// The dtype that holds a value of the truth in the working precision.
    fn rounded(&self, value: Scalar) -> DType {
        if matches!(value, Scalar::Complex(_)) { self.working.complex() } else { self.working }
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
