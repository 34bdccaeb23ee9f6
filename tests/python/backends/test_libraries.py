"""Each registered library, through the command line.

A library with an environment of its own is tested by running this file there, with `-k NAME`.
"""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

import xpcheck

LIGHT = ["numpy", "array_api_strict", "jax", "dask"]
HEAVY = ["torch", "torch._numpy", "sparse", "ndonnx"]
APART = ["tensorflow", "mlx", "mxnet", "chainerx"]


def heavy(name):
    absent = name in APART and find_spec(name) is None
    skip = pytest.mark.skipif(absent, reason=f"{name} is not in this environment")
    return pytest.param(name, marks=[pytest.mark.heavy, skip])


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=600)


@pytest.mark.parametrize("name", [*LIGHT, *map(heavy, HEAVY + APART)])
def test_ops_are_judged_and_findings_reproduce(name):
    ops = ["add", "__mul__", "sqrt", "reshape", "sum"]
    cases = 8 if name in ("jax", "sparse") else 30
    report = xpcheck.fuzz(name, ops, cases=cases, shrink=5, jobs=1)
    assert report.backends[0].version[0].isdigit()
    assert {row.op for row in report.ops if row.judged} == set(ops)
    programs = [it.reproducer for it in report.findings if it.kind not in ("crash", "hang")]
    # One process runs them all, since some libraries take seconds to import.
    driver = """import json, sys
for program in json.loads(sys.argv[1]):
    try:
        exec(program, {})
    except NameError:
        raise
    except Exception:
        continue
    sys.exit("passes:\\n" + program)"""
    done = run("-c", driver, json.dumps(programs))
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", list(map(heavy, ["torch", "torch._numpy", *APART])))
def test_backward_passes_are_right_and_timed(name, tmp_path):
    file = tmp_path / "timings.json"
    line = f"bench {name} --ops multiply --mode backward --dtypes float32 --sizes random --runs 2"
    done = run("-m", "xpcheck", *line.split(), "--json", file)
    assert done.returncode == 0, done.stderr
    timings = json.loads(file.read_text())["timings"]
    assert timings
    assert all(row["mode"] == "backward" and row["median_seconds"] > 0 for row in timings)


def test_cases_run_on_the_named_device():
    report = xpcheck.fuzz("array_api_strict", ["add", "zeros"], device="device1", cases=30, jobs=1)
    assert [row.status for row in report.ops] == ["passed", "passed"]
    with pytest.raises(Exception, match='no device "cuda"'):
        xpcheck.fuzz("array_api_strict", "add", device="cuda", jobs=1)


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["torch", "jax", "cupy"])
def test_cases_run_on_a_gpu(name):
    if "cuda:0" not in run("-m", "xpcheck", "backends", name).stdout:
        pytest.skip(f"{name} has no GPU here")
    report = xpcheck.fuzz(name, ["add", "zeros"], device="cuda", cases=30, jobs=1)
    assert all(row.judged for row in report.ops)


def test_jax_gets_64_bits_only_in_our_own_processes():
    assert "float64" in run("-m", "xpcheck", "backends", "jax").stdout
    user = "import jax, xpcheck; xpcheck.bind_op('add', 'jax'); print(jax.config.jax_enable_x64)"
    assert run("-c", user).stdout == "False\n"
