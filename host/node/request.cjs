// Checks a call's options, and turns them into what the addon takes.
"use strict";

const { withRequire } = require("./with-require.cjs");

/** @typedef {import("./index.d.cts").Options} Options */

/**
 * A misspelt option must not be ignored.
 * @param {Options} options
 * @param {(keyof Options)[]} known
 * @returns {object}
 */
exports.request = (options, known) => {
  // A promise or a map has no keys of its own, and would pass for no options.
  const kind = kindOf(options);
  if (kind !== "Object") {
    throw new TypeError(`the options must be a plain object (got ${kind}), with any of: ${known.join(", ")}`);
  }
  const unknown = Object.keys(options).find((key) => !known.some((name) => name === key));
  if (unknown !== undefined) {
    throw new TypeError(`unknown option ${JSON.stringify(unknown)}; expected ${known.join(", ")}`);
  }
  const [policy, snapshot] = [options.policy, options.snapshot].map((it) =>
    it instanceof URL ? withRequire(() => require("node:url")).fileURLToPath(it) : (it ?? undefined),
  );
  return {
    variables: variables(),
    env: optionalText(options.env, "env must be auto, local or server"),
    assume: assumptions(options.assume ?? {}),
    policy: optionalText(policy, "policy must be classic, refined or a file's path"),
    allowCommands: commands(options.allowCommands ?? []),
    place: optionalText(options.place, "place must be the name of a place"),
    ...(typeof snapshot === "string"
      ? { snapshotFile: snapshot }
      : { snapshotJson: snapshot === undefined ? undefined : JSON.stringify(snapshot, plain) }),
  };
};

/**
 * A worker has variables of its own, and only Node can read the process's without racing a thread
 * that sets one. As for `child_process`, a value that is no string counts as its text.
 * @returns {string[][]}
 */
function variables() {
  const set = Object.entries(process.env).filter(([, value]) => value !== undefined);
  return set.map(([name, value]) => [name, String(value)]);
}

/**
 * The addon's own complaint would quote the value, which may be all of `process.env`.
 * @param {unknown} value
 * @param {string} complaint
 * @returns {string | undefined}
 */
function optionalText(value, complaint) {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "string") throw new TypeError(complaint);
  return value;
}

/**
 * @param {object} assume
 * @returns {string[]} each as `--assume` takes it
 */
function assumptions(assume) {
  const complaint = 'assume must be an object such as { callback: "no" }';
  if (kindOf(assume) !== "Object") throw new TypeError(complaint);
  return Object.entries(assume).flatMap(([question, value]) => {
    const answer = typeof value === "boolean" ? (value ? "yes" : "no") : optionalText(value, complaint);
    return answer === undefined ? [] : `${question}=${answer}`;
  });
}

/**
 * @param {unknown} lists
 * @returns {string[][]}
 */
function commands(lists) {
  const isWords = (/** @type {unknown} */ it) =>
    Array.isArray(it) && it.every((word) => typeof word === "string");
  if (!Array.isArray(lists) || !lists.every(isWords)) {
    throw new TypeError('allowCommands must be lists of words, such as [["uname", "-m"]]');
  }
  return lists;
}

/**
 * JSON would quietly take a promise or a set for an empty object, and drop a function.
 * @param {string} _key
 * @param {unknown} value
 * @returns {unknown}
 */
function plain(_key, value) {
  if (value instanceof Map) return Object.fromEntries(value);
  const kind = kindOf(value);
  if (["Object", "Array", "String", "Number", "Boolean", "Null", "Undefined"].includes(kind)) {
    return value;
  }
  throw new TypeError(`a snapshot cannot hold a ${kind}`);
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function kindOf(value) {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}
