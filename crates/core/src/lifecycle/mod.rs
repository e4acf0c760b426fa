//! Plans for what people do with the skills they have: switch, create, move, archive and restore them.

pub(crate) mod archive;
mod archive_renames;
pub(crate) mod kept_edits;
mod listings;
pub(crate) mod manual_only;
pub(crate) mod migrate;
pub(crate) mod organise;
mod parts;
pub(crate) mod profiles;
pub(crate) mod setup;
pub(crate) mod switches;
pub(crate) mod tagging;
