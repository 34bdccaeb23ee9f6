//! Inspection functions, and constants.

use std::f64::consts;

use super::{
    Op, cases,
    data_type::{KINDS, kinds, members},
    rearranging::judged_by,
};
use crate::{
    DType, DTypeSet,
    array::Value,
    engine::Source,
    verdict::{Accept, Check, Expected, FindingKind, Judgement, Mismatch, judge},
};

fn without_arguments(name: &str) -> Op {
    Op::new(name).generator(|_, op, _| Ok(op.call()))
}

pub(super) fn constants() -> Vec<Op> {
    let constant = |name, value: Option<f64>| {
        without_arguments(name)
            .reference(move |_, _| Some(Expected::exactly(value.map_or(Value::None, Value::from))))
    };
    vec![
        constant("e", Some(consts::E)),
        constant("inf", Some(f64::INFINITY)),
        constant("nan", Some(f64::NAN)),
        constant("newaxis", None),
        constant("pi", Some(consts::PI)),
    ]
}

pub(super) fn ops() -> Vec<Op> {
    // Any object may stand for a device.
    let default_device = without_arguments("info.default_device")
        .reference(|_, _| Some(judged_by(|_| Judgement::passed(1))));
    [capabilities(), default_device, default_dtypes(), devices(), dtypes()]
        .map(|op| op.since(2023))
        .into()
}

/// A mismatch of the whole result, with the Python expression that is false of it.
fn breach(cause: &str, got: impl ToString, wanted: &str, condition: &str) -> Judgement {
    let check = Check::Formula(format!("assert {condition}, result"));
    Mismatch::new(FindingKind::Value, cause, got, wanted, check).into()
}

fn capabilities() -> Op {
    without_arguments("info.capabilities").reference(|_, scope| {
        let flag = || Expected::Scalar(Accept::one_of([true.into(), false.into()]));
        let limit = judged_by(|got| match got.as_int() {
            Some(0..) => Judgement::passed(1),
            _ => judge(&Expected::Is(Value::None), got),
        });
        let flags = [("boolean indexing", flag()), ("data-dependent shapes", flag())];
        Some(Expected::record(
            flags.into_iter().chain(scope.since(2024).then_some(("max dimensions", limit))),
        ))
    })
}

fn devices() -> Op {
    without_arguments("info.devices").reference(|_, _| {
        Some(judged_by(|got| match got.as_items() {
            Some([_, ..]) => Judgement::passed(1),
            _ => breach(
                "",
                Expected::Is(got.clone()),
                "a tuple of devices",
                "isinstance(result, (tuple, list)) and result",
            ),
        }))
    })
}

fn default_dtypes() -> Op {
    Op::new("info.default_dtypes")
        .keyword("device", "None")
        .generator(|source, op, scope| {
            cases::keyword(source, scope, op.call(), "device", |_| Ok(Value::None))
        })
        .reference(|_, scope| {
            let either = |kind, dtypes: [DType; 2]| {
                (kind, Expected::OneOf(dtypes.map(Expected::exactly).into()).because(kind))
            };
            let fields = [
                either("real floating", [DType::Float64, DType::Float32]),
                either("integral", [DType::Int64, DType::Int32]),
                either("indexing", [DType::Int64, DType::Int32]),
            ];
            // A library without complex dtypes has no default one.
            let complex = either("complex floating", [DType::Complex128, DType::Complex64]);
            let complex = Some(complex).filter(|_| !scope.usable(DTypeSet::COMPLEX).is_empty());
            Some(Expected::record(fields.into_iter().chain(complex)))
        })
}

fn dtypes() -> Op {
    Op::new("info.dtypes")
        .keyword("device", "None")
        .keyword("kind", "None")
        .generator(|source, op, scope| {
            let device = cases::optional(source, scope, ("device", 0.2), |_| Ok(Value::None))?;
            let name = |source: &mut dyn Source| Ok(source.choose(&KINDS)?.0.into());
            let kind =
                cases::optional(source, scope, ("kind", 0.9), |source| kinds(source, &name))?;
            Ok(op.call().kwarg_if("device", device).kwarg_if("kind", kind))
        })
        .reference(|call, scope| {
            let kind = call.given("kind").map_or(Some(DTypeSet::STANDARD), members)?;
            // Which dtypes it supports is for the library to say, but its defaults are among them.
            let defaults =
                DTypeSet::of(&[DType::Bool, scope.defaults.real, scope.defaults.integer]);
            let required = defaults.intersection(scope.dtypes).intersection(kind);
            let entry = |dtype: DType| (dtype.name(), Expected::exactly(dtype));
            Some(Expected::record(required.iter().map(entry)).then(move |got| {
                let Value::Record(fields) = got else {
                    return breach(
                        "",
                        Expected::Is(got.clone()),
                        "a dictionary",
                        "isinstance(result, dict)",
                    );
                };
                let member = |name: &str| name.parse().ok().filter(|&dtype| kind.contains(dtype));
                let Some((stray, _)) = fields.iter().find(|(name, _)| member(name).is_none())
                else {
                    return judge(
                        &Expected::record(fields.iter().filter_map(|it| member(&it.0)).map(entry)),
                        got,
                    );
                };
                let wanted = "only the standard's dtypes of the kind";
                breach(
                    "stray-key",
                    format!("a dictionary with {stray:?}"),
                    wanted,
                    &format!("set(result) <= set({:?}.split(', '))", kind.to_string()),
                )
            }))
        })
}
