"""The strategy class that runs under Hypothesis's runner and under ours, and its combinators."""

from __future__ import annotations

import functools
import inspect
import zlib
from collections.abc import Callable, Sequence
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from hypothesis.errors import InvalidArgument, UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy

from xpcheck import _native

T = TypeVar("T")
U = TypeVar("U")
T_co = TypeVar("T_co", covariant=True)
P = ParamSpec("P")

# Makes one value from Hypothesis's `data`, or from our engine if that is None.
Make = Callable[[Any], T]

# Enough that an array of filtered elements is seldom discarded.
FILTER_TRIES = 20


class Strategy(SearchStrategy[T_co]):
    """A Hypothesis strategy that `xpcheck.given` and `xpcheck.find` can run too."""

    def __init__(
        self,
        kind: str,
        describe: Callable[[], str],
        prepare: Callable[[], Make[T_co]],
        twin: SearchStrategy[T_co] | None = None,
    ) -> None:
        super().__init__()
        self._kind = kind
        self._describe = describe
        self._prepare = prepare
        # Hypothesis's own form of a combinator, which its shrinker knows best.
        self._twin = twin
        self._make: Make[T_co] | None = None

    @property
    def make(self) -> Make[T_co]:
        """The function behind the strategy. Its first use checks the arguments."""
        if self._make is None:
            self._make = self._prepare()
        return self._make

    def __repr__(self) -> str:
        return self._describe()

    def calc_label(self) -> int:
        # Hypothesis copies choices between draws of one label, which is wasted between two kinds.
        return zlib.crc32(self._kind.encode())

    def do_validate(self) -> None:
        if self._twin is None:
            _ = self.make
        else:
            self._twin.validate()

    def do_draw(self, data: Any) -> T_co:
        if self._twin is None:
            return self.make(data)
        value: T_co = data.draw(self._twin)
        return value

    def map(self, pack: Callable[[T_co], U]) -> Strategy[U]:
        def prepare() -> Make[U]:
            make = self.make
            return lambda data: pack(make(data))

        return self._derived("map", pack, prepare, super().map(pack))

    def filter(self, condition: Callable[[T_co], Any]) -> Strategy[T_co]:  # type: ignore[override]
        def make(data: Any) -> T_co:
            for _ in range(FILTER_TRIES):
                if condition(value := draw(self, data)):
                    return value
            raise UnsatisfiedAssumption(f"no value of {self!r} passed the filter")

        def prepare() -> Make[T_co]:
            self.validate()
            return make

        # No twin: Hypothesis's own filter would call this method again, without end.
        return self._derived("filter", condition, prepare, None)

    def flatmap(self, expand: Callable[[T_co], SearchStrategy[U]]) -> Strategy[U]:
        def make(data: Any) -> U:
            return draw(expand(draw(self, data)), data)

        return self._derived("flatmap", expand, lambda: make, super().flatmap(expand))

    def _derived(
        self,
        method: str,
        function: object,
        prepare: Callable[[], Make[U]],
        twin: SearchStrategy[U] | None,
    ) -> Strategy[U]:
        def describe() -> str:
            return f"{self!r}.{method}({getattr(function, '__name__', None) or repr(function)})"

        return Strategy(f"{self._kind}.{method}", describe, prepare, twin)

    def __or__(self, other: SearchStrategy[U]) -> Strategy[T_co | U]:
        twin = super().__or__(other)
        options = [*getattr(self, "_options", [self]), *getattr(other, "_options", [other])]

        def prepare() -> Make[T_co | U]:
            choose = sampled_from([require_ours(option) for option in options]).make
            return lambda data: draw(choose(data), data)

        either: Strategy[T_co | U] = Strategy("|", lambda: f"{self!r} | {other!r}", prepare, twin)
        # Kept flat, so that each of `a | b | c` is as likely as the next.
        either._options = options  # type: ignore[attr-defined]
        return either


def require_ours(strategy: SearchStrategy[T]) -> Strategy[T]:
    """The strategy itself if our engine can run it."""
    if isinstance(strategy, Strategy):
        return strategy
    if not isinstance(strategy, SearchStrategy):
        raise InvalidArgument(f"{strategy!r} is not a strategy; wrap a value in xpcheck.just")
    raise InvalidArgument(
        f"{strategy!r} is a strategy of Hypothesis's own, which xpcheck's engine cannot run; "
        "use hypothesis.given, which runs both kinds"
    )


def draw(strategy: SearchStrategy[T], data: Any) -> T:
    """One value of a strategy, under either runner."""
    value: T = _native.span(require_ours(strategy).make) if data is None else data.draw(strategy)
    return value


def _describe_call(name: str, args: Sequence[object], kwargs: dict[str, object]) -> str:
    parts = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
    return f"{name}({', '.join(parts)})"


def _checked(
    describe: Callable[[], str], function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """Calls a function, and reports an argument of the wrong type or range as Hypothesis does."""
    try:
        return function(*args, **kwargs)
    except InvalidArgument:
        raise
    except (TypeError, OverflowError) as error:
        raise InvalidArgument(f"{describe()} has a wrong argument: {error}") from error


def defines_strategy(prepare: Callable[P, Make[T]]) -> Callable[P, Strategy[T]]:
    """Turns a function that checks its arguments into one that does so on first use."""
    signature = inspect.signature(prepare)
    is_method = "self" in signature.parameters

    @functools.wraps(prepare)
    def strategy(*args: P.args, **kwargs: P.kwargs) -> Strategy[T]:
        def describe() -> str:
            return _describe_call(prepare.__name__, args[is_method:], kwargs)

        def checked() -> Make[T]:
            return _checked(describe, prepare, *args, **kwargs)

        return Strategy(prepare.__name__, describe, checked)

    strategy.__signature__ = signature.replace(return_annotation=Strategy)  # type: ignore[attr-defined]
    return strategy


def dependent(build: Callable[..., Make[T]], *arguments: object) -> Make[T]:
    """`build(*arguments)`, where each strategy among them is drawn anew for every value."""
    if not any(isinstance(argument, SearchStrategy) for argument in arguments):
        return build(*arguments)

    def make(data: Any) -> T:
        values = [draw(it, data) if isinstance(it, SearchStrategy) else it for it in arguments]
        return _checked(lambda: f"the draw {values}", build, *values)(data)

    return make


class Draw(Protocol):
    """The first argument of a `composite` function."""

    def __call__(self, strategy: SearchStrategy[T], /) -> T: ...


def composite(function: Callable[Concatenate[Draw, P], T]) -> Callable[P, Strategy[T]]:
    """Makes a strategy of a function that calls `draw(strategy)`, like Hypothesis's `composite`.

    The values drawn shrink together, and the strategy works under both runners.
    """

    @functools.wraps(function)
    def strategy(*args: P.args, **kwargs: P.kwargs) -> Strategy[T]:
        def make(data: Any) -> T:
            return function(functools.partial(draw, data=data), *args, **kwargs)

        name = function.__name__
        return Strategy(name, lambda: _describe_call(name, args, kwargs), lambda: make)

    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())[1:]
    strategy.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return strategy


@defines_strategy
def just(value: T) -> Make[T]:
    """Always this value."""
    return lambda _: value


@defines_strategy
def integers(min_value: int, max_value: int) -> Make[int]:
    """Integers between two bounds, both included. They shrink toward zero."""
    return _native.integers(min_value, max_value)


@defines_strategy
def sampled_from(elements: Sequence[T]) -> Make[T]:
    """One of the elements. It shrinks toward the first."""
    options = list(elements)
    if not options:
        raise InvalidArgument("sampled_from has nothing to sample; give at least one element")
    position = _native.integers(0, len(options) - 1)
    return lambda data: options[position(data)]


@defines_strategy
def tuples(*strategies: SearchStrategy[Any]) -> Make[tuple[Any, ...]]:
    """One value of each strategy."""
    return lambda data: tuple([draw(strategy, data) for strategy in strategies])
