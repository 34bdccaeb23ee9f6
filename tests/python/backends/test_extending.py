"""Ops and backends that users register, and the normaliser of array arguments."""

import json
import subprocess
import sys
from pathlib import Path

import array_api_strict as strict
import numpy as np
import pytest

import xpcheck
from xpcheck import Array, ArrayLike, OutArray

PLUGIN = Path(__file__).with_name("own_ops.py")


def python(*arguments, status=0):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def report(line, status, folder):
    file = folder / "report.json"
    python("-m", "xpcheck", *line.split(), "--plugin", PLUGIN, "--json", file, status=status)
    return json.loads(file.read_text())


def test_the_command_line_fuzzes_registered_ops(tmp_path):
    line = "fuzz numpy array_api_strict --ops softmax,extremes --cases 100 --shrink 30 --jobs 1"
    result = report(line, 1, tmp_path)
    assert {(row["backend"], row["op"]): row["status"] for row in result["ops"]} == {
        ("numpy", "softmax"): "passed",
        ("numpy", "extremes"): "passed",
        ("array_api_strict", "softmax"): "failed",
        ("array_api_strict", "extremes"): "unsupported",
    }
    reproducer = result["findings"][0]["reproducer"]
    assert "AssertionError" in python("-c", reproducer, status=1)
    python(
        "-c",
        reproducer.replace('"array_api_strict"', '"numpy"').replace("array_api_strict", "numpy"),
    )


def test_the_command_line_times_registered_ops(tmp_path):
    line = "bench numpy --ops softmax --dtypes float32 --sizes random --runs 2 --warmup 1"
    timings = report(line, 0, tmp_path)["timings"]
    assert timings
    assert all(row["op"] == "softmax" and row["median_seconds"] > 0 for row in timings)


def test_the_command_line_fuzzes_a_registered_backend(tmp_path):
    result = report("fuzz renamed --ops negative,add,floor --cases 50 --jobs 1", 1, tmp_path)
    statuses = {row["op"]: row["status"] for row in result["ops"]}
    assert statuses == {"negative": "failed", "add": "unsupported", "floor": "passed"}
    finding = result["findings"][0]
    assert "xpcheck" not in finding["reproducer"]
    assert "AssertionError" in python("-c", finding["reproducer"], status=1)


SCRIPT = """
import xpcheck

@xpcheck.register_op(dtypes="int8")
def same(xp, x: xpcheck.Array):
    return xp.asarray(x, copy=True)

if {guard}:
    print(xpcheck.fuzz("numpy", "same", cases=10, jobs=1).ops[0].status)
"""


def test_workers_learn_what_a_script_registers(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT.format(guard="__name__ == '__main__'"))
    assert python(script) == "passed\n"
    script.write_text(SCRIPT.format(guard="True"))
    assert "put that under `if __name__" in python(script, status=1)


@pytest.mark.parametrize(
    "backend", ["numpy", strict, pytest.param("torch", marks=pytest.mark.heavy)], ids=str
)
def test_out_is_written_and_returned_on_any_backend(backend):
    add, astype = (xpcheck.bind_op(name, backend) for name in ("add", "asarray"))
    x, out = astype([1.0, 2.0]), astype([0.0, 0.0])
    assert add(x, x, out=out) is out
    assert add(x, out, out) is out
    assert [float(out[0]), float(out[1])] == [3.0, 6.0]


def test_several_results_go_to_a_tuple_or_to_positions():
    divide = xpcheck.bind_op("divmod", np)
    for call in (lambda *out: divide([7, 9], 4, out=out), lambda *out: divide([7, 9], 4, *out)):
        base = np.full((2, 4), -1)
        outs = base[0, ::2], base[1, ::2]
        assert list(map(id, call(*outs))) == list(map(id, outs))
        assert base.tolist() == [[1, -1, 2, -1], [3, -1, 1, -1]]


def test_copyto_writes_to_its_first_argument():
    target = np.zeros(2)
    xpcheck.bind_op("copyto", "numpy")(target, [1.0, 2.0])
    assert target.tolist() == [1.0, 2.0]


X = np.ones(2)


@pytest.mark.parametrize(
    ("op", "args", "keywords", "message"),
    [
        ("sum", [[1, 2]], {}, "sum: `x` must be an array for numpy, not list"),
        ("sum", [strict.ones(2)], {}, "`x` must be an array for numpy, not array_api_strict"),
        ("add", [X, "text"], {}, "`x2` must be an array, a scalar or nested sequences"),
        ("add", [X, X], {"out": [0, 0]}, "`out` must be an array, or a tuple of arrays,"),
        ("add", [X, X, X], {"out": X}, "`out` is given twice"),
        ("add", [X, X], {"out": np.ones(3)}, r"`out` has shape \(3,\), and the result \(2,\)"),
        ("add", [X, X], {"out": np.ones(2, "int8")}, "`out` has dtype int8, which cannot hold"),
        ("divmod", [X, X], {"out": X}, "`out` has 1 arrays for 2 results"),
    ],
)
def test_a_wrong_argument_is_named(op, args, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        xpcheck.bind_op(op, "numpy")(*args, **keywords)


def no_array(xp, x): ...
def no_namespace(x: Array): ...
def unknown(xp, x: Array, n): ...
def two_outs(xp, x: Array, a: OutArray, b: OutArray): ...
def fine(xp, x: ArrayLike): ...


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (no_array, {}, "takes no array; annotate"),
        (no_namespace, {}, "first parameter must be the array module"),
        (unknown, {}, "nothing is known of `n`"),
        (two_outs, {}, "several OutArrays"),
        (fine, {"name": "arccos"}, "is a built-in op"),
        (fine, {"dtypes": "float"}, "is not a dtype"),
        (fine, {"shapes": "(n),(n)->()"}, "takes 1 arrays"),
        (fine, {"bounds": (2, 1)}, "2.*1"),
        (fine, {"choices": {"axis": [0]}}, '`choices` has "axis"'),
    ],
)
def test_a_wrong_op_is_refused(function, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        xpcheck.register_op(function, **options)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"exprot": "x"}, "unknown field `exprot`"),
        ({"views": 3}, "views"),
        ({"export": len}, "give code as its source"),
    ],
)
def test_a_wrong_adapter_is_refused(fields, message):
    with pytest.raises((TypeError, ValueError), match=message):
        xpcheck.register_backend("wrong", **fields)
