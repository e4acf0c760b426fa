//! Released names that have a plainer one now. They keep working, and the documentation leaves them out.

use std::path::Path;

use crate::{Options, Outcome, Result, Skillkeep};

// Re-exports cannot be deprecated, but through a type alias `use Standing::*` would stop compiling.
#[doc(hidden)]
pub use crate::projects::{ProjectState as Whereabouts, pins::LockStatus as Standing};

#[doc(hidden)]
#[deprecated = "use `Adepts`"]
pub type Roster = crate::adepts::Adepts;

#[doc(hidden)]
impl Standing {
    #[deprecated = "use `is_in_sync`"]
    pub fn is_settled(self) -> bool {
        self.is_in_sync()
    }
}

#[doc(hidden)]
impl Skillkeep {
    #[deprecated = "use `resolve_edit`"]
    pub fn settle_edit(&self, id: &str, takes_edit: bool, options: Options) -> Result<Outcome> {
        self.resolve_edit(id, takes_edit, options)
    }

    #[deprecated = "use `create_adept`"]
    pub fn found_adept(
        &self,
        folder: &Path,
        slug: &str,
        summary: Option<&str>,
        options: Options,
    ) -> Result<Outcome> {
        self.create_adept(folder, slug, summary, options)
    }
}
