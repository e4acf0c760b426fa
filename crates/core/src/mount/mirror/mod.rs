//! A mirror is a view or a copy: a folder that we generate from one in the library. A view lies in `runtime/views/`
//! with a link to it, and a copy in the agent's folder itself.
//!
//! The marker at a mirror's root says what we wrote. Whatever differs from that is the user's.
//! `changes::outside::edits` takes it into the library, and `removal` archives what is still there when
//! the mirror goes.

pub(crate) mod marker;
mod refresh;
pub(crate) mod removal;
pub(crate) mod spec;
pub(crate) mod version;

pub(crate) use self::marker::copied_from;
pub(crate) use self::refresh::refresh;
pub(crate) use self::removal::remove;
pub(crate) use self::spec::{MirrorSpec, Rewrite};
