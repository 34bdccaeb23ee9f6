//! Each kind of value, size and layout comes within one run of proptest's default length.

use std::{collections::HashSet, mem::discriminant};

use xpcheck::{DType, DTypeSet, HostArray, array::IndexItem, engine::Fresh, strategies::*};

use crate::support::{examples, host};

const RUN: usize = 256;

#[test]
fn every_kind_of_float_is_reached() {
    for dtype in DTypeSet::ALL.filter(DType::is_floating).iter() {
        let info = dtype.float_info().unwrap();
        let values: Vec<_> = examples(host().arrays(dtype, 30), RUN)
            .iter()
            .flat_map(|a| a.iter().map(|x| x.to_f64()))
            .collect();
        let kinds: [(&str, &dyn Fn(f64) -> bool); 11] = [
            ("NaN", &f64::is_nan),
            ("infinity", &|x| x == f64::INFINITY),
            ("-infinity", &|x| x == f64::NEG_INFINITY),
            ("-0", &|x| x == 0.0 && x.is_sign_negative()),
            ("subnormal", &|x| x != 0.0 && x.abs() < info.smallest_normal),
            ("largest", &|x| x.abs() == info.max),
            ("half", &|x| x.abs() == 2.5),
            ("next to one", &|x| x.abs() == 1.0 + info.eps || x.abs() == 1.0 - info.eps / 2.0),
            ("exp overflows", &|x| (x.abs() - info.max.ln()).abs() < 0.6),
            ("tiny", &|x| x > 0.0 && x < info.eps),
            ("ordinary", &|x| x > 0.1 && x < 10.0 && x.fract() != 0.0),
        ];
        for (kind, is) in kinds {
            assert!(values.iter().any(|&x| is(x)), "no {kind} {dtype}");
        }
    }
}

#[test]
fn every_kind_of_integer_is_reached() {
    for dtype in DTypeSet::INTEGER.iter() {
        let (min, max) = dtype.integer_range().unwrap();
        let values: HashSet<_> = examples(host().arrays(dtype, 30), RUN)
            .iter()
            .flat_map(|a| a.iter().map(|x| x.to_int()))
            .collect();
        for value in [min, min + 1, max - 1, max, 0, 1, 64] {
            assert!(values.contains(&value), "no {value} in {dtype}");
        }
        let widths: HashSet<_> = values.iter().map(|x| x.unsigned_abs().leading_zeros()).collect();
        assert!(widths.len() as u32 >= dtype.bits());
    }
}

#[test]
fn every_kind_of_contents_is_reached() {
    let distinct = |a: &HostArray| a.iter().collect::<HashSet<_>>().len();
    for dtype in [DType::Float64, DType::Int32] {
        let arrays = examples(host().arrays(dtype, 2000), RUN);
        assert!(3 * arrays.iter().filter(|a| distinct(a) > 1000).count() > RUN);
        assert!(arrays.iter().any(|a| (2..=4).contains(&distinct(a))), "no ties");
        let near =
            |a: &HostArray| a.iter().all(|x| (x.to_f64() / a.get(0).to_f64() - 1.0).abs() < 1e-3);
        assert!(arrays.iter().any(|a| distinct(a) > 4 && near(a)), "no large offset");
    }
    let lone = |a: &HostArray| a.iter().filter(|x| !x.to_f64().is_finite()).count() == 1;
    assert!(examples(host().arrays(DType::Float32, 2000), RUN).iter().any(lone));
}

#[test]
fn every_kind_of_size_is_reached() {
    let shapes = examples(array_shapes(), RUN);
    assert!(shapes.iter().any(|s| s.is_empty()) && shapes.iter().any(|s| s.size() == 0));
    let source: &mut dyn xpcheck::engine::Source = &mut Fresh::new(0);
    let sides: Vec<_> = (0..5000).map(|_| edge_side(source, 0..=100_000).unwrap()).collect();
    for side in [0, 1, 2, 7, 8, 9, 15, 16, 17, 37, 64, 257, 1024] {
        assert!(sides.contains(&side), "no side {side}");
    }
    assert!(sides.iter().any(|&side| side > 1 << 16));
    assert!(sides.iter().filter(|&&side| side <= 8).count() > sides.len() / 2);
}

#[test]
fn every_kind_of_layout_dtype_and_index_is_reached() {
    assert_eq!(
        examples(layouts([3, 4]), RUN).iter().map(discriminant).collect::<HashSet<_>>().len(),
        7
    );
    assert_eq!(
        examples(host().scalar_dtypes(), RUN).into_iter().collect::<DTypeSet>(),
        DTypeSet::STANDARD
    );
    let indices = examples(indices([3, 4]).allow_newaxis(true), RUN);
    let items: Vec<_> = indices.iter().flat_map(|index| index.iter()).collect();
    assert_eq!(items.iter().map(|item| discriminant(*item)).collect::<HashSet<_>>().len(), 4);
    assert!(items.iter().any(|item| matches!(item, IndexItem::Slice(slice) if slice.step < Some(-1) && slice.step.is_some())));
}
