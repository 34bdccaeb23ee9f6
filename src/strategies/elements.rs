//! The strategy for single values, which also says what an array may hold.

use std::ops::{Bound, RangeBounds};

use super::Profile;
use crate::{
    Result,
    array::{DType, Data, HostArray, Scalar, Shape},
    engine::{Bounds, Domain, Generate, Source, impl_strategy},
    error::require,
};

/// Values of a dtype. They shrink toward zero, then small whole numbers.
///
/// Bounds are rounded inward and cut to the dtype's range, and hold for both parts of a complex
/// value. Without bounds NaN and both infinities appear; with a bound, NaN does not unless allowed.
///
/// ```
/// use xpcheck::{DType, Generate, strategies::Elements};
///
/// let positive = Elements::of(DType::Float32).min_value(0.0).exclude_min(true).finite();
/// assert!(positive.example(0)?.to_f64() > 0.0);
///
/// let error = Elements::of(DType::UInt8).max_value(-1).example(0).unwrap_err();
/// assert_eq!(error.to_string(), "no uint8 lies in [-inf, -1]; widen the bounds or use another dtype");
/// # Ok::<(), xpcheck::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[must_use = "strategies do nothing unless used"]
pub struct Elements {
    pub(super) dtype: Option<DType>,
    min: Option<Scalar>,
    max: Option<Scalar>,
    exclude_min: bool,
    exclude_max: bool,
    nan: Option<bool>,
    infinity: Option<bool>,
    no_subnormal: bool,
    profile: Option<Profile>,
}

impl Elements {
    /// Every value of a dtype.
    pub fn of(dtype: DType) -> Self {
        Self { dtype: Some(dtype), ..Self::default() }
    }

    /// Every value of whichever dtype the array has. Drawn alone, they are `float64`.
    pub fn any() -> Self {
        Self::default()
    }

    /// The same constraints on another dtype.
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype: Some(dtype), ..self }
    }

    /// The least value.
    pub fn min_value(self, min: impl Into<Scalar>) -> Self {
        Self { min: Some(min.into()), ..self }
    }

    /// The greatest value.
    pub fn max_value(self, max: impl Into<Scalar>) -> Self {
        Self { max: Some(max.into()), ..self }
    }

    /// Both bounds, from a range such as `-1.0..1.0`.
    pub fn within<T: Into<Scalar> + Copy>(self, range: impl RangeBounds<T>) -> Self {
        let end = |bound: Bound<&T>| match bound {
            Bound::Included(&value) => (Some(value.into()), false),
            Bound::Excluded(&value) => (Some(value.into()), true),
            Bound::Unbounded => (None, false),
        };
        let ((min, exclude_min), (max, exclude_max)) =
            (end(range.start_bound()), end(range.end_bound()));
        Self { min, max, exclude_min, exclude_max, ..self }
    }

    /// Whether the lower bound itself is left out. Leaving out one zero leaves out both.
    pub fn exclude_min(self, exclude_min: bool) -> Self {
        Self { exclude_min, ..self }
    }

    /// Whether the upper bound itself is left out.
    pub fn exclude_max(self, exclude_max: bool) -> Self {
        Self { exclude_max, ..self }
    }

    /// Whether NaN appears.
    pub fn allow_nan(self, allow: bool) -> Self {
        Self { nan: Some(allow), ..self }
    }

    /// Whether infinities appear.
    pub fn allow_infinity(self, allow: bool) -> Self {
        Self { infinity: Some(allow), ..self }
    }

    /// Whether subnormal values appear.
    pub fn allow_subnormal(self, allow: bool) -> Self {
        Self { no_subnormal: !allow, ..self }
    }

    /// Neither NaN nor infinities.
    pub fn finite(self) -> Self {
        self.allow_nan(false).allow_infinity(false)
    }

    /// Always this kind of contents, where the bounds leave room for it.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// The valid values, or an error if there is none.
    #[inline]
    pub fn domain(&self) -> Result<Domain> {
        let dtype = self.dtype.unwrap_or(DType::Float64);
        if let Self { min: None, max: None, nan: None, infinity: None, .. } = self
            && !(self.exclude_min || self.exclude_max || self.no_subnormal)
        {
            return Ok(Domain::of(dtype));
        }
        self.narrowed(dtype)
    }

    fn narrowed(&self, dtype: DType) -> Result<Domain> {
        for (name, bound) in [("min_value", self.min), ("max_value", self.max)] {
            if let Some(bound) = bound {
                let is_real = !bound.is_nan() && !matches!(bound, Scalar::Complex(_));
                require!(
                    is_real,
                    "{name}={bound} has no place in the order of numbers; give a real number"
                );
            }
        }
        let bounds = match dtype.integer_range() {
            Some(range) => self.integer_bounds(range),
            None => self.float_bounds(dtype.real())?,
        };
        let Some(bounds) = bounds else {
            return Err(crate::Error::invalid(format_args!(
                "no {dtype} lies in {}{}, {}{}{}; widen the bounds or use another dtype",
                if self.exclude_min { '(' } else { '[' },
                self.min.unwrap_or(f64::NEG_INFINITY.into()),
                self.max.unwrap_or(f64::INFINITY.into()),
                if self.exclude_max { ')' } else { ']' },
                if self.no_subnormal && dtype.is_floating() {
                    " without being subnormal"
                } else {
                    ""
                },
            )));
        };
        Ok(Domain { dtype, bounds })
    }

    fn integer_bounds(&self, (least, greatest): (i128, i128)) -> Option<Bounds> {
        // Mirrored by `sign`, so that one rule serves both ends.
        let inward = |bound: Scalar, exclude: bool, sign: i128| match bound {
            Scalar::Float(value) if value.fract() != 0.0 => {
                (value * sign as f64).ceil() as i128 * sign.signum()
            }
            whole => whole.to_int().saturating_add(sign * i128::from(exclude)),
        };
        let limited = |bound: Scalar| match bound {
            Scalar::Float(value) => Scalar::Float(value.clamp(-1e30, 1e30)),
            other => other,
        };
        let min =
            self.min.map_or(least, |min| inward(limited(min), self.exclude_min, 1).max(least));
        let max = self
            .max
            .map_or(greatest, |max| inward(limited(max), self.exclude_max, -1).min(greatest));
        (min <= max).then_some(Bounds::Int { min, max })
    }

    fn float_bounds(&self, dtype: DType) -> Result<Option<Bounds>> {
        require!(
            self.min.is_some() || !self.exclude_min,
            "exclude_min needs a bound; give min_value"
        );
        require!(
            self.max.is_some() || !self.exclude_max,
            "exclude_max needs a bound; give max_value"
        );
        let info = dtype.float_info().expect("the dtype is floating");
        let far = if self.infinity == Some(false) { info.max } else { f64::INFINITY };
        // The ordinal of the first valid value from a bound inward; `sign` is 1 from below.
        let inward = |bound: Option<Scalar>, exclude: bool, sign: i64| {
            let outermost = dtype.ordinal(-far * sign as f64);
            let Some(bound) = bound else { return outermost };
            let near = dtype.round(bound.to_f64());
            let beyond = match bound {
                Scalar::Int(exact) if near.is_finite() => (near as i128).cmp(&exact) as i64,
                _ => near.partial_cmp(&bound.to_f64()).map_or(0, |order| order as i64),
            };
            let outside = beyond == -sign || (beyond == 0 && exclude);
            let mut ordinal = dtype.ordinal(near) + sign * i64::from(outside);
            if outside && near == 0.0 && dtype.at_ordinal(ordinal) == 0.0 {
                ordinal += sign;
            }
            let value = dtype.at_ordinal(ordinal);
            if self.no_subnormal && value != 0.0 && value.abs() < info.smallest_normal {
                let away = value * sign as f64 > 0.0;
                ordinal =
                    dtype.ordinal(if away { info.smallest_normal } else { 0.0 }.copysign(value));
            }
            if sign == 1 { ordinal.max(outermost) } else { ordinal.min(outermost) }
        };
        let (min, max) =
            (inward(self.min, self.exclude_min, 1), inward(self.max, self.exclude_max, -1));
        if min > max {
            return Ok(None);
        }
        let (min, max) = (dtype.at_ordinal(min), dtype.at_ordinal(max));
        require!(
            self.infinity != Some(true) || min.is_infinite() || max.is_infinite(),
            "allow_infinity is set, but the bounds {min:?} and {max:?} leave out both infinities; drop a bound"
        );
        let nan = self.nan.unwrap_or(self.min.is_none() && self.max.is_none());
        Ok(Some(Bounds::Float { min, max, nan, subnormal: !self.no_subnormal }))
    }

    /// An array of these values.
    pub fn array(&self, source: &mut dyn Source, shape: impl Into<Shape>) -> Result<HostArray> {
        let shape = shape.into();
        let data = self.block_of(&self.domain()?, source, &shape, false)?;
        Ok(HostArray::new(shape, data))
    }

    /// The values for a shape, given the domain.
    #[inline(always)]
    pub(super) fn block_of(
        &self,
        domain: &Domain,
        source: &mut dyn Source,
        shape: &Shape,
        unique: bool,
    ) -> Result<Data> {
        let profile = |rng: &mut _| self.profile.unwrap_or_else(|| Profile::random(rng));
        if !unique {
            return source
                .elements(shape, domain, &mut |rng, len| domain.sample_as(profile(rng), rng, len));
        }
        let size = shape.checked_size()?;
        require!(
            size as u128 <= domain.count(),
            "shape {shape} needs {size} unique elements, but only {} {} values are allowed; \
             widen the bounds or use a smaller shape",
            domain.count(),
            domain.dtype()
        );
        source.block(shape, domain, true, &mut |rng| domain.sample_unique(profile(rng), rng, size))
    }
}

impl Generate for Elements {
    type Value = Scalar;

    fn generate(&self, source: &mut dyn Source) -> Result<Scalar> {
        Ok(self.block_of(&self.domain()?, source, &Shape::default(), false)?.get(0))
    }
}

impl_strategy!(Elements);
