//! Turns what the user typed into a skill, a bundle or a part.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::markers::Markers;
use super::model::{Bundle, Inventory, Skill, last_part};
use super::parts::item::Part;
use super::provenance::Provenance;
use super::tags;
use crate::error::{Error, ErrorCode, Result};

/// A skill, a bundle or a part.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Item<'a> {
    Skill(&'a Skill),
    Bundle(&'a Bundle),
    Part(&'a Part),
}

impl<'a> Item<'a> {
    pub(crate) fn id(self) -> &'a str {
        match self {
            Self::Skill(skill) => &skill.id,
            Self::Bundle(bundle) => &bundle.id,
            Self::Part(part) => &part.id,
        }
    }

    pub(crate) fn path(self) -> &'a Path {
        match self {
            Self::Skill(skill) => &skill.path,
            Self::Bundle(bundle) => &bundle.path,
            Self::Part(part) => &part.path,
        }
    }

    pub(crate) fn markers(self) -> &'a Markers {
        match self {
            Self::Skill(skill) => &skill.markers,
            Self::Bundle(bundle) => &bundle.markers,
            Self::Part(part) => &part.markers,
        }
    }

    pub(crate) fn provenance(self) -> Option<&'a Provenance> {
        match self {
            Self::Skill(skill) => skill.provenance.as_deref(),
            Self::Bundle(bundle) => bundle.provenance.as_deref(),
            Self::Part(_) => None,
        }
    }

    pub(crate) fn skills(self, inventory: &'a Inventory) -> &'a [Skill] {
        match self {
            Self::Skill(skill) => std::slice::from_ref(skill),
            Self::Bundle(bundle) => inventory.skills_of(&bundle.id),
            Self::Part(_) => &[],
        }
    }

    pub(crate) fn parts(self, inventory: &'a Inventory) -> &'a [Part] {
        match self {
            Self::Skill(_) => &[],
            Self::Bundle(bundle) => inventory.parts_of(&bundle.id),
            Self::Part(part) => std::slice::from_ref(part),
        }
    }

    /// Fails for a part. `done` says what is asked, as in "renamed".
    pub(crate) fn require_folder(self, done: &str) -> Result<Self> {
        let Self::Part(part) = self else { return Ok(self) };
        let message = format!(
            "`{}` is one of a bundle's {}s, which cannot be {done} on their own",
            part.id,
            part.kind.noun()
        );
        Err(Error::state(message).with_help(format!("name its bundle, `{}`, instead", part.bundle)))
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
        let mut rounds: Vec<Vec<Item>> = vec![
            by_id,
            skills_where(&|skill| is_short_form(skill, &wanted)),
            skills_where(&|skill| skill.name.to_lowercase() == wanted),
        ];
        // Parts come last, so that a name which a skill and a command share means the skill.
        if rounds.iter().all(Vec::is_empty) {
            let parts = self.parts.iter().filter(|part| is_short_form_of_part(part, &wanted));
            rounds.push(parts.map(Item::Part).collect());
        }
        match rounds.iter().find(|round| !round.is_empty()).map(Vec::as_slice) {
            Some([only]) => Ok(*only),
            Some(several) => {
                let ids: Vec<String> = several.iter().map(|item| format!("`{}`", item.id())).collect();
                let kind = if matches!(several[0], Item::Part(_)) { "parts" } else { "skills" };
                let error =
                    Error::new(ErrorCode::Ambiguous, format!("`{typed}` matches {} {kind}", several.len()));
                Err(error.with_help(format!("give the full id: {}", ids.join(", "))))
            }
            None => {
                let folders = self.skills.iter().map(|skill| (skill.folder_name(), skill.id.as_str()));
                let parts = self
                    .parts
                    .iter()
                    .flat_map(|part| [&part.name, &part.id].map(|name| (&**name, &*part.id)));
                let known = folders.chain(self.items().map(|item| (item.id(), item.id()))).chain(parts);
                Err(Error::new(ErrorCode::UnknownId, format!("no skill or bundle named `{typed}`"))
                    .suggesting(typed, known))
            }
        }
    }

    /// Resolves each id and `tag:NAME`, in the order given and without repeats. It fails if any is unknown.
    pub(crate) fn resolve_all(&self, typed: &[impl AsRef<str>]) -> Result<Vec<Item<'_>>> {
        let (index, mut items) = (OnceCell::new(), Vec::new());
        for id in typed.iter().map(AsRef::as_ref) {
            match self.tag_meant(id) {
                Some(tag) => items.extend(self.tagged(&self.known_tag(tag)?)),
                None => items.push(self.resolve_with(id, &index)?),
            }
        }
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| seen.insert(item.id()));
        Ok(items)
    }

    /// The tag in `tag:NAME`, unless that names a skill in a bundle called `tag`.
    pub(crate) fn tag_meant<'a>(&self, typed: &'a str) -> Option<&'a str> {
        typed.strip_prefix(tags::SELECTOR).filter(|_| self.resolve(typed).is_err())
    }

    /// The skills and bundles that have this tag themselves.
    pub(crate) fn tagged(&self, tag: &str) -> impl Iterator<Item = Item<'_>> {
        self.items().filter(move |item| item.markers().tags().any(|(own, _)| own == tag))
    }

    /// Each tag, with the ids of the skills and bundles that have it.
    pub fn tags(&self) -> BTreeMap<String, Vec<&str>> {
        let mut all: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for item in self.items() {
            for tag in BTreeSet::from_iter(item.markers().tags().map(|(tag, _)| tag)) {
                all.entry(tag).or_default().push(item.id());
            }
        }
        all
    }

    /// A tag as the library spells it. It fails if nothing has the tag.
    pub fn known_tag(&self, typed: &str) -> Result<String> {
        let (tag, all) = (tags::folded(typed.trim().trim_start_matches('#')), self.tags());
        all.contains_key(&tag).then_some(tag).ok_or_else(|| {
            Error::new(ErrorCode::UnknownResource, format!("nothing has the tag `{typed}`"))
                .with_help("run `skillkeep tag` to list your tags")
                .suggesting(typed, all.keys().map(|tag| (tag.as_str(), tag.as_str())))
        })
    }

    /// The item with exactly this id.
    pub(crate) fn item(&self, id: &str) -> Option<Item<'_>> {
        let folder = self.bundle(id).map(Item::Bundle).or_else(|| self.skill(id).map(Item::Skill));
        folder.or_else(|| self.part(id).map(Item::Part))
    }

    /// Whatever Skillkeep installed.
    pub(crate) fn installed(&self) -> impl Iterator<Item = (Item<'_>, &Provenance)> {
        self.items().filter_map(|item| Some((item, item.provenance()?)))
    }

    /// What is installed of these, or all of it, each once. A bundle that only holds installed lone skills
    /// stands for those.
    pub(crate) fn installed_among(&self, ids: &[impl AsRef<str>]) -> Result<Vec<(Item<'_>, &Provenance)>> {
        let mut named = Vec::new();
        for id in ids {
            let item = self.resolve(id.as_ref())?;
            let lone = item
                .skills(self)
                .iter()
                .filter(|skill| skill.provenance.is_some() && item.provenance().is_none());
            let lone: Vec<&str> = lone.map(|skill| skill.id.as_str()).collect();
            named.extend(if lone.is_empty() {
                vec![self.resolve_installed(item.id())?.0.id()]
            } else {
                lone
            });
        }
        Ok(self.installed().filter(|(item, _)| ids.is_empty() || named.contains(&item.id())).collect())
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

    pub(crate) fn items(&self) -> impl Iterator<Item = Item<'_>> {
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

/// `commit`, `git/commit`, `kit/commit`, `commands/git/commit` and the file's path all stand for
/// `kit/commands/git/commit`.
fn is_short_form_of_part(part: &Part, wanted: &str) -> bool {
    let (bundle, path) = (&part.bundle, part.path.to_string_lossy().replace('\\', "/"));
    let forms = [part.id.clone(), format!("{bundle}/{}", part.own_name()), format!("{bundle}/{}", part.name)];
    let others =
        [format!("{bundle}/{}", last_part(&part.id))].into_iter().chain(part.has_own_file().then_some(path));
    forms.into_iter().chain(others).any(|whole| {
        whole.to_lowercase().strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    })
}
