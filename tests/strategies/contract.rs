use ndarray::{ArrayD, arr1};
use proptest::{
    prelude::*,
    strategy::{ValueTree, check_strategy_sanity},
    test_runner::{FileFailurePersistence, TestError, TestRunner},
};
use xpcheck::{DType, composite, namespace::Arrays};

use crate::support::{host, minimal, runner, xps};

fn vectors() -> Arrays<xpcheck::backends::Typed<i32>> {
    xps().arrays_of::<i32>(xps().array_shapes().dims(1..=1).sides(1..=9))
}

fn vector(values: &[i32]) -> ArrayD<i32> {
    arr1(values).into_dyn()
}

#[test]
fn each_strategy_is_sane() {
    let xps = host();
    macro_rules! sane {
        ($($strategy:expr),* $(,)?) => { $(check_strategy_sanity($strategy, None);)* };
    }
    sane!(
        xps.scalar_dtypes(),
        xps.promotable_dtypes(),
        xps.from_dtype(DType::Float32),
        xps.array_shapes().dims(0..=2),
        xps.broadcastable_shapes([2]).dims(0..=2),
        xps.mutually_broadcastable_shapes(2).dims(0..=1),
        xps.signature_shapes("(n?,k),(k)->(n?)").dims(0..=0),
        xps.reshape_targets([4]).dims(1..=2),
        xps.axes(3),
        xps.valid_tuple_axes(2),
        xps.permutations(3),
        xps.slices(4),
        xps.indices([3]),
        xps.integer_array_indices([3]).result_shape(2),
        xps.boolean_masks([3]),
        xps.arrays(DType::Int8, xps.array_shapes().dims(1..=1)).layout(true),
        composite(|draw| Ok((draw.integer(0..9)?, draw.boolean()?))),
    );
}

#[test]
fn both_sides_of_a_tuple_shrink() {
    let found = minimal((vectors(), 0..1000, vectors()), |(a, n, b)| {
        a.iter().any(|&x| x != 0) && *n > 36 && b.iter().any(|&x| x > 9)
    });
    assert_eq!(found, (vector(&[1]), 37, vector(&[10])));
}

#[test]
fn a_filter_holds_while_shrinking() {
    let long = vectors().prop_filter("long", |a| a.len() > 2);
    assert_eq!(
        minimal(long, |a| a.iter().any(|&x| x > 9)).iter().map(|&x| x.abs()).sum::<i32>(),
        10
    );
}

#[test]
fn a_union_shrinks_within_the_guilty_branch() {
    let either = prop_oneof![Just(vector(&[])), vectors()];
    assert_eq!(minimal(either, |a| a.iter().any(|&x| x > 9)), vector(&[10]));
}

#[test]
fn a_flat_map_shrinks_its_inner_array() {
    let nested = (1..5usize).prop_flat_map(|n| xps().arrays_of::<i32>(n));
    assert_eq!(minimal(nested, |a| a.iter().any(|&x| x > 9)), vector(&[10]));
}

#[test]
fn a_spent_budget_rewinds_to_a_failure_at_once() {
    let mut tree =
        xps().arrays_of::<i32>([300, 300]).elements(1..).new_tree(&mut runner(0)).unwrap();
    let first = tree.current();
    assert!(tree.simplify());
    assert_ne!(tree.current(), first);
    assert!((0..9).take_while(|_| tree.complicate()).count() <= 2);
    assert_eq!(tree.current(), first);
}

#[test]
#[allow(clippy::result_large_err)]
fn a_regression_file_brings_the_failure_back() {
    let path: &str =
        format!("{}/regressions-{}.txt", env!("CARGO_TARGET_TMPDIR"), std::process::id()).leak();
    let run = |cases| {
        let persistence = Box::new(FileFailurePersistence::Direct(path));
        let config = ProptestConfig {
            cases,
            max_shrink_iters: 1024,
            failure_persistence: Some(persistence),
            source_file: Some(file!()),
            ..runner(0).config().clone()
        };
        TestRunner::new(config).run(&vectors(), |a| {
            prop_assert!(a.iter().all(|&x| x <= 1000));
            Ok(())
        })
    };
    let results = [run(256), run(0)];
    std::fs::remove_file(path).unwrap();
    for result in results {
        assert!(matches!(result, Err(TestError::Fail(_, a)) if a == vector(&[1001])));
    }
}
