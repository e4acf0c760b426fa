//! Makes and updates a mirror.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::marker::{Entry, Marker};
use super::removal;
use super::spec::{MirrorSpec, Rewrite, Wanted, join};
use super::version::FileVersion;
use crate::disk::delete::{self, Proof};
use crate::disk::layout::{SPARE_PREFIX, file_name};
use crate::disk::lock::WriteLock;
use crate::disk::{busy, copy, read, replace, text, write};
use crate::error::{Error, Result};
use crate::library::drift::folders_above;

/// Brings the mirror in step with its spec, and returns the folders in which a change matters to it.
pub(crate) fn refresh(lock: &WriteLock, mirror: &Path, spec: &MirrorSpec) -> Result<Vec<PathBuf>> {
    let contents = spec.contents()?;
    if read::occupied(mirror) {
        let before = Marker::load(&lock.layout, mirror)?;
        Refresh { lock, mirror, spec, marker: before.clone(), saved: before }.run(&contents)?;
    } else {
        // It appears whole, and never without its marker.
        let temporary = mirror.with_file_name(format!("{SPARE_PREFIX}{}", file_name(mirror)));
        let marker = Marker::new(&lock.layout, &spec.source);
        delete::proven(&temporary, Proof::Temporary)?;
        write::create_folders(&temporary)
            .and_then(|()| {
                Refresh { lock, mirror: &temporary, spec, marker, saved: Marker::default() }.run(&contents)
            })
            .and_then(|()| write::rename(&temporary, mirror))
            .inspect_err(|_| drop(delete::proven(&temporary, Proof::Temporary)))?;
    }
    let folders =
        contents.iter().filter(|(_, wanted)| matches!(wanted, Wanted::Folder)).map(|(path, _)| path.as_str());
    // Every folder in a mirror is a real one, whereas its source may be reached through a link.
    let real = read::real_path_so_far(mirror);
    let both = |folder: &str| [Some(join(&real, folder)), read::real_path(&spec.source.join(folder)).ok()];
    Ok(folders.chain([""]).flat_map(both).flatten().collect())
}

struct Refresh<'a> {
    lock: &'a WriteLock,
    mirror: &'a Path,
    spec: &'a MirrorSpec,
    marker: Marker,
    saved: Marker,
}

impl Refresh<'_> {
    fn run(mut self, contents: &BTreeMap<String, Wanted>) -> Result<()> {
        let source = read::real_path_so_far(&self.spec.source);
        write::narrow(
            self.mirror,
            read::mode_at(&source).map(|mode| mode & read::access_mask(&source, self.mirror)),
        )?;
        let stale: Vec<String> =
            // What is left out may be waiting for approval, so it goes even while somebody is writing it.
            self.marker.entries.keys().chain(&self.spec.left_out).filter(|path| !contents.contains_key(*path)).cloned().collect();
        let cleared = stale.iter().rev().try_for_each(|path| self.clear(path));
        let filled =
            cleared.and_then(|()| contents.iter().try_for_each(|(path, wanted)| self.fill(path, wanted)));
        let filled = filled.and_then(|()| if self.is_new() { self.copy_all(contents) } else { Ok(()) });
        if filled.is_ok() {
            self.marker =
                Marker { entries: self.marker.entries, ..Marker::new(&self.lock.layout, &self.spec.source) };
        }
        filled.and(self.save())
    }

    /// Nobody sees a new mirror yet, so there is nothing to compare with, and nothing to replace.
    fn is_new(&self) -> bool {
        self.saved == Marker::default()
    }

    fn copy_all(&mut self, contents: &BTreeMap<String, Wanted>) -> Result<()> {
        let copy = |(path, _): (&String, _)| {
            let (base, written) =
                FileVersion::by_copying(&join(&self.spec.source, path), &join(self.mirror, path))?;
            Ok((path.clone(), Entry::File { written, from: Some((path.clone(), base)), repair: None }))
        };
        let copies = contents.par_iter().filter(|(_, wanted)| matches!(wanted, Wanted::Copy));
        let copied = copies.map(copy).collect::<Result<Vec<_>>>()?;
        self.marker.entries.extend(copied);
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        if self.marker != self.saved {
            self.marker.save(self.mirror)?;
            self.saved.clone_from(&self.marker);
        }
        Ok(())
    }

    fn clear(&mut self, path: &str) -> Result<()> {
        let destination = join(self.mirror, path);
        // Below a link lie the library's own files.
        if folders_above(path).all(|folder| copy::is_real_folder(&self.mirror.join(folder))) {
            removal::clear(self.lock, &self.marker, self.mirror, &destination)?;
        }
        self.marker.entries.remove(path);
        Ok(())
    }

    fn fill(&mut self, path: &str, wanted: &Wanted) -> Result<()> {
        let destination = join(self.mirror, path);
        let is_new = self.is_new();
        let entry = match wanted {
            Wanted::Folder if is_new => write::create_new_folder(&destination).map(|()| Entry::Folder)?,
            Wanted::Copy if is_new => return Ok(()),
            Wanted::Folder if copy::is_real_folder(&destination) => Entry::Folder,
            Wanted::Folder => {
                self.clear(path).and_then(|()| write::create_folder(&destination)).map(|()| Entry::Folder)?
            }
            Wanted::Link(target) => {
                if !read::link_target(&destination).is_ok_and(|found| found == *target) {
                    self.clear(path)?;
                    write::create_link(&destination, target)?;
                }
                Entry::Link(target.clone())
            }
            Wanted::Copy => return self.fill_file(path, Some(path), None),
            Wanted::Rewritten(rewrite @ Rewrite::Skill { from, .. }) => {
                return self.fill_file(path, Some(from), Some(rewrite));
            }
            Wanted::Rewritten(rewrite) => return self.fill_file(path, None, Some(rewrite)),
        };
        if entry == Entry::Folder {
            write::narrow(&destination, read::mode_at(&self.spec.source.join(path)))?;
        }
        self.marker.entries.insert(path.to_owned(), entry);
        Ok(())
    }

    fn fill_file(&mut self, path: &str, from: Option<&str>, rewrite: Option<&Rewrite>) -> Result<()> {
        let (destination, source) =
            (join(self.mirror, path), join(&self.spec.source, from.unwrap_or_default()));
        let repair = match rewrite {
            Some(Rewrite::Skill { repair, .. }) => Some(Box::new(repair.clone())),
            _ => None,
        };
        let (written, based_on, repaired) = match self.marker.entries.get(path) {
            Some(Entry::File { written, from, repair }) => {
                (Some(written), from.as_ref().map(|(_, base)| base), repair.as_ref())
            }
            _ => (None, None, None),
        };
        let base = from.map(|_| FileVersion::at(&source, based_on)).transpose()?;
        let now = FileVersion::at(&destination, written).ok().filter(|_| !destination.is_symlink());
        let is_unedited = now.as_ref().zip(written).is_some_and(|(now, written)| now.is_same(written));
        let is_current = is_unedited
            && (!crate::platform::HAS_MODES || written.is_some_and(|written| written.mode.is_some()))
            && repaired == repair.as_ref()
            && base.as_ref().zip(based_on).is_some_and(|(base, old)| base.is_same(old));
        let content = match rewrite.filter(|_| !is_current) {
            Some(Rewrite::Text(text)) => Some(text.clone()),
            Some(Rewrite::Skill { repair, .. }) => {
                Some(repair.apply(&text::read(&source).map_err(|cause| Error::read(&source, &cause))?))
            }
            None => None,
        };
        let intended = content
            .as_ref()
            .map(|text| FileVersion::of_bytes(text.as_bytes(), base.as_ref()))
            .or(base.clone());

        let written = match now {
            Some(now) if is_current || intended.as_ref().is_some_and(|intended| intended.is_same(&now)) => {
                let limit = base.as_ref().and_then(|base| base.mode);
                // An editor that saves a new file forgets that the old one was private.
                if now.mode.zip(limit).is_some_and(|(mode, limit)| mode & !limit & 0o077 != 0) {
                    write::narrow(&destination, limit).ok();
                    now.with_mode_at(&destination)
                } else {
                    now
                }
            }
            // Somebody is editing it. That edit will be taken in next time.
            Some(_)
                if !self.marker.is_ours(&self.lock.layout, self.mirror, path)
                    || busy::is_open_for_writing(&destination) =>
            {
                return Ok(());
            }
            now => {
                if now.is_none() && read::occupied(&destination) {
                    self.clear(path)?;
                }
                self.write(&destination, &source, content, base.as_ref())?
            }
        };
        self.marker.entries.insert(
            path.to_owned(),
            Entry::File { written, from: from.map(str::to_owned).zip(base), repair },
        );
        Ok(())
    }

    fn write(
        &mut self,
        destination: &Path,
        source: &Path,
        content: Option<String>,
        base: Option<&FileVersion>,
    ) -> Result<FileVersion> {
        // Hashed before it is in its place, or an edit in the very next moment would pass for ours.
        let Some(text) = content else {
            return replace::derived_file_by(destination, |temporary| {
                Ok(FileVersion::by_copying(source, temporary)?.1)
            });
        };
        let version = FileVersion::of_bytes(text.as_bytes(), base);
        if !self.is_new() {
            self.marker.writing.insert(version.hash.clone());
            self.save()?;
        }
        replace::derived_file(destination, version.mode, text.as_bytes())?;
        Ok(version.with_mode_at(destination))
    }
}
