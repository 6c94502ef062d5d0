"""What a test does on its machine: start servers, log in, and check what the probe saw.

A login is a function from one shell command to another, so logins nest as they do in life.
"""

import importlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import traceback
from functools import cache
from pathlib import Path
from shlex import quote

USER = "marguerite"
HOME = f"/home/{USER}"
RUNTIME = "/run/user/1000"
SECRET = "hunter2-7f3a9c"
SERVER_ADDRESS, CLIENT_ADDRESS = "127.83.41.7", "127.59.26.3"
URL = "http://localhost:1/sign-in"
OUT, BIN, LOG = Path("/out"), Path("/usr/local/bin"), Path("/out/log")
APPLICATIONS = Path("/usr/local/share/applications")
STAND_IN = "python3 -IS /tests/stand_ins.py"

# All that an MCP client hands to a server.
BARE = {"HOME": HOME, "USER": USER, "PATH": f"{BIN}:/usr/bin", "SHELL": "/bin/sh", "TERM": "xterm"}
# The detector needs BUILD_ID, and does not need API_TOKEN.
VARIABLES = BARE | {
    "LANG": "C.UTF-8",
    "XDG_RUNTIME_DIR": RUNTIME,
    "API_TOKEN": SECRET,
    "BUILD_ID": SECRET,
}
RESIZE = "stty rows 43 cols 132"
DESKTOP = "XDG_CURRENT_DESKTOP=XFCE XDG_SESSION_TYPE=x11"
SSH = (
    f"ssh -F none -i /run/user-key -b {CLIENT_ADDRESS} -o StrictHostKeyChecking=no"
    " -o LogLevel=error"
)

# Words for `Seen.expect`.
AT_THE_DESK = "local !remote browser=yes callback=yes attended=yes login=browser page=:0"
OVER_SSH = "server remote:ssh browser=no callback=no attended=yes login=device-code page=none"
UNSEEN = "server window=no browser=no login!=browser page=none"
UNATTENDED = "server session:service attended=no prompt=no browser=no login=none page=none"

running = []


def start(command, root=False):
    """Its input stays open, as a keyboard does."""
    account = {} if root else {"user": 1000, "group": 1000, "extra_groups": [], "env": VARIABLES}
    with LOG.open("a") as log:
        process = subprocess.Popen(
            ["sh", "-c", command],
            cwd=HOME,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
            **account,
        )
    running.append(process)
    return process


def run(command, root=False):
    assert start(command, root).wait(90) == 0, f"failed: {command}"


def output(command):
    """What the command leaves in /out/output."""
    run(f"rm -f /out/output; {command}")
    return (OUT / "output").read_text()


def wait_until(condition, what):
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)


def wait_for(path):
    wait_until(Path(path).exists, path)


def program(path, script=None):
    """Installs a shell script, or else the recorder. A relative path is on PATH."""
    path = BIN / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n" if script else (BIN / "record").read_text())
    path.chmod(0o755)
    return path


def register_browser(command, folder=APPLICATIONS, settings=""):
    """As a browser's package and its user do."""
    folder.mkdir(parents=True, exist_ok=True)
    entry = f"[Desktop Entry]\nType=Application\nName=Web\nExec={command} %u\n{settings}"
    (folder / "web.desktop").write_text(entry)
    choices = [f"x-scheme-handler/{scheme}=web.desktop\n" for scheme in ("http", "https")]
    (folder / "mimeapps.list").write_text("".join(["[Default Applications]\n", *choices]))


def remove_browser():
    shutil.rmtree(APPLICATIONS)


def listen(path, backlog=16):
    """A socket that nobody accepts on."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o777)
    listener.listen(backlog)
    return listener


def wait_for_port(port):
    """Without connecting, which the server would take for a visitor."""
    listening = f":{port:04X} 00000000:0000 0A"
    wait_until(lambda: listening in Path("/proc/net/tcp").read_text(), f"port {port}")


def visit(port):
    """Stays connected, as a viewer or a browser's tab does."""
    wait_for_port(port)
    running.append(socket.create_connection(("127.0.0.1", port)))
    return running[-1]


def view(port=5901):
    """A VNC viewer. RFC 6143: the version, no security, and a shared session."""
    viewer = visit(port)
    for answer in (b"RFB 003.008\n", b"\1", b"\1"):
        viewer.recv(64)
        viewer.sendall(answer)
    return viewer


def hide_processes():
    run("mount -t proc -o hidepid=2 proc /proc", root=True)


def x_server(command, root=False):
    """Waits without connecting: the server says when it is ready. Returns its display."""
    ready = OUT / f"display.{len(running)}"
    start(f"exec {command} -displayfd 3 3>{ready}", root)
    wait_until(lambda: ready.exists() and ready.read_text().endswith("\n"), command)
    return f":{ready.read_text().strip()}"


def locked_x_server(command, number, root=False):
    """Without -displayfd, a server writes a lock file."""
    start(f"exec {command} :{number}", root)
    wait_for(f"/tmp/.X11-unix/X{number}")
    return f":{number}"


def vnc_server():
    return locked_x_server("Xtigervnc -noreset -localhost -SecurityTypes None", 1)


def weston(options, variables=""):
    start(f"{variables} exec weston --socket=wayland-1 --shell=kiosk-shell.so {options}")
    wait_for(f"{RUNTIME}/wayland-1")
    return "WAYLAND_DISPLAY=wayland-1"


@cache
def screen_of_the_desk():
    """No monitor can be had, so Xvfb runs under Xorg's name, as root and with a cookie."""
    (BIN / "Xorg").symlink_to("/usr/bin/Xvfb")
    run(f"xauth -f {RUNTIME}/cookie add :0 . $(mcookie)")
    locked_x_server(f"Xorg -noreset -extension GLX -auth {RUNTIME}/cookie", 0, root=True)
    return f"DISPLAY=:0 XAUTHORITY={RUNTIME}/cookie"


def ssh_server(starter="{}"):
    if Path("/run/sshd.pid").exists():
        return SERVER_ADDRESS
    Path("/etc/sshd_config").write_text(
        f"ListenAddress {SERVER_ADDRESS}\nAddressFamily inet\nHostKey /run/host-key\n"
        f"AuthorizedKeysFile /run/user-key.pub\nX11Forwarding yes\nSetEnv API_TOKEN={SECRET}\n"
    )
    for key in ("host", "user"):
        run(f"ssh-keygen -q -t ed25519 -N '' -f /run/{key}-key", root=True)
    os.chown("/run/user-key", 1000, 1000)
    run(starter.format("/usr/sbin/sshd -f /etc/sshd_config"), root=True)
    wait_for("/run/sshd.pid")
    return SERVER_ADDRESS


def shell(command, variables=""):
    """A shell that stays as the command's parent."""
    return f"env {variables} sh -c {quote(command + '; :')}"


def stripped(command, kept=""):
    return shell(command, " ".join(["-i", *map("=".join, BARE.items()), kept]))


def terminal(command, variables=""):
    """It has a window's size, and not the 80x24 that libraries give a terminal nobody sees."""
    window = f"{RESIZE}; {command}; :"
    return f"env {variables} script -qc {quote(window)} /dev/null"


def desk(command, variables=""):
    return terminal(command, f"{screen_of_the_desk()} {DESKTOP} {variables}")


def xterm(command, variables=DESKTOP):
    return f"env {screen_of_the_desk()} {variables} xterm -e {shell(command)}"


def ssh_from_a_script(command, options):
    return f"{SSH} {options} {ssh_server()} {quote(command + '; :')}"


def ssh(command, options="-tt"):
    """A person who asks for a terminal has one at their own end."""
    client = ssh_from_a_script(command, options)
    return terminal(client) if "-tt" in options else client


def cron(command):
    """For root to run."""
    Path("/etc/cron.d/job").write_text(f"PATH={BIN}:/usr/bin\n@reboot {USER} {command}\n")
    return "cron -f"


def orphan(command):
    """It starts once its parent has ended."""
    wait = f"while [ -e /proc/$1 ]; do sleep .05; done; {command}"
    return shell(f"sh -c {quote(wait)} - $$ &\n:")


@cache
def editor_socket():
    return listen(f"{RUNTIME}/vscode-ipc.sock")


def editor(command):
    """A terminal of VS Code's server, whose helper has the editor open a page."""
    helper = program(f"{HOME}/.vscode-server/bin/0a1b2c/bin/helpers/browser.sh")
    variables = f"BROWSER={helper} VSCODE_IPC_HOOK_CLI={editor_socket().getsockname()}"
    return ssh(terminal(command, f"{variables} TERM=xterm TERM_PROGRAM=vscode"), "-T")


class Page:
    """One start of the recorder."""

    def __init__(self, folder):
        self.user = folder.stat().st_uid
        self.program, *self.arguments = (folder / "words").read_text().split("\0")[:-1]
        entries = os.fsdecode((folder / "variables").read_bytes()).split("\0")[:-1]
        self.variables = dict(entry.split("=", 1) for entry in entries)
        self.screen = (folder / "screen").read_text().strip() or "unreachable"


class Seen:
    """What the probe recorded. Every login must also capture well, and open as it answers."""

    def __init__(self, url):
        wait_for(OUT / "done")
        self.report = json.loads((OUT / "report").read_text())
        self.capture = (OUT / "capture").read_text()
        before, after = map(float, (OUT / "times").read_text().split())
        self.seconds = after - before
        self.check_capture()
        if url:
            self.status = int((OUT / "status").read_text())
            printed = (OUT / "printed").read_text()
            assert (self.status, printed) in [(0, ""), (1, url + "\n")], (self.status, printed)
            if self.status == 0:
                assert self.report["answers"]["browser"] == "yes", "opened without a yes"
                wait_until(lambda: any(OUT.glob("page.*")), "the page")
        self.pages = [Page(folder) for folder in OUT.glob("page.*")]
        assert all(page.user == 1000 for page in self.pages), "an opener ran as another user"

    def check_capture(self):
        for private in (USER, SECRET, SERVER_ADDRESS, CLIENT_ADDRESS, socket.gethostname()):
            assert private not in self.capture, f"the capture holds {private}"
        replay = ["hostkind", "--json", "--policy", "refined", "--snapshot", OUT / "capture"]
        again = json.loads(subprocess.check_output(replay))
        for key in ("verdict", "tags", "answers", "login"):
            assert again[key] == self.report[key], f"{self.report[key]} replays as {again[key]}"

    def expect(self, *lines):
        """A word is a verdict, a tag or category, `!` and one of those, `KEY=VALUE` or
        `KEY!=VALUE`. A key is a question, `login`, `opener`, or `page` for the screen it reached.
        """
        tags = self.report["tags"]
        names = {self.report["verdict"], *tags, *(tag.split(":")[0] for tag in tags)}
        values = self.report["answers"] | {
            "login": self.report["login"],
            "opener": ",".join(page.program for page in self.pages) or "none",
            "page": ",".join(page.screen for page in self.pages) or "none",
        }

        def holds(word):
            key, _, value = word.replace("!", "").partition("=")
            return (values[key] == value if value else key in names) != ("!" in word)

        missed = [word for word in " ".join(lines).split() if not holds(word)]
        got = f"{self.report['verdict']} {tags} {values}\n{self.report['evidence']}"
        facts = json.loads(self.capture)["system"]
        got += f"\n{ {name: fact for name, fact in facts.items() if fact} }"
        assert not missed, f"wanted {missed}\ngot {got}"
        return self


def see(command, root=False, url=URL):
    """Runs a command that leads to `probe`."""
    if url:
        (OUT / "url").write_text(url)
    start(command, root)
    return Seen(url)


def main(name):
    assert socket.gethostname() == "quillfeather", "tests are for run to start"
    program("xdg-open")
    register_browser(program("web"))
    module, function = name.split(".")
    try:
        getattr(importlib.import_module(module), function)()
    except (AssertionError, OSError, ValueError, subprocess.SubprocessError):
        traceback.print_exc(limit=-1)
        if not (OUT / "done").exists() and LOG.exists():
            print("the log ends:", LOG.read_bytes()[-400:])
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
