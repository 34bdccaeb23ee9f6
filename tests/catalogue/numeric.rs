//! The references for reductions, linear algebra and transforms.

use num_complex::Complex64;
use serde_json::Value as Json;
use xpcheck::{
    DType, HostArray, Scalar, Shape,
    array::{Call, Value},
    engine::Fresh,
    ops::{self, Scope},
    verdict::{Expected, FindingKind, judge},
};

use crate::{call, expected, ints, misses, reals, verdict};

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

/// A value as numeric_values.py writes it.
fn decoded(json: &Json) -> Value {
    let floats = |key: &str| serde_json::from_value::<Vec<f64>>(json[key].clone());
    match json {
        Json::Bool(flag) => (*flag).into(),
        Json::String(text) => text[..].into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64().unwrap().into(), Value::int),
        Json::Array(fields) => Value::Record(
            fields.iter().map(|it| (it[0].as_str().unwrap().into(), decoded(&it[1]))).collect(),
        ),
        _ => {
            let shape: Vec<usize> = serde_json::from_value(json["shape"].clone()).unwrap();
            let re = floats("re").unwrap();
            let Ok(im) = floats("im") else { return HostArray::new(shape, re).into() };
            let values = re.into_iter().zip(im).map(|(re, im)| Complex64::new(re, im));
            HostArray::new(shape, values.collect::<Vec<_>>()).into()
        }
    }
}

#[test]
fn mpmath_is_accepted_and_a_small_error_is_not() {
    let lines = include_str!("numeric_values.jsonl").lines();
    assert!(lines.clone().count() > 80);
    for line in lines {
        let json: Json = serde_json::from_str(line).unwrap();
        let mut case =
            call(json[0].as_str().unwrap(), json[1].as_array().unwrap().iter().map(decoded));
        for (name, value) in json[2].as_object().unwrap() {
            case = case.kwarg(name, decoded(value));
        }
        let (wanted, truth) = (verdict(&case), decoded(&json[3]));
        let judgement = judge(&wanted, &truth);
        assert!(judgement.is_ok(), "{line}: {}", judgement.mismatches[0]);
        assert!(judgement.judged > 0 && judgement.unjudged == 0, "{line}");
        let nudged = truth.try_map(&mut |x| {
            let values = x.iter().map(|value| Scalar::from(value.to_complex() * (1.0 + 1e-10)));
            Ok::<_, ()>(HostArray::from_scalars(x.dtype(), x.shape().clone(), values))
        });
        assert!(!judge(&wanted, &nudged.unwrap()).is_ok(), "{line}");
    }
}

fn array(dtype: DType, shape: &[usize], values: &[f64]) -> Value {
    HostArray::from_scalars(dtype, shape, values.iter().map(|&value| value.into())).into()
}

/// `None` if a 0-d result is unjudged, and else whether it is accepted.
fn accepts(wanted: &Expected, value: f64) -> Option<bool> {
    let dtype = wanted.arrays().first()?.dtypes.iter().next()?;
    let judgement = judge(wanted, &array(dtype, &[], &[value]));
    (judgement.judged > 0).then(|| judgement.is_ok())
}

#[test]
fn special_values_follow_the_standard() {
    let max = f64::MAX;
    let table: [(&str, &[f64], f64, Option<bool>); 19] = [
        ("sum", &[], 0.0, Some(true)),
        ("sum", &[INF, -INF], NAN, Some(true)),
        ("sum", &[INF, 1.0], NAN, Some(false)),
        ("sum", &[max, max], INF, Some(true)),
        ("sum", &[max, max, -max], INF, None),
        ("sum", &[1e16, 1.0, -1e16], 0.0, Some(true)),
        ("prod", &[], 1.0, Some(true)),
        ("prod", &[0.0, INF], 0.0, Some(false)),
        ("prod", &[-0.0, 3.0], 0.0, Some(false)),
        ("prod", &[1e300, 1e300, 1e-300], INF, None),
        ("mean", &[], 0.0, Some(false)),
        ("max", &[1.0, NAN], 1.0, Some(false)),
        ("max", &[0.0, -0.0], -0.0, Some(true)),
        ("min", &[], INF, None),
        ("var", &[1.0, NAN], NAN, Some(true)),
        ("var", &[1e9, 1e9 + 1.0], 0.25, Some(true)),
        ("var", &[1e9, 1e9 + 1.0], 0.0, Some(false)),
        ("linalg.vector_norm", &[max, max], INF, None),
        ("linalg.vector_norm", &[3e-200, 4e-200], 0.0, Some(false)),
    ];
    for (op, values, result, accepted) in table {
        assert_eq!(accepts(&expected(op, [reals(values)]), result), accepted, "{op} of {values:?}");
    }
    let too_few = verdict(&call("var", [reals(&[0.0, 1.0])]).kwarg("correction", 2.0));
    assert_eq!([NAN, INF].map(|it| accepts(&too_few, it)), [Some(true), Some(false)]);
}

#[test]
fn integers_are_exact_until_some_order_overflows() {
    let large = (1 << 61) + 1;
    let sum = expected("sum", [ints(&[3], &[large, large, -2])]);
    assert_eq!(misses(&sum, &ints(&[], &[1 << 62])), []);
    assert_eq!(misses(&sum, &ints(&[], &[(1 << 62) - 2]))[0].0, FindingKind::Value);
    assert_eq!(accepts(&expected("sum", [ints(&[3], &[i64::MAX, 1, -1])]), 0.0), None);
    let narrow = expected("sum", [array(DType::UInt8, &[2], &[200.0, 200.0])]);
    assert_eq!(misses(&narrow, &array(DType::UInt64, &[], &[400.0])), []);
    let product = expected("matmul", [ints(&[2], &[3037000499, 1]), ints(&[2], &[3037000499, 2])]);
    assert_eq!(misses(&product, &ints(&[], &[3037000499 * 3037000499 + 2])), []);
}

#[test]
fn one_lost_term_shows_in_a_long_sum_of_small_integers() {
    let ones = || array(DType::Float32, &[70_001], &vec![1.0; 70_001]);
    for wanted in [expected("sum", [ones()]), expected("matmul", [ones(), ones()])] {
        assert_eq!([70_001.0, 70_000.0].map(|it| accepts(&wanted, it)), [Some(true), Some(false)]);
    }
}

#[test]
fn cancellation_and_overflow_that_a_stable_method_avoids_are_findings() {
    let cells = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0].map(|cell| cell + 20_000.0);
    let det = expected("linalg.det", [array(DType::Float32, &[3, 3], &cells)]);
    assert_eq!(
        [60_001.0, 60_300.0, -1e6].map(|it| accepts(&det, it)),
        [true, true, false].map(Some)
    );
    let large = 2f64.powi(70);
    let norm =
        expected("linalg.vector_norm", [array(DType::Float32, &[2], &[5.0 * large, 12.0 * large])]);
    assert_eq!(accepts(&norm, 13.0 * large), Some(true));
    let overflowed = misses(&norm, &array(DType::Float32, &[], &[INF]));
    assert_eq!(overflowed, [(FindingKind::Accuracy, "overflow".into())]);
}

#[test]
fn a_singular_or_non_finite_system_may_raise() {
    for cells in [[1.0, 2.0, 2.0, 4.0], [1.0, NAN, 0.0, 1.0], [0.0; 4]] {
        for op in ["linalg.inv", "linalg.cholesky"] {
            assert!(expected(op, [array(DType::Float64, &[2, 2], &cells)]).allows_raising());
        }
    }
    let exchange = array(DType::Float64, &[2, 2], &[0.0, 1.0, 1.0, 0.0]);
    assert!(expected("linalg.solve", [exchange.clone(), reals(&[1.0, INF])]).allows_raising());
    assert!(!expected("linalg.solve", [exchange, reals(&[1.0, 2.0])]).allows_raising());
}

#[test]
fn gradients_are_those_of_the_sum() {
    let square = |cells: &[f64]| array(DType::Float64, &[2, 2], cells);
    let x = || square(&[1.0, 2.0, 3.0, 4.0]);
    let table = [
        (call("prod", [reals(&[2.0, 0.0, 5.0])]), vec![reals(&[0.0, 10.0, 0.0])]),
        (call("cumulative_prod", [reals(&[2.0, 3.0, 5.0])]), vec![reals(&[19.0, 12.0, 6.0])]),
        (call("var", [reals(&[1.0, 3.0])]), vec![reals(&[-1.0, 1.0])]),
        (call("linalg.vector_norm", [reals(&[3.0, -4.0])]), vec![reals(&[0.6, -0.8])]),
        (call("linalg.det", [x()]), vec![square(&[4.0, -3.0, -2.0, 1.0])]),
        (call("linalg.inv", [x()]), vec![square(&[-0.5, 0.5, 0.5, -0.5])]),
        (
            call("matmul", [x(), reals(&[5.0, 6.0])]),
            vec![square(&[5.0, 6.0, 5.0, 6.0]), reals(&[4.0, 6.0])],
        ),
    ];
    for (case, slopes) in table {
        let wanted =
            ops::find(&case.op).unwrap().expected_gradient(&case, &Scope::default()).unwrap();
        let judgement = judge(&wanted, &Value::Tuple(slopes));
        assert!(judgement.is_ok() && judgement.unjudged == 0, "{}: {judgement:?}", case.op);
    }
}

fn count(op: &str, wanted: impl Fn(&Call, &HostArray) -> bool) -> usize {
    let (op, scope) = (ops::find(op).unwrap(), Scope::default());
    let cases = (0..1000).map(|seed| op.generate(&mut Fresh::new(seed), &scope).unwrap());
    cases.filter(|case| wanted(case, case.arrays()[0])).count()
}

#[test]
fn a_thousand_cases_reach_the_hard_inputs() {
    let last = |x: &HostArray| x.shape()[x.ndim() - 1];
    assert!(count("max", |_, x| x.size() >= 4096 && x.iter().any(Scalar::is_nan)) >= 10);
    assert!(count("matmul", |_, x| last(x) > 64 && last(x) % 4 != 0) >= 30);
    assert!(count("linalg.solve", |_, x| x.size() > 0 && !x.get(0).to_bool()) >= 20);
    assert!(count("linalg.cholesky", |_, x| x.iter().any(|it| it.to_f64() > 1e38)) >= 20);
    assert!(count("fft.fft", |case, x| case.given("n").is_some() && last(x) > 200) >= 3);
}

#[test]
fn calls_to_time_are_judged() {
    let own = ["Statistical", "Linear algebra", "Fourier"];
    for op in ops::catalogue().iter().filter(|op| own.iter().any(|it| op.chapter.starts_with(it))) {
        let dtype =
            if op.dtypes.contains(DType::Float32) { DType::Float32 } else { DType::Complex64 };
        let calls = op.bench_calls(&mut Fresh::new(0), &Shape::from([2, 6, 6]), dtype).unwrap();
        assert!(!calls.is_empty(), "{}", op.name);
        for case in calls {
            assert!(!op.expected(&case, &Scope::default()).allows_raising(), "{case:?}");
        }
    }
}
