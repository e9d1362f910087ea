//! A token is masked whatever stands around it.
#![no_main]

use tracerook::privacy::Redacted;

const FAKE: &str = "Zq8r41vKx7Tn52LmWd90Hs6Yb3Pc7Je1Ua5G";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let redacted = Redacted::new(&format!("{before} ghp_{FAKE} {after}"));
    assert!(text.contains(FAKE) || !redacted.as_str().contains(FAKE));
    redacted.shortened(text.len() / 3);
});
