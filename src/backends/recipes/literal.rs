//! Values as Rust source, exact to the bit but for the payloads of NaNs.

use rustc_hash::FxHashMap;

use crate::{DType, HostArray, Scalar};

/// The Rust type of a dtype's elements.
pub(in crate::backends) fn element_type(dtype: DType) -> String {
    match dtype {
        DType::Bool => "bool".into(),
        DType::Float16 => "half::f16".into(),
        DType::BFloat16 => "half::bf16".into(),
        _ if dtype.is_complex() => format!("num_complex::Complex{}", dtype.real().bits()),
        // `int8` is `i8`, `uint8` is `u8` and `float32` is `f32`.
        _ => format!("{}{}", &dtype.name()[..1], dtype.bits()),
    }
}

/// An `f32` for the dtypes that fit one, and else an `f64`.
pub(super) fn float(value: f64, dtype: DType) -> String {
    let single = dtype.real() != DType::Float64;
    let (name, sign) =
        (if single { "f32" } else { "f64" }, if value.is_sign_negative() { "-" } else { "" });
    match value {
        _ if value.is_nan() => format!("{sign}{name}::NAN"),
        _ if value.is_infinite() => format!("{sign}{name}::INFINITY"),
        _ if single => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}

fn element(value: Scalar, dtype: DType) -> String {
    match value {
        Scalar::Bool(_) | Scalar::Int(_) => value.to_string(),
        Scalar::Float(value) if dtype.bits() == 16 => {
            format!("{}::from_f32({})", element_type(dtype), float(value, dtype))
        }
        Scalar::Float(value) => float(value, dtype),
        Scalar::Complex(value) => {
            format!(
                "num_complex::Complex::new({}, {})",
                float(value.re, dtype),
                float(value.im, dtype)
            )
        }
    }
}

/// A `Vec` of the elements. A long one is its commonest value and the exceptions.
pub(in crate::backends) fn elements(array: &HostArray) -> String {
    let (dtype, size) = (array.dtype(), array.size());
    let mut counts = FxHashMap::<Scalar, usize>::default();
    array.iter().for_each(|value| *counts.entry(value).or_default() += 1);
    let fill = array.iter().max_by_key(|value| counts[value]);
    let Some(fill) = fill.filter(|fill| size > 8 && counts[fill] * 2 > size) else {
        let values: Vec<_> = array.iter().map(|value| element(value, dtype)).collect();
        return format!("vec![{}]", values.join(", "));
    };
    let filled = format!("vec![{}; {size}]", element(fill, dtype));
    let others = array.iter().enumerate().filter(|&(_, value)| value != fill);
    let others: String =
        others.map(|(at, value)| format!("v[{at}] = {}; ", element(value, dtype))).collect();
    if others.is_empty() { filled } else { format!("{{ let mut v = {filled}; {others}v }}") }
}
