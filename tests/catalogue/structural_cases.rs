//! What the generators of the ops that move, search and make arrays reach, and stay inside.

use std::collections::HashSet;

use xpcheck::{
    DType, DTypeSet, Layout,
    array::Call,
    ops::{self, Scope, Version},
};

use super::cases::calls;

/// How many of an op's first thousand cases pass a test.
fn reached(op: &str, test: impl Fn(&Call) -> Option<bool>) -> usize {
    calls(ops::find(op).unwrap(), &Scope::default(), 1000)
        .filter(|it| test(it) == Some(true))
        .count()
}

#[test]
fn cases_reach_the_corners_where_faults_live() {
    for (dtype, side, least) in [(DType::Int8, 256, 30), (DType::Int16, 1 << 15, 2)] {
        let wraps = reached("take", |call| {
            let (x, indices) = (call.array(0)?, call.array(1)?);
            let long = x.shape()[x.shape().axis(call.int_or("axis", 0)?)?] > side;
            Some(long && indices.dtype() == dtype && indices.iter().any(|it| it.to_int() < 0))
        });
        assert!(wraps >= least, "{dtype}: {wraps}");
    }
    let long_ties = reached("argsort", |call| {
        let x = call.array(0)?;
        Some(x.ndim() == 1 && x.size() > 32 && x.iter().skip(1).any(|it| it == x.get(0)))
    });
    let chunked = reached("argmax", |call| {
        let x = call.array(0)?;
        Some(
            x.ndim() > 1
                && call.given("axis").is_none()
                && matches!(x.layout(), Layout::Chunked { .. }),
        )
    });
    let lone_zero = reached("all", |call| {
        let x = call.array(0)?;
        Some(x.size() > 64 && x.iter().filter(|it| !it.to_bool()).count() == 1)
    });
    assert!(
        long_ties >= 30 && chunked >= 100 && lone_zero >= 8,
        "{long_ties} {chunked} {lone_zero}"
    );
}

#[test]
fn cases_leave_out_what_a_backend_lacks() {
    let left_out = ["axis", "copy", "descending", "device", "k", "keepdims", "sorter"];
    let scope = Scope {
        dtypes: DTypeSet::of(&[DType::Int32, DType::Float32]),
        api_version: Version(2023),
        max_size: 40,
        left_out: left_out.map(String::from).into(),
        boolean_indexing: false,
        data_dependent_shapes: false,
        ..Scope::default()
    };
    let ops = "__getitem__ __setitem__ argmax asarray concat eye repeat reshape roll searchsorted sort take tril where";
    for op in ops.split(' ').map(|name| ops::find(name).unwrap()) {
        for call in calls(op, &scope, 200) {
            assert!(call.kwargs.iter().all(|(name, _)| scope.allows(name)), "{call:?}");
            assert!(call.arrays().iter().all(|x| x.size() <= scope.max_size), "{call:?}");
            match &op.name[..] {
                "__getitem__" | "__setitem__" | "repeat" => {
                    assert!(call.args[1].arrays().is_empty())
                }
                "where" | "searchsorted" => assert_eq!(call.arrays().len(), call.args.len()),
                _ => {}
            }
        }
    }
}

#[test]
fn a_pool_keeps_the_shapes_of_results_few_where_values_decide_them() {
    let scope = Scope { shape_pool: Some(0), max_size: 300, ..Scope::default() };
    for op in ["unique_values", "nonzero"].map(|name| ops::find(name).unwrap()) {
        let (mut shapes, mut inputs) = (HashSet::new(), HashSet::new());
        for call in calls(op, &scope, 300) {
            shapes.insert(op.expected(&call, &scope).arrays()[0].shape.clone());
            inputs.insert(call.arrays()[0].data().as_bytes().to_vec());
        }
        assert!(shapes.len() <= 24 && inputs.len() > 100, "{} {}", shapes.len(), inputs.len());
    }
}
