//! One way in which a result is wrong.

use std::fmt;

use super::{Accept, expected::join};
use crate::{DTypeSet, Shape, array::Value};

/// What is wrong, from the gravest kind to the mildest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    /// The process died, or the backend panicked.
    Crash,
    /// The call did not end.
    Hang,
    /// An input changed.
    Mutation,
    /// A value breaks a rule of the standard.
    Value,
    /// The result has the wrong shape, or the wrong structure.
    Shape,
    /// The result has the wrong dtype.
    #[serde(rename = "dtype")]
    DType,
    /// `out=` was not honoured.
    Out,
    /// The gradient is wrong.
    Gradient,
    /// A valid call raised an exception.
    Raises,
    /// A value is too far from the true one, where the standard sets no bound.
    Accuracy,
    /// A zero has the wrong sign.
    ZeroSign,
}

impl FindingKind {
    /// The name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Mutation => "mutation",
            Self::Value => "value",
            Self::Shape => "shape",
            Self::DType => "dtype",
            Self::Out => "out",
            Self::Gradient => "gradient",
            Self::Raises => "raises",
            Self::Accuracy => "accuracy",
            Self::ZeroSign => "zero-sign",
        }
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a reproducer asserts about the part of the result at [`Mismatch::path`].
#[derive(Debug, Clone, PartialEq)]
pub enum Check {
    /// It is an array.
    IsArray,
    /// It is a sequence of this many items.
    Length(usize),
    /// It has this field, as an attribute or as a key.
    HasField(String),
    /// Its dtype is one of these.
    DType(DTypeSet),
    /// It has this shape.
    Shape(Shape),
    /// Its element at this index, which has one entry per axis, is acceptable.
    Element(Vec<usize>, Accept),
    /// It is an acceptable Python scalar.
    Scalar(Accept),
    /// It equals this dtype, string or `None`.
    Is(Value),
    /// These Python statements run without an error. They see the modules `math` and `cmath`,
    /// `args` (the positional arguments) and `result` (the part at the path). In both, each
    /// array is nested lists of Python scalars (a bare scalar if 0-d), and a named tuple is a list.
    Formula(String),
}

/// One way in which a result is wrong.
#[derive(Debug, Clone, PartialEq)]
pub struct Mismatch {
    /// What is wrong.
    pub kind: FindingKind,
    /// Tells two faults of one op and kind apart, as `nan-input` does. It is part of a finding's
    /// id, so it comes from a small fixed vocabulary. It may be empty.
    pub cause: String,
    /// The way from the result to the wrong part: positions in tuples, as `Value::int`,
    /// and names of fields, as `Value::Str`.
    pub path: Vec<Value>,
    /// What came back.
    pub got: String,
    /// What is acceptable.
    pub wanted: String,
    /// The assertion that fails while the fault is there.
    pub check: Check,
    /// See [`Accept::severity`].
    pub severity: u8,
}

impl Mismatch {
    /// A mismatch of the whole result.
    pub fn new(
        kind: FindingKind,
        cause: impl Into<String>,
        got: impl ToString,
        wanted: impl ToString,
        check: Check,
    ) -> Self {
        let (got, wanted) = (got.to_string(), wanted.to_string());
        Self { kind, cause: cause.into(), path: Vec::new(), got, wanted, check, severity: 0 }
    }

    /// Where the wrong part is, as in `result.values[0, 2]`.
    pub fn place(&self) -> String {
        let steps = self.path.iter().map(|step| match step {
            Value::Str(name) => format!(".{name}"),
            position => format!("[{}]", describe(position)),
        });
        let last = match &self.check {
            Check::Element(index, _) if !index.is_empty() => format!("[{}]", join(index, ", ")),
            Check::DType(_) => ".dtype".into(),
            Check::Shape(_) => ".shape".into(),
            _ => String::new(),
        };
        format!("result{}{last}", join(steps, ""))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}, wanted {}", self.place(), self.got, self.wanted)
    }
}

/// A value as a person reads it.
pub(crate) fn describe(value: &Value) -> String {
    match value {
        Value::None => "None".into(),
        Value::Scalar(scalar) => scalar.to_string(),
        Value::Str(text) => format!("{text:?}"),
        Value::DType(dtype) => dtype.to_string(),
        Value::Slice(slice) => format!("{slice:?}"),
        Value::Ellipsis => "...".into(),
        Value::Array(array) => format!("{array:?}"),
        Value::Tuple(items) | Value::List(items) => {
            format!("({})", join(items.iter().map(describe), ", "))
        }
        Value::Record(fields) => {
            let fields = fields.iter().map(|(name, field)| format!("{name}={}", describe(field)));
            format!("({})", join(fields, ", "))
        }
    }
}
