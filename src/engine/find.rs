//! Looking for a failing example, outside proptest's runner.

use rand::{Rng as _, SeedableRng};

use super::{Fresh, Rng, Shrinker, shrink::Run};
use crate::{Error, Result};

/// Discarded examples for each one wanted, before the search gives up.
const REJECTIONS_PER_EXAMPLE: usize = 10;
const LEAST_REJECTIONS: usize = 1_000;

/// Tests up to `max_examples` examples, and gives a shrinker for the first that fails.
///
/// A [rejection](Error::rejected) by the generator or by `fails` discards the example. If that
/// leaves none, nothing was checked, and the result is a rejection too.
pub fn find<T>(
    generate: Run<'_, T>,
    fails: &mut dyn FnMut(T) -> Result<bool>,
    max_examples: usize,
    seed: u64,
) -> Result<Option<Shrinker>> {
    let (mut seeds, mut passed, mut discarded) = (Rng::seed_from_u64(seed), 0, 0);
    let patience = max_examples.saturating_mul(REJECTIONS_PER_EXAMPLE).max(LEAST_REJECTIONS);
    while passed < max_examples && discarded < patience {
        let seed = seeds.next_u64();
        match generate(&mut Fresh::new(seed)).and_then(&mut *fails) {
            Ok(true) => return Shrinker::new(seed, generate).map(Some),
            Ok(false) => passed += 1,
            Err(error) if !error.is_rejection() => return Err(error),
            Err(reason) if passed == 0 && discarded + 1 == patience => {
                return Err(Error::rejected(format_args!(
                    "nothing was checked, since all {patience} examples were discarded; the last because {reason}"
                )));
            }
            Err(_) => discarded += 1,
        }
    }
    Ok(None)
}

impl Shrinker {
    /// Tests every example that it proposes. One that `fails` rejects counts as passing.
    pub fn minimise<T>(
        &mut self,
        generate: Run<'_, T>,
        fails: &mut dyn FnMut(T) -> Result<bool>,
    ) -> Result<()> {
        while let Some(example) = self.propose(generate)? {
            match fails(example) {
                Ok(true) => self.accept(),
                Err(error) if !error.is_rejection() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
