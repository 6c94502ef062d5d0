"""An OAuth server for the two clients. It signs everyone in as Ada, so it stays on 127.0.0.1."""

import argparse
import base64
import json
import secrets
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from oauthlib.oauth2 import DeviceApplicationServer, OAuth2Error, RequestValidator, Server

CLIENT_ID, USER = "example", "Ada"
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
HTML, JSON = {"Content-Type": "text/html"}, {"Content-Type": "application/json"}
DEVICE_FORM = '<form method="post">Code: <input name="code"> <button>Sign in</button></form>'

Response = tuple[Mapping[str, str], str | None, int]


class Store(RequestValidator):
    """What oauthlib asks of a provider, for one public client."""

    def __init__(self, allows_device_codes: bool) -> None:
        self.grants = {"authorization_code", *([DEVICE_GRANT] if allows_device_codes else [])}
        self.codes: dict[str, Any] = {}
        self.device_codes: dict[str, str] = {}  # by user code
        self.device_states: dict[str, str] = {}
        self.tokens: set[str] = set()

    def client_authentication_required(self, request: Any, *_: Any, **__: Any) -> bool:
        return "Authorization" in request.headers

    def authenticate_client(self, request: Any, *_: Any, **__: Any) -> bool:
        # Many tools send their id as HTTP Basic credentials, though a public client has no secret.
        try:
            credentials = base64.b64decode(request.headers["Authorization"].removeprefix("Basic "))
            return self.validate_client_id(credentials.decode().partition(":")[0], request)
        except ValueError:
            return False

    def validate_client_id(self, client_id: str, request: Any, *_: Any, **__: Any) -> bool:
        request.client = SimpleNamespace(client_id=client_id)
        return client_id == CLIENT_ID

    authenticate_client_id = validate_client_id

    def validate_redirect_uri(self, client_id: str, redirect_uri: str, *_: Any, **__: Any) -> bool:
        # A native client may use any port (RFC 8252, section 7.3). Many tools say `localhost`, and
        # each has a path of its own. A real server would have the client register that path.
        uri = urlsplit(redirect_uri)
        return uri.scheme == "http" and uri.hostname in ("127.0.0.1", "::1", "localhost")

    def validate_response_type(
        self, client_id: str, response_type: str, *_: Any, **__: Any
    ) -> bool:
        return response_type == "code"

    def validate_grant_type(self, client_id: str, grant_type: str, *_: Any, **__: Any) -> bool:
        return grant_type in self.grants

    def get_default_scopes(self, *_: Any, **__: Any) -> list[str]:
        return ["profile"]

    def validate_scopes(self, client_id: str, scopes: list[str], *_: Any, **__: Any) -> bool:
        return scopes == ["profile"]

    def is_pkce_required(self, client_id: str, request: Any) -> bool:
        return True

    def save_authorization_code(
        self, client_id: str, code: Any, request: Any, *_: Any, **__: Any
    ) -> None:
        self.codes[code["code"]] = request

    def validate_code(self, client_id: str, code: str, *_: Any, **__: Any) -> bool:
        return code in self.codes

    def get_code_challenge(self, code: str, request: Any) -> Any:
        return self.codes[code].code_challenge

    def get_code_challenge_method(self, code: str, request: Any) -> Any:
        return self.codes[code].code_challenge_method

    def confirm_redirect_uri(
        self, client_id: str, code: str, redirect_uri: str, *_: Any, **__: Any
    ) -> bool:
        return bool(self.codes[code].redirect_uri == redirect_uri)

    def invalidate_authorization_code(self, client_id: str, code: str, *_: Any, **__: Any) -> None:
        del self.codes[code]

    def validate_device_code(
        self, client_id: str, code: str, request: Any, *_: Any, **__: Any
    ) -> Any:
        if self.device_states.get(code) != "authorized":
            return self.device_states.get(code)
        request.user, request.scopes = USER, ["profile"]
        return self.device_states.pop(code)

    def save_bearer_token(self, token: Any, request: Any, *_: Any, **__: Any) -> None:
        self.tokens.add(token["access_token"])

    def validate_bearer_token(self, token: str, scopes: list[str], request: Any) -> bool:
        return token in self.tokens


class Provider(ThreadingHTTPServer):
    def __init__(self, port: int, allows_device_codes: bool) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.store = Store(allows_device_codes)
        self.oauth: Any = Server(self.store)
        self.devices: Any = DeviceApplicationServer(
            self.store,  # type: ignore[arg-type]  # The stubs ask for a class that is not needed.
            f"{self.url}/device",
            interval=1,
            user_code_generator=lambda *_: secrets.token_hex(4).upper(),
        )

    def answer(self, method: str, path: str, body: str, headers: dict[str, str]) -> Response:
        request = (self.url + path, method, body, headers)
        response: Response = {}, None, 404
        match method, urlsplit(path).path:
            case "GET", "/authorize":
                # A real server would ask for a password and for consent.
                response = self.oauth.create_authorization_response(*request, scopes=["profile"])
            case "POST", "/token":
                response = self.oauth.create_token_response(*request)
            case "POST", "/device/code" if DEVICE_GRANT not in self.store.grants:
                response = JSON, json.dumps({"error": "unauthorized_client"}), 400
            case "POST", "/device/code":
                _, grant, status = self.devices.create_device_authorization_response(*request)
                self.store.device_codes[grant["user_code"]] = grant["device_code"]
                self.store.device_states[grant["device_code"]] = "authorization_pending"
                response = JSON, json.dumps(grant), status
            case "GET", "/device":
                response = HTML, DEVICE_FORM, 200
            case "POST", "/device":
                response = self.approve(dict(parse_qsl(body)).get("code", ""))
            case "GET", "/me":
                is_valid, _ = self.oauth.verify_request(*request, scopes=["profile"])
                response = (JSON, json.dumps({"user": USER}), 200) if is_valid else ({}, None, 401)
        return response

    def approve(self, user_code: str) -> Response:
        if user_code not in self.store.device_codes:
            return HTML, f"No such code. {DEVICE_FORM}", 400
        self.store.device_states[self.store.device_codes.pop(user_code)] = "authorized"
        return HTML, "You can close this page.", 200


class Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_GET(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        try:
            response = self.server.answer(self.command, self.path, sent, dict(self.headers))
        except OAuth2Error as error:
            response = JSON, error.json, error.status_code
        headers, body, status = response
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body or "").encode())

    do_POST = do_GET


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--no-device-codes", action="store_true", help="as many companies have it")
    options = parser.parse_args()
    provider = Provider(options.port, not options.no_device_codes)
    print(provider.url, flush=True)
    provider.serve_forever()
