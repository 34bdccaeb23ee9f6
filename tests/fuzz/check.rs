use xpcheck::{
    Backend, DType, DTypeSet, HostArray, Result, Scalar,
    array::{Call, Value},
    backends::Ndarray,
    fuzz::{Check, select_ops},
    ops::{self, Op},
    report::{Report, Status},
    runtime::{CallOps, Refusal},
    verdict::FindingKind,
};

/// A library whose only op is `positive`, with this function for each element.
#[derive(Clone)]
struct Tiny(&'static str, fn(Scalar) -> Scalar);

const SOUND: Tiny = Tiny("sound", |value| value);
const CAPPED: Tiny = Tiny("capped", |value| Scalar::Int(value.to_int().min(99)));

impl Backend for Tiny {
    type Array = HostArray;

    fn name(&self) -> &str {
        self.0
    }

    fn dtypes(&self) -> DTypeSet {
        DTypeSet::SIGNED
    }

    fn asarray(&self, values: HostArray) -> Result<HostArray> {
        Ok(values)
    }

    fn to_host(&self, array: &HostArray) -> Result<HostArray> {
        Ok(array.clone())
    }
}

impl CallOps for Tiny {
    fn supports(&self, op: &str) -> bool {
        op == "positive"
    }

    fn call(&self, call: &Call) -> Result<Value, Refusal> {
        let x = call.arrays()[0];
        Ok(HostArray::from_scalars(x.dtype(), x.shape().clone(), x.iter().map(self.1)).into())
    }
}

fn examples(report: &Report) -> Vec<(FindingKind, Vec<Scalar>)> {
    let values = |call: &Call| call.arrays()[0].iter().collect();
    report.findings.iter().map(|it| (it.kind, values(&it.case.as_ref().unwrap().call))).collect()
}

#[test]
fn a_sound_backend_passes_in_one_call() {
    Check::new(SOUND).assert();
    Check::new(Ndarray).ops(["flip"]).cases(100).assert();
}

#[test]
#[should_panic(expected = "result is 99, wanted 100")]
fn a_fault_fails_the_test_with_its_smallest_example() {
    Check::new(CAPPED).assert();
}

#[test]
#[should_panic(expected = "Nothing was checked")]
fn a_check_of_nothing_is_no_pass() {
    Check::new(SOUND).ops(["negative"]).assert();
}

#[test]
fn a_panic_is_a_finding_that_hides_no_other() {
    let both = Tiny("both", |value| match value.to_int() {
        ..=-120 => panic!("too low"),
        _ => CAPPED.1(value),
    });
    let report = Check::new(both).cases(300).run().unwrap();
    let smallest = |kind, value| (kind, vec![Scalar::Int(value)]);
    assert_eq!(
        examples(&report),
        [smallest(FindingKind::Crash, -120), smallest(FindingKind::Value, 100)]
    );
    assert_eq!(report.findings[0].id, "both:positive:crash:too-low");
    assert_eq!(report.findings[1].dtypes, DTypeSet::SIGNED.iter().collect::<Vec<_>>());
}

#[test]
fn against_another_backend_only_differences_count() {
    Check::new(CAPPED).against(Tiny("twin", CAPPED.1)).assert();
    let report = Check::new(SOUND).against(CAPPED).run().unwrap();
    let [finding] = &report.findings[..] else { panic!("{report:?}") };
    let answers: Vec<_> = finding.answers.iter().map(|it| (&*it.backend, it.status)).collect();
    assert_eq!(answers, [("capped", Status::Failed), ("sound", Status::Passed)]);
}

#[test]
fn an_op_that_judges_nothing_or_whose_reference_panics_does_not_pass() {
    let positive = || {
        let input = || HostArray::full(DType::Int8, [2], 1.into());
        Op::new("positive").array("x").generator(move |_, op, _| Ok(op.call().arg(input())))
    };
    let row =
        |op| Check::new(SOUND).with_op(op).ops(["positive"]).cases(5).run().unwrap().ops.remove(0);
    let silent = row(positive().reference(|_, _| None));
    assert_eq!((silent.status, silent.judged, silent.unjudged), (Status::Unsupported, 0, 10));
    let broken = row(positive().reference(|_, _| panic!("a slip")));
    assert_eq!(broken.error.unwrap(), "the generator or the reference panicked: a slip");
}

#[test]
fn patterns_select_ops() {
    let names = |patterns: &[&str]| {
        let patterns: Vec<_> = patterns.iter().map(ToString::to_string).collect();
        let mut names: Vec<_> = select_ops(ops::catalogue(), &patterns)
            .unwrap()
            .into_iter()
            .map(|op| op.name)
            .collect();
        names.sort();
        names
    };
    assert_eq!(names(&["log1*", "!*0"]), ["log1p"]);
    assert_eq!(
        names(&["bit*_*t_sh*", "arccos"]),
        ["acos", "bitwise_left_shift", "bitwise_right_shift"]
    );
    assert_eq!(names(&["!add"]).len(), ops::catalogue().len() - 1);
}
