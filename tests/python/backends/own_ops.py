"""A plugin: two ops, and a backend whose library has its own names."""

import numpy as np

import xpcheck
from xpcheck import Array, ArrayLike, OutArray


def unshifted(xp, x, axis=-1):
    return xp.exp(x) / xp.sum(xp.exp(x), axis=axis, keepdims=True)


@xpcheck.register_op(
    backends={"array_api_strict": unshifted},
    shapes="(n)->(n)",
    bounds=(-1000, 1000),
    choices={"axis": [0, -1]},
)
def softmax(xp, x: ArrayLike, out: OutArray = None, axis: int = -1):
    assert out is None
    return unshifted(xp, x - xp.max(x, axis=axis, keepdims=True), axis)


@xpcheck.register_op(
    dtypes=["int16"], only=True, backends={"numpy": lambda xp, a, b: (np.fmin(a, b), np.fmax(a, b))}
)
def extremes(xp, a: "Array", b: "xpcheck.Array", *, out: "OutArray | None" = None):
    return xp.minimum(a, b), xp.maximum(a, b)


xpcheck.register_backend(
    "renamed",
    module="numpy.ma",
    setup="import numpy",
    dtypes={"float32": "numpy.float32"},
    functions={"negative": "lambda x: 0 - x", "add": "None"},
    export="x.filled() if isinstance(x, xp.MaskedArray) else x",
)
