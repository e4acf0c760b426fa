//! Works out which servers each agent's configuration files should have. Writes nothing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::declared::{self, Declared, id_of};
use super::places::{self, Place};
use super::plan::ConfigPlan;
use super::reconcile::{WantedServer, reconcile};
use super::{entries, file};
use crate::agents;
use crate::disk::read;
use crate::formats::server_settings;
use crate::library::parts::item::PartKind;
use crate::mount::eject::place::is_in_library;
use crate::mount::inputs::MountInputs;
use crate::mount::parts::ProjectUse;
use crate::mount::plan::FolderPlan;
use crate::settings::Registered;

/// Plans the files of each connected agent, and every other file that still has entries of ours.
pub(crate) fn plan(inputs: &MountInputs, folders: &[FolderPlan], projects: &[ProjectUse]) -> Vec<ConfigPlan> {
    let places = places::current(inputs, folders, projects);
    let mut plans = Vec::new();
    let with_servers = inputs.inventory.bundles.iter().filter(|bundle| {
        inputs.inventory.parts_of(&bundle.id).iter().any(|part| part.kind == PartKind::Server)
            && inputs.settings.approves_parts(bundle)
    });
    let servers =
        Vec::from_iter(with_servers.flat_map(|bundle| declared::with_parts(inputs.inventory, bundle)));
    // By the real path of each file that gets servers, the name of the agent that they are for.
    let mut users: HashMap<PathBuf, &str> = HashMap::new();
    for place in &places {
        let record = Registered {
            agent: place.agent.id.clone(),
            project: place.project.map(Path::to_owned),
            ..places::record_of(inputs, place).cloned().unwrap_or_default()
        };
        let mut plan = ConfigPlan { is_current: true, ..unchanged(inputs, &place.file, record) };
        let belonging = servers.iter().filter(|server| belongs(inputs, place, server));
        let wanted = Vec::from_iter(belonging.filter_map(|server| wanted(inputs, place, *server, &mut plan)));
        let other = (!wanted.is_empty())
            .then(|| *users.entry(read::real_path_so_far(&place.file)).or_insert(&place.agent.name))
            .filter(|user| *user != place.agent.name);
        let is_own = other.map_or(Ok(()), |other| Err(format!("it is the same file as that of {other}")));
        plans.push(edited(inputs, plan, &wanted, is_own));
    }
    // These come last, so that a renamed file has taken over its record before the old one is dropped.
    for (file, record) in &inputs.settings.registered {
        if places.iter().all(|place| place.file != *file) && !places::is_on_hold(inputs, projects, record) {
            plans.push(edited(inputs, unchanged(inputs, file, record.clone()), &[], Ok(())));
        }
    }
    plans
}

/// A project gets only what the agent does not have everywhere.
fn belongs(inputs: &MountInputs, place: &Place, Declared { bundle, part, .. }: &Declared) -> bool {
    inputs.inventory.is_part_on_for(part, &place.agent.id)
        && inputs.inventory.is_part_project_only(part) == place.project.is_some()
        && place.items.is_none_or(|items| items.contains(&part.id) || items.contains(&bundle.id))
        && !place.skills.is_some_and(|plan| {
            place.agent.capabilities().loads_plugins && plan.plugins.contains_key(&bundle.id)
        })
}

/// `None` if the agent does not get the server. Why it cannot is noted in the plan.
fn wanted<'a>(
    inputs: &MountInputs,
    place: &Place,
    Declared { bundle, server, part }: Declared<'a>,
    plan: &mut ConfigPlan,
) -> Option<WantedServer<'a>> {
    let (adapter, id) = (place.agent.adapter(), id_of(bundle, server));
    let translation = agents::translate_server(adapter, bundle.components(), server, false);
    if !translation.widened.is_empty() && !part.allowed_for.contains(&place.agent.id) {
        return None;
    }
    let is_limited = server_settings::read(&server.declaration).iter().any(|field| field.setting.is_limit());
    if place.is_shared && (is_limited || !part.off_for.is_empty() || !bundle.off_for.is_empty()) {
        plan.refusals.push(format!(
            "{} does not get the MCP server `{id}`, because other agents also read `{}` and would ignore its limits or switches",
            place.agent.name,
            place.file.display()
        ));
        return None;
    }
    let entry =
        entries::entry(adapter, inputs, inputs.ejected_to(&place.agent.id), &id, translation.form.ok()?)?;
    Some(WantedServer { id, name: &server.name, qualifier: bundle.qualifier(), entry })
}

fn unchanged(inputs: &MountInputs, file: &Path, mut record: Registered) -> ConfigPlan {
    if std::mem::take(&mut record.is_ejected) {
        record.entries.retain(|_, (id, _)| is_in_library(inputs.inventory, id));
    }
    ConfigPlan {
        agent: record.agent.clone(),
        file: file.to_owned(),
        saved: inputs.settings.registered.get(file).cloned(),
        record,
        ..ConfigPlan::default()
    }
}

fn edited(
    inputs: &MountInputs,
    mut plan: ConfigPlan,
    wanted: &[WantedServer],
    is_own: Result<(), String>,
) -> ConfigPlan {
    if wanted.is_empty() && !plan.record.is_needed() {
        return plan;
    }
    let untouched = plan.clone();
    let result = is_own
        .and_then(|()| places::check(inputs, &plan.file, plan.record.project.as_deref()))
        .and_then(|()| file::edit(inputs, &mut plan, |plan, config| reconcile(inputs, plan, config, wanted)));
    match result {
        Ok(()) => plan,
        Err(reason) => ConfigPlan {
            error: Some(format!("its MCP servers were not updated, because {reason}")),
            ..untouched
        },
    }
}
