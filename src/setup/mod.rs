//! Installing, uninstalling, and finding out whether the protection is real.

mod change;
pub mod coverage;
pub mod doctor;
pub mod hooks_file;
pub mod install;
pub mod login;
mod probe;
pub mod provider;
pub mod service;
pub mod settings;
pub mod status;
pub mod uninstall;
pub mod verify;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, io};

use serde::{Deserialize, Serialize};

use crate::files;
use crate::host::Host;
use crate::host::launch::Launch;
use crate::platform::Manager;
use crate::root::Root;

/// What `install` has done, so that `uninstall` can undo exactly that.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Installation {
    pub manager: Option<Manager>,
    pub link: Option<PathBuf>,
    /// `PATH` at the time, which a service does not have.
    pub path: String,
    pub hosts: BTreeMap<Host, Hooked>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hooked {
    pub folder: PathBuf,
    /// A copy of the file from before the first install, if there was a file.
    pub original: Option<PathBuf>,
    pub made_folder: bool,
}

impl Installation {
    pub fn load(root: &Root) -> Self {
        files::read_json(&root.data("install.json")).unwrap_or_default()
    }

    fn save(&self, root: &Root) -> io::Result<()> {
        files::write_json(&root.data("install.json"), self)
    }

    /// Where a host's settings are: where the environment says, or else where they were at install.
    pub fn folder(&self, root: &Root, host: Host) -> PathBuf {
        let recorded = self.hosts.get(&host).filter(|_| env::var_os(host.folder_variable()).is_none());
        recorded.map_or_else(|| host.folder(root.home()), |hooked| hooked.folder.clone())
    }

    /// The host, if its program can be found.
    pub fn launch(&self, root: &Root, host: Host) -> Option<Launch> {
        let own = root.home().display();
        let path =
            format!("{}:{}:{own}/.local/bin:{own}/.claude/local", env::var("PATH").unwrap_or_default(), self.path);
        let path = path.split(':').filter(|folder| folder.starts_with('/')).collect::<Vec<_>>().join(":");
        let program = on_path(&path, host.id())?;
        Some(Launch { host, program, home: root.home().to_owned(), folder: self.folder(root, host), path })
    }
}

fn on_path(path: &str, program: &str) -> Option<PathBuf> {
    env::split_paths(path).map(|folder| folder.join(program)).find(|file| files::is_executable(file))
}
