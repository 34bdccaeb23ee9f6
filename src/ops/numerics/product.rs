//! The acceptable products of some factors, in any order.

use num_complex::Complex64;

use super::{Accumulator, Format, NAN, equal, format::grid};
use crate::{DType, Scalar, verdict::Accept};

#[derive(Clone)]
pub enum Product {
    /// The range of the dtype, and the product so far, which saturates.
    Integer((i128, i128), i128),
    Floating(FloatProduct),
}

impl Accumulator for Product {
    fn new(dtype: DType, input: DType) -> Self {
        let Some(format) = Format::of(dtype) else {
            return Self::Integer(dtype.integer_range().unwrap_or_default(), 1);
        };
        Self::Floating(FloatProduct {
            format: format.reading(input),
            complex: dtype.is_complex(),
            count: 0.0,
            value: Complex64::ONE,
            sign: 1.0,
            largest: 1.0,
            smallest: 1.0,
            odd_part: 1.0,
            special: None,
        })
    }

    fn push(&mut self, factor: Scalar) {
        match self {
            Self::Integer(_, product) => *product = product.saturating_mul(factor.to_int()),
            Self::Floating(product) => product.push(factor.to_complex()),
        }
    }

    fn accept(&self) -> Accept {
        match *self {
            Self::Integer((_, most), product) if (-most..=most).contains(&product) => {
                Accept::Exactly(Scalar::Int(product))
            }
            Self::Integer(..) => Accept::Unspecified,
            Self::Floating(ref product) => product.accept(),
        }
    }
}

#[derive(Clone)]
pub struct FloatProduct {
    format: Format,
    complex: bool,
    count: f64,
    /// The product of the finite, non-zero factors.
    value: Complex64,
    /// The product of the real factors' signs.
    sign: f64,
    /// The extreme magnitudes that a product of some of those factors can have.
    largest: f64,
    smallest: f64,
    /// The product of the real factors without their powers of two.
    odd_part: f64,
    /// The product of the magnitudes that are zero, infinite or NaN.
    special: Option<f64>,
}

impl FloatProduct {
    fn push(&mut self, factor: Complex64) {
        self.count += 1.0;
        self.sign *= 1f64.copysign(factor.re);
        let size = if factor.im == 0.0 { factor.re.abs() } else { factor.norm() };
        if size == 0.0 || !factor.is_finite() {
            self.special = Some(self.special.unwrap_or(1.0) * size);
            return;
        }
        self.value *= factor;
        *(if size > 1.0 { &mut self.largest } else { &mut self.smallest }) *= size;
        self.odd_part *= size / grid(size);
    }

    fn accept(&self) -> Accept {
        let Format { unit, eps, max, tiny } = self.format;
        let roundings = self.count * if self.complex { 4.0 } else { 1.0 };
        let relative = (roundings * unit).exp_m1();
        let overflows = self.largest * (1.0 + relative) > max;
        let underflows = self.smallest < tiny * (1.0 + relative);
        match self.special {
            Some(0.0) if self.complex && !overflows => equal(0.0),
            Some(_) if self.complex => Accept::Unspecified,
            Some(special) if special.is_nan() => NAN,
            Some(special) => {
                let signed = Accept::exactly(special * self.sign);
                let clashes = if special == 0.0 { overflows } else { underflows };
                if clashes { signed.or(NAN) } else { signed }
            }
            None if overflows || underflows => Accept::Unspecified,
            None if !self.complex && self.odd_part * eps < 2.0 => equal(self.value.re),
            None => {
                // The smaller part of a complex partial product may be flushed.
                let flushed = if self.complex { roundings * tiny / self.smallest } else { 0.0 };
                Accept::within(self.value, self.value.norm() * (relative + flushed))
            }
        }
    }
}
