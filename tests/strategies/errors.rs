use ndarray::Ix2;
use proptest::{prelude::*, test_runner::TestError};
use xpcheck::{DType, DTypeSet, composite, strategies::*};

use crate::support::{runner, xps};

/// What proptest aborts with.
fn refusal(strategy: impl Strategy) -> String {
    match runner(0).run(&strategy, |_| Ok(())) {
        Err(TestError::Abort(reason)) => reason.to_string(),
        _ => format!("{strategy:?} was not refused"),
    }
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn impossible_constraints_name_the_value_and_the_remedy() {
    let (xps, single) = (xps(), Elements::of(DType::Float32));
    for (message, expected) in [
        (refusal(single.within(2.0..=1.0)), "no float32 lies in [2.0, 1.0]; widen"),
        (refusal(single.within(0.1..=0.1)), "no float32 lies in [0.1, 0.1]; widen"),
        (refusal(single.min_value(f64::NAN)), "min_value=NaN has no place"),
        (refusal(single.within(1e-44..=1e-40).allow_subnormal(false)), "without being subnormal"),
        (refusal(single.within(0..=1).allow_infinity(true)), "drop a bound"),
        (refusal(single.exclude_max(true)), "give max_value"),
        (refusal(xps.floating_dtypes().sizes([8])), "no dtype here has 8 bits"),
        (
            refusal(xps.complex_dtypes().among(DTypeSet::FLOAT)),
            "none of the dtypes complex64, complex128; use one of float32",
        ),
        (refusal(array_shapes().dims(3..=2)), "dims: the range 3..=2 is empty"),
        (refusal(array_shapes().dims(0..=33)), "past the limit of 32"),
        (
            refusal(array_shapes().dims(3..).sides(4..).max_size(63)),
            "hold 64 elements, more than max_size=63",
        ),
        (refusal(broadcastable_shapes([5]).dims(1..=1).sides(2..=3)), "broadcasts with (5,)"),
        (refusal(mutually_broadcastable_shapes(0)), "ask for 1 to"),
        (refusal(signature_shapes("(n)->(m)")), "has m in its result only"),
        (refusal(signature_shapes("n,k")), "has no `->`"),
        (refusal(reshape_targets([2]).dims(0..=0)), "allow at least one"),
        (
            refusal(
                xps.arrays(DType::Int8, 3).elements(Just(1).prop_filter("odd", |x| x % 2 == 0)),
            ),
            "Too many local rejects",
        ),
        (refusal(axes(0)), "ndim=0 has no axis"),
        (refusal(valid_tuple_axes(2).sizes(3..)), "3 distinct axes were asked of ndim=2"),
        (refusal(indices([3]).dims(2..)), "allow new axes"),
        (refusal(indices([0]).dims(0..=0)), "empty axis"),
        (refusal(integer_array_indices([0])), "shape (0,) has no position"),
        (refusal(xps.arrays(DType::Int8, 257).unique(true)), "only 256 int8 values"),
        (
            refusal(xps.arrays(DType::Int8, 3).elements(Just(1)).unique(true)),
            "only 1 distinct values",
        ),
        (refusal(xps.arrays(DType::Int8, 3).elements(Just(300))), "300 cannot be stored as int8"),
        (
            refusal(xps.arrays(DType::Float32, 3).elements(Just(0.1))),
            "0.1 cannot be stored as float32",
        ),
        (refusal(xps.arrays(DType::Int8, 3).fill(Just(1)).unique(true)), "fill it with NaN"),
        (refusal(xps.arrays(DType::Complex64, 3).sorted(true)), "complex64 has no order"),
        (
            refusal(xps.arrays(DType::Float64, [1 << 20, 1 << 20])),
            "past the limit of 268435456 elements",
        ),
        (refusal(xps.arrays(DType::Float64, [usize::MAX, 0, 9])), "past the limit"),
        (
            refusal(xps.arrays_of::<f32>([3]).dimensionality::<Ix2>()),
            "shape (3,) does not have the 2 axes",
        ),
        (refusal(composite(|draw| draw.assume(false))), "Too many local rejects"),
    ] {
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
}
