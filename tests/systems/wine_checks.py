"""Live checks of hostkind.exe. `in-wine` runs this, with the program's path in HOSTKIND_EXE."""

import json
import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

DRIVE = Path(os.environ["WINEPREFIX"], "drive_c")
CASES = Path(__file__).resolve().parents[1] / "cases"
FIRMWARE = "/sys/class/dmi/id/"
PROGRAM = r"C:\hostkind.exe"
BROWSER = r'"C:\browser.exe" "%1" last'
MISSING = r'"C:\missing.exe" "%1"'


def setUpModule() -> None:
    shutil.copy(os.environ["HOSTKIND_EXE"], DRIVE / "hostkind.exe")


def wine(*words: str, stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["wine64", *words],
        cwd=DRIVE,
        env=os.environ | variables,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def take(name: str) -> str:
    """Waits for a file that another process writes, and removes it."""
    file, deadline = DRIVE / name, time.monotonic() + 60
    while not (file.exists() and file.stat().st_size) and time.monotonic() < deadline:
        time.sleep(0.05)
    text = file.read_text()
    file.unlink()
    return text


def launch(how: str, arguments: str, **variables: str) -> str:
    ran = wine("launch.exe", how, r"C:\output.txt", f"{PROGRAM} {arguments}", **variables)
    output = (DRIVE / "output.txt").read_text()
    assert ran.returncode == 0, f"exit {ran.returncode}: {output}"
    return output


def run_as_service(name: str, arguments: str) -> str:
    wine("sc", "delete", name)
    command = rf'C:\launch.exe service C:\service.txt "{PROGRAM} {arguments}"'
    wine("sc", "create", name, "binpath=", command)
    wine("sc", "start", name)
    output, deadline = take("service.txt"), time.monotonic() + 60
    while "STOPPED" not in wine("sc", "query", name).stdout and time.monotonic() < deadline:
        time.sleep(0.05)
    return output


def register(command: str) -> None:
    """Makes this the handler of https."""
    wine("reg", "add", r"HKCR\https\shell\open\command", "/ve", "/d", command, "/f")


def facts(capture: str) -> dict[str, str]:
    return dict(json.loads(capture)["system"])


def entries(fact: str) -> list[str]:
    return fact.rstrip("\0").split("\0")


def answers(report: str) -> dict[str, str]:
    return dict(json.loads(report)["answers"])


def tags(report: str) -> set[str]:
    return set(json.loads(report)["tags"])


class Cases(unittest.TestCase):
    def test_every_case_passes(self) -> None:
        ran = wine(PROGRAM, "test", f"Z:{CASES}")
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        print(ran.stdout.splitlines()[-1])


class Session(unittest.TestCase):
    def setUp(self) -> None:
        register(BROWSER)

    def test_a_desk_needs_no_variable(self) -> None:
        seen = facts(launch("console", "capture"))
        names = ["terminal", "session.graphical", "session.remote"]
        self.assertEqual([seen[name] for name in names], ["yes", "yes", "no"])
        # A capture spells out only the values that some rule names.
        for name in ["session.desktop", "session.state", "session.user"]:
            self.assertNotIn(seen[name], ["other", "disconnected", "unknown"], name)
        report = launch("console", "--json")
        self.assertIn("session:desktop", tags(report))
        self.assertEqual(set(answers(report).values()), {"yes"})

    def test_the_system_outranks_a_stale_variable(self) -> None:
        stale = rf"cmd /c set SESSIONNAME=RDP-Tcp#1&& {PROGRAM}"
        for arguments in ["capture", "--json"]:
            wine("launch.exe", "console", r"C:\output.txt", f"{stale} {arguments}")
            output = take("output.txt")
            if arguments == "capture":
                self.assertRegex(json.loads(output)["env"]["SESSIONNAME"], "(?i)^RDP-")
            else:
                self.assertNotIn("remote:rdp", tags(output))

    def test_only_a_console_that_is_seen_is_a_terminal(self) -> None:
        for how, terminal in [("detached", "no"), ("windowless", "no"), ("hidden", None)]:
            with self.subTest(how):
                self.assertEqual(facts(launch(how, "capture")).get("terminal"), terminal)

    def test_an_unseen_window_station_has_no_desktop(self) -> None:
        seen = facts(launch("unseen-station", "capture"))
        self.assertEqual([seen["session.graphical"], seen["terminal"]], ["no", "no"])

    def test_a_private_desktop_shows_no_window(self) -> None:
        self.assertEqual(facts(launch("private-desktop", "capture"))["session.desktop"], "other")
        self.assertNotEqual(answers(launch("private-desktop", "--json"))["window"], "yes")

    def test_only_the_schedulers_host_is_marked(self) -> None:
        for service, is_marked in [("Schedule", True), ("job", False)]:
            ancestors = entries(facts(run_as_service(service, "capture"))["process.ancestors"])
            self.assertEqual("service=Schedule" in ancestors, is_marked, ancestors)

    def test_a_service_is_unattended(self) -> None:
        report = run_as_service("job", "--json")
        self.assertIn("session:service", tags(report))
        self.assertNotIn("display:native", tags(report))
        self.assertEqual(json.loads(report)["login"], "none")

    def test_an_ssh_server_is_found_though_it_cannot_be_opened(self) -> None:
        shutil.copy(DRIVE / "launch.exe", DRIVE / "sshd.exe")
        for launcher, is_remote in [("sshd.exe", True), ("launch.exe", False)]:
            wine(launcher, "shut", r"C:\output.txt", f"cmd /c {PROGRAM} --json")
            self.assertEqual("remote:ssh" in tags(take("output.txt")), is_remote)


class Handler(unittest.TestCase):
    def found(self) -> list[str]:
        return entries(facts(launch("console", "capture"))["browser.found"])

    def test_a_program_that_exists_is_found(self) -> None:
        register(BROWSER)
        self.assertRegex(self.found()[0], "^handler=")

    def test_no_handler_no_program_and_the_chooser_are_no_browser(self) -> None:
        shutil.copy(DRIVE / "browser.exe", DRIVE / "OpenWith.exe")
        for command in [None, MISSING, r'"C:\OpenWith.exe" "%1"']:
            with self.subTest(command):
                wine("reg", "delete", r"HKCR\https", "/f")
                if command:
                    register(command)
                self.assertIn(self.found(), [["none"], ["*"]])
                self.assertEqual(answers(launch("console", "--json"))["browser"], "no")


class Firmware(unittest.TestCase):
    def through_smbios(self, fields: dict[str, str]) -> dict[str, str]:
        """Has Wine make a table of these fields, and gives what the program reads of them."""
        for name, text in fields.items():
            # Wine looks for the asset tag under a name of its own.
            Path(FIRMWARE, name.replace("chassis_asset_tag", "chassis_tag")).write_text(text)
        seen = facts(wine(PROGRAM, "capture").stdout)
        for file in Path(FIRMWARE).iterdir():
            file.unlink()
        return {f"firmware.{name}": seen[f"firmware.{name}"] for name in fields}

    def test_each_case_keeps_its_tags_through_a_real_table(self) -> None:
        lines = [line for file in CASES.glob("*.jsonl") for line in file.read_text().splitlines()]
        cases = []
        for case in map(json.loads, lines):
            files = case["snapshot"].pop("files", {})
            expected = {key: it for key, it in case["expect"].items() if key in ["has", "lacks"]}
            if files and all(path.startswith(FIRMWARE) for path in files) and expected:
                fields = {path.removeprefix(FIRMWARE): text for path, text in files.items()}
                case["snapshot"] |= {"os": "windows", "system": self.through_smbios(fields)}
                case["expect"] = expected
                cases.append(json.dumps(case))
        self.assertGreaterEqual(len(cases), 40)
        (DRIVE / "firmware.jsonl").write_text("\n".join(cases))
        ran = wine(PROGRAM, "test", "firmware.jsonl")
        self.assertIn(f"{len(cases)} passed, 0 failed", ran.stdout, ran.stderr)


class Grants(unittest.TestCase):
    def judge(self, condition: str, *grant: str, **variables: str) -> tuple[bool, str]:
        """Whether a policy's one condition holds, with its evidence or the error."""
        policy = 'name = "p"\nthreshold = 1\n[[signal]]\nname = "s"\nweight = 1\n'
        (DRIVE / "policy.toml").write_text(f"{policy}all = [{{ {condition} }}]\n")
        ran = wine(PROGRAM, "--json", "--policy", "policy.toml", *grant, **variables)
        if ran.returncode:
            return False, ran.stderr
        report = json.loads(ran.stdout)
        return report["signals"][0]["matched"], f"{report['signals']} {report['warnings']}"

    def test_a_command_keeps_its_backslashes_and_its_output_is_read(self) -> None:
        words = [r"C:\windows\system32\cmd.exe", "/c", "echo", "hello"]
        condition = f"command = {json.dumps(words)}, contains = 'hello'"
        matched, why = self.judge(condition, "--allow-command", " ".join(words))
        self.assertTrue(matched, why)

    def test_a_batch_file_is_said_to_need_a_shell(self) -> None:
        (DRIVE / "windows" / "tool.cmd").write_text("echo hello")
        matched, why = self.judge("command = ['tool']", "--allow-command", "tool")
        self.assertFalse(matched)
        self.assertIn("shell", why)

    def test_a_variable_is_granted_in_any_letter_case(self) -> None:
        matched, why = self.judge("env = 'Office'", "--allow-env", "OFFICE", office="1")
        self.assertTrue(matched, why)

    def test_a_verbatim_path_is_absolute(self) -> None:
        path = r"\\?\C:\hostkind.exe"
        matched, why = self.judge(f"path = '{path}'", "--allow-path", path)
        self.assertTrue(matched, why)

    def test_a_linux_path_is_not_on_the_current_drive(self) -> None:
        for path, exists in [("/hostkind.exe", False), ("C:/hostkind.exe", True)]:
            matched, why = self.judge(f"path = '{path}'", "--allow-path", path)
            self.assertEqual(matched, exists, why)

    def test_a_share_or_a_pipe_cannot_be_granted(self) -> None:
        for path in [r"\\a.invalid\b", "//a.invalid/b", r"\\?\UNC\a.invalid\b", r"\\.\pipe\a"]:
            _, why = self.judge("env = 'CI'", "--allow-path", path)
            self.assertIn("is a share, a pipe or a device", why)


class Open(unittest.TestCase):
    URL = 'https://example.invalid/?a=%41&b=%AB%|x^y " --evil \\'
    ENCODED = "https://example.invalid/?a=%41&b=%AB%25%7Cx%5Ey%20%22%20--evil%20%5C"

    def setUp(self) -> None:
        register(MISSING)
        (DRIVE / "opened.txt").unlink(missing_ok=True)
        (DRIVE / "ran.txt").unlink(missing_ok=True)

    def assert_not_opened(self, **variables: str) -> None:
        ran = wine(PROGRAM, "open", self.URL, **variables)
        self.assertEqual((ran.returncode, ran.stdout), (1, f"{self.URL}\n"), ran.stderr)
        self.assertEqual([(DRIVE / it).exists() for it in ["opened.txt", "ran.txt"]], [False] * 2)

    def test_the_url_reaches_the_default_browser_as_one_argument(self) -> None:
        register(BROWSER)
        ran = wine(PROGRAM, "open", self.URL)
        self.assertEqual((ran.returncode, ran.stdout), (0, ""), ran.stderr)
        self.assertEqual(take("opened.txt").splitlines()[2:], [self.ENCODED, "last"])

    def test_no_variable_is_put_into_the_url(self) -> None:
        register(BROWSER)
        wine(PROGRAM, "open", "https://example.invalid/?%CAFE%20", CAFE="secret")
        self.assertIn("https://example.invalid/?%25CAFE%20", take("opened.txt").splitlines())

    def test_the_url_is_printed_if_the_browser_is_missing_or_is_the_chooser(self) -> None:
        self.assert_not_opened()
        shutil.copy(DRIVE / "browser.exe", DRIVE / "OpenWith.exe")
        register(r'"C:\OpenWith.exe" "%1"')
        self.assert_not_opened()

    def test_the_default_browser_gets_none_of_our_handles(self) -> None:
        wine("launch.exe", "console", r"C:\output.txt", r"C:\browser.exe")
        self.assertEqual(take("opened.txt").splitlines()[1], "handles")
        register(BROWSER)
        launch("console", "open https://example.invalid/")
        self.assertEqual(take("opened.txt").splitlines()[1], "no handles")

    def test_a_named_browser_gets_the_url_and_no_console_or_handle(self) -> None:
        url = "https://example.invalid/?a&b"
        shutil.copy(DRIVE / "browser.exe", DRIVE / "a browser.exe")
        for entry, before in [
            (r"C:\browser.exe", []),
            (r"C:\a browser.exe", []),
            (r'missing;"C:\a browser" --profile C:\p', ["--profile", r"C:\p"]),
        ]:
            with self.subTest(entry):
                launch("console", f"open {url}", BROWSER=entry)
                opened = take("opened.txt").splitlines()
                self.assertEqual(opened, ["no console", "no handles", *before, url])

    def test_no_batch_file_gets_the_url(self) -> None:
        for name in ["show.cmd", "view.bat"]:
            (DRIVE / "windows" / name).write_text("echo >C:\\ran.txt")
        script = r"C:\windows\show.cmd"
        spellings = [script, script.upper(), f"{script}. .", f'"{script} " %s', "show", "view.Bat"]
        wrapped = [f"cmd /c {script}", "cmd /c start", rf"C:\browser.exe {script}"]
        for entry in spellings + wrapped:
            with self.subTest(entry):
                self.assert_not_opened(BROWSER=entry)
        register(f'"{script}" "%1"')
        self.assert_not_opened()

    def test_an_editors_helper_is_started_without_its_script(self) -> None:
        helpers = DRIVE / ".vscode-server" / "bin" / "helpers"
        helpers.mkdir(parents=True, exist_ok=True)
        shutil.copy(DRIVE / "browser.exe", helpers.parents[1] / "node.exe")
        (helpers / "browser.cmd").write_text(
            "echo >C:\\ran.txt\n"
            "set ROOT_DIR=%~dp0..\\..\n"
            'call "%ROOT_DIR%\\node.exe" "%ROOT_DIR%\\out\\cli.js" "code" "--openExternal" %*\n'
        )
        ran = wine(
            PROGRAM,
            "open",
            self.URL,
            BROWSER=r"C:\.vscode-server\bin\helpers\browser.cmd",
            VSCODE_IPC_HOOK_CLI=r"\\.\pipe\vscode-ipc-0-sock",
            SSH_CONNECTION="192.0.2.7 40000 192.0.2.9 22",
            TERM_PROGRAM="vscode",
        )
        self.assertEqual(ran.returncode, 0, ran.stderr)
        expected = [r"C:\.vscode-server\out\cli.js", "code", "--openExternal", self.ENCODED]
        self.assertEqual(take("opened.txt").splitlines()[2:], expected)
        self.assertFalse((DRIVE / "ran.txt").exists())


if __name__ == "__main__":
    unittest.main(verbosity=2)
