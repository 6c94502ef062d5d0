"""Tells `local` from `server` by running hostkind's detector component.

Copy this file, `pip install wasmtime`, and put the component beside it:

    hostkind component detector > detector.wasm

As a program it prints this machine's verdict. With `--snapshots` it reads snapshots from
stdin, one a line, and prints the verdict, score and tags of each.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from wasmtime import Config, Engine, Store
from wasmtime.component import Component, Linker, Record, Variant

HERE = Path(__file__).resolve().parent
# Beside this file, or where a checkout of hostkind keeps it.
COMPONENT_PLACES = (HERE / "detector.wasm", HERE / "../../../host/components/detector.wasm")
DEADLINE_SECONDS = 3
FILE_BYTES = 16 << 20
OUTPUT_BYTES = 1 << 20
FUEL = 10_000_000_000
MEMORY_BYTES = 256 << 20


class ProbeError(Exception):
    """Its argument is a case of the WIT's `failure`."""


class Probes(Protocol):
    def variable(self, name: str) -> str: ...
    def exists(self, path: str) -> bool: ...
    def read(self, path: str) -> str: ...
    def run(self, words: list[str]) -> tuple[int, str]: ...
    def system(self, name: str) -> str: ...


class Live:
    """This machine. Python cannot read CPUID, so a VM shows only through its firmware."""

    def variable(self, name: str) -> str:
        if name not in os.environ:
            raise ProbeError("absent")
        return os.fsencode(os.environ[name]).decode(errors="replace")

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def read(self, path: str) -> str:
        # Opening a FIFO or a device could block.
        if not os.path.isfile(path):
            raise ProbeError("failed" if os.path.exists(path) else "absent")
        with open(path, "rb") as file:
            return file.read(FILE_BYTES).decode(errors="replace")

    def run(self, words: list[str]) -> tuple[int, str]:
        folders = filter(os.path.isabs, os.environ.get("PATH", "").split(os.pathsep))
        found = (shutil.which(os.path.join(folder, words[0])) for folder in folders)
        program = next(filter(None, found), None)
        if program is None:
            raise ProbeError("absent")
        return _run([program, *words[1:]])

    def system(self, name: str) -> str:
        if name != "os":
            raise ProbeError("unavailable")
        return {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)


def _run(words: list[str]) -> tuple[int, str]:
    """Waits for the command and not for its pipe, which a grandchild may hold open."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    child = subprocess.Popen(
        words,
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    output = bytearray()

    def drain() -> None:
        assert child.stdout is not None
        with child.stdout as pipe:
            while time.monotonic() < deadline + 1 and (chunk := pipe.read(65536)):
                output.extend(chunk[: OUTPUT_BYTES - len(output)])

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        code = child.wait(DEADLINE_SECONDS)
    except subprocess.TimeoutExpired:
        raise ProbeError("timed-out") from None
    finally:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
        reader.join(0.2)
    return code if code >= 0 else 128 - code, output.decode(errors="replace")


class Snapshot:
    """A machine in the snapshot format. Unlike the Rust host, this does not check the format."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.os: str = (data.get("os") or "linux").lower()
        self.env = {self._key(name): value for name, value in (data.get("env") or {}).items()}
        self.files = {path: it for path, it in (data.get("files") or {}).items() if it is not None}
        self.commands: dict[str, Any] = data.get("commands") or {}
        hypervisor = (data.get("cpu") or {}).get("hypervisor")
        self.facts = {**(data.get("system") or {}), "os": self.os, "cpu.hypervisor": hypervisor}

    def _key(self, name: str) -> str:
        return name.upper() if self.os == "windows" else name

    def variable(self, name: str) -> str:
        return _text(self.env.get(self._key(name)))

    def exists(self, path: str) -> bool:
        hidden = {"error": "hidden"}
        if self.files.get(path) == hidden:
            raise ProbeError("failed")
        return any(f"{it}/".startswith(f"{path}/") for it in self.files if self.files[it] != hidden)

    def read(self, path: str) -> str:
        return _text(self.files.get(path, {"dir": True} if self.exists(path) else None))

    def run(self, words: list[str]) -> tuple[int, str]:
        result = self.commands.get(" ".join(words))
        if result is None or "error" in result:
            raise _failure(result)
        return result.get("exit", 0), result.get("stdout", "")

    def system(self, name: str) -> str:
        return _text(self.facts.get(name))


def _failure(entry: dict[str, Any] | None) -> ProbeError:
    if entry is None:
        return ProbeError("absent")
    return ProbeError("timed-out" if entry.get("error") == "timeout" else "failed")


def _text(entry: Any) -> str:
    if entry is None or isinstance(entry, dict):
        raise _failure(entry)
    return entry if isinstance(entry, str) else json.dumps(entry)


class Detector:
    """The compiled component. Each call has a fresh store with limits on fuel and memory."""

    def __init__(self, component: Path | None = None) -> None:
        config = Config()
        config.consume_fuel = True
        self._engine = Engine(config)
        path = component or next(filter(Path.exists, COMPONENT_PLACES), COMPONENT_PLACES[0])
        self._component = Component(self._engine, path.read_bytes())

    def verdict(self, probes: Probes, policy: str = "classic") -> str:
        return str(self._call("decide", probes, policy, tagged=True))

    def report(self, probes: Probes, policy: str = "classic") -> dict[str, Any]:
        report = self._call("evaluate", probes, policy, tagged=False)
        tags = [tag.name for tag in report.tags]
        return {"verdict": report.verdict, "score": report.score, "tags": tags}

    def _call(self, name: str, probes: Probes, policy: str, *, tagged: bool) -> Any:
        """wasmtime wraps a `result` in a Variant only when both cases have one Python type."""
        store = Store(self._engine)
        store.set_fuel(FUEL)
        store.set_limits(memory_size=MEMORY_BYTES)
        instance = self._linker(probes).instantiate(store, self._component)
        interface = instance.get_export_index(store, "hostkind:detect/detection@1.0.0")
        index = instance.get_export_index(store, name, interface)
        function = instance.get_func(store, index) if index else None
        if function is None:
            raise ValueError("this component is not hostkind's detector")
        result = function(store, policy)
        value = result.payload if tagged else result
        if result.tag == "err" if tagged else isinstance(result, str):
            raise ValueError(value)
        return value

    def _linker(self, probes: Probes) -> Linker:
        def run(words: list[str]) -> Record:
            output = Record()
            vars(output).update(zip(("exit", "stdout"), probes.run(words), strict=True))
            return output

        linker = Linker(self._engine)
        with linker.root() as root, root.add_instance("hostkind:detect/probes@1.0.0") as host:
            host.add_func("variables", lambda _, names: [_ask(probes.variable, n) for n in names])
            host.add_func("exists", lambda _, path: _ask(probes.exists, path).payload)
            host.add_func("read", lambda _, path: _ask(probes.read, path))
            host.add_func("run", lambda _, words: _ask(run, words).payload)
            host.add_func("system", lambda _, name: _ask(probes.system, name))
        return linker


def _ask(probe: Callable[[Any], object], argument: object) -> Variant:
    try:
        return Variant("ok", probe(argument))
    except ProbeError as error:
        return Variant("err", str(error))
    except OSError:
        return Variant("err", "failed")


@functools.cache
def _detector() -> Detector:
    return Detector()


def detect_environment(env: str | None = None, policy: str = "classic") -> str:
    """Returns "local" or "server". `env`, or else HOSTKIND_ENV, may force either."""
    mode = (env or os.environ.get("HOSTKIND_ENV") or "auto").strip().lower()
    if mode not in ("auto", "local", "server"):
        raise ValueError(f"the override {mode!r} is not auto, local or server")
    return _detector().verdict(Live(), policy) if mode == "auto" else mode


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints local or server.")
    parser.add_argument("--policy", choices=["classic", "refined"], default="classic")
    parser.add_argument("--snapshots", action="store_true", help="judge the snapshots on stdin")
    arguments = parser.parse_args()
    try:
        if not arguments.snapshots:
            print(detect_environment(policy=arguments.policy))
            return
        for line in filter(str.strip, sys.stdin):
            print(json.dumps(_detector().report(Snapshot(json.loads(line)), arguments.policy)))
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
