//! Puts skills, parts and bundles of the library together as one plugin, for other people to install.

pub(crate) mod destination;
mod files;
mod manifests;
mod merge;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::disk::write;
use crate::error::{Error, ErrorCode, Result};
use crate::library::model::{Bundle, Inventory, SkillStatus, last_part, split_id};
use crate::library::resolve::Item;
use crate::library::scan;
use crate::sources;
use crate::words::{counted, listed};

/// Where an export goes, and what its plugin is called.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(default)]
#[non_exhaustive]
pub struct ExportRequest {
    /// A new folder, or a new file whose name ends in `.zip`.
    pub to: PathBuf,
    /// The default is the name of the one thing that is exported, or else that of the destination.
    pub name: Option<String>,
    /// The default is the bundle's version, or else `0.1.0`.
    pub version: Option<String>,
}

/// A plugin that waits in a scratch folder.
pub(crate) struct Plugin {
    pub(crate) folder: PathBuf,
    pub(crate) name: String,
    /// What it has, in words.
    pub(crate) contents: String,
    pub(crate) notes: Vec<String>,
}

/// What is taken of one bundle.
struct Share<'a> {
    bundle: &'a Bundle,
    /// The ids of skills and parts, without the bundle's name. `None` stands for the whole bundle.
    only: Option<BTreeSet<String>>,
}

pub(crate) fn assemble(
    inventory: &Inventory,
    items: &[Item],
    request: &ExportRequest,
    scratch: &Path,
) -> Result<Plugin> {
    let shares = shares(inventory, items)?;
    let (name, folder) = (name_of(items, request)?, scratch.join("plugin"));
    let (mut notes, mut definition) = (Vec::new(), None);
    write::create_folders(&folder)?;
    for (number, Share { bundle, only }) in shares.iter().enumerate() {
        let [whole, some] = ["whole", "some"].map(|word| scratch.join(format!("{word}-{number}")));
        let left = files::copy(inventory, bundle, &whole)?;
        definition.clone_from(&bundle.definition);
        let is_one_skill = inventory.skills_of(&bundle.id).iter().any(|skill| skill.is_bundle_root());
        let taken = match only.clone().filter(|_| !is_one_skill) {
            Some(ids) => {
                let copied = sources::bundle::copy_some(&whole, &bundle.id, definition, ids, &some)?;
                notes.extend(copied.notes);
                definition = copied.definition;
                some
            }
            None => whole,
        };
        notes.extend(left.notes(&bundle.id, &taken));
        if shares.len() > 1 {
            manifests::remove_all(&bundle.id, &taken, definition.take())?;
        }
        merge::into(&folder, &bundle.id, &taken)?;
    }
    let found = scan::as_bundle(&folder, &name, definition.as_ref());
    if found.skills.is_empty() && found.parts.is_empty() && !manifests::is_in(&folder) {
        let names = Vec::from_iter(items.iter().map(|item| format!("`{}`", item.id())));
        return Err(Error::state(format!("there is nothing to export in {}", listed(&names)))
            .with_help("a draft needs a SKILL.md first, and a starter skill must have been edited"));
    }
    let is_whole = matches!(shares[..], [Share { only: None, .. }]);
    let about = manifests::About { name: &name, version: request.version.as_deref(), definition, is_whole };
    notes.extend(manifests::write(&folder, &found, about)?);
    notes.extend(missing_needs(inventory, &shares, &found));
    let counts = [(found.skills.len(), "skill"), (found.parts.len(), "part")];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun));
    let contents = Some(listed(&Vec::from_iter(counts))).filter(|words| !words.is_empty());
    Ok(Plugin { folder, name, contents: contents.unwrap_or_else(|| "its files".to_owned()), notes })
}

fn shares<'a>(inventory: &'a Inventory, items: &[Item]) -> Result<Vec<Share<'a>>> {
    let mut by_bundle: BTreeMap<&str, Option<BTreeSet<String>>> = BTreeMap::new();
    for item in items {
        let (bundle, below) = split_id(item.id());
        let only = by_bundle.entry(bundle).or_insert_with(|| Some(BTreeSet::new()));
        match item {
            Item::Bundle(_) => *only = None,
            Item::Skill(skill) if skill.status != SkillStatus::Ready => {
                return Err(Error::state(format!("`{}` is not ready to be exported", skill.id))
                    .with_help("give it a SKILL.md of your own that can be read"));
            }
            _ => only.iter_mut().for_each(|ids| _ = ids.insert(below.to_owned())),
        }
    }
    Ok(by_bundle
        .into_iter()
        .filter_map(|(id, only)| Some(Share { bundle: inventory.bundle(id)?, only }))
        .collect())
}

fn name_of(items: &[Item], request: &ExportRequest) -> Result<String> {
    let stem = request.to.file_stem().unwrap_or_default().to_string_lossy();
    let own = match items {
        [only] => last_part(only.id()),
        _ => &stem,
    };
    // This is the strictest form that any agent asks for.
    let plain = |name: &str| {
        let words =
            name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words).join("-").to_lowercase()
    };
    let name = request.name.clone().unwrap_or_else(|| plain(own));
    if name.is_empty() || name != plain(&name) || name.len() > crate::formats::validity::NAME_LIMIT {
        let shown = request.name.as_deref().unwrap_or(own);
        return Err(Error::new(
            ErrorCode::InvalidInput,
            format!("`{shown}` is not a valid name for a plugin"),
        )
        .with_help(
            "give it a name of up to 64 characters from a-z and 0-9, with a single `-` between words",
        ));
    }
    Ok(name)
}

/// What the exported skills require from bundles of which nothing, or something else, is exported.
fn missing_needs(inventory: &Inventory, shares: &[Share], found: &Inventory) -> Vec<String> {
    let is_exported = |id: &str| {
        let (bundle, below) = split_id(id);
        shares.iter().any(|share| share.bundle.id == bundle)
            && (id == bundle || found.skills.iter().any(|skill| split_id(&skill.id).1 == below))
    };
    let mut notes = Vec::new();
    for skill in inventory.skills.iter().filter(|skill| is_exported(&skill.id)) {
        let missing = skill
            .needs
            .iter()
            .filter(|need| need.required && !need.providers.iter().any(|id| is_exported(id)));
        notes.extend(
            missing
                .map(|need| format!("`{}` requires `{}`, which is not in the plugin", skill.id, need.name)),
        );
    }
    notes
}
