//! Turns what the user typed into a skill or bundle.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use super::markers::Markers;
use super::model::{Bundle, Inventory, Skill, last_part};
use super::provenance::Provenance;
use crate::error::{Error, ErrorCode, Result};

/// A skill or a bundle.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Item<'a> {
    Skill(&'a Skill),
    Bundle(&'a Bundle),
}

impl<'a> Item<'a> {
    pub(crate) fn id(self) -> &'a str {
        match self {
            Self::Skill(skill) => &skill.id,
            Self::Bundle(bundle) => &bundle.id,
        }
    }

    pub(crate) fn path(self) -> &'a Path {
        match self {
            Self::Skill(skill) => &skill.path,
            Self::Bundle(bundle) => &bundle.path,
        }
    }

    pub(crate) fn markers(self) -> &'a Markers {
        match self {
            Self::Skill(skill) => &skill.markers,
            Self::Bundle(bundle) => &bundle.markers,
        }
    }

    pub(crate) fn provenance(self) -> Option<&'a Provenance> {
        match self {
            Self::Skill(skill) => skill.provenance.as_deref(),
            Self::Bundle(bundle) => bundle.provenance.as_deref(),
        }
    }

    pub(crate) fn skills(self, inventory: &'a Inventory) -> &'a [Skill] {
        match self {
            Self::Skill(skill) => std::slice::from_ref(skill),
            Self::Bundle(bundle) => inventory.skills_of(&bundle.id),
        }
    }
}

/// Items by the last part of their id and of their name, in lower case. Every shorter form ends in one.
type ByEnding<'a> = HashMap<String, Vec<Item<'a>>>;

impl Inventory {
    /// The item with this id, or the only one that has this shorter form. A bundle that is one
    /// skill resolves to the bundle.
    pub(crate) fn resolve(&self, typed: &str) -> Result<Item<'_>> {
        self.resolve_with(typed, &OnceCell::new())
    }

    fn resolve_with<'a>(&'a self, typed: &str, index: &OnceCell<ByEnding<'a>>) -> Result<Item<'a>> {
        let typed = typed.trim_end_matches('/');
        if let Some(item) = self.item(typed) {
            return Ok(item);
        }
        let wanted = typed.replace([':', '\\'], "/").to_lowercase();
        let near =
            index.get_or_init(|| self.by_ending()).get(last_part(&wanted)).map_or(&[][..], Vec::as_slice);
        let by_id = near.iter().copied().filter(|item| item.id().to_lowercase() == wanted).collect();
        let skills_where = |fits: &dyn Fn(&Skill) -> bool| {
            near.iter().copied().filter(|item| self.skill(item.id()).is_some_and(fits)).collect()
        };
        let rounds: [Vec<Item>; 3] = [
            by_id,
            skills_where(&|skill| is_short_form(skill, &wanted)),
            skills_where(&|skill| skill.name.to_lowercase() == wanted),
        ];
        match rounds.iter().find(|round| !round.is_empty()).map(Vec::as_slice) {
            Some([only]) => Ok(*only),
            Some(several) => {
                let ids: Vec<String> = several.iter().map(|item| format!("`{}`", item.id())).collect();
                let error =
                    Error::new(ErrorCode::Ambiguous, format!("`{typed}` matches {} skills", several.len()));
                Err(error.with_help(format!("give the full id: {}", ids.join(", "))))
            }
            None => {
                let folders = self.skills.iter().map(|skill| (skill.folder_name(), skill.id.as_str()));
                let known = folders.chain(self.items().map(|item| (item.id(), item.id())));
                Err(Error::new(ErrorCode::UnknownId, format!("no skill or bundle named `{typed}`"))
                    .suggesting(typed, known))
            }
        }
    }

    /// Resolves each id, in the order given and without repeats. It fails if any id is unknown.
    pub(crate) fn resolve_all(&self, typed: &[impl AsRef<str>]) -> Result<Vec<Item<'_>>> {
        let index = OnceCell::new();
        let mut items =
            typed.iter().map(|id| self.resolve_with(id.as_ref(), &index)).collect::<Result<Vec<_>>>()?;
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(item.id()));
        Ok(items)
    }

    /// The item with exactly this id.
    pub(crate) fn item(&self, id: &str) -> Option<Item<'_>> {
        self.bundle(id).map(Item::Bundle).or_else(|| self.skill(id).map(Item::Skill))
    }

    /// Whatever Skillkeep installed.
    pub(crate) fn installed(&self) -> impl Iterator<Item = (Item<'_>, &Provenance)> {
        self.items().filter_map(|item| Some((item, item.provenance()?)))
    }

    /// The installed thing that `item` is, or is part of.
    pub(crate) fn installed_with<'a>(&'a self, item: Item<'a>) -> Option<(Item<'a>, &'a Provenance)> {
        let bundle = self.item(super::model::split_id(item.id()).0);
        [item].into_iter().chain(bundle).find_map(|item| Some((item, item.provenance()?)))
    }

    /// The installed thing that `typed` names or is part of.
    pub(crate) fn resolve_installed(&self, typed: &str) -> Result<(Item<'_>, &Provenance)> {
        let item = self.resolve(typed)?;
        self.installed_with(item).ok_or_else(|| {
            let help = match item.markers().link {
                Some(_) => "it is a link to a checkout, so update it there".to_owned(),
                None => format!("run `skillkeep adopt {} SOURCE` to give it a source", item.id()),
            };
            Error::state(format!("`{}` was not installed by Skillkeep, so it has no source", item.id()))
                .with_help(help)
        })
    }

    fn by_ending(&self) -> ByEnding<'_> {
        let mut index = ByEnding::new();
        for item in self.items() {
            let ending = |text: &str| last_part(text).to_lowercase();
            let (own, named) = (ending(item.id()), self.skill(item.id()).map(|skill| ending(&skill.name)));
            for key in named.filter(|named| *named != own).into_iter().chain([own]) {
                index.entry(key).or_default().push(item);
            }
        }
        index
    }

    fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.bundles
            .iter()
            .map(Item::Bundle)
            .chain(self.skills.iter().filter(|skill| !skill.is_bundle_root()).map(Item::Skill))
    }
}

/// `edit`, `writing/edit`, `kit/edit` and `kit/skills/writing/edit` all stand for `kit/writing/edit`.
fn is_short_form(skill: &Skill, wanted: &str) -> bool {
    let ends_with_parts = |whole: &str| {
        whole.to_lowercase().strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    ends_with_parts(&skill.id)
        || format!("{}/{}", skill.bundle, skill.folder_name()).to_lowercase() == wanted
        || (wanted.contains('/') && ends_with_parts(&skill.path.to_string_lossy().replace('\\', "/")))
}
