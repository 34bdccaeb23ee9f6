"""Property-based testing and differential fuzzing for Array API arrays."""

import importlib
from typing import TYPE_CHECKING, Any

from xpcheck._bench import bench, coverage
from xpcheck._extend import (
    Array,
    ArrayLike,
    OutArray,
    bind_op,
    load_plugin,
    register_backend,
    register_op,
)
from xpcheck._fuzz import Report, fuzz
from xpcheck._native import __version__

if TYPE_CHECKING:
    from xpcheck._compare import Comparison, Mismatch, compare
    from xpcheck._given import find, given
    from xpcheck._namespace import Namespace, make_strategies_namespace, strategies_namespace
    from xpcheck._strategy import Draw, Strategy, composite, integers, just, sampled_from, tuples

__all__ = [
    "Array",
    "ArrayLike",
    "Comparison",
    "Draw",
    "Mismatch",
    "Namespace",
    "OutArray",
    "Report",
    "Strategy",
    "__version__",
    "bench",
    "bind_op",
    "compare",
    "composite",
    "coverage",
    "find",
    "fuzz",
    "given",
    "integers",
    "just",
    "load_plugin",
    "make_strategies_namespace",
    "register_backend",
    "register_op",
    "sampled_from",
    "strategies_namespace",
    "tuples",
]

# These import Hypothesis, which the command line and its workers should not wait for.
_LAZY_MODULES = ("_strategy", "_namespace", "_given", "_compare")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for lazy in _LAZY_MODULES if name in __all__ else ():
            module = importlib.import_module(f"xpcheck.{lazy}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'xpcheck' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
