"""The plugins in docs/backends.md, each with the command that follows it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs" / "backends.md").read_text()
PLUGINS = re.findall(r"```python\n(.*?)```\s*```sh\nxpcheck (.*?)\n```", PAGE, re.DOTALL)


@pytest.mark.parametrize("number", range(PAGE.count("```python")))
def test_the_plugin_passes_its_command(number, tmp_path):
    source, line = PLUGINS[number]
    (tmp_path / "my_plugin.py").write_text(source)
    command = [sys.executable, "-m", "xpcheck", *line.split(), "--cases", "100", "--jobs", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
