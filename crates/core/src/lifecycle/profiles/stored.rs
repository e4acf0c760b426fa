//! A profile's file. `enabled` means the same to every release; the other keys add what it cannot say.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::disk::layout::{MANUAL_ONLY, PROJECT_ONLY};
use crate::disk::record;
use crate::library::model::{Inventory, split_id};
use crate::library::new_ids::NewIds;
use crate::library::resolve::Item;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Stored {
    #[serde(default)]
    format: u32,
    /// The ids of the enabled skills. A bundle's id stands for all its skills.
    pub(super) enabled: BTreeSet<String>,
    /// The other items whose own switch is on: bundles, and the skills of bundles that are off.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) also_on: BTreeSet<String>,
    /// What has its own switch off. An old profile lacks the key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) disabled: Option<BTreeSet<String>>,
    /// By id, for those that have any. Without the key, these switches are left as they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    limits: Option<BTreeMap<String, Limits>>,
    /// Whether each part's own switch is on, by its id. Without the key, parts are left as they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) parts: Option<BTreeMap<String, bool>>,
    /// What has a manual-only switch of its own. Without the key, these switches are left as they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    manual_only: Option<BTreeSet<String>>,
    /// Whatever has one of these tags when the profile is applied counts as if it were in `enabled`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) tags: BTreeSet<String>,
    /// Keys of other releases, kept as they are.
    #[serde(flatten)]
    unknown: serde_json::Map<String, serde_json::Value>,
}

/// The switches that turn something off for one agent, or limit it to projects.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Limits {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) off_for: BTreeSet<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) project_only: bool,
}

impl Limits {
    pub(super) fn of(item: Item) -> Self {
        Self {
            off_for: item.markers().agents_off().filter(|agent| is_usable(agent)).collect(),
            project_only: item.markers().has(PROJECT_ONLY),
        }
    }
}

impl Stored {
    /// Every switch as it is now.
    pub(super) fn of(inventory: &Inventory) -> Self {
        let skills = || inventory.skills.iter().filter(|skill| !skill.is_draft());
        let mut enabled: BTreeSet<String> =
            skills().filter(|skill| skill.enabled).map(|skill| skill.id.clone()).collect();
        let without_skills = inventory
            .bundles
            .iter()
            .filter(|bundle| bundle.enabled && inventory.skills_of(&bundle.id).is_empty());
        enabled.extend(without_skills.map(|bundle| bundle.id.clone()));
        let (mut also_on, mut disabled, mut limits) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
        let inner = skills().filter(|skill| !skill.is_bundle_root()).map(Item::Skill);
        for item in inventory.bundles.iter().map(Item::Bundle).chain(inner) {
            let (id, own) = (item.id().to_owned(), Limits::of(item));
            limits.extend((own != Limits::default()).then(|| (id.clone(), own)));
            if item.markers().is_disabled() {
                disabled.insert(id);
            } else if !enabled.contains(&id) {
                also_on.insert(id);
            }
        }
        // Consent to a lost limit is no switch, and a profile from somebody's repository must not give it.
        let of_parts = inventory.parts.iter().map(|part| (part.id.clone(), Limits::of(Item::Part(part))));
        limits.extend(of_parts.filter(|(_, own)| *own != Limits::default()));
        let parts =
            BTreeMap::from_iter(inventory.parts.iter().map(|part| (part.id.clone(), !part.switched_off)));
        let (disabled, limits, parts) = (Some(disabled), Some(limits), (!parts.is_empty()).then_some(parts));
        let folders = inventory.bundles.iter().map(Item::Bundle).chain(skills().map(Item::Skill));
        let all = folders.chain(inventory.parts.iter().map(Item::Part));
        let manual_only =
            Some(all.filter(|it| it.markers().has(MANUAL_ONLY)).map(|it| it.id().to_owned()).collect());
        Self {
            format: record::FORMAT,
            enabled,
            also_on,
            disabled,
            limits,
            parts,
            manual_only,
            ..Self::default()
        }
    }

    /// A profile in which these items and tags are on, and all else is off. Parts count only if one is named.
    pub(super) fn only(items: &[Item], tags: BTreeSet<String>) -> Self {
        let (parts, items): (Vec<Item>, Vec<Item>) =
            items.iter().partition(|item| matches!(item, Item::Part(_)));
        Self {
            format: record::FORMAT,
            enabled: items.iter().map(|item| item.id().to_owned()).collect(),
            also_on: parts.iter().map(|part| split_id(part.id()).0.to_owned()).collect(),
            parts: (!parts.is_empty())
                .then(|| parts.iter().map(|part| (part.id().to_owned(), true)).collect()),
            disabled: Some(BTreeSet::new()),
            tags,
            ..Self::default()
        }
    }

    pub(super) fn has_off(&self, id: &str) -> bool {
        self.disabled.as_ref().is_some_and(|disabled| disabled.contains(id))
    }

    /// Whether the profile knows the item. It does not know one that was added after it was saved.
    pub(super) fn knows(&self, id: &str) -> bool {
        self.enabled.contains(id)
            || self.also_on.contains(id)
            || self.has_off(id)
            || self.parts.as_ref().is_some_and(|parts| parts.contains_key(id))
    }

    /// `None` if the profile does not set these switches.
    pub(super) fn limits_of(&self, id: &str) -> Option<Limits> {
        let mut limits =
            self.limits.as_ref().filter(|_| self.knows(id))?.get(id).cloned().unwrap_or_default();
        limits.off_for = limits.off_for.iter().map(|agent| agent.to_lowercase()).collect();
        Some(limits)
    }

    /// `None` if the profile does not set this switch.
    pub(super) fn is_manual(&self, id: &str) -> Option<bool> {
        Some(self.manual_only.as_ref().filter(|_| self.knows(id))?.contains(id))
    }

    /// The same profile for the library as it is with these ids.
    pub(super) fn following(&self, new_ids: &NewIds) -> Self {
        let set = |ids: &BTreeSet<String>| BTreeSet::from_iter(ids.iter().map(|id| new_ids.of(id)));
        let mut new = Self {
            enabled: set(&self.enabled),
            also_on: set(&self.also_on),
            disabled: self.disabled.as_ref().map(set),
            manual_only: self.manual_only.as_ref().map(set),
            limits: self
                .limits
                .as_ref()
                .map(|all| all.iter().map(|(id, it)| (new_ids.of(id), it.clone())).collect()),
            parts: self.parts.as_ref().map(|all| all.iter().map(|(id, it)| (new_ids.of(id), *it)).collect()),
            ..self.clone()
        };
        new_ids.moves().for_each(|(from, to)| new.carry_over(self, from, to));
        new
    }

    /// A skill that changes bundles keeps what its old bundle said of it, and does not switch its new one on.
    fn carry_over(&mut self, old: &Self, from: &str, to: &str) {
        let (left, entered) = (split_id(from).0, split_id(to).0);
        let was_on = old.enabled.contains(from) || (old.enabled.contains(left) && !old.has_off(from));
        self.enabled.remove(to);
        self.also_on.remove(to);
        match (was_on, &mut self.disabled) {
            (true, _) if old.has_off(entered) => _ = self.also_on.insert(to.to_owned()),
            (true, _) => _ = self.enabled.insert(to.to_owned()),
            (false, Some(disabled)) if old.knows(from) || old.enabled.contains(entered) => {
                disabled.insert(to.to_owned());
            }
            (false, _) => {}
        }
        if let Some(limits) = &mut self.limits
            && let Some(inherited) = limits.get(left).cloned()
        {
            let own = limits.entry(to.to_owned()).or_default();
            own.project_only |= inherited.project_only;
            own.off_for.extend(inherited.off_for);
        }
        if let Some(manual) = self.manual_only.as_mut().filter(|manual| manual.contains(left)) {
            manual.insert(to.to_owned());
        }
    }

    pub(super) fn unusable_agent(&self) -> Option<&String> {
        let all = self.limits.iter().flat_map(BTreeMap::values);
        all.flat_map(|limits| &limits.off_for).find(|agent| !is_usable(agent))
    }
}

/// The id becomes part of a marker's name, and a profile can come from anybody's repository.
fn is_usable(agent: &str) -> bool {
    !agent.contains(|letter: char| letter.is_control() || matches!(letter, '/' | '\\' | ':'))
}
