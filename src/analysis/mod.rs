//! A second opinion from a model. It gets redacted text only, and what it answers is advice: it
//! cannot deny a call, nor lift a hold or a denial.

mod anthropic;
pub mod demo;
mod failure;
pub mod key;
mod request;
mod trail;
mod triage;
mod usage;
mod verdict;

use std::time::Instant;

pub use anthropic::{Anthropic, body};
pub use failure::{Cause, Failure};
pub use request::{Purpose, Request, Subject};
pub use trail::Trail;
pub use triage::{advised, purpose};
pub use usage::{Usage, today};
pub use verdict::{Action, Advice, Category, Verdict};

pub use crate::config::Mode;

pub trait Provider {
    /// Blocks until `deadline` at the latest.
    fn analyze(&self, request: &Request, deadline: Instant) -> Reply;
}

/// A refusal or a bad answer is billed too, so usage stands beside the verdict.
#[derive(Debug)]
pub struct Reply {
    pub verdict: Result<Verdict, Failure>,
    pub usage: Usage,
}

/// The default provider, which asks nobody.
pub struct Local;

impl Provider for Local {
    fn analyze(&self, _: &Request, _: Instant) -> Reply {
        Failure::from(Cause::NoModel).into()
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Self { verdict: Err(failure), usage: Usage::default() }
    }
}
