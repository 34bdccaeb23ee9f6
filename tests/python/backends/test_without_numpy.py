"""A library in pure Python, in processes that cannot import NumPy."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

STRATEGIES = """
import math, hypothesis, xpcheck
from pure_arrays import CALLS, NAMESPACE, Array

xps = xpcheck.strategies_namespace(NAMESPACE)
arrays = xps.arrays(xps.floating_dtypes(), xps.array_shapes(min_dims=0, min_side=0, max_side=9))
sizes = []

def check(x):
    assert isinstance(x, Array) and len(x.items) == math.prod(x.shape)
    sizes.append(len(x.items))

CALLS.clear()
xpcheck.given(x=arrays, max_examples=100, seed=0)(check)()
hypothesis.settings(derandomize=True, database=None)(hypothesis.given(x=arrays)(check))()
assert set(CALLS) == {"asarray", "reshape"}, set(CALLS)
assert len(CALLS) < 3 * len(sizes) < sum(sizes), (len(CALLS), len(sizes), sum(sizes))
assert xpcheck.find(xps.arrays("uint64", 3), lambda x: x.items[2] > 2**63).items[2] == 2**63 + 1
"""


@pytest.fixture
def python(tmp_path):
    (tmp_path / "numpy.py").write_text("raise ImportError('NumPy is absent')")
    inherited = [
        os.path.abspath(it) for it in os.environ.get("PYTHONPATH", "").split(os.pathsep) if it
    ]
    folders = [str(tmp_path), str(Path(__file__).parent), *inherited]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}

    def run(*arguments, status):
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr

    return run


def test_strategies_make_a_few_standard_calls_per_array(python):
    python("-c", STRATEGIES, status=0)


def test_the_fuzzer_finds_its_fault(python, tmp_path):
    line = "fuzz pure_arrays --ops negative --dtypes float32 --cases 30 --jobs 1 --json found.json"
    python("-m", "xpcheck", *line.split(), status=1)
    [finding] = json.loads((tmp_path / "found.json").read_text())["findings"]
    assert finding["kind"] == "zero-sign"
    assert python("-c", finding["reproducer"], status=1).endswith("AssertionError: 0.0\n")
