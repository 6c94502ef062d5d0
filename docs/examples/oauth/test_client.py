"""Runs each client against server.py in bundled places. It needs Linux and both packages."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

HERE = Path(__file__).parent


def visit(url: str, **form: str) -> tuple[int, str]:
    """The status and the redirect, which is not followed."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    connection.request("POST" if form else "GET", f"{parts.path}?{parts.query}", urlencode(form))
    with connection.getresponse() as response:
        response.read()
        return response.status, response.getheader("Location", "")


class PythonClient(unittest.TestCase):
    client_command = (sys.executable, str(HERE / "client.py"))

    def start(self, place: str, *server_options: str, browser_status: int = 0) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.opened, browser = folder / "opened", folder / "firefox"
        browser.write_text(f'#!/bin/sh\nprintf %s "$1" >{self.opened}\nexit {browser_status}\n')
        browser.chmod(0o755)

        command = [sys.executable, str(HERE / "server.py"), "--port=0", *server_options]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.enterContext(server)
        self.addCleanup(server.kill)
        assert server.stdout
        url = server.stdout.readline().decode().strip()

        self.keyboard, terminal = os.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, terminal)
        variables = {"HOSTKIND_PLACE": place, "BROWSER": str(browser)}
        # With nothing else on PATH, no real browser can start.
        variables |= dict.fromkeys(["PATH", "HOME", "XDG_DATA_DIRS"], str(folder))
        self.client = subprocess.Popen(
            ["/usr/bin/setsid", "--ctty", *self.client_command, url],
            env=variables,
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enterContext(self.client)
        self.addCleanup(self.client.kill)
        self.printed = ""

    def read(self, pattern: str) -> re.Match[str]:
        assert self.client.stdout
        for line in self.client.stdout:
            self.printed += line
            if found := re.match(pattern, line):
                return found
        self.fail(f"no {pattern} in:\n{self.printed}")

    def expect_end(self, line: str, status: int) -> None:
        self.read(line)
        self.assertEqual(self.client.wait(), status)

    def enter_the_device_code(self) -> None:
        code, page = self.read(r"Enter (\S+) at (\S+)").groups()
        self.assertEqual(visit(page, code=code)[0], 200)

    def paste(self, redirect: str) -> None:
        os.write(self.keyboard, f"{redirect}\n".encode())

    def test_by_callback(self) -> None:
        self.start("desk")
        url = self.read(r"Opening (\S+)")[1]
        _, redirect = visit(url)
        self.assertEqual(visit(redirect.replace("state=", "state=x"))[0], 400)
        self.assertEqual(visit(redirect)[0], 200)
        self.expect_end("Signed in as Ada", 0)
        self.assertEqual(self.opened.read_text(), url)

    def test_by_device_code(self) -> None:
        self.start("ssh")
        self.enter_the_device_code()
        self.expect_end("Signed in as Ada", 0)
        self.assertFalse(self.opened.exists())

    def test_by_device_code_when_the_browser_fails(self) -> None:
        self.start("desk", browser_status=1)
        self.read("Opening http")
        self.enter_the_device_code()
        self.expect_end("Signed in as Ada", 0)

    def test_by_pasted_url(self) -> None:
        self.start("ssh", "--no-device-codes")
        self.paste(visit(self.read(r"Open (\S+)")[1])[1])
        self.expect_end("Signed in as Ada", 0)

    def test_a_pasted_url_with_another_state(self) -> None:
        self.start("ssh", "--no-device-codes")
        self.paste(visit(self.read(r"Open (\S+)")[1].replace("state=", "state=x"))[1])
        self.expect_end("Not signed in: that address does not belong", 1)

    def test_a_code_for_another_challenge(self) -> None:
        self.start("ssh", "--no-device-codes")
        self.paste(visit(self.read(r"Open (\S+)")[1].replace("challenge=", "challenge=x"))[1])
        self.expect_end("Not signed in: the server said .invalid_grant", 1)

    def test_no_prompt_without_a_terminal(self) -> None:
        self.start("ssh-command", "--no-device-codes")
        self.expect_end("Not signed in: .* set EXAMPLE_TOKEN", 1)

    def test_nothing_is_asked_in_ci(self) -> None:
        self.start("github-actions")
        self.expect_end("Not signed in: .* set EXAMPLE_TOKEN", 1)
        self.assertNotIn("http", self.printed)


class NodeClient(PythonClient):
    client_command = (shutil.which("node") or "node", str(HERE / "client.mjs"))


if __name__ == "__main__":
    unittest.main()
