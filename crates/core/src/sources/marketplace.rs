//! A marketplace: a JSON list of plugins that are in its own folder, in repositories or in archives. It is
//! found among the files of any other source, or is fetched as a file of its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::contents::{Candidate, Contents, Files};
use super::feed;
use super::kind::SourceKind;
use super::limits::CATALOGUE_LIMIT;
use super::link::Link;
use super::offers::Offer;
use super::tree::{Fetched, Tree};
use crate::disk::layout::SKILLS;
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result, plain_cause};
use crate::formats::catalogue::{self, Address, Entry, EntryKind};
use crate::formats::{json, manifest};
use crate::library::layouts::{self, SourcePart};
use crate::library::{files, scan};

pub(super) struct Marketplace;

impl SourceKind for Marketplace {
    fn id(&self) -> &'static str {
        "marketplace"
    }

    fn list(&self, fetched: &Fetched, contents: &mut Contents) -> Result<bool> {
        let (list, tree) = match fetched {
            Fetched::Json(json) => (catalogue::read_marketplace(json).map(|it| (it, renames_in(json))), None),
            Fetched::Index(_) => return Ok(false),
            Fetched::Tree(tree) => (find_in(&tree.root, &mut contents.notes), Some(tree)),
        };
        let Some((entries, renames)) = list else { return Ok(false) };
        contents.renames = renames;
        contents.candidates.extend(entries.iter().map(|entry| candidate(entry, tree, &entries)));
        if let Some(tree) = tree {
            add_unlisted(tree, &entries, contents)?;
        }
        Ok(true)
    }
}

/// The entries of the first marketplace file in a folder that can be read. Each that cannot gets a note.
fn find_in(root: &Path, notes: &mut Vec<String>) -> Option<(Vec<Entry>, HashMap<String, String>)> {
    manifest::MARKETPLACES.iter().chain(&[manifest::BARE_MARKETPLACE]).find_map(|location| {
        let path = files::locate(root, root, location).ok()?;
        let mut flaws = Vec::new();
        let bytes = read::bytes(&path, CATALOGUE_LIMIT).map_err(|cause| flaws.push(plain_cause(&cause))).ok();
        let entries =
            bytes.and_then(|bytes| json::parse(&text::decode(&bytes).text, &mut flaws)).and_then(|json| {
                Some((
                    catalogue::read_at(&json, location, &|folder| root.join(folder).is_dir())?,
                    renames_in(&json),
                ))
            });
        if entries.is_none() {
            notes.push(format!(
                "`{location}` was skipped: {}",
                flaws.first().map_or("it has no `plugins` list", String::as_str)
            ));
        }
        entries
    })
}

/// An entry that was taken out has `null` for its new name.
fn renames_in(json: &Value) -> HashMap<String, String> {
    let renames = json["renames"].as_object().into_iter().flatten();
    renames.filter_map(|(old, new)| Some((old.clone(), json::text(new)?))).collect()
}

fn candidate(entry: &Entry, tree: Option<&Rc<Tree>>, all: &[Entry]) -> Candidate {
    // The file in a marketplace's place may turn out to be a feed.
    let EntryKind::MarketplacePlugin(definition) = &entry.kind else { return feed::candidate(entry) };
    let files = match (&entry.address, tree) {
        (Err(reason), _) => Files::Unavailable(Error::refused(reason.clone())),
        (Ok(Address::Path(path)), None) => Files::Unavailable(
            Error::refused(format!(
                "its path `{path}` is relative to the marketplace's folder, which was not fetched"
            ))
            .with_help("give the marketplace's repository instead of its file"),
        ),
        (Ok(Address::Path(path)), Some(tree)) => {
            tree.folder(path).map_or_else(Files::Unavailable, |folder| {
                let left_out = files_of_others(entry, definition, &folder, all);
                Files::Fetched(
                    Rc::clone(tree),
                    SourcePart {
                        definition: Some(definition.clone()),
                        left_out,
                        ..SourcePart::whole(&folder)
                    },
                )
            })
        }
        (Ok(address), _) => {
            Files::Linked(Box::new(Link { definition: Some(definition.clone()), ..Link::to(address) }))
        }
    };
    let found =
        if let Files::Fetched(_, cut) = &files { Offer::of(cut, String::new()) } else { Offer::default() };
    let offer = Offer {
        name: entry.id.clone(),
        description: entry.description.clone().or(found.description),
        version: found.version.or_else(|| entry.version.clone()),
        ..found
    };
    Candidate::entry(offer, files)
}

/// What to leave out of an entry's folder. Entries that share a folder each get the skills that they list,
/// and none of the others'.
fn files_of_others(entry: &Entry, definition: &Value, folder: &Path, all: &[Entry]) -> Vec<PathBuf> {
    let listed = manifest::from_json(definition, "", &mut Vec::new()).skills.into_iter();
    let own: Vec<PathBuf> = listed.map(|path| folder.join(path)).filter(|path| path.is_dir()).collect();
    let is_shared = || all.iter().any(|other| other.id != entry.id && other.address == entry.address);
    let is_root = is_at_root(entry);
    if own.is_empty() || !(is_shared() || (is_root && layouts::primary_manifest(folder).is_none())) {
        return Vec::new();
    }
    let is_own =
        |path: &PathBuf| own.iter().any(|listed| path.starts_with(listed) || listed.starts_with(path));
    let others = all.iter().filter(|_| is_root).filter_map(|other| {
        if let Ok(Address::Path(path)) = &other.address { Some(folder.join(path)) } else { None }
    });
    let skills = scan::as_bundle(folder, SKILLS, None)
        .skills
        .into_iter()
        .filter(|skill| !skill.is_draft())
        .map(|skill| skill.path);
    skills
        .chain(others)
        .filter(|path| !is_own(path))
        .chain(manifest::MARKETPLACES.map(|location| folder.join(location)))
        .collect()
}

/// Adds the plugin that the marketplace's own folder is, if no entry lists it. If every entry's folder is
/// missing, the marketplace is ignored and the folder is searched instead.
fn add_unlisted(tree: &Rc<Tree>, entries: &[Entry], contents: &mut Contents) -> Result<()> {
    let is_missing = |candidate: &Candidate| matches!(&candidate.files, Files::Unavailable(failure) if failure.code == ErrorCode::NotInSource);
    let mut cuts = Vec::new();
    if contents.candidates.iter().all(is_missing) {
        cuts = layouts::source_parts(&tree.root);
        if !cuts.is_empty() && !entries.is_empty() {
            contents.notes.push(
                "the paths in its marketplace do not exist, so it is read as a plain folder".to_owned(),
            );
            contents.candidates.clear();
        }
    } else if !entries.iter().any(is_at_root) && layouts::primary_manifest(&tree.root).is_some() {
        cuts.push(SourcePart::whole(&tree.root));
    } else if !entries.iter().any(is_at_root)
        && !manifest::WHOLE_LISTS.iter().any(|list| tree.root.join(list).exists())
    {
        cuts.extend(layouts::source_parts(&tree.root).into_iter().filter(|cut| cut.folder == tree.root));
    }
    contents.add_unlisted(tree, cuts)
}

fn is_at_root(entry: &Entry) -> bool {
    matches!(&entry.address, Ok(Address::Path(path)) if path.is_empty())
}
