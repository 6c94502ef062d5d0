"""Tells which way of signing in will work, and whether this is someone's own computer or a server.

The functions share these arguments:

env
    "local" or "server" forces the verdict, and the answers about a browser, a callback and a
    window. "auto" detects. Without it, the variable HOSTKIND_ENV applies.
assume
    Answers to take as given, such as {"callback": "no"}, {"prompt": False} or {"login": "browser"}.
    They are laid over the variable HOSTKIND_ASSUME.
policy
    "refined", "classic", or the path of a TOML file. Without it, the variable HOSTKIND_POLICY
    applies, or else for this machine any installed policy.
allow_commands
    The commands that a TOML policy may run, each as a list of its words.
snapshot
    A machine to judge in place of this one: a mapping in the snapshot format, or a file's path.
place
    The same, by the name of a bundled one. Without it, the variable HOSTKIND_PLACE applies.

A bad argument or file raises ValueError, and a file that cannot be read raises OSError. Where the
package has no build for the system, each call raises UnsupportedError.
"""

# A program asks once as it starts, so whatever is slow to import waits until it is needed.
from __future__ import annotations

from types import SimpleNamespace

from ._bridge import UnsupportedError
from ._bridge import call as _call
from ._warn import ProbeWarning

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from . import types

__all__ = [
    "Opening",
    "ProbeWarning",
    "Report",
    "UnsupportedError",
    "can",
    "capture",
    "detect_environment",
    "login",
    "open",
    "places",
    "register_browser",
    "report",
    "try_open",
]
__version__ = "0.3.0"


class Report(SimpleNamespace):
    """A verdict with everything behind it. `vars(report)` is the JSON report."""

    version: int
    verdict: types.Verdict
    source: str
    policy: str
    score: int | None
    threshold: int | None
    signals: list[types.Signal]
    tags: list[str]
    answers: dict[types.Question, types.Truth]
    evidence: dict[types.Question, str]
    login: types.Login
    warnings: list[types.Warning]


class Opening(SimpleNamespace):
    """Whether a page was opened, and if not, why not. It is true if the page was opened."""

    opened: bool
    reason: str | None

    def __bool__(self) -> bool:
        return self.opened


def detect_environment(
    env: str | None = None,
    policy: types.Policy | None = None,
    *,
    assume: types.Assumptions | None = None,
    allow_commands: types.Commands = (),
    snapshot: types.Snapshot | None = None,
    place: str | None = None,
) -> types.Verdict:
    """Returns "local" or "server". With policy="classic" it decides as Agent-Reach does."""
    verdict = _call("verdict", "", env, assume, place, snapshot, policy, allow_commands)
    return verdict  # type: ignore[return-value]


def login(
    *,
    env: str | None = None,
    assume: types.Assumptions | None = None,
    policy: types.Policy | None = None,
    allow_commands: types.Commands = (),
    snapshot: types.Snapshot | None = None,
    place: str | None = None,
) -> types.Login:
    """Returns the way of signing in that will work: "browser", "device-code" or "none".

    "browser" assumes that the page is shown by `open`, or by `webbrowser` after `register_browser`.
    """
    way = _call("login", "", env, assume, place, snapshot, policy, allow_commands)
    return way  # type: ignore[return-value]


def can(
    question: types.Question,
    *,
    env: str | None = None,
    assume: types.Assumptions | None = None,
    policy: types.Policy | None = None,
    allow_commands: types.Commands = (),
    snapshot: types.Snapshot | None = None,
    place: str | None = None,
) -> bool | None:
    """Answers "browser", "callback", "window", "prompt" or "attended". None is unknown."""
    answer = _call("can", question, env, assume, place, snapshot, policy, allow_commands)
    return {"yes": True, "no": False}.get(answer)


def open(
    url: str,
    *,
    env: str | None = None,
    assume: types.Assumptions | None = None,
    policy: types.Policy | None = None,
    allow_commands: types.Commands = (),
    place: str | None = None,
) -> bool:
    """Shows an http or https page in the user's browser. If it returns False, show them the URL."""
    return not _call("open", url, env, assume, place, None, policy, allow_commands)


def try_open(
    url: str,
    *,
    env: str | None = None,
    assume: types.Assumptions | None = None,
    policy: types.Policy | None = None,
    allow_commands: types.Commands = (),
    place: str | None = None,
) -> Opening:
    """As `open`, and tells why a page was not opened. The reason's wording may change.

    Over SSH, the reason ends with the `ssh -L` command that a callback to localhost needs.
    """
    reason = _call("open", url, env, assume, place, None, policy, allow_commands)
    return Opening(opened=not reason, reason=reason or None)


def register_browser() -> None:
    """Makes the standard `webbrowser` module show pages as `BROWSER=hostkind` does.

    A page then opens on the user's screen even where DISPLAY was stripped, as in an MCP server. If
    it cannot, the user is shown its URL, and over SSH can finish a sign-in by pasting an address.
    """
    from ._browser import register

    register()


def report(
    *,
    env: str | None = None,
    assume: types.Assumptions | None = None,
    policy: types.Policy | None = None,
    allow_commands: types.Commands = (),
    snapshot: types.Snapshot | None = None,
    place: str | None = None,
) -> Report:
    """Returns every signal, tag and answer. Any warnings are in the report."""
    import json

    text = _call("report", "", env, assume, place, snapshot, policy, allow_commands)
    return Report(**json.loads(text))


def capture(
    *,
    policy: types.Policy | None = None,
    allow_commands: types.Commands = (),
    snapshot: types.Snapshot | None = None,
    place: str | None = None,
) -> dict[str, Any]:
    """Returns a snapshot of this machine that is safe to post, unless a warning says otherwise."""
    import json

    return dict(
        json.loads(_call("capture", "", None, None, place, snapshot, policy, allow_commands))
    )


def places(
    *, policy: types.Policy | None = None, allow_commands: types.Commands = ()
) -> list[types.Place]:
    """Returns the bundled places, each with its verdict and its login."""
    import json

    return list(json.loads(_call("places", "", None, None, None, None, policy, allow_commands)))
