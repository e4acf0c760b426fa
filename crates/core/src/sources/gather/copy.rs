//! Copies a plugin, or what was chosen of it, together with what it needs from elsewhere in its source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use super::declarations::Declarations;
use super::needed::Needed;
use super::picks::Picks;
use super::places::{Places, Route};
use super::walk::{Item, Walk};
use crate::disk::file_cache::FileCache;
use crate::disk::layout::SKILLS;
use crate::disk::read;
use crate::error::{Error, ErrorCode, Result};
use crate::library::choice::{Choice, Choosable};
use crate::library::hash::{self, Listing};
use crate::library::layouts::SourcePart;
use crate::sources::links;
use crate::sources::paths::{Kind, parent, rest_of};
use crate::sources::progress::Progress;
use crate::sources::sink::Sink;
use crate::sources::tree::Tree;
use crate::words::{counted, listed};

/// How much of a plugin is taken.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Extent {
    #[default]
    Whole,
    /// Its folder just as it is, with nothing brought along. Release 0.1.0 took everything so, and its
    /// locks hold the hashes of that.
    Literal,
    /// The skills and parts with these ids, and those that are named.
    Only(BTreeSet<String>),
    /// Every skill and part, and of its other files only what they need.
    EverySkillAndPart,
}

impl Extent {
    /// The same again, in any version.
    pub(crate) fn of(choice: Option<&Choice>) -> Self {
        match choice {
            None => Self::Whole,
            Some(choice) if choice.takes_all => Self::EverySkillAndPart,
            Some(choice) => Self::Only(choice.chosen()),
        }
    }
}

/// What was copied, and what the user should know of it.
#[derive(Default)]
pub(crate) struct Copied {
    pub(crate) files: Listing,
    /// The tree hash that it would have, if links had to be copied.
    pub(crate) hash_with_links: Option<String>,
    pub(crate) cache: FileCache,
    pub(crate) notes: Vec<String>,
    /// What a marketplace's entry says of the part that was taken.
    pub(crate) definition: Option<Value>,
    pub(crate) choice: Option<Choice>,
    /// The folders of the skills that were named, if anything was.
    pub(crate) asked: Option<Vec<String>>,
    /// Whether it is the plugin's folder, no more and no less.
    pub(crate) is_literal: bool,
    /// Whether a submodule or a large file could not be fetched.
    pub(crate) is_incomplete: bool,
}

pub(crate) struct Request<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) cut: &'a SourcePart,
    pub(crate) name: &'a str,
    pub(crate) extent: &'a Extent,
    /// The skills and parts that the user has named.
    pub(crate) named: &'a [String],
    /// What the installed version has, if this is a later one.
    pub(crate) earlier: &'a [Choosable],
    pub(crate) progress: &'a Progress,
}

impl Request<'_> {
    pub(crate) fn copy(&self, to: &Path) -> Result<Copied> {
        let Self { tree, cut, .. } = *self;
        let (places, is_literal) = (Places::of(tree, cut), *self.extent == Extent::Literal);
        let mut copied = Copied { definition: cut.definition.clone(), ..Copied::default() };
        let picks = self.picks(&places, &mut copied)?;
        let declarations = picks.as_ref().filter(|_| cut.loose.is_empty()).map(|picks| {
            let skills = picks.skills().map(|skill| skill.to.clone()).collect();
            Declarations::of(&cut.folder, cut.definition.as_ref(), skills, |id| picks.has_part(id))
        });
        let mut walk = Walk::new(tree, &places, self.progress);
        (walk.declarations, walk.is_chosen, walk.is_literal) =
            (declarations.as_ref(), picks.is_some(), is_literal);
        match &picks {
            Some(picks) => self.take_chosen(&mut walk, picks, &mut copied)?,
            None if cut.only.is_empty() => take_whole(&mut walk)?,
            None => {
                for (file, place) in &cut.only {
                    walk.take(&Route { from: tree.inside(file), to: place.clone() }, false)?;
                }
            }
        }
        if is_literal || (!walk.is_chosen && !cut.is_skill && places.holds_everything()) {
            walk.list()?;
        } else {
            Needed::new(&mut walk, cut.is_skill).bring_all()?;
        }
        copied.choice = picks.map(|picks| Choice {
            offered: picks.with_users(&walk.used_skills),
            takes_all: *self.extent == Extent::EverySkillAndPart,
            source_hash: tree.commit.is_none().then(|| self.literal_hash().ok()).flatten(),
            definition: cut.definition.clone(),
        });
        let submodules =
            if is_literal { Vec::new() } else { tree.notes_on_submodules(|path| walk.touches(path)) };
        let is_in_place = |(place, item): (&String, &Item)| match item {
            Item::File(from) => places.root.place_of(from).as_ref() == Some(place),
            other => !matches!(other, Item::Rewritten(..)),
        };
        copied.is_literal = !walk.is_chosen && submodules.is_empty() && walk.items.iter().all(is_in_place);
        copied.is_incomplete = submodules.iter().any(|(_, is_fetched)| !is_fetched);
        copied.notes.extend(submodules.into_iter().map(|(note, _)| note).chain(notes_of(&walk)));
        self.write(&walk.items, to, &mut copied).map(|()| copied)
    }

    /// `None` if the whole plugin is taken.
    fn picks(&self, places: &Places, copied: &mut Copied) -> Result<Option<Picks>> {
        let is_whole = matches!(self.extent, Extent::Whole | Extent::Literal);
        if self.cut.is_skill || !self.cut.only.is_empty() || (is_whole && self.named.is_empty()) {
            return Ok(None);
        }
        let mut picks = Picks::of(self.tree, self.cut, places, self.name);
        picks.ask_for(self.named)?;
        match self.extent {
            Extent::Only(ids) => {
                let gone =
                    Vec::from_iter(picks.keep(ids, self.earlier).into_iter().map(|id| format!("`{id}`")));
                let sentence = format!("`{}` no longer has {}", self.name, listed(&gone));
                if !picks.offered.iter().any(|one| one.chosen) {
                    return Err(Error::not_in_source(sentence));
                }
                copied.notes.extend((!gone.is_empty()).then_some(sentence));
                picks.add_needs();
            }
            _ => picks.offered.iter_mut().for_each(|one| one.chosen = true),
        }
        copied.asked = (!self.named.is_empty()).then(|| picks.asked());
        Ok((!is_whole).then_some(picks))
    }

    fn take_chosen(&self, walk: &mut Walk, picks: &Picks, copied: &mut Copied) -> Result<()> {
        let root = &walk.places.root;
        // A skill that is the plugin's own folder has every other skill and part inside it.
        picks.skills().try_for_each(|skill| walk.take(skill, skill.to.is_empty()))?;
        for (name, kind) in
            self.tree.children(&root.from)?.into_iter().filter(|_| self.cut.own_skill.is_none())
        {
            let is_licence =
                ["license", "licence", "notice"].iter().any(|it| name.to_lowercase().starts_with(it));
            if is_licence && kind == Kind::File {
                walk.take(&root.child(&name), false)?;
            }
        }
        if let Some(declarations) = walk.declarations {
            declarations.prompts().try_for_each(|file| walk.take(&root.child(file), false))?;
            let is_file = |path: &str| self.tree.kind(&root.child(path).from) == Some(Kind::File);
            if let Some(named) = declarations.started_code(is_file) {
                walk.take(root, true)?;
                // What is started in another skill's folder has its helpers beside it.
                for file in named.iter().map(|file| root.child(file)) {
                    let folder =
                        Route { from: parent(&file.from).to_owned(), to: parent(&file.to).to_owned() };
                    let has_helpers = rest_of(&folder.to, SKILLS).is_some_and(|it| it.contains('/'))
                        && !walk.is_skill(&folder.from)?;
                    walk.take(if has_helpers { &folder } else { &file }, true)?;
                }
            }
            for (place, text) in declarations.files()? {
                let from = root.child(&place).from;
                let from = self.tree.resolve(&from)?.ok_or_else(|| self.tree.leads_outside(&from))?;
                walk.items.insert(
                    place,
                    text.map_or(Item::File(from.clone()), |text| Item::Rewritten(from, text.into())),
                );
            }
            copied.definition =
                self.cut.definition.as_ref().map(|it| declarations.definition(it)).transpose()?;
            copied.notes.extend(declarations.has_more().then(|| {
                "its language servers, monitors and styles come only with the whole plugin".to_owned()
            }));
        }
        Ok(())
    }

    /// The tree hash of the plugin's folder, just as it is.
    pub(crate) fn literal_hash(&self) -> Result<String> {
        let places = Places::of(self.tree, self.cut);
        let mut walk = Walk::new(self.tree, &places, self.progress);
        walk.is_literal = true;
        take_whole(&mut walk).and_then(|()| walk.list())?;
        let top = &self.tree.top;
        let hashed = |(place, item): (String, Item)| match item {
            Item::Link(text) => Some(Ok((place, links::hash_of(&text)))),
            Item::File(from) => {
                let path = top.join(from);
                let metadata = path.symlink_metadata().map_err(|cause| Error::read(&path, &cause));
                Some(metadata.and_then(|metadata| Ok((place, hash::of_entry(&path, &metadata)?))))
            }
            _ => None,
        };
        Ok(hash::of_listing(&walk.items.into_par_iter().filter_map(hashed).collect::<Result<_>>()?))
    }

    fn write(&self, items: &BTreeMap<String, Item>, to: &Path, copied: &mut Copied) -> Result<()> {
        let (tree, mut sink) = (self.tree, Sink::create(to, self.progress)?);
        let (mut files, mut cause) = (Vec::new(), "only a git repository can give it".to_owned());
        for (place, item) in items {
            match item {
                Item::Folder => sink.folder(place)?,
                Item::Link(text) => sink.link(place, text)?,
                Item::Rewritten(from, text) => {
                    let has_bit =
                        tree.path(from).metadata().is_ok_and(|metadata| read::is_executable(&metadata));
                    sink.file(place, has_bit || tree.is_executable(from), 0, &mut text.as_slice())?;
                }
                Item::File(from) => {
                    let is_pointer =
                        *self.extent != Extent::Literal && tree.written.borrow().pointers.contains(from);
                    let git = tree.git.as_ref().filter(|_| is_pointer);
                    let path = match git.map(|git| git.borrow_mut().large_file(from)) {
                        Some(Ok(content)) => {
                            copied.is_literal = false;
                            content
                        }
                        Some(Err(failure)) if failure.code != ErrorCode::Fetch => return Err(failure),
                        Some(Err(failure)) => {
                            cause = failure.message;
                            tree.path(from)
                        }
                        None => tree.path(from),
                    };
                    files.push((place.as_str(), path, tree.is_executable(from)));
                }
            }
        }
        let written = sink.copy_files(files).and_then(|()| sink.finish())?;
        if let Some((path, flaw)) = written.flaws.first() {
            return Err(Error::refused(format!("`{path}` {flaw}")));
        }
        if !written.pointers.is_empty() {
            let (count, names) = (counted(written.pointers.len(), "file"), quoted(&written.pointers));
            copied.notes.push(format!(
                "the content of {count} is in Git LFS and is missing, because {cause}: {names}"
            ));
            copied.is_incomplete = true;
        }
        if !written.copied_links.is_empty() {
            let names = quoted(written.copied_links.keys());
            copied.notes.push(format!(
                "this system needs a special right for links, so what they lead to is copied: {names}"
            ));
            copied.hash_with_links = Some(links::hash_with(&written.copied_links, &written.listing));
        }
        (copied.files, copied.cache) = (written.listing, written.cache);
        Ok(())
    }
}

fn take_whole(walk: &mut Walk) -> Result<()> {
    let moved = walk.places.moved.iter().map(|(from, to)| Route { from: from.clone(), to: to.clone() });
    let mut routes = Vec::from_iter(moved.chain([walk.places.root.clone()]));
    // The same source must give the same bundle each time.
    routes.sort_by(|one, other| one.to.cmp(&other.to));
    routes.iter().try_for_each(|route| walk.take(route, false))
}

fn notes_of(walk: &Walk) -> Vec<String> {
    let written = walk.tree.written.borrow();
    let dropped = written.dropped.iter().filter(|path| walk.is_taken(path)).chain(&walk.dropped);
    let dropped = BTreeSet::from_iter(dropped.map(|path| walk.tree.shown(path)));
    let markers = (!dropped.is_empty()).then(|| {
        format!("left out {}, because only Skillkeep may write marker files with such names", quoted(dropped))
    });
    let links = (!walk.followed_links.is_empty()).then(|| {
        format!(
            "in place of a link, what it leads to in the source is installed: {}",
            quoted(&walk.followed_links)
        )
    });
    walk.notes.iter().cloned().chain(links).chain(markers).collect()
}

fn quoted(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    listed(&Vec::from_iter(names.into_iter().map(|name| format!("`{name}`"))))
}
