//! Where a staged plugin or skill goes in the library.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::stages::Staged;
use crate::disk::layout::{Layout, SKILLS, file_name, is_tool_folder};
use crate::error::{Error, Result};
use crate::library::loose;
use crate::library::model::{Inventory, last_part};
use crate::library::provenance::Provenance;
use crate::library::resolve::Item;
use crate::plans::free_paths::FreePaths;
use crate::plans::names::Name;
use crate::sources::address::is_same_place;

pub(super) const PERSONAL: &str = "personal";
const LENGTH_LIMIT: usize = 100;

#[derive(Debug)]
pub(super) enum Placement<'a> {
    Free {
        id: String,
        path: PathBuf,
        qualifier: String,
    },
    /// An earlier version from the same source is there.
    Installed(Item<'a>),
    Taken {
        id: String,
        reason: String,
    },
}

/// Chooses an id for each item of a stage, and never the same one twice.
pub(super) struct Placer<'a> {
    layout: &'a Layout,
    inventory: &'a Inventory,
    /// By their plugin's id.
    installed: HashMap<&'a str, Vec<(Item<'a>, &'a Provenance)>>,
    /// The plugin's id for each id that was given, in lower case.
    given: HashMap<String, String>,
    /// Those of the library and those given, in lower case.
    qualifiers: HashSet<String>,
    on_disk: FreePaths,
}

impl<'a> Placer<'a> {
    pub(super) fn new(layout: &'a Layout, inventory: &'a Inventory) -> Self {
        let mut installed: HashMap<&str, Vec<_>> = HashMap::new();
        for (item, own) in inventory.installed() {
            own.names().for_each(|name| installed.entry(name).or_default().push((item, own)));
        }
        let qualifiers =
            inventory.bundles.iter().map(|bundle| bundle.qualifier().to_ascii_lowercase()).collect();
        Self {
            layout,
            inventory,
            installed,
            given: HashMap::new(),
            qualifiers,
            on_disk: FreePaths::default(),
        }
    }

    /// `name` and `bundle` are the user's choice, if any.
    pub(super) fn place(
        &mut self,
        staged: &Staged,
        name: Option<&str>,
        bundle: Option<&str>,
    ) -> Result<Placement<'a>> {
        let is_earlier = |(item, own): &(Item, &Provenance)| match &staged.replaces {
            Some(installed_at) => {
                own.installed_at == *installed_at
                    && own.source.location == *staged.moved_from.as_ref().unwrap_or(&staged.origin.location)
            }
            None => {
                is_same_place(&own.source.location, &staged.origin.location)
                    && matches!(item, Item::Skill(_)) == staged.is_skill
                    && name.is_none_or(|name| name == last_part(item.id()))
                    && bundle.is_none_or(|bundle| item.id().starts_with(&format!("{bundle}/")))
            }
        };
        let same_id = self.installed.get(staged.plugin_id.as_str());
        if let Some((item, own)) = same_id.into_iter().flatten().copied().find(is_earlier) {
            if staged.locked_as.is_some()
                && staged.replaces.is_none()
                && !own.synced
                && own.tree_hash != staged.tree_hash
            {
                return Err(Error::state(format!("you have installed another version of `{}`", item.id()))
                    .with_help("it was left as it is"));
            }
            return Ok(Placement::Installed(item));
        }
        if staged.replaces.is_some() {
            return Err(Error::state(format!(
                "the installed `{}` has changed or been removed since this was staged",
                staged.plugin_id
            ))
            .with_help("discard the stage, and stage it again"));
        }
        name.map(Name::parse).transpose()?;
        let locked =
            staged.locked_as.as_deref().filter(|id| id.split('/').all(|part| Name::parse(part).is_ok()));
        let bundle = bundle.or(locked.and_then(|id| Some(id.split_once('/')?.0)));
        let own_name = name.or(locked.map(last_part)).map_or_else(|| usual_name(staged), str::to_owned);
        let mut id = if staged.is_skill {
            format!("{}/{own_name}", bundle.unwrap_or(PERSONAL))
        } else {
            own_name.clone()
        };
        for number in 2.. {
            let reason = match self.occupant(&id) {
                None => break,
                Some(Some(other)) if other != staged.plugin_id && name.is_none() && !staged.is_skill => {
                    id = format!("{own_name}-{number}");
                    continue;
                }
                // A project finds it by its source, so any name will do.
                Some(_) if staged.locked_as.is_some() && name.is_none() => {
                    id =
                        format!("{}{own_name}-{number}", id.strip_suffix(last_part(&id)).unwrap_or_default());
                    continue;
                }
                Some(_) => match self.inventory.item(&id).and_then(Item::provenance) {
                    Some(own) => format!("`{id}` is already installed, from `{}`", own.source.location),
                    None => format!("the library already has `{id}`"),
                },
            };
            return Ok(Placement::Taken { id, reason });
        }
        let short = last_part(&staged.plugin_id);
        let is_taken = self.qualifiers.contains(&short.to_ascii_lowercase());
        let qualifier = if is_taken { last_part(&id) } else { short }.to_owned();
        self.given.insert(id.to_lowercase(), staged.plugin_id.clone());
        self.qualifiers.insert(qualifier.to_ascii_lowercase());
        Ok(Placement::Free { path: self.path_of(&id), id, qualifier })
    }

    /// `Some` if the id is taken, with the plugin's id if Skillkeep installed what has it.
    fn occupant(&mut self, id: &str) -> Option<Option<String>> {
        if let Some(plugin_id) = self.given.get(&id.to_lowercase()) {
            return Some(Some(plugin_id.clone()));
        }
        let path = self.path_of(id);
        let existing = self.on_disk.find_ignoring_case(&path)?;
        Some(
            self.inventory
                .bundle(&file_name(&existing))
                .and_then(|bundle| Some(bundle.provenance.as_ref()?.plugin_id.clone())),
        )
    }

    fn path_of(&self, id: &str) -> PathBuf {
        match id.split_once('/') {
            Some((bundle, skill)) => {
                let loose =
                    self.inventory.bundle(bundle).and_then(|own| loose::folder_of(self.inventory, own));
                loose.unwrap_or_else(|| self.layout.plugins().join(bundle).join(SKILLS)).join(skill)
            }
            None => self.layout.plugins().join(id),
        }
    }
}

/// The name of its folder, unless another is chosen. A lone part's bundle is named after the part.
pub(super) fn usual_name(staged: &Staged) -> String {
    canonical_name(&staged.plugin_id, staged.is_skill || staged.is_part)
}

/// A plugin's folder has the name that the Eclipse AI Registry's installer would give it. A skill's is its id's last part.
pub(super) fn canonical_name(plugin_id: &str, is_skill: bool) -> String {
    let id = if is_skill { last_part(plugin_id) } else { plugin_id };
    let lead = if id.starts_with('.') { "_" } else { "" };
    let replaced = format!("{lead}{}", id.trim_matches('.'))
        .replace(|letter: char| letter.is_control() || "<>:\"/\\|?*".contains(letter), "_");
    let mut name = replaced.split('_').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
    let lower = name.to_lowercase();
    let is_numbered_device = matches!(lower.as_bytes(), [b'c', b'o', b'm', digit] | [b'l', b'p', b't', digit] if digit.is_ascii_digit());
    if is_numbered_device
        || is_tool_folder(&name)
        || matches!(lower.as_str(), "" | "con" | "prn" | "aux" | "nul" | "venv")
    {
        name.push('_');
    }
    // A dot that follows a stripped `_` would hide the folder.
    let name = if name.starts_with('.') { format!("_{name}") } else { name };
    let name: String = name.chars().take(LENGTH_LIMIT).collect();
    name[..name.floor_char_boundary(240)].to_owned()
}

#[cfg(test)]
mod tests {
    use super::canonical_name;

    #[test]
    fn folder_names_agree_with_the_registry_s_installer() {
        let cases = [
            ("io.github.acme/tools", "io.github.acme_tools"),
            ("Acme/Tools", "Acme_Tools"),
            ("a/b/c", "a_b_c"),
            ("a__b", "a_b"),
            ("a_/b", "a_b"),
            ("a/b_", "a_b"),
            ("a/b.", "a_b"),
            ("con", "con_"),
            ("com1", "com1_"),
            ("CON.x", "CON.x"),
            ("a..b", "a..b"),
            ("..", "_"),
            ("../../up", "_.._up"),
        ];
        for (id, name) in cases {
            assert_eq!(canonical_name(id, false), name, "{id}");
        }
    }
}
