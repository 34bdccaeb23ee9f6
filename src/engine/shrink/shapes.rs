//! Passes over the picks: those that set sizes and counts first, then dtypes, layouts and the rest.

use super::search::{Search, bisect};
use crate::engine::{
    recording::{Choice, Recording},
    window::Window,
};

/// How many places inside an axis are tried as the start of a cut.
const CUTS: usize = 16;

impl Search {
    /// How far the pick at a place is from its simplest value.
    fn distance(&self, at: usize) -> u128 {
        self.best.pick(at).map_or(0, |pick| pick.value.abs_diff(pick.simplest()))
    }

    /// The best choices with some picks moved to a distance from their simplest values.
    fn moved(&self, places: &[usize], distance: u128) -> Recording {
        let mut script = self.script();
        for &at in places {
            if let Some(Choice::Pick(pick)) = script.choices.get_mut(at) {
                let simplest = pick.simplest();
                pick.value = if pick.value < simplest {
                    simplest.saturating_sub_unsigned(distance)
                } else {
                    simplest.saturating_add_unsigned(distance)
                };
            }
        }
        script
    }

    fn lowerable(&self) -> Vec<usize> {
        self.best.picks().map(|(at, _)| at).filter(|&at| self.distance(at) > 0).collect()
    }

    /// Whether lowering a pick leaves fewer elements or choices. Finding out costs no test.
    async fn sets_size(&mut self, at: usize) -> Option<bool> {
        if self.distance(at) == 0 {
            return Some(false);
        }
        let lowered = self.replay(self.moved(&[at], 0), Window::FRONT).await?;
        Some(lowered.is_none_or(|lowered| {
            lowered.elements() < self.best.elements()
                || lowered.choices.len() < self.best.choices.len()
        }))
    }

    /// Tries one distance through each window, and puts the window that worked first.
    async fn cut(
        &mut self,
        places: &[usize],
        distance: u128,
        windows: &mut [Window],
    ) -> Option<bool> {
        for nth in 0..windows.len() {
            if self.attempt(self.moved(places, distance), windows[nth]).await? {
                windows.swap(0, nth);
                return Some(true);
            }
        }
        Some(false)
    }

    async fn shorten(&mut self, places: &[usize], windows: &mut [Window]) -> Option<()> {
        let start = self.distance(places[0]);
        if start > 0 && !self.cut(places, 0, windows).await? {
            let end = bisect(0, start, async |distance| self.cut(places, distance, windows).await)
                .await?;
            // What is left has other ends, so the shortest cut may work now.
            if end < start && end == 1 {
                self.cut(places, 0, windows).await?;
            }
        }
        Some(())
    }

    /// Shortens each axis from its back or its front.
    pub(super) async fn crop(&mut self) -> Option<()> {
        let mut at = 0;
        while at < self.best.choices.len() {
            if self.sets_size(at).await? {
                let windows = &mut [Window::FRONT, Window::BACK];
                let distance = self.distance(at);
                // On a second visit one step shows whether a search is worth its tests.
                let visited = !self.cropped.insert((at, distance));
                if !visited || self.cut(&[at], distance - 1, windows).await? {
                    self.shorten(&[at], windows).await?;
                    self.cropped.insert((at, self.distance(at)));
                }
            }
            at += 1;
        }
        Some(())
    }

    /// Shortens axes from within, which works once most elements are blank.
    pub(super) async fn squeeze(&mut self) -> Option<()> {
        for at in self.lowerable() {
            if self.best.elements() == 0 || !self.sets_size(at).await? {
                continue;
            }
            let side = self.best.pick(at).map_or(0, |pick| pick.value.unsigned_abs()) as usize;
            let cuts = (1..side).step_by(side.div_ceil(CUTS).max(1)).map(Window::Without);
            for window in [Window::Packed, Window::Folded].into_iter().chain(cuts) {
                let Some(shorter) = self.distance(at).checked_sub(1) else { break };
                if self.cut(&[at], shorter, &mut [window]).await? {
                    self.shorten(&[at], &mut [window]).await?;
                }
            }
        }
        Some(())
    }

    /// Drops one item of a list, such as an axis of a shape, and lowers the list's length.
    pub(super) async fn delete_groups(&mut self) -> Option<()> {
        for count in self.lowerable() {
            if self.distance(count) == 0 {
                continue;
            }
            let lowered =
                self.replay(self.moved(&[count], self.distance(count) - 1), Window::FRONT).await?;
            if lowered.is_some_and(|lowered| lowered.choices.len() >= self.best.choices.len()) {
                continue;
            }
            let mut at = count + 1;
            while at < self.best.choices.len() && self.distance(count) > 0 {
                at += usize::from(
                    !self.delete_group(self.moved(&[count], self.distance(count) - 1), at).await?,
                );
            }
        }
        Some(())
    }

    /// Drops groups that nothing counts, such as the tries that a filter refused.
    pub(super) async fn delete_uncounted(&mut self) -> Option<()> {
        let mut at = 0;
        while at < self.best.choices.len() {
            at += usize::from(!self.delete_group(self.script(), at).await?);
        }
        Some(())
    }

    /// Tests the choices without a group, unless the generator has to make up for it.
    async fn delete_group(&mut self, mut script: Recording, at: usize) -> Option<bool> {
        let Some(span) = self.best.span(at) else { return Some(false) };
        script.choices.drain(span);
        let expected = script.choices.len();
        match self.replay(script, Window::FRONT).await? {
            Some(recording) if recording.choices.len() <= expected => self.test(recording).await,
            _ => Some(false),
        }
    }

    /// Lowers the picks that set no size.
    pub(super) async fn lower_picks(&mut self) -> Option<()> {
        for at in self.lowerable() {
            let Some(pick) = self.best.pick(at) else { continue };
            // Options such as dtypes have no order of badness, so a short list is tried in full.
            let few = if self.distance(at) <= 16 { self.distance(at) } else { 1 };
            if pick.value > 0 && self.sets_size(at).await? {
                continue;
            }
            let mut lowered = false;
            for distance in 0..few {
                lowered =
                    lowered || self.attempt(self.moved(&[at], distance), Window::FRONT).await?;
            }
            if !lowered && pick.value != pick.simplest() {
                self.lower_integer(pick.value, pick.simplest(), &|script, value| {
                    if let Some(Choice::Pick(pick)) = script.choices.get_mut(at) {
                        pick.value = value;
                    }
                })
                .await?;
            }
        }
        Some(())
    }

    /// Lowers equal picks as one, for failures that need two sides or two dtypes to agree.
    pub(super) async fn lower_together(&mut self) -> Option<()> {
        for first in self.lowerable() {
            let value = |at| self.best.pick(at).map(|pick| (pick.value, pick.simplest()));
            let equal: Vec<_> =
                self.lowerable().into_iter().filter(|&at| value(at) == value(first)).collect();
            if equal.len() > 1 && equal[0] == first {
                self.shorten(&equal, &mut [Window::FRONT, Window::BACK]).await?;
            }
        }
        Some(())
    }
}
