"""NumPy, with the replacements of the module that the environment variable ALTERED names.

A replacement is called as `replacement(original, *args, **keywords)`.
"""

import functools
import importlib
import os

import array_api_compat.numpy as base
import numpy as np


def _member(owner, prefix, name):
    original = getattr(owner, name)
    table = os.environ.get("ALTERED")
    replacement = table and importlib.import_module(table).REPLACEMENTS.get(prefix + name)
    if not replacement:
        return original

    @functools.wraps(original)
    def altered(*args, **keywords):
        # Calls with `out`, by name or as one more argument, are NumPy's own.
        if "out" in keywords or len(args) >= replacement.__code__.co_argcount:
            return original(*args, **keywords)
        with np.errstate(all="ignore"):
            return replacement(original, *args, **keywords)

    return altered


class _Extension:
    def __init__(self, name):
        self._name = name

    def __getattr__(self, name):
        return _member(getattr(base, self._name), f"{self._name}.", name)


linalg, fft = _Extension("linalg"), _Extension("fft")


def __getattr__(name):
    return _member(base, "", name)
