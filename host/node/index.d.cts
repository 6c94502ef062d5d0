// A failure is an Error whose `code` is ERR_HOSTKIND_INVALID for a bad value or file,
// ERR_HOSTKIND_READ for a file that cannot be read, ERR_HOSTKIND_UNSUPPORTED where the package has
// no build for this system, or ERR_HOSTKIND_SANDBOX.

export type Verdict = "local" | "server";
export type Login = "browser" | "device-code" | "none";
export type Question = "browser" | "callback" | "window" | "prompt" | "attended";
export type Truth = "yes" | "no" | "unknown";

/** A machine as data. `hostkind schema snapshot` prints the whole format. */
export type Snapshot = Record<string, unknown>;

/** Answers to take as given. `login` is short for the answers that lead to that login. */
export type Assumptions = { [question in Question]?: "yes" | "no" | boolean } & { login?: Login };

export interface Options {
  /** Forces the verdict, and three of the answers. Without it, `HOSTKIND_ENV` applies. */
  env?: Verdict | "auto";
  /** Corrects answers, as in `{ callback: "no" }`. They are laid over `HOSTKIND_ASSUME`. */
  assume?: Assumptions;
  /**
   * `refined` (the default), `classic`, or the path of a TOML file. Without it, `HOSTKIND_POLICY`
   * applies, or else for this machine any installed policy.
   */
  policy?: string | URL;
  /** The commands that a TOML policy may run, each as its words. */
  allowCommands?: string[][];
  /** A machine to judge in place of this one, or the path of a file that holds it. */
  snapshot?: Snapshot | string | URL;
  /** A bundled machine to judge in place of this one. Without it, `HOSTKIND_PLACE` applies. */
  place?: string;
}

export type AnswerOptions = Options;
export type OpenOptions = Omit<AnswerOptions, "snapshot">;

/**
 * Whether a page was opened, and if not, why not. Over SSH, the reason ends with the `ssh -L`
 * command that a callback to localhost needs. Its wording may change.
 */
export type Opening = { opened: true; reason: null } | { opened: false; reason: string };

export interface Report {
  version: number;
  verdict: Verdict;
  source: "detected" | "override";
  policy: string;
  score: number | null;
  threshold: number | null;
  signals: { name: string; weight: number; matched: boolean; evidence: string }[];
  tags: string[];
  answers: Record<Question, Truth>;
  /** Why each answer is what it is, in one sentence. */
  evidence: Record<Question, string>;
  login: Login;
  warnings: { kind: string; probe: string; message: string }[];
}

/** A bundled machine, to give as the option `place`. */
export interface Place {
  name: string;
  description: string;
  origin: "captured" | "synthetic";
  verdict: Verdict;
  login: Login;
}

/** Whether this is someone's own computer or a server. */
export function detectEnvironment(options?: Options): Verdict;

/** The way of signing in that will work. */
export function login(options?: AnswerOptions): Login;

/** The answer to one question. `null` is unknown. */
export function can(question: Question, options?: AnswerOptions): boolean | null;

/** Shows an http or https page in the user's browser. If it returns false, show them the URL. */
export function open(url: string | URL, options?: OpenOptions): boolean;

/** As `open`, which can take a second, without holding the event loop. */
export function openAsync(url: string | URL, options?: OpenOptions): Promise<boolean>;

/** As `open`, and tells why a page was not opened. */
export function tryOpen(url: string | URL, options?: OpenOptions): Opening;

/** As `tryOpen`, without holding the event loop. */
export function tryOpenAsync(url: string | URL, options?: OpenOptions): Promise<Opening>;

/** Every signal, tag and answer. Any warnings are in the report. */
export function report(options?: Options): Report;

/** A snapshot of this machine that is safe to post, unless a warning says otherwise. */
export function capture(options?: Omit<Options, "env" | "assume">): Snapshot;

/** The bundled places, each with its verdict and its login. */
export function places(options?: Pick<Options, "policy" | "allowCommands">): Place[];
