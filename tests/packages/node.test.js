// The installed npm package. `run` prepares the working directory.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import * as hostkind from "hostkind";
import required from "./required.cjs";

const { can, capture, detectEnvironment, login, open, places, report, tryOpen } = hostkind;
const lines = (file) => readFileSync(file, "utf8").trim().split("\n").map((it) => JSON.parse(it));
const run = (program, ...words) => spawnSync(program, words, { encoding: "utf8" });
const SSH = { env: { SSH_CLIENT: "192.0.2.1 50000 22" } };

test("it gives the Rust host's report on every case", () => {
  const snapshots = lines("snapshots.jsonl");
  for (const policy of ["classic", "refined", "office.toml"]) {
    assert.deepEqual(snapshots.map((snapshot) => report({ policy, snapshot })), lines(`${policy}.jsonl`));
  }
});

test("the login follows a named or an installed policy", (context) => {
  const policy = "config/hostkind/policy.toml";
  mkdirSync("config/hostkind", { recursive: true });
  const toml = 'name = "p"\nextends = "refined"\n[[signal]]\nname = "remote"\nassume = "login=none"\n';
  writeFileSync(policy, toml, { mode: 0o644 });
  assert.equal(login({ policy, snapshot: SSH }), "none");

  const original = process.env;
  context.after(() => (process.env = original));
  process.env = { ...original, HOSTKIND_POLICY: policy };
  assert.equal(can("attended", { snapshot: SSH }), false);
  process.env = { ...original, XDG_CONFIG_HOME: resolve("config") };
  assert.deepEqual([report().policy, report({ snapshot: SSH }).policy], ["p", "refined"]);
});

test("require gives the same functions", () => {
  assert.deepEqual({ ...required, default: required }, { ...hostkind });
});

test("each call has its type of answer", () => {
  const snapshot = SSH;
  assert.deepEqual([detectEnvironment({ snapshot }), login({ snapshot })], ["server", "device-code"]);
  assert.deepEqual([can("browser", { snapshot }), can("attended", { snapshot })], [false, true]);
  assert.equal(can("prompt", { snapshot: {} }), null);
  assert.equal(login({ snapshot, env: "local" }), "browser");
  assert.equal(capture({ snapshot }).env.SSH_CLIENT, "*");
  assert.equal(open(new URL("http://localhost:1/"), { env: "server" }), false);
});

test("the default policy is refined, and a report gives its evidence", () => {
  const { policy, answers, evidence } = report({ snapshot: SSH });
  assert.deepEqual([policy, Object.keys(evidence)], ["refined", Object.keys(answers)]);
  assert.notDeepEqual(evidence, report({ snapshot: {} }).evidence);
});

test("answers can be assumed", () => {
  const snapshot = { env: { DISPLAY: ":0" } };
  for (const callback of ["no", false]) assert.equal(can("callback", { snapshot, assume: { callback } }), false);
  assert.equal(login({ snapshot, assume: { callback: undefined } }), "browser");
  assert.equal(login({ snapshot: SSH, assume: { login: "browser" } }), "browser");
  assert.match(report({ snapshot, assume: { prompt: true } }).evidence.prompt, /assumed/);
  assert.equal(open("http://localhost:1/", { env: "local", assume: { browser: "no" } }), false);
});

test("a place stands in for this machine", () => {
  for (const place of places()) assert.equal(login({ place: place.name }), place.login);
  assert.throws(() => login({ place: "dokcer" }), { code: "ERR_HOSTKIND_INVALID", message: /`docker`/ });
});

test("it tells why a page was not opened", () => {
  const { opened, reason } = tryOpen("http://localhost:1/", { assume: { browser: false } });
  assert.equal(opened, false);
  assert.match(reason, /\w+ \w+/);
});

test("it sees process.env as it is at each call", () => {
  process.env.GITLAB_CI = "true";
  assert.equal(login(), "none");
  delete process.env.GITLAB_CI;
  assert.deepEqual(report({ snapshot: capture() }), report());
  assert.equal(report().tags.includes("ci:gitlab"), false);
});

test("a snapshot may be a file", () => {
  writeFileSync("ssh.json", JSON.stringify(SSH));
  for (const snapshot of ["ssh.json", pathToFileURL("ssh.json")]) {
    assert.deepEqual(report({ snapshot }), report({ snapshot: SSH }));
  }
});

test("mistakes throw", () => {
  const invalid = (message) => ({ code: "ERR_HOSTKIND_INVALID", message });
  assert.throws(() => can("promt"), invalid(/did you mean `prompt`/));
  assert.throws(() => open("file:///etc/passwd"), invalid(/http/));
  assert.throws(() => login({ env: "cloud" }), invalid(/auto, local or server/));
  assert.throws(() => report({ policy: "refind" }), invalid(/classic, refined or a file/));
  assert.throws(() => report({ snapshot: { evn: {} } }), invalid(/did you mean `env`/));
  assert.throws(() => report({ policy: "none.toml" }), { code: "ERR_HOSTKIND_READ" });
  assert.throws(() => login({ assume: { callback: "maybe" } }), invalid(/^assume: .*maybe/));
  assert.throws(() => login({ assume: "callback=no" }), TypeError);
  assert.throws(() => login({ assume: { callback: 0 } }), TypeError);
  assert.throws(() => report({ polciy: "refined" }), TypeError);
  assert.throws(() => detectEnvironment("server"), TypeError);
  for (const options of [Promise.resolve({ place: "ssh" }), new Map([["place", "ssh"]]), [], null]) {
    assert.throws(() => login(options), /TypeError: the options must be a plain object/);
  }
  assert.throws(() => report({ allowCommands: ["echo hi"] }), /TypeError: .*lists of words/);
  assert.throws(() => report({ env: { TOKEN: "secret" } }), {
    message: "env must be auto, local or server",
  });
});

test("a snapshot is judged as it was given, or refused", () => {
  for (const snapshot of [Promise.resolve({}), () => ({}), { env: new Set() }]) {
    assert.throws(() => report({ snapshot }), /TypeError: a snapshot cannot hold a/);
  }
  assert.equal(report({ snapshot: { env: new Map([["CI", "true"]]) } }).login, "none");
  assert.deepEqual(report({ snapshot: { env: process.env } }), report({ snapshot: { env: { ...process.env } } }));
});

test("a missing fact is a process warning", async () => {
  const snapshot = { commands: { "systemd-detect-virt": { error: "timeout" } } };
  const warned = once(process, "warning");
  assert.equal(detectEnvironment({ snapshot, policy: "classic" }), "local");
  assert.match(String((await warned)[0]), /HostkindWarning: command systemd-detect-virt: timed out/);
});

test("the command passes on its words, output and exit code", () => {
  const command = (...words) => run("node_modules/.bin/hostkind", ...words);
  assert.equal(command("-q", "--env", "server").stdout, "server\n");
  assert.equal(command("can", "browser", "--env", "server").status, 1);
  assert.match(command("is", "a b;c").stderr, /`a b;c`/);
});

test("the README's lines run", () => {
  const code = readFileSync("README.md", "utf8").split("```js\n")[1].split("```")[0];
  const ran = run("node", "--input-type=module", "--eval", code);
  assert.deepEqual([ran.status, ran.stderr], [0, ""]);
});
