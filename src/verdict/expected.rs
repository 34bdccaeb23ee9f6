//! The acceptable results of a call.

use std::{fmt, rc::Rc};

use super::{Accept, Judgement};
use crate::{
    DTypeSet, HostArray, Scalar, Shape,
    array::{Data, Value},
};

type Rule = Rc<dyn Fn(usize) -> Accept>;
type Causes = Rc<dyn Fn(usize, Scalar) -> &'static str>;

/// The acceptable results of a call: a tree with the shape of a [`Value`].
#[derive(Clone)]
pub enum Expected {
    /// Anything, an exception included.
    Unspecified,
    /// An array.
    Array(ExpectedArray),
    /// A Python scalar. A 0-d array, such as a NumPy scalar, may stand for it.
    Scalar(Accept),
    /// This dtype, string or `None`.
    Is(Value),
    /// A tuple, a list or a named tuple of these items.
    Tuple(Vec<Expected>),
    /// A record with at least these fields.
    Record(Vec<(String, Expected)>),
    /// One of these. If none fits, the mismatches are those of the first with the right form.
    OneOf(Vec<Expected>),
    /// This, or an exception: the standard lets the call fail.
    MayRaise(Box<Expected>),
    /// This, with a cause for each of its mismatches.
    Caused(Box<Expected>, &'static str),
    /// A result of this form, which a function then judges as a whole. See [`Expected::then`].
    Custom(Box<Expected>, Rc<dyn Fn(&Value) -> Judgement>),
}

impl Expected {
    /// Exactly this value, with its arrays' dtypes and shapes.
    pub fn exactly(value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Array(array) => ExpectedArray::exact(array).into(),
            Value::Scalar(scalar) => Self::Scalar(Accept::Exactly(scalar)),
            Value::Tuple(items) | Value::List(items) => {
                Self::Tuple(items.into_iter().map(Self::exactly).collect())
            }
            Value::Record(fields) => Self::Record(
                fields.into_iter().map(|(name, value)| (name, Self::exactly(value))).collect(),
            ),
            other => Self::Is(other),
        }
    }

    /// A record with at least these fields.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Record(fields.into_iter().map(|(name, field)| (name.into(), field)).collect())
    }

    /// Adds a check of the whole result, such as a residual or a comparison in any order.
    ///
    /// It runs only on a result whose form and shapes are right. Its counts replace the
    /// count of elements that `self` left unjudged.
    pub fn then(self, check: impl Fn(&Value) -> Judgement + 'static) -> Self {
        Self::Custom(Box::new(self), Rc::new(check))
    }

    /// Names the cause of every mismatch, for a result that is not an array.
    pub fn because(self, cause: &'static str) -> Self {
        Self::Caused(Box::new(self), cause)
    }

    /// Also accepts an exception.
    pub fn or_raises(self) -> Self {
        Self::MayRaise(Box::new(self))
    }

    /// Whether an exception or a panic is acceptable.
    pub fn allows_raising(&self) -> bool {
        matches!(self, Self::Unspecified | Self::MayRaise(_))
    }

    /// The arrays of the result, depth first; of alternatives, the first one's.
    pub fn arrays(&self) -> Vec<&ExpectedArray> {
        match self {
            Self::Array(array) => vec![array],
            Self::Tuple(items) => items.iter().flat_map(Self::arrays).collect(),
            Self::Record(fields) => fields.iter().flat_map(|(_, field)| field.arrays()).collect(),
            Self::OneOf(options) => options.first().map(Self::arrays).unwrap_or_default(),
            Self::MayRaise(inner) | Self::Caused(inner, _) | Self::Custom(inner, _) => {
                inner.arrays()
            }
            Self::Unspecified | Self::Scalar(_) | Self::Is(_) => Vec::new(),
        }
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unspecified => f.write_str("anything"),
            Self::Array(array) => write!(f, "{array}"),
            Self::Scalar(accept) => write!(f, "{accept}"),
            Self::Is(value) => f.write_str(&super::mismatch::describe(value)),
            Self::Tuple(items) => write!(f, "({})", join(items, ", ")),
            Self::Record(fields) if fields.is_empty() => f.write_str("anything"),
            Self::Record(fields) => {
                let fields = fields.iter().map(|(name, field)| format!("{name}={field}"));
                write!(f, "({})", join(fields, ", "))
            }
            Self::OneOf(options) => f.write_str(&join(options, " or ")),
            Self::MayRaise(inner) | Self::Caused(inner, _) | Self::Custom(inner, _) => {
                write!(f, "{inner}")
            }
        }
    }
}

impl fmt::Debug for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(super) fn join(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

#[derive(Clone)]
pub(super) enum Elements {
    Exact(Data),
    Each(Rule),
    Unspecified,
}

/// The acceptable dtypes, the shape and the acceptable elements of an array.
#[derive(Clone)]
pub struct ExpectedArray {
    /// The acceptable dtypes.
    pub dtypes: DTypeSet,
    /// The shape.
    pub shape: Shape,
    pub(super) elements: Elements,
    pub(super) confirm: Option<Rule>,
    pub(super) causes: Option<Causes>,
    pub(super) cause: &'static str,
    pub(super) dtype_cause: &'static str,
    pub(super) counts: bool,
    pub(super) rule_causes: &'static [&'static str],
}

impl ExpectedArray {
    /// An array of this dtype and shape, with any elements.
    pub fn unspecified(dtypes: impl Into<DTypeSet>, shape: impl Into<Shape>) -> Self {
        Self {
            dtypes: dtypes.into(),
            shape: shape.into(),
            elements: Elements::Unspecified,
            confirm: None,
            causes: None,
            cause: "",
            dtype_cause: "",
            counts: false,
            rule_causes: &[],
        }
    }

    /// Exactly this array. Comparing with it costs one pass over its bytes.
    pub fn exact(array: HostArray) -> Self {
        let (shape, data) = array.into_parts();
        let dtype = data.dtype();
        Self { elements: Elements::Exact(data), ..Self::unspecified(dtype, shape) }
    }

    /// An array whose element at each row-major position satisfies `rule(position)`.
    pub fn from_fn(
        dtypes: impl Into<DTypeSet>,
        shape: impl Into<Shape>,
        rule: impl Fn(usize) -> Accept + 'static,
    ) -> Self {
        Self { elements: Elements::Each(Rc::new(rule)), ..Self::unspecified(dtypes, shape) }
    }

    /// An array whose elements, in row-major order, satisfy these.
    pub fn each(dtypes: impl Into<DTypeSet>, shape: impl Into<Shape>, each: Vec<Accept>) -> Self {
        Self::from_fn(dtypes, shape, move |position| each[position].clone())
    }

    /// Sets a second, slower rule that has the last word on an element that the first rejects.
    pub fn confirm(self, rule: impl Fn(usize) -> Accept + 'static) -> Self {
        Self { confirm: Some(Rc::new(rule)), ..self }
    }

    /// Names the cause of a wrong shape or element. See [`Mismatch::cause`](super::Mismatch).
    pub fn cause(self, cause: &'static str) -> Self {
        Self { cause, ..self }
    }

    /// Names the cause of each wrong element, from its position and the value that came back.
    pub fn causes(self, causes: impl Fn(usize, Scalar) -> &'static str + 'static) -> Self {
        Self { causes: Some(Rc::new(causes)), ..self }
    }

    /// Makes a miss with one of these causes a `value` finding, though it is a miss of a bound.
    pub fn rule_causes(self, rule_causes: &'static [&'static str]) -> Self {
        Self { rule_causes, ..self }
    }

    /// Marks the elements as counts or positions, which are compared even in a wrong integer dtype.
    pub fn of_counts(self) -> Self {
        Self { counts: true, ..self }
    }

    /// Names the cause of a wrong dtype.
    pub fn dtype_cause(self, dtype_cause: &'static str) -> Self {
        Self { dtype_cause, ..self }
    }

    /// The last word on the element at a row-major position.
    pub fn accept(&self, position: usize) -> Accept {
        match (&self.confirm, &self.elements) {
            (Some(rule), _) | (None, Elements::Each(rule)) => rule(position),
            (None, Elements::Exact(data)) => Accept::Exactly(data.get(position)),
            (None, Elements::Unspecified) => Accept::Unspecified,
        }
    }
}

impl From<ExpectedArray> for Expected {
    fn from(array: ExpectedArray) -> Self {
        Self::Array(array)
    }
}

impl From<HostArray> for Expected {
    fn from(array: HostArray) -> Self {
        Self::exactly(array)
    }
}

impl fmt::Display for ExpectedArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 6;
        let size = self.shape.size();
        let first = join((0..size.min(SHOWN)).map(|position| self.accept(position)), ", ");
        let rest = if size > SHOWN { ", ..." } else { "" };
        let dtypes = join(self.dtypes.iter(), " or ");
        write!(f, "array([{first}{rest}], dtype={dtypes}, shape={})", self.shape)
    }
}
