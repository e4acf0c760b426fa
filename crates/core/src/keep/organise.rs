//! Making, moving, renaming and tagging skills and bundles.

use super::Skillkeep;
use crate::changes::report::{Options, Outcome};
use crate::consent::ApprovalChange;
use crate::consent::decision::Decision;
use crate::error::Result;
use crate::library::new_ids::NewIds;
use crate::library::resolve::Item;
use crate::lifecycle::{organise, profiles, setup, tagging};
use crate::plans::Proposal;
use crate::projects::{lock, renames};
use crate::settings::LibrarySettings;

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

    /// Moves skills into a bundle, which is made if need be. Profiles and projects follow. Needs consent if a
    /// required dependency is declared by a name that would no longer fit.
    pub fn move_skills(&self, ids: &[impl AsRef<str>], bundle: &str, options: Options) -> Result<Outcome> {
        self.change_ids(options, "moving", |proposal, settings| {
            organise::move_skills(proposal, settings, ids, bundle)
        })
    }

    /// Renames a skill or bundle. Profiles and projects follow. Needs consent as a move does.
    pub fn rename(&self, id: &str, name: &str, options: Options) -> Result<Outcome> {
        self.change_ids(options, "renaming", |proposal, settings| {
            let new_ids = organise::rename(proposal, settings, id, name)?;
            if let Item::Bundle(bundle) = proposal.inventory.resolve(id)? {
                proposal
                    .consent
                    .change(ApprovalChange::Rename { from: bundle.id.clone(), to: name.to_owned() });
            }
            Ok(new_ids)
        })
    }

    /// Gives skills or bundles these tags.
    pub fn tag(
        &self,
        ids: &[impl AsRef<str>],
        tags: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        self.change_switches(options, "tagging", |proposal| tagging::tag(proposal, ids, tags))
    }

    /// Takes these tags off skills or bundles, or with none named, all of them.
    pub fn untag(
        &self,
        ids: &[impl AsRef<str>],
        tags: &[impl AsRef<str>],
        options: Options,
    ) -> Result<Outcome> {
        self.change_switches(options, "removing tags", |proposal| tagging::untag(proposal, ids, tags))
    }

    /// Replaces the user's note on a skill or bundle. An empty text removes it.
    pub fn set_note(&self, id: &str, text: &str, options: Options) -> Result<Outcome> {
        self.switch(&[id], options, "saving a note", |proposal| tagging::set_note(proposal, id, text))
    }

    /// A change that gives items new ids, together with the edits of the files that list them.
    fn change_ids(
        &self,
        options: Options,
        activity: &str,
        plan: impl Fn(&mut Proposal, &LibrarySettings) -> Result<NewIds>,
    ) -> Result<Outcome> {
        let locked = |settings: &LibrarySettings| {
            let roots = settings.projects().map(|(root, _)| root.clone());
            Vec::from_iter(roots.filter(|root| root.join(lock::FILE).is_file()))
        };
        let reach = |keep: Self, root| keep.reaching_folder(Some(root), options);
        let keep = locked(&self.workspace.settings()?).into_iter().try_fold(self.clone(), reach)?;
        keep.change(options, activity, |proposal| {
            let settings = self.workspace.settings()?;
            let new_ids = plan(proposal, &settings)?;
            profiles::follow(proposal, &new_ids)?;
            let library = self.workspace.local_library(proposal.inventory);
            locked(&settings).iter().try_for_each(|root| renames::follow(proposal, root, library, &new_ids))
        })
    }
}

fn ask_description(proposal: &mut Proposal, id: &str, planned: Option<()>) {
    if planned.is_none() {
        proposal.consent.ask(Decision::Description { id: id.to_owned() });
    }
}
