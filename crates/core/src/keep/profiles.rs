//! The calls about profiles.

use super::Skillkeep;
use super::report::{Options, Outcome};
use crate::error::Result;
use crate::lifecycle::profiles::{self, Profile};

impl Skillkeep {
    /// Every profile, with what applying it would change.
    pub fn profiles(&self) -> Result<Vec<Profile>> {
        Ok(profiles::all(&self.layout, &*self.inventory()?))
    }

    /// Saves these skills and bundles under a name, or with none, what is enabled now.
    pub fn save_profile(&self, name: &str, ids: &[impl AsRef<str>], options: Options) -> Result<Outcome> {
        self.change(options, "saving a profile", |proposal| profiles::save(proposal, name, ids))
    }

    /// Switches on what a profile has and off all else, as one operation. Needs consent if that breaks a dependent.
    pub fn apply_profile(&self, name: &str, options: Options) -> Result<Outcome> {
        self.change(options, "applying a profile", |proposal| profiles::apply(proposal, name))
    }

    /// Removes a profile's file. No switch moves.
    pub fn delete_profile(&self, name: &str, options: Options) -> Result<Outcome> {
        self.change(options, "deleting a profile", |proposal| profiles::delete(proposal, name))
    }
}
