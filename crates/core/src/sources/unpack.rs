//! Reads tar and zip archives into a sink. The kind is told by the first bytes, never by the name.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::GzDecoder;
use tar::EntryType;

use super::sink::{ENTRY_LIMIT, Sink, limit_error, special_file};
use crate::error::{Error, Result};

/// What tar may read besides files' contents. It keeps long names in memory, however long they are.
const HEADER_LIMIT: u64 = 1024 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArchiveFormat {
    Gzip,
    Tar,
    Zip,
}

pub(super) fn format_of(path: &Path) -> Result<Option<ArchiveFormat>> {
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(512).read_to_end(&mut start))
        .map_err(|cause| Error::read(path, &cause))?;
    Ok(match start[..] {
        [0x1f, 0x8b, ..] => Some(ArchiveFormat::Gzip),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(ArchiveFormat::Zip),
        _ => (start.get(257..262) == Some(b"ustar")).then_some(ArchiveFormat::Tar),
    })
}

pub(crate) fn unpack(path: &Path, format: ArchiveFormat, sink: &mut Sink) -> Result<()> {
    let file = BufReader::new(File::open(path).map_err(|cause| Error::read(path, &cause))?);
    match format {
        ArchiveFormat::Gzip => untar(GzipMembers(Some(GzDecoder::new(file))), sink),
        ArchiveFormat::Tar => untar(file, sink),
        ArchiveFormat::Zip => unzip(file, sink),
    }
}

fn untar(stream: impl Read, sink: &mut Sink) -> Result<()> {
    let bytes_left = Cell::new(HEADER_LIMIT);
    let mut archive = tar::Archive::new(LimitedReader { stream, bytes_left: &bytes_left });
    // Archives that were joined with `cat` have an end mark after each part.
    archive.set_ignore_zeros(true);
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let (name, size) = (utf8_name(&entry.path_bytes())?, entry.size());
        let target = utf8_name(&entry.link_name_bytes().unwrap_or_default())?;
        let kind = entry.header().entry_type();
        bytes_left.set(HEADER_LIMIT.saturating_add(if kind.is_file() || kind.is_contiguous() {
            size
        } else {
            0
        }));
        match kind {
            EntryType::Regular | EntryType::Continuous if !name.ends_with('/') => {
                let executable = entry.header().mode().is_ok_and(|mode| mode & 0o111 != 0);
                sink.file(&name, executable, size, &mut entry)?;
            }
            EntryType::Regular | EntryType::Directory => {
                sink.require_room(size).and_then(|()| sink.folder(&name))?
            }
            EntryType::Symlink => sink.link(&name, &target)?,
            EntryType::Link => sink.hard_link(&name, &target)?,
            EntryType::XGlobalHeader => sink.folder("")?,
            EntryType::GNUSparse => return Err(Error::refused(format!("`{name}` is a sparse file"))),
            _ => return Err(special_file(&name)),
        }
    }
    // Only at its very end does gzip show that nothing was cut off or changed.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop).map_err(damaged)
}

fn unzip(file: BufReader<File>, sink: &mut Sink) -> Result<()> {
    let mut archive = zip::ZipArchive::new(file).map_err(damaged)?;
    if archive.len() > ENTRY_LIMIT {
        return Err(limit_error(&format!("it has more than {ENTRY_LIMIT} files and folders")));
    }
    if archive.has_duplicate_names() {
        return Err(Error::refused("a name occurs twice in the archive"));
    }
    archive.validate_header_consistency().map_err(damaged)?;
    sink.require_room(archive.decompressed_size().map_or(0, |size| u64::try_from(size).unwrap_or(u64::MAX)))?;
    for position in 0..archive.len() {
        let mut entry = archive.by_index(position).map_err(damaged)?;
        // Older Windows tools write backslashes.
        let name = entry.name().map_err(damaged)?.replace('\\', "/");
        let (mode, size) = (entry.unix_mode().unwrap_or(0), entry.size());
        match mode & 0o170_000 {
            _ if name.ends_with('/') => sink.folder(&name)?,
            0o040_000 => sink.folder(&name)?,
            0o120_000 => sink.link_from(&name, &mut entry)?,
            0 | 0o100_000 => sink.file(&name, mode & 0o111 != 0, size, &mut entry)?,
            _ => return Err(special_file(&name)),
        }
    }
    Ok(())
}

/// Every member of a gzip file. Unlike `MultiGzDecoder` it takes the zeros with which bsdtar pads the last.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.0.take() {
            match member.read(buffer) {
                Ok(0) if !buffer.is_empty() => {
                    let mut rest = member.into_inner();
                    self.0 = has_more_than_zeros(&mut rest)?.then(|| GzDecoder::new(rest));
                }
                result => {
                    self.0 = Some(member);
                    return result;
                }
            }
        }
        Ok(0)
    }
}

/// Skips zeros, and says whether anything follows them.
fn has_more_than_zeros(stream: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = stream.fill_buf()?;
        let (zeros, length) = (ahead.iter().take_while(|byte| **byte == 0).count(), ahead.len());
        stream.consume(zeros);
        if zeros < length || length == 0 {
            return Ok(length > 0);
        }
    }
}

/// Fails once it has read more than `bytes_left`, which its owner tops up for each entry.
struct LimitedReader<'a, R> {
    stream: R,
    bytes_left: &'a Cell<u64>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        let left = self.bytes_left.get().checked_sub(length as u64);
        self.bytes_left.set(
            left.ok_or_else(|| {
                io::Error::other("it has more than 1 MiB of headers or padding in one place")
            })?,
        );
        Ok(length)
    }
}

fn utf8_name(name: &[u8]) -> Result<String> {
    String::from_utf8(name.to_vec()).map_err(|_| {
        Error::refused(format!("the name `{}` is not valid Unicode", String::from_utf8_lossy(name)))
    })
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::refused(format!("the archive is damaged, cut short or of a kind that cannot be read: {cause}"))
        .with_help("download it again, or unpack it yourself and install the folder")
}
