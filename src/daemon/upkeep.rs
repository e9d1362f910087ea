//! What the daemon does between events: the spool, retention, and a watch on the hosts' settings.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use super::Daemon;
use super::notifier::Notice;
use crate::platform;
use crate::setup::coverage::{self, Coverage};
use crate::store::{Reader, Write, spool};

const ROUND: Duration = Duration::from_secs(20);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub async fn run(daemon: Rc<Daemon>) {
    let mut purged = None;
    let mut degraded = None;
    loop {
        let retention = daemon.settings().0.retention.clone();
        if purged.as_ref().is_none_or(|(at, kept)| platform::uptime() > *at + DAY || *kept != retention) {
            purged = Some((platform::uptime(), retention.clone()));
            daemon.writer.write(Write::Purge(retention));
        }
        // An install that has just started this daemon is still at work.
        tokio::time::sleep(if degraded.is_some() { ROUND } else { ROUND / 4 }).await;
        daemon.take_spool().await;
        daemon.save_memories();
        let root = daemon.root.clone();
        let look = tokio::task::spawn_blocking(move || {
            let reader = Reader::open(&root.database()).ok();
            // Projects' settings are left to the commands: opening them here could raise a privacy prompt.
            let integrations = coverage::assess_all(&root, reader.as_ref(), true, coverage::Projects::Ignore);
            integrations
                .into_iter()
                .filter(|(_, found)| found.coverage == Coverage::Degraded)
                .map(|(host, _)| host)
                .collect()
        });
        let now: BTreeSet<_> = look.await.unwrap_or_default();
        let before = degraded.replace(now.clone()).unwrap_or_default();
        for host in now.difference(&before) {
            tracing::warn!(code = "degraded", host = host.id());
            daemon.announce(Notice::Degraded, *host, "");
        }
        if now != before {
            daemon.changed.send_replace(());
        }
    }
}

impl Daemon {
    /// Records what hooks judged alone. A file goes only once its event is committed.
    pub(super) async fn take_spool(&self) {
        let calls = spool::gap(&self.root);
        if calls == 0 || self.writer.problem().is_some_and(|problem| problem.starts_with("history is not")) {
            return;
        }
        let _ = spool::end_gap(&self.root);
        let (paths, entries): (Vec<_>, Vec<_>) = spool::entries(&self.root).into_iter().unzip();
        entries.into_iter().for_each(|entry| self.writer.write(Write::Event(entry.into())));
        self.writer.write(Write::Gap { calls });
        if self.writer.flush().await == Ok(true) {
            paths.iter().for_each(|path| _ = crate::files::remove(path));
        }
    }
}
