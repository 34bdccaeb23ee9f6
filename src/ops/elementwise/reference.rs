//! The acceptable result of an elementwise call, from its function's rule for one element.

use std::rc::Rc;

use num_complex::Complex64;

use super::{
    calls::Form,
    cause,
    function::{Context, Function, Output, Rule},
    operands::{MAX_ARITY, Operands, arguments},
};
use crate::{
    DType, Scalar,
    array::{Call, Value},
    ops::Scope,
    verdict::{Accept, Check, Expected, ExpectedArray, FindingKind, Judgement, Mismatch},
};

/// A rule applied to a call's operands.
struct Applied {
    operands: Operands,
    rule: Rule,
    /// Each operand's smallest normal value, or zero if it has no subnormals.
    smallest_normals: [f64; MAX_ARITY],
    /// Whether the backend has no subnormals in its arithmetic.
    flushes: bool,
}

impl Applied {
    /// The acceptable elements at a position, whether or not subnormal inputs read as zero.
    #[inline]
    fn accept(&self, position: usize, context: &Context) -> Accept {
        let (elements, arity) = (self.operands.at(position), self.operands.arrays.len());
        // Where comparisons see zero and bit operations do not, any mixture can come out.
        // The margin covers an operand that a formula halves on its way.
        let faint =
            |place: usize| is_subnormal(elements[place], 4.0 * self.smallest_normals[place]);
        if self.flushes && (0..arity).any(faint) {
            return Accept::Unspecified;
        }
        let accept = (self.rule)(&elements[..arity], context);
        let subnormal = |place: usize| is_subnormal(elements[place], self.smallest_normals[place]);
        let flushable =
            (0..arity).fold(0, |set, place| set | usize::from(subnormal(place)) << place);
        (1..=flushable).filter(|set| set & !flushable == 0).fold(accept, |accept, set| {
            let mut elements = elements;
            for place in (0..arity).filter(|place| set >> place & 1 == 1) {
                elements[place] = flush(elements[place], self.smallest_normals[place]);
            }
            accept.or((self.rule)(&elements[..arity], context))
        })
    }
}

#[inline]
fn is_subnormal(value: Scalar, smallest_normal: f64) -> bool {
    let tiny = |part: f64| part != 0.0 && part.abs() < smallest_normal;
    match value {
        Scalar::Float(value) => tiny(value),
        Scalar::Complex(value) => tiny(value.re) || tiny(value.im),
        _ => false,
    }
}

fn flush(value: Scalar, smallest_normal: f64) -> Scalar {
    let flushed = |part: f64| if part.abs() < smallest_normal { 0f64.copysign(part) } else { part };
    match value {
        Scalar::Complex(value) => Complex64::new(flushed(value.re), flushed(value.im)).into(),
        value => flushed(value.to_f64()).into(),
    }
}

pub fn expected(function: &Function, form: Form, call: &Call, scope: &Scope) -> Option<Expected> {
    let arguments = arguments(function, form, call)?;
    let operands = Operands::new(function, &arguments)?;
    let (dtype, shape) = (operands.dtype, operands.shape.clone());
    if form == Form::InPlace {
        arguments[0].as_array().filter(|x| x.dtype() == dtype && *x.shape() == shape)?;
    }
    let info = dtype.float_info().or(DType::Float64.float_info())?;
    let quick = Context { dtype, info, version: scope.api_version, precise: false };
    let precise = Context { precise: true, ..quick };
    let smallest_normals = std::array::from_fn(|place| {
        let info = operands.arrays.get(place).and_then(|array| array.dtype().float_info());
        info.map_or(0.0, |info| info.smallest_normal)
    });
    let rule = function.rule_for(dtype)?.clone();
    let applied =
        Rc::new(Applied { operands, rule, smallest_normals, flushes: scope.flushes_subnormals });

    // Overflow, division by zero and crossed bounds are open, and a library may refuse them.
    let may_raise = (dtype.is_integer() && function.output != Output::Bool || form == Form::Clip)
        && (0..shape.size()).any(|position| applied.accept(position, &quick).is_unspecified());
    let result_dtype = match function.output {
        Output::Same => dtype,
        Output::Bool => DType::Bool,
        Output::Real => dtype.real(),
    };
    let (screen, confirm, blame, second) =
        (applied.clone(), applied.clone(), applied.clone(), function.second);
    let mut array =
        ExpectedArray::from_fn(result_dtype, shape, move |at| screen.accept(at, &quick))
            .dtype_cause(cause::of_dtype(&arguments))
            .rule_causes(cause::LISTED)
            .causes(move |at, got| {
                let elements = &blame.operands.at(at)[..blame.operands.arrays.len()];
                cause::of_element(elements, got, &blame.rule, second, &quick)
            });
    if dtype.is_complex() {
        array = array.confirm(move |at| confirm.accept(at, &precise));
    }
    Some(match Expected::from(array) {
        expected if may_raise => expected.or_raises(),
        expected if function.name == "copysign" => {
            expected.then(move |got| signs_of_nans(&applied.operands, got))
        }
        expected => expected,
    })
}

/// `copysign` alone gives a NaN a definite sign, which [`Accept`] does not tell apart.
fn signs_of_nans(operands: &Operands, got: &Value) -> Judgement {
    let negative = |value: Scalar| value.to_f64().is_sign_negative();
    let wrong = got.as_array().and_then(|got| {
        let mut elements = got.iter().enumerate();
        elements.find(|&(at, got)| got.is_nan() && negative(got) != negative(operands.at(at)[1]))
    });
    let Some((position, got)) = wrong else { return Judgement::default() };
    let index = operands.shape.unravel(position);
    let element: String = index.iter().map(|entry| format!("[{entry}]")).collect();
    let (sign, got, wanted) =
        if negative(got) { (1, "-NaN", "+NaN") } else { (-1, "+NaN", "-NaN") };
    let check = Check::Formula(format!("assert math.copysign(1, result{element}) == {sign}"));
    let mismatch = Mismatch::new(FindingKind::Value, "sign-of-nan", got, wanted, check);
    Judgement { mismatches: vec![mismatch], ..Judgement::default() }
}
