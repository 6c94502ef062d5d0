// Judges snapshots with hostkind's detector component.
//
//   npm ci && npm run build
//   node host.js [classic|refined] < snapshots.jsonl
//
// Unlike the Rust host, this does not check the snapshot format.

import { readFileSync } from "node:fs";
import { argv, stdin, stdout } from "node:process";
import { createInterface } from "node:readline";
import { URL } from "node:url";

import { instantiate } from "./generated/detector.js";

/**
 * @typedef {{dir?: boolean, error?: string, exit?: number, stdout?: string}} Entry
 * @typedef {Record<string, string | number | boolean | Entry | null | undefined>} Table
 * @typedef {object} Snapshot
 * @property {string} [os]
 * @property {Table} [env]
 * @property {Table} [files]
 * @property {Record<string, Entry | null>} [commands]
 * @property {{hypervisor?: string | null}} [cpu]
 * @property {Table} [system]
 */

/**
 * jco turns an error's payload into the failure of a `result`.
 * @param {Entry | null | undefined} entry
 */
function failure(entry) {
  const payload = entry ? (entry.error === "timeout" ? "timed-out" : "failed") : "absent";
  return Object.assign(new Error(payload), { payload });
}

/** @param {Table[string]} entry */
function text(entry) {
  if (entry === undefined || typeof entry === "object") throw failure(entry);
  return String(entry);
}

/**
 * @param {Snapshot} snapshot
 * @returns {import("./generated/detector.js").ImportObject["hostkind:detect/probes@1.0.0"]}
 */
function probes(snapshot) {
  const os = (snapshot.os ?? "linux").toLowerCase();
  /** @param {string} name */
  const key = (name) => (os === "windows" ? name.toUpperCase() : name);
  const env = new Map(Object.entries(snapshot.env ?? {}).map(([name, value]) => [key(name), value]));
  const files = new Map(Object.entries(snapshot.files ?? {}).filter(([, entry]) => entry !== null));
  /** @type {Table} */
  const facts = { ...snapshot.system, os, "cpu.hypervisor": snapshot.cpu?.hypervisor };

  /** @param {Table[string]} entry */
  const hidden = (entry) => typeof entry === "object" && entry?.error === "hidden";
  /** @param {string} path */
  function exists(path) {
    if (hidden(files.get(path))) throw failure({});
    return [...files].some(([other, entry]) => `${other}/`.startsWith(`${path}/`) && !hidden(entry));
  }

  return {
    variables: (names) =>
      names.map((name) => {
        const value = env.get(key(name)) ?? null;
        return value === null ? { tag: "err", val: "absent" } : { tag: "ok", val: String(value) };
      }),
    exists,
    read: (path) => text(files.get(path) ?? (exists(path) ? { dir: true } : null)),
    run(words) {
      const result = snapshot.commands?.[words.join(" ")];
      if (!result || result.error) throw failure(result);
      return { exit: result.exit ?? 0, stdout: result.stdout ?? "" };
    },
    system: (name) => text(facts[name]),
  };
}

/** @type {Map<string, WebAssembly.Module>} */
const modules = new Map();

/** @param {string} name */
function compile(name) {
  const url = new URL(`generated/${name}`, import.meta.url);
  const module = modules.get(name) ?? new globalThis.WebAssembly.Module(readFileSync(url));
  modules.set(name, module);
  return module;
}

for await (const line of createInterface({ input: stdin })) {
  if (!line.trim()) continue;
  const host = probes(JSON.parse(line));
  // jco's types name the import with its version, and its code looks for it without.
  const imports = { "hostkind:detect/probes@1.0.0": host, "hostkind:detect/probes": host };
  const { detection } = instantiate(compile, imports);
  const { verdict, score, tags } = detection.evaluate({ tag: "bundled", val: argv[2] ?? "classic" });
  const names = tags.map((tag) => tag.name);
  stdout.write(`${JSON.stringify({ verdict, score: Number(score), tags: names })}\n`);
}
