//! The Cholesky and QR decompositions.

use super::{
    inputs::Needs,
    relation::{Relation, Term, satisfying},
    stack::{Member, Stack, near},
};
use crate::{
    array::Call,
    ops::{Op, Scope, cases, numerics::equal},
    verdict::{Accept, Expected, ExpectedArray},
};

pub fn ops() -> Vec<Op> {
    let (definite, full_rank) = (Needs::PositiveDefinite, Needs::FullRank);
    vec![
        definite.op("cholesky").keyword("upper", "False").reference(cholesky).generator(
            move |source, op, scope| {
                let call = definite.call(source, op, scope)?;
                cases::keyword(source, scope, call, "upper", |source| source.chance(0.8))
            },
        ),
        full_rank.op("qr").keyword("mode", "'reduced'").reference(qr).generator(
            move |source, op, scope| {
                let call = full_rank.call(source, op, scope)?;
                let modes = ["reduced", "complete", "complete", "complete"];
                cases::keyword(source, scope, call, "mode", |source| source.choose(&modes))
            },
        ),
    ]
}

/// No step of a Cholesky decomposition exceeds the largest entry, so any scale is judged.
fn cholesky(call: &Call, _: &Scope) -> Option<Expected> {
    let (stack, upper) = (Stack::square(call)?, call.flag("upper", false));
    let factor = |member: &Member| {
        let (lower, inverse) = (member.unit.cholesky()?, member.inverse()?);
        let bound = inverse.relative * lower.frobenius();
        let factor = if upper { lower.adjoint() } else { lower };
        let mut each = near(&factor, member.scale.sqrt(), bound, 0.0);
        for (row, col) in (0..stack.rows).flat_map(|row| (0..row).map(move |col| (row, col))) {
            each[if upper { row * stack.rows + col } else { col * stack.rows + row }] = equal(0.0);
        }
        (member.unit == member.unit.adjoint()).then_some(each)
    };
    let each = stack.each(stack.rows * stack.rows, &factor);
    let may_fail = each.iter().any(Accept::is_unspecified);
    let result = Expected::from(stack.array(stack.dtype, stack.with_sides(&[stack.rows; 2]), each));
    Some(if may_fail { result.or_raises() } else { result })
}

fn qr(call: &Call, _: &Scope) -> Option<Expected> {
    let stack = Stack::of(call)?;
    let (rows, cols) = (stack.rows, stack.cols);
    let complete = call.given("mode").and_then(|mode| mode.as_str()) == Some("complete");
    let inner = if complete { rows } else { rows.min(cols) };
    let judged = |stack: &Stack, member: &Member| stack.has_room(member.scale);
    let triangular = stack.each(inner * cols, &|member| {
        let entries = (0..inner * cols).map(|at| match (at / cols, at % cols) {
            (row, col) if row > col => equal(0.0),
            (row, col) if row == col && stack.dtype.is_complex() => {
                Accept::parts(Accept::Unspecified, equal(0.0))
            }
            _ => Accept::Unspecified,
        });
        judged(&stack, member).then(|| entries.collect())
    });
    let r = ExpectedArray::each(stack.dtype, stack.with_sides(&[inner, cols]), triangular);
    let fields = [("Q", stack.any(stack.dtype, &[rows, inner])), ("R", r.cause("triangle").into())];
    Some(satisfying(stack, Expected::record(fields), move |stack, member| {
        let product = Term::Factor(0).times(Term::Scaled(1));
        let relations = vec![
            Relation::new("residual", product, Term::Input, member.error),
            Relation::orthonormal(stack, Term::Factor(0), inner),
        ];
        if judged(stack, member) { relations } else { Vec::new() }
    }))
}
