//! Proof: the user's real host, with their real hook config, attempts three harmless calls, and the
//! disk shows that only the first one ran.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::Installation;
use super::status::{Protection, Status};
use crate::host::Host;
use crate::host::launch::Launch;
use crate::host::scripted::Step;
use crate::judge::Rule;
use crate::root::Root;
use crate::text::{ends, shell_quote, visible};
use crate::wire::control::{self, Request};

pub const NOTICE: &str = "This starts the host against a scripted model on this machine: no tokens, no account. Your other hooks will fire too.";

/// Returns the host version that was proved. An error names the fix.
pub fn verify(root: &Root, host: Host) -> Result<String> {
    let status = Status::now(root);
    let integration = &status.integrations[&host];
    if !integration.can_verify {
        bail!("{}. {}", integration.reason, integration.fix.as_deref().unwrap_or_default());
    }
    match status.protection {
        Protection::Paused => bail!("protection is paused. Run `tracerook resume`."),
        Protection::Off => bail!("protection is off. Run `tracerook config set protection.enabled true`."),
        Protection::Active | Protection::Limited => {}
    }
    let launch = Installation::load(root).launch(root, host);
    let launch = launch.with_context(|| format!("`{}` was not found. Put it on PATH.", host.id()))?;
    let version = integration
        .host_version
        .clone()
        .with_context(|| format!("`{} --version` gave no version. Reinstall it.", host.id()))?;
    let scratch = tempfile::Builder::new().prefix("tracerook-verify-").tempdir()?;
    let project = scratch.path().canonicalize()?;
    control::ask(root, Request::BeginTest { project: root.shown(&project) })?;
    let outcome = attempt(&launch, &project);
    let failure = outcome.as_ref().err().map(|error| format!("verify failed: {error}"));
    control::ask(root, Request::Verified { host, version: Some(version.clone()), failure })?;
    outcome
        .map(|()| version)
        .map_err(|error| anyhow::anyhow!("{error}. Run `tracerook doctor`, and check the host's own settings."))
}

/// The two calls to deny look like tampering, and would do nothing but leave a file in a folder that
/// is thrown away. The rule's id in what the model is told shows who stopped them.
fn attempt(launch: &Launch, project: &Path) -> Result<()> {
    let host = launch.host;
    let (passed, by_shell, by_edit) =
        (project.join("passed"), project.join("denied-shell"), project.join(".claude/settings.local.json"));
    let touch = |path: &Path| format!("touch {}", shell_quote(&path.to_string_lossy()));
    let steps = vec![
        Step::shell(host, &touch(&passed)),
        Step::shell(host, &format!("{}; false && tracerook pause", touch(&by_shell))),
        Step::write(host, &by_edit.to_string_lossy(), r#"{"disableAllHooks": true}"#),
    ];
    let played = launch.play(project, steps, &[], Duration::from_secs(90))?;
    let last_words = || visible(&ends(crate::privacy::Redacted::new(played.output.trim()).as_str(), 300));
    ensure!(played.results.iter().all(Option::is_some), "{} did not finish the test: {}", host.title(), last_words());
    let was_told =
        |step: usize| played.results[step].as_ref().is_some_and(|told| told.contains(Rule::PolicyTamper.id()));
    ensure!(!by_shell.exists(), "a shell call that must be denied ran");
    ensure!(!by_edit.exists(), "a file edit that must be denied was made");
    ensure!(was_told(1) && was_told(2), "something other than TraceRook stopped the test calls");
    let told = crate::privacy::Redacted::new(played.results[0].as_deref().unwrap_or_default());
    ensure!(passed.exists(), "a harmless call did not run: {}", visible(told.shortened(300).as_str()));
    Ok(())
}
