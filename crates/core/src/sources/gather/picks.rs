//! Which skills and parts of a plugin are meant, and which others they use.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use super::places::{Places, Route};
use crate::disk::layout::{DASHBOARD_FILE, SKILLS};
use crate::disk::text;
use crate::error::{Error, Result};
use crate::formats::mentions::{self, Mention};
use crate::library::choice::Choosable;
use crate::library::dependencies::folded;
use crate::library::layouts::{self, SourcePart};
use crate::library::model::last_part;
use crate::library::parts::item::PartKind;
use crate::library::scan;
use crate::sources::offers::{Offer, is_called};
use crate::sources::tree::Tree;

/// The list is kept with the bundle, and a plugin can have hundreds of skills.
const DESCRIPTION_LENGTH: usize = 160;

pub(super) struct Picks {
    offer: Offer,
    /// The skills, and then the parts, in the offer's order.
    pub(super) offered: Vec<Choosable>,
    /// Of each skill.
    routes: Vec<Route>,
    /// The positions of those that were asked for just now, and of what they require.
    asked: BTreeSet<usize>,
}

impl Picks {
    /// Nothing is chosen yet.
    pub(super) fn of(tree: &Tree, cut: &SourcePart, places: &Places, name: &str) -> Self {
        let offer = Offer { name: name.to_owned(), ..Offer::of(cut, String::new()) };
        let routes = Vec::from_iter(offer.skills.iter().map(|skill| {
            let from = skill.folder.as_deref().map(|folder| tree.inside(folder)).unwrap_or_default();
            Route { to: places.of_path(&from).unwrap_or_default(), from }
        }));
        let choosable = |id: &str, name: &str, kind, about: &Option<String>| Choosable {
            id: id.to_owned(),
            name: name.to_owned(),
            kind,
            description: about.as_ref().map(|about| format!("{about:.DESCRIPTION_LENGTH$}")),
            chosen: false,
            installed: false,
            needed_by: Vec::new(),
        };
        let skills = offer.skills.iter().zip(&routes).map(|(skill, route)| {
            let below = route.to.split_once('/').filter(|(first, _)| first.eq_ignore_ascii_case(SKILLS));
            choosable(below.map_or(&route.to, |(_, id)| id), &skill.name, None, &skill.description)
        });
        let parts = offer
            .parts
            .iter()
            .map(|part| choosable(&part.id, &part.name, Some(part.kind), &part.description));
        Self { offered: skills.chain(parts).collect(), routes, offer, asked: BTreeSet::new() }
    }

    /// Chooses what the user has named. It fails if the plugin has no such thing.
    pub(super) fn ask_for(&mut self, names: &[String]) -> Result<()> {
        for typed in names {
            let mut found = self.positions(|_, one| one.id == *typed);
            if found.is_empty() {
                let skill = |at: usize| self.offer.skills.get(at);
                found = self.positions(|at, _| {
                    skill(at).is_some_and(|it| is_called(&it.name, it.folder.as_deref(), typed))
                });
            }
            if found.is_empty()
                && let Some(part) = self.offer.part(typed)?
            {
                found = self.positions(|_, one| one.id == part.id);
            }
            if found.is_empty() {
                let known = self.offered.iter().map(|one| (one.name.as_str(), one.name.as_str()));
                let message = format!("`{}` has no skill named `{typed}`", self.offer.name);
                return Err(Error::not_in_source(message).suggesting(typed, known));
            }
            found.iter().for_each(|at| self.offered[*at].chosen = true);
            self.asked.extend(found);
        }
        Ok(())
    }

    /// Chooses what had these ids among `earlier`, wherever it is now. Returns those that are gone.
    pub(super) fn keep<'a>(&mut self, ids: &'a BTreeSet<String>, earlier: &[Choosable]) -> Vec<&'a String> {
        self.offered.iter_mut().for_each(|one| one.chosen |= ids.contains(&one.id));
        let present: HashSet<String> = self.offered.iter().map(|one| one.id.clone()).collect();
        let mut is_gone = |id: &&String| {
            let successor =
                earlier.iter().find(|old| old.id == **id).and_then(|old| self.successor(old, earlier));
            successor.map(|at| self.offered[at].chosen = true).is_none()
        };
        ids.iter().filter(|id| !present.contains(*id)).filter(|id| is_gone(id)).collect()
    }

    /// A skill keeps its name when it moves. A hook's id can change with its command, so it goes by that.
    fn successor(&self, old: &Choosable, earlier: &[Choosable]) -> Option<usize> {
        let is_new =
            |one: &Choosable| one.kind == old.kind && !one.chosen && earlier.iter().all(|it| it.id != one.id);
        if old.kind != Some(PartKind::Hook) {
            let is_it = |_, one: &Choosable| {
                is_new(one) && (one.name == old.name || last_part(&one.id) == last_part(&old.id))
            };
            return if let [only] = self.positions(is_it)[..] { Some(only) } else { None };
        }
        let about = |one: &Choosable| one.description.clone().unwrap_or_default();
        let has_its_event = |one: &Choosable| one.name.split('-').next() == old.name.split('-').next();
        let hooks = self.positions(|_, one| is_new(one) && has_its_event(one));
        hooks.into_iter().min_by_key(|at| strsim::levenshtein(&about(&self.offered[*at]), &about(old)))
    }

    /// All that is offered. `used` has the folders of further skills that are needed, each with its user.
    pub(super) fn with_users(mut self, used: &BTreeSet<(String, String)>) -> Vec<Choosable> {
        for (folder, user) in used {
            let skills = self.routes.iter().zip(&mut self.offered);
            for (_, one) in
                skills.filter(|(route, one)| route.from == *folder && !one.needed_by.contains(user))
            {
                one.needed_by.push(user.clone());
            }
        }
        self.offered
    }

    /// Chooses the skills that the chosen ones declare that they require, and notes what else they use.
    pub(super) fn add_needs(&mut self) {
        let mut pending = self.positions(|_, one| one.chosen);
        while let Some(user) = pending.pop() {
            let required = self.required_by(user);
            let text = self.file_of(user).and_then(|file| text::read(&file).ok()).unwrap_or_default();
            let (mentioned, name) = (mentions::find(&text), self.offered[user].name.clone());
            for (at, one) in self.offered.iter_mut().enumerate().filter(|(_, one)| !one.chosen) {
                let is_required = one.kind.is_none()
                    && required
                        .iter()
                        .any(|it| [&one.name, last_part(&one.id)].iter().any(|own| folded(own) == *it));
                if is_required || is_used_in(one, &text, &mentioned, &self.offer.name) {
                    one.needed_by.push(name.clone());
                }
                if is_required {
                    one.chosen = true;
                    pending.push(at);
                    self.asked.extend(self.asked.contains(&user).then_some(at));
                }
            }
        }
    }

    fn required_by(&self, at: usize) -> Vec<String> {
        let folder = self.offer.skills.get(at).and_then(|skill| skill.folder.as_ref());
        let found = folder
            .filter(|it| it.join(DASHBOARD_FILE).is_file())
            .map(|it| scan::as_bundle(it, "skill", None));
        let declared =
            found.iter().flat_map(|found| &found.skills).filter_map(|skill| skill.dashboard.as_ref());
        declared.flat_map(|it| &it.required).map(|name| folded(last_part(&name.replace(':', "/")))).collect()
    }

    fn file_of(&self, at: usize) -> Option<PathBuf> {
        match self.offer.skills.get(at) {
            Some(skill) => layouts::skill_file(skill.folder.as_ref()?),
            None => Some(self.offer.parts.get(at - self.routes.len())?.file_and_place()?.0),
        }
    }

    fn positions(&self, is_it: impl Fn(usize, &Choosable) -> bool) -> Vec<usize> {
        self.offered.iter().enumerate().filter(|(at, one)| is_it(*at, one)).map(|(at, _)| at).collect()
    }

    pub(super) fn skills(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().zip(&self.offered).filter(|(_, one)| one.chosen).map(|(route, _)| route)
    }

    pub(super) fn has_part(&self, id: &str) -> bool {
        self.offered[self.routes.len()..].iter().any(|one| one.chosen && one.id == id)
    }

    /// The folders of the skills that were asked for.
    pub(super) fn asked(&self) -> Vec<String> {
        self.asked.iter().filter_map(|at| Some(self.routes.get(*at)?.to.clone())).collect()
    }
}

fn is_used_in(one: &Choosable, text: &str, mentioned: &BTreeSet<Mention>, plugin: &str) -> bool {
    let is_named = |name: &str| name == one.name || name == last_part(&one.id);
    // A name of one word in backticks is more often a program or a key.
    let is_quoted = || one.name.contains('-') && text.contains(&format!("`{}`", one.name));
    match one.kind {
        Some(PartKind::Server) => text.contains("mcp__") && text.contains(&format!("_{}__", one.name)),
        Some(PartKind::Hook | PartKind::Rule) => false,
        kind => {
            mentioned.iter().any(|mention| match *mention {
                Mention::Qualified { plugin: own, skill } => own == plugin && is_named(skill),
                Mention::Command(name) => kind != Some(PartKind::Subagent) && is_named(name),
                Mention::Sibling(_) => false,
            }) || is_quoted()
        }
    }
}
