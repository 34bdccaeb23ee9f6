//! The `arbitrary` driver.

use arbitrary::Unstructured;

use super::{Domain, Rng, Source};
use crate::{
    Result,
    array::{Data, Shape},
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
