//! Which values a block may hold, and which of them are simpler.

use num_complex::Complex64;

use crate::array::{DType, Data, Scalar};

/// The valid values of one dtype. Both parts of a complex value obey the same bounds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Domain {
    pub(crate) dtype: DType,
    pub(crate) bounds: Bounds,
}

/// The limits of a [`Domain`]. Both ends are valid values.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Bounds {
    /// Integers, or booleans as 0 and 1.
    Int { min: i128, max: i128 },
    /// Floats, among which `-0.0` lies below `0.0`.
    Float { min: f64, max: f64, nan: bool, subnormal: bool },
    /// Seeds of a foreign strategy's values, which have no order.
    Seeds,
}

/// Whole floats below this shrink as integers.
pub(super) const WHOLE_LIMIT: f64 = (1u64 << 53) as f64;

impl Domain {
    /// Every value of a dtype.
    #[inline]
    pub const fn of(dtype: DType) -> Self {
        let bounds = match dtype.integer_range() {
            Some((min, max)) => Bounds::Int { min, max },
            None => Bounds::Float {
                min: -f64::INFINITY,
                max: f64::INFINITY,
                nan: true,
                subnormal: true,
            },
        };
        Self { dtype, bounds }
    }

    /// The dtype of the values.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The limits of the values.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The domain of a complex value's parts; any other domain itself.
    #[inline]
    pub fn parts(&self) -> Self {
        Self { dtype: self.dtype.real(), ..*self }
    }

    /// Whether a value of this dtype is valid.
    #[inline]
    pub fn contains(&self, value: Scalar) -> bool {
        match (self.bounds, value) {
            (Bounds::Seeds, _) => true,
            (Bounds::Int { min, max }, _) => (min..=max).contains(&value.to_int()),
            (_, Scalar::Complex(value)) => self.holds(value.re) && self.holds(value.im),
            _ => self.holds(value.to_f64()),
        }
    }

    /// Whether a float is valid, as a value or as a complex value's part.
    #[inline]
    pub(crate) fn holds(&self, part: f64) -> bool {
        let Bounds::Float { min, max, nan, subnormal } = self.bounds else { return false };
        if part.is_nan() {
            return nan;
        }
        min.total_cmp(&part).is_le()
            && part.total_cmp(&max).is_le()
            && (subnormal || part == 0.0 || part.abs() >= self.smallest_normal())
    }

    #[inline]
    pub(crate) fn smallest_normal(&self) -> f64 {
        self.dtype.float_info().map_or(0.0, |info| info.smallest_normal)
    }

    /// The value that everything shrinks toward: zero, or a round value near it.
    pub fn simplest(&self) -> Scalar {
        match self.bounds {
            Bounds::Seeds => Scalar::Int(0),
            Bounds::Int { min, max } => Scalar::Int(0.clamp(min, max)).cast(self.dtype),
            Bounds::Float { min, max, .. } => {
                let (near, whole) = if min > 0.0 { (min, min.ceil()) } else { (max, max.floor()) };
                let part = [0.0, -0.0, whole].into_iter().find(|&part| self.holds(part));
                let part = part.unwrap_or(near);
                Scalar::Complex(Complex64::new(part, part)).cast(self.dtype)
            }
        }
    }

    /// The valid value nearest to a value of any dtype.
    pub fn conform(&self, value: Scalar) -> Scalar {
        match self.bounds {
            Bounds::Seeds => value.cast(self.dtype),
            Bounds::Int { min, max } => {
                Scalar::Int(value.to_int().clamp(min, max)).cast(self.dtype)
            }
            Bounds::Float { .. } => {
                let Complex64 { re, im } = value.to_complex();
                if self.dtype.is_complex() {
                    Scalar::Complex(Complex64::new(self.conform_part(re), self.conform_part(im)))
                } else {
                    Scalar::Float(self.conform_part(re))
                }
            }
        }
    }

    fn conform_part(&self, part: f64) -> f64 {
        let Bounds::Float { min, max, .. } = self.bounds else { return part };
        let part = self.dtype.round(part);
        match part {
            _ if self.holds(part) => part,
            _ if part < min => min,
            _ if part > max => max,
            _ => self.simplest().to_f64(),
        }
    }

    /// The valid values nearest to the given ones, which may be of any dtype.
    pub fn conform_all(&self, data: Data) -> Data {
        if data.dtype() == self.dtype
            && (*self == Self::of(self.dtype) || data.iter().all(|value| self.contains(value)))
        {
            return data;
        }
        Data::from_scalars(self.dtype, data.iter().map(|value| self.conform(value)))
    }

    /// The values as two runs of consecutive integers or ordinals, each a start and a length.
    /// They lie below and above zero, so that forbidden subnormals fall between them.
    fn runs(&self) -> [(i128, u128); 2] {
        let run = |first: i128, last: i128| (first, (last - first + 1).max(0) as u128);
        match self.bounds {
            Bounds::Seeds => [run(0, u64::MAX.into()), (0, 0)],
            Bounds::Int { min, max } => [run(min, max), (0, 0)],
            Bounds::Float { min, max, subnormal, .. } => {
                let ordinal = |part| i128::from(self.dtype.ordinal(part));
                let least = if subnormal { 1 } else { ordinal(self.smallest_normal()) };
                [
                    run(ordinal(min), ordinal(max).min(!least)),
                    run(ordinal(min).max(least), ordinal(max)),
                ]
            }
        }
    }

    fn zero(&self) -> Option<f64> {
        [0.0, -0.0].into_iter().find(|&zero| self.holds(zero))
    }

    /// How many values compare unequal to each other, NaN aside. It saturates.
    pub fn count(&self) -> u128 {
        let [below, above] = self.runs();
        let parts = below.1 + above.1 + u128::from(self.zero().is_some());
        if self.dtype.is_complex() { parts.saturating_mul(parts) } else { parts }
    }

    /// One of the [`Domain::count`] values, in rising order.
    pub fn nth(&self, index: u128) -> Scalar {
        if self.dtype.is_complex() {
            let (parts, count) = (self.parts(), self.parts().count());
            let part = |index| parts.nth(index).to_f64();
            return Scalar::Complex(Complex64::new(part(index % count), part(index / count)));
        }
        let [below, above] = self.runs();
        if !self.dtype.is_floating() {
            return Scalar::Int(below.0 + index as i128).cast(self.dtype);
        }
        Scalar::Float(match (index.checked_sub(below.1), self.zero()) {
            (None, _) => self.dtype.at_ordinal((below.0 + index as i128) as i64),
            (Some(0), Some(zero)) => zero,
            (Some(past), zero) => {
                self.dtype.at_ordinal((above.0 + past as i128 - i128::from(zero.is_some())) as i64)
            }
        })
    }

    /// How far a value is from the simplest, in the order that shrinking descends:
    /// 0, 1, -1, 2, ..., then fractions and huge floats with ever more bits, infinities, NaN.
    #[inline]
    pub(super) fn rank(&self, value: Scalar, simplest: Scalar) -> u128 {
        let part = |part: f64, simplest: f64| {
            if part.to_bits() == simplest.to_bits() { 0 } else { float_rank(part) }
        };
        match (value, simplest) {
            _ if matches!(self.bounds, Bounds::Seeds) => value.to_bool().into(),
            (Scalar::Float(value), Scalar::Float(simplest)) => part(value, simplest),
            (Scalar::Complex(value), Scalar::Complex(simplest)) => {
                part(value.re, simplest.re) + 2 * part(value.im, simplest.im)
            }
            _ => integer_rank(value.to_int(), simplest.to_int()),
        }
    }
}

#[inline]
pub(super) fn integer_rank(value: i128, simplest: i128) -> u128 {
    value.abs_diff(simplest).saturating_mul(2) - u128::from(value > simplest)
}

fn float_rank(value: f64) -> u128 {
    let size = value.abs();
    let magnitude = if size < WHOLE_LIMIT && size == (size as i64) as f64 {
        size as u128
    } else if size.is_finite() {
        let (exponent, bits) = exponent_and_bits(size);
        let fraction = size.to_bits() & ((1 << 52) - 1);
        u128::from(bits) << 64 | u128::from(exponent.unsigned_abs()) << 52 | u128::from(fraction)
    } else {
        (64 + u128::from(size.is_nan())) << 64
    };
    2 * magnitude + u128::from(value.is_sign_negative() && !value.is_nan())
}

/// The binary exponent of a finite, nonzero float, and how many significant bits it has.
pub(super) fn exponent_and_bits(value: f64) -> (i32, u32) {
    let bits = value.abs().to_bits();
    let significand = if value.is_normal() { bits & ((1 << 52) - 1) | 1 << 52 } else { bits };
    let top = significand.ilog2();
    ((bits >> 52).max(1) as i32 - 1075 + top as i32, top + 1 - significand.trailing_zeros())
}
