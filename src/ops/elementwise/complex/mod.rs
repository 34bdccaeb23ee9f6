//! The acceptable results of functions of complex numbers.

mod formulas;
mod number;
mod special;

use std::f64::consts::{LOG2_E, LOG10_E};

use num_complex::Complex64;

use self::{
    number::{Number, Precise},
    special::{Part, Row},
};
use super::function::Context;
use crate::verdict::{Accept, MAX_ULPS, ulp};

/// A bound on the error of a formula that runs in `f64`, in units of the last place of its norm.
const SCREEN_ULPS: f64 = 6.0;

/// Evaluates a formula in the precision that the context asks for.
macro_rules! evaluate {
    ($context:expr, $formula:ident($($argument:expr),*)) => {
        if $context.precise {
            rounded(formulas::$formula::<Precise>($($argument),*))
        } else {
            rounded(formulas::$formula::<f64>($($argument),*))
        }
    };
}

fn rounded<N: Number>((real, imaginary): (N, N)) -> Complex64 {
    Complex64::new(real.get(), imaginary.get())
}

/// Within some units in the last place of a value's norm. Overflow is left open.
fn near(center: Complex64, ulps: f64, context: &Context) -> Accept {
    let (info, size) = (context.info, center.re.abs().max(center.im.abs()));
    let doubt = if context.precise || info.precision < 53 { 0.0 } else { SCREEN_ULPS };
    // Either part, or a term of it, may have been flushed to zero.
    let bound = (ulps - doubt) * ulp(context.dtype, center.norm()) + 3.0 * info.smallest_normal;
    if center.is_finite() && size < info.max - bound {
        Accept::within(center, bound)
    } else {
        Accept::Unspecified
    }
}

/// What becomes of `f(z)` when the real part of `z` changes sign.
#[derive(Clone, Copy, PartialEq)]
enum Parity {
    Neither,
    Odd,
    Even,
}

/// A function with `f(conj(z)) = conj(f(z))`.
#[derive(Clone, Copy)]
pub struct Analytic {
    formula: fn(f64, f64, &Context) -> Complex64,
    tables: [&'static [Row]; 2],
    parity: Parity,
    /// What the tables' angles are multiplied by.
    scale: f64,
    /// Whether the argument is first multiplied by `j`, and an odd result then by `-j`.
    turned: bool,
}

macro_rules! analytic {
    ($($name:ident = $formula:ident, $parity:ident, $own:expr, $shared:expr, $scale:expr;)*) => {$(
        pub const $name: Analytic = Analytic {
            formula: |a, b, context| evaluate!(context, $formula(a, b)),
            tables: [$own, $shared],
            parity: Parity::$parity,
            scale: $scale,
            turned: false,
        };
    )*};
}

analytic! {
    ACOS = acos, Neither, special::ACOS, &[], 1.0;
    ACOSH = acosh, Neither, special::ACOSH, special::LOGARITHMIC, 1.0;
    ASINH = asinh, Odd, special::ASINH, &[], 1.0;
    ATANH = atanh, Odd, special::ATANH, &[], 1.0;
    COSH = cosh, Even, special::COSH, special::EXPONENTIAL, 1.0;
    EXP = exp, Neither, special::EXP, special::EXPONENTIAL, 1.0;
    EXPM1 = expm1, Neither, special::EXPM1, special::EXPONENTIAL, 1.0;
    LOG = log, Neither, special::LOG, special::LOGARITHMIC, 1.0;
    LOG1P = log1p, Neither, special::LOG1P, special::LOGARITHMIC, 1.0;
    LOG2 = log2, Neither, special::LOG, special::LOGARITHMIC, LOG2_E;
    LOG10 = log10, Neither, special::LOG, special::LOGARITHMIC, LOG10_E;
    SINH = sinh, Odd, special::SINH, special::EXPONENTIAL, 1.0;
    SQRT = sqrt, Neither, special::SQRT, &[], 1.0;
    TANH = tanh, Odd, special::TANH, &[], 1.0;
}

pub const ASIN: Analytic = Analytic { turned: true, ..ASINH };
pub const ATAN: Analytic = Analytic { turned: true, ..ATANH };
pub const COS: Analytic = Analytic { turned: true, ..COSH };
pub const SIN: Analytic = Analytic { turned: true, ..SINH };
pub const TAN: Analytic = Analytic { turned: true, ..TANH };

impl Analytic {
    /// The acceptable values at a point.
    pub fn at(&self, z: Complex64, context: &Context) -> Accept {
        let (mut a, b) = if self.turned { (-z.im, z.re) } else { (z.re, z.im) };
        let mut signs = [1.0, 1f64.copysign(b)];
        if self.parity != Parity::Neither {
            signs[usize::from(self.parity == Parity::Even)] *= 1f64.copysign(a);
            a = a.abs();
        }
        let (b, mut order) = (b.abs(), [0, 1]);
        if self.turned && self.parity == Parity::Odd {
            (signs[0], order) = (-signs[0], [1, 0]);
        }
        if let Some(parts) = self.tables.iter().find_map(|table| special::look_up(table, a, b)) {
            let [real, imaginary] = order.map(|at| self.part(parts[at], signs[at], at, b, context));
            return Accept::parts(real, imaginary);
        }
        if !z.is_finite() {
            return Accept::Unspecified;
        }
        let value = (self.formula)(a, b, context);
        let [real, imaginary] = order.map(|at| [value.re, value.im][at] * signs[at]);
        near(Complex64::new(real, imaginary), MAX_ULPS, context)
    }

    fn part(&self, part: Part, sign: f64, place: usize, b: f64, context: &Context) -> Accept {
        match part {
            Part::Is(value) => Accept::exactly(sign * value),
            Part::Angle(angle) => context.near(sign * angle * self.scale),
            Part::Either(part) => {
                let signed = |sign| self.part(*part, sign, place, b, context);
                signed(1.0).or(signed(-1.0))
            }
            Part::Cis(size) => {
                let (sin, cos) = core_math::sincos(b);
                Accept::exactly(sign * size.copysign([cos, sin][place]))
            }
        }
    }
}

const NAN: Complex64 = Complex64::new(f64::NAN, f64::NAN);

/// What the standard says of a product or a quotient of operands that are not all finite.
fn not_finite(x: Complex64, y: Complex64) -> Accept {
    let all_nan = [x.re, x.im, y.re, y.im].iter().all(|part| part.is_nan());
    if all_nan { Accept::exactly(NAN) } else { Accept::Unspecified }
}

/// The standard recommends the textbook formula, so that formula's overflow is no fault.
pub fn multiply(x: Complex64, y: Complex64, context: &Context) -> Accept {
    if !(x.is_finite() && y.is_finite()) {
        return not_finite(x, y);
    }
    if x.re.abs().max(x.im.abs()) * y.re.abs().max(y.im.abs()) >= context.info.max {
        return Accept::Unspecified;
    }
    near(evaluate!(context, product(x, y)), MAX_ULPS, context)
}

/// As for [`multiply`], operands on which the textbook formula leaves the range are open.
pub fn divide(x: Complex64, y: Complex64, context: &Context) -> Accept {
    if !(x.is_finite() && y.is_finite()) {
        return not_finite(x, y);
    }
    let info = context.info;
    let safe = info.smallest_normal / info.eps..info.max / 4.0;
    let (top, bottom) = (x.norm(), y.norm());
    let top_fits = top == 0.0 || (safe.contains(&top) && safe.contains(&(top * bottom)));
    if !(top_fits && safe.contains(&(bottom * bottom))) {
        return Accept::Unspecified;
    }
    near(evaluate!(context, quotient(x, y)), MAX_ULPS, context)
}

/// The standard points to `exp(y * log(x))`, whose error grows with `y * log(x)`.
pub fn pow(x: Complex64, y: Complex64, context: &Context) -> Accept {
    if !(x.is_finite() && y.is_finite()) || x == Complex64::ZERO {
        return Accept::Unspecified;
    }
    let logarithm = rounded(formulas::log::<f64>(x.re, x.im.abs()));
    let ulps = MAX_ULPS + 8.0 * y.norm() * (1.0 + logarithm.norm());
    if ulps * context.info.eps > 0.125 {
        return Accept::Unspecified;
    }
    let power = evaluate!(context, power(x, y));
    // A negative power may be the reciprocal of one that overflowed, and its factors may flush.
    let underflows = power.norm() < context.info.smallest_normal / context.info.eps;
    if underflows { Accept::Unspecified } else { near(power, ulps, context) }
}

/// `z / abs(z)`, which the standard leaves open once `abs(z)` is infinite or subnormal.
pub fn sign(z: Complex64, context: &Context) -> Accept {
    if z.is_nan() {
        Accept::exactly(NAN)
    } else if z == Complex64::ZERO {
        Accept::Equal(z.into())
    } else if !(context.info.smallest_normal..context.info.max).contains(&z.norm()) {
        Accept::Unspecified
    } else {
        near(evaluate!(context, direction(z)), MAX_ULPS, context)
    }
}
