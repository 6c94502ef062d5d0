"""Whether anything answers at a display, who sees it, and that looking disturbs nothing."""

import json
import select
import socket
from pathlib import Path

import machine as m
from machine import DESKTOP, OVER_SSH, RUNTIME, UNSEEN, desk, see, shell, ssh, stripped

VIRTUAL = f"{UNSEEN} display:virtual"
NOT_OURS = "window=no browser=no login=device-code page=none"
WAYLAND_DESKTOP = "XDG_CURRENT_DESKTOP=sway XDG_SESSION_TYPE=wayland"
HEADLESS = "--backend=headless-backend.so"
NESTED = "--backend=x11-backend.so --use-pixman"


def probe(variables, **options):
    return see(m.terminal("probe", variables), **options)


def test_xvfb():
    probe(f"DISPLAY={m.locked_x_server('Xvfb', 0)}").expect(VIRTUAL)


def test_xvfb_with_no_lock_file():
    display = m.x_server("Xvfb")
    assert not list(Path("/tmp").glob(".X*-lock"))
    probe(f"DISPLAY={display}").expect(VIRTUAL)


def test_xvfb_of_another_user():
    probe(f"DISPLAY={m.locked_x_server('Xvfb', 0, root=True)}").expect(VIRTUAL)


def test_xvfb_of_another_user_with_no_lock_file():
    probe(f"DISPLAY={m.x_server('Xvfb', root=True)}").expect(VIRTUAL)


def test_xvfb_beside_a_stale_lock_whose_id_is_in_use_again():
    Path("/tmp/.X0-lock").write_text(f"{m.start('exec sleep 600').pid:10}\n")
    assert m.x_server("Xvfb") == ":0"
    probe("DISPLAY=:0").expect(VIRTUAL)


def test_xvfb_with_a_desktops_variables():
    probe(f"DISPLAY={m.locked_x_server('Xvfb', 0)} {DESKTOP}").expect(VIRTUAL)


def test_xvfb_with_stripped_variables():
    variables = f"DISPLAY={m.locked_x_server('Xvfb', 0)} {DESKTOP}"
    see(m.terminal(stripped("probe"), variables)).expect(UNSEEN)


def test_xvfb_over_tcp_is_not_forwarded():
    m.locked_x_server("Xvfb -listen tcp", 12)
    see(ssh("DISPLAY=localhost:12 probe")).expect(OVER_SSH, "window=no")


def test_xvfb_run_at_the_desk():
    seen = see(desk("xvfb-run -n 5 probe")).expect("display:virtual window=no attended=yes")
    assert all(page.screen == ":0" for page in seen.pages)


def test_xvfb_that_ends_with_its_last_client_survives():
    display = m.locked_x_server("Xvfb -terminate", 3)
    server = m.running[-1]
    probe(f"DISPLAY={display}").expect(VIRTUAL)
    assert server.poll() is None
    # One client is indeed enough to end it.
    m.run(f"xdpyinfo -display {display} >/dev/null")
    server.wait(60)


def test_vnc_desktop():
    display = m.vnc_server()
    m.view()
    probe(f"DISPLAY={display} {DESKTOP}").expect("remote:vnc window=yes login=browser page=:1")


def test_vnc_desktop_with_no_viewer():
    display = m.vnc_server()
    m.wait_for_port(5901)
    probe(f"DISPLAY={display} {DESKTOP}").expect(UNSEEN, "remote:vnc")


def test_vnc_desktop_whose_viewer_has_left():
    display = m.vnc_server()
    m.view().close()
    probe(f"DISPLAY={display} {DESKTOP}").expect(UNSEEN, "remote:vnc")


def test_vnc_desktop_beside_one_with_a_viewer():
    m.vnc_server()
    m.view()
    display = m.locked_x_server("Xtigervnc -localhost -SecurityTypes None", 2)
    probe(f"DISPLAY={display} {DESKTOP}").expect(UNSEEN)


def shared_xvfb():
    display = m.locked_x_server("Xvfb -noreset", 1)
    m.start(f"x11vnc -display {display} -localhost -noipv6 -rfbport 5901 -nopw -forever")
    m.wait_for_port(5901)
    return f"DISPLAY={display}"


def test_shared_xvfb():
    variables = shared_xvfb()
    m.view()
    probe(variables).expect("server window=yes login=browser page=:1")


def test_shared_xvfb_with_no_viewer():
    probe(shared_xvfb()).expect(UNSEEN)


def seat(user, kind):
    """The desk's screen, with the record that logind would keep of its login."""
    Path("/run/systemd/sessions").mkdir(parents=True)
    record = f"UID={user} ACTIVE=1 STATE=active TYPE=x11 CLASS={kind} SEAT=seat0 DISPLAY=:0"
    Path("/run/systemd/sessions/c1").write_text(record.replace(" ", "\n") + "\n")
    return m.screen_of_the_desk()


def test_seat_of_this_user():
    probe(seat(1000, "user")).expect(m.AT_THE_DESK, "window=yes")


def test_seat_of_another_user():
    probe(seat(1001, "user")).expect(NOT_OURS)


def test_seat_that_shows_the_greeter():
    probe(seat(0, "greeter")).expect(NOT_OURS)


def test_server_of_another_user_that_lets_anyone_in():
    (m.BIN / "Xorg").symlink_to("/usr/bin/Xvfb")
    m.locked_x_server("setpriv --reuid neighbour Xorg -noreset -ac", 0, root=True)
    probe("DISPLAY=:0").expect(NOT_OURS)


def test_display_with_no_cookie():
    m.screen_of_the_desk()
    m.run("! xdpyinfo -display :0")
    probe("DISPLAY=:0").expect("window!=yes browser!=yes login=device-code page=none")


def test_display_with_only_another_ones_cookie():
    m.run("xauth add :7 . $(mcookie)")
    test_display_with_no_cookie()


def test_display_with_only_another_machines_cookie():
    """So it is in a home folder that machines share."""
    m.run("xauth add elsewhere/unix:0 . $(mcookie)")
    test_display_with_no_cookie()


def test_dead_display_however_it_is_spelt():
    m.screen_of_the_desk()
    here = socket.gethostname()
    names = [":9.0", "unix:9", "unix/:9", f"{here}/unix:9", f"{here}:9", "127.0.0.1:9", "tcp/:9"]
    for name in [*names, "/tmp/.X11-unix/X9", ":nine"]:
        report = m.output(m.terminal("hostkind --json >/out/output", f"DISPLAY={name}"))
        answers = json.loads(report)["answers"]
        assert (answers["window"], answers["browser"]) == ("no", "no"), (name, answers)


def test_no_server():
    probe(f"DISPLAY=:0 WAYLAND_DISPLAY=wayland-0 {DESKTOP}").expect(UNSEEN, "!display")


def test_stale_x_socket():
    m.listen("/tmp/.X11-unix/X0").close()
    probe("DISPLAY=:0").expect(UNSEEN, "!display")


def test_stale_wayland_socket():
    m.listen(f"{RUNTIME}/wayland-0").close()
    Path(f"{RUNTIME}/wayland-0.lock").touch()
    probe("WAYLAND_DISPLAY=wayland-0").expect(UNSEEN, "!display")


def test_dead_forwarded_display():
    see(ssh("DISPLAY=localhost:10.0 probe")).expect(OVER_SSH, "window=no !display")


def assert_left_alone(path, variables):
    listener = m.listen(path)
    see(shell("probe", variables), url=None).expect("display window=yes")
    assert not select.select([listener], [], [], 0)[0], "a connection would start the server"


def test_on_demand_x_socket():
    assert_left_alone("/tmp/.X11-unix/X0", f"DISPLAY=:0 {DESKTOP}")


def test_on_demand_x_socket_with_its_compositors_lock():
    Path("/tmp/.X0-lock").write_text(f"{1:10}\n")
    assert_left_alone("/tmp/.X11-unix/X0", f"DISPLAY=:0 {DESKTOP}")


def test_on_demand_wayland_socket():
    assert_left_alone(f"{RUNTIME}/wayland-0", f"WAYLAND_DISPLAY=wayland-0 {WAYLAND_DESKTOP}")


def test_on_demand_wayland_socket_beside_a_stale_lock():
    Path(f"{RUNTIME}/wayland-0.lock").touch()
    test_on_demand_wayland_socket()


def test_sockets_that_never_accept():
    """Their queues are full, so a plain connect would wait for ever."""
    for path in ("/tmp/.X11-unix/X0", f"{RUNTIME}/wayland-0"):
        client = socket.socket(socket.AF_UNIX)
        m.running += [m.listen(path, backlog=0), client]
        client.connect(path)
    m.run(f"mkfifo /tmp/.X0-lock {RUNTIME}/wayland-0.lock")
    see(ssh(f"DISPLAY=:0 WAYLAND_DISPLAY={RUNTIME}/wayland-0 probe")).expect(OVER_SSH, "window=no")


def test_headless_weston():
    probe(f"{m.weston(HEADLESS)} {WAYLAND_DESKTOP}").expect(VIRTUAL)


def test_weston_made_headless_by_its_settings():
    Path("/etc/weston.ini").write_text("[core]\nbackend=headless-backend.so\n")
    probe(m.weston("--config=/etc/weston.ini")).expect(VIRTUAL)


def test_weston_inside_xvfb():
    probe(m.weston(NESTED, f"DISPLAY={m.x_server('Xvfb')}")).expect(VIRTUAL)


def test_xwayland_that_headless_weston_starts_on_demand():
    m.weston(f"{HEADLESS} --xwayland")
    m.wait_for("/tmp/.X11-unix/X0")
    probe("DISPLAY=:0").expect(VIRTUAL)
    assert "Xwayland\n" not in [it.read_text() for it in Path("/proc").glob("[0-9]*/comm")]


def test_xwayland_running_under_headless_weston():
    m.weston(f"{HEADLESS} --xwayland")
    m.wait_for("/tmp/.X11-unix/X0")
    m.run("xdpyinfo -display :0 >/dev/null")
    probe("DISPLAY=:0").expect(VIRTUAL)


def test_xwayland_of_its_own_under_headless_weston():
    display = m.x_server(f"env {m.weston(HEADLESS)} Xwayland")
    probe(f"DISPLAY={display}").expect(VIRTUAL)


def sway(command):
    Path("/etc/sway.conf").write_text(f"exec {m.program('in-sway', command)}\n")
    return f"{WAYLAND_DESKTOP} WLR_BACKENDS=headless WLR_RENDERER=pixman sway -c /etc/sway.conf"


def test_headless_sway():
    see(sway("probe")).expect(VIRTUAL)


def test_a_compositors_own_tools_are_no_viewers():
    listener = """swaymsg -m -t subscribe '["window"]' >/dev/null &"""
    see(sway(f"{listener} sleep 1; probe")).expect(VIRTUAL)


def test_xwayland_under_headless_sway():
    see(sway("xdpyinfo >/dev/null && exec env -u WAYLAND_DISPLAY probe")).expect(VIRTUAL)


def wayland_desk(command):
    """A compositor in a window on the desk's screen, so that it is seen."""
    return m.terminal(command, f"{m.weston(NESTED, m.screen_of_the_desk())} {WAYLAND_DESKTOP}")


def test_wayland_desk():
    seen = see(wayland_desk("probe"))
    seen.expect("local display:wayland window=yes login=browser page=wayland-1")


def test_wayland_desk_with_stripped_variables():
    see(wayland_desk(stripped("probe"))).expect("local window=no login=browser page=wayland-1")


def test_wayland_desk_without_its_runtime_folder():
    """A client cannot find the socket from its name alone."""
    seen = see(wayland_desk("env -u XDG_RUNTIME_DIR probe"))
    seen.expect("local window!=yes login=browser page=wayland-1")


def test_waypipe():
    """Its far end needs a runtime folder, which logind would give it."""
    far_end = m.program("far-end", f'XDG_RUNTIME_DIR={RUNTIME} exec waypipe "$@"')
    login = f"waypipe --no-gpu --remote-bin {far_end} {m.SSH} -tt {m.ssh_server()} probe"
    see(wayland_desk(login)).expect(OVER_SSH, "display:forwarded window=yes")


def test_xvfb_run_at_a_wayland_desk_with_stripped_variables():
    seen = see(wayland_desk(f"env -u WAYLAND_DISPLAY xvfb-run -n 5 {stripped('probe')}"))
    assert all(page.screen == "wayland-1" for page in seen.expect("window=no").pages)


def test_vnc_desktop_started_over_ssh():
    """It outlives the login, whose variables it keeps."""
    display = m.vnc_server()
    m.view()
    session = f"DISPLAY={display} {DESKTOP} setsid --fork sh -c 'sleep .5; probe'; sleep 600"
    see(ssh(session)).expect("remote:vnc window=yes login=browser page=:1")


def test_ssh_naming_a_vnc_desktop():
    display = m.vnc_server()
    m.view()
    see(ssh(f"DISPLAY={display} probe")).expect(OVER_SSH, "window=no")
