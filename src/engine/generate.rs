//! The trait of all strategies here.

use super::{Fresh, Source};
use crate::Result;

/// A strategy: a function from choices to a value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a strategy of xpcheck",
    note = "wrap any other proptest strategy in `xpcheck::foreign(..)`"
)]
pub trait Generate {
    /// What the strategy makes.
    type Value;

    /// Makes one value from the source's choices.
    fn generate(&self, source: &mut dyn Source) -> Result<Self::Value>;

    /// Whether `generate` is known never to fail. A driver may then put off making a value until it
    /// is read, which spares a tiny array several moves.
    #[inline]
    fn cannot_fail(&self) -> bool {
        false
    }

    /// The value for a seed, or the reason why the constraints cannot be met.
    #[inline(always)]
    fn example(&self, seed: u64) -> Result<Self::Value> {
        self.generate(&mut Fresh::new(seed))
    }

    /// Makes one value from a fuzzer's bytes. Zeros, or no bytes, give the simplest value.
    ///
    /// # Panics
    /// If the strategy's constraints cannot be met, since a fuzzer would silently skip an error.
    #[cfg(feature = "arbitrary")]
    fn arbitrary(&self, bytes: &mut arbitrary::Unstructured<'_>) -> arbitrary::Result<Self::Value> {
        self.generate(&mut super::bytes::Bytes(bytes)).map_err(|error| {
            assert!(error.is_rejection(), "{error}");
            arbitrary::Error::IncorrectFormat
        })
    }
}

impl<G: Generate + ?Sized> Generate for &G {
    type Value = G::Value;

    fn generate(&self, source: &mut dyn Source) -> Result<Self::Value> {
        (**self).generate(source)
    }
}

macro_rules! tuples {
    ($(($($name:ident $place:tt)+))*) => {$(
        impl<$($name: Generate),+> Generate for ($($name,)+) {
            type Value = ($($name::Value,)+);

            fn generate(&self, source: &mut dyn Source) -> Result<Self::Value> {
                Ok(($(source.span(|source| self.$place.generate(source))?,)+))
            }
        }
    )*};
}
tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3));
