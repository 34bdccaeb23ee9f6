use std::collections::HashSet;

use arbitrary::Unstructured;
use xpcheck::{DType, Generate, HostArray, strategies::*};

use crate::support::host;

fn from<G: Generate>(strategy: &G, bytes: &[u8]) -> G::Value {
    strategy.arbitrary(&mut Unstructured::new(bytes)).unwrap()
}

#[test]
fn zeros_and_no_bytes_give_the_simplest_value() {
    let arrays = host()
        .arrays(host().numeric_dtypes(), array_shapes().dims(1..=3).sides(1..=4))
        .elements(5..=9)
        .layout(true);
    for bytes in [&[][..], &[0; 64]] {
        assert_eq!(from(&arrays, bytes), HostArray::new([1], vec![5i8]));
        assert_eq!(from(&axes(3), bytes), 0);
    }
}

#[test]
fn one_byte_reaches_every_small_value() {
    assert_eq!(
        (0..=255).map(|byte| from(&axes(3), &[byte])).collect::<HashSet<_>>(),
        (-3..3).collect()
    );
    let bounded = Elements::of(DType::Int8).within(-4..=20);
    assert_eq!(
        (0..=255).map(|byte| from(&bounded, &[byte]).to_int()).collect::<HashSet<_>>(),
        (-4..=20).collect()
    );
}

#[test]
fn a_changed_byte_changes_one_element() {
    let arrays = host().arrays(DType::Float32, 16).elements(-1.0..1.0);
    let mut bytes: Vec<u8> = (0..64).map(|nth: u8| nth.wrapping_mul(37)).collect();
    let before = from(&arrays, &bytes);
    bytes[21] ^= 1;
    let after = from(&arrays, &bytes);
    assert_eq!(before.iter().zip(after.iter()).filter(|(a, b)| a != b).count(), 1);
    assert!(after.iter().all(|x| (-1.0..1.0).contains(&x.to_f64())));
}

#[test]
fn both_parts_of_a_complex_value_wrap_into_the_bounds() {
    let values = Elements::of(DType::Complex64).within(1.0..=2.0);
    for byte in 0..=255 {
        let value = from(&values, &[byte; 8]).to_complex();
        assert!([value.re, value.im].iter().all(|part| (1.0..=2.0).contains(part)), "{value}");
    }
}
