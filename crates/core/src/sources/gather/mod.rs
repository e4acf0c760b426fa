//! Works out which files of a source make up one bundle or lone skill, and copies them.

pub(super) mod copy;
mod declarations;
mod needed;
mod picks;
mod places;
mod walk;
