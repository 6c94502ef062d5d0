// The installed npm package, bundled and then run where there is no node_modules.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const USE = `
  const snapshot = new URL("file://SNAPSHOT");
  hostkind.openAsync("http://localhost:1/", { env: "server" }).then((opened) =>
    console.log(hostkind.login(), hostkind.login({ snapshot }), String(opened), "require" in globalThis));`;
const PROGRAMS = {
  "imports.mjs": `import * as hostkind from "hostkind"; ${USE}`,
  "requires.cjs": `const hostkind = require("hostkind"); ${USE}`,
};

const ESBUILD = ["esbuild", "--bundle", "--platform=node", "--loader:.node=copy", "--log-level=warning"];
const BANNER = "import { createRequire } from 'module'; const require = createRequire(import.meta.url);";
const BUNDLERS = {
  "esbuild, as CommonJS": [...ESBUILD, "--format=cjs", "--outfile=out/app.cjs"],
  "esbuild, as a module": [...ESBUILD, "--format=esm", "--outfile=out/app.mjs"],
  "esbuild, minified": [...ESBUILD, "--format=esm", "--minify", "--outfile=out/app.mjs"],
  "esbuild, with the usual banner": [...ESBUILD, "--format=esm", `--banner:js=${BANNER}`, "--outfile=out/app.mjs"],
  "bun, as a program": ["bun", "build", "--compile", "--outfile=out/app"],
};

function succeeds([program, ...words], options) {
  const ran = spawnSync(program, words, { encoding: "utf8", ...options });
  assert.deepEqual([ran.status, ran.stderr], [0, ""]);
  return ran.stdout;
}

/** A project with a copy of the package, outside this one. */
function project(context) {
  const folder = mkdtempSync(join(tmpdir(), "hostkind-bundle-"));
  context.after(() => rmSync(folder, { recursive: true }));
  cpSync("node_modules/hostkind", join(folder, "node_modules/hostkind"), { recursive: true });
  return folder;
}

for (const [bundler, words] of Object.entries(BUNDLERS)) {
  for (const [file, code] of Object.entries(PROGRAMS)) {
    test(`${file} survives ${bundler}`, (context) => {
      const cwd = project(context);
      writeFileSync(join(cwd, file), code.replace("SNAPSHOT", join(cwd, "desk.json")));
      writeFileSync(join(cwd, "desk.json"), '{"env": {"DISPLAY": ":0"}}');
      succeeds([...words, file], { cwd });
      rmSync(join(cwd, "node_modules"), { recursive: true });
      const bundle = join(cwd, words.at(-1).replace("--outfile=", ""));
      const start = bundle.endsWith("js") ? [process.execPath, bundle] : [bundle];
      assert.equal(succeeds(start, { cwd: "/", env: { GITLAB_CI: "true" } }), "none browser false false\n");
    });
  }
}

test("with no build for the system, the error comes at the first call", (context) => {
  const cwd = project(context);
  rmSync(join(cwd, "node_modules/hostkind/native"), { recursive: true });
  const code = `import { login } from "hostkind"; try { login(); } catch (error) { console.log(error.code); }`;
  const printed = succeeds([process.execPath, "--input-type=module", "--eval", code], { cwd });
  assert.equal(printed, "ERR_HOSTKIND_UNSUPPORTED\n");
  const command = spawnSync(process.execPath, ["node_modules/hostkind/command.cjs"], { cwd, encoding: "utf8" });
  assert.equal(command.status, 2);
  assert.match(command.stderr, /no build for/);
});
