"""Whether a person's keys arrive at the terminal, and where that person is."""

from pathlib import Path
from shlex import quote

import machine as m
from machine import AT_THE_DESK, OVER_SSH, desk, see, ssh


def with_job_control(line):
    return f"bash -mc {quote(line + '; :')}"


def test_xterm():
    """Its size is 80x24, which alone would not show a person."""
    see(m.xterm("probe")).expect(AT_THE_DESK, "window=yes prompt=yes")


def test_foreground_job():
    see(desk(with_job_control("probe"))).expect(AT_THE_DESK, "prompt=yes")


def test_background_job():
    see(desk(with_job_control("probe & wait"))).expect(AT_THE_DESK, "prompt=no")


def test_background_job_over_ssh():
    see(ssh(with_job_control("probe & wait"))).expect(OVER_SSH, "prompt=no")


def test_timeout_in_a_script():
    """It puts its command in a background group."""
    see(desk("timeout 60 probe")).expect(AT_THE_DESK, "prompt=no")


def test_timeout_in_the_foreground():
    see(desk("timeout --foreground 60 probe")).expect(AT_THE_DESK, "prompt=yes")


def test_expect():
    seen = see(desk("expect -c 'set timeout -1; spawn probe; expect eof'"))
    seen.expect(AT_THE_DESK, "prompt=no")


def test_expect_that_hands_over():
    """The probe waits for a key, which arrives only once expect passes keys on."""
    m.program("after-a-key", "read -r _; probe")
    window = m.start(desk("expect -c 'spawn after-a-key; interact'"))
    window.stdin.write(b"\n")
    window.stdin.flush()
    see("true", url=None).expect("login=browser prompt=yes")


def test_script_with_no_input():
    seen = see(desk("sleep 600 | script -qc probe /dev/null"))
    seen.expect(AT_THE_DESK, "prompt!=yes")


def test_ssh_forcing_a_terminal_from_a_script():
    seen = see(m.ssh_from_a_script("probe", "-tt"))
    seen.expect("server remote:ssh prompt!=yes login=device-code page=none")


def test_install_script():
    """pip hides what a package's build prints."""
    package = Path("/opt/package")
    package.mkdir()
    (package / "build.py").write_text("import os\nos.system('probe')\n")
    (package / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "build"\nbackend-path = ["."]\n'
    )
    pip = f"{next(Path('/usr/share/python-wheels').glob('pip-*.whl'))}/pip"
    seen = see(desk(f"python3 {pip} wheel --no-index --no-build-isolation {package}"))
    seen.expect(AT_THE_DESK, "prompt!=yes")


def lent_terminal(holder, starter):
    """As with `systemd-run --pty`, one login holds the terminal and another starts the command."""
    m.start(holder("socat -,raw,echo=0 PTY,link=/out/terminal"))
    m.wait_for("/out/terminal")
    return see(starter(f"setsid --ctty --wait sh -c '{m.RESIZE}; probe' <>/out/terminal"))


def test_terminal_held_over_ssh_for_a_command_of_the_desk():
    lent_terminal(ssh, desk).expect(OVER_SSH, "prompt=yes window=no")


def test_terminal_held_at_the_desk_for_a_command_of_no_login():
    lent_terminal(m.xterm, m.shell).expect(AT_THE_DESK, "prompt=yes")
