//! Which calls a model sees, and how far its verdict may move the local decision.

use super::{Action, Purpose, Verdict};
use crate::effect::{Effect, Reach, Source};
use crate::judge::{Decision, Finding, Memory, Outcome, Rule};
use crate::observation::{Call, Happening};

/// What a model would be asked about this event, if anything.
pub fn purpose(happening: &Happening, decision: &Decision) -> Option<Purpose> {
    let Happening::Call(call) = happening else { return None };
    match decision.outcome {
        Outcome::Deny => None,
        Outcome::RequestApproval => Some(Purpose::Context),
        // The user's exception outranks the model.
        _ if !decision.excepted.is_empty() => None,
        _ => (!decision.findings.is_empty() || doubt(call).is_some()).then_some(Purpose::Review),
    }
}

/// An effect that no rule objects to, but whose harm depends on what it is for.
fn doubt(call: &Call) -> Option<Finding> {
    call.effects.iter().find_map(|effect| match effect {
        Effect::Send(transfer)
            if matches!(transfer.to.reach, Reach::Foreign | Reach::Unknown) && !transfer.body.is_empty() =>
        {
            Some(Finding::warned(Rule::UnknownEgress, effect.to_string()))
        }
        Effect::Run(Source::Decoded) => Some(Finding::warned(Rule::EncodedCommand, effect.to_string())),
        Effect::Run(Source::Fetched { .. }) => Some(Finding::warned(Rule::RemoteExec, effect.to_string())),
        _ => None,
    })
}

/// The decision after a verdict. A hold or a denial comes back as it was.
pub fn advised(mut decision: Decision, call: &Call, verdict: &Verdict, memory: &Memory) -> Decision {
    // The note is TraceRook's own, because the agent reads it. The model's words are for the person.
    let (outcome, note) = match verdict.founded_action().filter(|_| !decision.outcome.stops()) {
        Some(Action::RequestApproval) => (Outcome::RequestApproval, "Held on the model's advice."),
        Some(Action::WarnAllow) if decision.outcome == Outcome::Allow => {
            (Outcome::WarnAllow, "A warning on the model's advice.")
        }
        // The text that made a session wary may be talking to the model too.
        Some(Action::Allow) if decision.outcome == Outcome::WarnAllow && !memory.is_wary() => {
            (Outcome::Allow, "The warning was quietened on the model's advice.")
        }
        _ => return decision,
    };
    if decision.findings.is_empty() {
        decision.findings.extend(doubt(call));
    }
    if let Some(gravest) = decision.findings.first_mut() {
        if outcome.stops() {
            gravest.score = gravest.score.max(Finding::held(gravest.rule, "").score);
        }
        gravest.notes.push(note.into());
        decision.outcome = outcome;
    }
    decision
}
