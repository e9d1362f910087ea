//! Writing files so that a reader, or a crash, never meets half of one.

use std::fs::{self, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The file that a path leads to, which need not exist yet.
pub fn link_target(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40).last().unwrap_or_default()
}

/// A path through its links, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let existing =
        path.ancestors().find_map(|folder| Some((folder.canonicalize().ok()?, path.strip_prefix(folder).ok()?)));
    existing.map_or_else(|| path.to_owned(), |(real, rest)| real.iter().chain(rest).collect())
}

/// Replaces a file by rename, through links. An existing file keeps its mode; a new one gets `mode`.
pub fn replace(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    let path = link_target(path);
    let mut file =
        tempfile::Builder::new().prefix(".tracerook-").tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
    // Linux caches one large write in 2 MB pages, and all of such a page counts toward a program's size.
    content.chunks(64 << 10).try_for_each(|chunk| file.write_all(chunk))?;
    file.as_file()
        .set_permissions(fs::metadata(&path).map_or(Permissions::from_mode(mode), |old| old.permissions()))?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    replace(path, &serde_json::to_vec_pretty(value)?, 0o600)
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// A file's text, or `None` if there is no file.
pub fn read_optional(path: &Path) -> io::Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Removes a file that may be gone already.
pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// Changes whenever the file does. It goes by the change time, which no program can set back.
pub fn stamp(path: &Path) -> String {
    let of = |file: Metadata| format!("{}:{}:{}.{}", file.ino(), file.size(), file.ctime(), file.ctime_nsec());
    fs::metadata(path).map(of).unwrap_or_default()
}
