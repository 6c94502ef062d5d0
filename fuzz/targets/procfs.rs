//! The readers of /proc take any bytes, and so do the readers of the facts that are made of them.
#![no_main]

use std::sync::LazyLock;

use hostkind_guest::needs::Tested;
use hostkind_model::system;

static TESTED: LazyLock<Tested> = LazyLock::new(Tested::collect);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    hostkind_core::facts::live::fuzz_readers(bytes);
    let text = String::from_utf8_lossy(bytes);
    TESTED.with_vocabulary(|vocabulary| {
        for fact in system::ALL {
            let Some(redacted) = fact.form.redact(&text, vocabulary) else { continue };
            assert!(!redacted.contains("hunter2"), "{} keeps {redacted:?}", fact.name);
        }
    });
});
