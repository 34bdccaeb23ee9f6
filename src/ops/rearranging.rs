//! Ops whose results only copy elements: their reference, gradient and benchmark.

use super::{Op, Scope, cases};
use crate::{
    DType, HostArray, Scalar, Shape,
    array::{Call, Kind, Value},
    verdict::{Accept, Expected, ExpectedArray, Judgement},
};

/// Computes the one right result of a call, or `None` if the standard is silent on it.
pub(super) type Compute = fn(&Call) -> Option<Value>;

impl Op {
    /// Sets the reference and the gradient of an op that copies its inputs' elements.
    pub(super) fn rearranges(self, compute: Compute) -> Self {
        self.copies(compute).gradient(move |call, _| count_copies(call, compute))
    }

    /// Sets the reference of an op that copies elements and has no gradient.
    pub(super) fn copies(self, compute: Compute) -> Self {
        self.reference(move |call, _| Some(copied(call, compute(call)?, "")))
    }

    /// Sets the calls to time, from one array of ordinary values.
    pub(super) fn bench_on(self, calls: fn(Call, HostArray) -> Vec<Call>) -> Self {
        self.bench(move |source, op, shape, dtype| {
            Ok(calls(op.call(), cases::ordinary(source, dtype, shape.clone())?))
        })
    }

    /// Times the op on one array.
    pub(super) fn bench_plain(self) -> Self {
        self.bench_on(|call, x| vec![call.arg(x)])
    }

    /// Times the op on one array, without `axis` and along each axis.
    pub(super) fn bench_per_axis(self) -> Self {
        self.bench_on(|call, x| {
            let (ndim, plain) = (x.ndim(), call.arg(x));
            let along = (0..ndim).map(|axis| plain.clone().kwarg("axis", axis));
            [plain.clone()].into_iter().chain(along).collect()
        })
    }
}

/// Exactly this result, except that what is subnormal in it or in an input may be flushed.
pub(super) fn copied(call: &Call, result: Value, cause: &'static str) -> Expected {
    match result {
        Value::Array(array) => {
            let dtypes = call.arrays().into_iter().map(HostArray::dtype).chain([array.dtype()]);
            let normal = dtypes.map(smallest_normal).fold(0.0, f64::max);
            let exact = ExpectedArray::exact(array.clone()).cause(cause);
            exact.confirm(move |at| or_flushed(array.get(at), normal)).into()
        }
        Value::Tuple(items) => {
            Expected::Tuple(items.into_iter().map(|item| copied(call, item, cause)).collect())
        }
        other => Expected::exactly(other),
    }
}

/// The smallest positive normal value of a dtype, or zero if it has no subnormals.
pub(super) fn smallest_normal(dtype: DType) -> f64 {
    dtype.float_info().map_or(0.0, |info| info.smallest_normal)
}

/// Whether a number is not zero and yet below the smallest normal one.
#[inline]
pub(super) fn is_tiny(part: f64, normal: f64) -> bool {
    part != 0.0 && part.abs() < normal
}

/// The value with zero for each part below the smallest normal number.
#[inline]
pub(super) fn flushed(value: Scalar, normal: f64) -> Scalar {
    let flush = |part: f64| if is_tiny(part, normal) { 0f64.copysign(part) } else { part };
    match value {
        Scalar::Float(value) => flush(value).into(),
        Scalar::Complex(value) => num_complex::c64(flush(value.re), flush(value.im)).into(),
        other => other,
    }
}

/// This value, or zero for each part below the smallest normal number.
pub(super) fn or_flushed(value: Scalar, normal: f64) -> Accept {
    match value {
        Scalar::Float(part) if is_tiny(part, normal) => {
            Accept::Exactly(value).or(Accept::Equal(0.0.into()))
        }
        Scalar::Complex(parts) if flushed(value, normal) != value => {
            Accept::parts(or_flushed(parts.re.into(), normal), or_flushed(parts.im.into(), normal))
        }
        _ => Accept::Exactly(value),
    }
}

/// Any result that a function finds right. An exception is a fault.
pub(super) fn judged_by(check: impl Fn(&Value) -> Judgement + 'static) -> Expected {
    Expected::record([]).then(check)
}

/// An array of the backend's index dtype.
pub(super) fn index_array(
    scope: &Scope,
    shape: impl Into<Shape>,
    values: impl IntoIterator<Item = usize>,
) -> HostArray {
    let wide: Vec<_> = values.into_iter().map(|value| value as i64).collect();
    HostArray::new(shape, wide).cast(scope.defaults.index)
}

/// The gradient of the result's sum, which counts the copies of each element. The op runs on
/// labels that end in a half, which no integer argument can be taken for.
fn count_copies(call: &Call, compute: Compute) -> Option<Expected> {
    let is_real = |array: &HostArray| array.dtype().kind() == Kind::Float;
    let mut total = 0;
    let labelled = call.try_map(|array| match array.dtype().kind() {
        Kind::Complex => Err(()),
        Kind::Float => {
            let labels: Vec<_> = (total..total + array.size()).map(|at| at as f64 + 0.5).collect();
            total += array.size();
            Ok(HostArray::new(array.shape().clone(), labels))
        }
        _ => Ok(array.clone()),
    });
    let mut labelled = labelled.ok()?;
    for argument in &mut labelled.args {
        if let Value::Scalar(Scalar::Float(number)) = argument {
            *number = 0.0;
        }
    }
    let mut counts = vec![0.0; total];
    for label in compute(&labelled)?.as_array()?.as_slice::<f64>()? {
        if label.fract() == 0.5 {
            counts[*label as usize] += 1.0;
        }
    }
    let mut counts = counts.into_iter();
    let inputs = call.arrays().into_iter().filter(|array| is_real(array));
    let gradients = inputs.map(|x| whole_gradient(x, counts.by_ref().take(x.size()).collect()));
    Some(Expected::Tuple(gradients.collect()))
}

/// A gradient of whole numbers. Those too large to be counted to in the dtype are unspecified.
pub(super) fn whole_gradient(input: &HostArray, values: Vec<f64>) -> Expected {
    let limit = input.dtype().float_info().map_or(0.0, |info| 2.0 / info.eps);
    let accept = move |at: usize| match values[at] {
        value if value.abs() <= limit => Accept::Equal(value.into()),
        _ => Accept::Unspecified,
    };
    ExpectedArray::from_fn(input.dtype(), input.shape().clone(), accept).into()
}
