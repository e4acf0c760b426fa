//! The log of operations, undo, and the edits from agents' folders that wait to be merged.

use super::{Skillkeep, eject};
use crate::changes::history::{self, Operation, Record};
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::{Extent, Request};
use crate::changes::undo;
use crate::consent::Answers;
use crate::error::Result;
use crate::lifecycle::kept_edits::{self, KeptEdit};
use crate::mount::parts::stand_ins;
use crate::plans::Proposal;

/// # History and kept edits
impl Skillkeep {
    /// The user's last 500 operations and the latest automatic ones, the newest first.
    pub fn history(&self) -> Result<Vec<Operation>> {
        self.workspace.require_recovered()?;
        Ok(history::operations(&self.workspace.host, &self.workspace.layout)?
            .flatten()
            .map(|(operation, _)| operation)
            .collect())
    }

    /// Takes back the operation with this id, or the user's latest. Refuses if it no longer fits the disk.
    /// If `attended`, it needs consent when work that the user has done since would leave the library.
    pub fn undo(&self, id: Option<&str>, options: Options) -> Result<Outcome> {
        let undo = || {
            let keep = self.reaching_earlier_folders()?;
            let lock = keep.workspace.lock_unless_dry(options)?;
            let record = undo::to_undo(&self.workspace.host, &self.workspace.layout, id)?;
            if let Some(change) = &record.folder {
                return self.undo_folder(lock.as_ref(), &record, change);
            }
            if eject::is_undo_of_eject(&record) {
                drop(lock);
                return self.eject_again(&record, options);
            }
            if !record.connections.is_empty() && !record.reaches_agents() {
                return self.undo_connections(lock.as_ref(), &record);
            }
            let plan = |proposal: &mut Proposal| {
                self.require_approved_for_handover(proposal.inventory, &record)?;
                stand_ins::make_room(proposal, &self.workspace.host, &record.steps)?;
                undo::plan_undo(proposal, &record)
            };
            let own = Record { permanent: undo::is_import(&record), ..Record::default() };
            let extent = if undo::only_switches(&self.workspace.layout, &record) {
                Extent::Switches
            } else {
                Extent::Content
            };
            // Going back to how things were may break dependents unasked, though the report names them.
            let answers = Answers { dependents: true, ..options.answers() };
            keep.change_holding(
                lock.as_ref(),
                &Request { extent, answers, record: own, ..Request::new(options, &plan) },
            )
        };
        undo().map_err(|failure| failure.during("undoing"))
    }

    /// The edits from agents' views and copies that wait to be merged.
    pub fn kept_edits(&self) -> Result<Vec<KeptEdit>> {
        self.workspace.require_recovered()?;
        Ok(kept_edits::list(&self.workspace.layout))
    }

    /// A unified diff from the library's file to one of them.
    pub fn kept_edit_diff(&self, id: &str) -> Result<String> {
        kept_edits::diff(&self.workspace.layout, id)
    }

    /// Decides what becomes of a kept edit. With `takes_edit` it replaces the library's file, which goes to the archive.
    pub fn resolve_edit(&self, id: &str, takes_edit: bool, options: Options) -> Result<Outcome> {
        self.change(options, "resolving an edit", |proposal| kept_edits::resolve(proposal, id, takes_edit))
    }
}
