"""The recipes of docs/unpatched-tools.md, through the real xdg-open."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from shlex import quote

import machine as m
from machine import LOG, OUT, URL, desk, program, stripped

SHOWN = "Open this page in your browser:"
DEVICE_PAGE = "http://github.localhost/login/device"
PYTHON = f"import webbrowser; print(webbrowser.open('{URL}'))"


def install_browsers():
    """Recorders stand in for a graphical browser, and for the text one that tools fall back on."""
    (m.BIN / "xdg-open").unlink()
    m.run("! mountpoint -q /usr/bin/xdg-open || umount /usr/bin/xdg-open", root=True)
    program("www-browser")
    entry = Path("/usr/local/share/applications/firefox.desktop")
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text(f"[Desktop Entry]\nType=Application\nExec={program('firefox')} %u\n")
    defaults = [f"x-scheme-handler/{it}=firefox.desktop\n" for it in ("http", "https")]
    entry.with_name("mimeapps.list").write_text("[Default Applications]\n" + "".join(defaults))


def at_the_desk(command):
    """XFCE's own opener is not installed."""
    return desk(command, "XDG_CURRENT_DESKTOP=i3")


def over_ssh(command):
    """The desk's display is named too, where a page would reach the wrong person."""
    return m.terminal(m.ssh(m.shell(command, m.screen_of_the_desk())))


def pages():
    return [(it.program, it.screen, it.arguments) for it in map(m.Page, OUT.glob("page.*"))]


def expect_page(url, browser="firefox", screen=":0"):
    m.wait_until(pages, "the page")
    assert pages() == [(browser, screen, [url])], pages()


def expect_url_on_the_terminal(url):
    assert f"{SHOWN} {url}" in " ".join(LOG.read_text().split()), LOG.read_text()
    assert not pages(), pages()


def run_python(login, browser="BROWSER=hostkind"):
    install_browsers()
    m.run(login(f"{browser} python3 -c {quote(PYTHON)} >/out/printed 2>/dev/null"))
    return (OUT / "printed").read_text().split()[-1]


def test_python_at_a_desk():
    assert run_python(at_the_desk) == "True"
    expect_page(URL)


def test_python_with_stripped_variables():
    assert run_python(lambda it: at_the_desk(stripped(it))) == "True"
    expect_page(URL)


def test_python_over_ssh():
    assert run_python(over_ssh) == "True"
    expect_url_on_the_terminal(URL)


def test_python_over_ssh_needs_the_recipe():
    run_python(over_ssh, browser="")
    expect_page(URL)


class GitHub(BaseHTTPRequestHandler):
    """Grants every device code at once."""

    FORM = "application/x-www-form-urlencoded"
    ANSWERS = {
        "/login/device/code": (
            FORM,
            f"device_code=d&user_code=ABCD-1234&verification_uri={DEVICE_PAGE}"
            "&interval=0&expires_in=900",
        ),
        "/login/oauth/access_token": (FORM, "access_token=t&token_type=bearer&scope=repo"),
        "/graphql": ("application/json", json.dumps({"data": {"viewer": {"login": m.USER}}})),
    }

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        kind, body = self.ANSWERS[self.path]
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def run_gh(login):
    install_browsers()
    # The one host that gh speaks plain HTTP to.
    with open("/etc/hosts", "a") as hosts:
        hosts.write("127.0.0.1 github.localhost api.github.localhost\n")
    server = HTTPServer(("127.0.0.1", 80), GitHub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # With this set, gh asks for nothing but Enter.
    m.run("git config --global credential.helper '!gh auth git-credential'")
    gh = m.start(login("BROWSER=hostkind gh auth login -w -p https -h github.localhost"))
    m.wait_until(lambda: "Press Enter" in LOG.read_text(), "gh's prompt")
    gh.stdin.write(b"\n")
    gh.stdin.flush()
    gh.wait(90)
    assert "Logged in as" in LOG.read_text(), LOG.read_text()
    assert "Failed opening" not in LOG.read_text(), LOG.read_text()


def test_gh_at_a_desk():
    run_gh(at_the_desk)
    expect_page(DEVICE_PAGE)


def test_gh_with_stripped_variables():
    run_gh(lambda it: at_the_desk(stripped(it)))
    expect_page(DEVICE_PAGE)


def test_gh_over_ssh():
    run_gh(over_ssh)
    lines = [it.strip() for it in LOG.read_text().splitlines()]
    assert DEVICE_PAGE in lines and "hostkind: no page was opened" in LOG.read_text(), lines
    assert not pages(), pages()


# Starts the server as the MCP SDKs do. Python's gives it a new session, and so no terminal.
MCP_CLIENT = f"""
import os, subprocess, sys
kept = {{key: os.environ[key] for key in ("HOME", "PATH", "SHELL", "TERM", "USER")}}
server = subprocess.run(
    ["python3", "-c", {PYTHON!r}],
    env=kept | {{"BROWSER": "hostkind"}},
    input=b"",
    capture_output=True,
    start_new_session=sys.argv[1] == "True",
)
open("/out/messages", "wb").write(server.stdout)
open("/out/server-log", "wb").write(server.stderr)
"""


def run_mcp_server(login, new_session):
    install_browsers()
    m.run(login(f"python3 -c {quote(MCP_CLIENT)} {new_session}"))
    assert (OUT / "messages").read_text() == "True\n", "something else wrote to the protocol's pipe"


def test_mcp_at_a_desk():
    run_mcp_server(at_the_desk, new_session=False)
    expect_page(URL)


def test_mcp_at_a_desk_in_a_new_session():
    run_mcp_server(at_the_desk, new_session=True)
    expect_page(URL)


def test_mcp_over_ssh():
    run_mcp_server(over_ssh, new_session=False)
    expect_url_on_the_terminal(URL)


def test_mcp_over_ssh_in_a_new_session():
    run_mcp_server(over_ssh, new_session=True)
    assert URL in (OUT / "server-log").read_text().splitlines()
    assert not pages(), pages()


def test_xdg_open_prefers_the_registered_browser_to_the_recipe():
    install_browsers()
    m.run(over_ssh(f"BROWSER=hostkind xdg-open {URL}"))
    expect_page(URL)
