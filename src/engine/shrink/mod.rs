//! Turning a failing example into the smallest one that still fails.
//!
//! The passes are `async` functions, so that they read as plain loops although proptest calls
//! them one verdict at a time. Nothing here waits for anything but its own driver.

mod numbers;
#[cfg(feature = "bindings")]
mod saved;
mod search;
mod shapes;
mod values;

use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Waker},
};

use search::{Exchange, Request, Search};

use super::{
    Source,
    recording::{Recorder, Recording},
    window::Window,
};
use crate::Result;

/// Proposes ever smaller examples of one generator, which must be deterministic.
pub struct Shrinker {
    passes: Option<Pin<Box<dyn Future<Output = Option<()>>>>>,
    exchange: Rc<Exchange>,
    best: Rc<Recording>,
    proposed: Option<Rc<Recording>>,
}

/// Runs a generator on a source.
pub(super) type Run<'a, T> = &'a dyn Fn(&mut dyn Source) -> Result<T>;

impl Shrinker {
    /// Starts from the example that [`Fresh`](super::Fresh) gives for a seed.
    pub fn new<T>(seed: u64, generate: Run<'_, T>) -> Result<Self> {
        let mut recorder = Recorder::fresh(seed);
        generate(&mut recorder)?;
        Ok(Self::from_recording(Rc::new(recorder.recording)))
    }

    fn from_recording(best: Rc<Recording>) -> Self {
        let exchange = Rc::new(Exchange::default());
        let passes = Box::pin(Search::new(best.clone(), exchange.clone()).run());
        Self { passes: Some(passes), exchange, best, proposed: None }
    }

    /// Tells that the example last proposed fails too. Without this call it counts as passing.
    pub fn accept(&mut self) {
        if let Some(proposed) = self.proposed.take() {
            self.best = proposed;
            self.exchange.accepted.set(true);
        }
    }

    /// The next example to test, or `None` when there is none left.
    /// Of the generator's errors only [foreign](crate::Error::foreign) ones end the search.
    pub fn propose<T>(&mut self, generate: Run<'_, T>) -> Result<Option<T>> {
        self.proposed = None;
        let mut latest = None;
        while let Some(request) = self.resume() {
            match request {
                Request::Test(recording) => {
                    self.proposed = Some(recording);
                    return Ok(latest);
                }
                Request::Replay(script, window) => {
                    let mut recorder = Recorder::replay(&script, window);
                    latest = match generate(&mut recorder) {
                        Err(error) if error.is_foreign() => return Err(error),
                        value => value.ok(),
                    };
                    self.exchange.replayed.set(latest.is_some().then_some(recorder.recording));
                }
            }
        }
        Ok(None)
    }

    fn resume(&mut self) -> Option<Request> {
        if self.passes.as_mut()?.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
            self.stop();
        }
        self.exchange.request.take()
    }

    /// Ends the search, and forgets the example last proposed.
    pub fn stop(&mut self) {
        (self.passes, self.proposed) = (None, None);
    }

    /// The smallest example known to fail.
    pub fn best<T>(&self, generate: Run<'_, T>) -> Result<T> {
        generate(&mut Recorder::replay(&self.best, Window::FRONT))
    }

    /// The example last proposed if its verdict is open, and else the best.
    pub(super) fn current<T>(&self, generate: Run<'_, T>) -> Result<T> {
        generate(&mut Recorder::replay(self.proposed.as_ref().unwrap_or(&self.best), Window::FRONT))
    }

    pub(super) fn awaits_verdict(&self) -> bool {
        self.proposed.is_some()
    }
}

/// The smallest failing example that at most `budget` calls of `fails` reach, starting from the
/// failing one that [`Fresh`](super::Fresh) gives for a seed.
pub fn shrink<T>(
    seed: u64,
    generate: Run<'_, T>,
    budget: usize,
    mut fails: impl FnMut(&T) -> bool,
) -> Result<T> {
    let mut shrinker = Shrinker::new(seed, generate)?;
    for _ in 0..budget {
        match shrinker.propose(generate)? {
            Some(example) if fails(&example) => shrinker.accept(),
            Some(_) => {}
            None => break,
        }
    }
    shrinker.best(generate)
}
