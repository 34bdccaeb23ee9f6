"""Tests and searches on the Rust engine."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import inspect
import os
import secrets
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from hypothesis.errors import Flaky, InvalidArgument, UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy

from xpcheck import _native
from xpcheck._strategy import require_ours, tuples

T = TypeVar("T")

FAILURES = Path(".xpcheck", "failures")


@contextlib.contextmanager
def running(max_examples: int, seed: int | None) -> Iterator[int]:
    """Checks the settings of a run, and gives its seed."""
    if not isinstance(max_examples, int) or max_examples < 1:
        raise InvalidArgument(f"max_examples={max_examples!r} would check nothing; use 1 or more")
    if not isinstance(seed, int | None):
        raise InvalidArgument(f"seed={seed!r} is no seed; use an integer, or None for a random one")
    with warnings.catch_warnings():
        # `assume` takes any runner but Hypothesis's own for no test at all.
        warnings.filterwarnings("ignore", "Using `(assume|reject)` outside a property-based test")
        yield secrets.randbits(32) if seed is None else seed % 2**64


def find(
    strategy: SearchStrategy[T],
    predicate: Callable[[T], Any],
    max_examples: int = 256,
    seed: int | None = 0,
) -> T | None:
    """The smallest value of a strategy for which the predicate is true, or None."""
    with running(max_examples, seed) as seed:
        found = _native.search(require_ours(strategy).make, predicate, max_examples, seed, None)
    return None if found is None else found[0]


def given(
    *strategies: SearchStrategy[Any],
    max_examples: int = 256,
    seed: int | None = 0,
    **named: SearchStrategy[Any],
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Runs a test on examples of the strategies, and shrinks the first that fails.

    Positional strategies fill the test's last parameters; the others are left to pytest. A failure
    is saved under `.xpcheck/` and tried first in the next run. `seed=None` picks a random seed.
    """

    def decorate(test: Callable[..., None]) -> Callable[..., None]:
        signature = inspect.signature(test)
        drawn = _assign(test, signature, strategies, named)
        others = [it for it in signature.parameters.values() if it.name not in drawn]
        outer = signature.replace(parameters=others)

        @functools.wraps(test)
        def run(*args: Any, **kwargs: Any) -> None:
            __tracebackhide__ = True
            fixed = {**dict(zip(outer.parameters, args, strict=False)), **kwargs}
            outer.bind(*args, **kwargs)
            with running(max_examples, seed) as chosen:
                _check(test, fixed, drawn, max_examples, chosen)

        run.__signature__ = outer  # type: ignore[attr-defined]
        return run

    return decorate


def _assign(
    test: Callable[..., None],
    signature: inspect.Signature,
    strategies: tuple[SearchStrategy[Any], ...],
    named: dict[str, SearchStrategy[Any]],
) -> dict[str, SearchStrategy[Any]]:
    """The strategy for each parameter that gets one."""
    name, parameters = test.__name__, signature.parameters.values()
    if inspect.iscoroutinefunction(test) or inspect.isgeneratorfunction(test):
        raise InvalidArgument(f"calling {name} would not run its body; make it a plain function")
    if not strategies and not named:
        raise InvalidArgument(f"given has no strategy for {name}; pass at least one")
    takes_any = any(it.kind is it.VAR_KEYWORD for it in parameters)
    if not takes_any and (unknown := named.keys() - signature.parameters):
        raise InvalidArgument(f"{name} has no parameter {min(unknown)}; it takes {signature}")
    free = [it.name for it in parameters if it.kind is it.POSITIONAL_OR_KEYWORD]
    free = [parameter for parameter in free if parameter not in named]
    if len(strategies) > len(free):
        raise InvalidArgument(f"{len(strategies)} strategies are too many for {name}{signature}")
    return {**dict(zip(free[len(free) - len(strategies) :], strategies, strict=True)), **named}


def _check(
    test: Callable[..., None],
    fixed: dict[str, Any],
    drawn: dict[str, SearchStrategy[Any]],
    max_examples: int,
    seed: int,
) -> None:
    __tracebackhide__ = True
    make = tuples(*map(require_ours, drawn.values())).make
    # `pytest.fail` and an unmet `pytest.raises` are failures, though no `Exception`.
    pytest = sys.modules.get("pytest")
    failures = (Exception, pytest.fail.Exception) if pytest else (Exception,)
    latest: list[BaseException] = []

    def fails(values: tuple[Any, ...]) -> bool:
        try:
            test(**fixed, **dict(zip(drawn, values, strict=True)))
        except UnsatisfiedAssumption:
            raise
        except failures as error:
            # Shrinking must not slip from one fault to another.
            if not latest or type(error) is type(latest[0]):
                latest[:] = [error]
                return True
        return False

    found = _native.search(make, fails, max_examples, seed, _failure_path(test))
    if found is None:
        return
    values, unsaved = found
    arguments = "".join(f"    {key}={it!r},\n" for key, it in zip(drawn, values, strict=True))
    note = f"Falsifying example: {test.__name__}(\n{arguments})\nFound with seed={seed}."
    if unsaved:
        note += f" It could not be saved: {unsaved}"
    with contextlib.suppress(UnsatisfiedAssumption):
        if fails(values):
            latest[0].add_note(note)
            raise latest[0]
    raise Flaky(f"the test failed once, then passed on the same values.\n{note}") from latest[0]


def _failure_path(test: Callable[..., None]) -> Path:
    # The variable tells the cases of a parametrized test apart.
    case = os.environ.get("PYTEST_CURRENT_TEST", "")
    key = hashlib.sha256(f"{test.__module__}.{test.__qualname__} {case}".encode()).hexdigest()
    return FAILURES.absolute() / f"{key[:24]}.json"
