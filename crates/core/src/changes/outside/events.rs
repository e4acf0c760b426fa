//! `runtime/plugin_events.json`: the skills and bundles that were added, removed or renamed.

use serde::{Deserialize, Serialize};

use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::record;
use crate::error::Result;
use crate::library::impact::Impact;
use crate::words::counted;

const KEPT: usize = 100;

/// One change that a cycle noticed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type), serde(rename = "LibraryEvent"))]
#[non_exhaustive]
pub struct Event {
    /// Its id, which never changes.
    pub id: String,
    /// What happened.
    #[serde(rename = "type")]
    pub kind: EventKind,
    /// The bundle's id.
    pub bundle: String,
    /// The skill's path within the bundle, for a skill's event.
    pub skill: Option<String>,
    /// ISO 8601, in UTC.
    pub timestamp: String,
    /// Whether the user has dealt with it.
    pub acknowledged: bool,
    /// The id it had before, if it was renamed or moved.
    pub old_id: Option<String>,
    /// The ids of a bundle's skills, for a bundle's event.
    pub skills: Option<Vec<String>>,
    /// The number of those skills.
    pub count: Option<u32>,
    /// For a removal: the skills and bundles that depended on what was removed.
    pub impact: Option<Impact>,
}

/// What an event reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A skill or draft was added, or a draft that was ignored has changed.
    SkillAdded,
    /// A skill or draft was removed.
    SkillRemoved,
    /// A skill was renamed, or moved to another bundle.
    SkillRenamed,
    /// A bundle was added or renamed.
    BundleAdded,
    /// A bundle was removed.
    BundleRemoved,
}

/// What the changes that a cycle finds came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// Anything but an operation of the user's.
    Outside,
    /// The user's operation.
    User,
    /// An operation whose result the user is looking at.
    Watched,
}

impl Cause {
    /// What the user did is no news to them, unless it broke something that they may not have seen.
    pub(super) fn makes_known(self, event: &Event) -> bool {
        match self {
            Self::Outside => false,
            Self::User => !event.impact.as_ref().is_some_and(Impact::breaks_something),
            Self::Watched => true,
        }
    }
}

impl Event {
    /// The id of the skill or bundle that it is about.
    pub fn subject(&self) -> String {
        self.skill.as_ref().map_or_else(|| self.bundle.clone(), |skill| format!("{}/{skill}", self.bundle))
    }

    /// One line for a person: "New skill: career/interview".
    pub fn headline(&self) -> String {
        let (subject, skills) = (self.subject(), counted(self.count.unwrap_or(0) as usize, "skill"));
        match (self.kind, &self.old_id) {
            (_, Some(old)) => format!("Renamed: {old} is now {subject}"),
            (EventKind::SkillAdded | EventKind::SkillRenamed, None) => format!("New skill: {subject}"),
            (EventKind::SkillRemoved, None) => format!("Skill removed: {subject}"),
            (EventKind::BundleAdded, None) => format!("New bundle: {subject} ({skills})"),
            (EventKind::BundleRemoved, None) => format!("Bundle removed: {subject} ({skills})"),
        }
    }
}

/// The oldest first. A corrupt file reads as empty; the next cycle sets it aside.
pub(crate) fn read(layout: &Layout) -> Result<Vec<Event>> {
    Ok(record::load(&layout.events())?.found().unwrap_or_default())
}

/// Lets `change` edit the list, trims it, and saves it if it differs.
pub(crate) fn update<T>(lock: &WriteLock, change: impl FnOnce(&mut Vec<Event>) -> Result<T>) -> Result<T> {
    let path = lock.layout.events();
    let before: Option<Vec<Event>> = record::load_or_set_aside(&path)?;
    let mut events = before.clone().unwrap_or_default();
    let result = change(&mut events)?;
    trim(&mut events);
    if before.as_ref() != Some(&events) {
        record::save(&path, &events)?;
    }
    Ok(result)
}

/// The oldest events are dropped first, and acknowledged ones before the rest.
fn trim(events: &mut Vec<Event>) {
    let mut excess = events.len().saturating_sub(KEPT);
    events.retain(|event| {
        let goes = excess > 0 && event.acknowledged;
        excess -= usize::from(goes);
        !goes
    });
    events.drain(..excess);
}
