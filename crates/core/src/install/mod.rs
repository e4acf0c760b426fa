//! Getting plugins and skills from elsewhere, and keeping them current.

pub(crate) mod adopt;
pub(crate) mod commit;
pub(crate) mod discover;
pub(crate) mod expected_hash;
pub(crate) mod import;
pub(crate) mod merge;
mod naming;
pub(crate) mod outdated;
pub(crate) mod prepare;
pub(crate) mod pristine;
pub(crate) mod review;
pub(crate) mod runnable;
pub(crate) mod stages;
pub(crate) mod swap;
pub(crate) mod unmanaged;
