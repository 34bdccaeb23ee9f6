//! Drawing from proptest's own strategies.
//!
//! Such a value is recorded as the seed that made it, and the trail of steps taken through its
//! value tree. Seed zero stands for the strategy's simplest value.

use std::ops::{Range, RangeInclusive};

use proptest::{
    strategy::{self, Strategy, ValueTree},
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use rand::{Rng as _, SeedableRng};

use super::{Bounds, Domain, Generate, Rng, Source};
use crate::{
    Error, Result,
    array::{DType, Shape},
};

/// Enough to bring any ordinary value tree to its simplest value.
const STEPS_TO_SIMPLEST: usize = 1_000;

/// Tries for each element at a value that is wanted.
const TRIES: usize = 1_000;

/// Lets [`composite`](super::composite) draw from any proptest strategy. It shrinks as it does alone.
pub fn foreign<S: Strategy>(strategy: S) -> Foreign<S> {
    Foreign(strategy)
}

/// The strategy of [`foreign`].
#[derive(Debug, Clone)]
pub struct Foreign<S>(S);

/// The low bits of a seed count the values that one RNG has made before, since seeding an RNG
/// costs more than most values do.
const PLACE: u64 = 63;

/// Makes the value of any seed, and quickly that of the next one.
struct Maker<'a, S> {
    strategy: &'a S,
    runner: TestRunner,
    next: u64,
}

impl<'a, S: Strategy> Maker<'a, S> {
    fn new(strategy: &'a S, count: usize) -> Self {
        // A filter's rejections add up over a whole array, which is no sign of a hopeless filter.
        let max_local_rejects = u32::try_from((1 << 20) + TRIES * count).unwrap_or(u32::MAX);
        let config = Config { max_local_rejects, failure_persistence: None, ..Config::default() };
        Self { strategy, runner: TestRunner::new_with_rng(config, Self::rng(0)), next: 0 }
    }

    fn rng(seed: u64) -> TestRng {
        let mut rng = Rng::seed_from_u64(seed & !PLACE);
        TestRng::from_seed(
            RngAlgorithm::XorShift,
            bytemuck::bytes_of(&[rng.next_u64(), rng.next_u64()]),
        )
    }

    fn fresh_seed(&self, rng: &mut Rng) -> u64 {
        if self.next & PLACE == 0 { rng.next_u64() & !PLACE } else { self.next }
    }

    #[inline]
    fn value(&mut self, seed: u64, trail: &[bool]) -> Result<S::Value> {
        if self.next & PLACE == 0 || self.next > seed || self.next | PLACE != seed | PLACE {
            (*self.runner.rng(), self.next) = (Self::rng(seed), seed & !PLACE);
        }
        for _ in self.next..seed {
            self.strategy.new_tree(&mut self.runner).map_err(Error::invalid)?;
        }
        self.next = seed.wrapping_add(1);
        let mut tree = self.strategy.new_tree(&mut self.runner).map_err(Error::invalid)?;
        if seed == 0 {
            (0..STEPS_TO_SIMPLEST).take_while(|_| tree.simplify()).for_each(drop);
        }
        if trail.iter().all(|&simplify| if simplify { tree.simplify() } else { tree.complicate() })
        {
            return Ok(tree.current());
        }
        Err(Error::rejected("the value shrinks no further"))
    }
}

fn seeds(
    source: &mut dyn Source,
    shape: &Shape,
    mut sample: impl FnMut(&mut Rng) -> u64,
) -> Result<Vec<u64>> {
    let domain = Domain { dtype: DType::UInt64, bounds: Bounds::Seeds };
    let mut sample =
        |rng: &mut Rng| (0..shape.size()).map(|_| sample(rng)).collect::<Vec<_>>().into();
    Ok(crate::array::Element::vec_of(source.block(shape, &domain, false, &mut sample)?)
        .unwrap_or_default())
}

/// One value of a strategy for each element of a shape. Fresh values are drawn again, for a
/// while, until `wanted` takes them; the caller must still check what it gets.
pub(crate) fn foreign_values<S: Strategy<Value: Copy>>(
    source: &mut dyn Source,
    strategy: &S,
    shape: &Shape,
    mut wanted: impl FnMut(S::Value) -> bool,
) -> Result<Vec<S::Value>> {
    let size = shape.checked_size()?;
    let mut maker = Maker::new(strategy, size);
    let (mut values, mut hopeless) = (Vec::with_capacity(size), None);
    let seeds = seeds(source, shape, |rng| {
        for _ in 0..TRIES * usize::from(hopeless.is_none()) {
            let seed = maker.fresh_seed(rng);
            match maker.value(seed, &[]) {
                Ok(value) if wanted(value) => {
                    values.push(value);
                    return seed;
                }
                Ok(_) => {}
                Err(error) => {
                    hopeless = Some(error);
                    break;
                }
            }
        }
        hopeless.get_or_insert_with(|| {
            Error::invalid(format_args!(
                "the elements gave only {} distinct values for shape {shape}; widen them or use a smaller shape",
                values.len()
            ))
        });
        0
    })?;
    if let Some(error) = hopeless {
        return Err(error);
    }
    let mut previous = None;
    for &seed in &seeds[values.len()..] {
        let repeated = previous.filter(|&(same, _)| same == seed).map(|(_, value)| Ok(value));
        let value = repeated.unwrap_or_else(|| maker.value(seed, source.trail(seed)))?;
        previous = Some((seed, value));
        values.push(value);
    }
    Ok(values)
}

fn draw<S: Strategy>(strategy: &S, source: &mut dyn Source) -> Result<S::Value> {
    let seed = seeds(source, &Shape::default(), |rng| rng.next_u64() & !PLACE)?[0];
    Maker::new(strategy, 1).value(seed, source.trail(seed))
}

impl<S: Strategy> Generate for Foreign<S> {
    type Value = S::Value;

    fn generate(&self, source: &mut dyn Source) -> Result<S::Value> {
        draw(&self.0, source)
    }
}

/// The commonest of proptest's strategies need no wrapper.
macro_rules! unwrapped {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Generate for $type where Self: Strategy {
            type Value = <Self as Strategy>::Value;

            fn generate(&self, source: &mut dyn Source) -> Result<Self::Value> {
                draw(self, source)
            }
        }
    )*};
}

unwrapped! {
    [T] Range<T>;
    [T] RangeInclusive<T>;
    [T: Clone + std::fmt::Debug] strategy::Just<T>;
    [T] strategy::BoxedStrategy<T>;
    [S, F] strategy::Map<S, F>;
    [S, F] strategy::Filter<S, F>;
    [S] strategy::Flatten<S>;
    [T] strategy::TupleUnion<T>;
    [S: Strategy] proptest::collection::VecStrategy<S>;
}
