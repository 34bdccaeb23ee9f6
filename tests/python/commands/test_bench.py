"""`bench` and `coverage`, from the command line and from Python."""

import inspect
import json
import statistics
import timeit
from pathlib import Path

import numpy as np
import pytest

import xpcheck

QUICK = "--shapes 1x28x28 --runs 3"


def test_one_command_times_several_backends_and_writes_the_page(shell):
    line = f"bench numpy jax ndarray --ops add,sum,random.normal {QUICK} --threads 1 --html p.html"
    report = shell.report(line, 0)
    rows = {(it["backend"], it["op"], it["execution"]): it for it in report["timings"]}
    assert {("ndarray", "sum", "eager"), ("jax", "random.normal", "eager")} <= rows.keys()
    assert all(it["check"] == "correct" and it["mode"] == "forward" for it in report["timings"])
    assert rows["numpy", "add", "eager"]["ratio"] == 1
    assert rows["numpy", "add", "eager"]["compile_seconds"] is None
    compiled = rows["jax", "add", "compiled"]
    assert compiled["compile_seconds"] > 5 * compiled["median_seconds"]
    variants = {(it["op"], str(it["shapes"]), it["arguments"]) for it in report["timings"]}
    assert len([it for it in variants if it[0] == "add"]) > 1
    assert any("axis=" in it[2] for it in variants)
    assert report["machines"][0]["threads"] == 1
    assert report["backends"][0]["version"] == np.__version__
    assert Path("p.html").read_text().count("<svg") == 3


@pytest.mark.parametrize("backend", ["jax", pytest.param("torch", marks=pytest.mark.heavy)])
def test_backward(shell, backend):
    report = shell.report(f"bench {backend} numpy --ops tanh --mode backward {QUICK}", 0)
    timed = {(it["backend"], it["mode"], it["check"]) for it in report["timings"]}
    assert timed == {(backend, "backward", "correct")}
    assert [it["backend"] for it in report["untimed"]] == ["numpy"]


@pytest.mark.parametrize("shape", [(1, 28, 28), (64, 28, 28)])
def test_timings_agree_with_timeit(shape):
    x = np.random.default_rng(0).uniform(-2, 2, shape).astype(np.float32)
    ratios = []
    for _ in range(5):
        (ours,) = xpcheck.bench(np, "exp", shapes=[shape]).timings
        timer = timeit.Timer("exp(x)", globals={"exp": np.exp, "x": x})
        ratios.append(
            ours.min_seconds * ours.calls_per_run / min(timer.repeat(11, ours.calls_per_run))
        )
    assert 0.67 < statistics.median(ratios) < 1.5, ratios


def test_compare_fails_on_a_slowdown_only(shell):
    line = f"bench --ops sqrt {QUICK}"
    report = shell.report(line, 0)
    for factor, status, message in [(1000, 0, "Nothing is slower"), (1e-6, 1, "slower: sqrt")]:
        report["timings"][0]["upper_quartile_seconds"] *= factor
        Path("earlier.json").write_text(json.dumps(report))
        assert message in shell.run(f"{line} --compare earlier.json", status)[0]
    assert "none of" in shell.run(f"bench --ops exp {QUICK} --compare earlier.json", 2)[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--shapes 3,4y5", "64x28x28"),
        ("--ops sinn", '"sin"'),
        ("--ops linalg.solve", "nothing was timed"),
        ("--threads 0", "threads is 0"),
        ("--device cuda", "no device"),
        ("--compare absent.json", "absent.json"),
    ],
)
def test_wrong_usage(shell, arguments, message):
    assert message in shell.run(f"bench {arguments}", 2)[1]


def test_coverage(shell):
    report = shell.report("coverage array_api_strict ndarray --html p.html", 0)
    strict, ndarray = ({it["op"]: it for it in each["functions"]} for each in report["coverage"])
    assert strict["sin"]["works"] == ["float32", "float64", "complex64", "complex128"]
    assert [name for name, it in strict.items() if not it["works"]] == []
    assert not ndarray["linalg.solve"]["exists"]
    assert "linalg.lstsq" in report["coverage"][0]["numpy_missing"]
    assert "fft.rfft" in report["coverage"][0]["numpy_present"]
    assert "NumPy: linalg" in Path("p.html").read_text()


def test_the_list_of_numpy_functions_is_numpys():
    (coverage,) = xpcheck.coverage(np, "abs").coverage
    listed = {*coverage.numpy_present, *coverage.numpy_missing}
    public = {
        prefix + name
        for prefix, module in {
            "": np,
            "linalg.": np.linalg,
            "fft.": np.fft,
            "random.": np.random,
        }.items()
        for name in module.__all__
        if callable(getattr(module, name)) and not inspect.isclass(getattr(module, name))
    }
    # Another release of NumPy may add or drop a few.
    assert len(listed ^ public) < 10
    assert set(coverage.numpy_present) == listed & public


def test_a_report_in_python_has_every_form():
    report = xpcheck.fuzz("numpy", "diff", cases=100, jobs=1)
    assert '<testcase name="diff"' in report.to_junit().replace(' classname="numpy"', "")
    assert "import numpy" in report.to_text(details=True)

    timed = xpcheck.bench("numpy", "exp", shapes=[(100, 100)], runs=3)
    faster = json.loads(timed.to_json())
    for timing in faster["timings"]:
        timing.update({key: value / 10 for key, value in timing.items() if "quartile" in key})
    assert timed.slowdowns(timed) == []
    assert "exp" in timed.slowdowns(xpcheck.Report.from_json(json.dumps(faster)))[0]
