//! What every feature builds its plan from: the proposal, and the steps that several features need.

pub(crate) mod archiving;
pub(crate) mod free_paths;
pub(crate) mod markers;
pub(crate) mod names;
pub(crate) mod plugin_data;
pub(crate) mod rehearsal;
pub(crate) mod settings_changes;

use self::settings_changes::{ConnectionChange, ImportChange, ProjectChange, TakeoverChange};
use crate::consent::ConsentRequest;
use crate::disk::plan::Plan;
use crate::error::Failure;
use crate::library::impact::Impact;
use crate::library::model::Inventory;

/// An operation while it is being planned.
#[derive(Debug)]
pub(crate) struct Proposal<'a> {
    pub(crate) inventory: &'a Inventory,
    pub(crate) plan: Plan<'a>,
    pub(crate) now: jiff::Timestamp,
    /// What it does, in the past tense: "Disabled pdf".
    pub(crate) summary: String,
    /// The ids of what it acts on, as they will be afterwards.
    pub(crate) ids: Vec<String>,
    pub(crate) impact: Impact,
    /// Things the user should know.
    pub(crate) notes: Vec<String>,
    /// Skills and bundles that are still disabled, although the newly enabled ones require them.
    pub(crate) needs: Vec<String>,
    /// The operation that this one takes back.
    pub(crate) undoes: Option<String>,
    /// The parts of the request that fail, while the rest goes ahead.
    pub(crate) failures: Vec<Failure>,
    /// What changes in the settings once the steps have run.
    pub(crate) connections: Vec<ConnectionChange>,
    pub(crate) claims: Vec<ImportChange>,
    pub(crate) projects: Vec<ProjectChange>,
    pub(crate) takeovers: Vec<TakeoverChange>,
    /// What the consent gate must decide before the steps may run.
    pub(crate) consent: ConsentRequest,
}

impl<'a> Proposal<'a> {
    pub(crate) fn new(
        layout: &'a crate::disk::layout::Layout,
        inventory: &'a Inventory,
        now: jiff::Timestamp,
    ) -> Self {
        Self {
            inventory,
            plan: Plan::new(layout),
            now,
            summary: String::new(),
            ids: Vec::new(),
            impact: Impact::default(),
            notes: Vec::new(),
            needs: Vec::new(),
            undoes: None,
            failures: Vec::new(),
            connections: Vec::new(),
            claims: Vec::new(),
            consent: ConsentRequest::default(),
            projects: Vec::new(),
            takeovers: Vec::new(),
        }
    }
}
