"""At the default budget every planted fault is found, and no lawful difference is reported."""

import functools
import importlib
import os
from pathlib import Path

import faults
import lawful
import pytest

import xpcheck

SEED = int(os.environ.get("XPCHECK_TEST_SEED", "0"))


def passes(reproducer):
    try:
        exec(reproducer, {})
    except Exception:
        return False
    return True


@functools.cache
def alarms(table):
    """For each replaced op, the findings whose reproducers pass on NumPy as it is."""
    ops = list(importlib.import_module(table).REPLACEMENTS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)
        patch.setenv("ALTERED", table)
        report = xpcheck.fuzz("altered", ops, seed=SEED, jobs=1, shrink=40)
        assert [finding.id for finding in report.findings if passes(finding.reproducer)] == []
    assert {row.op for row in report.ops if row.judged > row.unjudged} == set(ops)
    own = [finding for finding in report.findings if passes(finding.reproducer)]
    return {op: [f"{it.id}: {it.input}: {it.message}" for it in own if it.op == op] for op in ops}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("op", faults.REPLACEMENTS)
def test_a_planted_fault_is_found(op):
    assert alarms("faults")[op]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("op", lawful.REPLACEMENTS)
def test_a_lawful_difference_is_silent(op):
    assert alarms("lawful")[op] == []
