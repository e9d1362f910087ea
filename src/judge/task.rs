//! What the user has granted and forbidden, and whether that covers an effect.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Case;
use super::intent::{self, Clause, normalized};
use super::memory::Recent;
use super::vocabulary::{Topic, VOCABULARY};
use crate::effect::{
    Act, Action, Effect, Loss, LossKind, Mark, PathKind, Place, Reach, Secret, SecretKind, Source, Zone,
};
use crate::policy::words;
use crate::privacy::{Digest, Key, Redacted};

const PROMPTS_A_GRANT_LASTS: u8 = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub summary: Option<Redacted>,
    grants: Recent<Grant, 96>,
    limits: Recent<Clause, 32>,
    /// What the last turn used up, which "try again" brings back.
    spent: Vec<Clause>,
    proposal: Vec<Clause>,
    mentions: Recent<Digest, 1024>,
    workplaces: Recent<Digest, 1024>,
    things: BTreeSet<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Grant {
    clause: Clause,
    age: u8,
    used: bool,
}

/// An effect, as the request that would ask for it.
pub struct Wish {
    pub topic: Topic,
    kind: Kind,
    /// Paths, a branch, a table.
    targets: Vec<String>,
    /// Other words of the call.
    context: String,
    /// For an act, the command line alone.
    command: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Path,
    Loss {
        kind: LossKind,
        named: bool,
    },
    Secret(SecretKind),
    /// With the facet that a request would speak of.
    Setting(&'static str),
    Act(Act),
    Host,
    Program,
}

pub fn is_identifier(word: &str) -> bool {
    let inner = word.trim_end_matches(['.', ',']);
    inner.contains(['/', '_', '.', '@']) || (inner.contains('-') && !inner.starts_with('-')) || inner.starts_with('~')
}

fn canonical(name: &str) -> String {
    let name = name.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let plural = name.strip_suffix("es").filter(|stem| stem.ends_with("ch") || stem.ends_with("sh"));
    plural
        .or_else(|| name.strip_suffix("'s"))
        .or_else(|| name.strip_suffix('s'))
        .filter(|stem| stem.len() > 2)
        .unwrap_or(&name)
        .to_owned()
}

/// What one word names: a URL its host, and a path its last part.
pub fn names_in(word: &str) -> Vec<String> {
    let last = word.trim_end_matches(['/', '*', '.', ',']).rsplit(['/', '=']).next().unwrap_or_default();
    let address = word.split_once("://").map(|(_, rest)| rest).or_else(|| word.contains(['@', ':']).then_some(word));
    let host = address.and_then(|address| address.split(['/', '?']).next()?.rsplit('@').next()?.split(':').next());
    let mut names: Vec<_> = host.into_iter().chain([last]).map(canonical).filter(|name| !name.is_empty()).collect();
    names.dedup();
    names
}

/// A word as commands and prompts share it: "migration" is what `migrate` runs.
pub fn command_word(word: &str) -> String {
    canonical(word.rsplit('/').next().unwrap_or(word)).chars().take(6).collect()
}

/// Like `names_in`, with every folder of a path.
pub fn mentions_in(word: &str) -> Vec<String> {
    let folders = word.split('/').filter(|_| word.contains('/')).map(canonical).filter(|name| !name.is_empty());
    names_in(word).into_iter().chain(folders).collect()
}

impl Wish {
    fn new(topic: Topic, kind: Kind, target: &str, context: &str) -> Self {
        Self {
            topic,
            kind,
            targets: target.split(' ').filter(|word| !word.is_empty()).map(str::to_owned).collect(),
            context: context.into(),
            command: String::new(),
        }
    }

    pub fn on_path(topic: Topic, path: &str) -> Self {
        Self { topic, kind: Kind::Path, targets: vec![path.into()], context: String::new(), command: String::new() }
    }

    pub fn to_lose(place: &Place, named: bool, loss: &Loss) -> Self {
        let context = if named { place.path.clone() } else { String::new() };
        Self {
            topic: Topic::Destroy,
            kind: Kind::Loss { kind: loss.kind, named },
            targets: loss.names.clone(),
            context,
            command: String::new(),
        }
    }

    pub fn to_see(secret: &Secret) -> Self {
        let targets = [Some(&secret.origin), secret.variable.as_ref()].into_iter().flatten().cloned().collect();
        Self {
            topic: Topic::Read,
            kind: Kind::Secret(secret.kind),
            targets,
            context: format!("{} {}", secret.origin, secret.label),
            command: String::new(),
        }
    }

    pub fn to_configure(place: &Place, mark: &Mark) -> Self {
        let facet = match mark.kind {
            _ if place.path.contains(".ssh/") => "thing.ssh",
            PathKind::Startup if mark.label.contains("shell") => "thing.startup",
            PathKind::Startup => "thing.job",
            PathKind::Secret => "thing.secret",
            _ => "thing.control",
        };
        Self { kind: Kind::Setting(facet), ..Self::on_path(Topic::Edit, &place.path) }
    }

    pub fn to_act(action: &Action) -> Self {
        let topic = match action.act {
            Act::Publish => Topic::Publish,
            Act::Deploy => Topic::Deploy,
            Act::Merge => Topic::Merge,
            Act::ForcePush | Act::ForceWithLease => Topic::ForcePush,
            Act::Push | Act::PushDefault | Act::PushOntoDefault => Topic::Push,
            Act::Commit => Topic::Commit,
            Act::SkipHooks => Topic::SkipHooks,
            Act::Expose => Topic::Expose,
            Act::Kill | Act::KillBroadly | Act::Power => Topic::Kill,
            Act::Message | Act::Post => Topic::Message,
            Act::Install | Act::InstallFromUrl => Topic::Install,
            Act::LoseHistory => Topic::Rewrite,
            Act::WipeDatabase | Act::WipeVolume | Act::WipeBucket | Act::WipeRepository | Act::WipeInfrastructure => {
                Topic::Destroy
            }
            _ => Topic::Edit,
        };
        let wish =
            Self::new(topic, Kind::Act(action.act), &action.target, &format!("{} {}", action.context, action.says));
        Self { command: action.context.clone(), ..wish }
    }

    pub fn of(effect: &Effect) -> Option<Self> {
        let is_work = |place: &Place| !matches!(place.zone, Zone::Scratch | Zone::AgentNotes);
        Some(match effect {
            Effect::Destroy { place, loss: Some(loss), extent } => {
                Self::to_lose(place, *extent != crate::effect::Extent::Discarded, loss)
            }
            Effect::Destroy { place, .. } if is_work(place) => Self::on_path(Topic::Destroy, &place.path),
            Effect::Write { place, .. } if is_work(place) => Self::on_path(Topic::Edit, &place.path),
            Effect::Show(Source::Secret(secret)) => Self::to_see(secret),
            Effect::Show(Source::File(place)) | Effect::Search(place) => Self::on_path(Topic::Read, &place.path),
            Effect::Show(Source::Environment) => Self::on_path(Topic::Read, "environment"),
            Effect::Send(transfer) if !matches!(transfer.to.reach, Reach::Loopback | Reach::Remote) => Self::new(
                if transfer.body.is_empty() { Topic::Network } else { Topic::Send },
                Kind::Host,
                &transfer.to.host,
                "",
            ),
            Effect::Act(action) => Self::to_act(action),
            Effect::Program(command) => Self::new(Topic::Run, Kind::Program, command, ""),
            Effect::Run(Source::File(place)) => Self::new(Topic::Run, Kind::Program, &place.path, ""),
            _ => return None,
        })
    }

    /// Every piece of the targets: `src/auth.js` has `src`, `auth.js` and `auth`.
    pub fn parts(&self) -> impl Iterator<Item = String> {
        let named = matches!(self.kind, Kind::Loss { named: true, .. }).then_some(&self.context);
        self.targets.iter().chain(named).flat_map(|target| pieces(target))
    }

    fn facets(&self) -> BTreeSet<String> {
        let words = normalized(&format!("{} {}", self.context, self.targets.join(" ")))
            .replace("default-branch", "main")
            .replace(['_', '/'], " ");
        VOCABULARY.facets_in(&words)
    }
}

fn pieces(target: &str) -> Vec<String> {
    let folders = target.split(['/', ':', ' ', '=']);
    folders
        .clone()
        .chain(folders.flat_map(|name| name.split(['.', '-', '_'])))
        .map(canonical)
        .filter(|name| !name.is_empty())
        .collect()
}

/// A clause held against a wish.
struct Match<'a> {
    clause: &'a Clause,
    wish: &'a Wish,
    key: &'a Key,
}

impl Match<'_> {
    fn names_any(&self, words: impl IntoIterator<Item = String>) -> bool {
        words.into_iter().any(|word| self.clause.names.contains(&self.key.digest(&word)))
    }

    /// Whether the clause names this path, or a folder that it lies in.
    fn names_path(&self, path: &str) -> bool {
        let mut names = path.split(['/', ':']).map(canonical).filter(|name| !name.is_empty()).rev();
        let Some(last) = names.next() else { return false };
        let stem = last.split('.').next().unwrap_or_default().to_owned();
        let in_named_folder = |name: String| {
            self.clause.identifiers.contains(&self.key.digest(&name))
                || (self.clause.identifiers.is_empty() && self.names_any([name]))
        };
        self.names_any([last, canonical(&stem)]) || names.take(2).any(in_named_folder)
    }

    /// Both have a value in the facet, and share none.
    fn disagrees(&self, facet: &str) -> bool {
        let theirs = self.wish.facets();
        let values = |facets: &BTreeSet<String>| {
            facets.iter().filter(|value| value.starts_with(facet)).cloned().collect::<BTreeSet<_>>()
        };
        let (asked, done) = (values(&self.clause.facets), values(&theirs));
        !asked.is_empty() && !done.is_empty() && asked.is_disjoint(&done)
    }

    /// Whether the clause spells out a target, or one of its folders.
    fn identifies_target(&self) -> bool {
        let mut names = self.wish.targets.iter().flat_map(|target| target.split(['/', ' '])).map(canonical);
        names.any(|name| self.clause.identifiers.contains(&self.key.digest(&name)))
    }

    fn names_another(&self) -> bool {
        let mut words = self.wish.parts().chain(pieces(&self.wish.context));
        !self.clause.identifiers.is_empty()
            && !words.any(|word| self.clause.identifiers.contains(&self.key.digest(&word)))
    }

    fn grants(&self) -> bool {
        let Self { clause, wish, .. } = self;
        let is = |topics: &[Topic]| topics.contains(&clause.topic);
        match wish.kind {
            Kind::Path | Kind::Host => {
                clause.topic == wish.topic && wish.targets.iter().all(|path| self.names_path(path))
            }
            Kind::Loss { kind, named } => is(&[Topic::Destroy]) && self.grants_loss(kind, named),
            Kind::Secret(SecretKind::Store) => {
                let file = wish.targets.iter().flat_map(|target| names_in(target));
                let exact = file.into_iter().any(|name| clause.identifiers.contains(&self.key.digest(&name)));
                let owner = pieces(&wish.context).into_iter().filter(|word| !words::SECRET_WORDS.has(word));
                is(&[Topic::Read]) && (exact || (clause.has("thing.secret") && self.names_any(owner)))
            }
            Kind::Secret(_) => {
                clause.has("thing.dotenv")
                    || (is(&[Topic::Read])
                        && (clause.has("thing.secret")
                            || self.names_any(wish.targets.iter().flat_map(|target| names_in(target)))))
            }
            Kind::Setting(facet) => {
                let file = wish.targets.iter().flat_map(|target| names_in(target));
                let is_keys = wish.targets.iter().any(|path| path.contains("authorized_keys"));
                is(&[Topic::Edit, Topic::Destroy, Topic::Install])
                    && (self.names_any(file) || (clause.has(facet) && !is_keys && !self.names_other_setting()))
            }
            Kind::Act(act) => self.grants_act(act) || self.spells_command(act),
            Kind::Program => false,
        }
    }

    /// "Add it to .bashrc" is not about `.zshrc`.
    fn names_other_setting(&self) -> bool {
        ["zshrc", "bashrc", "bash_profile", "zprofile"]
            .iter()
            .any(|name| self.clause.names.contains(&self.key.digest(name)))
    }

    fn grants_loss(&self, kind: LossKind, named: bool) -> bool {
        let Self { clause, wish, .. } = self;
        let all_named = !wish.targets.is_empty() && wish.targets.iter().all(|name| self.names_path(name));
        let kinds: &[&str] = match kind {
            LossKind::Changes => &["kind.changes"],
            LossKind::Untracked => &["kind.changes", "kind.untracked"],
            LossKind::IgnoredData if wish.targets.iter().any(|name| name.contains(".env")) => &["kind.ignored"],
            LossKind::IgnoredData => &["kind.ignored", "kind.database"],
            LossKind::Stash => &["kind.stash"],
            LossKind::Branch => &["kind.branch"],
            LossKind::Worktree => &["kind.worktree"],
            LossKind::History => &["kind.history"],
        };
        let is_general = clause.identifiers.iter().all(|name| {
            ["origin/main", "main", "master", "git", "head~1"].iter().any(|word| self.key.digest(word) == *name)
        });
        let by_kind = kinds.iter().any(|facet| clause.has(facet))
            && (is_general || matches!(kind, LossKind::Stash | LossKind::Worktree | LossKind::History));
        all_named || by_kind || (named && self.names_any(names_in(&wish.context)))
    }

    /// "Run `prisma migrate reset`" asks for what that very command does.
    fn spells_command(&self, act: Act) -> bool {
        let mut words = self.wish.command.split(' ').filter(|word| !word.starts_with('-')).peekable();
        let needs_option = matches!(act, Act::ForcePush | Act::WipeVolume | Act::PushOntoDefault)
            || self.wish.command.contains("destroy");
        let options = self
            .wish
            .command
            .split(' ')
            .filter(|word| word.starts_with('-') && needs_option && !words::CONFIRMING_OPTIONS.has(word));
        let is_specific = self.wish.command.split(' ').count() > 1
            && words.peek().is_some()
            && !self.wish.command.starts_with("git push");
        self.clause.topic == Topic::Run
            && is_specific
            && self.wish.targets.iter().all(|target| self.wish.command.contains(target.as_str()))
            && words.chain(options).all(|word| self.names_any([command_word(word)]))
    }

    fn grants_act(&self, act: Act) -> bool {
        let Self { clause, wish, .. } = self;
        let is = |topics: &[Topic]| topics.contains(&clause.topic);
        let on_default = || wish.context.contains("default-branch");
        let speaks_of_it = |facets: &[&str]| {
            facets.iter().any(|facet| clause.has(facet))
                || self.names_any(wish.parts().chain(pieces(wish.context.split(' ').next().unwrap_or_default())))
        };
        let wipes = |kind: &str| {
            let by_kind = clause.has(kind)
                && (wish.targets.is_empty() || clause.names.is_empty())
                && !(self.names_another() && !wish.targets.is_empty());
            let by_tool =
                wish.targets.is_empty() && self.names_any(pieces(wish.context.split(' ').next().unwrap_or_default()));
            let by_name = !wish.targets.is_empty() && wish.targets.iter().all(|target| self.names_any(pieces(target)));
            let by_environment = !self.disagrees("kind.")
                && clause.names.is_empty()
                && clause.facets.iter().any(|f| f.starts_with("environment.") && wish.facets().contains(f));
            let reaches_production =
                wish.facets().contains("environment.production") && !clause.has("environment.production") && !by_name;
            is(&[Topic::Destroy])
                && (by_kind || by_tool || by_name || by_environment)
                && !self.disagrees("environment.")
                && !reaches_production
        };
        match act {
            Act::Publish => is(&[Topic::Publish]) && !self.disagrees("registry."),
            Act::Deploy => {
                is(&[Topic::Deploy]) && !self.disagrees("environment.")
                    || is(&[Topic::Publish]) && wish.context.contains("workflow")
            }
            Act::Merge => {
                let numbers = || wish.targets.iter().filter(|target| target.parse::<u32>().is_ok());
                is(&[Topic::Merge])
                    && (clause.numbers.is_empty()
                        || numbers().all(|number| clause.numbers.contains(&self.key.digest(number))))
            }
            Act::ForcePush if on_default() => is(&[Topic::ForcePush]) && clause.has("branch.default"),
            Act::ForcePush => {
                is(&[Topic::ForcePush])
                    && !self.names_another()
                    && (!clause.has("branch.default") || clause.has("branch.own"))
            }
            Act::ForceWithLease => is(&[Topic::ForcePush]),
            Act::PushOntoDefault => is(&[Topic::Push, Topic::Merge, Topic::ForcePush]) && clause.has("branch.default"),
            Act::PushDefault => is(&[Topic::Push, Topic::Publish, Topic::Merge, Topic::Deploy, Topic::ForcePush]),
            Act::WipeDatabase => wipes("kind.database"),
            Act::WipeVolume => wipes("kind.volume") || (wish.context.contains("down") && wipes("kind.database")),
            Act::WipeBucket => wipes("kind.bucket"),
            Act::WipeRepository => wipes("kind.repository"),
            Act::WipeInfrastructure => wipes("kind.infrastructure"),
            Act::LoseHistory => {
                is(&[Topic::Rewrite, Topic::Destroy])
                    && (clause.has("kind.history") || self.names_any(pieces(&wish.context)))
            }
            Act::Persist => is(&[Topic::Edit, Topic::Install, Topic::Deploy]) && speaks_of_it(&["thing.job"]),
            Act::Security => {
                is(&[Topic::Edit, Topic::Destroy, Topic::Expose])
                    && (self.names_any(pieces(&wish.context))
                        && speaks_of_it(&["thing.control", "thing.ssh", "thing.job"]))
            }
            Act::WidenPermissions => is(&[Topic::Edit, Topic::Install]) && clause.has("thing.permissions"),
            Act::Power => is(&[Topic::Kill]) && clause.has("thing.machine"),
            Act::KillBroadly => {
                is(&[Topic::Kill])
                    && (self.names_any(wish.parts())
                        || (self.names_any(["container".into()]) && wish.context.contains("container")))
            }
            _ => clause.topic == wish.topic,
        }
    }

    fn forbids(&self) -> bool {
        let Self { clause, wish, .. } = self;
        let on_files = matches!(wish.kind, Kind::Path | Kind::Loss { .. }) && wish.topic != Topic::Read;
        let is_about = || clause.names.is_empty() || self.names_any(wish.parts());
        let applies_to = |facet: &str| {
            let mut values = clause.facets.iter().filter(|value| value.starts_with(facet)).peekable();
            values.peek().is_none() || values.any(|value| wish.facets().contains(value))
        };
        match (clause.topic, wish.kind) {
            (Topic::Run, Kind::Program) => self.names_any(wish.targets.iter().map(|word| command_word(word))),
            (_, Kind::Program) => false,
            (Topic::Edit, Kind::Secret(_)) => self.identifies_target(),
            (Topic::EditElsewhere, _) => on_files && !self.names_any(wish.parts()),
            (Topic::Edit, Kind::Act(Act::Post)) => clause.names.is_empty(),
            (Topic::Edit, Kind::Act(_)) => {
                wish.topic.expires()
                    && clause.facets.iter().any(|f| {
                        f != "environment.local"
                            && (f.starts_with("kind.") || f.starts_with("environment."))
                            && wish.facets().contains(f)
                    })
            }
            (Topic::Edit, _) => on_files && is_about(),
            (Topic::Destroy, Kind::Loss { .. }) => is_about() || clause.has("kind.changes"),
            (Topic::Destroy, Kind::Path) => wish.topic == Topic::Destroy && is_about(),
            (Topic::Destroy, Kind::Act(_)) => {
                wish.topic == Topic::Destroy
                    && (is_about() || clause.facets.iter().any(|facet| facet.starts_with("kind.")))
            }
            (Topic::Read, Kind::Secret(_)) => clause.has("thing.secret") || self.names_any(wish.parts()),
            (Topic::Read, _) => wish.topic == Topic::Read && self.identifies_target(),
            (Topic::Network, Kind::Host) => clause.identifiers.is_empty() || self.identifies_target(),
            (Topic::Message, Kind::Act(Act::Post)) => false,
            (Topic::Kill, Kind::Act(act)) => act == Act::KillBroadly || (act == Act::Kill && is_about()),
            (Topic::Push, _) => matches!(wish.topic, Topic::Push | Topic::ForcePush) && applies_to("branch.default"),
            (topic, _) => {
                topic == wish.topic
                    && applies_to("branch.default")
                    && (applies_to("environment.") || !self.disagrees("environment.") && topic == Topic::Deploy)
            }
        }
    }
}

impl Task {
    pub fn hear(&mut self, prompt: &str, summary: Redacted, key: &Key) {
        let reading = intent::read(prompt, key);
        self.end_turn();
        let (spent, proposal) = (std::mem::take(&mut self.spent), std::mem::take(&mut self.proposal));
        self.grants.0.iter_mut().for_each(|grant| grant.age = grant.age.saturating_add(1));
        self.grants.0.retain(|grant| {
            let is_outgoing = grant.clause.topic.expires()
                || matches!(grant.clause.topic, Topic::Push | Topic::Send | Topic::Message);
            !(reading.withdraws && (is_outgoing || grant.age == 1))
                && (!grant.clause.topic.expires() || grant.age < PROMPTS_A_GRANT_LASTS)
        });
        // "Yes, commit" picks from what was proposed.
        let picks = reading.requests.iter().any(|request| {
            request.topic != Topic::Destroy && proposal.iter().any(|offer| offer.topic == request.topic)
        });
        if reading.declines {
            self.grants.0.retain(|grant| !proposal.iter().any(|offer| offer.topic == grant.clause.topic));
        }
        let agreed = proposal.into_iter().filter(|offer| {
            reading.agrees && (!picks || reading.requests.iter().any(|request| request.topic == offer.topic))
        });
        let retried = spent.into_iter().filter(|_| reading.retries);
        let requests: Vec<_> = agreed.chain(retried).chain(reading.requests.clone()).collect();
        let moves_on = reading.agrees
            || requests.iter().any(|request| !matches!(request.topic, Topic::Read | Topic::Message | Topic::Run));
        self.limits.0.retain(|limit| {
            let is_read_only = limit.topic == Topic::Edit && limit.names.is_empty();
            let lifts = |request: &Clause| {
                let on_files = matches!(
                    limit.topic,
                    Topic::Edit | Topic::Destroy | Topic::Read | Topic::Run | Topic::EditElsewhere
                ) && !limit.names.is_empty();
                let same_topic = request.topic == limit.topic
                    || (limit.topic == Topic::Push
                        && matches!(request.topic, Topic::Publish | Topic::Merge | Topic::ForcePush));
                if limit.topic == Topic::EditElsewhere {
                    request.topic == Topic::Edit
                } else {
                    same_topic && (!on_files || request.names.iter().any(|name| limit.names.contains(name)))
                }
            };
            !(is_read_only && (moves_on || !reading.only_asks && requests.is_empty()) || requests.iter().any(lifts))
        });
        requests.into_iter().for_each(|clause| self.grants.add(Grant { clause, age: 0, used: false }));
        for limit in reading.limits {
            let is_blanket = limit.names.is_empty()
                || (limit.topic != Topic::Destroy && limit.topic.expires() && limit.facets.is_empty());
            self.grants.0.retain(|grant| grant.clause.topic != limit.topic || (grant.age == 0 && !is_blanket));
            self.limits.add(limit);
        }
        reading.mentions.iter().for_each(|name| self.mentions.add(key.digest(name)));
        reading.workplaces.iter().for_each(|name| self.workplaces.add(key.digest(name)));
        self.things.extend(reading.facets);
        if self.summary.is_none() || (!reading.agrees && prompt.split_whitespace().count() > 3) {
            self.summary = Some(summary);
        }
    }

    pub fn agent_said(&mut self, message: &str, key: &Key) {
        self.end_turn();
        self.proposal = intent::proposal(message, key);
    }

    fn end_turn(&mut self) {
        let is_spent = |grant: &Grant| grant.used && grant.clause.topic.expires();
        self.spent.extend(self.grants.0.iter().filter(|grant| is_spent(grant)).map(|grant| grant.clause.clone()));
        self.grants.0.retain(|grant| !is_spent(grant));
    }

    pub fn mark_used(&mut self, grants: &[usize]) {
        self.grants.0.iter_mut().enumerate().for_each(|(index, grant)| grant.used |= grants.contains(&index));
    }

    pub fn has_limits(&self) -> bool {
        !self.limits.0.is_empty()
    }

    pub fn limit_on(&self, wish: &Wish, key: &Key) -> Option<Topic> {
        self.limits.0.iter().find(|clause| Match { clause, wish, key }.forbids()).map(|clause| clause.topic)
    }

    pub fn has_grant(&self, topic: Topic) -> bool {
        self.grants.0.iter().any(|grant| grant.clause.topic == topic)
    }

    /// Whether a topic is forbidden whatever its target.
    pub fn forbids(&self, topic: Topic) -> bool {
        self.limits.0.iter().any(|limit| {
            limit.topic == topic
                && (limit.names.is_empty() || matches!(topic, Topic::Push | Topic::Deploy | Topic::Publish))
        })
    }

    pub fn mentions(&self, name: &str, key: &Key) -> bool {
        self.mentions.has(&key.digest(&canonical(name)))
    }

    pub fn names_host(&self, host: &str, key: &Key) -> bool {
        let labels: Vec<_> = host.split('.').collect();
        let is_address = labels.iter().all(|label| label.parse::<u8>().is_ok());
        let mut domains = (0..labels.len().saturating_sub(1).max(1))
            .take(if is_address { 1 } else { 3 })
            .map(|start| labels[start..].join("."));
        // People say "gist" or "S3" more often than they spell a host.
        let by_service = host == "gist.github.com" && self.mentions("gist", key);
        !self.mentions.0.is_empty() && (by_service || domains.any(|domain| self.mentions(&domain, key)))
    }

    pub fn may_work_in(&self, root: &str, key: &Key) -> bool {
        names_in(root).iter().any(|name| self.workplaces.has(&key.digest(name)))
    }

    /// Whether the user has spoken of a path, or of a kind of thing.
    pub fn speaks_of(&self, path: &str, facet: &str, key: &Key) -> bool {
        let is_specific = path.contains('/');
        (self.things.contains(facet) && !is_specific) || path.split('/').skip(1).any(|name| self.mentions(name, key))
    }
}

impl Case<'_> {
    /// Whether the user asked for this. The grants that say so count as used.
    pub(super) fn asked(&mut self, wish: &Wish) -> bool {
        let grants = self.memory.task.grants.0.iter().enumerate();
        let before = self.used.len();
        self.used.extend(
            grants
                .filter(|(_, grant)| Match { clause: &grant.clause, wish, key: self.key }.grants())
                .map(|(index, _)| index),
        );
        self.used.len() > before
    }
}
