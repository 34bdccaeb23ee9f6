//! The acceptable results of functions of real floats.
//!
//! CORE-MATH's `f64` functions are correctly rounded, so they need no second opinion.

use super::function::Context;
use crate::{
    DType,
    verdict::{Accept, MAX_ULPS, ulp},
};

/// A little under 1: a result that overflows only just is finite at an argument this much smaller.
const NEARLY_ONE: f64 = 1.0 - 2.0 * MAX_ULPS * f64::EPSILON;

fn is_special(value: f64) -> bool {
    value == 0.0 || !value.is_finite()
}

impl Context {
    /// The correctly rounded value, or zero in place of a subnormal one.
    #[inline]
    pub fn rounded(&self, value: f64) -> Accept {
        let rounded = self.dtype.round(value);
        if rounded != 0.0 && rounded.abs() <= self.info.smallest_normal {
            return Accept::OneOf(vec![Accept::exactly(rounded), Accept::Equal(0.0.into())]);
        }
        Accept::exactly(rounded)
    }

    /// An approximation to a value.
    #[inline]
    pub fn near(&self, value: f64) -> Accept {
        self.within(value, MAX_ULPS * ulp(self.dtype, value))
    }

    /// Within a distance of a value, which may overflow or be flushed to zero.
    #[inline]
    fn within(&self, value: f64, bound: f64) -> Accept {
        let (size, infinity) = (value.abs(), f64::INFINITY.copysign(value));
        if value.is_nan() {
            Accept::exactly(value)
        } else if size - bound > self.info.max {
            Accept::exactly(infinity)
        } else if size + bound > self.info.max {
            Accept::within(value, bound).or(Accept::exactly(infinity))
        } else if size - bound < self.info.smallest_normal {
            Accept::within(value, bound.max(size))
        } else {
            Accept::within(value, bound)
        }
    }

    /// An approximation to `value(1.0)`, where `value(s)` is the function at `s` times its input.
    #[inline]
    fn approximately(&self, value: impl Fn(f64) -> f64) -> Accept {
        match value(1.0) {
            over if over.is_infinite() && value(NEARLY_ONE).is_finite() => {
                self.near(f64::MAX.copysign(over)).or(Accept::exactly(over))
            }
            value => self.near(value),
        }
    }
}

/// A function without an error bound. Its special cases are its exact values at 0, ±1 and ±inf.
#[inline]
pub fn approximate(function: fn(f64) -> f64, x: f64, context: &Context) -> Accept {
    if is_special(x) || x.abs() == 1.0 {
        let value = function(x);
        if is_special(value) || (is_special(x) && value.abs() == 1.0) {
            return Accept::exactly(value);
        }
    }
    context.approximately(|scale| function(x * scale))
}

/// A rounding to a whole number. The standard gives the sign of a zero only for a zero input.
#[inline]
pub fn whole(x: f64, rounded: f64) -> Accept {
    if rounded == 0.0 && x != 0.0 { Accept::Equal(0.0.into()) } else { Accept::exactly(rounded) }
}

pub fn sign(x: f64) -> Accept {
    if x == 0.0 { Accept::Equal(0.0.into()) } else { Accept::exactly(x.signum()) }
}

pub fn atan2(y: f64, x: f64, context: &Context) -> Accept {
    let angle = core_math::atan2(y, x);
    let listed = angle == 0.0 && (is_special(y) || is_special(x));
    if listed { Accept::exactly(angle) } else { context.near(angle) }
}

pub fn hypot(x: f64, y: f64, context: &Context) -> Accept {
    if x.is_infinite() || y.is_infinite() {
        return Accept::exactly(f64::INFINITY);
    }
    if is_special(x) || is_special(y) {
        return context.rounded(x.abs() + y.abs());
    }
    context.approximately(|scale| core_math::hypot(x * scale, y * scale))
}

pub fn pow(x: f64, y: f64, context: &Context) -> Accept {
    if y == 0.0 || (x == 1.0 && !y.is_nan()) {
        Accept::exactly(1.0)
    } else if x == 1.0 {
        // The standard lists no result for `1 ** NaN`.
        Accept::one_of([1.0.into(), f64::NAN.into()])
    } else if is_special(x) || is_special(y) {
        Accept::exactly(core_math::pow(x, y))
    } else {
        context.approximately(|scale| core_math::pow(x * scale.powf(y.signum()), y))
    }
}

/// The sum of the larger operand and a correction. Where the two cancel, no algorithm in working
/// precision keeps its relative error small, so the bound follows the terms and not the sum.
pub fn logaddexp(x: f64, y: f64, context: &Context) -> Accept {
    let (high, gap) = (x.max(y), -(x - y).abs());
    if x.is_nan() || y.is_nan() {
        return Accept::exactly(f64::NAN);
    }
    if high.is_infinite() {
        return Accept::exactly(high);
    }
    let correction = core_math::log1p(core_math::exp(gap));
    let terms = MAX_ULPS * ulp(context.dtype, high.abs().max(correction));
    let flushed = context.info.smallest_normal;
    context.within(high + correction, terms + 2.0 * correction * ulp(context.dtype, gap) + flushed)
}

/// The greater or the lesser of two values, as `pick` chooses; the order of zeros is open.
#[inline]
pub fn extreme(pick: fn(f64, f64) -> f64, x: f64, y: f64) -> Accept {
    if x.is_nan() || y.is_nan() {
        Accept::exactly(f64::NAN)
    } else if x == 0.0 && y == 0.0 {
        Accept::exactly(x).or(Accept::exactly(y))
    } else {
        Accept::exactly(pick(x, y))
    }
}

pub fn clip(x: f64, low: f64, high: f64, context: &Context) -> Accept {
    if low > high {
        return Accept::Unspecified;
    }
    if x.is_nan() || low.is_nan() || high.is_nan() {
        let listed = context.version.0 >= 2024;
        return if listed { Accept::exactly(f64::NAN) } else { Accept::Unspecified };
    }
    let value = x.clamp(low, high);
    let zeros = [x, low, high].iter().filter(|&&operand| operand == 0.0).count();
    if zeros > 1 { Accept::Equal(value.into()) } else { Accept::exactly(value) }
}

pub fn nextafter(x: f64, toward: f64, context: &Context) -> Accept {
    if x.is_nan() || toward.is_nan() {
        return Accept::exactly(f64::NAN);
    }
    if x == toward {
        return Accept::exactly(toward);
    }
    let (dtype, step) = (context.dtype, if toward > x { 1 } else { -1 });
    if x == 0.0 {
        // Without subnormals, the next value is the smallest normal one.
        let past = Accept::exactly(context.info.smallest_normal.copysign(toward));
        return context.rounded(context.info.smallest_subnormal.copysign(toward)).or(past);
    }
    context.rounded(dtype.at_ordinal(dtype.ordinal(x) + step))
}

/// Python's `%`.
pub fn remainder(x: f64, y: f64, context: &Context) -> Accept {
    let truncated = x % y;
    if truncated == 0.0 {
        return Accept::exactly(0f64.copysign(y));
    }
    let same_sign = (truncated < 0.0) == (y < 0.0);
    let accept = context.rounded(if same_sign { truncated } else { truncated + y });
    // Arithmetic that flushes takes a subnormal remainder for zero, and does not move it.
    let flushable = truncated.abs() < context.info.smallest_normal;
    if flushable { accept.or(context.rounded(truncated)) } else { accept }
}

/// The floor of the true quotient, the floor of the rounded one, or what Python's `//` gives.
pub fn floor_divide(x: f64, y: f64, context: &Context) -> Accept {
    let dtype = context.dtype;
    let quotient = dtype.round(x / y);
    let preferred = Accept::exactly(quotient.floor());
    if x == 0.0 || y == 0.0 || quotient.is_nan() {
        return preferred;
    }
    if x.is_infinite() {
        return preferred.or(Accept::exactly(f64::NAN));
    }
    if quotient.abs() <= context.info.smallest_normal {
        let below = if quotient.is_sign_negative() { [-0.0, -1.0] } else { [0.0; 2] };
        return preferred.or(Accept::exactly(below[0])).or(Accept::exactly(below[1]));
    }
    if quotient.is_infinite() {
        return preferred;
    }
    // The fused product is exact in sign, so it shows whether the quotient was rounded up.
    let scale = if y.abs() < 1e-200 { 1e-200f64.recip().log2().floor().exp2() } else { 1.0 };
    let excess = quotient.mul_add(y * scale, -x * scale);
    let rounded_up = excess != 0.0 && (excess > 0.0) == (y > 0.0);
    let below = dtype.at_ordinal(dtype.ordinal(quotient) - i64::from(rounded_up));
    let accept = preferred.or(Accept::exactly(below.floor()));
    if quotient.abs() * context.info.eps < 0.125 {
        return accept;
    }
    // Python's algorithm rounds twice, which can show in a quotient this large. No Python
    // float is narrower than `float32`, so the 16-bit types have no such excuse.
    let working = if dtype.bits() < 32 { DType::Float32 } else { dtype };
    accept.or(Accept::exactly(dtype.round(python_floor_divide(x, y, working))))
}

fn python_floor_divide(x: f64, y: f64, dtype: DType) -> f64 {
    let truncated = x % y;
    let mut quotient = dtype.round(dtype.round(x - truncated) / y);
    if truncated != 0.0 && (truncated < 0.0) != (y < 0.0) {
        quotient = dtype.round(quotient - 1.0);
    }
    let floor = quotient.floor();
    if quotient - floor > 0.5 { floor + 1.0 } else { floor }
}
