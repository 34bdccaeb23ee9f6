//! The single values at which code paths change.

use std::sync::OnceLock;

use rand::Rng as _;

use super::profiles::below;
use crate::{
    array::{DType, DTypeSet, Data, FloatInfo, Scalar},
    engine::{Bounds, Domain, Rng},
};

/// Draws before settling for a bound, in a domain that holds few landmarks.
const TRIES: usize = 3;

/// Kinds of landmarks, each as likely as the next, with the values of each.
type Kinds = Vec<Vec<Scalar>>;

impl Domain {
    /// One valid special value: a zero, NaN, an infinity, a bound, a power of two, a threshold
    /// of overflow, or a neighbour of one. A complex domain gives one for a part.
    pub fn landmark(&self, rng: &mut Rng) -> Scalar {
        let kinds = kinds(self.dtype.real());
        let mut bits = 0;
        for _ in 0..TRIES {
            bits = rng.next_u64();
            // One kind past the end stands for the domain's own bounds.
            let Some(kind) = kinds.get(below(bits, kinds.len() as u64) as usize) else { break };
            let value = kind[below(bits << 32, kind.len() as u64 - 1) as usize];
            if self.contains(value) {
                return value;
            }
        }
        match self.bounds {
            Bounds::Int { min, max } => {
                Scalar::Int([min, max, min + 1, max - 1][bits as usize % 4].clamp(min, max))
            }
            Bounds::Float { min, max, .. } => Scalar::Float([min, max][bits as usize % 2]),
            Bounds::Seeds => Scalar::Int(0),
        }
    }

    pub(super) fn landmarks(&self, rng: &mut Rng, len: usize) -> Data {
        let mut data = Data::full(self.dtype, len, false.into());
        (0..len).for_each(|at| data.set(at, self.landmark(rng)));
        data
    }
}

fn kinds(dtype: DType) -> &'static Kinds {
    static KINDS: [OnceLock<Kinds>; DTypeSet::ALL.len()] = [const { OnceLock::new() }; _];
    KINDS[dtype as usize].get_or_init(|| {
        dtype.float_info().map_or_else(|| integers(dtype), |info| floats(dtype, info))
    })
}

fn integers(dtype: DType) -> Kinds {
    let (min, max) = dtype.integer_range().expect("the dtype is no float");
    let around = |exponents: &[u32]| -> Vec<i128> {
        let sizes = exponents.iter().flat_map(|exponent| [-1, 0, 1].map(|by| (1 << exponent) + by));
        sizes.flat_map(|size| [size, -size]).collect()
    };
    let every = around(&(0..dtype.bits()).collect::<Vec<_>>());
    // The ends of narrower integers, and of the integers that floats hold exactly.
    let ends = around(&[7, 8, 15, 16, 24, 31, 32, 53]);
    [vec![min], vec![max], vec![0], vec![1, -1, 1, -1, 2, -2], ends, every]
        .map(|kind| {
            kind.into_iter()
                .filter(|value| (min..=max).contains(value))
                .map(Scalar::Int)
                .collect::<Vec<_>>()
        })
        .into_iter()
        .filter(|kind| !kind.is_empty())
        .collect()
}

fn floats(dtype: DType, info: FloatInfo) -> Kinds {
    let FloatInfo { precision, eps, max, smallest_normal, smallest_subnormal } = info;
    // Each with both signs, and a quarter of the time moved to a neighbour.
    let around = |sizes: &[f64]| -> Vec<f64> {
        let near = sizes
            .iter()
            .flat_map(|&size| [0, 0, 0, 0, 0, 0, 1, -1].map(|by| dtype.ordinal(size) + by));
        let near =
            near.map(|ordinal| dtype.at_ordinal(ordinal.clamp(0, dtype.ordinal(f64::INFINITY))));
        near.flat_map(|size| [size, -size]).collect()
    };
    let powers = |count: u32| (0..count).map(|exponent| (1u128 << exponent) as f64);
    let (nans, zeros) = (vec![f64::NAN, f64::NAN, f64::NAN, -f64::NAN], vec![0.0, -0.0]);
    let kinds = [
        nans.clone(),
        nans,
        zeros.clone(),
        zeros,
        around(&[f64::INFINITY]),
        around(&[max]),
        around(&[smallest_subnormal, smallest_normal, smallest_normal / 4.0]),
        around(&[1.0]),
        around(&[1.0]),
        around(&[0.5, 1.5, 2.5, 2.0, 3.0, 0.5 / eps - 0.5, eps, eps.sqrt()]),
        around(
            &powers(precision + 2)
                .flat_map(|power| [power - 1.0, power, power + 1.0])
                .collect::<Vec<_>>(),
        ),
        around(&powers(66).collect::<Vec<_>>()),
        // Where exp overflows and underflows, and cosh has not yet.
        around(&[max.ln(), max.ln() + 0.5, -smallest_normal.ln(), -smallest_subnormal.ln()]),
        // Where a square does.
        around(&[0.25, 1.0, 4.0].map(|by| [max.sqrt() * by, smallest_normal.sqrt() * by]).concat()),
        around(&[1.0, 2.0, 3.0, 4.0].map(|quarters| quarters * std::f64::consts::FRAC_PI_2)),
    ];
    kinds.map(|kind| kind.into_iter().map(Scalar::Float).collect()).into()
}
