//! Variants of a call's inputs, and the parts of its result.

use num_complex::Complex64;
use rand::{Rng as _, SeedableRng};

use crate::{
    DType, HostArray, Layout, Scalar,
    array::{Call, Value},
    engine::Rng,
};

/// The arrays of a result, depth first, with each Python number as a 0-d array.
pub(super) fn leaves(value: &Value) -> Vec<HostArray> {
    match value {
        Value::Array(array) => vec![array.clone()],
        Value::Scalar(scalar) => {
            let dtype = match scalar {
                Scalar::Bool(_) => DType::Bool,
                Scalar::Int(value) if i64::try_from(*value).is_ok() => DType::Int64,
                Scalar::Int(_) => DType::UInt64,
                Scalar::Float(_) => DType::Float64,
                Scalar::Complex(_) => DType::Complex128,
            };
            vec![HostArray::full(dtype, [], *scalar)]
        }
        Value::Tuple(items) | Value::List(items) => items.iter().flat_map(leaves).collect(),
        Value::Record(fields) => fields.iter().flat_map(|(_, field)| leaves(field)).collect(),
        _ => Vec::new(),
    }
}

/// The precision in which the floating-point inputs are handed over.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Single,
    Own,
    Double,
}

impl Precision {
    fn of(self, dtype: DType) -> DType {
        match (self, dtype) {
            (Self::Single, DType::Float64) => DType::Float32,
            (Self::Single, DType::Complex128) => DType::Complex64,
            (Self::Double, DType::Complex64) => DType::Complex128,
            (Self::Double, DType::Float16 | DType::BFloat16 | DType::Float32) => DType::Float64,
            _ => dtype,
        }
    }
}

/// A change to every floating-point input.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Change {
    None,
    /// One ULP toward infinity, which moves a sum by all that its terms can contribute.
    Up,
    /// One ULP away from zero, which does the same for products.
    Outward,
    /// This many ULPs up, down or not at all, at random.
    Jitter {
        seed: u64,
        ulps: i64,
    },
    /// A few percent at random: another point, with other rounding errors of the same size.
    Stray(u64),
    /// Subnormals become zero, as they do on some backends.
    Flush,
    /// Times a power of two.
    Scale(f64),
}

impl Change {
    fn apply(self, dtype: DType, part: f64, rng: &mut Rng) -> f64 {
        let info = dtype.float_info().expect("the dtype is floating");
        let top = dtype.ordinal(info.max);
        let step = |by: i64| dtype.at_ordinal((dtype.ordinal(part) + by).clamp(!top, top));
        match self {
            // Zeros are exact, and moving them would blur every branch on zero.
            _ if part == 0.0 || !part.is_finite() => part,
            Self::None => part,
            Self::Up => step(1),
            Self::Outward => step(part.signum() as i64),
            Self::Jitter { ulps, .. } => step(ulps * (i64::from(rng.next_u32() % 3) - 1)),
            Self::Stray(_) => {
                dtype.round(part * (1.0 - f64::from(rng.next_u32() >> 16) / f64::from(1 << 20)))
            }
            Self::Flush if part.abs() < info.smallest_normal => 0f64.copysign(part),
            Self::Flush => part,
            Self::Scale(factor) => part * factor,
        }
    }
}

/// The call with its floating-point arrays changed, and then cast.
pub(super) fn variant(call: &Call, change: Change, precision: Precision) -> Call {
    let seed =
        if let Change::Jitter { seed, .. } | Change::Stray(seed) = change { seed } else { 0 };
    let mut rng = Rng::seed_from_u64(seed);
    let Ok(call) = call.try_map(|array| {
        let dtype = array.dtype();
        if !dtype.is_floating() {
            return Ok::<_, std::convert::Infallible>(array.clone());
        }
        let changed = array.iter().map(|value| {
            let Complex64 { re, im } = value.to_complex();
            Scalar::Complex(Complex64::new(
                change.apply(dtype, re, &mut rng),
                change.apply(dtype, im, &mut rng),
            ))
        });
        let changed = HostArray::from_scalars(precision.of(dtype), array.shape().clone(), changed);
        // The layout decides the order of summation, and so the rounding; but stride zero would
        // move all copies of a value as one.
        Ok(match array.layout() {
            Layout::Broadcast { .. } => changed,
            layout => changed.with_layout(layout.clone()).expect("the shape is the same"),
        })
    });
    call
}
