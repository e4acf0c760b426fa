//! Making, moving and renaming skills and bundles.

use super::Skillkeep;
use crate::changes::report::{Options, Outcome};
use crate::consent::ApprovalChange;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::library::resolve::Item;
use crate::lifecycle::{organise, setup};
use crate::plans::Proposal;

/// # Creating and organising
impl Skillkeep {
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
        self.change(options, "moving", |proposal| {
            organise::move_skills(proposal, &self.workspace.settings()?, ids, bundle)
        })
    }

    /// Renames a skill or bundle. Needs consent as a move does.
    pub fn rename(&self, id: &str, name: &str, options: Options) -> Result<Outcome> {
        self.change(options, "renaming", |proposal| {
            organise::rename(proposal, &self.workspace.settings()?, id, name)?;
            if let Item::Bundle(bundle) = proposal.inventory.resolve(id)? {
                proposal
                    .consent
                    .change(ApprovalChange::Rename { from: bundle.id.clone(), to: name.to_owned() });
            }
            Ok(())
        })
    }
}

fn ask_description(proposal: &mut Proposal, id: &str, planned: Option<()>) {
    if planned.is_none() {
        proposal.consent.ask(Decision::Description { id: id.to_owned() });
    }
}
