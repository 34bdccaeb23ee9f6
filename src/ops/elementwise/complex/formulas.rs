//! The values of complex functions at finite points `a + bj`.
//!
//! No formula cancels, overflows or underflows by enough to matter in the norm of its result.
//! Those of one argument need `b >= 0`, and the odd and even ones `a >= 0` too; symmetry gives
//! the rest. The points where a function is infinite are special cases and never come here.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use num_complex::Complex64;

use super::number::Number;

/// Past this, `exp(-a)` is lost beside `exp(a)` in either precision.
const ONE_SIDED: f64 = 45.0;

pub fn sqrt<N: Number>(a: f64, b: f64) -> (N, N) {
    root(N::of(a), b)
}

fn root<N: Number>(a: N, b: f64) -> (N, N) {
    let (size, left) = (a.get().abs().max(b), a.get() < 0.0);
    let scale = match size {
        0.0 => return (N::of(0.0), N::of(0.0)),
        1e300.. => 0.5,
        ..1e-290 => 2f64.powi(100),
        _ => 1.0,
    };
    let (a, b) =
        (a.times(if left { -scale } else { scale } * scale), N::of(b).times(scale * scale));
    let large = (a.clone() + a.hypot(b.clone())).times(0.5).sqrt();
    let small = (b / large.clone()).times(0.5 / scale);
    let large = large.times(1.0 / scale);
    if left { (small, large) } else { (large, small) }
}

pub fn exp<N: Number>(a: f64, b: f64) -> (N, N) {
    polar(N::of(a), N::of(b), 1.0)
}

/// `factor * exp(a + bj)`. The halves keep a finite result from overflowing on the way.
fn polar<N: Number>(a: N, b: N, factor: f64) -> (N, N) {
    let a = if a.get().abs() > 1400.0 { N::of(1400f64.copysign(a.get())) } else { a };
    let (half, (sin, cos)) = (a.times(0.5).exp(), b.sin_cos());
    let scaled = |part: N| half.clone().times(factor) * part * half.clone();
    (scaled(cos), scaled(sin))
}

pub fn expm1<N: Number>(a: f64, b: f64) -> (N, N) {
    let (real, imaginary) = exp::<N>(a, b);
    if a.abs() > 1.0 {
        return (real - N::of(1.0), imaginary);
    }
    let versine = N::of(b).times(0.5).sin_cos().0.squared().times(2.0);
    (N::of(a).exp_m1() * (N::of(1.0) - versine.clone()) - versine, imaginary)
}

pub fn log<N: Number>(a: f64, b: f64) -> (N, N) {
    logarithm(N::of(a), b)
}

fn logarithm<N: Number>(a: N, b: f64) -> (N, N) {
    let angle = N::of(b).atan2(a.clone());
    let a = a.clone().times(a.get().signum());
    let (large, small) = if a.get() >= b { (a, N::of(b)) } else { (N::of(b), a) };
    let size = if (0.5..2.0).contains(&large.get()) {
        ((large.clone() - N::of(1.0)) * (large + N::of(1.0)) + small.squared()).ln_1p().times(0.5)
    } else {
        large.clone().ln() + (small / large).squared().ln_1p().times(0.5)
    };
    (size, angle)
}

pub fn log1p<N: Number>(a: f64, b: f64) -> (N, N) {
    let shifted = N::of(1.0) + N::of(a);
    if a.abs().max(b) >= 0.5 {
        return logarithm(shifted, b);
    }
    let excess = (N::of(2.0) + N::of(a)).times(a) + N::of(b).squared();
    (excess.ln_1p().times(0.5), N::of(b).atan2(shifted))
}

pub fn log2<N: Number>(a: f64, b: f64) -> (N, N) {
    log_to_base(a, b, 2.0)
}

pub fn log10<N: Number>(a: f64, b: f64) -> (N, N) {
    log_to_base(a, b, 10.0)
}

fn log_to_base<N: Number>(a: f64, b: f64, base: f64) -> (N, N) {
    let ((size, angle), base) = (log::<N>(a, b), N::of(base).ln());
    (size / base.clone(), angle / base)
}

pub fn sinh<N: Number>(a: f64, b: f64) -> (N, N) {
    hyperbolic(a, b, N::sinh, N::cosh)
}

pub fn cosh<N: Number>(a: f64, b: f64) -> (N, N) {
    hyperbolic(a, b, N::cosh, N::sinh)
}

fn hyperbolic<N: Number>(a: f64, b: f64, real: fn(N) -> N, imaginary: fn(N) -> N) -> (N, N) {
    if a > ONE_SIDED {
        return polar(N::of(a), N::of(b), 0.5);
    }
    let (sin, cos) = N::of(b).sin_cos();
    (real(N::of(a)) * cos, imaginary(N::of(a)) * sin)
}

pub fn tanh<N: Number>(a: f64, b: f64) -> (N, N) {
    if a > ONE_SIDED {
        return (N::of(1.0), N::of(0.0));
    }
    let (sinh, (sin, cos)) = (N::of(a).sinh(), N::of(b).sin_cos());
    let divisor = sinh.clone().squared() + cos.clone().squared();
    (sinh * N::of(a).cosh() / divisor.clone(), sin * cos / divisor)
}

/// Kahan's forms, from the square roots of `1 - z` and `1 + z`: the real parts of `asin(z)` and
/// of `acos(z)`, and the size of their imaginary parts.
fn arcs<N: Number>(a: f64, b: f64) -> (N, N, N) {
    let (p, q) = root(N::of(1.0) - N::of(a), b);
    let (r, s) = root(N::of(1.0) + N::of(a), b);
    let acos = p.clone().atan2(r.clone()).times(2.0);
    let scale = if a.abs().max(b) > 1e300 { 0.25 } else { 1.0 };
    let (p, q) = (p.times(scale), q.times(scale));
    let asin = N::of(a).times(scale).atan2(p.clone() * r.clone() + q.clone() * s.clone());
    (asin, acos, (p * s + q * r).asinh() - N::of(scale).ln())
}

pub fn acos<N: Number>(a: f64, b: f64) -> (N, N) {
    let (_, angle, size) = arcs::<N>(a, b);
    (angle, size.times(-1.0))
}

pub fn acosh<N: Number>(a: f64, b: f64) -> (N, N) {
    let (_, angle, size) = arcs(a, b);
    (size, angle)
}

pub fn asinh<N: Number>(a: f64, b: f64) -> (N, N) {
    let (angle, _, size) = arcs(b, a);
    (size, angle)
}

pub fn atanh<N: Number>(a: f64, b: f64) -> (N, N) {
    let size = a.max(b);
    if size > 1e100 {
        let (a, b) = (a / size, b / size);
        return (N::of(a / (a * a + b * b) / size), N::of(FRAC_PI_2));
    }
    if a == 1.0 && b < 1e-100 {
        return ((N::of(2.0).ln() - N::of(b).ln()).times(0.5), N::of(FRAC_PI_4));
    }
    let (gap, square) = (N::of(1.0) - N::of(a), N::of(b).squared());
    let ratio = N::of(4.0 * a) / (gap.clone().squared() + square.clone());
    let angle = N::of(2.0 * b).atan2(gap * (N::of(1.0) + N::of(a)) - square);
    (ratio.ln_1p().times(0.25), angle.times(0.5))
}

/// `z / |z|`, in any quadrant.
pub fn direction<N: Number>(z: Complex64) -> (N, N) {
    let size = N::of(z.re.abs().max(z.im.abs()));
    let (a, b) = (N::of(z.re) / size.clone(), N::of(z.im) / size);
    let norm = a.clone().hypot(b.clone());
    (a / norm.clone(), b / norm)
}

fn scaled<N: Number>((a, b): (N, N), z: Complex64) -> (N, N) {
    (a.clone().times(z.re) - b.clone().times(z.im), b.times(z.re) + a.times(z.im))
}

/// The textbook product, in any quadrant.
pub fn product<N: Number>(x: Complex64, y: Complex64) -> (N, N) {
    scaled((N::of(x.re), N::of(x.im)), y)
}

/// The textbook quotient, in any quadrant.
pub fn quotient<N: Number>(x: Complex64, y: Complex64) -> (N, N) {
    let (real, imaginary) = product::<N>(x, y.conj());
    let divisor = N::of(y.re).squared() + N::of(y.im).squared();
    (real / divisor.clone(), imaginary / divisor)
}

/// `exp(y * log(x))`, in any quadrant.
pub fn power<N: Number>(x: Complex64, y: Complex64) -> (N, N) {
    let (size, angle) = log::<N>(x.re, x.im.abs());
    let (real, imaginary) = scaled((size, angle.times(x.im.signum())), y);
    polar(real, imaginary, 1.0)
}
