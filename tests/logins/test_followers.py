"""Whether a person follows a run that a timer or a process manager started."""

import socket

import machine as m
from machine import UNATTENDED, cron, desk, see, ssh

UNFOLLOWED = "attended=no prompt=no browser=no login=none page=none"


def test_cron():
    see(cron("probe"), root=True).expect(UNATTENDED)


def test_cron_naming_the_desks_display():
    see(cron(f"{m.screen_of_the_desk()} {m.DESKTOP} probe"), root=True).expect(UNATTENDED)


def test_at_job_queued_at_the_desk():
    spool = "touch atjobs/.SEQ; chown -R daemon: at*; chmod 1770 at*"
    m.run(f"touch /etc/at.deny; cd /var/spool/cron; {spool}", root=True)
    m.run(desk("echo probe | at now"))
    see("atd -f", root=True).expect(UNATTENDED)


def daemon(login, command):
    """It has left the login, whose variables it keeps, before it starts the probe."""
    app = m.program(f"{m.HOME}/app/run", "until [ -e /out/go ]; do sleep .05; done; probe")
    m.run(f"chown {m.USER} {app.parent}", root=True)
    detach = f"setsid --fork sh -c ': >/out/up; exec {command}' >/dev/null 2>&1 </dev/null"
    m.run(login(f"{detach}; until [ -e /out/up ]; do sleep .05; done"))
    return see("touch /out/go")


def test_daemontools_started_at_the_desk():
    daemon(desk, "supervise app").expect(UNFOLLOWED)


def test_daemontools_started_over_ssh():
    daemon(ssh, "supervise app").expect(UNFOLLOWED)


def test_nameless_manager_started_at_the_desk():
    daemon(desk, f"{m.STAND_IN} manage app/run").expect(UNFOLLOWED)


def test_nameless_manager_started_over_ssh():
    daemon(ssh, f"{m.STAND_IN} manage app/run").expect(UNFOLLOWED)


def test_managers_child_connected_to_a_database():
    """Redis's port is among those of X displays."""
    with socket.create_server(("127.0.0.1", 6379)):
        m.program("worker", "exec bash -c 'exec 5<>/dev/tcp/127.0.0.1/6379; app/run; :'")
        daemon(desk, f"{m.STAND_IN} manage worker").expect(UNFOLLOWED)


def test_application_that_left_its_terminal():
    """It is no manager's child, and its user is still at the desk."""
    daemon(desk, "app/run").expect(m.AT_THE_DESK, "prompt=no")


def test_job_that_outlives_its_ssh_login():
    daemon(ssh, "app/run").expect("attended!=yes prompt=no login!=browser page=none")


def served(command, options=""):
    """A server that runs a command for each visitor, as a notebook's does."""
    script = m.program("cell", command)
    return f"socat TCP-LISTEN:8888,bind=127.0.0.1,fork EXEC:{script}{options}"


def test_notebook_under_cron():
    m.start(cron(served("probe")), root=True)
    m.visit(8888)
    see("true").expect("attended!=no prompt!=yes login=device-code page=none")


def test_web_terminal_under_cron():
    m.start(cron(served(f"{m.RESIZE}; probe", ",pty,setsid,ctty")), root=True)
    m.visit(8888)
    see("true").expect("attended=yes prompt=yes login=device-code page=none")


def web_terminal_at_the_desk():
    m.start(desk(served(f"{m.RESIZE}; probe", ",pty,setsid,ctty")))
    m.wait_for_port(8888)


def test_web_terminal_used_at_the_desk():
    web_terminal_at_the_desk()
    see(desk("socat - TCP:127.0.0.1:8888")).expect(m.AT_THE_DESK, "prompt=yes")


def test_web_terminal_begun_at_the_desk_and_used_through_ssh():
    web_terminal_at_the_desk()
    seen = see(f"{m.SSH} -W 127.0.0.1:8888 {m.ssh_server()}")
    seen.expect("browser!=yes prompt=yes login=device-code page=none")
