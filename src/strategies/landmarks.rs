//! The single values at which code paths change.

use rand::{Rng as _, RngExt};

use crate::{
    array::{DType, Scalar},
    engine::{Bounds, Domain, Rng},
};

/// Draws before settling for a bound, in a domain that holds few landmarks.
const TRIES: usize = 3;

impl Domain {
    /// One valid special value: a zero, NaN, an infinity, a bound, a power of two, a threshold
    /// of overflow, or a neighbour of one. A complex domain gives one for a part.
    pub fn landmark(&self, rng: &mut Rng) -> Scalar {
        match self.bounds {
            Bounds::Int { min, max } => {
                let valid = (0..TRIES)
                    .map(|_| integer(self.dtype, min, max, rng))
                    .find(|value| (min..=max).contains(value));
                Scalar::Int(valid.unwrap_or(max))
            }
            Bounds::Float { min, max, .. } => {
                let valid = (0..TRIES)
                    .map(|_| float(self.dtype.real(), min, max, rng))
                    .find(|&value| self.holds(value));
                Scalar::Float(valid.unwrap_or_else(|| if rng.random() { min } else { max }))
            }
            Bounds::Seeds => Scalar::Int(0),
        }
    }
}

fn integer(dtype: DType, min: i128, max: i128, rng: &mut Rng) -> i128 {
    let [kind, sign, nudge, power, ..] = rng.next_u64().to_le_bytes();
    let sign = if sign & 1 == 1 && min < 0 { -1 } else { 1 };
    let nudge = i128::from(nudge % 3) - 1;
    match kind % 8 {
        0 => min,
        1 => max,
        2 => {
            if sign < 0 || nudge < 0 {
                min + 1
            } else {
                max - 1
            }
        }
        3 => 0,
        4 => sign * (1 + nudge.abs()),
        // The ends of narrower integers, and of the integers that floats hold exactly.
        5 => sign * ((1 << [7, 8, 15, 16, 24, 31, 32, 53][usize::from(power % 8)]) + nudge),
        _ => sign * ((1 << (u32::from(power) % dtype.bits())) + nudge),
    }
}

fn float(dtype: DType, min: f64, max: f64, rng: &mut Rng) -> f64 {
    let info = dtype.float_info().expect("the dtype is floating");
    let [kind, sign, nudge, which, ..] = rng.next_u64().to_le_bytes();
    let power = |exponent: u32| f64::from_bits(u64::from(1023 + exponent) << 52);
    let among = |values: &[f64]| values[usize::from(which) % values.len()];
    let size = match kind % 16 {
        0 | 1 => return if nudge % 8 == 0 { -f64::NAN } else { f64::NAN },
        2 | 3 => return if sign & 1 == 1 { -0.0 } else { 0.0 },
        4 => return if sign & 1 == 1 { min } else { max },
        5 => f64::INFINITY,
        6 => info.max,
        7 => among(&[info.smallest_subnormal, info.smallest_normal, info.smallest_normal / 4.0]),
        8 | 9 => 1.0,
        10 => among(&[0.5, 1.5, 2.5, 2.0, 3.0, 0.5 / info.eps - 0.5, info.eps, info.eps.sqrt()]),
        11 => power(u32::from(which) % (info.precision + 2)) + f64::from(nudge % 3) - 1.0,
        12 => power(u32::from(which) % 66),
        // Where exp, and cosh with it, overflows and underflows.
        13 => {
            among(&[info.max, info.max, info.smallest_normal, info.smallest_subnormal]).ln().abs()
                + f64::from(nudge >> 7) * 0.5
        }
        // Where a square does.
        14 => {
            among(&[info.max, info.smallest_normal]).sqrt()
                * [0.25, 1.0, 4.0][usize::from(nudge % 3)]
        }
        _ => std::f64::consts::FRAC_PI_2 * f64::from(1 + which % 4),
    };
    let step = [0, 0, 0, 0, 0, 0, 1, -1][usize::from(nudge >> 4 & 7)];
    let ordinal = (dtype.ordinal(size) + step).clamp(0, dtype.ordinal(f64::INFINITY));
    dtype.at_ordinal(if sign & 1 == 1 { !ordinal } else { ordinal })
}
