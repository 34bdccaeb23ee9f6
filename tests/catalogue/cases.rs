//! What the generators reach, and that references cope with all of it.

use std::collections::HashSet;

use xpcheck::{
    DType, DTypeSet, HostArray, Layout, Scalar,
    array::Call,
    engine::Fresh,
    ops::{self, Op, Scope, Version},
    verdict::{Accept, Expected, judge},
};

pub fn calls<'a>(op: &'a Op, scope: &'a Scope, count: u64) -> impl Iterator<Item = Call> + 'a {
    (0..count).filter_map(|seed| match op.generate(&mut Fresh::new(seed), scope) {
        Err(error) if error.is_rejection() => None,
        call => Some(call.unwrap_or_else(|error| panic!("{}, seed {seed}: {error}", op.name))),
    })
}

#[test]
fn every_op_has_a_verdict_on_its_own_cases() {
    let scope = Scope { max_size: 300, ..Scope::default() };
    for op in ops::catalogue() {
        let mut specified = 0;
        for call in calls(op, &scope, 100) {
            let expected = op.expected(&call, &scope);
            // Writing it out runs the slow rule on the first elements.
            assert!(!expected.to_string().is_empty());
            specified += usize::from(!matches!(expected, Expected::Unspecified));
            op.expected_gradient(&call, &scope);
        }
        assert!(specified >= 60, "{} has a verdict on {specified} of 100 cases", op.name);
    }
}

#[test]
fn cases_reach_every_dtype_size_and_layout() {
    let scope = Scope::default();
    let calls: Vec<_> = calls(ops::find("equal").unwrap(), &scope, 2000).collect();
    let arrays: Vec<_> = calls.iter().flat_map(Call::arrays).collect();
    assert_eq!(arrays.iter().map(|array| array.dtype()).collect::<DTypeSet>(), DTypeSet::ALL);
    for sizes in [0..1, 1..2, 17..18, 256..257, 1000..2000, 4096..9000, 65536..1 << 17] {
        assert!(arrays.iter().any(|array| sizes.contains(&array.size())), "{sizes:?}");
    }
    assert!(arrays.iter().filter(|array| array.size() <= 64).count() * 2 > arrays.len());
    let layouts = arrays.iter().map(|array| std::mem::discriminant::<Layout>(array.layout()));
    assert_eq!(layouts.collect::<HashSet<_>>().len(), 7);
    for place in 0..2 {
        assert!(calls.iter().any(|call| call.args[place].as_scalar().is_some()));
    }
}

#[test]
fn cases_stay_inside_the_scope() {
    let dtypes = DTypeSet::of(&[DType::Int8, DType::UInt8, DType::Float32]);
    let scope = Scope { dtypes, max_size: 50, api_version: Version(2023), ..Scope::default() };
    for call in calls(ops::find("add").unwrap(), &scope, 300) {
        let arrays = call.arrays();
        assert_eq!(arrays.len(), 2, "functions take Python scalars from 2024.12 on");
        assert!(dtypes.contains(arrays[0].dtype().promote(arrays[1].dtype()).unwrap()));
        assert!(arrays.iter().all(|array| array.size() <= 50));
    }
    let scope = Scope { left_out: vec!["min".into()], ..scope };
    assert!(calls(ops::find("clip").unwrap(), &scope, 100).all(|call| call.kwargs.is_empty()));
}

#[test]
fn a_pool_repeats_structures_with_fresh_values() {
    let scope = Scope { shape_pool: Some(0), max_size: 1000, ..Scope::default() };
    let (mut structures, mut values) = (HashSet::new(), HashSet::new());
    for call in calls(ops::find("add").unwrap(), &scope, 500) {
        let arrays = call.arrays();
        structures
            .insert(arrays.iter().map(|x| (x.dtype(), x.shape().clone())).collect::<Vec<_>>());
        values.insert(format!("{call:?}"));
    }
    assert!((30..=64).contains(&structures.len()), "{}", structures.len());
    assert!(values.len() > 400);
}

#[test]
fn every_pool_scales_matrices_to_the_edge_of_overflow() {
    for pool in 0..8 {
        let scope = Scope { shape_pool: Some(pool), ..Scope::default() };
        let (mut structures, mut huge) = (HashSet::new(), HashSet::new());
        for call in calls(ops::find("linalg.cholesky").unwrap(), &scope, 1000) {
            let x = call.arrays()[0];
            structures.insert((x.dtype(), x.shape().clone()));
            let most = x.dtype().float_info().unwrap().max;
            huge.extend(x.iter().any(|entry| entry.to_f64() > most / 2.0).then(|| x.dtype()));
        }
        assert!(structures.len() <= 64 && huge.len() >= 3, "pool {pool}: {huge:?}");
    }
}

#[test]
fn the_screen_agrees_with_high_precision() {
    let scope = Scope { dtypes: DType::Complex128.into(), max_size: 4, ..Scope::default() };
    let elementwise = ops::catalogue().iter().filter(|op| op.chapter == "Elementwise functions");
    for op in elementwise.filter(|op| op.fits(&scope)) {
        for call in calls(op, &scope, 150) {
            let expected = op.expected(&call, &scope);
            let array = expected.arrays()[0];
            let centers = (0..array.shape.size()).map(|position| match array.accept(position) {
                Accept::Within { center, .. } => Some(Scalar::from(center)),
                _ => None,
            });
            let Some(centers) = centers.collect::<Option<Vec<_>>>() else { continue };
            let dtype = array.dtypes.iter().next().unwrap();
            let judgement = judge(
                &expected,
                &HostArray::from_scalars(dtype, array.shape.clone(), centers).into(),
            );
            let close = op.name == "pow" || judgement.worst_ulps <= Some(6.0);
            assert!(close && judgement.unjudged == 0, "{call:?}: {judgement:?}");
        }
    }
}

#[test]
fn cases_reach_the_inputs_on_which_short_cuts_fail() {
    let scope = Scope { max_size: 300, ..Scope::default() };
    let count = |op, test: &dyn Fn(&Call) -> Option<bool>| {
        calls(ops::find(op).unwrap(), &scope, 1000).filter(|call| test(call) == Some(true)).count()
    };
    let holds = |call: &Call, value: f64| {
        Some(call.args[0].as_array()?.as_slice::<f64>()?.contains(&value))
    };
    assert!(count("round", &|call| holds(call, 0.5f64.next_down())) >= 4);
    let root = |call: &Call| {
        let lone = call.args[1].as_array().filter(|y| y.size() == 1).map(|y| y.get(0));
        let has_minus_infinity =
            call.args[0].as_array()?.iter().any(|x| x == f64::NEG_INFINITY.into());
        Some(call.args[1].as_scalar().or(lone)? == 0.5.into() && has_minus_infinity)
    };
    assert!(count("pow", &root) >= 10);
    let told_apart_by_integers_only = |call: &Call| {
        let [x, y] = [0, 1].map(|place| call.args[place].as_array()?.as_slice::<u64>());
        Some(x?.iter().zip(y?).any(|(&x, &y)| x != y && x as f64 == y as f64))
    };
    assert!(count("less", &told_apart_by_integers_only) >= 3);
}
