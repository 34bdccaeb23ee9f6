use ndarray::{ArrayD, arr0};
use xpcheck::{
    DType, HostArray,
    array::Value,
    backends::Typed,
    compare::{Compare, Difference},
    namespace::{Arrays, Host},
    strategies::array_shapes,
    strategies_namespace,
};

fn against_sum<'a>(function: impl Fn(&[f32]) -> f32 + 'a) -> Compare<'a, Arrays<Host>> {
    let vectors = strategies_namespace(Host)
        .arrays(DType::Float32, array_shapes().dims(1..=1).sides(1..=300));
    Compare::new(vectors).reference(Typed::<f32>::default(), |x| arr0(x[0].sum()).into_dyn()).side(
        "mine",
        Typed::<f32>::default(),
        move |x: &[ArrayD<f32>]| arr0(function(x[0].as_slice().unwrap())).into_dyn(),
    )
}

#[test]
fn another_order_of_summation_agrees() {
    for seed in 0..10 {
        assert!(against_sum(|x| x.iter().rev().sum()).seed(seed).assert().judged > 200);
    }
}

#[test]
fn a_lost_element_is_shrunk_to_itself() {
    let mismatch = against_sum(|x| x[1..].iter().sum()).run().unwrap().mismatch.unwrap();
    assert_eq!(mismatch.inputs, [Value::Array(HostArray::new([1], vec![1f32]))]);
    assert!(matches!(mismatch.difference, Difference::Element { ulps, .. } if ulps > 1e6));
}

#[test]
fn a_panic_is_a_mismatch() {
    let mismatch = against_sum(|x| x.iter().sum::<f32>() + 0.0 * x[1].is_nan() as u8 as f32)
        .run()
        .unwrap()
        .mismatch
        .unwrap();
    assert!(mismatch.to_string().contains("mine raises a panic: index out of bounds"));
}

#[test]
fn a_tolerance_can_be_given_for_several_inputs() {
    let vector = || strategies_namespace(Host).arrays(DType::Float64, 3).elements(1.0..2.0);
    let within = |relative| {
        Compare::new((vector(), vector()))
            .reference(Typed::<f64>::default(), |x| &x[0] * &x[1])
            .side("mine", Typed::<f64>::default(), |x| &x[0] * &x[1] * 1.001)
            .tolerance(relative, 0.0)
            .max_examples(10)
            .run()
            .unwrap()
    };
    assert_eq!(within(2e-3).judged, 30);
    let ones = Value::Array(HostArray::new([3], vec![1.0; 3]));
    assert_eq!(within(1e-4).mismatch.unwrap().inputs, [ones.clone(), ones]);
}
