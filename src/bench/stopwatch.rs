//! The timing of one prepared call.

use std::time::Instant;

use crate::{Result, runtime::Prepared};

/// A run repeats a fast call for about this long, so that the clock's own cost does not count.
const RUN_SECONDS: f64 = 0.002;

pub(super) struct Stopwatch<'a> {
    call: Prepared<'a>,
    /// The seconds of the first call, which may compile.
    pub first_call: f64,
    pub calls_per_run: usize,
    /// The seconds per call of each run, in ascending order.
    samples: Vec<f64>,
}

impl<'a> Stopwatch<'a> {
    /// Makes the first call.
    pub fn start(call: Prepared<'a>) -> Result<Self> {
        let mut stopwatch = Self { call, first_call: 0.0, calls_per_run: 1, samples: Vec::new() };
        stopwatch.first_call = stopwatch.seconds(1)?;
        Ok(stopwatch)
    }

    /// Makes untimed calls, and then finds how many fill a run.
    pub fn warm_up(&mut self, calls: usize) -> Result<()> {
        self.seconds(calls)?;
        // One slow batch may only mean that another process had the core.
        while self.seconds(self.calls_per_run)? < RUN_SECONDS
            || self.seconds(self.calls_per_run)? < RUN_SECONDS
        {
            self.calls_per_run *= 2;
        }
        Ok(())
    }

    pub fn run(&mut self) -> Result<()> {
        let sample = self.seconds(self.calls_per_run)? / self.calls_per_run as f64;
        self.samples.insert(self.samples.partition_point(|&it| it < sample), sample);
        Ok(())
    }

    pub fn runs(&self) -> usize {
        self.samples.len()
    }

    /// Interpolates between runs. Panics before the first.
    pub fn quantile(&self, fraction: f64) -> f64 {
        let place = fraction * (self.samples.len() - 1) as f64;
        let (below, above) =
            (self.samples[place.floor() as usize], self.samples[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }

    fn seconds(&mut self, calls: usize) -> Result<f64> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| (self.call)())?;
        Ok(start.elapsed().as_secs_f64())
    }
}
