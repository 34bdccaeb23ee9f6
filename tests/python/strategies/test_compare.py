import numpy as np
import pytest
from hypothesis.errors import InvalidArgument, Unsatisfiable

import xpcheck

xps = xpcheck.strategies_namespace(np)


def matrices(dtype):
    return xps.arrays(dtype, xps.array_shapes(min_dims=2, max_dims=2, max_side=40), layout=True)


def factors(dtype):
    shapes = xps.signature_shapes("(n,k),(k,m)->(n,m)", max_dims=0, max_side=20)
    return shapes.flatmap(lambda it: xpcheck.tuples(*(xps.arrays(dtype, s) for s in it[0])))


def softmax(xp, x):
    e = xp.exp(x - xp.max(x, axis=-1, keepdims=True))
    return e / xp.sum(e, axis=-1, keepdims=True)


def unshifted_softmax(xp, x):
    return xp.exp(x) / xp.sum(xp.exp(x), axis=-1, keepdims=True)


def cumulative_sum(xp, x):
    return xp.cumulative_sum(x, axis=-1)


def layer_norm(xp, x):
    variance = xp.var(x, axis=-1, keepdims=True)
    return (x - xp.mean(x, axis=-1, keepdims=True)) / xp.sqrt(variance + 1e-5)


def standardise(xp, x):
    return (x - xp.mean(x)) / (xp.std(x) + 1e-6)


def variance(xp, x):
    return xp.var(x, axis=0)


def matmul(xp, pair):
    return pair[0] @ pair[1]


def total(xp, x):
    return xp.sum(x, axis=-1)


def short_total(xp, x):
    return xp.sum(x[..., :-1], axis=-1)


def backwards_total(xp, x):
    return xp.cumulative_sum(xp.flip(x, axis=-1), axis=-1)[..., -1]


@pytest.mark.heavy
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "function", [softmax, cumulative_sum, layer_norm, standardise, variance, matmul]
)
def test_correct_functions_agree_on_numpy_and_torch(function, dtype):
    inputs = factors(dtype) if function is matmul else matrices(dtype)
    runs = [
        xpcheck.compare(function, inputs, backends=["numpy", "torch"], seed=seed)
        for seed in range(10)
    ]
    # One ULP decides a normalised row of equal values, and some seeds draw many of those.
    if function not in (layer_norm, standardise):
        assert all(it.unjudged * 20 < it.judged for it in runs)
    judged, unjudged = sum(it.judged for it in runs), sum(it.unjudged for it in runs)
    # NumPy's float32 `std` overflows on a good part of the range, and PyTorch's does not.
    assert unjudged * (4 if function is standardise else 20) < judged


@pytest.mark.parametrize(
    "other", ["array_api_strict", pytest.param("torch", marks=pytest.mark.heavy)]
)
@pytest.mark.parametrize(("wrong", "right"), [(unshifted_softmax, softmax), (short_total, total)])
def test_wrong_functions_are_caught_on_every_seed(wrong, right, other):
    for seed in range(10):
        with pytest.raises(xpcheck.Mismatch, match=r"shape=\(1, [12]\)"):
            xpcheck.compare(
                wrong, matrices("float32"), backends=["numpy", other], reference=right, seed=seed
            )


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64"])
def test_another_order_of_summation_is_no_mismatch(dtype):
    for function, reference in [(backwards_total, total), (total, backwards_total)]:
        done = xpcheck.compare(function, matrices(dtype), backends=[np], reference=reference)
        assert done.unjudged * 10 < done.judged


def test_room_for_squares_matters_only_beside_a_reference():
    def widened(xp, x):
        return xp.astype(xp.std(xp.astype(x, xp.float64)), x.dtype)

    def by_backend(xp, x):
        return xp.std(x) if xp is np else widened(xp, x)

    inputs = xps.arrays("float32", 5)
    assert xpcheck.compare(by_backend, inputs, backends=["numpy", "array_api_strict"]).unjudged
    with pytest.raises(xpcheck.Mismatch):
        xpcheck.compare(by_backend, inputs, backends=["numpy"], reference=widened)


def test_a_loss_of_precision_is_found_and_explained():
    def rough(xp, x):
        return xp.tanh(x).astype("float16").astype(x.dtype)

    with pytest.raises(xpcheck.Mismatch) as failure:
        xpcheck.compare(
            rough, xps.arrays("float32", 1), backends=["numpy"], reference=lambda xp, x: xp.tanh(x)
        )
    text = str(failure.value)
    assert "input 1: array([1.0], dtype=float32" in text
    assert "numpy: array([0.76171875]" in text
    assert "2090 ULPs apart" in text
    assert "the reference is nearer the truth, which in double precision is 0.76159415" in text


@pytest.mark.parametrize("backends", [["numpy", "array_api_strict"], ["array_api_strict", "numpy"]])
@pytest.mark.parametrize(
    ("on_numpy", "message"),
    [
        (lambda x: x * 1.001 if x.dtype == np.float32 else x, "array_api_strict is nearer"),
        (lambda x: x[None], "shape"),
        (lambda x: x.astype("float64"), "dtype"),
        (lambda x: x[9], "numpy raises IndexError"),
    ],
)
def test_a_fault_of_either_backend_is_found(backends, on_numpy, message):
    def function(xp, x):
        return on_numpy(x) if xp is np else x

    with pytest.raises(xpcheck.Mismatch, match=message):
        xpcheck.compare(function, xps.arrays("float32", 2), backends=backends)


def test_each_backend_gets_its_own_copy_and_its_own_dtype_objects():
    def overwrite(xp, x, dtype, key):
        before = xp.astype(x[key], dtype, copy=True)
        x[...] = 1
        return before, {"size": before.size}

    inputs = xps.arrays("int8", (3, 3)), xps.integer_dtypes(), xps.indices((3, 3))
    assert xpcheck.compare(overwrite, *inputs, backends=["numpy", "array_api_strict"]).judged > 256


def test_a_tolerance_can_be_given():
    inputs = xps.arrays("float64", 3, elements={"min_value": 1, "max_value": 2})
    sides = {"backends": ["numpy"], "reference": lambda xp, x: x}
    assert xpcheck.compare(lambda xp, x: x * 1.001, inputs, rtol=2e-3, **sides).judged == 3 * 256
    with pytest.raises(xpcheck.Mismatch):
        xpcheck.compare(lambda xp, x: x * 1.001, inputs, rtol=1e-4, **sides)


def test_a_comparison_that_checks_nothing_is_an_error():
    inputs, both = xps.arrays("int8", 2), ["numpy", "array_api_strict"]
    with pytest.raises(InvalidArgument, match="add a backend or a reference"):
        xpcheck.compare(total, inputs, backends=["numpy"])
    with pytest.raises(InvalidArgument, match="return arrays"):
        xpcheck.compare(lambda xp, x: None, inputs, backends=both)
    with pytest.raises(Unsatisfiable, match="numpy raised AttributeError"):
        xpcheck.compare(lambda xp, x: xp.typo(x), inputs, backends=both)


def test_a_float_from_integers_may_round_at_their_size():
    inputs, sides = xps.arrays("int64", 20), {"backends": ["numpy"]}

    def mean(xp, x):
        return {"mean": xp.mean(x)}

    xpcheck.compare(lambda xp, x: mean(xp, x[::-1].copy()), inputs, reference=mean, **sides)
    with pytest.raises(xpcheck.Mismatch):
        xpcheck.compare(lambda xp, x: mean(xp, x[1:]), inputs, reference=mean, **sides)
