//! Where a rule puts what it finds.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::excerpt;
use super::subject::{BundleContents, File};
use crate::library::findings::{Risk, Severity};

/// How many findings of one rule are listed for one file.
pub(super) const MOST_LISTED: usize = 100;

/// A finding as a rule gives it.
#[derive(Debug)]
pub(crate) struct RawFinding {
    pub(super) path: PathBuf,
    pub(super) line: usize,
    /// The text of that line.
    pub(super) anchor: Arc<str>,
    pub(super) message: String,
    pub(super) excerpt: Option<String>,
    pub(super) severity: Option<Severity>,
    pub(super) risk: Option<Risk>,
    pub(super) fixable: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Sink {
    pub(super) found: Vec<RawFinding>,
    /// How many each file has.
    counts: HashMap<PathBuf, usize>,
}

impl Sink {
    /// At a byte offset in a file's text.
    pub(super) fn at(&mut self, file: &File, offset: usize, message: impl Into<String>) -> &mut RawFinding {
        let raw = self.about(&file.path, message);
        (raw.line, raw.anchor) = (file.line_number(offset), file.anchor_at(offset));
        raw
    }

    /// A risk in these bytes of a file's text.
    pub(super) fn risk_at(
        &mut self,
        file: &File,
        span: Range<usize>,
        risk: Risk,
        message: String,
    ) -> &mut RawFinding {
        let raw = self.at(file, span.start, message);
        if file.line_number(span.end.saturating_sub(1)) > raw.line {
            raw.anchor = file.text[excerpt::lines_of(&file.text, &span)].trim().into();
        }
        (raw.risk, raw.excerpt) = (Some(risk), Some(excerpt::of(&file.text, &span)));
        raw
    }

    /// Reports at the place that `locate` finds in the file. Once the list is sure to be capped, the search
    /// is skipped, and the file's end is used.
    pub(super) fn wherever(
        &mut self,
        file: &File,
        locate: impl FnOnce(&File) -> usize,
        message: impl Into<String>,
    ) -> &mut RawFinding {
        let offset = if self.is_full_for(file) { file.text.len() } else { locate(file) };
        self.at(file, offset, message)
    }

    pub(super) fn is_full_for(&self, file: &File) -> bool {
        self.counts.get(&file.path).is_some_and(|count| *count > 2 * MOST_LISTED)
    }

    pub(super) fn about(&mut self, path: &Path, message: impl Into<String>) -> &mut RawFinding {
        let raw = RawFinding {
            path: path.to_owned(),
            line: 1,
            anchor: Arc::default(),
            message: message.into(),
            excerpt: None,
            severity: None,
            risk: None,
            fixable: false,
        };
        *self.counts.entry(path.to_owned()).or_default() += 1;
        self.found.push_mut(raw)
    }
}

impl RawFinding {
    /// Makes the finding less severe than its rule's other findings, if `condition` holds.
    pub(super) fn warning_if(&mut self, condition: bool) -> &mut Self {
        self.severity = self.severity.or(condition.then_some(Severity::Warning));
        self
    }
}

/// Reports in one of the bundle's files, at the place that `locate` finds.
pub(super) fn in_file<'a>(
    contents: &BundleContents,
    sink: &'a mut Sink,
    name: &str,
    locate: impl Fn(&File) -> usize,
    message: impl Into<String>,
) -> &'a mut RawFinding {
    match contents.file(name) {
        Some(file) => sink.wherever(file, locate, message),
        None => sink.about(&contents.bundle.path.join(name), message),
    }
}
