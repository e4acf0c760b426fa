//! The one type that front ends call.

mod activity;
mod adepts;
mod agent_folders;
pub(crate) mod approvals;
mod approved_files;
pub(crate) mod checks;
mod connections;
#[cfg(test)]
mod fault_tests;
mod forecast;
mod imports;
pub(crate) mod installs;
pub(crate) mod mounting;
mod operations;
mod profiles;
mod project_notes;
pub(crate) mod projects;
pub(crate) mod queries;
mod recovery;
pub(crate) mod report;
pub(crate) mod scopes;
mod sources;
pub(crate) mod sync;
mod transaction;
pub(crate) mod updates;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::disk::layout::{Layout, PLUGINS};
use crate::disk::{read, write};
use crate::error::{Error, ErrorCode, Result};
use crate::host::Host;
use crate::library::model::Inventory;
use crate::library::scan::scan;
use crate::lifecycle::authorship;
use crate::settings::{LibrarySettings, Settings};

/// One library on one machine. Every call reads the disk afresh; clones are cheap.
#[derive(Debug, Clone)]
pub struct Skillkeep {
    pub(crate) host: Arc<Host>,
    pub(crate) layout: Layout,
    /// The last scan, which spares the next one from reading unchanged files.
    latest: Arc<Mutex<Arc<Inventory>>>,
    vouched: Arc<Mutex<Option<scopes::Vouched>>>,
    /// Where the stages of dry runs are kept, outside the library.
    rehearsals: Arc<Mutex<Option<tempfile::TempDir>>>,
    /// What recovery has done, until a front end takes it.
    notices: Arc<Mutex<Vec<String>>>,
}

impl Skillkeep {
    /// Opens the named library, or else the default one. Only `~/.skillkeep` is made on first use.
    pub fn open(host: &Host, library: Option<&Path>) -> Result<Self> {
        let settings = Settings::load(host)?;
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
                "`skillkeep init {}` makes a library there",
                shell_words::quote(&root.to_string_lossy())
            );
            return Err(
                Error::new(ErrorCode::Config, format!("`{}` {fault}", root.display())).with_help(help)
            );
        }
        // A library that was in use and is away for now still opens, so that a watcher can wait for it.
        Self::at(host, &root)
    }

    /// Makes `folder` a library, unless it is one already, and opens it.
    pub fn init(host: &Host, folder: &Path) -> Result<Self> {
        let keep = Self::at(host, &root_meant(host, folder))?;
        write::create_folders(&keep.layout.plugins())?;
        keep.layout.require_plugins()?;
        Ok(keep)
    }

    fn at(host: &Host, root: &Path) -> Result<Self> {
        let root: PathBuf =
            read::real_path_so_far(&std::path::absolute(root).map_err(|cause| Error::read(root, &cause))?);
        if root.to_str().is_none() {
            return Err(Error::new(
                ErrorCode::Config,
                format!("the path `{}` is not valid Unicode", root.display()),
            )
            .with_help("move or rename the library"));
        }
        Ok(Self {
            host: Arc::new(host.clone()),
            layout: Layout { root, outposts: Vec::new(), workplaces: Vec::new() },
            latest: Arc::default(),
            vouched: Arc::default(),
            rehearsals: Arc::default(),
            notices: Arc::default(),
        })
    }

    /// The library's folder, with links resolved.
    pub fn root(&self) -> &Path {
        &self.layout.root
    }

    /// Scans the library. It writes nothing, unless an interrupted operation has to be taken back first.
    pub fn inventory(&self) -> Result<Arc<Inventory>> {
        self.require_settled()?;
        self.scan()
    }

    pub(crate) fn scan(&self) -> Result<Arc<Inventory>> {
        let inventory = Arc::new(scan(&self.layout, &self.latest())?);
        self.remember(&inventory);
        Ok(inventory)
    }

    fn latest(&self) -> Arc<Inventory> {
        Arc::clone(&self.latest.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn remember(&self, inventory: &Arc<Inventory>) {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Arc::clone(inventory);
    }

    /// A handle whose steps may also change the folders outside the library that earlier operations did.
    fn reaching_agents(&self) -> Result<Self> {
        let mut keep = self.clone();
        let settings = self.library_settings()?;
        keep.layout.outposts = settings.handled_folders.into_iter().collect();
        keep.layout.workplaces = settings.workplaces.into_iter().collect();
        Ok(keep)
    }

    pub(crate) fn library_settings(&self) -> Result<LibrarySettings> {
        Ok(Settings::load(&self.host)?.of_library(self.root()))
    }

    fn update_library_settings(&self, change: impl FnOnce(&mut LibrarySettings)) -> Result<()> {
        authorship::ensure_key(&self.host)?;
        Settings::update(&self.host, |settings| {
            change(settings.libraries.entry(self.layout.root.clone()).or_default());
            Ok(())
        })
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
