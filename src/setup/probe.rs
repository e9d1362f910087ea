//! Facts that only a host can give, which take it up to a second. Each answer is kept until one of
//! the files that it depends on changes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::files;
use crate::host::launch::{CodexHook, Launch};
use crate::root::Root;

fn remembered<T: Serialize + DeserializeOwned>(
    root: &Root,
    question: &str,
    stamp: String,
    ask: impl FnOnce() -> T,
) -> T {
    let path = root.data("hosts.json");
    let mut answers: BTreeMap<String, (String, Value)> = files::read_json(&path).unwrap_or_default();
    let known = answers.remove(question).filter(|(own, _)| *own == stamp);
    known.and_then(|(_, answer)| serde_json::from_value(answer).ok()).unwrap_or_else(|| {
        let answer = ask();
        // A host that did not answer is asked again next time.
        if let Some(value) = serde_json::to_value(&answer).ok().filter(|value| !value.is_null()) {
            answers.insert(question.into(), (stamp, value));
            let _ = files::write_json(&path, &answers);
        }
        answer
    })
}

pub fn version(root: &Root, launch: &Launch) -> Option<String> {
    remembered(root, &format!("{} version", launch.host.id()), files::stamp(&launch.program), || launch.version())
}

/// TraceRook's hooks as Codex sees them, in a project or outside any.
pub fn codex_hooks(root: &Root, launch: &Launch, project: Option<&Path>) -> Option<Vec<CodexHook>> {
    let mut inputs = vec![launch.folder.join("hooks.json"), launch.folder.join("config.toml")];
    inputs.extend(project.into_iter().flat_map(|project| launch.host.project_settings(project)));
    let content = inputs.iter().fold(Sha256::new(), |hash, path| {
        hash.chain_update(path.as_os_str().as_encoded_bytes()).chain_update(fs::read(path).unwrap_or_default())
    });
    let stamp = format!("{} {}", files::stamp(&launch.program), hex::encode(content.finalize()));
    remembered(root, if project.is_some() { "codex project hooks" } else { "codex hooks" }, stamp, || {
        let hooks = launch.codex_hooks(project).ok()?.into_iter();
        Some(
            hooks
                .filter(|hook| crate::host::config::is_ours(&serde_json::json!({ "command": hook.command })))
                .collect(),
        )
    })
}
