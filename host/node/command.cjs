#!/usr/bin/env node
// The `hostkind` command: runs the native program in this process's place, as far as Node can.
"use strict";

const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");

/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGHUP", "SIGINT", "SIGTERM"];

/** @param {unknown} error */
function fail(error) {
  console.error(`hostkind: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

/**
 * On Linux both programs are static, so either runs under any C library.
 * @returns {string}
 */
function program() {
  const system = `${process.platform}-${process.arch}`;
  const name = process.platform === "win32" ? "hostkind.exe" : "hostkind";
  const paths = [system, `${system}-musl`].map((it) => join(__dirname, "native", it, name));
  const found = paths.find((path) => existsSync(path));
  if (found === undefined) throw new Error(`this package has no build for ${system}`);
  return found;
}

try {
  const child = spawn(program(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of PASSED_ON) process.on(signal, () => child.kill(signal));
  child.on("error", fail).on("exit", (code, signal) => {
    process.exitCode = code ?? 2;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
} catch (error) {
  fail(error);
}
