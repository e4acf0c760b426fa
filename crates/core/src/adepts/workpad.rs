//! Finds the folder in which a project's agents keep their notes.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::disk::{read, text};
use crate::error::{Error, ErrorCode, Result, plain_cause};
use crate::platform::Host;

const RECIPE: &str = "workpad-folder";
const SETTINGS: &str = ".claude/spire/project.md";

/// The folder's path, with links resolved. It may not exist yet.
pub(crate) fn find(host: &Host, project: &Path, may_run_just: bool) -> Result<PathBuf> {
    let chosen = match host.variable("WORKPAD_FOLDER") {
        Some(named) => Some(host.expand(named)),
        None if may_run_just && has_recipe(project) => ask_just(host, project)?,
        None => None,
    };
    if let Some(chosen) = chosen {
        return Ok(read::real_path_so_far(&project.join(chosen)));
    }
    let declared =
        text::read(&project.join(SETTINGS)).ok().and_then(|content| content.lines().find_map(declared_in));
    let named = declared.unwrap_or_else(|| {
        if project.join("docs/workpad").is_dir() { "docs/workpad" } else { ".workpad" }.to_owned()
    });
    Ok(read::real_path_so_far(&project.join(host.expand(named))))
}

/// The line may be a list item, with its label in bold and its value in backticks.
fn declared_in(line: &str) -> Option<String> {
    let (label, value) = line.trim_start_matches([' ', '\t', '-', '*']).split_once(':')?;
    let value = value.trim_start_matches('*').trim();
    let value =
        value.strip_prefix(['`', '"']).and_then(|quoted| quoted.split(['`', '"']).next()).unwrap_or(value);
    (label.trim_end_matches('*').eq_ignore_ascii_case("workpad") && !value.is_empty())
        .then(|| value.to_owned())
}

/// A recipe can come from an imported file, so a justfile with imports may have it too.
pub(super) fn has_recipe(project: &Path) -> bool {
    let entries = read::entries(project).unwrap_or_default();
    let content = ["justfile", ".justfile"]
        .iter()
        .find_map(|name| text::read(&project.join(&read::find(&entries, name)?.name)).ok());
    content.is_some_and(|content| {
        content.contains(RECIPE) || content.lines().any(|line| line.starts_with("import"))
    })
}

fn ask_just(host: &Host, project: &Path) -> Result<Option<PathBuf>> {
    let output =
        host.command("just").arg(RECIPE).current_dir(project).stdin(Stdio::null()).output().map_err(
            |cause| {
                Error::new(ErrorCode::Launch, format!("`just` cannot be started: {}", plain_cause(&cause)))
                    .with_help("install it, or set WORKPAD_FOLDER")
            },
        )?;
    let printed = String::from_utf8_lossy(&output.stdout);
    Ok(printed
        .lines()
        .map(str::trim)
        .rfind(|line| output.status.success() && !line.is_empty())
        .map(|line| host.expand(line)))
}
