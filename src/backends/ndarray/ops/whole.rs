//! Ops on whole arrays: statistics, searching, sorting, manipulation and `matmul`.
//!
//! These are compiled for the widest type of each kind, and for `f32`. Other dtypes are widened
//! without loss, because ndarray's generic code for all fifteen takes long to compile.
// `v != v` is the test for NaN that compiles for integers too.
#![allow(clippy::eq_op, clippy::unnecessary_cast)]

use ndarray::{Array1, Array3, ArrayView1, Axis, aview1, concatenate, stack};

use super::*;

/// Reads a variable: `sides` and the like by their getter, `array` as an ndarray.
macro_rules! read {
    ($arguments:ident, $name:expr, array) => {
        &*merged::<T>($arguments, $name)
    };
    ($arguments:ident, $name:expr, mask) => {
        array::<bool>($arguments.array($name))
    };
    ($arguments:ident, $name:expr, arrays) => {
        views::<T>($arguments.arrays($name))
    };
    ($arguments:ident, $name:expr, $getter:ident) => {
        $arguments.$getter($name)
    };
}

macro_rules! recipes {
    ($($op:literal $types:tt |$($name:ident: $kind:ident),*| $(if ($guard:expr))? => $body:expr;)*) => {
        &[$(each_type!($types, recipe::<T>($op, &[$(stringify!($name)),*], stringify!($body), |arguments| {
            $(let $name = read!(arguments, stringify!($name), $kind);)*
            $(only_if($guard, stringify!($guard))?;)?
            answer($body)
        }))),*]
    };
}

fn each_lane<T: Element, U: Element>(arguments: &Given<'_>, f: fn(ArrayView1<'_, T>) -> U) -> Answer
where
    ArrayD<U>: IntoValue,
{
    answer(merged::<T>(arguments, "x").map_axis(Axis(arguments.size("axis")), f))
}

macro_rules! lanes {
    ($($op:literal $types:tt |$lane:ident| $body:expr;)*) => {
        &[$(each_type!($types, {
            let code = concat!("x.map_axis(Axis(axis), |lane| ", stringify!($body), ")");
            recipe::<T>($op, &["x", "axis"], code, |arguments| each_lane::<T, _>(arguments, |$lane| $body))
        })),*]
    };
}

pub(super) static LANES: Table = lanes! {
    "all" [float wide_integer wide_complex] |lane| lane.iter().all(|&v| v != T::default());
    "any" [float wide_integer wide_complex] |lane| lane.iter().any(|&v| v != T::default());
    "count_nonzero" [float wide_integer wide_complex] |lane| lane.iter().filter(|&&v| v != T::default()).count() as i64;
    "argmax" [float wide_integer] |lane| (0..lane.len()).fold(0, |at, i| if lane[at] == lane[at] && (lane[i] > lane[at] || lane[i] != lane[i]) { i } else { at }) as i64;
    "argmin" [float wide_integer] |lane| (0..lane.len()).fold(0, |at, i| if lane[at] == lane[at] && (lane[i] < lane[at] || lane[i] != lane[i]) { i } else { at }) as i64;
    "max" [float wide_integer] |lane| lane.fold(lane[0], |most, &v| if v > most || v != v { v } else { most });
    "min" [float wide_integer] |lane| lane.fold(lane[0], |least, &v| if v < least || v != v { v } else { least });
    "prod" [wide_integer] |lane| lane.fold(1, |product: T, &v| product.wrapping_mul(v));
    "sum" [wide_integer] |lane| lane.fold(0, |sum: T, &v| sum.wrapping_add(v));
};

// The guards are what ndarray documents under "Panics", or for `None`.
pub(super) static NUMERIC: Table = recipes! {
    "sum" [float wide_complex] |x: array, axis: size| => x.sum_axis(Axis(axis));
    "prod" [float wide_complex] |x: array, axis: size| => x.product_axis(Axis(axis));
    "mean" [float wide_complex] |x: array, axis: size| if (x.len_of(Axis(axis)) > 0) => x.mean_axis(Axis(axis)).unwrap();
    "var" [float] |x: array, axis: size, correction: float| if ((correction as T) < x.len_of(Axis(axis)) as T)
        => x.var_axis(Axis(axis), correction as T);
    "std" [float] |x: array, axis: size, correction: float| if ((correction as T) < x.len_of(Axis(axis)) as T)
        => x.std_axis(Axis(axis), correction as T);
    "cumulative_sum" [float wide_complex] |x: array, axis: size| => {
        let mut sums = x.to_owned();
        sums.accumulate_axis_inplace(Axis(axis), |&before, v| *v += before);
        sums
    };
    "cumulative_sum" [wide_integer] |x: array, axis: size| => {
        let mut sums = x.to_owned();
        sums.accumulate_axis_inplace(Axis(axis), |&before, v| *v = v.wrapping_add(before));
        sums
    };
    "cumulative_prod" [float wide_complex] |x: array, axis: size| => x.cumprod(Axis(axis));
    "diff" [float] |x: array, axis: size, n: size| if (n == 0 || n < x.len_of(Axis(axis))) => x.diff(n, Axis(axis));
    "matmul" [float wide_complex] |x1: array, x2: array, left: sizes, right: sizes, count: size, m: size, k: size, n: size| => {
        let (a, b) = (x1.broadcast(left).unwrap(), x2.broadcast(right).unwrap());
        let (a, b) = (a.to_shape((count, m, k))?, b.to_shape((count, k, n))?);
        let mut c = Array3::zeros((count, m, n));
        for i in 0..count {
            c.index_axis_mut(Axis(0), i).assign(&a.index_axis(Axis(0), i).dot(&b.index_axis(Axis(0), i)));
        }
        c.into_dyn()
    };
    "matmul" [wide_integer] |x1: array, x2: array, left: sizes, right: sizes, count: size, m: size, k: size, n: size| => {
        let (a, b) = (x1.broadcast(left).unwrap(), x2.broadcast(right).unwrap());
        let (a, b) = (a.to_shape((count, m, k))?, b.to_shape((count, k, n))?);
        use std::num::Wrapping;
        let entry = |(i, row, column)| (0..k).map(|j| Wrapping(a[(i, row, j)]) * Wrapping(b[(i, j, column)])).sum::<Wrapping<T>>().0;
        Array3::from_shape_fn((count, m, n), entry).into_dyn()
    };
};

pub(super) static ORDER: Table = recipes! {
    "clip" [float wide_integer] |x: array, min: array, max: array, shape: sizes| => {
        let mut clipped = x.broadcast(shape).unwrap().to_owned();
        clipped.zip_mut_with(min, |v, &least| if *v < least || least != least { *v = least });
        clipped.zip_mut_with(max, |v, &most| if *v > most || most != most { *v = most });
        clipped
    };
    "where" [float wide_integer wide_complex] |condition: mask, x1: array, x2: array, shape: sizes|
        => Zip::from(condition.broadcast(shape).unwrap()).and(x1.broadcast(shape).unwrap()).and(x2.broadcast(shape).unwrap())
            .map_collect(|&first, &a, &b| if first { a } else { b });
    "nonzero" [float wide_integer wide_complex] |x: array| => {
        let found: Vec<_> = x.indexed_iter().filter(|(_, v)| **v != T::default()).map(|(at, _)| at).collect();
        (0..x.ndim()).map(|axis| Array1::from_iter(found.iter().map(|at| at[axis] as i64)).into_dyn()).collect::<Vec<_>>()
    };
    "searchsorted" [float wide_integer] |x1: array, x2: array, right: flag| => {
        let sorted: Vec<T> = x1.iter().copied().collect();
        x2.mapv(|v| sorted.partition_point(|&s| s < v || (right && s == v) || (v != v && (right || s == s))) as i64)
    };
    "sort" [float wide_integer] |x: array, axis: size, descending: flag| => {
        let mut sorted = x.to_owned();
        for mut lane in sorted.lanes_mut(Axis(axis)) {
            let mut values = lane.to_vec();
            values.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or((a != a).cmp(&(b != b))));
            if descending { values.reverse() }
            lane.assign(&aview1(&values));
        }
        sorted
    };
    "argsort" [float wide_integer] |x: array, axis: size, descending: flag| => {
        let mut orders = ArrayD::<i64>::zeros(x.shape());
        for (lane, mut out) in x.lanes(Axis(axis)).into_iter().zip(orders.lanes_mut(Axis(axis))) {
            let mut order: Vec<i64> = (0..lane.len() as i64).collect();
            let compare: &dyn Fn(&i64, &i64) -> _ = &|&i, &j| {
                let (a, b) = (lane[i as usize], lane[j as usize]);
                let ascending = a.partial_cmp(&b).unwrap_or((a != a).cmp(&(b != b)));
                if descending { ascending.reverse() } else { ascending }
            };
            order.sort_by(compare);
            out.assign(&aview1(&order));
        }
        orders
    };
};

pub(super) static MANIPULATION: Table = recipes! {
    "broadcast_arrays" [float wide_integer wide_complex] |arrays: arrays, shape: sizes|
        => arrays.iter().map(|x| x.broadcast(shape).unwrap().to_owned()).collect::<Vec<_>>();
    "broadcast_to" [float wide_integer wide_complex] |x: array, shape: sizes| => x.broadcast(shape).unwrap().to_owned();
    "concat" [float wide_integer wide_complex] |arrays: arrays, axis: size, flat: flag| => {
        let parts: Vec<_> = arrays.iter().map(|x| if flat { x.to_shape(&[x.len()][..]).unwrap() } else { x.view().into() }).collect();
        concatenate(Axis(axis), &parts.iter().map(|x| x.view()).collect::<Vec<_>>())?
    };
    "expand_dims" [float wide_integer wide_complex] |x: array, axes: sizes|
        => axes.iter().fold(x.to_owned(), |x, &axis| x.insert_axis(Axis(axis)));
    "flip" [float wide_integer wide_complex] |x: array, axes: sizes| => {
        let mut flipped = x.to_owned();
        axes.iter().for_each(|&axis| flipped.invert_axis(Axis(axis)));
        flipped
    };
    "matrix_transpose" [float wide_integer wide_complex] |x: array, axes: sizes| => x.to_owned().permuted_axes(axes);
    "moveaxis" [float wide_integer wide_complex] |x: array, axes: sizes| => x.to_owned().permuted_axes(axes);
    "permute_dims" [float wide_integer wide_complex] |x: array, axes: sizes| => x.to_owned().permuted_axes(axes);
    "repeat" [float wide_integer wide_complex] |x: array, axis: size, repeats: sizes|
        => x.select(Axis(axis), &repeats.iter().enumerate().flat_map(|(i, &times)| std::iter::repeat_n(i, times)).collect::<Vec<_>>());
    "reshape" [float wide_integer wide_complex] |x: array, shape: sizes| => x.to_shape(shape)?.into_owned();
    "roll" [float wide_integer wide_complex] |x: array, axes: sizes, shift: sizes|
        => axes.iter().zip(shift).try_fold(x.to_owned(), |x, (&axis, &by)| {
            let (front, back) = x.view().split_at(Axis(axis), x.len_of(Axis(axis)) - by);
            concatenate(Axis(axis), &[back, front])
        })?;
    "squeeze" [float wide_integer wide_complex] |x: array, axes: sizes|
        => axes.iter().rev().fold(x.to_owned(), |x, &axis| x.remove_axis(Axis(axis)));
    "stack" [float wide_integer wide_complex] |arrays: arrays, axis: size|
        => stack(Axis(axis), &arrays.iter().map(|x| x.view()).collect::<Vec<_>>())?;
    "take" [float wide_integer wide_complex] |x: array, axis: size, indices: sizes| => x.select(Axis(axis), indices);
    "tile" [float wide_integer wide_complex] |x: array, repetitions: sizes| => {
        let x = (x.ndim()..repetitions.len()).fold(x.to_owned(), |x, _| x.insert_axis(Axis(0)));
        repetitions.iter().enumerate().try_fold(x, |x, (axis, &times)| match times {
            0 => Ok(x.select(Axis(axis), &[])),
            _ => concatenate(Axis(axis), &vec![x.view(); times]),
        })?
    };
    "tril" [float wide_integer wide_complex] |x: array, k: offset| => x.tril(k);
    "triu" [float wide_integer wide_complex] |x: array, k: offset| => x.triu(k);
    "unstack" [float wide_integer wide_complex] |x: array, axis: size|
        => x.axis_iter(Axis(axis)).map(|x| x.to_owned()).collect::<Vec<_>>();
};
