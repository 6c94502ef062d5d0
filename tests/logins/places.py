"""The logins that ship as places. Each function is one: its name, its description and its recipe.

`capture-places` runs each on a machine of its own.
"""

import json
from collections.abc import Callable
from shlex import quote

import machine as m

# The tests set it to see that it is masked, and no real desk has it.
m.VARIABLES.pop("BUILD_ID", None)

RECIPES: dict[str, Callable[[], None]] = {}
WAIT_AND_PROBE = "touch /out/pane; until [ -e /out/go ]; do sleep .05; done; probe; sleep 600"


def place(recipe: Callable[[], None]) -> Callable[[], None]:
    RECIPES[recipe.__name__] = recipe
    return recipe


def record(command: str, root: bool = False) -> None:
    seen = m.see(command, root=root, url=None)
    print(json.dumps({"report": seen.report, "capture": json.loads(seen.capture)}))


def start_tmux(login: Callable[[str], str]) -> None:
    pane = m.program("pane", WAIT_AND_PROBE)
    m.run(login(f"tmux new -d {pane}; until [ -e /out/pane ]; do sleep .05; done"))


def attach_tmux(login: Callable[[str], str]) -> None:
    def is_attached() -> bool:
        return bool(m.output("tmux list-clients >/out/output"))

    m.start(login("tmux attach"))
    m.wait_until(is_attached, "a client")


@place
def desk() -> None:
    """A terminal on a Linux desktop under X11"""
    record(m.desk("probe"))


@place
def desk_wayland() -> None:
    """A terminal on a Linux desktop under Wayland"""
    display = m.weston("--backend=x11-backend.so --use-pixman", m.screen_of_the_desk())
    record(m.terminal("probe", f"{display} XDG_CURRENT_DESKTOP=sway XDG_SESSION_TYPE=wayland"))


@place
def desk_app() -> None:
    """An application on a Linux desktop, with no terminal"""
    record(m.shell("probe", f"{m.screen_of_the_desk()} {m.DESKTOP}"))


@place
def desk_agent() -> None:
    """A command that a coding agent runs on a Linux desktop"""
    record(m.desk(m.shell("setsid --wait probe </dev/null", "CLAUDECODE=1")))


@place
def desk_mcp() -> None:
    """An agent's MCP server on a Linux desktop, with its variables stripped"""
    record(m.desk(m.shell(f"sleep 600 | {m.stripped('probe')}", "CLAUDECODE=1")))


@place
def desk_sudo() -> None:
    """sudo in a terminal on a Linux desktop"""
    record(m.desk("sudo probe"))


@place
def desk_tmux() -> None:
    """tmux, begun and attached on a Linux desktop"""
    start_tmux(m.desk)
    attach_tmux(m.desk)
    record("touch /out/go")


@place
def desk_no_browser() -> None:
    """A Linux desktop whose user has set BROWSER=none"""
    record(m.desk("probe", "BROWSER=none"))


@place
def agent_sandbox() -> None:
    """A coding agent's sandbox on a Linux desktop, with its own network and processes"""
    walls = "--dev-bind / / --unshare-net --unshare-pid --proc /proc --new-session"
    record(m.desk(m.shell(f"bwrap {walls} probe </dev/null", "CLAUDECODE=1 SANDBOX_RUNTIME=1")))


@place
def ssh() -> None:
    """A terminal over SSH"""
    record(m.ssh("probe"))


@place
def ssh_command() -> None:
    """One command over SSH, with no terminal"""
    record(m.terminal(m.ssh("probe", "-T")))


@place
def ssh_sudo() -> None:
    """sudo -i over SSH, which strips the login's variables"""
    record(m.ssh("sudo -i probe"))


@place
def ssh_x() -> None:
    """A terminal over ssh -X, with a forwarded display"""
    record(m.desk(m.ssh("probe", "-tt -X")))


@place
def mosh() -> None:
    """A terminal over mosh"""
    record(m.terminal(f"mosh --ssh={quote(m.SSH)} {m.ssh_server()} -- probe"))


@place
def tmux_ssh() -> None:
    """tmux, begun on a Linux desktop and attached over SSH"""
    start_tmux(m.desk)
    attach_tmux(m.ssh)
    record("touch /out/go")


@place
def tmux_detached() -> None:
    """tmux, begun over SSH, with no client attached"""
    start_tmux(m.ssh)
    record("touch /out/go")


@place
def vscode_ssh() -> None:
    """A terminal of VS Code over SSH"""
    record(m.editor("probe"))


@place
def vnc() -> None:
    """A terminal on a VNC desktop that a viewer shows"""
    display = m.vnc_server()
    m.view()
    record(m.terminal("probe", f"DISPLAY={display} {m.DESKTOP}"))


@place
def xvfb() -> None:
    """A terminal whose display is Xvfb, which nobody sees"""
    record(m.terminal("probe", f"DISPLAY={m.locked_x_server('Xvfb', 99)}"))


@place
def cron() -> None:
    """A cron job"""
    record(m.cron("probe"), root=True)


@place
def cron_display() -> None:
    """A cron job that names the display of its user's desktop"""
    record(m.cron(f"{m.screen_of_the_desk()} probe"), root=True)
