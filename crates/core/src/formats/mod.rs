//! Readers for the formats that other people write. They take text and never touch the disk.

pub(crate) mod agent_config;
pub(crate) mod catalogue;
pub(crate) mod dashboard;
pub(crate) mod frontmatter;
pub(crate) mod hooks;
pub(crate) mod json;
pub(crate) mod legacy;
pub(crate) mod manifest;
pub(crate) mod markdown;
pub(crate) mod mentions;
pub(crate) mod other_installers;
pub(crate) mod prerequisites;
pub(crate) mod reach;
pub(crate) mod repair;
pub(crate) mod retirements;
pub(crate) mod servers;
pub(crate) mod unknown;
pub(crate) mod validity;
pub(crate) mod yaml;
