//! One entry of a lock: a version of a bundle or lone skill, and what the project uses of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::disk::layout::{SKILLS, slashed};
use crate::disk::{read, write};
use crate::library::choice::{self, Choice};
use crate::library::hash;
use crate::library::provenance::{self, Listing, Origin, Provenance, Receipt};
use crate::library::resolve::Item;

/// The fields are in the order of their names, so that the whole file is sorted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Pin {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) definition: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) entry: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fetched_from: Option<String>,
    /// The tree hash of this very version as another installer left it, which may be without some files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) imported_hash: Option<String>,
    /// The ids of the skills and parts that the tree hash covers, if that is not the whole plugin.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) only: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) plugin_id: Option<String>,
    /// The tree hash of each used skill's folder. Another choice from another commit may have the same skills.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) skill_hashes: BTreeMap<String, String>,
    /// The ids of the chosen skills and parts, without the bundle's id. An empty list means that the whole
    /// bundle is used, which is what an older release would conclude if parts had a key of their own.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) skills: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<String>,
    /// With `only`, and for a source that has no commits: the tree hash of the whole plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) source_hash: Option<String>,
    /// With `only`: that is every skill and part, and those of later versions are wanted too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) takes_all: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tree_hash: Option<String>,
    #[serde(skip)]
    pub(crate) foreign: Option<Foreign>,
}

/// What only the `skills` CLI's lock says of a skill.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Foreign {
    pub(crate) hash: Option<String>,
    /// The project has the skill in a folder of its own.
    pub(crate) is_there: bool,
}

impl Pin {
    /// The version that the library has of `unit`, with no skills chosen yet.
    pub(crate) fn of(unit: Item, project: &Path) -> Self {
        let portable_pin = |own: &Provenance| {
            let choice = provenance::load_without_files(unit.path()).ok().flatten().and_then(|it| it.choice);
            let own_definition =
                if let Item::Bundle(bundle) = unit { bundle.definition.as_ref() } else { None };
            let mut definition = Choice::whole_definition(choice.as_ref(), own_definition).cloned();
            definition.iter_mut().for_each(Value::sort_all_objects);
            definition
                .iter_mut()
                .filter_map(Value::as_object_mut)
                .for_each(|entry| drop(entry.shift_remove("source")));
            Some(Self {
                source: Some(portable(&own.source.location, project)?),
                fetched_from: own
                    .source
                    .fetched_from
                    .as_ref()
                    .map_or(Some(None), |from| portable(from, project).map(Some))?,
                commit: own.source.commit.clone(),
                entry: own.source.entry.clone(),
                plugin_id: Some(own.plugin_id.clone()),
                definition,
                only: choice.as_ref().map(Choice::chosen).unwrap_or_default(),
                takes_all: choice.as_ref().is_some_and(|choice| choice.takes_all),
                source_hash: choice.and_then(|choice| choice.source_hash),
                ..Self::default()
            })
        };
        let own = unit.provenance();
        Self {
            tree_hash: own.map(|own| own.shared_hash().clone()),
            ..own.and_then(portable_pin).unwrap_or_default()
        }
    }

    /// For an import: the version in its source that has the imported files.
    pub(crate) fn found_at(self, origin: &Origin, tree_hash: &str, project: &Path) -> Self {
        Self {
            source: portable(&origin.location, project),
            commit: origin.commit.clone(),
            imported_hash: self.tree_hash.clone().filter(|own| own != tree_hash),
            tree_hash: Some(tree_hash.to_owned()),
            ..self
        }
    }

    /// Whether the pinned files have this tree hash, as they come or as they were imported.
    pub(crate) fn has_hash(&self, tree_hash: &str) -> bool {
        [&self.tree_hash, &self.imported_hash].into_iter().flatten().any(|own| own == tree_hash)
    }

    /// The ids of the skills and parts that the project uses, unless it uses the whole plugin.
    pub(crate) fn listed(&self) -> Option<&BTreeSet<String>> {
        [&self.skills, &self.only].into_iter().find(|ids| !ids.is_empty())
    }

    /// Records the hashes of the used skills, given files of the pinned version.
    pub(crate) fn hash_skills(&mut self, files: &Listing) {
        let used = self.listed().into_iter().flatten();
        let hashes = Vec::from_iter(used.filter_map(|id| Some((id.clone(), hash_of_skill(files, id)?))));
        self.skill_hashes.extend(hashes);
    }

    /// The ids of the used skills and parts that are not known to be as pinned among these files.
    pub(crate) fn differing_in(&self, files: &Listing) -> Vec<String> {
        let is_same = |id: &String| {
            self.skill_hashes.get(id).is_some_and(|pinned| hash_of_skill(files, id).as_ref() == Some(pinned))
        };
        self.listed().into_iter().flatten().filter(|id| !is_same(id)).cloned().collect()
    }

    /// Whether the project can make do with what is installed in `folder`, once that has what it has not
    /// chosen. Two choices from one source seldom share a commit, so then the used skills decide.
    pub(crate) fn is_served_by<Files>(&self, installed: &Receipt<Files>, folder: &Path) -> bool {
        let is_own_choice = !installed.provenance.synced
            && (installed.choice.is_some() || !self.only.is_empty())
            && !self.takes_all
            && !self.skill_hashes.is_empty();
        let can_be_added =
            |id: &String| self.skill_hashes.contains_key(id) && unchosen(installed).any(|it| it == id);
        let has_same_skills = |whole: Receipt| self.differing_in(&whole.files).iter().all(can_be_added);
        self.is_version_of(installed)
            || (is_own_choice && provenance::load(folder).ok().flatten().is_some_and(has_same_skills))
    }

    /// Whether what is installed is the pinned version, of which either may have only a part.
    pub(crate) fn is_version_of<Files>(&self, installed: &Receipt<Files>) -> bool {
        let Some(tree_hash) = &self.tree_hash else { return false };
        let is_part = installed.choice.is_some() || !self.only.is_empty();
        self.has_hash(installed.provenance.shared_hash())
            || (is_part
                && installed.version()
                    == choice::version(self.commit.as_ref(), self.source_hash.as_ref(), tree_hash))
    }

    /// The ids of what the project uses, and was not chosen when `folder` was installed.
    pub(crate) fn not_chosen_in<Files>(&self, installed: &Receipt<Files>, folder: &Path) -> Vec<String> {
        let lacking = unchosen(installed).filter(|id| self.listed().is_none_or(|used| used.contains(*id)));
        let lacking = Vec::from_iter(lacking.cloned());
        if lacking.is_empty() || self.is_served_by(installed, folder) { lacking } else { Vec::new() }
    }

    /// Its source as this machine names it.
    pub(crate) fn origin(&self, project: &Path) -> Option<Origin> {
        let located = |source: &String| {
            let (address, fragment) = source.split_at(source.rfind('#').unwrap_or(source.len()));
            match address.starts_with('.') {
                true => format!(
                    "{}{fragment}",
                    read::real_path_so_far(&read::normalised(&project.join(address))).display()
                ),
                false => source.clone(),
            }
        };
        Some(Origin {
            location: located(self.source.as_ref()?),
            entry: self.entry.clone(),
            fetched_from: self.fetched_from.as_ref().map(located),
            commit: self.commit.clone(),
        })
    }
}

fn unchosen<Files>(installed: &Receipt<Files>) -> impl Iterator<Item = &String> {
    installed.choice.iter().flat_map(|choice| &choice.offered).filter(|one| !one.chosen).map(|one| &one.id)
}

/// `None` if a bundle with these files has no such skill.
fn hash_of_skill(files: &Listing, id: &str) -> Option<String> {
    let folder = format!("{SKILLS}/{id}/");
    let inside = files
        .range(folder.clone()..)
        .map_while(|(path, file)| Some((path.strip_prefix(&folder)?.to_owned(), *file)));
    Some(Listing::from_iter(inside)).filter(|own| !own.is_empty()).map(|own| hash::of_listing(&own))
}

/// Other people can use a local folder or file as a source only if it is in the project or beside it.
fn portable(source: &str, project: &Path) -> Option<String> {
    let path = Path::new(source);
    match (path.strip_prefix(project), path.strip_prefix(write::parent(project))) {
        _ if !path.is_absolute() => Some(source.to_owned()),
        (Ok(below), _) => Some(format!("./{}", slashed(below))),
        (_, Ok(below)) => Some(format!("../{}", slashed(below))),
        _ => None,
    }
}
