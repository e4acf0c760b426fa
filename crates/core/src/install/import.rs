//! Plans to take skills from agents' folders into the library and link them back, and to take parts with them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::importable_part::ImportablePart;
use super::stages::Staged;
use super::unmanaged::{self, Importable};
use super::{import_parts, name_clashes};
use crate::consent::ApprovalChange;
use crate::disk::arrival::{Arrival, Edit};
use crate::disk::layout::PROVENANCE;
use crate::disk::step::Step;
use crate::disk::write::parent;
use crate::disk::{read, record};
use crate::error::{Error, ErrorCode, Result};
use crate::library::hash::{self, FileHash, Listing};
use crate::library::model::{Skill, split_id};
use crate::library::provenance::{Origin, Receipt};
use crate::library::scan;
use crate::plans::Proposal;
use crate::plans::free_paths::FreePaths;
use crate::plans::settings_changes::ImportChange;
use crate::platform::Host;
use crate::settings::LibrarySettings;
use crate::sources;
use crate::words::listed;

/// The `skills` CLI writes its lock a moment before or after the files.
const LOCK_TIME_TOLERANCE: jiff::SignedDuration = jiff::SignedDuration::from_secs(10);

/// What an import takes.
pub(crate) struct Chosen {
    pub(crate) skills: Vec<Importable>,
    pub(crate) parts: Vec<ImportablePart>,
    /// The ids of the skills that agents are to get instead of others of the same name.
    pub(crate) preferred: Vec<String>,
}

/// Each name is an id, a name or a path. One that fits a skill never means a part, so `find_parts` is called
/// only if some name fits none.
pub(crate) fn choose(
    host: &Host,
    found: &[Importable],
    find_parts: impl FnOnce() -> Result<Vec<ImportablePart>>,
    names: &[impl AsRef<str>],
) -> Result<Chosen> {
    let spellings = |skill: &Importable| {
        let paths = skill.paths.iter().cloned();
        Vec::from_iter([&skill.id, &skill.name].into_iter().map(PathBuf::from).chain(paths))
    };
    let known: HashSet<PathBuf> = found.iter().flat_map(spellings).collect();
    let wanted: HashSet<PathBuf> = names.iter().map(|name| host.expand(name.as_ref())).collect();
    let is_named = |skill: &Importable| spellings(skill).iter().any(|one| wanted.contains(one));
    // A skill inside another would be hidden, or be loaded twice, if only one of them were imported.
    let folders = |skill: &'_ Importable| Vec::from_iter(skill.paths.iter().chain(&skill.holders).cloned());
    let named: HashSet<PathBuf> = found.iter().filter(|skill| is_named(skill)).flat_map(folders).collect();
    let skills = found.iter().filter(|skill| folders(skill).iter().any(|folder| named.contains(folder)));
    let mut chosen = Chosen { skills: skills.cloned().collect(), parts: Vec::new(), preferred: Vec::new() };

    let others = names.iter().map(AsRef::as_ref).filter(|name| !known.contains(&host.expand(name)));
    let others = Vec::from_iter(others);
    let parts = if others.is_empty() { Vec::new() } else { find_parts()? };
    for name in others {
        let Some(part) = import_parts::named(host, &parts, name)? else {
            let names = found.iter().map(|skill| &skill.name).chain(parts.iter().map(|part| &part.name));
            let message = format!("no agent's folder has a skill or part named `{name}` to import");
            return Err(Error::new(ErrorCode::UnknownId, message)
                .with_help("run `skillkeep import` to list what can be imported")
                .suggesting(name, names.map(|name| (name.as_str(), name.as_str()))));
        };
        if !chosen.parts.iter().any(|earlier| earlier.id == part.id) {
            chosen.parts.push(part.clone());
        }
    }
    Ok(chosen)
}

pub(crate) fn folders_touched(chosen: &Chosen) -> impl Iterator<Item = PathBuf> {
    let files = chosen.parts.iter().flat_map(ImportablePart::replacements).map(|(_, file, _)| file);
    let entries = chosen.skills.iter().flat_map(|skill| &skill.replaced).map(|(entry, _)| entry);
    let of_skills = chosen.skills.iter().flat_map(|skill| skill.folders.iter().cloned());
    entries.chain(files).map(|path| parent(path).to_owned()).chain(of_skills)
}

/// `runs_hooks` tells the folders whose agent runs the hooks in a skill's frontmatter.
pub(crate) fn plan(
    proposal: &mut Proposal,
    host: &Host,
    settings: &LibrarySettings,
    chosen: &Chosen,
    runs_hooks: impl Fn(&Path) -> bool,
) -> Result<()> {
    let (mut free_paths, mut homes) = (FreePaths::default(), HashMap::new());
    for skill in &chosen.skills {
        let (bundle, name) = split_id(&skill.id);
        let home = match proposal.inventory.skill(&skill.id).filter(|_| skill.merges) {
            Some(same) => same.path.clone(),
            None => free_paths.folder(proposal, bundle, name)?,
        };
        if let Some(reason) = &skill.stays {
            proposal.plan.create_link(&home, skill.original.clone())?;
            proposal.notes.push(format!(
                "`{}` stays at `{}` and is linked into the library, because {reason}",
                skill.name,
                skill.original.display()
            ));
        } else if !skill.merges {
            let marker = receipt(host, skill, proposal.now)
                .map(|receipt| record::to_bytes(&home, &receipt))
                .transpose()?;
            let edits = marker.map(|marker| Edit::plain(PROVENANCE, marker)).into_iter().collect();
            let arrival = Arrival {
                from: skill.original.clone(),
                takes_original: false,
                edits,
                skills: vec![(PathBuf::new(), true)],
                ..Arrival::default()
            };
            proposal.plan.add_arrival(arrival, &home, &home)?;
        }
        for (entry, link) in &skill.replaced {
            replace_with_link(proposal, entry, link, &home)?;
        }
        // Also where it stays, so that disabling it can say that the agent still has it.
        let claim =
            |folder: &PathBuf| ImportChange { folder: folder.clone(), skill: skill.id.clone(), held: true };
        proposal.claims.extend(skill.folders.iter().map(claim));
        if skill.paths.iter().any(|path| runs_hooks(parent(path))) {
            let found = scan::as_bundle(&skill.original, name, None).skills.into_iter();
            let runs = found.filter(Skill::is_bundle_root).filter_map(|skill| Some(*skill.hooks?)).collect();
            proposal.consent.change(ApprovalChange::AlreadyRunning { bundle: bundle.to_owned(), runs });
        }
        proposal.ids.push(skill.id.clone());
        homes.insert(skill.id.as_str(), home);
    }
    name_clashes::settle(proposal, settings, &chosen.skills, &homes, &chosen.preferred)?;
    import_parts::plan(proposal, &chosen.parts)?;
    proposal.notes.extend(unmanaged::unreadable_records(host));
    proposal.summary = if proposal.ids.is_empty() {
        "There is nothing to import".to_owned()
    } else {
        format!("Imported {}", listed(&proposal.ids))
    };
    Ok(())
}

/// An entry that is further down than its link is first moved there, so that the agent never has it twice.
fn replace_with_link(proposal: &mut Proposal, entry: &Path, link: &Path, home: &Path) -> Result<()> {
    let (layout, plan) = (proposal.plan.layout, &mut proposal.plan);
    if entry.is_symlink() {
        plan.remove_file(entry)?;
        plan.create_link(link, home.to_owned())?;
    } else {
        if entry != link {
            plan.push(Step::Move {
                from: layout.relative(entry),
                to: layout.relative(link),
                identity: None,
            })?;
        }
        plan.push(Step::FolderToLink { path: layout.relative(link), target: layout.relative(home) })?;
    }
    plan.remove_empty_folders(parent(entry), parent(link))
}

/// A file that was written after the `skills` CLI installed it may be the user's work. It is recorded
/// with no known original, so that no update replaces it unasked.
fn receipt(host: &Host, skill: &Importable, now: jiff::Timestamp) -> Option<Receipt> {
    let locked = skill.locked.as_ref()?;
    let source = sources::parse(&locked.location, host)
        .and_then(|source| sources::narrow(source, locked.reference.as_deref(), locked.path.as_deref()))
        .ok()?;
    let time = |time: std::io::Result<std::time::SystemTime>| jiff::Timestamp::try_from(time.ok()?).ok();
    let installed =
        locked.updated_at.max(skill.original.metadata().ok().and_then(|folder| time(folder.created())));
    let is_edited = |file: &Path| {
        let modified = file.symlink_metadata().ok().and_then(|metadata| time(metadata.modified()));
        modified
            .zip(installed)
            .is_none_or(|(modified, installed)| modified.duration_since(installed) > LOCK_TIME_TOLERANCE)
    };
    let current = hash::listing(&skill.original).ok()?;
    let files: Listing = current
        .iter()
        .map(|(path, file)| {
            (path.clone(), if is_edited(&skill.original.join(path)) { FileHash::UNKNOWN } else { *file })
        })
        .collect();
    let staged = Staged {
        plugin_id: skill.name.clone(),
        origin: Origin { location: source.to_string(), ..Origin::default() },
        content_hash: hash::content_hash(&read::real_path_so_far(&skill.original)).ok()?,
        tree_hash: hash::of_listing(&current),
        files,
        ..Staged::default()
    };
    Some(Receipt { imported: true, ..staged.receipt(&skill.name, now) })
}
