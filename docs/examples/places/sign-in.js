// An application's sign-in, which sign-in.test.js tries in every place.
import { login } from "hostkind";

/**
 * What the user is told.
 * @param {{ place?: string }} options
 * @returns {string}
 */
export function firstStep(options = {}) {
  return {
    browser: "Continue in your browser",
    "device-code": "Enter ABCD-1234 at https://example.com/device",
    none: "Set EXAMPLE_TOKEN",
  }[login(options)];
}
