//! The references of the ops that sort, search and count, where several answers can be right.

use xpcheck::{
    DType, HostArray,
    array::{Call, Value},
    verdict::judge,
};

use super::{call, ints, misses, reals, verdict};

const NAN: f64 = f64::NAN;
const TINY: f64 = 5e-324;

/// The mismatches of a result, each as `kind:cause`.
fn faults(call: &Call, got: Value) -> String {
    let named =
        misses(&verdict(call), &got).into_iter().map(|(kind, cause)| format!("{kind}:{cause}"));
    named.collect::<Vec<_>>().join(" ")
}

fn indices(values: &[i64]) -> Value {
    ints(&[values.len()], values)
}

#[test]
fn argsort_keeps_ties_unless_told_otherwise() {
    let plain = call("argsort", [indices(&[1, 0, 1, 0, 1, 0, 1, 0])]);
    let shuffled = || indices(&[1, 3, 7, 5, 2, 0, 4, 6]);
    assert_eq!(faults(&plain, indices(&[1, 3, 5, 7, 0, 2, 4, 6])), "");
    assert_eq!(faults(&plain, shuffled()), "value:ties-by-default");
    assert_eq!(faults(&plain.clone().kwarg("stable", true), shuffled()), "value:ties");
    let unstable = plain.clone().kwarg("stable", false);
    assert_eq!(faults(&unstable, shuffled()), "");
    assert_eq!(faults(&unstable, indices(&[1, 1, 5, 7, 0, 2, 4, 6])), "value:");
    assert_eq!(faults(&unstable, indices(&[1, 3, 5, 0, 7, 2, 4, 6])), "value:");
    assert_eq!(faults(&plain.kwarg("descending", true), indices(&[0, 2, 4, 6, 1, 3, 5, 7])), "");
}

#[test]
fn sorts_run_along_their_axis() {
    let x = || ints(&[2, 3], &[4, 1, 9, 3, 2, -9]);
    assert_eq!(
        faults(&call("sort", [x()]).kwarg("axis", 0i64), ints(&[2, 3], &[3, 1, -9, 4, 2, 9])),
        ""
    );
    assert_eq!(faults(&call("argsort", [x()]), ints(&[2, 3], &[1, 0, 2, 2, 1, 0])), "");
    let wide = call("argsort", [HostArray::new([2], vec![u64::MAX, 1]).into()]);
    assert_eq!(faults(&wide, indices(&[1, 0])), "");
}

#[test]
fn nans_and_zeros_sort_in_any_order_but_are_not_lost() {
    let sort = call("sort", [reals(&[1.0, NAN, 0.0, -0.0])]);
    for (got, wanted) in [
        ([-0.0, 0.0, 1.0, NAN], ""),
        ([NAN, 0.0, -0.0, 1.0], ""),
        ([0.0, NAN, -0.0, 1.0], ""),
        ([1.0, NAN, 0.0, -0.0], "value:nan-input"),
        ([-0.0, 0.0, 1.0, f64::INFINITY], "value:nan-input"),
        ([0.0, 0.0, 1.0, NAN], "zero-sign:"),
    ] {
        assert_eq!(faults(&sort, reals(&got)), wanted, "{got:?}");
    }
    let argsort = call("argsort", [reals(&[0.0, -0.0, NAN, 0.0])]);
    assert_eq!(faults(&argsort, indices(&[2, 0, 1, 3])), "");
    assert_eq!(faults(&argsort, indices(&[1, 0, 3, 2])), "");
    assert_eq!(faults(&argsort, indices(&[3, 1, 0, 2])), "value:ties-by-default");
}

#[test]
fn the_first_extreme_wins() {
    let tied = call("argmax", [ints(&[2, 2], &[0, 1, 1, 0])]);
    assert_eq!(faults(&tied, ints(&[], &[1])), "");
    assert_eq!(faults(&tied, ints(&[], &[2])), "value:");
    let rows = call("argmin", [ints(&[2, 3], &[5, 2, 2, 0, 7, 0])]).kwarg("axis", -1i64);
    assert_eq!(faults(&rows.kwarg("keepdims", true), ints(&[2, 1], &[1, 0])), "");
    let open = verdict(&call("argmax", [reals(&[1.0, NAN])]));
    assert_eq!(judge(&open, &ints(&[], &[0])).unjudged, 1);
}

#[test]
fn a_subnormal_may_count_as_zero() {
    let x = || reals(&[0.0, TINY, -1.0]);
    for (op, right, wrong) in [("argmax", [0, 1], 2), ("count_nonzero", [1, 2], 3)] {
        for answer in right {
            assert_eq!(faults(&call(op, [x()]), ints(&[], &[answer])), "");
        }
        assert_eq!(faults(&call(op, [x()]), ints(&[], &[wrong])), "value:");
    }
    for found in [&[1, 2][..], &[2]] {
        assert_eq!(faults(&call("nonzero", [x()]), Value::Tuple(vec![indices(found)])), "");
    }
    assert_eq!(faults(&call("unique_values", [x()]), reals(&[-1.0, 0.0])), "");
    assert_eq!(faults(&call("flip", [x()]), reals(&[-1.0, 0.0, 0.0])), "");
}

#[test]
fn searches_find_their_side() {
    let search = call("searchsorted", [indices(&[1, 2, 2, 5]), indices(&[0, 2, 9])]);
    assert_eq!(faults(&search, indices(&[0, 1, 4])), "");
    assert_eq!(faults(&search, indices(&[0, 3, 4])), "value:");
    assert_eq!(faults(&search, HostArray::new([3], vec![0i32, 3, 4]).into()), "dtype: value:");
    assert_eq!(faults(&search.kwarg("side", "right"), indices(&[0, 3, 4])), "");
    let sorted = call("searchsorted", [indices(&[5, 1, 2]), Value::int(3)])
        .kwarg("sorter", indices(&[1, 2, 0]));
    assert_eq!(faults(&sorted, ints(&[], &[2])), "");
    let coordinates = Value::Tuple(vec![indices(&[0, 1]), indices(&[1, 0])]);
    assert_eq!(faults(&call("nonzero", [ints(&[2, 2], &[0, 3, 4, 0])]), coordinates), "");
    let member = call("isin", [indices(&[1, 2]), ints(&[1, 2], &[2, 3])]).kwarg("invert", true);
    assert_eq!(faults(&member, HostArray::new([2], vec![true, false]).into()), "");
}

#[test]
fn unique_values_come_in_any_order_that_the_other_fields_follow() {
    let unique = call("unique_all", [reals(&[2.0, NAN, -0.0, 2.0, 0.0, NAN])]);
    let result = |values: &[f64], first: &[i64], inverse: &[i64], counts: &[i64]| {
        let fields = [reals(values), indices(first), indices(inverse), indices(counts)];
        let names = ["values", "indices", "inverse_indices", "counts"].map(String::from);
        faults(&unique, Value::Record(names.into_iter().zip(fields).collect()))
    };
    let (values, first, inverse, counts) =
        ([NAN, 2.0, 0.0, NAN], [5, 0, 2, 1], [1, 3, 2, 1, 2, 0], [1, 2, 2, 1]);
    assert_eq!(result(&values, &first, &inverse, &counts), "");
    assert_eq!(result(&[NAN, 2.0, 2.0, NAN], &first, &inverse, &counts), "value:values");
    assert_eq!(result(&values, &[5, 3, 2, 1], &inverse, &counts), "value:indices");
    assert_eq!(result(&values, &first, &[2, 3, 2, 1, 2, 0], &counts), "value:inverse_indices");
    assert_eq!(result(&values, &first, &inverse, &[2, 2, 1, 1]), "value:counts");
    assert_eq!(result(&values[..3], &first[..3], &inverse, &counts[..3]), "shape:several-nans");
}

#[test]
fn truth_and_differences() {
    let truths = |values: &[bool]| Value::from(HostArray::new([values.len()], values.to_vec()));
    let empty = || ints(&[2, 0], &[]);
    assert_eq!(faults(&call("all", [empty()]).kwarg("axis", 1i64), truths(&[true, true])), "");
    assert_eq!(faults(&call("any", [empty()]).kwarg("axis", 1i64), truths(&[false, false])), "");
    assert_eq!(
        faults(&call("all", [reals(&[NAN])]).kwarg("keepdims", true), truths(&[false])),
        "value:"
    );
    let second = call("diff", [ints(&[2, 2], &[1, 2, 4, 8])]).kwarg("axis", 0i64).kwarg("n", 2i64);
    assert_eq!(
        faults(&second.kwarg("append", ints(&[1, 2], &[9, 9])), ints(&[1, 2], &[2, -5])),
        ""
    );
    let narrow =
        |values: &[i64]| Value::from(indices(values).as_array().unwrap().cast(DType::UInt8));
    let wrapped = judge(&verdict(&call("diff", [narrow(&[1, 3, 2])])), &narrow(&[2, 77]));
    assert_eq!((wrapped.is_ok(), wrapped.judged, wrapped.unjudged), (true, 1, 1));
}
