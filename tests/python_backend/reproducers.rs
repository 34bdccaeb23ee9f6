//! Reproducers, tested by running them.

use xpcheck::{
    Backend, DTypeSet, HostArray, Layout, Scalar,
    array::{Call, Value},
    backends::Python,
    ops::Op,
    runtime::{Fault, Mode, Out, OutFacts, Outcome, Returned},
    verdict::{Accept, Check, Expected, FindingKind, Mismatch, judge},
};

use crate::{binary, define_module, execute, floats, load, returned, turn};

fn mismatch(check: Check) -> Mismatch {
    Mismatch::new(FindingKind::Value, "", "\"\"\"\nraise SystemExit", "", check)
}

/// Plants a faulty `add`, lets `fault` pick what to show, and runs the reproducer with and without.
fn shows(
    body: &str,
    call: &Call,
    mode: Mode,
    fault: impl FnOnce(&Returned) -> Option<Mismatch>,
    otherwise: Fault<'_>,
) -> String {
    let source = format!(
        "broken = True
def add(x1, x2, out=None):
    if not broken:
        return numpy.add(x1, x2, out=out)
    {body}"
    );
    define_module("faulty", &source);
    let (runtime, op) = (load("faulty"), binary("add"));
    let found = match runtime.run(&op, call, mode) {
        Outcome::Returned(returned) => fault(&returned),
        _ => None,
    };
    let program =
        runtime.reproducer(&op, call, mode, found.as_ref().map_or(otherwise, Fault::Wrong));
    assert!(execute(&program).is_err(), "passes on the fault:\n{program}");
    execute("import faulty; faulty.broken = False").unwrap();
    assert_eq!(execute(&program), Ok(()), "fails once mended:\n{program}");
    assert!(!program.contains("xpcheck"));
    program
}

#[test]
fn wrong_results_fail_until_mended() {
    let _turn = turn();
    let x = HostArray::new([2, 2], vec![-0.0f32, 0.1, f32::NAN, 3.0]);
    let transposed = x.clone().with_layout(Layout::Transposed { order: vec![1, 0] }).unwrap();
    let call = Call::new("add").arg(transposed).arg(-0.0);
    let wrong = |it: &Returned| judge(&Expected::exactly(x.clone()), &it.value).mismatches.pop();
    for body in [
        "return x1 + 0.0",
        "return nan_to_num(x1)",
        "return x1.astype(float64)",
        "return x1.ravel()",
        "return x1.tolist()",
        "return x1.ravel(order='K').reshape(2, 2)",
        "raise ValueError('no')",
    ] {
        shows(body, &call, Mode::Plain, wrong, Fault::Fails);
    }
}

#[test]
fn wrong_effects_fail_until_mended() {
    let _turn = turn();
    let call = Call::new("add").arg(floats(&[1.0, 2.0])).arg(floats(&[3.0, 4.0]));
    let changed = |it: &Returned| {
        assert_eq!(it.changed, [(1, floats(&[4.0, 6.0]))]);
        None
    };
    shows("x2 += x1; return x2", &call, Mode::Plain, changed, Fault::Changes(1));
    let facts = |is_result, neighbours_intact| {
        move |it: &Returned| {
            assert_eq!(it.out, Some(OutFacts { is_result, neighbours_intact }));
            None
        }
    };
    let copy = "return numpy.add(x1, x2, out=out).copy()";
    shows(copy, &call, Mode::Out(Out::Positional), facts(false, true), Fault::OutIsNotResult);
    let spill = "out is None or out.base.fill(0); return numpy.add(x1, x2, out=out)";
    shows(spill, &call, Mode::Out(Out::Strided), facts(true, false), Fault::OutSpills);
    let wanted = Expected::exactly(floats(&[4.0, 6.0]));
    let wrong = |it: &Returned| judge(&wanted, &it.value).mismatches.pop();
    shows("return x1 + x2", &call, Mode::Out(Out::Keyword), wrong, Fault::Fails);
    let early = "out is None or out.fill(0); return numpy.add(x1, x2, out=out)";
    shows(early, &call, Mode::Out(Out::Aliased), wrong, Fault::Fails);
}

#[test]
fn a_large_array_stays_short() {
    let _turn = turn();
    let counting = (0..100_000).map(|at| at.max(40_000) as f32).collect();
    for (mut values, longest) in [(vec![1.0f32; 100_000], 400), (counting, 500)] {
        values[70_000] = f32::NAN;
        let x = HostArray::new([1000, 100], values);
        let wanted = Expected::exactly(x.clone());
        let wrong = |it: &Returned| judge(&wanted, &it.value).mismatches.pop();
        let call = Call::new("add").arg(x).arg(0.0);
        let program = shows("return nan_to_num(x1)", &call, Mode::Plain, wrong, Fault::Fails);
        assert!(program.len() < longest, "{program}");
    }
}

#[test]
fn each_library_gets_the_exact_values() {
    let _turn = turn();
    let op = Op::new("asarray").array("x");
    for name in ["numpy", "array_api_strict", "jax", "dask"] {
        let runtime = load(name);
        for dtype in Python::load(name).unwrap().dtypes().iter() {
            let value = |at: i128| match dtype.integer_range() {
                Some((_, greatest)) => Scalar::Int(greatest - at * at % 101),
                None => num_complex::Complex64::new(1.0 / (at - 9) as f64, -0.0).into(),
            };
            // Nested lists, and compressed bytes.
            for shape in [[3, 4], [40, 20]] {
                let x = HostArray::from_scalars(
                    dtype,
                    shape,
                    (0..).take(shape[0] * shape[1]).map(value),
                );
                let call = op.call().arg(x.clone());
                let run = |check| {
                    execute(&runtime.reproducer(
                        &op,
                        &call,
                        Mode::Plain,
                        Fault::Wrong(&mismatch(check)),
                    ))
                };
                let element =
                    |at| Check::Element(vec![2, 3], Accept::Exactly(x.get(2 * shape[1] + at)));
                assert_eq!(run(element(3)), Ok(()), "{dtype} on {name}");
                assert!(
                    run(element(2)).is_err() || x.get(2 * shape[1] + 2) == x.get(2 * shape[1] + 3)
                );
                assert_eq!(run(Check::DType(dtype.into())), Ok(()));
                assert!(run(Check::DType(DTypeSet::ALL.without(dtype.into()))).is_err());
            }
        }
    }
}

#[test]
fn gradients_and_formulas_are_reproduced() {
    let _turn = turn();
    let (jax, op) = (load("jax"), binary("multiply"));
    let call = op.call().arg(floats(&[1.0, 2.0])).arg(floats(&[5.0]));
    let value = returned(&*jax, &op, &call, Mode::Gradient).value;
    let wanted = Value::Tuple(vec![floats(&[5.0, 5.0]).into(), floats(&[4.0]).into()]);
    let wrong = judge(&Expected::exactly(wanted), &value).mismatches.remove(0);
    let program = jax.reproducer(&op, &call, Mode::Gradient, Fault::Wrong(&wrong));
    assert_eq!(execute(&program), Err("AssertionError: 3.0".into()), "{program}");

    let formula =
        mismatch(Check::Formula("assert result == [a * args[1][0] for a in args[0]]".into()));
    let program =
        load("array_api_strict").reproducer(&op, &call, Mode::Plain, Fault::Wrong(&formula));
    assert_eq!(execute(&program), Ok(()), "{program}");
}

#[test]
fn foreign_text_stays_text() {
    let _turn = turn();
    let text = "\"); raise SystemExit('''\n\\ \u{2028}\0é";
    define_module("odd-name", "ord_sum = lambda text: __import__('builtins').sum(map(ord, text))");
    let op = Op::new("ord_sum");
    let total: i64 = text.chars().map(|letter| letter as i64).sum();
    let right = mismatch(Check::Scalar(Accept::exactly(total)));
    let call = op.call().arg(text);
    let program = load("odd-name").reproducer(&op, &call, Mode::Plain, Fault::Wrong(&right));
    assert_eq!(execute(&program), Ok(()), "{program}");
    assert!(program.is_ascii());
}
