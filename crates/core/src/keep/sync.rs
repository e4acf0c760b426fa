//! Stages what a project's lock lists and the library lacks.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::Skillkeep;
use crate::changes::report::{Options, Outcome};
use crate::consent::decision::Decision;
use crate::consent::{Answers, ConsentRequest};
use crate::disk::layout::file_name;
use crate::error::{Error, ErrorCode, Failure, Result};
use crate::install::review::Stage;
use crate::install::stages::{self, Staged};
use crate::install::{choosing, prepare};
use crate::library::hash::skills_cli;
use crate::library::model::{Inventory, Skill};
use crate::library::provenance::{self, Origin, Verdict};
use crate::library::resolve::Item;
use crate::library::scan;
use crate::mount;
use crate::projects::lock::{self, Lock};
use crate::projects::pin::Pin;
use crate::projects::pins::{self, LockStatus};
use crate::projects::{LocalLibrary, own, switching_on};
use crate::settings::Settings;
use crate::sources;
use crate::sources::address::address_and_path;
use crate::sources::fetcher::{Fetcher, RecordedVersion};
use crate::sources::package::{Extent, Package};
use crate::sources::progress::Progress;
use crate::words::listed;

/// An id in a lock, its pin, and where this machine gets it.
type Wanted<'a> = (&'a String, &'a Pin, Origin);

/// The end of staging for a project that did not fail.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(untagged)]
pub enum Syncing {
    /// The project is added, and has its mounts for what the library had.
    #[non_exhaustive]
    Prepared {
        /// What was fetched, if anything was. `commit` installs and mounts it.
        stage: Option<Box<Stage>>,
        /// What could not be fetched.
        failures: Vec<Failure>,
        /// What the user should know, such as what was disabled and is now on for projects.
        notes: Vec<String>,
    },
    /// Nothing was fetched, because the user has to decide first.
    Undecided(Decision),
}

/// # Syncing a project
impl Skillkeep {
    /// Fetches and verifies what a project's locks list and the library lacks. A source that this library
    /// has not used needs consent, also in a dry run. A version that the user installed is never staged over.
    pub fn stage_sync(&self, folder: &Path, options: Options, progress: &Progress) -> Result<Syncing> {
        let stage = || {
            let (project, inventory) = (self.project_root(folder)?, self.inventory()?);
            if !lock::files(&project).iter().any(|file| file.exists()) {
                let error = Error::new(
                    ErrorCode::UnknownResource,
                    format!("`{}` has no {}", project.display(), lock::FILE),
                );
                return Err(error.with_help("run `skillkeep project use ID` to create one"));
            }
            let inputs = self.workspace.mount_inputs(&inventory)?;
            let own = || own::names(mount::projects::foreign_entries(&inputs, &project));
            let (lock, _) = Lock::load(&project, &[])?.with_foreign(&project, own);
            let states = self.compare(&lock, &project, &inputs)?;
            let off = states.iter().flat_map(|item| &item.used).filter(|id| !inventory.is_enabled(id));
            let off = Vec::from_iter(off.cloned());
            let lacking = lock
                .items
                .iter()
                .zip(states)
                .filter(|(_, item)| matches!(item.state, LockStatus::Missing | LockStatus::Outdated));
            let wanted: Vec<Wanted> =
                lacking.filter_map(|((id, pin), _)| Some((id, pin, pin.origin(&project)?))).collect();
            let sources = self.unused_sources(&inventory, wanted.iter().map(|(.., origin)| origin))?;
            let mut consent = ConsentRequest::default();
            if !sources.is_empty() {
                consent.ask(Decision::Sources { sources });
            }
            // A dry run fetches too.
            if let Err(question) =
                consent.decide(Answers { yes: options.consent, ..Answers::default() }, &inputs.settings)
            {
                return Ok(Syncing::Undecided(*question));
            }

            let notes = self.add_and_switch_on(&project, &off, options)?;
            let mut builder =
                self.begin_stage(options, project.join(lock::FILE).to_string_lossy().into_owned())?;
            let (mut fetcher, mut failures) = (self.fetcher(&builder, progress), Vec::new());
            let library = LocalLibrary {
                layout: &self.workspace.layout,
                host: &self.workspace.host,
                inventory: &inventory,
            };
            for one @ (id, pin, _) in &wanted {
                let added = builder.add(|tree| {
                    let staged = match pin.foreign {
                        Some(_) => prepare_foreign(&mut fetcher, &inventory, one, &wanted, tree),
                        None => prepare_pinned(
                            &mut fetcher,
                            one,
                            pins::item_for(id, pin, &project, library),
                            tree,
                        ),
                    };
                    staged.map(|staged| Some(staged.named(id)))
                });
                progress.check()?;
                failures.extend(added.err().map(|error| Failure { name: (*id).clone(), error }));
            }
            // Several skills of `skills-lock.json` may be parts of one plugin.
            let mut seen = BTreeSet::new();
            builder.record.items.retain(|staged| {
                staged.verdict() == Verdict::Mismatch || seen.insert(staged.tree_hash.clone())
            });
            let stage = (!builder.record.items.is_empty())
                .then(|| self.finish_stage(builder).map(Box::new))
                .transpose()?;
            Ok(Syncing::Prepared { stage, failures, notes })
        };
        stage().map_err(|failure: Error| failure.during("syncing"))
    }

    /// Returns the notes on what was switched on.
    fn add_and_switch_on(&self, project: &Path, off: &[String], options: Options) -> Result<Vec<String>> {
        if off.is_empty() {
            return self.add_project(project, options).map(|_| Vec::new());
        }
        let outcome = self.change_project(project, options, "switching on", |proposal, path, _| {
            proposal.summary = format!("Switched on {} for {}", listed(off), file_name(path));
            switching_on::plan(proposal, off)
        })?;
        Ok(if let Outcome::Done(report) = outcome { report.notes } else { Vec::new() })
    }

    fn unused_sources<'a>(
        &self,
        inventory: &Inventory,
        origins: impl Iterator<Item = &'a Origin>,
    ) -> Result<Vec<String>> {
        let address = |source: &String| {
            let parsed = sources::parse(source, &self.workspace.host)
                .map_or_else(|_| source.clone(), |source| source.to_string());
            address_and_path(&parsed).0.to_owned()
        };
        let addresses = |origin: &Origin| {
            Vec::from_iter([&origin.location].into_iter().chain(&origin.fetched_from).map(address))
        };
        let mut known: BTreeSet<String> =
            inventory.installed().flat_map(|(_, own)| addresses(&own.source)).collect();
        known.extend(Settings::load(&self.workspace.host)?.sources.iter().map(address));
        Ok(BTreeSet::from_iter(origins.flat_map(addresses)).difference(&known).cloned().collect())
    }
}

/// Copies the version that a lock pins to `to`. If the library has some of it, `installed` gets the rest.
fn prepare_pinned(
    fetcher: &mut Fetcher,
    (id, pin, origin): &Wanted,
    installed: Option<Item>,
    to: &Path,
) -> Result<Staged> {
    let receipt = installed.map(|item| provenance::of_installed(item.id(), item.path())).transpose()?;
    let more = installed.zip(receipt.as_ref()).map(|(item, receipt)| pin.not_chosen_in(receipt, item.path()));
    let more = more.unwrap_or_default();
    if let Some((item, receipt)) = installed.zip(receipt).filter(|_| !more.is_empty()) {
        let extent = (pin.only.is_empty() && pin.skills.is_empty()).then_some(Extent::Whole);
        let mut staged = prepare::installed(fetcher, item, extent, more, to)?;
        let differing =
            if pin.is_version_of(&receipt) { Vec::new() } else { pin.differing_in(&staged.files) };
        if !differing.is_empty() {
            let message = format!(
                "you have a different version of `{}`, in which {} has changed",
                item.id(),
                listed(&differing)
            );
            return Err(Error::state(message).with_help(
                "add the skill to yours and lock that version, or uninstall yours and sync again",
            ));
        }
        staged.checks = vec![stages::check("treeHash", receipt.version(), Some(staged.version()))];
        return Ok(Staged { locked_as: Some((*id).clone()), ..staged });
    }
    let tree_hash = pin
        .tree_hash
        .as_deref()
        .ok_or_else(|| Error::refused("the lock file has no tree hash for it, so it cannot be verified"))?;
    let plugin_id = pin.plugin_id.as_deref().unwrap_or(id);
    let version = RecordedVersion {
        plugin_id,
        origin,
        definition: pin.definition.as_ref(),
        is_skill: id.contains('/'),
    };
    // A pristine copy does not say what else the plugin has.
    let staged = if !pin.only.is_empty() {
        let extent = if pin.takes_all { Extent::EverySkillAndPart } else { Extent::Only(pin.only.clone()) };
        prepare::recorded(fetcher, &version, extent, tree_hash, to)?
    } else if let Some(staged) = prepare::restored(fetcher, &version, tree_hash, to)? {
        staged
    } else {
        prepare::recorded(fetcher, &version, Extent::Whole, tree_hash, to)?
    };
    Ok(Staged { locked_as: Some((*id).clone()), ..staged })
}

/// Copies a skill of `skills-lock.json`, with those of `all` that are in the same plugin.
fn prepare_foreign(
    fetcher: &mut Fetcher,
    inventory: &Inventory,
    (id, pin, origin): &Wanted,
    all: &[Wanted],
    to: &Path,
) -> Result<Staged> {
    let contents = fetcher.list_recorded(&origin.location)?;
    let (candidate, own) = contents.select(&[(*id).clone()])?.swap_remove(0);
    let others =
        all.iter().filter(|(_, pin, other)| pin.foreign.is_some() && other.location == origin.location);
    let others = others.filter_map(|(id, ..)| contents.select(&[(*id).clone()]).ok()?.pop());
    let named = Vec::from_iter(
        others.filter(|(other, _)| std::ptr::eq(*other, candidate)).flat_map(|(_, names)| names),
    );
    let package = fetcher.resolve(&contents, candidate)?;
    let is_own_skill = package.cut.own_skill.as_ref() == Some(*id);
    let package = package.kept_as_one_skill(is_own_skill);
    let earlier = choosing::earlier(inventory, &package);
    let extent = match &earlier {
        // The lock's hash is that of the folder as it is.
        _ if package.cut.is_skill || own.is_empty() => Extent::Literal,
        Some(receipt) => Extent::of(receipt.choice.as_ref()),
        None => Extent::Only([].into()),
    };
    let mut staged = prepare::copy(Package { extent, named, ..package }, None, to, fetcher.context.progress)?;
    if let Some(hash) = pin.foreign.as_ref().and_then(|foreign| foreign.hash.as_ref()) {
        let found = scan::as_bundle(to, "staged", staged.definition.as_ref());
        let is_it = |skill: &&Skill| !own.is_empty() && (skill.name == **id || skill.folder_name() == *id);
        let folder = found.skills.iter().find(is_it).map_or(to, |skill| &skill.path);
        staged.checks.push(stages::check("computedHash", hash, Some(&skills_cli::of(folder)?)));
    }
    let same = earlier.filter(|receipt| receipt.choice.is_some() && receipt.version() == staged.version());
    let replaces = same.map(|receipt| receipt.provenance.installed_at);
    let chosen = staged.chosen.take().filter(|_| staged.choice.is_some());
    Ok(Staged { locked_as: Some(staged.plugin_id.clone()), replaces, chosen, ..staged })
}
