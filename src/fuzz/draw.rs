//! The cases of a batch. They depend on the seed, the op and the batch's number, and no more.

use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::{
    campaign::Batch,
    examine::Profile,
    variation::{Choices, Contents, Noting, Variation},
};
use crate::{
    Result,
    engine::{Fresh, Source},
    ops::{Op, Scope},
    report::Case,
    runtime::Mode,
};

/// All that it takes to make one case again.
#[derive(Debug, Clone)]
pub(super) struct Recipe {
    pub seed: u64,
    pub scope: Scope,
    pub mode: Mode,
    pub variation: Option<Variation>,
}

impl Recipe {
    pub fn generate(&self, op: &Op, source: &mut dyn Source) -> Result<Case> {
        let call = match &self.variation {
            Some(variation) => op.generate(&mut variation.over(source), &self.scope)?,
            None => op.generate(source, &self.scope)?,
        };
        Ok(Case { call, mode: self.mode })
    }

    /// A recipe that follows this one's choices under any seed and scope, as far as they fit.
    pub fn vary(&self, op: &Op, contents: Contents) -> Result<Self> {
        let mut model = Choices::default();
        self.generate(op, &mut Noting(&mut Fresh::new(self.seed), &mut model))?;
        Ok(Self { variation: Some(Variation { model: model.into(), contents }), ..self.clone() })
    }

    pub fn case(&self, op: &Op) -> Result<Case> {
        self.generate(op, &mut Fresh::new(self.seed))
    }
}

/// An endless supply of cases.
pub(super) struct Draws {
    seeds: SplitMix64,
    /// With every dtype asked for, so that each backend gets the same cases.
    shared: Scope,
    /// With the backend's dtypes, for a case in the place of one that it cannot hold.
    pub own: Scope,
}

impl Draws {
    pub fn new(batch: &Batch, profile: &Profile) -> Self {
        let mut seeds = SplitMix64::seed_from_u64(batch.seed);
        for word in batch.op.bytes().map(u64::from).chain([batch.number]) {
            seeds = SplitMix64::seed_from_u64(seeds.next_u64() ^ word);
        }
        let shape_pool = Some(seeds.next_u64()).filter(|_| profile.compiles_per_shape);
        let shared = Scope { dtypes: batch.dtypes, shape_pool, ..profile.scope.clone() };
        let own =
            Scope { dtypes: batch.dtypes.intersection(profile.scope.dtypes), ..shared.clone() };
        Self { seeds, shared, own }
    }

    pub fn draw(&mut self, op: &Op) -> Result<(Recipe, Case)> {
        let (seed, scope) = (self.seeds.next_u64(), self.shared.clone());
        let mut recipe = Recipe { seed, scope, mode: Mode::Plain, variation: None };
        let mut case = recipe.case(op)?;
        if !case.dtypes().intersection(self.shared.dtypes.without(self.own.dtypes)).is_empty() {
            recipe.scope = self.own.clone();
            case = recipe.case(op)?;
        }
        Ok((recipe, case))
    }
}
