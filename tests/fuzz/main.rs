//! The fuzzer inside a Rust test, and the stored form of its reports.
#![cfg(feature = "check")]

mod check;
mod compare;
mod stored;
mod wording;

use xpcheck::array;
