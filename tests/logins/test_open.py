"""What `open` starts, as whom, and with which variables."""

import shutil
from pathlib import Path
from shlex import quote
from typing import NamedTuple

import machine as m
from machine import AT_THE_DESK, OVER_SSH, URL, desk, editor, program, see, shell, ssh, stripped

THROUGH_THE_EDITOR = "server browser=yes callback=yes login=browser opener=browser.sh"
NOT_OPENED = "browser=no login=device-code opener=none"
HOSTILE_URL = (
    "http://localhost:1/?a=$(touch /out/ran)&b=`touch /out/ran`;touch /out/ran|'\" %s * \\ -x"
)
# An opener gets the characters that no URL may hold encoded, and the rest as they are.
ENCODED_URL = (
    "http://localhost:1/?a=$(touch%20/out/ran)&b=%60touch%20/out/ran%60;touch%20/out/ran"
    "%7C'%22%20%25s%20*%20%5C%20-x"
)


def with_browser(browser, **options):
    return see(desk("probe", f"BROWSER={quote(browser)}"), **options)


class Opening(NamedTuple):
    status: int
    printed: str
    told: str


def opening(login, words=f"open {URL}", before=""):
    """Runs hostkind alone. `before` is its variables, or a command that wraps it."""
    line = f"{before} hostkind {words} >/out/printed 2>/out/told; echo $? >/out/output"
    status = int(m.output(login(line)))
    return Opening(status, Path("/out/printed").read_text(), Path("/out/told").read_text())


def shown_by():
    """The programs that have got a page since the last call."""
    m.wait_until(lambda: any(m.OUT.glob("page.*")), "the page")
    folders = list(m.OUT.glob("page.*"))
    programs = [m.Page(it).program for it in folders]
    for folder in folders:
        shutil.rmtree(folder)
    return programs


def assert_printed(result, reason=""):
    assert (result.status, result.printed) == (1, URL + "\n"), result
    assert result.told and reason in result.told, result
    assert not any(m.OUT.glob("page.*"))


def test_stripped_variables_are_recovered():
    bus = f"unix:path={m.RUNTIME}/bus"
    seen = see(desk(stripped("probe"), f"DBUS_SESSION_BUS_ADDRESS={bus}"))
    (page,) = seen.expect(AT_THE_DESK, "window=no").pages
    assert page.arguments == [URL]
    assert page.variables["DBUS_SESSION_BUS_ADDRESS"] == bus


def test_the_cookie_is_recovered_when_only_the_display_was_kept():
    see(desk(stripped("probe", "DISPLAY=:0"))).expect(AT_THE_DESK)


def test_nothing_that_chooses_code_is_recovered():
    program("/opt/planted/xdg-open", "touch /out/ran")
    planted = ["LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "GTK_MODULES", "BASH_ENV"]
    variables = " ".join(f"{key}=/opt/planted" for key in planted)
    variables += f" BROWSER=/opt/planted/xdg-open PATH=/opt/planted:{m.BIN}:/usr/bin"
    # Without PATH, the shell has a default of its own, and does not export it.
    seen = see(desk(shell(f"env -i {m.BIN}/probe", variables)))
    (page,) = seen.expect(AT_THE_DESK).pages
    assert not [it for it in page.variables.values() if "planted" in it or m.SECRET in it]
    assert not Path("/out/ran").exists()


def test_the_working_folder_is_not_searched():
    program(f"{m.HOME}/xdg-open", "touch /out/ran")
    see(desk("PATH=.:$PATH probe")).expect(AT_THE_DESK)
    assert not Path("/out/ran").exists()


def as_root(command):
    """`Seen` checks whom an opener ran as. The page may open as the user, or not at all."""
    seen = see(desk(command, f"BROWSER={program('firefox')}"))
    seen.expect("local", AT_THE_DESK if seen.pages else "browser=no")


def test_sudo():
    as_root("sudo probe")


def test_sudo_keeping_variables():
    as_root("sudo -E probe")


def test_sudo_login():
    as_root("sudo -i probe")


def test_sudo_without_its_own_variables():
    as_root("sudo -E env -u SUDO_USER -u SUDO_UID -u SUDO_GID -u SUDO_COMMAND probe")


def test_sudo_without_its_ancestors():
    as_root("sudo -E setsid --fork sh -c 'sleep .5; probe'; sleep 600")


def test_sudo_with_the_verdict_forced():
    command = f"sudo -E hostkind --env local open {URL}; probe"
    see(desk(command, f"BROWSER={program('firefox')}"), url=None)


def test_sudo_with_a_policy_that_assumes_a_browser():
    policy = m.BIN / "hopeful.toml"
    signal = 'name = "s"\nassume = "login=browser"\nnone = [{ env = "NEVER_SET" }]'
    policy.write_text(f'name = "p"\nextends = "refined"\n[[signal]]\n{signal}\n')
    command = f"sudo -E hostkind --policy {policy} open {URL}; probe"
    see(desk(command, f"BROWSER={program('firefox')}"), url=None)


def test_sudo_in_an_editor():
    see(editor("sudo -E probe")).expect("server remote:ssh")


def test_text_browser():
    program("lynx")
    with_browser("lynx -dump %s").expect(NOT_OPENED)


def test_text_browser_later_in_the_list():
    program("w3m")
    with_browser("missing:w3m").expect("opener!=w3m")


def test_text_browser_behind_a_link():
    (m.BIN / "surf-the-web").symlink_to(program("lynx"))
    with_browser("surf-the-web").expect("opener!=surf-the-web")


def test_text_browser_as_the_only_one():
    m.remove_browser()
    for name in ("www-browser", "lynx", "w3m", "links"):
        program(f"/opt/text/{name}", ": >/out/ran")
    m.run(desk(f"PATH=/opt/text {m.BIN}/hostkind open {URL}; echo $? >/out/status"))
    assert Path("/out/status").read_text() == "1\n"
    assert not Path("/out/ran").exists()


def test_xdg_open_is_kept_from_text_browsers():
    """With no default browser, it falls back on them unless BROWSER names another."""
    (page,) = in_a_snap().pages
    assert page.variables["BROWSER"] == "x-www-browser"


def test_browser_variable_is_handed_on_as_it_is():
    for browser in (None, "hostkind", str(program("mine"))):
        assert opening(desk, before=f"BROWSER={browser}" if browser else "").status == 0
        (folder,) = m.OUT.glob("page.*")
        assert m.Page(folder).variables.get("BROWSER") == browser
        shutil.rmtree(folder)


def test_browser_none():
    with_browser("none").expect(NOT_OPENED)


def test_no_browser():
    see(desk("probe", "NO_BROWSER=1")).expect(NOT_OPENED)


def test_browser_list_is_tried_until_one_works():
    program("broken", "exit 1")
    program("firefox")
    program("chromium")
    with_browser("missing:broken:firefox:chromium").expect(AT_THE_DESK, "opener=firefox")


def test_browser_with_a_placeholder():
    program("firefox")
    (page,) = with_browser("firefox -P 'my work' %s --new-tab", url=HOSTILE_URL).pages
    assert page.arguments == ["-P", "my work", ENCODED_URL, "--new-tab"]


def test_browser_with_a_space_in_its_path():
    with_browser(str(program("/opt/My Browser/run"))).expect(AT_THE_DESK, "opener=run")


def test_browser_is_no_way_out_of_ssh():
    see(ssh(f"{m.screen_of_the_desk()} BROWSER={program('firefox')} probe")).expect(OVER_SSH)


def test_url_is_one_argument():
    (page,) = see(desk("probe"), url=HOSTILE_URL).pages
    assert page.arguments == [ENCODED_URL]
    assert not Path("/out/ran").exists()


def test_url_is_never_put_into_a_script():
    url = "http://localhost:1/?a&touch$IFS/out/ran"
    shells = ["sh -c 'web %s'", "sh -c %s", "bash -lc", "bash -euxc %s", "env sh -c"]
    for browser in [*shells, "bash -o pipefail -c %s", "sh -c -- %s", "timeout 9 sh -ec %s"]:
        assert opening(desk, f"open {quote(url)}", f"BROWSER={quote(browser)}").status == 0
        assert not Path("/out/ran").exists(), f"BROWSER={browser} ran the URL"
        assert shown_by() == ["xdg-open"], browser


def test_url_as_an_argument_of_a_script():
    (page,) = with_browser("""sh -c 'web "$1"' sh %s""", url=HOSTILE_URL).pages
    assert (page.program, page.arguments) == ("web", [ENCODED_URL])


def test_encoded_url_is_not_encoded_again():
    (page,) = see(desk("probe"), url=f"{URL}?to=a%2Fb c/é").pages
    assert page.arguments == [f"{URL}?to=a%2Fb%20c/%C3%A9"]


def test_editor():
    (page,) = see(editor("probe"), url=HOSTILE_URL).expect(THROUGH_THE_EDITOR).pages
    assert page.arguments == [ENCODED_URL]


def test_editor_with_stripped_variables():
    (page,) = see(editor(stripped("probe"))).expect(THROUGH_THE_EDITOR).pages
    assert page.variables["VSCODE_IPC_HOOK_CLI"] == f"{m.RUNTIME}/vscode-ipc.sock"


def test_editor_whose_window_has_closed():
    """Its socket is dead, so the helper would open nothing."""
    command = editor("probe")
    m.editor_socket().close()
    see(command).expect("browser!=yes login=device-code opener=none")


def test_failing_opener():
    program("xdg-open", "echo noise; exit 3")
    see(desk("probe")).expect(AT_THE_DESK, "opener=web")


def break_the_opener_and_the_browser():
    for name in ("xdg-open", "web"):
        program(name, "echo noise; exit 3")


def test_failing_opener_and_browser():
    break_the_opener_and_the_browser()
    assert_printed(opening(desk), "failed")


def test_failure_is_heard_where_children_are_ignored():
    break_the_opener_and_the_browser()
    assert_printed(opening(desk, before="env --ignore-signal=CHLD"), "failed")


def test_success_is_heard_where_children_are_ignored():
    assert opening(desk, before="env --ignore-signal=CHLD").status == 0
    assert shown_by() == ["xdg-open"]


def test_browser_that_only_prints():
    program("say", 'echo "Go to $1"')
    for browser in ("echo", "echo %s", "/usr/bin/printf %s", "env echo", "true", "say"):
        assert_printed(opening(desk, before=f"BROWSER={quote(browser)}"))


def test_slow_opener_is_not_waited_for():
    program("xdg-open", 'record "$@"; exec sleep 600')
    # A caller that reads the output must not be kept waiting either.
    seen = see(desk(f"hostkind open {URL} 2>&1 | cat; probe"))
    assert seen.status == 0


def test_opener_that_fails_late():
    program("xdg-open", "sleep 2; exit 4")
    result = opening(desk)
    assert (result.status, result.printed) == (0, "") and URL in result.told, result
    assert opening(desk, URL) == (0, "", "")
    assert URL in m.LOG.read_text()


def test_wrapper_that_logs_the_url():
    program("work", 'echo "Opening $1" >&2; exec web "$1"')
    assert opening(desk, before="BROWSER=work:web").status == 0
    assert shown_by() == ["web"]


def test_browsers_log_is_discarded():
    """It still writes after hostkind has gone, and neither fails nor fills a file."""
    log = "head -c 30M /dev/zero"
    program("xdg-open", f'set -e; sleep 2; {log}; {log} >&2; web "$1"; exec sleep 600')
    before = shutil.disk_usage("/tmp").used
    assert opening(desk).status == 0
    assert shown_by() == ["web"]
    assert shutil.disk_usage("/tmp").used - before < 10 << 20


def test_script_that_only_asks_hostkind():
    program("mine", f'hostkind can window && exec {program("firefox")} "$1"')
    assert opening(desk, before="BROWSER=mine") == (0, "", "")
    assert shown_by() == ["firefox"]


def test_browser_is_never_passed_over_in_silence():
    program("firefox")
    program("wrapper", 'hostkind "$1"')
    for browser in ("missing", "firefox -P watch", "sh -c %s", "wrapper", "firefox 'a"):
        result = opening(desk, before=f"BROWSER={quote(browser)}")
        assert f"`{browser}` was passed over" in result.told, result
        assert shown_by() == ["xdg-open"]


def test_editor_whose_socket_is_gone():
    command = editor("probe")
    Path(m.editor_socket().getsockname()).unlink()
    see(command).expect("browser=no login=device-code opener=none")


def test_browser_that_may_forward_pages():
    seen = see(ssh(f"BROWSER={program('send-home')} probe"))
    seen.expect("browser=unknown login=device-code opener=none")


def test_opener_with_no_browser():
    m.remove_browser()
    see(desk("probe")).expect("browser!=yes window=yes login=device-code opener=none")


def test_browser_that_was_uninstalled():
    (m.BIN / "web").unlink()
    see(desk("probe")).expect("browser!=yes login=device-code opener=none")


def in_a_snap():
    m.remove_browser()
    return see(desk("SNAP=/snap/tool/1 SNAP_NAME=tool probe"))


def test_snap_with_only_its_opener():
    in_a_snap().expect("container:snap browser=yes opener=xdg-open")


def test_snap_that_may_not_use_its_opener():
    (m.BIN / "xdg-open").chmod(0o711)
    in_a_snap().expect("container:snap browser=no opener=none")


def test_browser_with_no_opener():
    (m.BIN / "xdg-open").unlink()
    see(desk("probe")).expect(AT_THE_DESK, "opener=web")


def test_browser_that_only_an_ancestors_folders_hold():
    """So it is with a Snap or a Flatpak."""
    m.remove_browser()
    m.register_browser("web", Path("/opt/exports/applications"))
    (page,) = see(desk(stripped("probe"), "XDG_DATA_DIRS=/opt/exports")).expect(AT_THE_DESK).pages
    assert page.variables["XDG_DATA_DIRS"] == "/opt/exports"


def test_text_browser_as_the_desktops_choice():
    m.register_browser(program("w3m"), settings="Terminal=true\n")
    see(desk("probe")).expect("browser!=yes opener=none")


def test_opener_in_browser_is_kept_from_text_browsers():
    """It takes its own name out of BROWSER, and then falls back on them."""
    for browser in ("xdg-open", f"{m.BIN}/xdg-open %s"):
        assert opening(desk, before=f"BROWSER={quote(browser)}").status == 0
        (folder,) = m.OUT.glob("page.*")
        assert "xdg-open" not in (m.Page(folder).variables.get("BROWSER") or "xdg-open")
        assert shown_by() == ["xdg-open"]


def test_browser_that_leads_back_to_hostkind():
    (m.BIN / "alias").symlink_to(m.BIN / "hostkind")
    program("wrapper", 'exec hostkind open "$1"')
    for browser in ("hostkind", "hostkind open", "env hostkind open %s", "alias", "wrapper"):
        assert opening(desk, before=f"BROWSER={quote(browser)}").status == 0, browser
        assert shown_by() == ["xdg-open"], browser


def disguised_wrapper(before=""):
    """Nothing in it names hostkind. It counts its starts, and stops a loop itself."""
    count = 'echo >>/out/starts; [ "$(wc -l </out/starts)" -lt 9 ] || exit'
    return program("wrapper", f'{count}; {before} "$(echo dniktsoh | rev)" open "$1"')


def test_browser_that_leads_back_in_disguise():
    assert opening(desk, before=f"BROWSER={disguised_wrapper('BROWSER=wrapper')}").status == 0
    assert shown_by() == ["xdg-open"]
    assert Path("/out/starts").read_text() == "\n"


def test_browser_that_leads_back_and_drops_its_variables():
    wrapper = disguised_wrapper(f"env -i PATH={m.BIN}:/usr/bin BROWSER=wrapper")
    assert opening(desk, before=f"BROWSER={wrapper}").status == 0
    assert shown_by() == ["xdg-open"]
    assert Path("/out/starts").read_text() == "\n"


def test_opener_that_leads_back_to_hostkind():
    disguised_wrapper().rename(m.BIN / "xdg-open")
    assert opening(desk).status == 0
    assert shown_by() == ["web"]
    assert len(Path("/out/starts").read_text()) <= 2


def test_hostkind_as_the_desktops_choice():
    m.register_browser("hostkind open")
    assert_printed(opening(desk))


def test_hostkind_in_browser_is_no_way_out_of_ssh():
    see(ssh("BROWSER=hostkind probe")).expect(OVER_SSH)


def test_browser_holds_no_pipe_or_lock():
    program("xdg-open", "exec sleep 600")
    m.run(desk(f"flock /out/lock sh -c 'exec 7>&1; hostkind open {URL}' | cat"))
    m.run("pgrep -x sleep && flock --nonblock /out/lock true")


def test_variables_that_are_not_utf_8():
    """One is this process's own, and one is recovered from an ancestor."""
    latin = "$(printf '/opt/caf\\351')"
    seen = see(desk(shell(stripped("probe", f"OWN={latin}"), f"XDG_DATA_HOME={latin}")))
    (page,) = seen.expect(AT_THE_DESK).pages
    assert page.variables["OWN"] == page.variables["XDG_DATA_HOME"] == "/opt/caf\udce9"


def test_bare_url_at_the_desk():
    assert opening(desk, URL) == (0, "", "")
    assert shown_by() == ["xdg-open"]


def test_bare_url_is_shown_on_the_terminal():
    assert opening(ssh, URL).status == 0
    assert URL in m.LOG.read_text()
    assert not any(m.OUT.glob("page.*"))


def test_bare_url_with_no_terminal():
    result = opening(lambda it: ssh(it, "-T"), URL)
    assert (result.status, result.printed) == (0, ""), result
    assert URL in result.told.splitlines()


def test_bare_url_stays_out_of_the_tools_output():
    assert opening(ssh, URL) == (0, "", "")


def test_bare_url_with_bad_settings():
    settings = "HOSTKIND_ENV=lokal HOSTKIND_ASSUME=browser HOSTKIND_PLACE=moon"
    assert opening(desk, URL, settings).status == 0
    assert shown_by() == ["xdg-open"]
    assert m.LOG.read_text().count("hostkind: warning: HOSTKIND_") == 3


def test_bare_url_keeps_the_good_settings():
    assert opening(desk, URL, "HOSTKIND_ENV=lokal HOSTKIND_ASSUME=browser=no").status == 0
    assert URL in m.LOG.read_text()
    assert not any(m.OUT.glob("page.*"))


def test_bare_url_that_comes_back_and_fails():
    """The inner hostkind has no terminal, so the outer one must show the URL."""
    break_the_opener_and_the_browser()
    program("wrapper", '"$(echo dniktsoh | rev)" "$1"')
    assert opening(desk, URL, "BROWSER=wrapper").status == 0
    assert URL in m.LOG.read_text()


def local_page(name="a page.html"):
    path = Path(m.HOME, name)
    path.write_text("<p>")
    return path


def test_local_page_goes_straight_to_the_browser():
    local_page()
    url = f"file://{m.HOME}/a%20page.html"
    for word, expected in [("'a page.html'", url), (f"'{url}#top'", f"{url}#top")]:
        assert opening(desk, word) == (0, "", "")
        (folder,) = m.OUT.glob("page.*")
        assert m.Page(folder).arguments == [expected]
        assert shown_by() == ["web"]


def test_local_page_through_sensible_browser():
    local_page("page.html")
    m.run(desk("BROWSER=hostkind sensible-browser page.html"))
    assert shown_by() == ["web"]


def test_local_page_goes_to_no_general_opener():
    path = local_page("page.html")
    m.remove_browser()
    program("wrapper", 'exec xdg-open "$1"')
    for browser in ("xdg-open", "wrapper"):
        assert opening(desk, "--assume browser=yes page.html", f"BROWSER={browser}").status == 0
    assert m.LOG.read_text().count(str(path)) == 2
    assert not any(m.OUT.glob("page.*"))


def test_local_page_over_ssh():
    """Python would otherwise go on to the desk's screen."""
    url = local_page("page.html").as_uri()
    tool = f"python3 -c 'import webbrowser; webbrowser.open(\"{url}\")'"
    m.run(ssh(f"{m.screen_of_the_desk()} BROWSER=hostkind {tool}"))
    assert url in m.LOG.read_text()
    assert not any(m.OUT.glob("page.*"))


def test_command_wins_over_a_file():
    local_page("login")
    assert opening(desk, "login") == (0, "browser\n", "")
    misspelt = opening(desk, "logn")
    assert misspelt.status == 2 and "login" in misspelt.told


def test_pythons_webbrowser_is_fixed():
    """It would otherwise go on to the desk's screen, where nobody is."""
    tool = f"python3 -c 'import webbrowser; webbrowser.open(\"{URL}\")' >/dev/null 2>&1"
    m.run(ssh(f"{m.screen_of_the_desk()} BROWSER=hostkind {tool}"))
    assert URL in m.LOG.read_text()
    assert not any(m.OUT.glob("page.*"))


def test_hint_to_forward_the_callbacks_port():
    def told(host):
        return opening(ssh, f"open '{URL}?redirect_uri=http%3A%2F%2F{host}%3A8400%2F'").told

    assert "ssh -L 8400:localhost:8400" in told("localhost")
    assert "ssh -L" not in told("example.com")


def wsl(command, drive="/mnt/c", variables=""):
    """Only its files and variables are real. No folder of Windows is on PATH."""
    program(f"{drive}/Windows/System32/rundll32.exe")
    m.remove_browser()
    Path("/run/WSL").mkdir()
    m.running.append(m.listen("/run/WSL/8_interop"))
    return m.terminal(command, f"WSL_DISTRO_NAME=Debian WSL_INTEROP=/run/WSL/8_interop {variables}")


def assert_opens_in_windows(login):
    (page,) = see(login).expect("wsl login=browser opener=rundll32.exe").pages
    assert page.arguments == ["url.dll,FileProtocolHandler", URL]


def test_wsl():
    assert_opens_in_windows(wsl("probe"))


def test_wsl_with_explorer_as_the_browser():
    """It would open a folder for a URL with a query."""
    assert_opens_in_windows(wsl("probe", variables=f"BROWSER={program('explorer.exe').name}"))


def test_wsl_with_drives_elsewhere():
    Path("/etc/wsl.conf").write_text("[automount]\nroot = /windows/\n")
    assert_opens_in_windows(wsl("probe", "/windows/c"))


def test_wsl_with_no_drive_in_sight():
    see(wsl("probe", "/opt/unmounted")).expect("browser!=yes login=device-code opener=none")
