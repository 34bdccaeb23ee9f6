//! Python libraries from Rust. These tests need an environment with NumPy, array-api-strict, JAX
//! and Dask: the active one, or `.venv`.
#![cfg(all(feature = "python", feature = "check"))]

mod arrays;
mod calls;
mod reproducers;

use std::{
    ffi::CString,
    sync::{Mutex, MutexGuard},
};

use pyo3::{prelude::*, types::PyDict};
use xpcheck::{
    array::{Call, HostArray},
    backends::{self, python::attach},
    ops::Op,
    runtime::{Mode, Options, Outcome, Returned, Runtime},
};

/// Warning filters and planted faults belong to the one interpreter, so tests take turns.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn load(name: &str) -> Box<dyn Runtime> {
    backends::registry().load(name, &Options::default()).unwrap()
}

/// Runs a program, and gives the exception that ends it.
fn execute(program: &str) -> Result<(), String> {
    let run = |py: Python<'_>| py.run(&CString::new(program)?, Some(&PyDict::new(py)), None);
    attach(|py| Ok(backends::python::quietly(py, || run(py))??)).map_err(|error| error.to_string())
}

/// Makes a module that is NumPy but for what the source defines.
fn define_module(name: &str, source: &str) {
    let source = CString::new(format!("from numpy import *\nimport numpy\n{source}")).unwrap();
    let name = CString::new(name).unwrap();
    attach(|py| Ok(PyModule::from_code(py, &source, c"", &name).map(drop)?)).unwrap();
}

fn binary(name: &str) -> Op {
    let mut op = Op::new(name).array("x1").array("x2").out();
    op.chapter = "Elementwise functions".into();
    op
}

fn floats(values: &[f32]) -> HostArray {
    HostArray::new([values.len()], values.to_vec())
}

#[track_caller]
fn returned(runtime: &dyn Runtime, op: &Op, call: &Call, mode: Mode) -> Returned {
    match runtime.run(op, call, mode) {
        Outcome::Returned(returned) => returned,
        other => panic!("{call:?} on {} gave {other:?}", runtime.info().name),
    }
}
