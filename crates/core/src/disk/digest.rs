//! Tells whether a file or folder still holds what it did.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::layout::{file_name, is_cache};
use super::{read, walk};

/// The SHA-256 of files that have just been hashed, by their paths from a folder's root.
pub(crate) type KnownFiles = HashMap<PathBuf, [u8; 32]>;

/// For a file, the SHA-256 of its bytes. For a folder, a SHA-256 of every name, file and link in it, except
/// caches.
pub(crate) fn of(path: &Path) -> io::Result<String> {
    let (kind, mut hasher) = (path.symlink_metadata()?.file_type(), Sha256::new());
    if kind.is_file() {
        read::in_pieces(path, |piece| hasher.update(piece))?;
        Ok(hex::encode(hasher.finalize()))
    } else if kind.is_symlink() {
        Ok(format!("link to {:?}", read::link_target(path)?))
    } else if kind.is_dir() {
        of_folder(path, &KnownFiles::new())
    } else {
        Err(io::Error::other("it is a pipe, socket or device"))
    }
}

/// The same for a folder, without reading the files that are known.
pub(crate) fn of_folder(root: &Path, known: &KnownFiles) -> io::Result<String> {
    let walk::Below { mut found, mut unreadable } =
        walk::below(root, |path| !is_cache(&file_name(path)), usize::MAX);
    if let Some((_, cause)) = unreadable.pop() {
        return Err(cause);
    }
    found.retain(|entry| holds_content(entry.kind));
    found.par_sort_unstable_by(|one, other| one.path.cmp(&other.path));
    let line = |entry: &walk::Found| {
        let below = entry.path.strip_prefix(root).unwrap_or(&entry.path);
        let content = match entry.kind.is_file().then(|| known.get(below)).flatten() {
            Some(digest) => hex::encode(digest),
            None if entry.kind.is_dir() => String::new(),
            None => of(&entry.path)?,
        };
        Ok(format!("{below:?} {content}\n"))
    };
    let lines = found.par_iter().map(line).collect::<io::Result<String>>()?;
    Ok(format!("folder {}", hex::encode(Sha256::digest(lines))))
}

/// Pipes, sockets and devices have no content to compare.
pub(crate) fn holds_content(kind: std::fs::FileType) -> bool {
    kind.is_file() || kind.is_dir() || kind.is_symlink()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Digests are stored, so the order of the lines may never change.
    #[test]
    fn a_folder_is_hashed_in_the_order_of_its_names_with_or_without_known_files() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        std::fs::create_dir(root.join("a")).unwrap();
        ["a/z", "a-b", "b"].iter().for_each(|name| std::fs::write(root.join(name), "x").unwrap());
        let (digest, inner) = (Sha256::digest("x"), Path::new("a").join("z"));
        let x = hex::encode(digest);
        let lines = format!("\"a\" \n{inner:?} {x}\n\"a-b\" {x}\n\"b\" {x}\n");
        let expected = format!("folder {}", hex::encode(Sha256::digest(lines)));

        assert_eq!(of(root).unwrap(), expected);
        assert_eq!(of_folder(root, &KnownFiles::from([(inner, digest.into())])).unwrap(), expected);
    }
}
