//! Takes one candidate out of its source: copies it, validates it, hashes it and checks what was promised.

use std::path::Path;
use std::rc::Rc;

use super::pristine;
use super::stages::Staged;
use crate::disk::layout::SKILL_FILE;
use crate::disk::layout::below;
use crate::disk::text;
use crate::error::{Error, ErrorCode, Result, plain_cause};
use crate::formats::catalogue::{Address, Listed, Promised};
use crate::formats::{servers, validity};
use crate::library::layouts::{self, Cut};
use crate::library::model::Inventory;
use crate::library::provenance::{Check, Origin, Provenance, Receipt};
use crate::library::{hash, scan};
use crate::sources::address::{Place, Source};
use crate::sources::fetch::tree::Tree;
use crate::sources::fetch::{Fetched, Fetcher, is_full_commit};
use crate::sources::offers::{self, Candidate, Shelf, Spot};

const CONTENT_HASH_LENGTH: usize = 12;

/// A hash that the user expects.
#[derive(Debug, Clone)]
pub(crate) struct Expected {
    of: &'static str,
    hash: String,
}

impl Expected {
    pub(crate) fn parse(typed: &str) -> Result<Self> {
        let hash = typed.trim().to_lowercase();
        let (prefix, digits) = hash.split_once(':').unwrap_or(("", &hash));
        let (of, hash) = match (prefix, digits.len()) {
            _ if !digits.chars().all(|digit| digit.is_ascii_hexdigit()) => ("", ""),
            ("", CONTENT_HASH_LENGTH) => ("contentHash", digits),
            ("tree1", 64) => ("treeHash", hash.as_str()),
            ("" | "sha256", 64) => ("sha256", digits),
            _ => ("", ""),
        };
        if of.is_empty() {
            return Err(Error::new(ErrorCode::InvalidInput, format!("`{typed}` is not a hash"))
                .with_help("give a tree hash (`tree1:` and 64 hex digits), a content hash (12), or an archive's SHA-256 (64)"));
        }
        Ok(Self { of, hash: hash.to_owned() })
    }

    /// It may be the hash of what is installed, or of the whole source that this was cut from.
    fn check(&self, staged: &Staged, tree: &Tree) -> Check {
        let of_source = |pick: fn(hash::Hashes) -> Option<String>| {
            hash::Hashes::of(&tree.root).ok().and_then(pick).filter(|hash| *hash == self.hash)
        };
        let own = |hash: Option<&String>, pick| {
            hash.filter(|hash| **hash == self.hash).cloned().or_else(|| of_source(pick)).or(hash.cloned())
        };
        let actual = match self.of {
            "treeHash" => own(Some(&staged.tree_hash), |hashes| Some(hashes.tree_hash)),
            "contentHash" => own(staged.content_hash.as_ref(), |hashes| hashes.content_hash),
            _ => tree.sha256.clone(),
        };
        promise(self.of, &self.hash, actual.as_deref())
    }
}

pub(crate) fn promise(of: &str, expected: &str, actual: Option<&str>) -> Check {
    Check { of: of.to_owned(), expected: expected.to_owned(), actual: actual.unwrap_or("none").to_owned() }
}

/// What the user asked of one candidate.
#[derive(Debug, Default)]
pub(crate) struct Wishes<'a> {
    pub(crate) skills: &'a [String],
    pub(crate) hash: Option<&'a Expected>,
}

pub(crate) fn shelf(fetcher: &mut Fetcher, source: &Source) -> Result<Shelf> {
    Shelf::of(source, &fetcher.fetch(source)?)
}

/// Copies the candidate to `to`, which must not exist.
pub(crate) fn prepare(
    fetcher: &mut Fetcher,
    shelf: &Shelf,
    candidate: &Candidate,
    wishes: &Wishes,
    to: &Path,
) -> Result<Staged> {
    let (tree, cut, entry) = match &candidate.spot {
        Spot::Nowhere(failure) => return Err(failure.clone()),
        Spot::Here(tree, cut) => (Rc::clone(tree), cut.clone(), None),
        Spot::Elsewhere(entry) => {
            let tree = follow(fetcher, &shelf.source, entry)?;
            let cut = offers::share_of(entry, &tree.root, &[]);
            (tree, cut, Some(entry))
        }
    };
    fetcher.progress.begin(format!("Checking {}", candidate.offer.name))?;
    let copied = tree.copy(
        &cut.folder,
        &cut.left_out,
        to,
        if cut.loose.is_empty() { "" } else { "skills/" },
        fetcher.progress,
    )?;
    validate(to, &cut, entry)?;
    let mut staged = Staged {
        name: candidate.offer.name.clone(),
        plugin_id: candidate.offer.name.clone(),
        is_skill: cut.is_skill,
        origin: Origin {
            location: shelf.source.to_string(),
            entry: candidate.is_entry.then(|| candidate.offer.name.clone()),
            fetched_from: entry.map(|_| tree.source.to_string()),
            commit: tree.commit.clone(),
        },
        content_hash: hash::content_hash(to)?,
        tree_hash: hash::of_listing(&copied.written.listing),
        definition: cut.definition,
        notes: copied.notes,
        files: copied.written.listing,
        ..Staged::default()
    };
    staged.checks = promises(&staged, &tree, entry);
    staged.checks.extend(wishes.hash.map(|expected| expected.check(&staged, &tree)));
    if !wishes.skills.is_empty() && !staged.is_skill {
        staged.chosen = Some(choose(
            &scan::as_bundle(to, "staged", staged.definition.as_ref()),
            to,
            &staged.plugin_id,
            wishes.skills,
        )?);
    }
    Ok(staged)
}

/// What the source of something installed holds now.
pub(crate) fn latest(
    fetcher: &mut Fetcher,
    shelves: &mut Shelves,
    own: &Provenance,
    to: &Path,
) -> Result<Staged> {
    let shelf = shelves.get(fetcher, &own.source.location)?;
    let staged = prepare(
        fetcher,
        shelf,
        shelf.origin_of(&own.plugin_id, own.source.entry.as_deref())?,
        &Wishes::default(),
        to,
    )?;
    let origin = Origin { location: own.source.location.clone(), ..staged.origin };
    Ok(Staged {
        plugin_id: own.plugin_id.clone(),
        origin,
        replaces: Some(own.installed_at.clone()),
        ..staged
    })
}

/// The very version that was installed: from the pristine copy, or else from its source at its commit.
pub(crate) fn recorded(
    fetcher: &mut Fetcher,
    receipt: &Receipt,
    is_skill: bool,
    to: &Path,
) -> Result<Staged> {
    let own = &receipt.provenance;
    let wanted = Exact {
        plugin_id: &own.plugin_id,
        source: &own.source,
        tree_hash: &own.tree_hash,
        definition: receipt.definition.as_ref(),
        is_skill,
    };
    Ok(Staged { replaces: Some(own.installed_at.clone()), is_repair: true, ..exact(fetcher, &wanted, to)? })
}

/// One version of one plugin or skill.
pub(crate) struct Exact<'a> {
    pub(crate) plugin_id: &'a str,
    pub(crate) source: &'a Origin,
    pub(crate) tree_hash: &'a str,
    pub(crate) definition: Option<&'a serde_json::Value>,
    pub(crate) is_skill: bool,
}

pub(crate) fn exact(fetcher: &mut Fetcher, own: &Exact, to: &Path) -> Result<Staged> {
    let is_skill = own.is_skill;
    let staged = match pristine::restore(fetcher.layout, own.tree_hash, to, fetcher.progress)? {
        Some(files) => Staged {
            is_skill,
            content_hash: hash::content_hash(to)?,
            tree_hash: hash::of_listing(&files),
            files,
            ..Staged::default()
        },
        None => {
            let commit = own.source.commit.as_deref();
            let source = Source::parse(
                own.source.fetched_from.as_ref().unwrap_or(&own.source.location),
                fetcher.host,
            )?
            .narrowed(commit, None)?;
            let mut shelf = shelf(fetcher, &source)?;
            if own.source.fetched_from.is_some()
                && let Fetched::Tree(tree) = fetcher.fetch(&source)?
            {
                let cut = Cut { is_skill, definition: own.definition.cloned(), ..Cut::whole(&tree.root) };
                shelf.candidates = vec![Candidate {
                    offer: offers::Offer::default(),
                    is_entry: false,
                    spot: Spot::Here(tree, cut),
                }];
            }
            let entry = own.source.entry.as_deref().filter(|_| own.source.fetched_from.is_none());
            prepare(fetcher, &shelf, shelf.origin_of(own.plugin_id, entry)?, &Wishes::default(), to)?
        }
    };
    Ok(Staged {
        plugin_id: own.plugin_id.to_owned(),
        origin: own.source.clone(),
        checks: vec![promise("treeHash", own.tree_hash, Some(&staged.tree_hash))],
        definition: own.definition.cloned(),
        ..staged
    })
}

/// Sources by their recorded location, each read once.
#[derive(Default)]
pub(crate) struct Shelves(std::collections::HashMap<String, Result<Shelf>>);

impl Shelves {
    pub(crate) fn get(&mut self, fetcher: &mut Fetcher, location: &str) -> Result<&Shelf> {
        let read = || Source::parse(location, fetcher.host).and_then(|source| shelf(fetcher, &source));
        self.0.entry(location.to_owned()).or_insert_with(read).as_ref().map_err(Clone::clone)
    }
}

/// Fetches what a list's entry points at.
fn follow(fetcher: &mut Fetcher, list: &Source, entry: &Listed) -> Result<Rc<Tree>> {
    let host = fetcher.host;
    let locate = |address: &str| {
        let source = if Path::new(address).is_absolute() {
            Source::parse(address, host)
        } else {
            Source::remote(address, host)
        }?;
        if source.is_local() && !list.is_local() {
            return Err(Error::refused(format!(
                "it points at `{source}` on this machine, which a list from elsewhere may not do"
            )));
        }
        Ok(source)
    };
    let fetched = match entry.address.clone().map_err(Error::refused)? {
        Address::Git { url, path, reference, sha } => {
            let source = locate(&url)?;
            let source = match &source.place {
                Place::Web(url) => Source { place: Place::Git(url.to_string()), ..source },
                _ => source,
            };
            let at = |reference: Option<&String>| {
                source.clone().narrowed(reference.map(String::as_str), path.as_deref())
            };
            match fetcher.fetch(&at(sha.as_ref().or(reference.as_ref()))?) {
                // What the repository has instead is then a mismatch to decide on.
                Err(failure) if sha.is_some() && failure.code == ErrorCode::NotInSource => {
                    fetcher.fetch(&at(reference.as_ref())?)
                }
                fetched => fetched,
            }
        }
        Address::Archive { url, .. } => {
            let source = locate(&url)?;
            if matches!(&source.place, Place::Web(url) if url.scheme() != "https" && !servers::is_loopback(url))
            {
                return Err(Error::refused(format!("its archive `{source}` is not served over HTTPS")));
            }
            fetcher.fetch(&source)
        }
        Address::Path(path) => Err(Error::not_in_source(format!("`{path}` is not there"))),
    };
    match fetched? {
        Fetched::Tree(tree) if tree.sha256.is_some() => tree.require_sound(|_| true).map(|()| tree),
        Fetched::Tree(tree) => Ok(tree),
        Fetched::Json(_) => Err(Error::refused("it points at another list, not at a plugin")),
    }
}

fn validate(root: &Path, cut: &Cut, entry: Option<&Listed>) -> Result<()> {
    let refuse = |reason: String| {
        Err(Error::refused(reason).with_help("nothing was installed; its author has to correct it"))
    };
    if cut.is_skill {
        return match layouts::skill_file(root).map(|file| text::read(&file)) {
            None => refuse(format!("it is listed as a skill, but has no {SKILL_FILE}")),
            Some(Err(cause)) => refuse(format!("its {SKILL_FILE} cannot be read: {}", plain_cause(&cause))),
            Some(Ok(_)) => Ok(()),
        };
    }
    if let Some(location) = layouts::primary_manifest(root) {
        let checked = text::read(&root.join(location))
            .map_err(|cause| plain_cause(&cause))
            .and_then(|content| validity::check_manifest(&content, false));
        return checked.or_else(|reason| refuse(format!("its manifest `{location}` is invalid: {reason}")));
    }
    if entry.is_some_and(|entry| entry.kind == Promised::FeedPlugin) {
        return refuse("it is listed as a plugin, but has no manifest (`plugin.json`)".to_owned());
    }
    // A marketplace's entry may stand in for the manifest, if there is anything for it to describe.
    let Some(definition) = &cut.definition else { return Ok(()) };
    let declares = crate::formats::catalogue::COMPONENTS.iter().any(|key| definition.get(key).is_some());
    let holds = ["skills", "commands", "agents", "hooks", "output-styles", ".mcp.json", ".lsp.json"]
        .iter()
        .any(|part| root.join(part).exists());
    if declares || holds || layouts::skill_file(root).is_some() {
        Ok(())
    } else {
        refuse("it is listed as a plugin, but has no manifest and nothing for an agent to load".to_owned())
    }
}

fn promises(staged: &Staged, tree: &Tree, entry: Option<&Listed>) -> Vec<Check> {
    let (mut commit, mut checks) =
        (tree.source.reference.clone().filter(|reference| is_full_commit(reference)), Vec::new());
    checks.extend(
        entry
            .and_then(|entry| entry.content_hash.as_ref())
            .map(|hash| promise("contentHash", hash, staged.content_hash.as_deref())),
    );
    match entry.map(|entry| &entry.address) {
        Some(Ok(Address::Archive { sha256: Some(hash), .. })) => {
            checks.push(promise("sha256", hash.trim_start_matches("sha256:"), tree.sha256.as_deref()))
        }
        Some(Ok(Address::Git { sha: Some(sha), .. })) => commit = Some(sha.clone()),
        _ => {}
    }
    checks.extend(commit.map(|commit| promise("commit", &commit, tree.commit.as_deref())));
    checks
}

/// The folders of the skills with these names.
fn choose(found: &Inventory, root: &Path, plugin: &str, names: &[String]) -> Result<Vec<String>> {
    let mut chosen = Vec::new();
    for name in names {
        let skills = found
            .skills
            .iter()
            .filter(|skill| !skill.is_draft() && offers::is_called(&skill.name, Some(&skill.path), name));
        let before = chosen.len();
        chosen.extend(skills.map(|skill| below(root, &skill.path)));
        if chosen.len() == before {
            let known = found.skills.iter().map(|skill| (skill.name.as_str(), skill.name.as_str()));
            return Err(Error::not_in_source(format!("`{plugin}` has no skill named `{name}`"))
                .suggesting(name, known));
        }
    }
    Ok(chosen)
}
