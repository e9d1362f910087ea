//! The pause and the exceptions, as files: the hook must honour both when the daemon is down.

use std::io;
use std::ops::Range;

use jiff::Timestamp;

use crate::files;
use crate::judge::Exception;
use crate::root::Root;

pub const PAUSE_FILE: &str = "pause.json";
const EXCEPTIONS_FILE: &str = "exceptions.json";

/// It has a start as well as an end, so that a clock set back ends the pause instead of stretching it.
pub fn current_pause(root: &Root) -> Option<Range<Timestamp>> {
    files::read_json(&root.data(PAUSE_FILE)).filter(|pause: &Range<_>| pause.contains(&Timestamp::now()))
}

pub fn paused_until(root: &Root) -> Option<Timestamp> {
    current_pause(root).map(|pause| pause.end)
}

pub fn pause(root: &Root, until: Timestamp) -> io::Result<()> {
    root.create()?;
    files::write_json(&root.data(PAUSE_FILE), &(Timestamp::now()..until))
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
