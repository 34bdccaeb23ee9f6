//! A call of an op, and the values that go in and come out.

use super::{DType, HostArray, Index, IndexItem, Scalar, Shape, Slice};

/// An argument or a result, shaped like the Python value. `A` is the type of its arrays.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum Value<A = HostArray> {
    None,
    Scalar(Scalar),
    Str(String),
    DType(DType),
    Slice(Slice),
    Ellipsis,
    Array(A),
    Tuple(Vec<Value<A>>),
    List(Vec<Value<A>>),
    /// A named tuple, a dictionary, or an object with attributes such as `finfo`'s.
    Record(Vec<(String, Value<A>)>),
}

impl<A> Value<A> {
    /// A Python integer.
    pub fn int(value: impl TryInto<i128>) -> Self {
        Self::Scalar(Scalar::Int(value.try_into().unwrap_or(i128::MAX)))
    }

    /// A tuple of Python integers.
    pub fn ints<I: TryInto<i128>>(values: impl IntoIterator<Item = I>) -> Self {
        Self::Tuple(values.into_iter().map(Self::int).collect())
    }

    /// The array, if this is one.
    pub fn as_array(&self) -> Option<&A> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// The Python scalar, if this is one.
    pub fn as_scalar(&self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    /// The Python integer, if this is one that fits.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Scalar(Scalar::Int(value)) = self { (*value).try_into().ok() } else { None }
    }

    /// The integers of a tuple or list; a lone integer counts as a sequence of one.
    pub fn as_ints(&self) -> Option<Vec<i64>> {
        self.as_items().unwrap_or(std::slice::from_ref(self)).iter().map(Self::as_int).collect()
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The dtype, if this is one.
    pub fn as_dtype(&self) -> Option<DType> {
        if let Self::DType(dtype) = self { Some(*dtype) } else { None }
    }

    /// The items of a tuple or list.
    pub fn as_items(&self) -> Option<&[Self]> {
        if let Self::Tuple(items) | Self::List(items) = self { Some(items) } else { None }
    }

    /// Every array in the value, depth first.
    pub fn arrays(&self) -> Vec<&A> {
        match self {
            Self::Array(array) => vec![array],
            Self::Tuple(items) | Self::List(items) => items.iter().flat_map(Self::arrays).collect(),
            Self::Record(fields) => fields.iter().flat_map(|(_, value)| value.arrays()).collect(),
            _ => Vec::new(),
        }
    }

    /// The same value with each array converted, depth first.
    pub fn try_map<B, E>(
        &self,
        convert: &mut impl FnMut(&A) -> Result<B, E>,
    ) -> Result<Value<B>, E> {
        Ok(match self {
            Self::None => Value::None,
            Self::Scalar(scalar) => Value::Scalar(*scalar),
            Self::Str(text) => Value::Str(text.clone()),
            Self::DType(dtype) => Value::DType(*dtype),
            Self::Slice(slice) => Value::Slice(*slice),
            Self::Ellipsis => Value::Ellipsis,
            Self::Array(array) => Value::Array(convert(array)?),
            Self::Tuple(items) => Value::Tuple(map_items(items, convert)?),
            Self::List(items) => Value::List(map_items(items, convert)?),
            Self::Record(fields) => Value::Record(map_fields(fields, convert)?),
        })
    }
}

fn map_items<A, B, E>(
    items: &[Value<A>],
    convert: &mut impl FnMut(&A) -> Result<B, E>,
) -> Result<Vec<Value<B>>, E> {
    items.iter().map(|item| item.try_map(convert)).collect()
}

fn map_fields<A, B, E>(
    fields: &[(String, Value<A>)],
    convert: &mut impl FnMut(&A) -> Result<B, E>,
) -> Result<Vec<(String, Value<B>)>, E> {
    fields.iter().map(|(name, value)| Ok((name.clone(), value.try_map(convert)?))).collect()
}

macro_rules! value_from {
    ($($type:ty: |$value:ident| $body:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($value: $type) -> Self {
                $body
            }
        }
    )*};
}

value_from! {
    HostArray: |array| Self::Array(array);
    Scalar: |scalar| Self::Scalar(scalar);
    bool: |flag| Self::Scalar(flag.into());
    i64: |number| Self::int(number);
    usize: |number| Self::int(number);
    f64: |number| Self::Scalar(number.into());
    &str: |text| Self::Str(text.into());
    DType: |dtype| Self::DType(dtype);
    Shape: |shape| Self::ints(shape.iter().copied());
    IndexItem: |item| match item {
        IndexItem::Int(position) => Self::int(position),
        IndexItem::Slice(slice) => Self::Slice(slice),
        IndexItem::Ellipsis => Self::Ellipsis,
        IndexItem::NewAxis => Self::None,
        IndexItem::Array(array) => Self::Array(array),
    };
    Index: |index| {
        let mut items: Vec<_> = index.items.into_iter().map(Self::from).collect();
        if index.bare && items.len() == 1 { items.remove(0) } else { Self::Tuple(items) }
    };
}

/// An op's name and its arguments. An operator's own array is the first argument.
#[derive(Debug, Clone, PartialEq)]
pub struct Call<A = HostArray> {
    /// The name in the standard, such as `add`, `__add__` or `linalg.solve`.
    pub op: String,
    /// The positional arguments.
    pub args: Vec<Value<A>>,
    /// The keyword arguments.
    pub kwargs: Vec<(String, Value<A>)>,
}

impl<A> Call<A> {
    /// A call without arguments.
    pub fn new(op: impl Into<String>) -> Self {
        Self { op: op.into(), args: Vec::new(), kwargs: Vec::new() }
    }

    /// Appends a positional argument.
    pub fn arg(mut self, value: impl Into<Value<A>>) -> Self {
        self.args.push(value.into());
        self
    }

    /// Appends a keyword argument.
    pub fn kwarg(mut self, name: &str, value: impl Into<Value<A>>) -> Self {
        self.kwargs.push((name.into(), value.into()));
        self
    }

    /// The value of a keyword argument, if the call has it.
    pub fn keyword(&self, name: &str) -> Option<&Value<A>> {
        self.kwargs.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The positional arguments, then the keywords' values.
    pub fn values(&self) -> impl Iterator<Item = &Value<A>> {
        self.args.iter().chain(self.kwargs.iter().map(|(_, value)| value))
    }

    /// Every array among the arguments, in the order of [`Call::values`].
    pub fn arrays(&self) -> Vec<&A> {
        self.values().flat_map(Value::arrays).collect()
    }

    /// The same call with each array converted, in the order of [`Call::arrays`].
    pub fn try_map<B, E>(&self, mut convert: impl FnMut(&A) -> Result<B, E>) -> Result<Call<B>, E> {
        Ok(Call {
            op: self.op.clone(),
            args: map_items(&self.args, &mut convert)?,
            kwargs: map_fields(&self.kwargs, &mut convert)?,
        })
    }
}
