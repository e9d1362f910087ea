//! The per-user daemon: it remembers sessions, decides, holds calls and records what happened.
//! One thread runs all of it, so its state needs no locks and an approval cannot end twice.

mod agents;
mod analyst;
mod approvals;
mod calls;
mod control;
mod log;
mod notifier;
mod reviews;
mod sessions;
mod upkeep;

use std::cell::{Cell, RefCell};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Semaphore, watch};
use tokio::task::{LocalSet, spawn_local};

use crate::config::Config;
use crate::judge::Exception;
use crate::privacy::Key;
use crate::root::Root;
use crate::store::{ApprovalState, Reader, Write, Writer};
use crate::{files, lock, platform, standing};

/// Under macOS's default limit of 256 open files.
const MAX_CONNECTIONS: usize = 100;
/// How long a client may take to say what it wants.
const REQUEST_TIME: Duration = Duration::from_secs(3);

struct Daemon {
    root: Root,
    key: Key,
    writer: Writer,
    identity: platform::Identity,
    /// Ticks whenever a dashboard would have something new to show.
    changed: watch::Sender<()>,
    /// Set once the daemon has been told to stop.
    stopping: watch::Sender<bool>,
    /// When the last event came, unless the daemon has rested since.
    busy_at: Cell<Option<Instant>>,
    settings: RefCell<Settings>,
    exceptions: RefCell<Vec<Exception>>,
    sessions: RefCell<sessions::Sessions>,
    approvals: RefCell<approvals::Approvals>,
    agents: RefCell<agents::Agents>,
    notifier: RefCell<notifier::Notifier>,
    analyst: RefCell<analyst::Analyst>,
}

/// The two files that commands and people change, as last read.
#[derive(Default)]
struct Settings {
    stamps: Option<[String; 2]>,
    config: Rc<Config>,
    pause: Option<std::ops::Range<Timestamp>>,
}

pub fn run(root: Root) -> Result<()> {
    root.create()?;
    let _lock = lock::take(&root)?;
    log::start(&root);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = LocalSet::new().block_on(&runtime, serve(root));
    runtime.shutdown_background();
    result
}

fn listen(path: &Path) -> Result<UnixListener> {
    let most = platform::MAX_SOCKET_PATH;
    ensure!(
        path.as_os_str().len() <= most,
        "the socket's path, {}, is longer than the system's {most} bytes",
        path.display()
    );
    files::remove(path)?;
    let listener = UnixListener::bind(path).with_context(|| format!("cannot listen on {}", path.display()))?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

fn memory_key(root: &Root) -> Key {
    let path = root.data("memory.key");
    files::read(&path).ok().and_then(|bytes| bytes.try_into().ok()).map(Key).unwrap_or_else(|| {
        let key = Key::random();
        if files::replace(&path, &key.0, 0o600).is_err() {
            tracing::error!(code = "key_not_saved");
        }
        key
    })
}

async fn serve(root: Root) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let changed = watch::Sender::new(());
    let daemon = Rc::new(Daemon {
        key: memory_key(&root),
        writer: Writer::start(root.database(), changed.clone()),
        identity: platform::Identity::own().context("cannot read this program's identity")?,
        exceptions: Reader::open(&root.database()).and_then(|reader| reader.exceptions()).unwrap_or_default().into(),
        analyst: analyst::Analyst::restored(Reader::open(&root.database()).ok().as_ref()).into(),
        changed,
        stopping: watch::Sender::new(false),
        busy_at: Cell::default(),
        settings: RefCell::default(),
        sessions: RefCell::default(),
        approvals: RefCell::default(),
        agents: RefCell::default(),
        notifier: RefCell::default(),
        root,
    });
    daemon.writer.write(Write::Restarted);
    daemon.mirror_exceptions();
    daemon.take_spool().await;
    spawn_local(accept(Rc::clone(&daemon), listen(&daemon.root.hook_socket())?, calls::serve));
    spawn_local(accept(Rc::clone(&daemon), listen(&daemon.root.control_socket())?, control::serve));
    spawn_local(upkeep::run(Rc::clone(&daemon)));
    tracing::info!(code = "started", version = env!("CARGO_PKG_VERSION"));

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    daemon.stopping.send_replace(true);
    files::remove(&daemon.root.hook_socket())?;
    files::remove(&daemon.root.control_socket())?;
    daemon.end_approvals(ApprovalState::Aborted, |_| true);
    // Requests that were already on their way get their answers, and their records.
    tokio::time::sleep(Duration::from_millis(30)).await;
    daemon.end_approvals(ApprovalState::Aborted, |_| true);
    daemon.save_memories();
    let _ = daemon.writer.flush().await;
    tracing::info!(code = "stopped");
    Ok(())
}

async fn accept<F: Future<Output = ()> + 'static>(
    daemon: Rc<Daemon>,
    listener: UnixListener,
    serve: fn(Rc<Daemon>, UnixStream, u32) -> F,
) {
    let slots = std::sync::Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tracing::warn!(code = "accept_failed");
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let peer = stream.peer_cred().ok().filter(|peer| peer.uid() == platform::user_id());
        // A hook that is turned away judges alone.
        if let (Some(pid), Ok(slot)) = (peer.and_then(|peer| peer.pid()), slots.clone().try_acquire_owned()) {
            let served = serve(Rc::clone(&daemon), stream, pid as u32);
            spawn_local(async move {
                served.await;
                drop(slot);
            });
        }
    }
}

impl Daemon {
    /// The settings as they are on disk now, and whether protection is paused.
    fn settings(&self) -> (Rc<Config>, bool) {
        let mut settings = self.settings.borrow_mut();
        let stamps = Some([files::stamp(&self.root.config()), files::stamp(&self.root.data(standing::PAUSE_FILE))]);
        if settings.stamps != stamps {
            let (config, mistakes) = Config::load(&self.root.config());
            if !mistakes.is_empty() {
                tracing::warn!(code = "config_mistakes", count = mistakes.len());
            }
            *settings = Settings { stamps, config: config.into(), pause: standing::current_pause(&self.root) };
            self.changed.send_replace(());
        }
        (Rc::clone(&settings.config), settings.pause.as_ref().is_some_and(|pause| pause.contains(&Timestamp::now())))
    }

    fn mirror_exceptions(&self) {
        if standing::mirror_exceptions(&self.root, &self.exceptions.borrow()).is_err() {
            tracing::error!(code = "exceptions_not_mirrored");
        }
    }
}
