//! The comparison of results with what is acceptable.

use xpcheck::{
    DType::{Float32, Float64, Int8, Int32, Int64},
    HostArray,
    array::Value,
    verdict::{Accept, Expected, ExpectedArray, FindingKind, Judgement, judge},
};

use crate::{lone, misses};

fn kinds(expected: &Expected, got: &Value) -> Vec<FindingKind> {
    misses(expected, got).into_iter().map(|(kind, _)| kind).collect()
}

#[test]
fn each_kind_and_cause_is_reported_once_with_its_place() {
    let expected = ExpectedArray::exact(HostArray::full(Float64, [2, 2], 0.0.into()))
        .causes(|position, _| if position == 3 { "last" } else { "" });
    let got = HostArray::new([2, 2], vec![1.0, 2.0, -0.0, 4.0]);
    let expected = Expected::record([("values", expected.into())]);
    let judgement = judge(&expected, &Value::Record(vec![("values".into(), got.into())]));
    let lines: Vec<_> = judgement.mismatches.iter().map(|it| format!("{} {it}", it.kind)).collect();
    let wanted = [
        "value result.values[0, 0] is 1.0, wanted 0.0",
        "zero-sign result.values[1, 0] is -0.0, wanted 0.0",
        "value result.values[1, 1] is 4.0, wanted 0.0",
    ];
    assert_eq!(lines, wanted);
}

#[test]
fn a_wrong_dtype_hides_only_the_values_that_it_explains() {
    let expected = Expected::exactly(lone(Int32, 1000));
    assert_eq!(kinds(&expected, &lone(Int8, 1000)), [FindingKind::DType]);
    assert_eq!(kinds(&expected, &lone(Int64, 999)), [FindingKind::DType, FindingKind::Value]);
    assert_eq!(kinds(&expected, &Value::None), [FindingKind::Shape]);
}

#[test]
fn unspecified_elements_are_counted_apart() {
    let each = vec![Accept::Unspecified, Accept::within(1.0, 1e-3), Accept::exactly(f64::NAN)];
    let expected = ExpectedArray::each(Float32, [3], each).into();
    let got = HostArray::new([3], vec![7.0, 1.0 + 2.0 * f32::EPSILON, -f32::NAN]);
    let judgement = judge(&expected, &got.into());
    assert!(judgement.is_ok());
    assert_eq!((judgement.judged, judgement.unjudged, judgement.worst_ulps), (2, 1, Some(2.0)));
}

#[test]
fn no_bound_admits_nan_or_infinity() {
    for got in [f64::NAN, f64::INFINITY] {
        let miss = Accept::within(0.0, f64::INFINITY).miss(got.into());
        assert_eq!(miss, Some(FindingKind::Accuracy));
    }
}

#[test]
fn alternatives_report_against_the_one_with_the_right_form() {
    let either = Expected::OneOf([lone(Int32, 1), lone(Int64, 2)].map(Expected::exactly).into());
    assert_eq!(kinds(&either, &lone(Int64, 2)), []);
    assert_eq!(kinds(&either, &lone(Int64, 1)), [FindingKind::Value]);
}

#[test]
fn a_custom_check_runs_only_on_the_right_shape() {
    let form = Expected::from(ExpectedArray::unspecified(Int8, [1]));
    let expected = form.then(|got| Judgement::passed(got.as_array().unwrap().size()));
    let judgement = judge(&expected, &lone(Int8, 1));
    assert_eq!((judgement.judged, judgement.unjudged), (1, 0));
    assert_eq!(kinds(&expected, &Value::None), [FindingKind::Shape]);
}
