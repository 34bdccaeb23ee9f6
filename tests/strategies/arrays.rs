use ndarray::{Array2, Ix2};
use proptest::prelude::*;
use xpcheck::{
    Backend, DType, DTypeSet, Generate, HostArray,
    backends::Ndarray,
    strategies::{Elements, Profile},
};

use crate::support::{always, examples, host, xps};

fn is_unique(array: &HostArray) -> bool {
    let values: Vec<_> = array.iter().map(|x| (x.to_complex(), x.to_int())).collect();
    (0..values.len()).all(|at| !values[..at].contains(&values[at]))
}

#[test]
fn unique_arrays_have_no_repeat() {
    for dtype in DTypeSet::ALL.without(DTypeSet::BOOL).iter() {
        always(
            host().arrays(dtype, host().array_shapes().max_size(40)).unique(true).layout(true),
            is_unique,
        );
    }
    always(host().arrays(DType::Int8, 256).unique(true), is_unique);
    always(host().arrays(DType::Bool, 2).unique(true), is_unique);
    always(host().arrays(DType::Float16, 30).elements(0.97..1.0).unique(true), |a| {
        is_unique(a) && a.iter().all(|x| (0.97..1.0).contains(&x.to_f64()))
    });
    always(
        host().arrays(DType::Int32, 9).elements((0..20).prop_map(|x| 2 * x)).unique(true),
        is_unique,
    );
    always(host().arrays(DType::Float32, 9).fill(Just(f32::NAN)).unique(true), is_unique);
}

#[test]
fn sorted_arrays_rise_with_nan_last() {
    always(host().arrays(host().real_dtypes(), [3, 5]).sorted(true).layout(true), |a| {
        a.iter()
            .zip(a.iter().skip(1))
            .all(|(x, y)| y.is_nan() || (x.to_f64() <= y.to_f64() && x.to_int() <= y.to_int()))
    });
}

#[test]
fn any_strategy_gives_the_elements() {
    let odd = prop_oneof![
        Just(1),
        (0..50).prop_map(|x| 2 * x + 1),
        (0..99).prop_filter("odd", |x| x % 2 == 1)
    ]
    .boxed();
    always(xps().arrays_of::<i64>([2, 3]).elements(odd), |a| a.iter().all(|x| x % 2 == 1));
    always(xps().arrays_of::<f32>(5).elements(-3..3), |a| {
        a.iter().all(|x| x.fract() == 0.0 && (-3.0..3.0).contains(x))
    });
    always(xps().arrays_of::<f64>(5).elements(Elements::of(DType::Float16).finite()), |a| {
        a.iter().all(|x| x.abs() <= 65504.0)
    });
}

#[test]
fn a_fill_covers_most_of_a_large_array() {
    always(xps().arrays_of::<i32>(400).elements(0..=9).fill(Just(-1)), |a| {
        a.iter().filter(|&&x| x == -1).count() >= 360
    });
}

#[test]
fn arrays_come_at_a_fixed_rank() {
    let matrices = xps()
        .arrays_of::<f32>(xps().array_shapes().dims(2..=2).sides(2..=3))
        .dimensionality::<Ix2>();
    always(matrices.layout(true), |a: &Array2<f32>| a.nrows() >= 2 && a.ncols() <= 3);
}

#[test]
fn arrays_are_contiguous_unless_layouts_are_asked_for() {
    always(xps().arrays_of::<u8>(xps().array_shapes()), |a| a.is_standard_layout());
    let views = examples(xps().arrays_of::<u8>([4, 4]).layout(true), 200);
    for strides in [[1, 4], [8, 2], [4, -1], [-4, 1], [5, 1]] {
        assert!(views.iter().any(|a| a.strides() == strides), "{strides:?}");
    }
}

#[test]
fn a_view_holds_the_intended_values() {
    let arrays = host().arrays(host().scalar_dtypes(), host().array_shapes()).layout(true);
    for values in (0..500).map(|seed| arrays.example(seed).unwrap()) {
        if let Some((base, view)) = values.base_and_view()
            && let Some(array) = Ndarray.view(Ndarray.asarray(base).unwrap(), &view).unwrap()
        {
            assert_eq!(Ndarray.to_host(&array).unwrap(), values);
        }
    }
}

#[test]
fn large_arrays_print_briefly() {
    let array = HostArray::new([2, 100], (0..200).collect::<Vec<i32>>());
    assert_eq!(
        array.to_string(),
        "[[0, 1, 2, ..., 97, 98, 99], [100, 101, 102, ..., 197, 198, 199]]"
    );
    assert!(
        format!("{:?}", host().arrays(DType::Float64, [2; 16]).example(0).unwrap()).len() < 1000
    );
}

#[test]
fn typed_matrices_keep_their_structure() {
    let matrices = xps().matrices_of::<f32>([3, 3]).positive_definite();
    always(matrices, |matrix| matrix == matrix.t() && matrix.diag().iter().all(|&x| x > 0.0));
}

#[test]
fn a_profile_can_be_fixed() {
    let halves = Elements::any().profile(Profile::Halves);
    let arrays = examples(host().arrays(DType::Float16, 50).elements(halves), 20);
    assert!(arrays.iter().flat_map(|x| x.iter()).all(|x| (2.0 * x.to_f64()).fract() == 0.0));
}
