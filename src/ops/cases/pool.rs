//! Few structures with many values each, for backends that compile.

use rand::SeedableRng;

use crate::{
    Result, Shape,
    array::Data,
    engine::{Domain, Rng, Source},
};

/// The structures per op. JAX takes about 40 ms to compile each.
const STRUCTURES: u64 = 64;
/// The structures of an op that takes about ten times as long.
const FEW_STRUCTURES: u64 = 24;

/// A source whose integers follow one of a few fixed streams, and whose blocks are fresh.
pub struct Pooled<'a> {
    source: &'a mut dyn Source,
    stream: Rng,
}

impl<'a> Pooled<'a> {
    pub fn new(source: &'a mut dyn Source, pool: u64, few: bool) -> Result<Self> {
        let structure = source.integer(0..if few { FEW_STRUCTURES } else { STRUCTURES })?;
        let stream = Rng::seed_from_u64(pool.wrapping_mul(STRUCTURES).wrapping_add(structure));
        Ok(Self { source, stream })
    }
}

/// Makes choices that decide only values, and so need not repeat on a backend that compiles.
pub fn of_values<T>(
    source: &mut dyn Source,
    inside: impl FnOnce(&mut dyn Source) -> Result<T>,
) -> Result<T> {
    match source.unrepeated() {
        Some(fresh) => inside(fresh),
        None => inside(source),
    }
}

impl Source for Pooled<'_> {
    fn pick(
        &mut self,
        min: i128,
        max: i128,
        sample: &mut dyn FnMut(&mut Rng) -> i128,
    ) -> Result<i128> {
        self.source.pick(min, max, &mut |_| sample(&mut self.stream))
    }

    fn block(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        unique: bool,
        sample: &mut dyn FnMut(&mut Rng) -> Data,
    ) -> Result<Data> {
        self.source.block(shape, domain, unique, sample)
    }

    fn unrepeated(&mut self) -> Option<&mut dyn Source> {
        Some(self.source)
    }

    fn open(&mut self) {
        self.source.open();
    }

    fn close(&mut self) {
        self.source.close();
    }

    fn trail(&self, seed: u64) -> &[bool] {
        self.source.trail(seed)
    }
}
