//! Making one number simpler, wherever it stands.

use super::search::{Search, bisect};
use crate::{
    array::Scalar,
    engine::{
        domain::{WHOLE_LIMIT, exponent_and_bits},
        recording::Recording,
        window::Window,
    },
};

/// A multiple of every number up to 10.
const COMMON_MULTIPLE: u128 = 2520;

/// Writes a number into the choices.
type Put<'a, T> = &'a dyn Fn(&mut Recording, T);

impl Search {
    async fn put<T>(&mut self, value: T, put: Put<'_, T>) -> Option<bool> {
        let mut script = self.script();
        put(&mut script, value);
        self.attempt(script, Window::FRONT).await
    }

    /// Moves an integer as near to `simplest` as the failure allows, and above it if it can.
    pub(super) async fn lower_integer(
        &mut self,
        value: i128,
        simplest: i128,
        put: Put<'_, i128>,
    ) -> Option<()> {
        let above = |distance| simplest.saturating_add_unsigned(distance);
        let mut distance = value.abs_diff(simplest);
        if distance == 0 || self.put(simplest, put).await? || self.put(above(1), put).await? {
            return Some(());
        }
        let is_above = value > simplest || self.put(above(distance), put).await?;
        let at = |distance| {
            if is_above { above(distance) } else { simplest.saturating_sub_unsigned(distance) }
        };
        if self.put(at(1), put).await? || distance == 1 {
            return Some(());
        }
        if self.settled.contains(&Scalar::Int(at(distance)))
            && !self.put(at(distance - 1), put).await?
        {
            return Some(());
        }
        // A failure that depends on a remainder is monotonic only in steps of its modulus, so the
        // long way down is taken in steps that keep every small remainder.
        let put_at = |script: &mut Recording, distance| put(script, at(distance));
        if distance > 16 * COMMON_MULTIPLE {
            distance = self.descend(distance, COMMON_MULTIPLE, &put_at).await?;
        }
        distance = if distance > 2 * COMMON_MULTIPLE
            && !self.put(distance - COMMON_MULTIPLE, &put_at).await?
        {
            bisect(distance - COMMON_MULTIPLE, distance, async |lower| {
                self.put(lower, &put_at).await
            })
            .await?
        } else {
            self.descend(distance, 1, &put_at).await?
        };
        for step in 2..=7 {
            if distance > step && self.put(distance - step, &put_at).await? {
                distance = self.descend(distance - step, step, &put_at).await?;
            }
        }
        self.settled.insert(Scalar::Int(at(distance)));
        Some(())
    }

    /// The least failing distance among those that lie whole steps below a failing one.
    async fn descend(&mut self, distance: u128, step: u128, put: Put<'_, u128>) -> Option<u128> {
        // Counted from one, since `bisect` never tries its lower end.
        let nth = |nth: u128| distance % step + (nth - 1) * step;
        let count = distance / step + 1;
        // The number of bits first: a small threshold then costs few tests, however large the value.
        let most = u128::from((count - 1).checked_ilog2().map_or(0, |bits| bits + 1)) + 1;
        let bits = bisect(0, most, async |bits| self.put(nth(1 << (bits - 1)), put).await).await?;
        let fails = if bits < most { 1 << (bits - 1) } else { count };
        Some(nth(bisect((1 << (bits - 1)) / 2, fails, async |lower| {
            self.put(nth(lower), put).await
        })
        .await?))
    }

    /// Moves a float toward small whole numbers, or else toward few bits and a small exponent.
    pub(super) async fn lower_float(
        &mut self,
        mut value: f64,
        simplest: f64,
        max: f64,
        put: Put<'_, f64>,
    ) -> Option<()> {
        if value.to_bits() == simplest.to_bits()
            || self.put(simplest, put).await?
            || self.put(1.0, put).await?
        {
            return Some(());
        }
        for simpler in [value.abs(), f64::INFINITY, -f64::INFINITY] {
            if self.put(simpler, put).await? {
                value = simpler;
            }
        }
        if value.is_infinite() && self.put(max.copysign(value), put).await? {
            value = max.copysign(value);
        }
        if !value.is_finite()
            || value == 0.0
            || self.put(0f64.copysign(value), put).await?
            || self.put(1f64.copysign(value), put).await?
        {
            return Some(());
        }
        let is_whole = |value: f64| value.fract() == 0.0 && value.abs() < WHOLE_LIMIT;
        if !is_whole(value) && !self.settled.contains(&Scalar::Float(value)) {
            value = self.lower_exponent(value, put).await?;
            value = self.drop_bits(value, put).await?;
            if self.put(value.fract(), put).await? {
                value = value.fract();
            }
            self.settled.insert(Scalar::Float(value));
        }
        if is_whole(value) {
            let whole = |script: &mut Recording, whole: i128| put(script, whole as f64);
            self.lower_integer(
                value as i128,
                simplest.clamp(-WHOLE_LIMIT, WHOLE_LIMIT) as i128,
                &whole,
            )
            .await?;
        }
        Some(())
    }

    async fn lower_exponent(&mut self, value: f64, put: Put<'_, f64>) -> Option<f64> {
        let exponent = exponent_and_bits(value).0;
        // Counted from one, since `bisect` never tries its lower end.
        let with = |size: u128| scale(value, exponent.signum() * (size as i32 - 1) - exponent);
        let size = u128::from(exponent.unsigned_abs()) + 1;
        Some(with(bisect(0, size, async |size| self.put(with(size), put).await).await?))
    }

    /// Rounds down or up to as few significant bits as keep the failure.
    async fn drop_bits(&mut self, value: f64, put: Put<'_, f64>) -> Option<f64> {
        let (exponent, bits) = exponent_and_bits(value);
        let mut best = value;
        let shorter = async |bits: u128| {
            let shift = bits as i32 - 1 - exponent;
            for whole in [scale(value, shift).floor(), scale(value, shift).ceil()] {
                if self.put(scale(whole, -shift), put).await? {
                    best = scale(whole, -shift);
                    return Some(true);
                }
            }
            Some(false)
        };
        bisect(0, bits.into(), shorter).await?;
        Some(best)
    }
}

/// `value * 2^exponent`, in two steps because the power alone may be out of range.
fn scale(value: f64, exponent: i32) -> f64 {
    value * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
