//! Reads a `SKILL.md`, unless an earlier scan has read it as it is.

use crate::disk::read::{self, Entry, Signature};
use crate::disk::text;
use crate::formats::frontmatter::{self, Undescribed};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A `SKILL.md` as it was when read.
#[derive(Debug)]
pub(crate) struct ParsedFile {
    pub(crate) file_name: String,
    pub(crate) signature: Signature,
    pub(crate) frontmatter: Undescribed,
    pub(crate) has_mark: bool,
    pub(crate) is_utf8: bool,
    pub(crate) is_malformed: bool,
    pub(crate) is_link: bool,
    /// Timestamps are coarse: a file read just after a write can change again under the same signature.
    is_reliable: AtomicBool,
}

impl PartialEq for ParsedFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.file_name, self.signature, &self.frontmatter)
            == (&other.file_name, other.signature, &other.frontmatter)
    }
}

/// The file and its description, which are those of `previous` if it has not changed.
pub(super) fn read(
    folder: &Path,
    entry: &Entry,
    previous: Option<(&Arc<ParsedFile>, &Option<String>)>,
) -> io::Result<(Arc<ParsedFile>, Option<String>)> {
    let (path, is_link) = (folder.join(&entry.name), entry.kind.is_symlink());
    let metadata = std::fs::metadata(&path)?;
    let signature = Signature::of(&metadata);
    let previous = previous.filter(|(known, _)| {
        (known.signature, &known.file_name, known.is_link) == (signature, &entry.name, is_link)
    });
    if let Some((unchanged, description)) =
        previous.filter(|(known, _)| known.is_reliable.load(Ordering::Relaxed))
    {
        return Ok((Arc::clone(unchanged), description.clone()));
    }
    let is_reliable = signature.is_reliable();
    let decoded = text::decode(&read::bytes_after_stat(&path, &metadata, read::FILE_LIMIT)?);
    // Instructions have no NUL in them, but UTF-16 without a byte order mark is full of them.
    let is_malformed = decoded.is_malformed || memchr::memchr(0, decoded.text.as_bytes()).is_some();
    let (has_mark, is_utf8) = (decoded.has_mark(), decoded.is_utf8() && !is_malformed);
    let (frontmatter, description) = frontmatter::read(&text::unix_lines(decoded.text)).0.split();
    if let Some((unchanged, _)) =
        previous.filter(|(known, earlier)| known.frontmatter == frontmatter && **earlier == description)
    {
        unchanged.is_reliable.store(is_reliable, Ordering::Relaxed);
        return Ok((Arc::clone(unchanged), description));
    }
    let (file_name, is_reliable) = (entry.name.clone(), is_reliable.into());
    Ok((
        Arc::new(ParsedFile {
            file_name,
            signature,
            frontmatter,
            has_mark,
            is_utf8,
            is_malformed,
            is_link,
            is_reliable,
        }),
        description,
    ))
}
