"""NumPy, with the flaws that the environment variable FLAWS names."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

FLAWS = os.environ.get("FLAWS", "").split(",")
__version__ = os.environ.get("FLAWED_VERSION", "1.0")
_hoard = []


def __getattr__(name):
    return getattr(np, name)


def _chatter():
    print('{"Reply": "half a line', end="")
    print("a warning \x1b[2J", file=sys.stderr)
    os.write(1, b"\xff\x00 raw bytes\n")
    assert sys.stdin.read() == ""


if "prints" in FLAWS:
    _chatter()
if "aborts-on-import" in FLAWS:
    os.write(2, b"no such instruction\n")
    os.abort()
if "has-child" in FLAWS:
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    with Path("pids").open("a") as pids:
        pids.write(f"{os.getpid()} {child.pid} ")


def negative(x, /):
    """Misbehaves on an int8 array that holds 100 or more."""
    if "prints" in FLAWS:
        _chatter()
    if "slow" in FLAWS:
        Path("working").touch()
        time.sleep(0.01)
    if "leaks" in FLAWS:
        _hoard.append(np.ones(2 << 20, np.uint8))
    if "dies-once" in FLAWS and not Path("died").exists():
        Path("died").touch()
        os._exit(9)
    if x.dtype == np.int8 and (x >= 100).any():
        if "aborts" in FLAWS:
            os.abort()
        if "segfaults" in FLAWS:
            ctypes.string_at(0)
        while "hangs" in FLAWS:
            Path("working").touch()
            time.sleep(100)
        while "allocates" in FLAWS:
            _hoard.append(np.ones(8 << 20, np.uint8))
            time.sleep(0.001)
        if "raises" in FLAWS:
            raise ValueError(f"<b>&\x1b[2J\x00 cannot take {x.size} elements]]>")
    result = np.asarray(np.negative(x))
    wrong_on = [flaw.removeprefix("wrong-") for flaw in FLAWS if flaw.startswith("wrong-")]
    if x.dtype.name in wrong_on:
        return np.where((x.real > 2) & (x.real < 100), x, result)
    if "scribbles" in FLAWS and isinstance(x, np.ndarray) and x.flags.writeable:
        x[...] = 0
    if "ignores-strides" in FLAWS and x.flags.f_contiguous:
        return result.ravel(order="K").reshape(x.shape)
    return result


def expm1(x, /):
    return np.exp(x) - 1 if "cancels" in FLAWS else np.expm1(x)


def unstack(x, /, **keywords):
    parts = np.unstack(x, **keywords)
    return parts[:-1] if "malformed" in FLAWS else parts


def unique_counts(x, /):
    result = np.unique_counts(x)
    return tuple(result) if "malformed" in FLAWS else result


def __array_namespace_info__():
    info = np.__array_namespace_info__()
    if "malformed" in FLAWS:
        dtypes = info.dtypes
        info.dtypes = lambda **keywords: {**dtypes(**keywords), "half": np.float16}
    return info


def flip(x, /, **keywords):
    if "no-axis" in FLAWS and keywords:
        raise TypeError("flip() got an unexpected keyword argument 'axis'")
    return x if "no-flip" in FLAWS else np.flip(x, **keywords)


def square(x, /, out=None):
    if out is not None and "ignores-out" in FLAWS:
        return np.square(x)
    return np.square(x, out=out)


def sum(x, /, **keywords):
    if "loses-last" in FLAWS and x.size > 256 and x.size % 2:
        x = x.copy()
        x.flat[-1] = 0
    if "skips-nan" in FLAWS:
        return np.nansum(x, **keywords)
    return np.sum(x, **keywords)
