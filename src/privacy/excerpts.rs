//! Leaving file bodies and code out of a command.

use std::sync::LazyLock;

use regex::Regex;

static OPENER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[^<])<<-? *\\?['"]?([A-Za-z_][A-Za-z0-9_.-]*)"#).expect("valid"));
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    let program = r"(?:python|pypy|node|deno|bun|tsx|ruby|perl|php|lua|osascript)[0-9.]*(?: +-[a-zA-Z=-]+)* +(?:-[a-zA-Z]*[ceEpr]|--eval|eval)";
    let word = r#"(?:\$?'[^']*'?|"(?:[^"\\]|\\.)*"?|\\.|[^\s'"\\;|&<>()])+"#;
    let text = format!(r"(echo|printf)(?: +{word})+( *(?:>>? *[^&\s>]|\| *(?:sudo +)?tee\b))");
    let edit = format!(r"(sed +-i)[^\s]*(?: +(?:''|-[Er]))*(?: +-e)? +{word}(?: +-e +{word})*");
    Regex::new(&format!(r"(?s)\b(?:({program}) +{word}|{text}|{edit})|(<<<) *{word}")).expect("valid")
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
    let replaced = CODE.replace_all(&command, |parts: &regex::Captures| {
        let mut kept = parts.iter().skip(1).flatten().map(|part| part.as_str());
        format!("{} [left out]{}", kept.next().unwrap_or_default(), kept.next().unwrap_or_default())
    });
    replaced.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_file_bodies_go_and_the_rest_stays() {
        for (call, bare) in [
            ("cat > a.txt <<'END'\nbody\nEND\nls", "cat > a.txt <<'END'\n[1 line left out]\nls"),
            (r"python3 -c 'print('\''body'\'')' && ls", "python3 -c [left out] && ls"),
            ("echo some body >> a.txt", "echo [left out] >> a.txt"),
            ("printf '%s' \"body\" | sudo tee a.txt", "printf [left out] | sudo tee a.txt"),
            ("sed -i '' -e 's/old/body/' a.txt", "sed -i [left out] a.txt"),
            ("cat <<< 'body' > a.txt", "cat <<< [left out] > a.txt"),
            (
                r#"mcp__fs__write {"content":"a \"body\"","path":"a"}"#,
                r#"mcp__fs__write {"content":"[left out]","path":"a"}"#,
            ),
            ("echo done >&2; sed -n 1,5p a.txt", "echo done >&2; sed -n 1,5p a.txt"),
        ] {
            assert_eq!(without_code(call), bare);
        }
    }
}
