"""Property-based testing and differential fuzzing for Array API arrays."""

from xpcheck._native import __version__

__all__ = [
    "__version__",
]
