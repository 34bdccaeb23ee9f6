//! Random matrices of the kinds on which factorisations take different paths.

use num_complex::Complex64;
use rand::{RngExt, seq::SliceRandom};

use super::Structure;
use crate::{array::Matrix, engine::Rng};

/// What to aim for. A sample may miss; the strategy then repairs it.
pub(super) struct Sampler {
    pub rows: usize,
    pub cols: usize,
    pub complex: bool,
    pub structure: Structure,
    pub definite: bool,
    /// The largest condition number worth aiming for.
    pub condition: f64,
    pub may_be_singular: bool,
}

impl Sampler {
    /// A matrix whose entries are at most about `max(condition, 10)`.
    pub fn sample(&self, rng: &mut Rng) -> Matrix {
        let matrix = match rng.random_range(0..16) {
            0..=1 => return self.offset(rng),
            2..=4 => self.entries(rng, |rng| rng.random_range(-4..=4).into()),
            5..=6 => self.entries(rng, |rng| rng.random_range(-1.0..1.0)),
            7 => self.sparse(rng),
            8..=9 if !self.definite => self.weak_pivots(rng),
            10 if self.may_be_singular => self.dependent_rows(rng),
            _ => return self.with_spectrum(rng),
        };
        if self.definite { dominant(matrix) } else { matrix }
    }

    fn entries(&self, rng: &mut Rng, part: impl Fn(&mut Rng) -> f64) -> Matrix {
        Matrix::from_fn(self.rows, self.cols, |_, _| {
            Complex64::new(part(rng), if self.complex { part(rng) } else { 0.0 })
        })
    }

    /// A large common value and a small diagonal: products of entries cancel almost wholly.
    fn offset(&self, rng: &mut Rng) -> Matrix {
        let most = (self.condition / self.rows.max(self.cols) as f64).max(1.0);
        let common = most.powf(rng.random_range(0.5..1.0)).round();
        let diagonal: Vec<_> = (0..self.rows).map(|_| rng.random_range(1..=3)).collect();
        Matrix::from_fn(self.rows, self.cols, |row, col| {
            (common + if row == col { diagonal[row].into() } else { 0.0 }).into()
        })
    }

    /// A permutation with weights, and a few more entries.
    fn sparse(&self, rng: &mut Rng) -> Matrix {
        let mut matrix = self.entries(rng, |rng| rng.random_range(1..=9).into());
        let mut kept: Vec<_> = (0..self.rows.max(self.cols)).collect();
        if self.structure == Structure::General {
            kept.shuffle(rng);
        }
        let density = if rng.random() { 0.0 } else { 1.0 / kept.len() as f64 };
        for (at, cell) in matrix.cells.iter_mut().enumerate() {
            if kept[at / self.cols] != at % self.cols && !rng.random_bool(density) {
                *cell = Complex64::ZERO;
            }
        }
        matrix
    }

    /// Zero or tiny entries on the diagonal, which elimination must not divide by.
    fn weak_pivots(&self, rng: &mut Rng) -> Matrix {
        let mut matrix = self.entries(rng, |rng| rng.random_range(-2.0..2.0));
        let factor = if rng.random() { 0.0 } else { 0.1f64.powi(rng.random_range(4..=18)) };
        for step in 0..self.rows.min(self.cols) {
            if step == 0 || rng.random() {
                matrix[(step, step)] = matrix[(step, step)] * factor + Complex64::ZERO;
            }
        }
        matrix
    }

    /// Exactly singular: some rows and columns repeat others.
    fn dependent_rows(&self, rng: &mut Rng) -> Matrix {
        let matrix = self.entries(rng, |rng| rng.random_range(-4..=4).into());
        let rank = rng.random_range(1..self.rows.min(self.cols).max(2));
        Matrix::from_fn(self.rows, self.cols, |row, col| matrix[(row % rank, col % rank)])
    }

    /// Chosen singular values between random unitary factors.
    fn with_spectrum(&self, rng: &mut Rng) -> Matrix {
        let count = self.rows.min(self.cols);
        let least = self.condition.powf(-rng.random::<f64>().powi(2));
        let spread = rng.random_range(0..4);
        let mut matrix = Matrix::eye(self.rows, self.cols);
        for step in 0..count {
            let value = match spread {
                _ if step == 0 => 1.0,
                _ if step == count - 1 => least,
                0 => 1.0,
                1 => least,
                _ => least.powf(rng.random()),
            };
            matrix[(step, step)] *= if self.definite || rng.random() { value } else { -value };
        }
        let rotations = self.rotations(rng, self.rows);
        let matrix = rotated(matrix, &rotations);
        match self.structure {
            Structure::Hermitian => rotated(matrix.adjoint(), &rotations),
            Structure::Symmetric => rotated(matrix.transpose(), &rotations),
            structure => {
                let right = self.rotations(rng, self.cols);
                let transposed = rotated(matrix.transpose(), &right);
                match structure {
                    Structure::Lower => triangularised(transposed).transpose(),
                    Structure::Upper => triangularised(transposed.transpose()),
                    _ => transposed.transpose(),
                }
            }
        }
    }

    /// Rounds of plane rotations on random pairs. They fill a matrix in `n² log n` steps.
    fn rotations(&self, rng: &mut Rng, side: usize) -> Vec<Rotation> {
        let mut order: Vec<_> = (0..side).collect();
        let rounds = side.ilog2() as usize + 2;
        let mut rotations = Vec::with_capacity(rounds * (side / 2));
        for _round in 0..rounds {
            order.shuffle(rng);
            for pair in order.chunks_exact(2) {
                let Complex64 { re: cos, im: sin } = on_unit_circle(rng);
                let phase = if self.complex { on_unit_circle(rng) } else { Complex64::ONE };
                rotations.push((pair[0], pair[1], cos, phase * sin));
            }
        }
        rotations
    }
}

/// A point at any angle, without the cost of a sine.
fn on_unit_circle(rng: &mut Rng) -> Complex64 {
    let point = Complex64::new(1.0, rng.random_range(-1.0..1.0)).powu(4);
    point / point.norm_sqr().sqrt()
}

/// The arguments of [`Matrix::rotate_rows`].
type Rotation = (usize, usize, f64, Complex64);

fn rotated(mut matrix: Matrix, rotations: &[Rotation]) -> Matrix {
    for &(first, second, cos, sin) in rotations {
        matrix.rotate_rows(first, second, cos, sin);
    }
    matrix
}

/// An upper-triangular matrix with the same singular values.
fn triangularised(mut matrix: Matrix) -> Matrix {
    for col in 0..matrix.cols {
        for row in col + 1..matrix.rows {
            let (kept, lost) = (matrix[(col, col)], matrix[(row, col)]);
            let length = (kept.norm_sqr() + lost.norm_sqr()).sqrt();
            if length > 0.0 {
                let size = kept.norm_sqr().sqrt();
                let phase = if size > 0.0 { kept / size } else { Complex64::ONE };
                matrix.rotate_rows(col, row, size / length, phase * lost.conj() / length);
            }
        }
    }
    matrix
}

/// With a diagonal that outweighs the mirrored lower triangle, which makes it positive-definite.
fn dominant(mut matrix: Matrix) -> Matrix {
    for step in 0..matrix.rows {
        let weight = |other: usize| matrix[(step.max(other), step.min(other))].l1_norm();
        matrix[(step, step)] = (1.0 + (0..matrix.rows).map(weight).sum::<f64>()).into();
    }
    matrix
}
