// The installed package's types, as a user's type checker sees them.

import hostkind, { can, capture, openAsync, report, tryOpen, type Login } from "hostkind";

export const login: Login = hostkind.login({ snapshot: capture() });
export const weight: number = report({ policy: "refined" }).signals[0].weight;
export const why: string = report({ assume: { callback: false, login: "browser" } }).evidence.browser;
export const opened: Promise<boolean> = openAsync("https://example.com", { place: "ssh" });
const opening = tryOpen("https://example.com");
export const reason: string = opening.opened ? "" : opening.reason;
// @ts-expect-error An answer is assumed to be yes or no.
can("prompt", { assume: { prompt: "unknown" } });
// @ts-expect-error There is no such question.
can("promt");
