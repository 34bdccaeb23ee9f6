//! Which functions a backend has, and for which dtypes they work.

use super::{Progress, Subjects, check, workloads::source_for};
use crate::{
    DType, DTypeSet, Result,
    array::{Call, Value},
    ops::{Op, Scope},
    report::{Checked, Coverage, FunctionCoverage, Report},
    runtime::{Mode, Runtime},
};

/// The cases that a function gets, beyond its benchmark, to show that it works for a dtype.
const TRIES: usize = 8;

/// Calls each op of the standard on each backend, for each dtype that both have, and looks up
/// NumPy's public functions.
pub fn coverage(subjects: &Subjects, progress: &mut Progress<'_>) -> Result<Report> {
    let mut report = subjects.new_report(0)?;
    for backend in subjects.backends.iter().map(|backend| &**backend) {
        let info = backend.info();
        let mut functions = Vec::new();
        for op in subjects.ops.iter().filter(|op| op.since.is_some()) {
            if !progress(&format!("{} {}", info.name, op.name)) {
                report.interrupted = true;
                return Ok(report);
            }
            functions.push(try_function(backend, op)?);
        }
        let names = include_str!("numpy_functions.txt").lines().filter(|it| !it.starts_with('#'));
        let (numpy_present, numpy_missing) =
            names.map(String::from).partition(|name| backend.has_function(name));
        report.coverage.push(Coverage {
            backend: info.name.clone(),
            missing_dtypes: DTypeSet::STANDARD.without(info.dtypes).iter().collect(),
            functions,
            numpy_present,
            numpy_missing,
        });
    }
    Ok(report)
}

fn try_function(backend: &dyn Runtime, op: &Op) -> Result<FunctionCoverage> {
    let mut found = FunctionCoverage {
        op: op.name.clone(),
        exists: backend.supports(op),
        ..Default::default()
    };
    if !found.exists {
        return Ok(found);
    }
    let mut scope = Scope { max_size: 16, ..backend.info().scope() };
    // A library may have a function from a later version than the one that it claims.
    scope.api_version = scope.api_version.max(op.since.unwrap_or(scope.api_version));
    for dtype in op.dtypes.intersection(scope.dtypes).intersection(DTypeSet::STANDARD).iter() {
        let calls = small_calls(op, dtype, &scope)?;
        let (mut wrong, mut works) = (false, false);
        for call in &calls {
            match check(backend.run(op, call, Mode::Plain), &op.expected(call, &scope)) {
                Ok((Checked::Wrong, _)) => wrong = true,
                // Without an element to judge, as for `empty`, dtype and shape still were.
                Ok((checked, _)) => works = checked == Checked::Correct || !wrong,
                Err(_) => {}
            }
            if works {
                break;
            }
        }
        match () {
            () if works => found.works.push(dtype),
            () if wrong => found.wrong.push(dtype),
            () if !calls.is_empty() => found.fails.push(dtype),
            () => {}
        }
    }
    Ok(found)
}

/// The op's benchmark at a small size, and then some of its cases.
fn small_calls(op: &Op, dtype: DType, scope: &Scope) -> Result<Vec<Call>> {
    let source = &mut source_for((&op.name, dtype));
    let usable =
        |call: &Call| call.arrays().iter().all(|array| scope.dtypes.contains(array.dtype()));
    let mut calls = op.bench_calls(source, &[3, 3].into(), dtype)?;
    calls.retain(usable);
    let enough = calls.len() + TRIES;
    // Masks and indices may come beside the dtype in question.
    let helpers = DTypeSet::of(&[dtype, DType::Bool, scope.defaults.index]);
    let scope = Scope { dtypes: helpers.intersection(scope.dtypes), ..scope.clone() };
    for _ in 0..20 * TRIES {
        let call = match op.generate(source, &scope) {
            Err(error) if error.is_rejection() => continue,
            call => call?,
        };
        let named = call.values().filter_map(Value::as_dtype);
        let used: DTypeSet = call.arrays().iter().map(|array| array.dtype()).chain(named).collect();
        let filled = call.arrays().iter().all(|array| array.size() > 0);
        if filled && (used.is_empty() || used.contains(dtype)) {
            calls.push(call);
        }
        if calls.len() == enough {
            break;
        }
    }
    Ok(calls)
}
