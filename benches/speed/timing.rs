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
    TestRunner::new(config(seed))
}

fn config(seed: u64) -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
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

/// A whole run of a test that passes.
fn runs(strategy: impl Strategy + 'static) -> Work {
    Box::new(move |count| {
        let mut runner = TestRunner::new(ProptestConfig { cases: count as u32, ..config(0) });
        runner
            .run(&strategy, |value| {
                black_box(value);
                Ok(())
            })
            .unwrap();
    })
}

/// The best time of each, when they take turns.
fn race(mut works: Vec<Work>) -> Vec<f64> {
    let mut counts = vec![1; works.len()];
    counts[0] = LEAST_EXAMPLES;
    for (work, count) in works.iter_mut().zip(&mut counts) {
        while seconds(work, *count) * (*count as f64) < SECONDS_PER_BATCH {
            *count *= 2;
        }
    }
    let mut best = vec![f64::INFINITY; works.len()];
    let start = Instant::now();
    let goes_on =
        |&round: &usize| round < LEAST_ROUNDS || start.elapsed().as_secs_f64() < SECONDS_PER_ROW;
    for _ in (0..).take_while(goes_on) {
        for ((work, &count), best) in works.iter_mut().zip(&counts).zip(&mut best) {
            *best = best.min(seconds(work, count));
        }
    }
    best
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
        println!("| Strategy | xpcheck | Times faster than | Over a bare RNG | Over the runner |");
        println!("|---|---|---|---|---|");
        Self(words)
    }

    /// A row for a proptest strategy.
    pub fn row(
        &self,
        name: &str,
        ours: impl Strategy + Clone + 'static,
        peers: Vec<(&str, Work)>,
        bare: Option<Work>,
    ) {
        self.print(name, examples(ours.clone()), peers, bare, Some(runs(ours)));
    }

    /// A row for any other work.
    pub fn pair(&self, name: &str, ours: Work, peer: (&str, Work)) {
        self.print(name, ours, vec![peer], None, None);
    }

    fn print(
        &self,
        name: &str,
        ours: Work,
        peers: Vec<(&str, Work)>,
        bare: Option<Work>,
        run: Option<Work>,
    ) {
        if !self.0.is_empty() && !self.0.iter().any(|word| name.contains(word)) {
            return;
        }
        let (names, peers): (Vec<_>, Vec<_>) = peers.into_iter().unzip();
        let best = race([ours].into_iter().chain(peers).chain(bare).collect());
        let ratios: Vec<_> = names
            .iter()
            .zip(&best[1..])
            .map(|(name, peer)| format!("{name} {}", times(peer / best[0])))
            .collect();
        let over_bare = best.get(1 + names.len()).map(|bare| times(best[0] / bare));
        // Only where a peer is close on a tiny value does the runner's own cost tell anything.
        let is_close = best[0] < 1e-5 && best[1..=names.len()].iter().any(|it| *it < 3.0 * best[0]);
        let over_runner = run.filter(|_| is_close).map(|run| {
            let best = race(vec![run, runs(any::<u64>())]);
            format!("{:.2}x", best[0] / best[1])
        });
        let [over_bare, over_runner] = [over_bare, over_runner].map(Option::unwrap_or_default);
        let (time, ratios) = (duration(best[0]), ratios.join(", "));
        println!("| {name} | {time} | {ratios} | {over_bare} | {over_runner} |");
    }
}

fn times(ratio: f64) -> String {
    format!("{ratio:.*}x", usize::from(ratio < 10.0))
}
