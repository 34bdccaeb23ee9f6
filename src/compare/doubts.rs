//! Running the trusted function on variants of its inputs, to see how far each element moves.

use super::{
    allowance::{Allowance, distance, is_finite, size},
    probes::{Change, Precision},
};
use crate::{DType, HostArray, Scalar};

/// How many random variants of the inputs each probe tries.
const JITTERS: u64 = 8;
const STRAYS: u64 = 4;
/// The ULPs of a wide jitter. Odd, so that it changes how sums round.
const WIDE: i64 = 33;

/// What the probes showed.
pub(super) struct Probed {
    /// The answer in double precision, where the inputs have less.
    pub truth: Option<Vec<HostArray>>,
    /// For each array of the answer, for each element.
    pub doubts: Vec<Vec<Doubt>>,
    /// About how many terms one element can sum.
    pub terms: f64,
    /// Whether products or sums of the inputs can overflow.
    pub is_huge: bool,
}

/// What the probes showed about one element.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Doubt {
    /// How far it moved when the inputs moved by an ULP, all together and at random.
    pub coherent: f64,
    pub jitter: f64,
    /// How far it moved on a wide jitter.
    wide: f64,
    /// The trusted side's own rounding error, here and nearby.
    pub noise: f64,
    /// What it became on scaled inputs, if that may have been an overflow or underflow.
    pub past_the_edge: [Option<Scalar>; 2],
}

impl Doubt {
    /// How far one ULP of the inputs moves the element. At a minimum, such as the variance of
    /// equal values, only a wider step shows the slope.
    pub fn spread(&self) -> f64 {
        let slope = Some(self.wide / WIDE as f64).filter(|slope| slope.is_finite());
        self.coherent.max(self.jitter).max(slope.unwrap_or(0.0))
    }

    /// Whether one ULP decides a value and moves it as far as many do. A fraction of one, such as
    /// the rounding of a mean, may then move it further still.
    pub fn is_saturated(&self, value: Scalar) -> bool {
        let decides = self.jitter > 0.1 * size(value) && self.jitter.is_finite();
        decides && self.wide > 0.0 && self.wide < 4.0 * self.jitter
    }
}

/// The distance between two answers as one more measure of noise, scaled by `share`.
fn noise(share: f64) -> impl Fn(&mut Doubt, Scalar, Scalar) {
    move |doubt, rough, fine| {
        let error = share * distance(rough, fine);
        if error.is_finite() && !matches!(rough, Scalar::Bool(_) | Scalar::Int(_)) {
            doubt.noise = doubt.noise.max(error);
        }
    }
}

impl Allowance<'_> {
    pub(super) fn probe(&self) -> Probed {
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
        let jitters = |ulps| (0..JITTERS).map(move |seed| Change::Jitter { seed, ulps });
        for change in jitters(1).chain([Change::Flush]) {
            note(self.run(change, best).as_deref(), centre, &|doubt, a, b| {
                widen(&mut doubt.jitter, distance(a, b))
            });
        }
        for change in jitters(WIDE) {
            let fine = self.run(change, best);
            note(fine.as_deref(), centre, &|doubt, a, b| widen(&mut doubt.wide, distance(a, b)));
            let rough = truth.as_ref().and_then(|_| self.run(change, Precision::Own));
            note(rough.as_deref(), fine.as_deref(), &noise(1.0));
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
            let (rough, fine) = (self.run(change, rough), self.run(change, best));
            note(rough.as_deref(), fine.as_deref(), &noise(share));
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
