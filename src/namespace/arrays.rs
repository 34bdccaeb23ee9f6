//! Strategies whose values are a backend's arrays.

use std::{cell::Cell, fmt, rc::Rc};

use proptest::strategy::Strategy;

use super::Backend;
use crate::{
    Result,
    array::{DType, HostArray, Scalar, Shape},
    engine::{Generate, Source, impl_strategy},
    error::require,
    strategies::{Contents, Given, Supply},
};

/// The strategy of [`Namespace::arrays`](super::Namespace::arrays).
#[derive(Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Arrays<B> {
    backend: B,
    recipe: Rc<Recipe>,
    /// Whether one array has been made, which shows that the constraints can be met.
    proven: Cell<bool>,
}

#[derive(Debug, Clone)]
struct Recipe {
    dtype: Given<DType>,
    shape: Given<Shape>,
    contents: Contents,
}

impl<B> Arrays<B> {
    pub(crate) fn new(backend: B, dtype: Given<DType>, shape: Given<Shape>) -> Self {
        Self {
            backend,
            recipe: Rc::new(Recipe { dtype, shape, contents: Contents::default() }),
            proven: Cell::new(false),
        }
    }

    /// The same arrays, made by another backend.
    pub fn on<C: Backend>(self, backend: C) -> Arrays<C> {
        Arrays { backend, recipe: self.recipe, proven: Cell::new(false) }
    }

    fn with(mut self, change: impl FnOnce(&mut Contents)) -> Self {
        change(&mut Rc::make_mut(&mut self.recipe).contents);
        self.proven.set(false);
        self
    }

    /// The values of the elements: a range, [`Elements`](crate::strategies::Elements), or any other
    /// proptest strategy. A value that the dtype cannot hold is an error, never a silent cast.
    pub fn elements(self, strategy: impl Strategy<Value: Into<Scalar> + Copy> + 'static) -> Self {
        self.with(|contents| contents.elements = Supply::of(strategy))
    }

    /// One value of this strategy for most of each array, which then shrinks toward it.
    pub fn fill(self, strategy: impl Strategy<Value: Into<Scalar> + Copy> + 'static) -> Self {
        self.with(|contents| contents.fill = Some(Supply::of(strategy)))
    }

    /// Whether no two elements are equal. NaN equals nothing, so it may repeat.
    pub fn unique(self, unique: bool) -> Self {
        self.with(|contents| contents.unique = unique)
    }

    /// Whether the elements rise in row-major order, and so along every axis, with NaN last.
    pub fn sorted(self, sorted: bool) -> Self {
        self.with(|contents| contents.sorted = sorted)
    }

    /// Whether arrays also come as transposed, stepped, reversed, offset and broadcast views,
    /// as far as the backend has them.
    pub fn layout(self, varied: bool) -> Self {
        self.with(|contents| contents.layouts = varied)
    }
}

#[inline]
fn require_dtype<B: Backend>(backend: &B, dtype: DType) -> Result<()> {
    let available = backend.dtypes();
    require!(
        available.contains(dtype),
        "{} has no dtype {dtype}; use one of {available}",
        backend.name()
    );
    Ok(())
}

impl<B: Backend> Generate for Arrays<B> {
    type Value = B::Array;

    #[inline(always)]
    fn generate(&self, source: &mut dyn Source) -> Result<B::Array> {
        let Recipe { dtype, shape, contents } = &*self.recipe;
        let dtype = dtype.draw(source)?;
        require_dtype(&self.backend, dtype)?;
        let drawn;
        let shape = match shape.as_fixed() {
            Some(shape) => shape,
            None => {
                drawn = shape.draw(source)?;
                &drawn
            }
        };
        if contents.layouts {
            return self.backend.build(contents.generate(source, dtype, shape.clone())?);
        }
        let data = contents.data(source, dtype, shape)?;
        if self.proven.get() {
            return self.backend.asarray_of(shape, data);
        }
        self.backend.asarray_of(shape, data).inspect(|_| self.proven.set(true))
    }

    #[inline]
    fn cannot_fail(&self) -> bool {
        let Recipe { dtype, shape, contents } = &*self.recipe;
        self.proven.get()
            && shape.as_fixed().is_some()
            && dtype.as_fixed().is_some_and(|&dtype| contents.is_bulk(dtype))
    }
}

impl<B: Backend> fmt::Debug for Arrays<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}.arrays({:?}, {:?})",
            self.backend.name(),
            self.recipe.dtype,
            self.recipe.shape
        )
    }
}

/// Plain data that a backend can turn into its own arrays.
pub trait Buildable {
    /// The same with a backend's arrays.
    type On<B: Backend>: fmt::Debug;

    /// Hands each array to the backend.
    fn build<B: Backend>(self, backend: &B) -> Result<Self::On<B>>;
}

impl Buildable for HostArray {
    type On<B: Backend> = B::Array;

    fn build<B: Backend>(self, backend: &B) -> Result<B::Array> {
        require_dtype(backend, self.dtype())?;
        backend.build(self)
    }
}

impl<T: Buildable> Buildable for Vec<T> {
    type On<B: Backend> = Vec<T::On<B>>;

    fn build<B: Backend>(self, backend: &B) -> Result<Self::On<B>> {
        self.into_iter().map(|item| item.build(backend)).collect()
    }
}

/// The strategy of [`Namespace::build`](super::Namespace::build).
#[derive(Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Built<B, G> {
    pub(super) backend: B,
    pub(super) plain: G,
}

impl<B, G> Built<B, G> {
    /// The same arrays, made by another backend.
    pub fn on<C: Backend>(self, backend: C) -> Built<C, G> {
        Built { backend, plain: self.plain }
    }

    pub(super) fn with(self, change: impl FnOnce(G) -> G) -> Self {
        Self { plain: change(self.plain), ..self }
    }
}

impl<B: Backend, G: Generate<Value: Buildable>> Generate for Built<B, G> {
    type Value = <G::Value as Buildable>::On<B>;

    fn generate(&self, source: &mut dyn Source) -> Result<Self::Value> {
        self.plain.generate(source)?.build(&self.backend)
    }
}

impl<B: Backend, G: fmt::Debug> fmt::Debug for Built<B, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.build({:?})", self.backend.name(), self.plain)
    }
}

impl_strategy!([B: Backend] Arrays<B>);
impl_strategy!([B: Backend, G: Generate<Value: Buildable> + Clone + fmt::Debug] Built<B, G>);
