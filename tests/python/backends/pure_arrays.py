"""An array library in pure Python, with no buffer and no DLPack. `CALLS` logs its functions."""

import math
import struct
from types import SimpleNamespace

CALLS = []
FORMATS = {"bool": "?", "int8": "b", "uint64": "Q", "float32": "f", "float64": "d"}


class Array:
    def __init__(self, items, shape, dtype):
        self.items, self.shape, self.ndim, self.dtype = items, shape, len(shape), dtype

    def __getitem__(self, key):
        array = self
        for entry in key if isinstance(key, tuple) else (key,):
            if entry is not ...:
                step = math.prod(array.shape[1:])
                array = Array(array.items[entry * step :][:step], array.shape[1:], self.dtype)
        return array

    def __bool__(self):
        return bool(self.items[0])

    def __int__(self):
        return int(self.items[0])

    def __float__(self):
        return float(self.items[0])


def logged(function):
    def call(*args, **kwargs):
        CALLS.append(function.__name__)
        return function(*args, **kwargs)

    return call


@logged
def asarray(obj, /, *, dtype="float64"):
    items, shape = ([obj], ()) if isinstance(obj, int | float) else (obj, (len(obj),))
    layout = f"{len(items)}{FORMATS[dtype]}"
    return Array(struct.unpack(layout, struct.pack(layout, *items)), shape, dtype)


@logged
def reshape(x, /, shape):
    assert math.prod(shape) == len(x.items)
    return Array(x.items, tuple(shape), x.dtype)


@logged
def negative(x, /):
    """Has a fault: the negative of zero is zero."""
    return Array([0 - item for item in x.items], x.shape, x.dtype)


globals().update({name: name for name in FORMATS if name != "bool"})

#: The same library as an unhashable object without a name.
NAMESPACE = SimpleNamespace(asarray=asarray, reshape=reshape, **{name: name for name in FORMATS})
