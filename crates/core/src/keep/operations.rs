//! The calls that change the library. Each leaves the mounts up to date, and can be undone.

use std::collections::HashSet;
use std::path::Path;

use super::Skillkeep;
use super::report::{Options, Outcome};
use super::transaction::Request;
use crate::agents;
use crate::consent::ApprovalChange;
use crate::consent::decision::Decision;
use crate::error::{Error, ErrorCode, Result};
use crate::library::model::split_id;
use crate::library::resolve::Item;
use crate::lifecycle::archive_index::{self, ArchiveEntry};
use crate::lifecycle::history::{self, Record};
use crate::lifecycle::{Proposal, archive, kept_edits, migrate, organise, setup, switches};
use crate::mount::presence::{Presence, PresenceState};

impl Skillkeep {
    /// Removes the `.disabled` markers of skills or bundles. The report's `needs` names what they
    /// require and is still off.
    pub fn enable(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.switch(ids, options, "enabling", |proposal| switches::enable(proposal, ids, false))
    }

    /// Like `enable`, but asks first if they require something that is off.
    pub fn enable_or_ask(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.switch(ids, options, "enabling", |proposal| {
            switches::enable(proposal, ids, false)?;
            if !proposal.needs.is_empty() {
                proposal.stakes.ask(Decision::Needs { needs: proposal.needs.clone() });
            }
            Ok(())
        })
    }

    /// Enables skills or bundles together with everything that they require.
    pub fn enable_with_needs(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.switch(ids, options, "enabling", |proposal| switches::enable(proposal, ids, true))
    }

    /// Writes `.disabled` markers. Needs consent if an enabled skill requires one of them.
    pub fn disable(
        &self,
        ids: &[impl AsRef<str>],
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        self.switch(ids, options, "disabling", |proposal| switches::disable(proposal, ids, reason))
    }

    /// Removes the `.disabled.<agent>` markers of skills or bundles.
    pub fn enable_for(&self, ids: &[impl AsRef<str>], agent: &str, options: Options) -> Result<Outcome> {
        self.switch_for(ids, agent, true, None, options)
    }

    /// Writes `.disabled.<agent>` markers. Needs consent as `disable` does.
    pub fn disable_for(
        &self,
        ids: &[impl AsRef<str>],
        agent: &str,
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        self.switch_for(ids, agent, false, reason, options)
    }

    fn switch_for(
        &self,
        ids: &[impl AsRef<str>],
        agent: &str,
        is_on: bool,
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        let mut outcome =
            self.switch(ids, options, if is_on { "enabling" } else { "disabling" }, |proposal| {
                switches::switch_for(
                    proposal,
                    ids,
                    agents::find(&self.known_agents()?, agent)?,
                    is_on,
                    reason,
                )
            })?;
        if let (Outcome::Done(report), false) = (&mut outcome, is_on || options.dry_run) {
            let is_seen = |cell: &Presence| {
                cell.agent.eq_ignore_ascii_case(agent) && cell.state == PresenceState::Shared
            };
            let named: HashSet<&str> = report.ids.iter().map(String::as_str).collect();
            let rows = self.grid_of(&*self.inventory_around(ids)?)?.rows.into_iter();
            let rows =
                rows.filter(|row| named.contains(row.id.as_str()) || named.contains(split_id(&row.id).0));
            let seen = rows
                .flat_map(|row| row.cells)
                .filter(is_seen)
                .find_map(|cell| Some(format!("{} sees it anyway, because {}", cell.name, cell.message?)));
            report.notes.extend(seen);
        }
        Ok(outcome)
    }

    /// Ends the wait of a kept edit. With `takes_edit` it replaces the library's file, which goes to the archive.
    pub fn settle_edit(&self, id: &str, takes_edit: bool, options: Options) -> Result<Outcome> {
        self.change(options, "settling an edit", |proposal| kept_edits::settle(proposal, id, takes_edit))
    }

    /// Writes the files that a draft or skill lacks, gives a bundle without skills its starter, or
    /// makes the skill `bundle/name`. Nothing is overwritten.
    pub fn set_up(&self, id: &str, description: Option<&str>, options: Options) -> Result<Outcome> {
        self.change(options, "setting up", |proposal| {
            setup::set_up(proposal, id, description).map(|planned| ask_description(proposal, id, planned))
        })
    }

    /// Makes the skill `bundle/name`, and the bundle if need be. Fails if the folder exists.
    pub fn create_skill(&self, id: &str, description: Option<&str>, options: Options) -> Result<Outcome> {
        self.change(options, "creating a skill", |proposal| {
            setup::create_skill(proposal, id, description)
                .map(|planned| ask_description(proposal, id, planned))
        })
    }

    /// Makes a bundle with a starter skill.
    pub fn create_bundle(&self, name: &str, options: Options) -> Result<Outcome> {
        self.change(options, "creating a bundle", |proposal| setup::create_bundle(proposal, name))
    }

    /// Adds `skillkeep/skill-setup`, with which an agent can set up drafts.
    pub fn add_setup_skill(&self, options: Options) -> Result<Outcome> {
        self.change(options, "adding the setup skill", |proposal| {
            setup::add_own_skill(proposal, setup::SETUP_SKILL)
        })
    }

    /// Moves skills into a bundle, which is made if need be. Needs consent if a required dependency
    /// is declared by a name that would no longer fit.
    pub fn move_skills(&self, ids: &[impl AsRef<str>], bundle: &str, options: Options) -> Result<Outcome> {
        self.change(options, "moving", |proposal| organise::move_skills(proposal, ids, bundle))
    }

    /// Renames a skill or bundle. Needs consent as a move does.
    pub fn rename(&self, id: &str, name: &str, options: Options) -> Result<Outcome> {
        self.change(options, "renaming", |proposal| {
            organise::rename(proposal, id, name)?;
            if let Item::Bundle(bundle) = proposal.inventory.resolve(id)? {
                proposal
                    .stakes
                    .change(ApprovalChange::Rename { from: bundle.id.clone(), to: name.to_owned() });
            }
            Ok(())
        })
    }

    /// Moves skills or bundles to the archive. Needs consent if another skill requires one of them.
    pub fn uninstall(
        &self,
        ids: &[impl AsRef<str>],
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        self.change(options, "uninstalling", |proposal| archive::uninstall(proposal, ids, reason))
    }

    /// Brings back an archive entry, named by its id or as the newest of a skill or bundle.
    pub fn restore(&self, id: &str, options: Options) -> Result<Outcome> {
        self.change(options, "restoring", |proposal| archive::restore(proposal, id))
    }

    /// Deletes archive entries for good. Needs consent, and cannot be undone.
    pub fn delete_archived(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.delete_entries(options, |_| {
            let all = archive_index::list(&self.layout)?;
            let named = ids.iter().map(|id| Ok(&archive_index::find(&all, id.as_ref())?.id));
            let named = named.collect::<Result<HashSet<_>>>()?;
            Ok(all.iter().filter(|entry| named.contains(&entry.id)).cloned().collect())
        })
    }

    /// Deletes the entries archived at least `days` ago for good. Needs consent, and cannot be undone.
    pub fn prune_archive(&self, days: u32, options: Options) -> Result<Outcome> {
        self.delete_entries(options, |now| archive::older_than(&self.layout, days, now))
    }

    /// Lets the watcher prune entries older than this many days, or with `None` stops it.
    pub fn set_pruning(&self, days: Option<u32>) -> Result<()> {
        if days == Some(0) {
            return Err(Error::new(
                ErrorCode::InvalidInput,
                "pruning after 0 days would delete everything as it is uninstalled",
            )
            .with_help("give at least one day"));
        }
        self.update_library_settings(|settings| settings.prune_after_days = days)
    }

    /// Turns the central on/off lists in `folder`, by default the library's own, into markers.
    pub fn migrate(&self, folder: Option<&Path>, options: Options) -> Result<Outcome> {
        self.change(options, "migrating", |proposal| {
            let folder = folder.map_or_else(|| self.layout.root.clone(), |folder| self.host.expand(folder));
            let real = crate::disk::read::real_path(&folder).map_err(|cause| Error::read(&folder, &cause))?;
            migrate::migrate(proposal, &real)
        })
    }

    /// Takes back the operation with this id, or the user's latest. Refuses if it no longer fits the disk.
    pub fn undo(&self, id: Option<&str>, options: Options) -> Result<Outcome> {
        let undo = || {
            let keep = self.reaching_agents()?;
            let lock = keep.lock_unless_dry(options)?;
            let record = history::to_undo(&self.host, &self.layout, id)?;
            if let Some(change) = &record.folder {
                return self.undo_folder(lock.as_ref(), &record, change);
            }
            if !record.connections.is_empty() && !record.reaches_agents() {
                return self.undo_connections(lock.as_ref(), &record);
            }
            // Going back to how things were needs no consent, though the report says who is affected.
            let plan = |proposal: &mut Proposal| {
                self.require_approved_for_handover(proposal.inventory, &record)?;
                history::plan_undo(proposal, &record)
            };
            let own = Record { permanent: history::is_import(&record), ..Record::default() };
            keep.change_holding(
                lock.as_ref(),
                &Request { record: own, ..Request::new(Options { consent: true, ..options }, &plan) },
            )
        };
        undo().map_err(|failure| failure.during("undoing"))
    }

    fn delete_entries(
        &self,
        options: Options,
        choose: impl Fn(jiff::Timestamp) -> Result<Vec<ArchiveEntry>>,
    ) -> Result<Outcome> {
        let plan = |proposal: &mut Proposal| {
            let entries = choose(proposal.now)?;
            archive::delete(proposal, &entries)?;
            if !entries.is_empty() {
                proposal.stakes.ask(Decision::Delete { entries });
            }
            Ok(())
        };
        let request = Request {
            record: Record { permanent: true, ..Record::default() },
            ..Request::new(options, &plan)
        };
        let outcome =
            self.lock_unless_dry(options).and_then(|lock| self.change_holding(lock.as_ref(), &request));
        outcome.map_err(|failure| failure.during("deleting from the archive"))
    }
}

fn ask_description(proposal: &mut Proposal, id: &str, planned: Option<()>) {
    if planned.is_none() {
        proposal.stakes.ask(Decision::Description { id: id.to_owned() });
    }
}
