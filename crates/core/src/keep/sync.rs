//! Stages what a project's lock lists and the library lacks.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;

use super::Skillkeep;
use crate::changes::report::Options;
use crate::consent::decision::Decision;
use crate::consent::{Answers, ConsentRequest};
use crate::error::{Error, ErrorCode, Failure, Result};
use crate::install::prepare;
use crate::install::review::Stage;
use crate::install::stages::{self, Staged};
use crate::library::hash::skills_cli;
use crate::library::model::Inventory;
use crate::library::provenance::{Origin, Verdict};
use crate::mount;
use crate::projects::lock::{self, Lock, Pin};
use crate::projects::own;
use crate::projects::pins::LockStatus;
use crate::settings::Settings;
use crate::sources;
use crate::sources::address::address_and_path;
use crate::sources::fetcher::{Fetcher, RecordedVersion};
use crate::sources::progress::Progress;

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
            let lacking = lock
                .items
                .iter()
                .zip(states)
                .filter(|(_, item)| matches!(item.state, LockStatus::Missing | LockStatus::Outdated));
            let wanted: Vec<(&String, &Pin, Origin)> =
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

            self.add_project(&project, options)?;
            let mut builder =
                self.begin_stage(options, project.join(lock::FILE).to_string_lossy().into_owned())?;
            let (mut fetcher, mut failures) = (self.fetcher(&builder, progress), Vec::new());
            for (id, pin, origin) in wanted {
                let added = builder.add(|tree| {
                    prepare_pinned(&mut fetcher, id, pin, &origin, tree).map(|staged| Some(staged.named(id)))
                });
                progress.check()?;
                failures.extend(added.err().map(|error| Failure { name: id.clone(), error }));
            }
            // Several skills of `skills-lock.json` may be parts of one plugin.
            let mut seen = BTreeSet::new();
            builder.record.items.retain(|staged| {
                staged.verdict() == Verdict::Mismatch || seen.insert(staged.tree_hash.clone())
            });
            let stage = (!builder.record.items.is_empty())
                .then(|| self.finish_stage(builder).map(Box::new))
                .transpose()?;
            Ok(Syncing::Prepared { stage, failures })
        };
        stage().map_err(|failure: Error| failure.during("syncing"))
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

/// Copies the version that a lock pins to `to`.
fn prepare_pinned(fetcher: &mut Fetcher, id: &str, pin: &Pin, origin: &Origin, to: &Path) -> Result<Staged> {
    let Some(foreign) = &pin.foreign else {
        let tree_hash = pin.tree_hash.as_deref().ok_or_else(|| {
            Error::refused("the lock file has no tree hash for it, so it cannot be verified")
        })?;
        let plugin_id = pin.plugin_id.as_deref().unwrap_or(id);
        let version = RecordedVersion {
            plugin_id,
            origin,
            tree_hash,
            definition: pin.definition.as_ref(),
            is_skill: id.contains('/'),
        };
        return Ok(Staged { locked_as: Some(id.to_owned()), ..prepare::recorded(fetcher, &version, to)? });
    };
    let contents = fetcher.list_recorded(&origin.location)?;
    let (candidate, skills) = contents.select(&[id.to_owned()])?.swap_remove(0);
    let mut staged =
        prepare::copy(fetcher.resolve(&contents, candidate)?, None, to, fetcher.context.progress)?;
    let chosen = prepare::skill_folders(&staged, to, &skills)?;
    // The whole plugin comes, kept to projects, so that another of its skills needs no second fetch.
    let folder = to.join(chosen.and_then(|chosen| chosen.into_iter().next()).unwrap_or_default());
    if let Some(hash) = &foreign.hash {
        staged.checks.push(stages::check("computedHash", hash, Some(&skills_cli::of(&folder)?)));
    }
    Ok(Staged { locked_as: Some(staged.plugin_id.clone()), ..staged })
}
