//! Time per example of each kind of strategy, beside its peers in the same run.
//!
//! `cargo bench --features arbitrary` runs it; words after `--` select rows.
//! `RUSTFLAGS="--cfg hegel"` adds hegel as a second peer.

#[cfg(hegel)]
mod hegel_peer;
mod idioms;
mod timing;

use std::{collections::HashSet, hint::black_box};

use arbitrary::Unstructured;
use half::f16;
use ndarray::ArrayD;
use num_complex::Complex64;
use proptest::{prelude::*, test_runner::TestError};
use rand::{Rng as _, SeedableRng};
use timing::{Table, Work, examples, runner};
use xpcheck::{Generate, backends::Ndarray, engine::Rng, strategies_namespace};

fn main() {
    let table =
        Table::new(std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect());
    plain_and_bounded(&table);
    structured(&table);
    drivers(&table);
    let arrays = strategies_namespace(Ndarray).arrays_of::<f64>([100, 100]);
    let distinct = |seed| {
        arrays.example(seed).unwrap().iter().map(|x| x.to_bits()).collect::<HashSet<_>>().len()
    };
    println!(
        "\n{}% of the f64 100x100 arrays are mostly distinct values.",
        (0..100).filter(|&seed| distinct(seed) > 5000).count()
    );
    let arrays = strategies_namespace(Ndarray).arrays_of::<i32>([100, 100]);
    let distinct = |seed| arrays.example(seed).unwrap().iter().collect::<HashSet<_>>().len();
    println!("{}% of the i32 ones are.", (0..100).filter(|&seed| distinct(seed) > 5000).count());
}

/// The floor: one word of the same RNG for each element, or each part of one, into a new vector.
fn bare<T: 'static>(size: usize, convert: impl Fn(u64) -> T + 'static) -> Work {
    let mut rng = Rng::seed_from_u64(0);
    Box::new(move |count| {
        for _ in 0..count {
            let mut local = rng.clone();
            black_box((0..size).map(|_| convert(local.next_u64())).collect::<Vec<_>>());
            rng = local;
        }
    })
}

fn plain_and_bounded(table: &Table) {
    let xps = strategies_namespace(Ndarray);
    macro_rules! rows {
        ($name:literal, $type:ty, $sides:expr, $ours:expr, $theirs:expr, $hegel:expr, $parts:literal * $bare:expr) => {
            for side in $sides {
                let (shape, size): (_, usize) = ([side, side], side * side);
                let ours = $ours(xps.arrays_of::<$type>(shape));
                #[allow(unused_mut)]
                let mut peers = vec![("proptest", examples(idioms::arrays($theirs, shape.into())))];
                #[cfg(hegel)]
                peers.extend(
                    (size <= 10_000).then(|| ("hegel", hegel_peer::vectors(size, || $hegel))),
                );
                table.row(
                    &format!("{} {side}x{side}", $name),
                    ours,
                    peers,
                    Some(bare(size * $parts, $bare)),
                );
            }
        };
    }
    #[cfg(hegel)]
    use hegel::generators::{booleans, floats, integers};

    rows!(
        "f64",
        f64,
        [3, 100, 316, 1000],
        |x| x,
        proptest::num::f64::ANY,
        floats::<f64>(),
        1 * f64::from_bits
    );
    rows!(
        "i32",
        i32,
        [3, 100, 316, 1000],
        |x| x,
        any::<i32>(),
        integers::<i32>(),
        1 * |bits| bits as i32
    );
    rows!(
        "f32",
        f32,
        [3, 200],
        |x| x,
        proptest::num::f32::ANY,
        floats::<f32>(),
        1 * |bits| bits as u32
    );
    rows!(
        "f16",
        f16,
        [3, 200],
        |x| x,
        any::<u16>().prop_map(f16::from_bits),
        integers::<u16>(),
        1 * |bits| bits as u16
    );
    rows!("u8", u8, [3, 200], |x| x, any::<u8>(), integers::<u8>(), 1 * |bits| bits as u8);
    rows!("i64", i64, [3, 200], |x| x, any::<i64>(), integers::<i64>(), 1 * |bits| bits);
    rows!("bool", bool, [3, 200], |x| x, any::<bool>(), booleans(), 1 * |bits| bits >> 63 == 1);
    let complex = || {
        (proptest::num::f64::ANY, proptest::num::f64::ANY)
            .prop_map(|(re, im)| Complex64::new(re, im))
    };
    rows!(
        "complex128",
        Complex64,
        [3, 200],
        |x| x,
        complex(),
        hegel::tuples!(floats::<f64>(), floats::<f64>()),
        2 * f64::from_bits
    );
    type Of<T> = xpcheck::namespace::Arrays<xpcheck::backends::Typed<T>>;
    rows!(
        "f64 in -1..1",
        f64,
        [3, 200],
        |x: Of<f64>| x.elements(-1.0..1.0),
        -1.0..1.0,
        floats::<f64>().min_value(-1.0).max_value(1.0),
        1 * f64::from_bits
    );
    rows!(
        "i32 in 0..1000",
        i32,
        [3, 200],
        |x: Of<i32>| x.elements(0..1000),
        0..1000,
        integers::<i32>().min_value(0).max_value(999),
        1 * |bits| bits as i32
    );
}

fn structured(table: &Table) {
    fn versus(
        table: &Table,
        name: &str,
        ours: impl Strategy + Clone + 'static,
        theirs: impl Strategy + 'static,
    ) {
        table.row(name, ours, vec![("proptest", examples(theirs))], None);
    }
    let xps = strategies_namespace(Ndarray);
    for size in [9, 5000, 50_000] {
        let unique = xps.arrays_of::<i64>(size).unique(true);
        versus(table, &format!("unique i64 {size}"), unique, idioms::unique(size));
        let sorted = xps.arrays_of::<f32>(size).sorted(true);
        versus(table, &format!("sorted f32 {size}"), sorted, idioms::sorted(size));
    }
    for size in [9, 5000] {
        let even = || (0..1000).prop_map(|x| 2 * x);
        let (ours, theirs) =
            (xps.arrays_of::<i32>(size).elements(even()), idioms::arrays(even(), vec![size]));
        versus(table, &format!("proptest's elements {size}"), ours, theirs);
    }
    let shapes = xps.array_shapes().dims(5..=8).sides(1..=4);
    versus(table, "shapes of rank 5 to 8", shapes.clone(), idioms::shapes());
    let theirs =
        idioms::shapes().prop_flat_map(|shape| idioms::arrays(proptest::num::f32::ANY, shape));
    versus(table, "f32 of rank 5 to 8", xps.arrays_of::<f32>(shapes), theirs);
    versus(table, "indices of rank 4", xps.indices([7; 4]), idioms::indices(7, 4));
    for side in [3, 40] {
        let views = xps.arrays_of::<f64>([side, side]).layout(true);
        versus(table, &format!("f64 layouts {side}x{side}"), views, idioms::views(side));
        let (ours, theirs) = (
            xps.matrices_of::<f64>([side, side]).positive_definite(),
            idioms::positive_definite(side),
        );
        versus(table, &format!("positive-definite {side}x{side}"), ours, theirs);
    }
}

fn drivers(table: &Table) {
    let xps = strategies_namespace(Ndarray);
    for size in [9, 10_000] {
        let mut bytes = vec![0; 8 * size];
        Rng::seed_from_u64(0).fill_bytes(&mut bytes);
        let (arrays, same) = (xps.arrays_of::<f64>(size), bytes.clone());
        let ours = move |count| {
            (0..count)
                .for_each(|_| drop(black_box(arrays.arbitrary(&mut Unstructured::new(&same)))))
        };
        let theirs = move |count| {
            (0..count).for_each(|_| {
                drop(black_box(idioms::arbitrary(&mut Unstructured::new(&bytes), size)))
            })
        };
        table.pair(
            &format!("arbitrary f64 {size}"),
            Box::new(ours),
            ("arbitrary", Box::new(theirs)),
        );
    }
    fn shrinking(arrays: impl Strategy<Value = ArrayD<i32>> + 'static) -> Work {
        Box::new(move |count| {
            for seed in 0..count {
                let result = runner(seed as u64).run(&arrays, |array| {
                    prop_assert!(!array.iter().any(|x| (5000..=5010).contains(x)));
                    Ok(())
                });
                assert!(matches!(result, Err(TestError::Fail(..))));
            }
        })
    }
    for side in [30, 300] {
        let ours = shrinking(xps.arrays_of::<i32>([side, side]).elements(0..=10_000));
        let theirs = shrinking(idioms::arrays(0..=10_000, vec![side, side]));
        table.pair(&format!("find and shrink {side}x{side}"), ours, ("proptest", theirs));
    }
}
