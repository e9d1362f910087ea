//! The disk as the call would find it: the real one, under what the call has already done.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::run::{Run, Site};
use super::value::{STAR, glob_pattern, has_glob, is_hole, is_known, literal, plain};
use crate::platform;

pub const MAX_SCRIPT: u64 = 1 << 20;
const MAX_PATH: usize = 4096;
const MAX_LINKS: usize = 40;
const MAX_MATCHES: usize = 2000;
const MAX_LISTED: usize = 50_000;

#[derive(Debug, Clone)]
pub enum Entry {
    File(String),
    Folder,
    /// A folder with the content of another.
    CopyOf(PathBuf),
    /// A folder that an archive with this content was unpacked in.
    Unpacked(String),
    Link(PathBuf),
}

/// Where a word points.
pub enum Location {
    At(PathBuf),
    /// Somewhere inside a known folder.
    Inside(PathBuf),
    /// On another machine or in a container, as written.
    Away(String),
    Unknown(String),
}

/// The rest of `path` if it lies in `base`, on a volume that may ignore case.
pub fn below<'a>(path: &'a Path, base: &Path) -> Option<&'a Path> {
    let mut names = path.components();
    let same = |a: &std::ffi::OsStr, b: &std::ffi::OsStr| a == b || (platform::FOLDS_CASE && a.eq_ignore_ascii_case(b));
    let inside = base.components().all(|name| names.next().is_some_and(|own| same(own.as_os_str(), name.as_os_str())));
    inside.then_some(names.as_path())
}

/// The start of a regular file. A FIFO or a device is never opened.
pub fn read_start(path: &Path, limit: u64) -> Option<String> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    fs::File::open(path).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn base_name(word: &str) -> &str {
    word.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

pub fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Run<'_> {
    /// `word` from the root, or from whatever is unknown at its start.
    pub fn absolute(&self, word: &str) -> String {
        let stands_alone = word.starts_with(['/']) || word.starts_with(is_hole);
        if stands_alone { word.to_owned() } else { format!("{}/{word}", self.shell.cwd.trim_end_matches('/')) }
    }

    /// The paths that one argument stands for, as far as they can be found out.
    pub fn paths(&mut self, word: &str) -> Vec<String> {
        if is_known(word) {
            return if word.is_empty() { Vec::new() } else { vec![word.to_owned()] };
        }
        let revealed = self.reveal(word);
        revealed.split(['\n', '\0']).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }

    /// Globs stay as they are. With `follow`, a link at the end is followed too.
    pub fn locate(&self, word: &str, follow: bool) -> Location {
        let mut full = self.absolute(word);
        match &self.site {
            Site::Local => {}
            Site::Remote(_) => return Location::Away(full),
            Site::Container { mounts, .. } => {
                let mounted = mounts.iter().find_map(|(inside, outside)| {
                    let rest = full.strip_prefix(inside.trim_end_matches('/'))?;
                    (rest.is_empty() || rest.starts_with('/')).then(|| format!("{outside}{rest}"))
                });
                let Some(mounted) = mounted else { return Location::Away(full) };
                full = mounted;
            }
        }
        let Some(hole) = full.find(is_hole) else {
            return Location::At(self.resolve(&full, follow || full.ends_with('/') || full.ends_with("/.")));
        };
        match full[..hole].rfind('/') {
            Some(slash) if !full[hole..].contains("/..") => Location::Inside(self.resolve(&full[..=slash], true)),
            _ => Location::Unknown(full),
        }
    }

    /// The local path that `word` names exactly, if it does.
    pub fn local(&self, word: &str) -> Option<PathBuf> {
        match self.locate(&plain(word), true) {
            Location::At(path) => Some(path),
            _ => None,
        }
    }

    fn resolve(&self, full: &str, follow: bool) -> PathBuf {
        let names = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<_>>();
        let mut todo = names(Path::new(full));
        let mut path = PathBuf::from("/");
        let is_too_long = |path: &Path| path.as_os_str().len() > MAX_PATH;
        let mut links = 0;
        while let Some(name) = todo.pop() {
            if name == ".." {
                path.pop();
                continue;
            }
            path.extend((name != ".").then_some(name));
            // These would describe the hook's own process, not the command's.
            let about_self = path.starts_with("/proc/self") || path.starts_with("/dev");
            if (todo.is_empty() && !follow) || links >= MAX_LINKS || about_self || is_too_long(&path) {
                if about_self && path.ends_with("self/root") {
                    path = "/".into();
                }
                continue;
            }
            let target = match self.overlay.get(&path) {
                Some(Entry::Link(target)) => Some(target.clone()),
                Some(_) => None,
                None => fs::read_link(&path).ok(),
            };
            if let Some(target) = target {
                links += 1;
                path.pop();
                todo.extend(names(&target));
            }
        }
        // Nothing can be opened by such a path, so a folder on the way stands for it.
        while is_too_long(&path) && path.pop() {}
        path
    }

    /// What a word with globs matches, spelt as the shell would spell it.
    pub fn matches(&self, word: &str) -> Vec<String> {
        if !has_glob(word) || !is_known(word) {
            return Vec::new();
        }
        let mut found = vec![String::new()];
        let mut budget = MAX_LISTED;
        let names: Vec<_> = word.split('/').collect();
        for (index, name) in names.iter().enumerate() {
            let slash = if index + 1 < names.len() { "/" } else { "" };
            found = if !has_glob(name) {
                found.iter().map(|prefix| format!("{prefix}{name}{slash}")).collect()
            } else if !slash.is_empty() && name.chars().eq([STAR, STAR]) {
                self.with_subfolders(found, &mut budget)
            } else {
                let listed = found.iter().flat_map(|prefix| self.entries_like(prefix, name, &mut budget));
                listed.take(MAX_MATCHES).map(|path| path + slash).collect()
            };
        }
        found.retain(|word| matches!(self.locate(word, false), Location::At(path) if self.exists(&path)));
        found
    }

    fn with_subfolders(&self, mut folders: Vec<String>, budget: &mut usize) -> Vec<String> {
        let mut next = 0;
        while next < folders.len() && folders.len() < MAX_MATCHES {
            let inside = self.entries_like(&folders[next], &STAR.to_string(), budget);
            let is_folder = |word: &String| matches!(self.locate(word, false), Location::At(path) if path.is_dir() && !path.is_symlink());
            folders.extend(inside.into_iter().filter(is_folder).map(|word| word + "/"));
            next += 1;
        }
        folders
    }

    fn entries_like(&self, prefix: &str, name: &str, budget: &mut usize) -> Vec<String> {
        let (Some(pattern), Some(folder)) = (glob_pattern(name), self.local(prefix)) else { return Vec::new() };
        let made = self
            .made_within(&folder)
            .filter(|path| path.parent() == Some(&folder))
            .map(|path| name_of(path).to_owned());
        let listed = fs::read_dir(&folder).into_iter().flatten().flatten().take(*budget).inspect(|_| *budget -= 1);
        let mut names: Vec<_> = (listed.map(|entry| literal(&entry.file_name().to_string_lossy())).chain(made))
            .filter(|entry| (name.starts_with('.') || !entry.starts_with('.')) && pattern.matches(entry))
            .map(|entry| format!("{prefix}{entry}"))
            .collect();
        names.sort();
        names.dedup();
        names
    }

    /// The words that the program would receive for one argument.
    pub fn expanded(&mut self, word: &str) -> Vec<String> {
        let mut words = Vec::new();
        for path in self.paths(word) {
            let matches = self.matches(&path);
            if matches.is_empty() { words.push(plain(&path)) } else { words.extend(matches) }
        }
        words
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.overlay.contains_key(path) || path.symlink_metadata().is_ok()
    }

    /// What this call has put anywhere below a folder.
    pub fn made_within(&self, folder: &Path) -> impl Iterator<Item = &PathBuf> {
        let after = self.overlay.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.map(|(path, _)| path).take_while(move |path| path.starts_with(folder))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match self.overlay.get(path) {
            Some(entry) => matches!(entry, Entry::Folder | Entry::CopyOf(_) | Entry::Unpacked(_)),
            None => path.is_dir() || self.made_within(path).next().is_some(),
        }
    }

    /// A whole text file of a size that can be inspected, or the script that an installer starts with.
    pub fn text_on_disk(&self, path: &Path) -> Option<String> {
        let text = read_start(path, MAX_SCRIPT + 1)?;
        let script = match text.split_once('\0') {
            Some((start, _)) => text.starts_with("#!").then_some(start)?,
            None => (text.len() as u64 <= MAX_SCRIPT).then_some(&text)?,
        };
        Some(literal(script.trim_start_matches('\u{FEFF}')))
    }

    /// Gives up on code that is there but cannot be read. Compiled programs and JavaScript bundles never are.
    pub fn require_readable(&mut self, path: &Path) {
        let is_odd = path.metadata().is_ok_and(|file| !file.is_dir() && (!file.is_file() || file.len() > MAX_SCRIPT));
        let is_bundle = path.extension().is_some_and(|ending| ["js", "mjs", "cjs"].iter().any(|own| ending == *own));
        if is_odd && !is_bundle && !read_start(path, 1 << 16).is_some_and(|start| start.contains('\0')) {
            self.give_up("its script is too large to read, or is not a regular file");
        }
    }

    /// A file's text, as this call may have written it.
    pub fn text_at(&mut self, path: &Path) -> Option<String> {
        match self.overlay.get(path).cloned() {
            Some(Entry::File(content)) => Some(self.reveal(&content)),
            _ => self.text_on_disk(path),
        }
    }

    /// The nearest file with one of these names, from the current folder up.
    pub fn nearest(&self, names: &[&str]) -> Option<PathBuf> {
        let cwd = self.local(".")?;
        cwd.ancestors().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| self.exists(path))
    }

    /// A new name in the temporary folder.
    pub fn temporary(&mut self, folder: bool) -> String {
        let name = format!("/tmp/tmp.{}", self.overlay.len());
        if let Some(path) = self.local(&name) {
            self.overlay.insert(path, if folder { Entry::Folder } else { Entry::File(String::new()) });
        }
        name
    }
}
