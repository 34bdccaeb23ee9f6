//! The statements by which a reproducer fails.

use pyo3::prelude::*;

use super::{Script, literal};
use crate::{
    array::{Scalar, Value},
    backends::python::{dtype_source, library::is_identifier},
    runtime::Fault,
    verdict::{Accept, Check, Mismatch},
};

const VALUES: &str = r#"def values(x):
    if isinstance(x, (tuple, list)):
        return [values(item) for item in x]
    if isinstance(x, type) or not hasattr(x, "dtype"):
        return x
"#;

/// The end of `values` for an array that has only what the standard gives it.
const BY_INDEXING: &str = r#"    if x.ndim:
        return [values(x[i, ...]) for i in range(x.shape[0])]
    name = next(name for name in DTYPES if getattr(xp, name) == x.dtype)
    return {"b": bool, "i": int, "u": int, "f": float, "c": complex}[name.replace("bf", "f")[0]](x)
"#;

impl Script<'_> {
    /// The statements before the call, and those after it.
    pub(super) fn assertion(&self, py: Python<'_>, fault: Fault<'_>) -> (String, String) {
        // A lazy library fails only when its values are asked for.
        let evaluate =
            if self.library().adapter.export.is_some() { "values(result)\n" } else { "" };
        let unchanged = |array: &str, message: &str| {
            let now = format!("repr(values({array}))");
            (
                format!("before = {now}\n"),
                format!("{evaluate}assert {now} == before, \"{message}\"\n"),
            )
        };
        let outs = self.plan.outs.iter().map(|&slot| &self.names[slot]);
        match fault {
            Fault::Fails => (String::new(), evaluate.into()),
            Fault::Hangs(seconds) => (
                format!("faulthandler.dump_traceback_later({seconds:?}, exit=True)\n"),
                format!("{evaluate}faulthandler.cancel_dump_traceback_later()\n"),
            ),
            Fault::Wrong(mismatch) => (self.before_check(mismatch), self.check(py, mismatch)),
            Fault::Changes(slot) => unchanged(&self.names[slot], "the call changed its input"),
            Fault::OutIsNotResult => {
                let same = match self.plan.outs.len() {
                    1 => "returned is result".into(),
                    _ => format!("list(map(id, returned)) == list(map(id, [{}]))", self.outs()),
                };
                (String::new(), format!("assert {same}, \"the call did not return `out`\"\n"))
            }
            Fault::OutSpills => {
                let gaps: Vec<_> = outs.map(|name| format!("{name}_base[..., 1::2]")).collect();
                unchanged(&format!("[{}]", gaps.join(", ")), "the call wrote outside `out`")
            }
        }
    }

    /// The function `values`, which turns arrays into nested lists of Python scalars.
    pub(super) fn values_definition(&self, py: Python<'_>) -> String {
        if self.has_tolist(py) {
            return format!("{VALUES}    return {}.tolist()\n", self.exported("x"));
        }
        let dtypes = crate::Backend::dtypes(&self.runtime.backend).to_string().replace(',', "");
        let by_indexing = BY_INDEXING.replace("DTYPES", &format!("\"{dtypes}\".split()"));
        format!("{VALUES}{by_indexing}")
    }

    fn has_tolist(&self, py: Python<'_>) -> bool {
        let exported = self.runtime.backend.exported(self.runtime.sample.bind(py));
        exported.and_then(|sample| sample.hasattr("tolist")).unwrap_or(false)
    }

    fn exported(&self, array: &str) -> String {
        if self.library().adapter.export.is_some() {
            format!("export({array})")
        } else {
            array.into()
        }
    }

    /// A formula sees the arguments as they were before the call.
    fn before_check(&self, mismatch: &Mismatch) -> String {
        let Check::Formula(_) = mismatch.check else { return String::new() };
        let args: Vec<_> = self.plan.call.args.iter().map(|value| self.value(value)).collect();
        format!("args = values([{}])\n", args.join(", "))
    }

    fn check(&self, py: Python<'_>, mismatch: &Mismatch) -> String {
        // Only the inspection functions return dictionaries.
        let by_key = self.op.name.starts_with("info.");
        let mut part = "result".to_owned();
        for step in &mismatch.path {
            part += &match step {
                Value::Str(name) if is_identifier(name) && !by_key => format!(".{name}"),
                Value::Str(name) => format!("[{}]", literal::string(name)),
                position => format!("[{}]", position.as_int().unwrap_or_default()),
            };
        }
        let assert = |condition: String, shown: &str| format!("assert {condition}, {shown}\n");
        let accepts = |got: String, accept| {
            format!("got = {got}\n{}", assert(condition(accept, "got"), "got"))
        };
        match &mismatch.check {
            Check::IsArray => assert(
                format!("hasattr({part}, \"dtype\") and hasattr({part}, \"shape\")"),
                &format!("type({part})"),
            ),
            Check::Length(length) => assert(
                format!("isinstance({part}, (tuple, list)) and len({part}) == {length}"),
                &part,
            ),
            Check::HasField(name) if by_key => {
                assert(format!("{} in {part}", literal::string(name)), &part)
            }
            Check::HasField(name) => {
                let name = literal::string(name);
                match &*self.op.name {
                    "finfo" | "iinfo" => assert(format!("hasattr({part}, {name})"), &part),
                    _ => {
                        assert(format!("{name} in getattr({part}, \"__match_args__\", ())"), &part)
                    }
                }
            }
            Check::DType(dtypes) => {
                let (adapter, backend) = (&self.library().adapter, &self.runtime.backend);
                let named = dtypes.filter(|dtype| backend.dtype_object(py, dtype).is_some());
                let sources = named.iter().map(|dtype| dtype_source(adapter, dtype)).collect();
                assert(
                    format!("{part}.dtype in {}", literal::tuple(sources)),
                    &format!("{part}.dtype"),
                )
            }
            Check::Shape(shape) => {
                let got = format!("tuple({}.shape)", self.exported(&part));
                format!("got = {got}\n{}", assert(format!("got == {shape}"), "got"))
            }
            Check::Element(index, accept) if self.has_tolist(py) => {
                let index: String = index.iter().map(|entry| format!("[{entry}]")).collect();
                accepts(format!("{}.tolist(){index}", self.exported(&part)), accept)
            }
            Check::Element(index, accept) => {
                let key = Value::Tuple(index.iter().copied().map(Value::int).collect());
                accepts(format!("values({part}[{}])", self.key(&key).trim_end_matches(',')), accept)
            }
            Check::Scalar(accept) => accepts(format!("values({part})"), accept),
            Check::Is(Value::None) => assert(format!("{part} is None"), &part),
            Check::Is(wanted) => {
                let wanted = wanted.try_map(&mut |_| Err(())).unwrap_or(Value::None);
                assert(format!("{part} == {}", self.value(&wanted)), &part)
            }
            Check::Formula(statements) => {
                format!("result = values({part})\n{}\n", statements.trim_end())
            }
        }
    }
}

/// An expression that is true if the Python scalar `got` is acceptable.
fn condition(accept: &Accept, got: &str) -> String {
    let both = |real: &Accept, imaginary: &Accept| {
        let parts = [(real, "real"), (imaginary, "imag")].into_iter();
        let part = |(accept, name): (&Accept, _)| match condition(accept, &format!("{got}.{name}"))
        {
            either if matches!(accept, Accept::OneOf(_)) => format!("({either})"),
            single => single,
        };
        parts.map(part).collect::<Vec<_>>().join(" and ")
    };
    match *accept {
        Accept::Unspecified => "True".into(),
        Accept::Exactly(Scalar::Complex(z)) => both(&Accept::exactly(z.re), &Accept::exactly(z.im)),
        Accept::Equal(Scalar::Complex(z)) => {
            both(&Accept::Equal(z.re.into()), &Accept::Equal(z.im.into()))
        }
        Accept::Exactly(value) | Accept::Equal(value) if value.is_nan() => {
            format!("cmath.isnan({got})")
        }
        Accept::Exactly(Scalar::Float(zero)) if zero == 0.0 => {
            let real = if got.contains('.') { "" } else { ".real" };
            format!("{got} == 0 and math.copysign(1, {got}{real}) == {}", 1f64.copysign(zero))
        }
        Accept::Exactly(value) | Accept::Equal(value) => {
            format!("{got} == {}", literal::scalar(value))
        }
        Accept::Within { bound, .. } if bound == f64::INFINITY => format!("cmath.isfinite({got})"),
        Accept::Within { center, bound } => {
            let center = if center.im == 0.0 { center.re.into() } else { center.into() };
            format!("abs({got} - {}) <= {}", literal::scalar(center), literal::float(bound))
        }
        Accept::Parts(ref parts) => both(&parts[0], &parts[1]),
        Accept::OneOf(ref options) if options.is_empty() => "False".into(),
        Accept::OneOf(ref options) => {
            options.iter().map(|option| condition(option, got)).collect::<Vec<_>>().join(" or ")
        }
    }
}
