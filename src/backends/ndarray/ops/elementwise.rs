//! Elementwise functions, by the methods of std, num-complex and half.
// One expression serves many element types, for some of which it is roundabout.
#![allow(
    clippy::unnecessary_cast,
    clippy::unnecessary_fallible_conversions,
    clippy::useless_conversion
)]

use num_traits::Float as _;

use super::*;

fn unary<T: Element, U: Element>(arguments: &Given<'_>, f: impl Fn(T) -> U) -> Answer
where
    ArrayD<U>: IntoValue,
{
    answer(array::<T>(arguments.array("x")).mapv(f))
}

/// The text of [`binary`], up to the closure's body.
macro_rules! zip_text {
    () => {
        "Zip::from(x1.broadcast(shape).unwrap()).and(x2.broadcast(shape).unwrap()) \
         .map_collect(|&a, &b| "
    };
}

fn binary<T: Element, U: Element>(arguments: &Given<'_>, f: impl Fn((T, T)) -> U) -> Answer
where
    ArrayD<U>: IntoValue,
{
    let operand = |name| array::<T>(arguments.array(name)).broadcast(arguments.sizes("shape"));
    answer(
        Zip::from(operand("x1").unwrap())
            .and(operand("x2").unwrap())
            .map_collect(|&a, &b| f((a, b))),
    )
}

macro_rules! maps {
    ($($op:literal $types:tt |$v:ident| $body:expr;)*) => {
        &[$(each_type!($types, {
            let code = concat!("x.mapv(|", stringify!($v), "| ", stringify!($body), ")");
            recipe::<T>($op, &["x"], code, |arguments| unary(arguments, kernel(|$v: T| $body)))
        })),*]
    };
}

macro_rules! zips {
    ($($op:literal $types:tt |$a:ident, $b:ident| $body:expr;)*) => {
        &[$(each_type!($types, {
            let code = concat!(zip_text!(), stringify!($body), ")");
            recipe::<T>($op, &["x1", "x2", "shape"], code, |arguments| {
                binary(arguments, kernel(|($a, $b): (T, T)| $body))
            })
        })),*]
    };
}

pub(super) static UNARY: Table = maps! {
    "abs" [float half] |v| v.abs();
    "abs" [complex] |v| v.norm();
    "abs" [signed] |v| v.wrapping_abs();
    "abs" [unsigned] |v| v;
    "acos" [float half complex] |v| v.acos();
    "acosh" [float half complex] |v| v.acosh();
    "asin" [float half complex] |v| v.asin();
    "asinh" [float half complex] |v| v.asinh();
    "atan" [float half complex] |v| v.atan();
    "atanh" [float half complex] |v| v.atanh();
    "bitwise_invert" [signed unsigned boolean] |v| !v;
    "cbrt" [float half] |v| v.cbrt();
    "ceil" [float half] |v| v.ceil();
    "conj" [complex] |v| v.conj();
    "cos" [float half complex] |v| v.cos();
    "cosh" [float half complex] |v| v.cosh();
    "deg2rad" [float half] |v| v.to_radians();
    "exp" [float half complex] |v| v.exp();
    "expm1" [float half] |v| v.exp_m1();
    "floor" [float half] |v| v.floor();
    "imag" [complex] |v| v.im;
    "isfinite" [float half complex] |v| v.is_finite();
    "isinf" [float half] |v| v.is_infinite();
    // `Complex::is_infinite` is documented to be false beside a NaN.
    "isinf" [complex] |v| v.re.is_infinite() || v.im.is_infinite();
    "isnan" [float half complex] |v| v.is_nan();
    "log" [float half complex] |v| v.ln();
    "log10" [float half complex] |v| v.log10();
    "log1p" [float half] |v| v.ln_1p();
    "log2" [float half complex] |v| v.log2();
    "logical_not" [boolean] |v| !v;
    "negative" [float half complex] |v| -v;
    "negative" [signed unsigned] |v| v.wrapping_neg();
    "rad2deg" [float half] |v| v.to_degrees();
    "real" [complex] |v| v.re;
    "reciprocal" [float half] |v| v.recip();
    "reciprocal" [complex] |v| v.finv();
    "round" [float] |v| v.round_ties_even();
    "round" [half] |v| T::from_f32(v.to_f32().round_ties_even());
    // `signum` of a floating-point zero is documented to be one.
    "sign" [float half] |v| if v == T::default() { v } else { v.signum() };
    "sign" [signed] |v| v.signum();
    "signbit" [float half] |v| v.is_sign_negative();
    "sin" [float half complex] |v| v.sin();
    "sinh" [float half complex] |v| v.sinh();
    "sqrt" [float half complex] |v| v.sqrt();
    "square" [float half complex] |v| v * v;
    "square" [signed unsigned] |v| v.wrapping_mul(v);
    "tan" [float half complex] |v| v.tan();
    "tanh" [float half complex] |v| v.tanh();
    "trunc" [float half] |v| v.trunc();
};

// Integer overflow and division by zero are unspecified, and must not panic in a debug build.
pub(super) static BINARY: Table = zips! {
    "add" [float half complex] |a, b| a + b;
    "add" [signed unsigned] |a, b| a.wrapping_add(b);
    "atan2" [float half] |a, b| a.atan2(b);
    "bitwise_and" [signed unsigned boolean] |a, b| a & b;
    "bitwise_left_shift" [signed unsigned] |a, b| a.unbounded_shl(b.try_into().unwrap_or(u32::MAX));
    "bitwise_or" [signed unsigned boolean] |a, b| a | b;
    "bitwise_right_shift" [signed unsigned] |a, b| a.unbounded_shr(b.try_into().unwrap_or(u32::MAX));
    "bitwise_xor" [signed unsigned boolean] |a, b| a ^ b;
    "copysign" [float half] |a, b| a.copysign(b);
    "divide" [float half complex] |a, b| a / b;
    "equal" [float half complex signed unsigned boolean] |a, b| a == b;
    "floor_divide" [unsigned] |a, b| a.checked_div(b).unwrap_or(0);
    "greater" [float half signed unsigned] |a, b| a > b;
    "greater_equal" [float half signed unsigned] |a, b| a >= b;
    "hypot" [float half] |a, b| a.hypot(b);
    "less" [float half signed unsigned] |a, b| a < b;
    "less_equal" [float half signed unsigned] |a, b| a <= b;
    "logical_and" [boolean] |a, b| a && b;
    "logical_or" [boolean] |a, b| a || b;
    "logical_xor" [boolean] |a, b| a ^ b;
    // `max` and `min` of floats are documented to ignore NaN.
    "maximum" [float half] |a, b| if a.is_nan() || b.is_nan() { T::NAN } else { a.max(b) };
    "maximum" [signed unsigned] |a, b| a.max(b);
    "minimum" [float half] |a, b| if a.is_nan() || b.is_nan() { T::NAN } else { a.min(b) };
    "minimum" [signed unsigned] |a, b| a.min(b);
    "multiply" [float half complex] |a, b| a * b;
    "multiply" [signed unsigned] |a, b| a.wrapping_mul(b);
    "nextafter" [float] |a, b| if a < b { a.next_up() } else if a > b { a.next_down() } else if a == b { b } else { T::NAN };
    "not_equal" [float half complex signed unsigned boolean] |a, b| a != b;
    "pow" [float half] |a, b| a.powf(b);
    "pow" [complex] |a, b| a.powc(b);
    "pow" [signed unsigned] |a, b| a.wrapping_pow(b.try_into().unwrap_or(u32::MAX - 1 + (b & 1) as u32));
    "remainder" [unsigned] |a, b| a.checked_rem(b).unwrap_or(0);
    "subtract" [float half complex] |a, b| a - b;
    "subtract" [signed unsigned] |a, b| a.wrapping_sub(b);
};
