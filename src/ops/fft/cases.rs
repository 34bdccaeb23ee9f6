//! Calls of the transforms.

use rand::{RngExt, seq::IndexedRandom};

use super::{Real, Transform};
use crate::{
    DType, HostArray, Result, Scalar, Shape,
    array::{Call, Value},
    engine::{Generate, Source},
    ops::{Op, Scope, cases, numerics::Terms},
    strategies::permutations,
};

/// Each radix has its own code, and large primes take Rader's or Bluestein's algorithm.
const MEDIUM: [usize; 20] =
    [17, 19, 23, 25, 27, 30, 31, 32, 37, 49, 53, 64, 77, 97, 100, 101, 121, 127, 128, 143];
const LONG: [usize; 12] = [211, 243, 256, 257, 509, 625, 1000, 1009, 1024, 2310, 4096, 4099];

fn length(source: &mut dyn Source, least: usize, most: usize) -> Result<usize> {
    source.integer_with(least..=most.max(least), |rng| {
        let lengths: &[usize] = match rng.random_range(0..1000) {
            0..2 => &[1 << 16, (1 << 16) + 1],
            2..32 => &LONG,
            32..140 => &MEDIUM,
            140..400 => return rng.random_range(7..=16),
            _ => return rng.random_range(1..=6),
        };
        lengths.choose(rng).copied().filter(|&length| length <= most).unwrap_or(3)
    })
}

impl Transform {
    pub(super) fn case(self, source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
        let [lengths_name, axes_name] = self.keywords();
        let dtype = cases::dtype(source, scope, op.dtypes)?;
        let ndim = 1 + source.weighted(if self.many_axes { &[2, 5, 3] } else { &[5, 4, 2] })?;
        let named = scope.allows(axes_name) && source.chance(0.65)?;
        let mut axes: Vec<_> = (0..ndim).collect();
        if named {
            axes = permutations(ndim).generate(source)?;
        }
        let count = match self.many_axes {
            true if named => source.integer(1..=ndim)?,
            true => ndim,
            false => 1,
        };
        let axes = axes.split_off(ndim - count);
        let resized =
            (named || !self.many_axes) && scope.allows(lengths_name) && source.chance(0.6)?;

        let (mut shape, mut lengths) = (Shape::from(vec![1; ndim]), Vec::new());
        let mut room = if count == 1 { scope.max_size } else { scope.max_size.min(4096) };
        for &axis in &axes {
            let halved = self.real == Real::Output && Some(&axis) == axes.last();
            // Half of a spectrum with one entry would by default make an empty result.
            shape[axis] = length(source, if halved && !resized { 2 } else { 1 }, room)?;
            let n = match if resized { source.weighted(&[4, 4, 1])? } else { 2 } {
                0 => length(source, 1, room)?,
                1 => source.integer(1..=(2 * shape[axis] + 1).min(room.max(1)))?,
                _ => shape[axis],
            };
            let whole = self.many_axes && !halved && n == shape[axis] && source.chance(0.5)?;
            lengths.push(if whole { Value::int(-1) } else { Value::int(n) });
            room /= n.max(shape[axis]);
        }
        room = room * 512 / scope.max_size.clamp(512, if count == 1 { usize::MAX } else { 4096 });
        for axis in (0..ndim).filter(|axis| !axes.contains(axis)) {
            shape[axis] = source.integer_with(0..=room.clamp(1, 17), |rng| {
                [0, 8, 9, 17]
                    .get(rng.random_range(0..40))
                    .copied()
                    .unwrap_or(rng.random_range(1..=3))
            })?;
            room /= shape[axis].max(1);
        }

        let mut call = op.call().arg(Terms::summands().values(source, dtype, shape)?);
        let listed = |mut values: Vec<Value>| match self.many_axes {
            true => Value::Tuple(values),
            false => values.remove(0),
        };
        if resized {
            call = call.kwarg(lengths_name, listed(lengths));
        }
        if named {
            let mut signed = |&axis: &usize| {
                Ok(Value::int(axis as i64 - if source.chance(0.5)? { ndim as i64 } else { 0 }))
            };
            call =
                call.kwarg(axes_name, listed(axes.iter().map(&mut signed).collect::<Result<_>>()?));
        }
        let norms = ["backward", "ortho", "ortho", "forward", "forward"];
        call = cases::keyword(source, scope, call, "norm", |source| source.choose(&norms))?;
        if let Some(x) = self.symmetric(&call) {
            call.args[0] = cases::laid_out(source, scope, x)?.into();
        }
        Ok(call)
    }

    /// The call's array, changed where need be so that it is half of a real signal's spectrum:
    /// at the zero and Nyquist frequencies only a real constant term is kept.
    fn symmetric(self, call: &Call) -> Option<HostArray> {
        let x = call.array(0)?;
        if self.real != Real::Output {
            return Some(x.clone());
        }
        let (axes, strides) = (self.axes(call)?, x.shape().strides());
        let (&(last, n), others) = axes.split_last()?;
        let entry =
            |position: usize, axis: usize| position / strides[axis] as usize % x.shape()[axis];
        let values = x.iter().enumerate().map(|(position, value)| match entry(position, last) {
            frequency if frequency != 0 && 2 * frequency != n => value,
            _ if others.iter().all(|&(axis, _)| entry(position, axis) == 0) => {
                value.to_f64().into()
            }
            _ => Scalar::Int(0),
        });
        Some(HostArray::from_scalars(x.dtype(), x.shape().clone(), values))
    }

    /// Calls to time: along the last axis and the one before it, or over all axes and the last two.
    pub(super) fn bench(
        self,
        source: &mut dyn Source,
        op: &Op,
        shape: &Shape,
        dtype: DType,
    ) -> Result<Vec<Call>> {
        if shape.size() == 0 || shape.is_empty() || shape.iter().rev().take(2).any(|&side| side < 2)
        {
            return Ok(Vec::new());
        }
        let plain = op.call().arg(cases::ordinary(source, dtype, shape.clone())?);
        let mut calls = vec![plain.clone()];
        match shape.len() {
            3.. if self.many_axes => calls.push(plain.kwarg("axes", Value::ints([-2, -1]))),
            2.. if !self.many_axes => calls.push(plain.kwarg("axis", -2i64)),
            _ => {}
        }
        for call in &mut calls {
            if let Some(x) = self.symmetric(call) {
                call.args[0] = x.into();
            }
        }
        Ok(calls)
    }
}
