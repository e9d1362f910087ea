//! Tests of the binary from outside, each in a throwaway home folder with fake secrets.

mod analysis;
mod api;
mod approvals;
mod bad_input;
mod cases;
mod clock;
mod commands;
mod daemon;
mod files;
mod hook;
mod hosts;
mod inspection;
mod install;
mod key;
mod leaks;
mod notifications;
mod packaging;
mod properties;
mod replay;
mod storage;
mod support;
