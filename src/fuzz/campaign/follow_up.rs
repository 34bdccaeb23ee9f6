//! Experiments on the failures of a batch, so that its findings depend less on luck.

use std::rc::Rc;

use super::{Campaign, MOST_DEATHS};
use crate::{
    DTypeSet, Result,
    fuzz::{
        diagnosis::{Cause, Diagnosis},
        draw::Recipe,
        variation::Contents,
    },
};

/// The new forms of call that a compiling backend is given in the search for further dtypes.
const COMPILED_PROBES: usize = 4;
/// Small integers may give the right result by chance, so a case gets this many sets of them.
const REFILLS: u64 = 3;

type Trial<'a> = (Recipe, Rc<Diagnosis<'a>>);

impl<'a> Campaign<'a> {
    /// Runs each group's smallest case in the dtypes on which the group was not seen.
    /// A rare fault would otherwise list other dtypes under each seed.
    pub(super) fn try_other_dtypes(&mut self, asked: DTypeSet) -> Result<()> {
        let profile = self.subject.profile();
        let at_hand = asked.intersection(profile.scope.dtypes);
        let mut compiles_left = COMPILED_PROBES;
        for cause in self.groups.keys().cloned().collect::<Vec<_>>() {
            let group = &self.groups[&cause];
            let (Some(recipe), shown) = (group.recipe.clone(), group.smallest.case.dtypes()) else {
                continue;
            };
            let mut untried = self
                .op
                .dtypes
                .intersection(at_hand)
                .filter(|it| !group.hits_by_dtype.contains_key(&it));
            if profile.compiles_per_shape {
                untried = untried
                    .without(DTypeSet::HALF)
                    .filter(|it| shown.iter().any(|own| own.kind() == it.kind()));
            }
            if shown.is_empty() || untried.is_empty() {
                continue;
            }
            let variant = recipe.vary(self.op, Contents::Kept)?;
            for dtype in untried.iter() {
                let mut variant = variant.clone();
                variant.scope.dtypes = at_hand.without(self.op.dtypes).union(dtype.into());
                let forms = self.compiled.count();
                if compiles_left > 0
                    && let Some((recipe, diagnosis)) = self.try_variant(variant)?
                    && diagnosis.causes.iter().any(|(shown, _)| shown.is_akin(&cause))
                {
                    self.file(&diagnosis, Some(&recipe));
                }
                compiles_left = compiles_left.saturating_sub(self.compiled.count() - forms);
            }
        }
        Ok(())
    }

    /// A fault in the handling of shapes or arguments, such as a lost element, spoils a result
    /// whatever the values: a NaN here, an inexact sum there. A group whose cases all fail with
    /// small integers in place of their values joins the group of that failure.
    pub(super) fn merge_value_blind_faults(&mut self) -> Result<()> {
        for cause in self.groups.keys().filter(|it| it.blames_values()).cloned().collect::<Vec<_>>()
        {
            let Some((target, trials)) = self.plainer_cause(&cause)? else { continue };
            trials.iter().for_each(|(recipe, diagnosis)| self.file(diagnosis, Some(recipe)));
            if let (Some(merged), Some(target)) =
                (self.groups.remove(&cause), self.groups.get_mut(&target))
            {
                target.hits += merged.hits;
                for (dtype, hits) in merged.hits_by_dtype {
                    *target.hits_by_dtype.entry(dtype).or_default() += hits;
                }
            }
        }
        Ok(())
    }

    /// The other cause that a group's samples show on small integers, if each of them shows one.
    fn plainer_cause(&mut self, cause: &Cause) -> Result<Option<(Cause, Vec<Trial<'a>>)>> {
        let (mut target, mut trials) = (None, Vec::new());
        let group = &self.groups[cause];
        // The smallest comes first: it is the least likely to meet another fault by chance.
        let samples: Vec<_> = group.recipe.iter().chain(&group.samples).cloned().collect();
        'samples: for sample in samples {
            let mut variant = sample.vary(self.op, Contents::SmallIntegers)?;
            for _ in 0..REFILLS {
                variant.seed = variant.seed.wrapping_add(1);
                let Some((recipe, diagnosis)) = self.try_variant(variant.clone())? else { break };
                if diagnosis.symptom_of(cause).is_some() {
                    break;
                }
                let mut shown = diagnosis.causes.iter().map(|(shown, _)| shown);
                if let Some(wrong) = shown.find(|it| it.is_plain_wrong_value()) {
                    target.get_or_insert(wrong.clone());
                    trials.push((recipe, diagnosis));
                    continue 'samples;
                }
            }
            return Ok(None);
        }
        Ok(target.map(|target| (target, trials)))
    }

    fn try_variant(&mut self, recipe: Recipe) -> Result<Option<Trial<'a>>> {
        if self.deaths >= MOST_DEATHS || (self.interrupted)() {
            return Ok(None);
        }
        match recipe.case(self.op) {
            Err(error) if error.is_rejection() => Ok(None),
            case => Ok(Some((recipe, self.diagnose(case?)?))),
        }
    }
}
