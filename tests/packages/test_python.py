"""The installed wheel. `run` prepares the working directory."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from importlib import metadata
from pathlib import Path
from unittest import mock

import hostkind

SSH = {"env": {"SSH_CLIENT": "192.0.2.1 50000 22"}}


def lines(file):
    return [json.loads(line) for line in Path(file).read_text("utf-8").split("\n")[:-1]]


def program(name, script):
    path = Path(name).resolve()
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def running(script):
    """The arguments for a policy that says `server` if a shell script succeeds."""
    words = ["/bin/sh", "-c", script]
    signal = f'name = "s"\nweight = 1\nany = [{{ command = {json.dumps(words)} }}]'
    Path("command.toml").write_text(f'name = "p"\nthreshold = 1\n[[signal]]\n{signal}\n')
    return {"policy": "command.toml", "allow_commands": [words]}


class Package(unittest.TestCase):
    def test_it_gives_the_rust_hosts_report_on_every_case(self):
        for policy in ("classic", "refined", "office.toml"):
            reports = [hostkind.report(policy=policy, snapshot=s) for s in lines("snapshots.jsonl")]
            self.assertTrue([vars(it) for it in reports] == lines(f"{policy}.jsonl"), policy)

    def test_the_login_follows_a_named_or_an_installed_policy(self):
        with tempfile.TemporaryDirectory() as folder:
            policy = Path(folder, "hostkind", "policy.toml")
            policy.parent.mkdir()
            signal = 'name = "remote"\nassume = "login=none"'
            policy.write_text(f'name = "p"\nextends = "refined"\n[[signal]]\n{signal}\n')
            policy.chmod(0o644)
            self.assertEqual(hostkind.login(policy=policy, snapshot=SSH), "none")
            with mock.patch.dict(os.environ, HOSTKIND_POLICY=str(policy)):
                self.assertIs(hostkind.can("attended", snapshot=SSH), False)
                self.assertEqual(hostkind.report(snapshot=SSH).policy, "p")
                self.assertEqual(hostkind.login(policy="refined", snapshot=SSH), "device-code")
            with mock.patch.dict(os.environ, XDG_CONFIG_HOME=folder):
                self.assertEqual(hostkind.report().policy, "p")
                self.assertEqual(hostkind.report(snapshot=SSH).policy, "refined")
        missing = mock.patch.dict(os.environ, HOSTKIND_POLICY="none.toml")
        with missing, self.assertWarnsRegex(hostkind.ProbeWarning, "none.toml"):
            self.assertEqual(hostkind.login(snapshot=SSH), "device-code")

    def test_each_call_has_its_type_of_answer(self):
        self.assertEqual(hostkind.detect_environment(snapshot=SSH), "server")
        self.assertEqual(hostkind.login(snapshot=SSH), "device-code")
        self.assertIs(hostkind.can("browser", snapshot=SSH), False)
        self.assertIs(hostkind.can("attended", snapshot=SSH), True)
        self.assertIsNone(hostkind.can("prompt", snapshot={}))
        self.assertIs(hostkind.open("http://localhost:1/", env="server"), False)
        self.assertEqual(hostkind.capture(snapshot=SSH)["env"]["SSH_CLIENT"], "*")
        report = hostkind.report(snapshot=SSH)
        self.assertEqual((report.tags, report.answers["browser"]), (["remote:ssh"], "no"))
        self.assertEqual(pickle.loads(pickle.dumps(report)), report)

    def test_the_default_policy_is_refined_and_a_report_gives_its_evidence(self):
        report = hostkind.report(snapshot=SSH)
        self.assertEqual((report.policy, list(report.evidence)), ("refined", list(report.answers)))
        self.assertNotEqual(report.evidence, hostkind.report(snapshot={}).evidence)

    def test_answers_can_be_assumed(self):
        desk = {"env": {"DISPLAY": ":0"}}
        for no in ("no", False):
            self.assertIs(hostkind.can("callback", snapshot=desk, assume={"callback": no}), False)
        self.assertEqual(hostkind.login(snapshot=SSH, assume={"login": "browser"}), "browser")
        with mock.patch.dict(os.environ, HOSTKIND_ASSUME="prompt=yes,window=no"):
            report = hostkind.report(snapshot=desk, assume={"window": True})
        self.assertEqual((report.answers["prompt"], report.answers["window"]), ("yes", "yes"))
        self.assertIn("assumed", report.evidence["prompt"])

    def test_a_place_stands_in_for_this_machine(self):
        for place in hostkind.places():
            self.assertEqual(hostkind.login(place=place["name"]), place["login"])
        with mock.patch.dict(os.environ, PATH=str(program("xdg-open", ":").parent)):
            opened = [hostkind.open("http://localhost:1/", place=it) for it in ("desk", "ssh")]
        self.assertEqual(opened, [True, False])
        self.assertRaisesRegex(ValueError, "`docker`", hostkind.login, place="dokcer")
        variable = mock.patch.dict(os.environ, HOSTKIND_PLACE="cron")
        with variable, self.assertWarnsRegex(hostkind.ProbeWarning, "HOSTKIND_PLACE"):
            self.assertEqual(hostkind.login(), "none")

    def test_it_tells_why_a_page_was_not_opened(self):
        refused = hostkind.try_open("http://localhost:1/", assume={"browser": False})
        self.assertEqual((bool(refused), refused.opened), (False, False))
        self.assertRegex(refused.reason, r"\w+ \w+")
        browser = program("browser", 'echo "$1" >shown')
        with mock.patch.dict(os.environ, BROWSER=str(browser)):
            opening = hostkind.try_open("http://localhost:1/", env="local")
        self.assertEqual((bool(opening), opening.opened, opening.reason), (True, True, None))
        self.assertEqual(Path("shown").read_text(), "http://localhost:1/\n")

    def test_it_sees_os_environ_as_it_is_at_each_call(self):
        with mock.patch.dict(os.environ, SSH["env"]):
            self.assertEqual(hostkind.detect_environment(), "server")
            self.assertEqual(hostkind.login(snapshot={"env": os.environ}), "device-code")
            os.environ["HOSTKIND_ENV"] = " Local "
            self.assertEqual(hostkind.detect_environment(), "local")
            self.assertEqual(hostkind.detect_environment("auto", "refined"), "server")
        self.assertNotIn("remote:ssh", hostkind.report().tags)
        self.assertEqual(hostkind.report(snapshot=hostkind.capture()), hostkind.report())

    def test_a_snapshot_may_hold_text_that_is_not_utf_8(self):
        odd_names = dict.fromkeys(["A\udce8", "A\udce9"], "1")
        variables = {"OLDPWD": "/home/jos\udce9", "DISPLAY": ":0", **odd_names}
        self.assertEqual(hostkind.login(snapshot={"env": variables}), "browser")

    def test_a_command_gets_the_variables(self):
        with mock.patch.dict(os.environ, ROLE="builder"):
            self.assertEqual(hostkind.detect_environment(**running('test "$ROLE"')), "server")
        self.assertEqual(hostkind.detect_environment(**running('test "$ROLE"')), "local")

    def test_mistakes_raise(self):
        mistakes = [
            (ValueError, "did you mean `prompt`", lambda: hostkind.can("promt")),
            (ValueError, "http", lambda: hostkind.open("file:///etc/passwd")),
            (ValueError, "auto, local or server", lambda: hostkind.detect_environment("cloud")),
            (ValueError, "refined or a file", lambda: hostkind.report(policy="refind")),
            (ValueError, "did you mean `env`", lambda: hostkind.report(snapshot={"evn": {}})),
            (ValueError, "allow_commands", lambda: hostkind.report(policy=running(":")["policy"])),
            (FileNotFoundError, "none.toml", lambda: hostkind.report(policy=Path("none.toml"))),
            (FileNotFoundError, "none.json", lambda: hostkind.login(snapshot="none.json")),
            (ValueError, "^assume: .*maybe", lambda: hostkind.login(assume={"prompt": "maybe"})),
            (ValueError, "null", lambda: hostkind.login(env="\0assume\0login=none")),
            (FileNotFoundError, "udce9", lambda: hostkind.login(snapshot="\udce9.json")),
            (TypeError, "mapping", lambda: hostkind.login(assume="prompt=no")),
            (TypeError, "NoneType", lambda: hostkind.login(assume={"prompt": None})),
            (TypeError, "lists of words", lambda: hostkind.report(allow_commands=["uname -m"])),
            (TypeError, "set", lambda: hostkind.login(snapshot={"env": {"A"}})),
            (TypeError, "int", lambda: hostkind.can(3)),
        ]
        for kind, text, call in mistakes:
            self.assertRaisesRegex(kind, text, call)

    def test_a_missing_fact_is_a_warning(self):
        snapshot = {"commands": {"systemd-detect-virt": {"error": "timeout"}}}
        with self.assertWarnsRegex(hostkind.ProbeWarning, "timed out") as caught:
            self.assertEqual(
                hostkind.detect_environment(None, "classic", snapshot=snapshot), "local"
            )
        self.assertEqual(caught.filename, __file__)

    def test_python_runs_while_it_probes(self):
        """The command succeeds only if this thread answers it."""
        for name in ("asked", "answered"):
            Path(name).unlink(missing_ok=True)
            os.mkfifo(name)

        def answer():
            Path("asked").read_text()
            Path("answered").write_text("yes\n")

        threading.Thread(target=answer, daemon=True).start()
        arguments = running("echo >asked; read -r word <answered")
        self.assertEqual(hostkind.detect_environment(**arguments), "server")

    def test_it_works_beside_threads_that_fork_and_set_variables(self):
        done, logins = threading.Event(), set()

        def ask():
            while not done.is_set():
                logins.add(hostkind.login())

        with mock.patch.dict(os.environ, GITLAB_CI="true"):
            threads = [threading.Thread(target=ask, daemon=True) for _ in range(3)]
            for thread in threads:
                thread.start()
            for turn in range(20):
                os.environ.update({f"FILLER_{turn}_{it}": "x" for it in range(50)})
                child = os.fork()
                if child == 0:
                    signal.alarm(60)
                    os._exit(hostkind.login() != "none")
                self.assertEqual(os.waitpid(child, 0)[1], 0)
            done.set()
            for thread in threads:
                thread.join()
        self.assertEqual(logins, {"none"})

    def test_it_needs_and_imports_next_to_nothing(self):
        self.assertIsNone(metadata.requires("hostkind"))
        self.assertEqual(metadata.version("hostkind"), hostkind.__version__)
        code = "import sys, hostkind; hostkind.login(); print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
        self.assertFalse({"json", "typing", "subprocess"} & set(loaded))

    def test_python_m_runs_the_program(self):
        def run(*words):
            words = [sys.executable, "-m", "hostkind", *words]
            return subprocess.run(words, capture_output=True, text=True, check=False)

        self.assertEqual(run("can", "browser", "--env", "server").returncode, 1)
        self.assertEqual(run("--version").stdout.split(), ["hostkind", hostkind.__version__])

    def test_with_no_build_for_the_system_the_error_comes_at_the_first_call(self):
        code = "import hostkind as h\ntry: h.login()\nexcept h.UnsupportedError as it: print(it)"
        with tempfile.TemporaryDirectory() as folder:
            source, no_build = Path(hostkind.__file__).parent, shutil.ignore_patterns("*.so")
            shutil.copytree(source, Path(folder, "hostkind"), ignore=no_build)
            printed = subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True)
            command = subprocess.run(
                [sys.executable, "-m", "hostkind"], cwd=folder, capture_output=True
            )
        self.assertIn("no build", printed)
        self.assertEqual((command.returncode, b"no program" in command.stderr), (2, True))

    def test_the_readmes_lines_run(self):
        code = Path("README.md").read_text("utf-8").split("```python\n")[1].split("```")[0]
        self.assertEqual(subprocess.run([sys.executable, "-c", code], check=False).returncode, 0)
