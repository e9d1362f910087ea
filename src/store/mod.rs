//! SQLite. The daemon writes, on a thread of its own; everyone else only reads.

mod decisions;
mod read;
mod records;
pub mod spool;
mod write;
mod writer;

use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
pub use decisions::Decisions;
pub use read::{IncidentFilter, Reader};
pub use records::*;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rusqlite_migration::{M, Migrations};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use write::Write;
pub use writer::Writer;

use crate::lock;
use crate::root::Root;

const MIGRATIONS: &[M] = &[M::up(include_str!("migrations/1.sql"))];

/// In KiB. The system caches the file anyway.
const SMALL_CACHE: &str = "PRAGMA cache_size = -256";

/// What is wrong with the database.
#[derive(Debug, Clone)]
pub enum Problem {
    /// A new one has taken its place.
    SetAside(PathBuf),
    NotKept(String),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SetAside(path) => write!(f, "the database was damaged; it is set aside as {}", path.display()),
            Self::NotKept(why) => write!(f, "history is not being kept: {why}"),
        }
    }
}

/// A database that can be written to.
pub struct Store(Connection);

fn version(connection: &Connection) -> rusqlite::Result<usize> {
    connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)).map(|version| version as usize)
}

fn is_damage(error: &anyhow::Error) -> bool {
    let mut codes = error.chain().filter_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    codes.any(|code| matches!(code, ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

impl Store {
    pub fn in_memory() -> Self {
        let mut connection = Connection::open_in_memory().expect("SQLite can open a database in memory");
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection).expect("a test runs the migrations");
        Self(connection)
    }

    pub fn open(path: &Path) -> Result<Self> {
        // SQLite gives the journal files the mode of this one.
        fs::OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
        if version(&Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?)? > MIGRATIONS.len() {
            bail!("the database is from a newer release of TraceRook, and is left alone");
        }
        let mut connection = Connection::open(path)?;
        connection
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
        connection.execute_batch(SMALL_CACHE)?;
        Migrations::from_slice(MIGRATIONS)
            .to_latest(&mut connection)
            .context("cannot bring the database up to date")?;
        connection.query_row("SELECT count(*) FROM sessions", [], |_| Ok(()))?;
        Ok(Self(connection))
    }

    /// Always gives a store, because protection must go on, and says what was wrong.
    pub fn open_or_recover(path: &Path) -> (Self, Option<Problem>) {
        match Self::open(path) {
            Ok(store) => (store, None),
            Err(error) => Self::recover(path, &error),
        }
    }

    fn recover(path: &Path, error: &anyhow::Error) -> (Self, Option<Problem>) {
        let aside = path.with_extension(format!("damaged-{}", jiff::Timestamp::now().as_second()));
        if is_damage(error) && fs::rename(path, &aside).is_ok() {
            for ending in ["-wal", "-shm"] {
                let _ = fs::rename(format!("{}{ending}", path.display()), format!("{}{ending}", aside.display()));
            }
            if let Ok(store) = Self::open(path) {
                return (store, Some(Problem::SetAside(aside)));
            }
        }
        (Self::in_memory(), Some(Problem::NotKept(format!("{error:#}"))))
    }

    pub fn into_reader(self) -> Reader {
        Reader(self.0)
    }
}

/// Changes the database while no daemon runs, under the daemon's lock.
pub fn write_alone(root: &Root, write: Write) -> Result<()> {
    root.create()?;
    let _lock = lock::take(root)?;
    if matches!(write, Write::Clear) {
        remove_leftovers(root)?;
    }
    Ok(Store::open(&root.database())?.commit(&[write])?)
}

/// Removes what else holds history: the spool, and databases that were set aside.
pub fn remove_leftovers(root: &Root) -> std::io::Result<()> {
    let data = fs::read_dir(root.data(""))?.flatten().map(|file| file.path());
    let aside =
        data.filter(|path| path.extension().is_some_and(|ending| ending.to_string_lossy().starts_with("damaged-")));
    aside
        .chain(fs::read_dir(root.data("spool"))?.flatten().map(|file| file.path()))
        .try_for_each(|path| crate::files::remove(&path))
}

/// An enum's name in JSON, which is also its name in the database.
pub fn name_of(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(name)) => name,
        other => other.map(|value| value.to_string()).unwrap_or_default(),
    }
}

fn decoded<T: DeserializeOwned>(text: String) -> rusqlite::Result<T> {
    let value =
        if text.starts_with(['{', '[']) { serde_json::from_str(&text) } else { serde_json::from_value(text.into()) };
    value.map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, error.into()))
}
