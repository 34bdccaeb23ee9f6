//! Benchmarks and coverage, on a backend whose work and faults the test controls.

use std::{cell::RefCell, rc::Rc, thread::sleep, time::Duration};

use xpcheck::{
    Backend, DType, DTypeSet, HostArray, Result,
    array::{Call, Value},
    backends::{Ndarray, registry},
    bench::{Bench, Sizes, Subjects, coverage},
    ops,
    report::{Checked, Pass, Report},
    runtime::{CallOps, Native, Options, Refusal, Runtime},
};

/// Has only `negative`, whose work is done when someone waits for it.
#[derive(Clone, Default)]
struct Lazy {
    name: &'static str,
    work: Duration,
    /// The dtypes on which it forgets the sign.
    wrong_on: DTypeSet,
    /// The names of the backends, in the order of their waits.
    log: Rc<RefCell<Vec<&'static str>>>,
}

impl Lazy {
    fn new(name: &'static str, milliseconds: u64) -> Self {
        Self { name, work: Duration::from_millis(milliseconds), ..Self::default() }
    }
}

impl Backend for Lazy {
    type Array = HostArray;

    fn name(&self) -> &str {
        self.name
    }

    fn dtypes(&self) -> DTypeSet {
        DTypeSet::FLOAT.union(DType::Int8.into())
    }

    fn asarray(&self, values: HostArray) -> Result<HostArray> {
        Ok(values)
    }

    fn to_host(&self, array: &HostArray) -> Result<HostArray> {
        Ok(array.clone())
    }
}

impl CallOps for Lazy {
    fn supports(&self, op: &str) -> bool {
        op == "negative"
    }

    fn call(&self, call: &Call) -> Result<Value, Refusal> {
        let x = call.arrays()[0];
        assert!(x.dtype() != DType::Int8, "no integers");
        let sign = if self.wrong_on.contains(x.dtype()) { 1.0 } else { -1.0 };
        let values = x.iter().map(|value| (sign * value.to_f64()).into());
        Ok(HostArray::from_scalars(x.dtype(), x.shape().clone(), values).into())
    }

    fn wait(&self, _result: &Value) -> Result<()> {
        self.log.borrow_mut().push(self.name);
        sleep(self.work);
        Ok(())
    }
}

fn subjects(backends: &[Lazy]) -> Subjects {
    let runtime = |backend: &Lazy| Box::new(Native::new(backend.clone())) as Box<dyn Runtime>;
    let ops = ["negative", "sin"].map(|name| ops::find(name).unwrap().clone()).into();
    Subjects { backends: backends.iter().map(runtime).collect(), ops, options: Options::default() }
}

fn quick() -> Bench {
    Bench { shapes: vec![[3, 4].into()], runs: 5, warmup: 1, ..Bench::default() }
}

fn run(settings: &Bench, backends: &[Lazy]) -> Report {
    settings.run(&subjects(backends), &mut |_| true).unwrap()
}

#[test]
fn delayed_work_is_timed_to_its_completion() {
    let report = run(&quick(), &[Lazy::new("prompt", 0), Lazy::new("delayed", 20)]);
    let [prompt, delayed] = &report.timings[..] else { panic!("{:?}", report.timings) };
    assert!(delayed.min_seconds >= 0.020 && prompt.min_seconds < 0.005);
    assert_eq!(prompt.ratio, Some(1.0));
    assert_eq!(delayed.ratio, Some(delayed.median_seconds / prompt.median_seconds));
    assert!(delayed.lower_quartile_seconds <= delayed.median_seconds);
    assert!(delayed.median_seconds <= delayed.upper_quartile_seconds);
    assert_eq!((delayed.runs, delayed.calls_per_run, delayed.compile_seconds), (5, 1, None));
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
}

#[test]
fn backends_take_turns() {
    let first = Lazy::new("a", 3);
    run(&quick(), &[first.clone(), Lazy { name: "b", ..first.clone() }]);
    // The first calls, the warm-up with two calls to size a run, and five rounds.
    assert_eq!(
        first.log.borrow().concat(),
        ["ab", "aaabbb", "ba", "ab", "ba", "ab", "ba"].concat()
    );
}

#[test]
fn a_wrong_result_is_marked_and_a_missing_one_explained() {
    let flawed = Lazy { wrong_on: DType::Float32.into(), ..Lazy::new("flawed", 0) };
    let dtypes = vec![DType::Float32, DType::Float64, DType::Int8, DType::Int16];
    let report = run(&Bench { dtypes, ..quick() }, &[flawed]);
    let checks: Vec<_> = report.timings.iter().map(|it| (it.workload.dtype, it.check)).collect();
    assert_eq!(checks, [(DType::Float32, Checked::Wrong), (DType::Float64, Checked::Correct)]);
    let text = report.timings_text();
    for part in ["WRONG: result[0, 0] is", "panics", "lacks int16", "sin: the backend lacks the op"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
    let backward = run(&Bench { mode: Pass::Backward, ..quick() }, &[Lazy::new("lazy", 0)]);
    assert!(backward.timings.is_empty() && backward.untimed[0].reason.contains("no gradients"));
}

#[test]
fn only_a_slowdown_beyond_the_noise_counts() {
    let earlier = run(&quick(), &[Lazy::new("lazy", 0)]);
    let mut later = earlier.clone();
    later.timings[0].min_seconds = earlier.timings[0].upper_quartile_seconds * 1.2;
    assert!(later.slowdowns(&earlier, 0.25).unwrap().is_empty());
    assert_eq!(later.slowdowns(&earlier, 0.1).unwrap().len(), 1);
    let slow = run(&quick(), &[Lazy::new("lazy", 20)]);
    assert_eq!(slow.slowdowns(&earlier, 0.25).unwrap().len(), 1);
    assert!(earlier.slowdowns(&slow, 0.25).unwrap().is_empty());
    let other = run(&quick(), &[Lazy::new("other", 0)]);
    assert!(other.slowdowns(&earlier, 0.25).unwrap_err().to_string().contains("none of"));
}

#[test]
fn random_sizes_depend_on_the_seed_alone() {
    let workloads = |seed, ops: &[String]| {
        let subjects = Subjects::load(&registry(), &[], ops, Options::default()).unwrap();
        let settings =
            Bench { sizes: Sizes::Random, samples: 3, runs: 1, seed, ..Bench::default() };
        let timings = settings.run(&subjects, &mut |_| true).unwrap().timings.into_iter();
        timings.map(|it| it.workload).filter(|it| it.op == "negative").collect::<Vec<_>>()
    };
    let alone = workloads(1, &["negative".into()]);
    assert_eq!(alone.len(), 3);
    assert_eq!(alone, workloads(1, &["abs".into(), "negative".into()]));
    assert_ne!(alone, workloads(2, &["negative".into()]));
}

#[test]
fn impossible_settings_are_refused_and_a_run_can_be_stopped() {
    let lazy = Lazy::new("lazy", 0);
    let error = |settings: Bench, backends: &[Lazy]| {
        settings.run(&subjects(backends), &mut |_| true).unwrap_err().to_string()
    };
    let one = std::slice::from_ref(&lazy);
    assert!(error(Bench { runs: 0, ..quick() }, one).contains("runs is 0"));
    assert!(
        error(Bench { baseline: Some("x".into()), ..quick() }, one).contains("use one of lazy")
    );
    assert!(error(Bench { shapes: vec![[1 << 20; 2].into()], ..quick() }, one).contains("1048576"));
    assert!(error(quick(), &[lazy.clone(), lazy.clone()]).contains("twice"));
    let stopped = quick().run(&subjects(one), &mut |_| false).unwrap();
    assert!(stopped.interrupted && stopped.timings.is_empty());
}

#[test]
fn each_op_that_takes_or_makes_an_array_has_a_benchmark() {
    let takes_array = |op: &&ops::Op| {
        op.chapter.contains("reation")
            || op.name.starts_with("random.")
            || op.params.iter().any(|it| it.kind != ops::ParamKind::Other)
    };
    let lacking: Vec<_> =
        ops::catalogue().iter().filter(takes_array).filter(|op| !op.has_bench()).collect();
    assert!(lacking.is_empty(), "{lacking:?}");
}

#[test]
fn coverage_tells_working_wrong_failing_and_missing_apart() {
    let flawed = Lazy { wrong_on: DType::Float32.into(), ..Lazy::new("flawed", 0) };
    let mut subjects = subjects(&[flawed]);
    subjects.backends.push(Box::new(Native::new(Ndarray)));
    let report = coverage(&subjects, &mut |_| true).unwrap();
    let [flawed, ndarray] = &report.coverage[..] else { panic!() };
    let [negative, sin] = &flawed.functions[..] else { panic!() };
    assert_eq!(
        (&*negative.works, &*negative.wrong),
        (&[DType::Float64][..], &[DType::Float32][..])
    );
    assert_eq!((&*negative.fails, sin.exists), (&[DType::Int8][..], false));
    assert_eq!(
        (flawed.missing_dtypes.len(), &*flawed.numpy_present),
        (10, &["negative".into()][..])
    );
    assert_eq!((flawed.counts(), ndarray.counts()), ((1, 0), (2, 2)));
    assert!(report.coverage_text(true).contains("negative: wrong for float32; no result for int8"));
}
