//! The calls that count how often things are used.

use std::collections::HashMap;
use std::path::Path;

use super::Skillkeep;
use crate::changes::mounting;
use crate::changes::outside::events::{self, EventKind};
use crate::changes::report::Options;
use crate::error::{Error, Result};
use crate::library::model::Inventory;
use crate::library::parts::item::PartKind;
use crate::library::resolve::Item;
use crate::projects;
use crate::usage::counting::{self, Inputs};
use crate::usage::names::LoadedNames;
use crate::usage::report::{Question, Usage};
use crate::usage::store::{self, Store};

/// # Usage
impl Skillkeep {
    /// Turns the counting of uses on for this library on this machine, or turns it off and deletes the counts.
    /// Tell the user first what is read, which `usage` lists while it is off.
    pub fn set_usage_counting(&self, is_on: bool, options: Options) -> Result<()> {
        // The library's lock sets up `runtime/`, and keeps it out of git.
        let Some(lock) = self.workspace.lock_unless_dry(options)? else { return Ok(()) };
        drop(lock);
        store::switch(&self.workspace.layout, is_on, &store::hold(&self.workspace.layout)?)
    }

    /// Reads what is new in the agents' records, and counts the uses in the last `days` days: of everything, or
    /// of one skill, command, subagent or bundle. A dry run keeps nothing of what it has read.
    pub fn usage(&self, id: Option<&str>, days: u32, options: Options) -> Result<Usage> {
        let (host, layout) = (&*self.workspace.host, &self.workspace.layout);
        let held = (store::is_on(layout) && !options.dry_run).then(|| store::hold(layout)).transpose()?;
        let (agents, now) = (self.known_agents()?, jiff::Timestamp::now().as_second());
        let settings = self.workspace.settings()?;
        let question = Question { host, agents: &agents, settings: &settings, days, now };
        if !store::is_on(layout) {
            return Ok(question.unanswered());
        }
        let inventory = self.inventory()?;
        let only = id.map(|id| inventory.resolve(id).and_then(require_countable)).transpose()?;
        let mut store = Store::load(layout, held.as_ref())?;
        let inputs = Inputs {
            host,
            agents: &agents,
            inventory: &inventory,
            now,
            loaded_names: &|| self.loaded_names(&inventory),
            arrivals: &|| self.arrivals(),
            project_of: &|folder: &Path| projects::around(folder, &settings, host.home()).to_owned(),
        };
        if let (true, Some(held)) = (counting::update(&mut store, &inputs)?, &held) {
            store.save(layout, now, held)?;
        }
        Ok(question.answer(&store, &inventory, only))
    }

    /// Reads what is new, if counting is on, so that the counts outlast the agents' own clean-up.
    pub(crate) fn keep_counting(&self) {
        if store::is_on(&self.workspace.layout) {
            _ = self
                .usage(None, 0, Options::default())
                .inspect_err(|failure| tracing::info!(%failure, "cannot count uses"));
        }
    }

    fn loaded_names(&self, inventory: &Inventory) -> Result<LoadedNames> {
        let inputs = self.workspace.mount_inputs(inventory)?;
        let (mounts, mut all) = (mounting::plan(&inputs), LoadedNames::new());
        for agent in inputs.agents.iter().filter(|agent| agent.adapter().records().is_some()) {
            let in_projects = mounts.projects.iter().flat_map(|project| project.skills_of(agent));
            let skills = in_projects.chain(mounts.skills_of(agent)).map(|(id, loaded)| (id, &loaded.name));
            let places = mounts.parts.places.iter().filter(|place| place.agent == agent.id);
            let parts = places
                .flat_map(|place| &place.parts)
                .filter_map(|(id, it)| Some((id, it.loaded_as.as_ref()?)));
            all.insert(
                agent.id.clone(),
                skills.chain(parts).map(|(id, name)| (id.clone(), name.clone())).collect(),
            );
        }
        Ok(all)
    }

    fn arrivals(&self) -> HashMap<String, i64> {
        let all = events::read(&self.workspace.layout).unwrap_or_default().into_iter();
        let added = all.filter(|event| {
            matches!(event.kind, EventKind::SkillAdded | EventKind::SkillRenamed | EventKind::BundleAdded)
        });
        let dated = added.filter_map(|event| {
            let id =
                event.skill.map_or_else(|| event.bundle.clone(), |skill| format!("{}/{skill}", event.bundle));
            Some((id, event.timestamp.parse::<jiff::Timestamp>().ok()?.as_second()))
        });
        dated.collect()
    }
}

fn require_countable(item: Item) -> Result<Item> {
    match item {
        Item::Part(part) if !matches!(part.kind, PartKind::Command | PartKind::Subagent) => {
            Err(Error::state(format!(
                "`{}` is one of a bundle's {}s, whose use is not counted",
                part.id,
                part.kind.noun()
            ))
            .with_help("name a skill, a command, a subagent or a bundle"))
        }
        _ => Ok(item),
    }
}
