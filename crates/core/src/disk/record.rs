//! JSON files whose shape we define. Each carries a `format` number.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::layout::{file_name, is_marker};
use super::{read, replace, write};
use crate::error::{Error, ErrorCode, Result};

/// The format that this release writes, and the newest it reads.
pub(crate) const FORMAT: u32 = 1;

pub(crate) const RECORD_LIMIT: u64 = 256 * 1024 * 1024;
/// The size limit for a marker, which anyone may have put among a plugin's files. A marker that lists 100,000
/// files fits.
pub(crate) const MARKER_LIMIT: u64 = 64 * 1024 * 1024;

/// What was found where a record should be.
#[derive(Debug)]
pub(crate) enum Loaded<T> {
    Missing,
    /// The file cannot be parsed, for this reason.
    Corrupt(String),
    Found(T),
}

impl<T> Loaded<T> {
    pub(crate) fn found(self) -> Option<T> {
        match self {
            Self::Found(value) => Some(value),
            Self::Missing | Self::Corrupt(_) => None,
        }
    }
}

/// Reads a record. One from a newer release is an error, so that no caller rewrites it.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Loaded<T>> {
    let limit = if is_marker(&file_name(path)) { MARKER_LIMIT } else { RECORD_LIMIT };
    let bytes = match read::optional(read::bytes(path, limit)) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return Ok(Loaded::Missing),
        Err(cause) if cause.raw_os_error().is_none() => return Ok(Loaded::Corrupt(cause.to_string())),
        Err(cause) => return Err(Error::read(path, &cause)),
    };
    let text = super::text::decode(&bytes).text;
    require_readable(path, &text)?;
    Ok(serde_json::from_str(&text).map_or_else(|cause| Loaded::Corrupt(cause.to_string()), Loaded::Found))
}

/// Fails if a newer release wrote this text.
pub(crate) fn require_readable(path: &Path, text: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }

    if let Ok(Header { format }) = serde_json::from_str(text)
        && format > FORMAT
    {
        let message = format!(
            "`{}` uses format {format}, but this version of Skillkeep reads only formats up to {FORMAT}",
            path.display()
        );
        return Err(Error::new(ErrorCode::NewerFormat, message));
    }
    Ok(())
}

/// Reads a record that can be rebuilt, moving a corrupt one out of the way. Needs the lock.
pub(crate) fn load_or_set_aside<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let loaded = load(path)?;
    if let Loaded::Corrupt(reason) = &loaded {
        set_aside(path, reason)?;
    }
    Ok(loaded.found())
}

pub(crate) fn set_aside(path: &Path, reason: &str) -> Result<()> {
    let aside = unused_name(path, "corrupt");
    tracing::warn!(file = %aside.display(), reason, "set a corrupt file aside");
    write::rename(path, &aside)
}

/// `NAME.SUFFIX` beside `path`, numbered if that is taken.
pub(crate) fn unused_name(path: &Path, suffix: &str) -> PathBuf {
    let name = file_name(path);
    let mut candidate = path.with_file_name(format!("{name}.{suffix}"));
    let mut number = 1;
    while read::occupied(&candidate) {
        number += 1;
        candidate = path.with_file_name(format!("{name}.{suffix}-{number}"));
    }
    candidate
}

pub(crate) fn to_bytes(path: &Path, value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value).map_err(|cause| Error::write(path, &cause.into()))?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Saves a record that can be worked out again. Its folder is created if it has been removed.
pub(crate) fn save_cache(path: &Path, value: &impl Serialize) -> Result<()> {
    write::create_folders(write::parent(path)).and_then(|()| save(path, value))
}

/// Saves a large cache without indentation or syncing. Its reader must treat a damaged file as missing.
pub(crate) fn save_compact_cache(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(value).map_err(|cause| Error::write(path, &cause.into()))?;
    write::create_folders(write::parent(path))?;
    replace::derived_file(path, None, &bytes)
}

pub(crate) fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    write::replace_file(path, &to_bytes(path, value)?)
}
