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

/// The value tree of every strategy here. Until a test fails it holds little more than a seed.
pub struct Tree<G: Generate> {
    generator: G,
    seed: u64,
    /// Boxed, since moving a large tree costs as much as making a small array.
    state: Option<Box<State<G::Value>>>,
}

struct State<T> {
    /// The current value, until the first call of `current` takes it.
    unread: Cell<Option<T>>,
    shrinker: Option<Box<Shrinker>>,
    steps: Vec<Step>,
}

impl<T> State<T> {
    fn new(unread: Option<T>) -> Box<Self> {
        Box::new(Self { unread: Cell::new(unread), shrinker: None, steps: Vec::new() })
    }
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
            let state = match generator.cannot_fail() {
                true => None,
                false => match generator.example(seed) {
                    Ok(value) => Some(State::new(Some(value))),
                    Err(error) if error.is_rejection() => {
                        runner.reject_local(error.to_string())?;
                        continue;
                    }
                    Err(error) => return Err(error.to_string().into()),
                },
            };
            return Ok(Self { generator: generator.clone(), seed, state });
        }
    }
}

#[inline(always)]
fn accepted<T>(made: crate::Result<T>) -> T {
    made.unwrap_or_else(|error| {
        panic!("a strategy failed on choices that it had accepted: {error}")
    })
}

impl<G: Generate> Tree<G> {
    #[inline(never)]
    fn read(&self, state: &State<G::Value>) -> G::Value {
        state.unread.take().unwrap_or_else(|| {
            accepted(match &state.shrinker {
                Some(shrinker) => shrinker.current(&|source| self.generator.generate(source)),
                None => self.generator.example(self.seed),
            })
        })
    }

    /// Takes a step, and tells whether it changed the value.
    fn step(&mut self, step: Step) -> bool {
        let generate = |source: &mut dyn Source| self.generator.generate(source);
        let state = self.state.get_or_insert_with(|| State::new(None));
        if state.shrinker.is_none() && step == Step::Simplify {
            state.shrinker = Shrinker::new(self.seed, &generate).ok().map(Box::new);
        }
        let Some(shrinker) = &mut state.shrinker else { return false };
        if step != Step::Simplify && !shrinker.awaits_verdict() {
            return false;
        }
        state.steps.push(step);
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
        state.unread.set(proposed);
        changed
    }
}

impl<G: Generate<Value: fmt::Debug>> ValueTree for Tree<G> {
    type Value = G::Value;

    #[inline(always)]
    fn current(&self) -> G::Value {
        match &self.state {
            None => accepted(self.generator.example(self.seed)),
            Some(state) => self.read(state),
        }
    }

    fn simplify(&mut self) -> bool {
        self.step(Step::Simplify)
    }

    fn complicate(&mut self) -> bool {
        // A runner out of budget complicates without looking; it should not pay for every candidate.
        let untested = self.state.as_mut().is_some_and(|state| state.unread.get_mut().is_some());
        self.step(if untested { Step::Rewind } else { Step::Complicate })
    }
}

impl<G: Generate + Clone> Clone for Tree<G> {
    fn clone(&self) -> Self {
        let mut twin = Self { generator: self.generator.clone(), seed: self.seed, state: None };
        let Some(state) = &self.state else { return twin };
        for &step in &state.steps {
            twin.step(step);
        }
        let unread = state.unread.take();
        if let (None, Some(copy)) = (&unread, &twin.state) {
            copy.unread.set(None);
        }
        state.unread.set(unread);
        twin
    }
}

impl<G: Generate + fmt::Debug> fmt::Debug for Tree<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.state.as_ref().map_or(0, |state| state.steps.len());
        write!(f, "Tree({:?}, seed {}, {steps} steps)", self.generator, self.seed)
    }
}
