//! The references of the ops that make, move and select elements, on known right values.

use xpcheck::{
    DType::{self, *},
    HostArray, Scalar,
    array::{Call, Slice, Value},
    ops::{self, DefaultDtypes, Scope},
    verdict::{Expected, judge},
};

use super::{call, ints, reals, verdict};

/// The reference takes this result, judges all of it, and rejects a change to any one element.
#[track_caller]
fn gives(call: Call, right: impl Into<Value>) {
    let (expected, right) = (verdict(&call), right.into());
    let judgement = judge(&expected, &right);
    assert!(judgement.is_ok() && judgement.unjudged == 0, "{call:?}: {judgement:?}");
    for x in right.as_array().into_iter() {
        for at in 0..x.size() {
            let mut data = x.data().clone();
            data.set(at, Scalar::Int((!x.get(at).to_bool()).into()));
            let wrong = HostArray::new(x.shape().clone(), data).into();
            assert!(!judge(&expected, &wrong).is_ok(), "{call:?} takes {wrong:?}");
        }
    }
}

/// `[[0, 1, 2], [3, 4, 5]]`.
fn grid() -> Value {
    ints(&[2, 3], &[0, 1, 2, 3, 4, 5])
}

fn typed(dtype: DType, value: Value) -> Value {
    value.as_array().unwrap().cast(dtype).into()
}

fn tuple<const N: usize>(items: [Value; N]) -> Value {
    Value::Tuple(items.into())
}

fn slice(start: Option<i64>, stop: Option<i64>, step: i64) -> Value {
    Value::Slice(Slice { start, stop, step: Some(step) })
}

#[test]
fn axes_are_added_dropped_and_moved() {
    let flat = [0, 1, 2, 3, 4, 5];
    gives(call("expand_dims", [grid(), Value::ints([-1, 0])]), ints(&[1, 2, 3, 1], &flat));
    gives(call("squeeze", [ints(&[1, 6, 1], &flat)]).kwarg("axis", -1i64), ints(&[1, 6], &flat));
    gives(call("reshape", [grid(), Value::ints([-1, 2])]), ints(&[3, 2], &flat));
    let turned = [0, 3, 1, 4, 2, 5];
    gives(call("permute_dims", [grid(), Value::ints([-1, 0])]), ints(&[3, 2], &turned));
    gives(call("mT", [ints(&[1, 2, 3], &flat)]), ints(&[1, 3, 2], &turned));
    let moved =
        call("moveaxis", [ints(&[2, 1, 3], &flat), Value::ints([0, 1]), Value::ints([-1, -2])]);
    gives(moved, ints(&[3, 1, 2], &turned));
}

#[test]
fn entries_are_reordered_and_repeated() {
    gives(call("flip", [grid()]), ints(&[2, 3], &[5, 4, 3, 2, 1, 0]));
    gives(call("flip", [grid()]).kwarg("axis", Value::ints([0; 0])), grid());
    gives(call("roll", [grid(), Value::int(-7)]), ints(&[2, 3], &[1, 2, 3, 4, 5, 0]));
    let both = call("roll", [grid(), Value::int(1)]).kwarg("axis", Value::ints([0, -1]));
    gives(both, ints(&[2, 3], &[5, 3, 4, 2, 0, 1]));
    let counts = typed(UInt64, ints(&[2], &[1, 2]));
    gives(call("repeat", [ints(&[2], &[7, 8]), counts]), ints(&[3], &[7, 8, 8]));
    let each = call("repeat", [grid(), ints(&[3], &[2, 0, 1])]).kwarg("axis", 1i64);
    gives(each, ints(&[2, 3], &[0, 0, 2, 3, 3, 5]));
    gives(
        call("tile", [ints(&[2], &[1, 2]), Value::ints([2, 2])]),
        ints(&[2, 4], &[1, 2, 1, 2, 1, 2, 1, 2]),
    );
    gives(call("tile", [grid(), Value::ints([0])]), ints(&[2, 0], &[]));
}

#[test]
fn arrays_are_joined_split_and_broadcast() {
    let pair =
        tuple([typed(Int8, ints(&[2, 1], &[-1, -2])), typed(UInt8, ints(&[2, 1], &[200, 9]))]);
    let joined = |shape| typed(Int16, ints(shape, &[-1, 200, -2, 9]));
    gives(call("concat", [pair.clone()]).kwarg("axis", -1i64), joined(&[2, 2]));
    gives(call("stack", [pair.clone()]).kwarg("axis", -1i64), joined(&[2, 1, 2]));
    gives(
        call("concat", [pair]).kwarg("axis", Value::None),
        typed(Int16, ints(&[4], &[-1, -2, 200, 9])),
    );
    let columns = tuple([[0, 3], [1, 4], [2, 5]].map(|column| ints(&[2], &column)));
    gives(call("unstack", [grid()]).kwarg("axis", 1i64), columns);
    gives(
        call("broadcast_to", [ints(&[2, 1], &[1, 2]), Value::ints([2, 2])]),
        ints(&[2, 2], &[1, 1, 2, 2]),
    );
    gives(call("broadcast_shapes", [Value::ints([2, 1]), Value::ints([0])]), Value::ints([2, 0]));
    let mask = typed(Bool, ints(&[2, 1], &[1, 0]));
    gives(call("where", [mask, grid(), Value::int(9)]), ints(&[2, 3], &[0, 1, 2, 9, 9, 9]));
}

#[test]
fn keys_select_elements() {
    let get = |key| call("__getitem__", [grid(), key]);
    let basic = tuple([Value::int(-1), Value::None, slice(None, Some(-4), -2)]);
    gives(get(basic), ints(&[1, 2], &[5, 3]));
    gives(get(tuple([Value::Ellipsis, Value::int(1)])), ints(&[2], &[1, 4]));
    gives(get(typed(Bool, ints(&[2], &[0, 1]))), ints(&[1, 3], &[3, 4, 5]));
    gives(get(typed(Bool, ints(&[], &[0]))), ints(&[0, 2, 3], &[]));
    gives(get(tuple([ints(&[2, 1], &[1, 0]), ints(&[2], &[-1, 0])])), ints(&[2, 2], &[5, 3, 2, 0]));
    let key = tuple([slice(None, None, -1), slice(Some(1), None, 1)]);
    let set = call("__setitem__", [grid(), key, typed(Int8, ints(&[2, 1], &[7, 8]))]);
    gives(set, ints(&[2, 3], &[0, 8, 8, 3, 7, 7]));
    gives(call("copyto", [grid(), ints(&[3], &[7, 8, 9])]), ints(&[2, 3], &[7, 8, 9, 7, 8, 9]));
    gives(call("take_along_axis", [grid(), ints(&[1, 2], &[-1, 0])]), ints(&[2, 2], &[2, 0, 5, 3]));
}

#[test]
fn a_narrow_negative_index_counts_from_the_end_of_a_long_axis() {
    let (x, last) = (ints(&[300], &(0..300).collect::<Vec<_>>()), typed(Int8, ints(&[1], &[-1])));
    for (op, may_refuse) in [("take", false), ("take_along_axis", true), ("__getitem__", true)] {
        let call = call(op, [x.clone(), last.clone()]);
        assert_eq!(verdict(&call).allows_raising(), may_refuse, "{op}");
        gives(call, ints(&[1], &[299]));
    }
}

#[test]
fn arrays_are_made() {
    let big = 1i64 << 61;
    gives(call("arange", [0, 2 * big + 1, big].map(Value::from)), ints(&[3], &[0, big, 2 * big]));
    gives(
        call("arange", [5i64, 0, -2].map(Value::from)).kwarg("dtype", UInt8),
        typed(UInt8, ints(&[3], &[5, 3, 1])),
    );
    gives(call("arange", [1.0, 2.0, 0.5].map(Value::from)), reals(&[1.0, 1.5]));
    let thirds = call("linspace", [Value::int(1), Value::int(2), Value::int(3)]);
    gives(thirds.kwarg("endpoint", false), reals(&[1.0, 4.0 / 3.0, 5.0 / 3.0]));
    gives(
        call("eye", [2i64, 3].map(Value::from)).kwarg("k", 1i64),
        typed(Float64, ints(&[2, 3], &[0, 1, 0, 0, 0, 1])),
    );
    gives(call("tril", [grid()]), ints(&[2, 3], &[0, 0, 0, 3, 4, 0]));
    gives(call("triu", [grid()]).kwarg("k", 2i64), ints(&[2, 3], &[0, 0, 2, 0, 0, 0]));
    gives(call("full", [Value::int(2), true.into()]), typed(Bool, ints(&[2], &[1, 1])));
    gives(
        call("ones_like", [grid()]).kwarg("dtype", Complex64),
        typed(Complex64, ints(&[2, 3], &[1; 6])),
    );
    let grids = tuple([ints(&[3, 2], &[1, 2, 1, 2, 1, 2]), ints(&[3, 2], &[7, 7, 8, 8, 9, 9])]);
    gives(call("meshgrid", [ints(&[2], &[1, 2]), ints(&[3], &[7, 8, 9])]), grids);
}

#[test]
fn a_range_may_end_either_side_of_a_stop_that_rounding_blurs() {
    let expected = verdict(&call("arange", [1.0, 1.3, 0.1].map(Value::from)));
    for (len, fits) in [(2, false), (3, true), (4, true), (5, false)] {
        assert_eq!(
            judge(&expected, &reals(&[1.0, 1.1, 1.2, 1.3, 1.4][..len])).is_ok(),
            fits,
            "{len}"
        );
    }
}

#[test]
fn python_values_keep_their_bits_and_infer_a_default_dtype() {
    let list = Value::List(vec![Value::int((1u64 << 63) + 1), Value::int(1)]);
    gives(
        call("asarray", [list]).kwarg("dtype", UInt64),
        HostArray::new([2], vec![(1u64 << 63) + 1, 1]),
    );
    let mixed = call("asarray", [Value::List(vec![true.into(), Value::int(2), 0.5.into()])]);
    gives(mixed.clone(), reals(&[1.0, 2.0, 0.5]));
    let defaults = DefaultDtypes { real: Float32, complex: Complex64, ..DefaultDtypes::default() };
    let expected =
        ops::find("asarray").unwrap().expected(&mixed, &Scope { defaults, ..Scope::default() });
    assert!(judge(&expected, &typed(Float32, reals(&[1.0, 2.0, 0.5]))).is_ok());
}

#[test]
fn dtypes_are_cast_promoted_and_described() {
    gives(
        call("astype", [reals(&[-1.9, 127.5]), Int8.into()]),
        typed(Int8, ints(&[2], &[-1, 127])),
    );
    gives(
        call("astype", [reals(&[f64::NAN, -0.0]), Bool.into()]),
        typed(Bool, ints(&[2], &[1, 0])),
    );
    let wild = verdict(&call("astype", [reals(&[f64::NAN, 128.0, -1e30]), Int8.into()]));
    assert_eq!(judge(&wild, &typed(Int8, ints(&[3], &[1, 2, 3]))).unjudged, 3);
    gives(call("can_cast", [UInt8.into(), Int16.into()]), true);
    gives(call("can_cast", [UInt8.into(), Int8.into()]), false);
    gives(call("result_type", [Int8.into(), Value::int(1), typed(UInt32, grid())]), Int64);
    gives(call("isdtype", [Bool.into(), tuple(["numeric".into(), Int8.into()])]), false);
    let fields = [
        ("bits", Value::int(8)),
        ("min", Value::int(-128)),
        ("max", Value::int(127)),
        ("dtype", Int8.into()),
    ];
    gives(
        call("iinfo", [Int8.into()]),
        Value::Record(fields.map(|(name, it)| (name.into(), it)).into()),
    );
}

#[test]
fn gradients_count_the_copies_of_each_element() {
    let x = || reals(&[0.5, 1.5, 2.5]);
    let mask = typed(Bool, ints(&[3], &[1, 0, 1]));
    for (call, right) in [
        (call("take", [x(), ints(&[3], &[2, -1, 0])]), [1.0, 0.0, 2.0]),
        (call("where", [mask, 1.5.into(), x()]), [0.0, 1.0, 0.0]),
        (call("tile", [x(), Value::ints([2, 2])]), [4.0; 3]),
        (call("diff", [x()]).kwarg("n", 2i64), [1.0, -2.0, 1.0]),
    ] {
        let expected =
            ops::find(&call.op).unwrap().expected_gradient(&call, &Scope::default()).unwrap();
        assert!(judge(&expected, &tuple([reals(&right)])).is_ok(), "{call:?}");
        assert!(!judge(&expected, &tuple([reals(&[1.0; 3])])).is_ok(), "{call:?}");
    }
}

#[test]
fn an_invalid_call_has_no_verdict() {
    for call in [
        call("take", [grid(), ints(&[1], &[0])]),
        call("take", [ints(&[1], &[0]), ints(&[1], &[1])]),
        call("__getitem__", [grid(), Value::int(0)]),
        call("__getitem__", [grid(), tuple([slice(None, None, 0), Value::Ellipsis])]),
        call("reshape", [grid(), Value::ints([-1, 0])]),
        call("repeat", [grid(), Value::int(i64::MAX)]),
        call("tile", [grid(), Value::ints([1 << 14, 1 << 14])]),
        call("concat", [tuple([grid(), reals(&[1.0])])]),
        call("flip", [grid()]).kwarg("axis", Value::ints([1, -1])),
        call("arange", [0, i64::MAX, 1].map(Value::from)),
        call("arange", [0i64, 1, 0].map(Value::from)),
        call("asarray", [Value::List(vec![Value::ints([1]), Value::ints([1, 2])])]),
        call("can_cast", [Int8.into(), Float32.into()]),
    ] {
        assert!(matches!(verdict(&call), Expected::Unspecified), "{call:?}");
    }
}
