use std::collections::HashSet;

use ndarray::{ArrayD, Ix2, arr1, arr2, s};
use num_complex::Complex64;
use proptest::prelude::*;
use xpcheck::{DType, Layout, Shape, composite, foreign, strategies::Elements};

use crate::support::{host, minimal, shrunk, xps};

const SEEDS: u64 = 200;

#[track_caller]
fn challenge<S: Strategy>(
    strategy: S,
    fails: impl Fn(&S::Value) -> bool,
    is_smallest: impl Fn(&S::Value) -> bool,
) {
    let runs: Vec<_> = (0..SEEDS).filter_map(|seed| shrunk(&strategy, seed, &fails)).collect();
    let misses: Vec<_> =
        runs.iter().map(|run| &run.0).filter(|value| !is_smallest(value)).collect();
    let mut calls: Vec<_> = runs.iter().map(|run| run.1).collect();
    calls.sort_unstable();
    let (smallest, median) = (runs.len() - misses.len(), calls[calls.len() / 2]);
    println!(
        "{}: smallest {smallest} of {SEEDS}, median {median} calls",
        std::thread::current().name().unwrap()
    );
    assert!(
        smallest as u64 * 100 >= SEEDS * 98,
        "found {}, ended at {:?}",
        runs.len(),
        misses.first()
    );
    assert!(median <= 60, "median of {median} calls");
}

fn shapes(dims: std::ops::RangeInclusive<usize>, side: usize) -> xpcheck::strategies::ArrayShapes {
    xps().array_shapes().dims(dims).sides(1..=side)
}

fn weight(array: &ArrayD<i32>) -> u64 {
    array.iter().map(|value| u64::from(value.unsigned_abs())).sum()
}

fn matrix(array: &ArrayD<i32>) -> ndarray::ArrayView2<'_, i32> {
    array.view().into_dimensionality::<Ix2>().unwrap()
}

#[test]
fn nan() {
    challenge(
        xps().arrays_of::<f64>(shapes(1..=4, 8)),
        |a| a.iter().any(|x| x.is_nan()),
        |a| a.shape() == [1],
    );
}

#[test]
fn threshold() {
    let arrays = xps().arrays_of::<i32>(shapes(1..=4, 8));
    challenge(arrays, |a| a.iter().any(|&x| x > 1000), |a| a == arr1(&[1001]).into_dyn());
}

#[test]
fn duplicate() {
    let repeats = |a: &ArrayD<i32>| {
        let mut seen = HashSet::new();
        a.iter().any(|&x| x != 0 && !seen.insert(x))
    };
    challenge(xps().arrays_of::<i32>(shapes(1..=4, 8)), repeats, |a| a == arr1(&[1, 1]).into_dyn());
}

#[test]
fn asymmetric() {
    let squares = composite(|draw| draw.integer(1..=8).map(|n| Shape::from([n, n])));
    challenge(xps().arrays_of::<i32>(squares), |a| a != a.t(), |a| a.len() == 4 && weight(a) == 1);
}

#[test]
fn tail() {
    let arrays = xps().arrays_of::<i32>(shapes(1..=1, 100));
    challenge(arrays, |a| a.len() > 16 && a[a.len() - 1] != 0, |a| a.len() == 17 && weight(a) == 1);
}

#[test]
fn interior() {
    let negative = |a: &ArrayD<i32>| a.slice(s![1.., 1..]).iter().any(|&x| x < 0);
    challenge(xps().arrays_of::<i32>(shapes(2..=2, 8)), negative, |a| {
        a.len() == 4 && weight(a) == 1
    });
}

#[test]
fn commute() {
    let pairs = composite(|draw| {
        let n = draw.integer(1..=6)?;
        let matrices = xps().arrays_of::<i32>([n, n]).elements(-100..=100);
        Ok((draw.from(&matrices)?, draw.from(&matrices)?))
    });
    challenge(
        pairs,
        |(a, b)| matrix(a).dot(&matrix(b)) != matrix(b).dot(&matrix(a)),
        |(a, b)| a.len() == 4 && weight(a) + weight(b) == 2,
    );
}

#[test]
fn needle() {
    let arrays = xps().arrays_of::<i32>(shapes(2..=2, 100)).elements(0..=10_000);
    challenge(
        arrays,
        |a| a.iter().any(|x| (5000..=5100).contains(x)),
        |a| a == arr2(&[[5000]]).into_dyn(),
    );
}

#[test]
fn descent() {
    let descends = |a: &ArrayD<i32>| a.iter().zip(a.iter().skip(1)).any(|(x, y)| x > y);
    challenge(xps().arrays_of::<i32>(shapes(1..=3, 20)), descends, |a| {
        a.shape() == [2] && weight(a) == 1
    });
}

#[test]
fn both_signs() {
    let both = |a: &ArrayD<i32>| a.iter().any(|&x| x > 0) && a.iter().any(|&x| x < 0);
    challenge(xps().arrays_of::<i32>(shapes(1..=4, 8)), both, |a| {
        a.shape() == [2] && weight(a) == 2
    });
}

#[test]
fn large_sum() {
    let arrays = xps().arrays_of::<i32>(shapes(1..=2, 30)).elements(0..=1000);
    challenge(arrays, |a| a.sum() > 700, |a| a == arr1(&[701]).into_dyn());
}

#[test]
fn float_threshold() {
    let arrays = xps().arrays_of::<f32>(shapes(1..=3, 8));
    challenge(arrays, |a| a.iter().any(|&x| x > 100.5), |a| a == arr1(&[101.0]).into_dyn());
}

#[test]
fn odd_and_large() {
    let arrays = xps().arrays_of::<i64>(shapes(1..=2, 8));
    challenge(
        arrays,
        |a| a.iter().any(|&x| x > 100 && x % 2 == 1),
        |a| a == arr1(&[101]).into_dyn(),
    );
}

#[test]
fn one_element_of_a_million() {
    let sides =
        composite(|draw| Ok(Shape::from([draw.integer(1..=1000)?, draw.integer(1..=1000)?])));
    let arrays = xps().arrays_of::<i32>(sides).elements(0..=10_000_000);
    let found = minimal(arrays, |a| a.iter().any(|&x| x == 7_654_321));
    assert_eq!(found, arr2(&[[7_654_321]]).into_dyn());

    let fixed = xps().arrays_of::<i32>([1000, 1000]).elements(0..=10_000_000);
    let (found, calls) = shrunk(&fixed, 0, |a| a.iter().any(|&x| x == 7_654_321)).unwrap();
    assert_eq!(found.iter().filter(|&&x| x != 0).collect::<Vec<_>>(), [&7_654_321]);
    assert!(calls < 100, "{calls} calls");
}

#[test]
fn floats_end_at_round_values() {
    let least = |fails: fn(f64) -> bool| {
        minimal(Elements::of(DType::Float64), |x| fails(x.to_f64())).to_f64()
    };
    assert_eq!(least(|x| x > 0.1 && x < 0.2), 0.125);
    assert_eq!(least(|x| x.fract().abs() > 0.0), 0.5);
    assert_eq!(least(|x| x < -1e300), -(2f64.powi(997)));
    assert_eq!(least(|x| !x.is_finite()), f64::INFINITY);
    assert_eq!(least(f64::is_subnormal), f64::MIN_POSITIVE / 2.0);
    assert_eq!(least(f64::is_sign_negative).to_bits(), (-0f64).to_bits());
}

#[test]
fn complex_parts_shrink_apart() {
    let found =
        minimal(xps().arrays_of::<Complex64>(shapes(1..=2, 5)), |a| a.iter().any(|z| z.im < -2.5));
    assert_eq!(found, arr1(&[Complex64::new(0.0, -3.0)]).into_dyn());
}

#[test]
fn dtype_and_layout_shrink_unless_they_matter() {
    let arrays = host().arrays(host().scalar_dtypes(), shapes(1..=3, 5)).layout(true);
    let any = minimal(arrays.clone(), |a| a.size() > 1);
    assert_eq!(
        (any.dtype(), any.layout(), &any.shape()[..]),
        (DType::Bool, &Layout::Contiguous, &[2][..])
    );
    let needed = minimal(arrays, |a| {
        a.dtype().is_floating() && matches!(a.layout(), Layout::Reversed { .. })
    });
    assert_eq!((needed.dtype(), &needed.shape()[..]), (DType::Float32, &[1][..]));
}

#[test]
fn unique_arrays_end_at_the_simplest_values() {
    let found = minimal(xps().arrays_of::<i32>(shapes(1..=1, 50)).unique(true), |a| a.len() >= 5);
    assert_eq!(weight(&found), 6);
}

#[test]
fn filled_arrays_end_at_the_fill() {
    assert_eq!(
        minimal(xps().arrays_of::<i32>(4).fill(Just(7)), |_| true),
        arr1(&[7; 4]).into_dyn()
    );
}

#[test]
fn foreign_elements_shrink_by_their_own_trees() {
    let arrays = xps().arrays_of::<i32>(shapes(1..=2, 9)).elements((0..1000).prop_map(|x| 3 * x));
    assert_eq!(minimal(arrays, |a| a.iter().any(|&x| x > 100)), arr1(&[102]).into_dyn());
}

#[test]
fn composite_lists_lose_their_innocent_items() {
    let lists = composite(|draw| {
        (0..draw.integer(0..=20)?)
            .map(|_| draw.integer(0..=1000))
            .collect::<xpcheck::Result<Vec<i32>>>()
    });
    assert_eq!(minimal(lists, |list| list.iter().any(|&x| x >= 990)), [990]);
}

#[test]
fn composite_shrinks_foreign_strategies() {
    let pairs = composite(|draw| Ok((draw.from(&(0..1000))?, draw.from(&foreign("[a-z]{0,9}"))?)));
    assert_eq!(minimal(pairs, |(n, text)| *n > 36 && !text.is_empty()), (37, "a".to_string()));
}

#[test]
fn many_distinct_values_end_as_a_count() {
    let distinct = |a: &ArrayD<i32>| a.iter().collect::<HashSet<_>>().len();
    let found = minimal(xps().arrays_of::<i32>(20_000), |a| distinct(a) > 19_000);
    let counting = found.iter().zip(1..).filter(|&(&value, count)| value == count).count();
    assert!(counting > 18_000, "{found:?}");
}

#[test]
fn a_large_fixed_shape_keeps_only_its_guilty_elements() {
    let ends = |bound, fails: fn(&ArrayD<i32>) -> bool, guilty, most_calls| {
        let arrays = xps().arrays_of::<i32>([70, 70]).elements(0..=bound);
        for seed in 0..20 {
            let (found, calls) = shrunk(&arrays, seed, fails).unwrap();
            let left = found.iter().filter(|&&value| value != 0).count();
            assert!(left == guilty && calls <= most_calls, "seed {seed}: {left} after {calls}");
        }
    };
    ends(10_000, |a| a.iter().any(|value| (2000..7000).contains(value)), 1, 60);
    ends(100, |a| a.sum() > 1000, 11, 400);
}
