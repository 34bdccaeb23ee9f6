"""NumPy, with the one replacement that the environment variable REPLACED names as `op:name`.

Each replacement takes the original function first. Some are faults, and some are lawful.
"""

import functools
import os

import array_api_compat.numpy as base
import numpy as np


def __getattr__(name):
    op, _, replacement = os.environ.get("REPLACED", "").partition(":")
    original = getattr(base, name)
    if name != op:
        return original
    function = globals()[replacement]

    @functools.wraps(original)
    def call(*args, **kw):
        if "out" in kw or len(args) >= function.__code__.co_argcount:
            return original(*args, **kw)
        with np.errstate(all="ignore"):
            return function(original, *args, **kw)

    return call


def unstable_when_long(f, x, *, axis=-1, **kw):
    if x.shape[axis] <= 16:
        return f(x, axis=axis, **kw)
    return x.shape[axis] - 1 - f(np.flip(x, axis), axis=axis, **kw)


def descending_by_reversal(f, x, *, axis=-1, descending=False, **kw):
    order = f(x, axis=axis, **kw)
    return np.flip(order, axis) if descending else order


def nans_become_infinite(f, x, **kw):
    return f(np.where(x != x, np.inf, x).astype(x.dtype) if x.dtype.kind == "f" else x, **kw)


def through_float64(f, x, **kw):
    return f(x.astype(np.float64) if x.dtype == np.int64 else x, **kw)


def last_tie_when_long(f, x, **kw):
    late = x.size > 256 and kw.get("axis") is None
    return x.size - 1 - f(np.flip(x), **kw) if late else f(x, **kw)


def tail_skipped(f, x, *, axis=None, keepdims=False):
    if axis is None and not keepdims and x.size > 64:
        x = x.reshape(-1)[: x.size // 8 * 8]
    return f(x, axis=axis, keepdims=keepdims)


def index_wraps_in_its_dtype(f, x, indices, *, axis=None):
    if indices.dtype == np.int16:
        length = np.array(x.shape[axis or 0]).astype(np.int16)
        indices = np.where(indices < 0, indices + length, indices)
    return f(x, indices, axis=axis)


def last_occurrence(f, x):
    backwards = f(np.flip(x))
    return f(x)._replace(indices=x.size - 1 - backwards.indices)


def counts_in_a_byte(f, x):
    result = f(x)
    return result._replace(counts=result.counts % 256)


def inverse_follows_memory(f, x):
    inverse = f(x.ravel(order="K")).inverse_indices.reshape(x.shape)
    return f(x)._replace(inverse_indices=inverse)


def right_side_ignored_when_long(f, x1, x2, *, side="left", **kw):
    return f(x1, x2, side="left" if x1.size > 128 else side, **kw)


def long_shift_dropped(f, x, shift, *, axis=None):
    return f(x, 0 if isinstance(shift, int) and abs(shift) >= 2**31 else shift, axis=axis)


def rounded_twice_toward_zero(f, x, dtype, **kw):
    if x.dtype == np.float64 and dtype == np.float32:
        x = (x.copy().view(np.int64) & -(2**29)).view(np.float64)
    return f(x, dtype, **kw)


def integers_pass_through_floats(f, obj, **kw):
    if isinstance(obj, list) and kw.get("dtype") == np.uint64:
        obj = np.array(obj, dtype=np.float64).astype(np.uint64)
    return f(obj, **kw)


def nans_first(f, x, *, axis=-1, **kw):
    order = f(x, axis=axis, **kw)
    numbers = np.take_along_axis(x == x, order, axis)
    return np.take_along_axis(order, np.argsort(numbers, axis=axis, kind="stable"), axis)


def descending_uniques(f, x):
    r = f(x)
    inverse = r.values.size - 1 - r.inverse_indices
    return type(r)(r.values[::-1], r.indices[::-1], inverse, r.counts[::-1])


def subnormals_are_zero(f, x, **kw):
    if x.dtype.kind == "f":
        x = np.where(np.abs(x) < np.finfo(x.dtype).smallest_normal, x * 0, x)
    return f(x, **kw)


def nans_ignored(f, x, **kw):
    return f(np.where(x != x, -np.inf, x).astype(x.dtype) if x.dtype.kind == "f" else x, **kw)


def weighted_ends(f, start, stop, num, *, endpoint=True, **kw):
    dtype = f(start, stop, num, **kw).dtype
    t = np.linspace(0, 1, num, endpoint=endpoint)
    return (start * (1 - t) + stop * t).astype(dtype)


FAULTS = [
    ("argsort", unstable_when_long),
    ("argsort", descending_by_reversal),
    ("sort", nans_become_infinite),
    ("argmin", through_float64),
    ("argmax", last_tie_when_long),
    ("any", tail_skipped),
    ("take", index_wraps_in_its_dtype),
    ("unique_all", last_occurrence),
    ("unique_counts", counts_in_a_byte),
    ("unique_inverse", inverse_follows_memory),
    ("searchsorted", right_side_ignored_when_long),
    ("roll", long_shift_dropped),
    ("astype", rounded_twice_toward_zero),
    ("asarray", integers_pass_through_floats),
]

LAWFUL = [
    ("argsort", nans_first),
    ("unique_all", descending_uniques),
    ("argsort", subnormals_are_zero),
    ("sort", subnormals_are_zero),
    ("nonzero", subnormals_are_zero),
    ("argmax", nans_ignored),
    ("linspace", weighted_ends),
]
