//! Everything that a window shows at a glance, put together for the watcher.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::Skillkeep;
use crate::agents::Agent;
use crate::changes::outside::events::{self, Event};
use crate::changes::outside::todos::{self, Todo};
use crate::consent;
use crate::disk::write::parent;
use crate::error::Result;
use crate::health::{score, snapshots};
use crate::install::outdated::{self, UpdateCheck};
use crate::install::skill_search::Search;
use crate::install::{stages, unmanaged};
use crate::library::layouts::primary_manifest;
use crate::library::model::Inventory;
use crate::lifecycle::kept_edits::{self, KeptEdit};
use crate::lifecycle::migrate;
use crate::lifecycle::profiles::{self, Profile};
use crate::mount::Mounts;
use crate::projects::{self, ProjectEntry, lock};
use crate::settings::Settings;
use crate::words::count;

/// A library at one moment, with everything that a window shows at a glance.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Overview {
    /// Its skills and bundles.
    pub inventory: Arc<Inventory>,
    /// Every known agent.
    pub agents: Vec<Agent>,
    /// The oldest first.
    pub events: Vec<Event>,
    /// What is waiting for the user.
    pub todos: Vec<Todo>,
    /// How many entries of old central on/off lists a migration would take over.
    pub migratable: u32,
    /// The age in days at which the watcher deletes archive entries, if it does.
    pub prune_after_days: Option<u32>,
    /// The last answers of `outdated` that still hold.
    pub updates: Vec<UpdateCheck>,
    /// The ids of the stages that wait for a decision.
    pub stages: Vec<String>,
    /// Skills in connected agents' folders that could be imported, and have not been dismissed.
    pub importable: Vec<PathBuf>,
    /// Folders beside those that may become skills.
    #[serde(skip)]
    pub(crate) unfinished: Vec<PathBuf>,
    /// The ids of the bundles whose hooks or servers wait for approval.
    pub unapproved: Vec<String>,
    /// Edits from agents' folders that wait to be merged.
    pub edits: Vec<KeptEdit>,
    /// The grade when the health was last looked at.
    pub grade: Option<String>,
    /// The projects that have been added.
    pub projects: Vec<ProjectEntry>,
    /// The saved sets of switches.
    pub profiles: Vec<Profile>,
    /// The git repository that the library is synced with.
    pub remote: Option<super::remote::Remote>,
    /// The folders beyond the scan's in which a change matters to the mounts.
    #[serde(skip)]
    pub(crate) watched: Vec<PathBuf>,
    #[serde(skip)]
    pub(crate) configs: Vec<PathBuf>,
}

impl Skillkeep {
    pub(crate) fn overview(&self, inventory: Arc<Inventory>, mounts: &Mounts) -> Result<Overview> {
        let settings = Settings::load(&self.workspace.host)?;
        let own = settings.of_library(self.root());
        let strangers = mounts
            .folders
            .iter()
            .flat_map(|plan| &plan.unmanaged)
            .filter(|path| !own.dismissed.contains(*path) && path.is_dir());
        let (mut importable, unfinished): (Vec<_>, Vec<_>) =
            strangers.cloned().partition(|path| unmanaged::is_importable(path));
        let agents = self.agents_with(&settings, mounts);
        importable.extend(
            self.grouped_skills(&inventory, &agents, &unfinished).filter(|it| !own.dismissed.contains(it)),
        );
        let in_projects = || mounts.projects.iter().flat_map(|project| &project.folders);
        let of_parts = inventory.bundles.iter().flat_map(|bundle| &bundle.parts().folders);
        Ok(Overview {
            remote: self.remote_with(&own, &inventory),
            importable,
            unfinished,
            updates: outdated::remembered(&self.workspace.layout, &inventory),
            stages: stages::ids(&self.workspace.layout),
            agents,
            unapproved: consent::unapproved(&inventory, &own),
            grade: snapshots::all(&self.workspace.layout)
                .next_back()
                .map(|last| score::grade(last.score).to_owned()),
            edits: kept_edits::list(&self.workspace.layout),
            projects: projects::entries(&own),
            profiles: profiles::all(&self.workspace.layout, &inventory),
            watched: of_parts
                .chain(mounts.folders.iter().chain(in_projects()).flat_map(|plan| &plan.watched))
                .cloned()
                .chain(mounts.parts.editable_folders())
                .collect(),
            configs: mounts
                .configs
                .iter()
                .filter(|plan| plan.is_in_use())
                .map(|plan| plan.file.clone())
                .chain(in_projects().map(|plan| plan.folder.clone()))
                .chain(own.projects.keys().flat_map(|root| lock::files(root)))
                .chain(mounts.parts.shared_files().cloned())
                .chain(profiles::files(&self.workspace.layout))
                .collect(),
            events: events::read(&self.workspace.layout)?,
            todos: todos::list(&self.workspace.layout, &inventory),
            migratable: count(migrate::waiting(&inventory, self.root())),
            prune_after_days: own.prune_after_days,
            inventory,
        })
    }

    /// The skills that agents find further down in these entries of their folders, and the library lacks.
    fn grouped_skills(
        &self,
        inventory: &Inventory,
        agents: &[Agent],
        groups: &[PathBuf],
    ) -> impl Iterator<Item = PathBuf> {
        let linked = inventory.skills.iter().filter_map(|skill| skill.linked_to.as_deref().map(Path::new));
        let linked: HashSet<&Path> = linked.collect();
        let is_known = move |real: &Path| {
            real.starts_with(self.root()) || linked.contains(real) || primary_manifest(real).is_some()
        };
        groups.iter().flat_map(move |group| Search::of(parent(group), agents).below(group, &is_known))
    }
}
