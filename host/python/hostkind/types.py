"""The types of hostkind's arguments and results."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict, Union

Verdict = Literal["local", "server"]
Login = Literal["browser", "device-code", "none"]
Question = Literal["browser", "callback", "window", "prompt", "attended"]
Truth = Literal["yes", "no", "unknown"]

# A question with its answer, or "login" with the login that the answers are to lead to.
Assumptions = Mapping[str, Union[str, bool]]
Policy = Union[str, PathLike[str]]
Snapshot = Union[Mapping[str, Any], str, PathLike[str]]
Commands = Sequence[Sequence[str]]


class Place(TypedDict):
    """A bundled machine, to give as `place`."""

    name: str
    description: str
    origin: Literal["captured", "synthetic"]
    verdict: Verdict
    login: Login


class Signal(TypedDict):
    """How one signal of the policy came out."""

    name: str
    weight: int
    matched: bool
    evidence: str


class Warning(TypedDict):
    """A probe that the detection had to do without."""

    kind: str
    probe: str
    message: str
