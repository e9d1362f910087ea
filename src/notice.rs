//! The text of notifications, and what a click on one does. None holds a command, a path or a
//! project's name, and nothing on one approves.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use crate::config::Config;
use crate::host::Host;
use crate::platform::{self, Choice, Notification};
use crate::root::Root;
use crate::wire::control::{self, Request};

/// The child's first line, when all went well. Any other says what did not.
pub const SHOWN: &str = "shown";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Notice {
    Approval { seconds: u16 },
    Denial,
    Warning,
    Degraded,
    Test,
}

/// The program that sends notifications: on macOS the app bundle, if there is one.
pub fn sender(root: &Root) -> PathBuf {
    let bundled = root.path().join("TraceRook.app/Contents/MacOS/tracerook");
    let installed = [bundled, root.binary()].into_iter().find(|path| path.exists());
    installed.or_else(|| std::env::current_exe().ok()).unwrap_or_default()
}

impl Notice {
    /// The command line of the child that shows it.
    pub fn arguments(self, host: Option<Host>, id: &str) -> Vec<String> {
        let kind = match self {
            Self::Approval { seconds } => seconds.to_string(),
            other => format!("{other:?}").to_lowercase(),
        };
        ["notify", &kind, id].into_iter().chain(host.map(Host::id)).map(str::to_owned).collect()
    }

    pub fn lifetime(self) -> Duration {
        Duration::from_secs(match self {
            Self::Approval { seconds } => seconds.into(),
            Self::Test => 8,
            _ => 30,
        })
    }

    /// Each text has its id, because some desktops fold identical notifications into one.
    fn notification(self, host: Option<Host>, id: &str, sender: &str) -> Notification {
        let agent = host.map_or("An agent", Host::title);
        let (title, body) = match self {
            Self::Approval { seconds } => {
                ("A call is waiting for you", format!("{agent} is held for {seconds} seconds. Click to review ({id})."))
            }
            Self::Denial => {
                ("A call was blocked", format!("{agent} tried something dangerous. Click for the details ({id})."))
            }
            Self::Warning => {
                ("Something looks unusual", format!("{agent} was not stopped. Click for the details ({id})."))
            }
            Self::Degraded => {
                ("Protection is degraded", format!("{agent} may be running unguarded. Click to see why."))
            }
            Self::Test => ("Notifications work", "This is how TraceRook will call you when it holds something.".into()),
        };
        let can_block = matches!(self, Self::Approval { .. });
        Notification {
            title: format!("TraceRook: {title}"),
            body,
            can_block,
            lifetime: self.lifetime(),
            sender: sender.into(),
        }
    }

    /// Shows the notification and acts on the click. It goes away when standard input closes.
    pub fn show(self, root: &Root, host: Option<Host>, id: &str) -> io::Result<()> {
        let settings = Config::load(&root.config()).0.notifications;
        let bundled = sender(root) != root.binary() && root.binary().exists();
        let sender = if settings.sender.is_empty() && bundled { "com.tracerook.app" } else { &settings.sender };
        let choice = platform::notify(&self.notification(host, id, sender), || _ = writeln!(io::stdout(), "{SHOWN}"));
        match choice.inspect_err(|why| _ = writeln!(io::stdout(), "{why}"))? {
            Choice::Block => {
                drop(control::ask(root, Request::Answer { id: id.into(), fingerprint: None, allow: false }))
            }
            Choice::Open => {
                let program = if root.binary().exists() { root.binary() } else { std::env::current_exe()? };
                let target = match self {
                    Self::Approval { .. } => &["--approval", id][..],
                    Self::Denial | Self::Warning => &["--incident", id],
                    Self::Degraded | Self::Test => &[],
                };
                platform::open_terminal(&settings.terminal, &program, &[&["tui"], target].concat(), &root.run(""))?;
            }
            Choice::Nothing => {}
        }
        Ok(())
    }
}

impl std::str::FromStr for Notice {
    type Err = String;

    fn from_str(kind: &str) -> Result<Self, String> {
        Ok(match kind {
            "denial" => Self::Denial,
            "warning" => Self::Warning,
            "degraded" => Self::Degraded,
            "test" => Self::Test,
            seconds => Self::Approval { seconds: seconds.parse().map_err(|_| "not a kind of notification")? },
        })
    }
}
