"""Known findings, settings files, replays, merges and the pytest plugin."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

NEGATIVE = "fuzz flawed --ops negative"


def test_known_findings_are_accepted_and_new_ones_fail(shell):
    known = f"{NEGATIVE} --known known.toml"
    shell.flaws("wrong-int16")
    shell.run(f"{known} --update-known", 0)
    assert [it["known"] for it in shell.report(f"{known} --seed 9", 0)["findings"]] == [True]

    shell.flaws("wrong-int16", "wrong-float32")
    findings = shell.report(known, 1)["findings"]
    assert {it["dtypes"][0]: it["known"] for it in findings} == {"int16": True, "float32": False}

    shell.flaws("wrong-int16", "wrong-int64")
    assert "is known, but not on int64" in shell.run(known, 1)[0]


def test_stale_findings_are_pointed_out_and_updates_keep_the_rest_of_the_file(shell):
    mine = '# Ours.\ncases = 400\n\n[[known_finding]]\nid = "other:sin:value" # theirs\n'
    settings = Path("xpcheck.toml")
    settings.write_text(mine)
    shell.flaws("wrong-int16")
    report = shell.report(f"{NEGATIVE} --update-known", 0)
    assert report["ops"][0]["cases"] == 400
    assert settings.read_text().startswith(mine)
    shell.flaws()
    assert shell.report(f"{NEGATIVE} --dtypes int8", 0)["stale"] == [], "int16 was not checked"
    assert f"{report['findings'][0]['id']} no longer occurs" in shell.run(NEGATIVE, 0)[0]
    shell.run(f"{NEGATIVE} --update-known", 0)
    assert settings.read_text() == mine


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("casses = 5", "unknown field `casses`"),
        ('cases = "many"', "invalid type"),
        ("seed = -1", "is not a seed"),
        ('ops = ["sqr"]', "sqrt"),
        ("time = 10m", ""),
        ("[[known_finding]]", "missing field `id`"),
    ],
)
def test_a_mistake_in_the_settings_is_located_and_left_alone(shell, mistake, cause):
    text = f"jobs = 1\n\n{mistake}\n"
    Path("xpcheck.toml").write_text(text)
    _, err = shell.run("fuzz --update-known", 2)
    assert "xpcheck.toml, line 3: " in err
    assert cause in err
    assert Path("xpcheck.toml").read_text() == text


def test_a_replay_runs_stored_values_on_any_backend(shell):
    shell.flaws("wrong-float32")
    found = shell.report(NEGATIVE, 1)["findings"]
    again = shell.report("replay report.json", 1, "again.json")["findings"]
    assert [(it["id"], it["case"]) for it in again] == [(it["id"], it["case"]) for it in found]
    assert "ndarray passes the example" in shell.run("replay report.json --backend ndarray", 0)[0]
    shell.flaws()
    shell.run("replay report.json", 0)


def test_reports_of_different_versions_stay_apart(shell, monkeypatch):
    shell.flaws("wrong-int16")
    shell.report(NEGATIVE, 1, "old.json")
    shell.flaws()
    monkeypatch.setenv("FLAWED_VERSION", "2.0")
    shell.report(NEGATIVE, 0, "new.json")
    merged = shell.report("report old.json new.json new.json", 1)
    rows = [(row["backend"], row["status"], row["cases"]) for row in merged["ops"]]
    assert rows == [("flawed@1.0", "failed", 1000), ("flawed@2.0", "passed", 1000)]
    shell.run("replay report.json", 0)


@pytest.mark.parametrize("command", ["report", "replay"])
def test_a_newer_format_is_refused(shell, command):
    Path("next.json").write_text(json.dumps({"format": 2, "backends": {"all": "different"}}))
    assert "next.json: the report has format 2" in shell.run(f"{command} next.json", 2)[1]


def test_the_pytest_plugin_gives_one_test_per_op(shell):
    shell.flaws("no-flip")
    shell.run("fuzz flawed --ops flip --dtypes int8 --known known.toml --update-known", 0)
    shell.flaws("no-flip", "wrong-int8")
    Path("test_library.py").write_text(
        "from xpcheck.pytest_plugin import op_tests\n"
        "ops = ['flip', 'negative', 'positive', 'sin']\n"
        "test_op = op_tests('flawed', ops=ops, dtypes='int8', known='known.toml')\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "xpcheck.pytest_plugin", "--xpcheck-seed=7"]
    out = subprocess.run(
        [*command, "--disable-plugin-autoload"], capture_output=True, text=True
    ).stdout
    assert "1 failed, 1 passed, 1 skipped, 1 xfailed" in out
    for part in ["test_op[negative]", "import flawed", "seed 7"]:
        assert part in out
