//! Tests of the binary from outside, each in a throwaway home folder with fake secrets.

mod approvals;
mod bad_input;
mod cases;
mod commands;
mod daemon;
mod hook;
mod hosts;
mod inspection;
mod install;
mod notifications;
mod packaging;
mod properties;
mod replay;
mod support;
