"""The installed package's types, as a user's type checker sees them."""

from pathlib import Path
from typing import Literal

import hostkind

verdict: Literal["local", "server"] = hostkind.detect_environment("auto", Path("office.toml"))
prompt: bool | None = hostkind.can("prompt", snapshot=hostkind.capture())
weight: int = hostkind.report(policy="refined").signals[0]["weight"]
why: str = hostkind.report(assume={"callback": False, "login": "browser"}).evidence["browser"]
hostkind.register_browser()
reason: str | None = hostkind.try_open("https://example.com", place="ssh").reason
hostkind.can("promt")  # type: ignore[arg-type]
