"""`xpcheck.bench` and `xpcheck.coverage`."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal

from xpcheck import _native
from xpcheck._fuzz import Backends, Report, encode_settings


def bench(
    backends: Backends | None = None,
    ops: str | Iterable[str] | None = None,
    *,
    dtypes: str | Iterable[str] | None = None,
    mode: Literal["forward", "backward"] | None = None,
    sizes: Literal["fixed", "random"] | None = None,
    shapes: Sequence[Sequence[int]] | None = None,
    samples: int | None = None,
    seed: int | None = None,
    warmup: int | None = None,
    runs: int | None = None,
    baseline: str | None = None,
    eager_only: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Report:
    """Checks and times ops in this process, as `xpcheck bench` does. See `Report.timings`.

    The arguments are that command's flags, with its defaults.
    """
    settings = json.loads(encode_settings(dict(locals())))
    names, patterns = settings.pop("backends", []), settings.pop("ops", [])
    selection = names, patterns, settings.pop("device", None), settings.pop("threads", None)
    return Report(_native.run_bench(selection, json.dumps(settings)))


def coverage(
    backends: Backends | None = None,
    ops: str | Iterable[str] | None = None,
    *,
    device: str | None = None,
) -> Report:
    """Finds which functions and dtypes work, as `xpcheck coverage` does. See `Report.coverage`."""
    named = json.loads(encode_settings({"backends": backends, "ops": ops}))
    selection = named.get("backends", []), named.get("ops", []), device, None
    return Report(_native.run_coverage(selection))
