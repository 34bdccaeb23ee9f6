//! Proving a bound on a matrix's condition number, and repairing a matrix that misses it.

use num_complex::Complex64;

use crate::{
    DType, Error, Result,
    array::{FloatInfo, Matrix, binade},
    error::require,
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Condition {
    pub limit: f64,
    definite: bool,
    info: FloatInfo,
}

impl Condition {
    pub fn new(dtype: DType, limit: Option<f64>, definite: bool) -> Result<Self> {
        let info = dtype.float_info().ok_or_else(|| {
            Error::invalid(format_args!(
                "{dtype} matrices have no inverse or condition number in their own dtype; \
                 use a floating-point dtype"
            ))
        })?;
        let limit = limit.unwrap_or(info.eps.sqrt().recip());
        require!(
            limit >= 1.0 && limit.is_finite(),
            "max_condition={limit} is no bound on a condition number, which is at least 1; \
             give a finite value from 1 up"
        );
        Ok(Self { limit, definite, info })
    }

    /// Whether a matrix with the right structure surely meets the bound.
    pub fn holds(self, matrix: &Matrix) -> bool {
        let (unit, scale) = matrix.normalised();
        if self.definite {
            // Still definite after a shift, it has no eigenvalue below that: the cheapest proof.
            let largest = norm_bound(&unit);
            let least = (largest / self.limit).max(self.info.smallest_normal.sqrt() / scale);
            let shift = least + 8.0 * (unit.rows * unit.rows) as f64 * f64::EPSILON * largest;
            let mut shifted = unit.clone();
            (0..unit.rows).for_each(|step| shifted[(step, step)] -= shift);
            if shifted.cholesky().is_some() {
                return true;
            }
            if unit.cholesky().is_none() {
                return false;
            }
        }
        let within = |largest: f64, smallest: f64| {
            let error = 4.0 * (unit.rows + unit.cols) as f64 * f64::EPSILON * largest;
            let finite_inverse = smallest * scale >= self.info.smallest_normal.sqrt();
            finite_inverse && largest + error <= self.limit * (smallest - error)
        };
        // The inverse is many times cheaper than the singular values, and mostly settles it.
        if unit.rows == unit.cols {
            let Some(inverse) = unit.inverse() else { return false };
            if within(norm_bound(&unit), norm_bound(&inverse).recip()) {
                return true;
            }
            if unit.frobenius() * inverse.frobenius() > self.limit * unit.rows as f64 {
                return false;
            }
        }
        let values = unit.singular_values();
        within(values[0], values[values.len() - 1])
    }

    /// The matrix plus a multiple of the identity so large that the bound follows from it: every
    /// singular value, and every eigenvalue, lies within the matrix's norm of that multiple.
    pub fn repaired(self, mut matrix: Matrix) -> Matrix {
        let spread = (self.limit - 1.0) / (self.limit + 1.0) - 2.0 * self.info.eps;
        let shift = (2.0 * binade(1.25 * norm_bound(&matrix) / spread)).max(1.0);
        if spread <= 0.0 || shift > self.info.max / 2.0 {
            return Matrix::eye(matrix.rows, matrix.cols);
        }
        (0..matrix.rows.min(matrix.cols)).for_each(|step| matrix[(step, step)] += shift);
        matrix
    }
}

/// An upper bound on the largest singular value.
fn norm_bound(matrix: &Matrix) -> f64 {
    let size = |row, col| Complex64::l1_norm(&matrix[(row, col)]);
    let row_sums = (0..matrix.rows).map(|row| (0..matrix.cols).map(|col| size(row, col)).sum());
    let col_sums = (0..matrix.cols).map(|col| (0..matrix.rows).map(|row| size(row, col)).sum());
    let (rows, cols) = (row_sums.fold(0.0, f64::max).sqrt(), col_sums.fold(0.0, f64::max).sqrt());
    // Overflow in an inverse leaves NaN, which `f64::min` would pass over.
    let frobenius = matrix.frobenius();
    if rows * cols < frobenius { rows * cols } else { frobenius }
}
