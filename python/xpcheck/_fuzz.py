"""`xpcheck.fuzz` and its report."""

import json
import os
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from xpcheck import _native
from xpcheck._cluster import Jobs

FilePath = str | os.PathLike[str]
Backends = str | ModuleType | Iterable[str | ModuleType]


class Record(dict[str, Any]):
    """An object of the JSON report. Its keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no field {name!r}; there are: {', '.join(self)}") from None


class Report:
    """What a run found. Its attributes are as in the JSON report."""

    def __init__(self, data: _native.ReportData) -> None:
        self._data = data
        fields = json.loads(data.to_json(), object_hook=Record)
        self.seed: int = fields["seed"]
        self.backends: list[Record] = fields["backends"]
        self.ops: list[Record] = fields["ops"]
        self.findings: list[Record] = fields["findings"]
        self.timings: list[Record] = fields["timings"]
        self.coverage: list[Record] = fields["coverage"]
        self.stale: list[str] = fields["stale"]
        self.notes: list[str] = fields["notes"]

    @classmethod
    def from_json(cls, text: str) -> "Report":
        """Reads what `to_json` or `--json` wrote."""
        return cls(_native.ReportData(text))

    @property
    def exit_status(self) -> int:
        """What the command line would exit with: 0 nothing new, 1 new findings, 2 unchecked."""
        return self._data.exit_status()

    def to_json(self) -> str:
        """The report as JSON text."""
        return self._data.to_json()

    def to_junit(self) -> str:
        """The report as JUnit XML."""
        return self._data.to_junit()

    def to_html(self) -> str:
        """The report as one offline page."""
        return self._data.to_html()

    def slowdowns(self, earlier: "Report", *, tolerance: float | None = None) -> list[str]:
        """A line for each timing that is slower than before, as `bench --compare` prints them."""
        return _native.slowdowns(self._data, earlier._data, tolerance)

    def to_text(self, *, details: bool = False) -> str:
        """The summary that the command line prints."""
        return self._data.to_text(details)

    def explain(self, finding: Record) -> str:
        """One finding with its input, the answers and its reproducer."""
        return self._data.finding_text(self.findings.index(finding)) or ""

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<xpcheck.Report: {len(self.ops)} ops, {len(self.findings)} findings>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Report.from_json, (self.to_json(),)


def encode_settings(settings: dict[str, Any]) -> str:
    """Settings as JSON. A module stands for its name, and one name for a list of it."""
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given.keys() & {"backends", "ops", "dtypes", "plugins"}:
        value = given[name]
        items = [value] if isinstance(value, str | ModuleType | os.PathLike) else value
        given[name] = [item.__name__ if isinstance(item, ModuleType) else item for item in items]
        if not given[name] and name != "plugins":
            raise ValueError(f"{name} is empty, so nothing would be checked; name some, or omit it")
    return json.dumps(given, default=str)


def fuzz(
    backends: Backends | None = None,
    ops: str | Iterable[str] | None = None,
    *,
    seed: int | Literal["random"] | None = None,
    executor: Executor | None = None,
    dtypes: str | Iterable[str] | None = None,
    cases: int | None = None,
    time: float | str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    memory: int | None = None,
    shrink: int | None = None,
    device: str | None = None,
    known: FilePath | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    plugins: Iterable[FilePath | ModuleType] | None = None,
    config: FilePath | None = None,
) -> Report:
    """Fuzzes backends in worker processes, as `xpcheck fuzz` does.

    The arguments are that command's flags, with its defaults: 1,000 cases per op and seed 0.
    `executor` does the work in place of this machine. A settings file is read only if `config`
    names it. Findings are returned and never raised; a backend that does not load raises.
    """
    settings = dict(locals())
    del settings["executor"], settings["config"]
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise TypeError(f"executor={executor!r} is not a concurrent.futures.Executor")
    if hasattr(executor, "get_executor"):
        # A Dask client's own futures are not those of concurrent.futures.
        executor = getattr(executor, "get_executor")(pure=False)  # noqa: B009
    file = None if config is None else Path(config)
    remote = None if executor is None else Jobs(executor)
    return Report(_native.run_fuzz(encode_settings(settings), file, remote))
