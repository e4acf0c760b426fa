//! The mount step: plans every agent's folder, project and list of servers from one scan, and carries that out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::outside::{generated, mirrors};
use super::{Workspace, approved_files};
use crate::disk::lock::WriteLock;
use crate::disk::step::Step;
use crate::disk::{delete, read, write};
use crate::error::Result;
use crate::library::model::Inventory;
use crate::library::partial::{PartialScan, Scan};
use crate::library::scan;
use crate::mount::projects::ProjectItems;
use crate::mount::{MountInputs, Mounts, apply, eject, handover, parts, presence, projects, servers};
use crate::projects::lock::Lock;
use crate::projects::{LocalLibrary, own, pins};
use crate::settings::{LibrarySettings, Settings, home_around_settings};

/// Plans the mounts that the scan and the settings call for. It writes nothing.
pub(crate) fn plan(inputs: &MountInputs) -> Mounts {
    plan_after(inputs, &[])
}

/// Plans the mounts for a dry run, whose steps may change what a project uses.
pub(super) fn plan_after(inputs: &MountInputs, steps: &[Step]) -> Mounts {
    let present = inputs.settings.projects.iter().filter(|(root, _)| root.is_dir());
    let items = present.map(|(root, project)| {
        (
            root.as_path(),
            if project.is_leaving { Ok(BTreeSet::new()) } else { project_items(inputs, root, steps) },
        )
    });
    Mounts::plan(inputs, items.collect())
}

pub(crate) fn project_items(inputs: &MountInputs, root: &Path, steps: &[Step]) -> ProjectItems {
    let (lock, _) =
        Lock::load(root, steps)?.with_foreign(root, || own::names(projects::foreign_entries(inputs, root)));
    Ok(pins::used(
        &lock,
        root,
        LocalLibrary { host: inputs.host, layout: inputs.layout, inventory: inputs.inventory },
    ))
}

impl Workspace {
    pub(crate) fn local_library<'a>(&'a self, inventory: &'a Inventory) -> LocalLibrary<'a> {
        LocalLibrary { host: &self.host, layout: &self.layout, inventory }
    }

    /// The inputs for mounting a scan of the whole library.
    pub(crate) fn mount_inputs<'a>(&'a self, inventory: &'a Inventory) -> Result<MountInputs<'a>> {
        self.mount_inputs_with(inventory, |_| {})
    }

    /// The inputs for mounting a whole or a partial scan.
    pub(crate) fn mount_inputs_for<'a>(&'a self, scan: &'a Scan) -> Result<MountInputs<'a>> {
        Ok(MountInputs { partial: scan.partial(), ..self.mount_inputs(scan.inventory())? })
    }

    /// The inputs for mounting with other settings than the saved ones.
    pub(super) fn mount_inputs_with<'a>(
        &'a self,
        inventory: &'a Inventory,
        change: impl FnOnce(&mut LibrarySettings),
    ) -> Result<MountInputs<'a>> {
        let all = Settings::load(&self.host)?;
        let mut settings = all.of_library(self.root());
        change(&mut settings);
        Ok(MountInputs::new(&self.host, &self.layout, inventory, &all, settings))
    }

    /// Takes in what agents have edited in views, copies and generated files, and says whether there was anything. The next
    /// mount pass reports it.
    pub(crate) fn take_in_edits(&self, lock: &WriteLock, part: Option<&PartialScan>) -> Result<bool> {
        let mut notes = mirrors::take_in_edits(lock, &self.mount_inputs(&Inventory::default())?, part);
        notes.extend(generated::take_in_edits(lock, &self.host, part)?);
        let has_edits = !notes.is_empty();
        notes.into_iter().for_each(|note| lock.note(note));
        Ok(has_edits)
    }

    /// Takes in edits, scans the whole library and brings the mounts up to date. A dry run only plans them.
    pub(crate) fn refresh(&self, lock: Option<&WriteLock>) -> Result<(Arc<Inventory>, Mounts)> {
        lock.map(|lock| self.take_in_edits(lock, None)).transpose()?;
        let inventory = self.scan()?;
        let inputs = self.mount_inputs(&inventory)?;
        let mounts = lock.map_or_else(|| Ok(plan(&inputs)), |lock| self.mount(lock, &inputs))?;
        Ok((inventory, mounts))
    }

    /// Refreshes the bundles that `earlier` covered. An edit can change any name, so after one the whole
    /// library is refreshed.
    pub(super) fn refresh_like(&self, lock: &WriteLock, earlier: &Scan) -> Result<(Scan, Mounts)> {
        let scan = match (earlier.partial(), self.take_in_edits(lock, earlier.partial())?) {
            (Some(part), false) => {
                Scan::Partial(Arc::new(scan::within(&self.layout, &part.inventory, part.scope.clone())?))
            }
            _ => Scan::Whole(self.scan()?),
        };
        let mounts = self.mount(lock, &self.mount_inputs_for(&scan)?)?;
        Ok((scan, mounts))
    }

    /// Refreshes the bundles that a watcher has seen change. Returns `None` if the whole library must be
    /// read.
    pub(crate) fn refresh_watched(&self, lock: &WriteLock) -> Option<Mounts> {
        let part = Scan::Partial(Arc::new(self.scan_part(&[])?));
        let scan = match self.take_in_edits(lock, part.partial()).ok()? {
            true => Scan::Whole(self.scan().ok()?),
            false => part,
        };
        self.mount(lock, &self.mount_inputs_for(&scan).ok()?).ok()
    }

    /// One mount pass. Take in edits first, or they go to the archive rather than the library.
    pub(crate) fn mount(&self, lock: &WriteLock, inputs: &MountInputs) -> Result<Mounts> {
        #[cfg(test)]
        crate::counters::count_mount_pass();
        let given_back = handover::give_back(Some(lock), inputs, &handover::due_back(inputs));
        let mut mounts = self.write_mounts(lock, inputs)?;
        let taken = handover::take(Some(lock), inputs, &mounts);
        self.keep_outline(lock, inputs, &mounts)
            .unwrap_or_else(|failure| tracing::info!(%failure, "cannot keep an outline"));
        approved_files::remember(lock, inputs.inventory, &inputs.settings)
            .unwrap_or_else(|failure| tracing::info!(%failure, "cannot keep the approved files"));
        self.remember_machine(inputs)?;
        eject::folder::tidy(lock, inputs)
            .unwrap_or_else(|failure| tracing::info!(%failure, "cannot remove an ejected folder"));
        let of_new = presence::of_new_plugins(inputs, &mounts);
        mounts.notes = [of_new, lock.take_notes(), given_back, taken].concat();
        Ok(mounts)
    }

    /// Brings agents' folders and files in line with `inputs`, and remembers nothing of them.
    pub(crate) fn write_mounts(&self, lock: &WriteLock, inputs: &MountInputs) -> Result<Mounts> {
        let mut mounts = plan(inputs);
        apply::apply_all(lock, &mut mounts.folders);
        mounts.projects.iter_mut().for_each(|plan| projects::apply(lock, &self.host, plan));
        self.forget_left_projects(&inputs.settings, &mounts)?;
        for plan in &mut mounts.configs {
            // A crash may have left a half-written copy of the file, which can contain secrets.
            if plan.is_in_use() {
                delete::temporaries(write::parent(&read::real_path_so_far(&plan.file))).ok();
            }
            servers::apply(lock, inputs, plan);
        }
        parts::apply(lock, inputs, &mut mounts.parts);
        servers::tidy(lock, inputs, &mounts.configs);
        Ok(mounts)
    }

    fn forget_left_projects(&self, settings: &LibrarySettings, mounts: &Mounts) -> Result<()> {
        let is_stuck = |root: &PathBuf| {
            mounts
                .projects
                .iter()
                .filter(|project| project.root == *root)
                .flat_map(|project| &project.folders)
                .any(|plan| !plan.obstacles.is_empty())
        };
        match settings.projects.values().any(|project| project.is_leaving) {
            true => self.update_settings(|settings| {
                settings.projects.retain(|root, project| !project.is_leaving || is_stuck(root))
            }),
            false => Ok(()),
        }
    }

    /// Notes the launcher, and the home folder in settings that are older than that key.
    fn remember_machine(&self, inputs: &MountInputs) -> Result<()> {
        let is_launched =
            !inputs.settings.approved.is_empty() && self.host.program.as_ref() == Some(&inputs.launcher);
        let change = |settings: &mut Settings| {
            if is_launched {
                settings.launcher = Some(inputs.launcher.clone());
            }
            if settings.home.is_none() && !settings.libraries.is_empty() {
                settings.home = home_around_settings(&self.host);
            }
            Ok(())
        };
        let known = Settings::load(&self.host)?;
        let mut wanted = known.clone();
        change(&mut wanted)?;
        if wanted == known { Ok(()) } else { Settings::update(&self.host, change) }
    }
}
