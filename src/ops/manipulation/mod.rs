//! Manipulation functions.

mod axes;
mod broadcasting;
mod joining;
mod repeating;

pub(super) use joining::{concatenate, slices};

use super::Op;

pub(super) fn ops() -> Vec<Op> {
    let mut ops: Vec<_> =
        [axes::ops(), broadcasting::ops(), joining::ops(), repeating::ops()].concat();
    ops.sort_by(|a, b| a.name.cmp(&b.name));
    ops
}
