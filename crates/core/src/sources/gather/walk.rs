//! Lists the files of a bundle, folder by folder. A link that would not work in the bundle gives way to
//! what it leads to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::declarations::Declarations;
use super::places::{Places, Route};
use crate::disk::layout::SKILL_FILE;
use crate::error::{Error, Result};
use crate::sources::paths::{Kind, followed, parent, rest_of, upwards};
use crate::sources::progress::Progress;
use crate::sources::sink::{self, ENTRY_LIMIT, special_file, too_many};
use crate::sources::tree::Tree;

/// What goes in one place of the bundle.
#[derive(Debug)]
pub(super) enum Item {
    Folder,
    Link(String),
    /// The file at this path of the source.
    File(String),
    /// The same with other text.
    Rewritten(String, Vec<u8>),
}

/// An entry of a folder, and the skill that it is in or that uses it.
type Child = (Route, Kind, Option<Rc<Route>>);

/// A file or folder that is taken.
#[derive(Debug, Clone, Default)]
pub(super) struct Piece {
    /// It has no link on the way.
    pub(super) route: Route,
    /// It is taken for the sake of something else, so no skill or part in it may come along.
    pub(super) is_shared: bool,
    /// The skill that it is in, or that uses it.
    pub(super) skill: Option<Rc<Route>>,
    /// The links that were followed to it.
    pub(super) links: Vec<String>,
}

/// A file whose text may name others.
pub(super) struct Reader {
    pub(super) route: Route,
    pub(super) piece: Rc<Piece>,
    pub(super) skill: Option<Rc<Route>>,
}

pub(super) struct Walk<'a> {
    pub(super) tree: &'a Tree,
    pub(super) places: &'a Places,
    progress: &'a Progress,
    /// Only if some of a plugin is chosen.
    pub(super) declarations: Option<&'a Declarations<'a>>,
    pub(super) is_chosen: bool,
    /// Takes the folder just as it is, with no link followed and no submodule fetched.
    pub(super) is_literal: bool,
    pub(super) items: BTreeMap<String, Item>,
    pub(super) pending: Vec<Piece>,
    pub(super) readers: Vec<Reader>,
    pub(super) notes: BTreeSet<String>,
    /// The places of the links that gave way.
    pub(super) followed_links: Vec<String>,
    pub(super) dropped: Vec<String>,
    /// The folder of each skill of the plugin that is named by its path and is not taken, and who names it.
    pub(super) used_skills: BTreeSet<(String, String)>,
    /// Whether each of these paths of the source is taken. The nearest one above a path decides for it.
    bounds: HashMap<String, bool>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(tree: &'a Tree, places: &'a Places, progress: &'a Progress) -> Self {
        Self {
            tree,
            places,
            progress,
            declarations: None,
            is_chosen: false,
            is_literal: false,
            items: BTreeMap::new(),
            pending: Vec::new(),
            readers: Vec::new(),
            notes: BTreeSet::new(),
            followed_links: Vec::new(),
            dropped: Vec::new(),
            used_skills: BTreeSet::new(),
            bounds: HashMap::new(),
        }
    }

    /// Takes a file or folder, to which links may lead.
    pub(super) fn take(&mut self, route: &Route, is_shared: bool) -> Result<()> {
        let from = self.tree.resolve(&route.from)?.ok_or_else(|| self.tree.leads_outside(&route.from))?;
        self.pending.push(Piece {
            route: Route { from, to: route.to.clone() },
            is_shared,
            ..Piece::default()
        });
        Ok(())
    }

    pub(super) fn is_taken(&self, path: &str) -> bool {
        upwards(path).find_map(|above| self.bounds.get(above)) == Some(&true)
    }

    /// Whether something in or above this path is taken.
    pub(super) fn touches(&self, path: &str) -> bool {
        self.is_taken(path)
            || self.bounds.iter().any(|(own, is_taken)| *is_taken && rest_of(own, path).is_some())
    }

    /// Lists the pending pieces, and fetches their files.
    pub(super) fn list(&mut self) -> Result<()> {
        while let Some(piece) = self.pending.pop().map(Rc::new) {
            self.bounds.insert(piece.route.from.clone(), true);
            let kind = self.tree.kind(&piece.route.from);
            let mut ahead = Vec::from_iter(kind.map(|kind| (piece.route.clone(), kind, piece.skill.clone())));
            while let Some((route, kind, skill)) = ahead.pop() {
                self.progress.check()?;
                if self.items.len() > ENTRY_LIMIT {
                    return Err(too_many());
                }
                if route.from.contains(char::REPLACEMENT_CHARACTER) {
                    return Err(Error::refused(format!("the name `{}` is not valid Unicode", route.to)));
                }
                match kind {
                    Kind::Submodule if self.is_literal => {}
                    Kind::Folder | Kind::Submodule => ahead.extend(self.enter(&piece, &route, skill)?),
                    _ if self.items.contains_key(&route.to) => {}
                    Kind::Link => self.add_link(&piece, route, skill)?,
                    Kind::File => {
                        self.items.insert(route.to.clone(), Item::File(route.from.clone()));
                        self.readers.push(Reader { route, piece: Rc::clone(&piece), skill });
                    }
                    Kind::Special => return Err(special_file(&route.to)),
                }
            }
        }
        self.tree.fetch(&Vec::from_iter(self.readers.iter().map(|reader| reader.route.from.clone())))?;
        self.tree.require_no_flaws(|path| self.is_taken(path))
    }

    /// Returns what is taken of a folder.
    fn enter(&mut self, piece: &Piece, folder: &Route, skill: Option<Rc<Route>>) -> Result<Vec<Child>> {
        let children = self.tree.children(&folder.from)?;
        let has = |file: &str| {
            children.iter().any(|(name, kind)| name.eq_ignore_ascii_case(file) && !kind.is_folder())
        };
        let (is_skill, is_start) = (has(SKILL_FILE), *folder == piece.route);
        let is_virtualenv = has("pyvenv.cfg") && !is_start;
        if is_virtualenv {
            let note = format!(
                "`{}` is a virtualenv, which works only where it was made; it is left out",
                folder.to
            );
            self.notes.insert(note);
        }
        if is_virtualenv || (is_skill && piece.is_shared && !is_start) {
            self.pass_by(&folder.from);
            return Ok(Vec::new());
        }
        // Of shared material, a folder comes only with the files in it.
        if !piece.is_shared {
            self.items.entry(folder.to.clone()).or_insert(Item::Folder);
        }
        let skill = if is_skill && !piece.is_shared { Some(Rc::new(folder.clone())) } else { skill };
        let mut taken = Vec::new();
        for (name, kind) in children {
            let child = folder.child(&name);
            let is_withheld = piece.is_shared && !kind.is_folder() && self.is_loaded(&child.to);
            if sink::is_ignored(&name) || self.places.is_apart(&child.from) || is_withheld {
                self.pass_by(&child.from);
            } else if sink::is_reserved(&name) {
                self.dropped.push(child.from);
            } else {
                taken.push((child, kind, skill.clone()));
            }
        }
        Ok(taken)
    }

    /// Another piece may take it all the same.
    fn pass_by(&mut self, path: &str) {
        self.bounds.entry(path.to_owned()).or_insert(false);
    }

    pub(super) fn is_loaded(&self, place: &str) -> bool {
        self.declarations.is_some_and(|declarations| declarations.is_loaded(place))
    }

    fn add_link(&mut self, piece: &Piece, link: Route, skill: Option<Rc<Route>>) -> Result<()> {
        let text = self.tree.link_target(&link.from)?;
        let place = followed(parent(&link.from), &text).and_then(|target| match piece.links[..] {
            _ if piece.is_shared => None,
            [] if !self.is_chosen => self.places.of_path(&target),
            _ => piece.route.place_of(&target),
        });
        if self.is_literal || (place.is_some() && place == followed(parent(&link.to), &text)) {
            self.items.insert(link.to, Item::Link(text));
            return Ok(());
        }
        let target = self.tree.resolve(&link.from)?.ok_or_else(|| self.tree.leads_outside(&link.from))?;
        let links = [&piece.links[..], &[link.from]].concat();
        let flaw = match self.tree.kind(&target) {
            None => "does not exist",
            _ if links.iter().any(|link| rest_of(link, &target).is_some()) => "contains the link itself",
            // It would bring a skill that was not chosen.
            _ if piece.is_shared && self.is_skill(&target)? => return Ok(()),
            _ => {
                self.followed_links.push(link.to.clone());
                let route = Route { from: target, to: link.to };
                self.pending.push(Piece { route, is_shared: piece.is_shared, skill, links });
                return Ok(());
            }
        };
        self.notes.insert(format!("the link `{}` is left out, because its target `{text}` {flaw}", link.to));
        Ok(())
    }

    pub(super) fn is_skill(&self, folder: &str) -> Result<bool> {
        let children =
            self.tree.kind(folder).filter(|kind| kind.is_folder()).map(|_| self.tree.children(folder));
        Ok(children.transpose()?.iter().flatten().any(|(name, _)| name.eq_ignore_ascii_case(SKILL_FILE)))
    }
}
