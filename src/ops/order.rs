//! The orders that the standard lets a library give to real values.

use super::rearranging::{is_tiny, smallest_normal};
use crate::{DType, HostArray, array::Kind};

/// The key of NaN, which no number has in a floating-point array.
pub(super) const NAN_KEY: i64 = i64::MAX;

/// Integers that compare as an array's elements do, under each lawful order.
pub(super) struct Keys {
    /// The keys by value first; then, only where they differ from those, with `-0.0` below
    /// `0.0`, and with subnormals taken for zero.
    pub orders: Vec<Vec<i64>>,
    /// The position in `orders` of the one with the most ties.
    pub coarsest: usize,
    /// Whether the array holds a NaN.
    pub has_nan: bool,
}

impl Keys {
    /// The keys of a real array, with values below `normal` as those that may be flushed.
    pub fn new(array: &HostArray, normal: f64) -> Option<Self> {
        let exact = |keys| Some(Self { orders: vec![keys], coarsest: 0, has_nan: false });
        let wide = match array.dtype().kind() {
            Kind::Complex => return None,
            Kind::Float => array.cast(DType::Float64),
            Kind::Unsigned => {
                return exact(array.iter().map(|it| it.to_int() as i64 ^ i64::MIN).collect());
            }
            _ => return exact(array.iter().map(|it| it.to_int() as i64).collect()),
        };
        let values = wide.as_slice::<f64>()?;
        let keys =
            |view: &dyn Fn(f64) -> f64| values.iter().map(|&value| key(view(value))).collect();
        let mut orders = vec![keys(&|value| value + 0.0)];
        if values.iter().any(|&value| value == 0.0 && value.is_sign_negative()) {
            orders.push(keys(&|value| value));
        }
        let mut coarsest = 0;
        if values.iter().any(|&value| is_tiny(value, normal)) {
            coarsest = orders.len();
            orders.push(keys(&|value| if value.abs() < normal { 0.0 } else { value }));
        }
        Some(Self { orders, coarsest, has_nan: values.iter().any(|value| value.is_nan()) })
    }

    /// The keys of a real array, whose own subnormals may be flushed.
    pub fn of(array: &HostArray) -> Option<Self> {
        Self::new(array, smallest_normal(array.dtype()))
    }

    /// Whether the element at a position is NaN.
    #[inline]
    pub fn is_nan(&self, position: usize) -> bool {
        self.has_nan && self.orders[0][position] == NAN_KEY
    }
}

#[inline]
fn key(value: f64) -> i64 {
    if value.is_nan() { NAN_KEY } else { DType::Float64.ordinal(value) }
}

/// The positions of the keys in ascending or descending order, with ties left as they were.
pub(super) fn stable_order(keys: &[i64], descending: bool) -> Vec<usize> {
    let turn = if descending { -1 } else { 0 };
    let mut pairs: Vec<(i64, usize)> = keys.iter().map(|key| key ^ turn).zip(0..).collect();
    pairs.sort_by_key(|pair| pair.0);
    pairs.into_iter().map(|pair| pair.1).collect()
}
