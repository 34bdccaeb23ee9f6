//! What is acceptable for one element, as a Rust condition.

use super::literal::float;
use crate::{DType, Scalar, verdict::Accept};

/// The condition on `got`, which is an `i128` for an integer or a boolean, and an `f64` for a
/// real float. A complex number is the pair `re` and `im`.
pub(super) fn condition(accept: &Accept, dtype: DType) -> String {
    if dtype.is_complex() { on_complex(accept) } else { on_real(accept, "got", dtype) }
}

fn double(value: f64) -> String {
    float(value, DType::Float64)
}

fn any(options: &[Accept], condition: impl Fn(&Accept) -> String) -> String {
    format!("({})", options.iter().map(condition).collect::<Vec<_>>().join(" || "))
}

fn on_real(accept: &Accept, name: &str, dtype: DType) -> String {
    match accept {
        Accept::Unspecified => "true".into(),
        Accept::Exactly(value) | Accept::Equal(value) if !dtype.is_floating() => {
            format!("{name} == {}", value.to_int())
        }
        Accept::Exactly(value) | Accept::Equal(value) if value.is_nan() => {
            format!("{name}.is_nan()")
        }
        Accept::Exactly(value) if !value.to_bool() => {
            let sign = if value.to_f64().is_sign_negative() { "negative" } else { "positive" };
            format!("{name} == 0.0 && {name}.is_sign_{sign}()")
        }
        Accept::Exactly(value) | Accept::Equal(value) => {
            format!("{name} == {}", double(value.to_f64()))
        }
        Accept::Within { center, bound } => {
            let cast = if dtype.is_floating() { "" } else { " as f64" };
            format!("({name}{cast} - {}).abs() <= {}", double(center.re), finite(*bound))
        }
        Accept::Parts(parts) => on_real(&parts[0], name, dtype),
        Accept::OneOf(options) => any(options, |option| on_real(option, name, dtype)),
    }
}

fn on_complex(accept: &Accept) -> String {
    let parts = |[re, im]: &[Accept; 2]| {
        format!("{} && {}", on_real(re, "re", DType::Float64), on_real(im, "im", DType::Float64))
    };
    let split = |value: &Scalar| [value.to_complex().re, value.to_complex().im].map(Scalar::Float);
    match accept {
        Accept::Unspecified => "true".into(),
        Accept::Exactly(value) => parts(&split(value).map(Accept::Exactly)),
        Accept::Equal(value) => parts(&split(value).map(Accept::Equal)),
        Accept::Within { center, bound } => {
            let (re, im) = (double(center.re), double(center.im));
            format!("(re - {re}).hypot(im - {im}) <= {}", finite(*bound))
        }
        Accept::Parts(both) => parts(both),
        Accept::OneOf(options) => any(options, on_complex),
    }
}

/// No bound admits an infinite result.
fn finite(bound: f64) -> String {
    double(bound.min(f64::MAX))
}
