//! One value of any dtype.

use std::fmt;

use num_complex::Complex64;

use super::{DType, Element, each_dtype};

/// A value as Python holds it. Every element of every dtype converts to one without loss.
///
/// Equality is by identity of value: NaN equals NaN, and the two zeros differ.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool(bool),
    Int(i128),
    Float(f64),
    Complex(Complex64),
}

impl Scalar {
    /// Whether the value is not zero.
    #[inline]
    pub fn to_bool(self) -> bool {
        match self {
            Self::Bool(value) => value,
            Self::Int(value) => value != 0,
            Self::Float(value) => value != 0.0,
            Self::Complex(value) => value.re != 0.0 || value.im != 0.0,
        }
    }

    /// The real part, truncated toward zero.
    #[inline]
    pub fn to_int(self) -> i128 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => value,
            Self::Float(value) => value as i128,
            Self::Complex(value) => value.re as i128,
        }
    }

    /// The real part, rounded to `f64`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.to_complex().re
    }

    /// The value as a complex number.
    #[inline]
    pub fn to_complex(self) -> Complex64 {
        match self {
            Self::Bool(value) => f64::from(u8::from(value)).into(),
            Self::Int(value) => (value as f64).into(),
            Self::Float(value) => value.into(),
            Self::Complex(value) => value,
        }
    }

    /// Whether either part is NaN.
    #[inline]
    pub fn is_nan(self) -> bool {
        match self {
            Self::Bool(_) | Self::Int(_) => false,
            Self::Float(value) => value.is_nan(),
            Self::Complex(value) => value.is_nan(),
        }
    }

    /// The value after a cast to a dtype: floats round to nearest and integers wrap.
    pub fn cast(self, dtype: DType) -> Self {
        each_dtype!(dtype, T => T::from_scalar(self).to_scalar())
    }

    /// Bits that are equal exactly when two values of one variant are.
    #[inline]
    pub(crate) fn identity(self) -> u128 {
        let bits = |part: f64| u128::from(if part.is_nan() { f64::NAN } else { part }.to_bits());
        match self {
            Self::Bool(_) | Self::Int(_) => self.to_int() as u128,
            Self::Float(value) => bits(value),
            Self::Complex(value) => bits(value.im) << 64 | bits(value.re),
        }
    }
}

impl PartialEq for Scalar {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.identity() == other.identity()
    }
}

impl Eq for Scalar {}

impl std::hash::Hash for Scalar {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl<T: Element> From<T> for Scalar {
    #[inline]
    fn from(value: T) -> Self {
        value.to_scalar()
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Complex(value) if value.im.is_nan() => write!(f, "{:?}+NaNj", value.re),
            Self::Complex(value) => write!(f, "{:?}{:+?}j", value.re, value.im),
        }
    }
}
