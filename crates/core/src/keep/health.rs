//! The calls that check a library or any folder, score it, and make the safe repairs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Skillkeep, offered};
use crate::changes::mounting;
use crate::changes::outside::todos;
use crate::changes::report::{Options, Outcome};
use crate::consent::decision::Decision;
use crate::disk::layout::SKILL_FILE;
use crate::disk::{read, record, write};
use crate::error::{Error, ErrorCode, Result};
use crate::health::accepted::{Accepted, AcceptedFinding};
use crate::health::budget::{self, Budget};
use crate::health::fixes::{self, Fix};
use crate::health::score::{self, Score};
use crate::health::snapshots::{self, Delta, HealthSnapshot};
use crate::health::subject::{self, Subject};
use crate::health::{self, advice, leftovers, lists, sarif};
use crate::install::stages;
use crate::library::findings::Finding;
use crate::library::model::{Inventory, Skill};
use crate::library::parts::item::PartKind;
use crate::lifecycle::kept_edits;
use crate::mount::Mounts;
use crate::mount::plan::FolderPlan;
use crate::mount::servers::listing::RegistrationState;
use crate::platform::Host;
use crate::words::{count, counted};
use crate::{git, stamp};

/// How long a todo, stage or kept edit may wait before it costs points.
const OVERDUE_AFTER: jiff::SignedDuration = jiff::SignedDuration::from_hours(7 * 24);

/// What to check, and how.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(default)]
#[non_exhaustive]
pub struct CheckRequest {
    /// Any folder, in place of the library.
    pub folder: Option<PathBuf>,
    /// `marketplace`, for its rules too.
    pub policy: Option<String>,
    /// Run the programs that prerequisites name, to learn their versions.
    pub probe: bool,
    /// A project in which to look for what plugins have retired.
    pub project: Option<PathBuf>,
}

/// What a check found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Checked {
    /// The folder that the findings' paths start from.
    pub root: PathBuf,
    /// How many skills were checked.
    pub skills: u32,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// The findings that the user has accepted, which do not count.
    pub accepted: Vec<AcceptedFinding>,
    /// The safe repairs that could be made.
    pub fixes: Vec<Fix>,
}

/// How the library is doing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Health {
    /// The library's score.
    #[serde(flatten)]
    pub score: Score,
    /// The one thing that is most worth doing.
    pub advice: String,
    /// Each metric against the snapshot before.
    pub deltas: Vec<Delta>,
    /// The snapshots, the oldest first, ending with the result now.
    pub history: Vec<HealthSnapshot>,
    /// The findings and fixes.
    pub checked: Checked,
    /// What it costs of agents' context.
    pub budget: Budget,
    /// By id.
    pub bundles: BTreeMap<String, Score>,
    /// By id.
    pub skills: BTreeMap<String, Score>,
}

impl Checked {
    /// Checks any folder, with no library. It only reads.
    pub fn folder(host: &Host, folder: &Path, request: &CheckRequest) -> Result<Self> {
        let (root, inventory) = read_folder(host, folder).map_err(|failure| failure.during("checking"))?;
        Ok(Self::of(&subject_of(host, &root, &inventory, request)?))
    }

    /// The findings as a SARIF 2.1.0 log. Those that are accepted are in it as suppressed.
    pub fn sarif(&self) -> impl Serialize + use<> {
        sarif::log(&self.root, &self.findings, &self.accepted)
    }

    fn of(subject: &Subject) -> Self {
        let (findings, accepted) = health::check_with_accepted(subject, |_| true);
        let skills = subject.inventory.skills.iter().filter(|skill| !skill.is_draft()).count();
        Self {
            root: subject.root.clone(),
            skills: count(skills),
            fixes: fixes::all(&subject.root, &findings),
            findings,
            accepted,
        }
    }
}

pub(super) fn real_folder(host: &Host, folder: &Path) -> Result<PathBuf> {
    let real = read::real_path(&host.expand(folder)).map_err(|cause| Error::read(folder, &cause))?;
    match real.is_dir() {
        true => Ok(real),
        false if real.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE)) => {
            Ok(write::parent(&real).to_owned())
        }
        false => Err(Error::new(ErrorCode::InvalidInput, format!("`{}` is not a folder", folder.display()))
            .with_help("give the folder of a skill, plugin or repository")),
    }
}

fn read_folder(host: &Host, folder: &Path) -> Result<(PathBuf, Inventory)> {
    let root = real_folder(host, folder)?;
    let inventory = subject::inventory_of(&root);
    // A check that looked at nothing must not pass.
    if inventory.bundles.is_empty() && Subject::new(&root, &inventory).marketplaces().is_empty() {
        return Err(Error::new(
            ErrorCode::InvalidInput,
            format!("`{}` contains no skill, plugin or marketplace", root.display()),
        )
        .with_help("give the folder of a skill, plugin or marketplace"));
    }
    Ok((root, inventory))
}

fn subject_of<'a>(
    host: &'a Host,
    root: &Path,
    inventory: &'a Inventory,
    request: &CheckRequest,
) -> Result<Subject<'a>> {
    Ok(Subject {
        config: health::config_of(root, request.policy.as_deref())?,
        host: Some(host),
        may_probe: request.probe,
        project: request.project.as_ref().map(|project| real_folder(host, project)).transpose()?,
        ..Subject::new(root, inventory)
    })
}

fn distinct(ids: &[impl AsRef<str>]) -> Result<Vec<&str>> {
    if ids.is_empty() {
        return Err(
            Error::new(ErrorCode::InvalidInput, "no finding was named").with_help("give a finding's id")
        );
    }
    Ok(Vec::from_iter(BTreeSet::from_iter(ids.iter().map(|id| id.as_ref().trim()))))
}

/// The ids of the skills that are on for an agent, and that something in its folder keeps from it.
fn blocked<'a>(inventory: &'a Inventory, mounts: &Mounts) -> Vec<&'a str> {
    let in_folder = |plan: &FolderPlan| {
        let skills = plan.obstacles.iter().filter_map(|obstacle| inventory.skill(&obstacle.skill));
        let lacks = |skill: &&Skill| {
            !plan.skills.contains_key(&skill.id)
                && plan.agents.iter().any(|agent| inventory.is_on_for(skill, agent))
        };
        Vec::from_iter(skills.filter(lacks).map(|skill| skill.id.as_str()))
    };
    Vec::from_iter(BTreeSet::from_iter(mounts.folders.iter().flat_map(in_folder)))
}

/// # Health
impl Skillkeep {
    /// Checks the library, or the request's folder. It only reads.
    pub fn check(&self, request: &CheckRequest) -> Result<Checked> {
        self.with_subject(request, None, |subject| Ok(Checked::of(subject)))
    }

    /// Makes the safe repairs in these files, or with none named in all, as one operation that can be undone.
    pub fn fix(&self, request: &CheckRequest, files: &[String], options: Options) -> Result<Outcome> {
        let folder =
            request.folder.as_ref().map(|folder| real_folder(&self.workspace.host, folder)).transpose()?;
        self.reaching_folder(folder, options)?.change(options, "fixing", |proposal| {
            // The lock is held by now, so the scan at hand is the one to go by.
            let checked =
                self.with_subject(request, Some(proposal.inventory), |subject| Ok(Checked::of(subject)))?;
            let fixes: Vec<Fix> = checked
                .fixes
                .into_iter()
                .filter(|fix| files.is_empty() || files.contains(&fix.path))
                .collect();
            proposal.summary = if fixes.is_empty() {
                "Nothing can be fixed safely".to_owned()
            } else {
                format!("Fixed {}", counted(fixes.len(), "file"))
            };
            fixes
                .into_iter()
                .try_for_each(|fix| proposal.plan.edit_file(&checked.root.join(fix.path), fix.content))
        })
    }

    /// Accepts the findings with these ids, so that they do not count until their files change. It can be undone.
    pub fn accept_findings(
        &self,
        request: &CheckRequest,
        ids: &[impl AsRef<str>],
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        let (keep, ids) = (self.reaching_acceptances(request, options)?, distinct(ids)?);
        keep.change(options, "accepting findings", |proposal| {
            let Checked { root, findings, accepted, .. } =
                self.with_subject(request, Some(proposal.inventory), |subject| Ok(Checked::of(subject)))?;
            let present =
                Vec::from_iter(findings.iter().chain(accepted.iter().map(|accepted| &accepted.finding)));
            Accepted::load(&root)?.plan_accepting(proposal, &root, &present, &ids, reason)
        })
    }

    /// Makes accepted findings count again. It can be undone.
    pub fn unaccept_findings(
        &self,
        request: &CheckRequest,
        ids: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        let (keep, ids) = (self.reaching_acceptances(request, options)?, distinct(ids)?);
        let folder =
            request.folder.as_ref().map(|folder| real_folder(&self.workspace.host, folder)).transpose()?;
        let root = folder.as_deref().unwrap_or(self.root());
        keep.change(options, "taking back an acceptance", |proposal| {
            Accepted::load(root)?.plan_revoking(proposal, root, &ids)
        })
    }

    fn reaching_acceptances(&self, request: &CheckRequest, options: Options) -> Result<Self> {
        let folder =
            request.folder.as_ref().map(|folder| real_folder(&self.workspace.host, folder)).transpose()?;
        let library = read::real_path_so_far(self.root());
        if let Some(inside) = folder.as_ref().filter(|folder| folder.starts_with(&library)) {
            let message = format!(
                "`{}` is in the library, whose findings are accepted for it as a whole",
                inside.display()
            );
            return Err(Error::new(ErrorCode::InvalidInput, message)
                .with_help("run `skillkeep check` without a folder, and use the id that it shows"));
        }
        self.reaching_folder(folder, options)
    }

    /// Clears from the request's project what plugins have retired. Needs consent; the archive gets a copy.
    pub fn clear_leftovers(&self, request: &CheckRequest, options: Options) -> Result<Outcome> {
        let project = request.project.as_ref().ok_or_else(|| {
            Error::new(ErrorCode::InvalidInput, "no project was named").with_help("give --project DIR")
        })?;
        let project = real_folder(&self.workspace.host, project)?;
        self.reaching_folder(Some(project.clone()), options)?.change(
            options,
            "removing retired content",
            |proposal| {
                let found = self.with_subject(request, Some(proposal.inventory), |subject| {
                    Ok(leftovers::find(subject))
                })?;
                let files = leftovers::plan(proposal, &project, &found)?;
                if !files.is_empty() {
                    proposal.consent.ask(Decision::Leftovers { files });
                }
                Ok(())
            },
        )
    }

    /// Checks and scores the library. Unless it is a dry run, a result that has changed is kept as a snapshot.
    pub fn health(&self, options: Options) -> Result<Health> {
        let inventory = self.inventory()?;
        let checked = self
            .with_subject(&CheckRequest::default(), Some(&inventory), |subject| Ok(Checked::of(subject)))?;
        let inputs = self.workspace.mount_inputs(&inventory)?;
        let mounts = mounting::plan(&inputs);
        let servers = self.agents_of_servers(&inventory)?;
        let (offers, texts) = (offered::all(&inputs, &mounts), lists::read_texts(&inventory));
        let lists = lists::all(inputs.host, &inventory, &texts, &offers);
        let budget = budget::of(&inventory, &inputs.settings, &texts, (&offers, &lists), &servers);
        let (waiting, blocked) = (self.left_waiting(&inventory), blocked(&inventory, &mounts));
        let (score, metrics) = score::of_library(&inventory, &checked.findings, &budget, waiting, &blocked);
        let advice = advice::of_library(&inventory, &checked.findings, &budget, waiting, &blocked);
        let lock = self
            .workspace
            .lock_unless_dry(options)
            .inspect_err(|failure| tracing::info!(%failure, "cannot keep a snapshot"))
            .ok()
            .flatten();
        let mut history: Vec<HealthSnapshot> = snapshots::all(&self.workspace.layout).collect();
        if history.last().is_none_or(|last| last.metrics != metrics) {
            let commit = git::ask(git::git(&self.workspace.host, self.root()).args([
                "rev-parse",
                "--verify",
                "--quiet",
                "HEAD",
            ]))
            .ok()
            .flatten();
            let timestamp = stamp::iso(jiff::Timestamp::now());
            let snapshot = HealthSnapshot {
                format: record::FORMAT,
                timestamp,
                commit: commit.map(|commit| commit.trim().to_owned()),
                score: score.score,
                metrics,
            };
            lock.iter().try_for_each(|lock| snapshots::add(lock, &snapshot))?;
            history.push(snapshot);
        }
        let [bundles, skills] = score::of_items(&inventory, &checked.findings);
        Ok(Health {
            score,
            advice,
            deltas: snapshots::deltas(&history),
            history,
            checked,
            budget,
            bundles,
            skills,
        })
    }

    /// An agent's id once for each server that it gets.
    fn agents_of_servers(&self, inventory: &Inventory) -> Result<Vec<String>> {
        if !inventory.parts.iter().any(|part| part.kind == PartKind::Server) {
            return Ok(Vec::new());
        }
        let given =
            [RegistrationState::Registered, RegistrationState::WithPlugin, RegistrationState::Pending];
        let all = self.mcp_servers()?.servers.into_iter().flat_map(|server| server.agents);
        Ok(all.filter(|found| given.contains(&found.state)).map(|found| found.agent).collect())
    }

    fn left_waiting(&self, inventory: &Inventory) -> usize {
        let written = todos::list(&self.workspace.layout, inventory)
            .into_iter()
            .filter_map(|todo| jiff::Timestamp::try_from(todo.path.metadata().ok()?.modified().ok()?).ok());
        let dated = stages::waiting(&self.workspace.layout)
            .into_iter()
            .map(|stage| stage.created_at)
            .chain(kept_edits::list(&self.workspace.layout).into_iter().map(|edit| edit.kept_at));
        written
            .chain(dated.filter_map(|time| time.parse().ok()))
            .filter(|time| jiff::Timestamp::now().duration_since(*time) > OVERDUE_AFTER)
            .count()
    }

    fn with_subject<T>(
        &self,
        request: &CheckRequest,
        library: Option<&Inventory>,
        work: impl FnOnce(&Subject) -> Result<T>,
    ) -> Result<T> {
        match (&request.folder, library) {
            (Some(folder), _) => read_folder(&self.workspace.host, folder).and_then(|(root, inventory)| {
                work(&subject_of(&self.workspace.host, &root, &inventory, request)?)
            }),
            (None, Some(inventory)) => work(&Subject {
                is_library: true,
                ..subject_of(&self.workspace.host, self.root(), inventory, request)?
            }),
            (None, None) => self.with_subject(request, Some(&*self.inventory()?), work),
        }
    }
}
