//! Reproducers: whole Rust programs that need only the library.

use std::borrow::Cow;

use super::{Cookbook, Plan, Variable, assertion::condition, element_type, literal::float};
use crate::{
    DType, HostArray, Scalar,
    array::{Call, Kind, Value},
    runtime::{CallOps, Fault, Mode},
    verdict::{Check, Mismatch},
};

/// How a library's programs are written. Its functions return Rust expressions.
pub(in crate::backends) struct Syntax {
    /// The library's line in `Cargo.toml`.
    pub dependency: &'static str,
    /// What the program imports.
    pub imports: &'static str,
    /// An array with these values and, if the library can, their layout.
    pub array: fn(&HostArray) -> String,
    /// `x` with its axes put in `order`, and reshaped to `merged`.
    pub merge: &'static str,
    /// `result` reshaped to `result_shape`.
    pub reshape: &'static str,
    /// The shape of `result`, as a slice.
    pub shape: &'static str,
    /// The elements of a real `result`, as a `Vec<f64>`.
    pub values: &'static str,
    /// An element of `result`, in a type that converts without loss to that of the dtype's kind.
    pub element: fn(&[usize], DType) -> String,
    pub gradient: Option<GradientSyntax>,
}

/// How a library with gradients writes them.
#[cfg_attr(not(feature = "candle"), allow(dead_code))]
pub(in crate::backends) struct GradientSyntax {
    /// The array `{}` as a leaf of the graph.
    pub track: &'static str,
    /// The gradient of the sum of `result` by the array `{}`.
    pub by: &'static str,
}

/// A program that makes the call, and fails as long as it shows the fault.
pub(in crate::backends) fn program<B: CallOps<Array: Clone>>(
    backend: &B,
    cookbook: &Cookbook<B::Array>,
    syntax: &Syntax,
    call: &Call,
    mode: Mode,
    fault: Fault<'_>,
) -> String {
    let plan = cookbook.plan(call).ok();
    let answer = || {
        let result =
            backend.call(&call.try_map(|array| backend.build(array.clone())).ok()?).ok()?;
        backend.to_host(result.as_array()?).ok()
    };
    let body = plan.and_then(|plan| statements(&plan, syntax, mode, fault, &answer));
    let body =
        body.unwrap_or_else(|| vec![format!("// No recipe covers {call:?}.")]).join("\n    ");
    let mut crates = vec![syntax.dependency];
    let known = [
        ("half::", r#"half = { version = "2", features = ["num-traits"] }"#),
        ("num_complex::", r#"num-complex = "0.4""#),
        ("num_traits::", r#"num-traits = "0.2""#),
    ];
    crates.extend(known.iter().filter(|(path, _)| body.contains(path)).map(|(_, line)| line));
    format!(
        "// [dependencies]\n// {}\n#![allow(unused)]\n{}\n\n\
         fn main() -> Result<(), Box<dyn std::error::Error>> {{\n    {body}\n    Ok(())\n}}\n",
        crates.join("\n// "),
        syntax.imports
    )
}

fn statements<A: Clone>(
    plan: &Plan<'_, HostArray, A>,
    syntax: &Syntax,
    mode: Mode,
    fault: Fault<'_>,
    answer: &dyn Fn() -> Option<HostArray>,
) -> Option<Vec<String>> {
    let variables = plan.variables(&Ok).ok()?;
    let code = plan.recipe.code.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut lines = Vec::new();
    if code.split(|c: char| !c.is_alphanumeric()).any(|word| word == "T") {
        lines.push(format!("type T = {};", element_type(plan.dtype)));
    }
    if plan.dtype.kind() == Kind::Float && plan.dtype.bits() == 16 {
        lines.push("use num_traits::Float;".into());
    }
    let gradient = syntax.gradient.as_ref().filter(|_| mode == Mode::Gradient);
    // Each array, by the expression that names it.
    let mut arrays = Vec::new();
    let declare = |array: &Cow<'_, HostArray>| {
        let tracked = gradient.filter(|_| array.dtype().kind() == Kind::Float);
        tracked.map_or("{}", |syntax| syntax.track).replace("{}", &(syntax.array)(array))
    };
    for &name in plan.recipe.names {
        lines.push(match variables.get(name) {
            Variable::Array(array) => {
                arrays.push((name.to_string(), array));
                format!("let {name} = &{};", declare(array))
            }
            Variable::Arrays(all) => {
                arrays
                    .extend(all.iter().enumerate().map(|(at, it)| (format!("&{name}[{at}]"), it)));
                format!(
                    "let {name} = [{}];",
                    all.iter().map(declare).collect::<Vec<_>>().join(", ")
                )
            }
            Variable::Size(size) => format!("let {name}: usize = {size};"),
            Variable::Sizes(sizes) => format!("let {name}: &[usize] = &{sizes:?};"),
            Variable::Offset(offset) => format!("let {name}: isize = {offset};"),
            Variable::Float(number) => {
                format!("let {name}: f64 = {};", float(*number, DType::Float64))
            }
            Variable::Flag(flag) => format!("let {name} = {flag};"),
        });
    }
    let before = |(name, _): &(String, _)| format!("format!(\"{{}}\", {name})");
    if let Fault::Changes(_) = fault {
        lines.push(format!(
            "let before = [{}];",
            arrays.iter().map(before).collect::<Vec<_>>().join(", ")
        ));
    }
    match &variables.merge {
        Some(merge) => lines.extend([
            format!(
                "let (order, merged): (&[usize], &[usize]) = (&{:?}, &{:?});",
                merge.order, merge.shape
            ),
            format!("let result = {{ let x = &{}; {code} }};", syntax.merge),
        ]),
        None => lines.push(format!("let result = {code};")),
    }
    let mut dtype = if plan.is_widened() && plan.lowered.result == plan.lowered.dtype {
        plan.dtype
    } else {
        plan.lowered.result
    };
    let place = match fault {
        Fault::Wrong(mismatch) => mismatch.path.first().and_then(Value::as_int),
        _ => None,
    };
    if let Some(gradient) = gradient {
        // An operand that the call gave as a scalar has no gradient, and is a copy here.
        let mut floats = arrays.iter().filter(|(_, array)| {
            matches!(array, Cow::Borrowed(_)) && array.dtype().kind() == Kind::Float
        });
        let (name, array) = floats.nth(place.unwrap_or(0) as usize)?;
        lines.push(format!("let result = {};", gradient.by.replace("{}", name)));
        dtype = array.dtype();
    } else if let Some(place) = place {
        lines.push(format!("let result = &result[{place}];"));
    } else if let Some(shape) = &plan.lowered.shape {
        lines.push(format!("let result_shape: &[usize] = &{:?};", &shape[..]));
        lines.push(format!("let result = {};", syntax.reshape));
    }
    match fault {
        Fault::Wrong(mismatch) => {
            let judged = if gradient.is_some() { dtype } else { plan.lowered.result };
            lines.extend(assertion(mismatch, syntax, [dtype, judged], answer)?);
        }
        Fault::Changes(_) => {
            let after = arrays.iter().map(before).collect::<Vec<_>>().join(", ");
            lines.push(format!("assert_eq!(before, [{after}]);"));
        }
        _ => lines.push("println!(\"{result:?}\");".into()),
    }
    Some(lines)
}

/// `result` has the first dtype, and was rounded to the second before it was judged.
fn assertion(
    mismatch: &Mismatch,
    syntax: &Syntax,
    [dtype, judged]: [DType; 2],
    answer: &dyn Fn() -> Option<HostArray>,
) -> Option<Vec<String>> {
    Some(match &mismatch.check {
        Check::Element(index, accept) => {
            let element = (syntax.element)(index, dtype);
            let double = |part: &str| match judged {
                _ if judged == dtype => format!("f64::from({part})"),
                DType::Complex64 => format!("f64::from({part} as f32)"),
                half => format!("f64::from({}::from_f32({part}))", element_type(half)),
            };
            let (read, shown) = match dtype.kind() {
                Kind::Complex => (
                    format!(
                        "let z = {element}; let (re, im) = ({}, {});",
                        double("z.re"),
                        double("z.im")
                    ),
                    "({re:?}, {im:?})",
                ),
                Kind::Float => (format!("let got = {};", double(&element)), "{got:?}"),
                _ => (format!("let got = i128::from({element});"), "{got}"),
            };
            vec![read, format!("assert!({}, \"got {shown}\");", condition(accept, dtype))]
        }
        Check::Shape(shape) => {
            vec![format!("assert_eq!({}, &{:?} as &[usize]);", syntax.shape, &shape[..])]
        }
        Check::Length(len) => vec![format!("assert_eq!(result.len(), {len});")],
        // The other checks, such as the order of a sort, are Python. This rules out today's answer.
        _ => {
            let wrong = format!("{:?}", Vec::from_iter(answer()?.iter().map(Scalar::to_f64)));
            vec![
                format!("let got = format!(\"{{:?}}\", {});", syntax.values),
                format!("assert_ne!(got, {wrong:?}, \"wanted {{}}\", {:?});", mismatch.wanted),
            ]
        }
    })
}
