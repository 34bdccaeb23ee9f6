"""The manual's commands and Python snippets run, and so do the tests that they define."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPETS = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.mark.parametrize("code", SNIPPETS)
def test_snippet(code, tmp_path):
    (tmp_path / "snippet.py").write_text(code)
    runner = ["-m", "pytest", "-q"] if re.search(r"^(def )?test_", code, re.MULTILINE) else []
    command = [sys.executable, *runner, "snippet.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def xpcheck(line, folder):
    command = [sys.executable, "-m", *shlex.split(line)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), line + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "name", ["faults", "fuzzing", pytest.param("benchmarks", marks=pytest.mark.heavy)]
)
def test_commands(name, tmp_path):
    text = (ROOT / "docs" / f"{name}.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    assert blocks
    for line in "".join(blocks).splitlines():
        assert xpcheck(line, tmp_path)


def test_the_finding_in_the_readme_is_found(tmp_path):
    text = (ROOT / "README.md").read_text()
    line, finding = re.search(r"`(xpcheck .*?)` finds this:\s*```text\n(\S+)", text).groups()
    assert finding in xpcheck(line, tmp_path).split()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
