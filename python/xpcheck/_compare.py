"""A user's own function on several backends, or against a trusted function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import SearchStrategy

from xpcheck import _native
from xpcheck._given import running
from xpcheck._strategy import require_ours, tuples


class Mismatch(AssertionError):
    """Two sides of `compare` differ by more than rounding can explain."""


class Comparison(NamedTuple):
    """What a `compare` that found no mismatch has checked."""

    examples: int
    judged: int
    unjudged: int


def compare(
    function: Callable[..., Any],
    *strategies: SearchStrategy[Any],
    backends: Sequence[Any] = ("numpy", "torch"),
    reference: Callable[..., Any] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    max_examples: int = 256,
    seed: int | None = 0,
) -> Comparison:
    """Runs `function(xp, *values)` on each backend, with the same bits, and compares the answers.

    `backends` are names or modules. `reference(xp, *values)` is a trusted function, which runs on
    the first of them. Differences that rounding or inherent overflow explains are no mismatch,
    unless `rtol` or `atol` sets a tolerance instead. Raises `Mismatch` with the shrunk input.
    """
    __tracebackhide__ = True
    if isinstance(backends, str) or not isinstance(backends, Sequence):
        raise InvalidArgument(f"backends={backends!r} is no list; write [{backends!r}]")
    make = tuples(*map(require_ours, strategies)).make
    tolerance = None if rtol is None and atol is None else (rtol or 0.0, atol or 0.0)
    with running(max_examples, seed) as seed:
        *counts, mismatch = _native.compare(
            function, make, backends, reference, tolerance, max_examples, seed
        )
    if mismatch is not None:
        raise Mismatch(f"{mismatch}\nFound with seed={seed}.")
    return Comparison(*counts)
