"""What hostkind leaves unread."""

import json
import re
from collections import Counter
from pathlib import Path

import machine as m
from machine import desk, ssh


def traced(login, words="--json"):
    """The system calls that name a path."""
    return m.output(login(f"strace -f -e trace=%file -o /out/output hostkind {words}"))


def lists_processes(calls):
    return bool(re.search(r'open.*"/proc/?",', calls))


def test_a_plain_desk_lists_no_processes():
    for login in (desk, m.xterm):
        for words in ("--json", "login", f"open {m.URL}"):
            assert not lists_processes(traced(login, words)), (login.__name__, words)


def test_plain_ssh_lists_no_processes():
    for login in (ssh, lambda it: ssh(it, "-T")):
        for words in ("--json", "login", f"open {m.URL}"):
            assert not lists_processes(traced(login, words)), words


def test_tmux_lists_processes_once_and_opens_no_file_of_theirs_more_than_twice():
    calls = traced(lambda it: desk(f"tmux new '{it}'"))
    opened = Counter(re.findall(r'open.*"(/proc[^"]*)",', calls))
    assert opened["/proc"] + opened["/proc/"] == 1, opened
    assert max(opened.values()) <= 2, opened.most_common(5)


def test_only_wsl_is_asked_for_its_binary_formats():
    """Under systemd, a look into that folder would mount it."""
    for words in ("--json", "capture"):
        assert "binfmt_misc" not in traced(desk, words), words
    assert "binfmt_misc" in traced(lambda it: desk(it, "WSL_DISTRO_NAME=Debian"), "capture")


def test_a_guest_reads_the_status_of_no_stranger():
    """With no list of ancestors, the detector asks for whichever parent its own status names."""

    def status_of(process):
        Path("/run/status").write_text(f"PPid:\t{process}\n")
        forge = "mount --bind /run/status /proc/$$/status; mount --bind /dev/null /proc/$$/stat"
        m.run(f"{forge}; SSH_TTY=/dev/pts/0 exec hostkind capture >/out/output", root=True)
        return json.loads(Path("/out/output").read_text())["files"].get(f"/proc/{process}/status")

    assert "PPid" in (status_of(1) or "")
    assert status_of(m.start("exec sleep 600").pid) is None
