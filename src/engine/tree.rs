//! The proptest driver.

use std::{cell::Cell, fmt};

use proptest::{
    strategy::ValueTree,
    test_runner::{Reason, TestRunner},
};
use rand::Rng as _;

use super::{Generate, Shrinker, Source};

/// Implements proptest's `Strategy` for a type that has [`Generate`], `Clone` and `Debug`.
macro_rules! impl_strategy {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> proptest::strategy::Strategy for $type {
            type Tree = $crate::engine::Tree<Self>;
            type Value = <Self as $crate::engine::Generate>::Value;

            #[inline]
            fn new_tree(
                &self,
                runner: &mut proptest::test_runner::TestRunner,
            ) -> proptest::strategy::NewTree<Self> {
                $crate::engine::Tree::new(self, runner)
            }
        }
    };
    ($($type:ty),+) => {
        $($crate::engine::impl_strategy!([] $type);)+
    };
}
pub(crate) use impl_strategy;

/// The value tree of every strategy here. Until a test fails it holds only a seed.
pub struct Tree<G: Generate> {
    generator: G,
    seed: u64,
    /// The current value, until the first call of `current` takes it.
    unread: Cell<Option<G::Value>>,
    /// Whether the first value was made along with the tree.
    was_made: bool,
    shrinker: Option<Box<Shrinker>>,
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Step {
    Simplify,
    Complicate,
    /// Back to the smallest failure, for good.
    Rewind,
}

impl<G: Generate + Clone> Tree<G> {
    #[inline(always)]
    pub(crate) fn new(generator: &G, runner: &mut TestRunner) -> Result<Self, Reason> {
        loop {
            let seed = runner.rng().next_u64();
            if generator.cannot_fail() {
                return Ok(Self::start(generator, seed, None));
            }
            match generator.example(seed) {
                Ok(value) => return Ok(Self::start(generator, seed, Some(value))),
                Err(error) if error.is_rejection() => runner.reject_local(error.to_string())?,
                Err(error) => return Err(error.to_string().into()),
            }
        }
    }

    #[inline]
    fn start(generator: &G, seed: u64, value: Option<G::Value>) -> Self {
        Self {
            generator: generator.clone(),
            seed,
            was_made: value.is_some(),
            unread: Cell::new(value),
            shrinker: None,
            steps: Vec::new(),
        }
    }
}

impl<G: Generate> Tree<G> {
    fn read(&self) -> crate::Result<G::Value> {
        match (self.unread.take(), &self.shrinker) {
            (Some(value), _) => Ok(value),
            (None, Some(shrinker)) => shrinker.current(&|source| self.generator.generate(source)),
            (None, None) => self.generator.example(self.seed),
        }
    }

    /// Takes a step, and tells whether it changed the value.
    fn step(&mut self, step: Step) -> bool {
        let generate = |source: &mut dyn Source| self.generator.generate(source);
        if self.shrinker.is_none() && step == Step::Simplify {
            self.shrinker = Shrinker::new(self.seed, &generate).ok().map(Box::new);
        }
        let Some(shrinker) = &mut self.shrinker else { return false };
        if step != Step::Simplify && !shrinker.awaits_verdict() {
            return false;
        }
        self.steps.push(step);
        match step {
            Step::Simplify => shrinker.accept(),
            Step::Complicate => {}
            Step::Rewind => shrinker.stop(),
        }
        let proposed = shrinker.propose(&generate).unwrap_or_else(|_| {
            shrinker.stop();
            None
        });
        // With nothing left to try, `complicate` returns to the best value, and that is a change.
        let changed = proposed.is_some() || step != Step::Simplify;
        self.unread.set(proposed);
        changed
    }
}

impl<G: Generate<Value: fmt::Debug>> ValueTree for Tree<G> {
    type Value = G::Value;

    #[inline(always)]
    fn current(&self) -> G::Value {
        let is_put_off = self.shrinker.is_none() && !self.was_made;
        let made = if is_put_off { self.generator.example(self.seed) } else { self.read() };
        made.unwrap_or_else(|error| {
            panic!("a strategy failed on choices that it had accepted: {error}")
        })
    }

    fn simplify(&mut self) -> bool {
        self.step(Step::Simplify)
    }

    fn complicate(&mut self) -> bool {
        // A runner out of budget complicates without looking; it should not pay for every candidate.
        let untested = self.unread.get_mut().is_some();
        self.step(if untested { Step::Rewind } else { Step::Complicate })
    }
}

impl<G: Generate + Clone> Clone for Tree<G> {
    fn clone(&self) -> Self {
        let mut twin = Self::start(&self.generator, self.seed, None);
        for &step in &self.steps {
            twin.step(step);
        }
        let unread = self.unread.take();
        if unread.is_none() {
            twin.unread.set(None);
        }
        self.unread.set(unread);
        twin
    }
}

impl<G: Generate + fmt::Debug> fmt::Debug for Tree<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tree({:?}, seed {}, {} steps)", self.generator, self.seed, self.steps.len())
    }
}
