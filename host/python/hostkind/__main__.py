"""`python -m hostkind` runs the package's program, which may be in no folder of PATH."""

from __future__ import annotations

import os
import sys
from importlib import metadata
from pathlib import Path

NAME = "hostkind.exe" if sys.platform == "win32" else "hostkind"


def find_program() -> Path | None:
    """Where the installer of this very copy put it."""
    site = Path(__file__).parent.parent
    installed = metadata.distributions(name="hostkind", path=[str(site)])
    recorded = [site / file for it in installed for file in it.files or () if file.name == NAME]
    # `pip install --target` moves the program after it has recorded it.
    return next((path for path in (site / "bin" / NAME, *recorded) if path.is_file()), None)


def run(program: Path) -> int:
    words = [str(program), *sys.argv[1:]]
    if sys.platform == "win32":
        import subprocess

        return subprocess.call(words)
    os.execv(program, words)


def main() -> int:
    program = find_program()
    try:
        if program is not None:
            return run(program)
        problem = "this installation has no program"
    except OSError as error:
        problem = f"cannot run {program}: {error.strerror}"
    print(f"hostkind: {problem}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
