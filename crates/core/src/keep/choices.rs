//! Taking more or less of a plugin than is staged or installed, at the same version.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Skillkeep;
use crate::changes::report::{Options, Outcome};
use crate::disk::layout::{AUTO_UPDATE, PROVENANCE, below};
use crate::error::{Error, ErrorCode, Result};
use crate::install::commit::{Acceptance, Occasion};
use crate::install::review::Stage;
use crate::install::stages::{StageBuilder, Staged};
use crate::install::{prepare, validation};
use crate::library::choice::{Choice, Choosable};
use crate::library::drift::has_below;
use crate::library::model::{Inventory, last_part};
use crate::library::provenance;
use crate::library::resolve::Item;
use crate::sources::fetcher::{Fetcher, RecordedVersion};
use crate::sources::package::Extent;
use crate::sources::progress::Progress;

/// What the user has decided about something that is installed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Choices {
    /// The id of the bundle or lone skill.
    pub id: String,
    /// The skills and parts of its plugin that were not chosen. They can be added.
    pub on_offer: Vec<Choosable>,
    /// The ids of its skills and parts that are switched off, which slimming it would take out.
    pub unused: Vec<String>,
    /// Whether updates that need no review are applied without asking.
    pub auto_update: bool,
}

/// # Choosing skills and parts
impl Skillkeep {
    /// For the installed bundle or lone skill that `id` is, or is in. Nothing is fetched.
    pub fn choices(&self, id: &str) -> Result<Choices> {
        choices_of(self.inventory()?.as_ref(), id)
    }

    /// Stages an installed bundle with these further skills and parts of its plugin. `commit` adds them.
    pub fn stage_more(
        &self,
        id: &str,
        names: &[String],
        options: Options,
        progress: &Progress,
    ) -> Result<Stage> {
        let more = BTreeMap::from([(id.to_owned(), names.to_vec())]);
        self.stage_more_of(&more, options, progress).map_err(|failure| failure.during("staging"))
    }

    fn stage_more_of(
        &self,
        more: &BTreeMap<String, Vec<String>>,
        options: Options,
        progress: &Progress,
    ) -> Result<Stage> {
        let inventory = self.inventory()?;
        let items = more.keys().map(|id| inventory.resolve_installed(id)).collect::<Result<Vec<_>>>()?;
        let source = items.first().map(|(_, own)| own.source.location.clone()).unwrap_or_default();
        let mut builder = self.begin_stage(options, source)?;
        let mut fetcher = self.fetcher(&builder, progress);
        for ((item, _), names) in items.into_iter().zip(more.values()) {
            add_installed(&mut builder, &mut fetcher, item, None, names.clone())?;
        }
        self.finish_stage(builder)
    }

    /// Stages an installed bundle without the skills and parts that are switched off, and without the files
    /// that only they need. `commit` swaps it in, and what is taken out stays on offer.
    pub fn stage_slim(&self, id: &str, options: Options, progress: &Progress) -> Result<Stage> {
        let stage = || {
            let inventory = self.inventory()?;
            let choices = choices_of(&inventory, id)?;
            let (item, own) = inventory.resolve_installed(&choices.id)?;
            if choices.unused.is_empty() {
                let error =
                    Error::state(format!("`{}` has no unused skills or parts beside used ones", item.id()));
                return Err(
                    error.with_help("disable the skills and parts that you do not want, and then slim it")
                );
            }
            let receipt = provenance::of_installed(item.id(), item.path())?;
            // The user's own additions are no part of the choice, and stay as they do in an update.
            let is_shipped = |member: &Item| {
                let path = below(item.path(), member.path());
                path == PROVENANCE || receipt.files.contains_key(&path) || has_below(&receipt.files, &path)
            };
            let used = members(&inventory, item)
                .into_iter()
                .filter(|(member, is_off)| !is_off && is_shipped(member));
            let choice = receipt.choice.clone().unwrap_or_default();
            let extent = Extent::Only(used.map(|(member, _)| id_in_source(member, &choice)).collect());
            let mut builder = self.begin_stage(options, own.source.location.clone())?;
            let mut fetcher = self.fetcher(&builder, progress);
            add_installed(&mut builder, &mut fetcher, item, Some(extent), Vec::new())?;
            self.finish_stage(builder)
        };
        stage().map_err(|failure: Error| failure.during("slimming"))
    }

    /// Makes a new stage in place of `stage`, in which each of the items in `chosen` has just the skills and
    /// parts that are named for it, beside those that are installed. An item for which nothing is named is left out. The version stays the
    /// same, so what is in both stages has been reviewed.
    pub fn choose(
        &self,
        stage: &str,
        chosen: &BTreeMap<String, Vec<String>>,
        options: Options,
        progress: &Progress,
    ) -> Result<Stage> {
        let choose = || {
            let (old, shown) = (self.load_stage(stage)?, self.review(stage)?);
            chosen.keys().try_for_each(|name| old.item(name).map(drop))?;
            let mut builder = self.begin_stage(options, old.source.clone())?;
            builder.record.takeovers.clone_from(&old.takeovers);
            (builder.record.notes, builder.record.failures) = (old.notes.clone(), old.failures.clone());
            let mut fetcher = self.fetcher(&builder, progress);
            for staged in &old.items {
                let item = shown.items.iter().find(|item| item.name == staged.name && item.can_choose);
                builder.add(|tree| match chosen.get(&staged.name) {
                    Some(names) if names.is_empty() => Ok(None),
                    Some(names) if let Some(item) = item => {
                        chosen_again(&mut fetcher, staged, &item.choices, names, tree).map(Some)
                    }
                    Some(_) if !staged.is_skill && !staged.is_part => {
                        Err(Error::state(format!("`{}` can be committed only as it is staged", staged.name)))
                    }
                    _ => crate::disk::copy::verbatim(&old.tree(staged.number), tree)
                        .map(|()| Some(Staged { memory: Default::default(), ..staged.clone() })),
                })?;
            }
            if builder.record.items.is_empty() {
                return Err(Error::new(ErrorCode::InvalidInput, "nothing is chosen"));
            }
            let new = self.finish_stage(builder)?;
            self.discard(stage, options).map(|()| new)
        };
        choose().map_err(|failure: Error| failure.during("choosing"))
    }

    /// Runs `enable`. Those of `ids` that are only on offer are fetched first, as an operation of their own.
    pub(super) fn fetching_what_is_on_offer(
        &self,
        ids: &[impl AsRef<str>],
        options: Options,
        enable: impl Fn(&[&str]) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let ids = Vec::from_iter(ids.iter().map(AsRef::as_ref));
        let unknown = match enable(&ids) {
            Err(failure) if failure.code == ErrorCode::UnknownId => failure,
            result => return result,
        };
        let (inventory, mut more, mut present) =
            (self.inventory()?, BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for typed in ids {
            match inventory.resolve(typed) {
                Ok(_) => present.push(typed),
                Err(_) if inventory.tag_meant(typed).is_some() => present.push(typed),
                Err(failure) => {
                    let (bundle, id) =
                        on_offer(&inventory, typed)?.ok_or_else(|| failure.during("enabling"))?;
                    more.entry(bundle).or_default().push(id);
                }
            }
        }
        if more.is_empty() {
            return Err(unknown);
        }
        let stage =
            self.stage_more_of(&more, options, &Progress::default()).map_err(|it| it.during("enabling"))?;
        let fetched = self.commit_with(&stage.stage, &Acceptance::default(), options, Occasion::Enabling);
        let mut report = match fetched.inspect_err(|_| drop(self.discard(&stage.stage, options)))? {
            Outcome::Done(report) => report,
            undecided => return Ok(undecided),
        };
        report.ids = more
            .iter()
            .flat_map(|(bundle, ids)| ids.iter().map(move |id| format!("{bundle}/{id}")))
            .collect();
        let is_off = |bundle: &&String| !inventory.is_enabled(bundle);
        report.notes.extend(
            more.keys().filter(is_off).map(|it| format!("it stays off until you enable its bundle, `{it}`")),
        );
        if present.is_empty() {
            return Ok(Outcome::Done(report));
        }
        Ok(match enable(&present)? {
            Outcome::Done(mut second) => {
                second.summary = format!("{}. {}", report.summary, second.summary);
                second.ids.extend(report.ids);
                second.changes.extend(report.changes);
                second.needs.extend(report.needs);
                second.notes.extend(report.notes);
                Outcome::Done(second)
            }
            undecided => undecided,
        })
    }
}

/// Each skill and part, and whether its own switch is off.
fn members<'a>(inventory: &'a Inventory, item: Item<'a>) -> Vec<(Item<'a>, bool)> {
    let skills = item.skills(inventory).iter().filter(|skill| !skill.is_draft());
    let skills = skills.map(|skill| (Item::Skill(skill), skill.switched_off && !skill.is_bundle_root()));
    skills.chain(item.parts(inventory).iter().map(|part| (Item::Part(part), part.switched_off))).collect()
}

/// Hooks are numbered, so one can have another id among the chosen ones than it has among all.
fn id_in_source(member: Item, choice: &Choice) -> String {
    let own = member.id().split_once('/').map_or("", |(_, below)| below);
    let hook = if let Item::Part(part) = member { part.hook().and(part.description.as_ref()) } else { None };
    let is_it = |one: &&Choosable| {
        one.chosen
            && hook.zip(one.description.as_ref()).is_some_and(|(whole, start)| whole.starts_with(start))
    };
    choice.offered.iter().find(is_it).map_or(own, |one| &one.id).to_owned()
}

/// Adds the installed version of a bundle to a stage, with the `named` and, by default, what it has.
fn add_installed(
    builder: &mut StageBuilder,
    fetcher: &mut Fetcher,
    item: Item,
    extent: Option<Extent>,
    named: Vec<String>,
) -> Result<()> {
    builder.add(|tree| Ok(Some(prepare::installed(fetcher, item, extent, named, tree)?.named(item.id()))))
}

fn chosen_again(
    fetcher: &mut Fetcher,
    old: &Staged,
    choices: &[Choosable],
    names: &[String],
    to: &std::path::Path,
) -> Result<Staged> {
    let version = RecordedVersion {
        plugin_id: &old.plugin_id,
        origin: &old.origin,
        definition: Choice::whole_definition(old.choice.as_ref(), old.definition.as_ref()),
        is_skill: false,
    };
    // What is installed stays, and keeps its switch.
    let kept = BTreeSet::from_iter(choices.iter().filter(|one| one.installed).map(|one| one.id.clone()));
    let named = names.iter().filter(|name| !kept.contains(*name)).cloned().collect();
    let new = prepare::at_version(fetcher, &version, Extent::Only(kept), named, to)?;
    let is_unchanged = |(path, file)| old.files.get(path) == Some(file);
    // A whole plugin's hash also covers what was brought along, so then its files have to tell.
    if new.version() != old.version() && !(old.choice.is_none() && new.files.iter().all(is_unchanged)) {
        return Err(Error::refused(format!("`{}` has changed in its source since it was staged", old.name))
            .with_help("discard the stage, and stage it again with --select"));
    }
    validation::require_usable(to, &new)?;
    let Staged { name, checks, replaces, moved_from, .. } = old.clone();
    Ok(Staged { name, checks, replaces, moved_from, ..new })
}

/// A chosen skill that the user has uninstalled is on offer again.
fn is_on_offer(inventory: &Inventory, bundle: &str, one: &Choosable) -> bool {
    !one.chosen || (one.kind.is_none() && inventory.skill(&one.id_in(bundle)).is_none())
}

/// The bundle that has `typed` on offer, and its id in that bundle.
fn on_offer(inventory: &Inventory, typed: &str) -> Result<Option<(String, String)>> {
    let (wanted, mut found) = (format!("/{}", typed.replace(':', "/").to_lowercase()), Vec::new());
    for bundle in inventory.bundles.iter().filter(|bundle| bundle.provenance.is_some()) {
        let choice =
            provenance::load_without_files(&bundle.path).ok().flatten().and_then(|receipt| receipt.choice);
        let is_meant = |one: &Choosable| {
            let forms = [&one.id, last_part(&one.id), &one.name].map(|own| format!("/{}/{own}", bundle.id));
            is_on_offer(inventory, &bundle.id, one)
                && forms.iter().any(|form| form.to_lowercase().ends_with(&wanted))
        };
        found.extend(
            choice.unwrap_or_default().offered.into_iter().filter(is_meant).map(|one| (&bundle.id, one)),
        );
    }
    // A name that a skill and a command share means the skill.
    if found.iter().any(|(_, one)| one.kind.is_none()) {
        found.retain(|(_, one)| one.kind.is_none());
    }
    if let [_, _, ..] = found[..] {
        let ids = Vec::from_iter(found.iter().map(|(bundle, one)| format!("`{}`", one.id_in(bundle))));
        let error =
            Error::new(ErrorCode::Ambiguous, format!("`{typed}` matches {} that are on offer", ids.len()));
        return Err(error.with_help(format!("give the full id: {}", ids.join(", "))));
    }
    Ok(found.pop().map(|(bundle, one)| (bundle.clone(), one.id)))
}

fn choices_of(inventory: &Inventory, id: &str) -> Result<Choices> {
    let (item, _) = inventory.resolve_installed(id)?;
    let offered = provenance::of_installed(item.id(), item.path())?.choice.unwrap_or_default().offered;
    let members = members(inventory, item);
    let can_slim = matches!(item, Item::Bundle(_)) && members.iter().any(|(_, is_off)| !is_off);
    let unused = members.iter().filter(|(_, is_off)| can_slim && *is_off);
    Ok(Choices {
        id: item.id().to_owned(),
        on_offer: offered.into_iter().filter(|one| is_on_offer(inventory, item.id(), one)).collect(),
        unused: unused.map(|(member, _)| member.id().to_owned()).collect(),
        auto_update: item.markers().has(AUTO_UPDATE),
    })
}
