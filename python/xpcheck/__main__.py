"""The `xpcheck` command, which is the Rust command line."""

import sys

from xpcheck import _native


def main() -> None:
    """Runs the command line on this process's arguments, and exits with its status."""
    sys.exit(_native.main(sys.argv[1:]))


if __name__ == "__main__":
    main()
