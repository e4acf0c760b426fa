//! Core's released API, used as another crate uses it. The check is that this file compiles.
//!
//! `scripts/record-api` writes it at a release. If it stops compiling, mend core and leave this file
//! alone: see docs/development/compatibility.md.

#![allow(dead_code, deprecated, irrefutable_let_patterns, unused_variables, clippy::all)]

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use skillkeep_core::{
    Acceptance, Action, Adept, Agent, AgentCost, ArchiveEntry, Automation, Budget, Bundle, Change, Check,
    CheckRequest, Checked, Commit, Conflict, Cost, Decision, Delta, Detail, Detected, Document, Drift, Edge,
    EdgeKind, Editor, Effect, Error, ErrorCode, Event, EventKind, Failure, FileChange, FileChangeKind,
    FileEntry, Finding, Fix, Found, Grid, GridRow, Hashes, Health, HealthSnapshot, HookUse, Host, Impact,
    Importable, Inventory, ItemCost, KeptEdit, KnownSource, Locked, ManagedPlugin, McpServer, McpServers,
    MountForm, Need, NeedState, Obstacle, Offer, OfferedSkill, Opening, Operation, Options, Origin, Outcome,
    Overview, OwnSkill, Page, Penalty, Preferences, Presence, PresenceState, Problem, Profile, Progress,
    Project, ProjectEntry, Provenance, Refresher, Registration, RegistrationState, Report, Result, Risk,
    Roster, Rule, RuleGroup, Runnable, RunnableKind, Score, Severity, Skill, SkillStatus, Skillkeep, Stage,
    StageRequest, StagedItem, StagedSkill, Staging, Standing, Status, Suggestion, Suggestions, Syncing, Todo,
    TodoKind, Trend, Update, UpdateCheck, UpdateStatus, Updates, Verdict, Watcher, Whereabouts,
};

fn any<T>() -> T {
    unreachable!("nothing here is run")
}

macro_rules! implements {
    ($type:ty: $($traits:tt)+) => {{
        fn check<T: $($traits)+>() {}
        check::<$type>();
    }};
}

fn acceptance(it: Acceptance) {
    let _: bool = it.accept_mismatch;
    let _: bool = it.replace_edits;
    let _: bool = it.accept_risk;
    let _: BTreeMap<String, String> = it.names;
    let _: Option<String> = it.bundle;
    let _: BTreeMap<String, Vec<String>> = it.chosen;
    let _: Vec<String> = it.skip;
    implements!(Acceptance: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Acceptance: specta::Type);
}

fn action(it: Action) {
    let _: Action = Action::Create;
    let _: Action = Action::Edit;
    let _: Action = Action::Remove;
    let _: Action = Action::Move;
    let _: Action = Action::Mount;
    let _: Action = Action::Unmount;
    let _: Action = Action::Replace;
    let _: Action = Action::Register;
    let _: Action = Action::Unregister;
    implements!(Action: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Action: specta::Type);
}

fn adept(it: Adept) {
    let _: String = it.slug;
    let _: Option<String> = it.summary;
    let _: Option<String> = it.status;
    let _: Vec<String> = it.related;
    let _: Vec<String> = it.covers;
    let _: Option<String> = it.newest;
    let _: u32 = it.sessions;
    let _: u32 = it.old_journals;
    let _: Option<String> = it.verified_at;
    let _: Option<bool> = it.stale;
    let _: Option<String> = it.unknown_because;
    let _: Vec<Commit> = it.commits;
    implements!(Adept: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Adept: specta::Type);
}

fn agent(it: Agent) {
    let _: String = it.id;
    let _: String = it.name;
    let _: bool = it.detected;
    let _: bool = it.connected;
    let _: Option<PathBuf> = it.path;
    let _: bool = it.custom;
    let _: Vec<PathBuf> = it.also_reads;
    let _: bool = it.follows_links;
    let _: u32 = it.mounted;
    let _: Vec<Obstacle> = it.conflicts;
    let _: Option<String> = it.error;
    let _: fn(&Host) -> Result<Vec<Agent>> = Agent::detect;
    implements!(Agent: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Agent: specta::Type);
}

fn agent_cost(it: AgentCost) {
    let _: String = it.agent;
    let _: String = it.name;
    let _: u32 = it.skills;
    let _: Cost = it.listing;
    let _: Option<u32> = it.budget;
    implements!(AgentCost: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(AgentCost: specta::Type);
}

fn archive_entry(it: ArchiveEntry) {
    let _: String = it.id;
    let _: String = it.item;
    let _: bool = it.is_bundle;
    let _: String = it.original_path;
    let _: String = it.archived_at;
    let _: Option<String> = it.reason;
    let _: Option<String> = it.version;
    let _: bool = it.replaced;
    let _: bool = it.unmerged;
    let _: PathBuf = it.path;
    let _: Option<String> = it.linked_to;
    implements!(ArchiveEntry: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(ArchiveEntry: specta::Type);
}

fn automation(it: Automation) {
    let _: String = it.bundle;
    let _: bool = it.approved;
    let _: Vec<Runnable> = it.runs;
    let _: String = it.digest;
    implements!(Automation: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Automation: specta::Type);
}

fn budget(it: Budget) {
    let _: Vec<AgentCost> = it.agents;
    let _: Vec<ItemCost> = it.bundles;
    let _: Vec<ItemCost> = it.skills;
    let _: BTreeMap<String, Vec<HookUse>> = it.hooks;
    implements!(Budget: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Budget: specta::Type);
}

fn bundle(it: Bundle) {
    let _: String = it.id;
    let _: String = it.title;
    let _: Option<String> = it.description;
    let _: Option<String> = it.version;
    let _: Option<String> = it.icon;
    let _: bool = it.enabled;
    let _: BTreeSet<String> = it.off_for;
    let _: bool = it.project_only;
    let _: PathBuf = it.path;
    let _: Option<String> = it.linked_to;
    let _: Vec<Need> = it.needs;
    let _: Option<Box<Provenance>> = it.provenance;
    implements!(Bundle: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Bundle: specta::Type);
}

fn change(it: Change) {
    let _: Action = it.action;
    let _: PathBuf = it.path;
    let _: Option<PathBuf> = it.to;
    let _: Vec<String> = it.agents;
    implements!(Change: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Change: specta::Type);
}

fn check(it: Check) {
    let _: String = it.of;
    let _: String = it.expected;
    let _: String = it.actual;
    let _: fn(&Check) -> bool = Check::holds;
    implements!(Check: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Check: specta::Type);
}

fn check_request(it: CheckRequest) {
    let _: Option<PathBuf> = it.folder;
    let _: Option<String> = it.policy;
    let _: bool = it.probe;
    let _: Option<PathBuf> = it.project;
    implements!(CheckRequest: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(CheckRequest: specta::Type);
}

fn checked(it: Checked) {
    let _: PathBuf = it.root;
    let _: u32 = it.skills;
    let _: Vec<Finding> = it.findings;
    let _: Vec<Fix> = it.fixes;
    let _: fn(&Host, &Path, &CheckRequest) -> Result<Checked> = Checked::folder;
    implements!(Checked: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Checked: specta::Type);
}

fn commit(it: Commit) {
    let _: String = it.id;
    let _: String = it.date;
    let _: String = it.subject;
    implements!(Commit: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Commit: specta::Type);
}

fn conflict(it: Conflict) {
    let _: Vec<String> = it.agents;
    let _: Option<String> = it.skill;
    let _: PathBuf = it.path;
    let _: String = it.message;
    let _: bool = it.failed;
    implements!(Conflict: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Conflict: specta::Type);
}

fn cost(it: Cost) {
    let _: u32 = it.characters;
    let _: u32 = it.tokens;
    implements!(Cost: Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Cost: specta::Type);
}

fn decision(it: Decision) {
    if let Decision::Dependents { dependents, impact, .. } = any::<Decision>() {
        let _: Vec<String> = dependents;
        let _: Impact = impact;
    }
    if let Decision::Needs { needs, .. } = any::<Decision>() {
        let _: Vec<String> = needs;
    }
    if let Decision::Delete { entries, .. } = any::<Decision>() {
        let _: Vec<ArchiveEntry> = entries;
    }
    if let Decision::Description { id, .. } = any::<Decision>() {
        let _: String = id;
    }
    if let Decision::Select { source, offers, .. } = any::<Decision>() {
        let _: String = source;
        let _: Vec<Offer> = offers;
    }
    if let Decision::Mismatch { stage, name, of, expected, actual, .. } = any::<Decision>() {
        let _: String = stage;
        let _: String = name;
        let _: String = of;
        let _: String = expected;
        let _: String = actual;
    }
    if let Decision::Name { stage, name, id, reason, .. } = any::<Decision>() {
        let _: String = stage;
        let _: String = name;
        let _: String = id;
        let _: String = reason;
    }
    if let Decision::Risk { stage, findings, .. } = any::<Decision>() {
        let _: String = stage;
        let _: Vec<Finding> = findings;
    }
    if let Decision::Leftovers { files, .. } = any::<Decision>() {
        let _: Vec<PathBuf> = files;
    }
    if let Decision::Sources { sources, .. } = any::<Decision>() {
        let _: Vec<String> = sources;
    }
    if let Decision::Edits { stage, files, .. } = any::<Decision>() {
        let _: String = stage;
        let _: Vec<String> = files;
    }
    implements!(Decision: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Decision: specta::Type);
}

fn delta(it: Delta) {
    let _: String = it.metric;
    let _: u32 = it.value;
    let _: Option<u32> = it.previous;
    let _: Trend = it.trend;
    implements!(Delta: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Delta: specta::Type);
}

fn detail(it: Detail) {
    let _: String = it.id;
    let _: PathBuf = it.path;
    let _: Option<Skill> = it.skill;
    let _: Bundle = it.bundle;
    let _: Option<String> = it.version;
    let _: Option<String> = it.author;
    let _: Option<String> = it.homepage;
    let _: Option<String> = it.license;
    let _: Vec<String> = it.keywords;
    let _: Vec<String> = it.manifests;
    let _: Option<String> = it.reason;
    let _: Option<Document> = it.document;
    let _: Vec<Page> = it.pages;
    let _: Vec<FileEntry> = it.files;
    let _: Vec<Problem> = it.problems;
    implements!(Detail: Clone + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Detail: specta::Type);
}

fn detected(it: Detected) {
    let _: String = it.name;
    let _: String = it.evidence;
    implements!(Detected: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Detected: specta::Type);
}

fn document(it: Document) {
    let _: String = it.path;
    let _: Option<String> = it.text;
    let _: Option<String> = it.html;
    implements!(Document: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Document: specta::Type);
}

fn drift(it: Drift) {
    let _: String = it.id;
    let _: bool = it.drifted;
    let _: Vec<String> = it.changed;
    let _: Vec<String> = it.added;
    let _: Vec<String> = it.removed;
    let _: Vec<String> = it.line_endings;
    let _: Vec<String> = it.uninstalled;
    let _: Option<Error> = it.error;
    implements!(Drift: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Drift: specta::Type);
}

fn edge(it: Edge) {
    let _: String = it.from;
    let _: String = it.to;
    let _: EdgeKind = it.kind;
    implements!(Edge: Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Edge: specta::Type);
}

fn edge_kind(it: EdgeKind) {
    let _: EdgeKind = EdgeKind::Required;
    let _: EdgeKind = EdgeKind::Optional;
    let _: EdgeKind = EdgeKind::Mention;
    implements!(EdgeKind: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(EdgeKind: specta::Type);
}

fn editor(it: Editor) {
    let _: String = it.name;
    let _: String = it.command;
    let _: fn(&Host) -> Vec<Editor> = Editor::detect;
    implements!(Editor: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Editor: specta::Type);
}

fn effect(it: Effect) {
    let _: Effect = Effect::Install;
    let _: Effect = Effect::Update;
    let _: Effect = Effect::Repair;
    let _: Effect = Effect::Unchanged;
    let _: Effect = Effect::NameTaken;
    implements!(Effect: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Effect: specta::Type);
}

fn error(it: Error) {
    let _: ErrorCode = it.code;
    let _: String = it.message;
    let _: Option<String> = it.context;
    let _: String = it.help;
    fn new(code: ErrorCode, message: impl Into<String>) -> Error {
        Error::new(code, message)
    }
    fn with_help(this: Error, help: impl Into<String>) -> Error {
        Error::with_help(this, help)
    }
    let _: fn(Error, &str) -> Error = Error::during;
    implements!(Error: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + std::error::Error + Debug + Display + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Error: specta::Type);
}

fn error_code(it: ErrorCode) {
    let _: ErrorCode = ErrorCode::Read;
    let _: ErrorCode = ErrorCode::Write;
    let _: ErrorCode = ErrorCode::UnknownId;
    let _: ErrorCode = ErrorCode::State;
    let _: ErrorCode = ErrorCode::Config;
    let _: ErrorCode = ErrorCode::UnknownResource;
    let _: ErrorCode = ErrorCode::Busy;
    let _: ErrorCode = ErrorCode::Ambiguous;
    let _: ErrorCode = ErrorCode::NewerFormat;
    let _: ErrorCode = ErrorCode::Launch;
    let _: ErrorCode = ErrorCode::InvalidInput;
    let _: ErrorCode = ErrorCode::Fetch;
    let _: ErrorCode = ErrorCode::Refused;
    let _: ErrorCode = ErrorCode::Cancelled;
    let _: ErrorCode = ErrorCode::NotInSource;
    implements!(ErrorCode: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + Display + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(ErrorCode: specta::Type);
}

fn event(it: Event) {
    let _: String = it.id;
    let _: EventKind = it.kind;
    let _: String = it.bundle;
    let _: Option<String> = it.skill;
    let _: String = it.timestamp;
    let _: bool = it.acknowledged;
    let _: Option<String> = it.old_id;
    let _: Option<Vec<String>> = it.skills;
    let _: Option<u32> = it.count;
    let _: Option<Impact> = it.impact;
    let _: fn(&Event) -> String = Event::subject;
    let _: fn(&Event) -> String = Event::headline;
    implements!(Event: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Event: specta::Type);
}

fn event_kind(it: EventKind) {
    let _: EventKind = EventKind::SkillAdded;
    let _: EventKind = EventKind::SkillRemoved;
    let _: EventKind = EventKind::SkillRenamed;
    let _: EventKind = EventKind::BundleAdded;
    let _: EventKind = EventKind::BundleRemoved;
    implements!(EventKind: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(EventKind: specta::Type);
}

fn failure(it: Failure) {
    let _: String = it.name;
    let _: Error = it.error;
    implements!(Failure: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Failure: specta::Type);
}

fn file_change(it: FileChange) {
    let _: String = it.path;
    let _: FileChangeKind = it.kind;
    let _: bool = it.runs;
    implements!(FileChange: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(FileChange: specta::Type);
}

fn file_change_kind(it: FileChangeKind) {
    let _: FileChangeKind = FileChangeKind::Added;
    let _: FileChangeKind = FileChangeKind::Changed;
    let _: FileChangeKind = FileChangeKind::Removed;
    let _: FileChangeKind = FileChangeKind::Merged;
    let _: FileChangeKind = FileChangeKind::Kept;
    let _: FileChangeKind = FileChangeKind::Conflict;
    implements!(FileChangeKind: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(FileChangeKind: specta::Type);
}

fn file_entry(it: FileEntry) {
    let _: String = it.path;
    let _: u64 = it.size;
    let _: bool = it.executable;
    let _: Option<String> = it.linked_to;
    implements!(FileEntry: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(FileEntry: specta::Type);
}

fn finding(it: Finding) {
    let _: String = it.id;
    let _: String = it.rule;
    let _: Severity = it.severity;
    let _: Option<Risk> = it.risk;
    let _: String = it.path;
    let _: u32 = it.line;
    let _: String = it.message;
    let _: Option<String> = it.bundle;
    let _: Option<String> = it.skill;
    let _: bool = it.fixable;
    implements!(Finding: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Finding: specta::Type);
}

fn fix(it: Fix) {
    let _: String = it.path;
    let _: String = it.diff;
    implements!(Fix: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Fix: specta::Type);
}

fn found(it: Found) {
    let _: String = it.source;
    let _: Offer = it.offer;
    let _: Vec<String> = it.matching_skills;
    let _: Option<String> = it.installed;
    let _: bool = it.has_update;
    implements!(Found: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Found: specta::Type);
}

fn grid(it: Grid) {
    let _: Vec<String> = it.agents;
    let _: Vec<GridRow> = it.rows;
    implements!(Grid: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Grid: specta::Type);
}

fn grid_row(it: GridRow) {
    let _: String = it.id;
    let _: Vec<Presence> = it.cells;
    implements!(GridRow: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(GridRow: specta::Type);
}

fn hashes(it: Hashes) {
    let _: Option<String> = it.content_hash;
    let _: String = it.tree_hash;
    let _: fn(&Path) -> Result<Hashes> = Hashes::of;
    implements!(Hashes: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
}

fn health(it: Health) {
    let _: Score = it.score;
    let _: Vec<Delta> = it.deltas;
    let _: Vec<HealthSnapshot> = it.history;
    let _: Checked = it.checked;
    let _: Budget = it.budget;
    let _: BTreeMap<String, Score> = it.bundles;
    let _: BTreeMap<String, Score> = it.skills;
    implements!(Health: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Health: specta::Type);
}

fn health_snapshot(it: HealthSnapshot) {
    let _: String = it.timestamp;
    let _: Option<String> = it.commit;
    let _: u32 = it.score;
    let _: BTreeMap<String, u32> = it.metrics;
    implements!(HealthSnapshot: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(HealthSnapshot: specta::Type);
}

fn hook_use(it: HookUse) {
    let _: String = it.bundle;
    let _: Option<String> = it.matcher;
    let _: String = it.action;
    let _: bool = it.approved;
    implements!(HookUse: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(HookUse: specta::Type);
}

fn host(it: Host) {
    fn new(
        home: impl Into<PathBuf>,
        variables: impl IntoIterator<Item = (std::ffi::OsString, std::ffi::OsString)>,
    ) -> Host {
        Host::new(home, variables)
    }
    fn with_program(this: Host, program: impl Into<PathBuf>) -> Host {
        Host::with_program(this, program)
    }
    let _: for<'this> fn(&'this Host) -> &'this Path = Host::home;
    let _: fn(&Host) -> PathBuf = Host::settings_file;
    let _: fn(&Host) -> PathBuf = Host::log_folder;
    fn expand(this: &Host, path: impl AsRef<Path>) -> PathBuf {
        Host::expand(this, path)
    }
    implements!(Host: Clone + Send + Sync + Unpin + Debug + RefUnwindSafe + UnwindSafe);
}

fn impact(it: Impact) {
    let _: Vec<String> = it.required;
    let _: Vec<String> = it.optional;
    let _: Vec<String> = it.mentions;
    let _: Vec<String> = it.bundles;
    let _: fn(&Impact) -> bool = Impact::breaks_something;
    let _: fn(&Impact) -> bool = Impact::is_empty;
    implements!(Impact: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Impact: specta::Type);
}

fn importable(it: Importable) {
    let _: String = it.id;
    let _: String = it.name;
    let _: Option<String> = it.description;
    let _: Vec<PathBuf> = it.paths;
    let _: Option<String> = it.stays;
    let _: Option<String> = it.origin;
    let _: bool = it.merges;
    implements!(Importable: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Importable: specta::Type);
}

fn inventory(it: Inventory) {
    let _: Vec<Bundle> = it.bundles;
    let _: Vec<Skill> = it.skills;
    let _: Vec<Problem> = it.problems;
    let _: for<'this> fn(&'this Inventory, &str) -> &'this [Skill] = Inventory::skills_of;
    implements!(Inventory: Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Inventory: specta::Type);
}

fn item_cost(it: ItemCost) {
    let _: String = it.id;
    let _: bool = it.enabled;
    let _: Cost = it.listing;
    let _: Cost = it.invoked;
    implements!(ItemCost: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(ItemCost: specta::Type);
}

fn kept_edit(it: KeptEdit) {
    let _: String = it.id;
    let _: String = it.file;
    let _: PathBuf = it.path;
    let _: String = it.reason;
    let _: String = it.kept_at;
    implements!(KeptEdit: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(KeptEdit: specta::Type);
}

fn known_source(it: KnownSource) {
    let _: String = it.source;
    let _: bool = it.added;
    let _: Option<String> = it.description;
    let _: u32 = it.offers;
    let _: Option<String> = it.fetched_at;
    let _: Option<Error> = it.error;
    implements!(KnownSource: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(KnownSource: specta::Type);
}

fn locked(it: Locked) {
    let _: String = it.id;
    let _: Vec<String> = it.used;
    let _: Option<String> = it.source;
    let _: Standing = it.state;
    let _: Option<String> = it.message;
    implements!(Locked: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Locked: specta::Type);
}

fn managed_plugin(it: ManagedPlugin) {
    let _: String = it.name;
    let _: Option<String> = it.marketplace;
    let _: Option<String> = it.version;
    let _: String = it.managed_by;
    let _: Option<String> = it.path;
    let _: Option<String> = it.project;
    implements!(ManagedPlugin: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(ManagedPlugin: specta::Type);
}

fn mcp_server(it: McpServer) {
    let _: String = it.id;
    let _: String = it.bundle;
    let _: String = it.name;
    let _: bool = it.local;
    let _: String = it.detail;
    let _: bool = it.enabled;
    let _: bool = it.approved;
    let _: Vec<Registration> = it.agents;
    let _: Option<String> = it.entry;
    implements!(McpServer: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(McpServer: specta::Type);
}

fn mcp_servers(it: McpServers) {
    let _: Vec<McpServer> = it.servers;
    let _: Vec<Problem> = it.problems;
    implements!(McpServers: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(McpServers: specta::Type);
}

fn mount_form(it: MountForm) {
    let _: MountForm = MountForm::Link;
    let _: MountForm = MountForm::View;
    let _: MountForm = MountForm::Copy;
    let _: MountForm = MountForm::Plugin;
    let _: MountForm = MountForm::PluginCopy;
    let _: MountForm = MountForm::Original;
    implements!(MountForm: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(MountForm: specta::Type);
}

fn need(it: Need) {
    let _: String = it.name;
    let _: Option<String> = it.range;
    let _: bool = it.required;
    let _: Vec<String> = it.providers;
    let _: NeedState = it.state;
    implements!(Need: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Need: specta::Type);
}

fn need_state(it: NeedState) {
    let _: NeedState = NeedState::Met;
    let _: NeedState = NeedState::Disabled;
    let _: NeedState = NeedState::WrongVersion;
    let _: NeedState = NeedState::Missing;
    implements!(NeedState: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(NeedState: specta::Type);
}

fn obstacle(it: Obstacle) {
    let _: String = it.skill;
    let _: PathBuf = it.path;
    let _: String = it.message;
    let _: bool = it.failed;
    implements!(Obstacle: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Obstacle: specta::Type);
}

fn offer(it: Offer) {
    let _: String = it.name;
    let _: Option<String> = it.description;
    let _: Option<String> = it.version;
    let _: Vec<OfferedSkill> = it.skills;
    let _: bool = it.remote;
    let _: Option<String> = it.refusal;
    implements!(Offer: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Offer: specta::Type);
}

fn offered_skill(it: OfferedSkill) {
    let _: String = it.name;
    let _: Option<String> = it.description;
    implements!(OfferedSkill: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(OfferedSkill: specta::Type);
}

fn opening(it: Opening) {
    let _: fn(Box<std::process::Command>) -> Opening = Opening::Editor;
    let _: Opening = Opening::Done;
    match it {
        Opening::Editor { .. } => {}
        Opening::Done { .. } => {}
    }
    let _: fn(&Host, &Path) -> Result<Opening> = Opening::of;
    let _: fn(&Host, &Path, Option<u32>) -> Result<Opening> = Opening::at_line;
    let _: fn(&Path) -> Result<()> = Opening::reveal;
    implements!(Opening: Send + Sync + Unpin + Debug);
}

fn operation(it: Operation) {
    let _: String = it.id;
    let _: String = it.summary;
    let _: String = it.timestamp;
    let _: bool = it.can_undo;
    let _: Option<String> = it.undoes;
    let _: Option<String> = it.undone_by;
    let _: bool = it.automatic;
    implements!(Operation: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Operation: specta::Type);
}

fn options(it: Options) {
    let _: bool = it.dry_run;
    let _: bool = it.consent;
    let _: bool = it.seen;
    implements!(Options: Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + Debug + RefUnwindSafe + UnwindSafe);
}

fn origin(it: Origin) {
    let _: String = it.location;
    let _: Option<String> = it.entry;
    let _: Option<String> = it.fetched_from;
    let _: Option<String> = it.commit;
    implements!(Origin: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Origin: specta::Type);
}

fn outcome(it: Outcome) {
    let _: fn(Box<Report>) -> Outcome = Outcome::Done;
    let _: fn(Decision) -> Outcome = Outcome::Undecided;
    match it {
        Outcome::Done { .. } => {}
        Outcome::Undecided { .. } => {}
    }
    implements!(Outcome: Clone + From<Report> + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Outcome: specta::Type);
}

fn overview(it: Overview) {
    let _: std::sync::Arc<Inventory> = it.inventory;
    let _: Vec<Agent> = it.agents;
    let _: Vec<Event> = it.events;
    let _: Vec<Todo> = it.todos;
    let _: u32 = it.migratable;
    let _: Option<u32> = it.prune_after_days;
    let _: Vec<UpdateCheck> = it.updates;
    let _: Vec<String> = it.stages;
    let _: Vec<PathBuf> = it.importable;
    let _: Vec<String> = it.unapproved;
    let _: Vec<KeptEdit> = it.edits;
    let _: Option<String> = it.grade;
    let _: Vec<ProjectEntry> = it.projects;
    let _: Vec<Profile> = it.profiles;
    implements!(Overview: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Overview: specta::Type);
}

fn own_skill(it: OwnSkill) {
    let _: String = it.name;
    let _: Option<String> = it.description;
    let _: String = it.file;
    implements!(OwnSkill: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(OwnSkill: specta::Type);
}

fn page(it: Page) {
    let _: String = it.id;
    let _: String = it.label;
    let _: Option<String> = it.icon;
    let _: bool = it.is_default;
    let _: String = it.skill;
    let _: Option<String> = it.file;
    implements!(Page: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Page: specta::Type);
}

fn penalty(it: Penalty) {
    let _: String = it.name;
    let _: u32 = it.points;
    let _: String = it.reason;
    implements!(Penalty: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Penalty: specta::Type);
}

fn preferences(it: Preferences) {
    let _: Option<PathBuf> = it.library;
    let _: Option<String> = it.editor;
    let _: BTreeMap<String, String> = it.editors_by_extension;
    let _: bool = it.first_run_done;
    let _: bool = it.restart_hint_shown;
    let _: bool = it.check_updates;
    let _: fn(&Host) -> Result<Preferences> = Preferences::load;
    fn update(host: &Host, change: impl FnOnce(&mut Preferences)) -> Result<Preferences> {
        Preferences::update(host, change)
    }
    let _: fn(&Preferences, &Host) -> Result<()> = Preferences::validate;
    let _: fn(&Preferences, &Host) -> PathBuf = Preferences::default_library;
    implements!(Preferences: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
}

fn presence(it: Presence) {
    let _: String = it.agent;
    let _: String = it.name;
    let _: PresenceState = it.state;
    let _: Option<PathBuf> = it.path;
    let _: Option<String> = it.message;
    let _: Option<MountForm> = it.form;
    let _: Option<String> = it.loaded_as;
    let _: Vec<String> = it.repairs;
    let _: Vec<String> = it.notes;
    let _: bool = it.switched_off;
    implements!(Presence: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Presence: specta::Type);
}

fn presence_state(it: PresenceState) {
    let _: PresenceState = PresenceState::Mounted;
    let _: PresenceState = PresenceState::Original;
    let _: PresenceState = PresenceState::Shared;
    let _: PresenceState = PresenceState::Pending;
    let _: PresenceState = PresenceState::Conflict;
    let _: PresenceState = PresenceState::Off;
    let _: PresenceState = PresenceState::Repaired;
    implements!(PresenceState: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(PresenceState: specta::Type);
}

fn problem(it: Problem) {
    let _: String = it.bundle;
    let _: Option<String> = it.skill;
    let _: PathBuf = it.path;
    let _: String = it.message;
    implements!(Problem: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Problem: specta::Type);
}

fn profile(it: Profile) {
    let _: String = it.name;
    let _: u32 = it.skills;
    let _: bool = it.active;
    let _: Vec<String> = it.enables;
    let _: Vec<String> = it.disables;
    let _: Vec<String> = it.missing;
    let _: Option<Error> = it.error;
    implements!(Profile: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Profile: specta::Type);
}

fn progress(it: Progress) {
    fn new(listener: impl Fn(&Status) + Send + Sync + 'static) -> Progress {
        Progress::new(listener)
    }
    let _: fn(&Progress) = Progress::cancel;
    implements!(Progress: Clone + Default + Send + Sync + Unpin + Debug);
}

fn project(it: Project) {
    let _: String = it.name;
    let _: PathBuf = it.path;
    let _: bool = it.added;
    let _: bool = it.in_sync;
    let _: Vec<Locked> = it.items;
    let _: Vec<Error> = it.errors;
    let _: Vec<PathBuf> = it.folders;
    let _: Vec<Conflict> = it.conflicts;
    let _: Vec<String> = it.notes;
    let _: Vec<OwnSkill> = it.own;
    let _: Vec<Finding> = it.findings;
    implements!(Project: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Project: specta::Type);
}

fn project_entry(it: ProjectEntry) {
    let _: String = it.name;
    let _: PathBuf = it.path;
    let _: Whereabouts = it.state;
    let _: Option<PathBuf> = it.moved_to;
    implements!(ProjectEntry: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(ProjectEntry: specta::Type);
}

fn provenance(it: Provenance) {
    let _: String = it.plugin_id;
    let _: Option<String> = it.content_hash;
    let _: String = it.qualifier;
    let _: String = it.installed_at;
    let _: String = it.updated_at;
    let _: Origin = it.source;
    let _: String = it.tree_hash;
    let _: Verdict = it.verification;
    let _: bool = it.synced;
    implements!(Provenance: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Provenance: specta::Type);
}

fn refresher(it: Refresher) {
    let _: fn(&Refresher) = Refresher::refresh;
    implements!(Refresher: Clone + Send + Sync + Unpin + Debug + RefUnwindSafe + UnwindSafe);
}

fn registration(it: Registration) {
    let _: String = it.agent;
    let _: String = it.name;
    let _: RegistrationState = it.state;
    let _: Option<String> = it.message;
    implements!(Registration: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Registration: specta::Type);
}

fn registration_state(it: RegistrationState) {
    let _: RegistrationState = RegistrationState::Registered;
    let _: RegistrationState = RegistrationState::WithPlugin;
    let _: RegistrationState = RegistrationState::Pending;
    let _: RegistrationState = RegistrationState::Manual;
    let _: RegistrationState = RegistrationState::Unapproved;
    let _: RegistrationState = RegistrationState::Off;
    let _: RegistrationState = RegistrationState::Unusable;
    implements!(RegistrationState: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(RegistrationState: specta::Type);
}

fn report(it: Report) {
    let _: String = it.summary;
    let _: bool = it.dry_run;
    let _: Option<String> = it.operation;
    let _: Vec<String> = it.ids;
    let _: Vec<Change> = it.changes;
    let _: Impact = it.impact;
    let _: Vec<String> = it.needs;
    let _: Vec<String> = it.notes;
    let _: Vec<Conflict> = it.conflicts;
    let _: Vec<Event> = it.events;
    let _: Vec<Failure> = it.failures;
    implements!(Report: Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Report: specta::Type);
    implements!(Outcome: From<Report>);
}

fn result<T, E>(it: (Result<T>, Result<T, E>)) -> (std::result::Result<T, Error>, std::result::Result<T, E>) {
    it
}

fn risk(it: Risk) {
    let _: Risk = Risk::High;
    let _: Risk = Risk::Medium;
    let _: Risk = Risk::Low;
    implements!(Risk: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Risk: specta::Type);
}

fn roster(it: Roster) {
    let _: PathBuf = it.folder;
    let _: Vec<Adept> = it.adepts;
    let _: Vec<Finding> = it.findings;
    let _: bool = it.has_recipe;
    let _: bool = it.may_run_just;
    implements!(Roster: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Roster: specta::Type);
}

fn rule(it: Rule) {
    let _: &'static str = it.name;
    let _: RuleGroup = it.group;
    let _: Severity = it.severity;
    let _: &'static str = it.reason;
    let _: &'static str = it.fix;
    fn all() -> impl Iterator<Item = &'static Rule> {
        Rule::all()
    }
    implements!(Rule: Clone + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Rule: specta::Type);
}

fn rule_group(it: RuleGroup) {
    let _: RuleGroup = RuleGroup::Default;
    let _: RuleGroup = RuleGroup::Risk;
    let _: RuleGroup = RuleGroup::Marketplace;
    implements!(RuleGroup: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(RuleGroup: specta::Type);
}

fn runnable(it: Runnable) {
    let _: RunnableKind = it.kind;
    let _: String = it.file;
    let _: Option<String> = it.name;
    let _: String = it.detail;
    let _: bool = it.is_new;
    implements!(Runnable: Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Runnable: specta::Type);
}

fn runnable_kind(it: RunnableKind) {
    let _: RunnableKind = RunnableKind::Hook;
    let _: RunnableKind = RunnableKind::Server;
    let _: RunnableKind = RunnableKind::Program;
    let _: RunnableKind = RunnableKind::Injected;
    let _: RunnableKind = RunnableKind::AllowedTools;
    let _: RunnableKind = RunnableKind::Script;
    implements!(RunnableKind: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(RunnableKind: specta::Type);
}

fn score(it: Score) {
    let _: u32 = it.score;
    let _: String = it.grade;
    let _: Vec<Penalty> = it.penalties;
    implements!(Score: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Score: specta::Type);
}

fn severity(it: Severity) {
    let _: Severity = Severity::Error;
    let _: Severity = Severity::Warning;
    let _: Severity = Severity::Info;
    implements!(Severity: Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Severity: specta::Type);
}

fn skill(it: Skill) {
    let _: String = it.id;
    let _: String = it.bundle;
    let _: String = it.name;
    let _: Option<String> = it.description;
    let _: bool = it.enabled;
    let _: bool = it.switched_off;
    let _: BTreeSet<String> = it.off_for;
    let _: SkillStatus = it.status;
    let _: bool = it.project_only;
    let _: PathBuf = it.path;
    let _: Option<String> = it.linked_to;
    let _: Option<String> = it.title;
    let _: Option<String> = it.icon;
    let _: Option<String> = it.hub;
    let _: Option<String> = it.extends;
    let _: Vec<Need> = it.needs;
    let _: Option<Box<Provenance>> = it.provenance;
    implements!(Skill: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Skill: specta::Type);
}

fn skill_status(it: SkillStatus) {
    let _: SkillStatus = SkillStatus::Ready;
    let _: SkillStatus = SkillStatus::Draft;
    let _: SkillStatus = SkillStatus::Starter;
    let _: SkillStatus = SkillStatus::Unreadable;
    implements!(SkillStatus: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(SkillStatus: specta::Type);
}

fn skillkeep(it: Skillkeep) {
    let _: fn(&Skillkeep, Options) -> Result<Outcome> = Skillkeep::run_cycle;
    fn acknowledge(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::acknowledge(this, ids, options)
    }
    fn clean_up(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::clean_up(this, ids, options)
    }
    let _: fn(&Skillkeep, &Path) -> Result<Roster> = Skillkeep::adepts;
    let _: fn(&Skillkeep, &Path, &str, Option<&str>, Options) -> Result<Outcome> = Skillkeep::found_adept;
    let _: fn(&Skillkeep, &Path, Options) -> Result<Outcome> = Skillkeep::migrate_adepts;
    let _: fn(&Skillkeep, Options) -> Result<Outcome> = Skillkeep::add_adepts_skill;
    let _: fn(&Skillkeep, &Path, bool, Options) -> Result<Outcome> = Skillkeep::allow_just;
    let _: fn(&Skillkeep, &str, Option<&Path>, Option<&str>, Options) -> Result<Outcome> =
        Skillkeep::set_agent;
    let _: fn(&Skillkeep, &str) -> Result<Automation> = Skillkeep::automation;
    let _: fn(&Skillkeep) -> Result<Vec<String>> = Skillkeep::unapproved;
    fn approve(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        seen: &[String],
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::approve(this, ids, seen, options)
    }
    fn revoke_approval(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::revoke_approval(this, ids, options)
    }
    let _: fn(&Skillkeep) -> Result<McpServers> = Skillkeep::mcp_servers;
    let _: fn(&Skillkeep, &str, Options) -> Result<std::process::Command> = Skillkeep::mcp_command;
    let _: fn(&Skillkeep, &CheckRequest) -> Result<Checked> = Skillkeep::check;
    let _: fn(&Skillkeep, &CheckRequest, &[String], Options) -> Result<Outcome> = Skillkeep::fix;
    let _: fn(&Skillkeep, &CheckRequest, Options) -> Result<Outcome> = Skillkeep::clear_leftovers;
    let _: fn(&Skillkeep, Options) -> Result<Health> = Skillkeep::health;
    fn connect(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::connect(this, ids, options)
    }
    fn disconnect(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::disconnect(this, ids, options)
    }
    let _: fn(&Skillkeep, bool, Options) -> Result<Outcome> = Skillkeep::mount;
    let _: fn(&Skillkeep) -> Result<Vec<Importable>> = Skillkeep::importable;
    let _: fn(&Skillkeep) -> Vec<ManagedPlugin> = Skillkeep::managed_plugins;
    let _: fn(&Skillkeep) -> Vec<String> = Skillkeep::import_warnings;
    fn import(this: &Skillkeep, names: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::import(this, names, options)
    }
    let _: fn(&Skillkeep, &[PathBuf]) -> Result<()> = Skillkeep::dismiss_importable;
    fn eject(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::eject(this, ids, options)
    }
    let _: fn(&Skillkeep, &StageRequest, Options, &Progress) -> Result<Staging> = Skillkeep::stage;
    let _: fn(&Skillkeep) -> Result<Vec<Stage>> = Skillkeep::stages;
    let _: fn(&Skillkeep, &str) -> Result<Stage> = Skillkeep::review;
    let _: fn(&Skillkeep, &str, &str) -> Result<Vec<FileEntry>> = Skillkeep::staged_files;
    let _: fn(&Skillkeep, &str, &str, &str) -> Result<Document> = Skillkeep::read_staged_file;
    fn staged_diffs(
        this: &Skillkeep,
        stage: &str,
        name: &str,
        files: &[impl AsRef<str>],
    ) -> Result<Vec<String>> {
        Skillkeep::staged_diffs(this, stage, name, files)
    }
    let _: fn(&Skillkeep, &str, &Acceptance, Options) -> Result<Outcome> = Skillkeep::commit;
    let _: fn(&Skillkeep, &str, Options) -> Result<()> = Skillkeep::discard;
    let _: fn(&Skillkeep) -> Result<Vec<Agent>> = Skillkeep::agents;
    let _: fn(&Skillkeep, &str) -> Result<Vec<Presence>> = Skillkeep::presence;
    let _: fn(&Skillkeep) -> Result<Grid> = Skillkeep::grid;
    fn enable(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::enable(this, ids, options)
    }
    fn enable_or_ask(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::enable_or_ask(this, ids, options)
    }
    fn enable_with_needs(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::enable_with_needs(this, ids, options)
    }
    fn disable(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::disable(this, ids, reason, options)
    }
    fn enable_for(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        agent: &str,
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::enable_for(this, ids, agent, options)
    }
    fn disable_for(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        agent: &str,
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::disable_for(this, ids, agent, reason, options)
    }
    let _: fn(&Skillkeep, &str, bool, Options) -> Result<Outcome> = Skillkeep::settle_edit;
    let _: fn(&Skillkeep, &str, Option<&str>, Options) -> Result<Outcome> = Skillkeep::set_up;
    let _: fn(&Skillkeep, &str, Option<&str>, Options) -> Result<Outcome> = Skillkeep::create_skill;
    let _: fn(&Skillkeep, &str, Options) -> Result<Outcome> = Skillkeep::create_bundle;
    let _: fn(&Skillkeep, Options) -> Result<Outcome> = Skillkeep::add_setup_skill;
    fn move_skills(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        bundle: &str,
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::move_skills(this, ids, bundle, options)
    }
    let _: fn(&Skillkeep, &str, &str, Options) -> Result<Outcome> = Skillkeep::rename;
    fn uninstall(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::uninstall(this, ids, reason, options)
    }
    let _: fn(&Skillkeep, &str, Options) -> Result<Outcome> = Skillkeep::restore;
    fn delete_archived(this: &Skillkeep, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        Skillkeep::delete_archived(this, ids, options)
    }
    let _: fn(&Skillkeep, u32, Options) -> Result<Outcome> = Skillkeep::prune_archive;
    let _: fn(&Skillkeep, Option<u32>) -> Result<()> = Skillkeep::set_pruning;
    let _: fn(&Skillkeep, Option<&Path>, Options) -> Result<Outcome> = Skillkeep::migrate;
    let _: fn(&Skillkeep, Option<&str>, Options) -> Result<Outcome> = Skillkeep::undo;
    let _: fn(&Skillkeep) -> Result<Vec<Profile>> = Skillkeep::profiles;
    fn save_profile(
        this: &Skillkeep,
        name: &str,
        ids: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::save_profile(this, name, ids, options)
    }
    let _: fn(&Skillkeep, &str, Options) -> Result<Outcome> = Skillkeep::apply_profile;
    let _: fn(&Skillkeep, &str, Options) -> Result<Outcome> = Skillkeep::delete_profile;
    let _: fn(&Skillkeep) -> Result<Vec<ProjectEntry>> = Skillkeep::projects;
    let _: fn(&Skillkeep, &Path) -> Result<PathBuf> = Skillkeep::project_around;
    let _: fn(&Skillkeep, &Path) -> Result<Project> = Skillkeep::project;
    let _: fn(&Skillkeep, &Path) -> Result<Suggestions> = Skillkeep::suggest;
    let _: fn(&Skillkeep, &Path, Options) -> Result<Outcome> = Skillkeep::add_project;
    let _: fn(&Skillkeep, &Path, Options) -> Result<Outcome> = Skillkeep::remove_project;
    fn use_in_project(
        this: &Skillkeep,
        folder: &Path,
        ids: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::use_in_project(this, folder, ids, options)
    }
    fn drop_from_project(
        this: &Skillkeep,
        folder: &Path,
        ids: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::drop_from_project(this, folder, ids, options)
    }
    fn set_project_only(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        is_only: bool,
        options: Options,
    ) -> Result<Outcome> {
        Skillkeep::set_project_only(this, ids, is_only, options)
    }
    let _: fn(&Skillkeep, &str) -> Result<Detail> = Skillkeep::show;
    let _: fn(&Skillkeep, &str, &str) -> Result<Document> = Skillkeep::read_file;
    let _: fn(&Skillkeep, &str, Option<&str>) -> Result<PathBuf> = Skillkeep::locate;
    fn impact(this: &Skillkeep, ids: &[impl AsRef<str>]) -> Result<Impact> {
        Skillkeep::impact(this, ids)
    }
    let _: fn(&Skillkeep, &str) -> Result<Vec<Edge>> = Skillkeep::neighbourhood;
    let _: fn(&Skillkeep) -> Result<Vec<Event>> = Skillkeep::events;
    let _: fn(&Skillkeep) -> Result<Vec<Todo>> = Skillkeep::todos;
    let _: fn(&Skillkeep) -> Result<Vec<ArchiveEntry>> = Skillkeep::archive;
    let _: fn(&Skillkeep, &str) -> Result<Vec<FileEntry>> = Skillkeep::archived_files;
    let _: fn(&Skillkeep, &str, &str) -> Result<Document> = Skillkeep::read_archived_file;
    let _: fn(&Skillkeep) -> Result<Vec<KeptEdit>> = Skillkeep::kept_edits;
    let _: fn(&Skillkeep, &str) -> Result<String> = Skillkeep::kept_edit_diff;
    let _: fn(&Skillkeep) -> Result<Vec<Operation>> = Skillkeep::history;
    let _: fn(&Skillkeep) -> Result<Option<u32>> = Skillkeep::pruning;
    let _: fn(&Skillkeep) -> Result<Vec<KnownSource>> = Skillkeep::sources;
    let _: fn(&Skillkeep, &str, Options, &Progress) -> Result<String> = Skillkeep::add_source;
    let _: fn(&Skillkeep, &str, Options) -> Result<String> = Skillkeep::remove_source;
    fn refresh_sources(
        this: &Skillkeep,
        typed: &[impl AsRef<str>],
        progress: &Progress,
    ) -> Result<Vec<KnownSource>> {
        Skillkeep::refresh_sources(this, typed, progress)
    }
    let _: fn(&Skillkeep, &str) -> Result<Vec<Found>> = Skillkeep::search;
    let _: fn(&Skillkeep, &Path, Options, &Progress) -> Result<Syncing> = Skillkeep::stage_sync;
    fn verify(this: &Skillkeep, ids: &[impl AsRef<str>]) -> Result<Vec<Drift>> {
        Skillkeep::verify(this, ids)
    }
    fn outdated(this: &Skillkeep, ids: &[impl AsRef<str>], progress: &Progress) -> Result<Vec<UpdateCheck>> {
        Skillkeep::outdated(this, ids, progress)
    }
    fn stage_updates(
        this: &Skillkeep,
        ids: &[impl AsRef<str>],
        options: Options,
        progress: &Progress,
    ) -> Result<Updates> {
        Skillkeep::stage_updates(this, ids, options, progress)
    }
    let _: fn(&Skillkeep, &str, Options, &Progress) -> Result<Stage> = Skillkeep::stage_repair;
    let _: fn(&Skillkeep, &str, Options) -> Result<Outcome> = Skillkeep::rollback;
    let _: fn(&Skillkeep, &str, &str, Options, &Progress) -> Result<Outcome> = Skillkeep::adopt;
    let _: fn(&Skillkeep, &str, Options) -> Result<Outcome> = Skillkeep::unlink;
    let _: fn(&Host, Option<&Path>) -> Result<Skillkeep> = Skillkeep::open;
    let _: fn(&Host, &Path) -> Result<Skillkeep> = Skillkeep::init;
    let _: for<'this> fn(&'this Skillkeep) -> &'this Path = Skillkeep::root;
    let _: fn(&Skillkeep) -> Result<std::sync::Arc<Inventory>> = Skillkeep::inventory;
    let _: fn(&Skillkeep) -> Watcher = Skillkeep::watch;
    implements!(Skillkeep: Clone + Send + Sync + Unpin + Debug + RefUnwindSafe + UnwindSafe);
}

fn stage(it: Stage) {
    let _: String = it.stage;
    let _: String = it.source;
    let _: String = it.created_at;
    let _: Vec<StagedItem> = it.items;
    let _: Vec<Failure> = it.failures;
    let _: Vec<String> = it.notes;
    let _: fn(&Stage) -> Option<Decision> = Stage::mismatch;
    implements!(Stage: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Stage: specta::Type);
}

fn stage_request(it: StageRequest) {
    let _: String = it.source;
    let _: Vec<String> = it.select;
    let _: bool = it.all;
    let _: Option<String> = it.hash;
    let _: Option<String> = it.reference;
    let _: Option<String> = it.path;
    implements!(StageRequest: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(StageRequest: specta::Type);
}

fn staged_item(it: StagedItem) {
    let _: String = it.name;
    let _: String = it.id;
    let _: bool = it.is_skill;
    let _: Effect = it.effect;
    let _: Option<String> = it.description;
    let _: Option<String> = it.version;
    let _: Option<String> = it.installed_version;
    let _: Origin = it.source;
    let _: Option<String> = it.content_hash;
    let _: String = it.tree_hash;
    let _: Verdict = it.verification;
    let _: Vec<Check> = it.checks;
    let _: Vec<StagedSkill> = it.skills;
    let _: Vec<Runnable> = it.runnables;
    let _: Vec<FileChange> = it.changes;
    let _: Vec<Finding> = it.findings;
    let _: bool = it.risky;
    let _: u32 = it.files;
    let _: Vec<String> = it.notes;
    implements!(StagedItem: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(StagedItem: specta::Type);
}

fn staged_skill(it: StagedSkill) {
    let _: String = it.path;
    let _: String = it.name;
    let _: Option<String> = it.description;
    let _: bool = it.enabled;
    implements!(StagedSkill: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(StagedSkill: specta::Type);
}

fn staging(it: Staging) {
    let _: fn(Box<Stage>) -> Staging = Staging::Staged;
    let _: fn(Decision) -> Staging = Staging::Undecided;
    match it {
        Staging::Staged { .. } => {}
        Staging::Undecided { .. } => {}
    }
    implements!(Staging: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Staging: specta::Type);
}

fn standing(it: Standing) {
    let _: Standing = Standing::Synced;
    let _: Standing = Standing::Local;
    let _: Standing = Standing::InProject;
    let _: Standing = Standing::Missing;
    let _: Standing = Standing::Outdated;
    let _: Standing = Standing::Different;
    let _: Standing = Standing::Edited;
    let _: Standing = Standing::NoSource;
    let _: fn(Standing) -> bool = Standing::is_settled;
    implements!(Standing: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Standing: specta::Type);
}

fn status(it: Status) {
    let _: String = it.activity;
    let _: u64 = it.bytes;
    let _: Option<u8> = it.percent;
    implements!(Status: Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Status: specta::Type);
}

fn suggestion(it: Suggestion) {
    let _: String = it.id;
    let _: String = it.reason;
    implements!(Suggestion: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Suggestion: specta::Type);
}

fn suggestions(it: Suggestions) {
    let _: Vec<Detected> = it.detected;
    let _: Vec<Suggestion> = it.suggestions;
    let _: Vec<String> = it.problems;
    implements!(Suggestions: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Suggestions: specta::Type);
}

fn syncing(it: Syncing) {
    if let Syncing::Prepared { stage, failures, .. } = any::<Syncing>() {
        let _: Option<Box<Stage>> = stage;
        let _: Vec<Failure> = failures;
    }
    let _: fn(Decision) -> Syncing = Syncing::Undecided;
    match it {
        Syncing::Prepared { .. } => {}
        Syncing::Undecided { .. } => {}
    }
    implements!(Syncing: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Syncing: specta::Type);
}

fn todo(it: Todo) {
    let _: TodoKind = it.kind;
    let _: String = it.id;
    let _: PathBuf = it.path;
    let _: String = it.message;
    implements!(Todo: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Todo: specta::Type);
}

fn todo_kind(it: TodoKind) {
    let _: TodoKind = TodoKind::NewSkill;
    let _: TodoKind = TodoKind::SkillRemoved;
    let _: TodoKind = TodoKind::BrokenDependency;
    implements!(TodoKind: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(TodoKind: specta::Type);
}

fn trend(it: Trend) {
    let _: Trend = Trend::Improving;
    let _: Trend = Trend::Stable;
    let _: Trend = Trend::Degrading;
    implements!(Trend: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Trend: specta::Type);
}

fn update(it: Update) {
    let _: Option<std::sync::Arc<Overview>> = it.overview;
    let _: Vec<Event> = it.events;
    let _: Vec<PathBuf> = it.importable;
    let _: Vec<UpdateCheck> = it.updates;
    let _: Vec<String> = it.unapproved;
    let _: Vec<KeptEdit> = it.edits;
    let _: Vec<Change> = it.changes;
    let _: Vec<String> = it.notes;
    let _: Option<Error> = it.error;
    let _: Option<String> = it.polling;
    implements!(Update: Clone + Default + Send + Sync + Unpin + Debug + RefUnwindSafe + UnwindSafe);
}

fn update_check(it: UpdateCheck) {
    let _: String = it.id;
    let _: UpdateStatus = it.status;
    let _: Option<String> = it.version;
    let _: Option<String> = it.latest_version;
    let _: Option<Error> = it.error;
    let _: String = it.checked_at;
    implements!(UpdateCheck: Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(UpdateCheck: specta::Type);
}

fn update_status(it: UpdateStatus) {
    let _: UpdateStatus = UpdateStatus::Current;
    let _: UpdateStatus = UpdateStatus::UpdateAvailable;
    let _: UpdateStatus = UpdateStatus::Gone;
    let _: UpdateStatus = UpdateStatus::CouldNotCheck;
    implements!(UpdateStatus: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(UpdateStatus: specta::Type);
}

fn updates(it: Updates) {
    let _: Vec<UpdateCheck> = it.checks;
    let _: Option<Stage> = it.stage;
    implements!(Updates: Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Updates: specta::Type);
}

fn verdict(it: Verdict) {
    let _: Verdict = Verdict::Verified;
    let _: Verdict = Verdict::Unchecked;
    let _: Verdict = Verdict::Mismatch;
    implements!(Verdict: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + serde::de::DeserializeOwned + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Verdict: specta::Type);
}

fn watcher(it: Watcher) {
    let _: fn(&Watcher) -> Refresher = Watcher::refresher;
    fn next(this: &mut Watcher) -> impl Future<Output = Result<Update>> + Send {
        Watcher::next(this)
    }
    implements!(Watcher: Send + Unpin + Debug);
}

fn whereabouts(it: Whereabouts) {
    let _: Whereabouts = Whereabouts::Present;
    let _: Whereabouts = Whereabouts::Moved;
    let _: Whereabouts = Whereabouts::Gone;
    implements!(Whereabouts: Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + Debug + RefUnwindSafe + UnwindSafe);
    #[cfg(feature = "specta")]
    implements!(Whereabouts: specta::Type);
}
