//! The manual says what the program does. With `UPDATE_DOCS=1`, what is stale is rewritten instead.

mod links;
mod reference;
// It needs util-linux's `script` for a terminal.
#[cfg(target_os = "linux")]
mod transcripts;

use std::fs;
use std::path::{Path, PathBuf};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The Markdown files at the top of the repository and below `docs/`, without the example skills.
fn pages() -> Vec<PathBuf> {
    let (docs, examples) = (repository().join("docs"), repository().join("docs/examples"));
    let (mut folders, mut pages) = (vec![repository().to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() && path.starts_with(&docs) && path != examples {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "md") {
                pages.push(path);
            }
        }
    }
    pages.sort();
    pages
}

fn name_of(page: &Path) -> String {
    page.strip_prefix(repository()).unwrap().display().to_string()
}

/// Fails at the first line in which a page differs from `current`, or under `UPDATE_DOCS` rewrites it.
fn keep_current(page: &Path, current: &str) -> Result<(), String> {
    let written = fs::read_to_string(page).unwrap_or_default();
    if written == current {
        return Ok(());
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        // Other tests are reading the page.
        let temporary = page.with_extension("new");
        fs::write(&temporary, current).and_then(|()| fs::rename(&temporary, page)).unwrap();
        return Ok(());
    }
    let same = written.lines().zip(current.lines()).take_while(|(old, new)| old == new).count();
    let [old, new] = [&written, current].map(|text| text.lines().nth(same).unwrap_or_default());
    Err(format!(
        "{}:{} is stale; UPDATE_DOCS=1 rewrites it\n     the page: {old}\n  the program: {new}",
        name_of(page),
        same + 1
    ))
}
