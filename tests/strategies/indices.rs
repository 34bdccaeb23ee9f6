use xpcheck::{
    DType, Shape,
    array::{Index, IndexItem, Slice},
    strategies::*,
};

use crate::support::{always, minimal};

fn within_the_standard(slice: &Slice, side: usize) -> bool {
    let (side, last) = (side as i64, (side as i64 - 1).max(0));
    let end = if slice.step.unwrap_or(1) > 0 { side } else { last };
    slice.step != Some(0)
        && slice.start.is_none_or(|start| (-side..=last).contains(&start))
        && slice.stop.is_none_or(|stop| (-side..=end).contains(&stop))
}

/// The number of axes that an index leaves, if it is valid.
fn rank_after(index: &Index, shape: &[usize]) -> Option<usize> {
    let named =
        index.iter().filter(|item| matches!(item, IndexItem::Int(_) | IndexItem::Slice(_))).count();
    let (mut sides, mut rank, mut skipped) =
        (shape.iter(), 0, Some(shape.len().checked_sub(named)?));
    for item in index.iter() {
        rank += match item {
            IndexItem::Int(at) => sides
                .next()
                .filter(|&&side| (-(side as i64)..side as i64).contains(at))
                .map(|_| 0)?,
            IndexItem::Slice(slice) => within_the_standard(slice, *sides.next()?).then_some(1)?,
            IndexItem::Ellipsis => sides.by_ref().take(skipped.take()?).count(),
            IndexItem::NewAxis => 1,
            IndexItem::Array(_) => return None,
        };
    }
    sides.next().is_none().then_some(rank)
}

#[test]
fn slices_stay_within_the_standard() {
    for side in [0, 1, 2, 7] {
        always(slices(side), |slice| within_the_standard(slice, side));
    }
    assert_eq!(minimal(slices(5), |_| true), Slice::default());
}

#[test]
fn slices_resolve_as_in_python() {
    let positions = |start, stop, step| {
        let stride = Slice { start, stop, step }.resolve(5);
        (0..stride.len as isize)
            .map(|nth| stride.start as isize + nth * stride.step)
            .collect::<Vec<_>>()
    };
    assert_eq!(positions(None, None, Some(-2)), [4, 2, 0]);
    assert_eq!(positions(Some(-4), Some(9), Some(3)), [1, 4]);
    assert!(positions(Some(3), Some(1), None).is_empty());
}

#[test]
fn indices_are_valid_and_leave_the_rank_asked_for() {
    for shape in [vec![], vec![4], vec![3, 0, 2], vec![2, 1, 5, 3]] {
        always(indices(shape.clone()), |index| {
            rank_after(index, &shape).is_some() && !index.contains(&IndexItem::NewAxis)
        });
        always(
            indices(shape.clone()).allow_newaxis(true).allow_ellipsis(false).dims(2..=3),
            |index| {
                matches!(rank_after(index, &shape), Some(2..=3))
                    && !index.contains(&IndexItem::Ellipsis)
            },
        );
    }
}

#[test]
fn integer_arrays_stay_in_range_and_broadcast() {
    always(integer_array_indices([300, 2]).result_shape([2, 3]).dtype(DType::Int8), |arrays| {
        let result =
            arrays.iter().try_fold(Shape::default(), |shape, array| shape.broadcast(array.shape()));
        result == Some([2, 3].into()) && arrays[1].iter().all(|at| (-2..2).contains(&at.to_int()))
    });
}

#[test]
fn masks_cover_leading_axes() {
    always(boolean_masks([2, 3, 4]), |mask| {
        mask.dtype() == DType::Bool && [2, 3, 4].starts_with(mask.shape())
    });
}
