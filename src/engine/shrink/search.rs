//! The order of the passes, and the one way in which they try a candidate.

use std::{cell::Cell, rc::Rc, task::Poll};

use rustc_hash::FxHashSet;

use crate::{
    array::Scalar,
    engine::{recording::Recording, window::Window},
};

/// No search tests more examples than this.
const MAX_TESTS: usize = 5_000;

/// Numbers of elements that are too many to read, and too many to shrink one by one.
const LONG: usize = 64;
const HUGE: usize = 1 << 12;

/// What the passes ask of their driver.
pub(super) enum Request {
    /// Run the generator on these choices.
    Replay(Recording, Window),
    /// Test the example that the latest replay made.
    Test(Rc<Recording>),
}

/// Where the passes leave a request, and find its answer when they resume.
#[derive(Default)]
pub(super) struct Exchange {
    pub request: Cell<Option<Request>>,
    pub replayed: Cell<Option<Recording>>,
    pub accepted: Cell<bool>,
}

/// The state that the passes share. A pass returns `None` when the budget is spent.
pub(super) struct Search {
    pub best: Rc<Recording>,
    /// Values that a full search has already failed to improve.
    pub settled: FxHashSet<Scalar>,
    /// The same for sizes: the place of a pick, and its distance from the simplest.
    pub cropped: FxHashSet<(usize, u128)>,
    /// The same for the seeds of foreign values.
    pub followed: FxHashSet<u64>,
    exchange: Rc<Exchange>,
    passing: FxHashSet<u64>,
    tests: usize,
    /// Elements that may still be replayed without leading to a test.
    spare_work: usize,
}

impl Search {
    pub fn new(best: Rc<Recording>, exchange: Rc<Exchange>) -> Self {
        let spare_work = 20_000_000 + 200 * best.elements();
        Self {
            best,
            settled: FxHashSet::default(),
            cropped: FxHashSet::default(),
            followed: FxHashSet::default(),
            exchange,
            passing: FxHashSet::default(),
            tests: 0,
            spare_work,
        }
    }

    pub async fn run(mut self) -> Option<()> {
        let mut thorough = false;
        // Cropping an array this large may spend a slow test's whole budget.
        self.count_up(HUGE).await?;
        loop {
            let before = self.best.clone();
            self.crop().await?;
            self.delete_groups().await?;
            self.blank(thorough).await?;
            self.squeeze().await?;
            self.count_up(LONG).await?;
            self.lower_values().await?;
            self.lower_picks().await?;
            self.follow_trails().await?;
            if thorough && Rc::ptr_eq(&before, &self.best) {
                self.delete_uncounted().await?;
                self.lower_together().await?;
                self.rebalance().await?;
                if Rc::ptr_eq(&before, &self.best) {
                    return Some(());
                }
            }
            thorough = true;
        }
    }

    async fn ask(&self, request: Request) {
        let mut request = Some(request);
        std::future::poll_fn(|_| match request.take() {
            Some(request) => {
                self.exchange.request.set(Some(request));
                Poll::Pending
            }
            None => Poll::Ready(()),
        })
        .await;
    }

    /// What the generator makes of edited choices; the inner `None` if it rejects them.
    pub async fn replay(&mut self, script: Recording, window: Window) -> Option<Option<Recording>> {
        self.spare_work = self.spare_work.checked_sub(self.replay_cost())?;
        self.ask(Request::Replay(script, window)).await;
        Some(self.exchange.replayed.take())
    }

    fn replay_cost(&self) -> usize {
        500 + self.best.elements() + 20 * self.best.choices.len()
    }

    /// Tests what the latest replay made, unless it is no smaller or is known to pass.
    pub async fn test(&mut self, recording: Recording) -> Option<bool> {
        if recording.compare(&self.best).is_ge() || !self.passing.insert(recording.fingerprint()) {
            return Some(false);
        }
        self.spare_work += self.replay_cost();
        self.tests = Some(self.tests + 1).filter(|&tests| tests <= MAX_TESTS)?;
        let recording = Rc::new(recording);
        self.ask(Request::Test(recording.clone())).await;
        let accepted = self.exchange.accepted.take();
        if accepted {
            self.best = recording;
        }
        Some(accepted)
    }

    /// Whether edited choices give a smaller example that fails; if so, it becomes the best.
    pub async fn attempt(&mut self, script: Recording, window: Window) -> Option<bool> {
        match self.replay(script, window).await? {
            Some(recording) => self.test(recording).await,
            None => Some(false),
        }
    }

    /// A copy of the best choices to edit. Blocks are shared, not copied.
    pub fn script(&self) -> Recording {
        (*self.best).clone()
    }
}

/// The least number above `passes` and up to `fails` at which `attempt` succeeds, if it is monotonic.
pub(super) async fn bisect(
    mut passes: u128,
    mut fails: u128,
    mut attempt: impl AsyncFnMut(u128) -> Option<bool>,
) -> Option<u128> {
    while passes + 1 < fails {
        let middle = passes.midpoint(fails);
        if attempt(middle).await? { fails = middle } else { passes = middle }
    }
    Some(fails)
}
