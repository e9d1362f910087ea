//! TraceRook guards a developer's machine against their own coding agents.
//!
//! A call moves one way: `host` → `inspect` → `judge` → `daemon` → `store`. The library exists for
//! the binary, its tests and its benchmarks, and is no stable interface.

pub mod analysis;
pub mod cli;
pub mod config;
mod daemon;
pub mod effect;
mod files;
mod hook;
pub mod host;
pub mod inspect;
pub mod judge;
mod lock;
mod notice;
pub mod observation;
mod pattern;
pub mod platform;
pub mod policy;
pub mod privacy;
pub mod rehearsal;
mod replay;
pub mod root;
pub mod setup;
mod standing;
pub mod store;
mod text;
pub mod tui;
pub mod wire;
