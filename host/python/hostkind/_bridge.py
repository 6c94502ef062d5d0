"""Calls the native module, in the format that `src/message.rs` describes."""

from __future__ import annotations

import os

from . import _warn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from . import types


class UnsupportedError(RuntimeError):
    """The package has no build that loads on this system, or in this interpreter."""

    __module__ = "hostkind"


def _import_json() -> None:
    """A child that is forked while another thread imports a module can never import it."""
    import json  # noqa: F401


_missing: ImportError | None = None
try:
    from . import _native
except ImportError as error:
    _missing = error
else:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=_native.before_fork,
            after_in_parent=_native.after_fork_in_parent,
            after_in_child=_native.after_fork_in_child,
        )
        os.register_at_fork(before=_import_json)


def call(
    name: str,
    argument: str = "",
    env: str | None = None,
    assume: types.Assumptions | None = None,
    place: str | None = None,
    snapshot: types.Snapshot | None = None,
    policy: types.Policy | None = None,
    allow_commands: types.Commands = (),
) -> str:
    """Returns the value as text, or raises the error."""
    if _missing is not None:
        raise UnsupportedError(f"hostkind has no build that loads here: {_missing}") from _missing
    fields = [name.encode(), _text(argument, "the argument")]
    for key, value in _options(env, assume, place, snapshot, policy, allow_commands):
        fields += [key.encode(), value]
    if any(b"\0" in field for field in fields):
        raise ValueError("embedded null byte")
    outcome, *rest = _native.call(b"\0".join(fields)).split(b"\0")
    if outcome != b"ok":
        raise _error(outcome, *rest)
    for warning in rest[1:]:
        _warn.warn(warning.decode())
    return rest[0].decode()


def _options(
    env: str | None,
    assume: types.Assumptions | None,
    place: str | None,
    snapshot: types.Snapshot | None,
    policy: types.Policy | None,
    allow_commands: types.Commands,
) -> Iterator[tuple[str, bytes]]:
    if env is not None:
        yield "env", _text(env, "env")
    if assume is not None:
        yield from (("assume", it) for it in _assumptions(assume))
    if policy is not None:
        yield "policy", os.fsencode(policy)
    for words in allow_commands:
        if isinstance(words, str):
            raise TypeError('allow_commands must be lists of words, such as [["uname", "-m"]]')
        yield "command", b""
        yield from (("word", _text(word, "a command's word")) for word in words)
    if isinstance(snapshot, (str, os.PathLike)):
        yield "snapshot-file", os.fsencode(snapshot)
    elif snapshot is not None:
        yield "snapshot", _json(snapshot)
    if place is not None:
        yield "place", _text(place, "place")


def _assumptions(assume: types.Assumptions) -> Iterator[bytes]:
    if not hasattr(assume, "items"):
        raise TypeError('assume must be a mapping such as {"callback": "no"}')
    for question, answer in assume.items():
        if isinstance(answer, bool):
            answer = "yes" if answer else "no"
        yield _text(question, "a question") + b"=" + _text(answer, "an assumed answer")


def _text(value: object, what: str) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be str, not {type(value).__name__}")
    return value.encode()


def _json(snapshot: object) -> bytes:
    """Python keeps a byte that is not UTF-8 as a lone surrogate. A live host reads it as U+FFFD."""
    import json

    text = json.dumps(snapshot, default=_plain, ensure_ascii=False)
    try:
        return text.encode()
    except UnicodeEncodeError:
        replaced = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        # Two names may have become one, and a repeated key would be an error.
        return json.dumps(json.loads(replaced)).encode()


def _plain(value: object) -> dict[object, object]:
    """Lets a snapshot hold any mapping, such as `os.environ`."""
    if not hasattr(value, "items"):
        raise TypeError(f"a snapshot cannot hold a {type(value).__name__}")
    return dict(value.items())


def _error(outcome: bytes, message: bytes, code: bytes = b"", file: bytes = b"") -> Exception:
    if code:
        # From these Python picks the subclass, such as `FileNotFoundError`.
        for_windows = int(code) if os.name == "nt" else None
        return OSError(int(code), message.decode(), os.fsdecode(file) or None, for_windows)
    return {b"invalid": ValueError, b"read": OSError}.get(outcome, RuntimeError)(message.decode())
