//! Values where elementwise functions change their method or have special cases.

use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2, TAU};

use num_complex::Complex64;
use rand::{RngExt, seq::IndexedRandom};

use self::Style::{Any, Interval, Landmark, Mixed, Scaled, Special};
use super::function::Second;
use crate::{
    DType, Scalar,
    array::{Data, FloatInfo},
    engine::{Domain, Rng},
    strategies::Profile,
};

/// Every class of value that a special case names. Libraries also have short cuts for these.
const SPECIAL: [f64; 10] =
    [0.0, 0.0, 1.0, f64::INFINITY, f64::INFINITY, f64::NAN, 0.5, 2.0, 3.0, 1.5];

/// How the elements of one array are made. `Any` leaves it to the general value profiles.
#[derive(Clone, Copy)]
enum Style {
    Any,
    Special,
    Interval,
    Landmark,
    Scaled,
    Mixed,
}

/// The elements of one operand. `interval` holds the function's ordinary arguments.
pub fn sample(rng: &mut Rng, dtype: DType, len: usize, interval: (f64, f64)) -> Data {
    let styles = [Any, Any, Any, Special, Special, Interval, Interval, Landmark, Scaled, Mixed];
    let style = styles[rng.random_range(0..styles.len())];
    styled(rng, style, dtype, len, interval)
}

/// Elements whose parts are each one of the values that special cases name.
pub fn special(rng: &mut Rng, dtype: DType, len: usize) -> Data {
    styled(rng, Special, dtype, len, (0.0, 0.0))
}

/// Elements at and around the points where functions change their method, alone or among others.
pub fn thresholds(rng: &mut Rng, dtype: DType, len: usize, interval: (f64, f64)) -> Data {
    let style = if rng.random() { Landmark } else { Mixed };
    styled(rng, style, dtype, len, interval)
}

/// Whole numbers and halves, and their neighbours, up to where a dtype has no fractions left.
pub fn steps(rng: &mut Rng, dtype: DType, len: usize) -> Data {
    let precision = dtype.float_info().map_or(1, |info| info.precision);
    let mut part = || {
        let power = [0, rng.random_range(0..precision), precision][rng.random_range(0..3)];
        let step = 0.5 * (f64::from(power).exp2() + f64::from(rng.random_range(0..3)));
        let size = dtype.at_ordinal(dtype.ordinal(step) + rng.random_range(-1..=1));
        if rng.random() { -size } else { size }
    };
    Data::from_scalars(dtype, (0..len).map(|_| Scalar::Complex(Complex64::new(part(), part()))))
}

fn styled(rng: &mut Rng, style: Style, dtype: DType, len: usize, interval: (f64, f64)) -> Data {
    let info = match (dtype.float_info(), style) {
        (None, _) | (_, Any) => return Domain::of(dtype).sample(rng, len),
        (Some(info), _) => info,
    };
    let on_circle = dtype.is_complex() && matches!(style, Landmark);
    let elements = (0..len).map(|_| {
        if on_circle && rng.random_bool(0.2) {
            // Logarithms cancel on the unit circle, and most of all near 1.
            let angle = (rng.random::<f64>() - 0.5) * TAU * rng.random::<f64>().powi(8);
            return Scalar::Complex(Complex64::cis(angle));
        }
        let mut next = || part(rng, style, &info, interval);
        if dtype.is_complex() {
            Scalar::Complex(Complex64::new(next(), next()))
        } else {
            Scalar::Float(next())
        }
    });
    Data::from_scalars(dtype, elements)
}

/// A value that people write as a Python scalar. Most need all the digits of a `float64`.
pub fn literal(rng: &mut Rng) -> f64 {
    let literals = [0.5, 0.5, 2.0, 3.0, 10.0, 0.1, 0.1, 0.7, 1.0 / 3.0, 2.3, TAU, 1e-7];
    let size = literals[rng.random_range(0..literals.len())];
    if rng.random_bool(0.3) { -size } else { size }
}

/// A scalar operand that turns a power, a product or a quotient into a cheaper operation.
pub fn short_cut(rng: &mut Rng, dtype: DType) -> Scalar {
    if !dtype.is_floating() {
        return Scalar::Int([0, 1, 2, 2, 3, 4, 64, -1, -2][rng.random_range(0..9)]);
    }
    Scalar::Float([0.5, 0.5, 0.5, -0.5, 0.0, -0.0, 1.0, -1.0, 2.0, -2.0][rng.random_range(0..10)])
}

/// Divisors, or dividends whose quotients by those are about as long as the dtype's precision.
/// A third of them have any exponent.
pub fn division(rng: &mut Rng, dtype: DType, len: usize, role: Second) -> Data {
    let mut data = Domain::of(dtype).sample_as(Profile::EveryExponent, rng, len);
    let Some(FloatInfo { precision: digits, .. }) = dtype.float_info() else { return data };
    for position in 0..len {
        let power = if role == Second::Divisor { 0 } else { digits - rng.random_range(0..4) };
        let size = rng.random_range(1.0..4.0) * f64::from(power).exp2();
        if rng.random_ratio(2, 3) {
            data.set(position, Scalar::Float(if rng.random_ratio(1, 4) { -size } else { size }));
        }
    }
    data
}

fn part(rng: &mut Rng, style: Style, info: &FloatInfo, (low, high): (f64, f64)) -> f64 {
    let size = match style {
        Any | Interval => return low + (high - low) * rng.random::<f64>(),
        Mixed => {
            let style = [Special, Interval, Landmark, Scaled];
            let style = style[rng.random_range(0..style.len())];
            return part(rng, style, info, (low, high));
        }
        Special => *SPECIAL.choose(rng).unwrap_or(&0.0),
        Landmark => {
            // Exactly there, or off by anything from one place in the last digit to a quarter.
            let distance = info.eps * f64::from(rng.random_range(0..2 * info.precision) / 2).exp2();
            let offset = if rng.random_bool(0.3) { 0.0 } else { rng.random::<f64>() - 0.5 };
            landmark(rng, info) * (1.0 + distance * offset * 0.5)
        }
        Scaled => {
            // Between the values that vanish beside 1 and those beside which 1 vanishes.
            let reach = f64::from(info.precision + 8);
            (reach * (2.0 * rng.random::<f64>() - 1.0)).exp2()
        }
    };
    if rng.random() { -size } else { size }
}

fn landmark(rng: &mut Rng, info: &FloatInfo) -> f64 {
    match rng.random_range(0..15) {
        0..3 => 1.0,
        3 | 4 => FRAC_PI_2 * f64::from(rng.random_range(1..64)),
        5 => 0.5 * f64::from(rng.random_range(1..8)),
        6 => [SQRT_2, SQRT_2 - 1.0, SQRT_2 / 2.0, LN_2 / 2.0][rng.random_range(0..4)],
        7 => info.max.ln(),
        8 => info.max.ln() + LN_2,
        9 => info.smallest_normal.ln(),
        10 => info.max.sqrt(),
        11 => info.smallest_normal.sqrt(),
        12 | 13 => info.max * 0.75,
        _ => 0.5 / info.eps,
    }
}
