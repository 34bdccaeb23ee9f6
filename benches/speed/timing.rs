//! Timing contenders in turns, and printing their ratios.

use std::{hint::black_box, time::Instant};

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{RngSeed, TestRunner},
};

/// Makes the given number of examples.
pub type Work = Box<dyn FnMut(usize)>;

/// Many short batches, of which the best counts: some of them escape the machine's other work.
const SECONDS_PER_BATCH: f64 = 0.002;
const SECONDS_PER_ROW: f64 = 0.6;
const LEAST_ROUNDS: usize = 3;
/// Our contents differ in cost, so a batch of ours always holds many kinds.
const LEAST_EXAMPLES: usize = 24;

pub fn runner(seed: u64) -> TestRunner {
    TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

/// What proptest's runner does for each case, short of calling the test.
pub fn examples(strategy: impl Strategy + 'static) -> Work {
    Box::new(move |count| {
        let mut runner = runner(0);
        for _ in 0..count {
            black_box(strategy.new_tree(&mut runner).unwrap().current());
        }
    })
}

fn seconds(work: &mut Work, count: usize) -> f64 {
    let start = Instant::now();
    work(count);
    start.elapsed().as_secs_f64() / count as f64
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        _ => format!("{:.1} ms", seconds * 1e3),
    }
}

pub struct Table(Vec<String>);

impl Table {
    /// Prints the header. Only rows whose names hold one of the words are timed, if there are any.
    pub fn new(words: Vec<String>) -> Self {
        println!(
            "| Strategy | xpcheck | Times faster than | Time over a bare RNG |\n|---|---|---|---|"
        );
        Self(words)
    }

    pub fn row(&self, name: &str, ours: Work, peers: Vec<(&str, Work)>, bare: Option<Work>) {
        if !self.0.is_empty() && !self.0.iter().any(|word| name.contains(word)) {
            return;
        }
        let (names, peers): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
        let mut works: Vec<_> = [ours].into_iter().chain(peers).chain(bare).collect();
        let mut counts = vec![1; works.len()];
        counts[0] = LEAST_EXAMPLES;
        for (work, count) in works.iter_mut().zip(&mut counts) {
            while seconds(work, *count) * (*count as f64) < SECONDS_PER_BATCH {
                *count *= 2;
            }
        }
        let mut best = vec![f64::INFINITY; works.len()];
        let start = Instant::now();
        for _ in (0..).take_while(|&round| {
            round < LEAST_ROUNDS || start.elapsed().as_secs_f64() < SECONDS_PER_ROW
        }) {
            for ((work, &count), best) in works.iter_mut().zip(&counts).zip(&mut best) {
                *best = best.min(seconds(work, count));
            }
        }
        let ratios: Vec<_> = names
            .iter()
            .zip(&best[1..])
            .map(|(name, peer)| format!("{name} {:.1}x", peer / best[0]))
            .collect();
        let floor = best
            .get(1 + names.len())
            .map_or(String::new(), |bare| format!("{:.1}x", best[0] / bare));
        println!("| {name} | {} | {} | {floor} |", duration(best[0]), ratios.join(", "));
    }
}
