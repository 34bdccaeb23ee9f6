//! Making the elements of a block distinct.

use rustc_hash::FxHashSet;

use super::{Domain, domain::WHOLE_LIMIT};
use crate::array::{Data, Scalar, each_data};

/// Up to this many values, comparing every pair is faster than hashing.
const FEW: usize = 32;

/// The values met so far, compared as `==` does: the zeros are equal, and a NaN equals nothing.
pub(crate) struct Seen {
    real: FxHashSet<u64>,
    complex: FxHashSet<u128>,
}

impl Seen {
    pub(crate) fn new(capacity: usize, complex: bool) -> Self {
        let mut seen = Self { real: FxHashSet::default(), complex: FxHashSet::default() };
        if complex {
            seen.complex.reserve(capacity)
        } else {
            seen.real.reserve(capacity)
        }
        seen
    }

    /// Notes a value, and tells whether it is new.
    #[inline]
    pub(crate) fn insert(&mut self, value: Scalar) -> bool {
        // Floats often end in zero bits, which the hash would not spread.
        let key = |part: f64| (part + 0.0).to_bits().rotate_left(35);
        match value {
            _ if value.is_nan() => true,
            Scalar::Float(value) => self.real.insert(key(value)),
            Scalar::Complex(z) => {
                self.complex.insert(u128::from(key(z.im)) << 64 | u128::from(key(z.re)))
            }
            _ => self.real.insert(value.to_int() as u64),
        }
    }
}

impl Domain {
    /// Replaces each repeat by the next unused one of `spares`, which must hold enough values.
    pub(crate) fn replace_repeats(
        &self,
        data: &mut Data,
        spares: &mut dyn Iterator<Item = Scalar>,
    ) {
        if data.len() <= FEW
            && each_data!(&*data, values => (1..values.len()).all(|at| !values[..at].contains(&values[at])))
        {
            return;
        }
        let mut seen = Seen::new(data.len(), self.dtype.is_complex());
        let repeats: Vec<_> = (0..data.len()).filter(|&at| !seen.insert(data.get(at))).collect();
        for (at, spare) in repeats.into_iter().zip(spares.filter(|&spare| seen.insert(spare))) {
            data.set(at, spare);
        }
    }

    /// Replaces each repeat by the simplest unused value.
    pub fn make_unique(&self, data: &mut Data) {
        self.replace_repeats(data, &mut self.simple_values());
    }

    /// Every value, the whole numbers around the simplest first. Some come twice.
    pub(super) fn simple_values(&self) -> impl Iterator<Item = Scalar> {
        let simplest = self.simplest();
        let whole_limit = self.dtype.float_info().map_or(WHOLE_LIMIT, |info| 2.0 / info.eps);
        let moved = move |by: i128| match simplest {
            Scalar::Float(start) => Scalar::Float(self.dtype.round(start + by as f64)),
            Scalar::Complex(start) => Scalar::Complex(start + by as f64).cast(self.dtype),
            start => Scalar::Int(start.to_int() + by),
        };
        let around = (1..whole_limit as i128)
            .map(move |by| {
                [by, -by].map(|by| Some(moved(by)).filter(|&value| self.contains(value)))
            })
            .take_while(move |pair| pair.iter().flatten().any(|&value| value != simplest))
            .flatten()
            .flatten();
        std::iter::once(simplest)
            .chain(around)
            .chain((0..self.count()).map(|index| self.nth(index)))
    }
}
