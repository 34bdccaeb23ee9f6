//! Creation functions.

mod converting;
mod filling;
mod matrices;
mod ranges;

use super::{Op, Scope, cases};
use crate::{
    DType, DTypeSet, Result, Scalar,
    array::{Call, Kind, Value},
    engine::Source,
};

pub(super) fn ops() -> Vec<Op> {
    let mut ops = [converting::ops(), filling::ops(), matrices::ops(), ranges::ops()].concat();
    ops.sort_by(|a, b| a.name.cmp(&b.name));
    ops
}

impl Op {
    /// Appends the two keywords that nearly all creation functions share.
    fn dtype_and_device(self) -> Self {
        self.keyword("dtype", "None").keyword("device", "None")
    }
}

/// The dtype that a Python scalar gets when the call names none.
fn inferred(scope: &Scope, scalar: Scalar) -> DType {
    scope.defaults.of(match scalar {
        Scalar::Bool(_) => Kind::Bool,
        Scalar::Int(_) => Kind::Signed,
        Scalar::Float(_) => Kind::Float,
        Scalar::Complex(_) => Kind::Complex,
    })
}

/// The dtype of a result that comes from Python scalars, and whether the call is to name it.
/// If it is not, that is the default dtype of a kind.
fn result_dtype(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<(DType, bool)> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let default = inferred(scope, Scalar::Int(0).cast(dtype));
    let named = scope.allows("dtype") && (!scope.dtypes.contains(default) || source.chance(0.7)?);
    Ok((if named { dtype } else { default }, named))
}

/// As [`result_dtype`], and often one of the integers that a detour through `float64` damages.
fn often_widest_integer(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<(DType, bool)> {
    let widest = scope.usable(DTypeSet::of(&[DType::Int64, DType::UInt64]));
    if !widest.is_empty() && scope.allows("dtype") && source.chance(0.25)? {
        return Ok((cases::dtype(source, scope, widest)?, true));
    }
    result_dtype(source, op, scope)
}

/// Adds `dtype` if there is one, and now and then spells out the defaults `dtype=None` and
/// `device=None`.
fn finish(
    source: &mut dyn Source,
    scope: &Scope,
    call: Call,
    dtype: Option<DType>,
) -> Result<Call> {
    let none = |source: &mut dyn Source, name| {
        cases::optional(source, scope, (name, 0.1), |_| Ok(Value::None))
    };
    let dtype = match dtype {
        Some(dtype) => Some(dtype.into()),
        None => none(source, "dtype")?,
    };
    Ok(call.kwarg_if("dtype", dtype).kwarg_if("device", none(source, "device")?))
}

/// Whether a dtype holds a Python scalar exactly, and is of a kind that takes it.
fn holds(dtype: DType, scalar: Scalar) -> bool {
    let cast = scalar.cast(dtype);
    match (scalar, cast) {
        (Scalar::Bool(_), _) => dtype == DType::Bool,
        (Scalar::Int(whole), Scalar::Float(_) | Scalar::Complex(_)) => cast.to_int() == whole,
        (Scalar::Float(_), Scalar::Complex(parts)) => Scalar::Float(parts.re) == scalar,
        _ => cast == scalar,
    }
}

/// The simplest Python scalar with the same value: an `int` for a small whole `float`, and so on.
fn demoted(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Complex(parts) if parts.im.to_bits() == 0 => demoted(parts.re.into()),
        Scalar::Float(value)
            if value.abs() < 1e9 && Scalar::Float(value as i64 as f64) == scalar =>
        {
            Scalar::Int(value as i128)
        }
        other => other,
    }
}
