"""Property-based testing and differential fuzzing for Array API arrays."""

from xpcheck._bench import bench, coverage
from xpcheck._fuzz import Report, fuzz
from xpcheck._native import __version__

__all__ = [
    "Report",
    "__version__",
    "bench",
    "coverage",
    "fuzz",
]
