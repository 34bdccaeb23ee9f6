//! What a call did with `out`.

use pyo3::prelude::*;

use super::plan::Plan;
use crate::{HostArray, Result, array::Value, backends, runtime::OutFacts};

/// The arrays given as `out`, watched over a call.
pub struct Outs<'py> {
    arrays: Vec<Bound<'py, PyAny>>,
    /// The larger array around each strided one, and what it held before the call.
    bases: Vec<(Bound<'py, PyAny>, HostArray)>,
}

impl<'py> Outs<'py> {
    /// Makes each fresh strided `out` among the inputs anew, so as to keep hold of its base.
    pub fn watch(
        backend: &backends::Python,
        plan: &Plan<'_>,
        inputs: &mut [Bound<'py, PyAny>],
    ) -> Result<Self> {
        let mut bases = Vec::new();
        for &slot in plan.outs.iter().filter(|&&slot| plan.is_strided_out(slot)) {
            let (values, view) = plan.arrays[slot].base_and_view().expect("a stepped layout");
            let base = backend.contiguous(inputs[slot].py(), values.clone())?;
            inputs[slot] = backend.view_of(&base, &view)?;
            bases.push((base, values));
        }
        Ok(Self { arrays: plan.outs.iter().map(|&slot| inputs[slot].clone()).collect(), bases })
    }

    /// What the arrays hold after a call that gave `result`, and how it treated them.
    pub fn inspect(
        &self,
        backend: &backends::Python,
        result: &Bound<'py, PyAny>,
    ) -> Result<(Value, OutFacts)> {
        let (value, results) = match &self.arrays[..] {
            [only] => (backend.read(only)?.into(), vec![result.clone()]),
            several => {
                let held = several.iter().map(|out| backend.read(out).map(Value::Array));
                (Value::Tuple(held.collect::<Result<_>>()?), result.extract().unwrap_or_default())
            }
        };
        let is_result = results.iter().map(Bound::as_ptr).eq(self.arrays.iter().map(Bound::as_ptr));
        let mut neighbours_intact = true;
        for (base, before) in &self.bases {
            let gaps = |array: &HostArray| array.iter().skip(1).step_by(2).collect::<Vec<_>>();
            neighbours_intact &= gaps(&backend.read(base)?) == gaps(before);
        }
        Ok((value, OutFacts { is_result, neighbours_intact }))
    }
}
