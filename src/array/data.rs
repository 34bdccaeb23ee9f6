//! Flat, typed storage for elements.

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};

use super::{DType, Scalar, dtype::round_to_odd};
use crate::{Result, error::require};

/// A Rust type that stands for a dtype.
pub trait Element:
    bytemuck::NoUninit + Default + PartialEq + std::fmt::Debug + Send + Sync + 'static
{
    /// The dtype that this type stands for.
    const DTYPE: DType;
    /// Casts: floats round to nearest, integers wrap, and imaginary parts are dropped.
    fn from_scalar(value: Scalar) -> Self;
    /// Widens without loss.
    fn to_scalar(self) -> Scalar;
    /// Erases the element type.
    fn into_data(values: Vec<Self>) -> Data;
    /// The elements, if they have this type.
    fn slice_of(data: &Data) -> Option<&[Self]>;
    /// The elements, if they have this type.
    fn vec_of(data: Data) -> Option<Vec<Self>>;
}

macro_rules! elements {
    ($($variant:ident $type:ty: |$scalar:ident| $from:expr, |$value:ident| $to:expr;)*) => {
        /// The elements of an array in row-major order.
        ///
        /// Equality is that of [`Scalar`]: NaN equals NaN, and the two zeros differ.
        #[derive(Debug, Clone)]
        #[allow(missing_docs)]
        pub enum Data {
            $($variant(Vec<$type>),)*
        }

        impl Data {
            /// The dtype of the elements.
            #[inline]
            pub fn dtype(&self) -> DType {
                match self {
                    $(Self::$variant(_) => DType::$variant,)*
                }
            }
        }

        $(impl Element for $type {
            const DTYPE: DType = DType::$variant;

            #[inline(always)]
            fn from_scalar($scalar: Scalar) -> Self {
                $from
            }

            #[inline(always)]
            fn to_scalar(self) -> Scalar {
                let $value = self;
                $to
            }

            #[inline]
            fn into_data(values: Vec<Self>) -> Data {
                Data::$variant(values)
            }

            #[inline]
            fn slice_of(data: &Data) -> Option<&[Self]> {
                if let Data::$variant(values) = data { Some(values) } else { None }
            }

            #[inline]
            fn vec_of(data: Data) -> Option<Vec<Self>> {
                if let Data::$variant(values) = data { Some(values) } else { None }
            }
        })*
    };
}

elements! {
    Bool bool: |s| s.to_bool(), |v| Scalar::Bool(v);
    Int8 i8: |s| s.to_int() as i8, |v| Scalar::Int(v.into());
    Int16 i16: |s| s.to_int() as i16, |v| Scalar::Int(v.into());
    Int32 i32: |s| s.to_int() as i32, |v| Scalar::Int(v.into());
    Int64 i64: |s| s.to_int() as i64, |v| Scalar::Int(v.into());
    UInt8 u8: |s| s.to_int() as u8, |v| Scalar::Int(v.into());
    UInt16 u16: |s| s.to_int() as u16, |v| Scalar::Int(v.into());
    UInt32 u32: |s| s.to_int() as u32, |v| Scalar::Int(v.into());
    UInt64 u64: |s| s.to_int() as u64, |v| Scalar::Int(v.into());
    Float32 f32: |s| to_f32(s), |v| Scalar::Float(v.into());
    Float64 f64: |s| s.to_f64(), |v| Scalar::Float(v);
    Complex64 Complex32: |s| Complex32::new(to_f32(s), s.to_complex().im as f32),
        |v| Scalar::Complex(Complex64::new(v.re.into(), v.im.into()));
    Complex128 Complex64: |s| s.to_complex(), |v| Scalar::Complex(v);
    Float16 f16: |s| f16::from_f32(round_to_odd(s.to_f64())), |v| Scalar::Float(v.to_f64());
    BFloat16 bf16: |s| bf16::from_f32(round_to_odd(s.to_f64())), |v| Scalar::Float(v.to_f64());
}

/// A wide integer must not pass through `f64`, which would round it twice.
#[inline(always)]
fn to_f32(value: Scalar) -> f32 {
    match value {
        Scalar::Int(value) => value as f32,
        other => other.to_f64() as f32,
    }
}

/// Evaluates an expression with `$T` as the [`Element`] type of a dtype.
#[rustfmt::skip]
macro_rules! each_dtype {
    ($dtype:expr, $T:ident => $body:expr) => {{
        use $crate::array::DType as D;
        match $dtype {
            D::Bool => { type $T = bool; $body }
            D::Int8 => { type $T = i8; $body }
            D::Int16 => { type $T = i16; $body }
            D::Int32 => { type $T = i32; $body }
            D::Int64 => { type $T = i64; $body }
            D::UInt8 => { type $T = u8; $body }
            D::UInt16 => { type $T = u16; $body }
            D::UInt32 => { type $T = u32; $body }
            D::UInt64 => { type $T = u64; $body }
            D::Float32 => { type $T = f32; $body }
            D::Float64 => { type $T = f64; $body }
            D::Complex64 => { type $T = num_complex::Complex32; $body }
            D::Complex128 => { type $T = num_complex::Complex64; $body }
            D::Float16 => { type $T = half::f16; $body }
            D::BFloat16 => { type $T = half::bf16; $body }
        }
    }};
}
pub(crate) use each_dtype;

/// Evaluates an expression with `$values` as the vector inside a [`Data`].
macro_rules! each_data {
    ($data:expr, $values:pat => $body:expr) => {{
        use $crate::array::Data as D;
        match $data {
            D::Bool($values) => $body,
            D::Int8($values) => $body,
            D::Int16($values) => $body,
            D::Int32($values) => $body,
            D::Int64($values) => $body,
            D::UInt8($values) => $body,
            D::UInt16($values) => $body,
            D::UInt32($values) => $body,
            D::UInt64($values) => $body,
            D::Float32($values) => $body,
            D::Float64($values) => $body,
            D::Complex64($values) => $body,
            D::Complex128($values) => $body,
            D::Float16($values) => $body,
            D::BFloat16($values) => $body,
        }
    }};
}
pub(crate) use each_data;

impl Data {
    /// `len` copies of a value, cast to a dtype.
    pub fn full(dtype: DType, len: usize, value: Scalar) -> Self {
        each_dtype!(dtype, T => vec![T::from_scalar(value); len].into())
    }

    /// The given values, cast to a dtype.
    pub fn from_scalars(dtype: DType, values: impl IntoIterator<Item = Scalar>) -> Self {
        // Behind `dyn`, the 15 loops are compiled once and not once per caller.
        fn collect(dtype: DType, values: &mut dyn Iterator<Item = Scalar>) -> Data {
            each_dtype!(dtype, T => values.map(T::from_scalar).collect::<Vec<_>>().into())
        }
        collect(dtype, &mut values.into_iter())
    }

    /// Copies elements from their bytes, in native order and at any alignment.
    pub fn from_bytes(dtype: DType, bytes: &[u8]) -> Result<Self> {
        fn read<T: Element + bytemuck::Pod>(bytes: &[u8]) -> Data {
            bytemuck::pod_collect_to_vec::<u8, T>(bytes).into()
        }
        require!(
            bytes.len().is_multiple_of(dtype.itemsize()),
            "{} bytes are no whole number of {dtype} elements",
            bytes.len()
        );
        Ok(match dtype {
            DType::Bool => Self::Bool(bytes.iter().map(|&byte| byte != 0).collect()),
            DType::Int8 => read::<i8>(bytes),
            DType::Int16 => read::<i16>(bytes),
            DType::Int32 => read::<i32>(bytes),
            DType::Int64 => read::<i64>(bytes),
            DType::UInt8 => read::<u8>(bytes),
            DType::UInt16 => read::<u16>(bytes),
            DType::UInt32 => read::<u32>(bytes),
            DType::UInt64 => read::<u64>(bytes),
            DType::Float32 => read::<f32>(bytes),
            DType::Float64 => read::<f64>(bytes),
            DType::Complex64 => read::<Complex32>(bytes),
            DType::Complex128 => read::<Complex64>(bytes),
            DType::Float16 => read::<f16>(bytes),
            DType::BFloat16 => read::<bf16>(bytes),
        })
    }

    /// The bytes of the elements, in native order.
    pub fn as_bytes(&self) -> &[u8] {
        each_data!(self, values => bytemuck::cast_slice(values))
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        each_data!(self, values => values.len())
    }

    /// Whether there is no element.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One element. Panics if the position is out of range.
    #[inline]
    pub fn get(&self, position: usize) -> Scalar {
        each_data!(self, values => values[position].to_scalar())
    }

    /// Casts and stores one element. Panics if the position is out of range.
    pub fn set(&mut self, position: usize, value: Scalar) {
        each_data!(self, values => values[position] = Element::from_scalar(value));
    }

    /// All elements in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Scalar> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|position| self.get(position))
    }

    /// The elements at the given positions.
    pub fn take(&self, positions: &[usize]) -> Self {
        each_data!(self, values => positions.iter().map(|&at| values[at]).collect::<Vec<_>>().into())
    }

    /// The elements cast to a dtype, as by [`Scalar::cast`].
    pub fn cast(&self, dtype: DType) -> Self {
        if dtype == self.dtype() { self.clone() } else { Self::from_scalars(dtype, self.iter()) }
    }
}

impl<T: Element> From<Vec<T>> for Data {
    #[inline]
    fn from(values: Vec<T>) -> Self {
        T::into_data(values)
    }
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        self.dtype() == other.dtype()
            && (self.as_bytes() == other.as_bytes() || self.iter().eq(other.iter()))
    }
}
