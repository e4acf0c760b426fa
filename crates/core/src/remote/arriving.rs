//! The steps that turn the library's files into the merged ones.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{self, Blob, EXECUTABLE, Files, LINK, SIZE_LIMIT, has_folder};
use super::merge::gone_folders;
use super::privacy;
use super::repository::Repository;
use crate::disk::arrival::Arrival;
use crate::disk::layout::{DISABLED, PLUGINS, SKILL_FILE, file_name, is_junk, is_marker};
use crate::disk::plan::Plan;
use crate::disk::rescue::ArchiveRecord;
use crate::disk::{delete, read, record, write};
use crate::error::Result;
use crate::plans::archiving;
use crate::sources::paths::{below, joined, parent, rest_of, upwards};
use crate::stamp;

/// Where a bundle is put together as it will be.
pub(super) fn place_of(repository: &Repository, bundle: &str) -> PathBuf {
    repository.work().join(bundle)
}

/// Writes a bundle's files to its `place_of`. No path goes through a link, since a merge leaves none below a file.
pub(super) fn put_together(repository: &Repository, files: &Files, bundle: &str) -> Result<()> {
    let contents = repository.read(below(files, bundle).map(|(_, blob)| blob))?;
    let mut all = Vec::from_iter(below(files, bundle));
    // Where case is ignored, a link could still have a folder's name.
    all.sort_by_key(|(_, blob)| blob.mode == LINK);
    all.into_iter().try_for_each(|(path, blob)| {
        let (file, content) = (repository.work().join(path), &contents[&blob.id]);
        write::create_folders(write::parent(&file))?;
        match blob.mode {
            LINK => write::create_link(&file, &target_in(content)),
            mode => {
                let mut opened = write::open_new(&file, mode == EXECUTABLE)?;
                write::attempt(&file, || std::io::Write::write_all(&mut opened, content))
            }
        }
    })
}

/// The bundles that are new must have been put together.
pub(super) fn plan(
    plan: &mut Plan,
    repository: &Repository,
    now: &Files,
    merged: &Files,
    time: jiff::Timestamp,
) -> Result<()> {
    let (layout, mut changed) = (plan.layout, files::differing(now, merged));
    let limits = privacy::limits(plan, now, merged);
    let bundles = BTreeSet::from_iter(changed.iter().filter_map(|path| files::bundle_of(path)));
    for bundle in Vec::from_iter(bundles.into_iter().filter(|it| !plan.exists(&layout.absolute(it)))) {
        let destination = layout.absolute(bundle);
        for (path, limit) in below(&limits, bundle).filter(|(path, _)| merged[*path].mode != LINK) {
            write::narrow(&repository.work().join(path), Some(*limit))?;
        }
        plan.add_arrival(arrival(repository, merged, bundle), &destination, &destination)?;
        changed.retain(|path| rest_of(path, bundle).is_none());
    }
    for path in changed.clone().into_iter().filter(|path| {
        merged.contains_key(*path) && layout.absolute(path).symlink_metadata().is_ok_and(|it| it.is_dir())
    }) {
        let details = ArchiveRecord {
            format: record::FORMAT,
            archived_at: stamp::iso(time),
            original_path: path.clone(),
            reason: Some("Another machine has a file of this name".to_owned()),
            ..ArchiveRecord::default()
        };
        archiving::archive_folder(plan, &layout.absolute(path), &details)?;
        changed.retain(|other| *other == path || rest_of(other, path).is_none());
    }
    let contents = repository
        .read(changed.iter().flat_map(|path| now.get(*path).into_iter().chain(merged.get(*path))))?;
    let (going, coming): (Vec<&String>, Vec<&String>) =
        changed.iter().partition(|path| !merged.contains_key(**path));
    for path in going.iter().chain(&coming) {
        let with_content = |blob: &Blob| (blob.mode, contents[&blob.id].as_slice());
        let [old, new] = [now, merged].map(|files| files.get(*path).map(with_content));
        replace(plan, path, old, new, limits.get(*path).copied())?;
    }
    let emptied = going.iter().flat_map(|path| upwards(parent(path))).map(str::to_owned);
    let mut emptied = BTreeSet::from_iter(emptied);
    for folder in gone_folders(now, merged) {
        emptied.extend(clear_markers(plan, &layout.absolute(&folder))?);
    }
    emptied.retain(|folder| {
        !["", PLUGINS].contains(&folder.as_str())
            && !has_folder(merged, folder)
            && !merged.contains_key(folder)
    });
    emptied.iter().rev().try_for_each(|folder| plan.remove_empty_folder(&layout.absolute(folder)))
}

fn arrival(repository: &Repository, merged: &Files, bundle: &str) -> Arrival {
    let skill = |path: &String| {
        let folder = path.strip_suffix(SKILL_FILE)?.strip_suffix('/')?;
        let is_on = [folder, bundle].iter().all(|it| !merged.contains_key(&joined(it, DISABLED)));
        Some((PathBuf::from(rest_of(folder, bundle)?), is_on))
    };
    let skills = below(merged, bundle).filter_map(|(path, _)| skill(path)).collect();
    Arrival { from: place_of(repository, bundle), takes_original: true, skills, ..Arrival::default() }
}

/// Each version is a mode and the content. The old one must still be on the disk.
fn replace(
    plan: &mut Plan,
    path: &str,
    old: Option<(u32, &[u8])>,
    new: Option<(u32, &[u8])>,
    limit: Option<u32>,
) -> Result<()> {
    let file = plan.layout.absolute(path);
    let limit = plan.mode(&file).filter(|_| old.is_some_and(|(mode, _)| mode != LINK)).or(limit);
    if let Some((old_mode, old)) = old {
        let is_large = old.len() as u64 > read::FILE_LIMIT;
        if old_mode != LINK && plan.content_within(&file, SIZE_LIMIT)? != old {
            return Err(delete::changed_meanwhile(&file).with_help("sync again"));
        }
        match new {
            Some((mode, new)) if mode != LINK && old_mode != LINK && !is_large => {
                // Whoever may read it may run it, and a private file stays private.
                let with_bit =
                    |own: u32| if mode == EXECUTABLE { own | ((own & 0o444) >> 2) } else { own & !0o111 };
                return plan.edit_file_with_mode(&file, new.to_vec(), plan.mode(&file).map(with_bit));
            }
            // The history holds no file of this size, but the remote's does.
            _ if is_large => archiving::discard(plan, path)?,
            _ => plan.remove_file(&file)?,
        }
    }
    match new {
        Some((LINK, target)) => plan.create_link(&file, target_in(target)),
        Some((mode, content)) => {
            let widest = if mode == EXECUTABLE { Some(0o755) } else { limit.map(|_| 0o644) };
            plan.create_file_with_mode(
                &file,
                content.to_vec(),
                widest.map(|it| write::no_wider_than(it, limit)),
            )
        }
        None => Ok(()),
    }
}

/// This machine's markers and caches would keep a removed folder there, as a draft. Returns the folders in it.
fn clear_markers(plan: &mut Plan, folder: &Path) -> Result<Vec<String>> {
    let mut folders = Vec::new();
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        let (path, name) = (entry.path(), file_name(entry.path()));
        if entry.file_type().is_dir() {
            folders.push(plan.layout.relative(path));
        } else if (is_marker(&name) || is_junk(&name)) && plan.content(path).is_ok() {
            plan.remove_file(path)?;
        }
    }
    Ok(folders)
}

fn target_in(content: &[u8]) -> PathBuf {
    String::from_utf8_lossy(content).into_owned().into()
}
