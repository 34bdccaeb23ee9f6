//! Layouts, made by the library's own indexing.

use pyo3::{IntoPyObjectExt, prelude::*, types::PyTuple};

use super::{adapter::Views, routes::tuple};
use crate::{
    Result,
    array::{HostArray, Layout, Slice, View},
};

/// Each chunk is a task of its own, so a large array in tiny chunks would take minutes.
const MAX_CHUNKS: usize = 16;

impl super::Python {
    /// An array with these values, in their layout if the library has it and else contiguous.
    pub fn array<'py>(&self, py: Python<'py>, values: HostArray) -> Result<Bound<'py, PyAny>> {
        self.laid_out(py, &values)?.map_or_else(|| self.contiguous(py, values), Ok)
    }

    /// An array in the values' own layout; `None` if that is contiguous or the library lacks it.
    pub(super) fn laid_out<'py>(
        &self,
        py: Python<'py>,
        values: &HostArray,
    ) -> Result<Option<Bound<'py, PyAny>>> {
        let chunked = matches!(values.layout(), Layout::Chunked { .. });
        let Some((base, view)) = self.offers(chunked).then(|| values.base_and_view()).flatten()
        else {
            return Ok(None);
        };
        let array = self.view_of(&self.contiguous(py, base)?, &view).ok();
        // Chunks hold the values by construction, and reading them would cost a computation.
        Ok(array.filter(|array| chunked || self.read(array).is_ok_and(|read| read == *values)))
    }

    /// Whether the library has chunks, or else strided views.
    pub(super) fn offers(&self, chunks: bool) -> bool {
        self.library().adapter.views == if chunks { Views::Chunks } else { Views::Strided }
    }

    /// Plain PyTorch calls `permute_dims` by a shorter name.
    pub(super) fn permute_name(&self, py: Python<'_>) -> &'static str {
        let found = self.library().function_for(py, ["permute_dims", "permute"].into_iter());
        found.map_or("permute_dims", |(name, _)| name)
    }

    /// A view of an array. A library that lacks the kind, such as a negative step, raises.
    pub(super) fn view_of<'py>(
        &self,
        base: &Bound<'py, PyAny>,
        view: &View,
    ) -> Result<Bound<'py, PyAny>> {
        let py = base.py();
        Ok(match view {
            View::PermuteDims(axes) => {
                self.required(py, self.permute_name(py))?.call1((base, tuple(py, axes)?))?
            }
            View::BroadcastTo(shape) => {
                self.required(py, "broadcast_to")?.call1((base, tuple(py, shape)?))?
            }
            View::Slice { axis, slice } => {
                let mut key = vec![Slice::default().into_pyobject(py)?; *axis];
                key.extend([slice.into_pyobject(py)?, py.Ellipsis().into_bound_py_any(py)?]);
                base.get_item(PyTuple::new(py, key)?)?
            }
            View::Rechunk(sides) => {
                let shape: Vec<usize> = base.getattr("shape")?.extract()?;
                base.call_method1("rechunk", (tuple(py, &chunk_sides(&shape, sides))?,))?
            }
        })
    }
}

/// The given sides, widened on the most finely cut axes until there are few chunks.
pub(super) fn chunk_sides(shape: &[usize], sides: &[usize]) -> Vec<usize> {
    let mut sides = sides.to_vec();
    loop {
        let counts = shape.iter().zip(&sides).map(|(side, chunk)| side.div_ceil(*chunk).max(1));
        let total = counts.clone().fold(1, usize::saturating_mul);
        match counts.enumerate().max_by_key(|&(_, count)| count) {
            Some((axis, _)) if total > MAX_CHUNKS => sides[axis] *= 2,
            _ => return sides,
        }
    }
}
