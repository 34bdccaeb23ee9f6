//! Solutions, inverses and powers, judged by their forward error.

use num_complex::Complex64;

use super::{
    inputs::{DTYPES, Needs},
    stack::{self, Inverse, Member, Stack, near},
};
use crate::{
    HostArray, Result, Shape,
    array::{Call, Matrix},
    engine::Source,
    ops::{
        Op, Scope, cases,
        linear_algebra::{broadcast_stacks, joined, operand_dtypes, operands, side},
        numerics::{Terms, gradient_by, is_differentiable},
    },
    verdict::{Accept, Expected},
};

pub fn ops() -> Vec<Op> {
    let inv = Needs::Invertible.op("inv");
    let solve = Op::new("linalg.solve").array("x1").array("x2").dtypes(DTYPES);
    let matrix_power = Needs::Square.op("matrix_power").other("n");
    vec![
        inv.reference(|call, _| power(call, -1)).gradient(|call, _| power_gradient(call, -1)),
        solve.generator(solve_case).reference(solution).gradient(solution_gradient).bench(
            |source, op, shape, dtype| {
                let Some(a) = Needs::Invertible.ordinary(source, shape, dtype)? else {
                    return Ok(Vec::new());
                };
                let rights = [a.shape().clone(), [a.shape()[a.ndim() - 1]].into()];
                let mut call =
                    |b| Ok(op.call().arg(a.clone()).arg(cases::ordinary(source, dtype, b)?));
                rights.into_iter().map(&mut call).collect()
            },
        ),
        matrix_power
            .generator(|source, op, scope| {
                let n: i64 = match source.chance(0.1)? {
                    true => source.integer(-9..=33)?,
                    false => source.integer(-3..=7)?,
                };
                let needs = if n < 0 { Needs::Invertible } else { Needs::Square };
                Ok(needs.call(source, op, scope)?.arg(n))
            })
            .reference(|call, _| power(call, call.args.get(1)?.as_int()?))
            .gradient(|call, _| power_gradient(call, call.args.get(1)?.as_int()?))
            .bench(|source, op, shape, dtype| {
                let x = Needs::Square.ordinary(source, shape, dtype)?;
                Ok(x.map(|x| op.call().arg(x).arg(5i64)).into_iter().collect())
            }),
    ]
}

fn solve_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtypes = operand_dtypes(source, op, scope)?;
    let shape = Needs::Invertible.shape(source, scope)?;
    let n = shape[shape.len() - 1];
    let [left, right] = broadcast_stacks(source, scope.max_size.min(300) / (n * n).max(1))?;
    let a = Needs::Invertible.array(source, scope, dtypes[0], joined(&left, &[n, n]))?;
    // Before 2024.12 a right side with one axis fewer than the left could be a stack of vectors.
    let ambiguous = !scope.since(2024) && right.len() + 1 == left.len();
    let shape = match ambiguous || source.chance(0.3)? {
        true => [n].into(),
        false => joined(&right, &[n, side(source, 20, 0.02)?]),
    };
    Ok(op.call().arg(a).arg(Terms::finite().array(source, scope, dtypes[1], shape)?))
}

/// The systems of a call: for each entry of the broadcast stack, the members on each side.
struct Systems {
    left: Stack,
    right: Stack,
    inverses: Vec<Option<Inverse>>,
    pairs: Vec<(usize, usize)>,
    /// The result's shape.
    shape: Shape,
}

impl Systems {
    fn of(call: &Call) -> Option<Self> {
        let [a, b] = operands(call)?;
        let dtype = a.dtype().promote(b.dtype())?;
        let left = Stack::new(a, dtype).filter(|it| it.rows == it.cols)?;
        let (right, sides) = match b.shape()[..] {
            [n] => (Stack::new(&b.clone().reshape([n, 1]), dtype)?, &b.shape()[..]),
            _ => (Stack::new(b, dtype)?, &b.shape()[b.ndim() - 2..]),
        };
        let stack = left.shape.broadcast(&right.shape).filter(|_| right.rows == left.rows)?;
        let pairs = left.shape.broadcast_offsets(&stack).zip(right.shape.broadcast_offsets(&stack));
        let inverses = left.members.iter().map(|member| member.as_ref()?.inverse()).collect();
        Some(Self { inverses, pairs: pairs.collect(), shape: joined(&stack, sides), left, right })
    }

    fn get(&self, (left, right): (usize, usize)) -> Option<(&Member, &Inverse, &Member)> {
        let (a, b) = (self.left.members[left].as_ref()?, self.right.members[right].as_ref()?);
        Some((a, self.inverses[left].as_ref()?, b))
    }
}

fn solution(call: &Call, _: &Scope) -> Option<Expected> {
    let systems = Systems::of(call)?;
    let (stack, n) = (&systems.left, systems.left.rows);
    let tiny = stack.format.reading(operands(call)?[1].dtype()).tiny;
    let solved = |pair| {
        let (a, inverse, b) = systems.get(pair)?;
        let (x, scale) = (a.unit.solve(b.unit.clone())?.0, b.scale / a.scale);
        let reach = (inverse.norm * b.unit.frobenius()).max(1.0);
        let sizes = [a.scale, reach * scale, reach * b.scale];
        if !sizes.into_iter().all(|size| stack.has_room(size * a.unit.frobenius().max(1.0))) {
            return None;
        }
        // Flushing takes from the right side, and from the entries of the solution found so far.
        let flushed = 4.0 * n as f64 * inverse.norm * (tiny / a.scale + tiny * a.unit.frobenius());
        let lengths = x.transpose().row_lengths();
        let entries = x.cells.iter().enumerate().map(|(at, cell)| {
            // In the squares behind a length, a column far below the others vanishes.
            let length = lengths[at % x.cols] + 1e-150;
            Accept::within(cell * scale, inverse.relative * length * scale + flushed)
        });
        Some(entries.collect::<Vec<_>>())
    };
    let unjudged = || vec![Accept::Unspecified; n * systems.right.cols];
    let each = systems.pairs.iter().flat_map(|&pair| solved(pair).unwrap_or_else(unjudged));
    let each: Vec<_> = each.collect();
    // A solver may refuse a right side that is not finite, or that overflows on the way.
    let solvable = systems.inverses.iter().all(Option::is_some)
        && systems.right.members.iter().all(Option::is_some)
        && !each.iter().any(Accept::is_unspecified);
    let result = stack.array(stack.dtype, systems.shape.clone(), each);
    Some(unless_singular(stack, result.into(), solvable))
}

/// Also accepts an exception unless every matrix is surely invertible.
fn unless_singular(stack: &Stack, expected: Expected, invertible: bool) -> Expected {
    if invertible { stack.lenient(expected) } else { expected.or_raises() }
}

/// With `y = inverse(a)ᵀ · ones`, the gradient is `-y · xᵀ` by `a` and `y` by `b`.
fn solution_gradient(call: &Call, _: &Scope) -> Option<Expected> {
    let (arrays, systems) = (operands(call)?, Systems::of(call)?);
    let usable =
        |x: &&HostArray| is_differentiable(x) && x.dtype() == arrays[0].dtype() && x.size() > 0;
    if !arrays.iter().all(usable) {
        return None;
    }
    let mut sums = arrays.map(|x| vec![(Complex64::ZERO, 0.0); x.size()]);
    for &(left, right) in &systems.pairs {
        let (a, inverse, b) = systems.get((left, right))?;
        let ones = Matrix::ones(b.unit.rows, b.unit.cols);
        let y = inverse.unit.transpose().times(&ones).map(|cell| cell / a.scale);
        let x = inverse.unit.times(&b.unit).map(|cell| cell * (b.scale / a.scale));
        let relative =
            3.0 * inverse.relative + systems.pairs.len() as f64 * systems.left.format.unit;
        let y_bound = relative * inverse.norm * ones.frobenius() / a.scale;
        let by_a = y.times(&x.transpose()).map(|cell| -cell);
        let a_bound = 2.0 * y_bound * inverse.norm * b.unit.frobenius() * b.scale / a.scale;
        if !systems.left.has_room(a_bound / relative) {
            return None;
        }
        for (sums, (member, slopes, bound)) in
            sums.iter_mut().zip([(left, by_a, a_bound), (right, y, y_bound)])
        {
            for (sum, slope) in sums[member * slopes.cells.len()..].iter_mut().zip(&slopes.cells) {
                *sum = (sum.0 + slope, sum.1 + bound + systems.left.format.tiny);
            }
        }
    }
    let by = arrays.into_iter().zip(sums).map(|(x, sums)| {
        gradient_by(x, sums.into_iter().map(|(sum, bound)| Accept::within(sum, bound)).collect())
    });
    Some(Expected::Tuple(by.collect()))
}

/// The matrix that is raised to `|n|`, as `unit · scale` with the norm of `unit` at most 1.
struct Base {
    unit: Matrix,
    scale: f64,
    /// The relative error of one factor.
    relative: f64,
}

impl Base {
    fn of(stack: &Stack, member: &Member, n: i64) -> Option<Self> {
        let (matrix, scale, relative) = match n {
            0.. => {
                (member.unit.clone(), member.scale, member.error / member.unit.largest().max(1.0))
            }
            _ => member.inverse().map(|it| (it.unit, member.scale.recip(), it.relative))?,
        };
        // High powers of the Frobenius norm would swamp the result.
        let norm = match n.abs() {
            0..=2 => matrix.frobenius(),
            _ => matrix.singular_values().first().copied().unwrap_or(0.0),
        };
        let norm = norm.max(f64::EPSILON);
        let base = Self { unit: matrix.map(|cell| cell / norm), scale: scale * norm, relative };
        let reach = base.scale.powi(n.unsigned_abs().min(1024) as i32).max(member.scale);
        (stack.has_room(reach) && n.abs() <= 1024).then_some(base)
    }

    fn power(&self, mut n: u64) -> Matrix {
        let (mut result, mut square) = (None::<Matrix>, self.unit.clone());
        while n > 0 {
            if n % 2 == 1 {
                result = Some(result.map_or_else(|| square.clone(), |it| it.times(&square)));
            }
            n /= 2;
            if n > 0 {
                square = square.times(&square);
            }
        }
        result.unwrap_or_else(|| Matrix::eye(self.unit.rows, self.unit.rows))
    }

    /// The error of a product of `factors` of these, relative to the product of their norms.
    fn error(&self, factors: u64) -> f64 {
        (factors as f64 * self.relative.ln_1p()).exp_m1()
    }
}

fn power(call: &Call, n: i64) -> Option<Expected> {
    let (stack, factors) = (Stack::square(call)?, n.unsigned_abs());
    let sides = [stack.rows; 2];
    let result = stack.result(stack.dtype, &sides, &|member| {
        if n == 0 {
            return Some(
                Matrix::eye(stack.rows, stack.rows).scalars().map(Accept::Equal).collect(),
            );
        }
        let base = Base::of(&stack, member, n)?;
        let flushed = 8.0 * (stack.rows as f64) * factors as f64 * stack.format.tiny;
        let scale = base.scale.powi(factors as i32);
        Some(near(&base.power(factors), scale, base.error(factors), flushed))
    });
    let regular = |member: &Option<Member>| member.as_ref().and_then(Member::inverse).is_some();
    Some(unless_singular(&stack, result.into(), n >= 0 || stack.members.iter().all(regular)))
}

/// The gradient of a power `m` of `b` by `b` is the sum of `(bᵀ)^k · ones · (bᵀ)^(m - 1 - k)`.
/// For an inverse each term has one more factor on each side, and the opposite sign.
fn power_gradient(call: &Call, n: i64) -> Option<Expected> {
    let (terms, extra) = (n.unsigned_abs(), u64::from(n < 0));
    let factors = (terms + 2 * extra).checked_sub(1).filter(|_| terms <= 8)?;
    stack::gradient(call, &|stack, member| {
        let base = Base::of(stack, member, n)?;
        let ones = Matrix::ones(stack.rows, stack.rows);
        let mut sum = ones.clone().map(|_| Complex64::ZERO);
        for before in extra..terms + extra {
            let term = base.power(before).times(&ones).times(&base.power(factors - before));
            sum.cells.iter_mut().zip(term.cells).for_each(|(cell, term)| *cell += term);
        }
        let scale = base.scale.powi(factors as i32);
        let reach = (terms * stack.rows as u64) as f64;
        let sum = sum.transpose().map(|cell| if n < 0 { -cell } else { cell });
        let flushed = 8.0 * reach * stack.format.tiny;
        stack
            .has_room(scale * reach)
            .then(|| near(&sum, scale, reach * base.error(factors + 1), flushed))
    })
}
