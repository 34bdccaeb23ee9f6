//! Eigenvalues, in any order, and eigenvectors, of any sign or phase.

use num_complex::Complex64;

use super::{
    inputs::Needs,
    relation::{Relation, Term, satisfying},
    stack::{self, Member, Stack, near},
};
use crate::{
    array::{Call, Matrix},
    ops::Op,
    verdict::Expected,
};

pub fn ops() -> Vec<Op> {
    vec![
        Needs::Square.op("eig").since(2025).reference(|call, _| general(call, true)),
        Needs::Square.op("eigvals").since(2025).reference(|call, _| general(call, false)),
        Needs::Hermitian.op("eigh").reference(|call, _| hermitian(call, true)),
        // The eigenvalues add up to the trace.
        Needs::Hermitian.op("eigvalsh").reference(|call, _| hermitian(call, false)).gradient(
            |call, _| {
                stack::gradient(call, &|stack, _| {
                    Some(near(
                        &Matrix::eye(stack.rows, stack.rows),
                        1.0,
                        4.0 * stack.rounding(),
                        0.0,
                    ))
                })
            },
        ),
    ]
}

fn form(values: Expected, vectors: Option<Expected>) -> Expected {
    match vectors {
        Some(vectors) => Expected::record([("eigenvalues", values), ("eigenvectors", vectors)]),
        None => values,
    }
}

/// `x · vectors = vectors · diag(values)`.
fn residual(stack: &Stack, vectors: Term, bound: f64) -> Relation {
    let stretched = vectors.clone().times(Term::Diagonal(0, [stack.rows; 2]));
    Relation::new("residual", Term::Input.times(vectors), stretched, bound)
}

fn hermitian(call: &Call, with_vectors: bool) -> Option<Expected> {
    let stack = Stack::square(call)?;
    let n = stack.rows;
    let vectors = with_vectors.then(|| stack.any(stack.dtype, &[n, n]));
    let form = form(stack.any(stack.dtype.real(), &[n]), vectors);
    Some(satisfying(stack, form, move |stack, member| match with_vectors {
        _ if member.unit != member.unit.adjoint() => Vec::new(),
        true => vec![
            residual(stack, Term::Factor(1), member.error),
            Relation::orthonormal(stack, Term::Factor(1), n),
        ],
        false => {
            let known = Term::Known(hermitian_eigenvalues(&member.unit));
            vec![Relation::new("eigenvalues", Term::Sorted(0), known, member.error)]
        }
    }))
}

/// In descending order. Once shifted past zero, they are singular values.
fn hermitian_eigenvalues(matrix: &Matrix) -> Vec<Complex64> {
    let (mut shifted, shift) = (matrix.clone(), matrix.frobenius());
    (0..matrix.rows).for_each(|step| shifted[(step, step)] += shift);
    shifted.singular_values().into_iter().map(|value| (value - shift).into()).collect()
}

/// The standard calls these eigenvectors orthogonal too, which only a normal matrix allows.
fn general(call: &Call, with_vectors: bool) -> Option<Expected> {
    let stack = Stack::square(call)?;
    let (n, dtype) = (stack.rows, stack.dtype.complex());
    let form = form(stack.any(dtype, &[n]), with_vectors.then(|| stack.any(dtype, &[n, n])));
    Some(satisfying(stack, form, move |stack, member| {
        let mut relations = vec![power_sums(member)];
        if with_vectors {
            // LAPACK first balances the matrix, and is stable only for the balanced one.
            let bound = 4.0 * member.error * (n as f64).sqrt() * imbalance(&member.unit);
            relations.push(residual(stack, Term::UnitColumns(Box::new(Term::Factor(1))), bound));
        }
        relations
    }))
}

/// How much a diagonal scaling that evens out the entries can magnify an error.
fn imbalance(matrix: &Matrix) -> f64 {
    let sizes = matrix.cells.iter().map(|cell| cell.l1_norm()).filter(|&size| size > 0.0);
    let (rows, cols) = (matrix.row_lengths(), matrix.transpose().row_lengths());
    let even = rows.iter().zip(&cols).all(|(row, col)| *row < 2.0 * col && *col < 2.0 * row);
    if even { 1.0 } else { (matrix.largest() / sizes.fold(1.0, f64::min)).clamp(1.0, 1e100) }
}

/// The `k`-th powers of the eigenvalues add up to the trace of the `k`-th power. Unlike a single
/// eigenvalue, which may be very sensitive, such a sum moves no more than the matrix does.
fn power_sums(member: &Member) -> Relation {
    let n = member.unit.rows;
    let count = n.min(if n <= 9 { 4 } else { 2 });
    let mut power = member.unit.clone();
    let mut traces = Vec::new();
    for k in 1..=count {
        traces.push(power.trace());
        if k < count {
            power = power.times(&member.unit);
        }
    }
    let norm = (member.unit.frobenius() + member.error).max(1.0);
    let bound = count as f64 * (n as f64).sqrt() * member.error * norm.powi(count as i32 - 1);
    Relation::new("eigenvalues", Term::PowerSums(0, count), Term::Known(traces), bound)
}
