//! The contents of small files that were just written, so that hashing and checking them reads nothing again.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::read;

/// A file that is not in it is read from the disk, so an empty one serves for any folder.
#[derive(Debug, Default)]
pub(crate) struct FileCache {
    /// With whether each is executable.
    files: HashMap<PathBuf, (Vec<u8>, bool)>,
}

impl FileCache {
    pub(crate) fn insert(&mut self, path: PathBuf, content: Vec<u8>, is_executable: bool) {
        self.files.insert(path, (content, is_executable));
    }

    pub(crate) fn count(&self) -> usize {
        self.files.len()
    }

    /// In bytes.
    pub(crate) fn size(&self) -> usize {
        self.files.values().map(|(content, _)| content.len()).sum()
    }

    pub(crate) fn get(&self, path: &Path) -> Option<&[u8]> {
        self.files.get(path).map(|(content, _)| content.as_slice())
    }

    /// A file within the usual size limit, and whether it is executable.
    pub(crate) fn read(&self, path: &Path) -> io::Result<(Cow<'_, [u8]>, bool)> {
        if let Some((content, is_executable)) = self.files.get(path) {
            return Ok((content.into(), *is_executable));
        }
        let metadata = path.metadata()?;
        Ok((
            read::bytes_after_stat(path, &metadata, read::FILE_LIMIT)?.into(),
            read::is_executable(&metadata),
        ))
    }
}
