//! Alone in its binary, since it counts every allocation of the process.

use peak_alloc::PeakAlloc;
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use xpcheck::{backends::Ndarray, strategies_namespace};

#[global_allocator]
static MEMORY: PeakAlloc = PeakAlloc;

#[test]
fn a_dense_array_takes_little_more_than_its_own_size() {
    const SIZE: usize = 10_000_000;
    let (arrays, mut runner) =
        (strategies_namespace(Ndarray).arrays_of::<f32>(SIZE), TestRunner::deterministic());
    for _ in 0..12 {
        assert_eq!(arrays.new_tree(&mut runner).unwrap().current().len(), SIZE);
    }
    let ratio = MEMORY.peak_usage() as f64 / (SIZE * size_of::<f32>()) as f64;
    println!("peak memory: {ratio:.2} times the array");
    assert!(ratio < 1.5, "{ratio}");
}
