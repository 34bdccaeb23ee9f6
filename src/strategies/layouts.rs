//! The strategy for memory layouts.

use super::permutations;
use crate::{
    Result,
    array::{Layout, Shape},
    engine::{Generate, Source, impl_strategy},
};

/// The most chunks along one axis, since each chunk is a task for the backend.
const MAX_CHUNKS: usize = 3;

/// Layouts for an array of a shape. They shrink toward contiguous.
pub fn layouts(shape: impl Into<Shape>) -> Layouts {
    Layouts { shape: shape.into(), broadcast: true }
}

/// The strategy of [`layouts`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct Layouts {
    shape: Shape,
    broadcast: bool,
}

impl Layouts {
    /// Whether stride zero appears. It makes values repeat, and the array read-only.
    pub fn allow_broadcast(self, broadcast: bool) -> Self {
        Self { broadcast, ..self }
    }

    /// Always a chunked layout.
    pub fn chunked(&self, source: &mut dyn Source) -> Result<Layout> {
        let mut side = |&side: &usize| {
            let shortest = side.div_ceil(MAX_CHUNKS).max(1);
            Ok(side.max(1) - source.integer(0..=side.max(1) - shortest)?)
        };
        Ok(Layout::Chunked { sides: self.shape.iter().map(&mut side).collect::<Result<_>>()? })
    }
}

impl Generate for Layouts {
    type Value = Layout;

    fn generate(&self, source: &mut dyn Source) -> Result<Layout> {
        let ndim = self.shape.len();
        if ndim == 0 {
            return Ok(Layout::Contiguous);
        }
        source.span(|source| {
            // The weights never depend on the shape, so that a kind keeps its number as that shrinks.
            let kind = source.weighted(&[3, 3, 2, 2, 2, self.broadcast.into(), 2])?;
            let axis = |source: &mut dyn Source| {
                Ok::<_, crate::Error>(ndim - 1 - source.integer(0..ndim)?)
            };
            Ok(match kind {
                1 if ndim > 1 => {
                    // Reversed, so that the simplest order is column-major.
                    let mut order = permutations(ndim).generate(source)?;
                    order.reverse();
                    if order.is_sorted() {
                        order.reverse();
                    }
                    Layout::Transposed { order }
                }
                2 => Layout::Stepped { axis: axis(source)?, step: source.integer(2..=3)? },
                3 => Layout::Reversed { axis: axis(source)? },
                4 => Layout::Offset { axis: axis(source)?, by: source.integer(1..=3)? },
                5 => Layout::Broadcast { axis: axis(source)? },
                6 => self.chunked(source)?,
                _ => Layout::Contiguous,
            })
        })
    }
}

impl_strategy!(Layouts);
