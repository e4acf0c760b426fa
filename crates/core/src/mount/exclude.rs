//! Keeps a project's mounts out of git through `info/exclude`, which is not a tracked file.

use std::path::{Path, PathBuf};

use crate::disk::layout::{Layout, file_name, slashed};
use crate::disk::{read, text, write};
use crate::error::{Error, Result};
use crate::git::{ask, git};
use crate::platform::Host;
use crate::stamp;

/// Rewrites this project's block, and no other line.
pub(super) fn update<'a>(
    layout: &Layout,
    project: &Path,
    mounts: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    let Some((top, own)) = project.ancestors().find_map(|top| Some((top, git_folder(top)?))) else {
        return Ok(());
    };
    let shared =
        text::read(&own.join("commondir")).map_or_else(|_| own.clone(), |common| own.join(common.trim()));
    let file = shared.join("info/exclude");
    // Work trees and libraries share the file, and a repository may be moved.
    let below = |path: &Path| slashed(path.strip_prefix(top).unwrap_or(path));
    let marks_at = |root: &PathBuf| {
        let key = stamp::digest(&[&root.to_string_lossy(), &file_name(&own), &below(project)]);
        (format!("# Skillkeep's links ({key})"), format!("# End of Skillkeep's links ({key})"))
    };
    let (opening, closing) = marks_at(&layout.root);

    let bytes =
        read::optional(read::bytes(&file, read::FILE_LIMIT)).map_err(|cause| Error::read(&file, &cause))?;
    let (before, mut patterns) =
        (bytes.unwrap_or_default(), Vec::from_iter(mounts.map(|mount| pattern(&below(mount)))));
    patterns.sort();
    let mut lines: Vec<&[u8]> = before.split_inclusive(|byte| *byte == b'\n').collect();
    let position = |mark: &str| lines.iter().position(|line| line.trim_ascii() == mark.as_bytes());
    let old = layout.roots().map(marks_at).find_map(|(opening, closing)| {
        position(&opening).zip(position(&closing)).filter(|(first, last)| first < last)
    });
    let old = old.map_or(lines.len()..lines.len(), |(first, last)| first..last + 1);
    let is_unended = old.is_empty() && before.last().is_some_and(|last| *last != b'\n');
    let block = format!("{}{opening}\n{}{closing}\n", if is_unended { "\n" } else { "" }, patterns.concat());
    lines.splice(old, (!patterns.is_empty()).then_some(block.as_bytes()));
    match lines.concat() {
        after if after == before => Ok(()),
        after => {
            write::create_folders(write::parent(&file)).and_then(|()| write::replace_file(&file, &after))
        }
    }
}

/// A `!` pattern in a `.gitignore` outranks our file.
pub(super) fn is_overruled(host: &Host, project: &Path, mount: &Path) -> bool {
    let untracked = ["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--"];
    matches!(ask(git(host, project).args(untracked).arg(mount)), Ok(Some(listed)) if !listed.is_empty())
}

/// `.git`, or where it points in a work tree or submodule.
fn git_folder(top: &Path) -> Option<PathBuf> {
    let entry = top.join(".git");
    let folder = if entry.is_file() {
        top.join(text::read(&entry).ok()?.strip_prefix("gitdir:")?.trim())
    } else {
        entry
    };
    folder.join("HEAD").is_file().then_some(folder)
}

fn pattern(path: &str) -> String {
    let spelled = |letter: char| match letter {
        '\n' | '\r' => "?".to_owned(),
        '\\' | '*' | '?' | '[' | ' ' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    format!("/{}\n", String::from_iter(path.chars().map(spelled)))
}
