"""Under a multiplexer, the user is where its clients are."""

import os
import re
import time
from pathlib import Path

import machine as m
from machine import AT_THE_DESK, OVER_SSH, desk, editor, see, ssh

UNPLACED = "browser!=yes window!=yes login!=browser page=none"
GO = "touch /out/go"
WAIT = "until [ -e /out/go ]; do sleep .05; done"


def connections_to(name):
    rows = [line.split() for line in Path("/proc/net/unix").read_text().splitlines()]
    return sum(row[5] == "03" and row[-1].endswith(f"/{name}") for row in rows)


class Multiplexer:
    """A detached session, whose pane keeps the variables of the login that started it."""

    def __init__(self, login, pane=None, name="main"):
        self.name = name
        pane = pane or f"{WAIT}; probe"
        self.pane = m.program(f"pane-{name}", f"touch /out/{name}; {pane}; sleep 600")
        m.run(login(f"{self.create()}; until [ -e /out/{name} ]; do sleep .05; done"))

    def attach(self, login):
        before = self.clients()
        m.start(login(self.join()))
        self.wait_for_clients(before + 1)
        return self

    def wait_for_clients(self, count):
        m.wait_until(lambda: self.clients() == count, f"{count} clients")


class Tmux(Multiplexer):
    def create(self):
        return f"tmux -L {self.name} new -d {self.pane}"

    def join(self):
        return f"env -u TMUX tmux -L {self.name} attach"

    def clients(self):
        m.run(f"tmux -L {self.name} list-clients >/out/clients")
        return len(Path("/out/clients").read_text().splitlines())


class Screen(Multiplexer):
    def create(self):
        return f"screen -dmS {self.name} {self.pane}"

    def join(self):
        return f"screen -x {self.name}"

    def clients(self):
        """No command lists them, but the server is handed the terminal of each."""
        (socket,) = Path("/run/screen").glob(f"*/*.{self.name}")
        files = map(os.path.realpath, Path(f"/proc/{socket.stem}/fd").iterdir())
        return len({it for it in files if re.fullmatch(r"/dev/pts/\d+", it)})


class Zellij(Multiplexer):
    zellij = f"env XDG_RUNTIME_DIR={m.RUNTIME} zellij --config /etc/zellij/config.kdl"

    def create(self):
        Path("/etc/zellij").mkdir(exist_ok=True)
        Path("/etc/zellij/config.kdl").write_text(
            f'default_shell "{self.pane}"\ndefault_layout "/etc/zellij/bare.kdl"\n'
            "show_startup_tips false\nshow_release_notes false\nload_plugins {}\n"
        )
        Path("/etc/zellij/bare.kdl").write_text("layout { pane; }\n")
        return f"{self.zellij} attach --create-background {self.name}"

    def join(self):
        return f"{self.zellij} attach {self.name}"

    def clients(self):
        """Asking it would make one more, so count the connections to its socket."""
        return connections_to(self.name)

    def wait_for_clients(self, count):
        # A client first tries the socket, and only then attaches.
        super().wait_for_clients(count)
        time.sleep(1)
        super().wait_for_clients(count)


class Dtach(Multiplexer):
    def create(self):
        return f"dtach -n /tmp/{self.name} {self.pane}"

    def join(self):
        return f"dtach -a /tmp/{self.name}"

    def clients(self):
        return connections_to(self.name)


class Emacs(Multiplexer):
    """A daemon, whose shell has a terminal of its own."""

    def create(self):
        quiet = "(setq native-comp-deferred-compilation nil native-comp-jit-compilation nil)"
        shell = f'(make-comint "pane" "{self.pane}")'
        return f"emacs -Q --daemon={m.RUNTIME}/{self.name} --eval '{quiet}' --eval '{shell}'"

    def join(self):
        show = '(progn (switch-to-buffer "*pane*") (make-temp-file "/out/frame."))'
        return f"emacsclient -s {m.RUNTIME}/{self.name} -t -e '{show}'"

    def clients(self):
        return len(list(m.OUT.glob("frame.*")))


def started_at_the_desk_and_used_over_ssh(kind):
    kind(desk).attach(ssh)
    see(GO).expect(OVER_SSH, "window=no prompt=yes")


def started_over_ssh_and_used_at_the_desk(kind):
    kind(ssh).attach(desk)
    see(GO).expect(AT_THE_DESK, "window=no prompt=yes")


def only_at_the_desk(kind):
    kind(desk).attach(desk)
    see(GO).expect(AT_THE_DESK, "window=yes prompt=yes")


def at_the_desk_and_over_ssh(kind):
    kind(desk).attach(desk).attach(ssh)
    see(GO).expect(UNPLACED)


def with_no_client(kind):
    kind(desk)
    see(GO).expect(UNPLACED, "prompt!=yes")


def nested(kind, login):
    """Its only client runs in a tmux, and both were started from the other place."""
    starter = desk if login is ssh else ssh
    inner = kind(starter)
    outer = Tmux(starter, inner.join(), "outer")
    inner.wait_for_clients(1)
    if login:
        outer.attach(login)
    return see(GO)


def in_a_tmux_used_over_ssh(kind):
    nested(kind, ssh).expect(OVER_SSH)


def in_a_tmux_used_at_the_desk(kind):
    nested(kind, desk).expect(AT_THE_DESK)


def in_a_tmux_with_no_client(kind):
    nested(kind, None).expect(UNPLACED, "prompt!=yes")


globals().update(
    (f"test_{kind.__name__.lower()}_{story.__name__}", lambda story=story, kind=kind: story(kind))
    for kind in (Tmux, Screen, Zellij, Dtach, Emacs)
    for story in (
        only_at_the_desk,
        started_at_the_desk_and_used_over_ssh,
        started_over_ssh_and_used_at_the_desk,
        at_the_desk_and_over_ssh,
        with_no_client,
        in_a_tmux_used_over_ssh,
        in_a_tmux_used_at_the_desk,
        in_a_tmux_with_no_client,
    )
)


def test_tmux_job_in_a_session_that_no_client_shows():
    Tmux(desk, pane=":").attach(desk)
    see("tmux -L main new -d -s job probe").expect("prompt=unknown")


def test_tmux_popup():
    Tmux(desk, pane=":").attach(desk)
    see("tmux -L main popup -E probe").expect("prompt=yes")


def test_tmux_after_its_remote_client_has_left():
    tmux = Tmux(desk).attach(ssh)
    m.run("tmux -L main detach-client -s 0")
    tmux.wait_for_clients(0)
    tmux.attach(desk)
    see(GO).expect(AT_THE_DESK)


def test_tmux_beside_another_servers_remote_client():
    Tmux(ssh, "true", "other").attach(ssh)
    Tmux(desk).attach(desk)
    see(GO).expect(AT_THE_DESK)


def test_tmux_with_a_remote_control_client_among_others():
    tmux = Tmux(desk).attach(desk)
    m.start(ssh("tmux -L main -C attach", "-T"))
    tmux.wait_for_clients(2)
    see(GO).expect(UNPLACED)


def test_tmux_under_hidepid():
    m.hide_processes()
    started_at_the_desk_and_used_over_ssh(Tmux)


def test_tmux_used_from_another_screen():
    tmux = Tmux(desk)
    display = m.vnc_server()
    m.view()
    tmux.attach(lambda command: m.terminal(command, f"DISPLAY={display} {m.DESKTOP}"))
    see(GO).expect("remote:vnc browser=yes page=:1 window!=yes")


def test_tmux_used_from_an_editor():
    Tmux(desk).attach(editor)
    see(GO).expect("browser=yes login=browser opener=browser.sh")


def test_tmux_started_in_an_editor_and_used_over_ssh():
    Tmux(editor).attach(ssh)
    see(GO).expect(OVER_SSH)


def test_tmux_started_in_an_editor_and_used_at_the_desk():
    Tmux(editor).attach(desk)
    see(GO).expect(AT_THE_DESK, "opener=xdg-open")


def test_tmux_started_on_xvfb_and_used_at_the_desk():
    m.screen_of_the_desk()
    display = m.x_server("Xvfb")
    Tmux(lambda command: m.shell(command, f"DISPLAY={display}")).attach(desk)
    see(GO).expect("browser=yes login=browser page=:0 window=no")


def test_tmux_with_clients_on_a_console_and_at_the_desk():
    Tmux(desk).attach(m.terminal).attach(desk)
    assert all(page.screen == ":0" for page in see(GO).expect("!remote").pages)


def test_tmux_used_from_a_console():
    Tmux(desk).attach(m.terminal)
    see(GO).expect(UNPLACED, "!remote prompt=yes")


def test_tmux_used_through_sudo_over_ssh():
    """The client is root's, so its variables cannot be read."""
    tmux = Tmux(desk)
    m.start(ssh("sudo tmux -S /tmp/tmux-1000/main attach"))
    tmux.wait_for_clients(1)
    see(GO).expect(UNPLACED, "remote:ssh")


def test_tmux_under_another_name():
    (m.BIN / "t").symlink_to("/usr/bin/tmux")
    tmux = Tmux(desk)
    m.start(ssh("t -L main attach"))
    tmux.wait_for_clients(1)
    see(GO).expect(UNPLACED)


def test_screen_that_is_setgid():
    """Several distributions install it so, which hides its descriptors and variables."""
    m.run(f"install -m 2755 -g tty /usr/bin/screen {m.BIN}; chgrp tty /run/screen", root=True)
    m.run("chmod 775 /run/screen", root=True)
    Screen(desk).attach(ssh)
    see(GO).expect(UNPLACED)


def test_zellij_beside_another_sessions_client():
    Zellij(desk).attach(ssh)
    m.start(desk(f"{Zellij.zellij} --session other options --default-shell /bin/sh"))
    m.wait_until(lambda: any(Path(m.RUNTIME).glob("zellij/*/other")), "the other session")
    see(GO).expect(UNPLACED)


def test_tmux_with_clients_on_two_screens():
    tmux = Tmux(desk).attach(desk)
    display = m.vnc_server()
    m.view()
    tmux.attach(lambda command: m.terminal(command, f"DISPLAY={display} {m.DESKTOP}"))
    see(GO).expect(UNPLACED)


def test_tmux_used_through_an_sshd_that_runs_in_another():
    """The client is below a tmux, but is not in one of its panes."""
    m.ssh_server("tmux -L admin new -d '{} -D'")
    Tmux(desk).attach(ssh)
    see(GO).expect(OVER_SSH, "prompt=yes")


def test_tmux_job_whose_parent_has_ended():
    Tmux(desk, f"{WAIT}; {m.orphan('probe')}").attach(ssh)
    see(GO).expect(OVER_SSH)


def test_tmux_job_whose_parent_has_ended_at_the_desk():
    Tmux(ssh, f"{WAIT}; {m.orphan('probe')}").attach(desk)
    see(GO).expect(AT_THE_DESK)


def test_tmux_job_that_left_its_session():
    """Only a variable still ties it to the server."""
    Tmux(desk, f"{WAIT}; setsid {m.orphan('probe')}").attach(ssh)
    see(GO).expect(UNPLACED, "prompt=no")


def test_tmux_beside_a_containers_terminal_of_the_same_number():
    Tmux(desk).attach(ssh)
    m.run("tmux -L main list-clients -F '#{client_tty}' >/out/ours")
    ours = Path("/out/ours").read_text()
    use_up = "exec {it}<>/dev/ptmx; " * int(ours.rsplit("/")[-1])
    inside = m.program("inside", desk("tmux -L boxed new 'touch /out/boxed; sleep 600'"))
    m.start(f"bwrap --dev-bind / / --dev /dev bash -c '{use_up}{inside}'")
    m.wait_for("/out/boxed")
    m.run("tmux -L boxed list-clients -F '#{client_tty}' >/out/theirs")
    assert Path("/out/theirs").read_text() == ours
    see(GO).expect(OVER_SSH)
