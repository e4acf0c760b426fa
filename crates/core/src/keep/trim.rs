//! The calls that find what a library could do without, and take it out of the agents' lists.

use std::collections::BTreeMap;

use super::{Skillkeep, offered};
use crate::agents;
use crate::changes::mounting;
use crate::changes::report::{Options, Outcome};
use crate::consent::decision::Decision;
use crate::disk::layout::{DISABLED, PROJECT_ONLY};
use crate::error::{Error, Result};
use crate::health::lists;
use crate::health::overlaps::{self, Overlap};
use crate::health::trim::{self, Trim, TrimAction, Uses};
use crate::library::impact;
use crate::library::model::Inventory;
use crate::library::parts::item::PartKind;
use crate::lifecycle::manual_only;
use crate::plans::markers::set_marker;
use crate::usage::report::ItemUsage;
use crate::words::listed;

/// The period whose uses a trim goes by.
const DAYS: u32 = 30;

/// # Trimming
impl Skillkeep {
    /// The pairs of enabled skills that are the same, or that a model cannot tell apart.
    pub fn overlaps(&self) -> Result<Vec<Overlap>> {
        Ok(overlaps::all(&*self.inventory()?))
    }

    /// Proposes the least that brings every connected agent, or only this one, under its budget. `choices` says
    /// by id what the user has decided already, and the rest is worked out around that.
    pub fn propose_trim(
        &self,
        agent: Option<&str>,
        choices: &BTreeMap<String, TrimAction>,
        options: Options,
    ) -> Result<Trim> {
        let (usage, inventory) = (self.usage(None, DAYS, options)?, self.inventory()?);
        let inputs = self.workspace.mount_inputs(&inventory)?;
        let agent = agent.map(|typed| agents::find(&inputs.agents, typed)).transpose()?;
        if let Some(agent) = agent.filter(|agent| !agent.connected) {
            return Err(Error::state(format!(
                "{} is not connected, so the library costs it nothing",
                agent.name
            ))
            .with_help(format!("run `skillkeep connect {}` first", agent.id)));
        }
        let mounts = mounting::plan(&inputs);
        let (offers, texts) = (offered::all(&inputs, &mounts), lists::read_texts(&inventory));
        let uses = |item: ItemUsage| {
            let uses = Uses {
                all: item.uses?,
                by_user: item.by_user,
                projects: item.projects.into_keys().collect(),
            };
            Some((item.id, uses))
        };
        trim::propose(&trim::Inputs {
            lists: &lists::all(inputs.host, &inventory, &texts, &offers),
            agent: agent.map(|agent| agent.id.as_str()),
            texts: &texts,
            overlaps: &overlaps::all(&inventory),
            relied_on: impact::relied_on(&inventory),
            usage: usage
                .enabled
                .then(|| (usage.items.into_iter().filter_map(uses).collect(), usage.days_on_record)),
            choices: by_member(&inventory, choices)?,
        })
    }

    /// Carries out these steps, which are by id, as one operation. Needs consent.
    pub fn trim(&self, steps: &BTreeMap<String, TrimAction>, options: Options) -> Result<Outcome> {
        self.change_switches(options, "trimming", |proposal| {
            let (inventory, mut changed) = (proposal.inventory, BTreeMap::<_, Vec<_>>::new());
            for (id, action) in by_member(inventory, steps)? {
                let (item, planned) = (inventory.resolve(&id)?, proposal.plan.steps().len());
                let result = match action {
                    TrimAction::Keep => continue,
                    TrimAction::ManualOnly => manual_only::mark(proposal, item, true).map(|()| "manual-only"),
                    TrimAction::ProjectOnly => set_marker(&mut proposal.plan, item, PROJECT_ONLY, true)
                        .map(|()| "limited to projects"),
                    TrimAction::Off => set_marker(&mut proposal.plan, item, DISABLED, true).map(|()| "off"),
                }?;
                if proposal.plan.steps().len() > planned {
                    changed.entry(result).or_default().push(item);
                }
            }
            let items = Vec::from_iter(changed.values().flatten().copied());
            proposal.ids = items.iter().map(|item| item.id().to_owned()).collect();
            proposal.summary = match Vec::from_iter(
                changed.iter().map(|(result, items)| format!("{} {result}", items.len())),
            ) {
                none if none.is_empty() => "Nothing to trim".to_owned(),
                counts => format!("Trimmed the library: {}", listed(&counts)),
            };
            if !items.is_empty() {
                proposal.impact = impact::of_losing(inventory, &items).among_enabled(inventory);
                proposal
                    .consent
                    .ask(Decision::Trim { ids: proposal.ids.clone(), impact: proposal.impact.clone() });
            }
            Ok(())
        })
    }
}

/// The same actions by the full id of each skill and command. One that is named itself goes before its bundle or tag.
fn by_member(
    inventory: &Inventory,
    typed: &BTreeMap<String, TrimAction>,
) -> Result<BTreeMap<String, TrimAction>> {
    let (mut grouped, mut named) = (BTreeMap::new(), BTreeMap::new());
    for (id, action) in typed {
        for item in inventory.resolve_all(&[id])? {
            if inventory.skill(item.id()).is_some() || inventory.part(item.id()).is_some() {
                named.insert(item.id().to_owned(), *action);
                continue;
            }
            let commands = item.parts(inventory).iter().filter(|part| part.kind == PartKind::Command);
            let members =
                item.skills(inventory).iter().map(|skill| &skill.id).chain(commands.map(|part| &part.id));
            grouped.extend(members.map(|id| (id.clone(), *action)));
        }
    }
    grouped.append(&mut named);
    Ok(grouped)
}
