//! `Skillkeep`, the one type that front ends call. Each file holds its methods of one area.

mod activity;
mod adepts;
mod agent_folders;
pub(crate) mod agents;
pub(crate) mod approvals;
mod archive;
pub(crate) mod auto_updates;
mod browse;
mod changing;
pub(crate) mod choices;
mod connections;
#[cfg(test)]
mod cost_tests;
mod eject;
mod export;
#[cfg(test)]
mod fault_tests;
pub(crate) mod health;
mod history;
mod hooks;
mod imports;
pub(crate) mod installs;
mod last_undo;
mod offered;
mod organise;
pub(crate) mod overview;
#[cfg(test)]
mod part_import_tests;
mod part_imports;
mod project_choices;
mod project_notes;
pub(crate) mod projects;
mod reach;
pub(crate) mod remote;
mod sources;
mod switches;
pub(crate) mod sync;
#[cfg(test)]
mod takeover_tests;
mod takeovers;
mod trim;
pub(crate) mod updates;
mod usage;
mod vendoring;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::changes::Workspace;
use crate::disk::layout::PLUGINS;
use crate::disk::{lock, read, write};
use crate::error::{Error, ErrorCode, Result};
use crate::install::stages::StageRecord;
use crate::library::model::Inventory;
use crate::library::partial::Scan;
use crate::platform::Host;
use crate::settings::{Preferences, Settings};

/// One library on one machine. Every call reads the disk afresh; clones are cheap.
#[derive(Debug, Clone)]
pub struct Skillkeep {
    pub(crate) workspace: Workspace,
    /// Where the stages of dry runs are kept, outside the library.
    dry_run_stages: Arc<Mutex<Option<tempfile::TempDir>>>,
    /// The stage that was made last, until it is used, so that its commit need not check its files again.
    last_stage: Arc<Mutex<Option<StageRecord>>>,
}

/// # Opening a library
impl Skillkeep {
    /// Opens the named library, or else the default one. Only `~/.skillkeep` is made on first use. If the
    /// library or the home folder has moved, the agents' links and entries follow now.
    pub fn open(host: &Host, library: Option<&Path>) -> Result<Self> {
        let settings = Workspace::settings_in_home(host)?;
        let root = library
            .map_or_else(|| settings.preferences.default_library(host), |named| root_meant(host, named));
        let was_used = settings.libraries.contains_key(&read::real_path_so_far(&root))
            || read::occupied(&root.join("runtime"));
        let plugins = root.join(PLUGINS);
        if library.is_none()
            && settings.preferences.library.is_none()
            && !was_used
            && !read::occupied(&plugins)
        {
            return Self::init(host, &root);
        }
        if !was_used && std::fs::symlink_metadata(&plugins).is_err_and(|cause| read::is_absent(&cause)) {
            let fault =
                if root.exists() { "is not a library: it has no `plugins` folder" } else { "does not exist" };
            let help = format!(
                "run `skillkeep init {}` to create a library there",
                shell_words::quote(&root.to_string_lossy())
            );
            return Err(
                Error::new(ErrorCode::Config, format!("`{}` {fault}", root.display())).with_help(help)
            );
        }
        // A library that was in use and is away for now still opens, so that a watcher can wait for it.
        Self::at(host, &root, settings)
    }

    /// Makes `folder` a library, unless it is one already, and opens it.
    pub fn init(host: &Host, folder: &Path) -> Result<Self> {
        let keep = Self::at(host, &root_meant(host, folder), Workspace::settings_in_home(host)?)?;
        if !keep.workspace.layout.plugins().exists() && !keep.workspace.settings()?.connections.is_empty() {
            let notice = "your agents were connected to a library in this place; if you have moved that one, open it in its new place before you add anything here";
            keep.workspace.add_notices(vec![notice.to_owned()]);
        }
        write::create_folders(&keep.workspace.layout.plugins())?;
        keep.workspace.layout.require_plugins()?;
        Ok(keep)
    }

    /// Makes this the library that opens when none is named. If it is a copy of one that is gone, it gets that
    /// one's agents, projects and approvals.
    pub fn make_default(&mut self) -> Result<()> {
        let (host, root) = (Arc::clone(&self.workspace.host), self.root().to_owned());
        Preferences::update(&host, |preferences| preferences.library = Some(root))?;
        self.workspace.follow_moves(Settings::load(&host)?, true)
    }

    fn at(host: &Host, root: &Path, settings: Settings) -> Result<Self> {
        let root: PathBuf =
            read::real_path_so_far(&std::path::absolute(root).map_err(|cause| Error::read(root, &cause))?);
        if root.to_str().is_none() {
            return Err(Error::new(
                ErrorCode::Config,
                format!("the path `{}` is not valid Unicode", root.display()),
            )
            .with_help("move or rename the library"));
        }
        let mut workspace = Workspace::new(host, root);
        workspace.follow_moves(settings, false)?;
        Ok(Self { workspace, dry_run_stages: Arc::default(), last_stage: Arc::default() })
    }

    /// The library's folder, with links resolved.
    pub fn root(&self) -> &Path {
        &self.workspace.layout.root
    }

    /// Scans the library. It writes nothing, unless an interrupted operation has to be taken back first.
    pub fn inventory(&self) -> Result<Arc<Inventory>> {
        self.workspace.require_recovered()?;
        self.workspace.scan_to_show()
    }

    /// Like `inventory`, but it may leave out the bundles that have nothing to do with these ids.
    fn inventory_around(&self, ids: &[impl AsRef<str>]) -> Result<Scan> {
        self.workspace.require_recovered()?;
        self.workspace.scan_around(ids)
    }

    /// What was done since the last call that no report mentions, in lines for the user: an interrupted operation
    /// was taken back, or an edit was taken in before a change that was then refused. Any call may do so.
    pub fn take_notices(&self) -> Vec<String> {
        self.workspace.take_notices()
    }

    /// For a process that is about to end: waits until the changes under way in it are complete, and has
    /// every later one refused. Says whether there was one.
    pub fn finish_changes() -> bool {
        lock::stop_locking()
    }
}

/// People point at the folder that holds their bundles as often as at the library around it.
fn root_meant(host: &Host, named: &Path) -> PathBuf {
    let named = host.expand(named);
    let is_plugins = named.ends_with(PLUGINS)
        && !read::occupied(&named.join(PLUGINS))
        && read::entries(&named).is_ok_and(|entries| !entries.is_empty());
    if is_plugins { write::parent(&std::path::absolute(&named).unwrap_or(named)).to_owned() } else { named }
}
