//! Python programs that show a fault with nothing but the backend.

mod assertion;
pub(super) mod literal;

use pyo3::prelude::*;

use super::{
    adapter::definition,
    dtype_source,
    library::{Library, is_identifier},
    runtime::{
        PythonRuntime,
        plan::Plan,
        spelling::{Form, Spelling, fill},
    },
};
use crate::{
    array::{Slice, Value},
    ops::Op,
    runtime::{Fault, Mode},
};

/// The names that a reproducer itself uses, and those of Python's that it needs.
const RESERVED: &str = "xp self result returned got before base device values export gradient args \
    inf nan math cmath operator struct zlib base64 abs bool int float complex tuple slice repr";

/// The modules of Python's that a reproducer may use.
const MODULES: [&str; 7] =
    ["base64", "cmath", "faulthandler", "math", "operator", "struct", "zlib"];

/// Writes the source of one planned call.
pub(super) struct Script<'a> {
    runtime: &'a PythonRuntime,
    spelling: &'a Spelling,
    op: &'a Op,
    plan: &'a Plan<'a>,
    /// The variable of each slot.
    names: Vec<String>,
}

impl<'a> Script<'a> {
    pub fn new(
        runtime: &'a PythonRuntime,
        spelling: &'a Spelling,
        op: &'a Op,
        plan: &'a Plan<'a>,
    ) -> Self {
        let mut names = vec![String::new(); plan.arrays.len()];
        let params = op.params.iter().map(|param| &*param.name).chain(std::iter::repeat("x"));
        let keywords = plan.call.kwargs.iter().map(|(name, value)| (&**name, value));
        for (param, value) in params.zip(&plan.call.args).chain(keywords) {
            for &slot in value.arrays() {
                let param = param.trim_start_matches('*');
                let usable = is_identifier(param) && !RESERVED.split(' ').any(|it| it == param);
                let stem = if plan.outs.contains(&slot) {
                    "out"
                } else if usable {
                    param
                } else {
                    "x"
                };
                let numbered = (2..).map(|number| format!("{stem}_{number}"));
                let free =
                    std::iter::once(stem.into()).chain(numbered).find(|it| !names.contains(it));
                if names[slot].is_empty() {
                    names[slot] = free.unwrap_or_default();
                }
            }
        }
        Self { runtime, spelling, op, plan, names }
    }

    /// A function of all the arrays that makes the call, or takes its gradient.
    pub fn closure(&self, mode: Mode) -> String {
        format!("lambda {}: {}", self.names.join(", "), self.expression(mode))
    }

    /// The whole program.
    pub fn reproducer(&self, py: Python<'_>, mode: Mode, fault: Fault<'_>) -> String {
        let (library, adapter) = (self.library(), &self.library().adapter);
        let mut body = String::new();
        for (slot, name) in self.names.iter().enumerate() {
            let keeps_base = self.plan.is_strided_out(slot);
            body += &self.array(py, name, &self.plan.arrays[slot], keeps_base);
        }
        if self.op.name.starts_with("random.") && !adapter.seed.is_empty() {
            body += &format!("{}\n", adapter.seed);
        }
        let (before, after) = self.assertion(py, fault);
        body += &format!("{before}{}{after}", self.statements(mode));

        let mut helpers = Vec::new();
        if let Some(hook) = adapter.gradient.as_ref().filter(|_| mode == Mode::Gradient) {
            helpers.push(definition("gradient", "f, xs", hook));
        }
        if body.contains("values(") && uses(&body, "values") {
            helpers.push(self.values_definition(py));
        }
        let code = |helpers: &[String]| helpers.concat() + &body;
        if let Some(hook) = adapter.export.as_ref().filter(|_| uses(&code(&helpers), "export")) {
            helpers.insert(0, definition("export", "x", hook));
        }
        let code = code(&helpers);
        let modules = MODULES.into_iter().filter(|module| uses(&code, module));
        let mut imports: String = modules.map(|module| format!("import {module}\n")).collect();
        if uses(&code, "inf") || uses(&code, "nan") {
            imports += "from math import inf, nan\n";
        }
        let head = imports + &library.preamble + &self.spelling.imports;
        [vec![head], helpers, vec![body]].concat().join("\n")
    }

    /// The statements that make the call and set `result`.
    fn statements(&self, mode: Mode) -> String {
        let (call, outs) = (&self.plan.call, &self.plan.outs);
        let expression = self.expression(mode);
        match &call.args[..] {
            _ if !outs.is_empty() => format!("returned = {expression}\nresult = {}\n", self.outs()),
            [target, key, value] if expression.starts_with("operator.setitem") => {
                let (target, key) = (self.value(target), self.key(key));
                format!("{target}[{key}] = {}\nresult = {target}\n", self.value(value))
            }
            [target, ..] if self.spelling.gives_first && !expression.starts_with("operator.") => {
                format!("{expression}\nresult = {}\n", self.value(target))
            }
            _ => format!("result = {expression}\n"),
        }
    }

    fn outs(&self) -> String {
        let names: Vec<_> = self.plan.outs.iter().map(|&slot| &*self.names[slot]).collect();
        names.join(", ")
    }

    fn expression(&self, mode: Mode) -> String {
        let call = &self.plan.call;
        let expression = match self.spelling.form(call) {
            Form::Template(template) => {
                let operand = |(place, value)| match self.value(value) {
                    _ if place == 1 && template.ends_with("[{1}]") => self.key(value),
                    // `-2 ** x` is `-(2 ** x)`.
                    text if text.starts_with('-') => format!("({text})"),
                    text => text,
                };
                fill(template, &call.args.iter().enumerate().map(operand).collect::<Vec<_>>())
            }
            Form::Function(function) => {
                let keyword =
                    |name, value| format!("{}={value}", self.library().keyword(&call.op, name));
                let keywords = call.kwargs.iter().map(|(name, it)| keyword(name, self.value(it)));
                let device = self.plan.on_device.then(|| keyword("device", "device".into()));
                let arguments =
                    call.args.iter().map(|it| self.value(it)).chain(keywords).chain(device);
                format!("{}({})", callee(function), arguments.collect::<Vec<_>>().join(", "))
            }
        };
        if mode != Mode::Gradient {
            return expression;
        }
        let by: Vec<_> = self.plan.differentiable().map(|slot| &*self.names[slot]).collect();
        format!("tuple(gradient(lambda {0}: {expression}, [{0}]))", by.join(", "))
    }

    /// An argument.
    fn value(&self, value: &Value<usize>) -> String {
        let items =
            |items: &[Value<usize>]| items.iter().map(|it| self.value(it)).collect::<Vec<_>>();
        let side = |side: Option<i64>| side.map_or("None".into(), |side| side.to_string());
        match value {
            Value::None => "None".into(),
            Value::Scalar(scalar) => literal::scalar(*scalar),
            Value::Str(text) => literal::string(text),
            Value::DType(dtype) => dtype_source(&self.library().adapter, *dtype),
            Value::Slice(Slice { start, stop, step }) => {
                format!("slice({}, {}, {})", side(*start), side(*stop), side(*step))
            }
            Value::Ellipsis => "...".into(),
            Value::Array(slot) => self.names[*slot].clone(),
            Value::Tuple(parts) => literal::tuple(items(parts)),
            Value::List(parts) => format!("[{}]", items(parts).join(", ")),
            Value::Record(fields) => {
                let field = |(name, it): &(String, _)| {
                    format!("{}: {}", literal::string(name), self.value(it))
                };
                format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What goes between square brackets.
    fn key(&self, key: &Value<usize>) -> String {
        let side = |side: Option<i64>| side.map_or(String::new(), |side| side.to_string());
        match key {
            Value::Slice(Slice { start, stop, step }) => {
                let step = step.map_or(String::new(), |step| format!(":{step}"));
                format!("{}:{}{step}", side(*start), side(*stop))
            }
            Value::Tuple(items) if !items.is_empty() => {
                let entries: Vec<_> = items.iter().map(|item| self.key(item)).collect();
                entries.join(", ") + if items.len() == 1 { "," } else { "" }
            }
            other => self.value(other),
        }
    }

    fn library(&self) -> &'a Library {
        self.runtime.backend.library()
    }
}

/// An expression for a function, in a form that arguments can follow.
fn callee(function: &str) -> String {
    if function.contains(' ') { format!("({function})") } else { function.into() }
}

/// Whether code names a variable, as opposed to an attribute.
fn uses(code: &str, variable: &str) -> bool {
    let in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    code.match_indices(variable).any(|(at, _)| {
        !code[..at].ends_with(|letter| in_name(letter) || letter == '.')
            && !code[at + variable.len()..].starts_with(in_name)
    })
}
