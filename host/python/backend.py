"""maturin's build backend, which here also builds the `hostkind` program into the wheel.

maturin itself packs either a module or a program, and not both.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin
from maturin import build_editable, build_sdist, prepare_metadata_for_build_wheel

__all__ = ["build_editable", "build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

# maturin puts whatever it finds here into the wheel.
DATA = Path("hostkind._native.data")


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    program = build_program(maturin.get_maturin_pep517_args(config_settings))
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(program, DATA / "scripts")
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    finally:
        shutil.rmtree(DATA)


def build_program(maturin_arguments: list[str]) -> Path:
    """Builds it with the module's profile and target, and returns its path."""
    if shutil.which("cargo") is None:
        raise SystemExit("building hostkind needs Rust: https://rustup.rs")
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    given, _ = parser.parse_known_args(maturin_arguments)
    # An sdist has this file at the top of the workspace, and a checkout has it inside.
    command = ["cargo", "build", "--locked", "--package", "hostkind", "--bin", "hostkind"]
    command += ["--no-default-features", "--features", "program", "--profile", given.profile]
    command += ["--message-format", "json-render-diagnostics"]
    command += ["--target", given.target] if given.target else []
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    return next(Path(it["executable"]) for it in messages if it.get("executable"))
