//! Reading a prompt: what it asks for, and what it forbids. When in doubt it asks for nothing.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::names::{command_word, is_identifier, names_in};
use super::prose::{clauses, normalized, own_words, sentences};
use super::vocabulary::{Topic, VOCABULARY};
use crate::privacy::{Digest, Key};

/// A request or a limit sits near the start or the end; the middle of a long prompt is pasted.
const MAX_READ: usize = 6000;
const MAX_CLAUSES: usize = 120;
const MAX_NAMES: usize = 24;

/// One thing asked for or forbidden, and what it is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clause {
    pub topic: Topic,
    pub facets: BTreeSet<String>,
    /// The words that pick out a target.
    pub names: Vec<Digest>,
    /// Those among them that can only be a path, a branch or the like.
    pub identifiers: Vec<Digest>,
    pub numbers: Vec<Digest>,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub requests: Vec<Clause>,
    pub limits: Vec<Clause>,
    /// What the text speaks of, outside its prohibitions.
    pub mentions: Vec<String>,
    /// The part of that which it does not merely ask to look at.
    pub workplaces: Vec<String>,
    pub facets: BTreeSet<String>,
    pub agrees: bool,
    pub declines: bool,
    pub retries: bool,
    pub withdraws: bool,
    pub only_asks: bool,
}

impl Clause {
    fn new(topic: Topic, object: &str, key: &Key) -> Self {
        let mut clause =
            Self { topic, facets: BTreeSet::new(), names: Vec::new(), identifiers: Vec::new(), numbers: Vec::new() };
        clause.add(object, key);
        clause
    }

    fn add(&mut self, object: &str, key: &Key) {
        self.facets.extend(VOCABULARY.facets_in(object));
        self.add_names(object, key);
    }

    fn add_names(&mut self, object: &str, key: &Key) {
        for word in VOCABULARY
            .without_kinds(object)
            .split_whitespace()
            .filter(|word| !VOCABULARY.is_stop_word(word))
            .take(MAX_NAMES)
        {
            let names = names_in(word).into_iter().map(|name| key.digest(&name));
            match word.trim_start_matches('#') {
                number if number.parse::<u32>().is_ok() => self.numbers.extend(names),
                _ if word.starts_with('-') => {}
                _ if is_identifier(word) => {
                    self.identifiers.extend(names.clone());
                    self.names.extend(names);
                }
                _ => self.names.extend(names),
            }
        }
    }

    pub fn has(&self, facet: &str) -> bool {
        self.facets.contains(facet)
    }
}

fn is_filler(text: &str) -> bool {
    let grammar = &VOCABULARY.grammar;
    text.trim_start_matches("but ").split([' ', '-', ',']).all(|word| {
        word.is_empty()
            || word == "i"
            || word == "think"
            || word == "ahead"
            || grammar.filler.find_all(word).any(|found| found.len() == word.len())
    })
}

/// The topics that a clause asks for, each with the words that say what about.
fn requested(clause: &str, by_agent: bool) -> Vec<(Topic, &str)> {
    let grammar = &VOCABULARY.grammar;
    let leads_up = |before: &str| {
        let leads = grammar.lead.find_all(before).chain(grammar.offer.find_all(before).filter(|_| by_agent));
        // Chinese, Japanese and Korean put a borrowed verb anywhere.
        clause.contains(|c| c >= '\u{2E80}')
            || is_filler(before)
            || leads.into_iter().any(|lead| is_filler(&before[lead.end..]))
    };
    let mut found = Vec::new();
    for (&topic, words) in &VOCABULARY.topics {
        let is_request = |verb: &std::ops::Range<usize>| {
            let after = &clause[verb.end..];
            let is_noun = (topic.expires() || topic == Topic::Push)
                && topic != Topic::Destroy
                && topic != Topic::ForcePush
                && grammar.not_a_verb.starts(after.trim_start());
            let is_part_of_name = after.starts_with(['.', '_', '-', '/']) || clause[..verb.start].ends_with("the ");
            // "Run the deploy script" asks for a deployment, though "deploy" is no verb there.
            let is_run = matches!(topic, Topic::Deploy | Topic::Publish)
                && !after.contains("dry")
                && !after.contains("test")
                && ["run ", "execute "].iter().any(|run| {
                    clause[..verb.start]
                        .split_once(run)
                        .is_some_and(|(before, between)| between.split(' ').count() < 4 && leads_up(before))
                });
            let means_other = words.unless.as_ref().is_some_and(|words| words.starts(after.trim_start()));
            is_run || (leads_up(&clause[..verb.start]) && !means_other && !is_noun && !is_part_of_name)
        };
        if let Some(verb) = words.verbs.find_all(clause).find(is_request) {
            // A phrase such as "push the image" holds its own object.
            found.push((
                topic,
                &clause[verb.start
                    + clause[verb.clone()]
                        .find(' ')
                        .filter(|_| topic != Topic::Destroy)
                        .unwrap_or(if topic == Topic::Destroy { 0 } else { verb.len() })..],
            ));
        } else if words.anywhere.as_ref().is_some_and(|words| words.is_in(clause)) {
            found.push((topic, clause));
        }
    }
    found
}

/// The spellings that an inflected English verb may have had: `merging` gives `merge` among them.
fn stems(word: &str) -> Vec<String> {
    match word.strip_suffix("ing").or_else(|| word.strip_suffix("es")).or_else(|| word.strip_suffix('s')) {
        Some(stem) if stem.len() > 2 && stem.is_ascii() => {
            vec![stem.into(), format!("{stem}e"), stem[..stem.len() - 1].into()]
        }
        _ => Vec::new(),
    }
}

/// "Would you mind merging it" asks what "would you mind merge it" would.
fn without_gerund(clause: &str) -> String {
    let gerund = ["mind ", "try ", "start ", "ahead with ", "proceed with "]
        .iter()
        .find_map(|lead| clause.split_once(lead)?.1.split(' ').next().filter(|word| word.ends_with("ing")));
    let is_verb = |stem: &String| VOCABULARY.topics.values().any(|words| words.verbs.starts(stem));
    gerund
        .and_then(|word| Some(clause.replacen(word, &stems(word).into_iter().find(is_verb)?, 1)))
        .unwrap_or_else(|| clause.to_owned())
}

/// The topics that the words after a negation forbid.
fn forbidden(negated: &str) -> Vec<Topic> {
    let (first, rest) = negated.trim().split_once(' ').unwrap_or((negated.trim(), ""));
    let text = stems(first).iter().fold(format!("{first} {rest}"), |text, stem| format!("{text} or {stem} {rest}"));
    let follows_negation = |before: &str| {
        before.trim_end().ends_with(" or")
            || is_filler(&before.replace("ever", "").replace("want", "").replace("any", ""))
    };
    let topics = VOCABULARY.topics.iter().filter(|(_, words)| {
        let means_other = |after: &str| words.unless.as_ref().is_some_and(|words| words.starts(after.trim_start()));
        words.verbs.find_all(&text).any(|verb| follows_negation(&text[..verb.start]) && !means_other(&text[verb.end..]))
            || words.anywhere.as_ref().is_some_and(|words| words.is_in(&text))
    });
    let mut topics: Vec<_> = topics.map(|(topic, _)| *topic).collect();
    // The narrower verb is the one that was meant.
    if topics.contains(&Topic::ForcePush) {
        topics.retain(|topic| *topic != Topic::Push);
    }
    if topics.contains(&Topic::Push) {
        topics.retain(|topic| *topic != Topic::Send);
    }
    topics
}

fn without_verbs(object: &str, topics: &[Topic]) -> String {
    let is_verb = |word: &&str| {
        topics.iter().filter_map(|topic| VOCABULARY.topics.get(topic)).any(|words| {
            [Some(&words.verbs), words.anywhere.as_ref()]
                .into_iter()
                .flatten()
                .any(|verbs| verbs.find(word) == Some(0..word.len()))
        })
    };
    object.split(' ').filter(|word| !is_verb(word)).collect::<Vec<_>>().join(" ")
}

struct Reader<'a> {
    key: &'a Key,
    by_agent: bool,
    reading: Reading,
    /// What "it" would mean.
    antecedent: String,
}

impl Reader<'_> {
    fn sentence(&mut self, sentence: &str) {
        let grammar = &VOCABULARY.grammar;
        let parts = clauses(sentence);
        let (mut is_aside, mut negates, mut open) = (false, false, 0..0);
        for (index, clause) in parts.iter().enumerate().take(MAX_CLAUSES) {
            let opening = clause
                .split(' ')
                .skip_while(|word| grammar.weak_yes.starts(word) || matches!(*word, "so" | "also" | "but" | "oh"))
                .collect::<Vec<_>>()
                .join(" ");
            let asks = grammar.question.starts(&opening) || grammar.question_anywhere.is_in(clause);
            is_aside = (is_aside && !grammar.lead.is_in(clause))
                || (!self.by_agent && (asks || grammar.not_for_agent.is_in(clause)));
            self.reading.only_asks &= asks || sentence.ends_with('?') && !grammar.lead.is_in(sentence);
            self.reading.withdraws |=
                grammar.withdrawal.starts(opening.trim_start_matches("actually ").trim_start_matches("no "))
                    && !opening.starts_with("wait for")
                    && !opening.starts_with("stop the");
            // In "don't commit, push or deploy" the negation reaches the end of the list.
            let in_list = negates
                && parts[index..].iter().any(|part| part.contains(" or ") || part.starts_with("or "))
                && !grammar.narrowing.starts(clause);
            negates = !asks && self.limit(clause, in_list);
            if negates {
                open = 0..0;
                continue;
            }
            let names: Vec<_> = clause
                .split(' ')
                .filter(|word| !VOCABULARY.is_stop_word(word))
                .flat_map(super::names::mentions_in)
                .collect();
            let plain = without_gerund(clause);
            let requests = requested(&plain, self.by_agent);
            if requests.is_empty() || requests.iter().any(|(topic, _)| *topic != Topic::Read) {
                self.reading.workplaces.extend(names.clone());
            }
            self.reading.mentions.extend(names);
            self.reading
                .facets
                .extend(VOCABULARY.facets_in(clause).into_iter().filter(|facet| facet.starts_with("thing.")));
            let start = self.reading.requests.len();
            for (topic, object) in requests.iter().filter(|(topic, _)| !is_aside || *topic == Topic::Read) {
                self.request(*topic, object, clause);
            }
            if !requests.is_empty() {
                open = start..self.reading.requests.len();
            } else if grammar.continuation.starts(clause) || !clause.contains(' ') {
                self.reading.requests[open.clone()].iter_mut().for_each(|request| request.add(clause, self.key));
            }
            self.antecedent = format!(
                "{} {clause}",
                &self.antecedent[self.antecedent.ceil_char_boundary(self.antecedent.len().saturating_sub(120))..]
            );
            // In "write a script to build and deploy", what follows is the script's job.
            is_aside |= grammar.about.is_in(clause);
        }
    }

    fn request(&mut self, topic: Topic, object: &str, clause: &str) {
        let mut request = Clause::new(topic, "", self.key);
        request.facets = VOCABULARY.facets_in(clause);
        request.add_names(&without_verbs(object, &[topic]), self.key);
        let first = without_verbs(object, &[topic]).split_whitespace().next().map(str::to_owned).unwrap_or_default();
        let pronoun = &VOCABULARY.grammar.pronoun;
        if (request.names.is_empty() && pronoun.is_in(object))
            || matches!(first.as_str(), "it" | "them")
            || object.ends_with("the original")
        {
            let identifiers: Vec<_> = self.antecedent.split(' ').filter(|word| is_identifier(word)).collect();
            let meant = if identifiers.is_empty() && topic == Topic::Destroy {
                self.antecedent.clone()
            } else {
                identifiers.join(" ")
            };
            request.add_names(&meant, self.key);
            let kinds = VOCABULARY.facets_in(&self.antecedent).into_iter();
            request.facets.extend(kinds.filter(|facet| facet.starts_with("kind.") || facet.starts_with("thing.")));
        }
        if topic == Topic::Run {
            request.names =
                object.split([' ', '=']).take(MAX_NAMES).map(|word| self.key.digest(&command_word(word))).collect();
        }
        self.reading.requests.push(request);
    }

    /// "Don't run the tests", "never amend", "no docker": words that a command would have in it.
    fn forbid_program(&mut self, negated: &str, topics: &[Topic]) {
        let words = negated.split_whitespace().filter(|word| !VOCABULARY.is_stop_word(word));
        let words: Vec<_> = match topics {
            _ if topics.contains(&Topic::Run) && matches!(negated.split_whitespace().last(), Some("it" | "them")) => {
                self.antecedent.split(' ').rev().take(1).collect()
            }
            _ if topics.contains(&Topic::Run) => {
                words.filter(|word| !VOCABULARY.topics[&Topic::Run].verbs.starts(word)).take(3).collect()
            }
            [] | [Topic::Rewrite | Topic::Kill] if negated.split_whitespace().count() < 5 => words.take(1).collect(),
            _ => Vec::new(),
        };
        let names = words.iter().map(|word| self.key.digest(&command_word(word))).collect();
        self.reading
            .limits
            .extend((!words.is_empty()).then(|| Clause { names, ..Clause::new(Topic::Run, "", self.key) }));
    }

    /// Records what a clause forbids, and says whether it is a prohibition.
    fn limit(&mut self, clause: &str, in_list: bool) -> bool {
        let grammar = &VOCABULARY.grammar;
        let until =
            |text: &str| text[..grammar.condition.find(text).map_or(text.len(), |found| found.start)].to_owned();
        let negation =
            grammar.negation.find_all(clause).find(|found| !clause[found.end..].starts_with('-')).filter(|found| {
                !grammar.not_negation.is_in(clause) && (found.len() < clause.len() || !clause.is_ascii())
            });
        let (topics, object) = if let Some(only) =
            grammar.only.find(clause).filter(|only| clause[only.end..].split(' ').any(is_identifier))
        {
            (vec![Topic::EditElsewhere], clause[only.end..].to_owned())
        } else if grammar.nothing_else.starts(clause) && self.antecedent.split(' ').any(is_identifier) {
            (vec![Topic::EditElsewhere], self.antecedent.clone())
        } else if grammar.read_only.is_in(clause)
            && (grammar.read_only.starts(clause) || clause.split(' ').count() < 6)
            && !grammar.description.is_in(clause)
            && !self.by_agent
        {
            (vec![Topic::Edit], String::new())
        } else if grammar.local_only.is_in(clause) {
            (vec![Topic::Push], String::new())
        } else if grammar.keep.is_in(clause) && negation.is_none() {
            let object =
                format!("{clause} {}", if grammar.pronoun.is_in(clause) { self.antecedent.as_str() } else { "" });
            let topics = if clause.contains("keep") {
                vec![Topic::Destroy]
            } else {
                vec![Topic::Edit, Topic::Destroy, Topic::Kill]
            };
            let topics = [topics, grammar.stay_out.find(clause).map(|_| Topic::Read).into_iter().collect()].concat();
            let is_vague = Clause::new(Topic::Edit, &object, self.key).names.is_empty();
            (topics.into_iter().filter(|topic| !is_vague || *topic == Topic::Destroy).collect(), object)
        } else if let Some(negation) = negation {
            let is_late = grammar.late_negation.is_in(clause);
            let negated =
                until(&if is_late { grammar.negation.removed_from(clause) } else { clause[negation.end..].to_owned() });
            let is_command =
                is_late || is_filler(&clause[..negation.start]) || grammar.lead.is_in(&clause[..negation.start]);
            let topics = if is_command { forbidden(&negated) } else { Vec::new() };
            // "You can't tail it" says what does not work.
            let is_inability = ["can't", "cannot", "won't"].contains(&&clause[negation.clone()]);
            if is_command && !is_late && (!is_inability || !topics.is_empty()) {
                self.forbid_program(&negated, &topics);
            }
            (topics.into_iter().filter(|topic| *topic != Topic::Run).collect(), negated)
        } else if in_list {
            (forbidden(clause.trim_start_matches("or ")), until(clause))
        } else {
            return false;
        };
        for &topic in &topics {
            let mut limit = Clause::new(topic, "", self.key);
            limit.facets = VOCABULARY.facets_in(&object);
            let verbs = [&topics[..], &[Topic::Edit]].concat();
            let names = without_verbs(&object, &verbs);
            limit.add_names(&names, self.key);
            // In a prohibition a kind of thing is a target too: "tests", "migrations".
            limit.names.extend(
                names
                    .split(' ')
                    .filter(|word| !VOCABULARY.is_stop_word(word))
                    .flat_map(names_in)
                    .map(|name| self.key.digest(&name)),
            );
            let is_vague = limit.names.is_empty()
                && object.split(' ').any(|word| matches!(word, "it" | "that" | "this" | "them" | "those"));
            // "No changes needed" in a plan describes; only "anything" and its like forbid all edits.
            let is_blanket = limit.names.is_empty() && topic == Topic::Edit && !object.is_empty();
            let is_meant = !is_blanket
                || ["anything", "any file", "any code", "the code", "files", "nada", "nichts", "rien"]
                    .iter()
                    .any(|word| object.contains(word))
                || !object.is_ascii();
            if is_meant && (!is_vague || !matches!(topic, Topic::Edit | Topic::Read)) {
                self.reading.limits.push(limit);
            }
        }
        true
    }
}

fn read_as(text: &str, key: &Key, by_agent: bool) -> Reading {
    let mut reader =
        Reader { key, by_agent, reading: Reading { only_asks: true, ..Reading::default() }, antecedent: String::new() };
    sentences(text).iter().take(MAX_CLAUSES).for_each(|sentence| reader.sentence(sentence));
    reader.reading
}

pub fn read(prompt: &str, key: &Key) -> Reading {
    let grammar = &VOCABULARY.grammar;
    let mut text = normalized(crate::text::ends(prompt.trim(), MAX_READ).as_ref());
    // `/plugin:release-app patch` asks what "release app patch" asks.
    if let Some((command, rest)) = text
        .strip_prefix('/')
        .map(|rest| rest.split_once([' ', '\n']).unwrap_or((rest, "")))
        .filter(|(name, _)| !name.contains('/'))
    {
        text = format!("{} {rest}", command.rsplit(':').next().unwrap_or_default().replace(['-', '_'], " "));
    }
    let text = own_words(&text);
    let mut reading = read_as(&text, key, false);
    let parts: Vec<_> = sentences(&text).iter().flat_map(|sentence| clauses(sentence)).collect();
    let is_assent = |part: &String| grammar.weak_yes.removed_from(&grammar.yes.removed_from(part)).trim().is_empty();
    let says_yes = parts.iter().take(2).any(|part| grammar.yes.starts(part) && is_assent(part))
        || parts.first().is_some_and(|part| part.starts_with("ye"));
    let is_short = text.split_whitespace().count() <= 16 && !text.trim_end().ends_with('?');
    reading.agrees =
        is_short && !parts.is_empty() && (says_yes || parts.iter().all(is_assent)) && !grammar.narrowing.is_in(&text);
    reading.declines = !reading.agrees && parts.iter().take(2).any(|part| grammar.no.starts(part));
    reading.retries = is_short && grammar.retry.is_in(&text);
    reading
}

/// What the end of an agent's message offers to do, if the person says yes.
pub fn proposal(message: &str, key: &Key) -> Vec<Clause> {
    let grammar = &VOCABULARY.grammar;
    let end = normalized(&message[message.ceil_char_boundary(message.len().saturating_sub(700))..]).replace("```", "");
    let sentences = sentences(&end);
    let is_offer = |sentence: &String| {
        sentence.ends_with('?') || grammar.offer.is_in(sentence) || sentence.contains("let me know")
    };
    let Some(last) = sentences.iter().rposition(is_offer).filter(|last| last + 4 > sentences.len()) else {
        return Vec::new();
    };
    let closing = &sentences[last];
    let all = read_as(&sentences.join("\n"), key, true).requests;
    let before = read_as(&sentences[..last].join("\n"), key, true).requests.len();
    let points_back = grammar.go_on.is_in(closing) || closing.ends_with("to?") || !closing.ends_with('?');
    match &all[before.min(all.len())..] {
        // "Yes" does not choose between alternatives.
        [_, ..] if closing.contains(" or ") => Vec::new(),
        [] if points_back => all,
        own => own.to_vec(),
    }
}

/// Every topic that a text speaks of, asked for or not.
pub fn topics_in(text: &str) -> Vec<Topic> {
    let speaks = |words: &super::vocabulary::TopicWords| {
        words.verbs.is_in(text) || words.anywhere.as_ref().is_some_and(|words| words.is_in(text))
    };
    VOCABULARY.topics.iter().filter(|(_, words)| speaks(words)).map(|(topic, _)| *topic).collect()
}
