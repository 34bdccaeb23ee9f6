//! Strategies for a tensor type of your own.

use proptest::prelude::*;
use xpcheck::{Backend, DType, DTypeSet, HostArray, Result, strategies_namespace};

#[derive(Debug)]
struct Tensor(Vec<usize>, Vec<f32>);

#[derive(Clone)]
struct Tensors;

impl Backend for Tensors {
    type Array = Tensor;

    fn name(&self) -> &str {
        "tensors"
    }

    fn dtypes(&self) -> DTypeSet {
        DType::Float32.into()
    }

    fn asarray(&self, values: HostArray) -> Result<Tensor> {
        Ok(Tensor(values.shape().to_vec(), values.as_slice().expect("float32").to_vec()))
    }

    fn to_host(&self, Tensor(shape, values): &Tensor) -> Result<HostArray> {
        Ok(HostArray::new(&shape[..], values.clone()))
    }
}

fn main() {
    let xps = strategies_namespace(Tensors);
    proptest!(|(x in xps.arrays(xps.floating_dtypes(), xps.array_shapes()))| {
        prop_assert_eq!(x.1.len(), x.0.iter().product::<usize>());
    });
}
