//! The choices behind one example: recording them, replaying them, and their total order.

use std::{
    cell::OnceCell,
    cmp::Ordering,
    collections::BTreeMap,
    hash::{BuildHasher, Hash, Hasher},
    ops::Range,
    rc::Rc,
};

use rustc_hash::FxBuildHasher;

use super::{Domain, Fresh, Rng, Source, domain::integer_rank, window::Window};
use crate::{
    Result,
    array::{Data, Element, HostArray, Scalar, Shape, each_data},
};

#[derive(Clone)]
pub(super) enum Choice {
    Pick(Pick),
    Block(Rc<Block>),
    Open,
    Close,
}

#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub value: i128,
    pub min: i128,
    pub max: i128,
}

impl Pick {
    pub fn simplest(&self) -> i128 {
        0.clamp(self.min, self.max)
    }
}

pub(super) struct Block {
    pub array: HostArray,
    pub domain: Domain,
    pub unique: bool,
    /// How many elements are not the simplest, and the sum of their ranks.
    weight: OnceCell<(usize, u128)>,
}

impl Block {
    pub fn new(array: HostArray, domain: Domain, unique: bool) -> Rc<Self> {
        Rc::new(Self { array, domain, unique, weight: OnceCell::new() })
    }

    /// This block with other contents, which the replay will check.
    pub fn with_data(&self, data: Data) -> Rc<Self> {
        Self::new(HostArray::new(self.array.shape().clone(), data), self.domain, self.unique)
    }

    pub fn ranks(&self) -> impl Iterator<Item = u128> {
        let simplest = self.domain.simplest();
        self.array.iter().map(move |value| self.domain.rank(value, simplest))
    }

    /// The positions of the elements that are not the simplest.
    pub fn filled(&self) -> Vec<usize> {
        fn differing<T: Element>(values: &[T], blank: Scalar) -> Vec<usize> {
            let blank = T::from_scalar(blank);
            let differs =
                |&at: &usize| bytemuck::bytes_of(&values[at]) != bytemuck::bytes_of(&blank);
            (0..values.len()).filter(differs).collect()
        }
        each_data!(self.array.data(), values => differing(values, self.domain.simplest()))
    }

    fn weight(&self) -> (usize, u128) {
        *self.weight.get_or_init(|| {
            let (filled, simplest) = (self.filled(), self.domain.simplest());
            (
                filled.len(),
                filled.iter().map(|&at| self.domain.rank(self.array.get(at), simplest)).sum(),
            )
        })
    }
}

/// Every choice that a generator made, in order.
#[derive(Clone, Default)]
pub(super) struct Recording {
    pub choices: Vec<Choice>,
    /// See [`Source::trail`].
    pub trails: BTreeMap<u64, Vec<bool>>,
}

impl Recording {
    /// Each pick, with its place among the choices.
    pub fn picks(&self) -> impl Iterator<Item = (usize, Pick)> {
        self.choices.iter().enumerate().filter_map(|(at, choice)| match choice {
            Choice::Pick(pick) => Some((at, *pick)),
            _ => None,
        })
    }

    /// Each block, with its place among the choices.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, &Rc<Block>)> {
        self.choices.iter().enumerate().filter_map(|(at, choice)| match choice {
            Choice::Block(block) => Some((at, block)),
            _ => None,
        })
    }

    pub fn pick(&self, at: usize) -> Option<Pick> {
        if let Choice::Pick(pick) = self.choices.get(at)? { Some(*pick) } else { None }
    }

    pub fn block(&self, at: usize) -> Option<Rc<Block>> {
        if let Choice::Block(block) = self.choices.get(at)? { Some(block.clone()) } else { None }
    }

    /// The places of the group that opens at a place, its two ends included.
    pub fn span(&self, at: usize) -> Option<Range<usize>> {
        matches!(self.choices.get(at)?, Choice::Open).then(|| at..self.past_close(at + 1))
    }

    /// The place after the end of the group that a place lies in.
    fn past_close(&self, from: usize) -> usize {
        let mut depth = 1;
        let close = self.choices[from..].iter().position(|choice| {
            depth += i32::from(matches!(choice, Choice::Open))
                - i32::from(matches!(choice, Choice::Close));
            depth == 0
        });
        close.map_or(self.choices.len(), |close| from + close + 1)
    }

    pub fn elements(&self) -> usize {
        self.blocks().map(|(_, block)| block.array.size()).sum()
    }

    /// The one order that every accepted shrink descends, which is why shrinking ends.
    pub fn compare(&self, other: &Self) -> Ordering {
        let picks = |of: &Self| -> Vec<_> {
            of.picks().map(|(_, pick)| integer_rank(pick.value, pick.simplest())).collect()
        };
        let weight = |of: &Self| {
            of.blocks().map(|(_, block)| block.weight()).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1))
        };
        let steps = |of: &Self| of.trails.values().map(Vec::len).sum::<usize>();
        fn ranks(of: &Recording) -> impl Iterator<Item = u128> {
            of.blocks().flat_map(|(_, block)| block.ranks())
        }
        (self.elements().cmp(&other.elements()))
            .then_with(|| self.choices.len().cmp(&other.choices.len()))
            .then_with(|| picks(self).cmp(&picks(other)))
            .then_with(|| weight(self).cmp(&weight(other)))
            .then_with(|| steps(other).cmp(&steps(self)))
            .then_with(|| ranks(self).cmp(ranks(other)))
    }

    /// A hash of everything that decides the example.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        self.picks().for_each(|(_, pick)| hasher.write_i128(pick.value));
        for (_, block) in self.blocks() {
            hasher.write_u64(FxBuildHasher.hash_one(block.array.data().as_bytes()));
        }
        self.trails.hash(&mut hasher);
        hasher.finish()
    }
}

/// A source that notes what it hands out.
pub(super) struct Recorder<'a> {
    origin: Origin<'a>,
    pub recording: Recording,
}

enum Origin<'a> {
    Fresh(Fresh),
    Replay(Replay<'a>),
}

/// Reads edited choices. Where they no longer fit the generator, it gives the simplest value.
struct Replay<'a> {
    script: &'a Recording,
    window: Window,
    next_pick: usize,
    /// Blocks are matched by their own order, so that a lost pick does not shift them.
    next_block: usize,
    /// For each open group, whether the script has it.
    groups: Vec<bool>,
}

impl Replay<'_> {
    fn pick(&mut self) -> i128 {
        while let Some(Choice::Block(_)) = self.script.choices.get(self.next_pick) {
            self.next_pick += 1;
        }
        let pick = self.script.pick(self.next_pick).filter(|_| self.groups.last() != Some(&false));
        self.next_pick += usize::from(pick.is_some());
        pick.map_or(0, |pick| pick.value)
    }

    fn block(&mut self, shape: &Shape, domain: &Domain, unique: bool) -> Data {
        let found = (self.next_block..self.script.choices.len())
            .find_map(|at| Some((at, self.script.block(at)?)));
        let mut data = match found {
            Some((at, old)) => {
                self.next_block = at + 1;
                domain.conform_all(
                    self.window.fit(&old.array, shape, old.domain.simplest()).into_parts().1,
                )
            }
            None => Data::full(domain.dtype, shape.size(), domain.simplest()),
        };
        if unique {
            domain.make_unique(&mut data);
        }
        data
    }

    fn open(&mut self) {
        let rest = &self.script.choices[self.next_pick..];
        let next = rest.iter().position(|choice| matches!(choice, Choice::Open | Choice::Close));
        let open = next
            .filter(|&at| matches!(rest[at], Choice::Open) && self.groups.last() != Some(&false));
        self.next_pick += open.map_or(0, |at| at + 1);
        self.groups.push(open.is_some());
    }

    fn close(&mut self) {
        if self.groups.pop() == Some(true) {
            self.next_pick = self.script.past_close(self.next_pick);
        }
    }
}

impl<'a> Recorder<'a> {
    /// Gives the same choices as [`Fresh`] with this seed.
    pub fn fresh(seed: u64) -> Self {
        Self { origin: Origin::Fresh(Fresh::new(seed)), recording: Recording::default() }
    }

    pub fn replay(script: &'a Recording, window: Window) -> Self {
        let replay = Replay { script, window, next_pick: 0, next_block: 0, groups: Vec::new() };
        let recording = Recording { choices: Vec::new(), trails: script.trails.clone() };
        Self { origin: Origin::Replay(replay), recording }
    }
}

impl Source for Recorder<'_> {
    fn pick(
        &mut self,
        min: i128,
        max: i128,
        sample: &mut dyn FnMut(&mut Rng) -> i128,
    ) -> Result<i128> {
        let value = match &mut self.origin {
            Origin::Fresh(fresh) => fresh.pick(min, max, sample)?,
            Origin::Replay(replay) => replay.pick().clamp(min, max),
        };
        self.recording.choices.push(Choice::Pick(Pick { value, min, max }));
        Ok(value)
    }

    fn block(
        &mut self,
        shape: &Shape,
        domain: &Domain,
        unique: bool,
        sample: &mut dyn FnMut(&mut Rng) -> Data,
    ) -> Result<Data> {
        shape.checked_size()?;
        let data = match &mut self.origin {
            Origin::Fresh(fresh) => fresh.block(shape, domain, unique, sample)?,
            Origin::Replay(replay) => replay.block(shape, domain, unique),
        };
        debug_assert!(
            data.dtype() == domain.dtype
                && data.iter().take(4096).all(|value| domain.contains(value)),
            "a sampler left {domain:?}"
        );
        let array = HostArray::new(shape.clone(), data.clone());
        self.recording.choices.push(Choice::Block(Block::new(array, *domain, unique)));
        Ok(data)
    }

    fn open(&mut self) {
        if let Origin::Replay(replay) = &mut self.origin {
            replay.open();
        }
        self.recording.choices.push(Choice::Open);
    }

    fn close(&mut self) {
        if let Origin::Replay(replay) = &mut self.origin {
            replay.close();
        }
        self.recording.choices.push(Choice::Close);
    }

    fn trail(&self, seed: u64) -> &[bool] {
        self.recording.trails.get(&seed).map_or(&[], Vec::as_slice)
    }
}
