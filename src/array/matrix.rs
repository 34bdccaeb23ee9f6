//! Small dense matrices in double precision, shared by the matrix strategies and the reference.
//!
//! The factorisations expect entries near 1: see [`Matrix::normalised`].

use std::ops::{Index, IndexMut};

use num_complex::Complex64;

use super::{Data, Scalar};

/// A complex matrix in row-major order.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Matrix {
    pub rows: usize,
    pub cols: usize,
    pub cells: Vec<Complex64>,
}

/// The largest power of two that is at most `size`, kept among the normal numbers.
pub(crate) fn binade(size: f64) -> f64 {
    f64::from_bits((size.to_bits() >> 52 & 0x7ff).clamp(1, 0x7fe) << 52)
}

impl Matrix {
    pub fn from_fn(
        rows: usize,
        cols: usize,
        mut cell: impl FnMut(usize, usize) -> Complex64,
    ) -> Self {
        let mut cells = Vec::with_capacity(rows * cols);
        for row in 0..rows {
            cells.extend((0..cols).map(|col| cell(row, col)));
        }
        Self { rows, cols, cells }
    }

    /// Ones on the diagonal, zeros elsewhere.
    pub fn eye(rows: usize, cols: usize) -> Self {
        Self::from_fn(rows, cols, |row, col| f64::from(u8::from(row == col)).into())
    }

    /// The matrix at a position in a stack.
    pub fn from_stack(stack: &Data, position: usize, rows: usize, cols: usize) -> Self {
        let start = position * rows * cols;
        Self::from_fn(rows, cols, |row, col| stack.get(start + row * cols + col).to_complex())
    }

    pub fn scalars(self) -> impl Iterator<Item = Scalar> {
        self.cells.into_iter().map(Scalar::Complex)
    }

    pub fn row(&self, row: usize) -> &[Complex64] {
        &self.cells[row * self.cols..][..self.cols]
    }

    pub fn map(mut self, change: impl Fn(Complex64) -> Complex64) -> Self {
        self.cells.iter_mut().for_each(|cell| *cell = change(*cell));
        self
    }

    pub fn transpose(&self) -> Self {
        Self::from_fn(self.cols, self.rows, |row, col| self[(col, row)])
    }

    pub fn adjoint(&self) -> Self {
        self.transpose().map(|cell| cell.conj())
    }

    /// The largest magnitude among the real and imaginary parts.
    pub fn largest(&self) -> f64 {
        self.cells.iter().fold(0.0, |most, cell| most.max(cell.re.abs()).max(cell.im.abs()))
    }

    pub fn frobenius(&self) -> f64 {
        squared_length(&self.cells).sqrt()
    }

    /// This matrix divided by a power of two that brings its largest part near 1, and that power.
    pub fn normalised(&self) -> (Self, f64) {
        let scale = binade(self.largest());
        let exact_inverse = scale.recip();
        (self.clone().map(|cell| cell * exact_inverse), scale)
    }

    fn two_rows(&mut self, first: usize, second: usize) -> [&mut [Complex64]; 2] {
        let span = |row: usize| row * self.cols..(row + 1) * self.cols;
        let spans = [span(first), span(second)];
        self.cells.get_disjoint_mut(spans).expect("two different rows")
    }

    /// Applies the unitary `[[cos, sin], [-conj(sin), cos]]` to two different rows.
    pub fn rotate_rows(&mut self, first: usize, second: usize, cos: f64, sin: Complex64) {
        let [upper, lower] = self.two_rows(first, second);
        for (a, b) in upper.iter_mut().zip(lower) {
            (*a, *b) = (*a * cos + *b * sin, *b * cos - *a * sin.conj());
        }
    }

    /// Subtracts a multiple of row `pivot` from row `target`, from column `start` on.
    fn eliminate(&mut self, target: usize, pivot: usize, factor: Complex64, start: usize) {
        let [target, pivot] = self.two_rows(target, pivot);
        for (cell, above) in target[start..].iter_mut().zip(&pivot[start..]) {
            *cell -= factor * above;
        }
    }

    fn swap_rows(&mut self, first: usize, second: usize) {
        let [first, second] = self.two_rows(first, second);
        first.swap_with_slice(second);
    }

    /// Solves `self · x = right` by elimination with partial pivoting. Also gives the pivots,
    /// signed so that their product is the determinant. `None` if a pivot vanishes.
    pub fn solve(&self, mut right: Self) -> Option<(Self, Vec<Complex64>)> {
        let (mut left, n) = (self.clone(), self.rows);
        let mut pivots = Vec::with_capacity(n);
        for step in 0..n {
            let size = |row: &usize| left[(*row, step)].norm_sqr();
            let best = (step..n).max_by(|a, b| size(a).total_cmp(&size(b)))?;
            if !size(&best).is_normal() {
                return None;
            }
            if best != step {
                left.swap_rows(best, step);
                right.swap_rows(best, step);
            }
            let pivot = left[(step, step)];
            pivots.push(if best == step { pivot } else { -pivot });
            let reciprocal = pivot.inv();
            for row in step + 1..n {
                let factor = left[(row, step)] * reciprocal;
                left.eliminate(row, step, factor, step);
                right.eliminate(row, step, factor, 0);
            }
        }
        for step in (0..n).rev() {
            let reciprocal = left[(step, step)].inv();
            (0..right.cols).for_each(|col| right[(step, col)] *= reciprocal);
            (0..step).for_each(|row| right.eliminate(row, step, left[(row, step)], 0));
        }
        Some((right, pivots))
    }

    pub fn inverse(&self) -> Option<Self> {
        Some(self.solve(Self::eye(self.rows, self.rows))?.0)
    }

    /// The lower Cholesky factor of a Hermitian matrix; `None` unless it is positive-definite.
    pub fn cholesky(&self) -> Option<Self> {
        let mut lower = Self::from_fn(self.rows, self.rows, |_, _| Complex64::ZERO);
        for row in 0..self.rows {
            for col in 0..=row {
                let rest = self[(row, col)] - inner(&lower.row(row)[..col], &lower.row(col)[..col]);
                lower[(row, col)] = match col < row {
                    true => rest / lower[(col, col)].re,
                    false if rest.re > 0.0 => rest.re.sqrt().into(),
                    false => return None,
                };
            }
        }
        Some(lower)
    }

    /// Rotates the rows until they are orthogonal (one-sided Jacobi), and those of `companion`
    /// with them. With no more rows than columns, their lengths are then the singular values.
    pub fn orthogonalise_rows(&mut self, mut companion: Option<&mut Self>) {
        // A row this short moves no singular value by a rounding error of the largest.
        const NEGLIGIBLE: f64 = 1e-36;
        let tolerance = 4.0 * self.cols as f64 * f64::EPSILON * f64::EPSILON;
        for _sweep in 0..60 {
            let mut squares: Vec<_> =
                (0..self.rows).map(|row| squared_length(self.row(row))).collect();
            let mut settled = true;
            for first in 0..self.rows {
                for second in first + 1..self.rows {
                    let (a, b) = (squares[first], squares[second]);
                    let overlap = inner(self.row(first), self.row(second));
                    if a.min(b) < NEGLIGIBLE || overlap.norm_sqr() <= tolerance * a * b {
                        continue;
                    }
                    settled = false;
                    let size = overlap.norm_sqr().sqrt();
                    let gap = (a - b) / (2.0 * size);
                    let tan = gap.signum() / (gap.abs() + (1.0 + gap * gap).sqrt());
                    let cos = (1.0 + tan * tan).sqrt().recip();
                    let sin = overlap * (cos * tan / size);
                    self.rotate_rows(first, second, cos, sin);
                    if let Some(companion) = &mut companion {
                        companion.rotate_rows(first, second, cos, sin);
                    }
                    (squares[first], squares[second]) = (a + tan * size, b - tan * size);
                }
            }
            if settled {
                break;
            }
        }
    }

    pub fn row_lengths(&self) -> Vec<f64> {
        (0..self.rows).map(|row| squared_length(self.row(row)).sqrt()).collect()
    }

    /// The singular values, from the largest down.
    pub fn singular_values(&self) -> Vec<f64> {
        let mut wide = if self.rows <= self.cols { self.clone() } else { self.transpose() };
        wide.orthogonalise_rows(None);
        let mut values = wide.row_lengths();
        values.sort_by(|a, b| b.total_cmp(a));
        values
    }
}

fn squared_length(vector: &[Complex64]) -> f64 {
    vector.iter().fold(0.0, |total, cell| total + cell.norm_sqr())
}

/// The sum of `a · conj(b)`.
fn inner(a: &[Complex64], b: &[Complex64]) -> Complex64 {
    a.iter().zip(b).map(|(a, b)| a * b.conj()).sum()
}

impl Index<(usize, usize)> for Matrix {
    type Output = Complex64;

    #[inline]
    fn index(&self, (row, col): (usize, usize)) -> &Complex64 {
        &self.cells[row * self.cols + col]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, col): (usize, usize)) -> &mut Complex64 {
        &mut self.cells[row * self.cols + col]
    }
}
