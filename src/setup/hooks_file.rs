//! TraceRook's entries in a host's JSON file, added and removed without changing any other byte.
//! The parser gives the places; each edit is one splice that the opposite edit undoes.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use crate::files;
use crate::host::config::{is_ours, our_groups};
use crate::root::Root;

const BOM: char = '\u{FEFF}';

/// An object or an array in the text.
struct Container {
    span: Range<usize>,
    items: Vec<Range<usize>>,
    keys: Vec<String>,
}

fn container(json: &str, path: &[&str]) -> Option<Container> {
    let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default()).ok()?;
    let node = path.iter().try_fold(parsed.value.as_ref()?, |node, step| match node {
        // The last of two equal keys is the one that a host reads.
        Node::Object(object) => {
            object.properties.iter().rfind(|property| property.name.as_str() == *step).map(|property| &property.value)
        }
        Node::Array(array) => array.elements.get(step.parse::<usize>().ok()?),
        _ => None,
    })?;
    let (items, keys) = match node {
        Node::Object(object) => {
            object.properties.iter().map(|item| (item.start()..item.end(), item.name.as_str().to_owned())).unzip()
        }
        Node::Array(array) => (array.elements.iter().map(|item| item.start()..item.end()).collect(), Vec::new()),
        _ => return None,
    };
    Some(Container { span: node.start()..node.end(), items, keys })
}

struct Document {
    json: String,
    newline: &'static str,
    /// `None` for a file on one line.
    indent: Option<String>,
}

impl Document {
    fn new(text: &str) -> Self {
        let json = if text.trim().is_empty() { "{}\n" } else { text }.to_owned();
        let is_empty = container(&json, &[]).is_none_or(|top| top.items.is_empty());
        let indented = json
            .trim()
            .lines()
            .skip(1)
            .map(|line| &line[..line.len() - line.trim_start().len()])
            .find(|indent| !indent.is_empty());
        let indent = indented.or((is_empty || json.trim().contains('\n')).then_some("  ")).map(str::to_owned);
        Self { newline: if json.contains("\r\n") { "\r\n" } else { "\n" }, indent, json }
    }

    fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// What starts a line at this depth.
    fn margin(&self, depth: usize) -> String {
        self.indent.as_ref().map(|indent| format!("{}{}", self.newline, indent.repeat(depth))).unwrap_or_default()
    }

    fn rendered(&self, value: &Value, depth: usize) -> String {
        let Some(indent) = &self.indent else { return value.to_string() };
        let mut bytes = Vec::new();
        let _ = value.serialize(&mut serde_json::Serializer::with_formatter(
            &mut bytes,
            PrettyFormatter::with_indent(indent.as_bytes()),
        ));
        String::from_utf8_lossy(&bytes).replace('\n', &self.margin(depth))
    }

    fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Option<()> {
        let Container { span, items, .. } = container(&self.json, path)?;
        let depth = path.len() + 1;
        let label = key
            .map(|key| format!("{}:{}", json!(key), if self.indent.is_some() { " " } else { "" }))
            .unwrap_or_default();
        let item = format!("{}{label}{}", self.margin(depth), self.rendered(value, depth));
        match items.last() {
            Some(last) => self.json.insert_str(last.end, &format!(",{item}")),
            None => self.json.insert_str(
                span.start + 1,
                &(item + &if span.len() == 2 { self.margin(depth - 1) } else { String::new() }),
            ),
        }
        Some(())
    }

    /// `original` says what an emptied container held between its brackets.
    fn remove(&mut self, path: &[&str], index: usize, original: &str) -> Option<()> {
        let Container { span, items, .. } = container(&self.json, path)?;
        let was_empty = container(original, path).filter(|before| before.items.is_empty());
        match (index.checked_sub(1), items.get(index + 1)) {
            (Some(previous), _) => self.json.replace_range(items[previous].end..items.get(index)?.end, ""),
            (None, Some(next)) => self.json.replace_range(items[0].start..next.start, ""),
            (None, None) => {
                let inside = was_empty.map_or("", |before| &original[before.span.start + 1..before.span.end - 1]);
                self.json.replace_range(span.start + 1..span.end - 1, inside);
            }
        }
        Some(())
    }

    /// Removes a container that is empty and was not there before.
    fn prune(&mut self, path: &[&str], original: &str) -> Option<()> {
        let (key, parent) = path.split_last()?;
        (container(&self.json, path)?.items.is_empty() && container(original, path).is_none()).then_some(())?;
        self.remove(parent, container(&self.json, parent)?.keys.iter().rposition(|own| own == key)?, original)
    }

    /// The group and the place in it of the last hook of ours under an event.
    fn ours(&self, event: &str) -> Option<(usize, usize, usize)> {
        let groups = self.value()["hooks"][event].as_array()?.clone();
        groups.iter().enumerate().rev().find_map(|(at, group)| {
            let hooks = group["hooks"].as_array()?;
            Some((at, hooks.iter().rposition(is_ours)?, hooks.len()))
        })
    }

    fn remove_ours(&mut self, event: &str, original: &str) -> Option<()> {
        match self.ours(event)? {
            (group, _, 1) => self.remove(&["hooks", event], group, original),
            (group, hook, _) => self.remove(&["hooks", event, &group.to_string(), "hooks"], hook, original),
        }
    }

    fn put(&mut self, event: &str, group: &Value) -> Option<()> {
        let settings = self.value();
        match (our_groups(&settings, event).collect::<Vec<_>>().as_slice(), self.ours(event)) {
            ([only], _) if *only == group => return Some(()),
            // In place, because Codex trusts the groups after it by their position.
            ([_], Some((at, _, 1))) => {
                let span = container(&self.json, &["hooks", event])?.items.get(at)?.clone();
                self.json.replace_range(span, &self.rendered(group, 3));
                return Some(());
            }
            _ => while self.remove_ours(event, "").is_some() {},
        }
        match (settings.get("hooks"), settings["hooks"].get(event)) {
            (None, _) => self.append(&[], Some("hooks"), &json!({ event: [group] })),
            (Some(Value::Object(_)), None) => self.append(&["hooks"], Some(event), &json!([group])),
            (_, Some(Value::Array(_))) => self.append(&["hooks", event], None, group),
            _ => None,
        }
    }
}

fn opened(text: &str) -> Result<(&str, Document)> {
    let json = text.trim_start_matches(BOM);
    let document = Document::new(json);
    match serde_json::from_str::<Value>(&document.json) {
        Ok(value) => ensure!(value.is_object(), "does not hold a JSON object"),
        Err(error) => bail!("is not valid JSON (line {}, column {})", error.line(), error.column()),
    }
    Ok((&text[..text.len() - json.len()], document))
}

/// `text` with one group of ours under each event.
pub fn with_entries(text: &str, entries: &[(&str, Value)]) -> Result<String> {
    let (mark, mut document) = opened(text)?;
    for (event, group) in entries {
        document.put(event, group).with_context(|| format!("has a `hooks` or `hooks.{event}` of the wrong type"))?;
    }
    Ok(format!("{mark}{}", document.json))
}

/// `text` without our hooks, and without the containers that were made for them. `original` is the
/// file before the first install, and `None` on either side is no file.
pub fn without_entries(text: &str, original: Option<&str>) -> Result<Option<String>> {
    let (mark, mut document) = opened(text)?;
    let before = original.unwrap_or_default().trim_start_matches(BOM);
    let events: Vec<_> =
        document.value()["hooks"].as_object().into_iter().flat_map(|events| events.keys().cloned()).collect();
    let events: Vec<_> = events.iter().filter(|event| document.ours(event).is_some()).collect();
    if events.is_empty() {
        return Ok(Some(text.into()));
    }
    for event in events {
        while document.remove_ours(event, before).is_some() {}
        document.prune(&["hooks", event], before);
    }
    document.prune(&["hooks"], before);
    let is_bare = document.value() == json!({}) && before.trim().is_empty();
    Ok(if is_bare { original.map(str::to_owned) } else { Some(format!("{mark}{}", document.json)) })
}

/// A change to one file, which the user sees before it is made. `None` is no file.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl FileChange {
    pub fn new(root: &Root, path: &Path, change: impl FnOnce(&str) -> Result<Option<String>>) -> Result<Self> {
        let shown = root.shown(path);
        let before = super::read_optional(path)
            .map_err(|error| anyhow::anyhow!("{shown} cannot be read: {error}. Nothing was changed"))?;
        let after = change(before.as_deref().unwrap_or_default())
            .map_err(|error| anyhow::anyhow!("{shown} {error}. Nothing was changed"))?;
        let change =
            Self { path: path.into(), after: after.filter(|after| before.is_some() || !after.is_empty()), before };
        let is_read_only = fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o200 == 0);
        ensure!(
            !is_read_only || change.is_empty(),
            "{shown} is read-only. Make it writable and try again. Nothing was changed"
        );
        Ok(change)
    }

    pub fn is_empty(&self) -> bool {
        self.before == self.after
    }

    /// The user's own lines appear as context, so they are redacted.
    pub fn diff(&self, root: &Root) -> Vec<String> {
        let (before, after) = (self.before.as_deref().unwrap_or_default(), self.after.as_deref().unwrap_or_default());
        let name = root.shown(&self.path);
        let diff = similar::TextDiff::from_lines(before, after)
            .unified_diff()
            .context_radius(2)
            .header(&name, &name)
            .to_string();
        let line =
            |line: &str| crate::text::visible(&crate::privacy::Redacted::new(&line.replace('\t', "    ")).to_string());
        diff.lines().map(line).collect()
    }

    /// Keeps a copy of the file as it was, and returns where.
    pub fn back_up(&self, root: &Root, label: &str) -> Result<Option<PathBuf>> {
        let Some(before) = &self.before else { return Ok(None) };
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let backup =
            root.backups().join(format!("{label}-{}-{name}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ")));
        files::replace(&backup, before.as_bytes(), 0o600)
            .with_context(|| format!("cannot write the backup {}", backup.display()))?;
        Ok(Some(backup))
    }

    pub fn ensure_current(&self, root: &Root) -> Result<()> {
        let is_current = super::read_optional(&self.path).is_ok_and(|now| now == self.before);
        ensure!(
            is_current,
            "{} changed while you were looking, and is left alone. Run the command again",
            root.shown(&self.path)
        );
        Ok(())
    }

    pub fn apply(&self, root: &Root) -> Result<()> {
        self.ensure_current(root)?;
        let target = files::link_target(&self.path);
        let written = match &self.after {
            _ if self.is_empty() => Ok(()),
            None => files::remove(&target),
            Some(after) => {
                let folder =
                    fs::DirBuilder::new().recursive(true).mode(0o700).create(target.parent().unwrap_or(Path::new("/")));
                folder.and_then(|()| files::replace(&target, after.as_bytes(), 0o600))
            }
        };
        written.with_context(|| format!("cannot write {}", root.shown(&self.path)))
    }
}
