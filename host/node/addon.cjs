// Loads this system's addon at the first call, so that a caller can fall back where there is none.
// @ts-nocheck The files are there only in a built package.
"use strict";

const { withRequire } = require("./with-require.cjs");

const SYSTEM = `${process.platform}-${process.arch}`;

/**
 * Bundlers copy the files that are spelt out here. Inside `try` they pass over a missing one, and
 * they drop the other systems' if they are told `process.platform` and `process.arch`.
 * @param {boolean} musl
 * @returns {object | Error}
 */
function attempt(musl) {
  try {
    if (process.platform === "linux" && process.arch === "x64") {
      return musl
        ? require("./native/linux-x64-musl/hostkind.node")
        : require("./native/linux-x64/hostkind.node");
    } else if (process.platform === "linux" && process.arch === "arm64") {
      return musl
        ? require("./native/linux-arm64-musl/hostkind.node")
        : require("./native/linux-arm64/hostkind.node");
    } else if (process.platform === "darwin" && process.arch === "x64") {
      return require("./native/darwin-x64/hostkind.node");
    } else if (process.platform === "darwin" && process.arch === "arm64") {
      return require("./native/darwin-arm64/hostkind.node");
    } else if (process.platform === "win32" && process.arch === "x64") {
      return require("./native/win32-x64/hostkind.node");
    } else if (process.platform === "win32" && process.arch === "arm64") {
      return require("./native/win32-arm64/hostkind.node");
    }
    const builtByTheUser = `./native/${SYSTEM}${musl ? "-musl" : ""}/hostkind.node`;
    return require(builtByTheUser);
  } catch (error) {
    return error;
  }
}

/** @returns {object} */
function load() {
  const failures = [];
  // Musl's comes first: glibc refuses it, whereas musl may load glibc's and then crash in it.
  for (const musl of process.platform === "linux" ? [true, false] : [false]) {
    const outcome = attempt(musl);
    if (typeof outcome.login === "function") return outcome;
    failures.push(outcome);
  }
  const error = new AggregateError(failures, `hostkind has no build that loads on ${SYSTEM}`);
  throw Object.assign(error, { code: "ERR_HOSTKIND_UNSUPPORTED" });
}

let loaded;

/** @returns {Record<string, (...words: unknown[]) => any>} */
exports.addon = () => (loaded ??= withRequire(load));
