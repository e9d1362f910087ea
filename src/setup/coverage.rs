//! How well each host is covered, worked out from the present state every time.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;

use super::{Installation, probe};
use crate::host::launch::Launch;
use crate::host::{Host, config};
use crate::root::Root;
use crate::store::{Health, Reader};
use crate::{files, platform};

const RECENTLY: SignedDuration = SignedDuration::from_hours(7 * 24);
const REINSTALL: &str = "Run `tracerook install`.";
pub const TRUST_STEP: &str =
    "Start `codex`, and trust TraceRook's hooks when it says \"Hooks need review\". Then run `tracerook verify`.";

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    Verified,
    MonitoringOnly,
    NeedsSetup,
    Degraded,
    NotIntegrated,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Projects {
    Ignore,
    /// The current folder's, and those that the host has worked in lately.
    Known,
}

#[derive(Debug, Clone, Serialize)]
pub struct Integration {
    pub coverage: Coverage,
    pub reason: String,
    pub fix: Option<String>,
    pub host_version: Option<String>,
    pub config_file: String,
    pub configured: bool,
    /// For a host that asks the user to trust hooks.
    pub trusted: Option<bool>,
    /// Whether a hook that is missing or crashes blocks the call.
    pub blocks_on_failure: bool,
    #[serde(flatten)]
    pub health: Health,
    pub gaps: Vec<&'static str>,
    /// Nothing but a run of `verify` stands between this and `verified`.
    #[serde(skip)]
    pub can_verify: bool,
}

struct Problem(Coverage, String, String);

impl Coverage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Verified => "Protected (verified hooks)",
            Self::MonitoringOnly => "Monitoring only",
            Self::NeedsSetup => "Needs setup",
            Self::Degraded => "Degraded",
            Self::NotIntegrated => "Not integrated",
        }
    }
}

fn degraded(reason: impl Into<String>, fix: impl Into<String>) -> Option<Problem> {
    Some(Problem(Coverage::Degraded, reason.into(), fix.into()))
}

struct Assessment<'a> {
    root: &'a Root,
    host: Host,
    file: PathBuf,
    settings: Option<Value>,
    launch: Option<Launch>,
    projects: Vec<PathBuf>,
}

pub fn assess_all(
    root: &Root,
    reader: Option<&Reader>,
    daemon_is_up: bool,
    projects: Projects,
) -> BTreeMap<Host, Integration> {
    let installation = Installation::load(root);
    Host::ALL
        .into_iter()
        .map(|host| (host, assess(root, &installation, host, reader, daemon_is_up, projects)))
        .collect()
}

fn assess(
    root: &Root,
    installation: &Installation,
    host: Host,
    reader: Option<&Reader>,
    daemon_is_up: bool,
    projects: Projects,
) -> Integration {
    let file = installation.folder(root, host).join(host.hooks_file_name());
    let settings = files::read_optional(&file).ok().and_then(|text| config::parse(&file, &text.unwrap_or_default()));
    let entry = settings.as_ref().and_then(|settings| config::our_groups(settings, "PreToolUse").next().cloned());
    let is_integrated = entry.is_some() || installation.hosts.contains_key(&host);
    let launch = installation.launch(root, host).filter(|_| is_integrated);
    let version = launch.as_ref().and_then(|launch| probe::version(root, launch));
    let health = reader.and_then(|reader| reader.health(host).ok()).unwrap_or_default();
    let mut folders = Vec::new();
    if projects == Projects::Known && is_integrated {
        let here = std::env::current_dir().unwrap_or_default();
        folders.extend(here.ancestors().take_while(|folder| !root.home().starts_with(folder)).map(Path::to_owned));
        folders.extend(
            reader
                .and_then(|reader| reader.projects(host).ok())
                .iter()
                .flatten()
                .map(|name| root.expanded(name.as_str())),
        );
    }
    let assessment = Assessment { root, host, file, settings, launch, projects: folders };
    let trust = assessment.codex_trust();
    let problem = match is_integrated {
        false => Some(Problem(
            Coverage::NotIntegrated,
            "the hook is not installed".into(),
            format!("Run `tracerook install {}`.", host.id()),
        )),
        true => (assessment.entry_problem().or_else(|| assessment.switch_problem())).or_else(|| {
            (!daemon_is_up).then(|| {
                degraded("the daemon is not running, so nobody can be asked and nothing is remembered", REINSTALL)
            })?
        }),
    };
    let trusted = trust.as_ref().map(Option::is_none);
    let problem = problem.or(trust.flatten());
    let can_verify = problem.is_none();
    let Problem(coverage, reason, fix) = problem.unwrap_or_else(|| by_history(host, &health, version.as_deref()));
    let blocks_on_failure = entry.as_ref().is_some_and(|entry| entry["hooks"][0]["onFailure"] == "block")
        && version.as_ref().is_none_or(|version| host.knows_on_failure(version));
    let mut gaps = host.gaps().to_vec();
    gaps.extend(
        (is_integrated && !blocks_on_failure)
            .then_some("calls made while the hook is missing or crashing, which this host or its entry lets run"),
    );
    Integration {
        coverage,
        reason,
        fix: Some(fix).filter(|fix| !fix.is_empty()),
        host_version: version,
        config_file: root.shown(&assessment.file),
        configured: entry.is_some(),
        trusted,
        blocks_on_failure,
        health,
        gaps,
        can_verify,
    }
}

/// With nothing wrong now, coverage is what has been seen to work.
fn by_history(host: Host, health: &Health, version: Option<&str>) -> Problem {
    let verify = format!("Run `tracerook verify {}`.", host.id());
    let is_idle =
        health.verified_at.max(health.last_event_at).is_some_and(|at| Timestamp::now().duration_since(at) > RECENTLY);
    match (health.verified_version.as_deref(), &health.failure) {
        (Some(proved), _) if Some(proved) == version => {
            let reason = format!(
                "a denial was seen to work on {proved}{}",
                if is_idle { "; not recently verified" } else { "" }
            );
            Problem(Coverage::Verified, reason, String::new())
        }
        (None, Some(failure)) => Problem(Coverage::Degraded, failure.to_string(), verify),
        _ if health.last_event_at.is_none() => {
            Problem(Coverage::NeedsSetup, "the hook is installed, but has never been heard from".into(), verify)
        }
        _ => Problem(
            Coverage::MonitoringOnly,
            format!("blocking is not yet proved on {}", version.unwrap_or("this version")),
            verify,
        ),
    }
}

impl Assessment<'_> {
    fn entry_problem(&self) -> Option<Problem> {
        let (file, binary) = (self.root.shown(&self.file), self.root.binary());
        let Some(settings) = &self.settings else {
            return degraded(format!("{file} is not valid JSON, so its hooks do not run"), format!("Correct {file}."));
        };
        for event in self.host.events() {
            let is_intact = |group: &Value| {
                [true, self.host == Host::Claude]
                    .iter()
                    .any(|&blocks| *group == self.host.entry(event, &binary, blocks))
            };
            match config::our_groups(settings, event).next() {
                None => return degraded(format!("the {event} hook has been removed from {file}"), REINSTALL),
                Some(group) if !is_intact(group) => {
                    return degraded(format!("the {event} hook in {file} has been changed"), REINSTALL);
                }
                Some(_) => {}
            }
        }
        (!files::is_executable(&binary))
            .then(|| degraded(format!("the hook's program, {}, is missing", self.root.shown(&binary)), REINSTALL))?
    }

    fn switch_problem(&self) -> Option<Problem> {
        let own = if self.host == Host::Claude { self.file.clone() } else { self.file.with_file_name("config.toml") };
        let is_off = |path: &Path| fs::read_to_string(path).is_ok_and(|text| config::turns_hooks_off(path, &text));
        let in_project = |project: &PathBuf| {
            let file = self.host.project_settings(project).into_iter().find(|path| is_off(path))?;
            // Codex obeys only the projects that the user trusts, and only Codex knows which.
            let hooks = self
                .launch
                .as_ref()
                .filter(|_| self.host == Host::Codex)
                .and_then(|launch| probe::codex_hooks(self.root, launch, Some(project)));
            hooks.is_none_or(|hooks| hooks.is_empty()).then_some(file)
        };
        let managed = files::read_json::<Value>(Path::new(platform::CLAUDE_MANAGED_SETTINGS))
            .filter(|_| self.host == Host::Claude);
        if managed
            .is_some_and(|settings| settings["allowManagedHooksOnly"] == true || settings["disableAllHooks"] == true)
        {
            return degraded(
                "managed settings allow no hooks of the user's own",
                "Ask your administrator to allow TraceRook's hook.",
            );
        }
        let file = self.root.shown(&is_off(&own).then_some(own).or_else(|| self.projects.iter().find_map(in_project))?);
        let setting = if self.host == Host::Claude {
            "`disableAllHooks` (or the safe-mode variable)"
        } else {
            "`features.hooks = false`"
        };
        degraded(format!("{file} turns hooks off"), format!("Remove {setting} from {file}."))
    }

    /// `None` where trust does not apply or cannot be read, and otherwise what is wrong with it.
    fn codex_trust(&self) -> Option<Option<Problem>> {
        let launch = self.launch.as_ref().filter(|_| self.host == Host::Codex)?;
        let Some(hooks) = probe::codex_hooks(self.root, launch, None) else {
            return Some(degraded(
                "Codex does not say which hooks it runs",
                "Check that `codex` starts, and that its config.toml is valid.",
            ));
        };
        Some(if hooks.len() < self.host.events().count() {
            degraded(
                "Codex does not load TraceRook's hooks",
                "Check hooks.json for a key that Codex does not know, and that hooks are enabled.",
            )
        } else if hooks.iter().any(|hook| !hook.enabled) {
            degraded(
                "the hook is disabled in Codex",
                "Enable it with /hooks in Codex, or remove `enabled = false` from its config.toml.",
            )
        } else if hooks.iter().any(|hook| hook.trust_status == "modified") {
            degraded("Codex considers the hook modified, and skips it", TRUST_STEP)
        } else if hooks.iter().any(|hook| !matches!(hook.trust_status.as_str(), "trusted" | "managed")) {
            Some(Problem(Coverage::NeedsSetup, "Codex skips the hook until you trust it".into(), TRUST_STEP.into()))
        } else {
            None
        })
    }
}
