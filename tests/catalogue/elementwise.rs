//! The rules of elementwise functions, case by case.

use std::f64::consts::{FRAC_PI_2, PI};

use num_complex::Complex64;
use xpcheck::{
    DType::{self, Complex128, Float16, Float32, Float64, Int8, Int64},
    HostArray, Scalar,
    array::{Call, Value},
    ops::{self, Scope},
    verdict::{
        FindingKind::{self, Accuracy, ZeroSign},
        judge,
    },
};

use crate::{expected, lone, misses};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
const VALUE: FindingKind = FindingKind::Value;

fn z(re: f64, im: f64) -> Complex64 {
    Complex64::new(re, im)
}

#[track_caller]
fn assert_rule<T: Into<Scalar> + Copy>(
    (op, dtype, operands): (&str, DType, &[T]),
    right: &[T],
    (wrong, kind, cause): (T, FindingKind, &str),
) {
    let expected = expected(op, operands.iter().map(|&operand| lone(dtype, operand)));
    for &right in right {
        assert_eq!(misses(&expected, &lone(dtype, right)), [], "{op} wants {expected}");
    }
    assert_eq!(misses(&expected, &lone(dtype, wrong)), [(kind, cause.into())], "{op}: {expected}");
}

#[test]
fn real_special_cases() {
    assert_rule(("pow", Float64, &[-INF, 0.5]), &[INF], (NAN, VALUE, "infinite-input"));
    assert_rule(("pow", Float64, &[-0.0, 0.5]), &[0.0], (-0.0, ZeroSign, ""));
    assert_rule(("pow", Float64, &[NAN, -0.0]), &[1.0], (NAN, VALUE, "nan-input"));
    assert_rule(("pow", Float64, &[1.0, NAN]), &[1.0, NAN], (0.0, VALUE, "nan-input"));
    assert_rule(("remainder", Float64, &[-6.0, 3.0]), &[0.0], (-0.0, ZeroSign, ""));
    assert_rule(("remainder", Float64, &[-1.0, INF]), &[INF], (-1.0, VALUE, "infinite-input"));
    assert_rule(("hypot", Float32, &[NAN, -INF]), &[INF], (NAN, VALUE, "nan-input"));
    assert_rule(("atan2", Float64, &[-0.0, -0.0]), &[-PI], (PI, Accuracy, "zero-input"));
    assert_rule(("cos", Float64, &[-0.0]), &[1.0], (1f64.next_down(), VALUE, "zero-input"));
    assert_rule(("maximum", Float64, &[0.0, -0.0]), &[0.0, -0.0], (1.0, VALUE, "zero-input"));
    assert_rule(("nextafter", Float64, &[-0.0, 0.0]), &[0.0], (-0.0, ZeroSign, ""));
    assert_rule(("round", Float32, &[2.5]), &[2.0], (3.0, VALUE, ""));
    assert_rule(("ceil", Float32, &[-0.5]), &[0.0, -0.0], (-1.0, VALUE, ""));
    assert_rule(("copysign", Float64, &[NAN, -1.0]), &[-NAN], (NAN, VALUE, "sign-of-nan"));
    assert_rule(("clip", Float64, &[1.0, NAN, 2.0]), &[NAN], (1.0, VALUE, "nan-input"));
}

#[test]
fn floor_division_takes_each_reading_that_the_standard_allows() {
    let op = "floor_divide";
    assert_rule((op, Float64, &[1.0, 0.1]), &[9.0, 10.0], (8.0, VALUE, ""));
    assert_rule((op, Float64, &[INF, 2.0]), &[INF, NAN], (-INF, VALUE, "infinite-input"));
    assert_rule((op, Float64, &[1.0, -INF]), &[-0.0, -1.0], (0.0, ZeroSign, ""));
    assert_rule((op, Float16, &[2158.0, 3.0]), &[719.0], (718.0, VALUE, "half-precision"));
}

#[test]
fn overflow_and_underflow() {
    let (huge, tiny) = (2f64.powi(1000), 2f64.powi(-100));
    assert_rule(("remainder", Float64, &[huge, tiny]), &[0.0], (NAN, VALUE, "non-finite-result"));
    assert_rule(
        ("hypot", Float64, &[3e300, 4e300]),
        &[5e300],
        (INF, Accuracy, "non-finite-result"),
    );
    assert_rule(("hypot", Float64, &[3e-300, 4e-300]), &[5e-300], (0.0, Accuracy, ""));
    assert_rule(("exp", Float64, &[1000.0]), &[INF], (f64::MAX, VALUE, ""));
    assert_rule(("pow", Float64, &[2.0, 1024.0]), &[INF], (1e308, Accuracy, ""));
    assert_rule(("multiply", Float64, &[1e-300, 1e-10]), &[1e-310, 0.0], (2e-310, VALUE, ""));
    let subnormal = 2f64.powi(-1000) * 2f64.powi(-40);
    assert_rule(("sqrt", Float64, &[subnormal]), &[2f64.powi(-520), 0.0], (1e-200, VALUE, ""));
}

#[test]
fn subnormal_operands_are_open_only_where_arithmetic_flushes_them() {
    let call = Call::new("cbrt").arg(lone(Float32, 1e-40));
    for flushes_subnormals in [false, true] {
        let scope = Scope { flushes_subnormals, ..Scope::default() };
        let expected = ops::find("cbrt").unwrap().expected(&call, &scope);
        assert_eq!(judge(&expected, &lone(Float32, 1e-15)).is_ok(), flushes_subnormals);
    }
}

#[test]
fn accuracy_is_sixteen_units_in_the_last_place() {
    let truth = -0.5347768445885039;
    let off = |ulps: f64| truth + ulps * f64::EPSILON / 2.0;
    assert_rule(("log1p", Float64, &[-0.4142]), &[truth, off(16.0)], (off(17.0), Accuracy, ""));
    let tiny = z(3e-17, 2e-17);
    assert_rule(("log1p", Complex128, &[tiny]), &[tiny], (z(0.0, 2e-17), Accuracy, ""));
    // The screen alone would reject this: high precision has the last word.
    let near = [z(2.0 + 30.0 * f64::EPSILON, 1.0)];
    assert_rule(("sqrt", Complex128, &[z(3.0, 4.0)]), &near, (z(2.0, 1.0001), Accuracy, ""));
}

#[test]
fn complex_special_cases_and_branch_cuts() {
    let (cut, wild) = ("branch-cut", "infinite-input");
    let rule = |op, x, right, wrong| assert_rule((op, Complex128, &[x]), &[right], wrong);
    rule("sqrt", z(-9.0, -0.0), z(0.0, -3.0), (z(0.0, 3.0), VALUE, cut));
    rule("log", z(-1.0, -0.0), z(0.0, -PI), (z(0.0, PI), VALUE, cut));
    rule("sqrt", z(NAN, -INF), z(INF, -INF), (z(NAN, NAN), VALUE, "nan-input"));
    rule("exp", z(-INF, 2.0), z(-0.0, 0.0), (z(0.0, 0.0), ZeroSign, ""));
    rule("cosh", z(-INF, 1.0), z(INF, -INF), (z(INF, INF), VALUE, wild));
    rule("sin", z(1.0, -INF), z(INF, -INF), (z(NAN, NAN), VALUE, wild));
    rule("atan", z(INF, -1.0), z(FRAC_PI_2, -0.0), (z(0.0, 0.0), VALUE, wild));
}

#[test]
fn integers_are_exact_until_they_overflow() {
    assert_rule(("bitwise_right_shift", Int8, &[-8, 7]), &[-1], (0, VALUE, ""));
    assert_rule(("bitwise_right_shift", Int8, &[-8, 9]), &[-1], (-4, VALUE, "shift-past-width"));
    assert_rule(("pow", Int64, &[-1, i64::MAX]), &[-1], (1, VALUE, ""));
    for (op, y) in [("add", 100), ("floor_divide", 0), ("pow", -1), ("bitwise_left_shift", 1)] {
        let expected = expected(op, [lone(Int8, 100), lone(Int8, y)]);
        assert!(expected.allows_raising(), "{op}");
        assert_eq!(judge(&expected, &lone(Int8, 7)).unjudged, 1, "{op}");
    }
    assert!(!expected("add", [lone(Int8, 100), lone(Int8, 27)]).allows_raising());
}

#[test]
fn operands_promote_by_dtype_and_scalars_take_the_array_s() {
    let sum = expected("__add__", [lone(Int8, 1), HostArray::full(Int64, [], 1000.into()).into()]);
    assert_eq!(misses(&sum, &lone(Int64, 1001)), []);
    assert_eq!(misses(&sum, &lone(Int8, -23)), [(FindingKind::DType, "0-d-operand".into())]);

    let difference = expected("__rsub__", [lone(Float32, 0.1), 0.1.into()]);
    assert_eq!(misses(&difference, &lone(Float32, 0.0)), []);
    let reflected = expected("__rsub__", [lone(Int8, 1), Value::int(5)]);
    assert_eq!(misses(&reflected, &lone(Int8, 4)), []);
    let widened = expected("add", [lone(Float32, 1.0), Scalar::from(z(0.0, 2.0)).into()]);
    assert_eq!(misses(&widened, &lone(DType::Complex64, z(1.0, 2.0))), []);
}

#[test]
fn gradients_sum_over_broadcast_axes_and_skip_kinks() {
    let array = |values: &[f64]| Value::from(HostArray::new([values.len()], values.to_vec()));
    let gradient = |op: &str, x: &[f64], y: &[f64]| {
        let call = Call::new(op).arg(array(x)).arg(array(y));
        ops::find(op).unwrap().expected_gradient(&call, &Scope::default()).unwrap()
    };
    let product = gradient("multiply", &[1.0, 2.0], &[5.0]);
    let got = |y| Value::Tuple(vec![array(&[5.0, 5.0]), array(&[y])]);
    assert!(judge(&product, &got(3.0)).is_ok());
    assert!(!judge(&product, &got(3.000001)).is_ok());
    let tie = judge(
        &gradient("maximum", &[1.0, 2.0], &[1.0]),
        &Value::Tuple(vec![array(&[0.5, 1.0]), array(&[0.5])]),
    );
    assert_eq!((tie.is_ok(), tie.judged, tie.unjudged), (true, 1, 2));
}
