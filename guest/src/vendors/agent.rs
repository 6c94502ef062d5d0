//! Coding agents that mark the commands they run. Markers are reported by
//! <https://github.com/vercel/detect-agent/blob/HEAD/agents.json>,
//! <https://github.com/unjs/std-env/blob/HEAD/src/agents.ts>, the npm package `am-i-vibing` 0.5.0,
//! the PyPI package `agent-detector` 2.0.0 and
//! <https://github.com/huggingface/huggingface.js/blob/HEAD/packages/tasks/src/agent-harnesses.ts>.
//!
//! Markers that a person's own terminal has too are left out: CURSOR_TRACE_ID, REPL_ID, ZED_TERM,
//! ANTIGRAVITY_CLI_ALIAS, EXEC_FROM, CODEIUM_EDITOR_APP_ROOT, a terminal's name in TERM_PROGRAM,
//! and settings such as GOOSE_PROVIDER, COPILOT_MODEL, AIDER_API_KEY and PAGER=cat.
//!
//! An agent does not mark its MCP servers, so the agents that are programs count by name too.

use super::terms::ON;
use crate::facts::Scope::Own;
use crate::rule::Row;
use crate::rule::Rule::*;

/// The shared convention: a name, perhaps followed by a version. AGENT is an everyday word, so
/// only a known name counts there. <https://github.com/vercel/detect-agent/blob/HEAD/README.md>
macro_rules! called {
    ($($name:literal),+) => {
        Any(&[Env("AI_AGENT", &[$($name),+]), Env("AGENT", &[$($name),+])])
    };
}

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("aider", Command(&["aider"])),
    ("amp", Any(&[Set("AMP_CURRENT_THREAD_ID"), called!("amp")])),
    ("antigravity", Any(&[Flag("ANTIGRAVITY_AGENT"), called!("antigravity*")])),
    ("augment", Any(&[Flag("AUGMENT_AGENT"), called!("augment*")])),
    ("bolt", All(&[In(Own, &Env("SHELL", &["/bin/jsh"])), Set("npm_config_yes")])),
    ("grok", Any(&[Env("GROK_AGENT", &["1"]), Set("GROK_PLUGIN_ROOT"), Set("GROK_PLUGIN_DATA")])),
    ("grok", Any(&[Set("GROK_SESSION_ID"), Set("SAND_AGENT"), called!("grok", "grok-*")])),
    ("claude-code", Any(&[Set("CLAUDE_CODE_CHILD_SESSION"), called!("claude*")])),
    ("claude-code", Command(&["claude"])),
    // Reported: Amp sets it too.
    ("claude-code", All(&[Flag("CLAUDECODE"), Not(&Tagged(&["agent:amp"]))])),
    // Grok sets it for plugins that were written for Claude Code.
    ("claude-code", All(&[Flag("CLAUDE_CODE"), Not(&Tagged(&["agent:grok"]))])),
    ("cline", Any(&[Flag("CLINE_ACTIVE"), called!("cline*")])),
    ("codex", Any(&[Set("CODEX_SANDBOX"), Set("CODEX_THREAD_ID"), Flag("CODEX_CI")])),
    ("codex", Flag("CODEX_SANDBOX_NETWORK_DISABLED")),
    ("codex", Any(&[called!("codex*"), Command(&["codex"])])),
    // macOS names a process after its link's target, and Homebrew's is the release's own file.
    ("codex", Process(&["codex-aarch64-*", "codex-x86_64-*"])),
    ("cowork", Any(&[Flag("CLAUDE_CODE_IS_COWORK"), called!("cowork")])),
    ("crush", Any(&[Env("CRUSH", ON), called!("crush"), Command(&["crush"])])),
    ("cue", Any(&[Set("MANUS_LONG_DESKTOP_WORKER"), Set("MANUS_OPERATOR_PLATFORM")])),
    ("cursor", Any(&[Flag("CURSOR_AGENT"), Env("CURSOR_EXTENSION_HOST_ROLE", &["agent-exec"])])),
    ("cursor", Any(&[called!("cursor*"), Process(&["cursor-agent"])])),
    ("cursor", All(&[Set("CURSOR_TRACE_ID"), Env("PAGER", &["head -n 10000 | cat"])])),
    ("deepseek", Set("DSH_SHELL")),
    ("devin", Any(&[Path("/opt/.devin"), Set("DEVIN_DIR"), called!("devin*")])),
    ("doubao", Set("DOUBAO_OFFICE_AGENT_NAME")),
    ("droid", Command(&["droid"])),
    ("gemini-cli", Any(&[Flag("GEMINI_CLI"), called!("gemini*")])),
    // https://github.com/Azure/azure-dev/blob/HEAD/cli/azd/internal/runcontext/agentdetect/detect_env.go
    ("github-copilot", Any(&[Flag("COPILOT_CLI"), Flag("COPILOT_AGENT")])),
    ("github-copilot", called!("github*copilot*", "copilot-cli")),
    ("goose", Any(&[Flag("GOOSE_TERMINAL"), called!("goose*")])),
    ("hermes", Any(&[Set("HERMES_SESSION_ID"), called!("hermes-agent")])),
    ("instinct", Set("INSTINCT_OUTER_TOOL_USE_ID")),
    ("jules", In(Own, &All(&[Env("HOME", &["/home/jules"]), Env("USER", &["swebot"])]))),
    ("junie", Any(&[Set("JUNIE_SHIM_PATH"), Set("JUNIE_DATA"), called!("junie")])),
    ("kilo-code", Any(&[Set("KILOCODE_FEATURE"), called!("kilo-code")])),
    ("kimi", Any(&[Set("KIMI_PLUGIN_ROOT"), called!("kimi")])),
    ("kiro", Any(&[Set("AGENT_CONTEXT_OUT"), called!("kiro")])),
    ("manus", All(&[Set("MANUS_ADDON_RUNTIME_SPEC_PATH"), Not(&Tagged(&["agent:cue"]))])),
    ("muse", Any(&[Set("JARVIS_IS_ASSIGNED"), Set("JARVIS_TOOL_CALL_ID")])),
    ("octofriend", Command(&["octofriend"])),
    ("openclaw", Any(&[Set("OPENCLAW_SHELL"), called!("openclaw")])),
    ("opencode", Any(&[Flag("OPENCODE"), Set("OPENCODE_CLIENT")])),
    ("opencode", Any(&[called!("opencode*"), Command(&["opencode"])])),
    ("pi", Any(&[Flag("PI_CODING_AGENT"), called!("pi")])),
    ("qwen-code", Any(&[Flag("QWEN_CODE"), called!("qwen-code")])),
    ("qwenwork", Set("QODER_WORK_INTEGRATION_PRODUCT")),
    ("replit", Any(&[Env("REPLIT_MODE", &["assistant"]), called!("replit")])),
    ("roo-code", Any(&[Flag("ROO_ACTIVE"), Set("ROO_CLI_RUNTIME"), called!("roo-code")])),
    ("trae", Any(&[Set("TRAE_AI_SHELL_ID"), called!("trae")])),
    ("vtcode", Any(&[Env("VTCODE", ON), called!("vtcode")])),
    // https://github.com/ascorbic/am-i-vibing/pull/90
    ("warp", Set("OZ_RUN_ID")),
    ("workbuddy", Any(&[Set("WORKBUDDY_APPLICATION_NAME"), Set("WORKBUDDY_APP_NAME")])),
    // These are known by their names alone.
    ("eve", Env("AI_AGENT", &["eve"])),
    ("fx", Env("AI_AGENT", &["fx"])),
    ("hi", Env("AI_AGENT", &["hi"])),
    ("sandbase", called!("sandbase-harness")),
    ("v0", Env("AI_AGENT", &["v0"])),
    ("other", All(&[Flag("AI_AGENT"), Not(&Env("AI_AGENT", &[""])), Not(&Tagged(&["agent"]))])),
];
