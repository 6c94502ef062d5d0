"""Small programs that do as a whole kind of program does, under no name that hostkind knows."""

import ctypes
import errno
import os
import socket
import subprocess
import sys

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


{"refuse": refuse, "manage": manage}[sys.argv[1]](*sys.argv[2:])
