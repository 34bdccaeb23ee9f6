//! The acceptable answers for one element.

use std::fmt;

use num_complex::Complex64;

use super::FindingKind;
use crate::{DType, Scalar};

/// How far from the true value a function may be where the standard sets no bound.
pub const MAX_ULPS: f64 = 16.0;

/// The gap between neighbouring values of a floating-point dtype at a magnitude.
#[inline]
pub fn ulp(dtype: DType, magnitude: f64) -> f64 {
    let Some(info) = dtype.float_info() else { return 1.0 };
    let size = magnitude.abs().max(info.smallest_normal).min(info.max);
    f64::from_bits(size.to_bits() & f64::INFINITY.to_bits()) * info.eps
}

/// The acceptable answers for one element.
#[derive(Debug, Clone, PartialEq)]
pub enum Accept {
    /// Anything. The element counts as unjudged.
    Unspecified,
    /// This value: any NaN stands for NaN, and the signs of zeros count.
    Exactly(Scalar),
    /// This value, with either sign on its zeros.
    Equal(Scalar),
    /// A finite value with `|value - center| <= bound`. A miss is an `accuracy` finding.
    Within {
        /// The true value. Its imaginary part is zero for a real result.
        center: Complex64,
        /// The largest acceptable distance.
        bound: f64,
    },
    /// A complex value whose real and imaginary parts are each acceptable.
    Parts(Box<[Accept; 2]>),
    /// A value that one of these accepts. The first names the kind of a miss.
    OneOf(Vec<Accept>),
}

impl Accept {
    /// [`Accept::Exactly`], from anything that converts to a scalar.
    #[inline]
    pub fn exactly(value: impl Into<Scalar>) -> Self {
        Self::Exactly(value.into())
    }

    /// Exactly one of the given values.
    pub fn one_of(values: impl IntoIterator<Item = Scalar>) -> Self {
        Self::OneOf(values.into_iter().map(Self::Exactly).collect())
    }

    /// [`Accept::Within`], around a real or complex value.
    #[inline]
    pub fn within(center: impl Into<Complex64>, bound: f64) -> Self {
        Self::Within { center: center.into(), bound }
    }

    /// [`Accept::Parts`].
    pub fn parts(real: Self, imaginary: Self) -> Self {
        Self::Parts(Box::new([real, imaginary]))
    }

    /// What either accepts.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unspecified, _) | (_, Self::Unspecified) => Self::Unspecified,
            (first, second) if first == second => first,
            (Self::OneOf(mut options), other) => {
                if !options.contains(&other) {
                    options.push(other);
                }
                Self::OneOf(options)
            }
            (first, second) => Self::OneOf(vec![first, second]),
        }
    }

    /// The verdict on a value: `None` if it is acceptable, and else the kind of the miss.
    #[inline]
    pub fn miss(&self, got: Scalar) -> Option<FindingKind> {
        match self {
            Self::Unspecified => None,
            Self::Exactly(wanted) if got == *wanted => None,
            Self::Exactly(wanted) => match compare(got, *wanted) {
                (true, true) => None,
                (true, false) => Some(FindingKind::ZeroSign),
                (false, _) => Some(FindingKind::Value),
            },
            Self::Equal(wanted) => (!compare(got, *wanted).0).then_some(FindingKind::Value),
            Self::Within { center, bound } => {
                let got = got.to_complex();
                let near = got.is_finite() && distance(got, *center) <= *bound;
                (!near).then_some(FindingKind::Accuracy)
            }
            Self::Parts(parts) => {
                let got = got.to_complex();
                let misses = [parts[0].miss(got.re.into()), parts[1].miss(got.im.into())];
                misses.into_iter().flatten().min_by_key(|&kind| kind == FindingKind::ZeroSign)
            }
            Self::OneOf(options) => {
                let mut kind = None;
                for option in options {
                    let miss = option.miss(got)?;
                    if kind.is_none() || miss == FindingKind::ZeroSign {
                        kind = Some(miss);
                    }
                }
                kind.or(Some(FindingKind::Value))
            }
        }
    }

    /// How plainly a value misses a bound: 1 from 4 times the bound on, 2 from 64, 3 from 1,024.
    pub fn severity(&self, got: Scalar) -> u8 {
        match self {
            Self::Within { center, bound } => {
                let distance = distance(got.to_complex(), *center);
                let is_past = |times: &&f64| distance.is_nan() || distance > **times * bound;
                [4.0, 64.0, 1024.0].iter().filter(is_past).count() as u8
            }
            Self::OneOf(options) => options.first().map_or(0, |option| option.severity(got)),
            _ => 0,
        }
    }

    /// Whether every value is acceptable.
    #[inline]
    pub fn is_unspecified(&self) -> bool {
        match self {
            Self::Unspecified => true,
            Self::Parts(parts) => parts.iter().all(Self::is_unspecified),
            Self::OneOf(options) => options.iter().any(Self::is_unspecified),
            _ => false,
        }
    }

    /// The distance of a finite value from a normal true value, in units of the last place.
    #[inline]
    pub fn ulp_error(&self, got: Scalar, dtype: DType) -> Option<f64> {
        let Self::Within { center, .. } = *self else { return None };
        let (got, size) = (got.to_complex(), center.re.abs().max(center.im.abs()));
        let normal = size >= dtype.float_info()?.smallest_normal;
        let error = distance(got, center) / ulp(dtype, size);
        (normal && error.is_finite()).then_some(error)
    }
}

#[inline]
fn distance(a: Complex64, b: Complex64) -> f64 {
    if a.im == b.im { (a.re - b.re).abs() } else { (a - b).norm() }
}

/// Whether two values are equal as numbers, NaN included, and whether their zeros' signs agree.
fn compare(got: Scalar, wanted: Scalar) -> (bool, bool) {
    if let (Scalar::Bool(_) | Scalar::Int(_), Scalar::Bool(_) | Scalar::Int(_)) = (got, wanted) {
        return (got.to_int() == wanted.to_int(), true);
    }
    let (got, wanted) = (got.to_complex(), wanted.to_complex());
    let equal = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
    (equal(got.re, wanted.re) && equal(got.im, wanted.im), Scalar::from(got) == wanted.into())
}

impl fmt::Display for Accept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unspecified => f.write_str("anything"),
            Self::Exactly(value) => write!(f, "{value}"),
            Self::Equal(value) if value.to_bool() => write!(f, "{value}"),
            Self::Equal(_) => f.write_str("zero"),
            Self::Within { center, bound } if center.im == 0.0 => {
                write!(f, "{:?} ± {bound:.1e}", center.re)
            }
            Self::Within { center, bound } => write!(f, "{} ± {bound:.1e}", Scalar::from(*center)),
            Self::Parts(parts) => write!(f, "complex({}, {})", parts[0], parts[1]),
            Self::OneOf(options) => {
                let options: Vec<_> = options.iter().map(Self::to_string).collect();
                f.write_str(&options.join(" or "))
            }
        }
    }
}
