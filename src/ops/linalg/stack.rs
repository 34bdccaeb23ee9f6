//! A stack of matrices as the reference sees it, with the backward error that a stable
//! factorisation is allowed.

use num_complex::Complex64;

use crate::{
    DType, HostArray, Shape,
    array::{Call, Matrix},
    ops::{
        linear_algebra::joined,
        numerics::{Format, elements, gradient_by, is_differentiable},
    },
    verdict::{Accept, Expected, ExpectedArray},
};

/// A stable factorisation is exact for a matrix within `SLACK · (n + 2)` roundings of its input.
const SLACK: f64 = 8.0;

#[derive(Clone)]
pub struct Stack {
    pub dtype: DType,
    pub format: Format,
    /// The axes before the matrices.
    pub shape: Shape,
    pub rows: usize,
    pub cols: usize,
    /// `None` for a matrix with an infinity or a NaN.
    pub members: Vec<Option<Member>>,
}

/// One matrix, as `unit · scale`.
#[derive(Clone)]
pub struct Member {
    /// The largest entry is near 1, so that the reference neither overflows nor underflows.
    pub unit: Matrix,
    pub scale: f64,
    /// How far from `unit`, in the Frobenius norm, rounding and flushing may move the problem.
    pub error: f64,
    /// Whether a row or a column is zero. Only then does every elimination find an exact zero.
    pub has_zero_line: bool,
}

impl Stack {
    /// The first argument of a call.
    pub fn of(call: &Call) -> Option<Self> {
        let x = call.array(0)?;
        Self::new(x, x.dtype())
    }

    /// The first argument of a call, if its matrices are square.
    pub fn square(call: &Call) -> Option<Self> {
        Self::of(call).filter(|stack| stack.rows == stack.cols)
    }

    /// The matrices of `x`, to be worked on in `dtype`.
    pub fn new(x: &HostArray, dtype: DType) -> Option<Self> {
        let &[ref shape @ .., rows, cols] = &x.shape()[..] else { return None };
        let (shape, format) = (Shape::from(shape), Format::of(dtype)?);
        let mut stack = Self { dtype, format, shape, rows, cols, members: Vec::new() };
        let flushed = 4.0 * (rows + cols) as f64 * format.reading(x.dtype()).tiny;
        for position in 0..stack.shape.size() {
            let matrix = Matrix::from_stack(x.data(), position, rows, cols);
            let member = matrix.cells.iter().all(|cell| cell.is_finite()).then(|| {
                let (unit, scale) = matrix.normalised();
                let flushed = if unit.largest() > 0.0 { flushed / scale } else { 0.0 };
                Member {
                    has_zero_line: matrix.has_zero_line(),
                    error: stack.rounding() * unit.frobenius() + flushed,
                    unit,
                    scale,
                }
            });
            stack.members.push(member);
        }
        Some(stack)
    }

    /// The relative backward error.
    pub fn rounding(&self) -> f64 {
        SLACK * (self.rows.max(self.cols) + 2) as f64 * self.format.unit
    }

    /// Tells a lack of scaling from other faults.
    pub fn cause(&self) -> &'static str {
        let nonzero = self.members.iter().flatten().filter(|member| member.error > 0.0);
        let mut scales = nonzero.map(|member| member.scale);
        if scales.clone().any(|scale| scale * scale > self.format.max * self.format.eps) {
            "huge-entries"
        } else if scales.any(|scale| scale * scale < self.format.tiny / self.format.eps) {
            "tiny-entries"
        } else {
            ""
        }
    }

    /// Whether a value leaves room for the growth of an elimination, and for every digit of its
    /// reciprocal among the normal numbers.
    pub fn has_room(&self, size: f64) -> bool {
        size * 16.0 * (self.rows.max(self.cols) as f64) < self.format.max * self.format.eps
    }

    /// Whether the rounding errors of a matrix's entries are normal numbers, or it is zero.
    pub fn is_clear_of_underflow(&self, member: &Member) -> bool {
        member.error == 0.0 || member.scale * self.format.eps.powi(2) >= self.format.tiny
    }

    /// Whether every eigenvalue and singular value of a matrix is finite in the dtype.
    pub fn is_finite(&self, member: &Member) -> bool {
        (member.unit.frobenius() + member.error) * member.scale <= self.format.max
    }

    /// A result with these sides for each matrix, and any elements.
    pub fn any(&self, dtype: DType, sides: &[usize]) -> Expected {
        ExpectedArray::unspecified(dtype, self.with_sides(sides)).into()
    }

    /// The result's shape, with these sides for each matrix.
    pub fn with_sides(&self, sides: &[usize]) -> Shape {
        joined(&self.shape, sides)
    }

    /// `count` verdicts for each matrix. `None` leaves a matrix unjudged.
    pub fn each(&self, count: usize, rule: &dyn Fn(&Member) -> Option<Vec<Accept>>) -> Vec<Accept> {
        let verdicts = self.members.iter().map(|member| member.as_ref().and_then(rule));
        verdicts.flat_map(|each| each.unwrap_or_else(|| vec![Accept::Unspecified; count])).collect()
    }

    /// A result with these sides for each matrix.
    pub fn result(
        &self,
        dtype: DType,
        sides: &[usize],
        rule: &dyn Fn(&Member) -> Option<Vec<Accept>>,
    ) -> ExpectedArray {
        self.array(dtype, self.with_sides(sides), self.each(Shape::from(sides).size(), rule))
    }

    pub fn array(&self, dtype: DType, shape: Shape, each: Vec<Accept>) -> ExpectedArray {
        match self.cause() {
            "" => elements(dtype, shape, each),
            cause => ExpectedArray::each(dtype, shape, each).cause(cause),
        }
    }

    /// Also accepts an exception if a matrix is not finite, or its norm is near overflow.
    pub fn lenient(&self, expected: impl Into<Expected>) -> Expected {
        let tame = |it: &Member| self.has_room(it.unit.frobenius() * it.scale);
        match self.members.iter().all(|member| member.as_ref().is_some_and(tame)) {
            true => expected.into(),
            false => expected.into().or_raises(),
        }
    }
}

/// The gradient by a call's one stack, from that by each matrix.
pub fn gradient(
    call: &Call,
    rule: &dyn Fn(&Stack, &Member) -> Option<Vec<Accept>>,
) -> Option<Expected> {
    let x = call.array(0).filter(|x| is_differentiable(x) && x.size() > 0)?;
    let stack = Stack::of(call)?;
    // A backward pass may raise on the whole stack for one singular matrix.
    let each: Option<Vec<_>> = stack.members.iter().map(|it| rule(&stack, it.as_ref()?)).collect();
    Some(Expected::Tuple(vec![gradient_by(x, each?.concat())]))
}

/// An inverse of [`Member::unit`].
pub struct Inverse {
    pub unit: Matrix,
    pub norm: f64,
    /// The relative change that the backward error can make in the inverse or in a solution.
    pub relative: f64,
}

impl Member {
    /// `None` if the backward error can make the matrix singular.
    pub fn inverse(&self) -> Option<Inverse> {
        let unit = self.unit.inverse()?;
        let norm = unit.frobenius();
        let change = self.error * norm;
        (change < 0.75).then(|| Inverse { unit, norm, relative: change / (1.0 - change) })
    }
}

/// Each entry of `matrix · scale`, within `bound · scale + flushed`.
pub fn near(matrix: &Matrix, scale: f64, bound: f64, flushed: f64) -> Vec<Accept> {
    matrix.cells.iter().map(|cell| Accept::within(cell * scale, bound * scale + flushed)).collect()
}

impl Matrix {
    pub(super) fn times(&self, right: &Self) -> Self {
        let mut product = Self::from_fn(self.rows, right.cols, |_, _| Complex64::ZERO);
        for (row, cells) in product.cells.chunks_mut(right.cols.max(1)).enumerate() {
            for (inner, factor) in self.row(row).iter().enumerate() {
                cells.iter_mut().zip(right.row(inner)).for_each(|(cell, by)| *cell += factor * by);
            }
        }
        product
    }

    fn has_zero_line(&self) -> bool {
        let is_zero = |row, col| self[(row, col)] == Complex64::ZERO;
        (0..self.rows).any(|row| (0..self.cols).all(|col| is_zero(row, col)))
            || (0..self.cols).any(|col| (0..self.rows).all(|row| is_zero(row, col)))
    }

    pub(super) fn ones(rows: usize, cols: usize) -> Self {
        Self::from_fn(rows, cols, |_, _| Complex64::ONE)
    }

    pub(super) fn trace(&self) -> Complex64 {
        (0..self.rows).map(|step| self[(step, step)]).sum()
    }
}
