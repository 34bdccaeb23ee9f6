//! The elementwise functions, each with its rules.

use std::{
    cmp::Ordering,
    f64::consts::{LN_2, LN_10},
    sync::Arc,
};

use num_complex::Complex64;

use super::{
    complex::{self, Analytic},
    function::{Context, Function, Output, Second},
    real,
};
use crate::{
    DType, DTypeSet, Scalar,
    ops::cases::{FLOATS, NUMBERS, REALS},
    verdict::Accept,
};

const BITS: DTypeSet = DTypeSet::INTEGER.union(DTypeSet::BOOL);
const UNDEFINED: f64 = f64::NAN;

/// Every function of one or two operands that has one result.
pub fn functions() -> Vec<Function> {
    let families = [arithmetic, parts, transcendental, roundings, bitwise, tests, numpy_extras];
    let mut functions: Vec<_> = families.iter().flat_map(|family| family()).collect();
    functions.sort_by_key(|function| function.name);
    functions
}

pub fn floor_divide() -> Function {
    Function::binary("floor_divide")
        .operator("floordiv")
        .second(Second::Divisor)
        .integer(|x, y, _| (x * y.signum()).checked_div_euclid(y.abs()))
        .real(real::floor_divide)
}

pub fn remainder() -> Function {
    Function::binary("remainder")
        .aliases(&["mod"])
        .operator("mod")
        .second(Second::Divisor)
        .integer(|x, y, _| Some((x * y.signum()).checked_rem_euclid(y.abs())? * y.signum()))
        .real(real::remainder)
        .slopes(|x, y| {
            let quotient = x / y;
            let smooth = (quotient - quotient.round()).abs() > 1e-5 * quotient.abs();
            if smooth { (1.0, -quotient.floor()) } else { (UNDEFINED, UNDEFINED) }
        })
}

/// `clip`, whose absent bounds are the ends of the dtype.
pub fn clip() -> Function {
    let integer = |operands: &[Scalar], _: &Context| {
        let [x, low, high] = [0, 1, 2].map(|place| operands[place].to_int());
        if low > high {
            Accept::Unspecified
        } else {
            Accept::Exactly(Scalar::Int(x.clamp(low, high)))
        }
    };
    let float = |operands: &[Scalar], context: &Context| {
        real::clip(operands[0].to_f64(), operands[1].to_f64(), operands[2].to_f64(), context)
    };
    let mut clip = Function::unary("clip").since(2023);
    (clip.arity, clip.promotes) = (3, false);
    clip.slopes = Some(Arc::new(|[x, low, high]| {
        let smooth = low < high && x != low && x != high;
        let taken = [low < x && x < high, x < low, x > high];
        taken.map(|taken| if smooth { taken.into() } else { UNDEFINED })
    }));
    clip.rule(DTypeSet::INTEGER, Arc::new(integer)).rule(FLOATS, Arc::new(float))
}

/// A complex sum or difference. The standard's table takes a real operand as having no
/// imaginary part, and its promotion rules as having `+0`; these differ in the sign of a zero.
fn linear(function: Function, sign: f64) -> Function {
    let rule = move |operands: &[Scalar], context: &Context| {
        let (x, y) = (operands[0].to_complex(), operands[1].to_complex());
        let mut imaginary = context.rounded(x.im + sign * y.im);
        match operands {
            [Scalar::Float(_), _] => imaginary = imaginary.or(context.rounded(sign * y.im)),
            [_, Scalar::Float(_)] => imaginary = imaginary.or(context.rounded(x.im)),
            _ => {}
        }
        match (context.rounded(x.re + sign * y.re), imaginary) {
            (Accept::Exactly(real), Accept::Exactly(imaginary)) => {
                Accept::exactly(Complex64::new(real.to_f64(), imaginary.to_f64()))
            }
            (real, imaginary) => Accept::parts(real, imaginary),
        }
    };
    function
        .real(move |x, y, context| context.rounded(x + sign * y))
        .rule(DTypeSet::COMPLEX, Arc::new(rule))
}

fn integer_power(base: i128, exponent: i128, _: DType) -> Option<i128> {
    // Past 128, only the exponent's parity matters to a power that does not overflow.
    base.checked_pow(u32::try_from(exponent.min(128 + exponent % 2)).ok()?)
}

/// The slopes of a choice between two operands, which has none at a tie.
fn chosen(first: Option<Ordering>) -> (f64, f64) {
    match first {
        Some(Ordering::Greater) => (1.0, 0.0),
        Some(Ordering::Less) => (0.0, 1.0),
        _ => (UNDEFINED, UNDEFINED),
    }
}

fn arithmetic() -> Vec<Function> {
    let mut nextafter = Function::binary("nextafter").since(2024).real(real::nextafter);
    nextafter.promotes = false;
    vec![
        linear(Function::binary("add"), 1.0)
            .operator("add")
            .integer(|x, y, _| Some(x + y))
            .slopes(|_, _| (1.0, 1.0)),
        linear(Function::binary("subtract"), -1.0)
            .operator("sub")
            .integer(|x, y, _| Some(x - y))
            .slopes(|_, _| (1.0, -1.0)),
        Function::binary("multiply")
            .operator("mul")
            .integer(|x, y, _| x.checked_mul(y))
            .real(|x, y, context| context.rounded(x * y))
            .complex(complex::multiply)
            .slopes(|x, y| (y, x)),
        Function::binary("divide")
            .aliases(&["true_divide"])
            .operator("truediv")
            .real(|x, y, context| context.rounded(x / y))
            .complex(complex::divide)
            .slopes(|x, y| (1.0 / y, -x / (y * y))),
        floor_divide(),
        remainder(),
        Function::binary("pow")
            .aliases(&["power"])
            .operator("pow")
            .second(Second::Exponent)
            .interval(0.125, 4.0)
            .integer(integer_power)
            .real(real::pow)
            .complex(complex::pow)
            .slopes(|x, y| (y * x.powf(y - 1.0), x.powf(y) * x.ln())),
        Function::unary("square")
            .integer(|x, _, _| x.checked_mul(x))
            .real(|x, _, context| context.rounded(x * x))
            .complex(complex::multiply)
            .slope(|x| 2.0 * x),
        Function::unary("reciprocal")
            .since(2024)
            .interval(0.125, 8.0)
            .real(|x, _, context| context.rounded(1.0 / x))
            .complex(|z, _, context| complex::divide(Complex64::ONE, z, context))
            .slope(|x| -1.0 / (x * x)),
        Function::unary("sqrt")
            .interval(0.0, 16.0)
            .real(|x, _, context| context.rounded(x.sqrt()))
            .complex(|z, _, context| complex::SQRT.at(z, context))
            .slope(|x| 0.5 / x.sqrt()),
        Function::binary("maximum")
            .since(2023)
            .integer(|x, y, _| Some(x.max(y)))
            .real(|x, y, _| real::extreme(f64::max, x, y))
            .slopes(|x, y| chosen(x.partial_cmp(&y))),
        Function::binary("minimum")
            .since(2023)
            .integer(|x, y, _| Some(x.min(y)))
            .real(|x, y, _| real::extreme(f64::min, x, y))
            .slopes(|x, y| chosen(y.partial_cmp(&x))),
        nextafter,
    ]
}

/// Signs, magnitudes and the parts of complex numbers.
fn parts() -> Vec<Function> {
    let unchanged = |name| {
        let same = |operands: &[Scalar], _: &Context| Accept::Exactly(operands[0]);
        Function::unary(name).rule(NUMBERS, Arc::new(same)).slope(|_| 1.0)
    };
    let mut conj = unchanged("conj").aliases(&["conjugate"]).since(2022);
    let mut real_part = unchanged("real").since(2022).output(Output::Real);
    (conj.real_since, real_part.real_since) = (2024, 2024);
    // The standard wants a floating-point result, and names none for an integer input.
    real_part.dtypes = FLOATS;
    vec![
        Function::unary("abs")
            .aliases(&["absolute"])
            .operator("abs")
            .output(Output::Real)
            .integer(|x, _, _| Some(x.abs()))
            .real(|x, _, _| Accept::exactly(x.abs()))
            .complex(|z, _, context| real::hypot(z.re, z.im, context))
            .slope(|x| x / x.abs()),
        Function::unary("negative")
            .operator("neg")
            .integer(|x, _, _| Some(-x))
            .real(|x, _, _| Accept::exactly(-x))
            .complex(|z, _, _| Accept::exactly(-z))
            .slope(|_| -1.0),
        unchanged("positive").operator("pos"),
        Function::unary("sign")
            .integer(|x, _, _| Some(x.signum()))
            .real(|x, _, _| real::sign(x))
            .complex(|z, _, context| complex::sign(z, context))
            .slope(|x| 0.0 / x),
        Function::binary("copysign")
            .since(2023)
            .real(|x, y, _| Accept::exactly(x.copysign(y)))
            .slopes(|x, y| (x / x.abs() * y / y.abs(), 0.0 / y)),
        conj.complex(|z, _, _| Accept::exactly(z.conj())),
        real_part.complex(|z, _, _| Accept::exactly(z.re)),
        Function::unary("imag")
            .since(2022)
            .output(Output::Real)
            .complex(|z, _, _| Accept::exactly(z.im)),
    ]
}

fn approximate(name: &'static str, value: fn(f64) -> f64, slope: fn(f64) -> f64) -> Function {
    let function = Function::unary(name).slope(slope);
    function.real(move |x, _, context| real::approximate(value, x, context))
}

fn analytic(
    name: &'static str,
    value: fn(f64) -> f64,
    extension: Analytic,
    slope: fn(f64) -> f64,
) -> Function {
    approximate(name, value, slope).complex(move |z, _, context| extension.at(z, context))
}

fn transcendental() -> Vec<Function> {
    use core_math as exact;
    vec![
        analytic("acos", exact::acos, complex::ACOS, |x| -1.0 / (1.0 - x * x).sqrt())
            .aliases(&["arccos"])
            .interval(-1.0, 1.0),
        analytic("acosh", exact::acosh, complex::ACOSH, |x| 1.0 / (x * x - 1.0).sqrt())
            .aliases(&["arccosh"])
            .interval(1.0, 8.0),
        analytic("asin", exact::asin, complex::ASIN, |x| 1.0 / (1.0 - x * x).sqrt())
            .aliases(&["arcsin"])
            .interval(-1.0, 1.0),
        analytic("asinh", exact::asinh, complex::ASINH, |x| 1.0 / x.hypot(1.0))
            .aliases(&["arcsinh"]),
        analytic("atan", exact::atan, complex::ATAN, |x| 1.0 / (1.0 + x * x)).aliases(&["arctan"]),
        analytic("atanh", exact::atanh, complex::ATANH, |x| 1.0 / (1.0 - x * x))
            .aliases(&["arctanh"])
            .interval(-0.99, 0.99),
        analytic("cos", exact::cos, complex::COS, |x| -x.sin()),
        analytic("cosh", exact::cosh, complex::COSH, f64::sinh),
        analytic("exp", exact::exp, complex::EXP, f64::exp),
        analytic("expm1", exact::expm1, complex::EXPM1, f64::exp),
        analytic("log", exact::log, complex::LOG, f64::recip).interval(0.01, 8.0),
        analytic("log1p", exact::log1p, complex::LOG1P, |x| 1.0 / (1.0 + x)).interval(-0.99, 2.0),
        analytic("log2", exact::log2, complex::LOG2, |x| 1.0 / (x * LN_2)).interval(0.01, 8.0),
        analytic("log10", exact::log10, complex::LOG10, |x| 1.0 / (x * LN_10)).interval(0.01, 8.0),
        analytic("sin", exact::sin, complex::SIN, f64::cos),
        analytic("sinh", exact::sinh, complex::SINH, f64::cosh),
        analytic("tan", exact::tan, complex::TAN, |x| x.cos().powi(-2)),
        analytic("tanh", exact::tanh, complex::TANH, |x| x.cosh().powi(-2)),
        Function::binary("atan2").aliases(&["arctan2"]).real(real::atan2).slopes(|y, x| {
            let square = if y == 0.0 && x < 0.0 { UNDEFINED } else { x * x + y * y };
            (x / square, -y / square)
        }),
        Function::binary("hypot")
            .since(2023)
            .real(real::hypot)
            .slopes(|x, y| (x / x.hypot(y), y / x.hypot(y))),
        Function::binary("logaddexp")
            .real(real::logaddexp)
            .slopes(|x, y| (1.0 / (1.0 + (y - x).exp()), 1.0 / (1.0 + (x - y).exp()))),
    ]
}

fn rounding(name: &'static str, round: fn(f64) -> f64) -> Function {
    let mut function = Function::unary(name).real(move |x, _, _| real::whole(x, round(x)));
    function.has_steps = true;
    function.slope(|x| if (2.0 * x).fract() == 0.0 { UNDEFINED } else { 0.0 })
}

fn roundings() -> Vec<Function> {
    let nearest = |x: f64| real::whole(x, x.round_ties_even());
    let standard = [
        rounding("ceil", f64::ceil),
        rounding("floor", f64::floor),
        rounding("trunc", f64::trunc),
        rounding("round", f64::round_ties_even)
            .complex(move |z, _, _| Accept::parts(nearest(z.re), nearest(z.im))),
    ];
    standard.map(|function| function.integer(|x, _, _| Some(x))).into()
}

fn bitwise() -> Vec<Function> {
    let shift = |name, operator| Function::binary(name).operator(operator).second(Second::Shift);
    vec![
        Function::binary("bitwise_and").operator("and").exact(BITS, |x, y, _| Some(x & y)),
        Function::binary("bitwise_or").operator("or").exact(BITS, |x, y, _| Some(x | y)),
        Function::binary("bitwise_xor").operator("xor").exact(BITS, |x, y, _| Some(x ^ y)),
        Function::unary("bitwise_invert")
            .aliases(&["invert", "bitwise_not"])
            .operator("invert")
            .exact(BITS, |x, _, dtype| dtype.integer_range().map(|(low, high)| low + high - x)),
        shift("bitwise_left_shift", "lshift")
            .aliases(&["left_shift"])
            .integer(|x, y, _| x.checked_mul(1 << u32::try_from(y.min(126)).ok()?)),
        shift("bitwise_right_shift", "rshift")
            .aliases(&["right_shift"])
            .integer(|x, y, _| Some(x >> u32::try_from(y.min(127)).ok()?)),
        Function::binary("logical_and").exact(DTypeSet::BOOL, |x, y, _| Some(x & y)),
        Function::binary("logical_or").exact(DTypeSet::BOOL, |x, y, _| Some(x | y)),
        Function::binary("logical_xor").exact(DTypeSet::BOOL, |x, y, _| Some(x ^ y)),
        Function::unary("logical_not").exact(DTypeSet::BOOL, |x, _, _| Some(1 - x)),
    ]
}

/// The order of two values; `None` for NaN, and for complex numbers that differ.
#[inline]
fn order(x: Scalar, y: Scalar) -> Option<Ordering> {
    match (x, y) {
        (Scalar::Int(x), Scalar::Int(y)) => Some(x.cmp(&y)),
        (Scalar::Float(x), Scalar::Float(y)) => x.partial_cmp(&y),
        _ => (x.to_complex() == y.to_complex()).then_some(Ordering::Equal),
    }
}

fn tests() -> Vec<Function> {
    let comparison = |name, operator| Function::binary(name).operator(operator);
    let all = DTypeSet::ALL;
    vec![
        comparison("equal", "eq").test(all, |x, y| order(x, y).is_some_and(Ordering::is_eq)),
        comparison("not_equal", "ne").test(all, |x, y| order(x, y).is_none_or(Ordering::is_ne)),
        comparison("greater", "gt").test(REALS, |x, y| order(x, y).is_some_and(Ordering::is_gt)),
        comparison("less", "lt").test(REALS, |x, y| order(x, y).is_some_and(Ordering::is_lt)),
        comparison("greater_equal", "ge")
            .test(REALS, |x, y| order(x, y).is_some_and(Ordering::is_ge)),
        comparison("less_equal", "le").test(REALS, |x, y| order(x, y).is_some_and(Ordering::is_le)),
        Function::unary("isfinite").test(NUMBERS, |x, _| x.to_complex().is_finite()),
        Function::unary("isinf").test(NUMBERS, |x, _| {
            x.to_complex().re.is_infinite() || x.to_complex().im.is_infinite()
        }),
        Function::unary("isnan").test(NUMBERS, |x, _| x.is_nan()),
        Function::unary("signbit").since(2023).test(FLOATS, |x, _| x.to_f64().is_sign_negative()),
    ]
}

fn numpy_extras() -> Vec<Function> {
    let to_radians = |name| approximate(name, f64::to_radians, |_| 1f64.to_radians());
    let to_degrees = |name| approximate(name, f64::to_degrees, |_| 1f64.to_degrees());
    let extras = [
        approximate("cbrt", core_math::cbrt, |x| x.cbrt() / (3.0 * x)),
        to_radians("deg2rad"),
        to_radians("radians"),
        to_degrees("rad2deg"),
        to_degrees("degrees"),
        rounding("fix", f64::trunc),
        rounding("rint", f64::round_ties_even),
    ];
    extras.map(Function::numpy_only).into()
}
