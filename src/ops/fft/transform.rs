//! The reference for the transforms.

use num_complex::Complex64;
use rustfft::{FftDirection, FftPlannerScalar};

use super::{Real, Transform};
use crate::{
    Shape,
    array::{Call, Value},
    ops::numerics::{Format, Lanes, lazy_elements},
    verdict::{Accept, Expected},
};

impl Transform {
    /// Each transformed axis, with the logical length of the transform along it.
    pub(super) fn axes(self, call: &Call) -> Option<Vec<(usize, usize)>> {
        let (shape, [lengths, axes]) = (call.array(0)?.shape(), self.keywords());
        let axes = match call.given(axes) {
            Some(axes) => axes.as_ints()?,
            None if self.many_axes => (0..shape.len() as i64).collect(),
            None => vec![-1],
        };
        let lengths = call.given(lengths).map(Value::as_ints);
        let resolved = axes.iter().enumerate().map(|(place, &axis)| {
            let axis = shape.axis(axis)?;
            let halved = self.real == Real::Output && place + 1 == axes.len();
            let n = match &lengths {
                None if halved => 2 * shape[axis].checked_sub(1)?,
                None => shape[axis],
                Some(lengths) => match *lengths.as_ref()?.get(place)? {
                    -1 if self.many_axes && !halved => shape[axis],
                    n => n.try_into().ok()?,
                },
            };
            (n > 0).then_some((axis, n))
        });
        resolved.collect()
    }

    pub(super) fn expected(self, call: &Call) -> Option<Expected> {
        let (x, axes) = (call.array(0)?, self.axes(call)?);
        let (&(last, n), others) = axes.split_last()?;
        let format = Format::of(x.dtype())?;
        let mut signal = Signal {
            shape: x.shape().clone(),
            values: x.iter().map(|it| it.to_complex()).collect(),
        };
        for &(axis, n) in others {
            signal = signal.resized(axis, n);
        }
        signal = signal.resized(last, if self.real == Real::Output { n / 2 + 1 } else { n });
        let numbers: Vec<_> = axes.iter().map(|&(axis, _)| axis as i64).collect();
        let lanes = Lanes::new(&signal.shape, &numbers)?;
        let mut bounds = signal.bounds(&lanes, &axes, format);

        let direction = if self.inverse { FftDirection::Inverse } else { FftDirection::Forward };
        for &(axis, _) in others {
            signal.transform(axis, direction);
        }
        if self.real == Real::Output {
            signal = signal.mirrored(last, n);
        }
        signal.transform(last, direction);
        if self.real == Real::Input {
            signal = signal.resized(last, n / 2 + 1);
        }

        let size: f64 = axes.iter().map(|&(_, n)| n as f64).product();
        let factor =
            match (call.given("norm").map_or(Some("backward"), Value::as_str)?, self.inverse) {
                ("ortho", _) => size.sqrt().recip(),
                ("backward", true) | ("forward", false) => size.recip(),
                _ => 1.0,
            };
        let Signal { shape, mut values } = signal;
        let owners: Vec<_> =
            lanes.collapsed().broadcast_offsets(&shape).map(|it| it as u32).collect();
        if self.real == Real::Output {
            // An imaginary part means that the input was no half of a symmetric spectrum. Most
            // libraries drop it, but the standard does not say so.
            for (value, &owner) in values.iter_mut().zip(&owners) {
                let bound = &mut bounds[owner as usize];
                *bound = bound.filter(|&bound| value.im.abs() <= bound);
                value.im = 0.0;
            }
        }
        let flushed = 4.0 * size * format.tiny;
        let rule = move |position: usize| match bounds[owners[position] as usize] {
            Some(bound) => Accept::within(values[position] * factor, bound * factor + flushed),
            None => Accept::Unspecified,
        };
        let dtype = if self.real == Real::Output { x.dtype().real() } else { x.dtype().complex() };
        Some(lazy_elements(dtype.into(), shape, rule).into())
    }
}

struct Signal {
    shape: Shape,
    values: Vec<Complex64>,
}

impl Signal {
    /// The elements between neighbours along an axis.
    fn stride(&self, axis: usize) -> usize {
        self.shape[axis + 1..].iter().product()
    }

    /// With `side` entries along an axis, each made from the old entries on its line.
    fn rebuilt(
        &self,
        axis: usize,
        side: usize,
        entry: impl Fn(&dyn Fn(usize) -> Complex64, usize) -> Complex64,
    ) -> Self {
        let (shape, stride) = (self.shape.with_side(axis, side), self.stride(axis));
        let values = (0..shape.size()).map(|position| {
            let (outer, inner) = (position / stride / side, position % stride);
            let old = |at: usize| self.values[(outer * self.shape[axis] + at) * stride + inner];
            entry(&old, position / stride % side)
        });
        Self { values: values.collect(), shape }
    }

    /// Trimmed or padded with zeros.
    fn resized(self, axis: usize, side: usize) -> Self {
        let present = self.shape[axis];
        if present == side {
            return self;
        }
        self.rebuilt(axis, side, |old, at| if at < present { old(at) } else { Complex64::ZERO })
    }

    /// The whole spectrum of length `n`, from its first half.
    fn mirrored(self, axis: usize, n: usize) -> Self {
        self.rebuilt(axis, n, |old, at| if at <= n / 2 { old(at) } else { old(n - at).conj() })
    }

    fn transform(&mut self, axis: usize, direction: FftDirection) {
        let (n, stride) = (self.shape[axis], self.stride(axis));
        if self.values.is_empty() {
            return;
        }
        let plan = FftPlannerScalar::new().plan_fft(n, direction);
        let mut scratch = vec![Complex64::ZERO; plan.get_inplace_scratch_len()];
        let mut line = Vec::with_capacity(n);
        for slab in self.values.chunks_exact_mut(n * stride) {
            for start in 0..stride {
                line.clear();
                line.extend(slab[start..].iter().step_by(stride));
                plan.process_with_scratch(&mut line, &mut scratch);
                slab[start..]
                    .iter_mut()
                    .step_by(stride)
                    .zip(&line)
                    .for_each(|(it, new)| *it = *new);
            }
        }
    }

    /// For each lane, the error of its unnormalised transform; `None` if a step may overflow.
    ///
    /// The bound covers a direct sum of the non-zero terms in any order, and the rounded twiddle
    /// factors of the logarithmic passes of any fast algorithm, the reference's included.
    fn bounds(&self, lanes: &Lanes, axes: &[(usize, usize)], format: Format) -> Vec<Option<f64>> {
        let size: f64 = axes.iter().map(|&(_, n)| n as f64).product();
        let sides: usize = axes.iter().map(|&(_, n)| n).sum();
        let mut positions = lanes.positions();
        let bound = |_| {
            let lane = positions.by_ref().take(lanes.length()).map(|at| self.values[at].l1_norm());
            let (terms, total) = lane.fold((0, 0.0), |(terms, total), size| {
                (terms + usize::from(size != 0.0), total + size)
            });
            let roundings = sides.min(2 * terms) as f64 + 8.0 * (size.log2() + axes.len() as f64);
            // Half of a spectrum counts twice.
            let bound = 2.0 * roundings * format.unit * total + 16.0 * size * size * format.tiny;
            (total * 8.0 * size < format.max).then_some(bound)
        };
        (0..lanes.kept().size()).map(bound).collect()
    }
}
