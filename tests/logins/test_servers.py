"""Under a program that serves clients, the user is where those clients are."""

import machine as m
from machine import AT_THE_DESK, OVER_SSH, desk, see, ssh

UNIX, TCP, MPTCP = "unix", "tcp", "mptcp"
GO = "touch /out/go"


def serve(login, transport):
    """A daemon that keeps the variables of the login that started it."""
    job = m.program("job", "until [ -e /out/go ]; do sleep .05; done; probe")
    daemon = f"setsid -f {m.STAND_IN} serve {transport} {job} </dev/null >/dev/null 2>&1"
    m.run(login(f"{daemon}; until [ -e /out/listening ]; do sleep .05; done"))


def connect(login, transport):
    m.start(login(f"{m.STAND_IN} connect {transport}"))
    m.wait_for("/out/accepted")


def started_at_the_desktop_and_used_over_ssh(transport):
    serve(desk, transport)
    connect(ssh, transport)
    see(GO).expect(OVER_SSH)


def test_a_unix_socket_used_over_ssh():
    started_at_the_desktop_and_used_over_ssh(UNIX)


def test_a_tcp_socket_used_over_ssh():
    started_at_the_desktop_and_used_over_ssh(TCP)


def test_an_mptcp_socket_used_over_ssh():
    started_at_the_desktop_and_used_over_ssh(MPTCP)


def test_started_over_ssh_and_used_at_the_desktop():
    serve(ssh, UNIX)
    connect(desk, UNIX)
    see(GO).expect(AT_THE_DESK)


def test_with_no_client_the_daemons_own_variables_count():
    serve(desk, UNIX)
    see(GO).expect("browser=yes login=browser page=:0")
