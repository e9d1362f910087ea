//! Installing, uninstalling, and finding out whether the protection is real.

mod change;
pub mod coverage;
pub mod doctor;
pub mod hooks_file;
pub mod install;
mod installation;
pub mod login;
mod probe;
pub mod provider;
pub mod service;
pub mod settings;
pub mod status;
pub mod uninstall;
pub mod verify;

pub use installation::{Installation, locate};
