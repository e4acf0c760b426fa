//! Finds the user's own commands, subagents and rules in agents' folders, and what importing each would mean.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::importable_part::{ImportablePart, New, Taken, Work};
use super::naming::PERSONAL;
use super::unmanaged::tracked_in;
use crate::agents::Agent;
use crate::agents::own_parts::{OwnParts, RoundTrip};
use crate::disk::layout::{Layout, file_name, is_tool_folder, slashed};
use crate::disk::write::parent;
use crate::disk::{read, text};
use crate::formats::template::Piece;
use crate::library::markers::Markers;
use crate::library::model::{Bundle, Inventory, split_id};
use crate::library::parts::item::{Content, Part, PartKind};
use crate::library::parts::names;
use crate::library::parts::prompt_file::PromptFile;
use crate::plans::free_paths::FreePaths;
use crate::platform::Host;

/// How far below a folder such as `commands/` a file may be. The library's scan goes as far.
const DEPTH_LIMIT: usize = 7;

/// What is known of the mounts, which another feature plans.
pub(crate) trait Mounting {
    /// Whether this file, which has this text, is one that Skillkeep has generated.
    fn is_generated(&self, file: &Path, text: &str) -> bool;

    /// What the agent would get in place of its `own` file, or a clause that says why it would get nothing.
    fn round_trip(&self, agent: &Agent, part: &Part, own: &PromptFile) -> Result<RoundTrip, String>;

    /// The form in which the names of two parts count as the same.
    fn name_key(&self, part: &Part) -> String;
}

/// One file in an agent's folder.
struct Found<'a> {
    agent: &'a Agent,
    kind: PartKind,
    /// Its path below the agent's folder for its kind, and that without the ending.
    below: PathBuf,
    name: String,
    path: PathBuf,
    real: PathBuf,
    text: String,
    file: Result<Arc<PromptFile>, String>,
    /// Why it can be neither moved nor linked to.
    pinned: Option<&'static str>,
}

struct Finder<'a> {
    layout: &'a Layout,
    inventory: &'a Inventory,
    mounting: &'a dyn Mounting,
    on_disk: FreePaths,
    /// The ids that have been given out, in lower case.
    ids: HashSet<String>,
}

pub(crate) fn find(
    host: &Host,
    layout: &Layout,
    inventory: &Inventory,
    agents: &[Agent],
    mounting: &dyn Mounting,
) -> Vec<ImportablePart> {
    let mut all = in_folders(host, agents);
    let plugins = read::real_path_so_far(&layout.plugins());
    let linked: HashSet<PathBuf> = match all.is_empty() {
        true => HashSet::new(),
        false => inventory.parts.iter().map(|part| read::real_path_so_far(&part.path)).collect(),
    };
    all.retain(|found| {
        !found.real.starts_with(&plugins)
            && !linked.contains(&found.real)
            && !mounting.is_generated(&found.path, &found.text)
    });
    pin_files_that_others_link_to(&mut all);

    let mut by_name: BTreeMap<(PartKind, &str), Vec<Vec<&Found>>> = BTreeMap::new();
    for found in &all {
        let groups = by_name.entry((found.kind, &found.name)).or_default();
        let is_twin = |group: &&mut Vec<&Found>| {
            group[0].file.as_ref().is_ok_and(|file| found.reads_like(file, &group[0].text))
        };
        match groups.iter_mut().find(is_twin) {
            Some(group) => group.push(found),
            None => groups.push(vec![found]),
        }
    }
    let ids = inventory.parts.iter().map(|part| part.id.to_lowercase()).collect();
    let mut finder = Finder { layout, inventory, mounting, on_disk: FreePaths::default(), ids };
    let mut parts = Vec::from_iter(by_name.values().flatten().filter_map(|copies| finder.offer(copies)));
    note_rivals(&mut parts);
    parts
}

fn in_folders<'a>(host: &Host, agents: &'a [Agent]) -> Vec<Found<'a>> {
    let (mut all, mut tracked) = (Vec::new(), BTreeMap::<PathBuf, BTreeSet<String>>::new());
    for (agent, home) in OwnParts::holders(agents) {
        for (folder, kind, ending) in OwnParts::of(agent).folders {
            let folder = home.join(folder);
            for (below, path) in files_below(&folder) {
                let own_name = file_name(&path);
                let stem =
                    names::of_file(*kind, &own_name).filter(|_| own_name.to_lowercase().ends_with(ending));
                let Some(stem) = stem else { continue };
                let mut is_tracked = || {
                    let names = tracked.entry(parent(&path).to_owned());
                    names.or_insert_with(|| tracked_in(host, parent(&path))).contains(&own_name)
                };
                let mut above = path.ancestors().skip(1).take_while(|above| above.starts_with(&folder));
                let pinned = match () {
                    _ if above.any(Path::is_symlink) => Some("its folder is a link to another place"),
                    _ if !path.is_symlink() && is_tracked() => Some("it is tracked in git"),
                    _ => None,
                };
                all.push(Found {
                    agent,
                    kind: *kind,
                    name: slashed(&below.with_file_name(stem)),
                    real: read::real_path_so_far(&path),
                    text: text::read(&path).unwrap_or_default(),
                    file: PromptFile::read(&path, None, *kind == PartKind::Command, None),
                    below,
                    path,
                    pinned,
                });
            }
        }
    }
    all
}

/// Each file with its path below the folder.
fn files_below(folder: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let is_visible = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_str();
        entry.depth() == 0 || name.is_some_and(|name| !name.starts_with('.') && !is_tool_folder(name))
    };
    let walk = walkdir::WalkDir::new(folder).follow_links(true).max_depth(DEPTH_LIMIT).sort_by_file_name();
    let files = walk.into_iter().filter_entry(is_visible).flatten();
    files.filter(|entry| entry.depth() > 0 && entry.file_type().is_file()).filter_map(move |entry| {
        Some((entry.path().strip_prefix(folder).ok()?.to_owned(), entry.into_path()))
    })
}

/// If such a file were moved, the link would lead to a generated file, or nowhere.
fn pin_files_that_others_link_to(all: &mut [Found]) {
    let (mut seen, mut shared) = (HashSet::new(), HashSet::new());
    for found in all.iter() {
        shared.extend((!seen.insert(&found.real)).then(|| found.real.clone()));
    }
    let stored = all.iter().filter(|found| !found.path.is_symlink() && shared.contains(&found.real));
    let targets: HashSet<PathBuf> = stored.map(|found| found.real.clone()).collect();
    for found in all.iter_mut().filter(|found| targets.contains(&found.real)) {
        found.pinned = found.pinned.or(Some("agents' folders share it through a link"));
    }
}

impl Found<'_> {
    /// Whether the library would make the same of it as of this file, which has this text.
    fn reads_like(&self, other: &PromptFile, text: &str) -> bool {
        let is_same = |own: &Arc<PromptFile>| {
            own.prompt == other.prompt && (self.kind != PartKind::Rule || own.scope() == other.scope())
        };
        self.text == text && self.file.as_ref().is_ok_and(is_same)
    }

    fn has_positions(&self) -> bool {
        self.file.iter().flat_map(|file| &file.samples).any(|piece| matches!(piece, Piece::Argument(..)))
    }

    /// Whether it has numbered arguments, of which `$1` is the first.
    fn counts_from_one(&self) -> bool {
        self.has_positions() && OwnParts::of(self.agent).counts_from_one
    }

    /// The part that it would be in this bundle.
    fn as_part(&self, layout: &Layout, bundle: &str, file: &Arc<PromptFile>) -> Part {
        let declared = file.prompt.name.clone().filter(|_| self.kind == PartKind::Subagent);
        Part {
            id: self.id_in(bundle),
            bundle: bundle.to_owned(),
            kind: self.kind,
            name: declared.unwrap_or_else(|| self.name.clone()),
            description: file.prompt.about().map(str::to_owned),
            enabled: true,
            switched_off: false,
            off_for: BTreeSet::new(),
            allowed_for: BTreeSet::new(),
            project_only: false,
            manual_only: false,
            path: self.place_in(layout, bundle),
            content: Content::Prompt(Arc::clone(file)),
            markers: Markers::default(),
        }
    }

    fn id_in(&self, bundle: &str) -> String {
        format!("{bundle}/{}/{}", self.kind.folder(), self.name)
    }

    fn place_in(&self, layout: &Layout, bundle: &str) -> PathBuf {
        layout.plugins().join(bundle).join(self.kind.folder()).join(&self.below)
    }
}

impl<'a> Finder<'a> {
    /// `None` if the library has the part already, and no copy can make way for it.
    fn offer(&mut self, copies: &[&Found]) -> Option<ImportablePart> {
        let is_link = |found: &Found| found.path.is_symlink() && found.pinned.is_none();
        let first = copies.iter().find(|found| is_link(found)).or(copies.first())?;
        let in_library = self.identical_part(first);
        let bundle = in_library.map_or_else(|| self.free_bundle(first, copies), |part| part.bundle.clone());
        let mut offer = ImportablePart::new(first.id_in(&bundle), first.kind, first.name.clone());
        self.ids.insert(offer.id.to_lowercase());
        offer.paths = copies.iter().map(|found| found.path.clone()).collect();
        offer.agents = copies.iter().map(|found| found.agent.id.clone()).collect();
        offer.agents.dedup();
        let part = match &first.file {
            Ok(file) => in_library.cloned().unwrap_or_else(|| first.as_part(self.layout, &bundle, file)),
            Err(reason) => return Some(ImportablePart { obstacle: Some(reason.clone()), ..offer }),
        };
        (offer.name, offer.description) = (part.name.clone(), part.description.clone());
        (offer.merges, offer.work.name_key) = (in_library.is_some(), self.mounting.name_key(&part));

        let is_renumbered = first.counts_from_one() && !offer.merges && !is_link(first);
        if is_renumbered {
            offer
                .changes
                .push("`$1` becomes `$0` in the library, which counts arguments from zero".to_owned());
        }
        let mut obstacles = Vec::new();
        for found in copies {
            let (agent, own) = (found.agent, found.file.as_ref().ok()?);
            let returned = match found.pinned {
                Some(reason) => Err(reason.to_owned()),
                None => self.mounting.round_trip(agent, &part, own),
            };
            match returned {
                returned if is_link(found) => {
                    offer.notes.push(format!("{} keeps its link", agent.name));
                    let is_original = !offer.merges && found.real == first.real;
                    if !(is_original && returned.is_ok_and(|returned| returned.is_recognised)) {
                        offer.work.off_for.insert(agent.id.clone());
                    }
                }
                Ok(returned) if agent.connected => {
                    offer
                        .changes
                        .extend(returned.changes.iter().map(|change| format!("in {}, {change}", agent.name)));
                    if found.has_positions() && found.counts_from_one() != is_renumbered {
                        offer
                            .changes
                            .push(format!("in {}, its numbered arguments would be off by one", agent.name));
                    }
                    let (path, text) = (found.path.clone(), found.text.clone());
                    offer.work.taken.push(Taken { agent: agent.id.clone(), path, text, returned });
                }
                Ok(_) => {
                    let help = format!("run `skillkeep connect {}` first", agent.id);
                    obstacles.push((agent, format!("{} is not connected", agent.name), Some(help)));
                }
                Err(reason) => obstacles.push((agent, reason, None)),
            }
        }
        if offer.work.taken.is_empty() && (offer.merges || !is_link(first)) {
            let (_, reason, help) = obstacles.into_iter().next().filter(|_| !offer.merges)?;
            (offer.obstacle, offer.work.help) = (Some(reason), help);
            return Some(offer);
        }
        for (agent, reason, _) in obstacles {
            offer.notes.push(format!("{} keeps its own copy, because {reason}", agent.name));
            offer.work.off_for.insert(agent.id.clone());
        }
        // An agent that gives up one of two copies still needs the library's.
        let Work { off_for, taken, new, .. } = &mut offer.work;
        off_for.retain(|agent| !taken.iter().any(|taken| taken.agent == *agent));
        let source = match is_link(first) {
            true => New::LinkTo(first.real.clone()),
            false if is_renumbered => New::RenumberedCopyOf(first.path.clone()),
            false => New::CopyOf(first.path.clone()),
        };
        new.extend((!offer.merges).then_some((part.path, source)));
        Some(ImportablePart { in_all: offer.changes.is_empty(), ..offer })
    }

    fn identical_part(&self, found: &Found) -> Option<&'a Part> {
        let inventory = self.inventory;
        inventory.parts.iter().find(|part| {
            let is_same =
                |file: &PromptFile| text::read(&file.path).is_ok_and(|text| found.reads_like(file, &text));
            (part.kind, part.own_name()) == (found.kind, found.name.as_str())
                && part.enabled
                && !part.project_only
                && inventory.bundle(&part.bundle).is_some_and(|bundle| self.is_plain_and_on(bundle))
                && part.prompt_file().is_some_and(is_same)
        })
    }

    /// In a plugin, a command would get the plugin's name in front of its own.
    fn is_plain_and_on(&self, bundle: &Bundle) -> bool {
        bundle.manifest.formats.is_empty()
            && bundle.parts().plugin_manifest.is_none()
            && bundle.definition.is_none()
            && self.inventory.skill(&bundle.id).is_none()
            && bundle.enabled
            && !bundle.project_only
            && bundle.off_for.is_empty()
    }

    /// The usual bundle if it has room for the file, and otherwise one that is named after the agent.
    fn free_bundle(&mut self, found: &Found, copies: &[&Found]) -> String {
        let fallback = &copies[0].agent.id;
        let mut bundles = [PERSONAL.to_owned(), fallback.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{fallback}-{number}")));
        bundles.find(|bundle| self.has_room(bundle, found)).unwrap_or_default()
    }

    fn has_room(&mut self, bundle: &str, found: &Found) -> bool {
        let (folder, place) = (self.layout.plugins().join(bundle), found.place_in(self.layout, bundle));
        let Some(own) = self.inventory.bundle(bundle) else {
            return self.on_disk.find_ignoring_case(&folder).is_none()
                && !self.ids.contains(&found.id_in(bundle).to_lowercase());
        };
        // A marker that an earlier part of this name has left would switch the new one off.
        let marker_start = format!(".{}.", found.name.rsplit('/').next().unwrap_or_default());
        let beside = read::entries(parent(&place)).unwrap_or_default();
        let mut above = place.ancestors().skip(1).take_while(|above| above.starts_with(&folder));
        self.is_plain_and_on(own)
            && own.provenance.is_none()
            && !above.any(|above| above.is_symlink() || above.is_file())
            && !beside.iter().any(|entry| entry.name.starts_with(&marker_start))
            && self.on_disk.find_ignoring_case(&place).is_none()
            && self.inventory.skill(&found.id_in(bundle)).is_none()
            && !self.ids.contains(&found.id_in(bundle).to_lowercase())
    }
}

/// Two files of one agent whose names differ too little cannot both come back under them.
fn note_rivals(parts: &mut [ImportablePart]) {
    let mut claims: BTreeMap<(PartKind, String, String), BTreeSet<usize>> = BTreeMap::new();
    for (position, part) in parts.iter().enumerate() {
        for taken in &part.work.taken {
            let key = (part.kind, part.work.name_key.clone(), taken.agent.clone());
            claims.entry(key).or_default().insert(position);
        }
    }
    for position in claims.into_values().filter(|rivals| rivals.len() > 1).flatten() {
        let part = &mut parts[position];
        let name = split_id(&part.id).1;
        part.changes.push(format!("it may get another name, because a second file has one like `{name}`"));
        part.in_all = false;
    }
}
