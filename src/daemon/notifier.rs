//! Notifications, each from a short-lived child, so that one that hangs or crashes costs nothing.

use std::process::Stdio;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStdin, Command};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Daemon;
use crate::host::Host;
pub use crate::notice::Notice;

const MAX_CHILDREN: usize = 12;
/// After a failure, denials and warnings are not tried again for this long.
const RETRY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Notifier {
    children: usize,
    /// Banners for approvals that are on the screen.
    waiting: usize,
    pub problem: Option<(String, Instant)>,
}

/// A notification, which is taken down when this is dropped.
pub struct Banner {
    _input: Option<ChildStdin>,
    shown: oneshot::Receiver<bool>,
}

impl Banner {
    pub async fn was_shown(&mut self) -> bool {
        matches!(timeout(Duration::from_millis(1500), &mut self.shown).await, Ok(Ok(true)))
    }
}

impl Daemon {
    /// A notification that stays for as long as it likes.
    pub(super) fn announce(self: &Rc<Self>, notice: Notice, host: Host, id: &str) {
        let notifier = self.notifier.borrow();
        let is_hopeless = notifier.problem.as_ref().is_some_and(|(_, at)| at.elapsed() < RETRY)
            || notifier.children >= MAX_CHILDREN / 2;
        drop(notifier);
        if !is_hopeless {
            self.banner(notice, Some(host), id);
        }
    }

    pub(super) fn banner(self: &Rc<Self>, notice: Notice, host: Option<Host>, id: &str) -> Option<Banner> {
        let is_approval = matches!(notice, Notice::Approval { .. });
        let mut notifier = self.notifier.borrow_mut();
        if !self.settings().0.notifications.enabled {
            return None;
        }
        let (report, shown) = oneshot::channel();
        // Where clicks cannot be told apart, the one banner that is up stands for the whole queue.
        if notifier.children >= MAX_CHILDREN
            || (is_approval && notifier.waiting > 0 && crate::platform::ONE_BANNER_AT_A_TIME)
        {
            let _ = report.send(notifier.problem.is_none());
            return Some(Banner { _input: None, shown });
        }
        let mut command = Command::new(crate::notice::sender(&self.root));
        command.args(notice.arguments(host, id)).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.env_remove(crate::analysis::key::VARIABLE);
        let mut child = command.kill_on_drop(true).spawn().ok()?;
        let (input, output) = (child.stdin.take(), child.stdout.take()?);
        notifier.children += 1;
        notifier.waiting += usize::from(is_approval);
        let (own_input, input) = if is_approval { (None, input) } else { (input, None) };
        let daemon = Rc::clone(self);
        tokio::task::spawn_local(async move {
            let line = timeout(Duration::from_secs(5), BufReader::new(output).lines().next_line()).await;
            let line = line
                .ok()
                .and_then(|line| line.ok()?)
                .unwrap_or_else(|| "the notification service did not answer".into());
            let problem = (line != crate::notice::SHOWN).then(|| (line, Instant::now()));
            let _ = report.send(problem.is_none());
            daemon.notifier.borrow_mut().problem = problem;
            let _ = timeout(notice.lifetime() + Duration::from_secs(2), child.wait()).await;
            drop(own_input);
            let mut notifier = daemon.notifier.borrow_mut();
            notifier.children -= 1;
            notifier.waiting -= usize::from(is_approval);
        });
        Some(Banner { _input: input, shown })
    }
}
