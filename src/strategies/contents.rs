//! What an array holds: its elements, a fill, uniqueness and order.

use std::{
    any::Any,
    cell::Cell,
    cmp::Ordering,
    fmt,
    ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive},
    rc::Rc,
};

use proptest::strategy::Strategy;
use rand::RngExt;

use super::{Elements, layouts};
use crate::{
    Result,
    array::{DType, Data, Element, HostArray, Scalar, Shape, each_data, each_dtype},
    engine::{Domain, Generate, Rng, Seen, Source, foreign_values},
    error::require,
};

type Draws = dyn Fn(&mut dyn Source, DType, &Shape, bool) -> Result<Data>;

/// Where the elements of an array come from.
#[derive(Clone)]
pub struct Supply {
    origin: Origin,
    /// The domain for the dtype last asked for. Rounding the bounds costs as much as a small array.
    domain: Cell<Option<Domain>>,
}

#[derive(Clone)]
enum Origin {
    Bulk(Elements),
    /// Integers, also when the array has a floating-point dtype.
    Whole(Elements),
    Custom(Rc<Draws>),
}

impl Supply {
    fn new(origin: Origin) -> Self {
        Self { origin, domain: Cell::new(None) }
    }

    /// The values of any proptest strategy. Ranges and [`Elements`] are filled in bulk.
    pub fn of<S: Strategy<Value: Into<Scalar> + Copy> + 'static>(strategy: S) -> Self {
        let any: &dyn Any = &strategy;
        if let Some(elements) = any.downcast_ref::<Elements>() {
            return (*elements).into();
        }
        if let Some(origin) = ranged::<S::Value>(any) {
            return Self::new(origin);
        }
        Self::custom(move |source, dtype, shape, unique| {
            let mut seen = Seen::new(0, false);
            let values = foreign_values(source, &strategy, shape, |value| {
                !unique || seen.insert(value.into())
            })?;
            // Values of the array's own type need no check.
            let same = each_dtype!(dtype, T => (&values as &dyn Any).downcast_ref::<Vec<T>>().cloned().map(Data::from));
            same.filter(|_| !unique).map_or_else(
                || Self::exactly(dtype, values.into_iter().map(Into::into), unique),
                Ok,
            )
        })
    }

    /// Elements from a function of the source, the dtype, the shape, and whether they must be unique.
    pub fn custom(
        draw: impl Fn(&mut dyn Source, DType, &Shape, bool) -> Result<Data> + 'static,
    ) -> Self {
        Self::new(Origin::Custom(Rc::new(draw)))
    }

    /// Values as a dtype. One that the dtype cannot hold is an error, never a silent cast.
    pub fn exactly(
        dtype: DType,
        values: impl Iterator<Item = Scalar>,
        unique: bool,
    ) -> Result<Data> {
        let values: Vec<_> = values.collect();
        let data = Data::from_scalars(dtype, values.iter().copied());
        let mut seen = Seen::new(0, false);
        for (&value, stored) in values.iter().zip(data.iter()) {
            let (a, b) = (value.to_complex(), stored.to_complex());
            let same = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
            require!(
                value == stored
                    || (same(a.re, b.re) && same(a.im, b.im) && value.to_int() == stored.to_int()),
                "the element {value} cannot be stored as {dtype}, where it becomes {stored}; \
                 draw elements that fit, or use a wider dtype"
            );
            if unique && !seen.insert(stored) {
                return Err(crate::Error::rejected(format_args!(
                    "the element {stored} came twice"
                )));
            }
        }
        Ok(data)
    }

    /// Inlined, since handing a small array up through several calls costs as much as filling it.
    #[inline(always)]
    fn draw(
        &self,
        source: &mut dyn Source,
        dtype: DType,
        shape: &Shape,
        unique: bool,
    ) -> Result<Data> {
        match (&self.origin, self.domain.get()) {
            (Origin::Bulk(elements) | Origin::Whole(elements), Some(domain))
                if domain.dtype() == dtype && !unique =>
            {
                elements.block_of(&domain, source, shape, false)
            }
            _ => self.draw_slowly(source, dtype, shape, unique),
        }
    }

    fn draw_slowly(
        &self,
        source: &mut dyn Source,
        dtype: DType,
        shape: &Shape,
        unique: bool,
    ) -> Result<Data> {
        let (elements, drawn) = match &self.origin {
            Origin::Custom(draw) => return draw(source, dtype, shape, unique),
            Origin::Whole(elements) if dtype.is_floating() => (elements, DType::Int64),
            Origin::Bulk(elements) | Origin::Whole(elements) => {
                (elements, elements.dtype.unwrap_or(dtype))
            }
        };
        let domain = match self.domain.get() {
            Some(domain) if domain.dtype() == drawn => domain,
            _ => elements.dtype(drawn).domain().inspect(|&domain| self.domain.set(Some(domain)))?,
        };
        if drawn == dtype {
            return elements.block_of(&domain, source, shape, unique);
        }
        Self::exactly(dtype, elements.block_of(&domain, source, shape, unique)?.iter(), false)
    }
}

/// The bounds of a strategy that is one of Rust's ranges.
fn ranged<T: Into<Scalar> + Copy + 'static>(strategy: &dyn Any) -> Option<Origin> {
    macro_rules! first_of {
        ($($range:ident $end:tt),*) => {
            None$(.or_else(|| {
                let range = strategy.downcast_ref::<$range<T>>()?;
                Some((Elements::any().within(range.clone()), first_of!(@end range $end)))
            }))*
        };
        (@end $range:ident ()) => { *$range.end() };
        (@end $range:ident $field:ident) => { $range.$field };
    }
    let (elements, end) =
        first_of!(Range end, RangeInclusive(), RangeFrom start, RangeTo end, RangeToInclusive end)?;
    Some(if matches!(end.into(), Scalar::Int(_)) {
        Origin::Whole(elements)
    } else {
        Origin::Bulk(elements)
    })
}

impl From<Elements> for Supply {
    fn from(elements: Elements) -> Self {
        Self::new(Origin::Bulk(elements))
    }
}

impl Default for Supply {
    fn default() -> Self {
        Elements::any().into()
    }
}

impl fmt::Debug for Supply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::Bulk(elements) | Origin::Whole(elements) => elements.fmt(f),
            Origin::Custom(_) => f.write_str(".."),
        }
    }
}

/// Everything about an array but its dtype and shape.
#[derive(Debug, Clone, Default)]
pub struct Contents {
    /// The values of the elements.
    pub elements: Supply,
    /// One value for most of the array. Without it every element is drawn.
    pub fill: Option<Supply>,
    /// No two elements are equal. NaN equals nothing, so it may repeat, and it alone may fill.
    pub unique: bool,
    /// The elements rise in row-major order, and so along every axis, with NaN last.
    pub sorted: bool,
    /// The array is also transposed, stepped, reversed, offset, broadcast or chunked.
    pub layouts: bool,
}

impl Contents {
    /// Whether every array is one block of this very dtype, so that no draw can be unfit.
    #[inline]
    pub(crate) fn is_bulk(&self, dtype: DType) -> bool {
        self.fill.is_none()
            && self.elements.domain.get().is_some_and(|domain| domain.dtype() == dtype)
    }

    /// One array.
    pub fn generate(
        &self,
        source: &mut dyn Source,
        dtype: DType,
        shape: Shape,
    ) -> Result<HostArray> {
        let data = self.data(source, dtype, &shape)?;
        let array = HostArray::new(shape, data);
        if !self.layouts {
            return Ok(array);
        }
        let layouts = layouts(array.shape().clone()).allow_broadcast(!self.unique && !self.sorted);
        array.with_layout(source.span(|source| layouts.generate(source))?)
    }

    /// The elements of one array, without a layout.
    #[inline(always)]
    pub fn data(&self, source: &mut dyn Source, dtype: DType, shape: &Shape) -> Result<Data> {
        if self.fill.is_none() && !self.sorted {
            return self.elements.draw(source, dtype, shape, self.unique);
        }
        self.filled_or_sorted(source, dtype, shape)
    }

    fn filled_or_sorted(
        &self,
        source: &mut dyn Source,
        dtype: DType,
        shape: &Shape,
    ) -> Result<Data> {
        let draw = |source: &mut dyn Source| match &self.fill {
            None => self.elements.draw(source, dtype, shape, self.unique),
            Some(fill) => self.filled(source, fill, dtype, shape),
        };
        if !self.sorted {
            return draw(source);
        }
        require!(!dtype.is_complex(), "{dtype} has no order; sort arrays of a real dtype");
        let mut data = draw(source)?;
        each_data!(&mut data, values => sort(values));
        Ok(data)
    }

    fn filled(
        &self,
        source: &mut dyn Source,
        fill: &Supply,
        dtype: DType,
        shape: &Shape,
    ) -> Result<Data> {
        let size = shape.checked_size()?;
        let fill = fill.draw(source, dtype, &Shape::default(), false)?.get(0);
        require!(
            !self.unique || fill.is_nan(),
            "a unique array cannot be filled with {fill}, which would repeat; fill it with NaN or not at all"
        );
        let drawn =
            source.block(shape, &Domain::of(DType::Bool), false, &mut |rng: &mut Rng| {
                let mut drawn = vec![false; size];
                for _ in 0..rng.random_range(0..=size.min(2 * size.isqrt())) {
                    drawn[rng.random_range(0..size)] = true;
                }
                drawn.into()
            })?;
        let mut data = self.elements.draw(source, dtype, shape, self.unique)?;
        let drawn = bool::slice_of(&drawn).expect("the block is boolean");
        each_data!(&mut data, values => {
            let fill = Element::from_scalar(fill);
            values.iter_mut().zip(drawn).filter(|(_, drawn)| !**drawn).for_each(|(value, _)| *value = fill);
        });
        Ok(data)
    }
}

fn sort<T: Element>(values: &mut [T]) {
    if T::DTYPE.is_complex() {
        return;
    }
    values.sort_unstable_by(|a, b| -> Ordering {
        match (a.to_scalar(), b.to_scalar()) {
            (Scalar::Float(a), Scalar::Float(b)) => {
                let positive_nan = |value: f64| if value.is_nan() { f64::NAN } else { value };
                positive_nan(a).total_cmp(&positive_nan(b))
            }
            (a, b) => a.to_int().cmp(&b.to_int()),
        }
    });
}
