//! Works out which entries come, change and go in each agent's configuration file. Writes nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Map, Value};

use super::declared::{self, id_of};
use super::plan::ConfigPlan;
use super::{entries, file};
use crate::agents;
use crate::formats::agent_config::ServerConfig;
use crate::library::model::split_id;
use crate::mount::inputs::MountInputs;
use crate::mount::names;
use crate::settings::Registered;

/// Plans the file of each connected agent, and every other file that still has entries of ours.
pub(crate) fn plan(inputs: &MountInputs) -> Vec<ConfigPlan> {
    let recorded =
        inputs.settings.registered.iter().map(|(file, record)| (file.clone(), (&record.agent, false)));
    let current = inputs.agents.iter().filter(|agent| agent.connected).filter_map(|agent| {
        let file = (agent.adapter().config_file()?.path)(agent.home.as_ref()?);
        Some((file, (&agent.id, true)))
    });
    let mut files = BTreeMap::from_iter(recorded);
    files.extend(current);
    files
        .into_iter()
        .filter_map(|(file, (agent, is_current))| plan_file(inputs, file, agent, is_current))
        .collect()
}

fn plan_file(inputs: &MountInputs, file: PathBuf, agent: &str, is_current: bool) -> Option<ConfigPlan> {
    let adapter = agents::adapter(agent);
    let parse = adapter.config_file()?.parse;
    let record = inputs.settings.registered.get(&file).cloned().unwrap_or_default();
    let mut plan = ConfigPlan {
        agent: agent.to_owned(),
        file,
        is_current,
        record: Registered { agent: agent.to_owned(), ..record },
        ..ConfigPlan::default()
    };
    let mut wanted = Vec::new();
    for bundle in
        inputs.inventory.bundles.iter().filter(|bundle| is_current && bundle.is_everywhere_for(agent))
    {
        for server in declared::of(bundle).into_iter().filter(|_| inputs.settings.approves_parts(bundle)) {
            match entries::entry(adapter, inputs, bundle, server) {
                Ok(entry) => wanted.push(WantedServer {
                    id: id_of(bundle, server),
                    name: &server.name,
                    qualifier: bundle.qualifier(),
                    entry,
                }),
                Err(reason) => drop(plan.unusable.insert(id_of(bundle, server), reason)),
            }
        }
    }
    if !wanted.is_empty() || !plan.record.entries.is_empty() {
        let record = plan.record.clone();
        if let Err(reason) =
            file::edit(&mut plan, parse, |plan, config| reconcile(inputs, plan, config, &wanted))
        {
            let error = Some(format!("its MCP servers were not updated, because {reason}"));
            plan = ConfigPlan { error, record, after: None, added: Vec::new(), removed: Vec::new(), ..plan };
        }
    }
    Some(plan)
}

struct WantedServer<'a> {
    id: String,
    name: &'a str,
    qualifier: &'a str,
    entry: Value,
}

/// Edits `config` so that it has the `wanted` servers and no others of ours, and notes that in the plan.
fn reconcile(
    inputs: &MountInputs,
    plan: &mut ConfigPlan,
    config: &mut dyn ServerConfig,
    wanted: &[WantedServer],
) {
    let (mut present, written) = (config.servers(), std::mem::take(&mut plan.record.entries));
    let adapter = agents::adapter(&plan.agent);
    // A local entry shows by itself whose it is. A remote one is ours while it has the address that we wrote.
    let our_server = |name: &String, entry: &Value| {
        let url = adapter.url_in(entry);
        let recorded = written.get(name).filter(|(_, ours)| url.is_some() && adapter.url_in(ours) == url);
        entries::server_started_by(inputs.layout, &adapter.command_in(entry))
            .or_else(|| Some(recorded?.0.clone()))
    };
    let mut names: BTreeMap<String, String> = BTreeMap::new();
    for (name, id) in Vec::from_iter(
        present.iter().filter_map(|(name, entry)| Some((name.clone(), our_server(name, entry)?))),
    ) {
        let is_unreadable = inputs.inventory.is_unreadable(&inputs.layout.plugins().join(split_id(&id).0));
        if wanted.iter().any(|server| server.id == id) && !names.contains_key(&id) {
            names.insert(id, name);
        } else if is_unreadable && inputs.settings.connections.contains_key(&plan.agent) {
            plan.record.entries.extend(written.get(&name).cloned().map(|entry| (name, entry)));
        } else {
            config.remove(&name);
            let entry = present.remove(&name);
            plan.customised
                .extend(written.get(&name).filter(|(_, ours)| Some(ours) != entry.as_ref()).map(|_| name));
            plan.removed.push(id);
        }
    }
    plan.record.made_section |= config.section().is_none() && !wanted.is_empty();
    for WantedServer { id, name, qualifier, entry } in wanted {
        let is_plain = |name: &str| {
            name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
                && !name.is_empty()
        };
        let own = if is_plain(name) {
            (*name).to_owned()
        } else {
            names::valid(&name.replace(|letter: char| !letter.is_ascii(), "-"))
        };
        let is_free = |name: &str| !present.contains_key(name) && !plan.record.entries.contains_key(name);
        let name = names
            .remove(id)
            .unwrap_or_else(|| if is_free(&own) { own } else { names::qualified(qualifier, &own, is_free) });
        let now = present.get(&name).cloned().unwrap_or_default();
        let next = patched(&now, written.get(&name).map_or(&Value::Null, |(_, entry)| entry), entry);
        let keys = [&next, &now].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        keys.filter(|key| next.get(key) != now.get(key))
            .for_each(|key| config.set(&name, key, next.get(key)));
        plan.added.extend((next != now).then(|| id.clone()));
        plan.record.entries.insert(name, (id.clone(), entry.clone()));
    }
    if plan.record.made_section && config.servers().is_empty() {
        config.remove_section();
    }
}

/// `now` with what we wrote replaced by what we want. What the user has added to our entry stays.
fn patched(now: &Value, written: &Value, wanted: &Value) -> Value {
    let (Value::Object(now), Value::Object(wanted)) = (now, wanted) else { return wanted.clone() };
    let mut next = now.clone();
    next.retain(|key, value| wanted.contains_key(key) || written.get(key) != Some(value));
    for (key, value) in wanted {
        next.insert(key.clone(), patched(now.get(key).unwrap_or(&Value::Null), &written[key], value));
    }
    next.into()
}
