//! The two precisions in which the complex formulas run.

use std::ops::{Add, Div, Mul, Sub};

use dashu_float::{FBig, round::mode::HalfEven};

/// Real arithmetic. The formulas keep every argument finite and inside the function's domain.
pub trait Number:
    Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    fn of(value: f64) -> Self;
    fn get(&self) -> f64;
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn exp_m1(self) -> Self;
    fn ln(self) -> Self;
    fn ln_1p(self) -> Self;
    fn sin_cos(self) -> (Self, Self);
    fn sinh(self) -> Self;
    fn cosh(self) -> Self;
    fn asinh(self) -> Self;
    fn atan2(self, x: Self) -> Self;
    fn hypot(self, other: Self) -> Self;

    fn times(self, factor: f64) -> Self {
        self * Self::of(factor)
    }

    fn squared(self) -> Self {
        self.clone() * self
    }
}

/// Each function as `name: how f64 does it`. `Precise` has them all under the same names.
macro_rules! numbers {
    ($($name:ident: $quick:path),*) => {
        impl Number for f64 {
            fn of(value: f64) -> Self {
                value
            }
            fn get(&self) -> f64 {
                *self
            }
            fn sin_cos(self) -> (Self, Self) {
                core_math::sincos(self)
            }
            fn atan2(self, x: Self) -> Self {
                f64::atan2(self, x)
            }
            fn hypot(self, other: Self) -> Self {
                f64::hypot(self, other)
            }
            $(fn $name(self) -> Self {
                $quick(self)
            })*
        }

        impl Number for Precise {
            fn of(value: f64) -> Self {
                // Adding zero clears the sign of a zero: the formulas work in one quadrant.
                let exact = FBig::<HalfEven>::try_from(value + 0.0).unwrap_or_default();
                Self(exact.with_precision(128).value())
            }
            fn get(&self) -> f64 {
                self.0.to_f64().value()
            }
            fn sin_cos(self) -> (Self, Self) {
                let (sin, cos) = self.0.sin_cos();
                (Self(sin), Self(cos))
            }
            fn atan2(self, x: Self) -> Self {
                Self(self.0.atan2(&x.0))
            }
            fn hypot(self, other: Self) -> Self {
                (self.squared() + other.squared()).sqrt()
            }
            $(fn $name(self) -> Self {
                Self(self.0.$name())
            })*
        }
    };
}

numbers! {
    sqrt: f64::sqrt, exp: core_math::exp, exp_m1: core_math::expm1, ln: core_math::log,
    ln_1p: core_math::log1p, sinh: core_math::sinh, cosh: core_math::cosh, asinh: core_math::asinh
}

/// A float with 128 significant bits and no limit on its exponent.
#[derive(Clone)]
pub struct Precise(FBig<HalfEven>);

macro_rules! operators {
    ($($trait:ident $name:ident),*) => {$(
        impl $trait for Precise {
            type Output = Self;

            fn $name(self, other: Self) -> Self {
                Self(self.0.$name(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
