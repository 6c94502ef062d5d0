"""The logins in which `compare-peers` tries each tool, and what each tool does there."""

import json
import os
from pathlib import Path
from shlex import quote

import machine as m
import test_recipes as recipes
from machine import OUT, URL
from places import attach_tmux, over_ssh

# So that, on any real machine, there is one browser and `classic` sees no hypervisor.
HIDDEN = "w3m lynx links links2 elinks chromium firefox-esr systemd-detect-virt"
OPEN = f"""
import ci from "ci-info";
import isInSsh from "is-in-ssh";
import open from "open";
const opens = !ci.isCI && !isInSsh;
if (opens) await open("{URL}", {{ wait: true }}).catch(() => {{}});
console.log(opens);
"""
TOOLS = {
    "webbrowser": f"python3 -c {quote(recipes.PYTHON)}",
    "open": f"cd /opt/packages && ./node --input-type=module -e {quote(OPEN)}",
    "classic": "hostkind -q --policy classic",
    "hostkind": f'[ "$(hostkind login)" = browser ] && hostkind open {URL}; hostkind login',
}


def tmux_over_ssh(command):
    pane = f"touch /out/pane; until [ -e /out/go ]; do sleep .05; done; {command}"
    wait = "until [ -e /out/pane ]; do sleep .05; done"
    m.run(recipes.at_the_desk(f"tmux new -d {m.program('pane', pane)}; {wait}"))
    attach_tmux(over_ssh)
    return "touch /out/go"


def cron(command):
    job = f"@reboot {m.USER} {m.screen_of_the_desk()} {command}"
    Path("/etc/cron.d/job").write_text(f"PATH={m.BIN}:/usr/bin\n{job}\n")
    return "sudo cron -f"


LOGINS = {
    "a desk": recipes.at_the_desk,
    "an MCP server at a desk": lambda it: recipes.at_the_desk(f"true | {m.stripped(it)}"),
    "SSH": over_ssh,
    "SSH with DISPLAY=:0": recipes.over_ssh,
    "the desk's tmux, attached over SSH": tmux_over_ssh,
    "cron with DISPLAY=:0": cron,
    "Xvfb": lambda it: m.terminal(it, f"DISPLAY={m.locked_x_server('Xvfb', 99)}"),
    "CI": lambda it: m.shell(it, "CI=true GITHUB_ACTIONS=true"),
}


def try_one():
    recipes.install_browsers()
    (m.BIN / "www-browser").unlink()
    for name in HIDDEN.split():
        m.run(f"[ ! -e /usr/bin/{name} ] || mount --bind /dev/null /usr/bin/{name}", root=True)
    m.program("try", f"({TOOLS[os.environ['TOOL']]}) >/out/said\n: >/out/done")
    m.start(LOGINS[os.environ["LOGIN"]]("try"))
    m.wait_for(OUT / "done")
    # An opener may outlive the tool.
    m.run("while pgrep -x 'xdg-open|firefox' >/dev/null; do sleep .05; done")
    said = (OUT / "said").read_text().strip()
    print(json.dumps({"said": said, "screens": [screen for _, screen, _ in recipes.pages()]}))
