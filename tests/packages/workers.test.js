// The installed npm package in workers, and beside the event loop. `run` prepares the directory.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { SHARE_ENV, Worker } from "node:worker_threads";

import { openAsync, tryOpenAsync } from "hostkind";

const PAGE = "http://localhost:1/";
const PRELUDE = `const hostkind = require("hostkind"), threads = require("node:worker_threads");`;

/** The value of an expression in a new worker. */
async function inWorker(expression, options = {}) {
  const code = `${PRELUDE} Promise.resolve((${expression})).then((it) => threads.parentPort.postMessage(it));`;
  return (await once(new Worker(code, { eval: true, ...options }), "message"))[0];
}

/** Variables under which `open` runs a shell script, and the folder that the script works in. */
function browser(script) {
  const folder = mkdtempSync(resolve("browser-"));
  writeFileSync(join(folder, "show"), `#!/bin/sh\ncd '${folder}'\n${script}\n`, { mode: 0o755 });
  return { folder, env: { BROWSER: join(folder, "show"), HOSTKIND_ENV: "local" } };
}

/** Runs a test's body with further variables in the main thread. */
const withVariables = (variables, body) => async () => {
  Object.assign(process.env, variables);
  try {
    await body();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
  }
};

const IS_GITLAB = `hostkind.report().tags.includes("ci:gitlab")`;

test("a worker's variables count, however it got them", async () => {
  assert.equal(await inWorker(IS_GITLAB), false);
  assert.equal(await inWorker(IS_GITLAB, { env: { GITLAB_CI: "true" } }), true);
  assert.equal(await inWorker(`process.env.GITLAB_CI = "true", ${IS_GITLAB}`), true);
  assert.equal(await inWorker(`process.env = { GITLAB_CI: true, A: undefined }, ${IS_GITLAB}`), true);
});

test(
  "the main thread's count only if the worker has them too",
  withVariables({ GITLAB_CI: "true" }, async () => {
    assert.equal(await inWorker(IS_GITLAB, { env: SHARE_ENV }), true);
    assert.equal(await inWorker(IS_GITLAB, { env: {} }), false);
    assert.equal(await inWorker(`delete process.env.GITLAB_CI, ${IS_GITLAB}`), false);
  }),
);

test("a worker has its own HOSTKIND_ variables", async () => {
  const env = { HOSTKIND_ENV: "server", HOSTKIND_ASSUME: "login=browser" };
  const both = "[hostkind.detectEnvironment({ snapshot: { env: { DISPLAY: ':0' } } }), hostkind.login()]";
  assert.deepEqual(await inWorker(both, { env }), ["server", "browser"]);
  assert.equal(await inWorker("hostkind.login()", { env: { HOSTKIND_PLACE: "cron" }, stderr: true }), "none");
});

test(
  "the browser gets the worker's variables",
  withVariables({ MAIN_ONLY: "1" }, async () => {
    for (const open of ["open", "openAsync"]) {
      const { folder, env } = browser('echo "$ROLE,$MAIN_ONLY" >seen');
      assert.equal(await inWorker(`hostkind.${open}("${PAGE}")`, { env: { ...env, ROLE: "w" } }), true);
      assert.equal(readFileSync(join(folder, "seen"), "utf8"), "w,\n");
    }
  }),
);

test("and gets one that is not UTF-8 whole", () => {
  const { folder, env } = browser('printf %s "$NAME" >seen');
  const start = `NAME=$(printf 'jos\\351') exec "$0" --eval "$1"`;
  spawnSync("/bin/sh", ["-c", start, process.execPath, `${PRELUDE} hostkind.open("${PAGE}")`], { env });
  assert.equal(readFileSync(join(folder, "seen"), "latin1"), "josé");
});

test("calls survive another thread that sets variables", () => {
  const sets = "for (let n = 0; n < 1500; n++) process.env[`SETTING_${n}`] = 'x';";
  const calls = "for (let n = 0; n < 10; n++) hostkind.login();";
  for (const [inMain, inOther, options] of [
    [sets, calls.repeat(5), ""],
    [sets, calls, "env: threads.SHARE_ENV"],
    [calls, sets, "env: threads.SHARE_ENV"],
  ]) {
    const other = JSON.stringify(`${PRELUDE} hostkind.login(); threads.parentPort.postMessage(0); ${inOther}`);
    const main = `${PRELUDE} new threads.Worker(${other}, { eval: true, ${options} }).on("message", () => { ${inMain} })`;
    const ran = spawnSync(process.execPath, ["--eval", main], { encoding: "utf8" });
    assert.deepEqual([ran.status, ran.stderr], [0, ""]);
  }
});

test("a worker may be terminated in any call", () => {
  const { env } = browser("/bin/sleep 0.05");
  for (const call of ["report()", "can('promt')", `open("${PAGE}")`, `openAsync("${PAGE}")`, "openAsync('x')"]) {
    const again = `(async () => { for (;;) try { await hostkind.${call}; } catch {} })()`;
    const code = JSON.stringify(`${PRELUDE} hostkind.login(); threads.parentPort.postMessage(0); ${again}`);
    const main = `for (const wait of [0, 5, 20]) {
      const worker = new (require("node:worker_threads").Worker)(${code}, { eval: true });
      worker.on("message", () => setTimeout(() => worker.terminate(), wait));
    }`;
    const ran = spawnSync(process.execPath, ["--eval", main], { env, encoding: "utf8" });
    assert.deepEqual([call, ran.status, ran.stderr], [call, 0, ""]);
  }
});

// A browser that is still running after a second counts as open, so this one fails once it is told.
const waiting = browser(": >asked; until [ -e answered ]; do /bin/sleep 0.01; done; exit 3");
test(
  "the event loop runs while a page is opened",
  withVariables(waiting.env, async () => {
    const answer = () => existsSync(join(waiting.folder, "asked")) && writeFileSync(join(waiting.folder, "answered"), "");
    const timer = setInterval(answer, 5);
    const opening = await tryOpenAsync(PAGE).finally(() => clearInterval(timer));
    assert.equal(opening.opened, false);
    assert.match(opening.reason, /\w+ \w+/);
  }),
);

test("an asynchronous call rejects where the other throws", async () => {
  await assert.rejects(openAsync("file:///etc/passwd"), { code: "ERR_HOSTKIND_INVALID", message: /http/ });
  await assert.rejects(openAsync(PAGE, { snapshot: {} }), TypeError);
  assert.equal(await openAsync(PAGE, { env: "server" }), false);
});
