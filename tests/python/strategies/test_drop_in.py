"""What users of `hypothesis.extra.array_api` rely on."""

import inspect
import math
import types

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.errors import HypothesisWarning, InvalidArgument
from hypothesis.extra.array_api import make_strategies_namespace

import xpcheck

xps = xpcheck.make_strategies_namespace(np)
theirs = make_strategies_namespace(np, api_version="2023.12")


@pytest.mark.parametrize("name", [name for name, it in vars(theirs).items() if callable(it)])
def test_each_function_has_the_same_parameters_and_defaults(name):
    function = getattr(xps, name)
    ours = inspect.signature(function).parameters
    for parameter in inspect.signature(getattr(theirs, name)).parameters.values():
        own = ours[parameter.name]
        assert (own.kind, own.default) == (parameter.kind, parameter.default)
    assert function.__name__ == name
    assert function.__doc__


def test_strategies_are_real_and_read_like_their_call():
    arrays = xps.arrays("int8", xps.array_shapes(max_dims=2), unique=True)
    assert isinstance(arrays, st.SearchStrategy)
    assert repr(arrays) == "arrays('int8', array_shapes(max_dims=2), unique=True)"
    assert (xps.name, xps.api_version) == ("numpy", np.__array_api_version__)


def test_foreign_strategies_serve_as_every_argument(hypothesis_runner):
    arrays = xps.arrays(
        st.sampled_from(["int16", np.float32]),
        st.shared(st.integers(0, 40) | st.just((30, 30))),
        elements=st.integers(1, 9),
        fill=st.just(-1),
    )
    for x in hypothesis_runner.examples(st.one_of(arrays, st.builds(np.copy, arrays))):
        assert set(x.flat) <= {-1, *range(1, 10)}
    distinct = xps.arrays("int8", 20, elements=st.integers(0, 99), fill=st.nothing(), unique=True)
    assert all(len(set(x)) == 20 for x in hypothesis_runner.examples(distinct, 10))
    holes = xps.arrays("float32", 20, fill=st.just(math.nan), unique=True)
    assert np.isnan(hypothesis_runner.minimal(holes)).all()


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (xps.arrays("int7", 1), '"int7" is not a dtype'),
        (xps.arrays(None, 1), "dtype=None is not a dtype of numpy"),
        (xps.arrays("bfloat16", 1), "numpy does not have bfloat16"),
        (xps.arrays("int8", [2]), r"shape=\[2\] is not a shape"),
        (xps.arrays("int8", (-1,)), "is not a shape"),
        (xps.arrays("int8", (10**6, 10**6)), "past the limit"),
        (xps.arrays("int8", 1, elements=3), "elements=3 is not a strategy"),
        (xps.arrays("int8", 1, elements={"least": 0}), "least"),
        (xps.arrays("int8", 1, elements=xpcheck.just(300)), "300 cannot be stored as int8"),
        (xps.arrays("float32", 1, elements=xpcheck.just(0.1)), "0.1 cannot be stored"),
        (xps.arrays("int8", 1, elements=xpcheck.just("a")), "is no number"),
        (xps.arrays("int8", 2, fill=xpcheck.just(1), unique=True), "fill it with NaN"),
        (xps.arrays("int8", 257, unique=True), "only 256 int8 values"),
        (xps.from_dtype("int8", min_value=200), "no int8 lies in"),
        (xps.from_dtype("int8", min_value="a"), "is no number"),
        (xps.from_dtype("float32", min_value=0, allow_nan=True), "contradicts a bound"),
        (xps.from_dtype("float32", min_value=1, allow_subnormal=True), "no subnormal"),
        (xps.integer_dtypes(sizes=12), "12 bits"),
        (xps.integer_dtypes(sizes=()), "no dtype was asked for"),
        (xps.array_shapes(min_dims=33), "dims"),
        (xps.array_shapes(min_side=-1), r"array_shapes\(min_side=-1\) has a wrong argument"),
        (xps.array_shapes(min_side=3, max_side=2), "sides: the range 3..=2 is empty"),
        (xps.valid_tuple_axes("2"), "wrong argument"),
        (xps.broadcastable_shapes((5,), min_dims=1, min_side=2, max_side=3), "broadcasts with"),
        (xps.indices((3,), min_dims=2), "allow new axes"),
    ],
    ids=str,
)
def test_bad_arguments_raise_on_use_and_name_the_cause(runner, strategy, message):
    with pytest.raises(InvalidArgument, match=message):
        runner.examples(strategy)


def test_a_module_with_few_dtypes_warns_once_and_gives_the_rest(runner):
    names = ["asarray", "zeros", "reshape", "finfo", "iinfo", "int32", "int64", "float64"]
    few = types.SimpleNamespace(__name__="few", **{name: getattr(np, name) for name in names})
    some = xpcheck.strategies_namespace(few)
    with pytest.warns(HypothesisWarning, match="int8, int16") as warned:
        assert set(runner.examples(some.integer_dtypes())) == {np.int32, np.int64}
    assert len(warned) == 1
    with pytest.raises(InvalidArgument, match="complex64, complex128"):
        runner.examples(some.complex_dtypes())


def test_the_first_version_has_no_complex_dtypes(runner):
    first = xpcheck.strategies_namespace(np, api_version="2021.12")
    assert not hasattr(first, "complex_dtypes")
    assert np.complex64 not in runner.examples(first.numeric_dtypes(), 100)
    with pytest.raises(InvalidArgument, match=r"2020\.01"):
        xpcheck.strategies_namespace(np, api_version="2020.01")


def test_a_shape_that_no_index_fits_loses_only_its_example(runner):
    shapes = xps.array_shapes(max_dims=1, min_side=0, max_side=1)
    indices = xps.indices(shapes, max_dims=0, allow_ellipsis=False)
    assert set(runner.examples(indices)) <= {0, -1, (0,), (-1,)}
