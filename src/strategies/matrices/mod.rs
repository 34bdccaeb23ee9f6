//! Matrices with a structure or a bounded condition number, and stacks of them.
//!
//! The entries are one block of choices. Whatever the block holds, also after shrinking, it is
//! mirrored or masked into the structure, and a matrix that then misses its bound is repaired.

mod condition;
mod sample;

use rand::RngExt;

use self::{condition::Condition, sample::Sampler};
use super::Given;
use crate::{
    DType, HostArray, Result, Scalar, Shape,
    array::{Data, Element, Matrix, each_dtype},
    engine::{Bounds, Domain, Generate, Rng, Source, impl_strategy},
    error::require,
};

/// Matrices of finite values. The last two sides of `shape` are the rows and the columns, and
/// any before them make a stack.
///
/// They shrink toward zeros, or toward the identity if they must have full rank.
///
/// ```
/// use xpcheck::{DType, engine::Generate, strategies::matrices};
///
/// let strategy = matrices(DType::Float32, [2, 2]).positive_definite().max_condition(1e3);
/// let matrix = strategy.example(0)?;
/// let &[a, b, c, d] = matrix.as_slice::<f32>().unwrap() else { unreachable!() };
/// assert!(b == c && a > 0.0 && a * d > b * c);
/// # Ok::<(), xpcheck::Error>(())
/// ```
pub fn matrices(dtype: impl Into<Given<DType>>, shape: impl Into<Given<Shape>>) -> Matrices {
    Matrices { dtype: dtype.into(), shape: shape.into(), constraints: MatrixConstraints::default() }
}

/// The strategy of [`matrices`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Matrices {
    dtype: Given<DType>,
    shape: Given<Shape>,
    constraints: MatrixConstraints,
}

/// [`Matrices`] once the dtype and the shape are drawn.
struct Stack {
    dtype: DType,
    shape: Shape,
    constraints: MatrixConstraints,
}

/// What [`Matrices`] must satisfy. Each field is set by the method of its name.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "bindings", derive(pyo3::FromPyObject), pyo3(from_item_all))]
#[allow(missing_docs)]
pub struct MatrixConstraints {
    pub symmetric: bool,
    pub hermitian: bool,
    pub lower_triangular: bool,
    pub upper_triangular: bool,
    pub positive_definite: bool,
    pub invertible: bool,
    pub max_condition: Option<f64>,
}

/// How the entries on one side of the diagonal follow from the rest.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Structure {
    General,
    Symmetric,
    Hermitian,
    Lower,
    Upper,
}

impl Matrices {
    /// Equal to its transpose, without conjugation.
    pub fn symmetric(mut self) -> Self {
        self.constraints.symmetric = true;
        self
    }

    /// Equal to its conjugate transpose; for a real dtype, symmetric.
    pub fn hermitian(mut self) -> Self {
        self.constraints.hermitian = true;
        self
    }

    /// Zero above the diagonal.
    pub fn lower_triangular(mut self) -> Self {
        self.constraints.lower_triangular = true;
        self
    }

    /// Zero below the diagonal.
    pub fn upper_triangular(mut self) -> Self {
        self.constraints.upper_triangular = true;
        self
    }

    /// Hermitian and [invertible](Self::invertible), with positive eigenvalues.
    pub fn positive_definite(mut self) -> Self {
        self.constraints.positive_definite = true;
        self
    }

    /// Square, with a finite inverse. The condition number is at most `1 / sqrt(eps)` unless
    /// [`max_condition`](Self::max_condition) says otherwise.
    pub fn invertible(mut self) -> Self {
        self.constraints.invertible = true;
        self
    }

    /// Full rank, with the largest singular value at most `limit` times the smallest.
    /// This holds for the entries as rounded to the dtype. The matrix need not be square.
    pub fn max_condition(mut self, limit: f64) -> Self {
        self.constraints.max_condition = Some(limit);
        self
    }

    /// Replaces all of the constraints.
    pub fn constraints(self, constraints: MatrixConstraints) -> Self {
        Self { constraints, ..self }
    }
}

impl Stack {
    fn plan(&self) -> Result<(Structure, Option<Condition>)> {
        let (Self { dtype, shape, .. }, wanted) = (self, self.constraints);
        require!(shape.len() >= 2, "shape {shape} holds no matrix; give it at least two axes");
        shape.checked_size()?;
        let hermitian = wanted.hermitian || wanted.positive_definite;
        let asked = [
            (hermitian, Structure::Hermitian, "Hermitian or positive-definite"),
            (
                wanted.symmetric && (dtype.is_complex() || !hermitian),
                Structure::Symmetric,
                "symmetric",
            ),
            (wanted.lower_triangular, Structure::Lower, "lower-triangular"),
            (wanted.upper_triangular, Structure::Upper, "upper-triangular"),
        ];
        let mut asked = asked.into_iter().filter(|&(on, ..)| on);
        let (_, structure, name) = asked.next().unwrap_or((true, Structure::General, ""));
        let clash = asked.next().map_or("", |(.., other)| other);
        require!(
            clash.is_empty(),
            "a {dtype} matrix that is {name} and also {clash} would be diagonal or real; \
             keep one of the two"
        );
        let (rows, cols) = self.sides();
        require!(
            rows == cols || !(hermitian || wanted.symmetric || wanted.invertible),
            "shape {shape} is not square, as a symmetric, Hermitian, positive-definite or \
             invertible matrix must be; make the last two sides equal"
        );
        if !(wanted.invertible || wanted.positive_definite || wanted.max_condition.is_some()) {
            return Ok((structure, None));
        }
        Ok((
            structure,
            Some(Condition::new(*dtype, wanted.max_condition, wanted.positive_definite)?),
        ))
    }

    fn sides(&self) -> (usize, usize) {
        (self.shape[self.shape.len() - 2], self.shape[self.shape.len() - 1])
    }

    /// Floats whose products are finite, or any integer.
    fn domain(&self) -> Domain {
        let Some(info) = self.dtype.float_info() else { return Domain::of(self.dtype) };
        let max = crate::array::binade(info.max.sqrt());
        let bounds = Bounds::Float { min: -max, max, nan: false, subnormal: false };
        Domain { dtype: self.dtype, bounds }
    }

    fn sample(&self, rng: &mut Rng, structure: Structure, condition: Option<Condition>) -> Data {
        let ((rows, cols), domain, size) = (self.sides(), self.domain(), self.shape.size());
        let general = size == 0 || (condition.is_none() && rng.random_ratio(1, 5));
        let Some(info) = self.dtype.float_info().filter(|_| !general) else {
            return domain.sample(rng, size);
        };
        // Rounding to the dtype moves the smallest singular value by a few `eps`.
        let least = condition.map_or(8.0 * info.eps, |it| 1.02 / it.limit) + 2.0 * info.eps;
        let sampler = Sampler {
            rows,
            cols,
            complex: self.dtype.is_complex(),
            structure,
            definite: self.constraints.positive_definite,
            condition: least.recip().max(1.0),
            may_be_singular: condition.is_none(),
        };
        let mut cells = sampler.sample(rng).cells;
        while cells.len() < size {
            cells.extend(sampler.sample(rng).cells);
        }
        domain.conform_all(each_dtype!(self.dtype, T => {
            cells.iter().map(|&cell| T::from_scalar(cell.into())).collect::<Vec<_>>().into()
        }))
    }
}

impl Structure {
    /// Gives each matrix of a stack this structure.
    fn impose(self, stack: &mut Data, rows: usize, cols: usize) {
        let len = if self == Self::General { 0 } else { stack.len() };
        let places = (0..rows).flat_map(|row| (0..cols).map(move |col| (row, col))).cycle();
        for (position, (row, col)) in (0..len).zip(places) {
            let mirrored = || stack.get(position - row * cols - col + col * cols + row);
            let value = match self {
                Self::Lower if col > row => Scalar::Int(0),
                Self::Upper if col < row => Scalar::Int(0),
                Self::Symmetric if col > row => mirrored(),
                Self::Hermitian if col >= row => match mirrored() {
                    Scalar::Complex(value) if col == row => value.re.into(),
                    Scalar::Complex(value) if value.im != 0.0 => value.conj().into(),
                    value => value,
                },
                _ => continue,
            };
            stack.set(position, value);
        }
    }
}

impl Generate for Matrices {
    type Value = HostArray;

    fn generate(&self, source: &mut dyn Source) -> Result<HostArray> {
        let (dtype, shape) = (self.dtype.draw(source)?, self.shape.draw(source)?);
        Stack { dtype, shape, constraints: self.constraints }.generate(source)
    }
}

impl Stack {
    fn generate(&self, source: &mut dyn Source) -> Result<HostArray> {
        let ((structure, condition), shape) = (self.plan()?, self.shape.clone());
        let (rows, cols) = self.sides();
        let mut sample = |rng: &mut Rng| self.sample(rng, structure, condition);
        let mut stack = source.block(&shape, &self.domain(), false, &mut sample)?;
        structure.impose(&mut stack, rows, cols);
        if let Some(condition) = condition {
            for position in 0..stack.len().checked_div(rows * cols).unwrap_or(0) {
                let matrix = Matrix::from_stack(&stack, position, rows, cols);
                if !condition.holds(&matrix) {
                    let repaired =
                        (position * rows * cols..).zip(condition.repaired(matrix).scalars());
                    repaired.for_each(|(at, value)| stack.set(at, value));
                }
            }
        }
        Ok(HostArray::new(shape, stack))
    }
}

impl_strategy!(Matrices);
