//! What a source has to install, and which of it the user means.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::address::Source;
use super::link::Link;
use super::offers::{Offer, OfferedPart, is_called};
use super::part_file::PartFile;
use super::stray_parts;
use super::tree::Tree;
use crate::disk::layout::{below, file_name, slashed};
use crate::error::{Error, ErrorCode, Result};
use crate::library::layouts::SourcePart;

/// Everything that a source has to install.
#[derive(Debug)]
pub(crate) struct Contents {
    pub(crate) source: Source,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) notes: Vec<String>,
    /// The new name of each entry that a marketplace has renamed.
    pub(super) renames: HashMap<String, String>,
    /// The name for a plugin that declares none and is the whole source.
    default_name: String,
    /// The position of the first candidate of each name.
    positions: OnceCell<HashMap<String, usize>>,
    /// What was fetched, if it may hold parts that belong to no candidate.
    tree: Option<Rc<Tree>>,
    /// Those parts. They serve the repository's own authors, so they are not offered, but can be named.
    strays: OnceCell<Option<Candidate>>,
}

/// One plugin or lone skill that could be installed.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub(crate) offer: Offer,
    /// False for the one that is the source itself.
    pub(super) is_entry: bool,
    pub(super) files: Files,
}

/// Where a candidate's files are.
#[derive(Debug, Clone)]
pub(super) enum Files {
    /// They are a part of what was fetched.
    Fetched(Rc<Tree>, SourcePart),
    /// They are in another source, which is fetched only if the candidate is chosen.
    Linked(Box<Link>),
    Unavailable(Error),
}

/// A candidate, and the skills and parts that were named in it. An empty list means all.
pub(crate) type Selection<'a> = (&'a Candidate, Vec<String>);

impl Candidate {
    /// An entry of a list.
    pub(super) fn entry(offer: Offer, files: Files) -> Self {
        let refusal =
            if let Files::Unavailable(failure) = &files { Some(failure.message.clone()) } else { None };
        Self {
            offer: Offer { remote: matches!(files, Files::Linked(_)), refusal, ..offer },
            is_entry: true,
            files,
        }
    }

    /// The folder of one of its skills, from the source's root, if its files have been fetched.
    pub(crate) fn path_of_skill(&self, name: &str) -> Option<String> {
        let Files::Fetched(tree, _) = &self.files else { return None };
        let folder = self.offer.skills.iter().find(|skill| skill.name == name)?.folder.as_ref()?;
        Some(below(&tree.root, folder))
    }
}

impl Contents {
    pub(super) fn new(source: Source, default_name: String) -> Self {
        let (positions, strays) = (OnceCell::new(), OnceCell::new());
        Self {
            source,
            candidates: Vec::new(),
            notes: Vec::new(),
            renames: HashMap::new(),
            default_name,
            positions,
            tree: None,
            strays,
        }
    }

    /// For a source that is one file, which lies at the root of `tree`.
    pub(super) fn of_file(source: Source, tree: Rc<Tree>, file: &PartFile) -> Result<Self> {
        let path = tree.root.join(&file.name);
        tree.fetch(&Vec::from_iter(tree.resolve(&tree.inside(&path))?))?;
        if !path.is_file() {
            return Err(
                Error::not_in_source(format!("`{source}` does not exist")).with_help("check the path")
            );
        }
        let part = OfferedPart::of_file(&path, &file.place()).map_err(|reason| {
            Error::refused(format!("`{source}` is no usable {}: {reason}", file.kind.noun()))
        })?;
        let cut =
            SourcePart { only: vec![(path, file.place())], is_part: true, ..SourcePart::whole(&tree.root) };
        let offer = Offer {
            name: part.id.clone(),
            description: part.description.clone(),
            parts: vec![part],
            ..Offer::default()
        };
        let mut contents = Self::new(source, String::new());
        contents.candidates.push(Candidate::entry(offer, Files::Fetched(tree, cut)));
        Ok(contents)
    }

    /// Commands, subagents and rules outside any plugin are offered only where there is nothing else.
    pub(super) fn add_stray_parts(&mut self, tree: &Rc<Tree>) -> Result<()> {
        self.tree = Some(Rc::clone(tree));
        if !self.candidates.is_empty() {
            return Ok(());
        }
        let cut = stray_parts::at_top(&tree.root).or_else(|| stray_parts::anywhere(&tree.root));
        self.add_unlisted(tree, Vec::from_iter(cut))
    }

    fn strays(&self) -> Option<&Candidate> {
        let find = || {
            let tree = self.tree.as_ref()?;
            let cut = stray_parts::anywhere(&tree.root)?;
            let offer = Offer::of(&cut, self.default_name.clone());
            Some(Candidate { offer, is_entry: false, files: Files::Fetched(Rc::clone(tree), cut) })
        };
        self.strays.get_or_init(find).as_ref()
    }

    /// Adds parts of a tree that no list describes. They are named after their manifests or folders.
    pub(super) fn add_unlisted(&mut self, tree: &Rc<Tree>, cuts: Vec<SourcePart>) -> Result<()> {
        // Only a list lets a flaw in an archive be put down to one entry.
        if self.candidates.is_empty() && tree.sha256.is_some() {
            tree.require_no_flaws(|_| true)?;
        }
        let mut names: HashSet<String> =
            self.candidates.iter().map(|known| known.offer.name.clone()).collect();
        for cut in cuts {
            let is_entry = cut.folder != tree.root && cut.loose.is_empty();
            let default_name = if is_entry {
                file_name(&cut.folder)
            } else {
                tree.wrapper.as_ref().filter(|_| cut.is_skill).unwrap_or(&self.default_name).clone()
            };
            let mut offer = Offer::of(&cut, default_name);
            if !is_entry {
                // A marketplace often lists its own repository by address. The files at hand are the ones meant.
                self.candidates.retain(|known| known.offer.name != offer.name || !known.offer.remote);
            } else if names.contains(&offer.name) {
                offer.name = slashed(cut.folder.strip_prefix(&tree.root).unwrap_or(&cut.folder));
            }
            names.insert(offer.name.clone());
            self.candidates.push(Candidate { offer, is_entry, files: Files::Fetched(Rc::clone(tree), cut) });
        }
        Ok(())
    }

    /// Each name is an entry, `entry/skill` or `entry/part`, or a skill or part that only one entry has.
    pub(crate) fn select(&self, names: &[String]) -> Result<Vec<Selection<'_>>> {
        let (mut selected, mut positions) = (Vec::<Selection>::new(), HashMap::new());
        for name in names {
            let (candidate, skill) = self.find(name)?;
            let position = *positions.entry(std::ptr::from_ref(candidate)).or_insert(selected.len());
            match (selected.get_mut(position), skill) {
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
        // An entry may have been renamed more than once.
        let names = std::iter::successors(Some(name), |name| self.renames.get(*name).map(String::as_str));
        self.candidates.get(*names.take(self.renames.len() + 1).find_map(|name| positions.get(name))?)
    }

    pub(super) fn former_names(&self, candidate: &Candidate) -> Vec<String> {
        let leads_to_it = |name: &&String| self.named(name).is_some_and(|it| std::ptr::eq(it, candidate));
        self.renames.keys().filter(leads_to_it).cloned().collect()
    }

    fn find(&self, typed: &str) -> Result<(&Candidate, Option<String>)> {
        let named = |name: &str| {
            let ignoring_case =
                || self.candidates.iter().find(|candidate| candidate.offer.name.eq_ignore_ascii_case(name));
            self.named(name).or_else(ignoring_case)
        };
        if let Some(candidate) = named(typed) {
            // The skill at the top of such a source mostly has the name of the whole.
            let is_top_skill =
                matches!(&candidate.files, Files::Fetched(_, cut) if cut.own_skill.as_deref() == Some(typed));
            return Ok((candidate, is_top_skill.then(|| typed.to_owned())));
        }
        let mut splits = typed.match_indices(['/', ':']).map(|(at, _)| (&typed[..at], &typed[at + 1..]));
        if let Some((candidate, skill)) = splits.find_map(|(entry, skill)| Some((named(entry)?, skill))) {
            return Ok((candidate, Some(skill.to_owned())));
        }
        let as_short_id = |candidate: &Candidate| candidate.offer.name.rsplit('/').next() == Some(typed);
        let has_skill = |candidate: &Candidate| {
            candidate.offer.skills.iter().any(|skill| is_called(&skill.name, skill.folder.as_deref(), typed))
        };
        let mut matching: Vec<&Candidate> =
            self.candidates.iter().filter(|candidate| as_short_id(candidate)).collect();
        let skill = matching.is_empty().then(|| typed.to_owned());
        if skill.is_some() {
            matching.extend(self.candidates.iter().filter(|candidate| has_skill(candidate)));
        }
        match matching[..] {
            [only] => Ok((only, skill)),
            [] if let Some((candidate, part)) = self.find_part(typed)? => {
                Ok((candidate, Some(part.id.clone())))
            }
            [] => {
                let offers = self.candidates.iter().map(|candidate| &candidate.offer);
                let known = offers.flat_map(|offer| {
                    let parts = offer.parts.iter().map(|part| &part.name);
                    offer.skills.iter().map(|skill| &skill.name).chain([&offer.name]).chain(parts)
                });
                Err(Error::not_in_source(format!("`{}` has no plugin or skill named `{typed}`", self.source))
                    .suggesting(typed, known.map(|name| (name.as_str(), name.as_str()))))
            }
            _ => {
                let below = skill.map(|skill| format!("/{skill}")).unwrap_or_default();
                let full: Vec<String> =
                    matching.iter().map(|candidate| format!("`{}{below}`", candidate.offer.name)).collect();
                Err(Error::new(ErrorCode::Ambiguous, format!("`{typed}` is in {} plugins", full.len()))
                    .with_help(format!("select one of {}", full.join(", "))))
            }
        }
    }

    fn find_part(&self, typed: &str) -> Result<Option<(&Candidate, &OfferedPart)>> {
        let mut matching = Vec::new();
        for candidate in &self.candidates {
            let called = candidate.offer.parts.iter().filter(|part| part.is_called(typed));
            matching.extend(called.map(|part| (candidate, part)));
        }
        match &matching[..] {
            [] => match self.strays() {
                Some(strays) => Ok(strays.offer.part(typed)?.map(|part| (strays, part))),
                None => Ok(None),
            },
            [only] => Ok(Some(*only)),
            several => {
                let full =
                    several.iter().map(|(candidate, part)| format!("`{}/{}`", candidate.offer.name, part.id));
                Err(Error::new(ErrorCode::Ambiguous, format!("`{typed}` matches {} parts", several.len()))
                    .with_help(format!("select one of {}", Vec::from_iter(full).join(", "))))
            }
        }
    }

    /// The candidate that a lone part came from, if it was not an entry of a list.
    pub(super) fn origin_of_part(&self, id: &str) -> Result<&Candidate> {
        let has_it = |candidate: &&Candidate| candidate.offer.parts.iter().any(|part| part.id == id);
        let itself = self.candidates.iter().filter(|candidate| !candidate.is_entry).find(has_it);
        itself
            .or_else(|| self.strays().filter(has_it))
            .ok_or_else(|| Error::not_in_source(format!("`{}` no longer has `{id}`", self.source)))
    }

    /// The candidate that something installed came from.
    pub(super) fn origin_of(&self, plugin_id: &str, entry: Option<&str>) -> Result<&Candidate> {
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
