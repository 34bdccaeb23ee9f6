"""Runs the command line in an empty folder, with the module `flawed` as a backend."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


class Shell:
    """The folder, the flaws in force, and the programs that run with them."""

    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch

    def flaws(self, *names):
        self._monkeypatch.setenv("FLAWS", ",".join(names))

    def start(self, line, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        return subprocess.Popen(
            [sys.executable, "-m", "xpcheck", *line.split()], text=True, **streams
        )

    def run(self, line, status):
        """Standard output and standard error of a command that must end with this status."""
        with self.start(line) as process:
            out, err = process.communicate(timeout=300)
        assert process.returncode == status, out + err
        return out, err

    def report(self, line, status, file="report.json"):
        self.run(f"{line} --json {file}", status)
        return json.loads(Path(file).read_text())

    def reproduce(self, finding):
        """The exit status of a finding's reproducer."""
        program = [sys.executable, "-c", finding["reproducer"]]
        return subprocess.run(program, capture_output=True, timeout=60).returncode


@pytest.fixture
def shell(tmp_path, monkeypatch):
    here = str(Path(__file__).parent)
    inherited = [
        os.path.abspath(it) for it in os.environ.get("PYTHONPATH", "").split(os.pathsep) if it
    ]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([here, *inherited]))
    monkeypatch.syspath_prepend(here)
    monkeypatch.chdir(tmp_path)
    return Shell(monkeypatch)
