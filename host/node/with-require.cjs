// Lets this package's `require` calls work where esbuild has bundled them into a module.
//
// Bundlers find an addon only in a literal `require`. A module has no such function, and esbuild's
// stand-in looks for a global one. So `index.js` lends its own, for the length of one load.
"use strict";

/** @type {(() => NodeJS.Require) | undefined} */
let makeRequire;

/** @param {() => NodeJS.Require} make */
exports.lendRequire = (make) => {
  makeRequire = make;
};

/**
 * @template T
 * @param {() => T} load
 * @returns {T}
 */
exports.withRequire = (load) => {
  if (makeRequire === undefined || "require" in globalThis) return load();
  Reflect.set(globalThis, "require", makeRequire());
  try {
    return load();
  } finally {
    Reflect.deleteProperty(globalThis, "require");
  }
};
