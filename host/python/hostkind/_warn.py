"""Warns without endangering the program's exit.

Python freezes daemon threads as it exits, and aborts if one of them holds the lock of stderr.
"""

from __future__ import annotations

import atexit
import time
import warnings
from _thread import get_ident


class ProbeWarning(RuntimeWarning):
    """A result had to do without a fact, such as the output of a command that hung."""

    __module__ = "hostkind"


_warning_threads: set[int] = set()
_exiting_thread: int | None = None


def warn(message: str) -> None:
    """Blames whoever called the package's function."""
    thread = get_ident()
    _warning_threads.add(thread)
    try:
        if _exiting_thread in (None, thread):
            warnings.warn(message, ProbeWarning, stacklevel=4)
    finally:
        _warning_threads.discard(thread)


@atexit.register
def _let_warnings_end() -> None:
    global _exiting_thread
    _exiting_thread = get_ident()
    # Not for ever: stderr may be stuck, or the thread may have been left behind by a fork.
    deadline = time.monotonic() + 1
    while _warning_threads and time.monotonic() < deadline:
        time.sleep(0.001)
