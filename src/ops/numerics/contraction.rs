//! Sums of products of two arrays' elements: every kind of dot, matrix and cross product.

use num_complex::Complex64;

use super::{
    Format, Lanes, NAN,
    format::grid,
    gradient_by, is_differentiable, lazy_elements,
    sum::{IntegerSum, RealSum},
};
use crate::{
    DType, HostArray, Shape,
    verdict::{Accept, Expected},
};

/// Which elements of two arrays meet in each element of a result.
pub struct Contraction<'a> {
    pub arrays: [&'a HostArray; 2],
    /// For each array, the positions of its elements, lane after lane.
    pub positions: [Vec<usize>; 2],
    /// The terms in each sum.
    pub length: usize,
    /// For each element of the result, the lane of each array.
    pub pairs: Vec<[u32; 2]>,
    pub shape: Shape,
    /// Whether the first array is conjugated.
    pub conjugate: bool,
    /// Whether every second term is subtracted.
    pub alternate: bool,
}

impl<'a> Contraction<'a> {
    /// Pairs the lanes up by broadcasting `grids`, the shapes in which each array's lanes lie.
    pub fn new(arrays: [&'a HostArray; 2], lanes: [Lanes; 2], grids: [Shape; 2]) -> Option<Self> {
        let shape = grids[0].broadcast(&grids[1])?;
        let [first, second] = grids.map(|grid| grid.broadcast_offsets(&shape));
        (lanes[0].sides() == lanes[1].sides()).then(|| Self {
            arrays,
            length: lanes[0].length(),
            positions: lanes.map(|lanes| lanes.positions().collect()),
            pairs: first.zip(second).map(|(a, b)| [a as u32, b as u32]).collect(),
            shape,
            conjugate: false,
            alternate: false,
        })
    }

    /// Lists the two arrays in the other order, which leaves a plain product as it is.
    pub fn swap_operands(&mut self) {
        self.arrays.reverse();
        self.positions.reverse();
        self.pairs.iter_mut().for_each(|pair| pair.reverse());
    }

    fn dtype(&self) -> Option<DType> {
        self.arrays[0].dtype().promote(self.arrays[1].dtype())
    }

    fn is_subtracted(&self, term: usize) -> bool {
        self.alternate && term % 2 == 1
    }

    pub fn expected(self) -> Option<Expected> {
        let (dtype, length) = (self.dtype()?, self.length);
        let values =
            |side: usize| self.positions[side].iter().map(move |&at| self.arrays[side].get(at));
        let Some(format) = Format::of(dtype) else {
            let [mut a, b] =
                [0, 1].map(|side| values(side).map(|it| it.to_int()).collect::<Vec<_>>());
            (0..a.len()).filter(|&term| self.is_subtracted(term)).for_each(|term| a[term] *= -1);
            let pairs = self.pairs;
            let rule = move |position: usize| {
                let [first, second] = pairs[position].map(|lane| lane as usize * length);
                let mut sum = IntegerSum::new(dtype);
                (0..length).for_each(|at| sum.push(a[first + at].saturating_mul(b[second + at])));
                sum.accept()
            };
            return Some(lazy_elements(dtype.into(), self.shape, rule).into());
        };
        let [a, b] = [0, 1].map(|side| {
            let signed = values(side).enumerate().map(|(term, value)| match value.to_complex() {
                value if side == 0 && self.conjugate => value.conj(),
                value if side == 0 && self.is_subtracted(term) => -value,
                value => value,
            });
            let tiny = format.reading(self.arrays[side].dtype()).tiny;
            Operand::new(signed.collect(), length, tiny)
        });
        let pairs = self.pairs;
        let rule = move |position: usize| {
            let [first, second] = pairs[position].map(|lane| lane as usize);
            dot(a.lane(first), b.lane(second), format, dtype.is_complex())
        };
        Some(lazy_elements(dtype.into(), self.shape, rule).into())
    }

    /// The gradient of the result's sum: each element collects the factors that it meets.
    pub fn gradient(self) -> Option<Expected> {
        if !self.arrays.iter().all(|x| is_differentiable(x)) {
            return None;
        }
        let by = |side: usize| {
            let (x, other) = (self.arrays[side], self.arrays[1 - side]);
            let mut sums = vec![RealSum::new(Format::of(x.dtype())?); x.size()];
            for pair in &self.pairs {
                for term in 0..self.length {
                    let at = |side: usize| {
                        self.positions[side][pair[side] as usize * self.length + term]
                    };
                    let factor = other.get(at(1 - side)).to_f64();
                    sums[at(side)].push(if self.is_subtracted(term) { -factor } else { factor });
                }
            }
            Some(gradient_by(x, sums.iter().map(RealSum::accept).collect()))
        };
        Some(Expected::Tuple(vec![by(0)?, by(1)?]))
    }
}

/// The lanes of a floating-point array.
struct Operand {
    values: Vec<Complex64>,
    length: usize,
    /// For each lane, the largest power of two that divides all of it.
    grids: Vec<f64>,
    tiny: f64,
}

#[derive(Clone, Copy)]
struct Lane<'a> {
    values: &'a [Complex64],
    grid: f64,
    tiny: f64,
}

impl Operand {
    fn new(values: Vec<Complex64>, length: usize, tiny: f64) -> Self {
        let finest = |lane: &[Complex64]| {
            lane.iter().fold(f64::INFINITY, |least, it| least.min(grid(it.re)).min(grid(it.im)))
        };
        Self { grids: values.chunks(length.max(1)).map(finest).collect(), values, length, tiny }
    }

    fn lane(&self, lane: usize) -> Lane<'_> {
        let grid = self.grids.get(lane).copied().unwrap_or(f64::INFINITY);
        Lane { values: &self.values[lane * self.length..][..self.length], grid, tiny: self.tiny }
    }
}

impl Lane<'_> {
    /// What flushing this lane's subnormals can take from its product with another.
    fn flushed(self, other: Self) -> f64 {
        if self.grid >= self.tiny {
            return 0.0;
        }
        let lost = |part: f64| if part.abs() < self.tiny { part.abs() } else { 0.0 };
        let terms = self.values.iter().zip(other.values);
        terms.map(|(a, b)| (lost(a.re) + lost(a.im)) * b.l1_norm()).sum()
    }
}

fn dot(a: Lane, b: Lane, format: Format, complex: bool) -> Accept {
    let (mut total, mut magnitudes) = (Complex64::ZERO, 0.0);
    if complex {
        for (a, b) in a.values.iter().zip(b.values) {
            total += a * b;
            magnitudes += (a.re.abs() + a.im.abs()) * (b.re.abs() + b.im.abs());
        }
        // The product in three multiplications adds the parts first.
        magnitudes *= 2.0;
    } else {
        // Four terms at a time, since one chain of additions is slow on the benchmarks' sizes.
        let ((a_fours, a_rest), (b_fours, b_rest)) =
            (a.values.as_chunks::<4>(), b.values.as_chunks::<4>());
        for (a, b) in a_fours.iter().zip(b_fours) {
            let terms =
                [a[0].re * b[0].re, a[1].re * b[1].re, a[2].re * b[2].re, a[3].re * b[3].re];
            total.re += (terms[0] + terms[1]) + (terms[2] + terms[3]);
            magnitudes += (terms[0].abs() + terms[1].abs()) + (terms[2].abs() + terms[3].abs());
        }
        for (a, b) in a_rest.iter().zip(b_rest) {
            total.re += a.re * b.re;
            magnitudes += (a.re * b.re).abs();
        }
    }
    let count = a.values.len() as f64;
    let relative = (count + 2.0) * format.unit;
    if magnitudes.is_nan() || magnitudes * (1.0 + relative) > format.max {
        return if complex { Accept::Unspecified } else { special_dot(a, b, format) };
    }
    let flushed = a.flushed(b) + b.flushed(a);
    if flushed == 0.0 && format.adds_exactly(a.grid * b.grid, magnitudes) {
        return Accept::Equal(if complex { total.into() } else { total.re.into() });
    }
    let underflows = if a.grid * b.grid < format.tiny { 8.0 * count * format.tiny } else { 0.0 };
    Accept::within(total, relative * magnitudes + 2.0 * flushed + underflows)
}

/// A real sum of products that holds an infinity or a NaN, or may overflow.
fn special_dot(a: Lane, b: Lane, format: Format) -> Accept {
    let (mut special, mut magnitudes) = (0.0, 0.0);
    for (x, y) in a.values.iter().zip(b.values).map(|(x, y)| (x.re, y.re)) {
        if x.is_finite() && y.is_finite() {
            magnitudes += (x * y).abs();
        } else if x.abs() < a.tiny || y.abs() < b.tiny {
            // BLAS may skip a zero factor, and the standard lists no special cases here.
            return Accept::Unspecified;
        } else {
            special += x * y;
        }
    }
    match special {
        _ if special.is_nan() => NAN,
        _ if special == 0.0 || magnitudes > format.max / 4.0 => Accept::Unspecified,
        infinity => super::equal(infinity),
    }
}
