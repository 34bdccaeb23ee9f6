//! Reading a call's arguments, as references do.

use crate::{
    DType, HostArray, Scalar, Shape,
    array::{Call, Value},
};

impl<A> Call<A> {
    /// An argument that may come by position or by name. Python's `None` counts as absent.
    pub fn at(&self, position: usize, name: &str) -> Option<&Value<A>> {
        self.args.get(position).or(self.keyword(name)).filter(|value| !matches!(value, Value::None))
    }

    /// A keyword's value. Python's `None` counts as absent.
    pub fn given(&self, name: &str) -> Option<&Value<A>> {
        self.at(usize::MAX, name)
    }

    /// The positional argument, if it is an array.
    pub fn array(&self, position: usize) -> Option<&A> {
        self.args.get(position)?.as_array()
    }

    /// A boolean keyword.
    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.given(name).and_then(Value::as_scalar).map_or(default, Scalar::to_bool)
    }

    /// An integer keyword; `None` if it holds something else.
    pub fn int_or(&self, name: &str, default: i64) -> Option<i64> {
        self.given(name).map_or(Some(default), Value::as_int)
    }

    /// The `dtype` keyword.
    pub fn dtype_or(&self, default: DType) -> DType {
        self.given("dtype").and_then(Value::as_dtype).unwrap_or(default)
    }

    /// The axes that the `axis` keyword names: all of them, if it is absent.
    pub fn axes_or_all(&self, ndim: usize) -> Option<Vec<usize>> {
        self.given("axis").map_or(Some((0..ndim).collect()), |axes| axes.as_axes(ndim))
    }

    /// Appends a keyword argument if there is a value for it.
    pub fn kwarg_if(self, name: &str, value: Option<impl Into<Value<A>>>) -> Self {
        match value {
            Some(value) => self.kwarg(name, value),
            None => self,
        }
    }
}

impl<A> Value<A> {
    /// The axes that an integer or a tuple names, if they are distinct and within `ndim`.
    pub fn as_axes(&self, ndim: usize) -> Option<Vec<usize>> {
        let mut axes = Vec::new();
        for number in self.as_ints()? {
            let axis = position_in(number.into(), ndim).filter(|axis| !axes.contains(axis))?;
            axes.push(axis);
        }
        Some(axes)
    }

    /// The shape that an integer or a tuple spells, if it is within the limits on size.
    pub fn as_shape(&self) -> Option<Shape> {
        let sides = self.as_ints()?.into_iter().map(|side| side.try_into().ok());
        sides.collect::<Option<Shape>>().and_then(within_limits)
    }
}

impl Value {
    /// An array, or a Python scalar as a 0-d array, cast to a dtype.
    pub(super) fn to_array(&self, dtype: DType) -> Option<HostArray> {
        match self {
            Self::Array(array) => Some(array.cast(dtype)),
            Self::Scalar(scalar) => Some(HostArray::full(dtype, [], *scalar)),
            _ => None,
        }
    }
}

/// The position that a possibly negative number names among `len`, if there is one.
#[inline]
pub(super) fn position_in(number: i128, len: usize) -> Option<usize> {
    let position = if number < 0 { number + len as i128 } else { number };
    (0..len as i128).contains(&position).then_some(position as usize)
}

/// The shape, if an array of it may be allocated.
pub(super) fn within_limits(shape: Shape) -> Option<Shape> {
    shape.checked_size().is_ok().then_some(shape)
}

/// The array in a shape, if it broadcasts to it.
pub(super) fn stretched(array: &HostArray, shape: &Shape) -> Option<HostArray> {
    (array.shape().broadcast(shape)? == *shape).then(|| array.broadcast_to(shape))
}

/// The shape that all the given ones broadcast to.
pub(super) fn common_shape<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Option<Shape> {
    let common = shapes.into_iter().try_fold(Shape::default(), |all, one| all.broadcast(one));
    common.and_then(within_limits)
}
