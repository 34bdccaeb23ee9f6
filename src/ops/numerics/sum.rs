//! The acceptable sums of some terms, in any order.

use num_complex::Complex64;

use super::{Format, NAN, equal, format::grid};
use crate::{DType, Scalar, verdict::Accept};

/// A running sum or product that knows which results are acceptable so far.
pub trait Accumulator: Clone + 'static {
    /// Starts with no terms. They were cast from `input` to `dtype`.
    fn new(dtype: DType, input: DType) -> Self;
    fn push(&mut self, term: Scalar);
    fn accept(&self) -> Accept;

    /// The acceptable results after all of the terms.
    fn over(&self, terms: &[Scalar]) -> Accept {
        let mut running = self.clone();
        terms.iter().for_each(|&term| running.push(term));
        running.accept()
    }
}

#[derive(Clone)]
pub enum Sum {
    Integer(IntegerSum),
    Real(RealSum),
    Complex([RealSum; 2]),
}

impl Accumulator for Sum {
    fn new(dtype: DType, input: DType) -> Self {
        match Format::of(dtype).map(|format| RealSum::new(format.reading(input))) {
            None => Self::Integer(IntegerSum::new(dtype)),
            Some(sum) if dtype.is_complex() => Self::Complex([sum; 2]),
            Some(sum) => Self::Real(sum),
        }
    }

    #[inline]
    fn push(&mut self, term: Scalar) {
        match self {
            Self::Integer(sum) => sum.push(term.to_int()),
            Self::Real(sum) => sum.push(term.to_f64()),
            Self::Complex([re, im]) => {
                re.push(term.to_complex().re);
                im.push(term.to_complex().im);
            }
        }
    }

    fn accept(&self) -> Accept {
        match self {
            Self::Integer(sum) => sum.accept(),
            Self::Real(sum) => sum.accept(),
            Self::Complex([re, im]) => joined(re.accept(), im.accept()),
        }
    }
}

impl Sum {
    /// The acceptable means of the terms.
    pub fn mean(&self) -> Accept {
        match self {
            Self::Integer(_) => Accept::Unspecified,
            Self::Real(sum) => sum.mean(),
            Self::Complex([re, im]) => match [re.mean(), im.mean()] {
                [re @ Accept::Within { .. }, im @ Accept::Within { .. }] => joined(re, im),
                // The standard notes that libraries let one part's NaN or infinity spoil the other.
                parts => {
                    let [re, im] = parts.map(|it| if it == NAN { it } else { Accept::Unspecified });
                    Accept::parts(re, im)
                }
            },
        }
    }
}

/// The acceptable complex values with these parts.
fn joined(re: Accept, im: Accept) -> Accept {
    let finite = |part: &Accept| match *part {
        Accept::Equal(value) if value.to_f64().is_finite() => Some((value.to_f64(), 0.0)),
        Accept::Within { center, bound } => Some((center.re, bound)),
        _ => None,
    };
    match (finite(&re), finite(&im)) {
        (Some((re, 0.0)), Some((im, 0.0))) => Accept::Equal(Complex64::new(re, im).into()),
        (Some((re, a)), Some((im, b))) => Accept::within(Complex64::new(re, im), a + b),
        _ => Accept::parts(re, im),
    }
}

/// An exact sum, which is unspecified if some order of the terms overflows.
#[derive(Clone, Copy)]
pub struct IntegerSum {
    range: (i128, i128),
    positive: i128,
    negative: i128,
}

impl IntegerSum {
    pub fn new(dtype: DType) -> Self {
        Self { range: dtype.integer_range().unwrap_or_default(), positive: 0, negative: 0 }
    }

    #[inline]
    pub fn push(&mut self, term: i128) {
        let side = if term < 0 { &mut self.negative } else { &mut self.positive };
        *side = side.saturating_add(term);
    }

    pub fn accept(&self) -> Accept {
        let ((least, most), total) = (self.range, self.positive + self.negative);
        // The terms that a cross product subtracts are negative even if the dtype is unsigned.
        let fits = self.positive <= most && self.negative >= least.min(-most) && total >= least;
        if fits { Accept::Exactly(Scalar::Int(total)) } else { Accept::Unspecified }
    }
}

#[derive(Clone, Copy)]
pub struct RealSum {
    format: Format,
    count: f64,
    /// The sum of the finite terms, and what rounding has lost of it.
    total: f64,
    lost: f64,
    /// The magnitudes of the positive and of the negative finite terms.
    rising: f64,
    falling: f64,
    grid: f64,
    /// The sum of the infinities and NaNs.
    special: f64,
}

impl RealSum {
    pub fn new(format: Format) -> Self {
        let [count, total, lost, rising, falling, special] = [0.0; 6];
        Self { format, count, total, lost, rising, falling, grid: f64::INFINITY, special }
    }

    #[inline]
    pub fn push(&mut self, term: f64) {
        self.count += 1.0;
        if !term.is_finite() {
            self.special += term;
            return;
        }
        let total = self.total + term;
        let (large, small) =
            if self.total.abs() >= term.abs() { (self.total, term) } else { (term, self.total) };
        self.lost += (large - total) + small;
        self.total = total;
        *(if term < 0.0 { &mut self.falling } else { &mut self.rising }) += term.abs();
        self.grid = self.grid.min(grid(term));
    }

    fn may_overflow(&self, magnitudes: f64) -> bool {
        magnitudes * (1.0 + self.count * self.format.unit) > self.format.max
    }

    /// The result that infinities and NaNs among the terms force, if there are any.
    fn forced(&self) -> Option<Accept> {
        let opposed = if self.special > 0.0 { self.falling } else { self.rising };
        match self.special {
            0.0 => None,
            special if special.is_nan() => Some(NAN),
            special if self.may_overflow(opposed) => Some(equal(special).or(NAN)),
            special => Some(equal(special)),
        }
    }

    /// The largest error of any order of summation.
    fn bound(&self) -> f64 {
        let Format { unit, tiny, .. } = self.format;
        let flushed = if self.grid < tiny { 2.0 * self.count * tiny } else { 0.0 };
        let relative = self.count * unit;
        relative * self.rising + relative * self.falling + flushed
    }

    pub fn accept(&self) -> Accept {
        if let Some(forced) = self.forced() {
            return forced;
        }
        if self.may_overflow(self.rising.max(self.falling)) {
            if self.rising.min(self.falling) > 0.0 {
                return Accept::Unspecified;
            }
            let size = self.total.abs().min(self.format.max);
            let bound = (self.count * self.format.unit).min(1.0) * size;
            let finite = Accept::within(size.copysign(self.total), bound);
            return finite.or(equal(f64::INFINITY.copysign(self.total)));
        }
        match self.format.adds_exactly(self.grid, self.rising + self.falling) {
            true => equal(self.total),
            false => Accept::within(self.total + self.lost, self.bound()),
        }
    }

    fn mean(&self) -> Accept {
        if self.count == 0.0 {
            return NAN;
        }
        if self.may_overflow(self.rising + self.falling) && !self.special.is_nan() {
            return Accept::Unspecified;
        }
        self.forced().unwrap_or_else(|| {
            // A running mean, or one that divides each term first, rounds and flushes more often.
            let flushed = (self.count + 1.0) * self.format.tiny;
            let bound = self.bound() / self.count * (2.0 + 4.0 / self.count) + flushed;
            Accept::within((self.total + self.lost) / self.count, bound)
        })
    }
}
