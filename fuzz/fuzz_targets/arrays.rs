//! Whatever the bytes, arrays obey their constraints and reach ndarray unchanged.

#![no_main]

use libfuzzer_sys::{
    arbitrary::{Result, Unstructured},
    fuzz_target,
};
use xpcheck::{Backend, Generate, backends::Ndarray, namespace::Host, strategies_namespace};

fn check(bytes: &mut Unstructured<'_>) -> Result<()> {
    let xps = strategies_namespace(Host);
    let shape = xps.array_shapes().max_size(100).arbitrary(bytes)?;
    let arrays = xps.arrays(xps.real_dtypes(), shape.clone()).elements(-100.0..=120.0);
    let (unique, sorted) = (bytes.arbitrary()?, bytes.arbitrary()?);
    let array = arrays.unique(unique).sorted(sorted).layout(true).arbitrary(bytes)?;

    let values: Vec<f64> = array.iter().map(|value| value.to_f64()).collect();
    assert!(values.iter().all(|value| (-100.0..=120.0).contains(value)));
    assert!(!sorted || values.is_sorted());
    assert!(!unique || (0..values.len()).all(|at| !values[..at].contains(&values[at])));
    assert_eq!(Ndarray.to_host(&Ndarray.build(array.clone()).unwrap()).unwrap(), array);

    assert_eq!(xps.reshape_targets(shape.clone()).arbitrary(bytes)?.size(), shape.size());
    assert!(xps.broadcastable_shapes(shape.clone()).arbitrary(bytes)?.broadcast(&shape).is_some());
    Ok(())
}

fuzz_target!(|bytes: &[u8]| {
    check(&mut Unstructured::new(bytes)).expect("no example is discarded");
});
