"""Drives the strategies on an array module in pure Python, and prints the functions called."""

import math
import struct
import sys
import types

import hypothesis

import xpcheck


class NoNumpy:
    def find_spec(self, name, *_):
        if name == "numpy":
            raise ModuleNotFoundError(name)


assert "numpy" not in sys.modules
sys.meta_path.insert(0, NoNumpy())
CALLED = set()


class DType:
    def __init__(self, code):
        self.code = code


class Array:
    def __init__(self, values, shape, dtype):
        self.values, self.shape, self.dtype = values, shape, dtype

    def __getitem__(self, position):
        return Array([self.values[position]], (), self.dtype)

    def __bool__(self):
        return bool(self.values[0])

    def __int__(self):
        return int(self.values[0])

    def __float__(self):
        return float(self.values[0])


def asarray(source, *, dtype):
    if not isinstance(source, list | int | float):
        raise TypeError("only lists and scalars")
    values, shape = (source, (len(source),)) if isinstance(source, list) else ([source], ())
    stored = [struct.unpack(dtype.code, struct.pack(dtype.code, value))[0] for value in values]
    return Array(stored, shape, dtype)


def zeros(shape, *, dtype):
    return Array([0] * math.prod(shape), shape, dtype)


def reshape(x, shape):
    return Array(x.values, shape, x.dtype)


def recorded(function):
    def call(*args, **kwargs):
        CALLED.add(function.__name__)
        return function(*args, **kwargs)

    return call


class Module(types.SimpleNamespace):
    """Has no function beyond these three, and notes each other one that is asked for."""

    def __getattr__(self, name):
        if not name.startswith("__") and not name[-1].isdigit():
            CALLED.add(name)
        raise AttributeError(name)


xp = Module(__name__="pure", bool=DType("?"), int16=DType("h"), float32=DType("f"))
vars(xp).update({it.__name__: recorded(it) for it in (asarray, zeros, reshape)})
xps = xpcheck.strategies_namespace(xp)
dtypes = xpcheck.sampled_from([xp.bool, xp.int16, xp.float32])
arrays = xps.arrays(dtypes, xps.array_shapes(min_dims=0, min_side=0))


def check(x):
    assert len(x.values) == math.prod(x.shape)


xpcheck.given(arrays)(check)()
hypothesis.settings(database=None, deadline=None)(hypothesis.given(arrays)(check))()
assert xpcheck.find(xps.arrays("int16", (2, 2)), lambda x: x.values[3] > 9).values == [0, 0, 0, 10]
print(*CALLED)
