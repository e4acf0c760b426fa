//! Finds the item that an agent means by a name.

use std::collections::{BTreeSet, HashMap};

use super::store::{KnownItem, Meaning};
use crate::agents::Agent;
use crate::library::model::{Inventory, last_part, split_id};
use crate::library::parts::item::PartKind;
use crate::stamp;

/// By an agent's id and then an item's: what the agent calls the item.
pub(crate) type LoadedNames = HashMap<String, HashMap<String, String>>;

/// Agents put `:`, `/` or `-` between a plugin and a name, and a sign in front of what the user types.
pub(super) fn digest(name: &str, is_subagent: bool) -> String {
    let plain =
        name.trim().trim_start_matches(['/', '$', '@']).replace([':', '/', ' ', '_'], "-").to_lowercase();
    stamp::digest(&[&plain, if is_subagent { "subagent" } else { "" }])
}

/// One agent's names, by their digests. Each has how sure it is, and the items that are that likely.
pub(super) struct Names(HashMap<String, (Sureness, BTreeSet<usize>)>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sureness {
    Former,
    Likely,
    Loaded,
}

impl Names {
    pub(super) fn new(
        agent: &Agent,
        inventory: &Inventory,
        items: &[KnownItem],
        loaded: &LoadedNames,
    ) -> Self {
        let mut names = Self(HashMap::new());
        for (place, item) in items.iter().enumerate().filter(|(_, item)| !item.is_gone) {
            let (skill, part) = (inventory.skill(&item.id), inventory.part(&item.id));
            let Some(bundle) = inventory.bundle(split_id(&item.id).0) else { continue };
            let loaded = loaded.get(&agent.id).and_then(|names| names.get(&item.id));
            // A bare name that a plugin's skill has too is somebody else's, such as one of the agent's own.
            let is_in_plugin = || {
                agent.connected
                    && agent.capabilities().loads_plugins
                    && bundle.id != item.id
                    && bundle.parts().plugin_manifest.is_some()
            };
            let needs_prefix = loaded.map_or_else(is_in_plugin, |name| name.contains(':'));
            let is_subagent = part.is_some_and(|part| part.kind == PartKind::Subagent);
            let mut add = |sureness, prefixes: &[&str], name: &str| {
                let prefixed = prefixes.iter().map(|prefix| format!("{prefix}:{name}"));
                for name in prefixed.chain((!needs_prefix).then(|| name.to_owned())) {
                    names.add(digest(&name, is_subagent), sureness, place);
                }
            };
            let plugin = bundle.manifest.name.as_deref().unwrap_or(&bundle.id);
            let own = [skill.map(|it| &*it.name), part.map(|it| &*it.name), part.map(|it| it.own_name())];
            for name in own.into_iter().flatten().chain([last_part(&item.id)]) {
                add(Sureness::Likely, &[&bundle.id, plugin, bundle.qualifier()], name);
            }
            item.former_ids
                .iter()
                .for_each(|id| add(Sureness::Former, &[split_id(id).0, plugin], last_part(id)));
            loaded.iter().for_each(|name| names.add(digest(name, is_subagent), Sureness::Loaded, place));
        }
        names
    }

    /// Looks a name up, unless it is known already which one item it means.
    pub(super) fn settle(&self, digest: &str, meaning: &mut Meaning) {
        if meaning.item.is_none() {
            let items =
                self.0.get(digest).map_or_else(Vec::new, |(_, items)| items.iter().copied().collect());
            *meaning = match items[..] {
                [only] => Meaning { item: Some(only), one_of: Vec::new() },
                _ => Meaning { item: None, one_of: items },
            };
        }
    }

    fn add(&mut self, digest: String, sureness: Sureness, item: usize) {
        let known = self.0.entry(digest).or_insert((sureness, BTreeSet::new()));
        if sureness > known.0 {
            *known = (sureness, BTreeSet::new());
        }
        known.1.extend((sureness == known.0).then_some(item));
    }
}
