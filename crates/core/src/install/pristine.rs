//! `runtime/pristine/`: each installed version as it came, for merging edits and for repairs.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::disk::delete::{self, Proof};
use crate::disk::file_cache::FileCache;
use crate::disk::layout::Layout;
use crate::disk::lock::WriteLock;
use crate::disk::{read, write};
use crate::error::Result;
use crate::library::hash::{self, FileKind, Listing};
use crate::library::model::Inventory;
use crate::library::{archive_index, provenance};
use crate::sources::progress::Progress;
use crate::sources::sink::Sink;
use crate::sources::unpack::{self, ArchiveFormat};

fn folder(layout: &Layout) -> PathBuf {
    layout.runtime().join("pristine")
}

fn path(layout: &Layout, tree_hash: &str) -> PathBuf {
    folder(layout)
        .join(format!("{}.tar.gz", tree_hash.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")))
}

/// It is not synced: whatever is read back is first checked against its hash.
pub(crate) fn keep(lock: &WriteLock, root: &Path, files: &Listing, cache: &FileCache) -> Result<()> {
    let path = path(&lock.layout, &hash::of_listing(files));
    write::create_folders(write::parent(&path))?;
    delete::proven(&path, Proof::Within(&folder(&lock.layout)))?;
    let mut archive = tar::Builder::new(GzEncoder::new(
        io::BufWriter::with_capacity(1 << 18, write::open_private(&path)?),
        Compression::fast(),
    ));
    write::attempt(&path, || {
        for (name, file) in files {
            let mut header = tar::Header::new_gnu();
            header.set_mode(if file.kind == FileKind::Plain { 0o644 } else { 0o755 });
            if file.kind == FileKind::Link {
                header.set_entry_type(tar::EntryType::Symlink);
                header.set_size(0);
                archive.append_link(&mut header, name, read::link_target(&root.join(name))?)?;
            } else if let Some(content) = cache.get(&root.join(name)) {
                header.set_size(content.len() as u64);
                archive.append_data(&mut header, name, content)?;
            } else {
                let content = File::open(root.join(name))?;
                header.set_size(content.metadata()?.len());
                archive.append_data(&mut header, name, content)?;
            }
        }
        io::Write::flush(&mut archive.into_inner()?.finish()?)
    })
}

/// Unpacks a version to `to`. `None` if there is no intact copy, and then nothing is left there.
pub(super) fn restore(
    layout: &Layout,
    tree_hash: &str,
    to: &Path,
    progress: &Progress,
) -> Result<Option<Listing>> {
    let mut sink = Sink::create(to, progress)?;
    let written =
        unpack::unpack(&path(layout, tree_hash), ArchiveFormat::Gzip, &mut sink).and_then(|()| sink.finish());
    match written.ok().map(|written| written.listing).filter(|files| hash::of_listing(files) == tree_hash) {
        Some(files) => Ok(Some(files)),
        None => delete::proven(to, Proof::Within(write::parent(to)))
            .and_then(|()| progress.check())
            .map(|()| None),
    }
}

/// The contents of these files in a version, as far as they are there and match their hashes.
pub(super) fn contents(layout: &Layout, files: &Listing, wanted: &[&String]) -> Vec<(String, Vec<u8>)> {
    let (mut found, wanted) = (Vec::new(), HashSet::<&String>::from_iter(wanted.iter().copied()));
    let mut read_wanted = || -> io::Result<()> {
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(File::open(path(
            layout,
            &hash::of_listing(files),
        ))?));
        for entry in archive.entries()? {
            let entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if wanted.contains(&name) {
                let mut content = Vec::new();
                io::Read::read_to_end(&mut io::Read::take(entry, read::FILE_LIMIT), &mut content)?;
                found.extend(
                    files.get(&name).is_some_and(|file| file.is_of(&content)).then_some((name, content)),
                );
            }
        }
        Ok(())
    };
    if !wanted.is_empty() {
        read_wanted().unwrap_or_else(|cause| tracing::debug!(%cause, "no pristine copy to merge with"));
    }
    found
}

/// Removes the copies that nothing in the library or the archive goes back to.
pub(crate) fn collect_garbage(lock: &WriteLock, inventory: &Inventory) -> Result<()> {
    let (layout, kept) = (&lock.layout, read::entries(&folder(&lock.layout)).unwrap_or_default());
    // A bundle that cannot be read may still need its copy.
    if kept.is_empty() || !inventory.unreadable.is_empty() {
        return Ok(());
    }
    let mut needed: HashSet<PathBuf> =
        inventory.installed().map(|(_, own)| path(layout, &own.tree_hash)).collect();
    for entry in archive_index::list(layout)? {
        let skills = entry.path.join(crate::disk::layout::SKILLS);
        let lone =
            read::entries(&skills).unwrap_or_default().into_iter().map(|skill| skills.join(skill.name));
        let receipts = lone
            .chain([entry.path])
            .filter_map(|folder| provenance::load_without_files(&folder).ok().flatten());
        needed.extend(receipts.map(|receipt| path(layout, &receipt.provenance.tree_hash)));
    }
    kept.iter()
        .map(|entry| folder(layout).join(&entry.name))
        .filter(|copy| !needed.contains(copy))
        .try_for_each(|copy| delete::proven(&copy, Proof::Within(&folder(layout))))
}
