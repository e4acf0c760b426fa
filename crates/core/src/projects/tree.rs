//! A bounded look at a project's files, for workspaces and detectors to match against.

use std::collections::VecDeque;
use std::path::Path;

use glob::{MatchOptions, Pattern};

use crate::disk::layout::is_tool_folder;
use crate::disk::read;

const DEPTH_LIMIT: usize = 6;
const ENTRY_LIMIT: usize = 50_000;
const GENERATED: [&str; 6] = ["target", "dist", "build", "vendor", "venv", "out"];

/// Paths from the root with `/`, the shallowest first, so that the limit costs only deep ones.
pub(super) fn files(root: &Path) -> Vec<String> {
    let (mut files, mut pending, mut seen) = (Vec::new(), VecDeque::from([(String::new(), 0)]), 0);
    while let Some((folder, depth)) = pending.pop_front().filter(|_| seen < ENTRY_LIMIT) {
        for entry in read::entries(&root.join(&folder)).unwrap_or_default() {
            let name = entry.name.as_str();
            let is_skipped = is_tool_folder(name)
                || GENERATED.contains(&name)
                || (name.starts_with('.') && ![".storybook", ".github"].contains(&name));
            seen += 1;
            if !entry.kind.is_dir() {
                files.push(format!("{folder}{name}"));
            } else if depth < DEPTH_LIMIT && !is_skipped {
                pending.push_back((format!("{folder}{name}/"), depth + 1));
            }
        }
    }
    files
}

/// A test for paths that fit a glob. One that is not valid fits nothing.
pub(super) fn fitting(glob: &str) -> impl Fn(&str) -> bool + use<> {
    let pattern = Pattern::new(glob.trim_start_matches("./").trim_end_matches('/')).ok();
    let options = MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: false,
    };
    move |path| pattern.as_ref().is_some_and(|pattern| pattern.matches_with(path, options))
}
