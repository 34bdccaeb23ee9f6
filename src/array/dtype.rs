//! Data types, their limits, and type promotion.

use std::{fmt, str::FromStr};

use half::{bf16, f16};

use crate::Error;

/// The standard's 13 data types, and the two 16-bit floats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "check", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "check", serde(rename_all = "lowercase"))]
#[allow(missing_docs)]
pub enum DType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float32,
    Float64,
    Complex64,
    Complex128,
    Float16,
    BFloat16,
}

/// The families that dtypes fall into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

/// The limits of a floating-point format.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FloatInfo {
    /// Significant bits, the implicit one included.
    pub precision: u32,
    /// The gap between 1 and the next value.
    pub eps: f64,
    /// The largest finite value.
    pub max: f64,
    /// The smallest positive normal value.
    pub smallest_normal: f64,
    /// The smallest positive value.
    pub smallest_subnormal: f64,
}

const TABLE: [(DType, &str, Kind, u32); 15] = [
    (DType::Bool, "bool", Kind::Bool, 8),
    (DType::Int8, "int8", Kind::Signed, 8),
    (DType::Int16, "int16", Kind::Signed, 16),
    (DType::Int32, "int32", Kind::Signed, 32),
    (DType::Int64, "int64", Kind::Signed, 64),
    (DType::UInt8, "uint8", Kind::Unsigned, 8),
    (DType::UInt16, "uint16", Kind::Unsigned, 16),
    (DType::UInt32, "uint32", Kind::Unsigned, 32),
    (DType::UInt64, "uint64", Kind::Unsigned, 64),
    (DType::Float32, "float32", Kind::Float, 32),
    (DType::Float64, "float64", Kind::Float, 64),
    (DType::Complex64, "complex64", Kind::Complex, 64),
    (DType::Complex128, "complex128", Kind::Complex, 128),
    (DType::Float16, "float16", Kind::Float, 16),
    (DType::BFloat16, "bfloat16", Kind::Float, 16),
];

impl DType {
    /// The name in the standard, such as `"float32"`.
    pub const fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    /// The family of the dtype.
    #[inline]
    pub const fn kind(self) -> Kind {
        TABLE[self as usize].2
    }

    /// The bits that one element takes in memory.
    #[inline]
    pub const fn bits(self) -> u32 {
        TABLE[self as usize].3
    }

    /// The bytes that one element takes in memory.
    pub const fn itemsize(self) -> usize {
        self.bits() as usize / 8
    }

    /// Whether this is a signed or unsigned integer.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    /// Whether this is a real or complex floating-point type.
    #[inline]
    pub const fn is_floating(self) -> bool {
        matches!(self.kind(), Kind::Float | Kind::Complex)
    }

    /// Whether this is a complex type.
    #[inline]
    pub const fn is_complex(self) -> bool {
        matches!(self.kind(), Kind::Complex)
    }

    /// The dtype of a complex dtype's parts; any other dtype itself.
    #[inline]
    pub const fn real(self) -> Self {
        match self {
            Self::Complex64 => Self::Float32,
            Self::Complex128 => Self::Float64,
            other => other,
        }
    }

    /// The narrowest complex dtype that holds a floating-point dtype.
    pub const fn complex(self) -> Self {
        match self {
            Self::Float64 | Self::Complex128 => Self::Complex128,
            _ => Self::Complex64,
        }
    }

    /// The least and greatest value of an integer dtype, or 0 and 1 for `bool`.
    #[inline]
    pub const fn integer_range(self) -> Option<(i128, i128)> {
        let bits = self.bits();
        match self.kind() {
            Kind::Bool => Some((0, 1)),
            Kind::Signed => Some((-(1 << (bits - 1)), (1 << (bits - 1)) - 1)),
            Kind::Unsigned => Some((0, (1 << bits) - 1)),
            Kind::Float | Kind::Complex => None,
        }
    }

    /// The limits of a floating-point dtype, or of a complex one's parts.
    #[inline]
    pub const fn float_info(self) -> Option<FloatInfo> {
        let (precision, max, smallest_normal) = match self.real() {
            Self::Float16 => (11, 65504.0, 1.0 / 16384.0),
            Self::BFloat16 => (8, bf16::MAX.to_f64_const(), f32::MIN_POSITIVE as f64),
            Self::Float32 => (24, f32::MAX as f64, f32::MIN_POSITIVE as f64),
            Self::Float64 => (53, f64::MAX, f64::MIN_POSITIVE),
            _ => return None,
        };
        let eps = f64::from_bits((1024 - precision as u64) << 52);
        Some(FloatInfo {
            precision,
            eps,
            max,
            smallest_normal,
            smallest_subnormal: smallest_normal * eps,
        })
    }

    /// The nearest value of a floating-point dtype (of its parts, if complex), ties to even.
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self.real() {
            Self::Float16 => f16::from_f32(round_to_odd(value)).to_f64(),
            Self::BFloat16 => bf16::from_f32(round_to_odd(value)).to_f64(),
            Self::Float32 => f64::from(value as f32),
            _ => value,
        }
    }

    /// The position of a float among the values of this dtype: 0 for `0.0`, -1 for `-0.0`,
    /// and one step for each neighbour. NaNs lie beyond the infinities.
    #[inline]
    pub fn ordinal(self, value: f64) -> i64 {
        let size = value.abs();
        let magnitude = match self.real() {
            Self::Float16 => f16::from_f32(round_to_odd(size)).to_bits().into(),
            Self::BFloat16 => bf16::from_f32(round_to_odd(size)).to_bits().into(),
            Self::Float32 => (size as f32).to_bits().into(),
            _ => size.to_bits() as i64,
        };
        if value.is_sign_negative() { !magnitude } else { magnitude }
    }

    /// The float at a position given by [`DType::ordinal`].
    #[inline]
    pub fn at_ordinal(self, ordinal: i64) -> f64 {
        let magnitude = ordinal ^ (ordinal >> 63);
        let size = match self.real() {
            Self::Float16 => f16::from_bits(magnitude as u16).to_f64(),
            Self::BFloat16 => bf16::from_bits(magnitude as u16).to_f64(),
            Self::Float32 => f32::from_bits(magnitude as u32).into(),
            _ => f64::from_bits(magnitude as u64),
        };
        size.copysign(f64::from_bits(ordinal as u64 & (1 << 63)))
    }

    /// The result of type promotion, or `None` where the standard leaves it open.
    /// A 16-bit float promotes with every wider floating-point type.
    ///
    /// ```
    /// use xpcheck::DType;
    /// assert_eq!(DType::Int8.promote(DType::UInt8), Some(DType::Int16));
    /// assert_eq!(DType::Int64.promote(DType::UInt64), None);
    /// ```
    pub fn promote(self, other: Self) -> Option<Self> {
        use Kind::{Complex, Float, Signed, Unsigned};
        let (a, b) = (self.real().bits(), other.real().bits());
        let (kind, bits) = match (self.kind(), other.kind()) {
            _ if self == other => return Some(self),
            (Float, Float) if a == b => return None,
            (Signed, Unsigned) => (Signed, a.max(2 * b)),
            (Unsigned, Signed) => (Signed, b.max(2 * a)),
            (Complex, Float | Complex) | (Float, Complex) => (Complex, 2 * a.max(b)),
            (kind, same) if kind == same => (kind, a.max(b)),
            _ => return None,
        };
        DTypeSet::ALL.iter().find(|dtype| dtype.kind() == kind && dtype.bits() == bits)
    }
}

/// Narrows to `f32` and keeps a sticky bit, so that rounding again to 16 bits is correct.
#[inline]
pub(super) fn round_to_odd(value: f64) -> f32 {
    let narrow = value as f32;
    if f64::from(narrow) == value || value.is_nan() {
        return narrow;
    }
    let overshot = f64::from(narrow).abs() > value.abs();
    f32::from_bits((narrow.to_bits() - u32::from(overshot)) | 1)
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        DTypeSet::ALL.iter().find(|dtype| dtype.name() == name.trim()).ok_or_else(|| {
            Error::invalid(format_args!("{name:?} is not a dtype; use one of {}", DTypeSet::ALL))
        })
    }
}

/// A set of dtypes, which iterates from the simplest to the least simple.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
#[cfg_attr(feature = "check", derive(serde::Serialize, serde::Deserialize))]
pub struct DTypeSet(u16);

impl DTypeSet {
    /// No dtype.
    pub const EMPTY: Self = Self(0);
    /// `bool`.
    pub const BOOL: Self = Self::of(&[DType::Bool]);
    /// The signed integers.
    pub const SIGNED: Self = Self::of(&[DType::Int8, DType::Int16, DType::Int32, DType::Int64]);
    /// The unsigned integers.
    pub const UNSIGNED: Self =
        Self::of(&[DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64]);
    /// All integers.
    pub const INTEGER: Self = Self::SIGNED.union(Self::UNSIGNED);
    /// `float32` and `float64`.
    pub const FLOAT: Self = Self::of(&[DType::Float32, DType::Float64]);
    /// `float16` and `bfloat16`, which are not in the standard.
    pub const HALF: Self = Self::of(&[DType::Float16, DType::BFloat16]);
    /// `complex64` and `complex128`.
    pub const COMPLEX: Self = Self::of(&[DType::Complex64, DType::Complex128]);
    /// The standard's integers and real floats.
    pub const REAL: Self = Self::INTEGER.union(Self::FLOAT);
    /// The standard's dtypes other than `bool`.
    pub const NUMERIC: Self = Self::REAL.union(Self::COMPLEX);
    /// The standard's 13 dtypes.
    pub const STANDARD: Self = Self::NUMERIC.union(Self::BOOL);
    /// All 15 dtypes.
    pub const ALL: Self = Self::STANDARD.union(Self::HALF);

    /// The set of the given dtypes.
    pub const fn of(dtypes: &[DType]) -> Self {
        match dtypes {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self(1 << *first as u16).union(Self::of(rest)),
        }
    }

    /// The dtypes in either set.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The dtypes in both sets.
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The dtypes of this set that are not in the other.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the set holds a dtype.
    pub const fn contains(self, dtype: DType) -> bool {
        self.0 >> dtype as u16 & 1 == 1
    }

    /// The number of dtypes in the set.
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set is empty.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The dtypes in the set.
    pub fn iter(self) -> impl Iterator<Item = DType> + Clone {
        TABLE.iter().map(|row| row.0).filter(move |&dtype| self.contains(dtype))
    }

    /// The dtypes of this set that pass a test.
    pub fn filter(self, mut keep: impl FnMut(DType) -> bool) -> Self {
        self.iter().filter(|&dtype| keep(dtype)).collect()
    }
}

impl From<DType> for DTypeSet {
    fn from(dtype: DType) -> Self {
        Self(1 << dtype as u16)
    }
}

impl FromIterator<DType> for DTypeSet {
    fn from_iter<I: IntoIterator<Item = DType>>(dtypes: I) -> Self {
        dtypes.into_iter().fold(Self::EMPTY, |set, dtype| set.union(dtype.into()))
    }
}

impl fmt::Display for DTypeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(DType::name).collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Debug for DTypeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}
