//! Elementwise functions and operators.

mod calls;
mod cause;
mod complex;
mod function;
mod gradient;
mod operands;
mod real;
mod reference;
mod table;
mod values;

use std::sync::Arc;

use self::{
    calls::Form,
    function::{Function, Output},
};
use super::{Op, ParamKind};
use crate::verdict::Expected;

/// The standard's elementwise functions.
pub fn ops() -> Vec<Op> {
    let functions = table::functions().into_iter().filter(|function| function.since.is_some());
    let mut ops: Vec<_> = functions.map(|function| op(function, Form::Function)).collect();
    ops.push(op(table::clip(), Form::Clip));
    ops.sort_by(|a, b| a.name.cmp(&b.name));
    ops
}

/// The array object's elementwise operators, with their reflected and in-place forms.
pub fn operators() -> Vec<Op> {
    let mut ops = Vec::new();
    for function in table::functions().into_iter().filter(|function| function.operator.is_some()) {
        let arithmetic = function.arity == 2 && function.output != Output::Bool;
        let forms = [Form::Operator, Form::Reflected, Form::InPlace];
        let forms = &forms[..if arithmetic { 3 } else { 1 }];
        ops.extend(forms.iter().map(|&form| op(function.clone(), form)));
    }
    ops
}

/// NumPy's elementwise functions that are not in the standard.
pub fn numpy_ops() -> Vec<Op> {
    let functions = table::functions().into_iter().filter(|function| function.since.is_none());
    functions.map(|function| op(function, Form::Function)).chain([divmod()]).collect()
}

fn op(function: Function, form: Form) -> Op {
    let operator = function.operator.unwrap_or_default();
    let named = |name: String| Op::new(name).array("self");
    let other =
        |op: Op| if function.arity == 2 { op.param("other", ParamKind::ArrayLike) } else { op };
    let op = match form {
        Form::Operator => other(named(format!("__{operator}__"))),
        Form::Reflected => other(named(format!("__r{operator}__"))),
        Form::InPlace => other(named(format!("__i{operator}__"))).in_place(),
        Form::Function | Form::Clip => signature(&function),
    };
    let function = Arc::new(function);
    let mut op = with_calls(op, &function, form);
    if function.slopes.is_some() && form != Form::InPlace {
        let function = function.clone();
        op = op.gradient(move |call, _| gradient::expected(&function, form, call));
    }
    op.reference(move |call, scope| reference::expected(&function, form, call, scope))
}

fn signature(function: &Function) -> Op {
    let op = function.aliases.iter().fold(Op::new(function.name), |op, alias| op.alias(alias));
    let op = match function.since {
        Some(year) => op.since(year),
        None => op.nonstandard(),
    };
    let either = ParamKind::ArrayLike;
    match function.arity {
        // These two are no ufuncs in NumPy, and take no `out`.
        1 if matches!(function.name, "real" | "imag") => op.array("x"),
        1 => op.array("x").out(),
        2 => op.param("x1", either).param("x2", either).out(),
        _ => op.array("x").optional("min", either, "None").optional("max", either, "None").out(),
    }
}

fn with_calls(op: Op, function: &Arc<Function>, form: Form) -> Op {
    let (fuzzed, timed) = (function.clone(), function.clone());
    op.dtypes(function.dtypes)
        .generator(move |source, op, scope| {
            calls::generate(source, &fuzzed, form, op.call(), scope)
        })
        .bench(move |source, op, shape, dtype| calls::bench(source, &timed, form, op, shape, dtype))
}

fn divmod() -> Op {
    let parts = [table::floor_divide(), table::remainder()].map(Arc::new);
    let mut function = table::floor_divide().numpy_only();
    function.name = "divmod";
    with_calls(signature(&function), &Arc::new(function), Form::Function).reference(
        move |call, scope| {
            let [quotient, remainder] =
                parts.each_ref().map(|part| reference::expected(part, Form::Function, call, scope));
            let may_raise = quotient.as_ref()?.allows_raising();
            let both = Expected::Tuple(vec![quotient?, remainder?]);
            Some(if may_raise { both.or_raises() } else { both })
        },
    )
}
