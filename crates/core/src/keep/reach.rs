//! Handles whose steps may change folders outside the library. An ordinary handle's steps may not.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Skillkeep;
use crate::changes::report::Options;
use crate::error::Result;

impl Skillkeep {
    /// A handle whose steps may change files in this folder. It is saved first, so that recovery and undo may too.
    pub(super) fn reaching_folder(&self, folder: Option<PathBuf>, options: Options) -> Result<Self> {
        if let Some(folder) = folder.as_ref().filter(|_| !options.dry_run) {
            self.workspace.update_settings(|settings| settings.user_folders.extend([folder.clone()]))?;
        }
        let mut keep = self.clone();
        keep.workspace.layout.user_folders.extend(folder);
        Ok(keep)
    }

    /// A handle whose steps may change these folders. They are saved first, so that recovery and undo may too.
    pub(super) fn reaching_agent_folders(
        &self,
        folders: impl Iterator<Item = PathBuf>,
        options: Options,
    ) -> Result<Self> {
        let folders: BTreeSet<PathBuf> = folders.collect();
        if !options.dry_run && !folders.is_empty() {
            self.workspace
                .update_settings(|settings| settings.handled_folders.extend(folders.iter().cloned()))?;
        }
        let mut keep = self.reaching_earlier_folders()?;
        keep.workspace.layout.agent_folders.extend(folders);
        Ok(keep)
    }

    /// A handle whose steps may also change the folders outside the library that earlier operations did.
    pub(super) fn reaching_earlier_folders(&self) -> Result<Self> {
        let mut keep = self.clone();
        let settings = self.workspace.settings()?;
        keep.workspace.layout.agent_folders = settings.handled_folders.into_iter().collect();
        keep.workspace.layout.user_folders = settings.user_folders.into_iter().collect();
        Ok(keep)
    }
}
