//! The pause and the exceptions, as files: the hook must honour both when the daemon is down.

use std::io;

use jiff::Timestamp;

use crate::files;
use crate::judge::Exception;
use crate::root::Root;

pub const PAUSE_FILE: &str = "pause.json";
const EXCEPTIONS_FILE: &str = "exceptions.json";

pub fn paused_until(root: &Root) -> Option<Timestamp> {
    files::read_json(&root.data(PAUSE_FILE)).filter(|until| *until > Timestamp::now())
}

pub fn pause(root: &Root, until: Timestamp) -> io::Result<()> {
    root.create()?;
    files::write_json(&root.data(PAUSE_FILE), &until)
}

pub fn resume(root: &Root) -> io::Result<()> {
    files::remove(&root.data(PAUSE_FILE))
}

/// The daemon's copy of the exceptions in its database, less those that have expired.
pub fn exceptions(root: &Root) -> Vec<Exception> {
    let mut exceptions: Vec<Exception> = files::read_json(&root.data(EXCEPTIONS_FILE)).unwrap_or_default();
    exceptions.retain(|exception| exception.expires_at > Timestamp::now());
    exceptions
}

pub fn mirror_exceptions(root: &Root, exceptions: &[Exception]) -> io::Result<()> {
    let path = root.data(EXCEPTIONS_FILE);
    if exceptions.is_empty() { files::remove(&path) } else { files::write_json(&path, &exceptions) }
}
