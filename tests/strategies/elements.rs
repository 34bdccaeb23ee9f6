use xpcheck::{DType, DTypeSet, Scalar, engine::Bounds, strategies::Elements};

use crate::support::{always, host};

fn floats(elements: Elements) -> (f64, f64) {
    let Bounds::Float { min, max, .. } = elements.domain().unwrap().bounds() else {
        panic!("not floats")
    };
    (min, max)
}

fn each_part(elements: Elements, holds: impl Fn(f64) -> bool) {
    let dtype = elements.domain().unwrap().dtype();
    always(host().arrays(dtype, 40).elements(elements), |a| {
        a.iter().all(|x| holds(x.to_f64()) && (!dtype.is_complex() || holds(x.to_complex().im)))
    });
}

#[test]
fn bounds_hold_for_every_dtype() {
    for dtype in DTypeSet::ALL.without(DTypeSet::BOOL).iter() {
        each_part(Elements::of(dtype).within(-10..10), |x| (-10.0..10.0).contains(&x));
        each_part(Elements::of(dtype).min_value(0.1).max_value(99.9), |x| {
            (0.1..=99.9).contains(&x)
        });
        each_part(Elements::of(dtype).min_value(0).exclude_min(true), |x| x > 0.0);
        each_part(Elements::of(dtype).within(3..=3), |x| x == 3.0);
    }
}

#[test]
fn special_floats_can_be_left_out() {
    for dtype in DTypeSet::ALL.filter(DType::is_floating).iter() {
        let (all, tiny) = (Elements::of(dtype), dtype.float_info().unwrap().smallest_normal);
        each_part(all.allow_nan(false), |x| !x.is_nan());
        each_part(all.allow_infinity(false), |x| !x.is_infinite());
        each_part(all.allow_subnormal(false), |x| x == 0.0 || x.is_nan() || x.abs() >= tiny);
        each_part(all.allow_subnormal(false).within(-2.0 * tiny..tiny), |x| x == 0.0 || x <= -tiny);
        each_part(all.max_value(-0.0), f64::is_sign_negative);
        each_part(all.min_value(0.0), f64::is_sign_positive);
        each_part(all.min_value(f64::INFINITY), |x| x == f64::INFINITY);
    }
}

#[test]
fn bounds_round_inward() {
    let single = Elements::of(DType::Float32);
    assert_eq!(
        floats(single.within(0.1..=0.3)),
        (f64::from(0.1f32), f64::from(0.3f32.next_down()))
    );
    assert_eq!(floats(single.within(-1e300..=1e300)), (f64::from(f32::MIN), f64::from(f32::MAX)));
    assert_eq!(floats(single.within(1e-300..=1.0)).0, f64::from(f32::from_bits(1)));
    assert_eq!(floats(single.min_value(-0.0).exclude_min(true)).0, f64::from(f32::from_bits(1)));
    let odd = (1i64 << 53) + 1;
    assert_eq!(
        floats(Elements::of(DType::Float64).within(odd..=odd + 2)),
        ((odd + 1) as f64, (odd + 1) as f64)
    );
    let bytes = |elements: Elements| elements.dtype(DType::UInt8).domain().unwrap().bounds();
    assert_eq!(bytes(Elements::any().within(-10..10)), Bounds::Int { min: 0, max: 9 });
    assert_eq!(bytes(Elements::any().within(0.5..f64::INFINITY)), Bounds::Int { min: 1, max: 255 });
}

#[test]
fn half_precision_rounds_once() {
    // Through float32 this would first become a tie, and then round down to even.
    let above_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
    assert_eq!(Scalar::Float(above_a_tie).cast(DType::Float16).to_f64(), 1.0 + 2f64.powi(-10));
}

#[test]
fn promotable_pairs_promote() {
    always(host().promotable_dtypes(), |(a, b)| {
        a.promote(*b).is_some() && a.promote(*b) == b.promote(*a)
    });
    assert_eq!(DType::Float64.promote(DType::Complex64), Some(DType::Complex128));
    assert_eq!(DType::UInt32.promote(DType::Int8), Some(DType::Int64));
    assert_eq!(DType::Int8.promote(DType::Float32), None);
    assert_eq!(DType::Float16.promote(DType::BFloat16), None);
}

#[test]
fn a_backend_gives_the_dtypes_it_has_and_names_the_rest() {
    let signed = host().integer_dtypes().among(DTypeSet::of(&[DType::Int32, DType::Int64]));
    always(signed, |dtype| dtype.bits() >= 32);
    assert_eq!(signed.missing().to_string(), "int8, int16");
    assert_eq!(host().floating_dtypes().sizes([16]).present().unwrap(), DTypeSet::HALF);
}
