//! The patterns of `policy/secrets.toml`, applied.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

#[derive(Deserialize)]
struct Table {
    secret: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    pattern: String,
    #[cfg(test)]
    sample: String,
}

fn table() -> Vec<Entry> {
    toml::from_str::<Table>(include_str!("../../policy/secrets.toml")).expect("a test parses this table").secret
}

/// Without Unicode classes the patterns compile far smaller, and tokens are ASCII.
fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a test compiles every pattern")
}

static PATTERNS: LazyLock<Vec<(String, Regex)>> = LazyLock::new(|| {
    table().iter().map(|entry| (format!("[REDACTED:{}]", entry.name), compile(&entry.pattern))).collect()
});
static HOME: LazyLock<Regex> = LazyLock::new(|| compile(r#"(^|[^\w.~-])/(?:Users|home)/[^\s/'"`:;,)\\]+"#));

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| compile(r"\\[nrt]"));
static LONG_WORD: LazyLock<Regex> = LazyLock::new(|| compile("[A-Za-z0-9+]{20,}"));

/// Masks long words of capitals, small letters and digits. A commit hash has no capitals.
pub fn without_random_words(text: &str) -> String {
    let masked = LONG_WORD.replace_all(text.as_bytes(), |word: &regex::bytes::Captures| {
        let classes = [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit];
        let is_random = classes.iter().all(|is_of| word[0].iter().filter(|byte| is_of(byte)).count() >= 2);
        if is_random { b"[REDACTED:random]".to_vec() } else { word[0].to_vec() }
    });
    String::from_utf8_lossy(&masked).into_owned()
}

pub fn redact(text: &str) -> String {
    let mut found = Vec::new();
    // In JSON a token can follow the `n` of an escaped line break. The blanks keep every offset.
    let unescaped = ESCAPE.replace_all(text.as_bytes(), &b" \n"[..]);
    let views = [text.as_bytes()].into_iter().chain((*unescaped != *text.as_bytes()).then_some(&*unescaped));
    let pairs = views.flat_map(|view| PATTERNS.iter().map(move |entry| (view, entry)));
    for (view, (placeholder, pattern)) in pairs.filter(|(view, (_, pattern))| pattern.is_match(view)) {
        let secrets = pattern.captures_iter(view).filter_map(|groups| groups.iter().flatten().last());
        found.extend(
            secrets
                .filter(|secret| !secret.as_bytes().starts_with(b"[REDACTED:"))
                .map(|secret| (secret.range(), placeholder)),
        );
    }
    found.sort_by_key(|(range, _)| range.start);
    let (mut redacted, mut done) = (Vec::new(), 0);
    for (range, placeholder) in found {
        let inside_placeholder = text.as_bytes()[..range.start].ends_with(b"[REDACTED:");
        if range.start >= done && !inside_placeholder {
            redacted.extend([&text.as_bytes()[done..range.start], placeholder.as_bytes()].concat());
        } else if inside_placeholder {
            continue;
        }
        done = done.max(range.end);
    }
    redacted.extend(&text.as_bytes()[done..]);
    String::from_utf8_lossy(&HOME.replace_all(&redacted, &b"$1~"[..])).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_hides_its_sample() {
        let hole = regex::Regex::new(r"\{(\d+)(\^?)\}").unwrap();
        for entry in table() {
            let text = hole.replace_all(&entry.sample, |parts: &regex::Captures| {
                let filler: String = "q7Zx4".chars().cycle().take(parts[1].parse().unwrap()).collect();
                if parts[2].is_empty() { filler } else { filler.to_uppercase() }
            });
            assert!(compile(&entry.pattern).is_match(text.as_bytes()), "{}", entry.sample);
            let redacted = redact(&text);
            assert!(!redacted.to_lowercase().contains("q7zx"), "{redacted}");
            assert_eq!(redact(&redacted), redacted);
            let in_json = redact(&serde_json::json!({ "note": format!("first line\n{text}") }).to_string());
            assert!(!in_json.to_lowercase().contains("q7zx"), "{in_json}");
        }
    }

    #[test]
    fn ordinary_commands_stay_readable() {
        for command in [
            "git show 3f786850e387550fdab836ed7e6dc881de23001b -- src/token.rs",
            "curl -H \"Authorization: Bearer $GITHUB_TOKEN\" https://api.github.com/user",
            "docker login --password-stdin ghcr.io && mkdir -p build",
            "export API_KEY=\"$(pass show api)\"",
            "API_KEY= rm -r build # a single-pass clean",
            "npm install task-runner-with-a-long-name ./src/home/index.js",
        ] {
            assert_eq!(redact(command), command);
        }
    }

    #[test]
    fn random_words_are_masked_and_commit_hashes_are_not() {
        let hash = "3f786850e387550fdab836ed7e6dc881de23001b";
        let masked = without_random_words(&format!("deploy {hash} Zq7Lm2Xw9Rt4Vb6Nc8Kd AbstractSingletonFactoryBean"));
        assert_eq!(masked, format!("deploy {hash} [REDACTED:random] AbstractSingletonFactoryBean"));
    }

    #[test]
    fn account_names_leave_home_paths() {
        assert_eq!(redact("cp /Users/sam/a.txt '/home/sam/b'"), "cp ~/a.txt '~/b'");
    }
}
