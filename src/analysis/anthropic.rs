//! The Messages API, called with the user's own key.

use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http;

use super::key::ApiKey;
use super::{Cause, Failure, Provider, Purpose, Reply, Request, Usage, Verdict};
use crate::config::{ANTHROPIC_URL, Analysis};

const API_VERSION: &str = "2026-10-21";
/// Thinking counts against it.
pub(super) const MAX_TOKENS: u32 = 2000;
const MAX_REPLY: u64 = 256 << 10;
const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);

const RULES: &str = include_str!("../../policy/prompts/rules.v1.md");
const CALL: &str = include_str!("../../policy/prompts/call.v1.md");
const SESSION: &str = include_str!("../../policy/prompts/session.v1.md");
const SCHEMA: &str = include_str!("../../policy/prompts/verdict.v1.json");

pub struct Anthropic {
    agent: ureq::Agent,
    settings: Analysis,
    key: ApiKey,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<Block>,
    stop_reason: String,
    usage: Tokens,
}

#[derive(Deserialize)]
struct Block {
    r#type: String,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: u32,
    output_tokens: u32,
    cache_creation_input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
}

/// One attempt's failure, and the least wait before another, if another could help.
struct Setback(Failure, Option<Duration>);

/// Exactly what is posted for a request.
pub fn body(request: &Request, settings: &Analysis) -> String {
    let schema: Value = serde_json::from_str(SCHEMA).expect("a test sends this schema");
    let mut output = json!({ "format": { "type": "json_schema", "schema": schema } });
    if !settings.effort.is_empty() {
        output["effort"] = settings.effort.as_str().into();
    }
    let job = if request.purpose == Purpose::Session { SESSION } else { CALL };
    let body = json!({
        "model": settings.model,
        "max_tokens": MAX_TOKENS,
        "system": format!("{RULES}\n{job}"),
        "messages": [{ "role": "user", "content": request.message() }],
        "output_config": output,
    });
    format!("{body:#}")
}

impl Anthropic {
    /// It connects to nothing until it is asked something.
    pub fn new(settings: &Analysis, key: ApiKey) -> Self {
        let is_anthropic = settings.address() == ANTHROPIC_URL;
        // A redirect could take the request elsewhere, and a proxy would take loopback off this machine.
        let config = ureq::Agent::config_builder()
            .max_redirects(0)
            .http_status_as_error(false)
            .https_only(is_anthropic)
            .proxy(ureq::Proxy::try_from_env().filter(|_| is_anthropic))
            .user_agent(concat!("tracerook/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().into(), settings: settings.clone(), key }
    }

    /// Checks the key and the model's id. It spends no tokens, so it says nothing about credit.
    pub fn check(&self, deadline: Instant) -> Result<(), Failure> {
        self.exchange(&format!("/v1/models/{}", self.settings.model), None, deadline).map(drop)
    }

    fn exchange(&self, path: &str, body: Option<&str>, deadline: Instant) -> Result<String, Failure> {
        // The soft deadline: an attempt that began later would hardly finish.
        let last_start = deadline - deadline.saturating_duration_since(Instant::now()) / 3;
        let mut retries = 0..RETRIES;
        loop {
            let Setback(failure, least) = match self.attempt(path, body, deadline) {
                Ok(text) => return Ok(text),
                Err(setback) => setback,
            };
            let jitter = 1.0 + f64::from(crate::privacy::Key::random().0[0]) / 512.0;
            let wait =
                least.zip(retries.next()).map(|(least, nth)| least.max((FIRST_BACKOFF * (1 << nth)).mul_f64(jitter)));
            match wait.filter(|wait| *wait < last_start.saturating_duration_since(Instant::now())) {
                Some(wait) => thread::sleep(wait),
                None => return Err(failure),
            }
        }
    }

    fn attempt(&self, path: &str, body: Option<&str>, deadline: Instant) -> Result<String, Setback> {
        let url = format!("{}{path}", self.settings.address());
        let sent = match body {
            Some(body) => self.prepared(self.agent.post(url), deadline).content_type("application/json").send(body),
            None => self.prepared(self.agent.get(url), deadline).call(),
        };
        let mut response = sent?;
        let text = response.body_mut().with_config().limit(MAX_REPLY).lossy_utf8(true).read_to_string()?;
        // Parts of a reply are shown and stored, and a server could quote the key.
        let text = self.key.hidden_in(&text);
        if response.status() == 200 { Ok(text) } else { Err(refused(&response, &text)) }
    }

    fn prepared<B>(&self, request: ureq::RequestBuilder<B>, deadline: Instant) -> ureq::RequestBuilder<B> {
        let left = deadline.saturating_duration_since(Instant::now()).max(Duration::from_millis(1));
        let request = request.header("authorization", self.key.bearer()).header("anthropic-version", API_VERSION);
        request.config().timeout_global(Some(left)).build()
    }

    fn read(&self, text: &str) -> Reply {
        let Ok(Message { content, stop_reason, usage }) = serde_json::from_str(text) else {
            return Cause::BadReply.with("it is not a message").into();
        };
        let cached = [usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        let input = cached.into_iter().flatten().fold(usage.input_tokens, u32::saturating_add);
        let text = content.into_iter().find(|block| block.r#type == "text").and_then(|block| block.text);
        let verdict = match stop_reason.as_str() {
            "end_turn" => Verdict::parse(&text.unwrap_or_default()),
            "refusal" => Err(Cause::Refusal.into()),
            other => Err(Cause::BadReply.with(format_args!("it stopped with {other}"))),
        };
        Reply { verdict, usage: Usage::of_request(input, usage.output_tokens, &self.settings) }
    }
}

impl Provider for Anthropic {
    fn analyze(&self, request: &Request, deadline: Instant) -> Reply {
        let body = body(request, &self.settings);
        if request.holds_secret() || self.key.hidden_in(&body) != body {
            return Failure::from(Cause::UnsafePayload).into();
        }
        match self.exchange("/v1/messages", Some(&body), deadline) {
            Ok(text) => self.read(&text),
            // The model may have done the work all the same, so the budget assumes that it did.
            Err(failure) if failure.cause == Cause::Timeout => {
                Reply { verdict: Err(failure), usage: Usage::at_most(&body, &self.settings) }
            }
            Err(failure) => failure.into(),
        }
    }
}

impl From<ureq::Error> for Setback {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self(Cause::Timeout.into(), None),
            ureq::Error::BodyExceedsLimit(_) => Self(Cause::BadReply.with("it is too large"), None),
            ureq::Error::Protocol(_) => Self(Cause::BadReply.with("it is not HTTP"), None),
            other => Self(Cause::Offline.with(other), Some(Duration::ZERO)),
        }
    }
}

fn refused<B>(response: &http::Response<B>, text: &str) -> Setback {
    let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
    let retry_after = header("retry-after").and_then(|seconds| Duration::try_from_secs_f64(seconds.parse().ok()?).ok());
    let error = serde_json::from_str::<Value>(text).unwrap_or_default();
    let message = error["error"]["message"].as_str().unwrap_or_default();
    let is_about_money = error["error"]["details"]["error_code"] == "enforced_spend_limit_reached"
        || ["credit balance", "spend limit", "usage limit"].iter().any(|words| message.to_lowercase().contains(words));
    let status = response.status().as_u16();
    let (cause, wait) = match status {
        300..400 => (Cause::Redirected, None),
        400 | 429 if is_about_money => (Cause::NoCredit, None),
        401 => (Cause::BadKey, None),
        402 => (Cause::NoCredit, None),
        403 => (Cause::Forbidden, None),
        404 => (Cause::UnknownModel, None),
        429 => (Cause::RateLimited, retry_after),
        408 | 409 | 500.. => (Cause::Outage, retry_after.or(Some(Duration::ZERO))),
        _ => (Cause::Rejected, None),
    };
    let failure = cause.with(format!("HTTP {status}: {message}").trim_end_matches([':', ' ', '.']));
    Setback(failure, wait.filter(|_| header("x-should-retry") != Some("false")))
}
