use std::cell::Cell;

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{RngSeed, TestError, TestRunner},
};
use xpcheck::{
    backends::Ndarray,
    namespace::{Host, Namespace},
    strategies_namespace,
};

pub fn xps() -> Namespace<Ndarray> {
    strategies_namespace(Ndarray)
}

pub fn host() -> Namespace<Host> {
    strategies_namespace(Host)
}

/// proptest's runner at its defaults, but for the seed.
pub fn runner(seed: u64) -> TestRunner {
    TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

/// The value that proptest reports for a failure, and the calls after the first failing one.
pub fn shrunk<S: Strategy>(
    strategy: &S,
    seed: u64,
    fails: impl Fn(&S::Value) -> bool,
) -> Option<(S::Value, usize)> {
    let calls = Cell::new(None::<usize>);
    let result = runner(seed).run(strategy, |value| {
        let failed = fails(&value);
        calls.set(calls.get().map(|calls| calls + 1).or(failed.then_some(0)));
        if failed { Err(TestCaseError::fail("found")) } else { Ok(()) }
    });
    match result {
        Err(TestError::Fail(_, value)) => Some((value, calls.get()?)),
        Err(TestError::Abort(reason)) => panic!("{reason}"),
        Ok(()) => None,
    }
}

pub fn minimal<S: Strategy>(strategy: S, fails: impl Fn(&S::Value) -> bool) -> S::Value {
    shrunk(&strategy, 0, fails).expect("no example fails").0
}

pub fn examples<S: Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    let mut runner = runner(0);
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

/// Checks fresh values, and every value met while shrinking them under arbitrary verdicts.
#[track_caller]
pub fn always<S: Strategy>(strategy: S, holds: impl Fn(&S::Value) -> bool) {
    let mut runner = runner(1);
    for example in 0..60 {
        let mut tree = strategy.new_tree(&mut runner).unwrap();
        for step in 0..if example < 12 { 80 } else { 1 } {
            let value = tree.current();
            assert!(holds(&value), "{strategy:?} gave {value:?} at step {step}");
            let fails = step == 0 || runner.rng().next_u32().is_multiple_of(example % 6 + 2);
            if !(if fails { tree.simplify() } else { tree.complicate() }) {
                break;
            }
        }
    }
}
