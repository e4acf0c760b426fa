//! Planning and updating the mounts, and the calls that say what each agent has.

use std::collections::HashSet;

use serde::Serialize;

use super::{Skillkeep, approved_files};
use crate::agents::{self, Agent};
use crate::disk::layout::file_name;
use crate::disk::lock::WriteLock;
use crate::disk::{delete, read, write};
use crate::error::Result;
use crate::library::model::Inventory;
use crate::library::resolve::Item;
use crate::mount::presence::{self, Presence, PresenceState};
use crate::mount::{Mounts, Scene, apply, projects, servers};
use crate::settings::{LibrarySettings, Settings};
use crate::words::count;

/// Every skill and bundle against every agent that can see any.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Grid {
    /// The ids of the agents, in the order of each row's cells.
    pub agents: Vec<String>,
    /// Each bundle, followed by its skills.
    pub rows: Vec<GridRow>,
}

/// One skill or bundle in every agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct GridRow {
    /// Its id.
    pub id: String,
    /// One for each agent.
    pub cells: Vec<Presence>,
}

impl Skillkeep {
    /// Every known agent, with what its folder holds now.
    pub fn agents(&self) -> Result<Vec<Agent>> {
        let mut mounts = self.plan_mounts(&*self.inventory()?)?;
        for plan in &mut mounts.folders {
            let present: HashSet<_> = plan.unlink.iter().map(|old| &old.path).collect();
            let waiting: HashSet<_> =
                plan.link.iter().map(|new| &new.path).filter(|path| !present.contains(path)).collect();
            plan.holdings.retain(|_, holding| !waiting.contains(&holding.path));
        }
        Ok(self.agents_with(&Settings::load(&self.host)?, &mounts))
    }

    /// Which agents have a skill or bundle, and in what form.
    pub fn presence(&self, id: &str) -> Result<Vec<Presence>> {
        let inventory = self.inventory_around(&[id])?;
        let (item, scene) = (inventory.resolve(id)?, self.scene(&inventory)?);
        let (mounts, managed) = (scene.plan(), self.managed_names());
        let cell = |column: presence::Column| {
            let cell = match item {
                Item::Skill(skill) => column.of_skill(skill),
                Item::Bundle(bundle) => column.of_bundle(bundle, &managed),
            };
            (column.agent.connected || cell.state != PresenceState::Off).then_some(cell)
        };
        Ok(presence::columns(&scene, &mounts).into_iter().filter_map(cell).collect())
    }

    /// What every agent has of everything.
    pub fn grid(&self) -> Result<Grid> {
        self.grid_of(&*self.inventory()?)
    }

    pub(super) fn grid_of(&self, inventory: &Inventory) -> Result<Grid> {
        let scene = self.scene(inventory)?;
        let (mounts, managed) = (scene.plan(), self.managed_names());
        let (columns, mut rows) = (presence::columns(&scene, &mounts), Vec::new());
        for bundle in &inventory.bundles {
            rows.push(GridRow {
                id: bundle.id.clone(),
                cells: columns.iter().map(|column| column.of_bundle(bundle, &managed)).collect(),
            });
            for skill in inventory
                .skills_of(&bundle.id)
                .iter()
                .filter(|skill| !skill.is_bundle_root() && !skill.is_draft())
            {
                rows.push(GridRow {
                    id: skill.id.clone(),
                    cells: columns.iter().map(|column| column.of_skill(skill)).collect(),
                });
            }
        }
        Ok(Grid { agents: columns.iter().map(|column| column.agent.id.clone()).collect(), rows })
    }

    fn managed_names(&self) -> HashSet<String> {
        self.managed_plugins().into_iter().map(|plugin| plugin.name).collect()
    }

    pub(super) fn agents_with(&self, settings: &Settings, mounts: &Mounts) -> Vec<Agent> {
        let mut agents = agents::all(&self.host, settings, &settings.of_library(self.root()).connections);
        for agent in &mut agents {
            let Some(plan) = mounts.folders.iter().find(|plan| plan.agents.contains(&agent.id)) else {
                continue;
            };
            let mut configs = mounts.configs.iter().filter(|config| config.agent == agent.id);
            agent.mounted = count(plan.holdings.len());
            agent.conflicts.clone_from(&plan.obstacles);
            agent.error = plan.error.clone().or_else(|| {
                configs.find_map(|config| {
                    Some(format!("`{}`: {}", config.file.display(), config.error.as_ref()?))
                })
            });
        }
        agents
    }

    pub(super) fn scene<'a>(&'a self, inventory: &'a Inventory) -> Result<Scene<'a>> {
        self.scene_with(inventory, |_| {})
    }

    /// The scene as it would be with other settings.
    pub(super) fn scene_with<'a>(
        &'a self,
        inventory: &'a Inventory,
        change: impl FnOnce(&mut LibrarySettings),
    ) -> Result<Scene<'a>> {
        let all = Settings::load(&self.host)?;
        let mut settings = all.of_library(self.root());
        change(&mut settings);
        Ok(Scene::new(&self.host, &self.layout, inventory, &all, settings))
    }

    pub(crate) fn plan_mounts(&self, inventory: &Inventory) -> Result<Mounts> {
        Ok(self.scene(inventory)?.plan())
    }

    /// Takes in what agents have edited in views and copies, and returns a line for each edit.
    pub(super) fn collect_edits(&self, lock: &WriteLock) -> Result<Vec<String>> {
        self.collect_edits_within(lock, &Inventory::default())
    }

    fn collect_edits_within(&self, lock: &WriteLock, inventory: &Inventory) -> Result<Vec<String>> {
        let scene = self.scene(inventory)?;
        let user_level =
            scene.audiences().into_iter().map(|audience| (audience.folder, audience.readers.names));
        let in_projects = scene.settings.projects.keys().flat_map(|root| {
            let inside = projects::places(&scene.agents, root)
                .into_iter()
                .filter(move |place| place.folder.starts_with(root));
            inside.map(move |place| (place.folder, format!("an agent in {}", file_name(root))))
        });
        Ok(user_level
            .chain(in_projects)
            .flat_map(|(folder, whose)| apply::collect_edits(lock, &folder, &whose, inventory))
            .collect())
    }

    pub(crate) fn update_mounts(&self, lock: &WriteLock, inventory: &Inventory) -> Result<Mounts> {
        let notes = self.collect_edits_within(lock, inventory)?;
        let edited = (!notes.is_empty()).then(|| self.scan()).transpose()?;
        let scene = self.scene(edited.as_deref().unwrap_or(inventory))?;
        let mut mounts = Mounts { notes, ..scene.plan() };
        mounts.folders.iter_mut().for_each(|plan| apply::apply(lock, plan));
        mounts.projects.iter_mut().for_each(|plan| projects::apply(lock, &self.host, plan));
        self.forget_left_projects(&scene.settings, &mounts)?;
        for plan in &mut mounts.configs {
            // A kill may have left a half-written copy of the file, secrets and all.
            if plan.is_in_use() {
                delete::temporaries(write::parent(&read::real_path_so_far(&plan.file))).ok();
            }
            servers::apply(lock, &scene, plan);
        }
        self.keep_outline(lock, &scene, &mounts)
            .unwrap_or_else(|failure| tracing::info!(%failure, "cannot keep an outline"));
        approved_files::remember(lock, scene.inventory, &scene.settings)
            .unwrap_or_else(|failure| tracing::info!(%failure, "cannot keep the approved files"));

        let is_launched =
            !scene.settings.approved.is_empty() && self.host.program.as_ref() == Some(&scene.launcher);
        if is_launched && Settings::load(&self.host)?.launcher.as_ref() != Some(&scene.launcher) {
            Settings::update(&self.host, |settings| {
                settings.launcher = Some(scene.launcher.clone());
                Ok(())
            })?;
        }
        let arrived = mounts.folders.iter().flat_map(|plan| {
            plan.link.iter().filter(|new| {
                plan.plugins.contains_key(&new.item) && !plan.unlink.iter().any(|old| old.item == new.item)
            })
        });
        let arrived: Vec<_> = arrived.filter_map(|new| scene.inventory.bundle(&new.item)).collect();
        let managed = if arrived.is_empty() { HashSet::new() } else { self.managed_names() };
        let twice = arrived
            .into_iter()
            .filter(|bundle| managed.contains(crate::mount::plugin::declared_name(bundle)));
        mounts.notes.extend(twice.map(presence::twice).chain(lock.take_notes()));
        Ok(mounts)
    }
}
