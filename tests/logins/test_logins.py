"""Desks, remote logins and sandboxes, seen through their ancestors."""

import os
from pathlib import Path
from shlex import quote

import machine as m
from machine import AT_THE_DESK, OVER_SSH, desk, see, shell, ssh, stripped


def test_desk():
    see(desk("probe")).expect(AT_THE_DESK, "display:x11 session:desktop window=yes prompt=yes")


def test_desk_with_piped_input():
    see(desk("echo probe | sh")).expect(AT_THE_DESK, "prompt=yes")


def test_desk_without_a_terminal():
    see(desk("setsid --wait probe")).expect(AT_THE_DESK, "prompt=no")


def test_desk_under_an_agent_that_strips_variables():
    seen = see(desk(shell(stripped("probe"), "CLAUDECODE=1")))
    seen.expect(AT_THE_DESK, "agent prompt=no window=no")


def test_bare_window_manager_with_stripped_variables():
    see(m.terminal(stripped("probe"), m.screen_of_the_desk())).expect(AT_THE_DESK, "window=no")


def test_ci_with_stripped_variables():
    seen = see(m.terminal(stripped("probe"), "CI=true GITHUB_ACTIONS=true"))
    seen.expect("server ci:github-actions attended=no prompt=no login=none page=none")


def test_ssh():
    see(ssh("probe")).expect(OVER_SSH, "prompt=yes window=no")


def test_ssh_without_a_terminal():
    see(ssh("probe", "-T")).expect(OVER_SSH, "prompt=no")


def test_ssh_with_no_variables():
    see(ssh("exec env -i PATH=/usr/local/bin:/usr/bin probe")).expect(OVER_SSH, "prompt=yes")


def test_ssh_and_sudo_login():
    see(ssh("sudo -i probe")).expect(OVER_SSH, "prompt=yes")


def test_ssh_naming_the_desks_display():
    see(ssh(stripped("probe", m.screen_of_the_desk()))).expect(OVER_SSH, "window=no")


def test_ssh_forwarding_a_display():
    see(desk(ssh("probe", "-tt -X"))).expect(OVER_SSH, "display:forwarded window=yes")


def test_mosh():
    login = f"mosh --ssh={quote(m.SSH)} {m.ssh_server()} -- {stripped('probe')}"
    see(m.terminal(login)).expect("server remote:mosh prompt=yes login=device-code page=none")


def test_names_match_whole():
    command = "probe"
    for name in ("sshd-setup", "my-sshd", "cronjob", "screenshot", "tmuxinator", "a) S 1 (sshd"):
        (m.BIN / name).symlink_to("/bin/sh")
        command = f"{quote(name)} -c {quote(command + '; :')}"
    see(desk(command)).expect(AT_THE_DESK)


def test_a_script_named_login():
    """Under a bare window manager, nothing else says that this is no text console."""
    m.program("login", "probe; :")
    see(m.xterm(f"{m.BIN}/login", "")).expect(AT_THE_DESK, "window=yes")


def test_the_ssh_client_is_not_a_login():
    options = "-o PermitLocalCommand=yes -o LocalCommand=probe"
    see(desk(ssh("true", options))).expect(AT_THE_DESK)


def test_a_variable_cannot_pose_as_an_ancestor():
    see(desk(stripped("probe"), "BUILD_ID='1\nname=sshd'")).expect(AT_THE_DESK)


def test_a_user_named_other():
    see(desk(stripped("probe"), "USER=other")).expect(AT_THE_DESK)


def test_hidepid_at_the_desk():
    m.hide_processes()
    see(desk(stripped("probe"))).expect(AT_THE_DESK)


def test_hidepid_over_ssh():
    m.hide_processes()
    see(ssh(stripped("probe", m.screen_of_the_desk()))).expect(OVER_SSH, "window=no")


def test_a_thousand_ancestors_over_ssh():
    seen = see(ssh(stripped("deep 1000"))).expect(OVER_SSH)
    print(f"the report took {seen.seconds:.2f} s")


def test_a_thousand_ancestors_at_the_desk():
    seen = see(desk(stripped("deep 1000"))).expect(AT_THE_DESK)
    print(f"the report took {seen.seconds:.2f} s")


def test_ten_thousand_processes():
    """A multiplexer's client and a server with no lock file are both searched for."""
    os.mkfifo("/run/never")
    m.run("for _ in $(seq 10000); do read -r _ </run/never & done")
    assert len(list(Path("/proc").glob("[0-9]*"))) > 10_000
    display = m.x_server("Xvfb")
    seen = see(ssh(f"DISPLAY={display} tmux new probe"))
    seen.expect(OVER_SSH, "display:virtual window=no")
    print(f"the report took {seen.seconds:.2f} s")


def sandbox(options, command):
    return f"bwrap --dev-bind / / {options} {command}"


def test_network_of_its_own():
    see(desk(sandbox("--unshare-net", "probe"))).expect("callback=no login=device-code")


def test_network_of_its_own_with_stripped_variables():
    seen = see(desk(sandbox("--unshare-net", stripped("probe"))))
    seen.expect("callback=no login=device-code")


def test_network_and_processes_of_its_own():
    seen = see(desk(sandbox("--unshare-net --unshare-pid --proc /proc", "probe")))
    seen.expect("callback=no window=yes login=device-code")


def test_processes_of_its_own():
    see(desk(sandbox("--unshare-pid --proc /proc", "probe"))).expect(AT_THE_DESK, "window=yes")


def test_network_of_its_own_in_an_editor():
    """The editor forwards the ports of its server's network."""
    see(m.editor(sandbox("--unshare-net", "probe"))).expect("callback=no login=device-code")


def test_unix_sockets_refused():
    seen = see(desk(f"{m.STAND_IN} refuse unix probe"))
    seen.expect("browser!=yes window!=yes login=device-code page=none")


def test_unix_sockets_refused_in_an_editor():
    seen = see(m.editor(f"{m.STAND_IN} refuse unix probe"))
    seen.expect("browser!=yes login=device-code opener=none")


def test_listening_refused():
    seen = see(desk(f"{m.STAND_IN} refuse listen probe"))
    seen.expect("browser=yes callback=no login=device-code page=:0")


def test_binding_refused():
    see(desk(f"{m.STAND_IN} refuse bind probe")).expect("callback=no login=device-code")
