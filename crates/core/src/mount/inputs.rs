//! The values that mounts are planned from.

use std::path::{Path, PathBuf};

use crate::agents::{self, Agent};
use crate::disk::layout::Layout;
use crate::library::model::Inventory;
use crate::library::partial::PartialScan;
use crate::platform::Host;
use crate::settings::{Ejection, LibrarySettings, Settings};

/// Everything that decides what is mounted.
pub(crate) struct MountInputs<'a> {
    pub(crate) host: &'a Host,
    pub(crate) layout: &'a Layout,
    pub(crate) inventory: &'a Inventory,
    pub(crate) settings: LibrarySettings,
    pub(crate) agents: Vec<Agent>,
    /// The program that agents start local MCP servers with.
    pub(crate) launcher: PathBuf,
    /// Plans as if all our mounts had been taken out first.
    pub(crate) ignores_existing_mounts: bool,
    /// Set if `inventory` is that of a partial scan. The mounts of other bundles then stay as they are.
    pub(crate) partial: Option<&'a PartialScan>,
    /// Set while agents are being ejected. Their parts and servers then need neither Skillkeep nor the library.
    pub(crate) ejecting: Option<&'a Ejection>,
}

impl<'a> MountInputs<'a> {
    pub(crate) fn new(
        host: &'a Host,
        layout: &'a Layout,
        inventory: &'a Inventory,
        all: &Settings,
        settings: LibrarySettings,
    ) -> Self {
        let launcher =
            all.launcher.clone().filter(|program| program.is_file()).or_else(|| host.program.clone());
        Self {
            agents: agents::all(host, all, &settings.connections),
            launcher: launcher.unwrap_or_else(|| "skillkeep".into()),
            ignores_existing_mounts: false,
            partial: None,
            ejecting: None,
            host,
            layout,
            inventory,
            settings,
        }
    }

    /// The folder that takes the library's place for this agent, if it is being ejected.
    pub(crate) fn ejected_to(&self, agent: &str) -> Option<&'a Path> {
        Some(&self.ejecting.filter(|ejection| ejection.agents.contains(agent))?.folder)
    }
}
