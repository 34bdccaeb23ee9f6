use xpcheck::{Shape, strategies::*};

use crate::support::{always, minimal};

#[test]
fn shapes_obey_their_limits() {
    always(array_shapes().dims(2..5).sides(3..=9), |s| {
        (2..5).contains(&s.len()) && s.iter().all(|n| (3..=9).contains(n))
    });
    always(array_shapes().dims(0..=32).sides(2..=1000).max_size(100), |s| {
        s.size() <= 100 && s.iter().all(|&n| n >= 2)
    });
    always(array_shapes().sides(0..=50).max_size(7), |s| s.size() <= 7);
    always(array_shapes().max_size(0), |s| s.size() == 0);
    assert_eq!(minimal(array_shapes().dims(1..).sides(1..), |_| true), Shape::from([1]));
}

#[test]
fn reshape_targets_keep_the_size() {
    for shape in [vec![], vec![0, 3], vec![7], vec![4, 6, 5]] {
        let size: usize = shape.iter().product();
        always(reshape_targets(shape), |target| target.size() == size);
    }
}

#[test]
fn broadcastable_shapes_broadcast() {
    for base in [vec![], vec![0], vec![5, 1, 3], vec![1, 0, 2]].map(Shape::from) {
        always(broadcastable_shapes(base.clone()), |s| s.broadcast(&base).is_some());
        always(broadcastable_shapes(base.clone()).one_way(true), |s| {
            s.broadcast(&base) == Some(base.clone())
        });
        always(
            mutually_broadcastable_shapes(3).base_shape(base.clone()).dims(1..=4).sides(0..=4),
            |shapes| {
                let inputs = &shapes.input_shapes;
                inputs.iter().all(|s| (1..=4).contains(&s.len()) && s.iter().all(|&n| n <= 4))
                    && inputs.iter().try_fold(base.clone(), |a, b| a.broadcast(b))
                        == Some(shapes.result_shape.clone())
            },
        );
    }
    always(broadcastable_shapes([9, 3]).sides(2..=4), |s| s.is_empty() || s[..] == [3]);
}

#[test]
fn signature_shapes_fit_matmul() {
    always(signature_shapes("(n?, k), (k, m?) -> (n?, m?)"), |shapes| {
        let [a, b] = &shapes.input_shapes[..] else { return false };
        let batch = |s: &Shape| Shape::from(&s[..s.len().saturating_sub(2)]);
        let mut result = batch(a).broadcast(&batch(b)).unwrap();
        a.len().checked_sub(2).into_iter().for_each(|rows| result.push(a[rows]));
        b.last().filter(|_| b.len() > 1).into_iter().for_each(|&columns| result.push(columns));
        a.last() == b.get(b.len().saturating_sub(2)) && result == shapes.result_shape
    });
    always(signature_shapes("(3),(3)->(3)"), |shapes| shapes.result_shape.last() == Some(&3));
}

#[test]
fn axes_are_valid_and_distinct() {
    always(axes(3), |axis| (-3..3).contains(axis));
    always(valid_tuple_axes(4).sizes(1..=3), |axes| {
        let distinct: std::collections::HashSet<_> =
            axes.iter().map(|axis| axis.rem_euclid(4)).collect();
        (1..=3).contains(&axes.len())
            && distinct.len() == axes.len()
            && axes.iter().all(|axis| (-4..4).contains(axis))
    });
    always(permutations(5), |order| order.len() == 5 && (0..5).all(|axis| order.contains(&axis)));
    assert_eq!(minimal(permutations(3), |_| true), [0, 1, 2]);
}
