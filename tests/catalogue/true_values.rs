//! The reference against mpmath and exact integers. `true_values.py` writes the table.

use num_complex::Complex64;
use xpcheck::{
    DType, Scalar,
    verdict::{Accept, judge},
};

use crate::{expected, lone};

fn parse(text: &str, dtype: DType) -> Scalar {
    match text.split_once(',') {
        Some((re, im)) => Complex64::new(re.parse().unwrap(), im.parse().unwrap()).into(),
        None if dtype.is_integer() => Scalar::Int(text.parse().unwrap()),
        None => Scalar::Float(text.parse().unwrap()),
    }
}

#[test]
fn true_values_are_accepted_and_wrong_ones_are_not() {
    let (mut open, mut lines) = (0, 0);
    for line in include_str!("true_values.txt").lines() {
        let (call, result) = line.split_once(" = ").unwrap();
        let words: Vec<_> = call.split(' ').collect();
        let (op, dtype) = (words[0], words[1].parse().unwrap());
        let expected = expected(op, words[2..].iter().map(|word| lone(dtype, parse(word, dtype))));
        let (array, truth) = (expected.arrays()[0], parse(result, dtype));
        let result_dtype = array.dtypes.iter().next().unwrap();
        let judgement = judge(&expected, &lone(result_dtype, truth));
        assert!(judgement.is_ok(), "{line}: {}", judgement.mismatches[0]);

        lines += 1;
        if judgement.judged == 0 {
            let size = truth.to_complex().norm();
            let textbook = ["multiply", "square", "divide", "reciprocal", "sign"].contains(&op);
            assert!(dtype.is_complex() && (textbook || size > 1e308), "{line} is not judged");
            open += 1;
            continue;
        }
        // These two lose accuracy with the condition of the problem, and their bounds say so.
        let conditioned = op == "logaddexp" || (op == "pow" && dtype.is_complex());
        if !conditioned {
            assert!(judgement.worst_ulps <= Some(6.0), "{line}: {:?}", judgement.worst_ulps);
        }
        if let (precise @ Accept::Within { .. }, false) = (array.accept(0), op == "logaddexp") {
            let error = precise.ulp_error(truth, dtype);
            assert!(error <= Some(1.5), "{line}: {precise} is off by {error:?}");
        }
        let wrong = match truth {
            Scalar::Int(value) => Scalar::Int(value ^ 1),
            _ if op == "floor_divide" => Scalar::Float(truth.to_f64() - 4.0),
            _ if truth.to_complex().norm() < 1e-280 => continue,
            _ => (truth.to_complex() * (1.0 - if conditioned { 1e-6 } else { 1e-14 })).into(),
        };
        assert!(!judge(&expected, &lone(result_dtype, wrong)).is_ok(), "{line} accepts {wrong}");
    }
    assert!(lines > 1500 && open * 20 < lines, "{open} of {lines} lines are not judged");
}
