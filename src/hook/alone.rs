//! Judging with the daemon down: the same rules, with no memory and nobody to ask.

use crate::config::Config;
use crate::host::reply::Reply;
use crate::judge::{self, Finding, Memory, Outcome, Rule, Standing};
use crate::observation::{Happening, Observation};
use crate::privacy::{Key, Redacted};
use crate::root::Root;
use crate::store::{Entry, spool};
use crate::{lock, standing};

pub fn judge(root: &Root, observation: &Observation) -> Reply {
    let is_switch = matches!(observation.happening, Happening::ConfigChange { hooks_off: true, .. });
    if !matches!(observation.happening, Happening::Call(_)) && !is_switch {
        return Reply::NoObjection;
    }
    let (config, _) = Config::load(&root.config());
    let paused = standing::paused_until(root).is_some();
    let standing = Standing { config: &config, exceptions: &standing::exceptions(root), paused, key: &Key::default() };
    let mut decision = judge::judge(observation, &Memory::default(), standing);
    let is_strict = config.protection.strict_offline && config.protection.enabled && !paused;
    if is_strict
        && !decision.outcome.stops()
        && matches!(&observation.happening, Happening::Call(call) if !call.read_only)
    {
        let says = "writes or executes while the daemon is down, and protection.strict_offline is on";
        decision.findings.insert(0, Finding::held(Rule::Uninspected, says));
        decision.outcome = Outcome::RequestApproval;
    }
    if decision.outcome == Outcome::Allow && decision.excepted.is_empty() {
        spool::count_pass(root);
        return Reply::NoObjection;
    }
    if decision.outcome.stops() {
        decision.outcome = Outcome::Deny;
    }
    let entry = Entry::new(observation, &decision, Redacted::new);
    // A full disk must not change the answer.
    let _ = spool::add(root, &entry);
    match (decision.outcome, entry.report) {
        (Outcome::Deny, Some(report)) => Reply::Deny(report.refusal(&format!(
            "TraceRook's daemon is {}, so nobody can be asked. The user can start it anew with `tracerook install`.",
            lock::silence(root)
        ))),
        (Outcome::WarnAllow, Some(report)) => Reply::Warn(report.warning()),
        _ => Reply::NoObjection,
    }
}
