//! The stacks of matrices that solvers and decompositions are given.

use rand::RngExt;

use crate::{
    DType, DTypeSet, HostArray, Layout, Result, Shape,
    array::{Call, Matrix, binade},
    engine::{Generate, Source},
    ops::{
        Op, Scope, cases,
        linear_algebra::joined,
        numerics::{Format, stack_shape},
    },
    strategies::matrices,
};

/// The dtypes that LAPACK has.
pub const DTYPES: DTypeSet = DTypeSet::FLOAT.union(DTypeSet::COMPLEX);

/// What an op needs of its matrices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Needs {
    Nothing,
    FullRank,
    Square,
    Invertible,
    Hermitian,
    PositiveDefinite,
}

impl Needs {
    fn is_square(self) -> bool {
        !matches!(self, Self::Nothing | Self::FullRank)
    }

    fn is_conditioned(self) -> bool {
        matches!(self, Self::FullRank | Self::Invertible | Self::PositiveDefinite)
    }

    /// A function of one stack of such matrices, with its cases and its calls to time.
    pub fn op(self, name: &str) -> Op {
        Op::new(format!("linalg.{name}"))
            .array("x")
            .dtypes(DTYPES)
            .generator(move |source, op, scope| self.call(source, op, scope))
            .bench(move |source, op, shape, dtype| {
                let x = self.ordinary(source, shape, dtype)?;
                Ok(x.map(|x| op.call().arg(x)).into_iter().collect())
            })
    }

    pub fn call(self, source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
        let dtype = cases::dtype(source, scope, op.dtypes)?;
        let shape = self.shape(source, scope)?;
        Ok(op.call().arg(self.array(source, scope, dtype, shape)?))
    }

    /// Mostly the sides that have closed formulas; now and then past LAPACK's block sizes.
    pub fn shape(self, source: &mut dyn Source, scope: &Scope) -> Result<Shape> {
        let mut side = || {
            source.integer_with(0..=scope.max_size.isqrt().min(70), |rng| {
                match rng.random_range(0..1000) {
                    0..15 => 0,
                    15..90 => 1,
                    90..320 => 2,
                    320..620 => 3,
                    620..780 => 4,
                    780..950 => rng.random_range(5..=9),
                    950..985 => rng.random_range(10..=18),
                    985..996 => rng.random_range(26..=36),
                    _ => rng.random_range(63..=70),
                }
            })
        };
        let rows = side()?;
        let cols = if self.is_square() { rows } else { side()? };
        let stack = stack_shape(source, scope.max_size.min(300) / (rows * cols).max(1))?;
        Ok(joined(&stack, &[rows, cols]))
    }

    /// Valid matrices at any scale and in any layout.
    pub fn array(
        self,
        source: &mut dyn Source,
        scope: &Scope,
        dtype: DType,
        shape: Shape,
    ) -> Result<HostArray> {
        let x = cases::of_values(source, |source| self.values(source, dtype, shape))?;
        laid_out(source, scope, x)
    }

    fn values(self, source: &mut dyn Source, dtype: DType, shape: Shape) -> Result<HostArray> {
        let eps = dtype.float_info().map_or(0.0, |info| info.eps);
        let side = shape.iter().rev().take(2).fold(1, |most, &side| side.max(most));
        // Beyond this a correct factorisation may break down.
        let limit = (32.0 * side as f64 * eps).recip();
        let any = matrices(dtype, shape);
        let strategy = match self {
            Self::Hermitian => any.hermitian(),
            Self::PositiveDefinite => any.positive_definite(),
            _ => match source.weighted(&[17, 1, 1, u32::from(self.is_square())])? {
                0 => any,
                1 => any.lower_triangular(),
                2 => any.upper_triangular(),
                _ => any.hermitian(),
            },
        };
        let strategy = if self.is_conditioned() { strategy.max_condition(limit) } else { strategy };
        let x = strategy.generate(source)?;
        if source.chance(0.15)? { self.rescaled(source, x) } else { Ok(x) }
    }

    /// Each matrix times the power of two that gives its largest entry a drawn exponent.
    fn rescaled(self, source: &mut dyn Source, x: HostArray) -> Result<HostArray> {
        let (Some(format), &[.., rows, cols]) = (Format::of(x.dtype()), &x.shape()[..]) else {
            return Ok(x);
        };
        // The pivots of a matrix of full rank must stay normal, and so must their rounding errors.
        let floor = format.tiny / if self.is_conditioned() { format.eps * format.eps } else { 1.0 };
        let (least, most) = (floor.log2() as i32, binade(format.max).log2() as i32);
        let exponent = source.integer_with(least..=most, |rng| match rng.random_range(0..6) {
            0 => most,
            1 => most - rng.random_range(1..12),
            2 => least + rng.random_range(0..12),
            _ => rng.random_range(least..=most),
        })?;
        let scale = f64::from(exponent).exp2();
        let stack = (0..x.size().checked_div(rows * cols).unwrap_or(0)).flat_map(|position| {
            let (unit, _) = Matrix::from_stack(x.data(), position, rows, cols).normalised();
            unit.map(|cell| cell * scale).scalars()
        });
        Ok(HostArray::from_scalars(x.dtype(), x.shape().clone(), stack))
    }

    /// Well-conditioned matrices to time. The work is cubic, so the stack and the sides are cut.
    pub fn ordinary(
        self,
        source: &mut dyn Source,
        shape: &Shape,
        dtype: DType,
    ) -> Result<Option<HostArray>> {
        let &[ref stack @ .., rows, cols] = &shape[..] else { return Ok(None) };
        let cols = cols.min(256);
        let rows = if self.is_square() { cols } else { rows.min(256) };
        let most = ((1 << 24) / (rows * cols * rows.max(cols)).max(1)).max(1);
        let stack = if Shape::from(stack).size() <= most { stack } else { &[most] };
        let values = cases::ordinary(source, dtype, joined(stack, &[rows, cols]))?;
        let matrices = (0..Shape::from(stack).size()).flat_map(|position| {
            let (unit, _) = Matrix::from_stack(values.data(), position, rows, cols).normalised();
            let hermitian = matches!(self, Self::Hermitian | Self::PositiveDefinite);
            let entry = |row, col| match hermitian {
                true => (unit[(row, col)] + unit[(col, row)].conj()) / 2.0,
                false => unit[(row, col)],
            };
            // A unit diagonal dominates, and keeps determinants and powers in range.
            let weight = 4.0 * rows.max(cols) as f64;
            let near_identity =
                |row, col| entry(row, col) / weight + f64::from(u8::from(row == col));
            Matrix::from_fn(rows, cols, near_identity).scalars()
        });
        Ok(Some(HostArray::from_scalars(dtype, values.shape().clone(), matrices)))
    }
}

/// In any layout that leaves each matrix as it is.
pub fn laid_out(source: &mut dyn Source, scope: &Scope, x: HostArray) -> Result<HostArray> {
    let laid = cases::laid_out(source, scope, x.clone())?;
    let repeats_rows = matches!(*laid.layout(), Layout::Broadcast { axis } if axis + 2 >= x.ndim());
    Ok(if repeats_rows { x } else { laid })
}
