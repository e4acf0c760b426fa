//! Reads a bundle as a plan will leave it. What its hooks are called, and whether they are approved, depends
//! on its files, so those are put together in a temporary folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::disk::arrival::Edit;
use crate::disk::layout::{Layout, file_name};
use crate::disk::step::Step;
use crate::disk::write::{self, parent};
use crate::disk::{copy, read};
use crate::error::Result;
use crate::library::model::{Bundle, Inventory};
use crate::library::parts::item::{Content, Part, PartKind};
use crate::library::parts::prompt_file::PromptFile;
use crate::library::{files, scan};
use crate::platform::calls::can_link_to;

/// Where the bytes of a future file are now.
enum Future<'a> {
    OnDisk(PathBuf),
    Planned(&'a [u8]),
}

/// A bundle and its parts. Their markers are not to be relied on.
type Rehearsed = Result<Option<(Bundle, Vec<Part>)>>;

/// The bundle at `root` once `steps` have run.
pub(crate) fn of_bundle(layout: &Layout, root: &Path, steps: &[Step]) -> Rehearsed {
    read_as_bundle(root, &future_files(layout, root, steps), None)
}

/// The folder `root` once the edits have been made with which it is to arrive.
pub(crate) fn of_arrival(
    layout: &Layout,
    root: &Path,
    edits: &[Edit],
    definition: Option<&Value>,
) -> Rehearsed {
    let mut future = future_files(layout, root, &[]);
    for edit in edits {
        match edit {
            Edit::Remove(below) => future.retain(|file, _| !file.starts_with(below)),
            Edit::Write { path, content, .. } => _ = future.insert(path.clone(), Future::Planned(content)),
            Edit::Copy { path, from } => _ = future.insert(path.clone(), Future::OnDisk(from.clone())),
        }
    }
    read_as_bundle(root, &future, definition)
}

fn read_as_bundle(root: &Path, future: &BTreeMap<PathBuf, Future>, definition: Option<&Value>) -> Rehearsed {
    let temporary =
        write::attempt(&std::env::temp_dir(), || tempfile::Builder::new().prefix("skillkeep-").tempdir())?;
    let stand_in = read::real_path_so_far(temporary.path()).join("bundle");
    write::create_folder_with_mode(&stand_in, Some(write::PRIVATE_FOLDER))?;
    for (below, file) in future {
        let path = stand_in.join(below);
        write::create_folders(parent(&path))?;
        match file {
            Future::Planned(bytes) => write::attempt(&path, || {
                std::io::Write::write_all(&mut std::fs::File::create_new(&path)?, bytes)
            })?,
            // A relative link may lead out of the bundle.
            Future::OnDisk(link)
                if let Ok(target) = read::link_target(link)
                    && can_link_to(link) =>
            {
                let target = read::normalised(&parent(&root.join(below)).join(target));
                let inside = target.strip_prefix(root).map(|rest| stand_in.join(rest));
                write::create_link(&path, inside.as_ref().unwrap_or(&target))?;
            }
            // A scan passes over what it cannot read too.
            Future::OnDisk(source) => _ = copy::entry(&read::real_path_so_far(source), &path),
        }
    }
    let Inventory { mut bundles, parts, .. } = scan::as_bundle(&stand_in, &file_name(root), definition);
    let Some(bundle) = bundles.pop() else { return Ok(None) };
    bundle.parts();
    let in_library = |mut part: Part| {
        let below = part.path.strip_prefix(&stand_in).ok()?.to_owned();
        part.path = root.join(&below);
        if let Content::Prompt(file) = &mut part.content {
            let now = if let Some(Future::OnDisk(now)) = future.get(&below) { now } else { &part.path };
            let lasting = PromptFile::read(now, file.inline.clone(), part.kind == PartKind::Command, None);
            *file = lasting.unwrap_or_else(|_| file.clone());
        }
        Some(part)
    };
    Ok(Some((Bundle { path: root.to_owned(), ..bundle }, parts.into_iter().filter_map(in_library).collect())))
}

/// By their paths from `root`. Large files declare nothing, and are left out.
fn future_files<'a>(layout: &Layout, root: &Path, steps: &'a [Step]) -> BTreeMap<PathBuf, Future<'a>> {
    let mut future = BTreeMap::new();
    let add = |future: &mut BTreeMap<PathBuf, Future>, from: &Path, to: &Path| {
        let inner = copy::is_real_folder(from).then(|| files::walk(from).map(walkdir::DirEntry::into_path));
        for file in inner.into_iter().flatten().chain([from.to_owned()]) {
            let is_small = |found: std::fs::Metadata| found.is_file() && found.len() <= read::FILE_LIMIT;
            if file.is_symlink() || file.metadata().is_ok_and(is_small) {
                let below = file.strip_prefix(from).unwrap_or(&file);
                future.insert(
                    to.components().chain(below.components()).collect(),
                    Future::OnDisk(file.clone()),
                );
            }
        }
    };
    add(&mut future, root, Path::new(""));
    let inside = |recorded: &str| layout.absolute(recorded).strip_prefix(root).ok().map(Path::to_owned);
    for step in steps {
        match (step, inside(step.paths().0)) {
            (Step::CreateFile { content, .. } | Step::EditFile { after: content, .. }, Some(below)) => {
                future.insert(below, Future::Planned(content.bytes()));
            }
            (Step::RemoveFile { .. } | Step::RemoveLink { .. } | Step::Move { .. }, Some(below)) => {
                future.retain(|file, _| !file.starts_with(&below));
            }
            (Step::Move { from, to, .. }, None) if let Some(below) = inside(to) => {
                add(&mut future, &layout.absolute(from), &below);
            }
            _ => {}
        }
    }
    future
}
