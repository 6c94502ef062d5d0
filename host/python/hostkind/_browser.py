"""hostkind as a browser of the standard `webbrowser` module."""

from __future__ import annotations

import sys
import webbrowser

from ._bridge import UnsupportedError, call


class Browser(webbrowser.BaseBrowser):
    def open(self, url: str, new: int = 0, autoraise: bool = True) -> bool:
        """True once the user has the page or its URL. After False, the next browser is tried."""
        sys.audit("webbrowser.open", url)
        try:
            call("browse", url)
        except (ValueError, UnsupportedError):
            # It is no page, as a `mailto:` URL is not, or the package cannot run here.
            return False
        return True


def register() -> None:
    webbrowser.register("hostkind", None, Browser("hostkind"), preferred=True)
