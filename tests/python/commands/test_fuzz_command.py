"""What `xpcheck fuzz` finds, prints and writes."""

import json
import math
import os
import pty
import struct
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

NEGATIVE = "fuzz flawed --ops negative --cases 300"


def ids(report):
    return sorted(finding["id"] for finding in report["findings"])


def test_a_sound_op_passes(shell):
    report = shell.report(f"{NEGATIVE} --seed 5", 0)
    (row,) = report["ops"]
    assert (report["format"], report["seed"], report["findings"]) == (1, 5, [])
    assert (report["backends"][0]["name"], report["backends"][0]["version"]) == ("flawed", "1.0")
    assert (row["op"], row["status"], row["cases"]) == ("negative", "passed", 300)
    assert row["judged"] > 300


def test_a_finding_is_shrunk_and_shown_with_each_backends_answer(shell):
    shell.flaws("wrong-int16", "wrong-int32")
    out, _ = shell.run("fuzz flawed numpy --ops negative --json report.json", 1)
    report = json.loads(Path("report.json").read_text())
    (finding,) = report["findings"]
    assert (finding["kind"], finding["dtypes"]) == ("value", ["int16", "int32"])
    assert finding["case"]["args"][0]["array"]["bits"] == "0003"
    answers = [(answer["backend"], answer["status"]) for answer in finding["answers"]]
    assert answers == [("flawed", "failed"), ("numpy", "passed")]
    for part in [
        finding["input"],
        finding["expected"],
        finding["answers"][1]["answer"],
        "import flawed",
    ]:
        assert part in out
    assert report["ops"][0]["unjudged"] == report["ops"][1]["unjudged"]
    assert report["ops"][0]["judged"] == report["ops"][1]["judged"], "both get the same cases"
    assert shell.reproduce(finding) != 0
    shell.flaws()
    assert shell.reproduce(finding) == 0


def test_an_inaccurate_result_is_not_shrunk_to_the_edge_of_its_bound(shell):
    shell.flaws("cancels")
    report = shell.report("fuzz flawed --ops expm1 --dtypes float64", 1)
    (finding,) = [it for it in report["findings"] if it["id"] == "flawed:expm1:accuracy:real"]
    (x,) = struct.unpack(">d", bytes.fromhex(finding["case"]["args"][0]["array"]["bits"]))
    assert abs(math.exp(x) - 1 - math.expm1(x)) > 10_000 * math.ulp(math.expm1(x))


def test_a_result_of_the_wrong_form_has_a_reproducer(shell):
    shell.flaws("malformed")
    report = shell.report("fuzz flawed --ops unstack,unique_counts,info.dtypes --cases 30", 1)
    assert ids(report) == [
        "flawed:info.dtypes:value:stray-key",
        "flawed:unique_counts:shape:structure",
        "flawed:unstack:shape:structure",
    ]
    assert all(shell.reproduce(finding) for finding in report["findings"])
    shell.flaws()
    assert not any(shell.reproduce(finding) for finding in report["findings"])


def test_backends_are_listed_with_how_to_get_the_rest(shell):
    installed, _, missing = shell.run("backends", 0)[0].partition("Not available")
    assert f"numpy {np.__version__} (Array API" in installed
    assert "pip install mxnet" in missing


def test_no_fault_hides_another_and_ids_do_not_depend_on_the_seed(shell):
    shell.flaws("raises", "wrong-int16", "wrong-float64", "ignores-strides")
    reports = [shell.report(f"fuzz flawed --ops negative --seed {seed}", 1) for seed in (1, 2)]
    assert ids(reports[0]) == ids(reports[1])
    causes = {tuple(id.split(":")[2:4]) for id in ids(reports[0])}
    assert causes >= {("value", "integer"), ("value", "real"), ("value", "layout")}
    assert sum(finding["kind"] == "raises" for finding in reports[0]["findings"]) == 1


def test_a_fault_that_spoils_any_values_is_not_split_by_their_class(shell):
    line = "fuzz flawed --ops sum --dtypes int64,float32,float64 --shrink 0"
    shell.flaws("loses-last")
    for seed in (1, 2):
        report = shell.report(f"{line} --seed {seed}", 1)
        assert ids(report) == ["flawed:sum:value:integer", "flawed:sum:value:real"]
    shell.flaws("loses-last", "skips-nan")
    assert "flawed:sum:value:real:nan-input" in ids(shell.report(line, 1))


def test_a_rejected_keyword_is_one_finding_and_the_op_is_checked_without_it(shell):
    shell.flaws("no-axis")
    report = shell.report("fuzz flawed --ops flip --cases 200", 1)
    assert ids(report) == ["flawed:flip:raises:keyword-axis"]
    assert report["ops"][0]["cases"] == 200
    shell.flaws("no-axis", "no-flip")
    report = shell.report("fuzz flawed --ops flip --cases 200", 1)
    assert {finding["kind"] for finding in report["findings"]} >= {"raises", "value"}


@pytest.mark.parametrize(
    ("flaw", "op", "kind"),
    [("scribbles", "negative", "mutation"), ("ignores-out", "square", "out")],
)
def test_side_effects_are_checked(shell, flaw, op, kind):
    shell.flaws(flaw)
    findings = shell.report(f"fuzz flawed --ops {op} --cases 200 --dtypes int32", 1)["findings"]
    assert {finding["kind"] for finding in findings} == {kind}
    assert all(shell.reproduce(finding) for finding in findings)


def test_a_backends_text_stays_text(shell):
    shell.flaws("raises")
    out, _ = shell.run(
        "fuzz flawed --ops negative,flip,sin --dtypes int8 --cases 200 --junit j.xml", 1
    )
    assert "\x1b" not in out
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    failure = suite.find("testcase[@name='negative']/failure")
    assert "<b>&" in failure.get("message")
    assert "import flawed" in failure.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fuzz --ops sqr", 'the nearest is "sqrt"'),
        ("fuzz --dtypes float", "is not a dtype"),
        ("fuzz --cases 0", "--cases"),
        ("fuzz --cases 5 --time 1m", "cannot be used with"),
        ("fuzz --time soon", "write it as"),
        ("fuzz --shard 0/2", "I from 1 to N"),
        ("fuzz --json nowhere/report.json", "there is no folder nowhere"),
        ("fuzz --known missing.toml", "cannot read missing.toml"),
        ("fuzz ndarray no_such_library", "no_such_library"),
        ("fuzz --ops sin --dtypes int8", "Nothing was checked"),
    ],
)
def test_wrong_usage_and_empty_runs_exit_with_2(shell, line, message):
    assert message in "".join(shell.run(line, 2))


def test_a_run_against_the_clock_goes_past_the_default_budget(shell):
    report = shell.report("fuzz --ops equal,less --dtypes int8 --time 2s --seed random", 0)
    assert all(row["cases"] > 1000 for row in report["ops"])


def test_the_summary_fits_a_screen_with_the_gravest_first(shell):
    shell.flaws("raises", "scribbles")
    report = shell.report(NEGATIVE, 1)
    report["findings"] = [
        {**it, "id": f"{it['id']}-{copy}"} for copy in range(30) for it in report["findings"]
    ]
    Path("many.json").write_text(json.dumps(report))
    summary, _ = shell.run("report many.json", 1)
    assert len(summary.splitlines()) <= 40
    assert "mutation" in summary.splitlines()[0]
    assert shell.run("report many.json --details", 1)[0].count("reproducer") == 60


def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_pipe(shell, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    reader, terminal = pty.openpty()
    with shell.start(NEGATIVE, stderr=terminal) as process:
        assert b"\x1b[2K" in os.read(reader, 1000) + os.read(reader, 1000)
        process.communicate()
    os.close(reader)
    os.close(terminal)
    assert shell.run(NEGATIVE, 0)[1] == "flawed: 100%, 300 cases, 0 findings\n"
    assert "negative: 300 cases" in shell.run(f"{NEGATIVE} --verbose", 0)[1]


def test_backends_are_described(shell):
    out, _ = shell.run("backends ndarray flawed", 0)
    assert "flawed 1.0" in out
    assert out.count("complex128") == 2


def test_lists_may_have_spaces_after_their_commas(shell):
    line = ["fuzz", "numpy", "--ops", "abs, negative", "--dtypes", "int8, float32", "--cases", "5"]
    done = subprocess.run([sys.executable, "-m", "xpcheck", *line], capture_output=True, text=True)
    assert "2 ops passed" in done.stdout, done.stderr
