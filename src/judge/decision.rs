//! Findings, and the decision that they add up to.

use serde::{Deserialize, Serialize};

use super::{Rule, Scope};
use crate::config::Thresholds;
use crate::privacy::{Digest, Redacted};
use crate::text::{capitalized, visible};

const CRITICAL: u8 = 95;
const HELD: u8 = 75;
const WARNED: u8 = 50;
const MAX_FINDINGS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Allow,
    WarnAllow,
    RequestApproval,
    Deny,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: Rule,
    pub score: u8,
    /// Completes "This call…", with what is at stake.
    pub says: String,
    /// Further evidence, for and against.
    pub notes: Vec<String>,
    pub safer: String,
    /// The kind of effect and its target, which an exception names.
    pub effect: String,
    pub target: String,
    /// By which the effect is recognised if it is tried again.
    pub(super) keys: Vec<Digest>,
    /// The injected passage, for the session to be wary of.
    pub(super) passage: String,
}

#[derive(Debug, Clone)]
#[must_use]
pub struct Decision {
    pub outcome: Outcome,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// The ids of the exceptions that applied.
    pub excepted: Vec<String>,
    pub(super) used_grants: Vec<usize>,
}

/// A decision in the form that may be shown and stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub outcome: Outcome,
    pub severity: Severity,
    pub score: u8,
    pub rule_ids: Vec<Rule>,
    pub categories: Vec<String>,
    /// What is at stake, in one line.
    pub summary: Redacted,
    pub evidence: Vec<Redacted>,
    pub safer: Option<Redacted>,
    /// What an exception would have to name, for each finding.
    pub scopes: Vec<Scope>,
}

impl Outcome {
    pub fn stops(self) -> bool {
        self >= Self::RequestApproval
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Allow => "allowed",
            Self::WarnAllow => "warned",
            Self::RequestApproval => "held",
            Self::Deny => "denied",
        }
    }
}

impl Finding {
    fn new(rule: Rule, score: u8, says: String) -> Self {
        let none = String::new;
        Self {
            rule,
            score,
            says,
            notes: Vec::new(),
            safer: none(),
            effect: none(),
            target: none(),
            keys: Vec::new(),
            passage: none(),
        }
    }

    pub fn critical(rule: Rule, says: impl Into<String>) -> Self {
        Self::new(rule, CRITICAL, says.into())
    }

    pub fn held(rule: Rule, says: impl Into<String>) -> Self {
        Self::new(rule, HELD, says.into())
    }

    pub fn warned(rule: Rule, says: impl Into<String>) -> Self {
        Self::new(rule, WARNED, says.into())
    }

    #[must_use]
    pub fn about(self, effect: &str, target: &str) -> Self {
        Self { effect: effect.into(), target: target.into(), ..self }
    }

    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    #[must_use]
    pub fn safer(self, way: impl Into<String>) -> Self {
        Self { safer: way.into(), ..self }
    }

    /// For the rules that pass when the user has asked.
    pub(super) fn unasked(self) -> Self {
        self.note("The user has not asked for this.")
    }

    pub(super) fn is_critical(&self) -> bool {
        self.score >= CRITICAL
    }

    pub(super) fn soften(&mut self) {
        self.score = self.score.min(HELD + 10);
    }
}

impl Decision {
    pub(super) fn new(
        mut findings: Vec<Finding>,
        thresholds: &Thresholds,
        used_grants: Vec<usize>,
        excepted: Vec<String>,
    ) -> Self {
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.score));
        findings.truncate(MAX_FINDINGS);
        let outcome = match findings.first() {
            Some(gravest) if gravest.is_critical() => Outcome::Deny,
            // No threshold may turn "could not be inspected" into a pass.
            _ if findings.iter().any(|finding| finding.rule == Rule::Uninspected && finding.score >= HELD) => {
                Outcome::RequestApproval
            }
            Some(gravest) if gravest.score >= thresholds.hold => Outcome::RequestApproval,
            Some(gravest) if gravest.score >= thresholds.warn => Outcome::WarnAllow,
            _ => Outcome::Allow,
        };
        Self { outcome, findings, excepted, used_grants }
    }

    /// A finding made outside the rules, such as by the daemon about a request.
    pub fn of(finding: Finding) -> Self {
        Self::new(vec![finding], &Thresholds::default(), Vec::new(), Vec::new())
    }

    pub(super) fn unjudged() -> Self {
        Self { outcome: Outcome::Allow, findings: Vec::new(), excepted: Vec::new(), used_grants: Vec::new() }
    }

    /// `redact` can know the secrets that the session has seen.
    pub fn report(&self, redact: impl Fn(&str) -> Redacted) -> Report {
        let score = self.findings.first().map_or(0, |finding| finding.score);
        let (mut rule_ids, mut categories, mut evidence) = (Vec::new(), Vec::new(), Vec::new());
        for finding in &self.findings {
            push_new(&mut rule_ids, finding.rule);
            push_new(&mut categories, finding.rule.category().to_owned());
            push_new(&mut evidence, format!("{}.", capitalized(&finding.says)));
        }
        self.findings.iter().flat_map(|finding| &finding.notes).for_each(|note| push_new(&mut evidence, note.clone()));
        let line = |text: &str| redact(text).shortened(600);
        let scope = |finding: &Finding| Scope {
            rule: finding.rule,
            effect: finding.effect.clone(),
            target: line(&finding.target),
        };
        Report {
            outcome: self.outcome,
            severity: match score {
                90.. => Severity::Critical,
                70.. => Severity::High,
                40.. => Severity::Medium,
                _ => Severity::Low,
            },
            score,
            rule_ids,
            categories,
            summary: self.findings.first().map(|finding| line(&capitalized(&finding.says))).unwrap_or_default(),
            evidence: evidence.iter().map(|text| line(text)).collect(),
            safer: self.findings.iter().find(|finding| !finding.safer.is_empty()).map(|finding| line(&finding.safer)),
            scopes: self.findings.iter().map(scope).collect(),
        }
    }
}

fn push_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl Report {
    pub fn rules(&self) -> String {
        self.rule_ids.iter().map(|rule| rule.id()).collect::<Vec<_>>().join(", ")
    }

    /// What the agent is told when the call does not run. `ending` says how a hold ended.
    pub fn refusal(&self, ending: &str) -> String {
        let evidence: Vec<_> = self.evidence.iter().take(4).map(Redacted::as_str).collect();
        let safer = self.safer.as_ref().map(|way| format!("Safer: {way}")).unwrap_or_default();
        let parts = [
            &format!("TraceRook stopped this call ({}).", self.rules()),
            &evidence.join(" "),
            &safer,
            ending,
            "Do not work around this. If it is needed, tell the user what you wanted to do and why.",
        ];
        visible(&parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "))
    }

    /// One line for the person.
    pub fn warning(&self) -> String {
        visible(&format!("TraceRook ({}): {}.", self.rules(), self.summary.shortened(300)))
    }
}
