//! What TraceRook knows about programs, paths and words: the tables in `policy/`, and the user's own.

mod schema;
mod user;

pub use schema::{Act, Model, Output, PathKind, Program, Selector, Use};
pub use user::UserPolicy;

include!(concat!(env!("OUT_DIR"), "/policy.rs"));

#[derive(Debug, Clone, Copy)]
pub struct PathRule<'a> {
    pub kind: PathKind,
    pub pattern: &'a str,
    pub label: &'a str,
    pub services: &'a str,
}

pub fn paths() -> &'static [PathRule<'static>] {
    PATHS
}

fn text([start, end]: [u32; 2]) -> &'static str {
    &PROGRAM_TEXT[start as usize..end as usize]
}

pub fn program(name: &str) -> Option<Program> {
    let found = PROGRAM_INDEX.binary_search_by(|[key, _]| text(*key).cmp(name)).ok()?;
    Some(serde_json::from_str(text(PROGRAM_INDEX[found][1])).expect("the build checked this entry"))
}

pub fn program_names() -> impl Iterator<Item = &'static str> {
    PROGRAM_INDEX.iter().map(|[key, _]| text(*key))
}

/// A list from `policy/words.toml`.
#[derive(Debug, Clone, Copy)]
pub struct Words(&'static str);

impl Words {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub fn has(self, word: &str) -> bool {
        self.iter().any(|pattern| wildcard(pattern, word))
    }

    /// For a list of `key=value` pairs: the value of the first key that matches.
    pub fn get(self, word: &str) -> Option<&'static str> {
        self.iter().filter_map(|pair| pair.split_once('=')).find(|(key, _)| wildcard(key, word)).map(|(_, value)| value)
    }
}

/// Matches with `*` alone and without ASCII case, as the usual Mac volume does. It allocates
/// nothing, because every path of every call meets the whole table.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t, mut retry) = (0, 0, None);
    while t < text.len() {
        match pattern.get(p) {
            Some(b'*') => {
                p += 1;
                retry = Some((p, t));
            }
            Some(byte) if byte.eq_ignore_ascii_case(&text[t]) => (p, t) = (p + 1, t + 1),
            _ => {
                let Some((after_star, start)) = retry else { return false };
                (p, t) = (after_star, start + 1);
                retry = Some((p, t));
            }
        }
    }
    pattern[p..].iter().all(|&byte| byte == b'*')
}

/// The lower-case words of an identifier: `deleteDB_cluster` has `delete`, `db` and `cluster`.
pub fn name_parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub fn is_secret_name(variable: &str) -> bool {
    words::SECRET_VARIABLES.has(variable) && !words::HARMLESS_VARIABLES.has(variable)
}
