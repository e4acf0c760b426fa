//! Reads a `SKILL.md`, unless an earlier scan has read it as it is.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use crate::disk::layout::SKILL_FILE;
use crate::disk::read::{self, Entry, Signature};
use crate::disk::text;
use crate::formats::frontmatter::{self, Undescribed};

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

/// A `SKILL.md` with nothing odd about it and no hooks: its signature, name, description and version.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PlainFile(String, Option<String>, String, Option<String>);

impl PlainFile {
    /// `None` unless `parsed` would give this very file back.
    pub(super) fn of(file: &ParsedFile, description: &str) -> Option<Self> {
        let Undescribed { name, version, .. } = &file.frontmatter;
        let plain = Self(file.signature.key(), name.clone(), description.to_owned(), version.clone());
        let is_usual = file.is_utf8 && !(file.has_mark || file.is_malformed || file.is_link);
        (is_usual && file.is_reliable.load(Ordering::Relaxed) && plain.parsed(file.signature).0 == *file)
            .then_some(plain)
    }

    /// It is not marked as reliable, so that the next scan reads the file itself.
    fn parsed(&self, signature: Signature) -> (ParsedFile, String) {
        let Self(_, name, description, version) = self;
        let (name, version) = (name.clone(), version.clone());
        let file = ParsedFile {
            file_name: SKILL_FILE.to_owned(),
            signature,
            frontmatter: Undescribed { name, version, is_strict: true, ..Undescribed::default() },
            has_mark: false,
            is_utf8: true,
            is_malformed: false,
            is_link: false,
            is_reliable: false.into(),
        };
        (file, description.clone())
    }
}

/// The file and its description, which are those of `previous` or `saved` if it has not changed.
pub(super) fn read(
    folder: &Path,
    entry: &Entry,
    previous: Option<(&Arc<ParsedFile>, &Option<String>)>,
    saved: Option<&PlainFile>,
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
    if let Some(saved) =
        saved.filter(|saved| !is_link && entry.name == SKILL_FILE && saved.0 == signature.key())
    {
        let (file, description) = saved.parsed(signature);
        return Ok((Arc::new(file), Some(description)));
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
