"""One pytest test per op, for an array library's own test suite.

from xpcheck.pytest_plugin import op_tests

test_array_api = op_tests("mylib")
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from xpcheck import _native
from xpcheck._fuzz import Report, encode_settings, fuzz


def pytest_addoption(parser: pytest.Parser) -> None:
    """Adds the flags that override the arguments of `op_tests`."""
    group = parser.getgroup("xpcheck")
    group.addoption("--xpcheck-seed", metavar="N|random", help="the seed of xpcheck's op tests")
    group.addoption("--xpcheck-cases", metavar="N", type=int, help="cases per op in those tests")


def op_tests(backend: str | ModuleType, **settings: Any) -> Callable[..., None]:
    """A test that is parametrized by op. The settings are the arguments of `xpcheck.fuzz`.

    An op fails on a new finding, xfails on known ones, and is skipped if nothing was judged.
    """
    config = settings.get("config")
    choice = {name: settings.get(name) for name in ("ops", "plugins", "shard")}
    ops = _native.planned_ops(encode_settings(choice), None if config is None else Path(config))
    reports: dict[str, Report] = {}

    @pytest.mark.parametrize("op", ops)
    def test(op: str, request: pytest.FixtureRequest) -> None:
        if op not in reports:
            due = _selected_ops(request, op)
            run = {**settings, "ops": due, "shard": "1/1", **_overrides(request.config)}
            reports.update(dict.fromkeys(due, fuzz(backend, **run)))
        _judge(reports[op], op)

    return test


def _selected_ops(request: pytest.FixtureRequest, op: str) -> list[str]:
    """The ops to fuzz in one go, which loads the backend once and uses every core."""
    if hasattr(request.config, "workerinput"):
        # Under pytest-xdist, the other tests may go to other processes.
        return [op]
    tests = (item for item in request.session.items if isinstance(item, pytest.Function))
    return [str(item.callspec.params["op"]) for item in tests if item.function is request.function]


def _overrides(config: pytest.Config) -> dict[str, Any]:
    seed, cases = (config.getoption(f"xpcheck_{name}", None) for name in ("seed", "cases"))
    overrides: dict[str, Any] = {} if seed is None else {"seed": seed}
    return overrides if cases is None else {**overrides, "cases": cases, "time": None}


def _judge(report: Report, op: str) -> None:
    rows = [row for row in report.ops if row.op == op]
    findings = [finding for finding in report.findings if finding.op == op]
    for stale in report.stale:
        if stale.split(":")[1] == op:
            warnings.warn(f"the known finding {stale} no longer occurs", stacklevel=1)
    problems = [report.explain(finding) for finding in findings if not finding.known]
    problems += [row.error for row in rows if "error" in row]
    if report.exit_status == 2 and all(row.status == "unsupported" for row in report.ops):
        problems += [report.to_text()] if len(report.ops) > 1 else []
    if problems:
        pytest.fail("\n".join([*problems, f"seed {report.seed}"]), pytrace=False)
    if findings:
        pytest.xfail("known: " + ", ".join(finding.id for finding in findings))
    if not rows or rows[0].status == "unsupported":
        pytest.skip(rows[0].reason if rows else "the time ran out before this op had a turn")
