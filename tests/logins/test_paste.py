"""Finishing a sign-in by paste, where the user's browser cannot reach the tool."""

import re
import select
import socket
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from shlex import quote
from urllib.parse import urlsplit

import machine as m
from machine import LOG, OUT, ssh

PAGE = "https://example.test/authorize?redirect_uri=http%3A%2F%2Flocalhost%3A8976%2Fcb"
ADDRESS = "http://localhost:8976/cb?code=a%2Fb&state=xyz"
PROMPT = "address here, and press Enter:"
TOOL = "BROWSER=hostkind python3 /tests/tool.py"
# What a script does next. It reads late, so that a line is there for anyone else to take.
THEN_READ = ': >/out/ended; sleep 2; read -r line; echo "$line" >/out/answer'


class User:
    """Someone at the terminal of a login."""

    def __init__(self, login):
        self.keyboard = m.start(login).stdin
        self.prompts = 0

    def type(self, line):
        self.keyboard.write(line.encode() + b"\r")
        self.keyboard.flush()

    def wait_for_prompt(self):
        self.prompts += 1
        m.wait_until(lambda: LOG.read_text().count(PROMPT) >= self.prompts, "the prompt")

    def paste(self, line):
        self.wait_for_prompt()
        self.type(line)


def signing_in(quirks="", then="sleep 600"):
    return User(ssh(f"{TOOL} {quirks}; {then}"))


def expect_callback():
    m.wait_for(OUT / "request")
    lines = (OUT / "request").read_text().splitlines()
    assert lines[:2] == ["GET /cb?code=a%2Fb&state=xyz HTTP/1.1", "Host: localhost:8976"], lines


def expect_answer(line):
    answer = OUT / "answer"
    m.wait_until(lambda: answer.exists() and answer.read_text() == line + "\n", "the typed line")


def expect_no_process_left():
    search = ["pgrep", "--runstates", "R,S,D,T", "--exact", "hostkind"]
    m.wait_until(lambda: subprocess.run(search, capture_output=True).returncode == 1, "its end")


def has_visitor(listener):
    return bool(select.select([listener], [], [], 0)[0])


def test_paste_over_ssh():
    signing_in().paste(ADDRESS)
    expect_callback()
    expect_no_process_left()
    assert "error page" in LOG.read_text() and PAGE in LOG.read_text().splitlines()


def test_the_messages_fit_80_columns():
    user = signing_in()
    user.paste("not an address")
    user.paste("http://localhost:1/other?code=a")
    user.wait_for_prompt()
    wide = [line for line in LOG.read_text().splitlines() if len(line) >= 80]
    assert not wide, wide


def test_paste_in_a_container():
    Path("/.dockerenv").touch()
    User(m.terminal(TOOL)).paste(ADDRESS)
    expect_callback()


def test_paste_for_a_late_listener():
    signing_in("listens-late").paste(f"  {ADDRESS} ")
    expect_callback()


def test_paste_for_a_listener_on_ipv6():
    signing_in("ipv6").paste(ADDRESS)
    expect_callback()


def test_paste_goes_to_no_other_port_proxy_or_redirect():
    with socket.create_server(("127.0.0.1", 9000)) as other:
        user = User(ssh(f"http_proxy=http://127.0.0.1:9000 {TOOL}; sleep 600"))
        for wrong in (ADDRESS.replace("8976", "9000"), ADDRESS.replace("cb", "admin"), PAGE):
            user.paste(wrong)
        user.paste(ADDRESS)
        expect_callback()
        expect_no_process_left()
        assert not has_visitor(other)


def test_paste_that_the_terminal_cut_short():
    user = signing_in()
    user.paste(ADDRESS + "x" * 5000)
    user.paste(ADDRESS)
    expect_callback()
    assert "cut that address short" in LOG.read_text()


def test_paste_is_not_sent_to_another_users_listener():
    """This test's own listener is root's."""
    with socket.create_server(("127.0.0.1", 8976)) as other:
        signing_in("never-listens").type(ADDRESS)
        m.wait_until(lambda: "another user's" in LOG.read_text(), "the refusal")
        expect_no_process_left()
        assert not has_visitor(other)


def test_paste_in_a_second_terminal():
    m.start("BROWSER=true python3 /tests/tool.py")
    m.wait_for(OUT / "waiting")
    User(ssh(f"bash -mc {quote(f'hostkind {quote(PAGE)}; sleep 600')}")).paste(ADDRESS)
    expect_callback()


def test_no_paste_is_needed_when_the_port_is_forwarded():
    user = signing_in(then=THEN_READ)
    user.wait_for_prompt()
    m.visit(8976).sendall(b"GET /cb?code=a HTTP/1.0\r\n\r\n")
    m.wait_for(OUT / "ended")
    user.type("typed ahead")
    expect_answer("typed ahead")
    expect_no_process_left()


def test_line_that_the_tool_asked_for():
    user = signing_in("asks")
    user.paste("ABCD-1234")
    expect_answer("ABCD-1234")
    user.type(ADDRESS)
    expect_callback()


def test_paste_ends_when_the_terminal_changes_mode():
    signing_in("goes-raw").wait_for_prompt()
    (OUT / "go").touch()
    expect_no_process_left()


def test_paste_ends_when_the_terminal_changes_hands():
    user = User(ssh("bash --norc -i"))
    user.type(TOOL)
    user.wait_for_prompt()
    user.type("\x1a")
    m.wait_until(lambda: "Stopped" in LOG.read_text(), "the job to stop")
    user.type("bg")
    expect_no_process_left()
    m.wait_for_port(8976)


def test_paste_ends_with_a_tool_that_never_listened():
    (OUT / "go").touch()
    user = signing_in("never-listens", THEN_READ)
    m.wait_for(OUT / "ended")
    user.type("typed ahead")
    expect_answer("typed ahead")
    expect_no_process_left()


def test_paste_ends_with_a_tool_whose_listener_stays():
    signing_in("leaves-a-daemon").wait_for_prompt()
    # A caller that ends at once would be taken for a wrapper.
    time.sleep(2)
    (OUT / "go").touch()
    expect_no_process_left()
    m.wait_for_port(8976)


def test_paste_through_xdg_open():
    """With no display it starts the program in BROWSER, and ends long before the tool."""
    m.program("xdg-open", '"$BROWSER" "$1"; :')
    wrapper = m.program("show", 'BROWSER=hostkind xdg-open "$1"')
    user = User(ssh(f"BROWSER={wrapper} python3 /tests/tool.py"))
    user.wait_for_prompt()
    time.sleep(4)
    user.type(ADDRESS)
    expect_callback()


def expect_no_prompt():
    m.wait_for(OUT / "waiting")
    expect_no_process_left()
    assert "error page" not in LOG.read_text()


def test_no_paste_for_a_post():
    signing_in("posts")
    m.wait_until(lambda: "ssh -L 8976:localhost:8976" in LOG.read_text(), "the advice")
    expect_no_prompt()


def test_no_paste_at_the_desk():
    m.start(m.desk(TOOL))
    expect_no_prompt()


GOOGLE = """
from google_auth_oauthlib.flow import InstalledAppFlow
server = "http://127.0.0.1:8000"
client = {"client_id": "example", "client_secret": ""}
client |= {"auth_uri": f"{server}/authorize", "token_uri": f"{server}/token"}
flow = InstalledAppFlow.from_client_config({"installed": client}, ["profile"])
flow.run_local_server(port=0)
open("/out/answer", "w").write(flow.authorized_session().get(f"{server}/me").json()["user"] + "\\n")
"""


def sign_in_with_oauthlib(login):
    """The test is the user's browser, which is sent to an address that it does not visit."""
    python = "PYTHONPATH=/opt/oauth-client OAUTHLIB_INSECURE_TRANSPORT=1 python3"
    m.start(f"{python} /opt/oauth-example/server.py")
    m.wait_for_port(8000)
    Path(m.HOME, "client.py").write_text(GOOGLE)
    user = User(login(f"BROWSER=hostkind {python} client.py"))
    user.wait_for_prompt()
    page = urlsplit(re.findall(r"http://127.0.0.1:8000/authorize[\w?&=%.-]+", LOG.read_text())[0])
    browser = HTTPConnection(page.netloc)
    browser.request("GET", f"{page.path}?{page.query}")
    user.type(browser.getresponse().headers["Location"])
    expect_answer("Ada")
    expect_no_process_left()


def test_google_auth_oauthlib_over_ssh():
    sign_in_with_oauthlib(ssh)


def test_google_auth_oauthlib_in_tmux():
    """The session was begun at the desk. Its window is wide, so that the URL is on one line."""

    def in_tmux(command):
        pane = f"until [ -e /out/go ]; do sleep .05; done; {command}; sleep 600"
        m.run(m.desk(f"tmux new-session -d {quote(pane)}"))
        return ssh("stty cols 500; tmux attach \\; run-shell 'touch /out/go'")

    sign_in_with_oauthlib(in_tmux)
