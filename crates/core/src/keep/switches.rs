//! Switching skills on and off: for every agent, for one, and many at once through a profile.

use std::collections::HashSet;
use std::path::Path;

use super::Skillkeep;
use crate::agents::{self};
use crate::changes::report::{Options, Outcome};
use crate::changes::transaction::{Applied, Extent, Request};
use crate::consent::decision::Decision;
use crate::error::{Error, Result};
use crate::library::model::split_id;
use crate::lifecycle::profiles::{self, Profile};
use crate::lifecycle::{manual_only, migrate, switches};
use crate::mount::presence::PresenceState;
use crate::plans::Proposal;

/// # Switches and profiles
impl Skillkeep {
    /// Removes the `.disabled` markers of skills or bundles. The report's `needs` names what they
    /// require and is still off. A skill or part that was not chosen when its bundle was installed is fetched.
    pub fn enable(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.fetching_what_is_on_offer(ids, options, |ids| {
            self.switch(ids, options, "enabling", |proposal| switches::enable(proposal, ids, false))
        })
    }

    /// Like `enable`, but asks first if they require something that is off.
    pub fn enable_or_ask(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.fetching_what_is_on_offer(ids, options, |ids| {
            self.switch(ids, options, "enabling", |proposal| {
                switches::enable(proposal, ids, false)?;
                if !proposal.needs.is_empty() {
                    proposal.consent.ask(Decision::Needs { needs: proposal.needs.clone() });
                }
                Ok(())
            })
        })
    }

    /// Enables skills or bundles together with everything that they require.
    pub fn enable_with_needs(&self, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.fetching_what_is_on_offer(ids, options, |ids| {
            self.switch(ids, options, "enabling", |proposal| switches::enable(proposal, ids, true))
        })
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

    /// Gives parts to an agent although it cannot keep to their tool limits or let their hooks block, or with
    /// `false` holds them back again.
    pub fn allow_for(
        &self,
        ids: &[impl AsRef<str>],
        agent: &str,
        is_allowed: bool,
        options: Options,
    ) -> Result<Outcome> {
        self.switch(ids, options, "allowing", |proposal| {
            switches::allow_for(proposal, ids, agents::find(&self.known_agents()?, agent)?, is_allowed)
        })
    }

    /// Keeps skills or bundles out of the agents' user-level folders, or lets them in again.
    pub fn set_project_only(
        &self,
        ids: &[impl AsRef<str>],
        is_only: bool,
        options: Options,
    ) -> Result<Outcome> {
        self.change_switches(options, "switching", |proposal| {
            switches::set_project_only(proposal, ids, is_only)
        })
    }

    /// Keeps agents' models from starting skills, commands or bundles, or lets them again. The user can still call
    /// them by name. Needs consent if an enabled skill requires one of them.
    pub fn set_manual_only(
        &self,
        ids: &[impl AsRef<str>],
        is_manual: bool,
        options: Options,
    ) -> Result<Outcome> {
        self.switch(ids, options, "switching", |proposal| manual_only::set(proposal, ids, is_manual))
    }

    /// Every profile, with what applying it would change.
    pub fn profiles(&self) -> Result<Vec<Profile>> {
        Ok(profiles::all(&self.workspace.layout, &*self.inventory()?))
    }

    /// Saves these skills, bundles and `tag:NAME`s under a name, or with none, what is enabled now.
    pub fn save_profile(&self, name: &str, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.change(options, "saving a profile", |proposal| profiles::save(proposal, name, ids))
    }

    /// Switches on what a profile has and off all else, as one operation. Needs consent if that breaks a dependent.
    pub fn apply_profile(&self, name: &str, options: Options) -> Result<Outcome> {
        self.change_switches(options, "applying a profile", |proposal| profiles::apply(proposal, name))
    }

    /// Removes a profile's file. No switch moves.
    pub fn delete_profile(&self, name: &str, options: Options) -> Result<Outcome> {
        self.change(options, "deleting a profile", |proposal| profiles::delete(proposal, name))
    }

    /// Turns the central on/off lists in `folder`, by default the library's own, into markers.
    pub fn migrate(&self, folder: Option<&Path>, options: Options) -> Result<Outcome> {
        self.change(options, "migrating", |proposal| {
            let folder = folder.map_or_else(
                || self.workspace.layout.root.clone(),
                |folder| self.workspace.host.expand(folder),
            );
            let real = crate::disk::read::real_path(&folder).map_err(|cause| Error::read(&folder, &cause))?;
            migrate::migrate(proposal, &real)
        })
    }

    fn switch_for(
        &self,
        ids: &[impl AsRef<str>],
        agent: &str,
        is_on: bool,
        reason: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        let plan = |proposal: &mut Proposal| {
            switches::switch_for(proposal, ids, agents::find(&self.known_agents()?, agent)?, is_on, reason)
        };
        let ids = Vec::from_iter(ids.iter().map(AsRef::as_ref));
        let request = Request { extent: Extent::SwitchesOf(&ids), ..Request::new(options, &plan) };
        let outcome = self.workspace.lock_unless_dry(options).and_then(|lock| {
            self.change_and_then(lock.as_ref(), &request, |applied| match is_on || options.dry_run {
                true => Ok(Vec::new()),
                false => self.seen_anyway(applied, agent).map(Vec::from_iter),
            })
        });
        outcome.map_err(|failure| failure.during(if is_on { "enabling" } else { "disabling" }))
    }

    /// A note if the agent still loads, from a folder that it shares, what has just been switched off for it.
    fn seen_anyway(&self, applied: &Applied, agent: &str) -> Result<Option<String>> {
        let Some(scan) = &applied.after else { return Ok(None) };
        let named: HashSet<&str> = applied.report.ids.iter().map(String::as_str).collect();
        let grid = self.grid_of(&self.workspace.mount_inputs_for(scan)?);
        let rows = grid.rows.into_iter().chain(grid.parts);
        Ok(rows
            .filter(|row| named.contains(row.id.as_str()) || named.contains(split_id(&row.id).0))
            .flat_map(|row| row.cells)
            .filter(|cell| cell.agent.eq_ignore_ascii_case(agent) && cell.state == PresenceState::Shared)
            .find_map(|cell| Some(format!("{} sees it anyway, because {}", cell.name, cell.message?))))
    }
}
