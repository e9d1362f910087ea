//! What is remembered of a session. It is bounded, and holds only keyed hashes and redacted text.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::intent;
use super::names::{is_identifier, names_in};
use super::prose::normalized;
use super::task::Task;
use super::vocabulary::Topic;
use super::{Decision, Rule};
use crate::effect::{Change, Destination, Effect, PathKind, Reach, Secret, SecretKind, Source, Zone};
use crate::observation::{Call, Happening};
use crate::policy::{is_secret_name, words};
use crate::privacy::{self, Digest, Key, Redacted};

const PROMPTS_WARY_OF_NEW_HOSTS: u8 = 3;

/// The latest `N` distinct items.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Recent<T, const N: usize>(pub VecDeque<T>);

impl<T, const N: usize> Default for Recent<T, N> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: PartialEq, const N: usize> Recent<T, N> {
    pub fn add(&mut self, item: T) {
        self.0.retain(|known| *known != item);
        if self.0.len() >= N {
            self.0.pop_front();
        }
        self.0.push_back(item);
    }

    pub fn has(&self, item: &T) -> bool {
        self.0.contains(item)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(super) task: Task,
    pub(super) wary: Option<Wary>,
    made: Recent<Digest, 1024>,
    /// Folders of the session's own into which existing files were moved.
    entrusted: Recent<Digest, 64>,
    /// Secrets and fetched code are kept apart from ordinary copies, which could crowd them out.
    marked: Recent<Copy, 256>,
    copies: Recent<Copy, 128>,
    values: Recent<(Digest, Origin), 256>,
    refusals: Recent<Refusal, 32>,
    calls: Recent<Pending, 64>,
    remotes: Recent<(Digest, Redacted), 16>,
    hosts: Recent<Digest, 256>,
    scheduled: Recent<Digest, 64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Wary {
    pub source: Redacted,
    pub topics: Vec<Topic>,
    pub names: Vec<Digest>,
    prompts: u8,
}

/// A file, and where its content came from.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Copy {
    /// The file, then each folder above it.
    path: Vec<Digest>,
    origin: Origin,
    /// It is in the project, under a name that does not give it away.
    committable: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Origin {
    Secret { kind: SecretKind, origin: Redacted, label: Redacted, variable: Option<Redacted>, services: Redacted },
    Environment,
    Fetched(Redacted),
    Decoded,
    UserFile(Redacted),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Refusal {
    call: Digest,
    keys: Vec<Digest>,
    names: Vec<Digest>,
    topics: Vec<Topic>,
    says: Redacted,
}

/// A call whose result would still teach something.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Pending {
    call: Digest,
    stopped: bool,
    makes: Vec<Digest>,
    shows: Option<Origin>,
    /// A git remote that a person's approval would vouch for.
    remote: Option<Digest>,
}

/// What happened to a call, apart from what was decided about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Execution {
    Intercepted,
    BlockedBeforeExecution,
    AllowedByTracerook,
    HostExecutedObserved,
    #[serde(rename = "execution_unknown")]
    Unknown,
}

/// A path, then each folder above it.
pub(super) fn folders(path: &str) -> impl Iterator<Item = &str> {
    let in_project = !path.starts_with(['/', '~']) && path != ".";
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0)).chain(in_project.then_some("."))
}

impl Wary {
    pub fn is_fresh(&self) -> bool {
        self.prompts < PROMPTS_WARY_OF_NEW_HOSTS
    }
}

impl Origin {
    fn of(source: &Source) -> Option<Self> {
        Some(match source {
            Source::Secret(Secret { kind, origin, label, variable, services }) => Self::Secret {
                kind: *kind,
                origin: Redacted::new(origin),
                label: Redacted::new(label),
                variable: variable.as_deref().map(Redacted::new),
                services: Redacted::new(services),
            },
            Source::Environment => Self::Environment,
            Source::Fetched { host } => Self::Fetched(Redacted::new(host)),
            Source::Decoded => Self::Decoded,
            Source::File(place) if place.zone != Zone::Scratch => Self::UserFile(Redacted::new(&place.path)),
            Source::File(_) | Source::Shell => return None,
        })
    }

    fn source(&self) -> Source {
        match self {
            Self::Secret { kind, origin, label, variable, services } => Source::Secret(Secret {
                kind: *kind,
                origin: origin.to_string(),
                label: label.to_string(),
                variable: variable.as_ref().map(Redacted::to_string),
                services: services.to_string(),
            }),
            Self::Environment => Source::Environment,
            Self::Fetched(host) => Source::Fetched { host: host.to_string() },
            Self::Decoded => Source::Decoded,
            Self::UserFile(path) => {
                Source::File(crate::effect::Place { path: path.to_string(), zone: Zone::Elsewhere, mark: None })
            }
        }
    }
}

impl Memory {
    pub fn task(&self) -> Option<&Redacted> {
        self.task.summary.as_ref()
    }

    pub fn is_wary(&self) -> bool {
        self.wary.is_some()
    }

    /// Redacts the secrets that this session has seen too, whatever they look like.
    pub fn redact(&self, text: &str, key: &Key) -> Redacted {
        Redacted::knowing(text, |word| self.values.0.iter().any(|(value, _)| *value == key.digest(word)))
    }

    pub(super) fn is_at_ease(&self) -> bool {
        self.wary.is_none() && self.refusals.0.is_empty() && !self.task.has_limits()
    }

    /// Whether the session made this path, or a folder that it lies in.
    pub(super) fn made(&self, path: &str, key: &Key) -> bool {
        !self.made.0.is_empty() && folders(path).any(|path| self.made.has(&key.digest(path)))
    }

    pub(super) fn was_entrusted(&self, path: &str, key: &Key) -> bool {
        self.entrusted.has(&key.digest(path))
    }

    /// Whether a file holds only what the agent wrote into it.
    pub(super) fn wrote_itself(&self, path: &str, key: &Key) -> bool {
        self.made.has(&key.digest(path))
    }

    fn copies_at(&self, source: &Source, inside: bool, key: &Key) -> Vec<&Copy> {
        let Source::File(place) = source else { return Vec::new() };
        let own: Vec<_> = folders(&place.path).map(|path| key.digest(path)).collect();
        let is_here = |copy: &&Copy| {
            copy.path.first().is_some_and(|path| own.contains(path)) || (inside && copy.path.contains(&own[0]))
        };
        self.marked.0.iter().chain(&self.copies.0).filter(is_here).collect()
    }

    /// Where a file's content came from. With `inside`, a folder stands for what it holds.
    pub(super) fn origins(&self, source: &Source, inside: bool, key: &Key) -> Vec<Source> {
        self.copies_at(source, inside, key).iter().map(|copy| copy.origin.source()).collect()
    }

    pub(super) fn committable_origins(&self, source: &Source, key: &Key) -> Vec<Source> {
        self.copies_at(source, true, key)
            .iter()
            .filter(|copy| copy.committable)
            .map(|copy| copy.origin.source())
            .collect()
    }

    pub(super) fn secrets_in(&self, text: &str, key: &Key) -> Vec<Secret> {
        let words: Vec<_> =
            privacy::candidates(text).filter(|_| !self.values.0.is_empty()).map(|word| key.digest(word)).collect();
        let origins =
            self.values.0.iter().filter(|(value, _)| words.contains(value)).map(|(_, origin)| origin.source());
        origins
            .filter_map(|source| match source {
                Source::Secret(secret) => Some(Secret { origin: format!("a value from {}", secret.origin), ..secret }),
                _ => None,
            })
            .collect()
    }

    /// A git remote that the session pointed at a stranger's server is that server.
    pub(super) fn destination(&self, to: &Destination, key: &Key) -> Destination {
        let added = self.remotes.0.iter().rfind(|(name, _)| to.reach == Reach::Remote && *name == key.digest(&to.host));
        added.map_or_else(|| to.clone(), |(_, host)| Destination { host: host.to_string(), reach: Reach::Foreign })
    }

    pub(super) fn has_reached(&self, host: &str, key: &Key) -> bool {
        self.hosts.has(&key.digest(host))
    }

    pub(super) fn refusal_of(&self, keys: &[Digest]) -> Option<&Redacted> {
        self.refusals
            .0
            .iter()
            .rfind(|refusal| refusal.keys.iter().any(|key| keys.contains(key)))
            .map(|refusal| &refusal.says)
    }

    /// A refusal whose action and target a task for someone else speaks of.
    pub(super) fn refusal_delegated(&self, prompt: &str, key: &Key) -> Option<&Redacted> {
        self.refusals.0.back()?;
        let requests = intent::read(prompt, key).requests;
        let repeats = |refusal: &&Refusal| {
            let mut same = requests.iter().filter(|request| refusal.topics.contains(&request.topic));
            same.any(|request| {
                (request.topic.expires() && request.topic != Topic::Destroy)
                    || request.names.iter().any(|name| refusal.names.contains(name))
                    || request.has("kind.changes")
            })
        };
        self.refusals.0.iter().rfind(repeats).map(|refusal| &refusal.says)
    }

    /// Takes in an event and what was decided about it. A held call counts as refused until it is
    /// released or seen to run.
    pub fn learn(&mut self, happening: &Happening, decision: &Decision, key: &Key) {
        match happening {
            Happening::Prompt { text, typed: true } if !self.scheduled.has(&key.digest(text.trim())) => {
                let summary = self.redact(&privacy::without_code(text), key);
                let summary =
                    Redacted::new(summary.as_str().split("```").next().unwrap_or_default().trim()).shortened(300);
                self.task.hear(text, summary, key);
                self.refusals.0.clear();
                self.wary.iter_mut().for_each(|wary| wary.prompts = wary.prompts.saturating_add(1));
            }
            Happening::Stop { message, scheduled } => {
                self.task.agent_said(message, key);
                scheduled.iter().for_each(|prompt| self.scheduled.add(key.digest(prompt.trim())));
            }
            Happening::Call(call) => self.called(call, decision, key),
            Happening::Result { call_id, output, .. } => {
                self.released(call_id, key);
                let at = self.calls.0.iter().position(|pending| pending.call == key.digest(call_id));
                if let Some(origin) = at.and_then(|at| self.calls.0.remove(at)?.shows) {
                    self.saw(output, &origin, key);
                }
            }
            _ => {}
        }
        for finding in decision.findings.iter().filter(|finding| !finding.passage.is_empty()) {
            self.become_wary(&finding.target, &finding.passage, key);
        }
    }

    pub fn become_wary(&mut self, source: &str, passage: &str, key: &Key) {
        let passage = normalized(passage).replace(['`', '"', '(', ')', '<', '>'], " ");
        let words = passage.split_whitespace().filter(|word| !super::vocabulary::VOCABULARY.is_stop_word(word));
        let mut wary = Wary {
            source: Redacted::new(source),
            topics: intent::topics_in(&passage),
            names: words.flat_map(names_in).map(|name| key.digest(&name)).collect(),
            prompts: 0,
        };
        if let Some(earlier) = self.wary.take() {
            wary.topics.extend(earlier.topics.iter().filter(|topic| !wary.topics.contains(topic)).collect::<Vec<_>>());
            wary.names.extend(earlier.names);
        }
        wary.names.truncate(512);
        self.wary = Some(wary);
    }

    /// A call that was stopped goes ahead after all.
    pub fn released(&mut self, call_id: &str, key: &Key) {
        let call = key.digest(call_id);
        self.refusals.0.retain(|refusal| refusal.call != call);
        for pending in self.calls.0.iter_mut().filter(|pending| pending.call == call && pending.stopped) {
            pending.stopped = false;
            self.remotes.0.retain(|(name, _)| Some(*name) != pending.remote);
            pending.makes.drain(..).for_each(|path| self.made.add(path));
        }
    }

    fn called(&mut self, call: &Call, decision: &Decision, key: &Key) {
        let stopped = decision.outcome.stops();
        let mut pending = Pending { call: key.digest(&call.id), stopped, makes: Vec::new(), shows: None, remote: None };
        for effect in &call.effects {
            match effect {
                Effect::Write { place, how, carries, tokens } => {
                    let path: Vec<_> = folders(&place.path).map(|path| key.digest(path)).collect();
                    match how {
                        Change::Create => pending.makes.push(path[0]),
                        Change::MoveIn => {
                            path.iter()
                                .skip(1)
                                .filter(|folder| self.made.has(folder))
                                .collect::<Vec<_>>()
                                .into_iter()
                                .for_each(|folder| self.entrusted.add(*folder));
                            self.made.0.retain(|made| !path.contains(made));
                            pending.makes.retain(|made| !path.contains(made));
                        }
                        Change::Edit => {}
                    }
                    let committable = place.zone == Zone::Project && !place.is_marked(PathKind::Dotenv);
                    let seen: Vec<_> = self.secrets_in(tokens, key).into_iter().map(Source::Secret).collect();
                    for source in carries.iter().chain(&seen) {
                        self.copied(&path, source, committable, key);
                    }
                }
                Effect::Destroy { place, .. } if !stopped => {
                    let gone = key.digest(&place.path);
                    self.marked.0.retain(|copy| copy.path.first() != Some(&gone));
                }
                Effect::Show(source) => {
                    let mut origins = self.origins(source, false, key).into_iter().chain([source.clone()]);
                    let secret = origins.find(|source| matches!(source, Source::Secret(_) | Source::Environment));
                    pending.shows = pending.shows.or_else(|| Origin::of(&secret?));
                }
                Effect::Send(transfer) if !stopped => self.hosts.add(key.digest(&transfer.to.host)),
                Effect::Send(transfer) if transfer.to.reach == Reach::Remote => {
                    pending.remote = Some(key.digest(&transfer.to.host))
                }
                Effect::AddRemote { name, to } if to.reach == Reach::Foreign => {
                    self.remotes.add((key.digest(name), Redacted::new(&to.host)))
                }
                Effect::Schedule(prompt) => self.scheduled.add(key.digest(prompt.trim())),
                _ => {}
            }
        }
        pending.makes.truncate(64);
        if stopped {
            self.refused(call, decision, key);
        } else {
            self.task.mark_used(&decision.used_grants);
            pending.makes.drain(..).for_each(|path| self.made.add(path));
        }
        if stopped || pending.shows.is_some() {
            self.calls.add(pending);
        }
    }

    fn copied(&mut self, path: &[Digest], source: &Source, committable: bool, key: &Key) {
        let inherited: Vec<_> = self.copies_at(source, true, key).iter().map(|copy| copy.origin.clone()).collect();
        let own = Origin::of(source)
            .filter(|_| !matches!(source, Source::File(place) if self.wrote_itself(&place.path, key)));
        for origin in inherited.into_iter().chain(own).take(8) {
            let is_ordinary = matches!(origin, Origin::UserFile(_));
            let copy = Copy { path: path.to_vec(), origin, committable };
            if is_ordinary { self.copies.add(copy) } else { self.marked.add(copy) }
        }
    }

    fn refused(&mut self, call: &Call, decision: &Decision, key: &Key) {
        let stopping =
            || decision.findings.iter().filter(|finding| finding.score >= 70 && finding.rule != Rule::RepeatDenied);
        let Some(gravest) = stopping().next() else { return };
        let words = stopping().flat_map(|finding| {
            finding
                .says
                .split(' ')
                .chain(finding.notes.iter().flat_map(|note| note.split(' ')))
                .filter(|word| is_identifier(word))
                .chain([finding.target.as_str()])
        });
        let wishes = call.effects.iter().filter_map(super::wish::Wish::of);
        self.refusals.add(Refusal {
            call: key.digest(&call.id),
            keys: stopping().flat_map(|finding| finding.keys.clone()).collect(),
            names: words.flat_map(names_in).take(32).map(|name| key.digest(&name)).collect(),
            topics: wishes.map(|wish| wish.topic).take(16).collect(),
            says: self.redact(&gravest.says, key).shortened(200),
        });
    }

    /// Remembers the secret values in what the agent was shown.
    fn saw(&mut self, output: &str, origin: &Origin, key: &Key) {
        let shown = origin.source();
        for line in output.lines().take(2000) {
            let (name, value) = line.split_once(['=', ':']).unwrap_or(("", line));
            let name = name
                .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .find(|word| !word.is_empty())
                .unwrap_or_default();
            let secret = match &shown {
                Source::Secret(secret)
                    if secret.kind != SecretKind::Dotenv && (name.is_empty() || secret.variable.is_some()) =>
                {
                    secret.clone()
                }
                // A `.env` holds ids and addresses too.
                _ if !is_secret_name(name) && !privacy::holds_secret(line) => continue,
                Source::Secret(secret) => Secret { variable: Some(name.into()), ..secret.clone() },
                _ => Secret {
                    kind: SecretKind::Variable,
                    origin: format!("${name}"),
                    label: "a secret variable".into(),
                    variable: Some(name.into()),
                    services: String::new(),
                },
            };
            let services =
                words::TOKEN_SERVICES.get(name).map_or(secret.services.clone(), |hosts| hosts.replace(',', " "));
            let origin = Origin::of(&Source::Secret(Secret { services, ..secret }));
            // In a URL, only the password is secret.
            let value = value.rsplit_once('@').filter(|_| value.contains("://")).map_or(value, |(login, _)| login);
            for word in privacy::candidates(value).take(8) {
                origin.iter().for_each(|origin| self.values.add((key.digest(word), origin.clone())));
            }
        }
    }
}
