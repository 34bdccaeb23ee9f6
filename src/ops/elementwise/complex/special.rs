//! The standard's special cases of complex functions, as tables.
//!
//! A table covers `b >= 0`, and for odd and even functions `a >= 0`. The first row that fits
//! holds. What no row covers at a point that is not finite, the standard leaves open.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use Part::{Angle, Cis, Either, Is};

const PLUS_0: u16 = 1;
const MINUS_0: u16 = 1 << 1;
const POSITIVE: u16 = 1 << 2;
const NEGATIVE: u16 = 1 << 3;
const PLUS_INF: u16 = 1 << 4;
const MINUS_INF: u16 = 1 << 5;
const NAN: u16 = 1 << 6;
const ONE: u16 = 1 << 7;
const MINUS_ONE: u16 = 1 << 8;
const ZERO: u16 = PLUS_0 | MINUS_0;
const NONZERO: u16 = POSITIVE | NEGATIVE;
const FINITE: u16 = ZERO | NONZERO;
const INFINITE: u16 = PLUS_INF | MINUS_INF;
const WILD: u16 = PLUS_INF | NAN;

const INF: f64 = f64::INFINITY;
const NOT_A_NUMBER: Part = Is(f64::NAN);

/// One part of a special case's result.
#[derive(Clone, Copy)]
pub enum Part {
    /// Exactly this.
    Is(f64),
    /// An approximation to this multiple of π.
    Angle(f64),
    /// This, with either sign.
    Either(&'static Part),
    /// This zero or infinity times `cos(b)` in the real part, and `sin(b)` in the imaginary one.
    Cis(f64),
}

const ANY_0: Part = Either(&Is(0.0));
const ANY_INF: Part = Either(&Is(INF));

/// The classes of `a` and of `b`, and the two parts of the result.
pub type Row = (u16, u16, Part, Part);

/// The result that a table gives for `a + bj`.
pub fn look_up(table: &[Row], a: f64, b: f64) -> Option<[Part; 2]> {
    let (a, b) = (classes(a), classes(b));
    table.iter().find(|row| row.0 & a != 0 && row.1 & b != 0).map(|row| [row.2, row.3])
}

fn classes(value: f64) -> u16 {
    let (plus, minus) = match value.abs() {
        size if size.is_nan() => (NAN, NAN),
        0.0 => (PLUS_0, MINUS_0),
        1.0 => (POSITIVE | ONE, NEGATIVE | MINUS_ONE),
        INF => (PLUS_INF, MINUS_INF),
        _ => (POSITIVE, NEGATIVE),
    };
    if value.is_sign_negative() { minus } else { plus }
}

pub const ACOS: &[Row] = &[
    (ZERO, PLUS_0, Angle(FRAC_PI_2), Is(-0.0)),
    (ZERO, NAN, Angle(FRAC_PI_2), NOT_A_NUMBER),
    (FINITE, PLUS_INF, Angle(FRAC_PI_2), Is(-INF)),
    (MINUS_INF, POSITIVE, Angle(PI), Is(-INF)),
    (PLUS_INF, POSITIVE, Is(0.0), Is(-INF)),
    (MINUS_INF, PLUS_INF, Angle(3.0 * FRAC_PI_4), Is(-INF)),
    (PLUS_INF, PLUS_INF, Angle(FRAC_PI_4), Is(-INF)),
    (INFINITE, NAN, NOT_A_NUMBER, ANY_INF),
    (NAN, PLUS_INF, NOT_A_NUMBER, Is(-INF)),
    (NONZERO, NAN, NOT_A_NUMBER, NOT_A_NUMBER),
    (NAN, FINITE | NAN, NOT_A_NUMBER, NOT_A_NUMBER),
];

/// What `acosh` and the logarithms share: far from the origin, each is `log(z)` plus a constant.
pub const LOGARITHMIC: &[Row] = &[
    (FINITE, PLUS_INF, Is(INF), Angle(FRAC_PI_2)),
    (MINUS_INF, POSITIVE, Is(INF), Angle(PI)),
    (PLUS_INF, POSITIVE, Is(INF), Is(0.0)),
    (MINUS_INF, PLUS_INF, Is(INF), Angle(3.0 * FRAC_PI_4)),
    (PLUS_INF, PLUS_INF, Is(INF), Angle(FRAC_PI_4)),
    (INFINITE, NAN, Is(INF), NOT_A_NUMBER),
    (NAN, PLUS_INF, Is(INF), NOT_A_NUMBER),
    (NONZERO, NAN, NOT_A_NUMBER, NOT_A_NUMBER),
    (NAN, FINITE | NAN, NOT_A_NUMBER, NOT_A_NUMBER),
];

pub const ACOSH: &[Row] = &[
    (ZERO, PLUS_0, Is(0.0), Angle(FRAC_PI_2)),
    (PLUS_0, NAN, NOT_A_NUMBER, Either(&Angle(FRAC_PI_2))),
];

pub const LOG: &[Row] = &[
    (MINUS_0, PLUS_0, Is(-INF), Angle(PI)),
    (PLUS_0, PLUS_0, Is(-INF), Is(0.0)),
    (ZERO, NAN, NOT_A_NUMBER, NOT_A_NUMBER),
];

pub const LOG1P: &[Row] =
    &[(MINUS_ONE, PLUS_0, Is(-INF), Is(0.0)), (ZERO, NAN, NOT_A_NUMBER, NOT_A_NUMBER)];

pub const ASINH: &[Row] = &[
    (PLUS_0, PLUS_0, Is(0.0), Is(0.0)),
    (POSITIVE, PLUS_INF, Is(INF), Angle(FRAC_PI_2)),
    (PLUS_INF, POSITIVE, Is(INF), Is(0.0)),
    (PLUS_INF, PLUS_INF, Is(INF), Angle(FRAC_PI_4)),
    (NAN, PLUS_0, NOT_A_NUMBER, Is(0.0)),
    (NAN, PLUS_INF, ANY_INF, NOT_A_NUMBER),
    (FINITE, NAN, NOT_A_NUMBER, NOT_A_NUMBER),
    (NAN, NONZERO | NAN, NOT_A_NUMBER, NOT_A_NUMBER),
];

pub const ATANH: &[Row] = &[
    (PLUS_0, PLUS_0, Is(0.0), Is(0.0)),
    (PLUS_0 | PLUS_INF, NAN, Is(0.0), NOT_A_NUMBER),
    (ONE, PLUS_0, Is(INF), Is(0.0)),
    (POSITIVE, PLUS_INF, Is(0.0), Angle(FRAC_PI_2)),
    (PLUS_INF, POSITIVE | PLUS_INF, Is(0.0), Angle(FRAC_PI_2)),
    (NAN, PLUS_INF, ANY_0, Angle(FRAC_PI_2)),
    (NONZERO, NAN, NOT_A_NUMBER, NOT_A_NUMBER),
    (NAN, FINITE | NAN, NOT_A_NUMBER, NOT_A_NUMBER),
];

/// What the exponentials, `sinh` and `cosh` share.
pub const EXPONENTIAL: &[Row] = &[
    (PLUS_INF, PLUS_0, Is(INF), Is(0.0)),
    (PLUS_INF, NONZERO, Cis(INF), Cis(INF)),
    (PLUS_INF, WILD, ANY_INF, NOT_A_NUMBER),
    (NAN, PLUS_0, NOT_A_NUMBER, Is(0.0)),
    (FINITE, WILD, NOT_A_NUMBER, NOT_A_NUMBER),
    (NAN, NONZERO | NAN, NOT_A_NUMBER, NOT_A_NUMBER),
];

pub const EXP: &[Row] = &[
    (ZERO, PLUS_0, Is(1.0), Is(0.0)),
    (MINUS_INF, FINITE, Cis(0.0), Cis(0.0)),
    (MINUS_INF, WILD, ANY_0, ANY_0),
    (NAN, PLUS_INF, NOT_A_NUMBER, NOT_A_NUMBER),
];

pub const EXPM1: &[Row] = &[
    (ZERO, PLUS_0, ANY_0, Is(0.0)),
    (MINUS_INF, FINITE, Is(-1.0), Cis(0.0)),
    (MINUS_INF, WILD, Is(-1.0), ANY_0),
    (NAN, PLUS_INF, NOT_A_NUMBER, NOT_A_NUMBER),
];

pub const SINH: &[Row] = &[(PLUS_0, PLUS_0, Is(0.0), Is(0.0)), (PLUS_0, WILD, ANY_0, NOT_A_NUMBER)];

pub const COSH: &[Row] = &[
    (PLUS_0, PLUS_0, Is(1.0), Is(0.0)),
    (PLUS_0, WILD, NOT_A_NUMBER, ANY_0),
    (PLUS_INF, NAN, Is(INF), NOT_A_NUMBER),
    (NAN, PLUS_0, NOT_A_NUMBER, ANY_0),
];

/// The row for `+0` with an infinite or NaN `b` is absent: a warning in the standard lets
/// libraries follow either version of C there. For `+inf` with a finite `b` the standard writes
/// `1 + 0j`, and C99, which it says it follows, gives that zero the sign of `sin(2b)`.
pub const TANH: &[Row] = &[
    (PLUS_0, PLUS_0, Is(0.0), Is(0.0)),
    (PLUS_INF, POSITIVE | WILD, Is(1.0), ANY_0),
    (NAN, PLUS_0, NOT_A_NUMBER, Is(0.0)),
    (NONZERO, WILD, NOT_A_NUMBER, NOT_A_NUMBER),
    (NAN, NONZERO | WILD, NOT_A_NUMBER, NOT_A_NUMBER),
];

pub const SQRT: &[Row] = &[
    (ZERO, PLUS_0, Is(0.0), Is(0.0)),
    (FINITE | INFINITE | NAN, PLUS_INF, Is(INF), Is(INF)),
    (MINUS_INF, POSITIVE, Is(0.0), Is(INF)),
    (PLUS_INF, POSITIVE, Is(INF), Is(0.0)),
    (MINUS_INF, NAN, NOT_A_NUMBER, ANY_INF),
    (PLUS_INF, NAN, Is(INF), NOT_A_NUMBER),
    (FINITE, NAN, NOT_A_NUMBER, NOT_A_NUMBER),
    (NAN, FINITE | NAN, NOT_A_NUMBER, NOT_A_NUMBER),
];
