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

fn rng(seed: u64) -> TestRng {
    let mut bytes = [0; 16];
    Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    TestRng::from_seed(RngAlgorithm::XorShift, &bytes)
}

fn runner() -> TestRunner {
    // A filter's rejections add up over a whole array, which is no sign of a hopeless filter.
    TestRunner::new_with_rng(
        Config { max_local_rejects: 1 << 24, failure_persistence: None, ..Config::default() },
        rng(0),
    )
}

fn value<S: Strategy>(
    strategy: &S,
    runner: &mut TestRunner,
    seed: u64,
    trail: &[bool],
) -> Result<S::Value> {
    *runner.rng() = rng(seed);
    let mut tree = strategy.new_tree(runner).map_err(Error::invalid)?;
    if seed == 0 {
        (0..STEPS_TO_SIMPLEST).take_while(|_| tree.simplify()).for_each(drop);
    }
    if trail.iter().all(|&simplify| if simplify { tree.simplify() } else { tree.complicate() }) {
        return Ok(tree.current());
    }
    Err(Error::rejected("the value shrinks no further"))
}

fn seeds(
    source: &mut dyn Source,
    shape: &Shape,
    sample: &mut dyn FnMut(&mut Rng) -> u64,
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
    wanted: &mut dyn FnMut(S::Value) -> bool,
) -> Result<Vec<S::Value>> {
    let mut runner = runner();
    let (mut values, mut hopeless) = (Vec::new(), None);
    let seeds = seeds(source, shape, &mut |rng| {
        for _ in 0..TRIES * usize::from(hopeless.is_none()) {
            let seed = rng.next_u64();
            match value(strategy, &mut runner, seed, &[]) {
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
        let value =
            repeated.unwrap_or_else(|| value(strategy, &mut runner, seed, source.trail(seed)))?;
        previous = Some((seed, value));
        values.push(value);
    }
    Ok(values)
}

fn draw<S: Strategy>(strategy: &S, source: &mut dyn Source) -> Result<S::Value> {
    let seed = seeds(source, &Shape::default(), &mut |rng| rng.next_u64())?[0];
    value(strategy, &mut runner(), seed, source.trail(seed))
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
