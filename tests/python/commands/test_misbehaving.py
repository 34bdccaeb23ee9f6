"""Backends that abort, hang, grow or print, and runs that are stopped."""

import json
import signal
import time
from pathlib import Path

import psutil
import pytest

INT8 = "fuzz flawed --ops negative,positive --dtypes int8 --jobs 1"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [("aborts", "crash:SIGABRT"), ("hangs", "hang"), ("allocates", "crash:memory")],
)
def test_a_fatal_call_is_a_shrunk_finding_and_the_run_goes_on(shell, flaw, cause):
    shell.flaws(flaw)
    timeout = 0.5 if flaw == "hangs" else 30
    report = shell.report(f"{INT8} --cases 12 --timeout {timeout} --memory 60", 1)
    (finding,) = report["findings"]
    assert finding["id"] == f"flawed:negative:{cause}"
    assert finding["case"]["args"][0]["array"]["bits"] == "64"
    assert [(row["status"], row["cases"]) for row in report["ops"]] == [
        ("failed", 12),
        ("passed", 12),
    ]
    if flaw != "allocates":
        assert shell.reproduce(finding) != 0


def test_a_segfault_is_replayed_from_its_stored_case(shell):
    shell.flaws("segfaults")
    shell.report(f"{INT8} --cases 12 --shrink 0", 1)
    (finding,) = shell.report("replay report.json", 1, "again.json")["findings"]
    assert finding["id"] == "flawed:negative:crash:SIGSEGV"


@pytest.mark.parametrize("flaw", ["prints", "dies-once", "leaks"])
def test_noise_and_bad_luck_change_no_result(shell, flaw):
    line = f"{INT8} --cases 50 --memory 60"
    quiet = shell.report(line, 0)
    shell.flaws(flaw)
    out, err = shell.run(f"{line} --json report.json", 0)
    report = json.loads(Path("report.json").read_text())
    assert report["ops"] == quiet["ops"]
    assert len(report["notes"]) == (flaw != "prints")
    assert "half a line" not in out + err
    assert "a warning" not in out + err


def test_a_backend_that_dies_on_import_does_not_load(shell):
    shell.flaws("aborts-on-import")
    _, err = shell.run(INT8, 2)
    assert "SIGABRT" in err
    assert "no such instruction" in err


@pytest.mark.parametrize(
    ("stop", "flaw"),
    [(signal.SIGINT, "slow"), (signal.SIGTERM, "hangs"), (signal.SIGKILL, "hangs")],
)
def test_a_signal_leaves_a_report_and_no_process(shell, stop, flaw):
    shell.flaws(flaw, "has-child")
    with shell.start(
        "fuzz flawed --ops abs,negative --dtypes int8 --jobs 1 --json report.json"
    ) as run:
        wait_until(Path("working").exists)
        run.send_signal(stop)
        _, err = run.communicate(timeout=20)
    wait_until(lambda: all(map(is_gone, Path("pids").read_text().split())))
    if stop != signal.SIGKILL:
        report = json.loads(Path("report.json").read_text())
        assert (run.returncode, report["interrupted"]) == (128 + stop, True)
        assert (report["ops"][0]["op"], report["ops"][0]["cases"]) == ("abs", 1000)
        assert len(report["ops"]) == (2 if flaw == "slow" else 1)
        assert "Traceback" not in err
    assert not list(Path().glob("*.tmp"))
