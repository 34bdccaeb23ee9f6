//! Hypothesis's runner as a source of choices.
//!
//! Its shrinker runs instead of ours, and each draw costs tens of microseconds. So a block is six
//! choices at any size: a seed for a dense stream of values, and five dials that hide or tame
//! parts of the stream. They start out doing nothing. Turning one down keeps the other values as
//! they are, which lets a shrinker that only lowers integers close in on the guilty element.

use std::ops::Range;

use pyo3::{intern, prelude::*, types::PyDict};
use rand::SeedableRng;

use crate::{
    Result,
    array::{Data, Element, MAX_ELEMENTS, Scalar, Shape, each_data},
    engine::{Bounds, Domain, Rng, Source},
};

/// How often a dial starts where it does nothing.
const UNTOUCHED: f64 = 0.97;

/// Caps on floats up to this are whole numbers. Each step above allows one more significant bit.
const WHOLE_CAPS: i128 = 1 << 32;

const SHORTEST_SAMPLE: usize = 8;

pub(super) struct Hypothesis(Py<PyAny>);

/// Which part of a stream an array shows. The stream runs backwards through the array.
struct Dials {
    /// How many values of the stream lie at or after the array's start. Lowering it moves all
    /// values toward the front, where they survive a smaller shape.
    length: usize,
    /// Only this many values from the start of the stream show: lowering it blanks the front.
    newest: usize,
    /// Only this many positions of the array show: lowering it blanks the back.
    front: usize,
    /// The largest distance from the simplest value.
    cap: Option<i128>,
    /// Whether values may lie below the simplest.
    signed: bool,
    seed: u64,
}

impl Hypothesis {
    pub fn new(data: &Bound<'_, PyAny>) -> Self {
        Self(data.clone().unbind())
    }

    pub fn of(source: &mut dyn Source) -> Option<&Self> {
        source.as_any()?.downcast_ref()
    }

    pub fn data<'py>(&self, py: Python<'py>) -> &Bound<'py, PyAny> {
        self.0.bind(py)
    }

    /// One value as one choice, which Hypothesis samples and shrinks as it does its own.
    pub fn scalar(&self, py: Python<'_>, domain: &Domain) -> Result<Scalar> {
        let data = self.data(py);
        let (min, max, nan) = match domain.bounds() {
            Bounds::Int { min, max } => {
                return Ok(domain.conform(Scalar::Int(self.integer(py, min, max)?)));
            }
            Bounds::Float { min, max, nan, .. } => (min, max, nan),
            Bounds::Seeds => unreachable!("seeds stand for proptest's strategies"),
        };
        let keywords = PyDict::new(py);
        keywords.set_item(intern!(py, "allow_nan"), nan)?;
        let part = || -> PyResult<f64> {
            let drawn: f64 = data
                .call_method(intern!(py, "draw_float"), (min, max), Some(&keywords))?
                .extract()?;
            // Most doubles overflow or vanish in a narrower dtype, so their leading bits are taken.
            let rounded = domain.dtype().round(drawn);
            let lost =
                drawn.is_finite() && drawn != 0.0 && (rounded == 0.0 || rounded.is_infinite());
            let dtype = domain.dtype().real();
            let folded = dtype
                .at_ordinal((drawn.abs().to_bits() >> (64 - dtype.bits())) as i64)
                .copysign(drawn);
            Ok(if lost && domain.parts().contains(folded.into()) { folded } else { rounded })
        };
        let value = num_complex::Complex64::new(
            part()?,
            if domain.dtype().is_complex() { part()? } else { 0.0 },
        );
        Ok(domain.conform(value.into()))
    }

    fn integer(&self, py: Python<'_>, min: i128, max: i128) -> PyResult<i128> {
        self.data(py).call_method1(intern!(py, "draw_integer"), (min, max))?.extract()
    }

    /// An integer up to `max` that is nearly always `usual` in a fresh example.
    fn dial(&self, py: Python<'_>, max: i128, usual: i128) -> PyResult<i128> {
        let (keywords, weights) = (PyDict::new(py), PyDict::new(py));
        weights.set_item(usual, UNTOUCHED)?;
        keywords.set_item(intern!(py, "weights"), weights)?;
        self.data(py).call_method(intern!(py, "draw_integer"), (0, max), Some(&keywords))?.extract()
    }

    fn dials(&self, py: Python<'_>, size: usize, domain: &Domain) -> PyResult<Dials> {
        let (data, all) = (self.data(py), MAX_ELEMENTS as i128);
        let uncapped = if domain.dtype().is_floating() { WHOLE_CAPS + 54 } else { 1 << 64 };
        Ok(Dials {
            // First, since Hypothesis draws twice all that comes before an example's first new choice.
            seed: u32::from_be_bytes(
                data.call_method1(intern!(py, "draw_bytes"), (4, 4))?.extract()?,
            )
            .into(),
            length: self.dial(py, all, size as i128)? as usize,
            newest: self.dial(py, all, all)? as usize,
            front: self.dial(py, all, all)? as usize,
            cap: Some(self.dial(py, uncapped, uncapped)?).filter(|&cap| cap < uncapped),
            signed: data.call_method1(intern!(py, "draw_boolean"), (UNTOUCHED,))?.is_truthy()?,
        })
    }
}

impl Dials {
    /// The array that shows a stream, given the stream's value for each position that has one.
    fn show(&self, shown: Data, size: usize, domain: &Domain) -> Data {
        let length = shown.len();
        let visible = self.length.saturating_sub(self.newest)..length.min(self.front);
        if visible == (0..size) && self.cap.is_none() && self.signed {
            return shown;
        }
        let simplest = domain.simplest();
        let value = |at| {
            if visible.contains(&at) {
                self.tame(shown.get(at), simplest, domain)
            } else {
                simplest
            }
        };
        Data::from_scalars(domain.dtype(), (0..size).map(value))
    }

    fn tame(&self, value: Scalar, simplest: Scalar, domain: &Domain) -> Scalar {
        let float = |part: f64| {
            let origin = simplest.to_f64();
            let part = if self.signed || origin < 0.0 { part } else { part.abs() };
            match self.cap {
                Some(_) if part.is_nan() && self.cap <= Some(WHOLE_CAPS) => origin,
                Some(cap @ ..=WHOLE_CAPS) => {
                    origin + (part - origin).round().clamp(-cap as f64, cap as f64)
                }
                Some(_) if !part.is_finite() => part,
                Some(cap) => {
                    f64::from_bits(part.to_bits() & (u64::MAX << (53 - (cap - WHOLE_CAPS))))
                }
                None => part,
            }
        };
        domain.conform(match value {
            Scalar::Float(value) => float(value).into(),
            Scalar::Complex(value) => {
                num_complex::Complex64::new(float(value.re), float(value.im)).into()
            }
            _ => {
                let (origin, cap) = (simplest.to_int(), self.cap.unwrap_or(i128::MAX));
                let offset = (value.to_int() - origin).clamp(-cap, cap);
                Scalar::Int(origin + if self.signed { offset } else { offset.abs() })
            }
        })
    }
}

/// The values of an endless stream at some indices, from the highest down.
///
/// A sampler's values may depend on how many it is asked for. So each index always comes from
/// the same one of a series of samples, each twice as long as the one before.
fn stream(
    seed: u64,
    indices: Range<usize>,
    sample: &mut dyn FnMut(&mut Rng, usize) -> Data,
) -> Data {
    fn overlay<T: Element>(values: &mut [T], shorter: &Data) {
        values[..shorter.len()]
            .copy_from_slice(T::slice_of(shorter).expect("the dtypes are equal"));
    }
    let mut len = indices.end.next_power_of_two().max(SHORTEST_SAMPLE);
    let mut data = sample(&mut Rng::seed_from_u64(seed), len);
    while len > SHORTEST_SAMPLE && len / 2 > indices.start {
        len /= 2;
        let shorter = sample(&mut Rng::seed_from_u64(seed), len);
        each_data!(&mut data, values => overlay(values, &shorter));
    }
    each_data!(&mut data, values => {
        values.truncate(indices.end);
        values.reverse();
        values.truncate(indices.len());
        values.shrink_to_fit();
    });
    data
}

impl Source for Hypothesis {
    fn pick(&mut self, min: i128, max: i128, _: &mut dyn FnMut(&mut Rng) -> i128) -> Result<i128> {
        Ok(if min == max { min } else { Python::attach(|py| self.integer(py, min, max))? })
    }

    fn block(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        unique: bool,
        sample: &mut dyn FnMut(&mut Rng) -> Data,
    ) -> Result<Data> {
        let size = shape.checked_size()?;
        if size == 0 {
            return Ok(Data::full(domain.dtype(), 0, domain.simplest()));
        }
        let mut dials = Python::attach(|py| self.dials(py, size, domain))?;
        dials.length = dials.length.min(size);
        let mut shown = sample(&mut Rng::seed_from_u64(dials.seed));
        each_data!(&mut shown, values => drop(values.drain(..size - dials.length)));
        let mut data = dials.show(shown, size, domain);
        if unique {
            domain.make_unique(&mut data);
        }
        Ok(data)
    }

    fn elements(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        sample: &mut dyn FnMut(&mut Rng, usize) -> Data,
    ) -> Result<Data> {
        let size = shape.checked_size()?;
        if size == 0 {
            return Ok(Data::full(domain.dtype(), 0, domain.simplest()));
        }
        let mut dials = Python::attach(|py| self.dials(py, size, domain))?;
        // A length outlives the shape that it was drawn for, but must not cost much more than it.
        dials.length = dials.length.min(size + (1 << 16));
        let shown = stream(dials.seed, dials.length.saturating_sub(size)..dials.length, sample);
        Ok(dials.show(shown, size, domain))
    }

    fn as_any(&mut self) -> Option<&mut dyn std::any::Any> {
        Some(self)
    }
}
