//! The matrix strategies keep their constraints, also while shrinking, and are varied.

use std::cell::Cell;

use ndarray::{Array1, Array2};
use num_complex::Complex64;
use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestError, TestRunner},
};
use xpcheck::{
    DType, HostArray,
    engine::{Generate, composite},
    strategies::{Matrices, matrices},
};

type Matrix = Array2<Complex64>;

const FLOATING: [DType; 6] = [
    DType::Float16,
    DType::BFloat16,
    DType::Float32,
    DType::Float64,
    DType::Complex64,
    DType::Complex128,
];

fn members(stack: &HostArray) -> Vec<Matrix> {
    let &[.., rows, cols] = &stack.shape()[..] else { panic!("not a stack: {stack:?}") };
    let cells: Vec<_> = stack.iter().map(|value| value.to_complex()).collect();
    assert!(cells.iter().all(|cell| cell.is_finite()), "{stack:?}");
    let matrix = |cells: &[_]| Matrix::from_shape_vec((rows, cols), cells.to_vec()).unwrap();
    cells.chunks(rows * cols).map(matrix).collect()
}

fn adjoint(matrix: &Matrix) -> Matrix {
    matrix.t().mapv(|cell| cell.conj())
}

/// Sylvester's criterion: every pivot of an elimination without exchanges is positive.
fn is_positive_definite(mut matrix: Matrix) -> bool {
    (0..matrix.nrows()).all(|step| {
        let pivot_row = matrix.row(step).to_owned();
        for row in step + 1..matrix.nrows() {
            let factor = -matrix[(row, step)] / pivot_row[step];
            matrix.row_mut(row).scaled_add(factor, &pivot_row);
        }
        pivot_row[step].re > 0.0
    })
}

/// By another method than the strategy's: the Gram matrix stays positive-definite when its
/// largest eigenvalue over `limit²` is taken off the diagonal.
fn has_condition_within(matrix: &Matrix, limit: f64) -> bool {
    let tall = if matrix.nrows() >= matrix.ncols() { matrix.clone() } else { adjoint(matrix) };
    let largest = tall.iter().fold(0.0, |most: f64, cell| most.max(cell.norm()));
    let tall = tall.mapv(|cell| cell / largest);
    let gram = adjoint(&tall).dot(&tall);
    let length =
        |vector: &Array1<Complex64>| vector.iter().map(|it| it.norm_sqr()).sum::<f64>().sqrt();
    let mut vector = Array1::from_shape_fn(gram.nrows(), |at| Complex64::new(1.0, at as f64 + 0.3));
    for _ in 0..30 {
        vector = gram.dot(&vector) / length(&vector);
    }
    let floor = length(&vector) / (limit * limit) * 0.999;
    is_positive_definite(&gram - Matrix::eye(gram.nrows()) * floor)
}

fn runner(seed: u64) -> TestRunner {
    TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Checks fresh examples, and every step of shrinking them along with their side.
fn assert_always(
    constrain: fn(Matrices) -> Matrices,
    extra_rows: usize,
    holds: impl Fn(&Matrix) -> bool,
) {
    for (seed, dtype) in FLOATING.into_iter().enumerate() {
        let strategy = composite(move |draw| {
            let (count, side) = (draw.integer(1..=2)?, draw.integer(1..=6)?);
            draw.from(&constrain(matrices(dtype, [count, side + extra_rows, side])))
        });
        let check = |stack: HostArray| assert!(members(&stack).iter().all(&holds), "{stack:?}");
        let (mut runner, mut steps) = (runner(seed as u64), 0);
        for case in 0..100 {
            let mut tree = strategy.new_tree(&mut runner).unwrap();
            check(tree.current());
            for step in 0..if case < 10 { 60 } else { 0 } {
                if if step % 4 == 0 { tree.simplify() } else { tree.complicate() } {
                    check(tree.current());
                    steps += 1;
                }
            }
        }
        assert!(steps > 30, "only {steps} shrinking steps on {dtype}");
    }
}

#[test]
fn structures_hold() {
    assert_always(Matrices::symmetric, 0, |it| it == it.t());
    assert_always(Matrices::hermitian, 0, |it| *it == adjoint(it));
    let zero_where = |it: &Matrix, place: fn(&usize, &usize) -> bool| {
        it.indexed_iter().all(|((row, col), cell)| !place(&row, &col) || cell.norm() == 0.0)
    };
    assert_always(Matrices::lower_triangular, 1, |it| zero_where(it, usize::lt));
    assert_always(
        |it| it.upper_triangular().max_condition(50.0),
        0,
        |it| zero_where(it, usize::gt) && has_condition_within(it, 50.0),
    );
}

#[test]
fn bounds_hold_after_rounding() {
    assert_always(|it| it.invertible().max_condition(1e4), 0, |it| has_condition_within(it, 1e4));
    assert_always(|it| it.max_condition(1.5), 2, |it| has_condition_within(it, 1.5));
    assert_always(|it| it.max_condition(1.0), 0, |it| has_condition_within(it, 1.0));
    assert_always(
        |it| it.symmetric().max_condition(8.0),
        0,
        |it| it == it.t() && has_condition_within(it, 8.0),
    );
    assert_always(
        |it| it.positive_definite().max_condition(1e3),
        0,
        |it| {
            *it == adjoint(it) && is_positive_definite(it.clone()) && has_condition_within(it, 1e3)
        },
    );
}

#[test]
fn integer_matrices_take_a_structure() {
    for seed in 0..20 {
        let stack = matrices(DType::Int64, [4, 4]).symmetric().example(seed).unwrap();
        assert_eq!(stack, stack.permute_dims(&[1, 0]));
    }
}

#[test]
fn examples_are_dense_and_reach_the_bound() {
    let strategy = matrices(DType::Float32, [12, 12]).invertible().max_condition(1e4);
    let examples: Vec<_> =
        (0..200).flat_map(|seed| members(&strategy.example(seed).unwrap())).collect();
    let count = |test: &dyn Fn(&Matrix) -> bool| examples.iter().filter(|it| test(it)).count();
    assert!(count(&|it| it.iter().filter(|cell| cell.norm() > 0.0).count() > 130) > 120);
    assert!(count(&|it| !has_condition_within(it, 1e3)) > 10);
    assert!(count(&|it| has_condition_within(it, 10.0)) > 10);
    assert!(count(&|it| it[(0, 0)].norm() == 0.0) > 10);
}

#[test]
fn failures_shrink_to_small_matrices() {
    let minimal = |seed, constrain: fn(Matrices) -> Matrices, fails: fn(&Matrix) -> bool| {
        let strategy = composite(move |draw| {
            let side = draw.integer(1..=8)?;
            draw.from(&constrain(matrices(DType::Float64, [side, side])))
        });
        let calls = Cell::new(0);
        let outcome = runner(seed).run(&strategy, |stack| {
            let failed = fails(&members(&stack)[0]);
            calls.set(calls.get() + usize::from(failed || calls.get() > 0));
            prop_assert!(!failed);
            Ok(())
        });
        let Err(TestError::Fail(_, smallest)) = outcome else { panic!("no failure") };
        assert!(calls.get() < 200, "{} calls", calls.get());
        smallest
    };
    for seed in 0..10 {
        assert_eq!(minimal(seed, Matrices::invertible, |_| true).to_string(), "[[1.0]]");
        let coupled = |it: &Matrix| it.nrows() > 1 && it[(1, 0)].norm() > 0.0;
        let smallest = minimal(seed, Matrices::positive_definite, coupled);
        assert_eq!(smallest.to_string(), "[[2.0, 1.0], [1.0, 2.0]]");
    }
}

#[test]
fn impossible_constraints_are_errors() {
    let square = || matrices(DType::Float32, [3, 3]);
    for (strategy, message) in [
        (matrices(DType::Float32, [3]), "shape (3,) holds no matrix"),
        (matrices(DType::Float32, [2, 3]).invertible(), "shape (2, 3) is not square"),
        (matrices(DType::Int8, [2, 2]).positive_definite(), "use a floating-point dtype"),
        (matrices(DType::Float32, [1 << 15, 1 << 15]), "past the limit"),
        (square().max_condition(0.5), "max_condition=0.5"),
        (square().max_condition(f64::NAN), "max_condition=NaN"),
        (square().symmetric().upper_triangular(), "keep one of the two"),
    ] {
        let error = strategy.example(0).unwrap_err();
        assert!(error.is_invalid() && error.to_string().contains(message), "{error}");
    }
}
