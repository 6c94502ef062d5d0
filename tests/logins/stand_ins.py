"""Small programs that do as a whole kind of program does, under no name that hostkind knows."""

import ctypes
import errno
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

# From seccomp.h.
ALLOW, FAIL, EQUAL = 0x7FFF0000, 0x00050000, 4


def refuse(what, *command):
    """A sandbox that refuses `unix` sockets, or else the system call of that name."""
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    is_unix = what == "unix"
    call = seccomp.seccomp_syscall_resolve_name(b"socket" if is_unix else what.encode())
    family = (ctypes.c_uint32 * 6)(0, EQUAL, socket.AF_UNIX)
    assert seccomp.seccomp_rule_add_array(rules, FAIL | errno.EPERM, call, is_unix, family) == 0
    assert seccomp.seccomp_load(rules) == 0
    os.execvp(command[0], command)


def manage(*command):
    """A process manager: its child has a session of its own, and its output goes to a log."""
    subprocess.run(command, capture_output=True, start_new_session=True, check=True)


def endpoint(transport):
    """A socket, and the address that the server has."""
    if transport == "unix":
        return socket.socket(socket.AF_UNIX), "/tmp/server.sock"
    protocol = socket.IPPROTO_MPTCP if transport == "mptcp" else 0
    try:
        return socket.socket(proto=protocol), ("127.0.0.1", 4096)
    except OSError:
        # Go's listeners fall back in the same way, on a kernel without MPTCP.
        return socket.socket(), ("127.0.0.1", 4096)


def serve(transport, *command):
    """An agent's daemon: it runs a command, and has no terminal and no window."""
    listener, address = endpoint(transport)
    listener.bind(address)
    listener.listen()
    subprocess.Popen(command)
    Path("/out/listening").touch()
    with listener.accept()[0]:
        Path("/out/accepted").touch()
        time.sleep(600)


def connect(transport):
    client, address = endpoint(transport)
    client.connect(address)
    time.sleep(600)


PROGRAMS = {"refuse": refuse, "manage": manage, "serve": serve, "connect": connect}
PROGRAMS[sys.argv[1]](*sys.argv[2:])
