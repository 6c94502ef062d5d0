"""The installed wheel never takes its program down. Each test runs a program of its own."""

from __future__ import annotations

import importlib.util
import subprocess
import sys
import unittest
from pathlib import Path
from textwrap import dedent

from test_python import running

PRELUDE = """
import atexit, importlib, os, signal, sys, threading, time, warnings
URL = "http://localhost:1/"
SLOW = {"commands": {"systemd-detect-virt": {"error": "timeout"}}}

def daemon(work):
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread

def forever(work):
    def repeat():
        while True:
            work()
    daemon(repeat)

def ask():
    import hostkind
    assert hostkind.login() == "none"

def fork():
    child = os.fork()
    if child == 0:
        signal.alarm(30)
        ask()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""


class Program(unittest.TestCase):
    def survives(self, code: str, times: int = 1) -> None:
        """An exception in a hook or a thread leaves the exit code alone, so stderr counts too."""
        words = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", PRELUDE + dedent(code)]
        for _ in range(times):
            ran = subprocess.run(
                words, env={"GITLAB_CI": "true"}, capture_output=True, text=True, timeout=60
            )
            self.assertEqual(ran.returncode, 0, ran.stderr[-2000:])
            self.assertNotIn("Traceback", ran.stderr)


class Exit(Program):
    def test_a_daemon_thread_may_be_in_any_call(self) -> None:
        calls = ["login()", "can('prompt')", "detect_environment()", "open(URL)", "try_open(URL)"]
        for call in [*calls, "report()", "capture()", "login(snapshot={'env': os.environ})"]:
            with self.subTest(call):
                self.survives(f"import hostkind\nforever(lambda: hostkind.{call})", times=5)

    def test_its_call_may_end_while_python_exits(self) -> None:
        """The finalizer lets the command end, and then gives the thread time to ask for the GIL."""
        for name in ("started", "exiting"):
            Path(name).unlink(missing_ok=True)
        options = running("echo >started; until [ -e exiting ]; do /bin/sleep 0.01; done")
        self.survives(f"""
            import hostkind, types
            class Last:
                def __del__(self, open=open, sleep=time.sleep):
                    open("exiting", "wb").close()
                    sleep(0.5)
            sys.modules["last"] = types.ModuleType("last")
            sys.modules["last"].it = Last()
            daemon(lambda: hostkind.detect_environment(**{options!r}))
            while not os.path.exists("started"):
                time.sleep(0.01)
        """)

    def test_it_may_be_importing_the_package(self) -> None:
        self.survives("daemon(ask)\ntime.sleep(os.getpid() % 10 / 1000)", times=20)

    def test_it_may_be_in_an_arguments_own_code(self) -> None:
        self.survives("""
            import hostkind
            entered = threading.Event()
            class Endless:
                def __fspath__(self):
                    entered.set()
                    while True:
                        time.sleep(0)
            daemon(lambda: hostkind.report(policy=Endless()))
            entered.wait()
        """)

    def test_it_may_be_warning(self) -> None:
        code = """
            import hostkind
            warnings.simplefilter("always")
            for _ in range(3):
                forever(lambda: hostkind.detect_environment(policy="classic", snapshot=SLOW))
            time.sleep(0.1)
        """
        self.survives(code, times=10)

    def test_a_late_exit_hook_can_call_and_wait_for_calls(self) -> None:
        self.survives("""
            def late():
                ask()
                thread.join()
            atexit.register(late)
            ask()
            thread = daemon(lambda: (time.sleep(0.2), ask()))
        """)


class Fork(Program):
    def test_after_a_reload(self) -> None:
        self.survives("""
            import hostkind
            for name in [it for it in sys.modules if it.startswith("hostkind")]:
                importlib.reload(sys.modules[name])
            fork()
            daemon(ask).join()
        """)

    def test_after_a_second_import(self) -> None:
        self.survives("""
            ask()
            for name in [it for it in sys.modules if it.startswith("hostkind")]:
                del sys.modules[name]
            forever(ask)
            ask()
            fork()
        """)

    def test_any_hook_can_call(self) -> None:
        for when in ("before", "after_in_parent", "after_in_child"):
            for hook in ("ask", "lambda: daemon(ask).join()"):
                register = f"os.register_at_fork({when}={hook})"
                # `threading` resets itself in an earlier hook. With no import, the hook imports.
                for code in (f"{register}\nask()", f"ask()\n{register}", register):
                    with self.subTest(code):
                        self.survives(f"{code}\nfork()\nfork()\ndaemon(ask).join()")

    def test_a_hook_can_wait_for_a_lock_that_a_caller_holds(self) -> None:
        self.survives("""
            lock, held, forking = threading.Lock(), threading.Event(), threading.Event()
            os.register_at_fork(
                before=lambda: (forking.set(), lock.acquire()),
                after_in_parent=lock.release,
                after_in_child=lock.release,
            )
            ask()
            def ask_with_the_lock():
                with lock:
                    held.set()
                    forking.wait()
                    ask()
            daemon(ask_with_the_lock)
            held.wait()
            fork()
        """)

    def test_a_hook_can_fork(self) -> None:
        self.survives("""
            once = [fork]
            os.register_at_fork(before=lambda: once and once.pop()())
            ask()
            fork()
        """)

    def test_from_a_signal_handler(self) -> None:
        self.survives("""
            forks = []
            def on_signal(*_):
                forks.append(fork())
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.001 if len(forks) < 10 else 0)
            ask()
            signal.signal(signal.SIGVTALRM, on_signal)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
            while len(forks) < 10:
                ask()
        """)

    def test_from_several_threads_beside_first_calls(self) -> None:
        code = """
            import hostkind
            for _ in range(2):
                forever(hostkind.report)
            ask = hostkind.report
            for thread in [daemon(lambda: [fork() for _ in range(3)]) for _ in range(2)]:
                thread.join()
        """
        self.survives(code, times=5)

    def test_with_preexec_fn_and_multiprocessing(self) -> None:
        self.survives("""
            import hostkind, multiprocessing, subprocess
            forever(ask)
            subprocess.run(["/bin/true"], preexec_fn=ask, check=True)
            with multiprocessing.get_context("fork").Pool(2) as pool:
                assert pool.map(hostkind.can, ["attended"] * 4) == [False] * 4
        """)


@unittest.skipUnless(importlib.util.find_spec("_testcapi"), "this Python has no _testcapi")
class Subinterpreters(Program):
    def test_those_that_share_the_gil_can_call(self) -> None:
        self.survives("""
            from _testcapi import run_in_subinterp
            for _ in range(2):
                assert run_in_subinterp("import hostkind; assert hostkind.login() == 'none'") == 0
                fork()
                ask()
        """)
