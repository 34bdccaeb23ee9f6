//! The `linalg` extension.

mod determinants;
mod eigen;
mod factors;
mod inputs;
mod norms;
mod products;
mod relation;
mod singular;
mod solvers;
mod stack;

use super::{Op, linear_algebra};

pub fn ops() -> Vec<Op> {
    let families = [
        determinants::ops(),
        eigen::ops(),
        factors::ops(),
        linear_algebra::functions("linalg."),
        norms::ops(),
        products::ops(),
        singular::ops(),
        solvers::ops(),
    ];
    let mut ops = families.concat();
    ops.sort_by(|a, b| a.name.cmp(&b.name));
    ops
}
