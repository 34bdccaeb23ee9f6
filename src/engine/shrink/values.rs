//! Passes over the contents of blocks.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::search::{Search, bisect};
use crate::{
    array::{Data, Scalar},
    engine::{
        Bounds, Domain,
        recording::{Block, Choice, Recording},
        window::Window,
    },
};

/// An element: the place of its block among the choices, and its position in the block.
type Cell = (usize, usize);

/// Tests in a row that blank nothing, after which the other passes get a first turn.
const PATIENCE: usize = 40;

/// The longest run of steps through a foreign strategy's value tree.
const MAX_TRAIL: usize = 1_000;

fn edit(script: &mut Recording, cells: &[Cell], change: impl Fn(Scalar) -> Scalar) {
    for cells in cells.chunk_by(|a, b| a.0 == b.0) {
        let Some(block) = script.block(cells[0].0) else { continue };
        let mut data = block.array.data().clone();
        for &(_, position) in cells.iter().filter(|cell| cell.1 < block.array.size()) {
            data.set(position, block.domain.conform(change(data.get(position))));
        }
        script.choices[cells[0].0] = Choice::Block(block.with_data(data));
    }
}

/// The positions worth working on. In a unique block, not those of the simplest values.
fn unsettled(block: &Block) -> Vec<usize> {
    if !block.unique {
        return block.filled();
    }
    let simplest = block.domain.simplest();
    let simple = block.domain.simple_values().take(block.array.size());
    let limit = simple.map(|value| block.domain.rank(value, simplest)).max().unwrap_or(0);
    block
        .ranks()
        .enumerate()
        .filter(|&(_, rank)| rank > limit)
        .map(|(position, _)| position)
        .collect()
}

impl Search {
    fn places_of_blocks(&self) -> Vec<usize> {
        self.best.blocks().map(|(at, _)| at).collect()
    }

    fn cell(&self, (at, position): Cell) -> Option<(Scalar, Domain)> {
        let block = self.best.block(at).filter(|block| position < block.array.size())?;
        Some((block.array.get(position), block.domain))
    }

    /// The elements that have an order and could be simpler.
    fn cells(&self) -> Vec<Cell> {
        let ordered = self.best.blocks().filter(|(_, block)| block.domain.bounds != Bounds::Seeds);
        ordered
            .flat_map(|(at, block)| {
                unsettled(block).into_iter().map(move |position| (at, position))
            })
            .collect()
    }

    /// Tries other contents for the block at a place.
    async fn refill(&mut self, at: usize, block: &Block, data: Data) -> Option<bool> {
        let mut script = self.script();
        script.choices[at] = Choice::Block(block.with_data(data));
        self.attempt(script, Window::FRONT).await
    }

    async fn fill(&mut self, at: usize, positions: &[usize], value: Scalar) -> Option<bool> {
        let Some(block) = self.best.block(at) else { return Some(false) };
        let mut data = block.array.data().clone();
        positions.iter().for_each(|&position| data.set(position, value));
        self.refill(at, &block, data).await
    }

    /// Moves the sum of a block's elements into as few of the last as can hold it.
    async fn gather(&mut self, at: usize) -> Option<bool> {
        let Some(block) = self.best.block(at) else { return Some(false) };
        let blank = block.domain.simplest();
        let mut left: f64 = block.array.iter().map(|value| value.to_f64() - blank.to_f64()).sum();
        let mut data = Data::full(block.domain.dtype, block.array.size(), blank);
        for position in (0..data.len()).rev() {
            let value = block.domain.conform(Scalar::Float(blank.to_f64() + left));
            data.set(position, value);
            left -= value.to_f64() - blank.to_f64();
            if value == blank || !left.is_finite() || left.abs() < 1.0 {
                break;
            }
        }
        self.refill(at, &block, data).await
    }

    /// Counts up from one in blocks with at least so many elements to settle. A failure that needs
    /// many distinct values then has a short description.
    pub(super) async fn count_up(&mut self, least: usize) -> Option<()> {
        for at in self.places_of_blocks() {
            let Some(block) = self.best.block(at) else { continue };
            if block.array.size() < least || block.domain.bounds == Bounds::Seeds {
                continue;
            }
            let (positions, mut data) = (unsettled(&block), block.array.data().clone());
            if positions.len() < least {
                continue;
            }
            for position in positions {
                data.set(position, block.domain.conform(Scalar::Int(position as i128 + 1)));
            }
            self.refill(at, &block, data).await?;
        }
        Some(())
    }

    /// Sets elements to the simplest value, by halves.
    pub(super) async fn blank(&mut self, thorough: bool) -> Option<()> {
        for at in self.places_of_blocks() {
            let Some(block) = self.best.block(at) else { continue };
            let (mut positions, blank) = (unsettled(&block), block.domain.simplest());
            let unchanged = |best: &Recording| {
                best.block(at).is_some_and(|now| now.array.size() == block.array.size())
            };
            if positions.is_empty() || self.fill(at, &positions, blank).await? {
                continue;
            }
            // When many elements must be nonzero, one test can still settle all their values.
            if positions.len() > 2 && block.domain.bounds != Bounds::Seeds && !block.unique {
                let next = block.domain.simple_values().nth(1).unwrap_or(blank);
                self.fill(at, &positions, next).await?;
                if self.gather(at).await? {
                    positions = self.best.block(at).map_or_else(Vec::new, |now| unsettled(&now));
                }
            }
            let (mut ranges, mut misses) = (vec![&positions[..]], 0);
            while let Some(range) =
                ranges.pop().filter(|_| unchanged(&self.best) && (thorough || misses < PATIENCE))
            {
                if self.fill(at, range, blank).await? {
                    misses = 0;
                    continue;
                }
                misses += 1;
                if range.len() > 1 {
                    let (front, back) = range.split_at(range.len() / 2);
                    ranges.extend([back, front]);
                }
            }
        }
        Some(())
    }

    /// Simplifies equal values together, then each alone.
    pub(super) async fn lower_values(&mut self) -> Option<()> {
        let mut groups: FxHashMap<Scalar, Vec<Cell>> = FxHashMap::default();
        for cell in self.cells() {
            if let Some((value, _)) = self.cell(cell) {
                groups.entry(value).or_default().push(cell);
            }
        }
        let mut groups: Vec<_> = groups.into_values().filter(|group| group.len() > 1).collect();
        groups.sort_unstable();
        for group in groups {
            self.lower_cells(&group).await?;
        }
        for cell in self.cells() {
            self.lower_cells(&[cell]).await?;
        }
        Some(())
    }

    async fn lower_cells(&mut self, cells: &[Cell]) -> Option<()> {
        let Some((value, domain)) = self.cell(cells[0]) else { return Some(()) };
        let Some(info) = domain.dtype.float_info() else {
            let put = |script: &mut Recording, value| edit(script, cells, |_| Scalar::Int(value));
            return self.lower_integer(value.to_int(), domain.simplest().to_int(), &put).await;
        };
        for imaginary in [true, false].into_iter().skip(usize::from(!domain.dtype.is_complex())) {
            let put = |script: &mut Recording, part| {
                edit(script, cells, |old| {
                    let mut new = old.to_complex();
                    *(if imaginary { &mut new.im } else { &mut new.re }) = part;
                    Scalar::Complex(new)
                });
            };
            let part = if imaginary { value.to_complex().im } else { value.to_f64() };
            self.lower_float(part, domain.simplest().to_f64(), info.max, &put).await?;
        }
        Some(())
    }

    /// Edits two whole numbers at once, for failures that depend on their sum or their difference.
    pub(super) async fn rebalance(&mut self) -> Option<()> {
        for pair in self.cells().windows(2) {
            for sign in [1, -1] {
                let whole = |cell| {
                    let (value, domain) = self.cell(cell)?;
                    let whole = value.to_int();
                    (domain.conform(Scalar::Int(whole)) == value && whole.unsigned_abs() >> 64 == 0)
                        .then_some((whole, domain.simplest().to_int()))
                };
                let (Some((first, simplest)), Some((second, _))) = (whole(pair[0]), whole(pair[1]))
                else {
                    continue;
                };
                let (distance, toward) = (first.abs_diff(simplest), (simplest - first).signum());
                let mut leave = async |left: u128| {
                    let (moved, mut script) = ((distance - left) as i128 * toward, self.script());
                    edit(&mut script, &pair[..1], |_| Scalar::Int(first + moved));
                    edit(&mut script, &pair[1..], |_| Scalar::Int(second + sign * moved));
                    self.attempt(script, Window::FRONT).await
                };
                if distance > 0 && !leave(0).await? && leave(distance - 1).await? {
                    bisect(0, distance - 1, leave).await?;
                }
            }
        }
        Some(())
    }

    /// Shrinks the values of foreign strategies by their own value trees.
    pub(super) async fn follow_trails(&mut self) -> Option<()> {
        let seeded = self.best.blocks().filter(|(_, block)| block.domain.bounds == Bounds::Seeds);
        let seeds: BTreeSet<_> = seeded
            .flat_map(|(_, block)| block.array.iter())
            .map(|seed| seed.to_int() as u64)
            .collect();
        for seed in seeds.into_iter().filter(|&seed| seed != 0) {
            if !self.followed.insert(seed) {
                continue;
            }
            let (mut trail, mut simplify) = (Vec::new(), true);
            while trail.len() < MAX_TRAIL {
                trail.push(simplify);
                let mut script = self.script();
                script.trails.insert(seed, trail.clone());
                let Some(recording) = self.replay(script, Window::FRONT).await? else { break };
                simplify = self.test(recording).await?;
            }
        }
        Some(())
    }
}
