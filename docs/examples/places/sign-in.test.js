import assert from "node:assert";
import test from "node:test";
import { places } from "hostkind";
import { firstStep } from "./sign-in.js";

const words = { browser: /your browser/, "device-code": /ABCD-1234/, none: /EXAMPLE_TOKEN/ };

for (const { name, login } of places()) {
  test(`signs in: ${name}`, () => assert.match(firstStep({ place: name }), words[login]));
}
