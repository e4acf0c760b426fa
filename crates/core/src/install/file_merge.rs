//! Decides what becomes of one file that both the user and the source have changed.

use std::path::{Path, PathBuf};

use super::clashes::{Clash, ClashKind, Resolution, Resolutions};
use crate::disk::arrival::Edit;
use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result};
use crate::formats::frontmatter;
use crate::formats::line_merge::{LineMerge, Piece};
use crate::library::files;
use crate::library::hash::{FileHash, FileKind};
use crate::stamp;
use crate::words::count;

const CONTEXT_LINES: usize = 2;

/// The three versions of a file. A version that does not have it is `None`.
pub(super) struct Versions<'a> {
    /// The staged item's name.
    pub(super) item: &'a str,
    pub(super) tree: &'a Path,
    /// From `tree`.
    pub(super) path: &'a str,
    pub(super) own_file: PathBuf,
    pub(super) base: Option<&'a FileHash>,
    pub(super) mine: Option<&'a FileHash>,
    pub(super) theirs: Option<&'a FileHash>,
    /// The content of `base`, if it has been kept.
    pub(super) original: Option<&'a [u8]>,
    pub(super) has_room: bool,
}

pub(super) enum Merged {
    /// A clash has no answer yet.
    Undecided,
    Mine,
    Theirs,
    Combined(Edit),
}

impl Versions<'_> {
    pub(super) fn merge(&self, answers: Resolutions) -> Result<(Merged, Vec<Clash>)> {
        let kind = match (self.mine, self.theirs) {
            (Some(mine), Some(theirs)) => match self.combine(mine, theirs, answers)? {
                Some(combined) => return Ok(combined),
                None => ClashKind::NotText,
            },
            (None, _) => ClashKind::YouRemoved,
            _ if self.has_room => ClashKind::SourceRemoved,
            _ => ClashKind::InTheWay,
        };
        let [mine, theirs] =
            [self.mine, self.theirs].map(|file| file.copied().map(String::from).unwrap_or_default());
        let clash = Clash::new(self.id_of(&[&mine, &theirs]), kind);
        let merged = match answers.of(&clash) {
            None => Merged::Undecided,
            Some(Resolution::Mine) => Merged::Mine,
            Some(Resolution::Theirs) => Merged::Theirs,
            Some(Resolution::Both | Resolution::Edited) => return Err(has_no_lines(self.path)),
        };
        Ok((merged, vec![clash]))
    }

    /// `None` if the two are not both text.
    fn combine(
        &self,
        mine: &FileHash,
        theirs: &FileHash,
        answers: Resolutions,
    ) -> Result<Option<(Merged, Vec<Clash>)>> {
        let is_link = self.base.into_iter().chain([mine, theirs]).any(|file| file.kind == FileKind::Link);
        let content = |file: &Path| (!is_link).then(|| read::bytes(file, read::FILE_LIMIT).ok()).flatten();
        let Some((own, new)) = content(&self.own_file).zip(content(&self.tree.join(self.path))) else {
            return Ok(None);
        };
        let kind = if self.base.is_some_and(|base| base.kind == mine.kind) { theirs.kind } else { mine.kind };
        let with = |content: Vec<u8>| match theirs.is_of(&content) && kind == theirs.kind {
            true => Merged::Theirs,
            false => Merged::Combined(Edit::Write {
                path: self.path.into(),
                content,
                executable: kind == FileKind::Executable,
                limit: read::mode_at(&self.own_file),
            }),
        };
        let is_as_base = |file: &FileHash| self.base.is_some_and(|base| base.digest == file.digest);
        if is_as_base(mine) || is_as_base(theirs) || mine.digest == theirs.digest {
            return Ok(Some((with(if is_as_base(mine) { new } else { own }), Vec::new())));
        }
        let Some((own_text, new_text)) = as_text(&own).zip(as_text(&new)) else { return Ok(None) };
        let lines = LineMerge::of(self.original.and_then(as_text).as_deref(), &own_text, &new_text);
        let clashes = self.clashes(&lines);
        let chosen =
            clashes.iter().map(|clash| answers.of(clash).map(|it| clash.lines(it, self.path)).transpose());
        let mut chosen = chosen.collect::<Result<Vec<_>>>()?.into_iter();
        let Some(merged) = lines.text(|_| chosen.next()?) else {
            return Ok(Some((Merged::Undecided, clashes)));
        };
        if !clashes.is_empty() {
            self.require_readable(&merged, [&own_text, &new_text])?;
        }
        let style = text::decode(&new);
        let encoded =
            style.encode(&if style.text.contains("\r\n") { merged.replace('\n', "\r\n") } else { merged });
        Ok(encoded.map(|content| (with(content), clashes)))
    }

    fn clashes(&self, lines: &LineMerge) -> Vec<Clash> {
        let lines_at = |position: Option<usize>| match position.and_then(|it| lines.pieces.get(it)) {
            Some(Piece::Merged(text)) => Vec::from_iter(text.split_inclusive('\n')),
            _ => Vec::new(),
        };
        let describe = |(position, (piece, line)): (usize, (&Piece, usize))| {
            let Piece::Clash(sides) = piece else { return None };
            let (above, below) = (lines_at(position.checked_sub(1)), lines_at(Some(position + 1)));
            let clash = Clash {
                line: count(line),
                mine: sides.mine.clone(),
                theirs: sides.theirs.clone(),
                base: sides.base.clone(),
                before: above[above.len().saturating_sub(CONTEXT_LINES)..].concat(),
                after: below[..below.len().min(CONTEXT_LINES)].concat(),
                ..Clash::new(
                    self.id_of(&[&position.to_string(), &sides.mine, &sides.theirs]),
                    ClashKind::Lines,
                )
            };
            Some(Clash { edited: clash.read_draft(self.tree, self.path), ..clash })
        };
        lines.pieces.iter().zip(lines.starts()).enumerate().filter_map(describe).collect()
    }

    fn id_of(&self, sides: &[&str]) -> String {
        stamp::stable_id("clash", &[&[self.item, self.path], sides].concat())
    }

    /// Two good versions can add up to a bad one, as when both lines of a `description` are kept.
    fn require_readable(&self, merged: &str, sides: [&str; 2]) -> Result<()> {
        let (what, is_sound): (_, fn(&str) -> bool) = match files::extension(self.path).as_str() {
            "json" => ("JSON", |text| serde_json::from_str::<serde_json::Value>(text).is_ok()),
            "md" => ("frontmatter", |text| frontmatter::read(text).0.flaws.is_empty()),
            _ => return Ok(()),
        };
        if is_sound(merged) || !sides.into_iter().all(is_sound) {
            return Ok(());
        }
        let message = format!("with these choices, `{}` would no longer have valid {what}", self.path);
        Err(Error::new(ErrorCode::InvalidInput, message)
            .with_help("nothing was changed; choose otherwise for that file, or replace your changes to it"))
    }
}

pub(super) fn has_no_lines(file: &str) -> Error {
    Error::new(ErrorCode::InvalidInput, format!("`{file}` has no lines that could be combined"))
        .with_help("keep your version of it, or take the source's")
}

/// With `\n` line ends.
pub(super) fn as_text(bytes: &[u8]) -> Option<String> {
    let decoded = text::decode(bytes);
    (!decoded.is_malformed && !decoded.text.contains('\0')).then(|| decoded.text.replace("\r\n", "\n"))
}
