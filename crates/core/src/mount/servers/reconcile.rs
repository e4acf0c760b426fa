//! Makes the entries in one configuration file match the servers that it should have.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::entries;
use super::plan::ConfigPlan;
use crate::agents::{self, Adapter};
use crate::formats::agent_config::ServerConfig;
use crate::formats::json;
use crate::formats::server_settings::Setting;
use crate::library::model::split_id;
use crate::mount::eject::place;
use crate::mount::inputs::MountInputs;
use crate::mount::names;

pub(super) struct WantedServer<'a> {
    pub(super) id: String,
    pub(super) name: &'a str,
    pub(super) qualifier: &'a str,
    pub(super) entry: Value,
}

/// Edits `config` so that it has the `wanted` servers and no others of ours, and notes that in the plan.
pub(super) fn reconcile(
    inputs: &MountInputs,
    plan: &mut ConfigPlan,
    config: &mut dyn ServerConfig,
    wanted: &[WantedServer],
) {
    let (mut present, written) = (config.servers(), std::mem::take(&mut plan.record.entries));
    let adapter = agents::adapter(&plan.agent);
    let ejected = place::scripts_taken_back(&inputs.settings, inputs.inventory);
    // A local entry shows by itself whose it is. A remote one is ours while it has the address that we wrote.
    let our_server = |name: &String, entry: &Value| {
        let url = adapter.url_in(entry);
        let recorded = written.get(name).filter(|(_, ours)| url.is_some() && adapter.url_in(ours) == url);
        let command = adapter.command_in(entry);
        entries::server_started_by(inputs.layout, &command)
            .or_else(|| ejected.get(*command.last()?).cloned())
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
        let before = written.get(&name).map_or(&Value::Null, |(_, entry)| entry);
        let next = patched(&now, before, &narrowed(adapter, &now, before, entry));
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

/// `wanted` without the tools that the user has taken away in our entry.
fn narrowed(adapter: &dyn Adapter, now: &Value, written: &Value, wanted: &Value) -> Value {
    let edited_list = |setting| {
        let key = adapter.server_setting("", &setting)?.as_object()?.keys().next()?.clone();
        (now[&key].is_array() && now[&key] != written[&key] && wanted[&key].is_array()).then_some(key)
    };
    let has = |entry: &Value, key: &str, tool: &Value| json::items(&entry[key]).contains(tool);
    let mut next = wanted.clone();
    if let Some(key) = edited_list(Setting::OnlyTools(Vec::new())) {
        let is_kept = |tool: &&Value| has(now, &key, tool) || has(now, &key, &"*".into());
        next[&key] = json::items(&wanted[&key]).iter().filter(is_kept).cloned().collect();
    }
    if let Some(key) = edited_list(Setting::ExceptTools(Vec::new())) {
        let is_added = |tool: &&Value| !has(written, &key, tool) && !has(wanted, &key, tool);
        let added = json::items(&now[&key]).iter().filter(is_added);
        next[&key] = json::items(&wanted[&key]).iter().chain(added).cloned().collect();
    }
    next
}
