//! The way from a source to the files of one plugin: fetch it, list it, and follow the entry that is wanted.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::address::Source;
use super::contents::{Candidate, Contents, Files};
use super::context::FetchContext;
use super::link::Link;
use super::package::{Package, split_part};
use super::part_file::PartFile;
use super::progress::Progress;
use super::tree::{Fetched, Tree};
use super::{KINDS, kind_of, moved, name, narrow, parse, parse_remote};
use crate::disk::layout::{Layout, SKILL_FILE};
use crate::error::{Error, ErrorCode, Result};
use crate::library::layouts::SourcePart;
use crate::library::provenance::{Origin, Provenance};
use crate::platform::Host;

/// Fetches into one scratch folder, and fetches each source once however often it is asked for.
pub(crate) struct Fetcher<'a> {
    pub(crate) context: FetchContext<'a>,
    fetched: HashMap<String, Result<Fetched>>,
    /// By recorded location.
    listed: HashMap<String, Result<Rc<Contents>>>,
}

/// One version of one plugin or skill, as an install or a project's lock has recorded it.
pub(crate) struct RecordedVersion<'a> {
    pub(crate) plugin_id: &'a str,
    pub(crate) origin: &'a Origin,
    /// What a marketplace's entry said of the whole plugin.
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
                let submodules = tree.notes_on_submodules(|_| contents.candidates.is_empty());
                contents.notes.extend(submodules.into_iter().map(|(note, _)| note));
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
        package.former_names = contents.former_names(candidate);
        package.origin.location = contents.source.to_string();
        package.origin.entry = candidate.is_entry.then(|| candidate.offer.name.clone());
        Ok(package)
    }

    /// What the source of something installed has for it now, wherever in the source that is.
    pub(crate) fn latest(&mut self, installed: &Provenance, is_skill: bool) -> Result<Package> {
        let Origin { location, entry, .. } = &installed.source;
        let source = parse(location, self.context.host)?;
        let in_place = self.latest_at(&source, installed, is_skill).map(|mut package| {
            package.origin.location.clone_from(location);
            package
        });
        let is_gone = in_place.as_ref().is_err_and(|failure| failure.code == ErrorCode::NotInSource);
        if !is_gone || entry.is_some() || (source.path.is_empty() && !is_skill) {
            return in_place;
        }
        let whole = Source { path: String::new(), ..source.clone() };
        let Ok(Fetched::Tree(tree)) = self.fetch(&whole) else { return in_place };
        let Some(path) = moved::find(&tree.root, &source.path, &installed.plugin_id, is_skill) else {
            return in_place;
        };
        self.latest_at(&Source { path, ..whole }, installed, is_skill).or(in_place)
    }

    fn latest_at(&mut self, source: &Source, installed: &Provenance, is_skill: bool) -> Result<Package> {
        let (plugin_id, entry) = (&installed.plugin_id, installed.source.entry.as_deref());
        // A lone part always has an entry. Without one, the file was installed as a skill, and stays one.
        let contents = match entry.is_none() && PartFile::named_by(source).is_some() {
            true => Rc::new(self.list(&Source { holds_no_part: true, ..source.clone() })?),
            false => self.list_recorded(&source.to_string())?,
        };
        let package = self.resolve_recorded(&contents, plugin_id, entry)?.kept_as_one_skill(is_skill);
        if is_skill && !package.cut.is_skill {
            return Err(Error::not_in_source(format!("`{source}` is no longer the skill `{plugin_id}`")));
        }
        Ok(package)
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
            let package = Package { name: version.plugin_id.to_owned(), ..Package::new(tree, cut) };
            return match entry.as_deref().and_then(split_part) {
                Some((plugin, part)) => Package { name: plugin.to_owned(), ..package }.only_recorded(part),
                None => Ok(package),
            };
        }
        let entry = entry.as_deref().filter(|_| fetched_from.is_none());
        Ok(self.resolve_recorded(&contents, version.plugin_id, entry)?.kept_as_one_skill(version.is_skill))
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
        source.require_reachable_from(list)?;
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
            Fetched::Json(_) | Fetched::Index(_) => {
                Err(Error::refused("it points to another marketplace or feed, not to a plugin"))
            }
        }
    }
}
