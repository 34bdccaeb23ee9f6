//! Cases like a given one. They come from the op's own generator, and so are valid.

use std::rc::Rc;

use crate::{
    Result, Shape,
    array::Data,
    engine::{Domain, Rng, Source},
    strategies::Profile,
};

/// What the arrays of a variation hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    /// The model's values, or the nearest of another dtype.
    Kept,
    /// Values whose sums and products are exact.
    SmallIntegers,
}

/// The choices that made a case.
#[derive(Debug, Default)]
pub(super) struct Choices {
    picks: Vec<i128>,
    blocks: Vec<Data>,
}

/// A case to follow, and how to depart from it.
#[derive(Debug, Clone)]
pub(super) struct Variation {
    pub model: Rc<Choices>,
    pub contents: Contents,
}

/// A source that notes the choices of another.
pub(super) struct Noting<'a>(pub &'a mut dyn Source, pub &'a mut Choices);

type SamplePick<'a> = &'a mut dyn FnMut(&mut Rng) -> i128;
type SampleBlock<'a> = &'a mut dyn FnMut(&mut Rng) -> Data;

impl Source for Noting<'_> {
    fn pick(&mut self, min: i128, max: i128, sample: SamplePick) -> Result<i128> {
        self.0.pick(min, max, sample).inspect(|&pick| self.1.picks.push(pick))
    }

    fn block(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        unique: bool,
        sample: SampleBlock,
    ) -> Result<Data> {
        self.0.block(shape, domain, unique, sample).inspect(|data| self.1.blocks.push(data.clone()))
    }
}

/// A source that samples the model's choices. The shrinker can record and change them as usual.
pub(super) struct Following<'a> {
    source: &'a mut dyn Source,
    picks: std::slice::Iter<'a, i128>,
    blocks: std::slice::Iter<'a, Data>,
    contents: Contents,
}

impl Variation {
    pub fn over<'a>(&'a self, source: &'a mut dyn Source) -> Following<'a> {
        let (picks, blocks) = (self.model.picks.iter(), self.model.blocks.iter());
        Following { source, picks, blocks, contents: self.contents }
    }
}

impl Source for Following<'_> {
    fn pick(&mut self, min: i128, max: i128, sample: SamplePick) -> Result<i128> {
        let model = self.picks.next();
        self.source
            .pick(min, max, &mut |rng| model.map_or_else(|| sample(rng), |&it| it.clamp(min, max)))
    }

    fn block(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        unique: bool,
        sample: SampleBlock,
    ) -> Result<Data> {
        let model = self.blocks.next().filter(|model| model.len() == shape.size());
        self.source.block(shape, domain, unique, &mut |rng| match (self.contents, model) {
            _ if unique => sample(rng),
            (Contents::SmallIntegers, _) => {
                domain.sample_as(Profile::SmallIntegers, rng, shape.size())
            }
            (Contents::Kept, Some(model)) => domain.conform_all(model.clone()),
            (Contents::Kept, None) => sample(rng),
        })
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
