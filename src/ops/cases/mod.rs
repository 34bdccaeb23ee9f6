//! The pieces that ops' cases are made of. Each stays inside a [`Scope`].
//!
//! Structure (dtypes, shapes, keywords) is drawn as integers, and values as blocks. On a backend
//! that compiles, cases then share few structures and still differ in their values. An
//! integer that decides only values belongs inside [`of_values`].

mod axes;
mod contents;
mod operands;
mod pool;
mod shapes;

pub use axes::*;
pub use contents::*;
pub use operands::{any_array, array, laid_out, ordinary, promoted, related, scalar, uniform};
pub(super) use pool::Pooled;
pub use pool::of_values;
pub use shapes::{broadcastable, shape, shape_with, side};

use super::Scope;
use crate::{
    DType, DTypeSet, Error, Result,
    array::{Call, Kind, Value},
    engine::Source,
};

/// The real floats, the 16-bit ones included.
pub const FLOATS: DTypeSet = DTypeSet::FLOAT.union(DTypeSet::HALF);
/// The real and complex floats, the 16-bit ones included.
pub const FLOATING: DTypeSet = FLOATS.union(DTypeSet::COMPLEX);
/// The integers and real floats, the 16-bit ones included.
pub const REALS: DTypeSet = FLOATS.union(DTypeSet::INTEGER);
/// Every dtype but `bool`.
pub const NUMBERS: DTypeSet = FLOATING.union(DTypeSet::INTEGER);

/// One of the dtypes that the scope has, or a rejection if it has none of them.
pub fn dtype(source: &mut dyn Source, scope: &Scope, dtypes: DTypeSet) -> Result<DType> {
    let options: Vec<_> = scope.usable(dtypes).iter().collect();
    if options.is_empty() {
        return Err(Error::rejected(format_args!("the run has none of the dtypes {dtypes}")));
    }
    // The integer types share most of their code, and fail at their ends; each float has its own.
    let weight = |dtype: &DType| match dtype.kind() {
        _ if DTypeSet::HALF.contains(*dtype) => 4,
        Kind::Float => 8,
        Kind::Complex => 5,
        _ if matches!(dtype, DType::Int8 | DType::Int64) => 4,
        _ => 2,
    };
    Ok(options[source.weighted(&options.iter().map(weight).collect::<Vec<_>>())?])
}

/// A dtype that promotes with `first` to one of `dtypes`: usually `first` itself, to which it
/// shrinks. The 16-bit floats, which the standard has no rules for, stay among themselves.
pub fn promotable(
    source: &mut dyn Source,
    scope: &Scope,
    first: DType,
    dtypes: DTypeSet,
) -> Result<DType> {
    let usable = scope.usable(dtypes).without(DTypeSet::HALF);
    let fits = |other| other != first && first.promote(other).is_some_and(|it| usable.contains(it));
    let others = if DTypeSet::HALF.contains(first) { DTypeSet::EMPTY } else { usable.filter(fits) };
    let options: Vec<_> = std::iter::once(first).chain(others.iter()).collect();
    let mut weights = vec![1; options.len()];
    weights[0] = 2 * others.len().max(1) as u32;
    Ok(options[source.weighted(&weights)?])
}

/// Half the time adds a keyword to a call, unless the scope leaves it out.
pub fn keyword<V: Into<Value>>(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    name: &str,
    value: impl FnOnce(&mut dyn Source) -> Result<V>,
) -> Result<Call> {
    source.span(|source| {
        let given = source.chance(if scope.allows(name) { 0.5 } else { 0.0 })?;
        Ok(if given { call.kwarg(name, value(source)?) } else { call })
    })
}
