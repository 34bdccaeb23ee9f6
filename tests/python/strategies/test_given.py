import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.errors import Flaky, InvalidArgument, Unsatisfiable

import xpcheck

xps = xpcheck.strategies_namespace(np)
vectors = xps.arrays("int32", xps.array_shapes(max_dims=1, max_side=9))


@pytest.mark.parametrize("scale", [1, 2])
@xpcheck.given(x=vectors, max_examples=20)
def test_fixtures_and_parameters_reach_the_test(tmp_path, scale, x):
    assert tmp_path.is_dir()
    assert (x * scale).dtype == np.int32


class TestMethods:
    @xpcheck.given(vectors, xpcheck.just(3))
    def test_positional_strategies_fill_the_last_parameters(self, x, three):
        assert (type(self), x.ndim, three) == (TestMethods, 1, 3)


def test_a_failure_is_shrunk_shown_saved_and_tried_first():
    calls, limit = [], 1000

    @xpcheck.given(x=vectors, seed=None)
    def test(x):
        calls.append(x.tolist())
        too_large = (x > limit).any()
        x[...] = 0
        assert not too_large

    for _ in range(2):
        calls.clear()
        with pytest.raises(AssertionError) as failure:
            test()
        assert "x=array([1001], dtype=int32)" in failure.value.__notes__[0]
    assert calls[0] == [1001]
    limit = 2**31 - 1
    test()
    assert not list(Path(".xpcheck/failures").iterdir())


def test_a_saved_failure_of_format_1_opens_and_a_newer_one_is_refused_and_kept():
    calls = []

    @xpcheck.given(x=vectors)
    def test(x):
        calls.append(x.tolist())
        pytest.fail("always")

    with pytest.raises(pytest.fail.Exception):
        test()
    [path] = Path(".xpcheck/failures").iterdir()
    path.write_text(Path(__file__).with_name("failure_format_1.json").read_text())
    calls.clear()
    with pytest.raises(pytest.fail.Exception):
        test()
    assert calls[0] == [7, -1]
    path.write_text('{"format": 2, "choices": 0}')
    with pytest.raises(InvalidArgument, match="format 2"):
        test()
    assert path.exists()


def test_shrinking_keeps_to_the_first_kind_of_error():
    @xpcheck.given(xpcheck.integers(0, 10**6))
    def test(n):
        raise KeyError(n) if n >= 100 else ValueError(n)

    with pytest.raises(KeyError, match="100"):
        test()


@pytest.mark.filterwarnings("error")
def test_assume_discards_examples():
    seen = []

    @xpcheck.given(x=vectors, max_examples=30)
    def test(x):
        assume(x.size > 4)
        seen.append(x.size)

    test()
    assert len(seen) == 30
    assert min(seen) == 5


def test_a_run_that_checks_nothing_fails():
    with pytest.raises(Unsatisfiable, match="nothing was checked"):
        xpcheck.given(vectors)(lambda x: assume(False))()
    with pytest.raises(Unsatisfiable, match="filter"):
        xpcheck.find(vectors.filter(lambda x: False), bool)
    with pytest.raises(InvalidArgument, match="max_examples=0"):
        xpcheck.given(vectors, max_examples=0)(lambda x: None)()


def test_a_flaky_test_is_called_so():
    outcomes = iter([True])

    @xpcheck.given(vectors)
    def test(x):
        assert not next(outcomes, False)

    with pytest.raises(Flaky):
        test()


@pytest.mark.parametrize(
    "strategy",
    [
        st.integers(),
        vectors | st.none(),
        xps.arrays("int8", st.just(2)),
        xps.arrays("int8", 2, elements=st.integers(0, 5)),
        vectors.flatmap(st.just),
    ],
    ids=str,
)
def test_a_foreign_strategy_points_to_hypothesis(strategy):
    with pytest.raises(InvalidArgument, match=r"use hypothesis\.given"):
        xpcheck.given(strategy)(lambda x: None)()


def test_find_gives_none_without_a_match_and_depends_on_the_seed_alone():
    def drawn(seed):
        seen = []
        assert xpcheck.find(vectors, lambda x: seen.append(x.tolist()), 20, seed) is None
        return seen

    assert drawn(1) == drawn(1) != drawn(2)


def test_ctrl_c_stops_a_run_that_calls_no_python_code():
    code = (
        "import numpy, operator, xpcheck\n"
        "values = xpcheck.strategies_namespace(numpy).from_dtype('int8', min_value=1)\n"
        "values.validate(); print(flush=True)\n"
        "xpcheck.find(values, operator.not_, max_examples=10**15)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test run in the background inherits an ignored SIGINT.
    restore = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    with subprocess.Popen([sys.executable, "-c", restore + code], **pipes) as child:
        try:
            child.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.3)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=20)[1]
        finally:
            child.kill()
