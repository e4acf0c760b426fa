//! The one path of a change: lock, take in what happened outside, scan, plan, ask, commit, mount, report.
//! `transaction` is that path, and the other files are its steps.

pub(crate) mod approved_files;
mod commit;
mod connections;
mod forecast;
pub(crate) mod history;
mod history_files;
pub(crate) mod mounting;
mod moved_library;
mod moved_paths;
pub(crate) mod outside;
mod recovery;
pub(crate) mod report;
pub(crate) mod scan_cache;
mod scans;
mod signatures;
pub(crate) mod transaction;
pub(crate) mod undo;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use self::scan_cache::ScanCache;
use crate::disk::layout::Layout;
use crate::error::Result;
use crate::platform::Host;
use crate::settings::{LibrarySettings, Settings};

/// One library on one machine. Clones of this value share their caches.
#[derive(Debug, Clone)]
pub(crate) struct Workspace {
    pub(crate) host: Arc<Host>,
    pub(crate) layout: Layout,
    pub(crate) cache: Arc<ScanCache>,
    /// Notices of work that no report mentions. They wait here until a front end takes them.
    notices: Arc<Mutex<Vec<String>>>,
}

impl Workspace {
    pub(crate) fn new(host: &Host, root: PathBuf) -> Self {
        Self {
            host: Arc::new(host.clone()),
            layout: Layout {
                root,
                former_roots: Vec::new(),
                agent_folders: Vec::new(),
                user_folders: Vec::new(),
            },
            cache: Arc::default(),
            notices: Arc::default(),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.layout.root
    }

    pub(crate) fn settings(&self) -> Result<LibrarySettings> {
        Ok(Settings::load(&self.host)?.of_library(self.root()))
    }

    pub(crate) fn update_settings(&self, change: impl FnOnce(&mut LibrarySettings)) -> Result<()> {
        signatures::ensure_key(&self.host)?;
        Settings::update(&self.host, |settings| {
            change(settings.libraries.entry(self.layout.root.clone()).or_default());
            Ok(())
        })
    }
}
