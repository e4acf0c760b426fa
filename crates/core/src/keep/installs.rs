//! The two phases of installing: `stage`, then `commit` or `discard`.

use std::path::PathBuf;
use std::sync::{MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::Skillkeep;
use crate::changes::outside::events::Cause;
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::Request;
use crate::consent::Answers;
use crate::consent::decision::Decision;
use crate::disk::layout::INCOMING;
use crate::disk::lock::WriteLock;
use crate::disk::{arrival, replace, write};
use crate::error::{Error, ErrorCode, Failure, Result};
use crate::health;
use crate::health::subject::Subject;
use crate::install::assessment::Checker;
use crate::install::commit::{self, Acceptance, Occasion};
use crate::install::expected_hash::ExpectedHash;
use crate::install::review::{self, Stage};
use crate::install::stages::{self, StageBuilder, StageRecord, Staged};
use crate::install::{choosing, diffs, prepare, pristine, validation};
use crate::library::files::{self, Document, FileEntry};
use crate::library::model::Inventory;
use crate::library::partial::Scan;
use crate::mount::parts::caveats;
use crate::plans::Proposal;
use crate::sources;
use crate::sources::address::Source;
use crate::sources::contents::Selection;
use crate::sources::fetcher::Fetcher;
use crate::sources::offers::Offer;
use crate::sources::package::Package;
use crate::sources::progress::Progress;
use crate::sources::secret::Secret;

pub(super) const CHECKER: Checker = Checker {
    all: |root, found, files| {
        health::check(&Subject { cache: Some(files), ..Subject::new(root, found) }, |_| true)
    },
    risks: |root, found| health::check(&Subject::new(root, found), health::is_risk),
};

/// What to stage.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(default)]
#[non_exhaustive]
pub struct StageRequest {
    /// A folder, archive, git address, shorthand, marketplace or feed.
    pub source: String,
    /// Names of entries, skills or parts, or `entry/skill`, `entry/part` or `entry/commands/part`.
    pub select: Vec<String>,
    /// Take everything that the source has.
    pub all: bool,
    /// The content hash, tree hash or archive's SHA-256 that it must have.
    pub hash: Option<String>,
    /// A branch, tag or commit.
    pub reference: Option<String>,
    /// A folder within the source.
    pub path: Option<String>,
}

/// The end of staging that did not fail.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(untagged)]
pub enum Staging {
    /// It waits to be committed or discarded.
    Staged(Box<Stage>),
    /// Nothing was kept, because the user has to select first.
    Undecided(Decision),
}

/// # Installing
impl Skillkeep {
    /// Fetches, unpacks, validates and hashes, and touches nothing in `plugins/`. A dry run's stage
    /// lasts as long as this handle and its clones, and can be committed only as a dry run.
    pub fn stage(&self, request: &StageRequest, options: Options, progress: &Progress) -> Result<Staging> {
        let stage = || {
            let source = sources::parse(&request.source, &self.workspace.host)?;
            let source = sources::narrow(source, request.reference.as_deref(), request.path.as_deref())?;
            let hash = request.hash.as_deref().map(ExpectedHash::parse).transpose()?;
            let inventory = self.inventory()?;
            require_unlinked(&inventory, &source)?;
            let mut builder = self.begin_stage(options, source.to_string())?;
            let mut fetcher = self.fetcher(&builder, progress);
            let contents = fetcher.list(&source)?;
            let names: Vec<String> = source.skill.iter().chain(&request.select).cloned().collect();
            let selected: Vec<Selection> = match names[..] {
                [] if request.all || contents.candidates.len() == 1 => {
                    contents.candidates.iter().map(|candidate| (candidate, Vec::new())).collect()
                }
                [] => {
                    return Ok(Staging::Undecided(Decision::Select {
                        source: contents.source.to_string(),
                        offers: contents.offers(),
                    }));
                }
                _ => contents.select(&names)?,
            };
            for (candidate, names) in &selected {
                let packages = fetcher.resolve(&contents, candidate);
                match packages.and_then(|package| choosing::packages(&inventory, package, names)) {
                    Ok(packages) => packages.into_iter().for_each(|package| {
                        add_package(&mut builder, package, &candidate.offer, hash.as_ref(), progress)
                    }),
                    Err(error) => {
                        builder.record.failures.push(Failure { name: candidate.offer.name.clone(), error })
                    }
                }
                progress.check()?;
            }
            if builder.record.items.is_empty() {
                return Err(none_staged(&builder.record.failures, contents.candidates.len() > 1));
            }
            builder.record.notes.clone_from(&contents.notes);
            if source.secret != Secret::default() {
                builder.record.notes.push(
                    "Skillkeep does not store the credentials in the address, so to update, install from the same address again"
                        .to_owned(),
                );
            }
            self.finish_stage(builder).map(|stage| Staging::Staged(Box::new(stage)))
        };
        stage().map_err(|failure| failure.during("staging"))
    }

    /// The stages that wait for a decision, the oldest first.
    pub fn stages(&self) -> Result<Vec<Stage>> {
        let inventory = self.inventory()?;
        stages::waiting(&self.workspace.layout)
            .iter()
            .map(|stage| self.review_in(&inventory, stage))
            .collect()
    }

    /// One stage, set against the library as it is now.
    pub fn review(&self, stage: &str) -> Result<Stage> {
        self.review_in(&*self.inventory()?, &self.load_stage(stage)?)
    }

    fn review_in(&self, inventory: &Inventory, stage: &StageRecord) -> Result<Stage> {
        let inputs = self.workspace.mount_inputs(inventory)?;
        review::review(&self.workspace.layout, inventory, stage, CHECKER, &|bundle, part| {
            caveats::of(&inputs, bundle, part)
        })
    }

    /// The files of the item `name` in a stage.
    pub fn staged_files(&self, stage: &str, name: &str) -> Result<Vec<FileEntry>> {
        Ok(files::list_all(&self.staged_tree(stage, name)?))
    }

    /// Reads one of them.
    pub fn read_staged_file(&self, stage: &str, name: &str, file: &str) -> Result<Document> {
        let tree = self.staged_tree(stage, name)?;
        files::open(&files::locate(&tree, &tree, file)?, file)
    }

    /// For each file, a unified diff from what is installed to what a commit would leave.
    pub fn staged_diffs(&self, stage: &str, name: &str, files: &[impl AsRef<str>]) -> Result<Vec<String>> {
        diffs::of_files(&self.workspace.layout, &*self.inventory()?, &self.load_stage(stage)?, name, files)
    }

    /// Hashes a stage again and moves it into the library, as one operation that can be undone. This is the user's
    /// answer to its review, so it approves the hooks and servers that an install or update showed.
    pub fn commit(&self, stage: &str, accepted: &Acceptance, options: Options) -> Result<Outcome> {
        self.commit_with(stage, accepted, options, Occasion::Reviewed)
    }

    /// Like `commit`, for a stage that the user has not yet agreed to. Without consent it asks for a review,
    /// unless the stage holds only what they have had before.
    pub fn commit_or_ask(&self, stage: &str, accepted: &Acceptance, options: Options) -> Result<Outcome> {
        self.commit_with(stage, accepted, options, Occasion::Unreviewed)
    }

    pub(super) fn commit_with(
        &self,
        stage: &str,
        accepted: &Acceptance,
        options: Options,
        occasion: Occasion,
    ) -> Result<Outcome> {
        let (mismatch, risk, edits) =
            (accepted.accept_mismatch, accepted.accept_risk, accepted.replace_edits);
        let answers =
            Answers { reviewed: occasion == Occasion::Reviewed, mismatch, risk, edits, ..options.answers() };
        let commit = || {
            let lock = self.workspace.lock_unless_dry(options)?;
            let record = if lock.is_some() {
                stages::load(&self.workspace.layout.stages(), stage).map(|record| self.with_memory(record))
            } else {
                self.load_stage(stage)
            }?;
            let can_exchange = supports_exchange(lock.as_ref())?;
            let plan = |proposal: &mut Proposal| {
                commit::plan(proposal, &record, accepted, occasion, CHECKER, can_exchange)
            };
            let (mut request, mut after) = (Request { answers, ..Request::new(options, &plan) }, None);
            if occasion == Occasion::Unattended {
                request.cause = Cause::Outside;
            }
            let outcome = keeping_pristine_copies(lock.as_ref(), &record, || {
                self.change_and_then(lock.as_ref(), &request, |applied| {
                    after.clone_from(&applied.after);
                    Ok(Vec::new())
                })
            });
            // A stage outlives a question or a mistyped choice, but not having been altered or used.
            let is_used_up = outcome.as_ref().map_or_else(
                |failure| failure.code == ErrorCode::Refused,
                |outcome| matches!(outcome, Outcome::Done(_)),
            );
            if let Some(lock) = &lock {
                let tidied = if is_used_up { self.remove_stage(lock, stage) } else { stages::sweep(lock) };
                tidied
                    .and_then(|()| after.map_or_else(|| self.workspace.scan().map(Scan::Whole), Ok))
                    .and_then(|scan| pristine::collect_garbage(lock, scan.inventory()))
                    .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot tidy up after a commit"));
            }
            outcome
        };
        commit().map_err(|failure: Error| failure.during("committing"))
    }

    /// Removes a stage. The library never had any of it.
    pub fn discard(&self, stage: &str, options: Options) -> Result<()> {
        match self.workspace.lock_unless_dry(options)? {
            Some(lock) => self.remove_stage(&lock, stage),
            None => self.load_stage(stage).map(drop),
        }
    }

    /// Starts a stage in the library, or for a dry run in a temporary folder.
    pub(super) fn begin_stage(&self, options: Options, source: String) -> Result<StageBuilder> {
        let Some(_lock) = self.workspace.lock_unless_dry(options)? else {
            let mut kept = self.dry_run_stages.lock().unwrap_or_else(PoisonError::into_inner);
            let folder = match kept.take() {
                Some(folder) => folder,
                None => write::attempt(&std::env::temp_dir(), || {
                    tempfile::Builder::new().prefix("skillkeep-").tempdir()
                })?,
            };
            return StageBuilder::create(kept.insert(folder).path(), source);
        };
        StageBuilder::create(&self.workspace.layout.stages(), source)
    }

    /// A fetcher whose downloads are removed with the builder's scratch folder.
    pub(super) fn fetcher<'a>(&'a self, builder: &StageBuilder, progress: &'a Progress) -> Fetcher<'a> {
        Fetcher::new(&self.workspace.host, &self.workspace.layout, progress, builder.scratch())
    }

    /// Saves a stage, and returns its review.
    pub(super) fn finish_stage(&self, builder: StageBuilder) -> Result<Stage> {
        if builder.record.items.iter().map(|item| item.files.len()).sum::<usize>() >= write::MANY {
            write::start_sync(&builder.record.folder);
        }
        let stage = self.review_in(&*self.inventory()?, &builder.record)?;
        *self.last_stage() = Some(builder.finish()?);
        Ok(stage)
    }

    fn last_stage(&self) -> MutexGuard<'_, Option<StageRecord>> {
        self.last_stage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with_memory(&self, record: StageRecord) -> StageRecord {
        match &*self.last_stage() {
            Some(made) => record.remembering(made),
            None => record,
        }
    }

    fn remove_stage(&self, lock: &WriteLock, id: &str) -> Result<()> {
        self.last_stage().take_if(|made| made.id() == id);
        stages::discard(lock, id)
    }

    pub(super) fn load_stage(&self, id: &str) -> Result<StageRecord> {
        let kept = self
            .dry_run_stages
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map(|folder| folder.path().to_owned());
        kept.and_then(|within| stages::load(&within, id).ok())
            .map_or_else(|| stages::load(&self.workspace.layout.stages(), id), Ok)
            .map(|record| self.with_memory(record))
    }

    fn staged_tree(&self, stage: &str, name: &str) -> Result<PathBuf> {
        let stage = self.load_stage(stage)?;
        Ok(stage.tree(stage.item(name)?.number))
    }
}

fn require_unlinked(inventory: &Inventory, source: &Source) -> Result<()> {
    let Some(folder) = &source.local_path else { return Ok(()) };
    let links = inventory
        .bundles
        .iter()
        .map(|bundle| (&bundle.id, &bundle.linked_to))
        .chain(inventory.skills.iter().map(|skill| (&skill.id, &skill.linked_to)));
    let folder = folder.join(&source.path);
    links.into_iter().find(|(_, target)| target.as_ref().is_some_and(|target| folder == **target)).map_or(
        Ok(()),
        |(id, _)| {
            Err(Error::refused(format!(
                "`{id}` in the library is a link to `{source}`, so it cannot be installed from there"
            ))
            .with_help("it is already in the library; if you want a copy instead, uninstall the link first"))
        },
    )
}

/// The commit moves a stage's files, so it can run at the same time only if all of them are in memory.
fn keeping_pristine_copies<T>(
    lock: Option<&WriteLock>,
    stage: &StageRecord,
    commit: impl FnOnce() -> T,
) -> T {
    let Some(lock) = lock else { return commit() };
    let keep = |staged: &Staged| {
        pristine::keep(lock, &stage.tree(staged.number), &staged.files, &staged.memory.files)
            .unwrap_or_else(|failure| tracing::warn!(%failure, "cannot keep a pristine copy"))
    };
    let (in_memory, on_disk): (Vec<_>, Vec<_>) = stage.items.iter().partition(|staged| {
        staged.files.len() >= write::MANY && staged.files.len() == staged.memory.files.count()
    });
    on_disk.into_iter().for_each(keep);
    std::thread::scope(|scope| {
        scope.spawn(|| in_memory.into_iter().for_each(keep));
        commit()
    })
}

/// Whether the library's filesystem can swap two folders in one step. A dry run cannot try, and supposes so.
pub(super) fn supports_exchange(lock: Option<&WriteLock>) -> Result<bool> {
    let Some(lock) = lock else { return Ok(true) };
    let can = replace::can_exchange_in(&lock.layout.absolute(INCOMING));
    arrival::sweep(lock).and(can)
}

/// Adds it to the stage as an item, or as a failure.
fn add_package(
    builder: &mut StageBuilder,
    package: Package,
    offer: &Offer,
    hash: Option<&ExpectedHash>,
    progress: &Progress,
) {
    let name = package.name.clone();
    let added = if builder.record.item(&name).is_ok() {
        Err(Error::refused("an earlier entry has the same name"))
    } else {
        builder.add(|tree| {
            let staged = prepare::copy(package, hash, tree, progress)?;
            // That spares a large plugin another scan.
            if offer.remote || (offer.skills.is_empty() && offer.parts.is_empty()) {
                validation::require_usable(tree, &staged)?;
            }
            Ok(Some(staged))
        })
    };
    builder.record.failures.extend(added.err().map(|error| Failure { name, error }));
}

fn none_staged(failures: &[Failure], is_one_of_several: bool) -> Error {
    match failures {
        [only] if !is_one_of_several => only.error.clone(),
        [first, ..] => {
            let causes: Vec<String> = failures
                .iter()
                .take(5)
                .map(|failure| format!("`{}`: {}", failure.name, failure.error.message))
                .collect();
            let more = failures
                .len()
                .checked_sub(5)
                .filter(|more| *more > 0)
                .map(|more| format!("; and {more} more"))
                .unwrap_or_default();
            Error { message: causes.join("; ") + &more, ..first.error.clone() }
        }
        [] => Error::state("there is nothing to stage"),
    }
}

impl Stage {
    /// The first hash or commit in it that is not the expected one, as the question that a commit would ask.
    pub fn mismatch(&self) -> Option<Decision> {
        let broken = self.items.iter().find_map(|item| {
            Some((item.name.clone(), item.checks.iter().find(|check| !check.holds())?.clone()))
        });
        broken.map(|(name, check)| commit::mismatch(&self.stage, &name, &check))
    }
}
