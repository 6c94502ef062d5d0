"""The installed wheel and npm package, which `run --packages` lends to the machine."""

import json
from shlex import quote

import machine as m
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
