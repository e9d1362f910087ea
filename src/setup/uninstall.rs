//! Taking out exactly what `install` put in.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::change::FileChange;
use super::hooks_file::without_entries;
use super::{Installation, provider, service};
use crate::analysis::key::Presence;
use crate::files;
use crate::host::{Host, config};
use crate::root::Root;

pub struct Plan {
    pub hosts: BTreeMap<Host, FileChange>,
    /// No host is left, so the service and the program go too.
    pub is_last: bool,
    pub purges: bool,
}

impl Plan {
    /// Without names, for every host.
    pub fn new(root: &Root, names: &[Host], purges: bool) -> Result<Self> {
        let installation = Installation::load(root);
        let file = |host: Host| installation.folder(root, host).join(host.hooks_file_name());
        let is_hooked = |host: &Host| {
            let settings = fs::read_to_string(file(*host))
                .ok()
                .and_then(|text| config::parse(&file(*host), &text))
                .unwrap_or_default();
            installation.hosts.contains_key(host)
                || host.events().any(|event| config::our_groups(&settings, event).next().is_some())
        };
        let (going, staying): (Vec<_>, Vec<_>) =
            Host::ALL.into_iter().filter(is_hooked).partition(|host| names.is_empty() || names.contains(host));
        ensure!(
            !purges || staying.is_empty(),
            "--purge removes everything, but the hook would stay in {}",
            staying[0].title()
        );
        let change = |host: Host| {
            // Without a record, nothing says that the file was ours to create.
            let original = match installation.hosts.get(&host).map(|hooked| &hooked.original) {
                Some(None) => None,
                backup => Some(
                    backup.and_then(|path| fs::read_to_string(path.as_ref()?).ok()).unwrap_or_else(|| "{}\n".into()),
                ),
            };
            Ok((host, FileChange::new(root, &file(host), |text| without_entries(text, original.as_deref()))?))
        };
        Ok(Self { hosts: going.into_iter().map(change).collect::<Result<_>>()?, is_last: staying.is_empty(), purges })
    }

    pub fn is_empty(&self, root: &Root) -> bool {
        self.hosts.is_empty() && !(self.is_last && root.binary().exists()) && !(self.purges && root.path().exists())
    }

    /// The entries go before the program that they name, or every call would be blocked.
    pub fn apply(&self, root: &Root) -> Result<()> {
        self.hosts.values().try_for_each(|change| change.ensure_current(root))?;
        if self.purges {
            provider::delete_key(root, Presence::Attended)?;
        }
        root.create()?;
        let mut installation = Installation::load(root);
        for (host, change) in &self.hosts {
            if !change.is_empty() {
                change.back_up(root, host.id())?;
            }
            change.apply(root)?;
            if let Some(hooked) = installation.hosts.remove(host).filter(|hooked| hooked.made_folder) {
                // It fails, rightly, if the host has put anything there since.
                let _ = fs::remove_dir(hooked.folder);
            }
            installation.save(root)?;
        }
        if !self.is_last {
            return Ok(());
        }
        service::remove(root, installation.manager)?;
        if let Some(link) =
            installation.link.filter(|link| fs::read_link(link).is_ok_and(|target| target == root.binary()))
        {
            files::remove(&link)?;
        }
        super::install::remove_bundle(root)?;
        files::remove(&root.binary())?;
        files::remove(&root.data("install.json"))?;
        if self.purges {
            fs::remove_dir_all(root.path()).with_context(|| format!("cannot remove {}", root.path().display()))?;
        }
        Ok(())
    }
}
