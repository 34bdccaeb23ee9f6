//! Single values, and the elements of arrays.

use pyo3::{intern, prelude::*, types::PyInt};

use super::{Hypothesis, InvalidArgument, draw_from, with_source};
use crate::{
    Result,
    array::{DType, Scalar, Shape},
    engine::{Bounds, Generate, Source},
    error::require,
    strategies::{Elements, Supply},
};

/// `from_dtype` with its arguments checked. An array of these is filled in bulk.
#[pyclass(frozen, module = "xpcheck._native")]
pub(super) struct Values(Elements);

/// The keywords of `from_dtype`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Limits<'py> {
    min_value: Option<Bound<'py, PyAny>>,
    max_value: Option<Bound<'py, PyAny>>,
    allow_nan: Option<bool>,
    allow_infinity: Option<bool>,
    allow_subnormal: Option<bool>,
    exclude_min: Option<bool>,
    exclude_max: Option<bool>,
}

impl Values {
    /// `subnormals` says whether they appear if the limits do not.
    pub fn new(dtype: DType, limits: &Limits<'_>, subnormals: bool) -> Result<Self> {
        let mut elements = Elements::of(dtype);
        if let Some(min) = &limits.min_value {
            elements = elements.min_value(bound(min, f64::next_up)?);
        }
        if let Some(max) = &limits.max_value {
            elements = elements.max_value(bound(max, f64::next_down)?);
        }
        if dtype.is_floating() {
            let bounded = limits.min_value.is_some() || limits.max_value.is_some();
            require!(
                !bounded || limits.allow_nan != Some(true),
                "allow_nan=True contradicts a bound, which NaN cannot obey; drop one of them"
            );
            elements = elements
                .allow_nan(limits.allow_nan.unwrap_or(!bounded))
                .allow_subnormal(limits.allow_subnormal.unwrap_or(subnormals))
                .exclude_min(limits.exclude_min.unwrap_or(false))
                .exclude_max(limits.exclude_max.unwrap_or(false));
            elements =
                limits.allow_infinity.map_or(elements, |allow| elements.allow_infinity(allow));
        }
        let domain = elements.domain()?;
        if let (Bounds::Float { min, max, .. }, Some(true)) =
            (domain.bounds(), limits.allow_subnormal)
        {
            let tiny = domain.smallest_normal();
            require!(
                min < tiny && max > -tiny,
                "allow_subnormal=True, but no subnormal lies between {min:?} and {max:?}; drop it"
            );
        }
        Ok(Self(elements))
    }
}

#[pymethods]
impl Values {
    fn __call__(&self, data: &Bound<'_, PyAny>) -> PyResult<Scalar> {
        with_source(data, |source| match Hypothesis::of(source) {
            Some(hypothesis) => hypothesis.scalar(data.py(), &self.0.domain()?),
            None => self.0.generate(source),
        })
    }
}

/// A Python or NumPy number.
fn number(object: &Bound<'_, PyAny>) -> PyResult<Scalar> {
    let converted = || match object.getattr_opt(intern!(object.py(), "item"))? {
        Some(item) => item.call0()?.extract(),
        None => object
            .extract::<f64>()
            .ok()
            .filter(|&value| object.eq(value).unwrap_or(false))
            .map(Scalar::Float)
            .ok_or_else(|| InvalidArgument::new_err(())),
    };
    object.extract().or_else(|_| converted()).map_err(|_| {
        InvalidArgument::new_err(format!(
            "{object:?} is no number that an array can hold; use a bool, int, float or complex"
        ))
    })
}

/// A bound. One that no float equals, such as a huge integer or a fraction, is rounded inward.
fn bound(object: &Bound<'_, PyAny>, inward: fn(f64) -> f64) -> PyResult<Scalar> {
    number(object).or_else(|error| {
        let near = match object.extract::<f64>() {
            Ok(near) => near,
            Err(_) if object.is_instance_of::<PyInt>() => {
                if object.gt(0)? {
                    f64::INFINITY
                } else {
                    -f64::INFINITY
                }
            }
            Err(_) => return Err(error),
        };
        let outside = if inward(0.0) > 0.0 { object.gt(near)? } else { object.lt(near)? };
        Ok(Scalar::Float(if outside { inward(near) } else { near }))
    })
}

/// How many values of a strategy that is not filled in bulk a large array is made of.
const PALETTE: usize = 256;
const PALETTE_UNDER_HYPOTHESIS: usize = 16;

/// Draws for each element of a unique array, before the example is discarded.
const TRIES: usize = 20;

/// An `elements` or `fill` argument.
pub(super) enum Origin {
    Bulk(Elements),
    /// Any other strategy, and whether every element must be a draw of its own.
    Drawn(std::sync::Arc<Py<PyAny>>, bool),
}

impl Origin {
    pub fn new(make: &Bound<'_, PyAny>, each: bool) -> Self {
        match make.cast::<Values>() {
            Ok(values) => Self::Bulk(values.get().0),
            Err(_) => Self::Drawn(make.clone().unbind().into(), each),
        }
    }

    pub fn supply(&self) -> Supply {
        let (make, each) = match self {
            Self::Bulk(elements) => return (*elements).into(),
            Self::Drawn(make, each) => (make.clone(), *each),
        };
        Supply::custom(move |source, dtype, shape, unique| {
            Python::attach(|py| drawn(source, make.bind(py), dtype, shape, unique, each))
        })
    }
}

fn drawn(
    source: &mut dyn Source,
    make: &Bound<'_, PyAny>,
    dtype: DType,
    shape: &Shape,
    unique: bool,
    each: bool,
) -> Result<crate::array::Data> {
    let size = shape.checked_size()?;
    let palette = if Hypothesis::of(source).is_some() { PALETTE_UNDER_HYPOTHESIS } else { PALETTE };
    let count = if each || unique { size } else { size.min(palette) };
    let (mut values, mut seen) = (Vec::with_capacity(count), crate::engine::Seen::new(0, false));
    for _ in 0..count * TRIES {
        if values.len() == count {
            break;
        }
        let value = number(&draw_from(source, make)?)?;
        if !unique || seen.insert(value.cast(dtype)) {
            values.push(value);
        }
    }
    if values.len() < count {
        return Err(crate::Error::rejected(format_args!(
            "the elements gave only {} of {count} distinct values",
            values.len()
        )));
    }
    let data = Supply::exactly(dtype, values.into_iter(), false)?;
    if count == size {
        return Ok(data);
    }
    let chosen =
        Elements::of(DType::UInt8).max_value((count - 1) as u8).array(source, shape.clone())?;
    Ok(data.take(&chosen.iter().map(|nth| nth.to_int() as usize).collect::<Vec<_>>()))
}
