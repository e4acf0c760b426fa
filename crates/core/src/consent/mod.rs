//! The one gate for consent. A plan tells the gate which questions it raises and which approvals it wants.
//! The gate compares those with the user's answers and the existing approvals. Nothing else can make an
//! approval.

pub(crate) mod decision;
pub(crate) mod syncing;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use self::decision::Decision;
use crate::error::{Error, Result};
use crate::library::impact::Impact;
use crate::library::model::{Bundle, Inventory};
use crate::library::runs::Runs;
use crate::settings::LibrarySettings;
use crate::words::listed;

/// What the user has agreed to.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Answers {
    /// Ordinary consent. It does not cover the three kinds of acceptance at the end of this struct.
    pub(crate) yes: bool,
    /// The review of a stage was shown, and the user went on.
    pub(crate) reviewed: bool,
    /// Consent to break dependents, and to nothing else.
    pub(crate) dependents: bool,
    /// Consent to archive the user's later work, and to nothing else.
    pub(crate) later_work: bool,
    pub(crate) mismatch: bool,
    pub(crate) risk: bool,
    pub(crate) edits: bool,
}

/// The questions and approval changes that a plan puts to the gate.
#[derive(Debug, Default)]
pub(crate) struct ConsentRequest {
    questions: Vec<Decision>,
    changes: Vec<ApprovalChange>,
}

/// How a plan would change what may run.
#[derive(Debug)]
pub(crate) enum ApprovalChange {
    Approve(Review),
    Revoke {
        bundle: String,
    },
    /// A renamed bundle keeps its approvals under its new name, and loses them under the old one.
    Rename {
        from: String,
        to: String,
    },
    /// The agent ran these hooks from its own folder before the library had them.
    AlreadyRunning {
        bundle: String,
        runs: Vec<Runs>,
    },
    /// Takes back the approvals of an operation that this machine recorded.
    Undo(Vec<Approval>),
}

/// What the user was shown of the things that a bundle runs by itself.
#[derive(Debug)]
pub(crate) struct Review {
    bundle: String,
    digests: BTreeSet<String>,
    /// What the installed version runs, if the review was of the next one.
    replaces: BTreeSet<String>,
}

/// A decision that hooks or servers with this digest may, or may no longer, be given to agents.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Approval {
    bundle: String,
    digest: String,
    granted: bool,
}

impl Review {
    /// The review of a bundle in the library. `seen` holds the digests that were shown, and one must still
    /// match the bundle.
    pub(crate) fn of_bundle(inventory: &Inventory, bundle: &Bundle, seen: &[String]) -> Result<Self> {
        if !seen.contains(&inventory.digest_of_runs(bundle)) {
            let error =
                Error::state(format!("the code that `{}` runs has changed since you reviewed it", bundle.id));
            return Err(error.with_help("review it again"));
        }
        Ok(Self { bundle: bundle.id.clone(), digests: inventory.digests(bundle), replaces: BTreeSet::new() })
    }

    /// The review of a staged item. It counts only once the user has confirmed that stage's review.
    fn of_stage(bundle: &str, shown: &[Runs], replaces: &[Runs]) -> Self {
        let digests = |runs: &[Runs]| runs.iter().map(|runs| runs.digest.clone()).collect();
        Self { bundle: bundle.to_owned(), digests: digests(shown), replaces: digests(replaces) }
    }
}

impl ConsentRequest {
    pub(crate) fn ask(&mut self, question: Decision) {
        self.questions.push(question);
    }

    pub(crate) fn change(&mut self, change: ApprovalChange) {
        self.changes.push(change);
    }

    /// Something in a stage is new to the user. Its review must be seen, and that approves what it showed.
    pub(crate) fn review(&mut self, stage: &str, bundle: &str, shown: &[Runs], replaces: &[Runs]) {
        self.ask(Decision::Review { stage: stage.to_owned() });
        self.change(ApprovalChange::Approve(Review::of_stage(bundle, shown, replaces)));
    }

    pub(crate) fn add_impact(&mut self, impact: &Impact, inventory: &Inventory) {
        if impact.breaks_something() {
            let empty_bundles = impact.bundles.iter().filter(|bundle| inventory.skills_of(bundle).is_empty());
            let dependents = impact.required.iter().chain(empty_bundles).cloned().collect();
            self.ask(Decision::Dependents { dependents, impact: impact.clone() });
        }
    }

    /// The gate. It returns the most urgent question that is still open, or else the approvals that go with
    /// the plan.
    pub(crate) fn decide(
        self,
        answers: Answers,
        settings: &LibrarySettings,
    ) -> Result<Vec<Approval>, Box<Decision>> {
        let open =
            self.questions.into_iter().filter_map(|question| Some((urgency(&question, answers)?, question)));
        if let Some((_, question)) = open.min_by_key(|(urgency, _)| *urgency) {
            return Err(Box::new(question));
        }
        let mut approvals =
            Vec::from_iter(self.changes.into_iter().flat_map(|change| change.approvals(settings)));
        approvals.retain(|approval| {
            approval.granted != settings.is_approved(&approval.bundle, Some(&approval.digest))
        });
        Ok(approvals)
    }
}

/// The question's rank, or `None` once it is answered. The lowest rank is asked first.
fn urgency(question: &Decision, answers: Answers) -> Option<u8> {
    let (urgency, is_answered) = match question {
        Decision::Mismatch { .. } => (0, answers.mismatch),
        Decision::Risk { .. } => (1, answers.risk),
        Decision::Review { .. } => (2, answers.reviewed || answers.yes),
        // Consent does not answer these. Once the user gives what they ask for, the plan no longer raises
        // them.
        Decision::Name { .. }
        | Decision::Needs { .. }
        | Decision::Description { .. }
        | Decision::Sync { .. }
        | Decision::Select { .. } => (3, false),
        Decision::Edits { .. } => (4, answers.edits),
        // One yes answers these and the next, so these show the dependents too.
        Decision::LaterWork { .. } => (5, answers.yes || answers.later_work),
        Decision::Trim { .. } => (5, answers.yes),
        Decision::Dependents { .. } => (6, answers.yes || answers.dependents),
        Decision::Delete { .. } | Decision::Leftovers { .. } | Decision::Sources { .. } => (6, answers.yes),
    };
    (!is_answered).then_some(urgency)
}

impl ApprovalChange {
    fn approvals(self, settings: &LibrarySettings) -> Vec<Approval> {
        let approved_digests = |bundle: &str| settings.approved.get(bundle).cloned().unwrap_or_default();
        let each = |bundle: &str, digests: &BTreeSet<String>, granted| {
            Vec::from_iter(digests.iter().map(|digest| Approval {
                bundle: bundle.to_owned(),
                digest: digest.clone(),
                granted,
            }))
        };
        match self {
            // An update's review shows only what changed, so it cannot approve what the user left unapproved
            // or revoked.
            Self::Approve(review) if !review.replaces.is_subset(&approved_digests(&review.bundle)) => {
                Vec::new()
            }
            Self::Approve(review) => each(&review.bundle, &review.digests, true),
            Self::Revoke { bundle } => each(&bundle, &approved_digests(&bundle), false),
            Self::Rename { from, to } if from == to => Vec::new(),
            Self::Rename { from, to } => {
                let (moving, stale) =
                    (approved_digests(&from), &approved_digests(&to) - &approved_digests(&from));
                [each(&from, &moving, false), each(&to, &stale, false), each(&to, &moving, true)].concat()
            }
            Self::AlreadyRunning { bundle, runs } => {
                each(&bundle, &runs.into_iter().map(|runs| runs.digest).collect(), true)
            }
            Self::Undo(earlier) => earlier
                .into_iter()
                .map(|approval| Approval { granted: !approval.granted, ..approval })
                .collect(),
        }
    }
}

impl Approval {
    pub(crate) fn apply_to(&self, settings: &mut LibrarySettings) {
        let digests = settings.approved.entry(self.bundle.clone()).or_default();
        if self.granted {
            digests.insert(self.digest.clone())
        } else {
            digests.remove(&self.digest)
        };
        settings.approved.retain(|_, digests| !digests.is_empty());
    }
}

/// The ids of the bundles whose hooks or servers wait for approval.
pub(crate) fn unapproved(inventory: &Inventory, settings: &LibrarySettings) -> Vec<String> {
    inventory
        .bundles
        .iter()
        .filter(|bundle| !settings.approves_all(inventory, bundle))
        .map(|bundle| bundle.id.clone())
        .collect()
}

/// The note for bundles that wait, if any do.
pub(crate) fn reminder(waiting: &[String]) -> Option<String> {
    (!waiting.is_empty())
        .then(|| format!("the hooks and servers of {} are waiting for your approval", listed(waiting)))
}
