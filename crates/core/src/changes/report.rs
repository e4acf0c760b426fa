//! The options that a call which changes the library takes, and the report that it returns.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::Serialize;

use super::outside::events::Event;
use crate::consent::decision::Decision;
use crate::consent::{self, Answers};
use crate::disk::layout::{INCOMING, Layout};
use crate::disk::step::Step;
use crate::error::Failure;
use crate::library::impact::Impact;
use crate::library::model::Inventory;
use crate::mount::Mounts;
use crate::mount::contents::Mount;
use crate::mount::parts::plan::{ChangeKind, PartsPlan};
use crate::mount::plan::FolderPlan;
use crate::settings::LibrarySettings;

/// How to carry out a change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Report the plan and write nothing.
    pub dry_run: bool,
    /// Go ahead even if dependents break or archive entries are deleted permanently.
    pub consent: bool,
    /// Record the events that this change raises as acknowledged, because the user is watching it happen.
    pub seen: bool,
    /// A person is there to answer, so a rollback or an undo asks before it archives their later work. Otherwise
    /// it goes ahead, and its report names that work.
    pub attended: bool,
}

impl Options {
    /// A dry run changes nothing, so it needs no ordinary consent.
    pub(crate) fn answers(self) -> Answers {
        Answers { yes: self.consent || self.dry_run, later_work: !self.attended, ..Answers::default() }
    }
}

/// The result of a call that changes the library, unless the call failed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(untagged)]
pub enum Outcome {
    /// It was done, or with a dry run, would be.
    Done(Box<Report>),
    /// Nothing was changed, because the user has to decide first.
    Undecided(Decision),
}

/// What a change did, or would do.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Report {
    /// One line, in the past tense.
    pub summary: String,
    /// Whether this is only a plan.
    pub dry_run: bool,
    /// Its id in the history, if it changed something that can be undone.
    pub operation: Option<String>,
    /// The full ids of what it acted on, as they are afterwards.
    pub ids: Vec<String>,
    /// Each write to the library and to agents' folders.
    pub changes: Vec<Change>,
    /// The skills and bundles that depend on what was changed.
    pub impact: Impact,
    /// Skills and bundles that are still disabled, although the newly enabled ones require them.
    pub needs: Vec<String>,
    /// Things the user should know.
    pub notes: Vec<String>,
    /// The places where an agent's folder could not be made to match the switches.
    pub conflicts: Vec<Conflict>,
    /// The events that were raised.
    pub events: Vec<Event>,
    /// The parts of the request that failed, while the rest went ahead.
    pub failures: Vec<Failure>,
}

/// One write.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Change {
    /// The kind of write.
    pub action: Action,
    /// The path that is written.
    pub path: PathBuf,
    /// A move's destination, a mount's target, or the id of a server or another part.
    pub to: Option<PathBuf>,
    /// For a mount: the agents whose folder it is in.
    pub agents: Vec<String>,
}

/// The kinds of write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// A file or link is made in the library.
    Create,
    /// A file is rewritten.
    Edit,
    /// A file or link is removed from the library.
    Remove,
    /// A folder is moved.
    Move,
    /// A link is put in an agent's folder.
    Mount,
    /// A link is taken out of an agent's folder.
    Unmount,
    /// A folder replaces a link or another version of itself, or a mount changes its form.
    Replace,
    /// An MCP server is written into an agent's configuration.
    Register,
    /// An MCP server is taken out of an agent's configuration.
    Unregister,
    /// A command, subagent, hook or rule is written for an agent.
    Generate,
    /// Such a part is written again, because it has changed.
    Regenerate,
    /// Such a part is taken away from an agent.
    Withdraw,
}

/// A place in an agent's folder that was left as it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Conflict {
    /// The agents whose folder it is.
    pub agents: Vec<String>,
    /// The skill concerned, unless it is the whole folder.
    pub skill: Option<String>,
    /// The entry or folder.
    pub path: PathBuf,
    /// The cause.
    pub message: String,
    /// True if a read or write failed; false if something that is not ours is in the way.
    pub failed: bool,
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self::Done(Box::new(report))
    }
}

impl Report {
    pub(crate) fn add_steps(&mut self, layout: &Layout, steps: &[Step]) {
        for step in steps {
            let action = match step {
                Step::CreateFolder { .. } | Step::RemoveFolder { .. } => continue,
                Step::CreateFile { .. } | Step::CreateLink { .. } => Action::Create,
                Step::RemoveFile { .. } | Step::RemoveLink { .. } => Action::Remove,
                Step::EditFile { .. } => Action::Edit,
                Step::Move { from, .. } if from.starts_with(INCOMING) => Action::Create,
                Step::Move { .. } => Action::Move,
                Step::Exchange { .. } | Step::LinkToFolder { .. } => Action::Replace,
                Step::FolderToLink { .. } => Action::Mount,
            };
            let (path, to) = match step {
                Step::Move { to, .. } if action == Action::Create => (to.as_str(), None),
                Step::FolderToLink { path, target } => (path.as_str(), Some(target.as_str())),
                _ => step.paths(),
            };
            self.changes.push(Change {
                action,
                path: layout.absolute(path),
                to: to.map(|to| layout.absolute(to)),
                agents: Vec::new(),
            });
        }
    }

    /// Adds a note about the places that could not be read, since their skills are missing from every count.
    pub(crate) fn note_unreadable(&mut self, inventory: &Inventory) {
        let problems =
            inventory.problems.iter().filter(|problem| inventory.unreadable.contains(&problem.path));
        self.notes
            .extend(problems.map(|problem| format!("`{}`: {}", problem.path.display(), problem.message)));
    }

    pub(crate) fn note_unapproved(&mut self, inventory: &Inventory, settings: &LibrarySettings) {
        let mut waiting = consent::unapproved(inventory, settings);
        waiting.retain(|bundle| inventory.is_enabled(bundle) && !settings.connections.is_empty());
        self.notes.extend(consent::reminder(&waiting));
    }

    pub(crate) fn add_mounts(&mut self, mounts: &Mounts) {
        self.add_folders(&mounts.folders);
        for project in &mounts.projects {
            self.add_folders(&project.folders);
            self.conflicts.extend(project.faults.iter().map(|message| Conflict {
                agents: Vec::new(),
                skill: None,
                path: project.root.clone(),
                message: message.clone(),
                failed: false,
            }));
        }
        self.add_parts(&mounts.parts);
        self.notes.extend(mounts.notes.iter().cloned());
        for plan in &mounts.configs {
            let agents = || vec![plan.agent.clone()];
            let removed = plan.removed.iter().map(|id| (Action::Unregister, id));
            self.changes.extend(removed.chain(plan.added.iter().map(|id| (Action::Register, id))).map(
                |(action, id)| Change {
                    action,
                    path: plan.file.clone(),
                    to: Some(id.into()),
                    agents: agents(),
                },
            ));
            self.notes.extend(plan.customised.iter().filter(|_| plan.error.is_none()).map(|name| {
                format!("your additions to the server `{name}` in `{}` are removed with it; a backup is in `backups/{}`, beside Skillkeep's settings", plan.file.display(), plan.agent)
            }));
            // The file is the user's own, and its being broken must not fail every other change.
            self.conflicts.extend(plan.error.clone().map(|message| Conflict {
                agents: agents(),
                skill: None,
                path: plan.file.clone(),
                message,
                failed: false,
            }));
        }
    }

    fn add_parts(&mut self, plan: &PartsPlan) {
        self.changes.extend(plan.changes.iter().map(|change| Change {
            action: match change.kind {
                ChangeKind::Added => Action::Generate,
                ChangeKind::Rewritten => Action::Regenerate,
                ChangeKind::Removed => Action::Withdraw,
            },
            path: change.path.clone(),
            to: Some(change.part.as_str().into()),
            agents: change.agents.iter().cloned().collect(),
        }));
        self.conflicts.extend(plan.faults.iter().map(|fault| Conflict {
            agents: fault.agents.iter().cloned().collect(),
            skill: fault.part.clone(),
            path: fault.path.clone(),
            message: fault.message.clone(),
            failed: fault.failed,
        }));
    }

    pub(crate) fn add_folders(&mut self, plans: &[FolderPlan]) {
        for plan in plans {
            let [going, coming]: [HashSet<_>; 2] = [&plan.unlink, &plan.link]
                .map(|mounts| mounts.iter().map(|mount| (&mount.path, &mount.item)).collect());
            let gone = plan.unlink.iter().filter(|old| !coming.contains(&(&old.path, &old.item)));
            let action = |new: &Mount| {
                if going.contains(&(&new.path, &new.item)) { Action::Replace } else { Action::Mount }
            };
            let links =
                gone.map(|old| (Action::Unmount, old)).chain(plan.link.iter().map(|new| (action(new), new)));
            self.changes.extend(links.map(|(action, link)| Change {
                action,
                path: link.path.clone(),
                to: Some(link.target.clone()),
                agents: plan.agents.clone(),
            }));
            let conflict = |skill, path: &PathBuf, message: &String, failed| Conflict {
                agents: plan.agents.clone(),
                skill,
                path: path.clone(),
                message: message.clone(),
                failed,
            };
            self.conflicts.extend(plan.error.iter().map(|reason| conflict(None, &plan.folder, reason, true)));
            self.conflicts.extend(plan.obstacles.iter().map(|obstacle| {
                conflict(Some(obstacle.skill.clone()), &obstacle.path, &obstacle.message, obstacle.failed)
            }));
        }
    }
}
