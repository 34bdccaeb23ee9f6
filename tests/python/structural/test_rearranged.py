"""Faults planted in functions that sort, search, select and make arrays, and lawful differences."""

from pathlib import Path

import pytest
from rearranged import FAULTS, LAWFUL

import xpcheck


def fails(reproducer):
    try:
        exec(reproducer, {})
    except Exception:
        return True
    return False


def alarms(monkeypatch, op, replacement):
    """The findings whose reproducers fail with the replacement and pass without it."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=":")
    monkeypatch.setenv("REPLACED", f"{op}:{replacement.__name__}")
    report = xpcheck.fuzz("rearranged", op, jobs=1, shrink=100)
    assert [finding.id for finding in report.findings if not fails(finding.reproducer)] == []
    monkeypatch.delenv("REPLACED")
    return [finding.id for finding in report.findings if not fails(finding.reproducer)]


@pytest.mark.parametrize(("op", "replacement"), FAULTS)
def test_a_planted_fault_is_found(monkeypatch, op, replacement):
    assert alarms(monkeypatch, op, replacement)


@pytest.mark.parametrize(("op", "replacement"), LAWFUL)
def test_a_lawful_difference_is_silent(monkeypatch, op, replacement):
    assert alarms(monkeypatch, op, replacement) == []
