//! A batch of cases for one op on one backend: run them all, then shrink an example per cause.

mod compiled;
mod example;
mod follow_up;

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
    time::SystemTime,
};

use compiled::{Compiled, Kernel};
use serde::{Deserialize, Serialize};

use super::{
    diagnosis::{Cause, Diagnosis, diagnose},
    draw::{Draws, Recipe},
    examine::{Observation, Subject},
};
use crate::{
    DType, DTypeSet, Error, Result,
    ops::Op,
    report::{Answer, Case, Finding, OpResult, Report, Status, clipped},
    runtime::Mode,
};

/// The most cases in a batch.
pub(super) const BATCH_CASES: u64 = 1000;
/// One case in this many is also run with `out`, and one for its gradient.
const MODE_PERIOD: u64 = 5;
/// The distinct forms of call for which a compiling backend is asked for gradients.
const COMPILED_GRADIENTS: usize = 5;
/// A batch ends once this many draws in a row are skipped, or this many cases cost a worker.
const MOST_SKIPS: u64 = 300;
const MOST_DEATHS: u64 = 20;
/// The cases of a group that must all agree before it is blamed on another cause.
const SAMPLES: usize = 8;
const TEXT_WIDTH: usize = 2000;

/// The unit of work.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Batch {
    pub op: String,
    pub seed: u64,
    pub number: u64,
    pub cases: u64,
    pub dtypes: DTypeSet,
    /// The budget for shrinking each finding.
    pub shrink: u64,
    /// When to stop drawing cases.
    pub deadline: Option<SystemTime>,
    /// The ids of which an earlier batch has an example.
    pub explained: Vec<String>,
}

/// The number and the size of each batch in a run of so many cases.
pub(super) fn batches(cases: u64) -> impl Iterator<Item = (u64, u64)> + Clone {
    (0..cases.div_ceil(BATCH_CASES))
        .map(move |number| (number, BATCH_CASES.min(cases - number * BATCH_CASES)))
}

/// The cases that showed one cause.
struct Group<'a> {
    hits: u64,
    hits_by_dtype: BTreeMap<DType, u64>,
    first: Rc<Diagnosis<'a>>,
    /// The outcome of the first step of shrinking, which is still far from any limit.
    simplified: Option<Rc<Diagnosis<'a>>>,
    smallest: Rc<Diagnosis<'a>>,
    /// Makes the smallest case. A stored case has none.
    recipe: Option<Recipe>,
    /// Make the first few cases.
    samples: Vec<Recipe>,
}

/// The work on one op of one backend.
pub(super) struct Campaign<'a> {
    subject: &'a dyn Subject,
    op: &'a Op,
    interrupted: &'a dyn Fn() -> bool,
    row: OpResult,
    groups: BTreeMap<Cause, Group<'a>>,
    findings: Vec<Finding>,
    compiled: Compiled,
    gradient_forms: usize,
    deaths: u64,
    last_skip: Option<String>,
}

impl<'a> Campaign<'a> {
    pub fn new(subject: &'a dyn Subject, op: &'a Op, interrupted: &'a dyn Fn() -> bool) -> Self {
        Self {
            subject,
            op,
            interrupted,
            row: OpResult::new(&subject.profile().info.name, &op.name),
            groups: BTreeMap::new(),
            findings: Vec::new(),
            compiled: Compiled::default(),
            gradient_forms: 0,
            deaths: 0,
            last_skip: None,
        }
    }

    /// Runs a batch. The report has its one row, and its findings.
    pub fn fuzz(mut self, batch: &Batch) -> Report {
        self.guarded(|campaign| {
            campaign.explore(batch)?;
            campaign.try_other_dtypes(batch.dtypes)?;
            campaign.merge_value_blind_faults()
        });
        self.conclude(batch.shrink, &batch.explained)
    }

    /// Runs one stored case, and also gives the backend's answer to it.
    pub fn replay(mut self, case: &Case) -> (Report, Answer) {
        let mut answer = None;
        self.guarded(|campaign| {
            if campaign.modes()?.is_some() {
                let diagnosis = campaign.run(case.clone(), None)?;
                let seen = diagnosis.observation();
                campaign.row.cases = seen.skipped.is_none().into();
                if case.mode != Mode::Plain {
                    campaign.count_elements(seen);
                }
                answer = Some((diagnosis.examination.explain)(case)?.answer);
            }
            Ok(())
        });
        let report = self.conclude(0, &[]);
        let OpResult { backend, status, reason, error, .. } = report.ops[0].clone();
        let answer = answer.or(error).or(reason).unwrap_or_default();
        (report, Answer { backend, answer: clipped(&answer, TEXT_WIDTH), status })
    }

    /// A failure of xpcheck's own, or of a user's generator, spoils this op and no other.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        let result = catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|panic| {
            let text = crate::error::panic_text(&*panic);
            Err(Error::invalid(format_args!("the generator or the reference panicked: {text}")))
        });
        // An interruption ends the workers that the work needs, which is nobody's error.
        if let Err(error) = result
            && !(self.interrupted)()
        {
            self.row.error.get_or_insert(error.to_string());
        }
    }

    fn modes(&mut self) -> Result<Option<Vec<Mode>>> {
        let version = self.subject.profile().scope.api_version;
        let (modes, reason) = match self.op.since {
            Some(since) if since > version => {
                (None, format!("the op is new in {since}, and the backend follows {version}"))
            }
            _ => (self.subject.modes(self.op)?, "the backend lacks the op".into()),
        };
        self.row.reason = modes.is_none().then_some(reason);
        Ok(modes)
    }

    fn explore(&mut self, batch: &Batch) -> Result<()> {
        let Some(modes) = self.modes()? else { return Ok(()) };
        let mut draws = Draws::new(batch, self.subject.profile());
        if !self.op.fits(&draws.own) {
            self.row.reason = Some("the op takes none of the dtypes at hand".into());
            return Ok(());
        }
        let (outs, gradient): (Vec<_>, Vec<_>) =
            modes.iter().partition(|mode| matches!(mode, Mode::Out(_)));
        let is_over = || batch.deadline.is_some_and(|deadline| SystemTime::now() >= deadline);
        let mut skips = 0;
        while self.row.cases < batch.cases
            && skips < MOST_SKIPS
            && !(self.interrupted)()
            && !is_over()
        {
            if self.deaths >= MOST_DEATHS {
                self.row.reason =
                    Some(format!("stopped early, after {MOST_DEATHS} crashes or hangs"));
                break;
            }
            let Some((recipe, diagnosis)) = self.run_drawn(&mut draws)? else {
                (skips, self.row.skipped) = (skips + 1, self.row.skipped + 1);
                continue;
            };
            let (round, turn) = (self.row.cases / MODE_PERIOD, self.row.cases % MODE_PERIOD);
            (skips, self.row.cases) = (0, self.row.cases + 1);
            let modes: &[Mode] = [&outs[..], &gradient].get(turn as usize).unwrap_or(&&[][..]);
            if !modes.is_empty() && diagnosis.observation().returned {
                let mode = modes[round as usize % modes.len()];
                self.run_in_mode(Recipe { mode, ..recipe }, &diagnosis.case)?;
            }
        }
        Ok(())
    }

    /// Runs the next case. If the backend rejects a keyword, the case is drawn again without it.
    fn run_drawn(&mut self, draws: &mut Draws) -> Result<Option<(Recipe, Rc<Diagnosis<'a>>)>> {
        let mut drawn = draws.draw(self.op);
        loop {
            let (mut recipe, case) = match drawn {
                Err(error) if error.is_rejection() => {
                    self.last_skip = Some(error.to_string());
                    return Ok(None);
                }
                drawn => drawn?,
            };
            if self.kernel(&case).is_some_and(|kernel| !self.compiled.affords(kernel)) {
                return Ok(None);
            }
            let diagnosis = self.run(case, Some(&recipe))?;
            match diagnosis.observation() {
                Observation { skipped: Some(_), .. } => return Ok(None),
                Observation { rejected_keyword: Some(name), .. } if recipe.scope.allows(name) => {
                    recipe.scope.left_out.push(name.clone());
                    drawn = recipe.case(self.op).map(|case| (recipe, case));
                }
                _ => return Ok(Some((recipe, diagnosis))),
            }
        }
    }

    fn run_in_mode(&mut self, recipe: Recipe, plain: &Case) -> Result<()> {
        let case = Case { call: plain.call.clone(), mode: recipe.mode };
        let compiles = self.compiles(&case);
        if compiles && (self.gradient_forms == COMPILED_GRADIENTS || case.size() < 2) {
            return Ok(());
        }
        if self.run(case, Some(&recipe))?.observation().skipped.is_none() {
            self.gradient_forms += usize::from(compiles);
            match recipe.mode {
                Mode::Gradient => self.row.gradient_cases += 1,
                _ => self.row.out_cases += 1,
            }
        }
        Ok(())
    }

    /// `None` unless the backend compiles.
    fn kernel(&self, case: &Case) -> Option<Kernel> {
        let profile = self.subject.profile();
        profile.compiles_per_shape.then(|| Kernel::of(self.op, case, &profile.scope))
    }

    fn compiles(&self, case: &Case) -> bool {
        self.kernel(case).is_some_and(|kernel| !self.compiled.has(kernel))
    }

    fn diagnose(&mut self, case: Case) -> Result<Rc<Diagnosis<'a>>> {
        let diagnosis = diagnose(self.subject, self.op, case)?;
        if diagnosis.observation().skipped.is_none()
            && let Some(kernel) = self.kernel(&diagnosis.case)
        {
            self.compiled.insert(kernel);
        }
        Ok(diagnosis.into())
    }

    fn count_elements(&mut self, seen: &Observation) {
        self.row.judged += seen.judged;
        self.row.unjudged += seen.unjudged;
        seen.worst_ulps.into_iter().for_each(|ulps| self.row.record_ulps(ulps));
    }

    /// Runs a case, and files it under each cause that it shows.
    fn run(&mut self, case: Case, recipe: Option<&Recipe>) -> Result<Rc<Diagnosis<'a>>> {
        let diagnosis = self.diagnose(case)?;
        let seen = diagnosis.observation();
        if diagnosis.case.mode == Mode::Plain {
            self.count_elements(seen);
        }
        if seen.skipped.is_some() {
            self.last_skip.clone_from(&seen.skipped);
        }
        self.file(&diagnosis, recipe);
        Ok(diagnosis)
    }

    fn file(&mut self, diagnosis: &Rc<Diagnosis<'a>>, recipe: Option<&Recipe>) {
        self.deaths += u64::from(diagnosis.observation().fatal);
        for (cause, _) in &diagnosis.causes {
            let group = self.groups.entry(cause.clone()).or_insert_with(|| Group {
                hits: 0,
                hits_by_dtype: BTreeMap::new(),
                first: diagnosis.clone(),
                simplified: None,
                smallest: diagnosis.clone(),
                recipe: recipe.cloned(),
                samples: Vec::new(),
            });
            group.samples.extend(recipe.filter(|_| group.samples.len() < SAMPLES).cloned());
            group.hits += 1;
            for dtype in diagnosis.case.dtypes().iter() {
                *group.hits_by_dtype.entry(dtype).or_default() += 1;
            }
            if example::demerit(diagnosis, cause) < example::demerit(&group.smallest, cause) {
                (group.smallest, group.recipe) = (diagnosis.clone(), recipe.cloned());
            }
        }
    }

    fn conclude(mut self, budget: u64, explained: &[String]) -> Report {
        for (cause, mut group) in std::mem::take(&mut self.groups) {
            let mut finding = self.finding(&cause, &group);
            if !explained.contains(&finding.id) {
                self.guarded(|campaign| campaign.shrink(&cause, &mut group, budget));
                self.guarded(|_| example::illustrate(&mut finding, &cause, &group));
            }
            self.findings.push(finding);
        }
        if !self.findings.is_empty() {
            self.row.status = Status::Failed;
        } else if self.row.judged > 0 {
            self.row.status = Status::Passed;
        } else if self.row.cases > 0 {
            self.row.reason = Some("the standard leaves every result of these cases open".into());
        } else {
            self.row.reason = self.row.reason.or(self.last_skip);
        }
        let backends = vec![self.subject.profile().info.clone()];
        Report { backends, ops: vec![self.row], findings: self.findings, ..Report::new(0) }
    }
}
