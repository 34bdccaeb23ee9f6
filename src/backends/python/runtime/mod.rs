//! Runs the catalogue's ops on a Python library.

mod info;
mod out;
pub(super) mod plan;
mod refusal;
pub(super) mod spelling;
mod timing;

use std::{cell::RefCell, hash::BuildHasher, rc::Rc};

use pyo3::{
    exceptions::PyNotImplementedError,
    prelude::*,
    types::{PyDict, PyTuple},
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::{out::Outs, plan::Plan, spelling::Spelling};
use super::{attach, quietly, reproducer::Script};
use crate::{
    Error, Result,
    array::Call,
    ops::Op,
    runtime::{Fault, Info, Mode, Options, Outcome, Prepared, Returned, Runtime},
};

/// JAX keeps about 1.7 MB for each compilation, and one call may take several.
const MAX_COMPILED_CALLS: usize = 250;

/// What the code of a call may use besides `xp`.
const HELPERS: &str = "import operator\nfrom math import inf, nan";

/// The [`Runtime`] of a Python library.
pub struct PythonRuntime {
    pub(super) backend: super::Python,
    info: Info,
    own_process: bool,
    /// A 2×2 array, which shows what the library's arrays can do.
    pub(super) sample: Py<PyAny>,
    stamp: Option<Py<PyAny>>,
    spellings: RefCell<FxHashMap<String, Option<Rc<Spelling>>>>,
    /// The forms of the calls since the library last freed its compiled code.
    compiled: RefCell<FxHashSet<u64>>,
}

impl PythonRuntime {
    /// Imports a registered backend, or any module.
    pub fn load(name: &str, options: &Options) -> Result<Self> {
        let runtime = Self::new(super::Python::load_on(name, options)?)?;
        if options.own_process {
            attach(|py| {
                Ok(py.import("warnings")?.call_method1("simplefilter", ("ignore",)).map(drop)?)
            })?;
        }
        Ok(Self { own_process: options.own_process, ..runtime })
    }

    /// Runs ops on a loaded backend, and leaves the process's settings as they are.
    pub fn new(backend: super::Python) -> Result<Self> {
        attach(|py| {
            let library = backend.library();
            let sample = backend.sample(py)?;
            library.run(py, HELPERS)?;
            library.hook(py, "gradient", "f, xs", &library.adapter.gradient)?;
            Ok(Self {
                info: quietly(py, || info::gather(py, &backend))?,
                own_process: false,
                sample: sample.unbind(),
                stamp: library.hook(py, "stamp", "x", &library.adapter.stamp)?,
                spellings: RefCell::default(),
                compiled: RefCell::default(),
                backend,
            })
        })
    }

    /// How the library spells an op, if it has it.
    fn spelling(&self, py: Python<'_>, op: &Op) -> Option<Rc<Spelling>> {
        if let Some(known) = self.spellings.borrow().get(&op.name) {
            return known.clone();
        }
        let found = quietly(py, || Spelling::find(&self.backend, self.sample.bind(py), op));
        let found = found.ok().flatten().map(Rc::new);
        self.spellings.borrow_mut().insert(op.name.clone(), found.clone());
        found
    }

    /// The call as it is made in a mode; `None` if it cannot be made so.
    fn plan<'a>(
        &self,
        py: Python<'_>,
        spelling: &Spelling,
        op: &Op,
        call: &'a Call,
        mode: Mode,
    ) -> Option<Plan<'a>> {
        let plan = Plan::new(op, call, self.backend.0.device.is_some());
        match mode {
            Mode::Plain => Some(plan),
            Mode::Gradient => {
                (self.info.has_gradients && plan.differentiable().next().is_some()).then_some(plan)
            }
            Mode::Out(way) => {
                let result =
                    self.invoke(py, spelling, &plan, &self.inputs(py, &plan).ok()?).ok()?;
                plan.with_out(spelling, way, &self.backend.value(&result).ok()?)
            }
        }
    }

    fn inputs<'py>(&self, py: Python<'py>, plan: &Plan<'_>) -> Result<Vec<Bound<'py, PyAny>>> {
        let input = |array: &crate::HostArray| match self.backend.laid_out(py, array)? {
            Some(view) => Ok(view),
            None => self.backend.contiguous(py, array.clone()),
        };
        plan.arrays.iter().map(|array| input(array)).collect()
    }

    /// The positional and keyword arguments of a plan.
    fn arguments<'py>(
        &self,
        py: Python<'py>,
        plan: &Plan<'_>,
        inputs: &[Bound<'py, PyAny>],
    ) -> Result<(Bound<'py, PyTuple>, Option<Bound<'py, PyDict>>)> {
        let call = plan.call.try_map(|&slot| Ok::<_, Error>(inputs[slot].clone()))?;
        let (args, keywords) = self.backend.arguments(py, &call)?;
        if plan.on_device {
            let name = self.backend.library().keyword(&call.op, "device");
            keywords.set_item(name, &self.backend.0.device)?;
        }
        Ok((args, (!keywords.is_empty()).then_some(keywords)))
    }

    fn invoke<'py>(
        &self,
        py: Python<'py>,
        spelling: &Spelling,
        plan: &Plan<'_>,
        inputs: &[Bound<'py, PyAny>],
    ) -> Result<Bound<'py, PyAny>> {
        let (args, keywords) = self.arguments(py, plan, inputs)?;
        let result = spelling.function(py, &plan.call).call(args, keywords.as_ref())?;
        if result.is(py.NotImplemented()) {
            // A reflected method may leave two arrays to the plain one.
            return Err(PyNotImplementedError::new_err(()).into());
        }
        Ok(if spelling.gives_first && result.is_none() { inputs[0].clone() } else { result })
    }

    /// A function of all the plan's arrays that makes the call, or takes its gradient.
    fn closure<'py>(
        &self,
        py: Python<'py>,
        spelling: &Spelling,
        op: &Op,
        plan: &Plan<'_>,
        mode: Mode,
    ) -> Result<Bound<'py, PyAny>> {
        let source = Script::new(self, spelling, op, plan).closure(mode);
        Ok(self.backend.library().evaluate(py, &source)?)
    }

    fn outcome(&self, py: Python<'_>, op: &Op, call: &Call, mode: Mode) -> Outcome {
        let name = &self.info.name;
        let Some(spelling) = self.spelling(py, op) else {
            return Outcome::Unsupported(format!("{name} has no {}", op.name));
        };
        let Some(plan) = self.plan(py, &spelling, op, call, mode) else {
            return Outcome::Unsupported(format!("this call has no mode {mode:?} on {name}"));
        };
        let inputs = match self.inputs(py, &plan) {
            Ok(inputs) => inputs,
            Err(error) => return Outcome::Unsupported(format!("an input was refused: {error}")),
        };
        match self.returned(py, &spelling, op, &plan, mode, inputs) {
            Ok(returned) => Outcome::Returned(returned),
            Err(error) => {
                refusal::classify(py, &self.backend.library().adapter, call, mode, &error)
            }
        }
    }

    fn returned<'py>(
        &self,
        py: Python<'py>,
        spelling: &Spelling,
        op: &Op,
        plan: &Plan<'_>,
        mode: Mode,
        mut inputs: Vec<Bound<'py, PyAny>>,
    ) -> Result<Returned> {
        let (backend, adapter) = (&self.backend, &self.backend.library().adapter);
        let outs = Outs::watch(backend, plan, &mut inputs)?;
        if op.name.starts_with("random.") && self.own_process {
            backend.library().run(py, &adapter.seed)?;
        }
        let stamp = |input| self.stamp.as_ref().map(|it| it.bind(py).call1((input,))).transpose();
        let stamps = inputs.iter().map(stamp).collect::<PyResult<Vec<_>>>()?;
        let result = match mode {
            Mode::Gradient => {
                self.closure(py, spelling, op, plan, mode)?.call1(PyTuple::new(py, &inputs)?)?
            }
            _ => self.invoke(py, spelling, plan, &inputs)?,
        };
        let (value, out) = match mode {
            Mode::Out(_) => {
                outs.inspect(backend, &result).map(|(held, facts)| (held, Some(facts)))?
            }
            _ => (spelling.value(backend, &result)?, None),
        };
        let mut changed = Vec::new();
        let watched = (op.in_place.into()..inputs.len()).filter(|slot| !plan.outs.contains(slot));
        for slot in watched.filter(|_| !adapter.immutable) {
            if let Some(before) = &stamps[slot]
                && before.eq(stamp(&inputs[slot])?)?
            {
                continue;
            }
            let after = backend.read(&inputs[slot])?;
            if after != *plan.arrays[slot] {
                changed.push((slot, after));
            }
        }
        Ok(Returned { value, changed, out })
    }

    /// Frees a compiling library's code before it fills the memory.
    fn limit_compiled_code(&self, py: Python<'_>, call: &Call, mode: Mode) -> Result<()> {
        let library = self.backend.library();
        let Some(release) = &library.adapter.release else { return Ok(()) };
        let shapes =
            call.try_map(|array| Ok::<_, Error>((array.dtype(), array.shape().clone())))?;
        // A Python scalar among the operands is traced, and so costs no compilation.
        let fixed = shapes.args.iter().filter(|value| value.as_scalar().is_none());
        let form = (&call.op, mode, format!("{:?}{:?}", fixed.collect::<Vec<_>>(), shapes.kwargs));
        let mut compiled = self.compiled.borrow_mut();
        if compiled.insert(FxBuildHasher.hash_one(form)) && compiled.len() > MAX_COMPILED_CALLS {
            compiled.clear();
            library.run(py, release)?;
        }
        Ok(())
    }
}

impl Runtime for PythonRuntime {
    fn info(&self) -> &Info {
        &self.info
    }

    fn supports(&self, op: &Op) -> bool {
        Python::attach(|py| self.spelling(py, op).is_some())
    }

    fn modes(&self, op: &Op) -> Vec<Mode> {
        let Some(spelling) = Python::attach(|py| self.spelling(py, op)) else { return Vec::new() };
        let strided = self.backend.offers(false);
        let ways = spelling.out.iter().flat_map(|out| out.ways(strided)).map(Mode::Out);
        let gradient = (self.info.has_gradients && op.has_gradient() && !op.in_place)
            .then_some(Mode::Gradient);
        ways.chain(gradient).collect()
    }

    fn run(&self, op: &Op, call: &Call, mode: Mode) -> Outcome {
        Python::attach(|py| {
            self.limit_compiled_code(py, call, mode)?;
            let run = || self.outcome(py, op, call, mode);
            Ok(if self.own_process { run() } else { quietly(py, run)? })
        })
        .unwrap_or_else(|error: Error| Outcome::Raised(error.to_string()))
    }

    fn reproducer(&self, op: &Op, call: &Call, mode: Mode, fault: Fault<'_>) -> String {
        let write = |py: Python<'_>| {
            let spelling = self.spelling(py, op)?;
            let plan = self.plan(py, &spelling, op, call, mode)?;
            Some(Script::new(self, &spelling, op, &plan).reproducer(py, mode, fault))
        };
        Python::attach(|py| quietly(py, || write(py)).ok().flatten())
            .unwrap_or_else(|| "raise SystemExit('the backend cannot make this call')\n".into())
    }

    fn prepare<'a>(&'a self, op: &Op, call: &Call, mode: Mode) -> Result<Prepared<'a>> {
        Python::attach(|py| self.prepared(py, op, call, mode, None))
    }

    fn prepare_compiled<'a>(
        &'a self,
        op: &Op,
        call: &Call,
        mode: Mode,
    ) -> Result<Option<Prepared<'a>>> {
        let library = self.backend.library();
        Python::attach(|py| {
            let compile = library.hook(py, "compile", "f", &library.adapter.compile)?;
            compile.map(|compile| self.prepared(py, op, call, mode, Some(compile))).transpose()
        })
    }

    fn has_function(&self, name: &str) -> bool {
        Python::attach(|py| {
            quietly(py, || self.backend.library().function(py, name).is_some()).unwrap_or(false)
        })
    }
}
