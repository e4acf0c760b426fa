//! Registers approved MCP servers in the agents' own configuration files.

mod entries;
mod file;
pub(crate) mod launch;
pub(crate) mod listing;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::{Map, Value};

use self::entries::Dialect;
pub(crate) use self::file::apply;
use super::{MountInputs, names};
use crate::agents::Agent;
use crate::formats::agent_config::Config;
use crate::library::components::Server;
use crate::library::model::Bundle;
use crate::settings::Registered;

/// What one configuration file should hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ConfigPlan {
    pub(crate) agent: String,
    pub(crate) file: PathBuf,
    /// Its bytes as they were read, if it was there.
    before: Option<Vec<u8>>,
    /// What to write, if anything. `Some(None)` removes the file, which we made.
    after: Option<Option<Vec<u8>>>,
    record: Registered,
    /// The ids of the servers that come, or are rewritten, and of those that go.
    pub(crate) added: Vec<String>,
    pub(crate) removed: Vec<String>,
    /// The names of the entries that go, and that the user had added to.
    pub(crate) customised: Vec<String>,
    /// By server id: why this agent cannot have it.
    pub(crate) unfit: BTreeMap<String, String>,
    pub(crate) error: Option<String>,
}

impl ConfigPlan {
    pub(crate) fn is_in_use(&self) -> bool {
        self.error.is_some() || !self.record.entries.is_empty()
    }

    pub(crate) fn name_of(&self, server: &str) -> Option<&String> {
        self.record.entries.iter().find(|(_, (id, _))| id == server).map(|(name, _)| name)
    }
}

pub(crate) fn id_of(bundle: &Bundle, server: &Server) -> String {
    format!("{}/{}", bundle.id, server.name)
}

/// One for each name. Manifests for several agents often declare the same server in their own words.
pub(crate) fn of(bundle: &Bundle) -> Vec<&Server> {
    let mut servers: Vec<&Server> = bundle.parts().components.servers.iter().collect();
    servers.sort_by_key(|server| (!server.is_standard, server.file != ".mcp.json"));
    let mut seen = BTreeSet::new();
    servers.retain(|server| seen.insert(&server.name));
    servers
}

/// The entries to add to a plugin's manifest for the servers that are in none of the `native` files.
pub(super) fn for_claude(
    inputs: &MountInputs,
    bundle: &Bundle,
    native: &BTreeSet<String>,
) -> Map<String, Value> {
    let all = &bundle.parts().components.servers;
    let is_native =
        |name: &str| all.iter().any(|server| server.name == name && native.contains(&server.file));
    let entry =
        |server: &Server| Some((server.name.clone(), Dialect::Claude.entry(inputs, bundle, server).ok()?));
    of(bundle).into_iter().filter(|server| !is_native(&server.name)).filter_map(entry).collect()
}

pub(crate) fn plan(inputs: &MountInputs) -> Vec<ConfigPlan> {
    let connected = inputs.agents.iter().filter(|agent| agent.connected);
    let mut files: BTreeMap<PathBuf, (&str, Option<&Agent>)> = inputs
        .settings
        .registered
        .iter()
        .map(|(file, record)| (file.clone(), (record.agent.as_str(), None)))
        .collect();
    for agent in connected {
        let file = Dialect::of(&agent.id).zip(agent.home.as_ref()).map(|(dialect, home)| dialect.file(home));
        files.extend(file.map(|file| (file, (agent.id.as_str(), Some(agent)))));
    }
    files.into_iter().filter_map(|(file, (id, agent))| plan_file(inputs, file, id, agent.is_some())).collect()
}

fn plan_file(inputs: &MountInputs, file: PathBuf, agent: &str, is_connected: bool) -> Option<ConfigPlan> {
    let dialect = Dialect::of(agent)?;
    let record = inputs.settings.registered.get(&file).cloned().unwrap_or_default();
    let mut plan = ConfigPlan {
        agent: agent.to_owned(),
        file,
        record: Registered { agent: agent.to_owned(), ..record },
        ..ConfigPlan::default()
    };
    let mut wanted = Vec::new();
    for bundle in
        inputs.inventory.bundles.iter().filter(|bundle| is_connected && bundle.is_everywhere_for(agent))
    {
        for server in of(bundle).into_iter().filter(|_| inputs.settings.approves_parts(bundle)) {
            match dialect.entry(inputs, bundle, server) {
                Ok(entry) => wanted.push(Wanted {
                    id: id_of(bundle, server),
                    name: &server.name,
                    qualifier: bundle.qualifier(),
                    entry,
                }),
                Err(reason) => drop(plan.unfit.insert(id_of(bundle, server), reason)),
            }
        }
    }
    if !wanted.is_empty() || !plan.record.entries.is_empty() {
        let record = plan.record.clone();
        if let Err(reason) =
            file::edit(&mut plan, dialect, |plan, config| reconcile(inputs, plan, config, &wanted))
        {
            let error = Some(format!("its MCP servers were not updated, because {reason}"));
            plan = ConfigPlan { error, record, after: None, added: Vec::new(), removed: Vec::new(), ..plan };
        }
    }
    Some(plan)
}

struct Wanted<'a> {
    id: String,
    name: &'a str,
    qualifier: &'a str,
    entry: Value,
}

fn reconcile(inputs: &MountInputs, plan: &mut ConfigPlan, config: &mut Config, wanted: &[Wanted]) {
    let (mut present, written) = (config.servers(), std::mem::take(&mut plan.record.entries));
    // A local entry shows by itself whose it is. A remote one is ours while it has the address that we wrote.
    let owner = |name: &String, entry: &Value| {
        let recorded =
            written.get(name).filter(|(_, ours)| ours.get("url").is_some() && ours["url"] == entry["url"]);
        entries::started_by(inputs.layout, entry).or_else(|| Some(recorded?.0.clone()))
    };
    let mut names: BTreeMap<String, String> = BTreeMap::new();
    for (name, id) in
        Vec::from_iter(present.iter().filter_map(|(name, entry)| Some((name.clone(), owner(name, entry)?))))
    {
        let is_out_of_sight = inputs
            .inventory
            .is_unreadable(&inputs.layout.plugins().join(crate::library::model::split_id(&id).0));
        if wanted.iter().any(|server| server.id == id) && !names.contains_key(&id) {
            names.insert(id, name);
        } else if is_out_of_sight && inputs.settings.connections.contains_key(&plan.agent) {
            plan.record.entries.extend(written.get(&name).cloned().map(|entry| (name, entry)));
        } else {
            config.remove(&name);
            let entry = present.remove(&name);
            plan.customised
                .extend(written.get(&name).filter(|(_, ours)| Some(ours) != entry.as_ref()).map(|_| name));
            plan.removed.push(id);
        }
    }
    plan.record.made_section |= !config.has_section() && !wanted.is_empty();
    for Wanted { id, name, qualifier, entry } in wanted {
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
