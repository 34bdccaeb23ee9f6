//! The `arbitrary` driver.

use std::borrow::Cow;

use arbitrary::Unstructured;
use num_complex::Complex64;

use super::{Domain, Rng, Source};
use crate::{
    Result,
    array::{Data, Scalar, Shape},
};

/// Reads each value from the bytes themselves, so that a small mutation is a small change.
pub(super) struct Bytes<'a, 'b>(pub &'a mut Unstructured<'b>);

impl Bytes<'_, '_> {
    /// The next bytes, or all that are left.
    fn take(&mut self, count: usize) -> &[u8] {
        self.0.bytes(count.min(self.0.len())).unwrap_or_default()
    }
}

impl Source for Bytes<'_, '_> {
    fn pick(&mut self, min: i128, max: i128, _: &mut dyn FnMut(&mut Rng) -> i128) -> Result<i128> {
        let width = max.abs_diff(min);
        let read = self.0.int_in_range(0..=width).unwrap_or(0);
        // Zero means the simplest value; the rest count up from it, then wrap around to `min`.
        let above = max.abs_diff(0.clamp(min, max));
        Ok(if read <= above {
            max.wrapping_sub_unsigned(above - read)
        } else {
            min.wrapping_add_unsigned(read - above - 1)
        })
    }

    fn block(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        unique: bool,
        _: &mut dyn FnMut(&mut Rng) -> Data,
    ) -> Result<Data> {
        let size = shape.checked_size()?;
        let mut data = domain.decode(self.take(size * domain.dtype.itemsize()), size)?;
        if unique {
            domain.make_unique(&mut data);
        }
        Ok(data)
    }
}

impl Domain {
    /// `len` values from their bytes, padded with zeros. Zeros mean the simplest value, and any
    /// other value that is not valid wraps around into the domain.
    fn decode(&self, bytes: &[u8], len: usize) -> Result<Data> {
        let mut bytes = Cow::from(bytes);
        if bytes.len() != len * self.dtype.itemsize() {
            bytes.to_mut().resize(len * self.dtype.itemsize(), 0);
        }
        let data = Data::from_bytes(self.dtype, &bytes)?;
        if *self == Self::of(self.dtype) {
            return Ok(data);
        }
        let (parts, simplest) = (self.parts(), self.parts().simplest());
        let count = parts.count();
        let wrap = |value: Scalar| match value {
            _ if parts.contains(value) => value,
            _ if !value.to_bool() => simplest,
            Scalar::Float(part) => parts.nth(u128::from(self.dtype.ordinal(part) as u64) % count),
            _ => parts.nth(value.identity() % count),
        };
        let values = data.iter().map(|value| match value {
            Scalar::Complex(z) => Scalar::Complex(Complex64::new(
                wrap(z.re.into()).to_f64(),
                wrap(z.im.into()).to_f64(),
            )),
            value => wrap(value),
        });
        Ok(Data::from_scalars(self.dtype, values))
    }
}
