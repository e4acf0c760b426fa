//! Mirrors: the generated folders that stand in for a library folder. A view lies in `runtime/views/`
//! with a link to it, and a copy in the agent's folder itself.
//!
//! The marker at a mirror's root says what we wrote. Whatever differs from that is the user's: `edits`
//! carries it to the library, and `removal` moves to the archive what is still there when its place is needed.

pub(crate) mod blueprint;
pub(crate) mod marker;
mod refresh;
pub(crate) mod removal;

pub(crate) use self::blueprint::{Blueprint, Rewrite};
pub(crate) use self::marker::copied_from;
pub(crate) use self::refresh::refresh;
pub(crate) use self::removal::remove;
