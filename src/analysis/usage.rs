//! Tokens, and what they cost at the prices in the settings. Only Anthropic's bill is exact.

use std::fmt;
use std::ops::AddAssign;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::config::Analysis;
use crate::text::count;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub requests: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub cost_usd: f64,
}

/// The budget's day is the user's own.
pub fn today() -> Date {
    jiff::ZonedDateTime::now().date()
}

impl Usage {
    pub fn of_request(input_tokens: u32, output_tokens: u32, settings: &Analysis) -> Self {
        let cost = f64::from(input_tokens) * settings.input_usd_per_million
            + f64::from(output_tokens) * settings.output_usd_per_million;
        Self { requests: 1, input_tokens, output_tokens, cost_usd: cost / 1e6 }
    }

    /// A high guess from a request's size: three bytes to a token, and the longest answer allowed.
    pub fn at_most(body: &str, settings: &Analysis) -> Self {
        Self::of_request((body.len() / 3) as u32, super::anthropic::MAX_TOKENS, settings)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.requests = self.requests.saturating_add(more.requests);
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cost_usd += more.cost_usd;
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tokens = self.input_tokens as usize + self.output_tokens as usize;
        write!(
            f,
            "{}, {}, about ${:.4}",
            count(self.requests as usize, "request"),
            count(tokens, "token"),
            self.cost_usd
        )
    }
}
