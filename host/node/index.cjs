"use strict";

const { addon } = require("./addon.cjs");
const { request } = require("./request.cjs");

/** @typedef {typeof import("./index.d.cts")} Api */
/** @typedef {(keyof import("./index.d.cts").Options)[]} Names */

/** @type {Names} */
const FOR_OPENING = ["env", "assume", "policy", "allowCommands", "place"];
/** @type {Names} */
const FOR_CAPTURES = ["policy", "allowCommands", "snapshot", "place"];
/** @type {Names} */
const ALL = ["env", "assume", ...FOR_CAPTURES];

/**
 * @template T
 * @param {[T, string[]]} found
 * @returns {T}
 */
function warned([value, warnings]) {
  for (const warning of warnings) process.emitWarning(warning, "HostkindWarning");
  return value;
}

/**
 * @param {string | null} reason
 * @returns {import("./index.d.cts").Opening}
 */
function opening(reason) {
  return reason === null ? { opened: true, reason } : { opened: false, reason };
}

/** @type {Api["detectEnvironment"]} */
exports.detectEnvironment = (options = {}) => warned(addon().verdict(request(options, ALL)));

/** @type {Api["login"]} */
exports.login = (options = {}) => warned(addon().login(request(options, ALL)));

/** @type {Api["can"]} */
exports.can = (question, options = {}) => {
  if (typeof question !== "string") throw new TypeError("name a question");
  return warned(addon().can(request(options, ALL), question));
};

/** @type {Api["tryOpen"]} */
exports.tryOpen = (url, options = {}) =>
  opening(warned(addon().open(request(options, FOR_OPENING), String(url))));

/** @type {Api["tryOpenAsync"]} */
exports.tryOpenAsync = async (url, options = {}) =>
  opening(warned(await addon().openAsync(request(options, FOR_OPENING), String(url))));

/** @type {Api["open"]} */
exports.open = (url, options) => exports.tryOpen(url, options).opened;

/** @type {Api["openAsync"]} */
exports.openAsync = async (url, options) => (await exports.tryOpenAsync(url, options)).opened;

/** @type {Api["report"]} */
exports.report = (options = {}) => JSON.parse(warned(addon().report(request(options, ALL))));

/** @type {Api["capture"]} */
exports.capture = (options = {}) =>
  JSON.parse(warned(addon().capture(request(options, FOR_CAPTURES))));

/** @type {Api["places"]} */
exports.places = (options = {}) =>
  JSON.parse(warned(addon().places(request(options, ["policy", "allowCommands"]))));
