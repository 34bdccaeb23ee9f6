"""The HTML page, as text and in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HOSTILE = "</pre></svg><img src=x onerror=document.title='run'>&amp;\""

# Uses the page as a person would, and leaves what it saw in the title.
VISIT = """<script>
const seen = {title: document.title, images: document.images.length};
const shown = (query) => [...document.querySelectorAll(query)].filter((it) => it.checkVisibility());
const ops = () => shown("#Ops tbody th").map((it) => it.textContent);
function filter(name, value) {
  document.forms.filters.reset();
  document.forms.filters[name].value = value;
  document.forms.filters.dispatchEvent(new Event("input"));
}
seen.all = ops();
seen.plots = shown("svg").length;
filter("op", "tan");
seen.named = ops();
filter("kind", "*");
seen.failed = ops();
filter("backend", "numpy");
seen.columns = shown("#Ops thead th").map((it) => it.textContent);
seen.others = shown(".finding[data-backend=ndarray]").length;
filter("op", "");
navigator.clipboard.writeText = async (text) => { seen.copied = text; };
document.querySelector("#Ops a[href='#finding-0']").click();
setTimeout(() => {
  shown(".finding[open] button.copy")[0].click();
  document.title = JSON.stringify(seen);
}, 200);
</script>"""


@pytest.fixture
def report(shell):
    """Writes page.html from a fuzz run, a benchmark and coverage, with hostile text in each."""
    fuzzed = shell.report("fuzz ndarray numpy --ops add,tanh --cases 100 -j 1", 1, "fuzz.json")
    for field in ["message", "input", "reproducer"]:
        fuzzed["findings"][0][field] += HOSTILE
    fuzzed["backends"][0]["notes"] = [HOSTILE]
    Path("fuzz.json").write_text(json.dumps(fuzzed))
    timed = shell.report("bench ndarray numpy --ops tanh --shapes 8x8 --runs 3", 0, "bench.json")
    timed["timings"][0] |= {"arguments": HOSTILE, "check": "wrong", "problem": HOSTILE}
    Path("bench.json").write_text(json.dumps(timed))
    shell.run("coverage ndarray numpy --ops add,tanh --json coverage.json", 0)
    return shell.report("report fuzz.json bench.json coverage.json --html page.html", 1)


def test_the_page_has_every_part_and_keeps_text_as_text(report):
    page = Path("page.html").read_text()
    assert re.findall(r"<h2>(\w+)", page) == ["Ops", "Findings", "Accuracy", "Coverage", "Timings"]
    assert "<img" not in page
    assert report["findings"][0]["reproducer"] in html.unescape(page)
    assert set(re.findall(r"https?://[^\"]+", page)) == {"http://www.w3.org/2000/svg"}


@pytest.mark.heavy
def test_the_page_in_a_browser(report, tmp_path):
    browser = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    page = tmp_path / "page.html"
    page.write_text(page.read_text().replace("</body>", VISIT + "</body>"))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom virtual-time-budget=5000"
    flags += " no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    command = [
        browser,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}/profile",
    ]
    dom = subprocess.run(
        [*command, page.as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom, re.S)[1]))
    assert seen.pop("plots") >= 2
    assert seen == {
        "title": "xpcheck report",
        "images": 0,
        "all": ["add", "tanh"],
        "named": ["tanh"],
        "failed": ["tanh"],
        "columns": ["op", "numpy"],
        "others": 0,
        "copied": report["findings"][0]["reproducer"],
    }
