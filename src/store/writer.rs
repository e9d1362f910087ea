//! The thread that owns the database, so that no hook waits for the disk.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{iter, thread};

use tokio::sync::{mpsc, oneshot, watch};

use super::{Problem, Store, Write, is_damage};

const BATCH_TIME: Duration = Duration::from_millis(100);
/// With a disk that hangs, ordinary events beyond this many are dropped before memory runs out.
const QUEUE: usize = 16_384;

enum Job {
    Write(Write),
    Flush(oneshot::Sender<bool>),
}

pub struct Writer {
    /// Unlike the standard library's queue, this one takes memory only as it fills.
    jobs: mpsc::Sender<Job>,
    /// Ends the wait for a batch to fill.
    hurry: SyncSender<()>,
    problem: Arc<Mutex<Option<Problem>>>,
}

struct Worker {
    store: Store,
    path: PathBuf,
    problem: Arc<Mutex<Option<Problem>>>,
    /// What was wrong at the start, which a later success does not undo.
    lasting_problem: Option<Problem>,
}

impl Writer {
    /// `committed` ticks after each commit.
    pub fn start(path: PathBuf, committed: watch::Sender<()>) -> Self {
        let (store, lasting_problem) = Store::open_or_recover(&path);
        let problem = Arc::new(Mutex::new(lasting_problem.clone()));
        let (jobs, queue) = mpsc::channel(QUEUE);
        let worker = Worker { store, path, problem: Arc::clone(&problem), lasting_problem };
        let (hurry, hurried) = sync_channel(1);
        thread::spawn(move || worker.run(queue, &hurried, &committed));
        Self { jobs, hurry, problem }
    }

    pub fn write(&self, write: Write) {
        let is_urgent = write.is_urgent();
        if self.jobs.try_send(Job::Write(write)).is_err() {
            tracing::warn!(code = "queue_full");
        }
        if is_urgent {
            let _ = self.hurry.try_send(());
        }
    }

    /// Resolves once everything written so far has been committed, to whether that worked.
    pub fn flush(&self) -> oneshot::Receiver<bool> {
        let (done, flushed) = oneshot::channel();
        let _ = self.jobs.try_send(Job::Flush(done));
        let _ = self.hurry.try_send(());
        flushed
    }

    pub fn problem(&self) -> Option<Problem> {
        self.problem.lock().ok()?.clone()
    }
}

impl Worker {
    fn run(mut self, mut queue: mpsc::Receiver<Job>, hurried: &Receiver<()>, committed: &watch::Sender<()>) {
        while let Some(first) = queue.blocking_recv() {
            let _ = hurried.recv_timeout(BATCH_TIME);
            let (mut writes, mut waiting) = (Vec::new(), Vec::new());
            for job in [first].into_iter().chain(iter::from_fn(|| queue.try_recv().ok()).take(QUEUE)) {
                match job {
                    Job::Write(write) => writes.push(write),
                    Job::Flush(done) => waiting.push(done),
                }
            }
            let worked = writes.is_empty() || self.commit(&writes);
            waiting.into_iter().for_each(|done| _ = done.send(worked));
            if !writes.is_empty() {
                committed.send_replace(());
            }
        }
    }

    fn commit(&mut self, writes: &[Write]) -> bool {
        let mut result = self.store.commit(writes).map_err(anyhow::Error::from);
        if let Some(damage) = result.as_ref().err().filter(|error| is_damage(error)) {
            self.store = Store::in_memory();
            (self.store, self.lasting_problem) = Store::recover(&self.path, damage);
            result = self.store.commit(writes).map_err(anyhow::Error::from);
        }
        let failure = result.err().map(|error| Problem::NotKept(error.to_string()));
        if failure.is_some() {
            tracing::error!(code = "commit_failed", writes = writes.len());
        }
        let worked = failure.is_none();
        if let Ok(mut problem) = self.problem.lock() {
            *problem = failure.or_else(|| self.lasting_problem.clone());
        }
        worked
    }
}
