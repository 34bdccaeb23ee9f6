"""Users' own backends and ops."""

import functools
import inspect
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, TypeVar, overload

from xpcheck import _native

#: An array, a scalar or nested sequences. The implementation gets an array.
ArrayLike = Annotated[Any, "ArrayLike"]
#: An array of the backend, and nothing else.
Array = Annotated[Any, "Array"]
#: An array, or a tuple of them, that receives the result. The implementation never sees it.
OutArray = Annotated[Any, "OutArray"]

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)


def register_backend(name: str, module: str | None = None, **fields: Any) -> None:
    """Gives a library a name, and says how it differs from the standard.

    `module` defaults to `name`. The fields are those of the built-in adapters, such as
    `functions={"concat": "xp.concatenate"}` and `wait="x.block_until_ready()"`. Code is given
    as source text, so that reproducers can repeat it.
    """

    def refuse(value: object) -> None:
        raise TypeError(f"backend {name!r}: {value!r} is not text; give code as its source")

    given = {key: value for key, value in fields.items() if value is not None}
    text = json.dumps({**given, "name": name, "module": module or name}, default=refuse)
    _native.register_backend(text, _calling_plugin())


@overload
def register_op(function: F, /, **options: Any) -> F: ...
@overload
def register_op(**options: Any) -> Callable[[F], F]: ...
def register_op(function: Function | None = None, /, **options: Any) -> Any:
    """Registers `function(xp, ...)` as an op, for `fuzz`, `bench`, `coverage` and `bind_op`.

    Parameters annotated `ArrayLike`, `Array` or `OutArray` take arrays. The options:

    - `name`: the function's by default.
    - `backends`: a callable for each backend, by name, that needs its own. It takes `xp` and
      the same parameters, without the `OutArray`.
    - `only`: whether the backends that `backends` does not name lack the op.
    - `reference`, `reference_backend`: the trusted callable and where it runs; by default the
      function itself, on NumPy.
    - `dtypes`: the names of the dtypes of its arrays; by default float32 and float64.
    - `shapes`: a signature such as `"(m,n),(n)->(m)"`; by default the arrays broadcast.
    - `bounds`: the least and the greatest element; by default any value, NaN included.
    - `choices`: the values to try for each other parameter, by name.
    """
    plugin = _calling_plugin()

    def register(function: F) -> F:
        _native.register_op({"plugin": plugin, **_declare(function, **options)})
        return function

    return register if function is None else register(function)


def bind_op(name: str, backend: Any) -> Function:
    """A built-in or registered op as a function, on a backend given by name or as a module.

    It converts `ArrayLike` arguments, checks `Array` ones, and writes the result to `out`,
    whether or not the library has `out` itself.
    """
    return _native.bind_op(name, backend)


def load_plugin(plugin: str | os.PathLike[str]) -> None:
    """Imports a module by name, or a `.py` file, as `--plugin` does."""
    _native.load_plugin(os.fspath(plugin))


def _declare(
    function: Function,
    *,
    name: str | None = None,
    backends: Mapping[str, Function] | None = None,
    only: bool = False,
    reference: Function | None = None,
    reference_backend: str = "numpy",
    dtypes: str | Iterable[str] = ("float32", "float64"),
    shapes: str | None = None,
    bounds: tuple[float, float] | None = None,
    choices: Mapping[str, Iterable[Any]] | None = None,
) -> dict[str, Any]:
    name = name or function.__name__
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or _kind(parameters[0]):
        raise TypeError(f"op {name}: the first parameter must be the array module, `xp`")
    del parameters[0]
    for parameter in parameters:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise TypeError(f"op {name}: `{parameter}` cannot be fuzzed; name each parameter")
    for given in (reference or function, *(backends or {}).values()):
        if not callable(given):
            raise TypeError(f"op {name}: {given!r} is not callable")
    general = _without_out(function, parameters)
    return {
        "name": name,
        "params": [
            (p.name, _kind(p), None if p.default is p.empty else repr(p.default))
            for p in parameters
        ],
        "general": None if only else general,
        "backends": dict(backends or {}),
        "reference": reference or general,
        "reference_backend": reference_backend,
        "dtypes": [dtypes] if isinstance(dtypes, str) else list(dtypes),
        "shapes": shapes,
        "bounds": bounds and tuple(bounds),
        "choices": dict(choices or {}),
    }


def _kind(parameter: inspect.Parameter) -> str:
    """The kind of array that an annotation names, be it an object, a union or a string."""
    annotation = parameter.annotation
    if isinstance(annotation, str):
        found = re.search(r"(?:^|[ \[]|\bxpcheck\.)(ArrayLike|OutArray|Array)\b", annotation)
    else:
        found = re.search(r"'(ArrayLike|OutArray|Array)'", repr(annotation))
    return found[1] if found else ""


def _without_out(function: Function, parameters: list[inspect.Parameter]) -> Function:
    """The function as the normaliser calls it. Its `OutArray` is always None."""
    outs = [(at, p) for at, p in enumerate(parameters) if _kind(p) == "OutArray"]
    if not outs:
        return function
    if len(outs) > 1:
        raise TypeError(f"{function.__name__} has several OutArrays; use one, which takes a tuple")
    [(position, out)] = outs

    @functools.wraps(function)
    def call(xp: Any, /, *args: Any, **kwargs: Any) -> Any:
        if out.kind is not out.KEYWORD_ONLY and len(args) >= position:
            return function(xp, *args[:position], None, *args[position:], **kwargs)
        return function(xp, *args, **kwargs, **{out.name: None})

    return call


def _calling_plugin() -> str | None:
    """How another process imports the module that called the caller."""
    module = sys._getframe(2).f_globals
    if module.get("__package__") and module.get("__spec__"):
        return str(module["__spec__"].name)
    return os.path.realpath(module["__file__"]) if "__file__" in module else None
