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
    /// The size of the largest input, which no sum exceeds.
    pub most_terms: f64,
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

impl Probed {
    /// Runs every probe.
    pub fn of(allowance: &Allowance<'_>) -> Self {
        let (inputs, answer, info) = (allowance.call.arrays(), &allowance.answer, allowance.info());
        let floats = || inputs.iter().filter(|array| array.dtype().is_floating());
        let can_widen = floats().any(|array| array.dtype().real() != DType::Float64);
        let finite = inputs.iter().flat_map(|array| array.iter()).filter(|&value| is_finite(value));
        let most = inputs.iter().map(|array| array.size()).max().unwrap_or(0);
        let (magnitude, terms) =
            (finite.map(size).fold(0.0, f64::max), terms(&inputs, most, answer));
        let truth = can_widen.then(|| allowance.run(Change::None, Precision::Double)).flatten();
        let mut probing = Probing {
            allowance,
            truth: truth.as_deref(),
            doubts: answer.iter().map(|array| vec![Doubt::default(); array.size()]).collect(),
        };
        probing.own_error();
        let (has_floats, headroom) =
            (floats().next().is_some(), (4.0 * terms).log2().ceil().exp2());
        if has_floats {
            probing.small_steps();
            // A side that refuses double precision has no second precision to be compared in.
            if truth.is_some() || !can_widen {
                probing.strays();
            }
            probing.edges(magnitude, headroom, terms);
        } else {
            probing.rounding_of_integers(magnitude);
        }
        let is_huge = has_floats && magnitude * headroom > info.max.sqrt();
        Self { doubts: probing.doubts, truth, terms, most_terms: most as f64, is_huge }
    }
}

fn terms(inputs: &[&HostArray], most: usize, answer: &[HostArray]) -> f64 {
    let reduced = most / answer.iter().map(HostArray::size).min().unwrap_or(1).max(1);
    let sides = inputs.iter().flat_map(|array| array.shape().iter().copied());
    sides.fold(reduced, usize::max).max(1) as f64
}

/// The arrays of an answer; `None` if the run failed.
type Answer<'a> = Option<&'a [HostArray]>;

struct Probing<'a, 'b> {
    allowance: &'a Allowance<'b>,
    truth: Answer<'a>,
    doubts: Vec<Vec<Doubt>>,
}

impl<'a> Probing<'a, '_> {
    /// The best answer at hand to the unchanged inputs.
    fn centre(&self) -> Answer<'a> {
        self.truth.or(Some(&self.allowance.answer))
    }

    /// The answer to changed inputs, in the precision of the centre.
    fn finest(&self, change: Change) -> Option<Vec<HostArray>> {
        let precision = if self.truth.is_some() { Precision::Double } else { Precision::Own };
        self.allowance.run(change, precision)
    }

    fn note(&mut self, a: Answer, b: Answer, update: impl Fn(&mut Doubt, Scalar, Scalar)) {
        let (Some(a), Some(b)) = (a, b) else { return };
        for (doubts, (a, b)) in self.doubts.iter_mut().zip(a.iter().zip(b)) {
            for (doubt, (a, b)) in doubts.iter_mut().zip(a.iter().zip(b.iter())) {
                update(doubt, a, b);
            }
        }
    }

    /// Raises one measure of each element to its distance from the centre.
    fn note_move(&mut self, moved: Answer, measure: fn(&mut Doubt) -> &mut f64) {
        self.note(moved, self.centre(), |doubt, moved, centre| {
            *measure(doubt) = measure(doubt).max(distance(moved, centre));
        });
    }

    fn own_error(&mut self) {
        let (answer, working) = (&self.allowance.answer, self.allowance.working);
        self.note(Some(answer), self.centre(), |doubt, own, truth| {
            doubt.noise = error(own, truth, working);
        });
    }

    /// Integers cannot move, but a float computed from them is rounded at their size.
    fn rounding_of_integers(&mut self, magnitude: f64) {
        let rounding = magnitude * self.allowance.info().eps;
        self.note(self.centre(), self.centre(), |doubt, own, _| {
            if matches!(own, Scalar::Float(_) | Scalar::Complex(_)) {
                doubt.noise = doubt.noise.max(rounding);
            }
        });
    }

    fn small_steps(&mut self) {
        for change in [Change::Up, Change::Outward] {
            self.note_move(self.finest(change).as_deref(), |doubt| &mut doubt.coherent);
        }
        let jitters = |ulps| (0..JITTERS).map(move |seed| Change::Jitter { seed, ulps });
        for change in jitters(1).chain([Change::Flush]) {
            self.note_move(self.finest(change).as_deref(), |doubt| &mut doubt.jitter);
        }
        for change in jitters(WIDE) {
            let fine = self.finest(change);
            self.note_move(fine.as_deref(), |doubt| &mut doubt.wide);
            let rough = self.truth.and_then(|_| self.allowance.run(change, Precision::Own));
            self.note(rough.as_deref(), fine.as_deref(), noise(1.0));
        }
    }

    /// Cancellation inside the function shows only as its own error, which at one point may be
    /// small by luck. In double precision, the error of a run in single stands in for it.
    fn strays(&mut self) {
        let (precision, share) = match self.truth {
            Some(_) => (Precision::Own, 1.0),
            None => (Precision::Single, self.allowance.info().eps / f64::from(f32::EPSILON)),
        };
        for change in (0..STRAYS).map(Change::Stray).filter(|_| share <= 1.0) {
            let (rough, fine) = (self.allowance.run(change, precision), self.finest(change));
            self.note(rough.as_deref(), fine.as_deref(), noise(share));
        }
    }

    /// If the trusted side itself overflows or underflows on slightly larger or smaller inputs,
    /// then another order of the same steps may do so on these.
    fn edges(&mut self, magnitude: f64, headroom: f64, terms: f64) {
        let (info, working) = (self.allowance.info(), self.allowance.working);
        let factors = [headroom, info.eps.sqrt().log2().floor().exp2() / headroom];
        for (edge, factor) in factors.into_iter().enumerate() {
            let scaled = self.allowance.run(Change::Scale(factor), Precision::Own);
            if self.truth.is_some() {
                let fine = self.finest(Change::Scale(factor));
                self.note(scaled.as_deref(), fine.as_deref(), |doubt, rough, fine| {
                    let rounding = 4.0 * info.eps.sqrt() * size(fine).min(info.max);
                    if error(rough, fine, working) > rounding.max(terms * info.smallest_normal) {
                        doubt.noise = f64::INFINITY;
                    }
                });
            } else if magnitude * headroom > info.max.sqrt()
                || magnitude * factor < info.smallest_normal.sqrt()
            {
                self.note(scaled.as_deref(), self.centre(), |doubt, scaled, _| {
                    doubt.past_the_edge[edge] = Some(scaled);
                });
            }
        }
    }
}

/// The distance from a finer value. An overflow that the finer one shares, once rounded, is no error.
fn error(rough: Scalar, fine: Scalar, working: DType) -> f64 {
    let rounded = match fine {
        Scalar::Float(_) if !is_finite(rough) => fine.cast(working),
        Scalar::Complex(_) if !is_finite(rough) => fine.cast(working.complex()),
        _ => fine,
    };
    distance(rough, fine).min(distance(rough, rounded))
}
