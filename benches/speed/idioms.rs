//! What one writes without xpcheck.

use arbitrary::Unstructured;
use ndarray::{Array1, Array2, ArrayD, Axis, SliceInfoElem};
use proptest::{
    collection::{hash_set, vec},
    option,
    prelude::*,
};

pub fn arrays<S: Strategy>(
    elements: S,
    shape: Vec<usize>,
) -> impl Strategy<Value = ArrayD<S::Value>> {
    vec(elements, shape.iter().product::<usize>())
        .prop_map(move |values| ArrayD::from_shape_vec(&shape[..], values).unwrap())
}

pub fn shapes() -> impl Strategy<Value = Vec<usize>> {
    vec(1..=4usize, 5..=8)
}

pub fn unique(size: usize) -> impl Strategy<Value = ArrayD<i64>> {
    hash_set(any::<i64>(), size).prop_map(|values| Array1::from_iter(values).into_dyn())
}

pub fn sorted(size: usize) -> impl Strategy<Value = Vec<f32>> {
    vec(proptest::num::f32::ANY, size).prop_map(|mut values| {
        values.sort_unstable_by(f32::total_cmp);
        values
    })
}

pub fn indices(side: isize, ndim: usize) -> impl Strategy<Value = Vec<SliceInfoElem>> {
    let slice = (-side..side, option::of(-side..=side), prop_oneof![1..=side, -side..0]);
    let slice = slice.prop_map(|(start, end, step)| SliceInfoElem::Slice { start, end, step });
    vec(prop_oneof![(-side..side).prop_map(SliceInfoElem::Index), slice], ndim)
}

pub fn views(side: usize) -> impl Strategy<Value = ArrayD<f64>> {
    (arrays(proptest::num::f64::ANY, vec![side, side]), 0..3).prop_map(|(mut array, kind)| {
        match kind {
            0 => array.swap_axes(0, 1),
            1 => array.invert_axis(Axis(1)),
            _ => {}
        }
        array
    })
}

pub fn positive_definite(side: usize) -> impl Strategy<Value = Array2<f64>> {
    vec(-1.0..1.0, side * side).prop_map(move |values| {
        let factor = Array2::from_shape_vec((side, side), values).unwrap();
        factor.dot(&factor.t()) + Array2::<f64>::eye(side)
    })
}

pub fn arbitrary(bytes: &mut Unstructured<'_>, size: usize) -> arbitrary::Result<ArrayD<f64>> {
    let values = (0..size).map(|_| bytes.arbitrary()).collect::<arbitrary::Result<_>>()?;
    Ok(ArrayD::from_shape_vec(vec![size], values).unwrap())
}
