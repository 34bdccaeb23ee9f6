"""The result depends on the seed, and not on who does the work."""

import json
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import distributed
import psutil
import pytest

import xpcheck

OPS = ["negative", "flip", "square", "log1p"]
FUZZ = f"fuzz flawed --ops {','.join(OPS)} --cases 1100 --seed 3"


@pytest.fixture
def alone(shell):
    """The report of one job."""
    shell.flaws("wrong-int16", "raises", "no-axis", "ignores-out")
    return shell.report(f"{FUZZ} --jobs 1", 1)


def test_jobs_shards_and_executors_agree(shell, alone):
    assert shell.report(f"{FUZZ} --jobs 3", 1) == alone
    for shard in (1, 2):
        part = xpcheck.fuzz("flawed", OPS, cases=1100, seed=3, shard=f"{shard}/2")
        assert len(part.ops) == 2
        Path(f"{shard}.json").write_text(part.to_json())
    assert shell.report("report 2.json 1.json", 1) == alone
    with ThreadPoolExecutor(2) as executor:
        report = xpcheck.fuzz(["flawed"], ops=OPS, cases=1100, seed=3, executor=executor)
    assert json.loads(report.to_json()) == alone
    assert pickle.loads(pickle.dumps(report)).findings[0].id == alone["findings"][0]["id"]


def test_a_dask_cluster_that_loses_a_worker_agrees(shell, alone):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)
        with shell.start(
            f"{FUZZ} --scheduler {cluster.scheduler_address} --json cluster.json"
        ) as run:
            while not victim.children():
                assert run.poll() is None, run.communicate()
                time.sleep(0.01)
            victim.kill()
            run.communicate(timeout=200)
    assert json.loads(Path("cluster.json").read_text()) == alone


def test_an_executor_that_is_closed_loses_no_op(shell):
    executor = ThreadPoolExecutor(1)
    executor.shutdown()
    report = xpcheck.fuzz(ops="abs", dtypes="uint8", cases=10, executor=executor)
    assert [row.cases for row in report.ops] == [10]
    assert "ran on this machine" in report.notes[0]


def test_ctrl_c_stops_a_run_from_python(shell):
    before = set(psutil.Process().children())
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        xpcheck.fuzz(ops="abs", dtypes="uint8", time="5m", jobs=1)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cases": 0}, "cases=0"),
        ({"ops": []}, "ops is empty"),
        ({"cases": 1, "time": 1}, "exclude"),
    ],
)
def test_wrong_arguments_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        xpcheck.fuzz(**settings)
