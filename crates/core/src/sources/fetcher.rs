//! The way from a source to the files of one plugin: fetch it, list it, and follow the entry that is wanted.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::address::Source;
use super::contents::{Candidate, Contents, Files, is_called};
use super::context::FetchContext;
use super::link::Link;
use super::offers::{Offer, OfferedPart};
use super::part_file::PartFile;
use super::progress::Progress;
use super::tree::{Fetched, Tree};
use super::{KINDS, kind_of, name, narrow, parse, parse_remote};
use crate::disk::layout::{Layout, SKILL_FILE};
use crate::error::{Error, ErrorCode, Result};
use crate::library::layouts::SourcePart;
use crate::library::parts::item::PartKind;
use crate::library::provenance::{Origin, Provenance};
use crate::platform::Host;

/// A lone part's entry is recorded as `ENTRY#commands/review`, with nothing in front if the source is no list.
/// A release that knows no parts then finds no such entry, rather than updating to the whole plugin.
const PART_MARK: char = '#';

/// Fetches into one scratch folder, and fetches each source once however often it is asked for.
pub(crate) struct Fetcher<'a> {
    pub(crate) context: FetchContext<'a>,
    fetched: HashMap<String, Result<Fetched>>,
    /// By recorded location.
    listed: HashMap<String, Result<Rc<Contents>>>,
}

/// One plugin, lone skill or lone part whose files have been fetched, but not yet copied or checked.
#[derive(Clone)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) tree: Rc<Tree>,
    /// Its part of the tree.
    pub(crate) cut: SourcePart,
    /// What to record so that it can be fetched again.
    pub(crate) origin: Origin,
    pub(crate) expected: Expected,
}

/// What a list or an address says that a package will be.
#[derive(Clone, Default)]
pub(crate) struct Expected {
    pub(crate) has_manifest: bool,
    pub(crate) content_hash: Option<String>,
    pub(crate) sha256: Option<String>,
    pub(crate) commit: Option<String>,
}

/// One version of one plugin or skill, as an install or a project's lock has recorded it.
pub(crate) struct RecordedVersion<'a> {
    pub(crate) plugin_id: &'a str,
    pub(crate) origin: &'a Origin,
    pub(crate) tree_hash: &'a str,
    pub(crate) definition: Option<&'a Value>,
    pub(crate) is_skill: bool,
}

impl<'a> Fetcher<'a> {
    pub(crate) fn new(host: &'a Host, layout: &'a Layout, progress: &'a Progress, scratch: PathBuf) -> Self {
        let context = FetchContext::new(host, layout, progress, scratch);
        Self { context, fetched: HashMap::new(), listed: HashMap::new() }
    }

    /// What a source has to install. It is an error if it has nothing.
    pub(crate) fn list(&mut self, source: &Source) -> Result<Contents> {
        if let Some(file) = PartFile::named_by(source) {
            return self.list_file(source, &file);
        }
        let fetched = self.fetch(source)?;
        let source = if let Fetched::Tree(tree) = &fetched { &tree.source } else { source };
        let mut contents = Contents::new(source.clone(), name(source)?);
        for kind in KINDS {
            if !kind.list(&fetched, &mut contents)? {
                continue;
            }
            if let Fetched::Tree(tree) = &fetched {
                contents.add_stray_parts(tree)?;
            }
            if contents.candidates.is_empty() {
                let causes: String = contents.notes.iter().map(|note| format!("; {note}")).collect();
                return Err(Error::not_in_source(format!(
                    "`{source}` contains no plugin and no {SKILL_FILE}{causes}"
                )));
            }
            return Ok(contents);
        }
        Err(Error::refused(format!("`{source}` is JSON, but neither a marketplace nor a feed")))
    }

    /// A file in a repository or archive is fetched with its folder.
    fn list_file(&mut self, source: &Source, file: &PartFile) -> Result<Contents> {
        let folder = source.path.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        let Fetched::Tree(tree) = self.fetch(&Source { path: folder, ..source.clone() })? else {
            return Err(source.not_installable());
        };
        let meant =
            if source.path.is_empty() { source.clone() } else { tree.source.clone().join(&file.name)? };
        Contents::of_file(meant, tree, file)
    }

    /// Like `list`, for a location that was recorded. Many installed plugins share one, so it is read once.
    pub(crate) fn list_recorded(&mut self, location: &str) -> Result<Rc<Contents>> {
        if let Some(known) = self.listed.get(location) {
            return known.clone();
        }
        let contents = parse(location, self.context.host).and_then(|source| self.list(&source)).map(Rc::new);
        self.listed.insert(location.to_owned(), contents.clone());
        contents
    }

    /// Gets the files of one of a source's candidates.
    pub(crate) fn resolve(&mut self, contents: &Contents, candidate: &Candidate) -> Result<Package> {
        let mut package = match &candidate.files {
            Files::Unavailable(failure) => return Err(failure.clone()),
            Files::Fetched(tree, cut) => Package::new(Rc::clone(tree), cut.clone()),
            Files::Linked(link) => Package::linked(self.follow(&contents.source, link)?, Link::clone(link)),
        };
        package.name.clone_from(&candidate.offer.name);
        package.origin.location = contents.source.to_string();
        package.origin.entry = candidate.is_entry.then(|| candidate.offer.name.clone());
        Ok(package)
    }

    /// What to install of a candidate in which these skills and parts were named, and the skills among them.
    /// Parts come alone, unless a skill brings their whole plugin anyway.
    pub(crate) fn select(
        &mut self,
        contents: &Contents,
        candidate: &Candidate,
        names: &[String],
    ) -> Result<(Vec<Package>, Vec<String>)> {
        let package = self.resolve(contents, candidate)?;
        if names.is_empty() || package.cut.is_skill || package.cut.is_part {
            return Ok((vec![package], Vec::new()));
        }
        let offer = package.offer();
        let (mut parts, mut skills) = (Vec::<&OfferedPart>::new(), Vec::new());
        for name in names {
            let is_skill =
                offer.skills.iter().any(|skill| is_called(&skill.name, skill.folder.as_deref(), name));
            match if is_skill { None } else { offer.part(name)? } {
                Some(part) if parts.contains(&part) => {}
                Some(part) => parts.push(part),
                None => skills.push(name.clone()),
            }
        }
        if !skills.is_empty() {
            return Ok((vec![package], skills));
        }
        Ok((parts.into_iter().map(|part| package.only(part)).collect::<Result<_>>()?, skills))
    }

    /// What the source of something installed has for it now.
    pub(crate) fn latest(&mut self, installed: &Provenance) -> Result<Package> {
        let Origin { location, entry, .. } = &installed.source;
        let source = parse(location, self.context.host)?;
        // A lone part always has an entry. Without one, the file was installed as a skill, and stays one.
        let contents = match entry.is_none() && PartFile::named_by(&source).is_some() {
            true => Rc::new(self.list(&Source { holds_no_part: true, ..source })?),
            false => self.list_recorded(location)?,
        };
        self.resolve_recorded(&contents, &installed.plugin_id, installed.source.entry.as_deref())
    }

    fn resolve_recorded(
        &mut self,
        contents: &Contents,
        plugin_id: &str,
        entry: Option<&str>,
    ) -> Result<Package> {
        let Some((plugin, part)) = entry.and_then(split_part) else {
            return self.resolve(contents, contents.origin_of(plugin_id, entry)?);
        };
        let candidate = match plugin {
            "" => contents.origin_of_part(part)?,
            _ => contents.origin_of(plugin, Some(plugin))?,
        };
        self.resolve(contents, candidate)?.only_recorded(part)
    }

    /// Fetches a version again, at its commit if it has one. The caller must compare its hash.
    pub(crate) fn recorded(&mut self, version: &RecordedVersion) -> Result<Package> {
        let Origin { location, entry, fetched_from, commit } = version.origin;
        let source = parse(fetched_from.as_ref().unwrap_or(location), self.context.host)?;
        let source = narrow(source, commit.as_deref(), None)?;
        let source =
            Source { holds_no_part: entry.is_none() && PartFile::named_by(&source).is_some(), ..source };
        let contents = self.list(&source)?;
        // The list may have changed since, so an entry's files are taken from where it led at the time.
        if fetched_from.is_some()
            && let Fetched::Tree(tree) = self.fetch(&source)?
        {
            let (is_skill, definition) = (version.is_skill, version.definition.cloned());
            let cut = SourcePart { is_skill, definition, ..SourcePart::whole(&tree.root) };
            let package = Package::new(tree, cut);
            return match entry.as_deref().and_then(split_part) {
                Some((plugin, part)) => Package { name: plugin.to_owned(), ..package }.only_recorded(part),
                None => Ok(package),
            };
        }
        let entry = entry.as_deref().filter(|_| fetched_from.is_none());
        self.resolve_recorded(&contents, version.plugin_id, entry)
    }

    fn fetch(&mut self, source: &Source) -> Result<Fetched> {
        let key = source.to_string();
        if let Some(known) = self.fetched.get(&key) {
            return known.clone();
        }
        self.context.progress.begin(format!("Fetching {source}"))?;
        let fetched = kind_of(source)?.fetch(source, &mut self.context);
        self.fetched.insert(key, fetched.clone());
        fetched
    }

    /// Fetches what an entry of `list` points at.
    fn follow(&mut self, list: &Source, link: &Link) -> Result<Rc<Tree>> {
        let parse = if Path::new(&link.address).is_absolute() { parse } else { parse_remote };
        let source = parse(&link.address, self.context.host)?;
        if source.is_local() && !list.is_local() {
            return Err(Error::refused(format!(
                "it points to `{source}` on this machine, which a remote marketplace or feed may not do"
            )));
        }
        let source = kind_of(&source)?.linked(source, link)?;
        let at = |reference: Option<&str>| narrow(source.clone(), reference, link.path.as_deref());
        let (commit, reference) = (link.commit.as_deref(), link.reference.as_deref());
        let fetched = match self.fetch(&at(commit.or(reference))?) {
            // What the repository has instead of that commit is then a mismatch to decide on.
            Err(failure) if commit.is_some() && failure.code == ErrorCode::NotInSource => {
                self.fetch(&at(reference)?)
            }
            fetched => fetched,
        };
        match fetched? {
            Fetched::Tree(tree) if tree.sha256.is_some() => tree.require_no_flaws(|_| true).map(|()| tree),
            Fetched::Tree(tree) => Ok(tree),
            Fetched::Json(_) => {
                Err(Error::refused("it points to another marketplace or feed, not to a plugin"))
            }
        }
    }
}

impl Package {
    fn new(tree: Rc<Tree>, cut: SourcePart) -> Self {
        let origin = Origin { commit: tree.commit.clone(), ..Origin::default() };
        let expected = Expected { commit: tree.expected_commit.clone(), ..Expected::default() };
        Self { name: String::new(), tree, cut, origin, expected }
    }

    fn offer(&self) -> Offer {
        Offer { name: self.name.clone(), ..Offer::of(&self.cut, String::new()) }
    }

    /// One of its parts, as a package of its own.
    fn only(&self, part: &OfferedPart) -> Result<Self> {
        let name = format!("{}/{}", self.name, part.id);
        let file = part.file_and_place().ok_or_else(|| {
            let noun = part.kind.noun();
            Error::refused(format!(
                "the {noun} `{name}` has no file of its own, so it comes only with its plugin"
            ))
            .with_help(format!("select `{}`, and then disable the parts that you do not want", self.name))
        })?;
        let mut lone = Self { name, ..self.clone() };
        lone.cut = SourcePart { only: vec![file], is_part: true, ..SourcePart::whole(&self.cut.folder) };
        lone.origin.entry =
            Some(format!("{}{PART_MARK}{}", self.origin.entry.as_deref().unwrap_or_default(), part.id));
        Ok(lone)
    }

    fn only_recorded(&self, id: &str) -> Result<Self> {
        match self.offer().parts.iter().find(|part| part.id == id) {
            Some(part) => self.only(part),
            None => Err(Error::not_in_source(format!("`{}` no longer has `{id}`", self.name))),
        }
    }

    fn linked(tree: Rc<Tree>, link: Link) -> Self {
        let cut = SourcePart {
            is_skill: link.is_skill,
            definition: link.definition,
            ..SourcePart::whole(&tree.root)
        };
        let mut package = Self::new(tree, cut);
        package.origin.fetched_from = Some(package.tree.source.to_string());
        package.expected = Expected {
            has_manifest: link.needs_manifest,
            content_hash: link.content_hash,
            sha256: link.sha256.map(|hash| hash.trim_start_matches("sha256:").to_owned()),
            commit: link.commit.or(package.expected.commit),
        };
        package
    }
}

/// The plugin's entry and the part's id, if a recorded entry is that of a lone part.
fn split_part(entry: &str) -> Option<(&str, &str)> {
    let mut splits = entry.match_indices(PART_MARK).map(|(at, _)| (&entry[..at], &entry[at + 1..]));
    splits.find(|(_, part)| PartKind::ALL.iter().any(|kind| part.starts_with(&format!("{}/", kind.folder()))))
}
