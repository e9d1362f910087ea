//! Leaving file bodies and code out of a command.

use std::sync::LazyLock;

use regex::Regex;

static OPENER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[^<])<<-? *\\?['"]?([A-Za-z_][A-Za-z0-9_.-]*)"#).expect("valid"));
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    let program = r"(?:python|pypy|node|deno|bun|tsx|ruby|perl|php|lua|osascript)[0-9.]*(?: +-[a-zA-Z=-]+)* +(?:-[a-zA-Z]*[ceEpr]|--eval|eval)";
    Regex::new(&format!(r#"(?s)({program}|(?:echo|printf)(?: +-[a-z]+)*) +(?:'[^']*'?|"(?:[^"\\]|\\.)*"?)((?: +(?:'[^']*'|"(?:[^"\\]|\\.)*"))* *>)?"#)).expect("valid")
});

static BODY: LazyLock<Regex> = LazyLock::new(|| {
    let names =
        "contents?|body|text|data|code|script|source|patch|diff|file_?text|(?:old|new)_?(?:str|string|text|source)";
    Regex::new(&format!(r#"(?s-u)("(?i:{names})":)"(?u:[^"\\]|\\.)*"?"#)).expect("valid")
});

/// A call without the bodies of its here-documents, or those among an MCP tool's arguments.
pub fn without_documents(command: &str) -> String {
    if command.starts_with("mcp__") {
        return BODY.replace_all(command, r#"$1"[left out]""#).into_owned();
    }
    if !command.contains("<<") {
        return command.to_owned();
    }
    let mut kept = Vec::new();
    let mut lines = command.lines();
    while let Some(line) = lines.next() {
        kept.push(line.to_owned());
        for opener in OPENER.captures_iter(line) {
            let left_out = lines.by_ref().take_while(|line| line.trim() != &opener[1]).count();
            kept.push(format!("[{} left out]", crate::effect::count(left_out, "line")));
        }
    }
    kept.join("\n")
}

/// A command without here-documents, inline code, or text that it writes into a file.
pub fn without_code(command: &str) -> String {
    let command = without_documents(command);
    let replaced = CODE.replace_all(&command, |parts: &regex::Captures| match (&parts[1], parts.get(2)) {
        (program, None) if program.starts_with("echo") || program.starts_with("printf") => parts[0].to_owned(),
        (program, redirect) => format!("{program} [left out]{}", if redirect.is_some() { " >" } else { "" }),
    });
    replaced.into_owned()
}
