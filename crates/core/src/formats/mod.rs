//! Readers for the formats that other people write. They take text and never touch the disk.

pub(crate) mod dashboard;
pub(crate) mod frontmatter;
pub(crate) mod legacy;
pub(crate) mod manifest;
pub(crate) mod markdown;
pub(crate) mod mentions;
pub(crate) mod yaml;
