//! Where things are installed from.

pub(crate) mod address;
pub(crate) mod fetch;
pub(crate) mod offers;
pub(crate) mod progress;
pub(crate) mod secret;
