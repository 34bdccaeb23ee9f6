//! The Rust backends under the fuzzer.

use ndarray::{ArrayD, array};
use xpcheck::{
    array::{Call, Value},
    backends::{AnyArray, Ndarray},
    fuzz::Check,
    report::Status,
    runtime::{CallOps, Refusal},
};

const KNOWN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/xpcheck.toml");
/// ndarray's `tril` and `triu` overflow the stack on some layouts, which only a worker survives.
const SURVIVABLE: [&str; 2] = ["!tril", "!triu"];

fn any<T>(array: ArrayD<T>) -> Value<AnyArray>
where
    AnyArray: From<ArrayD<T>>,
{
    Value::Array(array.into())
}

#[test]
fn ndarray_has_only_the_known_faults() {
    let report = Check::new(Ndarray).ops(SURVIVABLE).cases(60).seed(7).known(KNOWN).run().unwrap();
    let new: Vec<_> = report.new_findings().map(|finding| &finding.id).collect();
    assert!(new.is_empty(), "{new:?}");
    assert!(report.findings.iter().any(|finding| finding.known));
    let checked = report.ops.iter().filter(|row| row.status != Status::Unsupported).count();
    assert!(checked >= 95, "{checked} ops");
}

#[test]
fn operands_are_promoted_and_reduced_axes_kept() {
    let (bytes, small) = (array![[200u8], [1]].into_dyn(), array![-1i8, 100].into_dyn());
    let sums = Ndarray.call(&Call::new("add").arg(any(bytes)).arg(any(small))).unwrap();
    assert_eq!(sums, any(array![[199i16, 300], [0, 101]].into_dyn()));
    let largest = Call::new("max").arg(sums).kwarg("keepdims", Value::Scalar(true.into()));
    assert_eq!(Ndarray.call(&largest).unwrap(), any(array![[300i16]].into_dyn()));
}

#[test]
fn what_the_library_lacks_is_unsupported() {
    let x = || any(array![1.0f64, 2.0].into_dyn());
    let calls = [
        Call::new("linalg.solve").arg(x()).arg(x()),
        Call::new("sin").arg(any(array![1i32].into_dyn())),
        Call::new("diff").arg(x()).kwarg("n", Value::int(2)),
    ];
    for call in calls {
        assert!(matches!(Ndarray.call(&call), Err(Refusal::Unsupported(_))), "{call:?}");
    }
}

#[cfg(feature = "candle")]
#[test]
fn candle_has_only_the_known_faults() {
    let report =
        Check::new(xpcheck::backends::Candle).cases(100).seed(7).known(KNOWN).run().unwrap();
    let new: Vec<_> = report.new_findings().map(|finding| &finding.id).collect();
    assert!(new.is_empty(), "{new:?}");
    assert!(report.ops.iter().filter(|row| row.judged > 0).count() >= 50);
    assert!(report.ops.iter().filter(|row| row.gradient_cases > 0).count() >= 10);
}
