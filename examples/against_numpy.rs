//! Tests a Rust function against NumPy's, in the active virtual environment.
//!
//! Run it with `cargo run --example against_numpy --features python`, and add `-- torch` for PyTorch.

use proptest::{prelude::*, test_runner::TestRunner};
use xpcheck::{Backend, DType, backends::Python, strategies_namespace};

/// The function under test.
fn sorted(values: &[i32]) -> Vec<i32> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = Python::load(&std::env::args().nth(1).unwrap_or("numpy".into()))?;
    let xps = strategies_namespace(library.clone());
    let vectors = xps.arrays(DType::Int32, xps.array_shapes().dims(1..=1).sides(0..=100));

    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    TestRunner::new(config).run(&vectors.layout(true), |x| {
        let input = library.to_host(&x)?;
        let theirs = library.to_host(&library.apply("sort", &[&x])?)?;
        let ours = sorted(input.as_slice().expect("int32"));
        prop_assert_eq!(Some(&ours[..]), theirs.as_slice());
        Ok(())
    })?;
    println!("`sorted` agrees with {}", library.name());
    Ok(())
}
