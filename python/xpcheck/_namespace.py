"""The strategies of one array library, under the names of `hypothesis.extra.array_api`."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, NoReturn

from hypothesis.errors import HypothesisWarning, InvalidArgument, UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy

from xpcheck import _native
from xpcheck._strategy import Make, Strategy, defines_strategy, dependent, draw

Shape = tuple[int, ...]
ShapeLike = int | Shape | SearchStrategy[Any]
Sizes = int | Sequence[int]

VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12", "draft")
MAX_DIMS = 32
NO_LIMITS = dict.fromkeys(
    [
        *("min_value", "max_value", "exclude_min", "exclude_max"),
        *("allow_nan", "allow_infinity", "allow_subnormal"),
    ]
)


class BroadcastableShapes(NamedTuple):
    """The shapes of several operands, and that of their result."""

    input_shapes: tuple[Shape, ...]
    result_shape: Shape


def _shape(shape: object, *, or_length: bool = False) -> Shape:
    sides = (shape,) if or_length and isinstance(shape, Integral) else shape
    if isinstance(sides, tuple) and all(isinstance(it, int | Integral) for it in sides):
        converted = tuple(map(int, sides))
        if min(converted, default=0) >= 0:
            return converted
    raise InvalidArgument(f"shape={shape!r} is not a shape; use a tuple of integers from 0 up")


def _named(make: Make[tuple[tuple[Shape, ...], Shape]]) -> Make[BroadcastableShapes]:
    return lambda data: BroadcastableShapes(*make(data))


def _discard(reason: str, _data: object) -> NoReturn:
    raise UnsatisfiedAssumption(reason)


def _maker(strategy: object, name: str) -> Make[Any]:
    """The function behind `elements` or `fill`. That of `from_dtype` fills arrays in bulk."""
    if not isinstance(strategy, SearchStrategy):
        raise InvalidArgument(f"{name}={strategy!r} is not a strategy; wrap a value in just")
    strategy.validate()
    if isinstance(strategy, Strategy) and isinstance(strategy._make, _native.Values):
        return strategy._make
    return functools.partial(draw, strategy)


class Namespace:
    """Strategies for one array library. `strategies_namespace` makes one.

    Wherever a `dtype` or a `shape` is asked for, a strategy for one serves too.
    """

    def __init__(self, arrays: _native.Arrays, api_version: str | None) -> None:
        self._arrays = arrays
        self.xp = arrays.module
        self.name: str = getattr(self.xp, "__name__", arrays.name)
        self.api_version = api_version or arrays.api_version or VERSIONS[-2]
        if self.api_version not in VERSIONS:
            raise InvalidArgument(
                f"api_version={self.api_version!r} is no version of the standard that xpcheck "
                f"knows; pass one of {VERSIONS}"
            )

    def __repr__(self) -> str:
        return f"strategies_namespace({self.name}, api_version={self.api_version!r})"

    def _dtypes(self, group: str, sizes: Sizes | None = None) -> Make[Any]:
        listed = [sizes] if isinstance(sizes, int) else sizes
        make, missing = self._arrays.dtypes(group, listed, self.api_version != "2021.12")
        if missing:
            message = f"Array module {self.name} does not have the following dtypes: {missing}"
            warnings.warn(message, HypothesisWarning, stacklevel=2)
        return make

    @defines_strategy
    def scalar_dtypes(self) -> Make[Any]:
        """The standard's 13 dtypes. They shrink toward bool."""
        return self._dtypes("scalar")

    @defines_strategy
    def boolean_dtypes(self) -> Make[Any]:
        """Just the boolean dtype."""
        return self._dtypes("boolean")

    @defines_strategy
    def numeric_dtypes(self) -> Make[Any]:
        """Integer, floating and complex dtypes."""
        return self._dtypes("numeric")

    @defines_strategy
    def real_dtypes(self) -> Make[Any]:
        """Integer and floating dtypes."""
        return self._dtypes("real")

    @defines_strategy
    def integer_dtypes(self, *, sizes: Sizes = (8, 16, 32, 64)) -> Make[Any]:
        """Signed integer dtypes of these sizes in bits."""
        return self._dtypes("integer", sizes)

    @defines_strategy
    def unsigned_integer_dtypes(self, *, sizes: Sizes = (8, 16, 32, 64)) -> Make[Any]:
        """Unsigned integer dtypes of these sizes in bits."""
        return self._dtypes("unsigned_integer", sizes)

    @defines_strategy
    def floating_dtypes(self, *, sizes: Sizes = (32, 64)) -> Make[Any]:
        """Real floating dtypes of these sizes in bits; 16 gives float16 and bfloat16."""
        return self._dtypes("floating", sizes)

    @defines_strategy
    def complex_dtypes(self, *, sizes: Sizes = (64, 128)) -> Make[Any]:
        """Complex dtypes of these sizes in bits."""
        return self._dtypes("complex", sizes)

    @defines_strategy
    def promotable_dtypes(self) -> Make[tuple[Any, Any]]:
        """Pairs of dtypes that the standard promotes with each other."""
        return self._dtypes("promotable")

    @defines_strategy
    def from_dtype(
        self,
        dtype: Any,
        *,
        min_value: float | None = None,
        max_value: float | None = None,
        allow_nan: bool | None = None,
        allow_infinity: bool | None = None,
        allow_subnormal: bool | None = None,
        exclude_min: bool | None = None,
        exclude_max: bool | None = None,
    ) -> Make[Any]:
        """Python scalars that a dtype holds exactly. They shrink toward zero.

        Bounds are rounded inward, and hold for both parts of a complex number.
        The other keywords are ignored for integer dtypes.
        """
        limits = {
            "min_value": min_value,
            "max_value": max_value,
            "allow_nan": allow_nan,
            "allow_infinity": allow_infinity,
            "allow_subnormal": allow_subnormal,
            "exclude_min": exclude_min,
            "exclude_max": exclude_max,
        }
        return dependent(self._arrays.values, dtype, limits)

    @defines_strategy
    def arrays(
        self,
        dtype: Any,
        shape: ShapeLike,
        *,
        elements: Mapping[str, Any] | SearchStrategy[Any] | None = None,
        fill: SearchStrategy[Any] | None = None,
        unique: bool = False,
        sorted: bool = False,
        layout: bool = False,
    ) -> Make[Any]:
        """Dense arrays, fresh and writable. They shrink toward a small shape and zeros.

        `elements` is a strategy, or keywords for `from_dtype`. One value of `fill` covers most of
        each array; with `unique` only NaN may. `sorted` arrays rise in row-major order. With
        `layout` they also come as transposed, stepped, reversed, offset and read-only broadcast
        views, and in chunks.
        """
        limits = {**NO_LIMITS, **elements} if isinstance(elements, Mapping) else NO_LIMITS
        if unknown := limits.keys() - NO_LIMITS:
            raise InvalidArgument(f"elements has the keys {unknown}; use those of {[*NO_LIMITS]}")
        is_bulk = elements is None or isinstance(elements, Mapping)
        drawn = None if is_bulk else _maker(elements, "elements")
        filling = None if fill is None else _maker(fill, "fill")
        each = fill is not None and fill.is_empty

        def build(dtype: Any, shape: object) -> Make[Any]:
            return self._arrays.arrays(
                dtype,
                _shape(shape, or_length=True),
                drawn or self._arrays.values(dtype, limits),
                None if each else filling,
                each=each,
                unique=bool(unique),
                sorted=sorted,
                layout=layout,
            )

        return dependent(build, dtype, shape)

    @defines_strategy
    def matrices(
        self,
        dtype: Any,
        shape: ShapeLike,
        *,
        symmetric: bool = False,
        hermitian: bool = False,
        lower_triangular: bool = False,
        upper_triangular: bool = False,
        positive_definite: bool = False,
        invertible: bool = False,
        max_condition: float | None = None,
    ) -> Make[Any]:
        """Finite matrices with a structure, stacked along any axes before the last two.

        `max_condition` bounds the condition number of the entries as rounded to the dtype.
        """
        constraints = {
            "symmetric": symmetric,
            "hermitian": hermitian,
            "lower_triangular": lower_triangular,
            "upper_triangular": upper_triangular,
            "positive_definite": positive_definite,
            "invertible": invertible,
            "max_condition": max_condition,
        }
        return dependent(
            lambda dtype, shape: self._arrays.matrices(dtype, _shape(shape), constraints),
            dtype,
            shape,
        )

    @defines_strategy
    def array_shapes(
        self,
        *,
        min_dims: int = 1,
        max_dims: int | None = None,
        min_side: int = 1,
        max_side: int | None = None,
        max_size: int | None = None,
    ) -> Make[Shape]:
        """Shapes of at most `max_size` elements. They shrink toward few, short axes.

        The maxima default to `min_dims + 2` and `min_side + 5`.
        """
        dims = (min_dims, min(min_dims + 2, MAX_DIMS) if max_dims is None else max_dims)
        sides = (min_side, min_side + 5 if max_side is None else max_side)
        return _native.array_shapes(dims, sides, max_size)

    @defines_strategy
    def reshape_targets(
        self, shape: ShapeLike, *, min_dims: int = 0, max_dims: int | None = None
    ) -> Make[Shape]:
        """Shapes with as many elements as `shape`."""
        dims = (min_dims, max_dims)
        return dependent(lambda shape: _native.reshape_targets(_shape(shape), dims), shape)

    @defines_strategy
    def broadcastable_shapes(
        self,
        shape: ShapeLike,
        *,
        min_dims: int = 0,
        max_dims: int | None = None,
        min_side: int = 1,
        max_side: int | None = None,
        one_way: bool = False,
    ) -> Make[Shape]:
        """Shapes that broadcast with `shape`, or with `one_way` to it.

        The maxima default to two more than its rank and its longest side.
        """
        limits = (min_dims, max_dims), (min_side, max_side), one_way
        return dependent(lambda shape: _native.broadcastable_shapes(_shape(shape), *limits), shape)

    @defines_strategy
    def mutually_broadcastable_shapes(
        self,
        num_shapes: int,
        *,
        base_shape: Shape = (),
        min_dims: int = 0,
        max_dims: int | None = None,
        min_side: int = 1,
        max_side: int | None = None,
    ) -> Make[BroadcastableShapes]:
        """Shapes that broadcast with each other and with `base_shape`, and their result."""
        limits = (min_dims, max_dims), (min_side, max_side)
        base = _shape(base_shape)
        return _named(_native.mutually_broadcastable_shapes(num_shapes, base, *limits))

    @defines_strategy
    def signature_shapes(
        self,
        signature: str,
        *,
        min_dims: int = 0,
        max_dims: int | None = None,
        min_side: int = 1,
        max_side: int | None = None,
    ) -> Make[BroadcastableShapes]:
        """Operand shapes for a signature such as `(n?,k),(k,m?)->(n?,m?)`, and their result.

        `min_dims` and `max_dims` count the batch axes in front.
        """
        limits = (min_dims, max_dims), (min_side, max_side)
        return _named(_native.signature_shapes(signature, *limits))

    @defines_strategy
    def axes(self, ndim: int) -> Make[int]:
        """One axis of an array with `ndim` axes, negative ones too."""
        return _native.axes(ndim)

    @defines_strategy
    def valid_tuple_axes(
        self, ndim: int, *, min_size: int = 0, max_size: int | None = None
    ) -> Make[tuple[int, ...]]:
        """Tuples of axes, negative ones too, with each axis at most once."""
        return _native.valid_tuple_axes(ndim, (min_size, max_size))

    @defines_strategy
    def permutations(self, ndim: int) -> Make[tuple[int, ...]]:
        """Orders of the axes. They shrink toward the identity."""
        return _native.permutations(ndim)

    @defines_strategy
    def slices(self, side: int) -> Make[slice]:
        """Slices of an axis of length `side`, within the standard's bounds."""
        return _native.slices(side)

    @defines_strategy
    def indices(
        self,
        shape: ShapeLike,
        *,
        min_dims: int = 0,
        max_dims: int | None = None,
        allow_newaxis: bool = False,
        allow_ellipsis: bool = True,
    ) -> Make[Any]:
        """Indices of integers, slices, an ellipsis and new axes, for an array of `shape`.

        `min_dims` and `max_dims` count the axes of the result.
        """

        def build(shape: object) -> Make[Any]:
            sides = _shape(shape)
            if max_dims is not None and 0 <= max_dims < sides.count(0):
                # Tests written for Hypothesis count on losing only this example.
                return functools.partial(_discard, f"no integer indexes an empty axis of {sides}")
            return _native.indices(sides, (min_dims, max_dims), allow_newaxis, allow_ellipsis)

        return dependent(build, shape)

    @defines_strategy
    def integer_array_indices(
        self, shape: ShapeLike, *, result_shape: ShapeLike | None = None, dtype: Any = "int64"
    ) -> Make[tuple[Any, ...]]:
        """One integer array for each axis of `shape`; indexing with them gives `result_shape`."""

        def build(shape: object, result: object, dtype: Any) -> Make[tuple[Any, ...]]:
            result = _shape(result, or_length=True)
            return self._arrays.integer_array_indices(_shape(shape), result, dtype)

        result = self.array_shapes(max_side=4) if result_shape is None else result_shape
        return dependent(build, shape, result, dtype)

    @defines_strategy
    def boolean_masks(
        self, shape: ShapeLike, *, min_dims: int = 0, max_dims: int | None = None
    ) -> Make[Any]:
        """Boolean arrays that cover the first axes of `shape`, or all of them."""
        dims = (min_dims, max_dims)
        return dependent(lambda shape: self._arrays.boolean_masks(_shape(shape), dims), shape)


class _Namespace2021(Namespace):
    """The first version of the standard has no complex numbers."""

    @property
    def complex_dtypes(self) -> Any:
        raise AttributeError("complex_dtypes needs api_version='2022.12' or later")


def strategies_namespace(
    xp: Any,
    api_version: str | None = None,
    device: Any = None,
    *,
    allow_subnormal: bool | None = None,
) -> Namespace:
    """The strategies for an array module, or for a backend's name such as "torch".

    `api_version` defaults to the module's own. Arrays are made on `device`. Subnormal floats
    appear unless the module flushes them or `allow_subnormal` is false.
    """
    arrays = _native.Arrays(xp, device, allow_subnormal)
    is_first = (api_version or arrays.api_version) == "2021.12"
    return (_Namespace2021 if is_first else Namespace)(arrays, api_version)


make_strategies_namespace = strategies_namespace
