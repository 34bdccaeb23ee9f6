//! What a backend that compiles for each shape has compiled, as far as can be told from outside.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};

use crate::{
    Scalar,
    array::Value,
    ops::{Op, Scope},
    report::Case,
};

/// Where the result's shape depends on the values, as in `unique_values`, nearly every case would
/// compile and keep the memory. A batch has this many such compilations beyond one per form of call.
const SPARE_RESULT_SHAPES: usize = 32;

/// Stands for the code that a case runs: the form of the call, and the shapes of its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    form: u64,
    result: u64,
}

impl Kernel {
    pub fn of(op: &Op, case: &Case, scope: &Scope) -> Self {
        let expected = op.expected(&case.call, scope);
        let shapes: Vec<_> = expected.arrays().into_iter().map(|array| &array.shape).collect();
        Self { form: form(case), result: FxBuildHasher.hash_one(shapes) }
    }
}

#[derive(Debug, Default)]
pub(super) struct Compiled {
    forms: FxHashSet<u64>,
    kernels: FxHashSet<Kernel>,
}

impl Compiled {
    pub fn count(&self) -> usize {
        self.kernels.len()
    }

    pub fn has(&self, kernel: Kernel) -> bool {
        self.kernels.contains(&kernel)
    }

    /// Whether a drawn case may run.
    pub fn affords(&self, kernel: Kernel) -> bool {
        self.has(kernel)
            || !self.forms.contains(&kernel.form)
            || self.kernels.len() < self.forms.len() + SPARE_RESULT_SHAPES
    }

    pub fn insert(&mut self, kernel: Kernel) {
        self.forms.insert(kernel.form);
        self.kernels.insert(kernel);
    }
}

/// Equal for cases that differ only in their values and layouts.
fn form(case: &Case) -> u64 {
    fn add(value: &Value, hasher: &mut FxHasher) {
        std::mem::discriminant(value).hash(hasher);
        match value {
            Value::Array(array) => (array.dtype(), array.shape()).hash(hasher),
            Value::Tuple(items) | Value::List(items) => {
                items.iter().for_each(|item| add(item, hasher))
            }
            Value::Scalar(Scalar::Float(_) | Scalar::Complex(_)) => {}
            Value::Scalar(scalar) => scalar.hash(hasher),
            Value::Str(text) => text.hash(hasher),
            Value::DType(dtype) => dtype.hash(hasher),
            Value::Slice(slice) => slice.hash(hasher),
            Value::None | Value::Ellipsis | Value::Record(_) => {}
        }
    }
    let mut hasher = FxHasher::default();
    case.mode.hash(&mut hasher);
    case.call.values().for_each(|value| add(value, &mut hasher));
    hasher.finish()
}
