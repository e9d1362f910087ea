//! The lock that makes a process the daemon, and so the database's only writer. It dies with the
//! process, so a stale file or socket never blocks a new daemon.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::root::Root;

const FILE: &str = "daemon.lock";

pub fn take(root: &Root) -> Result<File> {
    let mut file = OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(root.run(FILE))?;
    // `holder` takes the lock for an instant.
    let is_free = |_| file.try_lock().inspect_err(|_| thread::sleep(Duration::from_millis(20))).is_ok();
    ensure!((0..5).any(is_free), "a daemon is already running");
    file.set_len(0)?;
    // With a full disk there is no id to stop it by, but there is still a daemon.
    let _ = write!(file, "{}", std::process::id());
    Ok(file)
}

/// The daemon's process id, if one holds the lock.
pub fn holder(root: &Root) -> Option<u32> {
    let path = root.run(FILE);
    File::open(&path).ok()?.try_lock_shared().err()?;
    Some(fs::read_to_string(path).ok().and_then(|pid| pid.parse().ok()).unwrap_or(0))
}

/// What is the matter with a daemon that gives no answer.
pub fn silence(root: &Root) -> &'static str {
    if holder(root).is_some() { "running but not answering" } else { "not running" }
}
