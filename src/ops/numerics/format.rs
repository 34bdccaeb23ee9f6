//! The limits of a floating-point format, as error analysis uses them.

use crate::DType;

/// The arithmetic that a result is held to.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    /// The relative error of one rounding, plus that of the reference's own arithmetic.
    pub unit: f64,
    /// The gap between 1 and the next value.
    pub eps: f64,
    pub max: f64,
    /// Anything smaller may be flushed to zero.
    pub tiny: f64,
}

impl Format {
    /// `None` unless the dtype is floating-point.
    pub fn of(dtype: DType) -> Option<Self> {
        let info = dtype.float_info()?;
        let unit = (info.eps + f64::EPSILON) / 2.0;
        Some(Self { unit, eps: info.eps, max: info.max, tiny: info.smallest_normal })
    }

    /// Also allows for an input of a narrower dtype, whose subnormals may be flushed.
    pub fn reading(self, input: DType) -> Self {
        let tiny = input.float_info().map_or(0.0, |info| info.smallest_normal);
        Self { tiny: self.tiny.max(tiny), ..self }
    }

    /// Whether multiples of `grid` whose magnitudes add up to `total` add exactly in any order.
    pub fn adds_exactly(self, grid: f64, total: f64) -> bool {
        grid >= self.tiny && total * self.eps < 2.0 * grid
    }
}

/// The largest power of two that divides a finite value; infinite for zero.
#[inline]
pub fn grid(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    let (size, bits) = (value.abs(), value.abs().to_bits());
    match bits & FRACTION {
        0 if size == 0.0 => f64::INFINITY,
        0 => size,
        _ => size - f64::from_bits(bits & (bits - 1)),
    }
}
