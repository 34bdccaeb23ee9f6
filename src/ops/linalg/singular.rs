//! The singular value decomposition, and the rank and pseudo-inverse that follow from it.

use num_complex::Complex64;
use rand::RngExt;

use super::{
    inputs::{Needs, laid_out},
    relation::{Relation, Term, satisfying},
    stack::{self, Member, Stack, near},
};
use crate::{
    DType, HostArray, Result, Scalar, Shape,
    array::{Call, Data, Matrix, Value},
    engine::Source,
    ops::{Op, Scope, cases, numerics::number},
    strategies::Elements,
    verdict::{Accept, Expected},
};

pub fn ops() -> Vec<Op> {
    let op = |name| Needs::Nothing.op(name);
    let truncating = |name| op(name).keyword("rtol", "None").generator(truncation_case);
    vec![
        op("svd").keyword("full_matrices", "True").reference(svd).generator(|source, op, scope| {
            let call = Needs::Nothing.call(source, op, scope)?;
            cases::keyword(source, scope, call, "full_matrices", |source| source.chance(0.2))
        }),
        op("svdvals").reference(svdvals).gradient(|call, _| stack::gradient(call, &polar_factor)),
        truncating("matrix_rank").reference(matrix_rank),
        truncating("pinv").reference(pinv),
    ]
}

fn svdvals(call: &Call, _: &Scope) -> Option<Expected> {
    let stack = Stack::of(call)?;
    let values = stack.result(stack.dtype.real(), &[stack.rows.min(stack.cols)], &|member| {
        let near = |value: f64| Accept::within(value * member.scale, member.error * member.scale);
        stack
            .is_finite(member)
            .then(|| member.unit.singular_values().into_iter().map(near).collect())
    });
    Some(stack.lenient(values))
}

fn svd(call: &Call, _: &Scope) -> Option<Expected> {
    let stack = Stack::of(call)?;
    let (rows, cols, count) = (stack.rows, stack.cols, stack.rows.min(stack.cols));
    let full = call.flag("full_matrices", true);
    let [left, right] = if full { [rows, cols] } else { [count; 2] };
    let form = Expected::record([
        ("U", stack.any(stack.dtype, &[rows, left])),
        ("S", stack.any(stack.dtype.real(), &[count])),
        ("Vh", stack.any(stack.dtype, &[right, cols])),
    ]);
    Some(satisfying(stack, form, move |stack, member| {
        let product =
            Term::Factor(0).times(Term::Diagonal(1, [left, right])).times(Term::Factor(2));
        let known = member.unit.singular_values().into_iter().map(Complex64::from).collect();
        vec![
            Relation::new("residual", product, Term::Input, member.error),
            Relation::new("singular-values", Term::Row(1), Term::Known(known), member.error),
            Relation::orthonormal(stack, Term::Factor(0), left),
            Relation::orthonormal(stack, Term::Factor(2).adjoint(), right),
        ]
    }))
}

/// A matrix as the sum over `i` of `conj(rotations[i])ᵀ · rows[i]`, or the adjoint of that.
struct Decomposition {
    /// Orthogonal rows, whose lengths are the singular values.
    rows: Matrix,
    rotations: Matrix,
    values: Vec<f64>,
    is_adjoint: bool,
}

impl Decomposition {
    fn of(matrix: &Matrix) -> Self {
        let is_adjoint = matrix.rows > matrix.cols;
        let mut rows = if is_adjoint { matrix.adjoint() } else { matrix.clone() };
        let mut rotations = Matrix::eye(rows.rows, rows.rows);
        rows.orthogonalise_rows(Some(&mut rotations));
        Self { values: rows.row_lengths(), rows, rotations, is_adjoint }
    }

    /// The matrix with each singular value times a weight that depends on it.
    fn weighted(&self, weight: impl Fn(f64) -> f64) -> Matrix {
        let weights: Vec<_> = self.values.iter().map(|&value| weight(value)).collect();
        let rows =
            Matrix::from_fn(self.rows.rows, self.rows.cols, |i, j| self.rows[(i, j)] * weights[i]);
        let sum = self.rotations.adjoint().times(&rows);
        if self.is_adjoint { sum.adjoint() } else { sum }
    }
}

/// The gradient of the sum of the singular values, where none of them is zero.
pub fn polar_factor(_: &Stack, member: &Member) -> Option<Vec<Accept>> {
    let parts = Decomposition::of(&member.unit);
    let change = member.error / parts.values.iter().copied().reduce(f64::min)?;
    (change < 0.1).then(|| near(&parts.weighted(f64::recip), 1.0, 4.0 * change, 0.0))
}

fn truncation_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let shape = Needs::Nothing.shape(source, scope)?;
    let stack = Shape::from(&shape[..shape.len() - 2]);
    let x = match source.chance(0.15)? {
        true => graded_diagonal(source, scope, dtype, shape)?,
        false => Needs::Nothing.array(source, scope, dtype, shape)?,
    };
    cases::keyword(source, scope, op.call().arg(x), "rtol", |source| {
        Ok(match source.weighted(&[6, 3 * u32::from(scope.dtypes.contains(dtype.real())), 1])? {
            0 => source.choose(&[0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-8, 0.0])?.into(),
            1 => {
                let shape = cases::broadcastable(source, scope, &stack)?;
                let domain = Elements::of(dtype.real()).min_value(0.0).max_value(0.75).domain()?;
                let data = source.block(&shape, &domain, false, &mut |rng| {
                    let values = (0..shape.size()).map(|_| 0.5f64.powi(rng.random_range(1..=14)));
                    Data::from_scalars(dtype.real(), values.map(Scalar::Float))
                })?;
                HostArray::new(shape, data).into()
            }
            _ => Value::None,
        })
    })
}

/// Diagonal matrices whose singular values are exact, and lie on both sides of the default cut.
fn graded_diagonal(
    source: &mut dyn Source,
    scope: &Scope,
    dtype: DType,
    shape: Shape,
) -> Result<HostArray> {
    let (rows, cols) = (shape[shape.len() - 2], shape[shape.len() - 1]);
    let precision = dtype.float_info().map_or(0, |info| info.precision as i32);
    let domain = Elements::of(dtype).min_value(0.0).max_value(1.0).domain()?;
    let mut data = source.block(&shape, &domain, false, &mut |rng| {
        let values = (0..shape.size()).map(|_| match rng.random() {
            true => 1.0,
            false => 0.5f64.powi(precision + rng.random_range(-14..=8)),
        });
        Data::from_scalars(dtype, values.map(Scalar::Float))
    })?;
    let off_diagonal = (0..data.len()).filter(|at| at / cols % rows != at % cols);
    off_diagonal.for_each(|at| data.set(at, Scalar::Int(0)));
    laid_out(source, scope, HostArray::new(shape, data))
}

/// Where a call cuts one matrix's singular values off.
struct Cut {
    /// A value at most this is surely dropped.
    dropped: f64,
    /// A value above this is surely kept.
    kept: f64,
}

impl Cut {
    fn new(stack: &Stack, member: &Member, largest: f64, rtol: f64) -> Self {
        let (unit, cut) = (&member.unit, rtol * largest);
        let is_diagonal =
            |at: usize| at / unit.cols == at % unit.cols || unit.cells[at] == Complex64::ZERO;
        // The default cut lies within the backward error, but a diagonal needs no arithmetic.
        // The standard says "approximately", which is given a factor of 4.
        if stack.is_clear_of_underflow(member) && (0..unit.cells.len()).all(is_diagonal) {
            let noise = 2.0 * stack.format.eps * largest;
            let kept = (cut + 2.0 * member.error).min(4.0 * cut + noise);
            return Self { dropped: (cut - 2.0 * member.error).max(cut / 4.0), kept };
        }
        Self { dropped: cut - 2.0 * member.error, kept: cut + 2.0 * member.error }
    }
}

/// A result with these sides for each matrix, from the matrix and its relative tolerance.
fn truncated(
    call: &Call,
    stack: &Stack,
    dtype: DType,
    sides: &[usize],
    rule: &dyn Fn(&Member, f64) -> Option<Vec<Accept>>,
) -> Option<Expected> {
    let default = stack.rows.max(stack.cols) as f64 * stack.format.eps;
    let tolerances: Vec<_> = match call.given("rtol") {
        Some(Value::Array(rtol)) => {
            stack.shape.broadcast(rtol.shape()).filter(|shape| *shape == stack.shape)?;
            rtol.broadcast_to(&stack.shape).iter().map(Scalar::to_f64).collect()
        }
        _ => vec![number(call, "rtol").unwrap_or(default); stack.members.len()],
    };
    let each = stack.members.iter().zip(tolerances).flat_map(|(member, rtol)| {
        let judged = member.as_ref().filter(|member| stack.has_room(member.scale));
        let unjudged = || vec![Accept::Unspecified; Shape::from(sides).size()];
        judged.and_then(|member| rule(member, rtol)).unwrap_or_else(unjudged)
    });
    let result = stack.array(dtype, stack.with_sides(sides), each.collect());
    Some(stack.lenient(result))
}

fn matrix_rank(call: &Call, scope: &Scope) -> Option<Expected> {
    let stack = Stack::of(call)?;
    truncated(call, &stack, scope.defaults.integer, &[], &|member, rtol| {
        let values = member.unit.singular_values();
        let cut = Cut::new(&stack, member, values.first().copied().unwrap_or(0.0), rtol);
        let above = |limit: f64| values.iter().filter(|&&value| value > limit).count() as i128;
        Some(vec![Accept::one_of((above(cut.kept)..=above(cut.dropped)).map(Scalar::Int))])
    })
}

fn pinv(call: &Call, _: &Scope) -> Option<Expected> {
    let stack = Stack::of(call)?;
    truncated(call, &stack, stack.dtype, &[stack.cols, stack.rows], &|member, rtol| {
        let parts = Decomposition::of(&member.unit);
        let values = parts.values.iter().copied();
        let cut = Cut::new(&stack, member, values.clone().fold(0.0, f64::max), rtol);
        let least_kept = values.clone().filter(|&it| it > cut.kept).fold(f64::INFINITY, f64::min);
        let most_dropped = values.clone().filter(|&it| it <= cut.kept).reduce(f64::max);
        let gap = least_kept - most_dropped.unwrap_or(0.0);
        let decided = most_dropped.is_none_or(|value| value <= cut.dropped);
        let reach = (least_kept * member.scale).recip();
        (decided && gap > 4.0 * member.error && stack.has_room(reach)).then(|| {
            let inverse = parts.weighted(|it| if it > cut.kept { (it * it).recip() } else { 0.0 });
            let bound = 4.0 * member.error / (least_kept * gap);
            let flushed = 4.0 * stack.cols as f64 * stack.format.tiny;
            near(&inverse.adjoint(), member.scale.recip(), bound, flushed)
        })
    })
}
