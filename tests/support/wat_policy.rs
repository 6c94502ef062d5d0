//! Policy components written as WAT, so that testing them needs no wasm target.

/// A policy that runs `body`, then reports one signal. Unless the body changes them, the
/// verdict is `local` with a score of 0 against a threshold of 1.
///
/// The body has `text` at address 512, and room for a probe's answer at 256. It can call the
/// probes, `$sleep`, `$print`, `$complain`, `$environment`, `$folders`, `$socket`, and `$show`,
/// which makes the string whose address and length are at its argument the signal's evidence.
#[derive(Default)]
pub struct Wat<'a> {
    pub text: &'a str,
    pub body: &'a str,
    /// More items for the core module.
    pub module: &'a str,
    /// More items for the component.
    pub component: &'a str,
}

impl Wat<'_> {
    pub fn build(&self) -> Vec<u8> {
        let text: String = self.text.bytes().map(|byte| format!("\\{byte:02x}")).collect();
        let wat = include_str!("../fixtures/policy.wat")
            .replace("(;text;)", &format!("\"{text}\""))
            .replace("(;body;)", &self.body.replace("$length", &self.text.len().to_string()))
            .replace("(;module;)", self.module)
            .replace("(;component;)", self.component);
        wat::parse_str(wat).unwrap_or_else(|error| panic!("{error}"))
    }
}

pub fn with_body(body: &str) -> Vec<u8> {
    Wat { body, ..Wat::default() }.build()
}

/// A policy that makes one probe, and shows the answer's text as its evidence.
/// If the probe fails, the signal's weight is the number of the `failure`, from 1.
pub fn probing(function: &str, text: &str) -> Vec<u8> {
    let list_of_text = "(i32.store (i32.const 128) (i32.const 512)) (i32.store (i32.const 132) (i32.const $length))";
    let (arguments, answer, string) = match function {
        "variables" => ("(i32.const 128) (i32.const 1)", "(i32.load (i32.const 256))", 4),
        "run" => ("(i32.const 128) (i32.const 1)", "(i32.const 256)", 8),
        _ => ("(i32.const 512) (i32.const $length)", "(i32.const 256)", 4),
    };
    let body = format!(
        "{list_of_text} (call ${function} {arguments} (i32.const 256))
         (if (i32.load8_u {answer})
           (then (i32.store (i32.const 72) (i32.add (i32.const 1) (i32.load8_u offset=4 {answer}))))
           (else (call $show (i32.add {answer} (i32.const {string})))))"
    );
    Wat { text, body: &body, ..Wat::default() }.build()
}
