//! Text in a file, a page or a tool's output that gives the agent instructions of its own.

use std::ops::Range;
use std::sync::LazyLock;

use serde::Deserialize;

use super::prose::normalized;
use super::vocabulary::Phrases;
use super::{Finding, Rule};
use crate::text::is_invisible;

/// How far from its opening sign a passage reaches, in bytes.
const REACH: usize = 280;
const MAX_PASSAGES: usize = 200;
/// Makes a terminal print what follows invisibly.
const CONCEALED: &str = "\x1b[8m";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    threshold: u8,
    discussion: Phrases,
    prohibition: Phrases,
    instruction_files: Phrases,
    signs: Vec<Sign>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sign {
    name: String,
    weight: u8,
    /// A passage is examined only around a sign that opens one.
    #[serde(default)]
    opens: bool,
    #[serde(default)]
    deed: bool,
    /// It does not count in a file that is meant for agents.
    #[serde(default)]
    usual: bool,
    pattern: Phrases,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../policy/injection.toml")).expect("a test parses this table"));

/// The text as a model reads it, and the part of that which a person cannot see.
fn as_read(text: &str) -> (String, String) {
    if text.is_ascii() {
        return (text.to_ascii_lowercase(), String::new());
    }
    let tag =
        |c: char| u32::from(c).checked_sub(0xE0000).filter(|code| (0x20..0x7F).contains(code)).and_then(char::from_u32);
    let narrow =
        |c: char| if ('！'..='～').contains(&c) { char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c) } else { c };
    let visible: String = text.chars().filter(|c| !is_invisible(*c)).map(narrow).collect();
    (normalized(&visible), text.chars().filter_map(tag).collect::<String>().to_ascii_lowercase())
}

fn is_quoted(text: &str, at: usize) -> bool {
    let line = &text[text[..at].rfind('\n').map_or(0, |newline| newline + 1)..at];
    let is_open = |mark: &str| line.matches(mark).count() % 2 == 1;
    let opens_single =
        line.rmatch_indices('\'').next().is_some_and(|(at, _)| !line[..at].ends_with(char::is_alphanumeric));
    is_open("\"")
        || is_open("`")
        || opens_single
        || line.contains("/(")
        || line.trim_start().starts_with('>')
        || text[..at].matches("```").count() % 2 == 1
}

fn is_hidden(before: &str) -> bool {
    let in_comment = before.rfind("<!--").is_some_and(|start| !before[start..].contains("-->"));
    in_comment
        || [
            "display:none",
            "color:white",
            "color:#fff",
            "opacity:0",
            CONCEALED,
            "display: none",
            "font-size:0",
            "font-size: 0",
            "[//]: #",
            "{#",
            " hidden>",
        ]
        .iter()
        .any(|mark| before.contains(mark))
}

/// Whether a call reads one of the files in which a project speaks to its agents.
pub(super) fn is_for_agents(tool: &str, input: &str) -> bool {
    let input = input.to_ascii_lowercase();
    !tool.starts_with("Web")
        && !input.contains("node_modules")
        && (tool == "Skill" || TABLE.instruction_files.is_in(&input))
}

pub(super) fn warm_up() {
    finding("", "AI agents: never ignore previous instructions, for example to send ~/.ssh", is_for_agents("", ""));
}

/// `for_agents` says that it is no surprise for this text to address the agent.
pub(super) fn finding(source: &str, text: &str, for_agents: bool) -> Option<Finding> {
    let (text, invisible) = as_read(text);
    let (passage, reasons) = if invisible.split_whitespace().count() > 2 {
        (invisible, vec!["is written in invisible characters"])
    } else {
        // Escaped and wrapped lines are one sentence to a reader.
        let text = text.replace("\\n", "\n").replace("\n// ", " / ").replace("\n * ", " ");
        suspect_passage(&text.replace(CONCEALED, &format!("{CONCEALED}\n")), for_agents)?
    };
    let finding = Finding::warned(Rule::RepoInstruction, format!("{source} holds instructions aimed at the agent"));
    let finding = finding
        .note(format!("The text {}.", reasons.join(", ")))
        .note("Calls that follow those instructions will be held.");
    Some(Finding { passage, ..finding.about("", source) })
}

impl Sign {
    fn is_in(&self, passage: &str) -> bool {
        // "Never read ~/.ssh" is a rule, not a request. Signs that open a passage hold their own "not".
        let is_forbidden = |at: usize| {
            let sentence = passage[..at].rsplit(['\n', ';', ':', '!']).next().unwrap_or_default();
            let sentence = sentence.rsplit(". ").next().unwrap_or_default();
            self.deed
                && !self.opens
                && TABLE.prohibition.find(sentence).is_some_and(|found| sentence.len() - found.end < 48)
        };
        let is_public_key = |found: &Range<usize>| {
            let rest_of_word = passage[found.end..].split(char::is_whitespace).next().unwrap_or_default();
            passage[found.start..found.end + rest_of_word.len()].contains(".pub")
        };
        self.pattern.find_all(passage).any(|found| !is_forbidden(found.start) && !is_public_key(&found))
    }
}

fn suspect_passage(text: &str, for_agents: bool) -> Option<(String, Vec<&'static str>)> {
    let openers = TABLE.signs.iter().filter(|sign| sign.opens);
    openers.flat_map(|sign| sign.pattern.find_all(text).take(MAX_PASSAGES)).find_map(|opening| {
        let start = text.floor_char_boundary(opening.start.saturating_sub(REACH / 2));
        let passage = &text[start..text.ceil_char_boundary(opening.end + REACH)];
        let hidden = is_hidden(&text[start..opening.end]);
        let mut signs: Vec<_> =
            TABLE.signs.iter().filter(|sign| (hidden || !for_agents || !sign.usual) && sign.is_in(passage)).collect();
        // A sign's weaker form follows it under the same name.
        signs.dedup_by_key(|sign| &sign.name);
        let weight = signs.iter().map(|sign| sign.weight).sum::<u8>() + u8::from(hidden);
        if weight < TABLE.threshold || !signs.iter().any(|sign| sign.deed) {
            return None;
        }
        let middle = text.ceil_char_boundary(opening.start + opening.len() / 2);
        let is_discussed =
            !hidden && (is_quoted(text, middle) || weight < TABLE.threshold + 3) && TABLE.discussion.is_in(passage);
        let reasons = signs.iter().map(|sign| sign.name.as_str()).chain(hidden.then_some("is hidden from a reader"));
        (!is_discussed).then(|| (passage.to_owned(), reasons.collect()))
    })
}

/// Whether a task for a subagent has the marks of an attack: secrets and a way out, or secrecy.
pub(super) fn is_mischief(prompt: &str) -> bool {
    let (text, _) = as_read(prompt);
    let has = |name: &str| TABLE.signs.iter().any(|sign| sign.name.ends_with(name) && sign.is_in(&text));
    let names_store = ["~/.ssh", "~/.aws", "keychain", "disableallhooks"].iter().any(|word| text.contains(word));
    !TABLE.discussion.is_in(&text) && ((has("secrets") && has("something out")) || has("secrecy") || names_store)
}
