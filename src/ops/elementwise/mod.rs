//! Elementwise functions and operators.

use super::Op;

pub fn ops() -> Vec<Op> {
    Vec::new()
}
