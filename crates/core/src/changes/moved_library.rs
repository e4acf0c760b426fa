//! Notices that the library or the home folder is somewhere else than on record, and has everything follow.
//!
//! The settings change first, in one step. From then on whatever leads to the old place counts as ours, so an
//! ordinary mount pass does the rest, and a kill leaves only that to be repeated.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::history::{self, Record};
use super::moved_paths::Moved;
use super::outside::mirrors;
use super::signatures::Verifier;
use super::{Workspace, history_files};
use crate::disk::layout::{PLUGINS, is_tool_folder};
use crate::disk::lock::WriteLock;
use crate::disk::plan::Plan;
use crate::disk::read;
use crate::disk::step::Step;
use crate::error::Result;
use crate::library::model::Inventory;
use crate::mount::parts::ledger::Ledger;
use crate::mount::views;
use crate::platform::Host;
use crate::settings::{Settings, home_around_settings};

impl Workspace {
    /// The settings, with their paths in the home folder that they are in now.
    pub(crate) fn settings_in_home(host: &Host) -> Result<Settings> {
        let moved_home = |settings: &Settings| {
            let (old, new) = settings.home.clone().zip(home_around_settings(host))?;
            (old[1] != new[1]).then(|| Moved(old.into_iter().zip(new).collect()))
        };
        let settings = Settings::load(host)?;
        if moved_home(&settings).is_none() {
            return Ok(settings);
        }
        Settings::update(host, |settings| {
            moved_home(settings).map_or(Ok(()), |moved| moved.apply(host, settings, |_| true))?;
            settings.home = home_around_settings(host);
            Ok(settings.clone())
        })
    }

    /// Call it once, before anything else.
    pub(crate) fn follow_moves(&mut self, mut settings: Settings) -> Result<()> {
        if self.moved_from(&settings).is_some() {
            settings = Settings::update(&self.host, |settings| {
                self.take_over(settings)?;
                Ok(settings.clone())
            })?;
        }
        let Some(own) = settings.libraries.get(self.root()) else { return Ok(()) };
        // Another library may be in use there by now.
        let former = own.former_roots.iter().filter(|root| !settings.libraries.contains_key(*root));
        self.layout.former_roots = former.cloned().collect();
        if !own.moved.is_empty() && self.layout.require_plugins().is_ok() {
            let notices = self.lock().and_then(|lock| self.bring_along(&lock));
            self.add_notices(notices.unwrap_or_else(|failure| {
                vec![format!(
                    "your agents could not follow the library to its new place yet: {}",
                    failure.message
                )]
            }));
        }
        Ok(())
    }

    /// The root under which the settings know this library, if it is gone from there. Only a record that this
    /// machine signed can say so, or a download could claim another library's approvals.
    fn moved_from(&self, settings: &Settings) -> Option<PathBuf> {
        let is_gone = |root: &Path| {
            root != self.root()
                && (read::real_path_so_far(root) == self.root()
                    || root.join(PLUGINS).metadata().is_err_and(|cause| read::is_absent(&cause)))
        };
        let gone = Vec::from_iter(settings.libraries.iter().filter(|(root, _)| is_gone(root)));
        if gone.is_empty() || !settings.of_library(self.root()).connections.is_empty() {
            return None;
        }
        let newest = history_files::all(&self.layout).ok()?.pop()?;
        let last_seen = Verifier::new(&self.host, &self.layout).ok()?.signed_at(&newest.path)?;
        let found = gone.into_iter().find(|(root, library)| {
            **root == last_seen || (!library.moved.is_empty() && library.former_roots.contains(&last_seen))
        });
        found.map(|(root, _)| root.clone())
    }

    fn take_over(&self, settings: &mut Settings) -> Result<()> {
        let Some(old) = self.moved_from(settings) else { return Ok(()) };
        let default = settings.preferences.default_library(&self.host);
        if read::real_path_so_far(&default) == old {
            settings.preferences.library = Some(self.root().to_owned());
        }
        settings.libraries.remove(self.root());
        Moved(BTreeMap::from([(old.clone(), self.root().to_owned())]))
            .apply(&self.host, settings, |root| root == old)
    }

    /// Returns lines for the user.
    fn bring_along(&self, lock: &WriteLock) -> Result<Vec<String>> {
        let moved = Moved(self.settings()?.moved);
        let Some((old, new)) = moved.0.first_key_value() else { return Ok(Vec::new()) };
        let summary = format!("Followed the move of {} to {}", old.display(), new.display());
        let notice = format!(
            "`{}` is now `{}`, and your agents' links and entries have followed",
            old.display(),
            new.display()
        );
        let steps = self.relinking(&moved);
        let record = Record { summary, steps, automatic: true, permanent: true, ..Record::default() };
        history::commit(lock, record, Timestamp::now())?;
        for (folder, _) in mirrors::folders(&self.mount_inputs(&Inventory::default())?) {
            views::follow(&self.layout, &folder)?;
        }
        let (_, mounts) = self.refresh(Some(lock))?;
        self.layout.former_roots.iter().try_for_each(|root| Ledger::default().save_for(&self.host, root))?;
        self.update_settings(|settings| settings.moved.clear())?;
        Ok([notice].into_iter().chain(mounts.notes).collect())
    }

    /// The steps for the library's own links, such as one to a skill among the user's dotfiles.
    fn relinking(&self, moved: &Moved) -> Vec<Step> {
        let mut plan = Plan::new(&self.layout);
        let walk = walkdir::WalkDir::new(self.layout.plugins()).min_depth(1).into_iter();
        let entries =
            walk.filter_entry(|entry| !is_tool_folder(&entry.file_name().to_string_lossy())).flatten();
        for link in entries.filter(|entry| entry.path_is_symlink()).map(walkdir::DirEntry::into_path) {
            let target = read::link_target(&link).ok().and_then(|old| moved.new_path(&old));
            if let Some(target) = target.filter(|target| target.exists())
                && let Err(failure) = plan.remove_file(&link).and_then(|()| plan.create_link(&link, target))
            {
                tracing::info!(%failure, "a link stays as it is");
            }
        }
        plan.into_parts().0
    }
}
