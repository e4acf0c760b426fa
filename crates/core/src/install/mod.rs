//! Getting plugins and skills from elsewhere, and keeping them current.

pub(crate) mod adopt;
pub(crate) mod commit;
pub(crate) mod discover;
pub(crate) mod drift;
pub(crate) mod eject;
pub(crate) mod fetch;
pub(crate) mod hash;
pub(crate) mod import;
pub(crate) mod merge;
mod naming;
pub(crate) mod offers;
pub(crate) mod outdated;
pub(crate) mod prepare;
pub(crate) mod pristine;
pub(crate) mod progress;
pub(crate) mod review;
pub(crate) mod runnable;
pub(crate) mod secret;
pub(crate) mod source;
pub(crate) mod stages;
pub(crate) mod strays;
pub(crate) mod swap;
