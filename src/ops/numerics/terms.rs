//! Values to add or multiply, chosen so that the result can be judged and a fault shows.

use num_complex::Complex64;
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    DType, HostArray, Result, Scalar, Shape,
    array::{Data, FloatInfo},
    engine::{Domain, Rng, Source},
    ops::{Scope, cases},
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Style {
    /// Any of the general value profiles.
    Any,
    /// Every order of summation is exact, and one lost term shows.
    SmallIntegers,
    /// Floats of mixed sign, or integers as large as the result allows.
    Ordinary,
    /// A large common value with a small spread.
    Offset,
    /// Ordinary values times one power of two from anywhere in the range.
    Scaled,
    /// Ordinary values and one or two special ones.
    Spoiled,
    /// Zeros, and a few ordinary values.
    Sparse,
    /// Ones of either sign, and a few other factors: even a long product stays in range.
    Units,
    /// Factors close to one.
    NearOne,
}

use Style::*;

/// Draws the operands of one call, all in the same style.
pub struct Terms {
    styles: &'static [Style],
    style: Option<Style>,
    /// The products in each sum, if the terms are products of two elements.
    products: Option<usize>,
}

impl Terms {
    fn new(styles: &'static [Style]) -> Self {
        Self { styles, style: None, products: None }
    }

    /// For sums and transforms.
    pub fn summands() -> Self {
        Self::new(&[
            Any,
            Any,
            SmallIntegers,
            SmallIntegers,
            SmallIntegers,
            Ordinary,
            Ordinary,
            Offset,
            Scaled,
            Spoiled,
            Sparse,
        ])
    }

    /// For sums of `count` products.
    pub fn of_products(count: usize) -> Self {
        Self { products: Some(count), ..Self::summands() }
    }

    /// For the right side of a system of equations.
    pub fn finite() -> Self {
        Self::new(&[SmallIntegers, SmallIntegers, Ordinary, Ordinary, Ordinary, Scaled, Sparse])
    }

    pub fn factors() -> Self {
        Self::new(&[Any, SmallIntegers, Ordinary, Spoiled, Units, Units, NearOne, NearOne])
    }

    /// For variances.
    pub fn samples() -> Self {
        Self::new(&[Any, SmallIntegers, Ordinary, Ordinary, Offset, Offset, Scaled, Spoiled])
    }

    /// For norms, which should survive any scale.
    pub fn components() -> Self {
        Self::new(&[
            Any,
            SmallIntegers,
            SmallIntegers,
            Ordinary,
            Ordinary,
            Scaled,
            Scaled,
            Spoiled,
            Sparse,
        ])
    }

    /// For maxima and minima.
    pub fn candidates() -> Self {
        Self::new(&[Any, Any, Ordinary, Offset, Spoiled, Spoiled, Spoiled])
    }

    /// A contiguous array.
    pub fn values(
        &mut self,
        source: &mut dyn Source,
        dtype: DType,
        shape: Shape,
    ) -> Result<HostArray> {
        let (domain, len) = (Domain::of(dtype), shape.size());
        let data = source.block(&shape, &domain, false, &mut |rng| {
            let any = *self.styles.choose(rng).expect("there are styles");
            match (*self.style.get_or_insert(any), dtype.float_info()) {
                (Any, _) => domain.sample(rng, len),
                (style, Some(info)) => floats(rng, style, dtype, info, len),
                (style, None) => integers(rng, style, dtype, self.products, len),
            }
        })?;
        Ok(HostArray::new(shape, data))
    }

    /// An array in any layout.
    pub fn array(
        &mut self,
        source: &mut dyn Source,
        scope: &Scope,
        dtype: DType,
        shape: Shape,
    ) -> Result<HostArray> {
        let array = self.values(source, dtype, shape)?;
        cases::laid_out(source, scope, array)
    }
}

/// Whether an element is among the few, about `count` of `len`, that differ from the rest.
fn is_rare(rng: &mut Rng, count: usize, len: usize) -> bool {
    rng.random_range(0..len.max(1)) < count
}

fn integers(
    rng: &mut Rng,
    style: Style,
    dtype: DType,
    products: Option<usize>,
    len: usize,
) -> Data {
    let (least, most) = dtype.integer_range().unwrap_or_default();
    let limit = match products {
        Some(count) => (most / count.max(1) as i128).isqrt(),
        None => most.min(i128::from(i64::MAX) / len.max(1) as i128),
    } as i64;
    let signed = least < 0 && rng.random_ratio(2, 3);
    let values = (0..len).map(|_| {
        let size = match style {
            Units | NearOne if is_rare(rng, 4, len) => rng.random_range(2..=7),
            Units | NearOne => 1,
            // A narrow dtype has room for few non-zero products.
            _ if limit == 0 => rng.random_ratio(1, 8).into(),
            Sparse if !is_rare(rng, 2, len) => 0,
            SmallIntegers | Sparse => rng.random_range(1..=limit.min(4)),
            Offset => limit - rng.random_range(0..=limit.min(4)),
            Scaled => rng.random_range(0..=limit) >> rng.random_range(0..=limit.ilog2()),
            _ => rng.random_range(0..=limit),
        };
        Scalar::Int(if signed && rng.random() { -size } else { size }.into())
    });
    Data::from_scalars(dtype, values)
}

fn floats(rng: &mut Rng, style: Style, dtype: DType, info: FloatInfo, len: usize) -> Data {
    let signed = rng.random_ratio(2, 3);
    let scale = match style {
        Scaled => rng.random_range(info.smallest_normal.log2()..info.max.log2() - 1.0).floor(),
        Ordinary => rng.random_range(-3..=6).into(),
        _ => 0.0,
    }
    .exp2();
    let offset = (f64::from(info.precision) * rng.random_range(0.3..0.9)).exp2();
    let offset = if signed && rng.random() { -offset } else { offset };
    let small = if len > 512 { 2 } else { 9 };
    let part = |rng: &mut Rng| {
        let size = match style {
            Offset => return offset + rng.random_range(-1.0..1.0),
            SmallIntegers => rng.random_range(1..=small).into(),
            Sparse if !is_rare(rng, 2, len) => return 0.0,
            Units if is_rare(rng, 6, len) => [0.25, 0.5, 1.5, 2.0, 3.0][rng.random_range(0..5)],
            Units => 1.0,
            NearOne => 1.0 + rng.random_range(-0.5..0.5) / (len as f64).sqrt(),
            _ => rng.random_range(0.0..2.0) * scale,
        };
        if signed && rng.random() { -size } else { size }
    };
    let values = (0..len).map(|_| match style {
        _ if !dtype.is_complex() => Scalar::Float(part(rng)),
        Units | NearOne => {
            let turns = [Complex64::ONE, Complex64::I, Complex64::new(0.6, -0.8)];
            (turns[rng.random_range(0..3)] * part(rng)).into()
        }
        _ => Complex64::new(part(rng), part(rng)).into(),
    });
    let mut data = Data::from_scalars(dtype, values);
    if style == Spoiled && len > 0 {
        let (nan, infinity) = (f64::NAN, f64::INFINITY);
        let specials = [nan, nan, nan, nan, infinity, -infinity, 0.0, -0.0, info.max, -info.max];
        for _ in 0..rng.random_range(1..=2) {
            let position = [0, len - 1, rng.random_range(0..len)][rng.random_range(0..3)];
            let mut value = data.get(position).to_complex();
            let spoiled =
                if dtype.is_complex() && rng.random() { &mut value.im } else { &mut value.re };
            *spoiled = specials[rng.random_range(0..specials.len())];
            data.set(position, value.into());
        }
    }
    data
}
