// Signs in to an OAuth server in the way that will work here: node client.mjs SERVER_URL
// It needs the `hostkind` package, and otherwise only Node's own library.

import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { openSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { ReadStream } from "node:tty";
import { can, login, tryOpenAsync } from "hostkind";

const CLIENT_ID = "example";
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";
const CALLBACK_MS = 300_000;
const REQUEST_MS = 30_000;

/** An OAuth error comes back as an answer, with `error` in it. */
async function post(url, fields = {}) {
  const body = new URLSearchParams({ client_id: CLIENT_ID, ...fields });
  const signal = AbortSignal.timeout(REQUEST_MS);
  const response = await fetch(url, { method: "POST", body, signal });
  if (!response.ok && ![400, 401].includes(response.status)) {
    throw new Error(`the server answered with status ${response.status}`);
  }
  return response.json();
}

function tokenIn(answer) {
  if (answer.error) throw new Error(`the server said ${JSON.stringify(answer.error)}`);
  return answer.access_token;
}

const sha256 = (text) => createHash("sha256").update(text).digest();
const query = (url) => new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);

/** One request for an authorization code, with its own state and PKCE verifier. */
class Attempt {
  state = randomBytes(32).toString("base64url");
  verifier = randomBytes(48).toString("base64url");

  constructor(server, redirectUri) {
    this.server = server;
    this.redirectUri = redirectUri;
    const fields = new URLSearchParams({
      response_type: "code",
      client_id: CLIENT_ID,
      redirect_uri: redirectUri,
      state: this.state,
      code_challenge: sha256(this.verifier).toString("base64url"),
      code_challenge_method: "S256",
    });
    this.url = `${server}/authorize?${fields}`;
  }

  isAnsweredBy(redirect) {
    return timingSafeEqual(sha256(query(redirect).get("state") ?? ""), sha256(this.state));
  }

  async finish(redirect) {
    if (!this.isAnsweredBy(redirect)) {
      throw new Error("that address does not belong to this sign-in");
    }
    const fields = query(redirect);
    if (!fields.has("code")) {
      throw new Error(`the server said ${JSON.stringify(fields.get("error"))}`);
    }
    const answer = await post(`${this.server}/token`, {
      grant_type: "authorization_code",
      code: fields.get("code"),
      redirect_uri: this.redirectUri,
      code_verifier: this.verifier,
    });
    return tokenIn(answer);
  }
}

/** Gives null if the page could not be opened. */
async function byCallback(server) {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const attempt = new Attempt(server, `http://127.0.0.1:${listener.address().port}/callback`);
  const arrival = new Promise((resolve) => {
    listener.on("request", (request, response) => {
      // Any page or program can reach this port, and must not end the wait.
      if (!attempt.isAnsweredBy(request.url)) return response.writeHead(400).end();
      response.end("You can close this page.\n", () => resolve(request.url));
    });
  });
  try {
    console.error(`Opening ${attempt.url}`);
    const { opened, reason } = await tryOpenAsync(attempt.url);
    if (!opened) {
      console.error(`No page was opened: ${reason}`);
      return null;
    }
    const redirect = await Promise.race([arrival, sleep(CALLBACK_MS, null, { ref: false })]);
    if (!redirect) throw new Error("the browser never came back");
    return await attempt.finish(redirect);
  } finally {
    listener.close();
    listener.closeAllConnections();
  }
}

/** Gives null if the server forbids device codes. */
async function byDeviceCode(server) {
  const grant = await post(`${server}/device/code`);
  if (grant.error) {
    console.error(`The server gives no device code: ${JSON.stringify(grant.error)}`);
    return null;
  }
  console.error(`Enter ${grant.user_code} at ${grant.verification_uri}`);
  const deadline = Date.now() + grant.expires_in * 1000;
  let seconds = grant.interval ?? 5;
  while (Date.now() < deadline) {
    await sleep(seconds * 1000);
    const fields = { grant_type: DEVICE_GRANT, device_code: grant.device_code };
    const answer = await post(`${server}/token`, fields);
    if (answer.error === "slow_down") {
      seconds += 5;
    } else if (answer.error !== "authorization_pending") {
      return tokenIn(answer);
    }
  }
  throw new Error("the code has expired");
}

/** Gives null if nobody would answer a prompt. */
async function byPastedUrl(server) {
  if (!can("prompt")) return null;
  // Nothing listens there, so the browser stops with the code in its address bar.
  const attempt = new Attempt(server, "http://127.0.0.1:8976/callback");
  console.error(`Open ${attempt.url}`);
  console.error("It ends at a page that does not load. Paste that page's address here:");
  return attempt.finish(await readFromTerminal());
}

/** `prompt` is about the terminal, and stdin may be a pipe. */
async function readFromTerminal() {
  const path = process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty";
  const input = new ReadStream(openSync(path, "r+"));
  try {
    for await (const line of createInterface({ input })) return line.trim();
    return "";
  } finally {
    input.destroy();
  }
}

const WAYS = {
  browser: [byCallback, byDeviceCode, byPastedUrl],
  "device-code": [byDeviceCode, byPastedUrl],
  none: [],
};

async function signIn(server) {
  for (const way of WAYS[login()]) {
    const token = await way(server);
    if (token) return token;
  }
  throw new Error("nobody can sign in here, so set EXAMPLE_TOKEN");
}

try {
  const server = process.argv[2];
  if (!server) throw new Error("give the server's URL as the argument");
  const token = process.env.EXAMPLE_TOKEN || (await signIn(server));
  const headers = { Authorization: `Bearer ${token}` };
  const signal = AbortSignal.timeout(REQUEST_MS);
  const response = await fetch(`${server}/me`, { headers, signal });
  if (!response.ok) throw new Error("the server refused the token");
  console.log(`Signed in as ${(await response.json()).user}`);
} catch (error) {
  console.error(`Not signed in: ${error.message}`);
  process.exitCode = 1;
}
