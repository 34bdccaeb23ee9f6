"""CPU time per example of the Python interfaces, beside Hypothesis's own strategies.

The floor is the runner's cost for one trivial draw.
"""

import time
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import array_api_strict
import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst
from hypothesis.extra.array_api import make_strategies_namespace

import xpcheck

Strategy = st.SearchStrategy[Any]
Decorator = Callable[[Callable[..., None]], Callable[[], None]]


def seconds_per_example(decorator: Decorator) -> float:
    """The best of three runs."""

    def once() -> float:
        calls = []
        run = decorator(lambda x: calls.append(None))
        start = time.process_time()
        run()
        return (time.process_time() - start) / len(calls)

    return min(once() for _ in range(3))


def under_hypothesis(strategy: Strategy, examples: int) -> float:
    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    return seconds_per_example(lambda test: settings(hypothesis.given(x=strategy)(test)))


def rows() -> Iterator[tuple[str, Strategy, list[Strategy]]]:
    """A name, our strategy, and the same from `extra.array_api` and `extra.numpy`."""
    ours, theirs = xpcheck.strategies_namespace(np), make_strategies_namespace(np)

    def arrays(
        name: str, dtype: str, shape: Any, **options: Any
    ) -> tuple[str, Strategy, list[Strategy]]:
        peers = [it.arrays(dtype, shape, **options) for it in (theirs, npst)]
        return name, ours.arrays(dtype, shape, **options), peers

    for dtype in ["bool", "uint8", "int64", "float32", "complex128"]:
        for side in [3, 70]:
            yield arrays(f"{dtype} {side}x{side}", dtype, (side, side))
    bounds = {"min_value": -1, "max_value": 1}
    for side in [3, 70]:
        yield arrays(f"float64 in -1..1 {side}x{side}", "float64", (side, side), elements=bounds)
    for size in [9, 200]:
        yield arrays(f"unique int32 {size}", "int32", size, unique=True)
    yield (
        "sorted float64 500",
        ours.arrays("float64", 500, sorted=True),
        [npst.arrays("float64", 500).map(np.sort)],
    )
    views = st.sampled_from([np.asarray, np.transpose, np.flip])
    yield (
        "float64 layouts 20x20",
        ours.arrays("float64", (20, 20), layout=True),
        [st.builds(lambda view, x: view(x), views, npst.arrays("float64", (20, 20)))],
    )
    rank = {"min_dims": 5, "max_dims": 7, "max_side": 3}
    yield (
        "any dtype, rank 5 to 7",
        ours.arrays(ours.scalar_dtypes(), ours.array_shapes(**rank)),
        [theirs.arrays(theirs.scalar_dtypes(), theirs.array_shapes(**rank))],
    )
    yield "shapes", ours.array_shapes(**rank), [theirs.array_shapes(**rank)]
    shape = (7, 7, 7, 7)
    yield "indices", ours.indices(shape), [theirs.indices(shape), npst.basic_indices(shape)]
    yield (
        "3 broadcastable shapes",
        ours.mutually_broadcastable_shapes(3),
        [theirs.mutually_broadcastable_shapes(3)],
    )
    factors = npst.arrays("float64", (8, 8), elements=bounds)
    yield (
        "positive-definite 8x8",
        ours.matrices("float64", (8, 8), positive_definite=True),
        [factors.map(lambda x: x @ x.T + np.eye(8))],
    )
    yield (
        "array-api-strict float32 20x20",
        xpcheck.strategies_namespace(array_api_strict).arrays("float32", (20, 20)),
        [make_strategies_namespace(array_api_strict).arrays("float32", (20, 20))],
    )


def compare_against_a_hypothesis_test() -> tuple[float, float]:
    """`compare`, and the test with a fixed tolerance that it replaces."""

    def function(xp: Any, x: Any) -> Any:
        return xp.sum(x * x, axis=-1)

    def by_hand(x: Any) -> None:
        other = function(array_api_strict, array_api_strict.asarray(x))
        np.testing.assert_allclose(np.asarray(other), function(np, x), rtol=1e-5)

    arrays = xpcheck.strategies_namespace(np).arrays("float32", (20, 20))
    start = time.process_time()
    done = xpcheck.compare(function, arrays, backends=[np, array_api_strict], max_examples=2000)
    ours = (time.process_time() - start) / done.examples
    with np.errstate(all="ignore"):
        peer = npst.arrays("float32", (20, 20)).map(by_hand)
        return ours, under_hypothesis(peer, 100)


def finding_and_shrinking(side: int) -> tuple[float, float, float]:
    """Seconds to the smallest counterexample: for the peer, under its runner, and under ours."""

    def fails(x: Any) -> bool:
        return bool(((x >= 5000) & (x <= 6000)).any())

    def seconds(find: Callable[[int], Any]) -> float:
        start = time.process_time()
        assert all(fails(find(seed)) for seed in range(5))
        return (time.process_time() - start) / 5

    def in_hypothesis(strategy: Strategy) -> float:
        settings = hypothesis.settings(max_examples=2000, database=None)
        return seconds(
            lambda seed: hypothesis.find(strategy, fails, settings=settings, random=Random(seed))
        )

    bounds = {"min_value": 0, "max_value": 10_000}
    ours = xpcheck.strategies_namespace(np).arrays("int32", (side, side), elements=bounds)
    theirs = npst.arrays("int32", (side, side), elements=bounds)
    native = seconds(lambda seed: xpcheck.find(ours, fails, seed=seed))
    return in_hypothesis(theirs), in_hypothesis(ours), native


def main() -> None:
    under_hypothesis(st.integers(), 50)
    floor = under_hypothesis(st.integers(), 500)
    print("| Strategy | Best peer | `hypothesis.given` | Over the floor | `xpcheck.given` |")
    print("|---|---|---|---|---|")
    for name, ours, peers in rows():
        peer = min(under_hypothesis(peer, 100) for peer in peers)
        mixed = under_hypothesis(ours, 300)
        native = seconds_per_example(xpcheck.given(x=ours, max_examples=5000))
        ratios = f"{peer / mixed:.1f}x | {mixed / floor:.1f}x | {peer / native:.0f}x"
        print(f"| {name} | {peer * 1e6:.0f} µs | {ratios} |")
    for side in [30, 300]:
        peer, mixed, native = finding_and_shrinking(side)
        ratios = f"{peer / mixed:.1f}x | | {peer / native:.0f}x"
        print(f"| find and shrink {side}x{side} | {peer * 1e3:.0f} ms | {ratios} |")
    compared, by_hand = compare_against_a_hypothesis_test()
    print(f"\nThe floor is {floor * 1e6:.0f} µs.")
    print(f"compare takes {compared * 1e6:.0f} µs per example: {by_hand / compared:.0f}x faster.")


if __name__ == "__main__":
    main()
