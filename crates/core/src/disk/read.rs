//! Reading files that someone else wrote: only regular files, and only up to a limit.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::platform::{calls, forced};

/// The most that is read of a `SKILL.md`, manifest, page or previewed file.
pub(crate) const FILE_LIMIT: u64 = 2 * 1024 * 1024;

/// A whole file of at most `limit` bytes.
pub(crate) fn bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    bytes_after_stat(path, &fs::metadata(path)?, limit)
}

pub(crate) fn bytes_after_stat(path: &Path, metadata: &Metadata, limit: u64) -> io::Result<Vec<u8>> {
    let size = readable_size(metadata, limit)?;
    let mut content = Vec::with_capacity(size + 1);
    File::open(path)?.take(limit).read_to_end(&mut content)?;
    Ok(content)
}

/// Hands over a file of any size piece by piece. The caller has seen that it is a regular file.
pub(crate) fn in_pieces(path: &Path, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let (mut file, mut buffer) = (File::open(path)?, [0; 16 * 1024]);
    while let length @ 1.. = file.read(&mut buffer)? {
        take(&buffer[..length]);
    }
    Ok(())
}

/// Opening a pipe or device would block for ever, so the kind is checked first.
fn readable_size(metadata: &Metadata, limit: u64) -> io::Result<usize> {
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder, not a file"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is a pipe, socket or device, not a regular file"));
    }
    if metadata.len() > limit {
        let message = format!("it is larger than the limit of {} MiB", limit / (1024 * 1024));
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    usize::try_from(metadata.len()).map_err(io::Error::other)
}

/// Whether an error says that nothing is there, as opposed to something that cannot be reached.
pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
        || calls::is_impossible_name(error)
}

/// `None` in place of the error for a missing file.
pub(crate) fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

/// An error only if the disk itself fails, and `None` for what is missing, forbidden or of another kind.
pub(crate) fn unless_faulty<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match optional(result) {
        Err(error) if error.raw_os_error().is_none() || error.kind() == io::ErrorKind::PermissionDenied => {
            Ok(None)
        }
        other => other,
    }
}

/// Whether anything has this name, a dangling link included.
pub(crate) fn occupied(path: &Path) -> bool {
    fs::symlink_metadata(forced::found(path)).is_ok()
}

/// One entry of a folder. The kind is the entry's own: links are not followed.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) kind: fs::FileType,
    /// False when the name is not valid Unicode, so that `name` only resembles it.
    pub(crate) exact: bool,
}

impl AsRef<str> for Entry {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

/// A folder's entries in name order.
pub(crate) fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let Some(kind) = optional(entry.file_type())? else { continue };
        found.push(match entry.file_name().into_string() {
            Ok(name) => Entry { name, kind, exact: true },
            Err(name) => Entry { name: name.to_string_lossy().into_owned(), kind, exact: false },
        });
    }
    found.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

/// The entry called `name` in any letter case; the exact spelling wins.
pub(crate) fn find<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Entry> {
    let exact = entries.iter().find(|entry| entry.name == name);
    exact.or_else(|| entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)))
}

/// `path` with every link resolved.
pub(crate) fn real_path(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).map(calls::plain)
}

/// Where `path` is or would be made: its longest existing part resolved, and the rest as written.
pub(crate) fn real_path_so_far(path: &Path) -> PathBuf {
    path.ancestors()
        .find_map(|existing| {
            let (real, rest) = (real_path(existing).ok()?, path.strip_prefix(existing).ok()?);
            Some(real.components().chain(rest.components()).collect())
        })
        .unwrap_or_else(|| path.to_owned())
}

/// `path` with each `..` taken out as written, without a look at the disk.
pub(crate) fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(part);
        }
    }
    normal
}

/// Whether `path` is relative, names something, and never climbs.
pub(crate) fn stays_below(path: &Path) -> bool {
    path.components().next().is_some() && path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// What a stat says about a file's version. Equal signatures mean it need not be read again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub(crate) size: u64,
    /// Nanoseconds since 1970.
    pub(crate) modified: i128,
    /// When the inode last changed. Copying and unpacking restore `modified`, but cannot restore this.
    pub(crate) changed: i128,
    pub(crate) inode: u64,
}

/// Timestamps are coarse, so a file that changed this recently can change again and keep its signature.
pub(crate) const TIMESTAMP_PRECISION_NANOSECONDS: i128 = 2_000_000_000;

impl Signature {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(nanoseconds).unwrap_or(0);
        let born = || metadata.created().ok().and_then(nanoseconds).unwrap_or(0);
        let (changed, inode) =
            calls::inode(metadata).map_or_else(|| (modified.max(born()), 0), |it| (it.changed, it.number));
        Self { size: metadata.len(), modified, changed, inode }
    }

    /// Whether the file is old enough that another change would give it another signature.
    pub(crate) fn is_reliable(&self) -> bool {
        jiff::Timestamp::now().as_nanosecond() - self.changed > TIMESTAMP_PRECISION_NANOSECONDS
    }

    /// As caches and markers store it.
    pub(crate) fn key(&self) -> String {
        format!("{}:{}:{}:{}", self.size, self.modified, self.changed, self.inode)
    }

    pub(crate) fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::of(&metadata))
    }
}

/// What stays the same when a folder is renamed. Inode numbers are reused at once, so the time of
/// birth is part of it, and a filesystem that does not record one gives no identity.
pub(crate) fn identity(metadata: &Metadata) -> Option<String> {
    let born = nanoseconds(metadata.created().ok()?)?;
    Some(format!("{}:{born}", Signature::of(metadata).inode))
}

fn nanoseconds(time: std::time::SystemTime) -> Option<i128> {
    i128::try_from(time.duration_since(UNIX_EPOCH).ok()?.as_nanos()).ok()
}

/// A link's target as it was written, without the `\\?\` that Windows adds.
pub(crate) fn link_target(path: &Path) -> io::Result<PathBuf> {
    fs::read_link(path).map(calls::plain)
}

pub(crate) fn is_executable(metadata: &Metadata) -> bool {
    mode(metadata).map_or(metadata.is_dir(), |mode| mode & 0o111 != 0)
}

/// Who may read, write and run it, on systems that say so in a mode.
pub(crate) fn mode(metadata: &Metadata) -> Option<u32> {
    calls::inode(metadata).map(|inode| inode.mode)
}

pub(crate) fn mode_at(path: &Path) -> Option<u32> {
    mode(&fs::metadata(path).ok()?)
}

/// A mask for the mode of a copy at `to`. It denies access to users who cannot enter the folders above
/// `from`, but could enter those above `to`.
pub(crate) fn access_mask(from: &Path, to: &Path) -> u32 {
    let passing = |path: &Path| {
        let folder = real_path_so_far(path.parent().unwrap_or(path));
        folder.ancestors().filter_map(mode_at).fold(0o011, |all, mode| all & mode)
    };
    0o777 & !((passing(to) & !passing(from)) * 0o7)
}

/// Which filesystem a path is on, where the system says.
pub(crate) fn device(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| calls::inode(&metadata).map_or(1, |inode| inode.device))
}

pub(crate) fn is_same_folder(one: &Path, other: &Path) -> bool {
    one == other || real_path_so_far(one) == real_path_so_far(other)
}
