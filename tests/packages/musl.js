// The installed npm package under musl. Bun runs this, so it does without `node:test`.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { can, login, openAsync, report } from "hostkind";

const lines = (file) => readFileSync(file, "utf8").trim().split("\n").map((it) => JSON.parse(it));

assert.doesNotMatch(readFileSync("/proc/self/maps", "utf8"), /libc\.so\.6/);
assert.deepEqual(lines("snapshots.jsonl").map((snapshot) => report({ snapshot })), lines("refined.jsonl"));
assert.throws(() => can("promt"), { code: "ERR_HOSTKIND_INVALID" });

process.env.SSH_CONNECTION = "192.0.2.1 50000 192.0.2.2 22";
assert.equal(login(), "device-code");

writeFileSync("browser", '#!/bin/sh\necho "$1" >shown\n', { mode: 0o755 });
process.env.BROWSER = resolve("browser");
// That is Bun's C++ library, which is not for the browser.
delete process.env.LD_LIBRARY_PATH;
assert.equal(await openAsync("http://localhost:1/", { env: "local" }), true);
assert.equal(readFileSync("shown", "utf8"), "http://localhost:1/\n");
console.log("ok");
