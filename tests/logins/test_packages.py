"""The installed wheel and npm package, which `run --packages` lends to the machine."""

import json
from shlex import quote

import machine as m
import test_paste as paste
from machine import OUT, desk, ssh, stripped

PYTHON = f"""
import json, hostkind as h
print(json.dumps([h.detect_environment(), h.login(), h.open("{m.URL}")]))
"""
NODE = f"""
const h = require("/opt/packages/node_modules/hostkind");
const verdict = h.detectEnvironment();
console.log(JSON.stringify([verdict, h.login(), h.open("{m.URL}")]));
"""


def answers(login):
    m.program("xdg-open")
    python = f"PYTHONPATH=/opt/packages/python python3 -c {quote(PYTHON)} >/out/python"
    m.program("ask", f"{python}\n/opt/packages/bin/node -e {quote(NODE)} >/out/node\n: >/out/done")
    m.start(login("ask"))
    m.wait_for(OUT / "done")
    return [json.loads((OUT / name).read_text()) for name in ("python", "node")]


def test_over_ssh_with_stripped_variables():
    assert answers(lambda it: ssh(stripped(it))) == [["server", "device-code", False]] * 2
    assert not list(OUT.glob("page.*"))


def test_at_a_desk_with_stripped_variables():
    assert answers(lambda it: desk(stripped(it))) == [["local", "browser", True]] * 2
    m.wait_until(lambda: len(list(OUT.glob("page.*"))) == 2, "both pages")
    assert {m.Page(page).screen for page in OUT.glob("page.*")} == {":0"}


def python(code):
    return f"PYTHONPATH=/opt/packages/python python3 -c {quote('import hostkind' + code)}"


def test_webbrowser_with_stripped_variables():
    code = f"; hostkind.register_browser(); import webbrowser; webbrowser.open('{m.URL}')"
    m.run(desk(stripped(python(code))))
    assert [m.Page(page).screen for page in OUT.glob("page.*")] == [":0"]


def test_webbrowser_signs_in_by_paste():
    code = "; hostkind.register_browser(); import runpy; runpy.run_path('/tests/tool.py')"
    paste.User(ssh(python(code))).paste(paste.ADDRESS)
    paste.expect_callback()


def test_reason_has_the_forwarding_command():
    node = f'require("/opt/packages/node_modules/hostkind").tryOpen("{paste.PAGE}").reason'
    for tool in (
        python(f"; print(hostkind.try_open('{paste.PAGE}').reason)"),
        f"/opt/packages/bin/node -p {quote(node)}",
    ):
        assert "ssh -L 8976:localhost:8976" in m.output(ssh(f"{tool} >/out/output"))


def test_caller_that_reaps_its_children():
    """So does gevent's loop. Each page still opens once."""
    code = f""", os, subprocess, threading
subprocess.Popen(["sleep", "600"])
threading.Thread(target=lambda: [os.wait() for _ in range(99)], daemon=True).start()
assert all([hostkind.open("{m.URL}") for _ in range(5)])
"""
    m.run(desk(f"{python(code)} && : >/out/done"))
    assert (OUT / "done").exists() and len(list(OUT.glob("page.*"))) == 5
