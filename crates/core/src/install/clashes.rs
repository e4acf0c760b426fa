//! The places where the user and the source have changed the same thing, and the user's answers to them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::{read, text, write};
use crate::error::{Error, ErrorCode, Result};
use crate::library::model::last_part;

const MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// One place where the user's edit and the source's change cannot be combined.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[non_exhaustive]
pub struct Clash {
    /// It changes with either side, so an answer counts only for what was shown.
    pub id: String,
    /// Whether it is about some lines or the whole file. The fields below are filled only for lines.
    pub kind: ClashKind,
    /// Where it starts in the user's file, from 1.
    pub line: u32,
    /// The user's lines.
    pub mine: String,
    /// The source's new lines.
    pub theirs: String,
    /// The lines that both started from, if they are known.
    pub base: Option<String>,
    /// A few lines above it.
    pub before: String,
    /// A few lines below it.
    pub after: String,
    /// What the user has saved in its draft, once that has no conflict markers.
    pub edited: Option<String>,
}

/// What clashes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClashKind {
    /// Both changed the same lines.
    Lines,
    /// Both changed a file that has no lines to merge, such as a picture or a link.
    NotText,
    /// The user edited a file that the source has removed.
    SourceRemoved,
    /// The user removed a file that the source has changed.
    YouRemoved,
    /// One has a file where the other has a folder.
    InTheWay,
}

/// What to put where there is a clash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "specta", derive(specta::Type))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Resolution {
    /// The user's side.
    Mine,
    /// The source's side.
    Theirs,
    /// The user's lines, and then the source's.
    Both,
    /// The lines that the user has saved in the clash's draft.
    Edited,
}

/// The user's answers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Resolutions<'a> {
    pub(super) by_id: Option<&'a BTreeMap<String, Resolution>>,
    pub(super) others: Option<Resolution>,
}

impl Resolutions<'_> {
    pub(super) fn of(self, clash: &Clash) -> Option<Resolution> {
        self.by_id.and_then(|answers| answers.get(&clash.id).copied()).or(self.others)
    }
}

impl Clash {
    pub(super) fn new(id: String, kind: ClashKind) -> Self {
        let [mine, theirs, before, after] = Default::default();
        Self { id, kind, line: 0, mine, theirs, base: None, before, after, edited: None }
    }

    /// The lines that an answer stands for.
    pub(super) fn lines(&self, resolution: Resolution, file: &str) -> Result<String> {
        match resolution {
            Resolution::Mine => Ok(self.mine.clone()),
            Resolution::Theirs => Ok(self.theirs.clone()),
            Resolution::Both => Ok(format!("{}{}", self.mine, self.theirs)),
            Resolution::Edited => self.edited.clone().ok_or_else(|| {
                let message = format!("your text for line {} of `{file}` is not finished", self.line);
                Error::new(ErrorCode::InvalidInput, message)
                    .with_help("take the conflict markers out of it and save it as UTF-8, or choose a side")
            }),
        }
    }

    /// Beside the staged files, so that it is never installed and goes with its stage. It has the file's name,
    /// from which an editor tells the language.
    fn draft(&self, tree: &Path, file: &str) -> PathBuf {
        tree.with_file_name("clashes").join(&self.id).join(last_part(file))
    }

    /// Makes the file in which the user decides this clash, unless they have begun already.
    pub(super) fn start_draft(&self, tree: &Path, file: &str) -> Result<PathBuf> {
        let (path, [opening, middle, divider, closing]) = (self.draft(tree, file), MARKERS);
        if !read::occupied(&path) {
            let base = self.base.as_ref().map(|base| format!("{middle} base\n{base}")).unwrap_or_default();
            let text =
                format!("{opening} mine\n{}{base}{divider}\n{}{closing} theirs\n", self.mine, self.theirs);
            write::create_folders(write::parent(&path))?;
            write::create_private_file(&path, text.as_bytes())?;
        }
        Ok(path)
    }

    pub(super) fn read_draft(&self, tree: &Path, file: &str) -> Option<String> {
        let decoded = text::decode(&read::bytes(&self.draft(tree, file), read::FILE_LIMIT).ok()?);
        let draft =
            text::unix_lines(Some(decoded.text).filter(|it| !decoded.is_malformed && !it.contains('\0'))?);
        // A heading's underline, or a page about git, may have such a line of its own.
        let is_marker = |line: &str| {
            line.split_whitespace().next().is_some_and(|word| MARKERS.contains(&word))
                && !self.mine.lines().chain(self.theirs.lines()).any(|own| own == line)
        };
        (!draft.lines().any(is_marker)).then(|| draft.lines().flat_map(|line| [line, "\n"]).collect())
    }
}
