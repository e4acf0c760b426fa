//! What a source has to install, and which of it the user means.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::address::Source;
use super::fetch::tree::Tree;
use super::fetch::{CATALOGUE_LIMIT, Fetched};
use crate::disk::layout::{SKILL_FILE, SKILLS, file_name};
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::catalogue::{self, Address, Listed, Promised};
use crate::formats::{frontmatter, json, manifest};
use crate::library::layouts::{self, Cut};
use crate::library::scan;

/// One plugin, bundle of skills or lone skill that a source has.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Offer {
    /// What it is selected by.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// Its version, if it states one.
    pub version: Option<String>,
    /// Its skills, as far as they are known without fetching more.
    pub skills: Vec<OfferedSkill>,
    /// Whether its files have to be fetched from another place.
    pub remote: bool,
    /// Why it cannot be installed, if so.
    pub refusal: Option<String>,
}

/// A skill within an offer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct OfferedSkill {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// Its folder in the fetched source.
    #[serde(skip)]
    pub(crate) folder: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub(crate) offer: Offer,
    /// False for the one that is the source itself.
    pub(crate) is_entry: bool,
    pub(crate) spot: Spot,
}

#[derive(Debug, Clone)]
pub(crate) enum Spot {
    Here(Rc<Tree>, Cut),
    Elsewhere(Listed),
    Nowhere(Error),
}

/// Everything in a source.
#[derive(Debug)]
pub(crate) struct Shelf {
    pub(crate) source: Source,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) notes: Vec<String>,
    /// The position of the first candidate of each name.
    positions: OnceCell<HashMap<String, usize>>,
}

/// A candidate, and the skills that were named in it. None means all.
pub(crate) type Selection<'a> = (&'a Candidate, Vec<String>);

impl Shelf {
    pub(crate) fn of(source: &Source, fetched: &Fetched) -> Result<Self> {
        let mut notes = Vec::new();
        let (source, candidates) = match fetched {
            Fetched::Json(json) => {
                let listed = catalogue::read(json).ok_or_else(|| {
                    Error::refused(format!("`{source}` is JSON, but neither a marketplace nor a feed"))
                })?;
                (source, listed.iter().map(|entry| from_entry(entry, None, &listed)).collect())
            }
            Fetched::Tree(tree) => (&tree.source, in_tree(tree, &mut notes)?),
        };
        if candidates.is_empty() {
            let causes: String = notes.iter().map(|note| format!("; {note}")).collect();
            return Err(Error::not_in_source(format!(
                "`{source}` holds no plugin and no {SKILL_FILE}{causes}"
            )));
        }
        Ok(Self { source: source.clone(), candidates, notes, positions: OnceCell::new() })
    }

    /// Each name is an entry, `entry/skill`, or a skill that only one entry has.
    pub(crate) fn select(&self, names: &[String]) -> Result<Vec<Selection<'_>>> {
        let (mut selected, mut places) = (Vec::<Selection>::new(), HashMap::new());
        for name in names {
            let (candidate, skill) = self.find(name)?;
            let place = *places.entry(std::ptr::from_ref(candidate)).or_insert(selected.len());
            match (selected.get_mut(place), skill) {
                (None, skill) => selected.push((candidate, skill.into_iter().collect())),
                (Some((_, skills)), Some(skill)) if !skills.is_empty() => skills.push(skill),
                (Some((_, skills)), _) => skills.clear(),
            }
        }
        Ok(selected)
    }

    fn named(&self, name: &str) -> Option<&Candidate> {
        let positions = self.positions.get_or_init(|| {
            let all = self.candidates.iter().enumerate().rev();
            all.map(|(position, candidate)| (candidate.offer.name.clone(), position)).collect()
        });
        self.candidates.get(*positions.get(name)?)
    }

    fn find(&self, typed: &str) -> Result<(&Candidate, Option<String>)> {
        let named = |name: &str| {
            let alike =
                || self.candidates.iter().find(|candidate| candidate.offer.name.eq_ignore_ascii_case(name));
            self.named(name).or_else(alike)
        };
        if let Some(candidate) = named(typed) {
            return Ok((candidate, None));
        }
        let mut splits = typed.match_indices(['/', ':']).map(|(at, _)| (&typed[..at], &typed[at + 1..]));
        if let Some((candidate, skill)) = splits.find_map(|(entry, skill)| Some((named(entry)?, skill))) {
            return Ok((candidate, Some(skill.to_owned())));
        }
        let as_short_id = |candidate: &Candidate| candidate.offer.name.rsplit('/').next() == Some(typed);
        let has_skill = |candidate: &Candidate| {
            candidate.offer.skills.iter().any(|skill| is_called(&skill.name, skill.folder.as_deref(), typed))
        };
        let mut fitting: Vec<&Candidate> =
            self.candidates.iter().filter(|candidate| as_short_id(candidate)).collect();
        let skill = fitting.is_empty().then(|| typed.to_owned());
        if skill.is_some() {
            fitting.extend(self.candidates.iter().filter(|candidate| has_skill(candidate)));
        }
        match fitting[..] {
            [only] => Ok((only, skill)),
            [] => {
                let offers = self.candidates.iter().map(|candidate| &candidate.offer);
                let known = offers
                    .flat_map(|offer| offer.skills.iter().map(|skill| &skill.name).chain([&offer.name]));
                Err(Error::not_in_source(format!("`{}` has no plugin or skill named `{typed}`", self.source))
                    .suggesting(typed, known.map(|name| (name.as_str(), name.as_str()))))
            }
            _ => {
                let below = skill.map(|skill| format!("/{skill}")).unwrap_or_default();
                let full: Vec<String> =
                    fitting.iter().map(|candidate| format!("`{}{below}`", candidate.offer.name)).collect();
                Err(Error::new(ErrorCode::Ambiguous, format!("`{typed}` is in {} plugins", full.len()))
                    .with_help(format!("select one of {}", full.join(", "))))
            }
        }
    }

    /// The candidate that something installed came from.
    pub(crate) fn origin_of(&self, plugin_id: &str, entry: Option<&str>) -> Result<&Candidate> {
        let wanted = entry.unwrap_or(plugin_id);
        let itself = || self.candidates.iter().find(|candidate| entry.is_none() && !candidate.is_entry);
        self.named(wanted)
            .or_else(itself)
            .ok_or_else(|| Error::not_in_source(format!("`{}` no longer has `{wanted}`", self.source)))
    }

    pub(crate) fn offers(&self) -> Vec<Offer> {
        self.candidates.iter().map(|candidate| candidate.offer.clone()).collect()
    }
}

/// A skill answers to its name, and to the end of its path.
pub(crate) fn is_called(name: &str, folder: Option<&Path>, typed: &str) -> bool {
    name.eq_ignore_ascii_case(typed)
        || (!typed.is_empty() && folder.is_some_and(|folder| folder.ends_with(typed)))
}

fn in_tree(tree: &Rc<Tree>, notes: &mut Vec<String>) -> Result<Vec<Candidate>> {
    let listed = marketplace(&tree.root, notes).unwrap_or_default();
    let mut candidates: Vec<Candidate> =
        listed.iter().map(|entry| from_entry(entry, Some(tree), &listed)).collect();
    let is_astray = |candidate: &Candidate| matches!(&candidate.spot, Spot::Nowhere(failure) if failure.code == ErrorCode::NotInSource);
    let cuts = if candidates.iter().all(is_astray) {
        let cuts = layouts::cuts(&tree.root);
        if !cuts.is_empty() && !candidates.is_empty() {
            notes.push("its marketplace's paths lead nowhere, so it is read as a plain folder".to_owned());
            candidates.clear();
        }
        cuts
    } else {
        let is_listed = listed.iter().any(|entry| entry.address == Ok(Address::Path(String::new())));
        (!is_listed && layouts::primary_manifest(&tree.root).is_some())
            .then(|| Cut::whole(&tree.root))
            .into_iter()
            .collect()
    };
    // Only in a marketplace can a flaw be put down to one entry.
    if candidates.is_empty() && tree.sha256.is_some() {
        tree.require_sound(|_| true)?;
    }
    let mut names: HashSet<String> = candidates.iter().map(|known| known.offer.name.clone()).collect();
    for cut in cuts {
        let is_entry = cut.folder != tree.root && cut.loose.is_empty();
        let unnamed = if is_entry {
            file_name(&cut.folder)
        } else {
            tree.wrapper.clone().filter(|_| cut.is_skill).unwrap_or_else(|| tree.source.name())
        };
        let offer = describe(&cut, unnamed);
        // A marketplace often lists its own repository by address. The files at hand are the ones meant.
        if !is_entry {
            candidates.retain(|known| known.offer.name != offer.name || !known.offer.remote);
        }
        let is_taken = names.contains(&offer.name);
        let place = crate::disk::layout::slashed(cut.folder.strip_prefix(&tree.root).unwrap_or(&cut.folder));
        let offer = if is_taken && is_entry { Offer { name: place, ..offer } } else { offer };
        names.insert(offer.name.clone());
        candidates.push(Candidate { offer, is_entry, spot: Spot::Here(Rc::clone(tree), cut) });
    }
    Ok(candidates)
}

fn marketplace(root: &Path, notes: &mut Vec<String>) -> Option<Vec<Listed>> {
    manifest::MARKETPLACES.iter().find_map(|location| {
        let path = crate::library::files::locate(root, root, location).ok()?;
        let mut flaws = Vec::new();
        let bytes = read::bytes(&path, CATALOGUE_LIMIT)
            .map_err(|cause| flaws.push(crate::error::plain_cause(&cause)))
            .ok();
        let listed = bytes
            .and_then(|bytes| json::parse(&text::decode(&bytes).text, &mut flaws))
            .and_then(|json| catalogue::read(&json));
        if listed.is_none() {
            notes.push(format!(
                "`{location}` is passed over: {}",
                flaws.first().map_or("it has no `plugins` list", String::as_str)
            ));
        }
        listed
    })
}

fn from_entry(entry: &Listed, tree: Option<&Rc<Tree>>, all: &[Listed]) -> Candidate {
    let spot = match (&entry.address, tree) {
        (Err(reason), _) => Spot::Nowhere(Error::refused(reason.clone())),
        (Ok(Address::Path(path)), None) => Spot::Nowhere(
            Error::refused(format!("its path `{path}` means nothing without the marketplace's folder"))
                .with_help("name the marketplace's repository instead of its file"),
        ),
        (Ok(Address::Path(path)), Some(tree)) => tree
            .folder(path)
            .map_or_else(Spot::Nowhere, |folder| Spot::Here(Rc::clone(tree), share_of(entry, &folder, all))),
        (Ok(_), _) => Spot::Elsewhere(entry.clone()),
    };
    let found = if let Spot::Here(_, cut) = &spot { describe(cut, String::new()) } else { Offer::default() };
    let promised = entry.skills.iter().map(|(name, description)| OfferedSkill {
        name: name.clone(),
        description: description.clone(),
        folder: None,
    });
    let offer = Offer {
        name: entry.id.clone(),
        description: entry.description.clone().or(found.description),
        version: found.version.or_else(|| entry.version.clone()),
        skills: found.skills.into_iter().chain(promised).collect(),
        remote: matches!(spot, Spot::Elsewhere(_)),
        refusal: if let Spot::Nowhere(failure) = &spot { Some(failure.message.clone()) } else { None },
    };
    Candidate { offer, is_entry: true, spot }
}

/// Entries that share a folder each get the skills that they list, and none of the others'.
pub(crate) fn share_of(entry: &Listed, folder: &Path, all: &[Listed]) -> Cut {
    let definition =
        if let Promised::MarketplacePlugin(json) = &entry.kind { Some(json.clone()) } else { None };
    let listed = definition.iter().flat_map(|json| manifest::from_json(json, "", &mut Vec::new()).skills);
    let own: Vec<PathBuf> = listed.map(|path| folder.join(path)).filter(|path| path.is_dir()).collect();
    let mut cut = Cut { definition, is_skill: entry.kind == Promised::FeedSkill, ..Cut::whole(folder) };
    let is_shared = || all.iter().any(|other| other.id != entry.id && other.address == entry.address);
    let is_root = entry.address == Ok(Address::Path(String::new()));
    if own.is_empty() || !(is_shared() || (is_root && layouts::primary_manifest(folder).is_none())) {
        return cut;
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
    cut.left_out = skills
        .chain(others)
        .filter(|path| !is_own(path))
        .chain(manifest::MARKETPLACES.map(|location| folder.join(location)))
        .collect();
    cut
}

fn describe(cut: &Cut, unnamed: String) -> Offer {
    let read_skill = |folder: &Path| {
        let content = layouts::skill_file(folder).and_then(|file| text::read(&file).ok()).unwrap_or_default();
        frontmatter::read(&content).0
    };
    let offered = |folder: &Path, name: Option<String>, description| OfferedSkill {
        name: name.unwrap_or_else(|| file_name(folder)),
        description,
        folder: Some(folder.to_owned()),
    };
    if cut.is_skill {
        let own = read_skill(&cut.folder);
        let name = own.name.unwrap_or(unnamed);
        let skills = vec![offered(&cut.folder, Some(name.clone()), own.description.clone())];
        return Offer {
            name,
            description: own.description,
            version: own.version,
            skills,
            ..Offer::default()
        };
    }
    if !cut.loose.is_empty() {
        let skills = cut
            .loose
            .iter()
            .map(|folder| (folder, read_skill(folder)))
            .map(|(folder, own)| offered(folder, own.name, own.description));
        return Offer { name: unnamed, skills: skills.collect(), ..Offer::default() };
    }
    let found = scan::as_bundle(&cut.folder, &file_name(&cut.folder), cut.definition.as_ref());
    let is_taken = |path: &Path| !cut.left_out.iter().any(|out| path.starts_with(out));
    let skills = found.skills.iter().filter(|skill| !skill.is_draft() && is_taken(&skill.path));
    let manifest = found.bundles.first().map(|bundle| bundle.manifest.clone()).unwrap_or_default();
    Offer {
        name: manifest.name.unwrap_or(unnamed),
        description: manifest.description,
        version: manifest.version,
        skills: skills
            .map(|skill| offered(&skill.path, Some(skill.name.clone()), skill.description.clone()))
            .collect(),
        ..Offer::default()
    }
}
