//! The catalogue: for each op its signature, its cases and its reference.

pub mod cases;
mod op;
mod scope;

mod elementwise;

mod arguments;
mod array_object;
mod creation;
mod data_type;
mod fft;
mod indexing;
mod inspection;

mod linalg;
mod linear_algebra;
mod manipulation;
mod numerics;
mod order;
mod random;
mod rearranging;
mod runs;
mod searching;
mod set;
mod sorting;
mod statistical;
mod utility;

use std::sync::{LazyLock, Mutex};

pub use op::{Op, Param, ParamKind};
pub use scope::{DefaultDtypes, Scope, Version};

type Chapter = (&'static str, fn() -> Vec<Op>);

#[rustfmt::skip]
const CHAPTERS: &[Chapter] = &[
    ("Elementwise functions", elementwise::ops),
    ("Operators", elementwise::operators),
    ("NumPy's elementwise functions", elementwise::numpy_ops),

    ("Array attributes and conversions", array_object::ops),
    ("Constants", inspection::constants),
    ("Creation functions", creation::ops),
    ("Data type functions", data_type::ops),
    ("Indexing and assignment", indexing::ops),
    ("Inspection", inspection::ops),
    ("Manipulation functions", manipulation::ops),
    ("Searching functions", searching::ops),
    ("Set functions", set::ops),
    ("Sorting functions", sorting::ops),
    ("Utility functions", utility::ops),
    ("Random sampling", random::ops),

    ("Statistical functions", statistical::ops),
    ("Linear algebra functions", linear_algebra::ops),
    ("Linear algebra extension", linalg::ops),
    ("Fourier transform extension", fft::ops),
];

/// Every built-in op, chapter by chapter.
pub fn catalogue() -> &'static [Op] {
    static CATALOGUE: LazyLock<Vec<Op>> = LazyLock::new(|| {
        let chapter = |&(title, ops): &Chapter| {
            let mut ops = ops();
            ops.iter_mut().for_each(|op| op.chapter = title.into());
            ops
        };
        CHAPTERS.iter().flat_map(chapter).collect()
    });
    &CATALOGUE
}

static REGISTERED: Mutex<Vec<&'static Op>> = Mutex::new(Vec::new());

/// Adds an op of your own for the life of this process, in place of any of yours of that name.
pub fn register(mut op: Op) -> crate::Result<()> {
    let is_taken = catalogue().iter().any(|known| known.is_named(&op.name));
    crate::error::require!(!is_taken, "{:?} is a built-in op; give yours another name", op.name);
    op.chapter = "Registered ops".into();
    let mut registered = REGISTERED.lock().expect("no panic under the lock");
    registered.retain(|known| known.name != op.name);
    registered.push(Box::leak(Box::new(op)));
    Ok(())
}

/// The built-in ops, and then the registered ones.
pub fn all() -> Vec<Op> {
    let registered = REGISTERED.lock().expect("no panic under the lock");
    catalogue().iter().chain(registered.iter().copied()).cloned().collect()
}

/// The built-in or registered op with this name or alias.
pub fn find(name: &str) -> Option<&'static Op> {
    let registered = REGISTERED.lock().expect("no panic under the lock");
    catalogue().iter().chain(registered.iter().copied()).find(|op| op.is_named(name))
}
