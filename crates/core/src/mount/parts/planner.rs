//! Works out which parts the agents get, at home and in each project, and which files that takes. Writes nothing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::differences;
use super::ledger::Ledger;
use super::place_planner::{PlacePlanner, ProjectUse};
use super::plan::{PartFault, PartMount, PartState, PartsPlan, PlacePlan};
use super::translate::{self, Translator};
use super::wanted::Wanted;
use crate::agents::Agent;
use crate::agents::parts::translation::Place;
use crate::mount::inputs::MountInputs;
use crate::mount::plan::FolderPlan;
use crate::mount::servers::plan::ConfigPlan;

pub(crate) fn plan(
    inputs: &MountInputs,
    folders: &[FolderPlan],
    configs: &[ConfigPlan],
    projects: &[ProjectUse],
) -> PartsPlan {
    let saved = match Ledger::load(inputs.host, inputs.layout) {
        Ok(ledger) => ledger,
        Err(failure) => {
            let (path, message) = (inputs.host.settings_file().with_file_name("generated"), failure.message);
            let fault = PartFault { path, part: None, agents: BTreeSet::new(), message, failed: true };
            return PartsPlan { faults: vec![fault], ..PartsPlan::default() };
        }
    };
    let ledger = saved.following(&inputs.settings.projects);
    let tags = translate::tags(inputs.host, inputs.layout);
    let tag = &tags[0];
    let unread = projects.iter().filter(|project| project.items.is_none()).map(|project| project.root);
    let missing = inputs.settings.projects().map(|(root, _)| root.as_path()).filter(|root| !root.is_dir());
    let mut wanted = Wanted::new(inputs, &ledger, unread.chain(missing).collect());
    let mut places: Vec<PlacePlan> = Vec::new();
    let mut agents = Vec::from_iter(
        inputs.agents.iter().filter(|agent| agent.connected && !inputs.inventory.parts.is_empty()),
    );
    for project in
        [None].into_iter().chain(projects.iter().filter(|project| project.items.is_some()).map(Some))
    {
        let root = project.map(|project| project.root);
        let rule_sources = |agent: &Agent| {
            let translator = translator(inputs, agent, root, tag);
            translator.map(|it| it.format.also_reads_rules(&it.place)).unwrap_or_default()
        };
        // An agent that reads others' rules comes after them, so that it gets no rule twice.
        agents.sort_by_cached_key(|agent| rule_sources(agent).len());
        let mut here: Vec<PlacePlan> = Vec::new();
        for agent in &agents {
            let skills = project.map_or(folders, |project| project.folders);
            let planner = PlacePlanner {
                translator: translator(inputs, agent, root, tag),
                skills: skills.iter().find(|plan| plan.agents.contains(&agent.id)),
                seen_rules: rules_in(&here, &rule_sources(agent)),
                taken: HashSet::new(),
                configs,
                wanted: &mut wanted,
                inputs,
                agent,
                project,
            };
            here.push(planner.plan());
        }
        // It also sees those that are switched off for it alone.
        for (position, agent) in agents.iter().enumerate() {
            for (id, mount) in rules_in(&here, &rule_sources(agent)) {
                here[position].parts.entry(id).or_insert(mount);
            }
        }
        places.append(&mut here);
    }
    let (files, shared) = wanted.finish();
    let mut plan =
        PartsPlan { places, files, shared, ledger, saved, is_usable: true, ..PartsPlan::default() };
    differences::add_to(&mut plan, inputs.layout, &tags);
    plan
}

/// What an agent that reads these `paths` gets of the rules that other agents have there, by id.
fn rules_in(places: &[PlacePlan], paths: &[PathBuf]) -> HashMap<String, PartMount> {
    let mut seen: HashMap<String, PartMount> = HashMap::new();
    for (id, mount) in places.iter().filter(|_| !paths.is_empty()).flat_map(|place| &place.parts) {
        let PartState::Generated(file) = &mount.state else { continue };
        if paths.iter().any(|path| file.starts_with(path)) {
            let again = format!("the agent finds it a second time, in `{}`", file.display());
            let first = || PartMount::new(PartState::Shared(file.clone()));
            seen.entry(id.clone()).and_modify(|mount| mount.notes.push(again)).or_insert_with(first);
        }
    }
    seen
}

pub(super) fn translator<'a>(
    inputs: &'a MountInputs,
    agent: &'a Agent,
    project: Option<&'a Path>,
    tag: &'a str,
) -> Option<Translator<'a>> {
    let place = Place {
        user: inputs.host.home(),
        home: agent.home.as_deref()?,
        skills: agent.path.as_deref()?,
        project,
        tag,
    };
    let MountInputs { host, layout, launcher, .. } = inputs;
    Some(Translator {
        host,
        layout,
        launcher,
        ejected_to: inputs.ejected_to(&agent.id),
        agent: &agent.id,
        format: agent.adapter().parts()?,
        place,
        servers: &[],
        is_manual: false,
    })
}
