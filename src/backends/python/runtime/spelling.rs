//! How a library spells an op: as a function, an operator, an attribute or a constant.

use pyo3::prelude::*;

use crate::{
    Result,
    array::{Call, Value},
    backends::{
        self,
        python::{Implementations, reproducer::literal::string},
    },
    ops::{Op, Param, ParamKind},
    runtime::Out,
};

/// The operators that have reflected and in-place forms.
const ARITHMETIC: [(&str, &str); 13] = [
    ("add", "+"),
    ("sub", "-"),
    ("mul", "*"),
    ("truediv", "/"),
    ("floordiv", "//"),
    ("mod", "%"),
    ("pow", "**"),
    ("matmul", "@"),
    ("and", "&"),
    ("or", "|"),
    ("xor", "^"),
    ("lshift", "<<"),
    ("rshift", ">>"),
];

/// The other members of the array object, each with the expression that uses it.
const MEMBERS: [(&str, &str); 25] = [
    ("__eq__", "{0} == {1}"),
    ("__ne__", "{0} != {1}"),
    ("__lt__", "{0} < {1}"),
    ("__le__", "{0} <= {1}"),
    ("__gt__", "{0} > {1}"),
    ("__ge__", "{0} >= {1}"),
    ("__neg__", "-{0}"),
    ("__pos__", "+{0}"),
    ("__invert__", "~{0}"),
    ("__abs__", "abs({0})"),
    ("__bool__", "bool({0})"),
    ("__int__", "int({0})"),
    ("__float__", "float({0})"),
    ("__complex__", "complex({0})"),
    ("__index__", "operator.index({0})"),
    ("__iter__", "tuple(iter({0}))"),
    ("__getitem__", "{0}[{1}]"),
    ("__setitem__", "operator.setitem({0}, {1}, {2})"),
    ("to_device", "{0}.to_device({0}.device)"),
    ("T", "{0}.T"),
    ("mT", "{0}.mT"),
    ("shape", "{0}.shape"),
    ("ndim", "{0}.ndim"),
    ("size", "{0}.size"),
    ("dtype", "{0}.dtype"),
];

const CONSTANTS: [&str; 5] = ["e", "inf", "nan", "pi", "newaxis"];

/// The attributes of what `finfo` and `iinfo` return.
const LIMITS: [&str; 6] = ["bits", "eps", "max", "min", "smallest_normal", "dtype"];

/// The source of a call.
pub(crate) enum Form {
    /// An expression for a function, to be followed by the arguments.
    Function(String),
    /// An expression in which `{0}`, `{1}` and `{2}` stand for the arguments.
    Template(String),
}

/// One op of one library.
pub(crate) struct Spelling {
    /// The source, and the function that does the same.
    usual: (Form, Py<PyAny>),
    /// For a reflected operator whose other operand is an array too: `x2 + x1` would not reach it.
    by_method: Option<(Form, Py<PyAny>)>,
    /// Whether the result is the first argument if the call returns nothing.
    pub gives_first: bool,
    gives_limits: bool,
    pub out: Option<OfferedOut>,
    /// The statements that define what the source names, if that is not in `xp`.
    pub imports: String,
}

/// How a function takes `out`.
pub(crate) struct OfferedOut {
    pub name: String,
    /// The parameters before it, if it can be given by position.
    pub preceded_by: Option<Vec<Parameter>>,
    /// Libraries promise that `out` may be an input only for elementwise functions.
    may_alias: bool,
}

pub(crate) struct Parameter {
    pub name: String,
    pub defaults_to_none: bool,
}

impl Spelling {
    /// Looks for an op. `sample` is an array of the library.
    pub fn find(backend: &backends::Python, sample: &Bound<'_, PyAny>, op: &Op) -> Option<Self> {
        if let Some(implementations) = Implementations::of(&op.name) {
            return Self::of_registered(sample.py(), backend, op, &implementations).ok();
        }
        let (py, library, name) = (sample.py(), backend.library(), &*op.name);
        let has = |member: &str| sample.hasattr(member).unwrap_or(true);
        let template = |text: String| {
            let arity = (0..3).filter(|place| text.contains(&format!("{{{place}}}"))).count();
            let names = ["a", "b", "c"].map(String::from);
            let lambda = format!("lambda {}: {}", names[..arity].join(", "), fill(&text, &names));
            Some((Form::Template(text), library.evaluate(py, &lambda).ok()?.unbind()))
        };
        let function = || {
            let (name, function) = library.function_for(py, op.names())?;
            Some((Form::Function(library.function_source(name)), function.unbind()))
        };
        let arithmetic = |prefix: &str| {
            let stem = name.strip_prefix(prefix)?.strip_suffix("__")?;
            ARITHMETIC.into_iter().find(|(known, _)| *known == stem)
        };
        let mut by_method = None;
        let usual = if library.adapter.functions.contains_key(name) {
            function()?
        } else if let Some((_, symbol)) = arithmetic("__") {
            template(format!("{{0}} {symbol} {{1}}")).filter(|_| has(name))?
        } else if let Some((_, symbol)) = arithmetic("__r") {
            by_method = template(format!("{{0}}.{name}({{1}})"));
            template(format!("{{1}} {symbol} {{0}}")).filter(|_| has(name))?
        } else if let Some((stem, _)) = arithmetic("__i") {
            // Without a method of its own, Python makes `+=` from `+`.
            template(format!("operator.i{stem}({{0}}, {{1}})"))
                .filter(|_| has(&format!("__{stem}__")))?
        } else if let Some((_, text)) = MEMBERS.into_iter().find(|(member, _)| *member == name) {
            template(text.into())
                .filter(|_| has(name) && !(op.in_place && library.adapter.immutable))?
        } else if CONSTANTS.contains(&name) {
            library.xp.bind(py).getattr(name).ok()?;
            template(format!("xp.{name}"))?
        } else if let Some(method) = name.strip_prefix("info.") {
            let source = format!("xp.__array_namespace_info__().{method}");
            let function = library.evaluate(py, &source).ok()?.unbind();
            (Form::Function(source), function)
        } else {
            function()?
        };
        Some(Self {
            out: OfferedOut::find(usual.1.bind(py), op, library.adapter.out)
                .filter(|_| !op.in_place && !library.adapter.immutable),
            usual,
            by_method,
            gives_first: op.in_place,
            gives_limits: ["finfo", "iinfo"].contains(&name),
            imports: String::new(),
        })
    }

    /// A user's op, whose reproducer cannot do without the module that registers it.
    fn of_registered(
        py: Python<'_>,
        backend: &backends::Python,
        op: &Op,
        implementations: &Implementations,
    ) -> Result<Self> {
        let library = backend.library();
        let function = Bound::new(py, backend.bind_op(py, op)?)?.into_any();
        let variable =
            format!("run_{}", op.name.replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
        library.define(&variable, &function)?;
        let mut imports = "import xpcheck\n".to_owned();
        if let Some(plugin) = &implementations.plugin {
            imports += &format!("xpcheck.load_plugin({})\n", string(plugin));
        }
        let (name, backend) = (string(&op.name), string(&library.name));
        imports += &format!("{variable} = xpcheck.bind_op({name}, {backend})\n");
        let position = op.params.iter().position(|param| param.kind == ParamKind::OutArray);
        let out = position.filter(|_| !library.adapter.immutable).map(|position| {
            let describe = |param: &Param| Parameter {
                name: param.name.clone(),
                defaults_to_none: param.default.as_deref() == Some("None"),
            };
            let preceded_by = Some(op.params[..position].iter().map(describe).collect());
            OfferedOut { name: op.params[position].name.clone(), preceded_by, may_alias: true }
        });
        let usual = (Form::Function(variable), function.unbind());
        Ok(Self { usual, by_method: None, gives_first: false, gives_limits: false, out, imports })
    }

    fn pick(&self, call: &Call<usize>) -> &(Form, Py<PyAny>) {
        let of_arrays = call.args.iter().all(|value| value.as_array().is_some());
        self.by_method.as_ref().filter(|_| of_arrays).unwrap_or(&self.usual)
    }

    /// The source of a call.
    pub fn form(&self, call: &Call<usize>) -> &Form {
        &self.pick(call).0
    }

    /// The function that makes a call.
    pub fn function<'py>(&self, py: Python<'py>, call: &Call<usize>) -> &Bound<'py, PyAny> {
        self.pick(call).1.bind(py)
    }

    /// A result as plain data.
    pub fn value(&self, backend: &backends::Python, result: &Bound<'_, PyAny>) -> Result<Value> {
        if !self.gives_limits {
            return backend.value(result);
        }
        let present =
            LIMITS.into_iter().filter_map(|name| Some((name, result.getattr(name).ok()?)));
        let fields = present.map(|(name, field)| Ok((name.into(), backend.value(&field)?)));
        Ok(Value::Record(fields.collect::<Result<_>>()?))
    }
}

impl OfferedOut {
    /// A built-in function often has no signature, so the adapter may vouch for `out`.
    fn find(function: &Bound<'_, PyAny>, op: &Op, vouched: bool) -> Option<Self> {
        let name = op.params.iter().find(|param| param.kind == ParamKind::OutArray)?.name.clone();
        let inspect = function.py().import("inspect").ok()?;
        let inputs = inspect.call_method1("unwrap", (function,)).and_then(|it| it.getattr("nin"));
        let inputs: Option<usize> = inputs.and_then(|count| count.extract()).ok();
        let (mut preceding, mut is_listed, mut is_open) = (Vec::new(), false, true);
        let mut preceded_by = None;
        if let Ok(parameters) = parameters(&inspect, function) {
            is_open = parameters.iter().any(|(_, kind)| kind == "VAR_KEYWORD");
            for (parameter, kind) in parameters {
                // `divmod` calls its two positions `out1` and `out2`.
                let is_out = parameter.name.trim_end_matches('1') == name;
                is_listed |= is_out;
                match kind.starts_with("POSITIONAL") {
                    true if is_out && preceded_by.is_none() => {
                        preceded_by = Some(std::mem::take(&mut preceding))
                    }
                    true => preceding.push(parameter),
                    false => {}
                }
            }
        }
        let unnamed = |_| Parameter { name: String::new(), defaults_to_none: false };
        let preceded_by = inputs.map(|count| (0..count).map(unnamed).collect()).or(preceded_by);
        let may_alias = op.chapter.to_lowercase().contains("elementwise") || inputs.is_some();
        (is_listed || (vouched && is_open)).then_some(Self { name, preceded_by, may_alias })
    }

    /// The ways in which `out` can be passed, on a library with or without strided views.
    pub fn ways(&self, strided: bool) -> impl Iterator<Item = Out> + use<> {
        let ways = [
            (Out::Keyword, true),
            (Out::Positional, self.preceded_by.is_some()),
            (Out::Strided, strided),
            (Out::Aliased, self.may_alias),
        ];
        ways.into_iter().filter_map(|(way, offered)| offered.then_some(way))
    }
}

/// A function's parameters, each with the name of its `inspect.Parameter.kind`.
fn parameters(
    inspect: &Bound<'_, PyModule>,
    function: &Bound<'_, PyAny>,
) -> PyResult<Vec<(Parameter, String)>> {
    let all = inspect.call_method1("signature", (function,))?.getattr("parameters")?;
    let describe = |parameter: PyResult<Bound<'_, PyAny>>| {
        let parameter = parameter?;
        let name = parameter.getattr("name")?.extract()?;
        let defaults_to_none = parameter.getattr("default")?.is_none();
        Ok((
            Parameter { name, defaults_to_none },
            parameter.getattr("kind")?.getattr("name")?.extract()?,
        ))
    };
    all.call_method0("values")?.try_iter()?.map(describe).collect()
}

/// Puts arguments into a [`Form::Template`].
pub(crate) fn fill(template: &str, arguments: &[String]) -> String {
    let mut parts = template.split(['{', '}']);
    let mut text = parts.next().unwrap_or_default().to_owned();
    while let (Some(place), Some(rest)) = (parts.next(), parts.next()) {
        let argument = place.parse().ok().and_then(|place: usize| arguments.get(place));
        text.extend([argument.map_or("None", String::as_str), rest]);
    }
    text
}
