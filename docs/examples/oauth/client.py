"""Signs in to an OAuth server in the way that will work here: python client.py SERVER_URL

It needs the `hostkind` package, and otherwise only Python's own library.
"""

import base64
import hashlib
import json
import os
import secrets
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Empty, Queue
from threading import Thread
from typing import Any
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import Request, urlopen

import hostkind

CLIENT_ID = "example"
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
CALLBACK_SECONDS = 300


class SignInError(Exception):
    pass


def tell(text: str) -> None:
    print(text, file=sys.stderr)


def post(url: str, **fields: str) -> Any:
    """An OAuth error comes back as an answer, with `error` in it."""
    body = urlencode({"client_id": CLIENT_ID, **fields}).encode()
    try:
        with urlopen(url, body, timeout=30) as response:
            return json.load(response)
    except HTTPError as error:
        if error.code not in (400, 401):
            raise
        return json.load(error)


def token_in(answer: Any) -> str:
    if "error" in answer:
        raise SignInError(f"the server said {answer['error']!r}")
    return str(answer["access_token"])


def query(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


class Attempt:
    """One request for an authorization code, with its own state and PKCE verifier."""

    def __init__(self, server: str, redirect_uri: str) -> None:
        self.server, self.redirect_uri = server, redirect_uri
        self.state, self.verifier = secrets.token_urlsafe(), secrets.token_urlsafe(48)
        digest = hashlib.sha256(self.verifier.encode()).digest()
        fields = {
            "response_type": "code",
            "client_id": CLIENT_ID,
            "redirect_uri": redirect_uri,
            "state": self.state,
            "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        self.url = f"{server}/authorize?{urlencode(fields)}"

    def is_answered_by(self, redirect: str) -> bool:
        state = query(redirect).get("state", "")
        return secrets.compare_digest(state.encode(), self.state.encode())

    def finish(self, redirect: str) -> str:
        if not self.is_answered_by(redirect):
            raise SignInError("that address does not belong to this sign-in")
        fields = query(redirect)
        if "code" not in fields:
            raise SignInError(f"the server said {fields.get('error')!r}")
        answer = post(
            f"{self.server}/token",
            grant_type="authorization_code",
            code=fields["code"],
            redirect_uri=self.redirect_uri,
            code_verifier=self.verifier,
        )
        return token_in(answer)


def by_callback(server: str) -> str | None:
    """None if the page could not be opened."""
    redirects: Queue[str] = Queue()

    class Callback(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            # Any page or program can reach this port, and must not end the wait.
            if not attempt.is_answered_by(self.path):
                self.send_error(400)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can close this page.\n")
            redirects.put(self.path)

        def log_message(self, format: str, *args: Any) -> None:
            """The request's line holds the code."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Callback) as listener:
        attempt = Attempt(server, f"http://127.0.0.1:{listener.server_port}/callback")
        Thread(target=listener.serve_forever, daemon=True).start()
        try:
            tell(f"Opening {attempt.url}")
            opening = hostkind.try_open(attempt.url)
            if not opening.opened:
                tell(f"No page was opened: {opening.reason}")
                return None
            return attempt.finish(redirects.get(timeout=CALLBACK_SECONDS))
        except Empty:
            raise SignInError("the browser never came back") from None
        finally:
            listener.shutdown()


def by_device_code(server: str) -> str | None:
    """None if the server forbids device codes."""
    grant = post(f"{server}/device/code")
    if "error" in grant:
        tell(f"The server gives no device code: {grant['error']!r}")
        return None
    tell(f"Enter {grant['user_code']} at {grant['verification_uri']}")
    interval, deadline = grant.get("interval", 5), time.monotonic() + grant["expires_in"]
    while time.monotonic() < deadline:
        time.sleep(interval)
        answer = post(f"{server}/token", grant_type=DEVICE_GRANT, device_code=grant["device_code"])
        if answer.get("error") == "slow_down":
            interval += 5
        elif answer.get("error") != "authorization_pending":
            return token_in(answer)
    raise SignInError("the code has expired")


def by_pasted_url(server: str) -> str | None:
    """None if nobody would answer a prompt."""
    if not hostkind.can("prompt"):
        return None
    # Nothing listens there, so the browser stops with the code in its address bar.
    attempt = Attempt(server, "http://127.0.0.1:8976/callback")
    tell(f"Open {attempt.url}")
    tell("It ends at a page that does not load. Paste that page's address here:")
    # `prompt` is about the terminal, and stdin may be a pipe.
    with open("CONIN$" if os.name == "nt" else "/dev/tty") as terminal:
        return attempt.finish(terminal.readline().strip())


def sign_in(server: str) -> str:
    ways = {
        "browser": [by_callback, by_device_code, by_pasted_url],
        "device-code": [by_device_code, by_pasted_url],
        "none": [],
    }
    for way in ways[hostkind.login()]:
        if token := way(server):
            return token
    raise SignInError("nobody can sign in here, so set EXAMPLE_TOKEN")


def main(server: str) -> None:
    token = os.environ.get("EXAMPLE_TOKEN") or sign_in(server)
    request = Request(f"{server}/me", headers={"Authorization": f"Bearer {token}"})
    with urlopen(request, timeout=30) as response:
        print(f"Signed in as {json.load(response)['user']}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv[1])
    except (SignInError, OSError) as error:
        sys.exit(f"Not signed in: {error}")
