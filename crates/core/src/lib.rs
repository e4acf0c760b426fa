//! Every rule of Skillkeep: one library of skills, switched by marker files and linked into agents.
//!
//! Front ends describe the machine with a [`Host`], open a [`Skillkeep`], and call its methods.
//! This crate never prints, and never reads the environment.

#![warn(missing_docs)]

mod adepts;
mod agents;
mod disk;
mod editor;
mod error;
mod formats;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod git;
mod health;
mod host;
mod install;
mod keep;
mod library;
mod lifecycle;
mod mount;
mod projects;
mod settings;
mod stamp;
mod watch;
mod words;

pub use adepts::drift::Commit;
pub use adepts::{Adept, Roster};
pub use agents::Agent;
pub use editor::{Editor, Opening};
pub use error::{Error, ErrorCode, Failure, Result};
pub use health::budget::{AgentCost, Budget, Cost, HookUse, ItemCost};
pub use health::fixes::Fix;
pub use health::rules::{Rule, RuleGroup};
pub use health::score::{Penalty, Score};
pub use health::snapshots::{Delta, HealthSnapshot, Trend};
pub use health::{Finding, Risk, Severity};
pub use host::Host;
pub use install::commit::Acceptance;
pub use install::discover::{Found, KnownSource};
pub use install::drift::Drift;
pub use install::hash::Hashes;
pub use install::merge::{FileChange, FileChangeKind};
pub use install::offers::{Offer, OfferedSkill};
pub use install::outdated::{UpdateCheck, UpdateStatus};
pub use install::progress::{Progress, Status};
pub use install::review::{Effect, Stage, StagedItem, StagedSkill};
pub use install::runnable::{Runnable, RunnableKind};
pub use install::strays::{Importable, ManagedPlugin};
pub use keep::Skillkeep;
pub use keep::approvals::Automation;
pub use keep::checks::{CheckRequest, Checked, Health};
pub use keep::installs::{StageRequest, Staging};
pub use keep::mounting::{Grid, GridRow};
pub use keep::projects::Project;
pub use keep::queries::Overview;
pub use keep::report::{Action, Change, Conflict, Decision, Options, Outcome, Report};
pub use keep::sync::Syncing;
pub use keep::updates::Updates;
pub use library::dependencies::{Need, NeedState};
pub use library::detail::{Detail, Page};
pub use library::files::{Document, FileEntry};
pub use library::impact::{Edge, EdgeKind, Impact};
pub use library::model::{Bundle, Inventory, Problem, Skill, SkillStatus};
pub use library::provenance::{Check, Origin, Provenance, Verdict};
pub use lifecycle::archive_index::ArchiveEntry;
pub use lifecycle::events::{Event, EventKind};
pub use lifecycle::history::Operation;
pub use lifecycle::kept_edits::KeptEdit;
pub use lifecycle::profiles::Profile;
pub use lifecycle::todos::{Todo, TodoKind};
pub use mount::plan::{MountForm, Obstacle};
pub use mount::presence::{Presence, PresenceState};
pub use mount::servers::listing::{McpServer, McpServers, Registration, RegistrationState};
pub use projects::detectors::Detected;
pub use projects::own::OwnSkill;
pub use projects::standing::{Locked, Standing};
pub use projects::suggest::{Suggestion, Suggestions};
pub use projects::{ProjectEntry, Whereabouts};
pub use settings::Preferences;
pub use watch::{Refresher, Update, Watcher};
