//! The calls to time.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::{Bench, Sizes};
use crate::{
    DType, DTypeSet, Result, Shape,
    array::{Call, Value},
    engine::{Fresh, Generate, Source},
    ops::Op,
    report::Workload,
    strategies::array_shapes,
};

/// From one small image to a batch of large ones.
const SHAPES: [&[usize]; 4] = [&[1, 28, 28], &[64, 28, 28], &[32, 3, 224, 224], &[64, 3, 224, 224]];
/// The dtypes to time an op in when none is asked for, the most usual first.
const USUAL: [DType; 4] = [DType::Float32, DType::Int32, DType::Complex64, DType::Bool];

/// A source that depends only on the key, so that choosing other ops changes no op's calls.
pub(super) fn source_for(key: impl Hash) -> Fresh {
    Fresh::new(FxBuildHasher.hash_one(key))
}

impl Bench {
    pub(super) fn sizes_of(&self, op: &Op) -> Result<Vec<(Shape, DType)>> {
        let dtypes: Vec<_> = match (&self.dtypes[..], self.sizes) {
            (asked @ [_, ..], _) => {
                op.dtypes.iter().filter(|dtype| asked.contains(dtype)).collect()
            }
            ([], Sizes::Random) => DTypeSet::STANDARD.intersection(op.dtypes).iter().collect(),
            ([], Sizes::Fixed) => {
                let usual = USUAL.into_iter().chain(op.dtypes.iter());
                usual.filter(|&dtype| op.dtypes.contains(dtype)).take(1).collect()
            }
        };
        if self.sizes == Sizes::Fixed || dtypes.is_empty() {
            let usual = SHAPES.map(Shape::from);
            let shapes = if self.shapes.is_empty() { &usual[..] } else { &self.shapes };
            let in_each_shape = |dtype| shapes.iter().map(move |shape| (shape.clone(), dtype));
            return Ok(dtypes.into_iter().flat_map(in_each_shape).collect());
        }
        let source: &mut dyn Source = &mut source_for((self.seed, &op.name));
        let shapes = array_shapes().dims(2..=4).sides(8..=128).max_size(1 << 20);
        let mut sizes = Vec::new();
        for _ in 0..self.samples {
            let size = (shapes.generate(source)?, source.choose(&dtypes)?);
            if !sizes.contains(&size) {
                sizes.push(size);
            }
        }
        Ok(sizes)
    }

    pub(super) fn workloads(
        &self,
        op: &Op,
        shape: &Shape,
        dtype: DType,
    ) -> Result<Vec<(Workload, Call)>> {
        let source = &mut source_for((self.seed, &op.name, &shape[..], dtype));
        let describe = |call: Call| {
            let positional = call.args.iter().filter_map(plain);
            let keywords =
                call.kwargs.iter().filter_map(|(name, it)| Some(format!("{name}={}", plain(it)?)));
            let workload = Workload {
                op: op.name.clone(),
                mode: self.mode,
                dtype,
                shapes: call.arrays().iter().map(|array| array.shape().to_vec()).collect(),
                arguments: positional.chain(keywords).collect::<Vec<_>>().join(", "),
            };
            (workload, call)
        };
        Ok(op.bench_calls(source, shape, dtype)?.into_iter().map(describe).collect())
    }
}

/// The text of an argument that holds no array.
fn plain(value: &Value) -> Option<String> {
    value.arrays().is_empty().then(|| crate::verdict::describe(value))
}
