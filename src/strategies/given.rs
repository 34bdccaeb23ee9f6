//! Arguments that are either a value or a strategy for one.

use std::{fmt, rc::Rc};

use crate::{
    Result,
    array::{DType, Shape},
    engine::{Generate, Source},
};

/// A fixed value or a strategy for one. Arguments convert to it by `Into`.
#[derive(Clone)]
pub struct Given<T>(Inner<T>);

#[derive(Clone)]
enum Inner<T> {
    Fixed(T),
    Drawn(Rc<dyn Generate<Value = T>>),
}

impl<T: Clone> Given<T> {
    /// Always this value.
    pub fn fixed(value: T) -> Self {
        Self(Inner::Fixed(value))
    }

    /// The value, unless it is drawn.
    #[inline]
    pub fn as_fixed(&self) -> Option<&T> {
        if let Inner::Fixed(value) = &self.0 { Some(value) } else { None }
    }

    /// The value for one example.
    #[inline(always)]
    pub fn draw(&self, source: &mut dyn Source) -> Result<T> {
        match &self.0 {
            Inner::Fixed(value) => Ok(value.clone()),
            Inner::Drawn(strategy) => source.span(|source| strategy.generate(source)),
        }
    }
}

impl<G: Generate<Value = Shape> + 'static> From<G> for Given<Shape> {
    fn from(strategy: G) -> Self {
        Self(Inner::Drawn(Rc::new(strategy)))
    }
}

impl<G: Generate<Value = DType> + 'static> From<G> for Given<DType> {
    fn from(strategy: G) -> Self {
        Self(Inner::Drawn(Rc::new(strategy)))
    }
}

impl From<DType> for Given<DType> {
    fn from(dtype: DType) -> Self {
        Self::fixed(dtype)
    }
}

macro_rules! fixed_shapes {
    ($([$($generics:tt)*] $type:ty: |$value:ident| $shape:expr;)*) => {$(
        impl<$($generics)*> From<$type> for Given<Shape> {
            fn from($value: $type) -> Self {
                Self::fixed($shape.into())
            }
        }
    )*};
}

fixed_shapes! {
    [] Shape: |shape| shape;
    [] usize: |len| [len];
    [] Vec<usize>: |sides| sides;
    [] &[usize]: |sides| sides;
    [const N: usize] [usize; N]: |sides| sides;
}

impl<T: fmt::Debug> fmt::Debug for Given<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Inner::Fixed(value) => value.fmt(f),
            Inner::Drawn(_) => f.write_str(".."),
        }
    }
}
