//! One plugin, lone skill or lone part of a source that has been fetched, but not yet copied or checked.

use std::rc::Rc;

pub(crate) use super::gather::copy::Extent;
use super::gather::copy::Request;
use super::link::Link;
use super::offers::{Offer, OfferedPart, is_called};
use super::paths::joined;
use super::progress::Progress;
use super::tree::Tree;
use crate::disk::layout::SKILLS;
use crate::error::{Error, Result};
use crate::library::choice::Choosable;
use crate::library::layouts::{self, SourcePart};
use crate::library::parts::item::PartKind;
use crate::library::provenance::Origin;

/// A lone part's entry is recorded as `ENTRY#commands/review`, with nothing in front if the source is no list.
/// A release that knows no parts then finds no such entry, rather than updating to the whole plugin.
const PART_MARK: char = '#';
/// A repository with more than this beside its skills is some other project that also has skills.
const OTHER_BYTES_LIMIT: u64 = 32 * 1024 * 1024;
/// A manifest says that all of it is the plugin, which is believed for longer.
const OTHER_BYTES_LIMIT_OF_PLUGIN: u64 = 200 * 1024 * 1024;
const OTHER_FILES_LIMIT: usize = 20_000;

#[derive(Clone)]
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) tree: Rc<Tree>,
    /// Its part of the tree.
    pub(crate) cut: SourcePart,
    /// What to record so that it can be fetched again.
    pub(crate) origin: Origin,
    pub(crate) expected: Expected,
    pub(crate) extent: Extent,
    /// The skills and parts in it that the user has named.
    pub(crate) named: Vec<String>,
    /// What the installed version has, if only some of it is installed and this is a later one.
    pub(crate) earlier: Vec<Choosable>,
    /// What its marketplace used to call it.
    pub(crate) former_names: Vec<String>,
    /// Things the user should know of how it was found.
    pub(crate) notes: Vec<String>,
}

/// What a list or an address says that a package will be.
#[derive(Clone, Default)]
pub(crate) struct Expected {
    pub(crate) has_manifest: bool,
    pub(crate) content_hash: Option<String>,
    pub(crate) sha256: Option<String>,
    pub(crate) commit: Option<String>,
}

impl Package {
    pub(super) fn new(tree: Rc<Tree>, cut: SourcePart) -> Self {
        let origin = Origin { commit: tree.commit.clone(), ..Origin::default() };
        let expected = Expected { commit: tree.expected_commit.clone(), ..Expected::default() };
        let (name, extent, named, earlier, former_names, notes) = Default::default();
        Self { name, tree, cut, origin, expected, extent, named, earlier, former_names, notes }
    }

    pub(super) fn linked(tree: Rc<Tree>, link: Link) -> Self {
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

    pub(crate) fn files<'a>(&'a self, progress: &'a Progress) -> Request<'a> {
        let Self { tree, cut, name, extent, named, earlier, .. } = self;
        Request { tree, cut, name, extent, named, earlier, progress }
    }

    /// What was installed as one skill stays one, also if there are other skills in its folder.
    pub(crate) fn kept_as_one_skill(mut self, is_skill: bool) -> Self {
        if is_skill && self.cut.own_skill.is_some() {
            self.cut = SourcePart { is_skill, ..SourcePart::whole(&self.cut.folder) };
        }
        self
    }

    /// Leaves the other files out, if they are too many to have been meant.
    pub(crate) fn without_bulk(mut self) -> Result<Self> {
        let (tree, cut) = (&self.tree, &self.cut);
        if cut.is_skill || !cut.only.is_empty() {
            return Ok(self);
        }
        let folder = tree.inside(&cut.folder);
        let apart = cut.loose.iter().chain(&cut.left_out).map(|path| tree.inside(path));
        let apart: std::collections::HashSet<String> = apart.chain([joined(&folder, SKILLS)]).collect();
        let is_plugin = cut.definition.is_some() || layouts::primary_manifest(&cut.folder).is_some();
        let limit = if is_plugin { OTHER_BYTES_LIMIT_OF_PLUGIN } else { OTHER_BYTES_LIMIT };
        let others = tree.files_below(&folder, OTHER_FILES_LIMIT, |path| apart.contains(path))?;
        if others.map_or(Ok(true), |files| tree.is_larger(&files, limit))? && !self.offer().skills.is_empty()
        {
            self.extent = Extent::EverySkillAndPart;
            self.notes.push(format!(
                "its other files are more than {} MiB or {OTHER_FILES_LIMIT} files, so only those that its skills and parts use are installed",
                limit >> 20
            ));
        }
        Ok(self)
    }

    fn offer(&self) -> Offer {
        Offer { name: self.name.clone(), ..Offer::of(&self.cut, String::new()) }
    }

    /// A package for each of these names, if all are those of parts that can do without their plugin.
    pub(crate) fn lone_parts(&self, names: &[String]) -> Result<Option<Vec<Self>>> {
        let (offer, mut parts) = (self.offer(), Vec::<Self>::new());
        for name in names {
            let is_skill =
                offer.skills.iter().any(|skill| is_called(&skill.name, skill.folder.as_deref(), name));
            let part = if is_skill { None } else { offer.part(name)? };
            let Some(lone) = part.and_then(|part| self.only(part)) else { return Ok(None) };
            parts.extend(parts.iter().all(|known| known.name != lone.name).then_some(lone));
        }
        Ok(Some(parts))
    }

    /// One of its parts, as a package of its own.
    fn only(&self, part: &OfferedPart) -> Option<Self> {
        let mut lone = Self { name: format!("{}/{}", self.name, part.id), ..self.clone() };
        let only = vec![part.file_and_place()?];
        lone.cut = SourcePart { only, is_part: true, ..SourcePart::whole(&self.cut.folder) };
        lone.origin.entry =
            Some(format!("{}{PART_MARK}{}", self.origin.entry.as_deref().unwrap_or_default(), part.id));
        Some(lone)
    }

    pub(super) fn only_recorded(&self, id: &str) -> Result<Self> {
        let lone = self.offer().parts.iter().find(|part| part.id == id).and_then(|part| self.only(part));
        lone.ok_or_else(|| Error::not_in_source(format!("`{}` no longer has `{id}`", self.name)))
    }
}

/// The plugin's entry and the part's id, if a recorded entry is that of a lone part.
pub(super) fn split_part(entry: &str) -> Option<(&str, &str)> {
    let mut splits = entry.match_indices(PART_MARK).map(|(at, _)| (&entry[..at], &entry[at + 1..]));
    splits.find(|(_, part)| PartKind::ALL.iter().any(|kind| part.starts_with(&format!("{}/", kind.folder()))))
}
