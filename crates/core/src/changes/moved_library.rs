//! Notices that the library or the home folder is somewhere else than on record, and has everything follow.
//!
//! The settings change first, in one step. From then on whatever leads to the old place counts as ours, so an
//! ordinary mount pass does the rest, and a kill leaves only that to be repeated.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::history::{self, Record};
use super::outside::mirrors;
use super::signatures::Verifier;
use super::{Workspace, history_files};
use crate::disk::layout::{PLUGINS, PROVENANCE, is_tool_folder};
use crate::disk::lock::WriteLock;
use crate::disk::plan::Plan;
use crate::disk::step::Step;
use crate::disk::{read, record, write};
use crate::error::Result;
use crate::library::model::Inventory;
use crate::library::provenance;
use crate::mount::parts::ledger::Ledger;
use crate::mount::views;
use crate::platform::Host;
use crate::settings::{Move, Settings, home_around_settings};

impl Workspace {
    /// The settings, with their paths in the home folder that they are in now.
    pub(crate) fn settings_in_home(host: &Host) -> Result<Settings> {
        let moved_home = |settings: &Settings| {
            let (old, new) = settings.home.clone().zip(home_around_settings(host))?;
            (old[1] != new[1]).then(|| Move::now(old.into_iter().zip(new).collect()))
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

    /// Call it before anything else. A copy could be a backup while the real library's drive is away, so it takes
    /// the library's place only if the user `has_chosen` it.
    pub(crate) fn follow_moves(&mut self, mut settings: Settings, has_chosen: bool) -> Result<()> {
        match self.moved_from(&settings) {
            Some((old, is_same_folder)) if is_same_folder || has_chosen => {
                settings = Settings::update(&self.host, |settings| {
                    self.take_over(settings, &old).map(|()| settings.clone())
                })?;
                // The advice to choose it has been taken.
                self.take_notices();
            }
            Some((old, _)) => self.add_notices(vec![format!(
                "this is a copy of the library `{}`, which is not there now; to give the copy its agents and approvals, make it your library in Settings, or with `skillkeep config set library {}`",
                old.display(),
                shell_words::quote(&self.root().to_string_lossy())
            )]),
            None => {}
        }
        let Some(own) = settings.libraries.get(self.root()) else { return Ok(()) };
        // Another library may be in use there by now.
        let former = own.former_roots.iter().filter(|root| !settings.libraries.contains_key(*root));
        self.layout.former_roots = former.cloned().collect();
        if own.open_moves().next().is_some() && self.layout.require_plugins().is_ok() {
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

    /// The root under which the settings know this library, if it is gone from there, and whether this is certain
    /// to be the very same folder. Only a record that this machine signed can say so, or a download could claim
    /// another library's approvals.
    fn moved_from(&self, settings: &Settings) -> Option<(PathBuf, bool)> {
        let leads_here = |root: &Path| read::real_path_so_far(root) == self.root();
        let is_empty = |root: &Path| {
            let entries = read::optional(read::entries(&root.join(PLUGINS)));
            entries.is_ok_and(|entries| entries.is_none_or(|entries| entries.is_empty()))
        };
        let is_gone = |root: &Path| root != self.root() && (leads_here(root) || is_empty(root));
        let own = settings.of_library(self.root());
        if !own.connections.is_empty() {
            return None;
        }
        let gone = Vec::from_iter(settings.libraries.iter().filter(|(root, _)| is_gone(root)));
        let files = gone.first().and_then(|_| history_files::all(&self.layout).ok())?;
        let verifier = Verifier::new(&self.host, &self.layout).ok()?;
        // A copy may have been in use for a while, beside the library, so its first record counts too.
        [(files.last()?, true), (files.first()?, false)].into_iter().find_map(|(file, is_newest)| {
            let (signed_at, is_same) = verifier.signed_at(&file.path)?;
            // Whatever else has been in one of its own places is another library.
            if signed_at == self.root() || own.former_roots.contains(&signed_at) {
                return None;
            }
            // After a move of the home, the settings know the library under a root that it never had.
            let (root, _) = gone.iter().find(|(root, library)| {
                **root == signed_at
                    || (library.open_moves().next().is_some() && library.former_roots.contains(&signed_at))
            })?;
            Some((root.to_path_buf(), (is_same && is_newest) || leads_here(root)))
        })
    }

    fn take_over(&self, settings: &mut Settings, old: &Path) -> Result<()> {
        // Another process may have been first.
        if !settings.libraries.contains_key(old) {
            return Ok(());
        }
        if read::real_path_so_far(&settings.preferences.default_library(&self.host)) == old {
            settings.preferences.library = Some(self.root().to_owned());
        }
        settings.libraries.remove(self.root());
        let folders = BTreeMap::from([(old.to_owned(), self.root().to_owned())]);
        Move::now(folders).apply(&self.host, settings, |root| root == old)
    }

    /// Returns lines for the user.
    fn bring_along(&self, lock: &WriteLock) -> Result<Vec<String>> {
        let moves = Vec::from_iter(self.settings()?.open_moves().cloned());
        let Some((old, new)) = moves.last().and_then(|it| it.folders.first_key_value()) else {
            return Ok(Vec::new());
        };
        let (old, new) = (old.display(), new.display());
        let (summary, steps) =
            (format!("Followed the move of {old} to {new}"), self.steps_in_library(&moves));
        let record = Record { summary, steps, automatic: true, permanent: true, ..Record::default() };
        history::commit(lock, record, Timestamp::now())?;
        for (folder, _) in mirrors::folders(&self.mount_inputs(&Inventory::default())?) {
            views::follow(&self.layout, &folder)?;
        }
        let (_, mounts) = self.refresh(Some(lock))?;
        self.layout.former_roots.iter().try_for_each(|root| Ledger::default().save_for(&self.host, root))?;
        self.update_settings(|settings| settings.moves.iter_mut().for_each(|it| it.is_done = true))?;
        let notice = format!(
            "`{old}` is now `{new}`, and the links and entries of your connected agents have followed"
        );
        Ok([notice].into_iter().chain(mounts.notes).collect())
    }

    /// The library itself names paths in its links, such as one to a skill among the user's dotfiles, and as the
    /// source of what was installed from a folder.
    fn steps_in_library(&self, moves: &[Move]) -> Vec<Step> {
        let new_place = |old: PathBuf| {
            Some(moves.iter().fold(old.clone(), |path, it| it.new_path(path)))
                .filter(|new| *new != old && new.exists())
        };
        let mut plan = Plan::new(&self.layout);
        let mut follow = |path: &Path| -> Result<()> {
            if let Some(target) = read::link_target(path).ok().and_then(new_place) {
                plan.remove_file(path).and_then(|()| plan.create_link(path, target))?;
            } else if path.ends_with(PROVENANCE)
                && let Some(mut receipt) = provenance::load(write::parent(path))?
                && let Some(source) = new_place(receipt.provenance.source.location.clone().into())
            {
                receipt.provenance.source.location = source.to_string_lossy().into_owned();
                plan.edit_file(path, record::to_bytes(path, &receipt)?)?;
            }
            Ok(())
        };
        let walk = walkdir::WalkDir::new(self.layout.plugins()).min_depth(1).into_iter();
        for entry in
            walk.filter_entry(|entry| !is_tool_folder(&entry.file_name().to_string_lossy())).flatten()
        {
            follow(entry.path()).unwrap_or_else(|failure| tracing::info!(%failure, "a path stays as it is"));
        }
        plan.into_parts().0
    }
}
