//! The ndarray and candle backends, benchmarks, coverage and the page.
#![cfg(feature = "check")]

mod bench;
mod fuzzing;
#[cfg(all(feature = "candle", feature = "cli"))]
mod reproducers;
