//! Data type functions.

use rand::RngExt;

use super::{
    Op, Scope, cases,
    rearranging::{flushed, is_tiny, or_flushed, smallest_normal},
};
use crate::{
    DType, DTypeSet, HostArray, Result, Scalar,
    array::{Call, Data, Value},
    engine::{Domain, Source},
    verdict::{Accept, Expected, ExpectedArray},
};

/// The names of the standard's kinds of dtypes.
pub(super) const KINDS: [(&str, DTypeSet); 7] = [
    ("bool", DTypeSet::BOOL),
    ("signed integer", DTypeSet::SIGNED),
    ("unsigned integer", DTypeSet::UNSIGNED),
    ("integral", DTypeSet::INTEGER),
    ("real floating", DTypeSet::FLOAT),
    ("complex floating", DTypeSet::COMPLEX),
    ("numeric", DTypeSet::NUMERIC),
];

pub(super) fn ops() -> Vec<Op> {
    vec![astype(), can_cast(), finfo(), iinfo(), isdtype(), result_type()]
}

fn astype() -> Op {
    Op::new("astype")
        .array("x")
        .other("dtype")
        .keyword("copy", "True")
        .keyword("device", "None")
        .generator(astype_case)
        .reference(|call, _| {
            let (x, to) = (call.array(0)?.clone(), call.args.get(1)?.as_dtype()?);
            let (from, shape) = (x.dtype(), x.shape().clone());
            let cause = match (from.is_floating(), to.is_floating()) {
                _ if to == DType::Bool => "to-bool",
                (true, false) => "float-to-integer",
                (false, true) => "integer-to-float",
                _ => "",
            };
            let permitted = !from.is_complex() || to.is_complex() || to == DType::Bool;
            let accept = move |at| cast(x.get(at), from, to);
            permitted.then(|| ExpectedArray::from_fn(to, shape, accept).cause(cause).into())
        })
        .gradient(|call, _| {
            let (x, to) = (call.array(0)?, call.args.get(1)?.as_dtype()?);
            let real = cases::FLOATS.contains(x.dtype()) && cases::FLOATS.contains(to);
            real.then(|| {
                Expected::Tuple(vec![
                    HostArray::full(x.dtype(), x.shape().clone(), 1.into()).into(),
                ])
            })
        })
        .bench_on(|call, x| {
            let to = if x.dtype().is_complex() { DType::Complex64 } else { DType::Float32 };
            let to = if to == x.dtype() && !to.is_complex() { DType::Int32 } else { to };
            vec![call.arg(x).arg(to)]
        })
}

fn astype_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let from = cases::dtype(source, scope, op.dtypes)?;
    let targets =
        if from.is_complex() { DTypeSet::COMPLEX.union(DTypeSet::BOOL) } else { op.dtypes };
    let to = cases::dtype(source, scope, targets)?;
    let (shape, domain) = (cases::shape(source, scope, 0..=4)?, Domain::of(from));
    let x = cases::sampled(source, &domain, shape, &|rng, len| {
        if rng.random_bool(0.4) {
            return domain.sample(rng, len);
        }
        // The target's own values are in its range, and those between them show the rounding.
        let targets = Domain::of(to).sample(rng, len);
        let near = targets.iter().map(|target| {
            let between = (target.to_complex() + cases::neighbour(to, target).to_complex()) / 2.0;
            domain.conform(match rng.random_range(0..4) {
                0 => between.into(),
                1 => cases::neighbour(from, domain.conform(between.into())),
                _ => target,
            })
        });
        Data::from_scalars(from, near)
    })?;
    let call = op.call().arg(cases::laid_out(source, scope, x)?).arg(to);
    let copy = cases::optional(source, scope, ("copy", 0.3), |source| source.chance(0.5))?;
    let device = cases::optional(source, scope, ("device", 0.1), |_| Ok(Value::None))?;
    Ok(call.kwarg_if("copy", copy).kwarg_if("device", device.filter(|_| scope.since(2023))))
}

/// The acceptable results of casting one value.
fn cast(value: Scalar, from: DType, to: DType) -> Accept {
    if to == DType::Bool {
        let flushed = flushed(value, smallest_normal(from));
        return Accept::exactly(value.to_bool()).or(Accept::exactly(flushed.to_bool()));
    }
    if let Some((min, max)) = to.integer_range() {
        let (whole, real) = (value.to_int(), value.to_f64());
        return match () {
            _ if !real.is_finite() || !(min..=max).contains(&whole) || real < min as f64 => {
                Accept::Unspecified
            }
            // The standard does not name the direction, which is toward zero in every library.
            _ if real.fract() != 0.0 => Accept::within(real.trunc(), 0.0),
            _ => Accept::Exactly(Scalar::Int(whole)),
        };
    }
    if let (Scalar::Complex(parts), true) = (value, to.is_complex()) {
        let part = |part: f64| cast(part.into(), from.real(), to.real());
        return Accept::parts(part(parts.re), part(parts.im));
    }
    let (nearest, normal) = (value.cast(to), smallest_normal(from).max(smallest_normal(to)));
    if value.to_f64().is_finite()
        && to.float_info().is_some_and(|info| value.to_f64().abs() > info.max)
    {
        return Accept::Unspecified;
    }
    if !to.is_complex() && nearest == value && value.to_f64().abs() >= normal {
        return Accept::Exactly(value);
    }
    // A cast by way of float64 or float32 rounds twice, which the standard does not forbid.
    let by_way_of =
        [DType::Float64, DType::Float32].into_iter().filter(|it| it.bits() > to.real().bits());
    let twice = by_way_of.map(|between| Accept::Exactly(value.cast(between).cast(to)));
    let flushed = Accept::Equal(flushed(value, normal).cast(to));
    let accept = twice.fold(or_flushed(nearest, normal), Accept::or);
    if is_tiny(value.to_f64(), normal) { accept.or(flushed) } else { accept }
}

/// A dtype as itself, or as a small array.
fn dtype_or_array(source: &mut dyn Source, scope: &Scope, dtype: DType) -> Result<Value> {
    if !source.chance(0.4)? {
        return Ok(dtype.into());
    }
    let shape = cases::shape_within(source, scope, 0..=2, 4)?;
    Ok(cases::array(source, scope, dtype, shape)?.into())
}

fn dtype_of(value: &Value) -> Option<DType> {
    value.as_dtype().or_else(|| value.as_array().map(HostArray::dtype))
}

fn can_cast() -> Op {
    Op::new("can_cast")
        .other("from_")
        .other("to")
        .dtypes(DTypeSet::STANDARD)
        .generator(|source, op, scope| {
            let from = cases::dtype(source, scope, op.dtypes)?;
            let related = op.dtypes.filter(|to| from.promote(to).is_some());
            let to = cases::dtype(source, scope, related)?;
            Ok(op.call().arg(dtype_or_array(source, scope, from)?).arg(to))
        })
        .copies(|call| {
            let (from, to) = (dtype_of(call.args.first()?)?, call.args.get(1)?.as_dtype()?);
            // A library may add rules for the pairs that the standard has none for.
            Some((from.promote(to)? == to).into())
        })
}

type Fields = Vec<(&'static str, Value)>;

/// `finfo` or `iinfo`. Each field is a cause of its own.
fn limits(name: &str, dtypes: DTypeSet, fields: fn(DType) -> Option<Fields>) -> Op {
    Op::new(name)
        .other("type")
        .dtypes(dtypes)
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            Ok(op.call().arg(dtype_or_array(source, scope, dtype)?))
        })
        .reference(move |call, scope| {
            let dtype = dtype_of(call.args.first()?)?;
            let mut fields = fields(dtype)?;
            fields.push(("bits", Value::int(dtype.real().bits())));
            fields.extend(scope.since(2022).then_some(("dtype", dtype.real().into())));
            let fields = fields
                .into_iter()
                .map(|(name, value)| (name, Expected::exactly(value).because(name)));
            Some(Expected::record(fields))
        })
}

fn finfo() -> Op {
    limits("finfo", cases::FLOATING, |dtype| {
        let info = dtype.float_info()?;
        let fields = [
            ("eps", info.eps),
            ("max", info.max),
            ("min", -info.max),
            ("smallest_normal", info.smallest_normal),
        ];
        Some(fields.map(|(name, value)| (name, value.into())).into())
    })
}

fn iinfo() -> Op {
    limits("iinfo", DTypeSet::INTEGER, |dtype| {
        let (min, max) = dtype.integer_range().filter(|_| dtype.is_integer())?;
        Some(vec![("max", Value::int(max)), ("min", Value::int(min))])
    })
}

/// The name of a kind, or a tuple of what a function draws.
pub(super) fn kinds(
    source: &mut dyn Source,
    one: &dyn Fn(&mut dyn Source) -> Result<Value>,
) -> Result<Value> {
    if !source.chance(0.4)? {
        return one(source);
    }
    (0..source.integer(1..=3)?)
        .map(|_| source.span(|source| one(source)))
        .collect::<Result<_>>()
        .map(Value::Tuple)
}

/// The dtypes of a kind, of a dtype, or of a tuple of them.
pub(super) fn members(kind: &Value) -> Option<DTypeSet> {
    match kind {
        Value::DType(dtype) => Some((*dtype).into()),
        Value::Str(name) => KINDS.iter().find(|kind| kind.0 == name).map(|kind| kind.1),
        _ => kind
            .as_items()?
            .iter()
            .try_fold(DTypeSet::EMPTY, |all, one| Some(all.union(members(one)?))),
    }
}

fn isdtype() -> Op {
    Op::new("isdtype")
        .since(2022)
        .other("dtype")
        .other("kind")
        .dtypes(DTypeSet::STANDARD)
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let kind = kinds(source, &|source| match source.chance(0.3)? {
                true => Ok(cases::dtype(source, scope, op.dtypes)?.into()),
                false => Ok(source.choose(&KINDS)?.0.into()),
            })?;
            cases::positional_or_named(source, scope, op.call().arg(dtype), "kind", kind)
        })
        .copies(|call| {
            let dtype =
                call.at(0, "dtype")?.as_dtype().filter(|&it| DTypeSet::STANDARD.contains(it))?;
            Some(members(call.at(1, "kind")?)?.contains(dtype).into())
        })
}

fn result_type() -> Op {
    Op::new("result_type")
        .other("*arrays_and_dtypes")
        .dtypes(DTypeSet::STANDARD)
        .generator(result_type_case)
        .reference(|call, scope| {
            let as_array = |value: &Value| match dtype_of(value) {
                Some(dtype) => HostArray::full(dtype, [], false.into()).into(),
                None => value.clone(),
            };
            let operands: Vec<_> = call.args.iter().map(as_array).collect();
            let dtype = cases::promoted(&operands.iter().collect::<Vec<_>>())?;
            scope.dtypes.contains(dtype).then(|| Expected::exactly(dtype))
        })
}

fn result_type_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let first = cases::dtype(source, scope, op.dtypes)?;
    let (mut promoted, mut dtypes) = (first, vec![first]);
    for _ in 0..source.weighted(&[1, 6, 3, 2])? {
        let joins =
            |other: DType| promoted.promote(other).is_some_and(|it| scope.dtypes.contains(it));
        let other = cases::dtype(source, scope, op.dtypes.filter(joins))?;
        promoted = promoted.promote(other).unwrap_or(promoted);
        dtypes.push(other);
    }
    let mut call = op.call();
    for &dtype in &dtypes {
        call = call.arg(dtype_or_array(source, scope, dtype)?);
    }
    if scope.since(2024) && source.chance(0.3)? {
        // A small value fits whichever operand a library looks at first.
        let kinds: &[Scalar] = match first {
            DType::Bool => &[Scalar::Bool(true)],
            _ if first.is_integer() => &[Scalar::Int(1), Scalar::Int(127)],
            _ => &[Scalar::Float(0.1), Scalar::Int(3), Scalar::Complex(num_complex::Complex64::I)],
        };
        let usable = kinds.len()
            - usize::from(first.is_floating() && !scope.dtypes.contains(promoted.complex()));
        let scalar = source.choose(&kinds[..usable])?;
        call.args.insert(source.integer(0..=dtypes.len())?, scalar.into());
    }
    Ok(call)
}
