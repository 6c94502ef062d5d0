"""Which of a desktop's applications is a browser, and whether it can run."""

import json
from pathlib import Path

import machine as m
from machine import AT_THE_DESK, URL, desk, program, see
from test_open import ENCODED_URL, HOSTILE_URL

CHAT = "Categories=Network;InstantMessaging;\nMimeType=x-scheme-handler/https;\n"
BUNDLE = "/tmp/.mount_app"


def install(**settings):
    """Applications that claim `https`, in this order, of which the user has chosen none."""
    m.remove_browser()
    m.APPLICATIONS.mkdir()
    for name, lines in settings.items():
        entry = f"[Desktop Entry]\nType=Application\nExec={program(name)} %U\n{lines}"
        (m.APPLICATIONS / f"{name}.desktop").write_text(entry)
    ids = "".join(f"{name}.desktop;" for name in settings)
    (m.APPLICATIONS / "mimeinfo.cache").write_text(f"[MIME Cache]\nx-scheme-handler/https={ids}\n")


def test_chat_application_before_the_browser():
    install(chat=CHAT, bare="", surf="Categories=Network;WebBrowser;\n")
    see(desk("probe")).expect(AT_THE_DESK, "opener=surf")


def test_chat_application_alone():
    install(chat=CHAT)
    see(desk("probe")).expect("browser!=yes login=device-code opener=none")


def test_chat_application_as_the_default():
    install(surf="Categories=Network;\nMimeType=text/html;\n")
    m.register_browser(program("chat"), settings=CHAT)
    see(desk("probe")).expect(AT_THE_DESK, "opener=surf")


def test_field_code_in_a_script():
    (m.APPLICATIONS / "web.desktop").write_text('[Desktop Entry]\nExec=sh -c "web --new %u"\n')
    (page,) = see(desk("probe"), url=HOSTILE_URL).expect(AT_THE_DESK, "opener=web").pages
    assert page.arguments == ["--new", ENCODED_URL]
    assert not Path("/out/ran").exists()


def install_snap_stub():
    m.remove_browser()
    program("firefox", '[ -x /snap/bin/firefox ] || exit 1\nexec /snap/bin/firefox "$@"')


def test_wrapper_around_a_missing_snap():
    install_snap_stub()
    see(desk("probe", "BROWSER=firefox")).expect("browser!=yes login=device-code opener=none")


def test_wrapper_around_an_installed_snap():
    install_snap_stub()
    program("/snap/bin/firefox")
    see(desk("probe")).expect(AT_THE_DESK, "opener=firefox")


def on_plasma_6(branches):
    program("xdg-open", f'case "$KDE_SESSION_VERSION" in\n{branches}\nesac')
    program("kde-open")
    return see(desk("probe", "XDG_CURRENT_DESKTOP=KDE KDE_SESSION_VERSION=6"))


def test_xdg_open_that_knows_plasma_6():
    on_plasma_6('5)\n;;\n6)\nkde-open "$1"\n;;').expect(AT_THE_DESK, "opener=kde-open")


def test_xdg_open_that_does_not_know_plasma_6():
    """Like that of xdg-utils 1.1.3, it starts nothing and exits 0."""
    on_plasma_6('5)\nkde-open "$1"\n;;').expect(AT_THE_DESK, "opener=web")


def test_appimages_folders_do_not_reach_the_browser():
    program(f"{BUNDLE}/bin/xdg-open", ":")
    variables = (
        f"APPDIR={BUNDLE} PATH={BUNDLE}/bin:$PATH LD_LIBRARY_PATH={BUNDLE}/lib"
        f" GTK_PATH={BUNDLE}/gtk:/opt/gtk PYTHONHOME={BUNDLE}"
    )
    (page,) = see(desk(f"{variables} probe")).expect(AT_THE_DESK, "opener=xdg-open").pages
    assert not [value for value in page.variables.values() if BUNDLE in value]
    assert page.variables["GTK_PATH"] == "/opt/gtk"


def test_pyinstallers_folder_does_not_reach_the_browser():
    """Here every ancestor with a screen has it, as when systemd started the application."""
    program("/tmp/_MEI123/base_library.zip")
    variables = "LD_LIBRARY_PATH=/tmp/_MEI123 QT_PLUGIN_PATH=/tmp/_MEI123/plugins"
    (page,) = see(desk("probe", variables)).pages
    assert not [value for value in page.variables.values() if "_MEI" in value]


def test_browser_has_the_sessions_library_path():
    tool = "LD_LIBRARY_PATH=/opt/tool/lib:$LD_LIBRARY_PATH probe"
    (page,) = see(desk(tool, "LD_LIBRARY_PATH=/opt/driver")).pages
    assert page.variables["LD_LIBRARY_PATH"] == "/opt/driver"


def test_browser_that_needs_the_shells_library_path():
    program("mine", '[ "$LD_LIBRARY_PATH" = /opt/module ] && exec web "$1"')
    (page,) = see(desk("BROWSER=mine LD_LIBRARY_PATH=/opt/module probe")).pages
    assert page.arguments == [URL]


def found_on_android():
    """What a policy that asks for the entries is told."""
    conditions = [
        f'[[signal]]\nname = "{name}"\nweight = 1\n'
        f'any = [{{ system = "browser.found", contains = "android={name}" }}]\n'
        for name in ("none", "termux-open-url")
    ]
    Path("/out/policy.toml").write_text('name = "p"\nthreshold = 1\n' + "".join(conditions))
    command = "hostkind --json --policy /out/policy.toml >/out/output"
    report = json.loads(m.output(f"ANDROID_ROOT=/system ANDROID_DATA=/data {command}"))
    return [signal["name"] for signal in report["signals"] if signal["matched"]]


def test_androids_opener_is_listed():
    assert found_on_android() == ["none"]
    program("termux-open-url")
    assert found_on_android() == ["termux-open-url"]
