import math

import array_api_strict
import numpy as np
import pytest

import xpcheck

xps = xpcheck.strategies_namespace(np)
strict = xpcheck.strategies_namespace(array_api_strict)


def test_arrays_are_fresh_writable_and_of_the_drawn_dtype_and_shape(runner):
    shapes = xps.array_shapes(min_dims=0, min_side=0)
    cases = xpcheck.tuples(xps.scalar_dtypes(), shapes).flatmap(
        lambda case: xps.arrays(*case).map(lambda x: (case, x))
    )
    for case, x in runner.examples(cases):
        assert (x.dtype, x.shape) == case
        assert x.flags.writeable
        assert x.flags.c_contiguous


def test_large_arrays_are_dense_and_varied(runner):
    arrays = runner.examples(xps.arrays("float32", (100, 100)), 60)
    assert 3 * sum(len(np.unique(x)) > 5000 for x in arrays) >= len(arrays)
    assert any(np.isnan(x).any() for x in arrays)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float32", "complex128"])
def test_bounds_are_rounded_inward_and_hold_while_shrinking(runner, dtype):
    def holds(x):
        assert ((x.real >= 0.1) & (x.real <= 10)).all()
        return x.real.sum() > 12

    bounds = {"min_value": 0.1, "max_value": 10}
    assert holds(runner.minimal(xps.arrays(dtype, xps.array_shapes(), elements=bounds), holds))
    assert all(0.1 <= x.real <= 10 for x in runner.examples(xps.from_dtype(dtype, **bounds)))


def test_scalars_are_python_values_that_the_dtype_holds(runner):
    for name, kind in [("bool", bool), ("uint64", int), ("float32", float), ("complex64", complex)]:
        for x in runner.examples(xps.from_dtype(name, allow_nan=False)):
            assert type(x) is kind
            assert np.asarray(x, dtype=name).item() == x


def test_huge_integer_bounds_serve_floats(runner):
    floats = xps.from_dtype("float64", min_value=10**40 + 1, max_value=10**400)
    assert all(10**40 < x < math.inf for x in runner.examples(floats))


def test_subnormals_can_be_banned_for_a_whole_namespace(runner):
    normal = xpcheck.strategies_namespace(np, allow_subnormal=False)
    for namespace, expected in [(xps, True), (normal, False)]:
        x = np.abs(runner.examples(namespace.arrays("float32", 500)))
        assert ((x > 0) & (x < np.finfo("float32").smallest_normal)).any() == expected


def test_unique_and_sorted(runner):
    for x in runner.examples(xps.arrays("int8", 255, unique=True, sorted=True), 10):
        assert (x[1:] > x[:-1]).all()


def test_layouts_give_views(runner):
    arrays = runner.examples(xps.arrays("int8", (4, 4), layout=True), 200)
    assert {(1, 4), (8, 2), (4, -1), (4, 1)} <= {x.strides for x in arrays}
    assert any(0 in x.strides for x in arrays)


def test_arrays_are_made_on_the_device(runner):
    device = array_api_strict.Device("device1")
    on_device = xpcheck.strategies_namespace(array_api_strict, device=device)
    assert {x.device for x in runner.examples(on_device.arrays("float32", 3), 5)} == {device}


def test_every_index_is_one_that_the_standard_specifies(runner):
    @xpcheck.composite
    def indexed(draw):
        x = draw(strict.arrays("int8", strict.array_shapes(min_dims=0, min_side=0)))
        key = draw(strict.indices(x.shape, allow_newaxis=True, min_dims=1, max_dims=4))
        return x[key].ndim, x[draw(strict.boolean_masks(x.shape, min_dims=x.ndim))].ndim

    assert all(1 <= a <= 4 and b == 1 for a, b in runner.examples(indexed(), 150))
    keys = strict.integer_array_indices((3, 5), result_shape=(2, 4))
    assert {array_api_strict.ones((3, 5))[key].shape for key in runner.examples(keys)} == {(2, 4)}


def test_shapes_and_axes_suit_numpy(runner):
    for inputs, result in runner.examples(xps.mutually_broadcastable_shapes(3, base_shape=(2, 1))):
        assert np.broadcast_shapes((2, 1), *inputs) == result
    for (a, b), result in runner.examples(xps.signature_shapes("(n?,k),(k,m?)->(n?,m?)")):
        assert (np.ones(a) @ np.ones(b)).shape == result
    x = np.ones((2, 3, 4))
    assert all(x.reshape(s).size == 24 for s in runner.examples(xps.reshape_targets(x.shape)))
    assert all(x.sum(a).ndim == 3 - len(a) for a in runner.examples(xps.valid_tuple_axes(3)))
    assert all(sorted(order) == [0, 1, 2] for order in runner.examples(xps.permutations(3)))
    for a, b in runner.examples(strict.promotable_dtypes()):
        assert array_api_strict.can_cast(a, array_api_strict.result_type(a, b))


def test_matrices_have_their_structure(runner):
    matrices = xps.matrices(xps.floating_dtypes(), (4, 4), positive_definite=True, max_condition=50)
    for x in runner.examples(matrices):
        values = np.linalg.eigvalsh(x.astype("float64"))
        assert (x == x.T).all()
        assert 0 < values[-1] <= 50 * values[0]


def test_combinators_work_under_both_runners(runner):
    evens = xpcheck.integers(0, 99).filter(lambda n: n % 2 == 0)
    either = evens.map(str) | xpcheck.just(None) | xpcheck.sampled_from([0.5])
    assert {type(x) for x in runner.examples(either, 100)} == {str, type(None), float}
    assert runner.minimal(evens, lambda n: n > 10) == 12
    doubled = xps.arrays("int32", 300, elements=evens)
    assert all((x % 2 == 0).all() for x in runner.examples(doubled, 10))


def test_examples_shrink_to_the_simplest(runner):
    x = runner.minimal(xps.arrays(xps.scalar_dtypes(), xps.array_shapes()))
    assert (x.dtype, x.tolist()) == (np.bool, [False])
    assert runner.minimal(xps.arrays("int8", 3, fill=xpcheck.just(7))).tolist() == [7, 7, 7]


def test_one_guilty_element_is_all_that_is_left(runner):
    arrays = xps.arrays("int32", xps.array_shapes(min_dims=2, max_dims=2, max_side=60))
    assert runner.minimal(arrays, lambda x: (x > 1000).any()).tolist() == [[1001]]
    x = runner.minimal(xps.arrays("float64", (20, 20)), lambda x: np.isnan(x).any())
    assert np.count_nonzero(x) == 1


def test_a_backend_may_be_named_and_slices_stay_inside_their_axis(runner):
    named = xpcheck.strategies_namespace("numpy")
    assert all(type(x) is np.ndarray for x in runner.examples(named.arrays("int8", np.int64(2))))
    keys = runner.examples(named.slices(4))
    assert {len(range(4)[key]) for key in keys} == {0, 1, 2, 3, 4}
    assert all(-4 <= end <= 4 for key in keys for end in (key.start or 0, key.stop or 0))
