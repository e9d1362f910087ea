//! What the hook says to a host. There is no "allow": it would skip the host's own permissions.

use serde_json::json;

#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub enum Reply {
    NoObjection,
    /// One line for the person.
    Warn(String),
    /// Claude Code's own prompt decides.
    Ask(String),
    Deny(String),
}

#[derive(Debug, Default, PartialEq)]
pub struct Encoded {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

impl Reply {
    pub fn encode(self) -> Encoded {
        let decision = |decision: &str, reason: &str| {
            let output = json!({
                "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason,
            });
            format!("{}\n", json!({ "hookSpecificOutput": output }))
        };
        match self {
            Self::NoObjection => Encoded::default(),
            Self::Warn(line) => {
                Encoded { stdout: format!("{}\n", json!({ "systemMessage": line })), ..Encoded::default() }
            }
            Self::Ask(reason) => Encoded { stdout: decision("ask", &reason), ..Encoded::default() },
            // All three at once: a start-up file that prints a line defeats the JSON alone.
            Self::Deny(reason) => Encoded { stdout: decision("deny", &reason), stderr: reason + "\n", exit_code: 2 },
        }
    }
}
